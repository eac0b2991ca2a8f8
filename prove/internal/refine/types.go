package refine

// This file finds the types that a rule leaves open, and lists their widths.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

const (
	maxOpenTypes = 4
	// MaxWidth bounds the widths that rules are checked at.
	MaxWidth = 1024
)

// An Assignment has a width for each class that leads a group of the pattern's.
type Assignment []int

// Widest returns the greatest width.
func (a Assignment) Widest() int { return slices.Max(a) }

// typing groups the pattern's classes that must have one width. What the
// replacement demands of them is found line by line, as the engine finds it.
type typing struct {
	leader   []rule.Class
	fixed    Assignment
	open     []rule.Class
	integral []rule.Class // those that cannot be pointers
	selects  bool         // whether the pattern has a select, and so may mix scalars and vectors
	conflict bool
}

func inferTypes(variant *rule.Variant, body *rule.Body) *typing {
	t := &typing{fixed: make(Assignment, len(body.Classes))}
	for class := range body.Classes {
		t.leader = append(t.leader, rule.Class(class))
	}
	for _, inst := range variant.Pattern {
		t.instruction(inst)
		t.selects = t.selects || inst.Op == ir.OpSelect
	}
	for _, step := range body.Steps {
		if step.Action != nil {
			notCovered("the action %s is Go code", step.Action.Name)
		}
		if step.Instruction != nil {
			t.integral = append(t.integral, integralClasses(step.Instruction)...)
		}
	}
	for _, inst := range variant.Pattern {
		for _, class := range classesOf(inst) {
			if leader := t.find(class); t.fixed[leader] == 0 && !slices.Contains(t.open, leader) {
				t.open = append(t.open, leader)
			}
		}
	}
	if len(t.open) > maxOpenTypes {
		notCovered("it leaves more than %d types open", maxOpenTypes)
	}
	return t
}

// laneWidth returns the width of an integer type, of a vector's lanes, or of the T in {T, i1}.
func laneWidth(t *ir.Type) int {
	if t.Kind == ir.StructKind && len(t.Fields) == 2 && t.Fields[1].Scalar() == ir.I1 {
		t = t.Fields[0]
	}
	switch lane := t.Scalar(); {
	case lane.IsFloat():
		notCovered("floating point (%s)", t)
	case !lane.IsInt():
		notCovered("the type %s", t)
	case lane.Bits > MaxWidth:
		notCovered("%s is wider than %d bits", t, MaxWidth)
	}
	return t.Scalar().Bits
}

// classesOf lists those of the result and the operands, as a signature does.
func classesOf(inst *rule.Instruction) []rule.Class {
	classes := []rule.Class{inst.Class}
	for _, operand := range inst.Operands {
		classes = append(classes, operand.Class)
	}
	return classes
}

func (t *typing) instruction(inst *rule.Instruction) {
	signature, first := operationOf(inst).signature, map[byte]rule.Class{}
	for i, class := range classesOf(inst) {
		letter := sizeLetter(signature[i])
		if letter == 'b' {
			t.fix(class, 1)
			continue
		}
		if _, seen := first[letter]; !seen {
			first[letter] = class
		}
		t.join(first[letter], class)
	}
	t.annotation(inst.Type, inst.Class)
	for _, operand := range inst.Operands {
		t.annotation(operand.Annotation, operand.Class)
	}
	t.integral = append(t.integral, integralClasses(inst)...)
}

func (t *typing) annotation(written *rule.Operand, class rule.Class) {
	if written == nil {
		return
	}
	if t.join(class, written.Class); written.Form == rule.FixedType {
		t.fix(class, laneWidth(written.Type))
	}
}

// sizeLetter is the same for the letters of a signature that stand for one width.
func sizeLetter(letter byte) byte {
	switch letter {
	case 'S':
		return 'T'
	case 'c':
		return 'b'
	}
	return letter
}

func integralClasses(inst *rule.Instruction) (integral []rule.Class) {
	signature := operationOf(inst).signature
	for i, class := range classesOf(inst) {
		if signature[i] != 'P' || i > 0 && isInteger(inst.Operands[i-1]) {
			integral = append(integral, class)
		}
	}
	return integral
}

func isInteger(operand *rule.Operand) bool {
	return operand.Form == rule.Integer || operand.Form == rule.Named && operand.Var.Kind == native.Constant ||
		operand.Form == rule.Computed && operand.Expr.Kind != native.Value
}

func (t *typing) find(class rule.Class) rule.Class {
	for t.leader[class] != class {
		class = t.leader[class]
	}
	return class
}

func (t *typing) join(a, b rule.Class) {
	if a, b = t.find(a), t.find(b); a != b {
		t.leader[b] = a
		if width := t.fixed[b]; width != 0 {
			t.fixed[b] = 0
			t.fix(a, width)
		}
	}
}

func (t *typing) fix(class rule.Class, width int) {
	fixed := &t.fixed[t.find(class)]
	t.conflict = t.conflict || *fixed != 0 && *fixed != width
	*fixed = width
}

// leaderOf returns the class that stands for all that have one type when the rule applies.
func (c *Claim) leaderOf(class rule.Class) rule.Class { return c.body.Classes[class].Same }

func (c *Claim) mayBePointer(class rule.Class) bool {
	return c.body.Classes[class].Type == nil &&
		!slices.ContainsFunc(c.types.integral, func(other rule.Class) bool { return c.leaderOf(other) == c.leaderOf(class) })
}

// Assignments lists each way to give the open types these widths for which the
// pattern is valid LLVM, the narrowest first.
func (c *Claim) Assignments(widths []int) []Assignment {
	t := c.types
	if t.conflict {
		return nil
	}
	all := []Assignment{t.fixed}
	for _, class := range t.open {
		var longer []Assignment
		for _, partial := range all {
			for _, width := range widths {
				longer = append(longer, slices.Clone(partial))
				longer[len(longer)-1][class] = width
			}
		}
		all = longer
	}
	all = slices.DeleteFunc(all, func(a Assignment) bool {
		return slices.ContainsFunc(c.variant.Pattern, func(inst *rule.Instruction) bool {
			return !exists(inst, operationOf(inst), a[t.find(inst.Class)], a[t.find(inst.Operands[0].Class)])
		})
	})
	slices.SortStableFunc(all, func(a, b Assignment) int { return cmp.Compare(c.Width(a), c.Width(b)) })
	return all
}

// Width is the one that a verdict files an assignment under: that of its widest
// open type or, with none, its widest type.
func (c *Claim) Width(a Assignment) int {
	if len(c.types.open) == 0 {
		return a.Widest()
	}
	widest := 0
	for _, class := range c.types.open {
		widest = max(widest, a[class])
	}
	return widest
}

// NamedWidths lists the widths of the types that the rule writes, the numbers that
// it compares a width with, and widths that hold its literals beyond 64 bits.
func (c *Claim) NamedWidths() []int {
	n := widthFinder{tainted: map[*rule.Var]bool{}}
	for _, info := range c.body.Classes {
		if info.Type != nil {
			n.found = append(n.found, info.Type.Scalar().Bits)
		}
	}
	for _, inst := range c.variant.Pattern {
		n.instruction(inst)
	}
	for _, clause := range c.body.Clauses {
		n.tainted[clause.Var] = n.expression(clause.Expr())
	}
	for _, step := range c.body.Steps {
		n.expression(step.When)
		if step.Instruction != nil {
			n.instruction(step.Instruction)
		} else {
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
	case node.Op == rule.Literal && node.Kind == native.Type:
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
