package learn

// This file searches for a rule's new constants and its guard: on examples first, and then
// against the prover, whose counterexamples become examples.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
)

const (
	// maxCandidates is how many expressions are tried for a hole, and maxFillings how many ways to fill them all get a guard.
	maxCandidates, maxFillings = 600, 6
	maxRefutations             = 16
	// leastTelling is the width up to which an answer must be proved, if the solver gives up beyond.
	leastTelling = 5
)

// wideWidths catch what holds only because the examples are narrow.
var wideWidths = []int{16, 32, 64}

// A problem asks for the holes and the guard of a rule.
type problem struct {
	variant *rule.Variant
	// anchor, if not nil, is an instance that the guard must allow, and in which the holes are these.
	anchor refine.Instance
	holes  []ir.Int
	// wider, if not nil, is the rule with another guard, all of whose examples the new one must allow.
	wider *rule.Variant
	// maxCost, if not 0, is the most that an answer of any use can cost.
	maxCost int
	// check asks the prover about an answer.
	check func(a answer, widths []int) Finding
}

// An answer has the text of each hole and of the guard, which is empty if none is needed.
type answer struct {
	holes []string
	guard string
	cost  int
	// widths are those at which it was proved.
	widths []int
}

// A filling has an expression for each hole.
type filling struct {
	holes        []*expression
	cost         int
	right, wrong subset
	guard        *guard
	refuted      int
}

type search struct {
	problem
	*grammar
	*pool
	conditions []*condition
	// required has the examples that the guard must allow.
	required subset
}

func (p problem) solve() (answer, bool) {
	v := newVocabulary(p.variant, p.holes != nil)
	if v == nil || len(v.holes) != len(p.holes) {
		return answer{}, false
	}
	settings, widths := v.settings(p.variant)
	s := &search{problem: p, pool: newPool()}
	if !s.gather(v, settings) {
		return answer{}, false
	}
	s.grammar = newGrammar(v, s.pool.probes())
	fillings := s.fillings()
	var unsure []answer // proved only at narrow widths
	for range maxRefutations {
		best := s.best(fillings)
		if best == nil || len(unsure) == 2 {
			break
		}
		a := s.spell(best, widths)
		if p.maxCost > 0 && a.cost > p.maxCost {
			break
		}
		found := p.check(a, widths)
		if found.Proved {
			if found = p.check(a, wideWidths); found.Proved || found.NeverApplies {
				return a, true
			} else if !found.Refuted {
				unsure = append(unsure, a)
			}
		} else if a.widths = found.Held; slices.Contains(found.Held, leastTelling) {
			unsure = append(unsure, a)
		}
		if x := v.example(found.Witness); !found.Refuted || x == nil || !s.refute(best, x) {
			fillings = slices.DeleteFunc(fillings, func(f *filling) bool { return f == best })
		}
	}
	if unsure == nil {
		return answer{}, false
	}
	return slices.MinFunc(unsure, func(a, b answer) int { return cmp.Compare(a.cost, b.cost) }), true
}

// gather fills the pool, the required examples first.
func (s *search) gather(v *vocabulary, settings []*setting) bool {
	if s.anchor != nil {
		x := v.example(s.anchor)
		if x == nil {
			return false
		}
		s.add(x)
	}
	if s.wider != nil {
		old, _ := v.settings(s.wider)
		for _, narrow := range slices.Backward(old) {
			for _, setting := range settings {
				for i := 0; i < samplesPerSetting/2 && slices.Equal(setting.widths, narrow.widths); i++ {
					if constants := narrow.matters.Sample(s.random); constants != nil {
						s.add(&example{setting.widths, constants, setting})
					}
				}
			}
		}
	}
	required := len(s.examples)
	for _, setting := range settings {
		if s.draw(setting, len(v.constants)); s.anchor != nil {
			var sorts []int
			for _, c := range v.constants {
				sorts = append(sorts, c.sort)
			}
			s.shrink(setting, slices.Concat(s.examples[0].constants, s.problem.holes), append(sorts, v.holeSorts...), len(v.constants))
		}
	}
	s.required = s.newSubset()
	for i := range required {
		s.required.add(i)
	}
	return len(s.examples) > required
}

func (s *search) newSubset() subset { return make(subset, (len(s.examples)+maxRefutations)/64+1) }

// column returns an expression's value in each example.
func (s *search) column(e *expression) []ir.Int {
	if len(e.values) == len(s.examples) {
		return e.values
	}
	var left, right []ir.Int
	if e.left != nil {
		left = s.column(e.left)
	}
	if e.right != nil {
		right = s.column(e.right)
	}
	values := make([]ir.Int, len(s.examples))
	for i, x := range s.examples {
		switch {
		case left == nil:
			values[i] = e.read(x)
		case right == nil:
			values[i] = e.combine(left[i], integer(0), x)
		default:
			values[i] = e.combine(left[i], right[i], x)
		}
	}
	if e.probed != nil && e.cost < keptCost {
		e.values = values
	}
	return values
}

// candidates returns the expressions for one hole that suit most examples, and then the cheapest that suit many.
func (s *search) candidates(hole int) (chosen []*expression) {
	type candidate struct {
		*expression
		suited int
	}
	var all []candidate
	seen, values := map[string]bool{}, make([]ir.Int, len(s.constants)+len(s.holeSorts))
	for _, e := range s.giving(s.holeSorts[hole], s.problem.holes[hole], maxCandidates) {
		suited := s.newSubset()
		for i, n := range s.column(e) {
			if x := s.examples[i]; x.setting != nil {
				copy(values, x.constants)
				if n = e.fitted(n, x.widths[s.holeSorts[hole]]); isDefined(n) {
					if values[len(s.constants)+hole] = n; x.setting.solves[hole].Holds(values) {
						suited.add(i)
					}
				}
			}
		}
		if key := fmt.Sprint(suited); !seen[key] {
			seen[key], all = true, append(all, candidate{e, suited.shared(suited)})
		}
	}
	for _, rate := range []float64{costRate, 5 * costRate} {
		worth := func(c candidate) float64 { return worthOf(c.suited+1, c.cost, rate) }
		slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(worth(b), worth(a)) })
		best := min(len(all), 3)
		for _, c := range all[:best] {
			chosen = append(chosen, c.expression)
		}
		all = all[best:]
	}
	return chosen
}

// fillings returns the ways to fill the holes that are right most often, and the cheapest.
func (s *search) fillings() []*filling {
	const mostCombinations = 250
	all := []*filling{{}}
	for hole := range s.holeSorts {
		var longer []*filling
		for _, e := range s.candidates(hole) {
			for _, f := range all {
				longer = append(longer, &filling{holes: append(slices.Clip(f.holes), e), cost: f.cost + e.cost})
			}
		}
		all = longer[:min(len(longer), mostCombinations)]
	}
	for _, f := range all {
		s.label(f)
	}
	var chosen []*filling
	for _, rate := range []float64{costRate, 5 * costRate} {
		worth := func(f *filling) float64 { return worthOf(f.right.shared(f.right), f.cost, rate) }
		slices.SortStableFunc(all, func(a, b *filling) int { return cmp.Compare(worth(b), worth(a)) })
		best := min(len(all), maxFillings/2)
		chosen, all = append(chosen, all[:best]...), all[best:]
	}
	return chosen
}

// filled returns an example's constants and then its holes, or nil if one of those is undefined.
func (s *search) filled(f *filling, x *example) []ir.Int {
	values := slices.Clone(x.constants)
	for hole, e := range f.holes {
		n := e.fitted(e.on(x), x.widths[s.holeSorts[hole]])
		if !isDefined(n) {
			return nil
		}
		values = append(values, n)
	}
	return values
}

// isDegenerate reports whether an example has 0 or -1 where the anchor has neither. Simpler rules
// see to those, and a guard that went out of its way to allow them would be hard to read.
func (s *search) isDegenerate(x *example) bool {
	isTrivial := func(n ir.Int) bool { return n.IsZero() || n.IsAllOnes() }
	for i, n := range x.constants {
		if s.anchor != nil && isTrivial(n) && !isTrivial(s.examples[0].constants[i]) {
			return true
		}
	}
	return false
}

func (s *search) label(f *filling) {
	f.right, f.wrong = s.newSubset(), s.newSubset()
	for i, x := range s.examples {
		if values := s.filled(f, x); values != nil && (x.setting == nil || x.setting.right.Holds(values)) {
			if !s.isDegenerate(x) {
				f.right.add(i)
			}
		} else if values != nil {
			f.wrong.add(i)
		}
	}
}

// listConditions evaluates the conditions that hold in every required example, and keeps one of each behaviour.
func (s *search) listConditions() {
	required, seen := s.required.shared(s.required), map[uint64]bool{}
	s.conditions = []*condition{}
	s.grammar.conditions(required > 0, func(e *expression) {
		holds, key := make(subset, len(s.required)), uint64(0)
		for i, n := range s.column(e) {
			if isDefined(n) && n.IsOne() {
				holds.add(i)
				key = (key^key>>29)*0x9e3779b97f4a7c15 + uint64(i) + 1
			}
		}
		if !seen[key] && holds.shared(s.required) == required {
			seen[key], s.conditions = true, append(s.conditions, &condition{e, holds})
		}
	})
}

// best gives the fillings their guards, and returns the one that is worth most.
func (s *search) best(fillings []*filling) (best *filling) {
	floor := math.Inf(-1)
	for _, f := range fillings {
		price := costRate * float64(f.cost+f.refuted*f.refuted)
		if f.guard == nil && worthOf(f.right.shared(f.right), 0, 0)-price > floor {
			if s.conditions == nil && f.wrong.shared(f.wrong) > 0 {
				s.listConditions()
			}
			f.guard = bestGuard(s.conditions, f.right, f.wrong, floor+price)
		}
		// A guard that allows nothing but the anchor has not freed its constants.
		if f.guard != nil && f.guard.worth()-price > floor && (f.guard.kept > 1 || s.anchor == nil) {
			best, floor = f, f.guard.worth()-price
		}
	}
	return best
}

// refute adds a counterexample. It returns false if the examples did not allow it anyway, so that nothing is learnt.
func (s *search) refute(f *filling, x *example) bool {
	i := len(s.examples)
	s.examples = append(s.examples, x)
	for _, c := range s.conditions {
		if n := c.on(x); isDefined(n) && n.IsOne() {
			c.holds.add(i)
		}
	}
	allowed := !slices.ContainsFunc(f.guard.conditions, func(c *condition) bool { return !c.holds.has(i) })
	// A filling that is refuted again and again has no short guard, and must not use up all the rounds.
	f.wrong.add(i)
	f.guard, f.refuted = nil, f.refuted+1
	return allowed
}

func (s *search) spell(f *filling, widths []int) answer {
	a := answer{cost: 1 + f.cost + f.guard.cost, widths: widths}
	for _, e := range f.holes {
		text := e.spell(s.widthTexts())
		if strings.Contains(text, "(") || e.read == nil {
			text = "$(" + text + ")"
		}
		a.holes = append(a.holes, text)
	}
	var conditions []string
	for _, c := range f.guard.conditions {
		conditions = append(conditions, c.spell(s.widthTexts()))
	}
	a.guard = strings.Join(conditions, " && ")
	return a
}
