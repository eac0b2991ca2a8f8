package memssa

// This file follows changes to the function.

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// NoteSplit records a block as cfg.DomTree.AddSplit does, if there is a graph.
// since is the function's CFGVersion before the block was made.
func NoteSplit(c *analyses.Cache, b *ir.Block, since uint64) {
	g, built := key.Peek(c)
	if !built || g.cfgVersion != since {
		return
	}
	g.cfgVersion = c.Func.CFGVersion
	g.grow()
	g.addBlock(b)
	// If the successor needed no phi, then neither do some of its edges.
	g.nodes[g.starts[b.ID]].same = g.nodes[g.starts[b.Successors()[0].ID]].same
}

func (g *Graph) grow() {
	g.places = append(g.places, make([]place, g.cache.Func.NumValues()-len(g.places))...)
}

// Inserted implements ir.Observer.
func (g *Graph) Inserted(v *ir.Value) {
	if g.stale() {
		return
	}
	g.grow()
	current := g.starts[v.Block.ID]
	if prev := v.Prev(); prev != nil {
		current = g.places[prev.ID].after
	}
	g.places[v.ID] = place{current, current}
	if !isWrite(v) {
		return
	}
	current = g.add(State{v, v.Block})
	g.places[v.ID].after = current
	for w := v.Next(); w != nil; w = w.Next() {
		p := &g.places[w.ID]
		if p.before != p.after {
			p.before = current
			return
		}
		*p = place{current, current}
	}
	g.addPhisAfter(v.Block)
}

// addPhisAfter gives a phi to each block that the memory left by b can reach unchanged.
// That is more phis than are needed, but no block is ever handled twice.
func (g *Graph) addPhisAfter(b *ir.Block) {
	pending := append(g.blocks[:0], b)
	for len(pending) > 0 {
		b, pending = pending[len(pending)-1], pending[:len(pending)-1]
		for _, successor := range b.Successors() {
			phi := g.starts[successor.ID]
			if g.nodes[phi].same == 0 {
				continue
			}
			g.nodes[phi].same = 0
			if end := successor.Terminator(); end != nil && g.after(end) == phi {
				pending = append(pending, successor)
			}
		}
	}
	g.blocks = pending
}

// Removing implements ir.Observer.
func (g *Graph) Removing(v *ir.Value) {
	if g.stale() {
		return
	}
	if p := &g.places[v.ID]; p.before != p.after {
		g.nodes[p.after].same = p.before
		p.after = p.before
	}
}

// Moved implements ir.Observer.
func (g *Graph) Moved(v *ir.Value) {
	g.Removing(v)
	g.Inserted(v)
}

// Changed implements ir.Observer. New flags or attributes may make v a write.
func (g *Graph) Changed(v *ir.Value) {
	if !g.stale() && (g.places[v.ID].before != g.places[v.ID].after) != isWrite(v) {
		g.Moved(v)
	}
}

// OperandChanged implements ir.Observer.
func (g *Graph) OperandChanged(user, _ *ir.Value) {
	if user.Op.IsCall() {
		g.Changed(user)
	}
}
