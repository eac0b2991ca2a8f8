// Splitting and merging blocks. An instruction points to its block and so does each end of an
// edge, so both operations leave the heavier half in its Block and move the lighter one. Any
// sequence of splits, or of merges, then takes O(n log n) time.

package ir

import "strings"

// CanSplitBefore reports whether v's block may be split before v. It may not among the phis, before
// an exception pad, between a musttail call or llvm.experimental.deoptimize and its return,
// or before a call that has to stay in the entry block or a loop's header.
func (v *Value) CanSplitBefore() bool {
	point := v.Block.FirstInsertionPoint()
	if point == nil || v.Before(point) {
		return false
	}
	prev := v.prev
	if v.Op == OpRet || v.Op == OpBitCast || v.Op == OpDebug {
		if prev = skipDebugBack(prev); prev != nil && prev.Op == OpBitCast {
			prev = skipDebugBack(prev.prev)
		}
	}
	if prev != nil && prev.MustReturn() {
		return false
	}
	f := v.Block.Func
	f.survey()
	for w := v; f.flow.hasPinned && w != nil; w = w.next {
		if w.isPinned() {
			return false
		}
	}
	return true
}

func skipDebugBack(v *Value) *Value {
	for v != nil && v.Op == OpDebug {
		v = v.prev
	}
	return v
}

// calleeName returns the name of the function that v calls directly, or "".
func (v *Value) calleeName() string {
	if g := v.CalledFunction(); g != nil {
		return g.Value.Name
	}
	return ""
}

// MustReturn reports whether v is a call that nothing but a return may follow.
func (v *Value) MustReturn() bool {
	return v.Op == OpCall && (v.Flags.Has(MustTail) || strings.HasPrefix(v.calleeName(), "llvm.experimental.deoptimize"))
}

func (v *Value) isPinned() bool {
	switch v.calleeName() {
	case "llvm.localescape", "llvm.gcroot", "llvm.experimental.convergence.entry", "llvm.experimental.convergence.loop":
		return true
	}
	return false
}

// IsFixedSizeAlloca reports whether v is an alloca that is part of the frame if it is in the entry block.
func (v *Value) IsFixedSizeAlloca() bool {
	return v.Op == OpAlloca && !v.Flags.Has(InAlloca) && (len(v.operands) == 0 || v.Operand(0).Op == OpConstInt)
}

// survey looks once for the instructions that splitting must treat with care.
func (f *Function) survey() {
	if f.flow.surveyed {
		return
	}
	f.flow.surveyed = true
	for v := range f.Instructions() {
		if v.Op == OpAlloca && v.Block.ID == 0 {
			f.noteAlloca(v)
		}
		f.flow.hasPinned = f.flow.hasPinned || v.isPinned()
	}
}

func (f *Function) noteAlloca(v *Value) {
	if bound := f.flow.allocaBound; bound == nil || bound.Before(v) {
		f.flow.allocaBound = v
	}
}

// hoistAllocas moves the static allocas that follow pos to the start of the entry block, where
// no later split meets them again. It returns the first instruction from pos on that stays.
func (f *Function) hoistAllocas(pos *Value) *Value {
	f.survey()
	for pos.IsFixedSizeAlloca() {
		pos = pos.next
	}
	for bound := f.flow.allocaBound; bound != nil && !bound.Before(pos); bound = f.flow.allocaBound {
		if f.flow.allocaBound = bound.prev; bound.IsFixedSizeAlloca() {
			bound.MoveBefore(f.Entry().first)
		}
	}
	return pos
}

// SplitBefore splits v's block in two, joined by a br: lower starts with v. Upper has the block's
// label, ID, predecessors and static allocas; the name is a hint for lower.
// The old *Block may be either of the two. CanSplitBefore must hold.
func (v *Value) SplitBefore(name string) (upper, lower *Block) {
	b, f := v.Block, v.Block.Func
	if b.ID == 0 {
		v = f.hoistAllocas(v)
	}
	bound := f.flow.allocaBound
	upper, lower = b, f.NewBlock(name, b)
	if isLighter(v.prev, len(b.Preds), v, len(b.Successors())) {
		upper, lower = lower, upper
		upper.takeHead(lower, v)
	} else {
		lower.takeTail(upper, v)
	}
	f.flow.allocaBound = bound
	branch := f.NewBranch(lower)
	branch.inherit(v, "dbg")
	upper.Append(branch)
	f.journal.noteRelabelled(lower)
	return upper, lower
}

// isLighter reports whether the instructions up to head, with a number of edges, are fewer than
// those from tail on, with theirs. Its cost is that of the fewer.
func isLighter(head *Value, headEdges int, tail *Value, tailEdges int) bool {
	for tail != nil || tailEdges > 0 {
		if head != nil {
			head = head.prev
		} else if headEdges--; headEdges < 0 {
			return true
		}
		if tail != nil {
			tail = tail.next
		} else {
			tailEdges--
		}
	}
	return false
}

// take moves v into b. The observer hears of it, though v keeps its place in the text.
func (b *Block) take(v, before *Value) {
	v.Block.unlink(v)
	b.link(v, before)
	if observer := b.Func.Observer; observer != nil {
		observer.Moved(v)
	}
}

// takeHead puts the instructions of from that precede end at the start of b, which has no
// predecessors. b takes over those of from, and its label and place, and from gets b's label.
func (b *Block) takeHead(from *Block, end *Value) {
	f, first := b.Func, b.first
	f.linkBlocks()
	f.flow.allocaBound = nil
	for v := from.first; v != end; v = from.first {
		b.take(v, first)
	}
	b.Preds, from.Preds = from.Preds, nil
	delete(f.flow.indexes, &b.Preds)
	delete(f.flow.indexes, &from.Preds)
	for _, pred := range b.Preds {
		f.replaceOne(&pred.last.extra.blocks, from, b)
	}
	b.Name, from.Name = from.Name, b.Name
	b.source, from.source = from.source, b.source
	b.number, from.number = from.number, b.number
	b.state, from.state = from.state, b.state
	swapEnds(b, from, &b.headShift, &from.headShift)
	f.journal.swapLabels(b, from)
	id := b.ID
	b.setID(from.ID)
	from.setID(id)
	b.unplace()
	b.placeAfter(from)
	from.unplace()
	from.placeAfter(b)
}

// takeTail puts the instructions of from, starting with start, at the end of b, with their edges.
func (b *Block) takeTail(from *Block, start *Value) {
	f := b.Func
	f.linkBlocks()
	swapEnds(b, from, &b.tailShift, &from.tailShift)
	for v := start; v != nil; {
		next := v.next
		b.take(v, nil)
		v = next
	}
	for _, successor := range b.Successors() {
		f.replaceOne(&successor.Preds, from, b)
		for phi := range successor.Phis() {
			f.replaceOne(&phi.ensureExtra().blocks, from, b)
		}
	}
}

// CanMergeIntoPred reports whether b has one predecessor, which ends in an unconditional br,
// and no blockaddress names b.
func (b *Block) CanMergeIntoPred() bool {
	if len(b.Preds) != 1 || b.Preds[0] == b {
		return false
	}
	branch := b.Preds[0].last
	return branch.Op == OpBr && len(branch.operands) == 0 && !b.AddressTaken()
}

// MergeIntoPred appends b to its predecessor, and returns the result, which has that one's label
// and ID. It may be either *Block; the other is erased. CanMergeIntoPred must hold.
func (b *Block) MergeIntoPred() *Block {
	f, upper := b.Func, b.Preds[0]
	for phi := range b.Phis() {
		phi.ReplaceAllUsesWith(phi.Operand(0))
		phi.poisonUses() // in unreachable code it may use itself
		phi.Erase()
	}
	upper.last.Erase()
	bound := f.flow.allocaBound
	kept, gone := upper, b
	if isLighter(upper.last, len(upper.Preds), b.first, len(b.Successors())) {
		kept, gone = b, upper
		b.takeHead(upper, nil)
	} else {
		upper.takeTail(b, b.first)
	}
	gone.remove()
	kept.state |= moved
	f.journal.noteRelabelled(kept)
	f.flow.allocaBound, f.flow.merged = bound, true
	return kept
}

// swapLabels lets the drafts so far follow a label to its new Block. j may be nil.
func (j *Journal) swapLabels(a, b *Block) {
	if j == nil {
		return
	}
	first, second := local{block: a}, local{block: b}
	p := j.printer()
	p.placeholder(first) // now both have numbers
	p.placeholder(second)
	j.number[first], j.number[second] = j.number[second], j.number[first]
	j.locals[j.number[first]], j.locals[j.number[second]] = first, second
}

// noteRelabelled records that the edges which leave b used to leave under another label. j may be nil.
func (j *Journal) noteRelabelled(b *Block) {
	if j == nil {
		return
	}
	for _, successor := range b.Successors() {
		for phi := range successor.Phis() {
			j.note(phi)
		}
	}
}
