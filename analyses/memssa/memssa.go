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

// A run is a stretch of one block, between writes, in which memory has one version.
type run struct {
	version version
	joined  runID // the run before, if the write between them has gone
}

// A runID is an index into Graph.runs. Zero is none.
type runID int32

// A place has the runs around an instruction, which differ if it writes.
type place struct{ before, after runID }

func (p place) writes() bool { return p.before != p.after }

type blockState struct {
	first   runID
	head    ir.End  // when its predecessors were last looked at; -1 if never
	checked version // what it ended with when its successors were last looked at
}

// A Graph is the memory SSA form of one function.
type Graph struct {
	cache      *analyses.Cache
	dom        *cfg.DomTree
	cursor     cfg.Cursor
	cfgVersion uint64

	nodes     []node
	runs      []run
	blocks    []blockState // by serial
	places    []place      // by instruction ID
	unchecked []*ir.Block  // they may end with another version than their successors start with

	walker
}

var key = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, g *Graph) *Graph {
	if g == nil {
		g = new(Graph)
	}
	g.build(c)
	return g
})

// Of returns the graph of the cache's function. It must be called again after a change.
func Of(c *analyses.Cache) *Graph {
	g := key.Get(c)
	g.update()
	return g
}

func (g *Graph) build(c *analyses.Cache) {
	f := c.Func
	g.cache, g.dom, g.cfgVersion = c, c.Dom(), f.CFGVersion
	g.dom.Changes(&g.cursor)
	g.nodes, g.runs, g.unchecked = append(g.nodes[:0], node{}), append(g.runs[:0], run{}), g.unchecked[:0]
	g.blocks = append(g.blocks[:0], make([]blockState, f.NumSerials())...)
	g.places = append(g.places[:0], make([]place, f.NumValues())...)
	for _, b := range f.Blocks {
		s := g.blockState(b)
		s.head = b.Head()
		current := s.first
		for v := b.First(); v != nil; v = v.Next() {
			g.places[v.ID].before = current
			if isWrite(v) {
				current = g.addRun(g.add(State{v, b}))
			}
			g.places[v.ID].after = current
		}
	}
	g.dropNeedlessPhis(g.dom.Order()[1:])
}

// blockState returns what is known of b, which starts with a phi if it is new.
func (g *Graph) blockState(b *ir.Block) *blockState {
	if missing := int(b.Serial()) + 1 - len(g.blocks); missing > 0 {
		g.blocks = append(g.blocks, make([]blockState, missing)...)
	}
	s := &g.blocks[b.Serial()]
	if s.first == 0 {
		s.first, s.head = g.addRun(g.add(State{Block: b})), -1
	}
	return s
}

// dropNeedlessPhis removes the phis of these blocks that merge only one version (Aycock and Horspool, 2000).
func (g *Graph) dropNeedlessPhis(blocks []*ir.Block) {
	for sweep, changed := 0, true; changed && sweep < maxSweeps; sweep++ {
		changed = false
		for _, b := range blocks {
			if phi := g.onEntry(b); g.hasPhi(b) {
				same := g.onlyOperand(phi)
				g.nodes[phi].same, changed = same, changed || same != 0
			}
		}
	}
}

func (g *Graph) hasPhi(b *ir.Block) bool {
	start := g.onEntry(b)
	return g.nodes[start].State == State{Block: b}
}

func isWrite(v *ir.Value) bool { return alias.AccessOf(v)&alias.Writes != 0 }

func (g *Graph) add(s State) version {
	g.nodes = append(g.nodes, node{State: s})
	return version(len(g.nodes) - 1)
}

func (g *Graph) addRun(v version) runID {
	g.runs = append(g.runs, run{version: v})
	return runID(len(g.runs) - 1)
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

// find returns the run that r is now part of.
func (g *Graph) find(r runID) runID {
	for g.runs[r].joined != 0 {
		if further := g.runs[g.runs[r].joined].joined; further != 0 {
			g.runs[r].joined = further
		}
		r = g.runs[r].joined
	}
	return r
}

func (g *Graph) versionOf(r runID) version {
	v := g.runs[g.find(r)].version
	for g.nodes[v].same != 0 {
		if further := g.nodes[g.nodes[v].same].same; further != 0 {
			g.nodes[v].same = further
		}
		v = g.nodes[v].same
	}
	return v
}

func (g *Graph) onEntry(b *ir.Block) version { return g.versionOf(g.blockState(b).first) }
func (g *Graph) before(v *ir.Value) version  { return g.versionOf(g.places[v.ID].before) }
func (g *Graph) after(v *ir.Value) version   { return g.versionOf(g.places[v.ID].after) }

// Before returns the memory that the instruction v starts with.
func (g *Graph) Before(v *ir.Value) State { return g.nodes[g.before(v)].State }

// After returns the memory that the instruction v leaves.
func (g *Graph) After(v *ir.Value) State { return g.nodes[g.after(v)].State }
