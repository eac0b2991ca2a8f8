package compiler

// This file finds the instructions of the pattern that the replacement reuses.
// They lose the poison flags that the pattern tolerated but did not list.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// substitutions are the actions that give their last operand new uses.
var substitutions = []string{"replace", "set_operand"}

// reuse follows names back to the instructions of the pattern that they may stand for.
type reuse struct {
	pattern map[*rule.Var]*rule.Instruction // but for those that are kept
	lets    map[*rule.Var]*rule.Expr
	reached map[*rule.Var]bool
}

func (c *checker) weaken(body *rule.Body, kept []*rule.Instruction) {
	root := c.result.Root()
	r := reuse{map[*rule.Var]*rule.Instruction{}, map[*rule.Var]*rule.Expr{}, map[*rule.Var]bool{}}
	matched := slices.Clone(c.result.Pattern)
	for _, clause := range body.Clauses {
		if clause.Match != nil && c.bindingOf(&rule.Operand{Var: clause.Match.Result}).def == clause.Match {
			matched = append(matched, clause.Match)
		}
	}
	for _, in := range matched {
		if !slices.Contains(kept, in) {
			r.pattern[in.Result] = in
		}
	}
	for _, clause := range body.Clauses {
		r.lets[clause.Var] = clause.Expr()
	}
	for _, step := range body.Steps {
		for _, o := range usedValues(step) {
			if o.Def == root && body.Result != nil {
				fail(o.At, "%s is the root, which this replacement removes", o.At.Text())
			}
			r.operand(o)
		}
		for _, label := range step.Targets() {
			if label.If != nil {
				r.operand(label.If)
			}
		}
	}
	for _, in := range matched {
		if r.reached[in.Result] && r.pattern[in.Result] != nil && in != root {
			body.Weakened = append(body.Weakened, in)
		}
	}
}

// usedValues returns the operands that get new uses from the step.
func usedValues(s *rule.Step) []*rule.Operand {
	switch {
	case s.Action == nil || s.Action.GivesValue():
		return s.Values()
	case slices.Contains(substitutions, s.Action.Name):
		return s.Arguments[len(s.Arguments)-1:]
	}
	return nil
}

func (r reuse) operand(o *rule.Operand) {
	switch o.Form {
	case rule.Named:
		r.name(o.Var)
	case rule.Computed:
		r.expression(o.Expr)
	}
}

func (r reuse) name(v *rule.Var) {
	if r.reached[v] {
		return
	}
	r.reached[v] = true
	if in := r.pattern[v]; in != nil {
		for _, o := range in.Operands {
			r.operand(o)
		}
	} else if value := r.lets[v]; value != nil {
		r.expression(value)
	}
}

// expression follows the forms that pass a value on. What a guard function
// returns is a value of the program like any other, with the flags that it has.
func (r reuse) expression(n *rule.Expr) {
	if n.Kind != native.Value && n.Kind != native.Value.List() {
		return
	}
	passed := n.Args
	switch n.Op {
	case rule.Call:
		return
	case rule.Variable:
		r.name(n.Var)
	case rule.Let, rule.Map:
		r.lets[n.Var], passed = n.Args[0], n.Args[1:]
	}
	for _, arg := range passed {
		r.expression(arg)
	}
}
