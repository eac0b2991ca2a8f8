// Basic blocks.

package ir

import (
	"iter"
	"slices"
)

// A Block is a basic block.
type Block struct {
	// ID is the block's index in Function.Blocks. It may change when any block of the
	// function is split, merged or erased; Serial does not.
	ID    int32
	Name  string // like Value.Name
	Func  *Function
	Preds []*Block // one for each incoming edge

	first, last *Value
	lastPhi     *Value // some phi of the block, or nil: FirstInsertionPoint starts there
	prev, next  *Block // in the text, once flowState.last is set
	source      span   // of the label
	number      int32
	shift       int32 // Serial less ID
	headShift   int32 // how far Head and Tail are from the ends that b was made with
	tailShift   int32
	tally       int32 // scratch, zero between uses
	state       state
}

// flowState is what a function keeps for changes to its blocks and edges.
type flowState struct {
	last    *Block // in the text; nil while Function.Blocks is in that order
	erased  int    // how many blocks have gone
	merged  bool   // some instructions may be out of the input's order without being marked as moved
	changes []EdgeChange
	owners  []*Block // by End; set with last
	indexes map[*[]*Block]blockIndex

	// What splitting needs to know.
	surveyed    bool
	hasPinned   bool   // some call must stay in its block
	allocaBound *Value // no static alloca follows it in the entry block; nil if there is none

	scopeUsers map[Metadata][]*Value // what mentions each alias scope; nil until cloning asks
}

// Serial returns a number below Function.NumSerials that no other block of the function has had.
func (b *Block) Serial() int32 { return b.ID + b.shift }

// NumSerials returns a number greater than the Serial of every block, erased ones included.
func (f *Function) NumSerials() int { return len(f.Blocks) + f.flow.erased }

// Erased reports whether b has left its function, by EraseBlocks or by a merge.
func (b *Block) Erased() bool { return b.state&erased != 0 }

// Prev returns the block that is printed before b, or nil for the entry.
func (b *Block) Prev() *Block {
	b.Func.linkBlocks()
	return b.prev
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

// Phis yields the block's phis. The loop may erase the one that it is visiting.
func (b *Block) Phis() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := b.first; v != nil && (v.Op == OpPhi || v.Op == OpDebug); v = v.next {
			if v.Op == OpPhi && !yield(v) {
				return
			}
		}
	}
}

// Pad returns the exception pad that b starts with, or nil.
func (b *Block) Pad() *Value {
	v := b.last
	if point := b.FirstInsertionPoint(); point != nil {
		v = point.prev
	}
	if v == nil || !v.Op.IsPad() {
		return nil
	}
	return v
}

// NewBlock adds an empty block to the end of f.Blocks. It is printed after the given
// block, or last if that is nil. The name is a hint.
func (f *Function) NewBlock(name string, after *Block) *Block {
	f.linkBlocks()
	b := f.arena.blocks.one()
	b.ID, b.shift, b.Name, b.Func = int32(len(f.Blocks)), int32(f.flow.erased), name, f
	f.Blocks = append(f.Blocks, b)
	if after == nil || after.Erased() {
		after = f.flow.last
	}
	b.placeAfter(after)
	f.flow.owners = append(f.flow.owners, b, b)
	b.joinEnds()
	f.Version++
	return b
}

// linkBlocks records the order of the text and the blocks' ends, before Function.Blocks ceases to tell them.
func (f *Function) linkBlocks() {
	if f.flow.last != nil {
		return
	}
	f.flow.last = f.Entry()
	f.flow.owners = slices.Grow(f.flow.owners, 2*len(f.Blocks)+16)
	for _, b := range f.Blocks {
		if f.flow.owners = append(f.flow.owners, b, b); b.ID > 0 {
			b.placeAfter(f.flow.last)
		}
	}
}

func (b *Block) placeAfter(prev *Block) {
	b.prev, b.next, prev.next = prev, prev.next, b
	if b.next == nil {
		b.Func.flow.last = b
	} else {
		b.next.prev = b
	}
}

func (b *Block) unplace() {
	if b.prev != nil {
		b.prev.next = b.next
	}
	if b.next == nil {
		b.Func.flow.last = b.prev
	} else {
		b.next.prev = b.prev
	}
	b.prev, b.next = nil, nil
}

func (b *Block) setID(id int32) {
	b.ID, b.shift = id, b.Serial()-id
	b.Func.Blocks[id] = b
}

// remove takes an empty block out of its function. The last of Function.Blocks gets its ID.
func (b *Block) remove() {
	f := b.Func
	f.linkBlocks()
	b.unplace()
	b.partEnds()
	last := len(f.Blocks) - 1
	f.Blocks[last].setID(b.ID)
	f.Blocks = f.Blocks[:last]
	b.state |= erased
	f.flow.erased++
	f.Version++
}
