// Package memssa puts memory in SSA form (Novillo, 2007): all of memory is one variable,
// each instruction that may write defines it anew, and phis merge it where paths meet.
//
// The clobber of a read is the nearest of those definitions that may change what it reads.
// "rewrite -print memssa" shows the definitions and the clobbers of a function.
//
// Only each instruction's nearest earlier write is stored. A phi's operands are implied by
// the edges into its block, so there are no use lists to repair when instructions change.
package memssa

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// maxSweeps bounds the search for needless phis. One that is left only lengthens walks.
const maxSweeps = 8

// A State is one version of memory. If Write is set, it is the memory just after that instruction.
// Otherwise it is the memory at the start of Block: a phi, or the memory on entry to the function.
type State struct {
	Write *ir.Value
	Block *ir.Block
}

// A version is an index into Graph.nodes. Zero is none.
type version int32

type node struct {
	State
	// same is set if the node is no longer, or never was, a version of its own.
	same version
	// walk and route record the last visit.
	walk, route int32
}

// A Graph is the memory SSA form of one function.
type Graph struct {
	cache      *analyses.Cache
	dom        *cfg.DomTree
	cfgVersion uint64

	nodes  []node
	starts []version // by block ID
	places []place   // by instruction ID

	walker
	blocks []*ir.Block // scratch
}

// A place has the versions around an instruction, which differ if it writes.
type place struct{ before, after version }

var key = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, g *Graph) *Graph {
	if g == nil {
		g = new(Graph)
	}
	g.build(c)
	return g
})

// Of returns the graph of the cache's function. It follows changes to instructions, and
// is built anew after any change to the edges that NoteSplit was not told of.
func Of(c *analyses.Cache) *Graph {
	g := key.Get(c)
	if g.stale() {
		g.build(c)
	}
	return g
}

func (g *Graph) stale() bool { return g.cfgVersion != g.cache.Func.CFGVersion }

func (g *Graph) build(c *analyses.Cache) {
	f := c.Func
	g.cache, g.dom, g.cfgVersion = c, c.Dom(), f.CFGVersion
	g.nodes, g.starts = append(g.nodes[:0], node{}), g.starts[:0]
	g.places = append(g.places[:0], make([]place, f.NumValues())...)
	for _, b := range f.Blocks {
		g.addBlock(b)
	}
	// Every block starts with a phi; those that merge only one version then go (Aycock and Horspool, 2000).
	for sweep, changed := 0, true; changed && sweep < maxSweeps; sweep++ {
		changed = false
		for _, b := range g.dom.Order()[1:] {
			if phi := g.starts[b.ID]; g.nodes[phi].same == 0 {
				g.nodes[phi].same = g.onlyOperand(phi)
				changed = changed || g.nodes[phi].same != 0
			}
		}
	}
}

func (g *Graph) addBlock(b *ir.Block) {
	current := g.add(State{Block: b})
	g.starts = append(g.starts, current)
	for v := b.First(); v != nil; v = v.Next() {
		g.places[v.ID].before = current
		if isWrite(v) {
			current = g.add(State{v, b})
		}
		g.places[v.ID].after = current
	}
}

func isWrite(v *ir.Value) bool { return alias.AccessOf(v)&alias.Writes != 0 }

func (g *Graph) add(s State) version {
	g.nodes = append(g.nodes, node{State: s})
	return version(len(g.nodes) - 1)
}

// onlyOperand returns the one version other than itself that a phi merges, or 0.
func (g *Graph) onlyOperand(phi version) (only version) {
	for _, pred := range g.nodes[phi].Block.Preds {
		if !g.dom.Reachable(pred) {
			continue
		}
		if operand := g.after(pred.Terminator()); operand != phi && operand != only {
			if only != 0 {
				return 0
			}
			only = operand
		}
	}
	return only
}

func (g *Graph) resolve(v version) version {
	root := v
	for g.nodes[root].same != 0 {
		root = g.nodes[root].same
	}
	// The start of a block may become a phi again, so what is within the block must not skip it.
	for v != root {
		n := &g.nodes[v]
		if v = n.same; n.Write == nil {
			n.same = root
		} else if next := &g.nodes[v]; next.Write != nil && next.same != 0 {
			n.same = next.same
		}
	}
	return root
}

func (g *Graph) before(v *ir.Value) version { return g.resolve(g.places[v.ID].before) }
func (g *Graph) after(v *ir.Value) version  { return g.resolve(g.places[v.ID].after) }

// Before returns the memory that the instruction v starts with.
func (g *Graph) Before(v *ir.Value) State { return g.nodes[g.before(v)].State }

// After returns the memory that the instruction v leaves.
func (g *Graph) After(v *ir.Value) State { return g.nodes[g.after(v)].State }
