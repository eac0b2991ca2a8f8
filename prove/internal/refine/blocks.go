package refine

// This file runs the blocks of a pattern and of a replacement. It covers those with no
// cycle, in which every way to the root starts at the first block and is written out.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// checkFlow says why a rule's blocks are not covered.
func checkFlow(variant *rule.Variant, body *rule.Body) {
	for _, step := range body.Steps {
		if slices.ContainsFunc(step.Targets(), func(l rule.Label) bool { return l.New && l.Segment <= step.Segment || !l.New && !endsBlock(body) }) {
			notCovered("the replacement makes a loop, or an edge to a block that exists")
		}
	}
	root := variant.Root()
	if endsBlock(body) {
		checkExits(variant)
		return
	} else if root.Op.IsTerminator() && !root.Any {
		notCovered("its root is a terminator (%s) that stays", root.Op)
	}
	for i, b := range variant.Blocks {
		isLater := func(label rule.Label) bool {
			return slices.IndexFunc(variant.Blocks[:i+1], func(b *rule.Block) bool { return b.Var == label.Block.Var }) < 0
		}
		switch last := i == len(variant.Blocks)-1; {
		case i > 0 && b.AnyPreds:
			notCovered("a block may have predecessors that are not written")
		case last != (root.In == b.Var) && root.In != nil:
			notCovered("a block follows the root's")
		case !last && (b.Rest != nil && i > 0 || len(b.Lines) == 0 || !b.Lines[len(b.Lines)-1].Op.IsTerminator()):
			notCovered("a block is not written out")
		}
		for _, line := range b.Lines {
			if line.Op.IsTerminator() && (line.Rest != nil || line.Labels == nil || slices.ContainsFunc(line.Labels, func(l rule.Label) bool { return !isLater(l) })) {
				notCovered("a loop, or a terminator that is not written out")
			}
		}
	}
}

// isJoin reports whether a line is a phi whose entries are all written, in a block that has no other predecessors.
func (t *typing) isJoin(line *rule.Instruction) bool {
	return line.Op == ir.OpPhi && line.Labels != nil && line.Rest == nil && len(t.blocks) > 1 && !t.exits && line.In != nil && line.In != t.blocks[0].Var &&
		!slices.ContainsFunc(line.Labels, func(l rule.Label) bool { return t.blockIndex(l.Block.Var) < 0 })
}

func (t *typing) blockIndex(name *rule.Var) int {
	return slices.IndexFunc(t.blocks, func(b *rule.Block) bool { return b.Var == name })
}

// A flow is one run's way through some numbered blocks.
type flow struct {
	*symbolic.Machine
	current int
	edges   []edge
}

type edge struct {
	from, to int
	state    *symbolic.State
}

// into returns the edges that lead to the present block.
func (f *flow) into() []edge {
	return slices.DeleteFunc(slices.Clone(f.edges), func(e edge) bool { return e.to != f.current })
}

func (f *flow) enter(block int, name string) {
	if block == f.current {
		return
	}
	f.current = block
	states := []*symbolic.State{f.Fork(f.False)}
	for _, e := range f.into() {
		states = append(states, e.state)
	}
	f.Meet(states)
	f.Note(func(*symbolic.Story) string { return strings.TrimPrefix(name, "%") + ":" }, nil)
}

// conditionsOf runs a br, a switch or an unreachable, and returns when it takes each of its edges.
func (e *encoder) conditionsOf(m *symbolic.Machine, v *value, edges int) []*term.Term {
	m.Site = v.name
	conditions := []*term.Term{e.True}
	if len(v.operands) > 0 {
		tested := e.use(m, v.operands[0])
		m.Note(func(s *symbolic.Story) string {
			return v.inst.Op.String() + " " + tested.Type.String() + " " + s.Value(tested)
		}, nil)
		selector := m.Settle(tested, "the condition").Lanes[0].Bits
		if v.inst.Op == ir.OpBr {
			conditions = []*term.Term{e.Is(selector, 1), e.Is(selector, 0)}
		}
		for _, number := range v.operands[1:] {
			taken := e.Eq(selector, e.use(m, number).Lanes[0].Bits)
			conditions = append(conditions, e.And(conditions[0], taken))
			conditions[0] = e.And(conditions[0], e.Not(taken))
		}
	}
	if edges == 0 {
		m.Note(func(*symbolic.Story) string { return "unreachable" }, nil)
		m.Undefined(e.True, "it is unreachable")
	}
	return conditions
}

// terminate sends the run on to the targets of a br or a switch. To a target of -1, it never comes to the root.
func (e *encoder) terminate(f *flow, v *value, targets []int) {
	conditions := e.conditionsOf(f.Machine, v, len(targets))
	for i, target := range targets {
		if f.edges = append(f.edges, edge{f.current, target, f.Fork(conditions[i])}); target < 0 && f.Machine == e.Source {
			f.Undefined(conditions[i], "the root is not reached")
		}
	}
}

// join returns what a phi takes, given the block of each entry.
func (e *encoder) join(f *flow, v *value, sources []int) *symbolic.Value {
	f.Site = v.name
	result := e.Poison(v.typ)
	for _, in := range f.into() {
		entry := slices.Index(sources, in.from)
		e.require(e.Truth(entry >= 0))
		result = e.Either(in.state.Path, e.use(f.Machine, v.operands[entry]), result)
	}
	in := *v.action
	if v.form == matchedForm {
		in.Flags = e.matchedFlags(f.Machine, v)
	}
	result = f.Execute(&in, []*symbolic.Value{result})
	f.Note(func(*symbolic.Story) string { return v.name + " = phi" }, result)
	return result
}

// runInBlock runs a line of a pattern that has blocks. Both runs take the same branches.
func (e *encoder) runInBlock(v *value, flows []*flow) {
	var blocks []int
	for _, label := range v.inst.Labels {
		blocks = append(blocks, e.blockIndex(label.Block.Var))
	}
	if v.inst.Op == ir.OpPhi {
		v.compute = func(m *symbolic.Machine) *symbolic.Value {
			return e.join(flows[slices.IndexFunc(flows, func(f *flow) bool { return f.Machine == m })], v, blocks)
		}
	}
	for _, f := range flows {
		if v.inst.Op.IsTerminator() {
			e.terminate(f, v, blocks)
		} else if f.Machine == e.Source || v != e.root {
			v.on(f.Machine)
		}
	}
}

// createInBlock runs a new phi or terminator.
func (e *encoder) createInBlock(v *value) {
	if op := v.inst.Op; e.exits && (op == ir.OpBr || op == ir.OpSwitch || op == ir.OpUnreachable || op == ir.OpRet) {
		e.branchOut(v)
		return
	}
	var segments []int
	for _, label := range v.inst.Labels {
		if segments = append(segments, label.Segment); !label.New || label.Segment >= e.flow.current && v.inst.Op == ir.OpPhi {
			notCovered("a new phi in a loop, or in a block that exists")
		}
	}
	if v.inst.Op == ir.OpPhi {
		v.compute = always(e.join(e.flow, v, segments))
		return
	}
	if v.inst.Cases != nil || v.inst.Op != ir.OpBr && v.inst.Op != ir.OpSwitch && v.inst.Op != ir.OpUnreachable {
		notCovered("a new %s", v.inst.Op)
	}
	e.requireValidCases(v)
	e.terminate(e.flow, v, segments)
}
