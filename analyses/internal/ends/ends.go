// Package ends reads a function as the graph that ir.End describes.
package ends

import (
	"iter"

	"github.com/rewrite/rewrite/ir"
)

// Into yields the source of each edge into e.
func Into(f *ir.Function, e ir.End) iter.Seq[ir.End] {
	return func(yield func(ir.End) bool) {
		b := f.BlockAt(e)
		if b == nil {
			return
		} else if !e.IsHead() {
			yield(b.Head())
			return
		}
		for _, pred := range b.Preds {
			if !yield(pred.Tail()) {
				return
			}
		}
	}
}

// OutOf yields the target of each edge that leaves e.
func OutOf(f *ir.Function, e ir.End) iter.Seq[ir.End] {
	return func(yield func(ir.End) bool) {
		b := f.BlockAt(e)
		if b == nil {
			return
		} else if e.IsHead() {
			yield(b.Tail())
			return
		}
		for _, successor := range b.Successors() {
			if !yield(successor.Head()) {
				return
			}
		}
	}
}

// HasEdge reports whether an edge leads from one end to the other.
func HasEdge(f *ir.Function, from, to ir.End) bool {
	source, target := f.BlockAt(from), f.BlockAt(to)
	switch {
	case source == nil || target == nil || from.IsHead() == to.IsHead():
		return false
	case from.IsHead():
		return source == target
	}
	return target.HasPred(source)
}

// Cover returns a table by end, lengthened with zeros to have room for all the ends of f.
func Cover[T any](table []T, f *ir.Function) []T {
	return append(table, make([]T, 2*f.NumSerials()-len(table))...)
}
