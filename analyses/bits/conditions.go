package bits

// This file decides comparisons, and learns from the conditions that are known
// to hold: branches taken, calls of llvm.assume, and the premises of a question.

import "github.com/rewrite/rewrite/ir"

// Always reports whether `icmp pred x, y` is true just before the instruction at.
func (a *Analysis) Always(pred ir.Pred, x, y, at *ir.Value) bool {
	if x.Type != y.Type || a.widthOf(x) == 0 || pred < ir.PredEQ || pred > ir.PredSLE {
		return false
	}
	possible := outcomesOf(a.At(x, at), a.At(y, at))
	if possible&^accepted[pred] != 0 {
		possible &= a.walkAt(at).related(x, y)
	}
	return possible&^accepted[pred] == 0
}

// Implies reports whether, in each lane where the i1 value p is pHolds, q is qHolds.
// It takes an undef that both depend on to be the same for both.
func (a *Analysis) Implies(p *ir.Value, pHolds bool, q *ir.Value, qHolds bool) bool {
	if p.Type != q.Type || p.Type.Scalar() != ir.I1 {
		return false
	}
	return a.follows(p, pHolds, q, qHolds) || a.follows(q, !qHolds, p, !pHolds)
}

func (a *Analysis) follows(p *ir.Value, pHolds bool, q *ir.Value, qHolds bool) bool {
	a.premises.count = 0
	a.premises.add(p, pHolds)
	f := walk{Analysis: a, given: &a.premises}.facts(q)
	return f.isConstant() && (f.One == 1) == qHolds
}

// premises are conditions that a question takes for granted.
type premises struct {
	count int
	list  [maxPremises]premise
}

type premise struct {
	condition *ir.Value
	holds     bool
}

func (p *premises) add(condition *ir.Value, holds bool) {
	if p.count == len(p.list) {
		return
	}
	p.list[p.count] = premise{condition, holds}
	p.count++
	for i := range min(condition.NumOperands(), 3) {
		if truth, ok := operandTruth(condition, i, holds); ok {
			p.add(condition.Operand(i), truth)
		}
	}
}

// operandTruth returns what operand i of an i1 instruction must be for it to have the given result.
func operandTruth(v *ir.Value, i int, holds bool) (truth, ok bool) {
	is := func(i int, want bool) bool {
		n, ok := v.Operand(i).Int()
		return ok && n.IsOne() == want
	}
	switch v.Op {
	case ir.OpAnd:
		return true, holds
	case ir.OpOr:
		return false, !holds
	case ir.OpXor:
		return !holds, is(1-i, true)
	case ir.OpSelect:
		for arm := 1; arm <= 2; arm++ {
			if is(3-arm, !holds) { // so this arm was chosen
				if i == 0 {
					return arm == 1, true
				}
				return holds, i == arm
			}
		}
	}
	return false, false
}

// maxIndirectUses bounds the uses of x & m, and of its like, that are searched for conditions on x.
const maxIndirectUses = 3

// truthAt returns the value of an i1 if a branch or an assumption before w.at settles it.
func (w walk) truthAt(condition *ir.Value, levels int) (holds, known bool) {
	seen := 0
	for use := range condition.Uses() {
		if seen++; seen > maxUses {
			break
		}
		switch user := use.User; user.Op {
		case ir.OpBr:
			for i, to := range user.Successors() {
				if user.Block != w.at.Block && len(to.Preds) <= maxIncoming && w.cache.Dom().EdgeDominates(user.Block, to, w.at.Block) {
					return i == 0, true
				}
			}
		case ir.OpCall:
			if use.Index() == 0 && user.IntrinsicName() == "llvm.assume" && w.cache.Dom().Dominates(user, w.at) {
				return true, true
			}
		case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect:
			if levels > 0 && user.Type == ir.I1 {
				if outer, known := w.truthAt(user, levels-1); known {
					if holds, known := operandTruth(user, use.Index(), outer); known {
						return holds, true
					}
				}
			}
		}
	}
	return false, false
}

// comparisons yields the comparisons that may concern v, with the predicate that is known to hold.
// A trunc to i1 counts as a comparison of the lowest bit with 0.
func (w walk) comparisons(v *ir.Value, yield func(comparison *ir.Value, pred ir.Pred)) {
	report := func(comparison *ir.Value, holds bool) {
		pred := comparison.Pred
		if comparison.Op == ir.OpTrunc {
			pred = ir.PredNE
		}
		if !holds {
			pred = pred.Inverse()
		}
		yield(comparison, pred)
	}
	if w.given != nil {
		for _, p := range w.given.list[:w.given.count] {
			if p.condition.Op == ir.OpICmp || p.condition.Op == ir.OpTrunc {
				report(p.condition, p.holds)
			}
		}
	}
	if w.at == nil || w.at == v { // No test of a value comes before it.
		return
	}
	consult := func(user *ir.Value) {
		if (user.Op == ir.OpICmp || user.Op == ir.OpTrunc && user.Type == ir.I1) && user != w.at {
			if holds, known := w.truthAt(user, maxLogicDepth); known {
				report(user, holds)
			}
		}
	}
	seen := 0
	for use := range v.Uses() {
		if seen++; seen > maxUses {
			break
		}
		if user := use.User; user.Type == ir.I1 || !revealsOperand(user) {
			consult(user)
		} else if user.NumUses() <= maxIndirectUses {
			for indirect := range user.Uses() {
				consult(indirect.User)
			}
		}
	}
}

func (w walk) boundByConditions(f *Facts, v *ir.Value) {
	if w.given != nil {
		for _, p := range w.given.list[:w.given.count] {
			if p.condition == v {
				*f = truthFacts(p.holds)
			}
		}
	}
	if w.at != nil && w.at != v && v.Type == ir.I1 {
		if holds, known := w.truthAt(v, maxLogicDepth); known {
			*f = truthFacts(holds)
		}
	}
	w.comparisons(v, func(comparison *ir.Value, pred ir.Pred) {
		if comparison.Op == ir.OpTrunc {
			if comparison.Operand(0) == v {
				f.boundByLowBit(pred == ir.PredNE)
			}
			return
		}
		sameSign := comparison.Flags.Has(ir.SameSign)
		w.boundBySide(f, v, pred, sameSign, comparison.Operand(0), comparison.Operand(1))
		w.boundBySide(f, v, pred.Swapped(), sameSign, comparison.Operand(1), comparison.Operand(0))
	})
	if (v.Op == ir.OpSub || v.Op == ir.OpXor) && (w.given != nil || w.at != nil) &&
		!v.Operand(0).Op.IsConstant() && !v.Operand(1).Op.IsConstant() {
		f.boundDifference(v, w.compared(v.Operand(0), v.Operand(1)))
	}
}

// boundByLowBit applies the truth of `trunc v to i1`.
func (f *Facts) boundByLowBit(holds bool) {
	if holds {
		f.One |= 1
	} else {
		f.Zero |= 1
	}
}

// boundDifference applies what is known of x against y to v, which is x - y or x ^ y.
func (f *Facts) boundDifference(v *ir.Value, possible outcomes) {
	if possible == equal {
		f.UMax = 0
	}
	if v.Flags.Has(ir.NSW) && possible&less == 0 {
		f.SMin = max(f.SMin, 0)
	}
	if v.Flags.Has(ir.NSW) && possible&greater == 0 {
		f.SMax = min(f.SMax, 0)
	}
	f.excludeZero(possible&equal == 0)
}

// revealsOperand reports whether boundBySide can learn about an operand of v from a condition on v.
func revealsOperand(v *ir.Value) bool {
	switch v.Op {
	case ir.OpAdd, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpTrunc:
		return true
	}
	return false
}

// boundBySide applies `side pred other`, if side is v or is one operation on v.
func (w walk) boundBySide(f *Facts, v *ir.Value, pred ir.Pred, sameSign bool, side, other *ir.Value) {
	position := 0
	if side != v {
		if !revealsOperand(side) {
			return
		}
		if side.Operand(0) != v {
			if position = 1; !side.Op.IsCommutative() || side.Operand(1) != v {
				return
			}
		}
	}
	shallow := walk{Analysis: w.Analysis, depth: maxDepth}
	bound := shallow.facts(other)
	first, last, bounded := region(pred, bound)
	if side == v {
		f.boundByComparison(pred, sameSign, bound)
		return
	}
	result := unknown(bound.Width)
	result.boundByComparison(pred, sameSign, bound)
	result = result.sharpened()
	if side.Op == ir.OpTrunc {
		f.Zero, f.One, f.UMin = f.Zero|result.Zero, f.One|result.One, max(f.UMin, result.UMin)
		return
	}
	beside := shallow.facts(side.Operand(1 - position))
	if side.Op == ir.OpAdd && bounded && beside.isConstant() {
		f.boundWrapped(first-beside.One, last-beside.One)
	}
	f.boundOperand(side, result, beside)
}

// boundByComparison keeps the values for which pred can hold against bound.
func (f *Facts) boundByComparison(pred ir.Pred, sameSign bool, bound Facts) {
	if first, last, ok := region(pred, bound); ok {
		f.boundWrapped(first, last)
	}
	shared := uint64(0)
	if pred == ir.PredEQ {
		shared = f.mask()
	} else if sameSign {
		shared = f.signBit()
	}
	f.Zero, f.One = f.Zero|bound.Zero&shared, f.One|bound.One&shared
}

// boundOperand narrows one operand of v, given v's result and its other operand.
func (f *Facts) boundOperand(v *ir.Value, result, beside Facts) {
	var zero, one uint64
	switch n := beside.One; v.Op {
	case ir.OpAdd:
		if v.Flags.Has(ir.NUW) {
			f.UMax = min(f.UMax, result.UMax)
		}
	case ir.OpAnd:
		zero, one, f.UMin = result.Zero&beside.One, result.One, max(f.UMin, result.UMin)
		if possible := f.mask() &^ beside.Zero; result.UMin > 0 && possible&(possible-1) == 0 {
			one |= possible
		}
	case ir.OpOr:
		zero, one, f.UMax = result.Zero, result.One&beside.Zero, min(f.UMax, result.UMax)
	case ir.OpXor:
		zero, one = result.Zero&beside.Zero|result.One&beside.One, result.Zero&beside.One|result.One&beside.Zero
	case ir.OpShl:
		if f.excludeZero(result.UMin > 0); beside.isConstant() {
			zero, one = result.Zero>>n, result.One>>n
		}
	default:
		if f.excludeZero(result.UMin > 0); beside.isConstant() {
			zero, one = result.Zero<<n, result.One<<n
		}
	}
	f.Zero, f.One = f.Zero|zero, f.One|one
}

// region returns the values, from first up to last and wrapping, for which pred can hold against bound.
func region(pred ir.Pred, bound Facts) (first, last uint64, ok bool) {
	sign := bound.signBit()
	switch pred {
	case ir.PredEQ:
		return bound.UMin, bound.UMax, true
	case ir.PredNE:
		return bound.One + 1, bound.One - 1, bound.isConstant()
	case ir.PredULT:
		return 0, bound.UMax - 1, true
	case ir.PredULE:
		return 0, bound.UMax, true
	case ir.PredUGT:
		return bound.UMin + 1, bound.mask(), true
	case ir.PredUGE:
		return bound.UMin, bound.mask(), true
	case ir.PredSLT:
		return sign, uint64(bound.SMax) - 1, true
	case ir.PredSLE:
		return sign, uint64(bound.SMax), true
	case ir.PredSGT:
		return uint64(bound.SMin) + 1, sign - 1, true
	}
	return uint64(bound.SMin), sign - 1, true
}

// outcomes is a set of the five ways in which two integers can compare.
type outcomes uint8

const (
	equal     outcomes = 1 << iota
	belowLess          // below or above is unsigned; less or greater is signed
	belowGreater
	aboveLess
	aboveGreater

	below      = belowLess | belowGreater
	above      = aboveLess | aboveGreater
	less       = belowLess | aboveLess
	greater    = belowGreater | aboveGreater
	anyOutcome = equal | below | above
)

var accepted = [...]outcomes{
	ir.PredEQ: equal, ir.PredNE: below | above,
	ir.PredULT: below, ir.PredULE: below | equal, ir.PredUGT: above, ir.PredUGE: above | equal,
	ir.PredSLT: less, ir.PredSLE: less | equal, ir.PredSGT: greater, ir.PredSGE: greater | equal,
}

func outcomesOf(x, y Facts) outcomes {
	possible := anyOutcome
	rule := func(out outcomes, when bool) {
		if when {
			possible &^= out
		}
	}
	rule(equal, x.Zero&y.One|x.One&y.Zero != 0 || x.UMin > y.UMax || x.UMax < y.UMin || x.SMin > y.SMax || x.SMax < y.SMin)
	rule(below, x.UMin >= y.UMax)
	rule(above, x.UMax <= y.UMin)
	rule(less, x.SMin >= y.SMax)
	rule(greater, x.SMax <= y.SMin)
	rule(belowGreater|aboveLess, x.SMin >= 0 && y.SMin >= 0 || x.SMax < 0 && y.SMax < 0)
	return possible
}

// related returns the outcomes that the definitions of x and y, and the known comparisons, leave possible.
func (w walk) related(x, y *ir.Value) outcomes {
	return w.structural(x, y) & w.compared(x, y)
}

// compared returns the outcomes that the known comparisons leave possible. They may be of
// values that bound x and y: if a < b, then a & m < b | n.
func (w walk) compared(x, y *ir.Value) outcomes {
	possible, subject := anyOutcome, x
	if x.Op.IsConstant() {
		subject = y
	}
	plain := w.elsewhere()
	link := func(left, right *ir.Value, between outcomes) {
		switch {
		case ir.Same(left, x) && ir.Same(right, y):
			possible &= between
		case left == x:
			possible &= chained(between, plain.structural(right, y))
		case right == y:
			possible &= chained(plain.structural(x, left), between)
		case w.given != nil:
			if first := chained(plain.structural(x, left), between); first != anyOutcome {
				possible &= chained(first, plain.structural(right, y))
			}
		}
	}
	learn := func(comparison *ir.Value, pred ir.Pred) {
		if comparison.Op != ir.OpICmp || comparison.Operand(0).Type != x.Type {
			return
		}
		between := accepted[pred]
		if comparison.Flags.Has(ir.SameSign) {
			between &^= belowGreater | aboveLess
		}
		link(comparison.Operand(0), comparison.Operand(1), between)
		link(comparison.Operand(1), comparison.Operand(0), between.mirrored())
	}
	w.comparisons(subject, learn)
	if w.at != nil && subject.Op == ir.OpCall && boundingOperands(subject) > 0 && !y.Op.IsConstant() {
		w.comparisons(y, learn)
	}
	return possible
}

// operandFacts describes an operand of a comparison. Where a question is about the comparison
// itself, the operand is worth a question of its own, which sees conditions one level deeper.
func (w walk) operandFacts(v *ir.Value) Facts {
	if w.depth == 1 && w.at != nil && w.given == nil && v.Op != ir.OpICmp {
		return w.At(v, w.at)
	}
	return w.facts(v)
}

func (w walk) compare(pred ir.Pred, x, y *ir.Value) (holds, known bool) {
	possible := w.related(x, y)
	if w.widthOf(x) != 0 {
		possible &= outcomesOf(w.operandFacts(x), w.operandFacts(y))
	}
	holds = possible&^accepted[pred] == 0
	return holds, holds || possible&accepted[pred] == 0
}
