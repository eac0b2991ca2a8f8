package peephole

// This file reads a value in the case in which a condition is true, or false. For example, x >> 4 is 0
// where x u< 16, and x | y is x where (x & y) == y.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// These bounds keep the search short. Past one, a value is not simplified.
const (
	maxCaseDepth   = 3  // levels of operands that are simplified
	maxSubjects    = 16 // values that one condition says something of
	maxEqualities  = 4  // equalities that one condition implies
	maxBitwiseTerm = 3  // values from which bitwise expressions are made, when they are compared
	maxReadValues  = 32 // values that are searched for two reads of one undef
)

func cases() []*native.Entry {
	return []*native.Entry{
		native.Func3("value_when(v, c, holds)", "A constant or an earlier value that can stand for v in the lanes where the i1 c is as holds says; else v.", valueWhen),
		native.Func4("agree_when(a, b, c, holds)", "Whether b can stand for a in the lanes where the i1 c is as holds says, however an undef is read.", agreeWhen).
			Means("(surely (or (is_poison c) (= (= c 0) holds) (is_poison a) (same a b)))"),
		native.Action1("hide_from_debugger INSTRUCTION", "Makes the debug records that use an instruction say nothing. It is for one whose result changes where no other user looks.",
			func(_ *native.Context, v *ir.Value) {
				for use := range v.DebugUses() {
					use.User.SetOperand(use.Index(), ir.Poison(v.Type))
				}
			}),
	}
}

// A reading simplifies values in one case. Its results are never more poison than what they stand for.
type reading struct {
	bits.Case
	// kept gives the facts of an operand that is to stand for a result.
	kept       *bits.Case
	subjects   []*ir.Value
	equalities []substitution
}

// newReading reads in the case that bits.Analysis.Case describes. An undef that the condition has seen
// may be another number at its next use; if wary, nothing is assumed of a value that stays in use.
func newReading(c *native.Context, condition *ir.Value, holds bool, at *ir.Value, wary bool) *reading {
	analysis := bits.For(&c.Cache)
	r := &reading{Case: analysis.Case(condition, holds, at)}
	if r.kept = &r.Case; wary {
		anyCase := analysis.Case(nil, false, nil)
		r.kept = &anyCase
	}
	for part, holds := range r.Parts {
		if part.Op == ir.OpICmp && (holds && part.Pred == ir.PredEQ || !holds && part.Pred == ir.PredNE) {
			r.equate(part.Operand(0), part.Operand(1), wary)
			r.equate(part.Operand(1), part.Operand(0), wary)
		}
	}
	return r
}

func (r *reading) equate(from, to *ir.Value, wary bool) {
	switch {
	// Equal pointers may still point into different objects.
	case len(r.equalities) == maxEqualities, !from.Type.Scalar().IsInt(), from.Op.IsConstant():
	case to.Op == ir.OpConstInt:
		r.equalities = append(r.equalities, substitution{from, to})
		if n, _ := to.Int(); from.Op == ir.OpOr && n.IsZero() || from.Op == ir.OpAnd && n.IsAllOnes() {
			r.equate(from.Operand(0), to, wary)
			r.equate(from.Operand(1), to, wary)
		}
	case !wary && !to.Op.IsConstant() && !slices.Contains(r.equalities, substitution{to, from}):
		r.equalities = append(r.equalities, substitution{from, to})
	}
}

// appendSubjects adds v, and the operands of which a condition on v may say something.
func appendSubjects(subjects []*ir.Value, v *ir.Value, depth int) []*ir.Value {
	if v.Op.IsConstant() || len(subjects) == maxSubjects {
		return subjects
	}
	subjects = append(subjects, v)
	switch v.Op {
	case ir.OpICmp, ir.OpTrunc, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd, ir.OpSelect:
		for i := 0; i < v.NumOperands() && depth > 0; i++ {
			subjects = appendSubjects(subjects, v.Operand(i), depth-1)
		}
	}
	return subjects
}

// readOperands returns how many of v's operands a reading looks at.
func readOperands(v *ir.Value) int {
	if v.Op == ir.OpSelect {
		return 3
	}
	return laneWiseOperands(v)
}

// mentions reports whether v is computed from one of the subjects.
func mentions(v *ir.Value, subjects []*ir.Value, depth int) bool {
	if slices.Contains(subjects, v) {
		return true
	}
	for i := 0; depth > 0 && i < readOperands(v); i++ {
		if mentions(v.Operand(i), subjects, depth-1) {
			return true
		}
	}
	return false
}

// concerned returns the subjects of a condition, if it has the lanes of v and v is computed from one of them.
func concerned(v, condition *ir.Value) []*ir.Value {
	if v.Op.IsConstant() || condition.Type.Scalar() != ir.I1 || condition.Type.IsVector() && !v.Type.IsVector() {
		return nil
	}
	var room [maxSubjects]*ir.Value
	if subjects := appendSubjects(room[:0], condition, maxCaseDepth); mentions(v, subjects, maxCaseDepth) {
		return slices.Clone(subjects)
	}
	return nil
}

func valueWhen(c *native.Context, v, condition *ir.Value, holds bool) *ir.Value {
	subjects := concerned(v, condition)
	if subjects == nil {
		return v
	}
	read := func(wary bool) *ir.Value {
		r := newReading(c, condition, holds, nil, wary)
		r.subjects = subjects
		return r.simplified(v, maxCaseDepth)
	}
	result := read(false)
	if result != v && !result.Op.IsConstant() && (!bits.NotUndef(result) || !isPartOf(result, v, maxCaseDepth+1)) {
		return read(true)
	}
	return result
}

func isPartOf(part, v *ir.Value, depth int) bool { return mentions(v, []*ir.Value{part}, depth) }

// agreeWhen may assume that the condition is as holds says for every reading of an undef.
// Otherwise the select that asks could give b as it is.
func agreeWhen(c *native.Context, a, b, condition *ir.Value, holds bool) bool {
	if t := a.Type.Scalar(); a.Type != b.Type || !t.IsInt() && !t.IsPointer() {
		return false
	}
	subjects := concerned(a, condition)
	if subjects == nil {
		subjects = concerned(b, condition)
	}
	if subjects == nil {
		return false
	}
	r := newReading(c, condition, holds, nil, false)
	r.subjects = subjects
	return r.PoisonImplies(b, a) && (r.agree(a, b, maxCaseDepth) || r.agreeBitwise(a, b)) && !r.rereadsUndef(b)
}

// agree reports whether a and b are equal wherever neither is poison.
func (r *reading) agree(a, b *ir.Value, depth int) bool {
	a, b = r.simplified(a, depth), r.simplified(b, depth)
	if ir.Same(a, b) {
		return a.Op != ir.OpUndef
	}
	n := laneWiseOperands(a)
	if depth == 0 || n == 0 || n != laneWiseOperands(b) || a.Op != b.Op || a.Type != b.Type || a.Pred != b.Pred || a.Intrinsic() != b.Intrinsic() {
		return false
	}
	for i := range n {
		if a.Operand(i).Type != b.Operand(i).Type || !r.agree(a.Operand(i), b.Operand(i), depth-1) {
			return false
		}
	}
	return true
}

// rereadsUndef reports whether v may read one undef twice, and so break an identity such as x - x = 0.
func (r *reading) rereadsUndef(v *ir.Value) bool {
	read := append(make([]*ir.Value, 0, maxReadValues), v)
	for i := 0; i < len(read); i++ {
		for k := range readOperands(read[i]) {
			operand := read[i].Operand(k)
			if bits.NotUndef(operand) || slices.ContainsFunc(r.equalities, func(s substitution) bool { return s.from == operand || s.to == operand }) {
				continue
			}
			if len(read) == maxReadValues || slices.Contains(read, operand) {
				return true
			}
			read = append(read, operand)
		}
	}
	return false
}

// simplified returns a constant or an earlier value that v equals, or v.
func (r *reading) simplified(v *ir.Value, depth int) *ir.Value {
	if v.Op.IsConstant() || r.subjects != nil && !mentions(v, r.subjects, depth) {
		return v
	}
	if constant := onlyValue(v.Type, r.Facts(v)); constant != nil {
		return constant
	}
	for _, s := range r.equalities {
		if s.from == v {
			return s.to
		}
	}
	n := readOperands(v)
	if depth == 0 || n == 0 {
		return v
	}
	var operands [3]*ir.Value
	for i := range n {
		operands[i] = r.simplified(v.Operand(i), depth-1)
	}
	if result := r.outcome(v, operands[:n]); result != nil {
		return result
	}
	return v
}

// onlyValue returns the integer constant that the facts allow, if there is just one.
func onlyValue(t *ir.Type, f bits.Facts) *ir.Value {
	if f.Width == 0 || f.UMin != f.UMax || !t.Scalar().IsInt() {
		return nil
	}
	return ir.ConstInt(t, ir.NewUint(f.Width, f.UMin))
}

// agreeBitwise compares expressions of and, or and xor bit by bit, given the equalities between such expressions.
func (r *reading) agreeBitwise(a, b *ir.Value) bool {
	if !a.Type.Scalar().IsInt() || !isBitwise(a) && !isBitwise(b) || a.Type.Scalar().Bits > bits.MaxWidth {
		return false
	}
	for row := range 1 << maxBitwiseTerm {
		t := truthTable{row: row}
		differ := t.bits(a, maxCaseDepth) ^ t.bits(b, maxCaseDepth)
		for _, s := range r.equalities {
			if s.from.Type == a.Type {
				differ &^= t.bits(s.from, maxCaseDepth) ^ t.bits(s.to, maxCaseDepth)
			}
		}
		if len(t.terms) > maxBitwiseTerm {
			return false
		}
		for i, term := range t.terms {
			if f := r.Facts(term); row>>i&1 == 1 {
				differ &^= f.Zero
			} else {
				differ &^= f.One
			}
		}
		if differ<<(64-a.Type.Scalar().Bits) != 0 {
			return false
		}
	}
	return true
}

func isBitwise(v *ir.Value) bool { return v.Op == ir.OpAnd || v.Op == ir.OpOr || v.Op == ir.OpXor }

// A truthTable evaluates bitwise expressions with every bit of term i set to bit i of the row.
type truthTable struct {
	row   int
	terms []*ir.Value
}

func (t *truthTable) bits(v *ir.Value, depth int) uint64 {
	if n, ok := v.Int(); ok {
		word, _ := n.Uint64()
		return word
	}
	if depth == 0 || !isBitwise(v) {
		if !slices.Contains(t.terms, v) {
			t.terms = append(t.terms, v)
		}
		return -uint64(t.row >> slices.Index(t.terms, v) & 1)
	}
	x, y := t.bits(v.Operand(0), depth-1), t.bits(v.Operand(1), depth-1)
	switch v.Op {
	case ir.OpAnd:
		return x & y
	case ir.OpOr:
		return x | y
	}
	return x ^ y
}
