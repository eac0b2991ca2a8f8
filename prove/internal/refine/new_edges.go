package refine

// This file runs the copies, redirects and terminators of a replacement that ends the root's block.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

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
