package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks the blocks of a pattern, and the labels in instructions.

// declareBlocks binds the pattern's labels, and returns the block of each line; or nil if there are none.
func (c *checker) declareBlocks(lines []*dsl.Line) (ofLine []*rule.Block) {
	if !slices.ContainsFunc(lines, func(line *dsl.Line) bool { return line.Statement == nil }) {
		return nil
	}
	v := c.result
	for i, line := range lines {
		if i == 0 || line.Block != nil {
			name := ""
			if line.Block != nil {
				name = line.Block.Name()
			}
			if c.lookup(name) != nil {
				fail(line.At, "%s is defined twice", name)
			}
			block := &rule.Block{At: line.At, Var: c.bind(name, native.Block, line.At).Var, Open: i == 0, AnyPreds: i == 0 || line.Block.AnyPreds}
			v.Blocks = append(v.Blocks, block)
		}
		ofLine = append(ofLine, v.Blocks[len(v.Blocks)-1])
	}
	return ofLine
}

// addToBlock takes a line that has just been checked.
func (c *checker) addToBlock(b *rule.Block, line *dsl.Line) {
	if n := len(b.Lines); line.Block == nil && n > 0 && b.Lines[n-1].Op.IsTerminator() {
		fail(line.At, "this line follows a %s, so a label must stand before it", b.Lines[n-1].Op)
	}
	switch {
	case line.Statement != nil:
		in := c.result.Pattern[len(c.result.Pattern)-1]
		in.In, b.Lines = b.Var, append(b.Lines, in)
	case line.Rest != "" && b.Rest != nil:
		fail(line.At, "a block can have only one ... line")
	case c.lookup(strings.TrimSuffix(line.Rest, "...")) != nil:
		fail(line.At, "a list can be bound only once; compare lists in a guard")
	case line.Rest != "":
		b.Rest = c.variable(&dsl.Value{Node: line.Node, Rest: line.Rest}, "a list of values", native.Value.List())
		b.Open, b.RestAt = true, len(b.Lines)
	}
}

// chooseRoot lets a replacement take the place of a terminator that is not the pattern's last line, by naming it.
func (c *checker) chooseRoot(replacement []*dsl.Line) {
	v := c.result
	for _, line := range replacement {
		if s := line.Statement; s != nil && s.Result == v.Root().Result.Name && s.Result != "" {
			return
		}
	}
	for _, line := range replacement {
		if line.Statement == nil {
			continue
		}
		if b := c.lookup(line.Statement.Result); b != nil && b.def != nil && b.def.Op.IsTerminator() {
			v.Pattern = append(slices.DeleteFunc(v.Pattern, func(in *rule.Instruction) bool { return in == b.def }), b.def)
			return
		}
	}
}

func (c *checker) finishBlocks() {
	v := c.result
	// With no label above it, a line that feeds another may be in any block, as in a pattern without blocks.
	if first := v.Blocks[0]; first.Var.Name == "" && first.Rest == nil {
		first.Lines = slices.DeleteFunc(first.Lines, func(in *rule.Instruction) bool {
			if b := c.lookup(in.Result.Name); b != nil && b.uses > 0 && in != v.Root() && !in.Op.IsTerminator() && in.Labels == nil {
				in.In = nil
			}
			return in.In == nil
		})
	}
	for _, b := range v.Blocks {
		for _, in := range v.Pattern {
			for _, label := range in.Labels {
				if in.Op == ir.OpPhi && in.In == b.Var && label.Block.Var != nil {
					b.Preds = append(b.Preds, label.Block.Var)
				} else if in.Op != ir.OpPhi && label.Block.Var == b.Var {
					b.Preds = append(b.Preds, in.In)
				}
			}
		}
		b.Open = b.Open || v.Root().In == b.Var
		switch name := cmp.Or(b.Var.Name, "the first block"); {
		case !b.Open && (len(b.Lines) == 0 || !b.Lines[len(b.Lines)-1].Op.IsTerminator()):
			fail(b.At, "%s has no terminator; write one, or a ... line for the rest of the block", name)
		case !b.AnyPreds && b.Preds == nil:
			fail(b.At, "no written edge leads to %s; write one, or `preds ...` after the label", name)
		case len(b.Lines) == 0 && c.lookup(b.Var.Name) == nil || len(b.Lines) == 0 && c.lookup(b.Var.Name).uses == 0:
			fail(b.At, "no written operand or edge connects %s to the root", name)
		}
	}
}

// block checks a name, a _ or a $(...) that stands for a block.
func (c *checker) block(v *dsl.Value) *rule.Operand {
	if v.Local == "" && v.Name != "_" && !v.Computed {
		fail(c.source.Span(v.Node), "%s is not a block; write its name with %%", v.Text())
	}
	return c.variable(v, "a block", native.Block)
}

func (c *checker) label(written *dsl.Label) rule.Label {
	label := c.labelOf(&written.Block)
	if written.Via == nil {
		return label
	}
	if at := c.source.Span(written.Via.Node); !c.replacing || label.New {
		fail(at, "via stands only in a replacement, on an edge to a block that exists already")
	}
	label.Via = c.existingBlock(written.Via)
	if written.If != nil {
		if written.If.Local == "" {
			fail(c.source.Span(written.If.Node), "the condition after via must be a name with %%")
		}
		label.If, label.Else = c.value(written.If), c.existingBlock(written.Else)
		c.unify(c.fixed(ir.I1), label.If.Class, label.If.At)
	}
	return label
}

func (c *checker) labelOf(v *dsl.Value) rule.Label {
	label := rule.Label{Block: c.block(v)}
	if b := c.lookup(v.Local); b != nil && b.isNew {
		label.New, label.Segment = true, b.segment
	}
	return label
}

func (c *checker) existingBlock(v *dsl.Value) *rule.Operand {
	label := c.labelOf(v)
	if label.New {
		fail(label.Block.At, "%s is new, but a block that exists already is needed here", v.Text())
	}
	return label.Block
}

// entry checks `[VALUE, %BLOCK]`. The value may be one that a later line defines.
func (c *checker) entry(in *rule.Instruction, o *dsl.Operand) {
	entry := o.Value.Entry
	if in.Op != ir.OpPhi || len(in.Labels) != len(in.Operands) {
		fail(c.source.Span(o.Value.Node), "[VALUE, %%BLOCK] stands only in a phi, whose operands must then all be written so")
	}
	if o.Type != nil {
		in.Type = c.typeOperand(o.Type)
	}
	name := entry.Value.Value.Local
	if later, isAhead := c.ahead[name]; isAhead && name != "" {
		if b := c.lookup(name); b == nil || c.replacing && !b.isNew {
			b = c.bind(name, native.Value, c.source.Span(entry.Value.Value.Node))
			b.def, b.pending, b.isNew = later, true, c.replacing
		}
	}
	in.Operands = append(in.Operands, c.operand(&entry.Value))
	in.Labels = append(in.Labels, c.labelOf(&entry.Block))
}

// edges checks the labels and the cases of a terminator.
func (c *checker) edges(in *rule.Instruction, written *dsl.Instruction) {
	for i := range written.Labels {
		in.Labels = append(in.Labels, c.label(&written.Labels[i]))
	}
	if in.Op.IsPad() || slices.Contains([]ir.Op{ir.OpIndirectBr, ir.OpCallBr, ir.OpCatchRet, ir.OpCleanupRet}, in.Op) {
		c.listedEdges(in, written)
		return
	}
	if written.Unwind != nil {
		fail(in.At, "this %s has a label after its brackets", nameOf(in))
	}
	wanted := map[ir.Op]int{ir.OpBr: len(in.Operands) + 1, ir.OpSwitch: 1, ir.OpInvoke: 2}[in.Op]
	switch {
	case in.Op == ir.OpPhi && len(in.Labels) == len(in.Operands) && written.Labels == nil:
	case in.Op == ir.OpPhi && (c.replacing || in.Labels != nil):
		fail(in.At, "write phi [VALUE, %%BLOCK], [VALUE, %%BLOCK]")
	case in.Labels == nil && written.Cases == nil && (!c.replacing || wanted == 0):
	case len(in.Labels) != wanted || in.Rest != nil && in.Op != ir.OpInvoke:
		fail(in.At, "this %s takes %s", nameOf(in), []string{"no label", "1 label", "2 labels"}[wanted])
	case (written.Cases != nil) != (in.Op == ir.OpSwitch) || in.Op == ir.OpSwitch && len(in.Operands) != 1:
		fail(in.At, "write switch %%VALUE, label %%DEFAULT [ CONSTANT, label %%BLOCK ]; a pattern can put ... for the other cases")
	case written.Cases != nil:
		for _, item := range written.Cases.List {
			c.switchCase(in, item)
		}
	}
}

// listedEdges checks the brackets of an instruction that lists either labels or operands there.
func (c *checker) listedEdges(in *rule.Instruction, written *dsl.Instruction) {
	for _, item := range cmp.Or(written.Cases, &dsl.Cases{}).List {
		switch isPad := in.Op == ir.OpCatchPad || in.Op == ir.OpCleanupPad; {
		case isPad && item.Value != nil && item.Label == nil:
			in.Operands = append(in.Operands, c.operand(item.Value))
		case !isPad && item.Value == nil && item.Label != nil:
			in.Labels = append(in.Labels, c.label(item.Label))
		default:
			fail(c.source.Span(written.Cases.Node), "write these brackets as LLVM prints them")
		}
	}
	if written.Unwind != nil {
		in.Labels = append(in.Labels, c.label(written.Unwind))
	}
}

func (c *checker) switchCase(in *rule.Instruction, item dsl.Case) {
	switch {
	case item.List == nil && (item.Value == nil || item.Label == nil):
		fail(in.At, "write each case as CONSTANT, label %%BLOCK")
	case in.Rest != nil || in.Cases != nil:
		fail(cmp.Or(in.Rest, in.Cases).At, "%s must come after the other cases", cmp.Or(in.Rest, in.Cases).At.Text())
	case item.List == nil:
		in.Operands, in.Labels = append(in.Operands, c.operand(item.Value)), append(in.Labels, c.label(item.Label))
	case item.List.Rest == "...":
		in.Rest = c.variable(item.List, "")
	case item.List.Rest != "":
		fail(c.source.Span(item.List.Node), "write ... for the other cases; cases(%%SWITCH) lists them in a guard")
	default:
		in.Cases = c.variable(item.List, "a list of cases", native.SwitchCase.List())
	}
}
