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
	size      int    // of the functions in the input
	text      []byte // what the results point into, while it waits to be written
	done      atomic.Bool
}

// schedule returns the batches in file order, and in the order of work. That has those
// first that are large enough to keep one worker busy at the end.
func (m *Module) schedule(jobs int, results []result) (batches, order []*batch) {
	total := 0
	for _, g := range m.functions {
		total += int(g.end - g.start)
	}
	large := total / (64 * max(jobs, 1))
	enough := min(large/4, 32<<10)
	for first, end := 0, 0; first < len(m.functions); first = end {
		size := 0
		for ; end < len(m.functions) && size <= enough; end++ {
			size += int(m.functions[end].end - m.functions[end].start)
		}
		batches = append(batches, &batch{functions: m.functions[first:end], results: results[first:end], size: size})
	}
	order = slices.Clone(batches)
	if jobs > 1 {
		slices.SortStableFunc(order, func(a, b *batch) int { return cmp.Compare(max(b.size, large), max(a.size, large)) })
	}
	return batches, order
}
