package refine

// This file runs a rule that replaces a terminator, or ends its block early. Such a rule gives no value. Each run
// starts in the root's block and goes on through the pattern's later blocks until it leaves them. The two must
// then be at the same block, and its phis must take the same values.

import (
	"fmt"
	"slices"
	"strings"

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
		if !speculative {
			c.Undefined(e.And(v.harmless, e.Var(v.name+"#breaks", term.Bool)), v.name+" breaks a promise that held only in its block")
		}
		c.CallUnknownIf(e.Not(v.harmless), v.name)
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
		a := e.meet(c, entering)
		c.Note(func(*symbolic.Story) string { return strings.TrimPrefix(e.blocks[block].Var.Name, "%") + ":" }, nil)
		e.runBlock(c, block, a.from, a.poison, false)
		e.end(c, e.terminatorOf(block), block)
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
	return e.blocks[block].Rest != nil || slices.ContainsFunc(e.blocks[block].Lines, e.isOpaque)
}
