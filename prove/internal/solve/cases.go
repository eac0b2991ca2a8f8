package solve

// This file cuts down what z3 finds hard: products, quotients and shifts by unknown amounts.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/z3"
)

// Operations up to this width are left to z3 whole.
const easyWidth = 6

// operations lists the wide operations of one kind.
func operations(goal *term.Term, wanted func(*term.Term) bool) []*term.Term {
	return slices.DeleteFunc(term.Reachable(goal), func(t *term.Term) bool { return t.Width <= easyWidth || !wanted(t) })
}

func isProductOrQuotient(t *term.Term) bool { return term.Mul <= t.Op && t.Op <= term.SRem }

func isVariableShift(t *term.Term) bool {
	return term.Shl <= t.Op && t.Op <= term.AShr && t.Args[1].Op != term.Const
}

const (
	// maxCaseInputs is the most inputs for which it is asked whether they have few values.
	maxCaseInputs = 6
	// One problem may take so many cases, and so many questions to z3, for each unit of effort.
	casesPerEffort, questionsPerEffort = 8000, 100
	// A variable that is compared with so many constants is taken for a predicate.
	predicateTests = 5
	// maxSplitTerms is the size of the largest goal that is split.
	maxSplitTerms = 4000
	// Algebra may fail on so many cases of a goal in a row.
	algebraCredit = 5
)

// A splitter takes one goal apart.
type splitter struct {
	*Solver
	*term.Builder
	// credit is how many more times algebra may fail. The cases of one goal are much alike.
	credit int
}

func (s *Solver) solveByCases(b *term.Builder, goal *term.Term) finding {
	if len(term.Reachable(goal)) > maxSplitTerms {
		return finding{}
	}
	return (&splitter{s, b, algebraCredit}).split(goal, true)
}

func (s *splitter) question(goal *term.Term) finding {
	if found := draw(goal, smallDiagram); found.answer != Unknown || s.outOfQuestions() {
		return found
	}
	s.questions++
	return s.ask(goal, nil, 1)
}

func (s *splitter) outOfQuestions() bool { return s.questions >= s.effort*questionsPerEffort }

// split decides a goal, or one case of it. The whole has been put to z3 already.
func (s *splitter) split(goal *term.Term, whole bool) (found finding) {
	if s.cases++; s.cases > s.effort*casesPerEffort || s.Err() != nil {
		return found
	}
	if goal.IsFalse() {
		return impossible
	}
	if goal = s.Propagate(goal); goal.IsFalse() {
		return impossible
	}
	products, shifts := operations(goal, isProductOrQuotient), operations(goal, isVariableShift)
	if len(products) > 0 {
		goal = s.CancelPolynomials(goal)
	}
	if p := predicateIn(goal); p != nil {
		return s.each(goal, p, count(p.Width, 1<<p.Width))
	}
	if !whole && len(products)+len(shifts) == 0 {
		if found = draw(goal, 10*smallDiagram); found.answer != Unknown {
			return found
		}
	}
	if len(products) > 0 && (s.ruleOutByAlgebra(goal) || s.question(s.loosened(goal, products)).answer == Unsatisfiable) {
		return impossible
	}
	for _, shift := range shifts {
		// Past the width, a shift is mostly poison.
		if amount := variableIn(shift.Args[1]); amount != nil && amount.Width > easyWidth {
			limit := s.Int(amount.Width, shift.Width)
			if s.question(s.Propagate(s.And(s.Not(s.Apply(term.ULT, amount, limit)), s.loosened(goal, products)))).answer == Unsatisfiable {
				return s.each(goal, amount, count(amount.Width, shift.Width))
			}
		}
	}
	if input, values := s.specialInput(goal, products, shifts); input != nil {
		return s.each(goal, input, values)
	}
	if len(products)+len(shifts) == 0 && s.ruleOutByAlgebra(goal) {
		return impossible
	}
	if !whole {
		if found = s.question(goal); found.answer != Unknown {
			return found
		}
	}
	if len(shifts) > 0 && len(products) == 0 {
		return s.byAmount(goal, shifts[0])
	}
	return found
}

func count(width, limit int) (values []ir.Int) {
	for n := range limit {
		values = append(values, ir.NewInt(width, int64(n)))
	}
	return values
}

// each tries every value that an input can have.
func (s *splitter) each(goal, input *term.Term, values []ir.Int) finding {
	for _, v := range values {
		// Much of the work takes time in proportion to all that a builder has made.
		outer := s.Builder
		s.Builder = term.NewBuilder()
		found := s.split(s.Import(goal, input, v), false)
		if s.Builder = outer; found.answer == Satisfiable {
			model := term.Model{input: v}
			for variable, value := range found.model {
				model[outer.Var(variable.Name, variable.Width)] = value
			}
			found.model = model
		}
		if found.answer != Unsatisfiable {
			return found
		}
	}
	return impossible
}

// byAmount tries each amount of a shift, where that is computed.
func (s *splitter) byAmount(goal, shift *term.Term) finding {
	amount := shift.Args[1]
	for n := range shift.Width + 1 {
		known := s.Int(amount.Width, n)
		condition := s.Eq(amount, known)
		if n == shift.Width {
			condition = s.AtMost(known, amount)
		}
		var rewrite func(*term.Term) *term.Term
		rewrite = s.Rewriter(func(t *term.Term) *term.Term {
			if isVariableShift(t) && t.Args[1] == amount {
				return s.Apply(t.Op, rewrite(t.Args[0]), known)
			}
			return nil
		})
		if found := s.split(s.And(condition, rewrite(goal)), false); found.answer != Unsatisfiable {
			return found
		}
	}
	return impossible
}

// variableIn returns the variable that a term is, perhaps extended, or nil.
func variableIn(t *term.Term) *term.Term {
	if t.Op == term.Concat && t.Args[0].IsFalse() {
		t = t.Args[1]
	}
	if t.Op != term.Var {
		return nil
	}
	return t
}

func predicateIn(goal *term.Term) *term.Term {
	tests := map[*term.Term]int{}
	for _, t := range term.Reachable(goal) {
		if v := t.Args[0]; t.Op == term.Eq && t.Args[1].Op == term.Const && v.Op == term.Var && v.Width < term.PredicateWidth {
			if tests[v]++; tests[v] == predicateTests {
				return v
			}
		}
	}
	return nil
}

// loosened returns the goal with some operations as unknown functions. It holds wherever the goal does.
func (s *splitter) loosened(goal *term.Term, hard []*term.Term) *term.Term {
	var rewrite func(*term.Term) *term.Term
	rewrite = s.Rewriter(func(t *term.Term) *term.Term {
		if !slices.Contains(hard, t) {
			return nil
		}
		return s.Call(fmt.Sprint("#operation", t.Op, " ", t.Width), t.Width, rewrite(t.Args[0]), rewrite(t.Args[1]))
	})
	plain, _ := s.Eliminate(rewrite(goal))
	return cmp.Or(plain, goal)
}

// specialInput returns an input of a hard operation that can only be a power of two or the like.
func (s *splitter) specialInput(goal *term.Term, products, shifts []*term.Term) (*term.Term, []ir.Int) {
	var inputs []*term.Term
	for _, operation := range slices.Concat(products, shifts) {
		if isVariableShift(operation) {
			operation = operation.Args[1]
		}
		for _, v := range term.Compile(operation).Vars {
			if v.Width > easyWidth && !slices.Contains(inputs, v) && len(inputs) < maxCaseInputs {
				inputs = append(inputs, v)
			}
		}
	}
	loose := s.loosened(goal, slices.Concat(products, shifts))
	for _, input := range inputs {
		// Samples are much the cheaper way to show that it can be something else.
		values, elsewhere := specialValues(input.Width), loose
		for _, v := range values {
			elsewhere = s.And(elsewhere, s.Differ(input, s.Const(v)))
		}
		if test(elsewhere, budget{samples: 32}).answer == Unknown && s.question(elsewhere).answer == Unsatisfiable {
			return input, values
		}
	}
	return nil, nil
}

// ruleOutByAlgebra tries the goal on unbounded integers, with the reading of its numbers that it seems to mean.
func (s *splitter) ruleOutByAlgebra(goal *term.Term) (ruledOut bool) {
	if s.credit--; s.credit < 0 || s.algebraHung {
		return false
	}
	signed := len(operations(goal, func(t *term.Term) bool {
		return t.Op == term.SDiv || t.Op == term.SRem || t.Op == term.AShr || t.Op == term.SExt
	})) > 0
	for _, linear := range []bool{true, false} {
		if !ruledOut && !s.outOfQuestions() && (linear || len(operations(goal, isProductOrQuotient)) > 0) && s.start() {
			s.questions++
			ruledOut, s.err = s.session.RuleOut(goal, signed, linear, s.effort*effortUnit/briefShare)
		}
		if errors.Is(s.err, z3.ErrHung) { // Work on huge numbers does not count against z3's limit.
			s.session.Close()
			s.session, s.err, s.algebraHung = nil, nil, true
			return false
		}
	}
	if ruledOut {
		s.credit = algebraCredit
	}
	return ruledOut
}

// specialValues lists the shift amounts, and the powers of two with their neighbours and negations.
func specialValues(width int) (values []ir.Int) {
	one := ir.NewInt(width, 1)
	for n := range width {
		power := one.Shl(n)
		for _, v := range []ir.Int{ir.NewInt(width, int64(n)), power, power.Neg(), power.Sub(one), power.Add(one)} {
			if !slices.ContainsFunc(values, v.Eq) {
				values = append(values, v)
			}
		}
	}
	return values
}
