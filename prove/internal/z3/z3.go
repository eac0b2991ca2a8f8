// Package z3 asks a z3 process whether a term can hold.
package z3

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// An Answer says whether a term can hold.
type Answer uint8

// The answers.
const (
	Unknown Answer = iota
	Unsatisfiable
	Satisfiable
)

const (
	// Without a tactic, z3 answers between push and pop with a far weaker solver.
	quantifierFree = "qfbv"
	floatingPoint  = "(then simplify fpa2bv simplify ackermannize_bv qfbv)"
	integers       = "(then simplify propagate-values solve-eqs smt)"
	// z3's newer solver for arithmetic can go on for minutes without counting a step.
	linearIntegers = "(then simplify propagate-values solve-eqs (using-params smt :arith.solver 2))"
	quantified     = "(then simplify smt)"
)

// Forget keeps earlier questions from affecting the effort that later ones take.
// It costs as much as several easy questions.
func (s *Session) Forget() { s.tidy = "(reset)" }

// Check looks for values that make goal hold whatever the universal variables
// are. Effort is in z3's resource units, which do not depend on the machine's speed.
func (s *Session) Check(goal *term.Term, universal []*term.Term, effort int) (Answer, term.Model, error) {
	assertion, declared := term.Assertion(goal, universal)
	tactic := quantifierFree
	if len(universal) > 0 {
		tactic = quantified
	} else if slices.ContainsFunc(term.Reachable(goal), (*term.Term).IsFloat) {
		tactic = floatingPoint
	}
	answer, err := s.check(assertion, tactic, effort, patienceFor(effort))
	if answer != Satisfiable {
		return answer, nil, err
	}
	model, err := s.model(declared)
	return answer, model, err
}

// RuleOut reports whether reasoning on unbounded integers shows that the goal cannot hold.
func (s *Session) RuleOut(goal *term.Term, signed, linear bool, effort int) (bool, error) {
	tactic := integers
	if linear {
		tactic = linearIntegers
	}
	answer, err := s.check(term.IntegerAssertion(goal, signed, linear), tactic, effort, ticksForAlgebra+patienceFor(effort)-ticksPerQuestion)
	return answer == Unsatisfiable, err
}

func (s *Session) check(assertion, tactic string, effort, patience int) (Answer, error) {
	reply, err := s.ask(fmt.Sprintf("%s(push)\n%s(set-option :rlimit %d)\n(check-sat-using %s)\n(set-option :rlimit 0)\n",
		s.tidy, assertion, effort, tactic), patience)
	s.tidy = "(pop)"
	switch {
	case err != nil:
		return Unknown, err
	case reply == "unsat":
		return Unsatisfiable, nil
	case reply == "sat":
		return Satisfiable, nil
	case reply == "unknown" || strings.Contains(reply, "resource limit") || strings.Contains(reply, "canceled"):
		return Unknown, nil
	}
	return Unknown, fmt.Errorf("z3 answered %q", reply)
}

var valuePattern = lazyregexp.New(`#[xb][0-9a-f]+|true|false`)

func (s *Session) model(variables []*term.Term) (term.Model, error) {
	var question strings.Builder
	for _, v := range variables {
		fmt.Fprintf(&question, "(get-value (%s))\n", v.Symbol())
	}
	reply, err := s.ask(question.String(), patienceFor(0))
	if err != nil {
		return nil, err
	}
	values := valuePattern().FindAllString(reply, -1)
	if len(values) != len(variables) {
		return nil, fmt.Errorf("z3 gave the model %q", reply)
	}
	model, asGo := term.Model{}, strings.NewReplacer("#", "0", "true", "1", "false", "0")
	for i, v := range variables {
		n, ok := new(big.Int).SetString(asGo.Replace(values[i]), 0)
		if !ok {
			return nil, fmt.Errorf("z3 gave the value %q", values[i])
		}
		model[v] = ir.IntFromBig(v.Bits(), n)
	}
	return model, nil
}
