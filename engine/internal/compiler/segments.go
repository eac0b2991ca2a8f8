package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks the blocks of a replacement: that they form a graph in which each value dominates its uses.

// maxSegments lets a set of segments fit in a word.
const maxSegments = 64

// declareSegments binds the replacement's labels, and returns the segment of each line.
func (c *checker) declareSegments(body *rule.Body, lines []*dsl.Line) (ofLine []int) {
	body.Segments, c.ahead = make([]rule.Segment, 1), map[string]*rule.Instruction{}
	for i, line := range lines {
		if line.Statement != nil {
			c.ahead[line.Statement.Result] = nil
		} else if line.Block != nil {
			name := line.Block.Name()
			switch earlier := c.lookup(name); {
			case line.Block.AnyPreds:
				fail(line.At, "preds ... stands only in a pattern")
			case earlier != nil && (i > 0 || earlier.Var != c.result.Root().In):
				fail(line.At, "%s is already defined; a new block needs a new name", name)
			case len(body.Segments) == maxSegments:
				fail(line.At, "a replacement may have at most %d blocks", maxSegments)
			case i > 0:
				body.Segments = append(body.Segments, rule.Segment{Name: name})
			}
			b := c.bind(name, native.Block, line.At)
			b.isNew, b.segment = true, len(body.Segments)-1
		}
		ofLine = append(ofLine, len(body.Segments)-1)
	}
	return ofLine
}

// blockStep checks `copy` and `redirect`, and reports whether the line is one of them.
func (c *checker) blockStep(step *rule.Step, written *dsl.Action) bool {
	name, parts := written.Name.Value, written.Parts
	if name != "copy" && name != "redirect" || c.unit.table.Lookup(native.ActionRole, name) != nil {
		return false
	}
	switch {
	case !c.result.Root().Op.IsTerminator():
		fail(step.At, "%s needs a root that is a terminator", name)
	case name == "copy" && len(parts) > 0 && parts[0].Value != nil && (len(parts) == 1 || len(parts) == 2 && parts[1].Separator == "speculatively"):
		step.Copy = &rule.Copy{Block: c.existingBlock(parts[0].Value), Speculative: len(parts) == 2}
	case name == "copy":
		fail(step.At, "write copy BLOCK, or copy BLOCK speculatively")
	case len(parts) != 3 || parts[0].Value == nil || parts[1].Separator != "to" || parts[2].Value == nil:
		fail(step.At, "write redirect BLOCK to BLOCK")
	case step.Segment > 0:
		fail(step.At, "redirect changes the root, so it stands above the replacement's first new block")
	default:
		step.Redirect = &rule.Redirect{From: c.existingBlock(parts[0].Value), To: c.labelOf(parts[2].Value)}
	}
	return true
}

// addToSegment takes a step that has just been checked.
func (c *checker) addToSegment(body *rule.Body, step *rule.Step) {
	segment := &body.Segments[step.Segment]
	isPhi := step.Instruction != nil && step.Instruction.Op == ir.OpPhi
	switch {
	case segment.Ended:
		fail(step.At, "the line above ends its block, so a label must stand before this one")
	case step.When != nil && (step.Ends() || step.Copy != nil || isPhi):
		fail(step.At, "a line that shapes the control flow cannot have a condition")
	case isPhi && (step.Segment == 0 || slices.ContainsFunc(body.Steps, func(s *rule.Step) bool {
		return s.Segment == step.Segment && (s.Instruction == nil || s.Instruction.Op != ir.OpPhi)
	})):
		fail(step.At, "a new phi stands at the top of a new block")
	}
	segment.Ended = step.Ends()
}

// finishSegments checks the replacement's graph. One with neither labels nor terminators has none.
func (c *checker) finishSegments(body *rule.Body, lines []*dsl.Line, ofLine []int) {
	segments, root := body.Segments, c.result.Root()
	last := len(segments) - 1
	preds := make([][]int, len(segments))
	for _, step := range body.Steps {
		if (step.Copy != nil || step.Redirect != nil) && !segments[last].Ended {
			fail(step.At, "this line needs a replacement whose last block ends in a terminator")
		}
		for _, label := range step.Targets() {
			if label.New && label.Segment == 0 {
				fail(label.Block.At, "%s is the upper half of the root's block, which a new edge cannot lead to", label.Block.At.Text())
			} else if label.New {
				preds[label.Segment] = append(preds[label.Segment], step.Segment)
			}
		}
	}
	if last == 0 && !segments[0].Ended {
		body.Segments = nil
		return
	}
	findDominators(segments, preds)
	for i, segment := range segments {
		switch at := lines[slices.Index(ofLine, i)].At; {
		case i < last && !segment.Ended:
			fail(lines[slices.Index(ofLine, i+1)].At, "the block above this label has no terminator")
		case segment.Dominators == math.MaxUint64 && i != maxSegments-1:
			fail(at, "no edge from the replacement's first block leads to %s", segment.Name)
		}
	}
	for _, step := range body.Steps {
		c.checkUses(body, step, preds[step.Segment])
	}
	if result := c.lookup(root.Result.Name); body.Result != nil && result != nil && !root.Op.IsTerminator() && !segments[last].Ended {
		c.requireDominance(segments, result, last, result.at, "what follows the root")
	}
}

// findDominators iterates to a fixpoint. A segment that nothing leads to keeps every bit.
func findDominators(segments []rule.Segment, preds [][]int) {
	for i := range segments {
		segments[i].Dominators = math.MaxUint64
	}
	segments[0].Dominators = 1
	for range segments {
		for i := 1; i < len(segments); i++ {
			common := uint64(math.MaxUint64)
			for _, pred := range preds[i] {
				common &= segments[pred].Dominators
			}
			segments[i].Dominators = common | 1<<i
		}
	}
}

func (c *checker) requireDominance(segments []rule.Segment, b *binding, user int, at dsl.Span, use string) {
	if b != nil && b.isNew && segments[user].Dominators&(1<<b.segment) == 0 {
		fail(at, "%s does not dominate %s: a path leads there that does not pass its line", b.Name, use)
	}
}

func (c *checker) bindingOf(o *rule.Operand) *binding {
	for _, b := range c.names {
		if o != nil && b.Var == o.Var {
			return b
		}
	}
	return nil
}

func (c *checker) checkUses(body *rule.Body, step *rule.Step, preds []int) {
	in := step.Instruction
	if in == nil || in.Op != ir.OpPhi {
		used := step.Values()
		for _, label := range step.Targets() {
			used = append(slices.Clip(used), label.If)
		}
		for _, o := range used {
			if b := c.bindingOf(o); b != nil && b.isAhead(step) {
				fail(o.At, "%s is used before its line; only a phi can do that", b.Name)
			} else if b != nil {
				c.requireDominance(body.Segments, b, step.Segment, o.At, "this use")
			}
		}
		return
	}
	var entries []int
	for i := range in.Labels {
		label := &in.Labels[i]
		if label.New = label.New || label.Block.Var != nil && label.Block.Var == c.result.Root().In; !label.New || !slices.Contains(preds, label.Segment) {
			fail(label.Block.At, "%s is not a predecessor of this block", label.Block.At.Text())
		} else if slices.Contains(entries, label.Segment) {
			fail(label.Block.At, "%s has an entry already; one serves all its edges", label.Block.At.Text())
		}
		entries = append(entries, label.Segment)
		c.requireDominance(body.Segments, c.bindingOf(in.Operands[i]), label.Segment, in.Operands[i].At, "the end of "+label.Block.At.Text())
	}
	for _, pred := range preds {
		if !slices.Contains(entries, pred) {
			fail(in.At, "this phi has no entry for %s", cmp.Or(body.Segments[pred].Name, "the first block; name that with a label on the first line"))
		}
	}
}

// isAhead reports whether a new value is defined by the step or by a later one.
func (b *binding) isAhead(step *rule.Step) bool { return b.isNew && b.at.Start >= step.At.Start }
