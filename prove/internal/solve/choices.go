package solve

// This file finds inputs for which a term holds whatever an adversary chooses. It assumes
// some choices, finds inputs that beat those, looks for a choice that beats the inputs, and goes round again.
// Choices are guessed as terms rather than as numbers, so that one round answers for many inputs.

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxExpansion is the most combinations of choices that are all assumed from the start.
	maxExpansion = 16
	// Rounds end at maxRounds, or when their sizes in terms add up to maxRoundTerms.
	maxRounds, maxRoundTerms = 48, 60_000
)

// A Choice is a variable that the adversary sets.
type Choice struct {
	Var *term.Term
	// Guesses has the likeliest first. They may mention earlier Choices.
	Guesses []*term.Term
	// Complete is set if it has no other options.
	Complete bool
}

// A Question asks for inputs that meet the conditions for all choices.
type Question struct {
	*term.Builder
	Conditions []*term.Term
	Choices    []Choice
	// Witnesses are variables that may be set after the choices are known.
	Witnesses []*term.Term
	// Laws returns what may be assumed of the terms in a goal: what is cheap, or all.
	Laws func(goal *term.Term, all bool) *term.Term

	copies int
}

// A condition is one of a Question's, with the choices in it and the copies of its witnesses so far.
type condition struct {
	*term.Term
	choices   []Choice
	witnesses []map[*term.Term]*term.Term
}

// instance returns the condition with the given choices, and witnesses of its own.
func (q *Question) instance(c *condition, chosen map[*term.Term]*term.Term) *term.Term {
	own := map[*term.Term]*term.Term{}
	for _, w := range q.Witnesses {
		if own[w] = w; len(c.witnesses) > 0 {
			q.copies++
			own[w] = q.Var(fmt.Sprint(w.Name, "#", q.copies), w.Width)
		}
	}
	c.witnesses = append(c.witnesses, own)
	var resolve func(*term.Term) *term.Term
	resolve = q.Rewriter(func(t *term.Term) *term.Term { return resolve(chosen[t]) })
	return q.Rewriter(func(t *term.Term) *term.Term { return cmp.Or(own[t], resolve(chosen[t])) })(c.Term)
}

// start returns what is assumed at first, and the conditions for which that is not everything.
func (q *Question) start() (goal *term.Term, open []*condition) {
	goal = q.True
	for _, t := range q.Conditions {
		terms := term.Reachable(t)
		c, combinations := &condition{Term: t}, 1
		for _, choice := range q.Choices {
			if _, found := slices.BinarySearchFunc(terms, choice.Var.ID, func(t *term.Term, id int) int { return t.ID - id }); found {
				c.choices = append(c.choices, choice)
				if combinations = min(combinations*len(choice.Guesses), maxExpansion+1); !choice.Complete {
					combinations = maxExpansion + 1
				}
			}
		}
		if combinations > maxExpansion || combinations > 1 && len(terms) > maxRoundTerms/maxRounds {
			combinations, open = 1, append(open, c)
		}
		for n := range combinations {
			chosen := map[*term.Term]*term.Term{}
			for _, choice := range c.choices {
				chosen[choice.Var], n = choice.Guesses[n%len(choice.Guesses)], n/len(choice.Guesses)
			}
			goal = q.And(goal, q.instance(c, chosen))
		}
	}
	return goal, open
}

// Answer answers a question. The values that it finds have each choice at its first guess.
func (s *Solver) Answer(q *Question) Outcome {
	goal, open := q.start()
	share := 1
	if s.brief {
		share = 8
	}
	for round, spent := 0, 0; round < maxRounds/share && spent < maxRoundTerms/share; round++ {
		found := s.lawfully(q, goal)
		if found.Answer != Satisfiable {
			return found
		}
		before := goal
		for _, c := range open {
			switch chosen, answer := s.rebut(q, c, found.Values); answer {
			case Unknown:
				return Outcome{}
			case Satisfiable:
				goal = q.And(goal, q.instance(c, chosen))
				spent += len(term.Reachable(goal))
			}
		}
		if goal == before {
			for _, choice := range q.Choices {
				found.Values.Set(choice.Var, found.Values.Value(choice.Guesses[0]))
			}
			if slices.ContainsFunc(q.Conditions, func(t *term.Term) bool { return !found.Values.Holds(t) }) {
				return Outcome{}
			}
			return found
		}
	}
	return s.quantify(q)
}

func (s *Solver) lawfully(q *Question, goal *term.Term) Outcome {
	plain := q.Propagate(goal)
	if plain.IsFalse() {
		return Outcome{Answer: Unsatisfiable}
	}
	found := s.Satisfy(q.Builder, q.And(plain, q.Laws(plain, false)))
	if found.Answer == Satisfiable {
		if all := q.Laws(goal, true); !found.Values.Holds(all) {
			return s.Satisfy(q.Builder, q.And(plain, all))
		}
	}
	return found
}

// A menu lets a variable select among some guesses.
type menu struct {
	selector *term.Term
	guesses  []*term.Term
}

func (q *Question) selection(choice Choice, options []*term.Term) (selector, selected *term.Term) {
	selector = q.Var(fmt.Sprint("#select", choice.Var.ID), max(bits.Len(uint(len(options)-1)), 1))
	selected = options[0]
	for i, option := range options[1:] {
		selected = q.If(q.Is(selector, i+1), option, selected)
	}
	return selector, selected
}

// rebut looks for choices that make a condition fail on some inputs: among the guesses, and then among all numbers.
func (s *Solver) rebut(q *Question, c *condition, inputs *term.Valuation) (chosen map[*term.Term]*term.Term, answer Answer) {
	for _, guessing := range []bool{true, false} {
		with, menus := map[*term.Term]*term.Term{}, map[*term.Term]menu{}
		evaluate := inputs.Except(with)
		for _, choice := range c.choices {
			if !guessing && !choice.Complete {
				with[choice.Var] = choice.Var
				continue
			}
			var m menu
			var options []*term.Term
			for _, guess := range choice.Guesses {
				if option := evaluate(guess); !slices.Contains(options, option) {
					options, m.guesses = append(options, option), append(m.guesses, guess)
				}
			}
			m.selector, with[choice.Var] = q.selection(choice, options)
			menus[choice.Var] = m
		}
		fails := q.True
		for i, witnesses := range c.witnesses {
			if i == 0 || len(witnesses) > 0 {
				fails = q.And(fails, q.Not(evaluate(q.Substitute(c.Term, witnesses))))
			}
		}
		found := s.Satisfy(q.Builder, fails)
		if answer = found.Answer; answer == Satisfiable {
			chosen = map[*term.Term]*term.Term{}
			for _, choice := range c.choices {
				chosen[choice.Var] = found.Values.Constant(choice.Var)
				if m, listed := menus[choice.Var]; listed {
					chosen[choice.Var] = m.at(found.Values.Value(m.selector))
				}
			}
			return chosen, answer
		}
		if len(menus) > 0 && !slices.ContainsFunc(c.choices, func(c Choice) bool { return !c.Complete }) {
			break
		}
	}
	return nil, answer
}

func (m menu) at(selected ir.Int) *term.Term {
	if i, _ := selected.Uint64(); i < uint64(len(m.guesses)) {
		return m.guesses[i]
	}
	return m.guesses[0]
}

// quantify leaves the choices to z3, which can sometimes show that no input beats them all.
func (s *Solver) quantify(q *Question) Outcome {
	var universal []*term.Term
	with := map[*term.Term]*term.Term{}
	for _, choice := range q.Choices {
		v := choice.Var
		if choice.Complete {
			v, with[choice.Var] = q.selection(choice, choice.Guesses)
		}
		universal = append(universal, v)
	}
	goal := q.Substitute(q.And(q.Conditions...), with)
	if len(q.Witnesses) == 0 && !slices.ContainsFunc(term.Reachable(goal), func(t *term.Term) bool { return t.Op >= term.Call }) {
		if s.ask(goal, universal, briefShare/4).answer == Unsatisfiable {
			return Outcome{Answer: Unsatisfiable}
		}
	}
	return Outcome{}
}
