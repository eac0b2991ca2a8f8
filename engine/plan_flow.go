package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/engine/internal/builtin/flow"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file plans a replacement's blocks and edges. It makes sure that every phi will have a value
// for each new edge, and that every value will still dominate its uses.
//
// A new edge to an existing block is safe in two cases. If the block's immediate dominator
// dominates the edge, no dominance is lost. If the edge skips a successor of the root's block
// that leads there, only that successor's dominance is lost; then its values must be copied, and
// SSA form repaired, or else be unused.

type flowPlan struct {
	// endsAtRoot is set if the root is a terminator, and the replacement takes its place as one.
	// Otherwise a replacement with blocks splits the root's block.
	endsAtRoot bool
	edges      []plannedEdge
	skips      []skip
	// redirected is the successor whose edges a redirect takes, or nil.
	redirected *ir.Block
	// hasEdge remembers the answers of leadsTo.
	hasEdge []knownTarget
}

type knownTarget struct {
	block    *ir.Block
	isTarget bool
}

// leadsTo reports whether a planned edge leads to b. It is asked about a few blocks, once for each edge.
func (f *flowPlan) leadsTo(b *ir.Block) bool {
	for _, known := range f.hasEdge {
		if known.block == b {
			return known.isTarget
		}
	}
	isTarget := slices.ContainsFunc(f.edges, func(e plannedEdge) bool { return e.target == b })
	f.hasEdge = append(f.hasEdge, knownTarget{b, isTarget})
	return isTarget
}

type plannedEdge struct {
	step *step
	// target is nil for an edge to a new block, which is then segment to.
	target *ir.Block
	to     int
	listed bool // it is a case that a list gave
	// The target's phis take what they take from source or, if condition is false, from otherwise.
	source, otherwise *ir.Block
	condition         *operand
	value             *ir.Value   // of the condition, unless that is new
	loopMetadata      ir.Metadata // of the skipped latch whose back edge this stands in for
}

// A skip is a successor of the root's block that new edges go round.
type skip struct {
	block *ir.Block
	// copy is the line that copies its instructions, or nil. Its phis stand for their values in any case.
	copy    *step
	segment int // where its values are defined anew
	// moves is set if it loses its only predecessor, so that its instructions need no copies.
	moves bool

	copies *ir.BlockCopy
	phis   map[*ir.Value]*ir.Value // if it moves
}

func (f *flowPlan) skipOf(b *ir.Block) *skip {
	for i := range f.skips {
		if f.skips[i].block == b {
			return &f.skips[i]
		}
	}
	return nil
}

func (f *flowPlan) isCopied(b *ir.Block) bool {
	s := f.skipOf(b)
	return s != nil && s.copy != nil
}

func (b *body) dominates(segment, other int) bool {
	return b.Segments[other].Dominators&(1<<segment) != 0
}

func (w *worker) startFlow(b *body) bool {
	f, root := &w.plan.flow, w.Root
	if f.skips = f.skips[:0]; b.Segments == nil {
		return true
	}
	*f = flowPlan{edges: f.edges[:0], skips: f.skips, hasEdge: f.hasEdge[:0]}
	f.endsAtRoot = root.Op.IsTerminator() && b.Segments[len(b.Segments)-1].Ended
	switch {
	case !w.plan.at.CanSplitBefore():
		return w.refuse(&b.steps[0], "the block cannot end or be split at %s", native.Place{Value: root})
	case f.endsAtRoot && !root.Block.CanRedirect() && root.Successors() != nil || root.Op == ir.OpCleanupRet:
		return w.refuse(&b.steps[0], "the edges of %s cannot be changed", native.Place{Value: root})
	}
	return true
}

// isSuccessor reports whether the root is a terminator with an edge to b.
func (w *worker) isSuccessor(b *ir.Block) bool {
	return w.Root.Op.IsTerminator() && b.HasPred(w.Root.Block)
}

// canSkip reports whether an edge can go round b.
func (w *worker) canSkip(b *ir.Block) bool {
	op := b.Terminator().Op
	return w.plan.flow.endsAtRoot && b != w.Root.Block && w.isSuccessor(b) && b.Pad() == nil && (op == ir.OpBr || op == ir.OpSwitch || b.Successors() == nil)
}

func (w *worker) checkCopy(s *step) bool {
	f, b := &w.plan.flow, s.block(&w.Context)
	switch {
	case w.Failed:
		return w.refuse(s, "an expression is undefined")
	case !w.canSkip(b) || f.skipOf(b) != nil:
		return w.refuse(s, "%s is not a plain successor of the root, or is copied already", b.Ref())
	case w.Root.Op == ir.OpInvoke && s.Segment == 0:
		return w.refuse(s, "the copy would run before the invoke")
	}
	f.skips = append(f.skips, skip{block: b, copy: s, segment: s.Segment})
	return true
}

func (w *worker) checkRedirect(b *body, s *step) bool {
	from := s.block(&w.Context)
	if w.Failed || !w.isSuccessor(from) || from.Pad() != nil {
		return w.refuse(s, "the root has no plain edge to %s", s.Redirect.From.At.Text())
	}
	w.plan.flow.redirected = from
	return w.checkEdges(b, s, nil)
}

// checkEdges evaluates a step's labels. It adds the cases that a list gives to the step's operands.
func (w *worker) checkEdges(b *body, s *step, planned *plannedStep) bool {
	f, c := &w.plan.flow, &w.Context
	for i := range s.edges {
		e := &s.edges[i]
		edge := plannedEdge{step: s, to: e.Segment, condition: e.condition}
		if e.block != nil {
			edge.target = e.block(c)
		}
		if e.via != nil {
			edge.source = e.via(c)
		}
		if e.condition != nil {
			if edge.otherwise = e.otherwise(c); !e.condition.isNew {
				edge.value = e.condition.value(c)
			}
			if edge.value == nil && w.plan.newTypes[e.If.Var.Slot] != ir.I1 || edge.value != nil && (edge.value.Type != ir.I1 || !w.isAvailable(b, edge.value, s.Segment)) {
				return w.refuse(s, "%s is not an i1 that is available here", e.If.At.Text())
			}
		}
		f.edges = append(f.edges, edge)
	}
	if s.cases != nil {
		for _, item := range s.cases(c) {
			shape := &planned.shape
			shape.Values, shape.Operands = append(shape.Values, item.Value), append(shape.Operands, item.Value.Type)
			f.edges = append(f.edges, plannedEdge{step: s, target: item.Block, listed: true})
		}
	}
	return !w.Failed || w.refuse(s, "an expression is undefined")
}

// checkTerminator checks what a Shape does not.
func (w *worker) checkTerminator(s *step, planned *plannedStep) bool {
	shape := &planned.shape
	switch shape.Op {
	case ir.OpRet:
		if wanted := w.Func.Global.ValueType.Elem; wanted != append(shape.Operands, ir.Void)[0] {
			return w.refuse(s, "the function returns %s", wanted)
		}
	case ir.OpResume:
		if !w.Func.Global.HasPersonality {
			return w.refuse(s, "the function has no personality")
		}
	case ir.OpSwitch:
		seen := make(map[string]bool, len(shape.Values))
		for _, c := range shape.Values[1:] {
			n, _ := c.Int()
			if seen[n.String()] {
				return w.refuse(s, "two cases are %s", n)
			}
			seen[n.String()] = true
		}
	}
	return true
}

// finishFlow checks what depends on more than one line.
func (w *worker) finishFlow(b *body) bool {
	f, root := &w.plan.flow, w.Root
	if f.endsAtRoot && root.NumUses() > 0 && f.redirected == nil && (b.Result == nil || len(b.Segments) > 1) {
		return w.refuse(&b.steps[0], "the result of %s is used, and one block must define it anew", native.Place{Value: root})
	}
	for i := range b.steps {
		s := &b.steps[i]
		for j := range s.values {
			if o := &s.values[j]; o.isAhead && w.plan.newTypes[o.Var.Slot] != w.plan.steps[i].result {
				return w.refuse(s, "phi mixes %s and %s", w.plan.steps[i].result, w.plan.newTypes[o.Var.Slot])
			}
		}
	}
	for i := range f.edges {
		if e := &f.edges[i]; e.target != nil && !w.findSources(b, e) {
			return false
		}
	}
	for i := range f.skips {
		if !w.checkSkip(b, &f.skips[i]) {
			return false
		}
	}
	return w.repeatedEdgesAgree() && w.loopsStayApart(b)
}

// loopsStayApart checks that the root's replacement can carry the !llvm.loop of each block whose edges it takes over.
func (w *worker) loopsStayApart(b *body) bool {
	f := &w.plan.flow
	joined := append(make([]*ir.Block, 0, 4), w.Root.Block)
	for _, skipped := range f.skips {
		if skipped.segment != 0 || f.redirected != nil {
			continue
		}
		for _, other := range joined {
			if !flow.CanShareBranch(&w.Context, other, skipped.block) {
				return w.refuse(&b.steps[len(b.steps)-1], "%s and %s close loops with different !llvm.loop", other.Ref(), skipped.block.Ref())
			}
		}
		joined = append(joined, skipped.block)
	}
	return true
}

// findSources decides where the phis of an edge's target get their values.
func (w *worker) findSources(b *body, e *plannedEdge) bool {
	here, target := w.Root.Block, e.target
	if target == w.Func.Entry() || target.Pad() != nil || !w.isReachable(target) {
		return w.refuse(e.step, "no new edge can lead to %s", target.Ref())
	}
	if e.source != nil {
		return w.useSource(b, e, e.source, true) && (e.otherwise == nil || w.useSource(b, e, e.otherwise, true))
	}
	// With no via, each block that the edge could stand in for must say the same.
	var candidates []*ir.Block
	// An edge back to the redirected block is the root's, and not that block's own back edge, unless it follows a copy.
	if from := w.plan.flow.redirected; from != nil && target.HasPred(from) && (target != from || w.plan.flow.isCopied(from)) {
		candidates = append(candidates, from)
	} else if w.isSuccessor(target) {
		candidates = append(candidates, here)
	}
	isNear := len(candidates) > 0
	for _, other := range w.namedBlocks() {
		followsCopy := w.plan.flow.isCopied(other) && b.dominates(w.plan.flow.skipOf(other).segment, e.step.Segment)
		if other != here && target.HasPred(other) && (followsCopy || w.isLeftOut(other) || !isNear && (w.canSkip(other) || w.Dom().BlockDominates(other, here))) {
			candidates = append(candidates, other)
		}
	}
	if len(candidates) == 0 {
		if target.First().Op == ir.OpPhi {
			return w.refuse(e.step, "nothing says what the phis of %s take on the new edge; write via", target.Ref())
		}
		return w.keepsDominance(e)
	}
	e.source = candidates[0]
	for _, other := range candidates[1:] {
		if !w.sourcesAgree(target, e.source, other) {
			return w.refuse(e.step, "the phis of %s take other values from %s than from %s; write via", target.Ref(), e.source.Ref(), other.Ref())
		}
	}
	return w.useSource(b, e, e.source, e.source == w.plan.flow.redirected)
}

// namedBlocks lists the blocks that the rule copies, and those of its pattern.
func (w *worker) namedBlocks() (blocks []*ir.Block) {
	for _, skipped := range w.plan.flow.skips {
		blocks = append(blocks, skipped.block)
	}
	for _, written := range w.matcher.variant.Blocks {
		blocks = append(blocks, w.Blocks[written.Var.Slot])
	}
	return blocks
}

// isLeftOut reports whether b is a successor of the root that the replacement has no edge to.
func (w *worker) isLeftOut(b *ir.Block) bool {
	f := &w.plan.flow
	return w.canSkip(b) && (f.redirected == nil || f.redirected == b) && !f.leadsTo(b)
}

// useSource checks that an edge can stand in for the one from source. A source that both
// dominates the root and follows it, round a loop, is skipped only if the rule says so.
func (w *worker) useSource(b *body, e *plannedEdge, source *ir.Block, isExplicit bool) bool {
	f, here := &w.plan.flow, w.Root.Block
	switch skipped := f.skipOf(source); {
	case !e.target.HasPred(source):
		return w.refuse(e.step, "%s has no edge to %s", source.Ref(), e.target.Ref())
	case source == here && f.endsAtRoot:
		return true
	case skipped != nil && (skipped.copy != nil || b.dominates(skipped.segment, e.step.Segment)):
		return b.dominates(skipped.segment, e.step.Segment) || w.refuse(e.step, "the copy of %s does not dominate this edge", source.Ref())
	case skipped != nil:
		skipped.segment = 0
		return true
	case w.canSkip(source) && (isExplicit || !w.Dom().BlockDominates(source, here)):
		f.skips = append(f.skips, skip{block: source, segment: e.step.Segment})
		return true
	}
	for phi := range e.target.Phis() {
		if v := phi.IncomingFor(source); !w.Dom().Dominates(v, w.plan.at) {
			return w.refuse(e.step, "%s is not available on the new edge to %s", native.Ref{Value: v}, e.target.Ref())
		}
	}
	return w.keepsDominance(e)
}

// keepsDominance reports whether all that dominates the edge's target dominates the edge.
func (w *worker) keepsDominance(e *plannedEdge) bool {
	here, above := w.Root.Block, w.Dom().IDom(e.target)
	return above == here && w.Root.Op.IsTerminator() && w.Root.Type == ir.Void ||
		above != here && w.Dom().BlockDominates(above, here) && (above.Terminator().Type == ir.Void || w.Dom().Dominates(above.Terminator(), w.plan.at)) ||
		w.refuse(e.step, "an edge to %s would go round %s, which dominates it", e.target.Ref(), above.Ref())
}

// sourcesAgree reports whether each phi of target gets one value, whichever of two blocks control comes through.
func (w *worker) sourcesAgree(target, a, b *ir.Block) bool {
	// The copy of a value is not the value itself, so isCopy tells the two apart.
	through := func(phi *ir.Value, source *ir.Block) (v *ir.Value, isCopy bool) {
		v = phi.IncomingFor(source)
		if isCopy = v.Block == source && source != w.Root.Block && w.isSuccessor(source); isCopy && v.Op == ir.OpPhi {
			return v.IncomingFor(w.Root.Block), false
		}
		return v, isCopy
	}
	for phi := range target.Phis() {
		x, xIsCopy := through(phi, a)
		y, yIsCopy := through(phi, b)
		if !ir.Same(x, y) || xIsCopy != yIsCopy {
			return false
		}
	}
	return true
}

func (w *worker) checkSkip(b *body, s *skip) bool {
	f, block, blame := &w.plan.flow, s.block, cmp.Or(s.copy, &b.steps[len(b.steps)-1])
	s.moves = s.copy != nil && len(block.Preds) == 1 && w.isLeftOut(block) && !block.AddressTaken()
	if s.copy != nil && !s.moves && !block.CanClone(block.Terminator()) || s.moves && !block.Terminator().CanSplitBefore() {
		return w.refuse(blame, "%s holds an instruction that cannot be copied", block.Ref())
	}
	for v := block.FirstInsertionPoint(); s.copy == nil && v != nil; v = v.Next() {
		for use := range v.Uses() {
			if use.User.Block != block || use.User.Op == ir.OpPhi {
				return w.refuse(blame, "an edge goes round %s, but %s is used later; copy the block", block.Ref(), native.Ref{Value: v})
			}
		}
	}
	// Round a loop, an edge that does not stand in for one of the block's must keep the values of the last trip.
	if (s.copy != nil || block.First().Op == ir.OpPhi) && w.Dom().BlockDominates(block, w.Root.Block) {
		keepsEdges := f.redirected != nil && s.segment == 0 && slices.ContainsFunc(w.Root.Successors(), func(to *ir.Block) bool { return to != block })
		if keepsEdges || slices.ContainsFunc(f.edges, func(e plannedEdge) bool {
			return e.target != nil && b.dominates(s.segment, e.step.Segment) && (e.source != block || e.otherwise != nil)
		}) {
			return w.refuse(blame, "%s heads a loop, so the edges that go round it need a new block of their own", block.Ref())
		}
	}
	return true
}

// repeatedEdgesAgree checks that a phi takes one value on all the edges from one block.
func (w *worker) repeatedEdgesAgree() bool {
	type ends struct {
		from int
		to   *ir.Block
	}
	f, first := &w.plan.flow, map[ends]*plannedEdge{}
	for i := range f.edges {
		e := &f.edges[i]
		if e.target == nil || e.target.First().Op != ir.OpPhi {
			continue
		}
		other := first[ends{e.step.Segment, e.target}]
		if e.step.Redirect != nil && w.isSuccessor(e.target) {
			other = &plannedEdge{source: w.Root.Block}
		}
		if other == nil {
			first[ends{e.step.Segment, e.target}] = e
		} else if e.condition != nil || other.condition != nil || e.source != other.source && !w.sourcesAgree(e.target, e.source, other.source) {
			return w.refuse(e.step, "the phis of %s would take two values from one block", e.target.Ref())
		}
	}
	return true
}
