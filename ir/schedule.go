// The division of a module's functions into batches, and the order in which workers take those.

package ir

import (
	"cmp"
	"slices"
	"sync/atomic"
)

// A batch is a run of neighbouring functions, which one worker rewrites.
type batch struct {
	functions []*Global
	results   []result
	largest   int    // the size in the input of its largest function
	text      []byte // what the results point into, while it waits to be written
	done      atomic.Bool
}

// schedule returns the batches in file order, and in the order of work. So that the workers end
// together, the batches shrink toward the end, and those that have a large function come first.
func (m *Module) schedule(jobs int, results []result) (batches, order []*batch) {
	const usualSize = 128 << 10
	left := 0
	for _, g := range m.functions {
		left += int(g.end - g.start)
	}
	large := left / (64 * max(jobs, 1))
	for first, end := 0, 0; first < len(m.functions); first = end {
		b := new(batch)
		for rest := left - min(usualSize, left/(8*jobs)); end < len(m.functions) && left >= rest; end++ {
			size := int(m.functions[end].end - m.functions[end].start)
			b.largest, left = max(b.largest, size), left-size
		}
		b.functions, b.results, batches = m.functions[first:end], results[first:end], append(batches, b)
	}
	order = slices.Clone(batches)
	if jobs > 1 {
		slices.SortStableFunc(order, func(a, b *batch) int { return cmp.Compare(max(b.largest, large), max(a.largest, large)) })
	}
	return batches, order
}
