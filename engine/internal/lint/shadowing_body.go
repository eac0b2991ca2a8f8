package lint

// This file checks, once the patterns match, that the earlier rule fires wherever the later one would:
// the later rule has all its guards, and its replacement cannot fail on its own.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// conjuncts splits each `when a && b` into two clauses.
func conjuncts(clauses []*rule.Clause) (split []*rule.Clause) {
	for _, clause := range clauses {
		if clause.Var == nil && clause.Expr().Op == rule.And {
			split = append(split, conjuncts([]*rule.Clause{{Stored: rule.Ready(clause.Expr().Args[0])}, {Stored: rule.Ready(clause.Expr().Args[1])}})...)
		} else {
			split = append(split, clause)
		}
	}
	return split
}

// clausesFollow reports whether each clause of the first variant is one of the second's.
func (c *comparison) clausesFollow() bool {
	given := conjuncts(c.secondBody.Clauses)
	for _, a := range conjuncts(c.firstBody.Clauses) {
		i := slices.IndexFunc(given, func(b *rule.Clause) bool {
			return a.Some == b.Some && (a.Var == nil) == (b.Var == nil) && c.sameExpression(a.Expr(), b.Expr())
		})
		if i < 0 {
			return false
		}
		// With other guards, the two could settle on different elements, and the first's replacement fail on its own.
		if a.Some && len(conjuncts(c.firstBody.Clauses)) != len(given) {
			return false
		}
		if a.Var != nil {
			c.bound[a.Var] = named(given[i].Var)
		}
	}
	return true
}

func (c *comparison) sameExpression(a, b *rule.Expr) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Op != b.Op || a.Kind != b.Kind || a.Entry != b.Entry:
		return false
	case a.Op == rule.Variable:
		return c.sameName(a.Var, b.Var)
	case a.Op == rule.Literal:
		return a.Bool == b.Bool && a.Int == b.Int && a.Constant.Eq(b.Constant) && a.Text == b.Text &&
			a.Type == b.Type && a.Predicate == b.Predicate && a.Flag == b.Flag
	case a.Var != nil:
		c.bound[a.Var] = named(b.Var)
	}
	return slices.EqualFunc(a.Args, b.Args, c.sameExpression)
}

func (c *comparison) sameName(a, b *rule.Var) bool { return c.bound[a] != nil && c.bound[a].Var == b }

// sameReplacement reports whether the two are one text under other names, so that they fail together.
func (c *comparison) sameReplacement() bool {
	paired := c.classes
	same := slices.EqualFunc(c.firstBody.Steps, c.secondBody.Steps, c.sameStep)
	if !same {
		c.classes = paired // typesFollow must not see the pairs of a failed attempt
	}
	return same
}

func (c *comparison) sameStep(a, b *rule.Step) bool {
	same := a.Action == b.Action && (a.Result == c.firstBody.Result) == (b.Result == c.secondBody.Result) &&
		c.sameExpression(a.When, b.When) && c.sameOperand(a.Alias, b.Alias) &&
		slices.EqualFunc(a.Arguments, b.Arguments, c.sameOperand) && c.sameInstruction(a.Instruction, b.Instruction)
	if a.Result != nil {
		c.bound[a.Result], c.classes = named(b.Result), append(c.classes, [2]rule.Class{a.Class, b.Class})
	}
	return same
}

func (c *comparison) sameInstruction(a, b *rule.Instruction) bool {
	if a == nil || b == nil {
		return a == b
	}
	parts := func(in *rule.Instruction) []*rule.Operand {
		return slices.Concat([]*rule.Operand{in.Predicate, in.Type, in.Elem, in.Callee, in.Rest, in.Align}, in.Operands, in.Indices)
	}
	return a.Op == b.Op && a.Intrinsic == b.Intrinsic && a.Atomic == b.Atomic && a.Ordering == b.Ordering &&
		slices.EqualFunc(parts(a), parts(b), c.sameOperand) &&
		slices.EqualFunc(a.FlagsIf, b.FlagsIf, func(x, y rule.ConditionalFlag) bool { return c.sameExpression(x.Condition, y.Condition) }) &&
		slices.EqualFunc(a.Metadata, b.Metadata, func(x, y rule.Attachment) bool { return x.Kind == y.Kind && c.sameOperand(x.Value, y.Value) })
}

func (c *comparison) sameOperand(a, b *rule.Operand) bool {
	if a == nil || b == nil {
		return a == b
	}
	c.classes = append(c.classes, [2]rule.Class{a.Class, b.Class})
	switch {
	case a.Form != b.Form || !c.sameOperand(a.Annotation, b.Annotation):
		return false
	case a.Form == rule.Named:
		return c.sameName(a.Var, b.Var)
	case a.Form == rule.Computed:
		return c.sameExpression(a.Expr, b.Expr)
	}
	return identical(a, b)
}

// replacementCannotFail reports whether the first variant's replacement is so
// plain that it is well typed and defined whenever its pattern matches.
func (c *comparison) replacementCannotFail() bool {
	for _, in := range c.first.Pattern {
		if in.Op == ir.OpPhi || in.Any {
			return false // an operand need not dominate the root
		}
	}
	return !slices.ContainsFunc(c.firstBody.Steps, func(step *rule.Step) bool {
		return step.Action != nil || step.When != nil || step.Instruction != nil && !c.isWellTyped(step) ||
			slices.ContainsFunc(step.Values(), func(o *rule.Operand) bool { return !c.isDefined(o) })
	})
}

func (c *comparison) leader(class rule.Class) rule.Class { return c.firstBody.Classes[class].Same }

func (c *comparison) isWellTyped(step *rule.Step) bool {
	in, root := step.Instruction, c.first.Root()
	switch {
	case len(in.FlagsIf) > 0 || len(in.Metadata) > 0:
		return false
	case in.Op == ir.OpICmp:
		return step.Result == c.firstBody.Result && root.Op == ir.OpICmp && root.Rest == nil &&
			in.Predicate.Form != rule.Computed && c.leader(in.Operands[0].Class) == c.leader(root.Operands[0].Class)
	}
	return isIntegerArithmetic(in.Op) && c.isInteger(in.Class)
}

func isIntegerArithmetic(op ir.Op) bool { return ir.OpAdd <= op && op <= ir.OpXor }

// isInteger reports whether the pattern makes the class an integer type or a vector of one.
func (c *comparison) isInteger(class rule.Class) bool {
	return slices.ContainsFunc(c.first.Pattern, func(in *rule.Instruction) bool {
		return c.leader(in.Class) == c.leader(class) && (isIntegerArithmetic(in.Op) || in.Op == ir.OpICmp)
	})
}

func (c *comparison) isDefined(o *rule.Operand) bool {
	switch o.Form {
	case rule.Named:
		isLet := slices.ContainsFunc(c.firstBody.Clauses, func(clause *rule.Clause) bool { return clause.Var == o.Var })
		return !isLet && (o.Var.Kind == native.Value || o.Var.Kind == native.Constant)
	case rule.Integer:
		n, small := o.Int.Int64()
		return small && -1 <= n && n <= 1 && c.isInteger(o.Class)
	case rule.Computed:
		return c.isTotal(o.Expr, o.Class)
	}
	return o.Form == rule.Keyword && o.Keyword != ir.OpNull && c.isInteger(o.Class)
}

// totalFunctions are defined on all constants of one width.
var totalFunctions = []string{"+", "-", "*", "bitand", "bitor", "bitxor", "bitnot", "umin", "umax", "smin", "smax"}

// isTotal reports whether an expression always gives a constant of the class.
func (c *comparison) isTotal(n *rule.Expr, class rule.Class) bool {
	switch {
	case n.Kind != native.Constant:
		return false
	case n.Op == rule.Call:
		return slices.Contains(totalFunctions, n.Entry.Name) &&
			!slices.ContainsFunc(n.Args, func(arg *rule.Expr) bool { return !c.isTotal(arg, class) })
	}
	return n.Op == rule.Variable && slices.ContainsFunc(c.first.Pattern, func(in *rule.Instruction) bool {
		return slices.ContainsFunc(in.Operands, func(o *rule.Operand) bool { return o.Var == n.Var && c.leader(o.Class) == c.leader(class) })
	})
}
