package compiler

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
)

// This file reads the lines of a replacement that run an action.

// action matches a line against the forms of an action's overloads.
func (c *checker) action(step *rule.Step, s *dsl.Statement) {
	name := s.Action.Name.Value
	overloads := c.unit.table.Lookup(native.ActionRole, name)
	if at := c.source.At(s.Action.Name); overloads == nil && s.Result != "" && s.Action.Parts == nil {
		c.failWord(at, name)
	} else if overloads == nil {
		fail(at, "unknown opcode or action %s%s", name, spelling.DidYouMean(name, append(c.unit.table.Names(native.ActionRole), dsl.Opcodes()...)))
	}
	words, operands := []string{name}, []dsl.ActionPart{}
	for _, part := range s.Action.Parts {
		if words = append(words, cmp.Or(part.Separator, "_")); part.Separator == "" {
			operands = append(operands, part)
		}
	}
	var forms []string
	fitting := slices.DeleteFunc(slices.Clone(overloads), func(e *native.Entry) bool {
		forms = append(forms, e.Form)
		return !slices.Equal(formWords(e.Form), words)
	})
	if len(fitting) == 0 {
		fail(step.At, "write %s; an operand is a name with %% or in upper case, a literal or a $(...)", strings.Join(forms, ", or "))
	}
	if c.arguments += len(operands); c.arguments > native.MaxArguments {
		fail(step.At, "the actions of one rule may have at most %d operands", native.MaxArguments)
	}
	kinds := make([]native.Kind, len(operands))
	for i, part := range operands {
		argument, kind := c.argument(part, native.KindOf(fitting[0].Params[i]))
		step.Arguments, kinds[i] = append(step.Arguments, argument), kind
	}
	if step.Action = c.unit.table.Find(native.ActionRole, name, kinds...); !slices.Contains(fitting, step.Action) {
		fail(step.At, "%s", guard.Mismatch(fitting, kinds))
	}
	c.constrainAction(step)
}

func formWords(form string) []string {
	words := strings.Fields(strings.ReplaceAll(form, ",", " , "))
	for i, word := range words {
		if spelling.IsUpper(word) {
			words[i] = "_"
		}
	}
	return words
}

// argument reads an action's operand. A number is a value where the action wants one.
func (c *checker) argument(part dsl.ActionPart, wanted native.Kind) (*rule.Operand, native.Kind) {
	v := part.Value
	if v == nil {
		return c.typeOperand(part.Type), native.Type
	}
	if v.Computed || v.Local != "" || v.Name != "" || v.Rest != "" {
		kind := c.kindOf(v, wanted == native.Value)
		if wanted != native.Value || kind != native.Constant && kind != native.Int && kind != native.Bool && kind != native.Float && kind != native.Decimal {
			return c.variable(v, ""), kind
		}
	}
	switch {
	case v.Number != "" && wanted == native.Int:
		return c.integer(v), native.Int
	case wanted == native.Bool && (v.Constant == "true" || v.Constant == "false"):
		operand := c.newOperand(v.Node, rule.Computed)
		operand.Expr = &rule.Expr{Kind: native.Bool, Bool: v.Constant == "true"}
		return operand, native.Bool
	}
	return c.value(v), native.Value
}

// kindOf returns the kind of a name or a $(...).
func (c *checker) kindOf(v *dsl.Value, inOperand bool) native.Kind {
	if v.Computed {
		return c.check(c.inside(v), inOperand).Kind
	}
	return c.variable(v, "").Kind()
}

// typesLast reports whether the step's action says which type a literal has. It cannot look at a value that is not made yet.
func (c *checker) typesLast(step *rule.Step) bool {
	return step.Action != nil && step.Action.LastType != nil && !c.isNew(step.FirstValue())
}

// constrainAction types the action's result, and gives a bare number the type of the action's first value that has one.
func (c *checker) constrainAction(step *rule.Step) {
	step.Class = c.newClass()
	values := step.Values()
	for _, operand := range values {
		if c.needsType(operand) && !c.typesLast(step) {
			typed := max(slices.IndexFunc(values, func(o *rule.Operand) bool { return !c.needsType(o) }), 0)
			c.unify(values[typed].Class, operand.Class, operand.At)
		}
	}
	if source := step.TypeSource(); source != nil && step.Action.GivesValue() {
		c.unify(step.Class, source.Class, source.At)
	}
}
