package memssa

// This file walks the graph towards the function's entry. Every walk has a limit on the
// writes and edges that it looks at, and gives the cautious answer on reaching it.

import (
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// A route is the address that a walk asks about along one path, as an index into walker.routes.
// Passing a phi of addresses gives a new route for each incoming edge. Every walk has these two.
const (
	// untranslated asks about the subject as it is written, which is right on any path.
	untranslated int32 = iota
	translating
)

// A walker holds the scratch of the current walk.
type walker struct {
	number  int32
	budget  int
	pending []step
	routes  []alias.Subject
}

type step struct {
	at    version
	route int32
}

// start begins a walk from the given versions.
func (g *Graph) start(route int32, from version) {
	g.number++
	g.pending = append(g.pending[:0], step{from, route})
}

// explore calls passes on each write between the pending steps and stop, which dominates them.
// It reports whether every call returned true within the budget.
func (g *Graph) explore(stop version, passes func(write *ir.Value, route int32) bool) bool {
	for len(g.pending) > 0 {
		s := g.pending[len(g.pending)-1]
		g.pending = g.pending[:len(g.pending)-1]
		n := &g.nodes[s.at]
		if s.at == stop || !g.visit(n, &s) {
			continue
		}
		if n.Write != nil {
			if g.budget--; g.budget < 0 || !passes(n.Write, s.route) {
				return false
			}
			g.pending = append(g.pending, step{g.before(n.Write), s.route})
			continue
		}
		if g.budget -= len(n.Block.Preds); g.budget < 0 || n.Block.ID == 0 {
			return false
		}
		for _, pred := range n.Block.Preds {
			if g.dom.Reachable(pred) {
				g.pending = append(g.pending, step{g.after(pred.Terminator()), g.translate(s.route, n.Block, pred)})
			}
		}
	}
	return true
}

// visit reports whether s asks something new of n. A node that is reached with
// two addresses is visited once more, with the one that covers both.
func (g *Graph) visit(n *node, s *step) bool {
	if n.walk == g.number {
		if n.route == s.route || n.route == untranslated {
			return false
		}
		s.route = untranslated
	}
	n.walk, n.route = g.number, s.route
	return true
}

func (g *Graph) translate(route int32, block, pred *ir.Block) int32 {
	if route == untranslated {
		return route
	}
	subject := g.routes[route]
	translated := subject.Translate(g.cache.Layout, block, pred)
	if translated.Equal(&subject.Address) {
		return route
	}
	subject.Address = translated
	g.routes = append(g.routes, subject)
	return int32(len(g.routes) - 1)
}

// A Clobber is the state at which a walk stopped.
type Clobber struct {
	State
	// Culprit is the write that stopped it; nil if that was the entry or the limit.
	Culprit *ir.Value
}

// Clobber returns the earliest state that dominates v and since which nothing has written
// to the memory that v touches. It is a write that may do so, a phi behind which one
// lies, the entry, or wherever the limit was reached. Paths round loops are included.
func (g *Graph) Clobber(v *ir.Value, limit int) (result Clobber) {
	exact := alias.Of(g.cache)
	subject := exact.SubjectOf(v)
	route := untranslated
	if subject.Base != nil {
		route = translating
	}
	at := g.before(v)
	for g.budget = limit; g.budget > 0; g.budget-- {
		n := g.nodes[at]
		if n.Write != nil {
			if exact.MayClobber(n.Write, &subject) {
				result.Culprit = n.Write
				break
			}
			at = g.before(n.Write)
			continue
		}
		top := g.dom.IDom(n.Block)
		if top == nil {
			break
		}
		stop, oracle := g.after(top.Terminator()), exact.After(g.dom, top)
		g.routes = append(g.routes[:0], subject, subject)
		g.start(route, at)
		if stop == at || !g.search(oracle, stop, &result.Culprit) {
			break
		}
		if len(g.routes) > 2 {
			route = untranslated // a phi that is met again has an older value
		}
		at = stop
	}
	result.State = g.nodes[at].State
	return result
}

// search explores as far as stop, unless it finds a culprit that may write the subject of its route.
func (g *Graph) search(oracle alias.Oracle, stop version, culprit **ir.Value) bool {
	return g.explore(stop, func(write *ir.Value, route int32) bool {
		if oracle.MayClobber(write, &g.routes[route]) {
			*culprit = write
		}
		return *culprit == nil
	})
}

// EveryWrite reports whether test holds for each write that may run after the last run of
// from, and no later than the end of one of the instructions to, which from dominates.
func (g *Graph) EveryWrite(from *ir.Value, to []*ir.Value, limit int, test func(write *ir.Value) bool) bool {
	g.budget = limit - len(to)
	g.start(untranslated, g.after(from))
	for _, v := range to {
		g.pending = append(g.pending, step{at: g.after(v)})
	}
	return g.explore(g.after(from), func(write *ir.Value, _ int32) bool { return test(write) })
}

// Unchanged reports whether the memory that v touches is as earlier, which dominates v, left it.
// Otherwise it returns the write that is to blame, or nil if the limit was reached.
func (g *Graph) Unchanged(earlier, v *ir.Value, limit int) (unchanged bool, culprit *ir.Value) {
	from, stop := g.before(v), g.after(earlier)
	if from == stop {
		return true, nil
	}
	oracle := alias.Of(g.cache).After(g.dom, earlier.Block)
	g.budget, g.routes = limit, append(g.routes[:0], oracle.SubjectOf(v))
	g.start(untranslated, from)
	unchanged = g.search(oracle, stop, &culprit)
	return unchanged, culprit
}
