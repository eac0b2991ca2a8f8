// The ends of blocks, and the log of changes to the edges between them, which analyses follow.

package ir

// An End is where control enters a block, its head, or where it leaves, its tail. Ends are the
// nodes of a graph with an edge from each head to its tail, and from a tail to the head of each
// successor. A split keeps the block's head for the upper half and its tail for the lower, and a
// merge does the reverse, so either changes a few edges of this graph however many the block has.
//
// Ends are numbered from 0, the entry's head, to below twice Function.NumSerials. Heads are even.
type End int32

// IsHead reports whether e is a head.
func (e End) IsHead() bool { return e&1 == 0 }

// Head returns the end at which b is entered.
func (b *Block) Head() End { return End(2 * (b.Serial() + b.headShift)) }

// Tail returns the end at which b is left.
func (b *Block) Tail() End { return End(2*(b.Serial()+b.tailShift) + 1) }

// BlockAt returns the block that has the end e, or nil if that has been erased.
func (f *Function) BlockAt(e End) *Block {
	if f.flow.last == nil {
		return f.Blocks[e/2]
	}
	return f.flow.owners[e]
}

// An EdgeChange says that one edge between ends was added or removed.
type EdgeChange struct {
	From, To End
	Added    bool
}

// EdgeChanges returns the changes since f was read, oldest first. The caller must not change the slice.
func (f *Function) EdgeChanges() []EdgeChange { return f.flow.changes }

func (f *Function) logEdge(from, to End, added bool) {
	f.flow.changes = append(f.flow.changes, EdgeChange{from, to, added})
	f.CFGVersion++
}

// joinEnds makes b the owner of its ends.
func (b *Block) joinEnds() {
	f := b.Func
	f.flow.owners[b.Head()], f.flow.owners[b.Tail()] = b, b
	f.logEdge(b.Head(), b.Tail(), true)
}

// partEnds undoes joinEnds.
func (b *Block) partEnds() {
	f := b.Func
	f.flow.owners[b.Head()], f.flow.owners[b.Tail()] = nil, nil
	f.logEdge(b.Head(), b.Tail(), false)
}

// swapEnds exchanges the heads of a and b, or their tails, given the field that says which each has.
func swapEnds(a, b *Block, shiftA, shiftB *int32) {
	a.partEnds()
	b.partEnds()
	distance := b.Serial() - a.Serial()
	*shiftA, *shiftB = *shiftB+distance, *shiftA-distance
	a.joinEnds()
	b.joinEnds()
}
