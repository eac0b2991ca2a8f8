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
func (w walk) comparisons(v *ir.Value, yield func(comparison *ir.Value, pred ir.Pred)) {
	report := func(comparison *ir.Value, holds bool) {
		if holds {
			yield(comparison, comparison.Pred)
		} else {
			yield(comparison, comparison.Pred.Inverse())
		}
	}
	if w.given != nil {
		for _, p := range w.given.list[:w.given.count] {
			if p.condition.Op == ir.OpICmp {
				report(p.condition, p.holds)
			}
		}
	}
	if w.at == nil {
		return
	}
	seen := 0
	for use := range v.Uses() {
		if seen++; seen > maxUses {
			break
		}
		user := use.User
		if (user.Op == ir.OpAnd || user.Op == ir.OpAdd) && user.NumUses() == 1 {
			user = user.FirstUse().User
		}
		if user.Op == ir.OpICmp && user != w.at {
			if holds, known := w.truthAt(user, maxLogicDepth); known {
				report(user, holds)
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
	if w.at != nil && v.Type == ir.I1 {
		if holds, known := w.truthAt(v, maxLogicDepth); known {
			*f = truthFacts(holds)
		}
	}
	w.comparisons(v, func(comparison *ir.Value, pred ir.Pred) {
		w.boundBySide(f, v, pred, comparison.Operand(0), comparison.Operand(1))
		w.boundBySide(f, v, pred.Swapped(), comparison.Operand(1), comparison.Operand(0))
	})
}

// boundBySide applies `side pred other`, if side is v, or v with a constant added or masked.
func (w walk) boundBySide(f *Facts, v *ir.Value, pred ir.Pred, side, other *ir.Value) {
	op, n := ir.OpAdd, uint64(0)
	if side != v {
		if side.Op != ir.OpAdd && side.Op != ir.OpAnd || side.Operand(0) != v || side.Operand(1).Op != ir.OpConstInt {
			return
		}
		constant, _ := side.Operand(1).Int()
		op = side.Op
		n, _ = constant.Uint64()
	}
	bound := walk{Analysis: w.Analysis, depth: maxDepth}.facts(other)
	switch {
	case op == ir.OpAdd:
		if first, last, ok := region(pred, bound); ok {
			f.boundWrapped(first-n, last-n)
		}
	case pred == ir.PredEQ:
		f.Zero, f.One = f.Zero|n&bound.Zero, f.One|n&bound.One
	case pred == ir.PredNE && bound.UMax == 0:
		f.excludeZero(true)
		if n&(n-1) == 0 {
			f.One |= n
		}
	}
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

// related returns the outcomes that the known comparisons of x with y leave possible.
func (w walk) related(x, y *ir.Value) outcomes {
	possible, subject := w.structural(x, y), x
	if x.Op.IsConstant() {
		subject = y
	}
	w.comparisons(subject, func(comparison *ir.Value, pred ir.Pred) {
		left, right := comparison.Operand(0), comparison.Operand(1)
		if ir.Same(left, x) && ir.Same(right, y) {
			possible &= accepted[pred]
		} else if ir.Same(left, y) && ir.Same(right, x) {
			possible &= accepted[pred.Swapped()]
		}
	})
	return possible
}

func (w walk) compare(pred ir.Pred, x, y *ir.Value) (holds, known bool) {
	possible := w.related(x, y)
	if w.widthOf(x) != 0 {
		possible &= outcomesOf(w.facts(x), w.facts(y))
	}
	holds = possible&^accepted[pred] == 0
	return holds, holds || possible&accepted[pred] == 0
}
