// Searches in lists of blocks: predecessors, successors and the entries of a phi. A long
// list gets an index, so that its edges can come and go one by one in constant time.

package ir

import "slices"

// longList is the length from which a list is indexed.
const longList = 1025

// A blockIndex has every position at which a list holds each block, and some at which it used to.
type blockIndex map[*Block][]int32

// index returns the index of a list, or nil if it needs none.
func (f *Function) index(list *[]*Block) blockIndex {
	if f.flow.indexes == nil && len(*list) < longList {
		return nil
	}
	return f.longIndex(list)
}

func (f *Function) longIndex(list *[]*Block) blockIndex {
	index := f.flow.indexes[list]
	if index != nil || len(*list) < longList {
		return index
	}
	index = make(blockIndex, len(*list))
	for i, b := range *list {
		index[b] = append(index[b], int32(i))
	}
	if f.flow.indexes == nil {
		f.flow.indexes = make(map[*[]*Block]blockIndex)
	}
	f.flow.indexes[list] = index
	return index
}

// set is how every element of a list must be written.
func (f *Function) set(list *[]*Block, i int, b *Block) {
	(*list)[i] = b
	if f.flow.indexes == nil {
		return
	}
	if index := f.flow.indexes[list]; index != nil {
		index[b] = append(index[b], int32(i))
	}
}

// find returns a position of b in a list, or -1.
func (f *Function) find(list *[]*Block, b *Block) int {
	index := f.index(list)
	if index == nil {
		return slices.Index(*list, b)
	}
	for positions := index[b]; len(positions) > 0; {
		last := len(positions) - 1
		if i := int(positions[last]); i < len(*list) && (*list)[i] == b {
			return i
		}
		positions = positions[:last]
		index[b] = positions
	}
	return -1
}

// findAll appends to found, which is empty, in ascending order, every position in a list of any of the distinct blocks.
func (f *Function) findAll(found []int, list *[]*Block, blocks ...*Block) []int {
	index := f.index(list)
	if index == nil {
		addTally(blocks, 1)
		for i, b := range *list {
			if b.tally != 0 {
				found = append(found, i)
			}
		}
		addTally(blocks, -1)
		return found
	}
	for _, b := range blocks {
		index[b] = slices.DeleteFunc(index[b], func(i int32) bool { return int(i) >= len(*list) || (*list)[i] != b })
		for _, i := range index[b] {
			found = append(found, int(i))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func addTally(blocks []*Block, n int32) {
	for _, b := range blocks {
		b.tally += n
	}
}

// replaceOne puts b in one of the places where a list has old, if there is any.
func (f *Function) replaceOne(list *[]*Block, old, b *Block) {
	if i := f.find(list, old); i >= 0 {
		f.set(list, i, b)
	}
}

// findBlock returns a position of b among a terminator's successors or a phi's entries, or -1.
func (v *Value) findBlock(b *Block) int {
	switch {
	case v.extra == nil:
		return -1
	case v.Block == nil:
		return slices.Index(v.extra.blocks, b)
	}
	return v.Block.Func.find(&v.extra.blocks, b)
}

func (v *Value) setBlock(i int, b *Block) {
	if v.Block == nil {
		v.extra.blocks[i] = b
	} else {
		v.Block.Func.set(&v.extra.blocks, i, b)
	}
}

// HasPred reports whether an edge leads from pred to b. It takes constant time.
func (b *Block) HasPred(pred *Block) bool { return b.Func.find(&b.Preds, pred) >= 0 }
