package engine

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file matches what a pattern says about blocks and edges.

// maxSearched bounds the instructions of a block that are tried for a line which feeds nothing.
const maxSearched = 64

// search tries test i on each instruction that could be the one.
func (w *worker) search(p *pattern, i int) bool {
	t := &p.tests[i]
	from, tried := w.Blocks[t.from], false
	try := func(v *ir.Value) bool {
		if !t.anyOp && v.Op != t.op {
			return false
		}
		w.Values[t.slot], tried = v, true
		return w.instructionMatches(p, i, v)
	}
	switch t.way {
	case rule.AtEnd:
		if try(from.Terminator()) {
			return true
		}
	case rule.InPredecessor:
		for j := 0; j < len(from.Preds) && w.mayBacktrack(); j++ {
			if pred := from.Preds[j]; w.isReachable(pred) && try(pred.Terminator()) {
				return true
			}
		}
	default:
		v, next := from.First(), (*ir.Value).Next
		if t.way == rule.FromEnd {
			v, next = from.Terminator(), (*ir.Value).Prev
		}
		for seen := 0; v != nil && seen < maxSearched; v = next(v) {
			if v.Op == ir.OpDebug || v.Op.IsTerminator() {
				continue
			}
			if seen++; w.mayBacktrack() && try(v) {
				return true
			}
		}
	}
	return w.Explaining && !tried && w.miss(p.progress+i*perInstruction, t.At, w.boundBefore(p, i), "nothing in or before %s matches `%s`", from.Ref(), t.At.Text())
}

// edgesMatch is the rest of instructionMatches for an instruction that is written with labels.
func (w *worker) edgesMatch(p *pattern, i int, v *ir.Value) bool {
	t := &p.tests[i]
	if v.Op == ir.OpPhi || v.Op == ir.OpSwitch {
		return w.entriesMatch(p, i, v, make([]int, 0, 8))
	}
	if len(v.Successors()) != len(t.labels) {
		return w.Explaining && w.missInstruction(p, i, v)
	}
	return w.operandsMatch(p, i, v, 0) && (w.targetsMatch(p, i, v, 0) || t.inverts && w.mayBacktrack() && w.targetsMatch(p, i, v, 1))
}

// targetsMatch tests the successors, with the two exchanged if invert is 1, and then the remaining tests.
func (w *worker) targetsMatch(p *pattern, i int, v *ir.Value, invert int) bool {
	t, targets := &p.tests[i], v.Successors()
	if t.inverts {
		w.inverted[t.operands[0].slot] = invert != 0
	}
	for j := range t.labels {
		if target := targets[j^invert]; !bindOrCompare(&t.labels[j], &w.Blocks, target) {
			return w.Explaining && w.missLabel(p, i, j, target)
		}
	}
	return w.matchFrom(p, i+1)
}

// entriesMatch pairs the written entries of a phi, or cases of a switch, with v's own in any order.
// taken has the operands that the earlier ones are paired with.
func (w *worker) entriesMatch(p *pattern, i int, v *ir.Value, taken []int) bool {
	t, j := &p.tests[i], len(taken)
	if j == len(t.operands) {
		return w.matchFrom(p, i+1)
	}
	count := v.NumOperands()
	if v.Op == ir.OpSwitch && j == 0 {
		count = 1 // the value, with the default
	}
	for k := range count {
		if slices.Contains(taken, k) {
			continue
		}
		var block *ir.Block
		if v.Op == ir.OpPhi {
			block = v.IncomingBlock(k)
		} else {
			block = v.Successors()[k]
		}
		switch {
		case !w.operandMatches(&t.operands[j], v.Operand(k)):
			_ = w.Explaining && w.missOperand(p, i, j, v.Operand(k))
		case !bindOrCompare(&t.labels[j], &w.Blocks, block):
			_ = w.Explaining && w.missLabel(p, i, j, block)
		case w.entriesMatch(p, i, v, append(taken, k)):
			return true
		}
		if !w.mayBacktrack() {
			break
		}
	}
	return false
}

// blocksMatch tests, once every line is matched, that each block has no more in it or before it than is written.
func (w *worker) blocksMatch() bool {
	blocks := w.matcher.variant.Blocks
	for i, written := range blocks {
		b := w.Blocks[written.Var.Slot]
		var fault string
		switch {
		case !w.isReachable(b):
			fault = "is unreachable"
		case slices.ContainsFunc(blocks[:i], func(other *rule.Block) bool { return w.Blocks[other.Var.Slot] == b }):
			fault = "is already another block of the pattern"
		case !written.AnyPreds && slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool {
			return !slices.ContainsFunc(written.Preds, func(name *rule.Var) bool { return w.Blocks[name.Slot] == pred })
		}):
			fault = "has a predecessor that is not written; `preds ...` after the label allows that"
		default:
			fault = w.contentFault(written, b)
		}
		if fault != "" {
			p := &w.matcher.pattern
			return w.Explaining && w.miss(len(p.tests)*perInstruction+i, written.At, w.boundBefore(p, len(p.tests)), "block %s %s", b.Ref(), fault)
		}
	}
	return true
}

// keepsItsPlace reports whether v's order among the like instructions of its block matters.
func keepsItsPlace(v *ir.Value) bool {
	return v.Op != ir.OpDebug && !v.Op.IsTerminator() && (v.MayReadMemory() || v.HasSideEffects())
}

// contentFault says how b differs from what is written, or returns "". It binds the rest of the block.
func (w *worker) contentFault(written *rule.Block, b *ir.Block) string {
	lines := make([]*ir.Value, 0, 8)
	var latest, lastAbove, firstBelow *ir.Value // of those that keep their place
	for i, in := range written.Lines {
		v := w.Values[in.Result.Slot]
		if slices.Contains(lines, v) {
			return "has one instruction where two are written"
		}
		if lines = append(lines, v); !keepsItsPlace(v) {
			continue
		}
		if latest != nil && v.Before(latest) {
			return "has its accesses and effects in another order"
		}
		if latest = v; i < written.RestAt {
			lastAbove = v
		} else if firstBelow == nil {
			firstBelow = v
		}
	}
	isRest := func(v *ir.Value) bool {
		return v.Op != ir.OpDebug && !v.Op.IsTerminator() && !slices.Contains(lines, v)
	}
	if written.Rest == nil {
		for v := b.First(); v != nil && !written.Open; v = v.Next() {
			if isRest(v) {
				return "holds more than is written; a ... line stands for the rest"
			}
		}
		return ""
	}
	for _, side := range [...]struct {
		from *ir.Value
		next func(*ir.Value) *ir.Value
	}{{lastAbove, (*ir.Value).Prev}, {firstBelow, (*ir.Value).Next}} {
		for v := side.from; v != nil; v = side.next(v) {
			if keepsItsPlace(v) && isRest(v) {
				return "has an access or an effect where the ... line does not stand"
			}
		}
	}
	if rest := written.Rest.Var; rest != nil {
		list := w.restLists[rest.Slot][:0]
		for v := b.First(); v != nil; v = v.Next() {
			if isRest(v) {
				list = append(list, v)
			}
		}
		w.restLists[rest.Slot], w.Lists[rest.Slot] = list, list
	}
	return ""
}
