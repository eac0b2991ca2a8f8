package refine

// This file finds the widths that a rule names, at which it is tried besides the usual ones.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// NamedWidths lists the widths of the types that the rule writes, the numbers that
// it compares a width with, and widths that hold its literals beyond 64 bits.
func (c *Claim) NamedWidths() []int {
	n := widthFinder{tainted: map[*rule.Var]bool{}}
	for _, info := range c.body.Classes {
		if info.Type != nil && info.Type.Scalar().IsInt() {
			n.found = append(n.found, info.Type.Scalar().Bits)
		}
	}
	for _, inst := range c.variant.Pattern {
		n.instruction(inst)
	}
	for _, clause := range c.body.Clauses {
		if n.tainted[clause.Var] = n.expression(clause.Expr()); clause.Match != nil {
			n.instruction(clause.Match)
		}
	}
	for _, step := range c.body.Steps {
		n.expression(step.When)
		if step.Instruction != nil {
			n.instruction(step.Instruction)
		} else if step.Alias != nil {
			n.operand(step.Alias)
		}
	}
	return slices.DeleteFunc(n.found, func(width int) bool { return width < 1 || width > MaxWidth })
}

type widthFinder struct {
	found   []int
	tainted map[*rule.Var]bool // the names that depend on a width
}

func (n *widthFinder) instruction(inst *rule.Instruction) {
	for _, operand := range inst.Operands {
		n.operand(operand)
	}
	for _, conditional := range inst.FlagsIf {
		n.expression(conditional.Condition)
	}
}

func (n *widthFinder) operand(operand *rule.Operand) {
	if operand.Form == rule.Integer {
		n.literal(operand.Int)
	}
	n.expression(operand.Expr)
}

func (n *widthFinder) literal(v ir.Int) {
	width := 64
	for !rule.Fits(v, width) {
		width *= 2
	}
	if width > 64 {
		n.found = append(n.found, width)
	}
}

// expression reports whether the node is a number that depends on a width.
func (n *widthFinder) expression(node *rule.Expr) (tainted bool) {
	switch {
	case node == nil:
		return false
	case node.Op == rule.Variable:
		return n.tainted[node.Var]
	case node.Op == rule.Literal && node.Kind == native.Constant:
		n.literal(node.Constant)
	case node.Op == rule.Literal && node.Kind == native.Type && node.Type.Scalar().IsInt():
		n.found = append(n.found, node.Type.Scalar().Bits)
	}
	for i, arg := range node.Args {
		tainted = n.expression(arg) || tainted
		if i == 0 && node.Op == rule.Let {
			n.tainted[node.Var] = tainted
		}
	}
	name := ""
	if node.Op == rule.Call {
		name = node.Entry.Name
	}
	switch {
	case node.Op == rule.Any && slices.ContainsFunc(node.Args[1].Args, n.expression):
		n.bounds(node.Args[0].Args)
	case tainted && (node.Op == rule.Equal || slices.Contains([]string{"<", "<=", ">", ">="}, name)):
		n.bounds(node.Args)
	}
	return name == "width" || tainted && node.Kind == native.Int
}

func (n *widthFinder) bounds(nodes []*rule.Expr) {
	for _, node := range nodes {
		if node.Op != rule.Literal || node.Kind != native.Int {
			continue
		}
		if n.found = append(n.found, node.Int); node.Int >= 64 {
			n.found = append(n.found, node.Int+1) // no usual width lies on the far side of this bound
		}
	}
}
