package rule

// This file finds the instructions of the pattern that the replacement reuses.
// They lose the poison flags that the pattern tolerated but did not list.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
)

// substitutions are the actions that give their last operand new uses.
var substitutions = []string{"replace", "set_operand"}

// reuse follows names back to the instructions of the pattern that they may stand for.
type reuse struct {
	pattern map[*guard.Var]*Instruction // but for those that are kept
	lets    map[*guard.Var]*guard.Node
	reached map[*guard.Var]bool
}

func (c *checker) weaken(body *Body, kept []*Instruction) {
	root := c.result.Root()
	r := reuse{map[*guard.Var]*Instruction{}, map[*guard.Var]*guard.Node{}, map[*guard.Var]bool{}}
	for _, in := range c.result.Pattern {
		if !slices.Contains(kept, in) {
			r.pattern[in.Result] = in
		}
	}
	for _, clause := range body.Clauses {
		r.lets[clause.Var] = clause.Expr
	}
	for _, step := range body.Steps {
		for _, o := range step.usedValues() {
			if o.Def == root && body.Result != nil {
				fail(o.At, "%s is the root, which this replacement removes", o.At.Text())
			}
			r.operand(o)
		}
	}
	for _, in := range c.result.Pattern {
		if r.reached[in.Result] && r.pattern[in.Result] != nil && in != root {
			body.Weakened = append(body.Weakened, in)
		}
	}
}

// usedValues returns the operands that get new uses from the step.
func (s *Step) usedValues() []*Operand {
	switch {
	case s.Action == nil || s.Action.GivesValue():
		return s.Values()
	case slices.Contains(substitutions, s.Action.Name):
		return s.Arguments[len(s.Arguments)-1:]
	}
	return nil
}

func (r reuse) operand(o *Operand) {
	switch o.Form {
	case Named:
		r.name(o.Var)
	case Computed:
		r.expression(o.Expr)
	}
}

func (r reuse) name(v *guard.Var) {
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
func (r reuse) expression(n *guard.Node) {
	if n.Kind != native.Value && n.Kind != native.Value.List() {
		return
	}
	passed := n.Args
	switch n.Op {
	case guard.Call:
		return
	case guard.Variable:
		r.name(n.Var)
	case guard.Let, guard.Map:
		r.lets[n.Var], passed = n.Args[0], n.Args[1:]
	}
	for _, arg := range passed {
		r.expression(arg)
	}
}
