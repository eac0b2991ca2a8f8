package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file builds a replacement's blocks and edges, as they were planned.

// A construction is the blocks of the replacement that is being carried out.
type construction struct {
	// blocks has the block of each segment, and ends where its instructions go.
	blocks []*ir.Block
	ends   []*ir.Value
	// whole is the root's block as it was, and remainder the part of it that ends as it did.
	whole, remainder *ir.Block
	// loopMetadata is the root's, from before the change.
	loopMetadata ir.Metadata
}

// openBlocks makes the blocks. Each has a terminator for now, before which its instructions go.
func (w *worker) openBlocks(b *body) {
	c, root := &w.construction, w.Root
	*c = construction{blocks: append(c.blocks[:0], root.Block), ends: append(c.ends[:0], root), whole: root.Block, remainder: root.Block}
	last := len(b.Segments) - 1
	if w.plan.flow.endsAtRoot {
		c.loopMetadata = w.survivingLoopMetadata()
		w.findSkippedLatches()
	} else {
		c.blocks[0], c.remainder = w.plan.at.SplitBefore(nameHint(b.Segments[last].Name))
		c.ends[0] = c.blocks[0].Terminator()
	}
	for i, segment := range b.Segments[1:] {
		block := c.remainder
		if segment.Ended {
			block = w.Func.NewBlock(nameHint(segment.Name), c.blocks[i])
			block.Append(w.Func.NewUnreachable())
		}
		c.blocks, c.ends = append(c.blocks, block), append(c.ends, block.First())
	}
}

// survivingLoopMetadata returns the root's !llvm.loop, unless the replacement drops one of its back edges.
func (w *worker) survivingLoopMetadata() ir.Metadata {
	metadata := w.Root.Metadata("llvm.loop")
	for _, header := range w.Root.Successors() {
		if !metadata.IsNone() && w.Dom().BlockDominates(header, w.Root.Block) && !w.plan.flow.leadsTo(header) {
			return ir.Metadata{}
		}
	}
	return metadata
}

// findSkippedLatches gives an edge that stands in for a skipped block's back edge that block's !llvm.loop.
func (w *worker) findSkippedLatches() {
	f := &w.plan.flow
	for _, skipped := range f.skips {
		metadata := skipped.block.Terminator().Metadata("llvm.loop")
		for i := 0; i < len(f.edges) && !metadata.IsNone(); i++ {
			if e := &f.edges[i]; e.target != nil && e.target.HasPred(skipped.block) && w.Dom().BlockDominates(e.target, skipped.block) {
				e.loopMetadata = metadata
			}
		}
	}
}

// carryOver defines the values of a skipped block anew, at the end of its segment so far.
func (w *worker) carryOver(s *skip) {
	from, end := s.block, w.construction.ends[s.segment]
	mark := end.Prev()
	switch {
	case s.moves:
		s.phis = map[*ir.Value]*ir.Value{}
		for phi := range from.Phis() {
			s.phis[phi] = phi.Operand(0)
			phi.ReplaceAllUsesWith(phi.Operand(0))
			phi.Erase()
		}
		for v := from.First(); !v.Op.IsTerminator(); v = from.First() {
			v.MoveBefore(end)
		}
	case s.copy != nil:
		s.copies = from.CloneInto(end.Block, w.Root.Block, from.Terminator())
	case from.First().Op == ir.OpPhi:
		s.copies = from.CloneInto(end.Block, w.Root.Block, from.FirstInsertionPoint())
	}
	for v := end.Prev(); s.copy != nil && s.copy.Copy.Speculative && v != mark; {
		speculated := v
		if v = v.Prev(); speculated.Op == ir.OpDebug { // It would show a value that the program never gave the variable.
			speculated.Erase()
		} else {
			speculated.DropUndefinedBehaviorFacts()
			speculated.DropLine()
		}
	}
}

// of returns what stands for v after the skipped block's values are defined anew.
func (s *skip) of(v *ir.Value) *ir.Value {
	if s != nil && s.copies != nil {
		return s.copies.Of(v)
	} else if s != nil && s.phis[v] != nil {
		return s.phis[v]
	}
	return v
}

// current returns what a value of the old code stands for in a segment.
func (w *worker) current(b *body, v *ir.Value, segment int) *ir.Value {
	for i := range w.plan.flow.skips {
		if s := &w.plan.flow.skips[i]; s.copy != nil && b.dominates(s.segment, segment) && s.of(v) != v {
			return s.of(v)
		}
	}
	return v
}

// closeBlocks gives the blocks their terminators and their phis' entries. The root's edges go last,
// since the phis of its successors hold the values that the new edges need.
func (w *worker) closeBlocks(b *body) {
	f := &w.plan.flow
	for i := range f.skips {
		if f.skips[i].copy == nil {
			w.carryOver(&f.skips[i])
		}
	}
	for i := len(b.steps) - 1; i >= 0; i-- {
		if s := &b.steps[i]; s.Ends() {
			w.endBlock(b, s, &w.plan.steps[i])
		}
	}
	for i := range b.steps {
		if s := &b.steps[i]; s.Instruction != nil && s.Instruction.Op == ir.OpPhi {
			w.fillPhi(b, s, w.plan.steps[i].shape.Values)
		}
	}
	for i := range f.skips {
		if copies := f.skips[i].copies; copies != nil {
			ssa.Repair(&w.Cache, copies)
		}
	}
}

func (w *worker) fillPhi(b *body, s *step, values []*ir.Value) {
	phi := w.Values[s.Result.Slot]
	for phi.NumOperands() > 0 {
		phi.RemoveIncoming(0)
	}
	for _, pred := range phi.Block.Preds {
		i := slices.IndexFunc(s.Instruction.Labels, func(l rule.Label) bool { return w.construction.blocks[l.Segment] == pred })
		if o := &s.values[i]; o.isNew {
			phi.AddIncoming(w.Values[o.Var.Slot], pred)
		} else {
			phi.AddIncoming(w.current(b, values[i], s.Instruction.Labels[i].Segment), pred)
		}
	}
}

func (w *worker) endBlock(b *body, s *step, planned *plannedStep) {
	c := &w.construction
	block, edges := c.blocks[s.Segment], slices.DeleteFunc(append(make([]plannedEdge, 0, 4), w.plan.flow.edges...), func(e plannedEdge) bool { return e.step != s })
	w.Build.Before = block.Terminator()
	targets, incoming, loop := make([]*ir.Block, len(edges)), map[*ir.Value]*ir.Value{}, c.loopMetadata
	var phis []*ir.Value
	for i, e := range edges {
		if targets[i] = e.target; e.target == nil || e.target == c.whole {
			targets[i] = c.blocks[e.to]
		}
		for phi := range targets[i].Phis() {
			if e.target != nil && incoming[phi] == nil {
				phis, incoming[phi] = append(phis, phi), w.valueOnEdge(b, phi, &e)
			}
		}
		loop = cmp.Or(e.loopMetadata, loop)
	}
	end := w.Root
	onEdge := func(phi *ir.Value) *ir.Value { return cmp.Or(incoming[phi], ir.Poison(phi.Type)) } // fillPhi sees to a new phi.
	if s.Redirect != nil {
		loop = cmp.Or(end.Metadata("llvm.loop"), loop)
		end.RedirectAll(w.plan.flow.redirected, targets[0], onEdge)
		w.rewired = append(w.rewired, block, w.plan.flow.redirected, targets[0])
	} else {
		end = w.newTerminator(&planned.shape, targets)
		end.SetMetadata("dbg", w.Build.Location)
		if s.Segment == 0 && w.plan.flow.endsAtRoot && len(edges) > 1 {
			w.carryPrediction(end, edges)
		}
		block.SetTerminator(end, onEdge)
	}
	if slices.ContainsFunc(edges, func(e plannedEdge) bool { return e.target != nil }) {
		end.SetMetadata("llvm.loop", loop)
	}
	for _, attachment := range planned.attachments {
		end.SetMetadata(attachment.Kind, attachment.Node)
	}
	for _, phi := range phis {
		phi.SetIncoming(block, incoming[phi])
	}
}

func (w *worker) valueOnEdge(b *body, phi *ir.Value, e *plannedEdge) *ir.Value {
	from := func(source *ir.Block) *ir.Value {
		if source == w.construction.whole {
			source = w.construction.remainder
		}
		return w.plan.flow.skipOf(source).of(phi.IncomingFor(source))
	}
	if e.condition == nil || ir.Same(from(e.source), from(e.otherwise)) {
		return from(e.source)
	}
	condition := w.Values[e.condition.Var.Slot]
	if e.value != nil {
		condition = w.current(b, e.value, e.step.Segment)
	}
	firstNew := int32(w.Func.NumValues())
	choice := w.Build.Build(ir.Shape{Op: ir.OpSelect, Values: []*ir.Value{condition, from(e.source), from(e.otherwise)}}, 0)
	if root := w.Root; choice.Op == ir.OpSelect && choice.ID >= firstNew {
		if choice.Name = phi.Name; root.Op == ir.OpBr && root.NumOperands() == 1 && root.Operand(0) == condition {
			choice.SetMetadata("prof", root.Metadata("prof"))
			choice.SetMetadata("unpredictable", root.Metadata("unpredictable"))
		}
	}
	return choice
}

func (w *worker) newTerminator(shape *ir.Shape, targets []*ir.Block) *ir.Value {
	switch values := shape.Values; {
	case shape.Op == ir.OpSwitch:
		return w.Func.NewSwitch(values[0], targets[0], values[1:], targets[1:])
	case shape.Op == ir.OpBr && len(values) > 0:
		return w.Func.NewCondBranch(values[0], targets[0], targets[1])
	case shape.Op == ir.OpBr:
		return w.Func.NewBranch(targets[0])
	}
	return w.Func.NewInstruction(shape.Op, ir.Void, shape.Values...)
}

// settleFlow erases the blocks that a rewrite has cut off, and queues those whose edges it has changed.
func (w *worker) settleFlow(mayCutOff bool) {
	if mayCutOff {
		if dead := w.CutOff(); len(dead) > 0 {
			w.Func.EraseBlocks(dead)
		}
	}
	const recent = 8
	for i, b := range w.rewired {
		if w.pass.revisits && !slices.Contains(w.rewired[max(i-recent, 0):i], b) {
			w.revisitAround(b, 2)
		}
	}
}
