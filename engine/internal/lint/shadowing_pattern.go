package lint

// This file checks that the pattern of an earlier rule, the first, matches all that the pattern of a later
// one, the second, does. For example, "add %x, C" matches all that "add nsw %y, 1" does.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// maxSwaps bounds the commutative instructions whose two orders are tried.
const maxSwaps = 6

// A comparison relates the first variant to the second.
type comparison struct {
	first, second         *rule.Variant
	firstBody, secondBody *rule.Body
	// bound says what each name of the first stands for in the second.
	bound map[*rule.Var]*rule.Operand
	// classes pairs a class of the first with one of the second that is the same type.
	classes [][2]rule.Class
	// swaps has a bit for each commutative instruction met, set if its operands are taken the other way round.
	swaps, swapsMet uint
}

// shadows reports whether first fires wherever second would. It tries each order of the commutative operands.
func shadows(first, second *rule.Variant) bool {
	if !first.Root().Any && first.Root().Op != second.Root().Op {
		return false
	}
	c := &comparison{first: first, second: second, firstBody: first.Body(), secondBody: second.Body(), bound: map[*rule.Var]*rule.Operand{}}
	for met := uint(0); c.swaps < 1<<min(met, maxSwaps); c.swaps++ {
		clear(c.bound)
		c.classes, c.swapsMet = c.classes[:0], 0
		if c.instruction(first.Root(), second.Root()) && c.clausesFollow() &&
			(c.sameReplacement() || c.replacementCannotFail()) && c.typesFollow() {
			return true
		}
		met = max(met, c.swapsMet)
	}
	return false
}

func named(v *rule.Var) *rule.Operand { return &rule.Operand{Form: rule.Named, Var: v} }

func (c *comparison) instruction(a, b *rule.Instruction) bool {
	c.bound[a.Result], c.classes = named(b.Result), append(c.classes, [2]rule.Class{a.Class, b.Class})
	if a.Any || b.Any {
		return a.Any
	}
	anyCallee := a.Intrinsic == nil && a.Callee == nil
	switch {
	case a.Op != b.Op || !b.Flags.Has(a.Flags) || a.Flags&ir.Volatile != b.Flags&ir.Volatile:
		return false
	case a.Atomic != b.Atomic || a.Ordering != b.Ordering || len(a.Metadata) > 0 || !anyCallee && a.Intrinsic != b.Intrinsic:
		return false
	case a.Rest == nil && (b.Rest != nil || len(a.Operands) != len(b.Operands)) || len(a.Operands) > len(b.Operands):
		return false
	case a.Rest != nil && a.Rest.Form == rule.Named && (len(a.Operands) != len(b.Operands) || !c.operand(a.Rest, b.Rest)):
		return false
	case (a.Rest == nil || a.Indices != nil) && !slices.EqualFunc(a.Indices, b.Indices, c.operand):
		return false
	}
	operands, predicate := c.ordered(b)
	return c.operand(a.Predicate, predicate) && c.operand(a.Align, b.Align) && c.typed(a.Elem, b.Elem) && c.typed(a.Callee, b.Callee) &&
		c.annotation(a.Type, b.Type) && slices.EqualFunc(a.Operands, operands[:len(a.Operands)], c.value)
}

// ordered returns an instruction's operands and predicate, the other way round if this attempt says so.
func (c *comparison) ordered(in *rule.Instruction) ([]*rule.Operand, *rule.Operand) {
	fixed := in.Predicate != nil && in.Predicate.Form == rule.FixedPredicate
	if len(in.Operands) < 2 || !fixed && !in.Op.IsCommutative() && (in.Intrinsic == nil || !in.Intrinsic.Commutative) {
		return in.Operands, in.Predicate
	}
	if c.swapsMet++; c.swaps>>(c.swapsMet-1)&1 == 0 {
		return in.Operands, in.Predicate
	}
	operands := slices.Clone(in.Operands)
	operands[0], operands[1] = operands[1], operands[0]
	if fixed {
		return operands, &rule.Operand{Form: rule.FixedPredicate, Predicate: in.Predicate.Predicate.Swapped()}
	}
	return operands, nil
}

func (c *comparison) value(a, b *rule.Operand) bool {
	if a.Def != nil && c.bound[a.Var] == nil {
		return b.Def != nil && c.instruction(a.Def, b.Def) && c.annotation(a.Annotation, b.Annotation)
	}
	return c.typed(a, b) && c.annotation(a.Annotation, b.Annotation)
}

// annotation binds a type's name where it can. Whether the types agree is left to typesFollow.
func (c *comparison) annotation(a, b *rule.Operand) bool {
	if a != nil && a.Form == rule.Named && b != nil && b.Form == rule.Named {
		c.bound[a.Var] = b
	}
	return true
}

// typed is operand for one whose class matters.
func (c *comparison) typed(a, b *rule.Operand) bool {
	if a != nil && b != nil {
		c.classes = append(c.classes, [2]rule.Class{a.Class, b.Class})
	}
	return c.operand(a, b)
}

// operand reports whether a matches all that b does. Either is nil if it was not written.
func (c *comparison) operand(a, b *rule.Operand) bool {
	switch {
	case a == nil:
		return true
	case b == nil:
		return false
	case a.Form != rule.Named:
		return a.Form == rule.Wildcard || identical(a, b)
	case c.bound[a.Var] != nil:
		return identical(c.bound[a.Var], b) && (b.Form == rule.Named || b.Form == rule.Integer || b.Form == rule.FixedType)
	}
	c.bound[a.Var] = b
	return a.Var.Kind != native.Constant || b.Form == rule.Integer || b.Kind() == native.Constant
}

// identical reports whether two names or literals are the same.
func identical(a, b *rule.Operand) bool {
	return a.Form == b.Form && a.Var == b.Var && a.Int.Eq(b.Int) &&
		a.Keyword == b.Keyword && a.Name == b.Name && a.Type == b.Type && a.Predicate == b.Predicate
}

// typesFollow reports whether the second variant demands of its types all that the first does.
func (c *comparison) typesFollow() bool {
	image := map[rule.Class]rule.ClassInfo{}
	for _, pair := range c.classes {
		a, b := c.firstBody.Classes[pair[0]], c.secondBody.Classes[pair[1]]
		known, seen := image[a.Same]
		switch {
		case seen && known.Same != b.Same && (b.Type == nil || b.Type != known.Type):
			return false
		case a.Type != nil && a.Type != b.Type:
			return false
		case a.Boolean && !b.Boolean && (b.Type == nil || b.Type.Scalar() != ir.I1):
			return false
		}
		image[a.Same] = b
	}
	return true
}
