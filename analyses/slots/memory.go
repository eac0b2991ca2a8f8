package slots

// This file keeps the results of scans off the collector's hands.

import "github.com/rewrite/rewrite/ir"

// results is the memory of one pass's Slots, which the next pass uses again.
type results struct {
	slots     pool[Slot]
	slices    pool[Slice]
	pointers  pool[*Slice]
	markers   pool[*ir.Value]
	addresses pool[Address]
}

func (r *results) reset() {
	r.slots, r.slices, r.pointers, r.markers, r.addresses = r.slots[:0], r.slices[:0], r.pointers[:0], r.markers[:0], r.addresses[:0]
}

// A pool leaves each chunk that is full to the collector, since a pass may scan a slot any number of times.
type pool[T any] []T

// take returns an empty list with room for n items.
func (p *pool[T]) take(n int) []T {
	const largestChunk = 1024
	if n > cap(*p)-len(*p) {
		*p = make([]T, 0, max(n, min(2*cap(*p)+16, largestChunk)))
	}
	*p = (*p)[:len(*p)+n]
	return (*p)[len(*p)-n : len(*p)-n : len(*p)]
}

func (p *pool[T]) copyOf(items ...T) []T { return append(p.take(len(items)), items...) }
