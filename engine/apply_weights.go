package engine

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// This file gives a terminator that replaces the root its branch weights and its !unpredictable.

// A route is a way that control took where it now takes an edge of the new terminator.
// An edge with `via A if %c else B` has two.
type route struct {
	edge int
	// next is the successor that control went to: the edge's target, or a block that the edge skips.
	next   *ir.Block
	weight float64
}

// carryPrediction gives end what the root, and the terminators that end skips, said of their edges.
func (w *worker) carryPrediction(end *ir.Value, edges []plannedEdge) {
	if slices.ContainsFunc(edges, func(e plannedEdge) bool { return e.target == nil }) {
		return
	}
	replaced := append(make([]*ir.Value, 0, 4), w.Root)
	for _, skipped := range w.plan.flow.skips {
		replaced = append(replaced, skipped.block.Terminator())
	}
	for _, old := range replaced {
		if node := old.Metadata("unpredictable"); !node.IsNone() {
			end.SetMetadata("unpredictable", node)
		}
	}
	if !slices.ContainsFunc(replaced, func(old *ir.Value) bool { return old.Weights() != nil }) {
		return
	}
	if weights := w.carriedWeights(end, edges); weights != nil {
		end.SetMetadata("prof", w.Func.NewWeights(weights))
	}
}

// carriedWeights returns nil if some edge stands in for none of the root's. The edges that go round a
// successor divide its weight as that block's own terminator does. The others are scaled to match.
func (w *worker) carriedWeights(end *ir.Value, edges []plannedEdge) []uint64 {
	routes, scale := w.routesOf(edges), 1.0
	if !shareWeights(w.Root, end, routes) {
		return nil
	}
	sums := make([]float64, len(edges))
	for _, r := range routes {
		if w.plan.flow.skipOf(r.next) == nil || r.next == edges[r.edge].target {
			sums[r.edge] += r.weight
		}
	}
	for _, skipped := range w.plan.flow.skips {
		var onward []route
		entering, leaving := 0.0, 0.0
		for _, r := range routes {
			if target := edges[r.edge].target; r.next == skipped.block && target != r.next {
				onward, entering = append(onward, route{edge: r.edge, next: target}), entering+r.weight
			}
		}
		if !shareWeights(skipped.block.Terminator(), end, onward) {
			return nil
		}
		for _, r := range onward {
			leaving += r.weight
		}
		if leaving == 0 {
			continue
		}
		for _, r := range onward {
			sums[r.edge] += entering * r.weight / leaving
		}
		if len(onward) > 1 {
			scale *= leaving
		}
	}
	scale = min(scale, math.MaxUint32/slices.Max(sums))
	weights := make([]uint64, len(edges))
	for i, sum := range sums {
		if sum > 0 {
			weights[i] = max(uint64(math.Round(sum*scale)), 1)
		}
	}
	return weights
}

func (w *worker) routesOf(edges []plannedEdge) (routes []route) {
	f := &w.plan.flow
	for i, e := range edges {
		sources := []*ir.Block{e.source}
		if e.otherwise != nil {
			sources = append(sources, e.otherwise)
		}
		// A br has no cases to list, so they are those of the switch that it skips.
		for _, skipped := range f.skips {
			if e.listed && w.Root.Op == ir.OpBr && skipped.block.Terminator().Op == ir.OpSwitch && e.target.HasPred(skipped.block) {
				sources[0] = skipped.block
			}
		}
		for _, next := range sources {
			if f.skipOf(next) == nil {
				next = e.target
			}
			routes = append(routes, route{edge: i, next: next})
		}
	}
	return routes
}

// shareWeights divides the weights of the terminator old among the routes, and reports whether each follows
// one of its edges. A case that stays keeps its own weight, and the rest of a successor's is shared evenly.
// A new case stands for the default, and its route is corrected to say so.
func shareWeights(old, end *ir.Value, routes []route) bool {
	given, successors := old.Weights(), old.Successors()
	if len(given) != len(successors) {
		given = slices.Repeat([]uint64{1}, len(successors))
	}
	left, sharers, ofCase := map[*ir.Block]float64{}, map[*ir.Block][]*route{}, map[string]int{}
	for i, successor := range successors {
		if left[successor] += float64(given[i]); i > 0 && old.Op == ir.OpSwitch {
			ofCase[old.Operand(i).Ref()] = i
		}
	}
	for i := range routes {
		r := &routes[i]
		if r.edge > 0 && end.Op == ir.OpSwitch && old.Op == ir.OpSwitch {
			if j := ofCase[end.Operand(r.edge).Ref()]; j > 0 && successors[j] == r.next {
				r.weight = float64(given[j])
				left[r.next] -= r.weight
				continue
			} else if j == 0 && old.Operand(0) == end.Operand(0) {
				r.next = successors[0]
			}
		}
		if _, known := left[r.next]; !known {
			return false
		}
		sharers[r.next] = append(sharers[r.next], r)
	}
	for next, sharing := range sharers {
		for _, r := range sharing {
			r.weight = max(left[next], 0) / float64(len(sharing))
		}
	}
	return true
}
