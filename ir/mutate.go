// Changes to instructions. Each keeps use lists, predecessors and order right,
// marks what must be reprinted and tells the observer.

package ir

import (
	"cmp"
	"math/bits"
	"slices"
)

// orderGap is the room left between the order numbers of appended instructions.
const orderGap = 1 << 32

// InsertBefore puts the detached instruction v before pos.
func (v *Value) InsertBefore(pos *Value) { pos.Block.insert(v, pos) }

// InsertAfter puts the detached instruction v after pos.
func (v *Value) InsertAfter(pos *Value) { pos.Block.insert(v, pos.next) }

// Append puts the detached instruction v at the end of b.
func (b *Block) Append(v *Value) { b.insert(v, nil) }

func (b *Block) insert(v, before *Value) {
	b.attach(v, before)
	for _, successor := range v.Successors() {
		successor.addPred(b)
	}
	v.inserted()
}

// attach puts v in b and on its operands' use lists. Its edges are the caller's to add.
func (b *Block) attach(v, before *Value) {
	if v.Block != nil || v.Erased() {
		panic("ir: inserting an instruction that is not detached")
	}
	v.Flags = v.Flags.normalized()
	b.link(v, before)
	for i := range v.operands {
		v.operands[i].link()
	}
}

func (v *Value) inserted() {
	v.noteScopes()
	if observer := v.touch(); observer != nil {
		observer.Inserted(v)
	}
}

// link puts v on b's list, at the end if before is nil.
func (b *Block) link(v, before *Value) {
	v.Block, v.next = b, before
	if before == nil {
		v.prev, b.last = b.last, v
	} else {
		v.prev, before.prev = before.prev, v
	}
	var floor uint64
	if v.prev == nil {
		b.first = v
	} else {
		v.prev.next, floor = v, v.prev.order
	}
	// Spread out the shortest run of j instructions that has more than j*j numbers to
	// share (Dietz and Sleator), so that insertions at one point stay cheap.
	end, count := before, uint64(1)
	for end != nil && end.order-floor <= count*count {
		end, count = end.next, count+1
	}
	step := uint64(orderGap)
	if end != nil {
		step = (end.order - floor) / (count + 1)
	}
	for w := v; w != end; w = w.next {
		floor += step
		w.order = floor
	}
	if v.Op == OpAlloca && b.ID == 0 {
		b.Func.noteAlloca(v)
	}
}

func (b *Block) unlink(v *Value) {
	if flow := &b.Func.flow; v == flow.allocaBound {
		flow.allocaBound = v.prev
	}
	if v == b.lastPhi {
		if b.lastPhi = v.prev; v.prev != nil && v.prev.Op != OpPhi {
			b.lastPhi = nil
		}
	}
	if v.prev == nil {
		b.first = v.next
	} else {
		v.prev.next = v.next
	}
	if v.next == nil {
		b.last = v.prev
	} else {
		v.next.prev = v.prev
	}
	v.Block = nil
}

// touch records that v's text is out of date and returns the observer to tell, if any.
func (v *Value) touch() Observer {
	if v.Block != nil && v.Block.Func.journal != nil {
		v.Block.Func.journal.note(v)
	}
	return v.markEdited()
}

// markEdited is touch for a caller that tells the journal itself.
func (v *Value) markEdited() Observer {
	if !v.Op.isLocal() {
		panic("ir: changing a constant")
	}
	v.state |= edited
	if v.Block == nil {
		return nil
	}
	v.Block.Func.Version++
	return v.Block.Func.Observer
}

func (v *Value) changed() {
	v.noteScopes()
	if observer := v.touch(); observer != nil {
		observer.Changed(v)
	}
}

func (v *Value) operandChanged(old *Value) {
	if observer := v.touch(); observer != nil {
		observer.OperandChanged(v, old)
	}
}

// MoveBefore moves v, which is in a block and is not a terminator, to just before pos.
func (v *Value) MoveBefore(pos *Value) {
	if v == pos || v.next == pos {
		return
	}
	f := v.Block.Func
	v.Block.unlink(v)
	pos.Block.link(v, pos)
	v.state |= moved
	f.Version++
	if f.journal != nil {
		f.journal.note(v).moved = true
	}
	if f.Observer != nil {
		f.Observer.Moved(v)
	}
}

// Erase removes v from its block. No other instruction may still use it; debug records that
// do get poison instead. Its fields and operands stay readable, but Block becomes nil.
func (v *Value) Erase() {
	b := v.Block
	v.detach()
	for _, successor := range v.Successors() {
		successor.removePred(b)
	}
}

// detach erases v. Its edges are the caller's to remove.
func (v *Value) detach() {
	for u := range v.Uses() {
		if u.User != v {
			panic("ir: erasing " + v.String() + ", which is used by " + u.User.String())
		}
	}
	if observer := v.touch(); observer != nil {
		observer.Removing(v)
	}
	for v.debugUses != nil {
		v.debugUses.User.SetOperand(v.debugUses.Index(), Poison(v.Type))
	}
	for i := range v.operands {
		v.operands[i].unlink()
	}
	v.Block.unlink(v)
	v.state |= erased
}

// SetOperand makes operand i of v refer to operand.
func (v *Value) SetOperand(i int, operand *Value) {
	u := &v.operands[i]
	old := u.value
	if old == operand {
		return
	}
	u.unlink()
	u.value = operand
	if v.Block != nil {
		u.link()
		if j := v.Block.Func.journal; j != nil {
			j.noteOperand(v, i, old)
		}
	}
	if observer := v.markEdited(); observer != nil {
		observer.OperandChanged(v, old)
	}
}

// ReplaceAllUsesWith redirects every use of v, debug records included, to a value of the same type.
func (v *Value) ReplaceAllUsesWith(replacement *Value) {
	if v == replacement {
		return
	}
	if v.Type != replacement.Type {
		panic("ir: replacing " + v.String() + " with a value of type " + replacement.Type.String())
	}
	for v.uses != nil {
		v.uses.User.SetOperand(v.uses.Index(), replacement)
	}
	for v.debugUses != nil {
		v.debugUses.User.SetOperand(v.debugUses.Index(), replacement)
	}
}

// SetFlags replaces v's flags.
func (v *Value) SetFlags(flags Flags) {
	if flags = flags.normalized(); flags != v.Flags {
		v.Flags = flags
		v.changed()
	}
}

// SetAlign sets v's alignment to a power of two, or with 0 to the type's default.
func (v *Value) SetAlign(bytes int64) {
	if align := encodeAlign(uint64(bytes)); align != v.align {
		v.align = align
		v.changed()
	}
}

func encodeAlign(bytes uint64) uint8 { return uint8(bits.Len64(bytes & -bytes)) }

// SetIndices sets the constant indices of an extractvalue or insertvalue.
func (v *Value) SetIndices(indices []int) {
	v.ensureExtra().indices = slices.Clone(indices)
	v.changed()
}

func (v *Value) ensureExtra() *extra {
	if v.extra == nil {
		v.extra = new(extra)
	}
	return v.extra
}

// TakeName gives instruction v the name or number of old, which is usually about to be erased.
// It does nothing unless both are instructions with results.
func (v *Value) TakeName(old *Value) {
	if v == old || !v.Op.IsInstruction() || !old.Op.IsInstruction() || v.Type == Void || old.Type == Void {
		return
	}
	if j := journalOf(old); j != nil {
		j.heirs[old] = v
		delete(j.heirs, v) // v may be taking its name back
	}
	v.Name, v.number = old.Name, old.number
	v.state = v.state&^ownsName | old.state&ownsName | renamed
	old.state = old.state&^ownsName | renamed
	v.touch()
}

// AddIncoming adds an entry to a phi.
func (v *Value) AddIncoming(value *Value, pred *Block) {
	n := len(v.operands)
	inBlock := v.Block != nil
	moves := inBlock && n == cap(v.operands) // use lists point into the old array
	for i := 0; moves && i < n; i++ {
		v.operands[i].unlink()
	}
	x := v.ensureExtra()
	if f := cmp.Or(v.Func(), x.fn); f != nil {
		v.operands, x.blocks = f.arena.uses.withRoom(v.operands), f.arena.blockLists.withRoom(x.blocks)
	}
	v.operands = append(v.operands, Use{User: v, value: value, index: int32(n)})
	for i := 0; moves && i < n; i++ {
		v.operands[i].link()
	}
	if inBlock {
		v.operands[n].link()
	}
	x.blocks = append(x.blocks, pred)
	v.setBlock(n, pred)
	v.operandChanged(nil)
}

// RemoveIncoming removes entry i of a phi. The last entry takes its place.
func (v *Value) RemoveIncoming(i int) {
	old, last := v.Operand(i), len(v.operands)-1
	v.operands[i].unlink()
	v.operands[last].unlink()
	v.operands[i].value = v.Operand(last)
	v.setBlock(i, v.extra.blocks[last])
	v.operands, v.extra.blocks = v.operands[:last], v.extra.blocks[:last]
	if i < last && v.Block != nil {
		v.operands[i].link()
	}
	v.operandChanged(old)
}
