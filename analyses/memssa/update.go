package memssa

// This file follows changes to the function.
//
// The graph is right when each block either has a phi or starts with the version that all its
// reachable predecessors end with. A change to an instruction is followed at once within its block.
// The edges that it or a change to the control flow may have spoilt are checked when the graph is
// next asked for, and a block at a spoilt edge gets a phi. That may be more phis than are needed,
// but a block keeps its phi, so none is handled twice.

import "github.com/rewrite/rewrite/ir"

func (g *Graph) update() {
	if f := g.cache.Func; g.cfgVersion != f.CFGVersion {
		g.cfgVersion = f.CFGVersion
		changes, ok := g.dom.Changes(&g.cursor)
		if !ok {
			g.build(g.cache)
			return
		}
		g.followEdges(changes)
	}
	for len(g.unchecked) > 0 {
		b := g.unchecked[len(g.unchecked)-1]
		if g.unchecked = g.unchecked[:len(g.unchecked)-1]; b.Terminator() == nil {
			continue
		}
		if end, s := g.after(b.Terminator()), g.blockState(b); end != s.checked {
			s.checked = end
			for _, successor := range b.Successors() {
				g.checkEdge(b, successor)
			}
		}
	}
}

func (g *Graph) followEdges(changes []ir.EdgeChange) {
	f := g.cache.Func
	var entered []*ir.Block // those that are new, or have taken over another's predecessors
	for _, change := range changes {
		if b := f.BlockAt(change.From); b != nil && change.From.IsHead() && g.blockState(b).head != change.From {
			g.blockState(b).head, entered = change.From, append(entered, b)
			g.givePhi(b)
		}
	}
	g.dropNeedlessPhis(entered)
	for _, b := range entered {
		for _, pred := range b.Preds {
			g.checkEdge(pred, b)
		}
	}
	for _, change := range changes {
		if from, to := f.BlockAt(change.From), f.BlockAt(change.To); change.Added && from != nil && to != nil && to.HasPred(from) {
			g.checkEdge(from, to)
		}
	}
}

func (g *Graph) checkEdge(from, to *ir.Block) {
	if g.dom.Reachable(from) && g.after(from.Terminator()) != g.onEntry(to) {
		g.givePhi(to)
	}
}

func (g *Graph) givePhi(b *ir.Block) {
	if !g.hasPhi(b) {
		g.runs[g.find(g.blockState(b).first)].version = g.add(State{Block: b})
		g.uncheck(b)
	}
}

func (g *Graph) uncheck(b *ir.Block) {
	if n := len(g.unchecked); n == 0 || g.unchecked[n-1] != b {
		g.unchecked = append(g.unchecked, b)
	}
}

// Inserted implements ir.Observer.
func (g *Graph) Inserted(v *ir.Value) {
	g.places = append(g.places, make([]place, g.cache.Func.NumValues()-len(g.places))...)
	current := *g.runBefore(v)
	if g.places[v.ID] = (place{current, current}); v.Op.IsTerminator() {
		g.blockState(v.Block).checked = 0
	}
	if isWrite(v) {
		g.divide(v, g.find(current))
	}
	if isWrite(v) || v.Op.IsTerminator() {
		g.uncheck(v.Block)
	}
}

// runBefore returns where the run that leads up to v is recorded.
func (g *Graph) runBefore(v *ir.Value) *runID {
	if prev := v.Prev(); prev != nil {
		return &g.places[prev.ID].after
	}
	return &g.blockState(v.Block).first
}

// divide ends a run at the new write v and starts another. The shorter part gets the new number.
func (g *Graph) divide(v *ir.Value, old runID) {
	goesOn := func(w *ir.Value) bool { return w != nil && !g.places[w.ID].writes() }
	left, right := v.Prev(), v.Next()
	for goesOn(left) && goesOn(right) {
		left, right = left.Prev(), right.Next()
	}
	written := g.add(State{v, v.Block})
	if !goesOn(right) {
		after := g.addRun(written)
		g.places[v.ID].after = after
		for w := v.Next(); w != right; w = w.Next() {
			g.places[w.ID] = place{after, after}
		}
		if right != nil {
			g.places[right.ID].before = after
		}
		return
	}
	before := g.addRun(g.runs[old].version)
	g.runs[old].version, g.places[v.ID].before = written, before
	first := v
	for first.Prev() != left {
		first = first.Prev()
		g.places[first.ID] = place{before, before}
	}
	*g.runBefore(first) = before
}

// Removing implements ir.Observer.
func (g *Graph) Removing(v *ir.Value) {
	p := &g.places[v.ID]
	if !p.writes() {
		return
	}
	if written, earlier := g.after(v), g.before(v); written != earlier { // they agree only in unreachable code
		g.nodes[written].same = earlier
	}
	g.runs[g.find(p.after)].joined = g.find(p.before)
	p.after = p.before
}

// Moved implements ir.Observer.
func (g *Graph) Moved(v *ir.Value) {
	g.Removing(v)
	g.Inserted(v)
}

// Changed implements ir.Observer. New flags or attributes may make v a write.
func (g *Graph) Changed(v *ir.Value) {
	if g.places[v.ID].writes() != isWrite(v) {
		g.Moved(v)
	}
}

// OperandChanged implements ir.Observer.
func (g *Graph) OperandChanged(user, _ *ir.Value) {
	if user.Op.IsCall() {
		g.Changed(user)
	}
}
