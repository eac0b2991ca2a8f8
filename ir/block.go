// Basic blocks.

package ir

import "iter"

// A Block is a basic block.
type Block struct {
	ID    int32
	Name  string // like Value.Name
	Func  *Function
	Preds []*Block // one for each incoming edge

	first, last *Value
	lastPhi     *Value // some phi of the block, or nil: FirstInsertionPoint starts there
	after       *Block // for a new block, the block that it is printed after
	source      span   // of the label
	number      int32
	state       state
}

// Instructions yields the block's instructions in order, OpDebug included.
// The loop may erase instructions, and may move the one that it is visiting.
func (b *Block) Instructions() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := b.first; v != nil; {
			next := v.next
			if !v.Erased() && !yield(v) {
				return
			}
			v = next
		}
	}
}

// First returns the first instruction, which may be an OpDebug, or nil if the block is empty.
func (b *Block) First() *Value { return b.first }

// Terminator returns the block's last instruction, or nil if that is not yet a terminator.
func (b *Block) Terminator() *Value {
	if b.last == nil || !b.last.Op.IsTerminator() {
		return nil
	}
	return b.last
}

// Successors returns the successors of the block's terminator.
func (b *Block) Successors() []*Block {
	if b.last == nil {
		return nil
	}
	return b.last.Successors()
}

// FirstInsertionPoint returns the first instruction before which an ordinary one may go:
// past the phis and any exception pad. It returns nil if there is none, as with a catchswitch.
func (b *Block) FirstInsertionPoint() *Value {
	point := b.first
	if b.lastPhi != nil {
		point = b.lastPhi.next
	}
	for v := point; v != nil; v = v.next {
		if v.Op == OpPhi {
			point, b.lastPhi = v.next, v
		} else if v.Op.IsPad() {
			point = v.next
		} else if v.Op != OpDebug {
			break
		}
	}
	return point
}

// NewBlock adds an empty block to the end of f.Blocks. It is printed after the given
// block, or last if that is nil. The name is a hint.
func (f *Function) NewBlock(name string, after *Block) *Block {
	b := f.arena.blocks.one()
	b.ID, b.Name, b.Func, b.after = int32(len(f.Blocks)), name, f, after
	f.Blocks = append(f.Blocks, b)
	f.Version++
	f.CFGVersion++
	return b
}

// flowState is what a function remembers of changes to its blocks and edges.
type flowState struct{}
