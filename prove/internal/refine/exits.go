package refine

// This file runs a rule that replaces a terminator, or ends its block early. Such a rule gives no value. Each run
// starts in the root's block and goes on through the pattern's later blocks until it leaves them. The two must
// then be at the same block, and its phis must take the same values.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// endsBlock reports whether the replacement decides where control goes after the root's block.
func endsBlock(body *rule.Body) bool {
	return len(body.Segments) > 0 && body.Segments[len(body.Segments)-1].Ended
}

// checkExits says why the blocks of a rule that ends its block are not covered.
func checkExits(variant *rule.Variant) {
	var isOpen, defines bool
	for i, b := range variant.Blocks {
		n := len(b.Lines)
		switch {
		case i == 0 && variant.Root().In != b.Var:
			notCovered("the replacement ends a block that is not the pattern's first")
		case i == 0:
		case i >= returned || !variant.Root().Op.IsTerminator() || n == 0 || !b.Lines[n-1].Op.IsTerminator() || b.Lines[n-1].Any:
			notCovered("a block is not written out")
		case b.Lines[n-1].Op != ir.OpRet && b.Lines[n-1].Op != ir.OpUnreachable:
			isOpen, defines = isOpen || b.AnyPreds, defines || n > 1 || b.Rest != nil
		}
	}
	// The root would then see the values of the last trip, which a run of the block changes.
	if isOpen && defines {
		notCovered("a block with other predecessors may head a loop round the root")
	}
}

// An arrival is a run on an edge.
type arrival struct {
	state *symbolic.State
	// The phis of the block `to` take what they take from `from`, unless they are poison.
	to, from, poison *term.Term
	// Only the pattern's blocks beyond this one are run, so that no run goes round a loop.
	after *term.Term
}

// A visit is a run of a block of the pattern, or of its copy. With no events, it is an edge that goes round the block.
type visit struct {
	block                      int
	when, from, poison, events *term.Term
}

// A course is one run's way out of the pattern.
type course struct {
	*symbolic.Machine
	pending []arrival
	visits  []visit
	result  *symbolic.Value
	ran     []int // the blocks that it has run or copied
}

// leave ends the present block, with an edge for each condition.
func (e *encoder) leave(c *course, conditions, targets []*term.Term, block int) {
	for i, to := range targets {
		c.pending = append(c.pending, arrival{c.Fork(conditions[i]), to, e.blockNumber(block), e.False, e.blockNumber(block)})
	}
}

// end runs a terminator of the pattern, or a new ret.
func (e *encoder) end(c *course, v *value, block int) {
	if v.inst.Op != ir.OpRet {
		e.leave(c, e.conditionsOf(c.Machine, v, len(v.edges)), v.edges, block)
		return
	}
	result := &symbolic.Value{Type: ir.Void}
	if len(v.operands) > 0 {
		result = e.use(c.Machine, v.operands[0])
	}
	c.Note(func(s *symbolic.Story) string {
		return strings.TrimSpace("ret " + result.Type.String() + " " + s.Value(result))
	}, nil)
	if c.result != nil {
		e.require(e.Truth(c.result.Type == result.Type))
		result = e.Either(c.Path, result, c.result)
	}
	c.result = result
	e.leave(c, []*term.Term{e.True}, []*term.Term{e.blockNumber(returned)}, returned)
}

// runBlock runs a later block of the pattern, but for its terminator.
func (e *encoder) runBlock(c *course, block int, from, poison *term.Term, speculative bool) {
	b := e.blocks[block]
	c.visits = append(c.visits, visit{block, c.Here(), from, poison, c.Events()})
	for i, line := range b.Lines {
		if i == b.RestAt {
			e.runRest(c, block, speculative)
		}
		if v := e.names[line.Result].value; v.form == matchedForm && !line.Op.IsTerminator() {
			if e.touchesMemory(line) && slices.Contains(c.ran, block) {
				notCovered("a block that accesses memory is both copied and kept")
			}
			delete(v.seen, c.Machine)
			v.on(c.Machine)
		}
	}
	if b.RestAt == len(b.Lines) {
		e.runRest(c, block, speculative)
	}
	c.ran = append(c.ran, block)
}

// runRest runs what a `...` stands for. Each instruction has any effect at all, or else is speculatable.
func (e *encoder) runRest(c *course, block int, speculative bool) {
	for _, v := range e.restOf(block) {
		c.Note(func(*symbolic.Story) string { return v.name }, nil)
		harmless := c.Fork(v.harmless)
		if !speculative {
			c.Undefined(e.And(v.harmless, e.Var(v.name+"#breaks", term.Bool)), v.name+" breaks a promise that held only in its block")
		}
		c.State = c.Fork(e.Not(v.harmless))
		c.CallUnknown(v.name)
		c.Meet([]*symbolic.State{c.State, harmless})
	}
}

// finish takes a run through the later blocks that it comes to, and returns where it then is.
func (e *encoder) finish(c *course) arrival {
	for block := 1; block < len(e.blocks); block++ {
		var entering []arrival
		for i, a := range c.pending {
			enters := e.And(e.Is(a.to, block), e.Apply(term.ULT, a.after, e.blockNumber(block)))
			c.State = a.state
			if a.state, c.pending[i].state = c.Fork(enters), c.Fork(e.Not(enters)); !a.state.Path.IsFalse() {
				entering = append(entering, a)
			}
		}
		if len(entering) == 0 {
			continue
		}
		a, lines := e.meet(c, entering), e.blocks[block].Lines
		c.Note(func(*symbolic.Story) string { return strings.TrimPrefix(e.blocks[block].Var.Name, "%") + ":" }, nil)
		e.runBlock(c, block, a.from, a.poison, false)
		e.end(c, e.names[lines[len(lines)-1].Result].value, block)
	}
	last := e.meet(c, c.pending)
	c.Note(func(s *symbolic.Story) string { return "(it " + e.describeExit(s, last.to) + ")" }, nil)
	c.Undefined(e.And(e.Not(e.Is(last.to, returned)), e.startsWith(last.to, "unreachable")), "it comes to an unreachable")
	c.Exit(&symbolic.Value{Type: ir.Void})
	return last
}

// meet puts a run on whichever of some edges it takes.
func (e *encoder) meet(c *course, arrivals []arrival) arrival {
	met := arrival{to: e.blockNumber(returned), from: e.blockNumber(returned), poison: e.False}
	states := []*symbolic.State{c.Fork(e.False)}
	for _, a := range arrivals {
		taken := a.state.Path
		met.to, met.from, met.poison = e.If(taken, a.to, met.to), e.If(taken, a.from, met.from), e.If(taken, a.poison, met.poison)
		states = append(states, a.state)
	}
	c.Meet(states)
	return met
}

func (e *encoder) describeExit(s *symbolic.Story, to *term.Term) string {
	switch {
	case s.Holds(e.Is(to, returned)):
		return "returns"
	case s.Holds(e.Is(to, onward)):
		return "goes on after the root"
	}
	return "goes to " + e.blockName(s, to)
}

// compareExits runs the source and finishes the target, whose new blocks have been run.
func (e *encoder) compareExits() *symbolic.Comparison {
	source, target := &course{Machine: e.Source}, e.course
	if e.root.inst.Op.IsTerminator() {
		e.end(source, e.root, 0)
	} else {
		e.leave(source, []*term.Term{e.True}, []*term.Term{e.blockNumber(onward)}, 0)
	}
	e.requireAgreement()
	before, after := e.finish(source), e.finish(target)
	both, c := e.And(source.Here(), target.Here()), e.Contrast()
	c.AddDifference(e.And(both, e.Differ(before.to, after.to)), func(s *symbolic.Story) string {
		return fmt.Sprintf("%s %s, and %s %s", s.Target, e.describeExit(s, after.to), s.Source, e.describeExit(s, before.to))
	})
	e.comparePhis(c, both, before.to, before.from, after.from, after.poison)
	if source.result != nil && target.result != nil {
		e.require(e.Truth(source.result.Type == target.result.Type))
		c.CompareResults(e.And(both, e.Is(before.to, returned)), source.result, target.result)
	}
	for _, s := range source.visits {
		for _, t := range target.visits {
			if s.block == t.block && e.mayHavePhis(s.block) {
				e.compareVisits(c, s, t)
			}
		}
	}
	return c
}

// compareVisits makes sure that what a block computes, which the pattern takes for inputs, is the same in both runs.
func (e *encoder) compareVisits(c *symbolic.Comparison, source, target visit) {
	both := e.And(source.when, target.when)
	e.comparePhis(c, both, e.blockNumber(source.block), source.from, target.from, target.poison)
	if target.events != nil && len(e.restOf(source.block)) > 0 {
		c.AddDifference(e.And(both, e.Differ(source.events, target.events)), func(s *symbolic.Story) string {
			return fmt.Sprintf("%s may read other memory in %s than in %s", blockName(e.blocks[source.block].Var), s.Target, s.Source)
		})
	}
}

func (e *encoder) comparePhis(c *symbolic.Comparison, when, block, source, target, poison *term.Term) {
	c.AddDifference(e.And(when, e.Or(poison, e.Not(e.agree(block, source, target)))), func(s *symbolic.Story) string {
		if s.Holds(poison) {
			return fmt.Sprintf("a phi of %s is poison in %s", e.blockName(s, block), s.Target)
		}
		return fmt.Sprintf("a phi of %s takes its value from %s in %s, and from %s in %s",
			e.blockName(s, block), e.blockName(s, target), s.Target, e.blockName(s, source), s.Source)
	})
}

func (e *encoder) mayHavePhis(block int) bool {
	return len(e.restOf(block)) > 0 || slices.ContainsFunc(e.blocks[block].Lines, e.isOpaque) || e.blocks[block].Rest != nil
}

// copyBlock runs `copy`.
func (e *encoder) copyBlock(step *rule.Copy) {
	block := e.patternBlock(step.Block)
	e.require(e.And(e.Truth(block > 0), e.hasEdge(0, e.blockNumber(block))))
	e.runBlock(e.course, block, e.blockNumber(0), e.False, step.Speculative)
}

// patternBlock returns the index of the block that an operand names.
func (e *encoder) patternBlock(operand *rule.Operand) int {
	block, known := e.indexOf(e.named(operand).term)
	if !known {
		notCovered("the pattern does not show what %s holds", operand.At.Text())
	}
	return block
}

// redirect runs the root, with its edges to one block led to another.
func (e *encoder) redirect(step *rule.Redirect) {
	e.redirected = e.named(step.From).term
	e.require(e.hasEdge(0, e.redirected))
	conditions, moved := e.conditionsOf(e.Target, e.root, len(e.root.edges)), e.False
	for i, to := range e.root.edges {
		moved = e.Or(moved, e.And(conditions[i], e.Eq(to, e.redirected)))
		conditions[i] = e.And(conditions[i], e.Differ(to, e.redirected))
	}
	e.leave(e.course, conditions, e.root.edges, 0)
	e.takeLabel(moved, step.To)
}

// branchOut runs a new terminator.
func (e *encoder) branchOut(v *value) {
	if v.inst.Op == ir.OpRet {
		e.end(e.course, v, 0)
		return
	}
	var listed []symbol
	if v.inst.Cases != nil {
		listed = e.named(v.inst.Cases).items
	}
	for _, item := range listed {
		v.operands = append(v.operands, item.value)
	}
	e.requireValidCases(v)
	conditions := e.conditionsOf(e.Target, v, len(v.inst.Labels)+len(listed))
	for i, label := range v.inst.Labels {
		e.takeLabel(conditions[i], label)
	}
	for i, item := range listed {
		e.standIn(conditions[len(v.inst.Labels)+i], item.term)
	}
}

// takeLabel adds an edge that the replacement writes.
func (e *encoder) takeLabel(condition *term.Term, label rule.Label) {
	if label.New {
		e.flow.edges = append(e.flow.edges, edge{e.flow.current, label.Segment, e.Target.Fork(condition)})
		return
	}
	to := e.named(label.Block).term
	if label.Via == nil {
		e.standIn(condition, to)
		return
	}
	a, sources := arrival{state: e.Target.Fork(condition), to: to, poison: e.False}, []int{e.patternBlock(label.Via)}
	if a.from = e.blockNumber(sources[0]); label.If != nil {
		sources = append(sources, e.patternBlock(label.Else))
		chooser := e.use(e.Target, e.named(label.If).value)
		e.require(e.Truth(chooser.Type == ir.I1))
		a.from, a.poison = e.If(e.Is(chooser.Lanes[0].Bits, 1), a.from, e.blockNumber(sources[1])), chooser.Lanes[0].Poison
	}
	for _, source := range sources {
		e.require(e.hasEdge(source, to))
		e.goRound(source, a.state.Path)
	}
	a.after = e.blockNumber(slices.Max(sources))
	e.course.pending, e.newEdges = append(e.course.pending, a), append(e.newEdges, newEdge{to: to})
}

// goRound notes that an edge stands in for one from a block, whose phis then have the values of the root's edge.
func (e *encoder) goRound(block int, when *term.Term) {
	if block > 0 {
		e.course.visits = append(e.course.visits, visit{block, when, e.blockNumber(0), e.False, nil})
	}
}

// A newEdge leads to a block that exists. It has a source if the engine chooses which edge it stands in for.
type newEdge struct{ to, source *term.Term }

// standIn adds an edge with no via. It stands in for the root's edge there or, with none, for one of a successor.
func (e *encoder) standIn(condition, to *term.Term) {
	if e.redirected != nil && (to != e.redirected || len(e.course.ran) > 0) {
		notCovered("an edge after a redirect has no via")
	}
	from := e.blockNumber(0)
	for block := len(e.blocks) - 1; block > 0; block-- {
		from = e.If(e.And(e.hasEdge(0, e.blockNumber(block)), e.hasEdge(block, to)), e.blockNumber(block), from)
	}
	a := arrival{state: e.Target.Fork(condition), to: to, from: e.If(e.hasEdge(0, to), e.blockNumber(0), from), poison: e.False}
	for block := range e.blocks {
		e.goRound(block, e.And(a.state.Path, e.Is(a.from, block)))
	}
	a.after = a.from
	e.course.pending, e.newEdges = append(e.course.pending, a), append(e.newEdges, newEdge{to, a.from})
}

// requireAgreement states what the engine checks of an edge with no via: all that it could stand in for agree.
func (e *encoder) requireAgreement() {
	for block := 1; block < len(e.blocks) && e.redirected == nil; block++ {
		number := e.blockNumber(block)
		leftOut := e.True
		for _, other := range e.newEdges {
			leftOut = e.And(leftOut, e.Differ(other.to, number))
		}
		for _, edge := range e.newEdges {
			if edge.source != nil {
				rival := e.And(e.hasEdge(0, number), e.hasEdge(block, edge.to), e.Or(leftOut, e.Not(e.hasEdge(0, edge.to))))
				e.require(e.Implies(rival, e.agree(edge.to, edge.source, number)))
			}
		}
	}
}

// bindRest names the instructions that each `...` line stands for.
func (e *encoder) bindRest() {
	for i, b := range e.blocks {
		if i > 0 && b.Rest != nil && b.Rest.Var != nil {
			e.names[b.Rest.Var] = e.valueList(e.restOf(i))
		}
	}
}

func (e *encoder) valueList(values []*value) symbol {
	list := symbol{kind: native.Value.List(), defined: e.True}
	for _, v := range values {
		list.items = append(list.items, e.valueSymbol(v))
	}
	return list
}
