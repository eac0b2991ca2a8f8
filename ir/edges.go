// Changes to edges. All but SetSuccessor keep the phis of both the old and the new target right.

package ir

import "slices"

// Incoming returns the value that a phi is to take from a block that is not yet its predecessor.
// It is called while the old edges are still there. It may be nil if there is no such phi.
type Incoming func(phi *Value) *Value

func (b *Block) addPred(pred *Block) {
	b.Preds = append(b.Func.arena.blockLists.withRoom(b.Preds), pred)
	b.Func.set(&b.Preds, len(b.Preds)-1, pred)
	b.state |= predsEdited
	b.Func.logEdge(pred.Tail(), b.Head(), true)
}

// removePred keeps the order of the other predecessors, unless there are very many.
func (b *Block) removePred(pred *Block) {
	f, last := b.Func, len(b.Preds)-1
	if f.index(&b.Preds) != nil {
		f.set(&b.Preds, f.find(&b.Preds, pred), b.Preds[last])
		b.Preds = b.Preds[:last]
	} else {
		i := 0
		for b.Preds[i] != pred && b.Preds[last-i] != pred {
			i++
		}
		if b.Preds[i] != pred {
			i = last - i
		}
		for ; i < last; i++ {
			b.Preds[i] = b.Preds[i+1]
		}
		b.Preds = b.Preds[:last]
	}
	b.state |= predsEdited
	f.logEdge(pred.Tail(), b.Head(), false)
}

// addEntries gives each phi of b an entry for one more edge from pred.
func (b *Block) addEntries(pred *Block, incoming Incoming) {
	for phi := range b.Phis() {
		value := phi.IncomingFor(pred)
		if value == nil {
			value = incoming(phi)
		}
		phi.AddIncoming(value, pred)
	}
}

// removeEntries takes from each phi of b its entry for one edge from pred.
func (b *Block) removeEntries(pred *Block) {
	for phi := range b.Phis() {
		if i := phi.findBlock(pred); i >= 0 {
			phi.RemoveIncoming(i)
		}
	}
}

// SetSuccessor redirects edge i of a terminator. Phis are the caller's to update: see Redirect.
func (v *Value) SetSuccessor(i int, target *Block) {
	if v.Block != nil {
		v.extra.blocks[i].removePred(v.Block)
		target.addPred(v.Block)
	}
	v.setBlock(i, target)
	v.changed()
}

// SetTerminator ends b with the detached terminator v, and erases the old one if there is one.
// Phis lose their entries with the edges that go, keep their value on an edge that stays or is
// repeated, and ask incoming about a new one. What used the old terminator's result uses v's if
// that has the same type, and otherwise poison.
//
// Unless v has its own, it gets the old terminator's debug location and, if it keeps
// all the old targets, its !llvm.loop.
func (b *Block) SetTerminator(v *Value, incoming Incoming) {
	old, oldTargets := b.Terminator(), b.Successors()
	// A target's tally is how many more edges it has than it is to have.
	addTally(v.Successors(), -1)
	keepsTargets := !slices.ContainsFunc(oldTargets, func(target *Block) bool { return target.tally == 0 })
	addTally(oldTargets, 1)
	var scratch [2][4]*Block
	gained, lost := settleTally(scratch[0][:0], v.Successors(), 1), settleTally(scratch[1][:0], oldTargets, -1)

	for _, target := range gained {
		target.addEntries(b, incoming)
	}
	for _, target := range lost {
		target.removeEntries(b)
	}
	if old != nil {
		v.inherit(old, "dbg")
		if keepsTargets && len(oldTargets) > 0 {
			v.inherit(old, "llvm.loop")
		}
	}
	b.attach(v, nil)
	for _, target := range gained {
		target.addPred(b)
	}
	for _, target := range lost {
		target.removePred(b)
	}
	v.inserted()
	if old == nil {
		return
	}
	if old.Type == v.Type {
		old.ReplaceAllUsesWith(v)
	}
	old.poisonUses()
	old.detach()
}

// settleTally steps the tally of each block towards zero, and appends the block for each step.
func settleTally(list, blocks []*Block, step int32) []*Block {
	for _, b := range blocks {
		if b.tally*step < 0 {
			b.tally += step
			list = append(list, b)
		}
	}
	return list
}

func (v *Value) inherit(old *Value, kind string) {
	if v.Metadata(kind).IsNone() {
		v.SetMetadata(kind, old.Metadata(kind))
	}
}

func (v *Value) poisonUses() {
	if v.uses != nil {
		v.ReplaceAllUsesWith(Poison(v.Type))
	}
}

// CanRedirect reports whether the edges that leave b may be given other targets.
func (b *Block) CanRedirect() bool {
	op := b.last.Op
	return op == OpBr || op == OpSwitch || op == OpInvoke
}

// Redirect makes edge i of the terminator v lead to target. Phis follow as in SetTerminator: if
// v's block is a predecessor of target already, they take on this edge what they take on the other.
func (v *Value) Redirect(i int, target *Block, incoming Incoming) {
	if old := v.extra.blocks[i]; old != target {
		target.addEntries(v.Block, incoming)
		old.removeEntries(v.Block)
		v.SetSuccessor(i, target)
	}
}

// RedirectAll is Redirect for each edge from v to old.
func (v *Value) RedirectAll(old, target *Block, incoming Incoming) {
	for _, i := range v.Block.Func.findAll(make([]int, 0, 4), &v.extra.blocks, old) {
		v.Redirect(i, target, incoming)
	}
}

// SplitEdge puts a new block on edge i of the terminator v, and returns it. The name is a hint.
// v's block must allow CanRedirect, and the target must have no Pad.
func (v *Value) SplitEdge(i int, name string) *Block {
	from, to := v.Block, v.extra.blocks[i]
	b := from.Func.NewBlock(name, from)
	branch := from.Func.NewBranch(to)
	branch.inherit(v, "dbg")
	b.SetTerminator(branch, func(phi *Value) *Value { return phi.IncomingFor(from) })
	v.Redirect(i, b, nil)
	return b
}

// SplitPreds sends all the edges from preds to b through a new block, which it returns. That gets
// a phi wherever preds bring different values. The name and the place are as for NewBlock.
// Each of preds must allow CanRedirect, and b must have no Pad.
func (b *Block) SplitPreds(preds []*Block, name string, after *Block) *Block {
	f := b.Func
	addTally(preds, 1)
	var distinct []*Block
	for _, pred := range preds {
		if pred.tally != 0 {
			pred.tally, distinct = 0, append(distinct, pred)
		}
	}
	through := f.NewBlock(name, after)
	branch := f.NewBranch(b)
	branch.inherit(preds[0].last, "dbg")
	through.Append(branch)
	for phi := range b.Phis() {
		phi.gatherEntries(f.findAll(nil, &phi.extra.blocks, distinct...), branch)
	}
	for _, pred := range distinct {
		for _, i := range f.findAll(nil, &pred.last.extra.blocks, b) {
			pred.last.SetSuccessor(i, through)
		}
	}
	return through
}

// gatherEntries gives the phi v one entry for the block of branch, in place of the given ones.
func (v *Value) gatherEntries(entries []int, branch *Value) {
	value := v.Operand(entries[0])
	if slices.ContainsFunc(entries, func(i int) bool { return !Same(v.Operand(i), value) }) {
		value = v.Block.Func.NewInstruction(OpPhi, v.Type)
		value.Name = v.Name
		for _, i := range entries {
			value.AddIncoming(v.Operand(i), v.IncomingBlock(i))
		}
		value.InsertBefore(branch)
	}
	v.AddIncoming(value, branch.Block)
	for _, i := range slices.Backward(entries) {
		v.RemoveIncoming(i)
	}
}
