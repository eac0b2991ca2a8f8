package ssa

// This file finds the blocks where the variable is live on entry, and what it holds there.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/internal/dominators"
	"github.com/rewrite/rewrite/ir"
)

// A region is a graph. Its nodes are the live blocks, then the sources, then the root.
type region struct {
	blocks  []*ir.Block
	sources []*ir.Value // the distinct values that flow in
	edges   []edge
	values  []*ir.Value // what each node stands for; nil if nothing reaches it

	sourceOf map[*ir.Value]int32 // for all but the first few
	graph    dominators.Graph
	tree     dominators.Tree
}

const fewSources = 8

// An edge leads to a live block, from another or, if from is negative, from source ^from.
type edge struct{ from, to int32 }

func (r *region) reset() {
	if r.sourceOf == nil {
		r.sourceOf = map[*ir.Value]int32{}
	}
	for _, v := range r.sources[min(len(r.sources), fewSources):] {
		delete(r.sourceOf, v)
	}
	r.blocks, r.sources, r.edges = r.blocks[:0], r.sources[:0], r.edges[:0]
}

// findRegion walks back from the loads block by block. If that takes far more steps than the
// variable has uses, it leaps over the blocks in which nothing can happen to it.
func (b *builder) findRegion(c *analyses.Cache, defs []Def) {
	r := &b.region
	for i, load := range b.loads {
		if b.answers[i] == nil {
			b.liveNode(load.Block)
		}
	}
	var leaps *landmarks
	for to := int32(0); int(to) < len(r.blocks); to++ {
		if int(to) == stepsBeforeLeaping+stepsPerUse*(len(b.loads)+len(defs)) {
			leaps = b.findLandmarks(c, defs)
		}
		block := r.blocks[to]
		preds := block.Preds
		if leaps != nil && !b.state(block).isJoin && len(preds) > 0 && c.Dom().Reachable(block) {
			preds = []*ir.Block{leaps.above(block)}
		}
		b.addEdges(to, preds)
	}
}

// addEdges makes what the variable holds at the end of each of preds flow into a live block.
func (b *builder) addEdges(to int32, preds []*ir.Block) {
	r := &b.region
	if r.blocks[to] == b.fn.Entry() {
		r.edges = append(r.edges, edge{^r.source(ir.Undef(b.typ)), to})
	}
	for _, pred := range preds {
		if last := b.state(pred).last; last != nil {
			r.edges = append(r.edges, edge{^r.source(last), to})
		} else {
			r.edges = append(r.edges, edge{b.liveNode(pred), to})
		}
	}
}

func (b *builder) liveNode(block *ir.Block) int32 {
	s := b.state(block)
	if s.live == 0 {
		b.region.blocks = append(b.region.blocks, block)
		s.live = int32(len(b.region.blocks))
	}
	return s.live - 1
}

func (r *region) source(v *ir.Value) int32 {
	if i := slices.Index(r.sources[:min(len(r.sources), fewSources)], v); i >= 0 {
		return int32(i)
	}
	i, known := r.sourceOf[v]
	if !known {
		if i, r.sources = int32(len(r.sources)), append(r.sources, v); i >= fewSources {
			r.sourceOf[v] = i
		}
	}
	return i
}

// buildGraph sorts the edges by their origin, and returns the root.
func (r *region) buildGraph() int32 {
	firstSource := int32(len(r.blocks))
	root := firstSource + int32(len(r.sources))
	for i, e := range r.edges {
		if e.from < 0 {
			r.edges[i].from = firstSource + ^e.from
		}
	}
	for source := firstSource; source < root; source++ {
		r.edges = append(r.edges, edge{root, source})
	}
	g := &r.graph
	g.Start, g.Edges = zeroed(g.Start, int(root)+2), zeroed(g.Edges, len(r.edges))
	for _, e := range r.edges {
		g.Start[e.from]++
	}
	for node := range root + 1 {
		g.Start[node+1] += g.Start[node]
	}
	for _, e := range r.edges {
		g.Start[e.from]--
		g.Edges[g.Start[e.from]] = e.to
	}
	return root
}

// placePhis finds what each live block starts with. Only the first ones, as many as limit, may
// get a phi; they must include all that lead to them. Another that needs one gets poison.
func (b *builder) placePhis(name string, limit int) {
	r := &b.region
	r.values = append(zeroed(r.values, len(r.blocks)), r.sources...)
	root := r.buildGraph()
	tree := &r.tree
	tree.Compute(r.graph, root)
	for _, node := range tree.Order[1:] {
		if parent := tree.Parent[node]; parent != root {
			r.values[node] = r.values[parent]
		} else if int(node) < limit {
			r.values[node] = b.fn.NewInstruction(ir.OpPhi, b.typ)
			r.values[node].Name = name
		}
	}
	for node, block := range r.blocks[:limit] {
		if tree.Parent[node] != root {
			continue
		}
		phi := r.values[node]
		for _, pred := range block.Preds {
			phi.AddIncoming(b.onExit(pred), pred)
		}
		phi.InsertBefore(block.First())
		b.phis = append(b.phis, phi)
	}
}

// onEntry returns what the variable holds at the start of a live block.
func (b *builder) onEntry(block *ir.Block) *ir.Value {
	return cmp.Or(b.region.values[b.state(block).live-1], ir.Poison(b.typ))
}

// onExit returns what the variable holds at the end of a block that writes it or is live.
func (b *builder) onExit(block *ir.Block) *ir.Value {
	if last := b.state(block).last; last != nil {
		return last
	}
	return b.onEntry(block)
}
