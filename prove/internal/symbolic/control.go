package symbolic

// This file follows control flow. Where paths meet, their states become one. Loops are unrolled.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A State is what holds at one point of a run.
type State struct {
	// Path holds if the branches lead here.
	Path     *term.Term
	memory   *memory
	statuses map[*object]status
	// count is the number of events so far, from least to most.
	count       *term.Term
	least, most int
	values      []*Value // by the IDs of the function's values
}

// Fork returns the present state, for the runs in which the condition holds.
func (m *Machine) Fork(condition *term.Term) *State {
	s := *m.State
	s.Path = m.And(s.Path, condition)
	return &s
}

// Meet makes the present state that of whichever of these a run has.
func (m *Machine) Meet(states []*State) {
	s := *states[len(states)-1]
	for _, other := range slices.Backward(states[:len(states)-1]) {
		taken := other.Path
		s.Path, s.count = m.Or(taken, s.Path), m.If(taken, other.count, s.count)
		s.least, s.most = min(s.least, other.least), max(s.most, other.most)
		s.memory = joinMemories(taken, other.memory, s.memory)
		if len(s.statuses)+len(other.statuses) > 0 {
			statuses := map[*object]status{}
			for _, o := range m.locals {
				a, b := m.statusIn(other.statuses, o), m.statusIn(s.statuses, o)
				statuses[o] = status{m.If(taken, a.alive, b.alive), m.If(taken, a.escaped, b.escaped)}
			}
			s.statuses = statuses
		}
	}
	m.State = &s
}

func joinMemories(condition *term.Term, yes, no *memory) *memory {
	if yes == no {
		return yes
	}
	return &memory{condition: condition, other: yes, earlier: no}
}

// A region is a block, or a cycle of blocks that is entered at its head, or at least passes through it.
type region struct {
	head   *ir.Block
	cyclic bool
	rest   []region
}

// regionsOf splits blocks into strongly connected components, in topological order (Kosaraju), and
// each of those, less its head, again (Bourdoncle, 1993). So irreducible loops need no special care.
func regionsOf(blocks []*ir.Block) (regions []region) {
	const unseen, finished, placed = 1, 2, 3
	marks := map[*ir.Block]int{}
	for _, b := range blocks {
		marks[b] = unseen
	}
	var order []*ir.Block
	var flood func(b *ir.Block, from, to int)
	flood = func(b *ir.Block, from, to int) {
		if marks[b] != from {
			return
		}
		next := b.Preds
		if marks[b] = to; from == unseen {
			next = b.Successors()
		}
		for _, other := range slices.Backward(next) {
			flood(other, from, to)
		}
		order = append(order, b)
	}
	for _, b := range blocks {
		flood(b, unseen, finished)
	}
	for _, b := range slices.Backward(order) {
		order = nil
		if flood(b, finished, placed); len(order) > 0 {
			rest := order[:len(order)-1]
			regions = append(regions, region{b, len(rest) > 0 || slices.Contains(b.Successors(), b), regionsOf(rest)})
		}
	}
	return regions
}

// A frame is one function being run.
type frame struct {
	*Machine
	function *ir.Function
	waiting  map[*ir.Block][]*State
	entered  map[*ir.Block]*term.Term // the path of the latest visit
	// shared lists the instructions that are used outside their blocks, and the phis.
	shared  []*ir.Value
	returns []*State
	results []*Value
	steps   int
}

const maxSteps = 20_000

// Inline runs a function's body from the present state, and returns its result.
func (m *Machine) Inline(f *ir.Function, args []*Value) *Value {
	r := &frame{Machine: m, function: f, waiting: map[*ir.Block][]*State{}, entered: map[*ir.Block]*term.Term{}}
	if f.NumValues() > maxSteps {
		panic(TooLarge("it is too large"))
	}
	for v := range f.Instructions() {
		for use := range v.Uses() {
			if v.Op == ir.OpPhi || use.User.Block != v.Block || use.User.Op == ir.OpPhi {
				r.shared = append(r.shared, v)
				break
			}
		}
	}
	outer, start := m.values, m.Fork(m.True)
	start.values = make([]*Value, f.NumValues())
	copy(start.values, args)
	r.waiting[f.Entry()] = []*State{start}
	r.runAll(regionsOf(f.Blocks))
	if len(r.returns) == 0 {
		m.State = m.Fork(m.False)
		r.returns, r.results = []*State{m.State}, []*Value{m.Poison(f.Global.ValueType.Elem)}
	}
	m.Meet(r.returns)
	m.values = outer
	return m.Phi(r.returns, r.results)
}

// Phi returns the value that goes with whichever of the states a run has.
func (m *Machine) Phi(states []*State, values []*Value) *Value {
	result := values[len(values)-1]
	for i := len(values) - 2; i >= 0; i-- {
		if values[i] != result {
			result = m.Either(states[i].Path, values[i], result)
		}
	}
	return result
}

func (r *frame) runAll(regions []region) {
	for _, each := range regions {
		r.runBlock(each.head)
		r.runAll(each.rest)
		for trips, certain, path := 0, 0, r.entered[each.head]; each.cyclic && len(r.waiting[each.head]) > 0; path = r.entered[each.head] {
			again := r.False
			for _, s := range r.waiting[each.head] {
				again = r.Or(again, s.Path)
			}
			if again == path && certain < r.Certain {
				certain++
			} else if trips++; trips > r.Trips {
				r.Path = again
				r.abandon(r.True)
				r.Overran = r.Overran || certain > 0 && again == path
				delete(r.waiting, each.head)
				break
			}
			r.runBlock(each.head)
			r.runAll(each.rest)
		}
	}
}

func (r *frame) runBlock(b *ir.Block) {
	states := r.waiting[b]
	if delete(r.waiting, b); len(states) == 0 {
		return
	}
	r.Meet(states)
	r.entered[b] = r.Path
	if len(states) > 1 {
		r.mergeValues(states)
	}
	r.Note(func(*Story) string { return b.Ref()[1:] + ":" }, nil)
	for v := range b.Instructions() {
		if r.steps++; r.steps > maxSteps {
			panic(TooLarge("it is too large"))
		}
		if v.Op != ir.OpDebug {
			r.step(v)
		}
	}
}

func (r *frame) mergeValues(states []*State) {
	values := make([]*Value, len(states))
	for _, v := range slices.Concat(r.function.Params, r.shared) {
		for i, s := range states {
			values[i] = s.values[v.ID]
		}
		if slices.ContainsFunc(values, func(v *Value) bool { return v != values[0] }) {
			for i, value := range values {
				if value != nil && value.unsettled != nil {
					values[i] = value.unsettled
				}
			}
		}
		if r.values[v.ID] = nil; !slices.Contains(values, nil) {
			r.values[v.ID] = r.Phi(states, values)
		}
	}
}

// follow sends the runs in which the condition holds along an edge.
func (r *frame) follow(from, to *ir.Block, condition *term.Term) {
	s := r.Fork(condition)
	if s.Path.IsFalse() {
		return
	}
	s.values = slices.Clone(s.values)
	for phi := range to.Instructions() {
		if phi.Op != ir.OpPhi {
			break
		}
		r.Site = siteOf(phi)
		s.values[phi.ID] = r.operand(phi.IncomingFor(from))
	}
	r.waiting[to] = append(r.waiting[to], s)
}
