package engine

// This file matches a compiled pattern against an instruction.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// maxOrders bounds how many times one attempt backtracks into another order of
// operands or another instruction of a block, each of which multiplies the work.
const maxOrders = 4096

// matches reports whether the rule applies at root. If so, w.plan is ready to be carried out.
func (w *worker) matches(m *matcher, root *ir.Value) bool {
	w.matcher = m
	if w.Values[m.rootSlot] = root; m.byShape {
		return w.guardsHold(m)
	}
	if m.onlyBinds && !w.Explaining && root.Ordering == ir.NotAtomic {
		return w.bind(&m.first.tests[0], root) && w.guardsHold(m)
	}
	w.orders = maxOrders
	return w.instructionMatches(&m.pattern, 0, root)
}

// bind is instructionMatches for a line that only binds, as those of the most often tried rules do.
func (w *worker) bind(t *instructionTest, v *ir.Value) bool {
	if n := v.NumOperands(); v.Op != t.op || v.Flags&t.flagsRead != t.flags || n < len(t.operands) || n > len(t.operands) && !t.hasRest {
		return false
	}
	for i := range t.operands {
		w.Values[t.operands[i].slot] = v.Operand(i)
	}
	if t.hasLabels {
		targets := v.Successors()
		if len(targets) != len(t.labels) {
			return false
		}
		for i, target := range targets {
			w.Blocks[t.labels[i].slot] = target
		}
	}
	return !t.hasTypes || w.typesMatch(t, v)
}

// mayBacktrack counts one more try.
func (w *worker) mayBacktrack() bool {
	w.orders--
	return w.orders >= 0
}

func (w *worker) matchFrom(p *pattern, i int) bool {
	switch {
	case i < len(p.tests) && p.tests[i].way == rule.AsOperand:
		return w.instructionMatches(p, i, w.Values[p.tests[i].slot])
	case i < len(p.tests):
		return w.search(p, i)
	case p.then != nil:
		w.Failed = false
		return p.then(&w.Context)
	}
	return (!w.matcher.hasBlocks || w.blocksMatch()) && w.guardsHold(w.matcher)
}

// instructionMatches runs test i on v, and then the remaining tests.
func (w *worker) instructionMatches(p *pattern, i int, v *ir.Value) bool {
	t := &p.tests[i]
	if t.anyOp {
		return v.Op.IsInstruction() && (!t.hasTypes || w.typesMatch(t, v)) && (!t.hasDetails || w.detailsMatch(t, v)) && w.matchFrom(p, i+1)
	}
	count := v.NumOperands()
	if v.Op.IsCall() {
		count = v.NumArgs() + int(t.bundled)
	}
	fits := v.Op == t.op && v.Flags&t.flagsRead == t.flags && (count == len(t.operands) || count > len(t.operands) && t.hasRest)
	if !fits || t.hasTypes && !w.typesMatch(t, v) || (t.hasDetails || v.Ordering != ir.NotAtomic) && !w.detailsMatch(t, v) {
		return w.Explaining && w.missInstruction(p, i, v)
	}
	if t.hasLabels {
		return w.edgesMatch(p, i, v)
	}
	if w.operandsMatch(p, i, v, 0) && w.matchFrom(p, i+1) {
		return true
	}
	if !t.commutes || v.Operand(0) == v.Operand(1) && v.Pred == 0 || !w.mayBacktrack() {
		return false
	}
	return w.operandsMatch(p, i, v, 1) && w.matchFrom(p, i+1)
}

// operandsMatch tests the operands, with the first two exchanged if swap is 1.
func (w *worker) operandsMatch(p *pattern, i int, v *ir.Value, swap int) bool {
	t := &p.tests[i]
	if t.predicate != nil {
		pred := v.Pred
		if swap != 0 {
			pred = pred.Swapped()
		}
		if t.inverts && w.inverted[t.slot] {
			pred = pred.Inverse()
		}
		if !w.predicateMatches(t.predicate, pred) {
			return w.Explaining && swap == 0 && w.missPredicate(p, i, v)
		}
	}
	for j := range t.operands {
		o, position := &t.operands[j], j
		if j < 2 {
			position ^= swap
		}
		operand := v.Operand(position)
		if o.kind <= bindValue && o.annotation == nil {
			w.Values[o.slot] = operand
		} else if !w.operandMatches(o, operand) {
			return w.Explaining && w.missOperand(p, i, j, operand)
		}
	}
	return true
}

func (w *worker) operandMatches(o *operandTest, v *ir.Value) bool {
	return (o.annotation == nil || w.typeMatches(o.annotation, v.Type)) && w.valueMatches(o, v)
}

func (w *worker) valueMatches(o *operandTest, v *ir.Value) bool {
	switch o.kind {
	case bindInstruction:
		w.Values[o.slot] = v
		return v.Op == o.op
	case bindValue:
		w.Values[o.slot] = v
	case sameValue:
		return ir.Same(w.Values[o.slot], v)
	case bindConstant:
		n, ok := v.Int()
		w.Values[o.slot], w.Constants[o.slot] = v, n
		return ok
	case bindFloat:
		w.Values[o.slot], w.floats[o.slot] = v, native.FloatConstant{Value: v}
		return v.Op == ir.OpConstFloat
	case testInteger:
		n, ok := v.Int()
		return ok && n.Eq(o.Int.SExt(n.Width())) && rule.Fits(o.Int, n.Width())
	case testOther:
		return w.literalMatches(o.Operand, v)
	}
	return true
}

// bindOrCompare treats a name that holds something other than a value.
func bindOrCompare[T comparable](o *operandTest, slots *native.Slots[T], x T) bool {
	if o.binds {
		slots[o.slot] = x
	}
	return o.form == rule.Wildcard || slots[o.slot] == x
}

func (w *worker) predicateMatches(o *operandTest, p ir.Pred) bool {
	if o.form == rule.FixedPredicate {
		return o.Predicate == p
	}
	return bindOrCompare(o, &w.Predicates, p)
}

func literalInt(o *rule.Operand) int {
	n, _ := o.Int.Int64()
	return int(n)
}

func (w *worker) typesMatch(t *instructionTest, v *ir.Value) bool {
	return (t.resultType == nil || w.typeMatches(t.resultType, v.Type)) && (t.elem == nil || w.typeMatches(t.elem, v.Elem))
}

func (w *worker) detailsMatch(t *instructionTest, v *ir.Value) bool {
	if t.block != nil && !bindOrCompare(t.block, &w.Blocks, v.Block) {
		return false
	}
	if (t.Op == ir.OpLoad || t.Op == ir.OpStore) && (v.Ordering != ir.NotAtomic) != t.Atomic || v.Ordering != ir.NotAtomic && !atomicityMatches(t.Instruction, v) {
		return false
	}
	if t.Site != nil && w.siteFault(t.Site, v) != "" {
		return false
	}
	if t.Intrinsic != nil || t.callee != nil {
		if v.HasBundles() && t.Site == nil || v.Flags.Has(ir.MustTail) != t.Flags.Has(ir.MustTail) || t.Intrinsic != v.Intrinsic() && (t.Intrinsic != nil || t.CallsFamily()) ||
			t.callee != nil && !w.valueMatches(t.callee, v.Callee()) {
			return false
		}
	}
	if t.align != nil {
		if align := int(v.Align()); t.align.Form == rule.Integer && align < literalInt(t.align.Operand) ||
			t.align.Form != rule.Integer && !bindOrCompare(t.align, &w.Ints, align) {
			return false
		}
	}
	if t.rest != nil && t.rest.binds {
		w.bindRest(t, v)
	}
	return (t.indices == nil || w.indicesMatch(t, v.Indices())) && (t.metadata == nil || w.metadataMatches(t, v))
}

func (w *worker) bindRest(t *instructionTest, v *ir.Value) {
	count := v.NumOperands()
	if v.Op.IsCall() {
		count = v.NumArgs()
	}
	list := w.restLists[t.rest.slot][:0]
	for i := len(t.operands); i < count; i++ {
		list = append(list, v.Operand(i))
	}
	w.restLists[t.rest.slot], w.Lists[t.rest.slot] = list, list
}

func (w *worker) indicesMatch(t *instructionTest, indices []int) bool {
	if len(indices) < len(t.indices) || len(indices) > len(t.indices) && t.rest == nil {
		return false
	}
	for i := range t.indices {
		if !w.intMatches(&t.indices[i], indices[i]) {
			return false
		}
	}
	return true
}

func (w *worker) metadataMatches(t *instructionTest, v *ir.Value) bool {
	for i, o := range t.metadata {
		node := v.Metadata(t.Metadata[i].Kind)
		if node.IsNone() || o != nil && !bindOrCompare(o, native.Variables[ir.Metadata](&w.Context, native.Metadata), node) {
			return false
		}
	}
	return true
}
