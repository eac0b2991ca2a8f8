package symbolic

// This file asks the one question: can the target do something that the source cannot?

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/solve"
)

// A difference is one way in which the target can fail to refine the source.
type difference struct {
	when     *term.Term
	describe func(*Story) string
}

// A Comparison is the question about two finished runs.
type Comparison struct {
	*World
	differences []difference
	results     []Lane
	probes      []*term.Term
	picks       []*term.Term // what the target reads of inputs that are undef
	// Before and After are the results of the runs that return.
	Before, After *Value
}

// Contrast sets the two runs side by side.
func (w *World) Contrast() *Comparison {
	c := &Comparison{World: w}
	w.Source.Site, w.Target.Site = "the result", "the result"
	for _, f := range w.Target.faults {
		c.differences = append(c.differences, difference{f.when, func(s *Story) string {
			return fmt.Sprintf("%s has undefined behaviour (%s), and %s has none", s.Target, f.why, s.Source)
		}})
	}
	c.compareEvents()
	c.compareExits()
	c.compareLicences()
	for _, o := range w.ordered {
		if len(o.owners) == 1 && (o.owners[0].escaping[o] || o.owners[0].leaks[o.name]) && len(o.owners[0].other().escaping) > 0 {
			w.Doubt(w.True, "it depends on which slots of the two functions correspond")
		}
		for _, other := range w.ordered {
			if isRestricted(o) && other != o && (other.kind == global || other.kind == restricted) && other.width == o.width {
				w.Doubt(w.Not(w.disjoint(o.number, other.number, o.width)), "it depends on what noalias allows")
			}
		}
	}
	return c
}

// AddDifference adds a way in which the runs can differ.
func (c *Comparison) AddDifference(when *term.Term, describe func(*Story) string) {
	if !when.IsFalse() {
		c.differences = append(c.differences, difference{when, describe})
	}
}

// CompareResults adds that the runs differ if the target's result is not one that the source's allows.
func (c *Comparison) CompareResults(when *term.Term, source, target *Value) {
	c.compareValues(when, source, target, "give", "")
}

// Wrong returns whether the runs differ, for one set of the source's choices.
func (c *Comparison) Wrong() *term.Term {
	differs := c.False
	for _, d := range c.differences {
		differs = c.Or(differs, d.when)
	}
	return c.And(c.Not(c.Source.AnyFault()), c.Not(c.Source.cut), differs)
}

// Question asks for inputs that meet the conditions, whatever the source chooses.
func (c *Comparison) Question(conditions ...*term.Term) *solve.Question {
	terms := term.Reachable(c.And(conditions...))
	c.picks = slices.DeleteFunc(slices.Clone(terms), func(t *term.Term) bool {
		return c.choices[t] == nil || c.choices[t].kind != pick || c.choices[t].machine != c.Target
	})
	return &solve.Question{
		Builder: c.Builder, Conditions: conditions, Choices: c.sourceChoices(terms, slices.Concat(c.results, c.Target.stored), c.After), Laws: c.laws,
		Witnesses: slices.DeleteFunc(slices.Clone(c.probes), func(p *term.Term) bool { return !slices.Contains(terms, p) }),
	}
}

// ReadsTwice reports whether the target, in the latest Question, reads some input more than once.
// If it does not, an input that is undef is no worse than one that is not.
func (c *Comparison) ReadsTwice() bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(c.picks, func(t *term.Term) bool {
		again := seen[c.choices[t].origin]
		seen[c.choices[t].origin] = true
		return again
	})
}

// Cut returns whether a run exceeds a bound.
func (c *Comparison) Cut() *term.Term {
	return c.And(c.Not(c.Source.AnyFault()), c.Or(c.Source.cut, c.Target.cut))
}

// Ends returns whether both runs stay within the bounds.
func (c *Comparison) Ends() *term.Term { return c.Not(c.Or(c.Source.cut, c.Target.cut)) }

// Copies reports whether the source copies memory.
func (c *Comparison) Copies() bool { return c.Source.copies }

// Refute looks for a counterexample that meets the conditions. If each one that
// there is may rest on a gap in the model, the answer is Unknown and doubt says why.
func (c *Comparison) Refute(s *solve.Solver, conditions ...*term.Term) (found solve.Outcome, doubt string) {
	conditions = append(slices.Clip(conditions), c.Wrong())
	if found = s.Answer(c.Question(conditions...)); found.Answer != solve.Satisfiable {
		return found, ""
	}
	sure := c.True
	for _, d := range c.doubts {
		if sure = c.And(sure, c.Not(d.when)); doubt == "" && found.Values.Holds(d.when) {
			doubt = d.reason
		}
	}
	conditions = append(conditions, sure)
	var tidy solve.Outcome
	s.Briefly(func() { tidy = s.Answer(c.Question(append(slices.Clip(conditions), c.tidy(c.And(conditions...)))...)) })
	if tidy.Answer == solve.Satisfiable {
		return tidy, ""
	}
	if !sure.IsTrue() {
		if found = s.Answer(c.Question(conditions...)); found.Answer != solve.Satisfiable {
			return solve.Outcome{}, cmp.Or(doubt, c.doubts[0].reason)
		}
	}
	return found, ""
}

// tidy returns whether the inputs are such as a reader likes to see: no poison, and small objects at low addresses.
func (c *Comparison) tidy(goal *term.Term) *term.Term {
	const addressBits = 10
	tidy := c.True
	for _, in := range c.inputs {
		tidy = c.And(tidy, c.Not(c.AnyPoison(in.value)))
		for _, l := range in.value.Lanes {
			for _, o := range c.ordered {
				if l.Object != nil && o.kind == global && o.definition.Kind == ir.GlobalFunction {
					tidy = c.And(tidy, c.Differ(l.Object, o.number))
				}
			}
		}
	}
	for _, t := range term.Reachable(goal) {
		switch {
		case t.Op != term.Call:
		case strings.Contains(t.Name, "poison"):
			tidy = c.And(tidy, c.Eq(t, c.Literal(t.Width, ir.NewInt(t.Bits(), 0))))
		case strings.HasPrefix(t.Name, "base"), strings.HasPrefix(t.Name, "size"):
			tidy = c.And(tidy, c.Fits(t, addressBits, false))
		}
	}
	return tidy
}

// worseBits returns whether the target's bits are not what the source's can be, outside a mask.
func (w *World) worseBits(source, target, ignored *term.Term) *term.Term {
	if source.Varies {
		ignored = w.Apply(term.Or, ignored, w.freeBits(source, map[*term.Term]*term.Term{}))
	}
	if ignored.IsFalse() {
		return w.Not(w.Same(source, target))
	}
	return w.Not(w.Is(w.Apply(term.And, w.Apply(term.Xor, source, target), w.Not(ignored)), 0))
}

// worseObject returns whether the target's pointer may not be used where the source's may.
func (w *World) worseObject(source, target *term.Term) *term.Term {
	return w.Not(w.Or(w.Eq(source, target), w.isObject(source, w.noObject()), w.isObject(target, w.anyObject())))
}

// worse returns whether one reading of the target's value is not one that the source's allows.
func (w *World) worse(source, target *Value) *term.Term {
	worse := w.False
	for i, s := range source.Lanes {
		t := target.Lanes[i]
		differs := w.Or(t.Poison, w.worseBits(s.Bits, t.Bits, w.Int(s.Bits.Width, 0)))
		if s.Object != nil {
			differs = w.Or(differs, w.worseObject(s.Object, t.Object))
		}
		worse = w.Or(worse, w.And(w.Not(s.Poison), differs))
	}
	return worse
}

// compareValues looks twice if the source has frozen something, since the target's value may then be less steady.
func (c *Comparison) compareValues(when *term.Term, source, target *Value, verb, where string) {
	what := map[string]string{"give": "gives", "pass": "passes"}[verb]
	for i, l := range target.Lanes {
		if c.results = append(c.results, l); l.Object != nil {
			c.Doubt(c.And(when, c.isObject(source.Lanes[i].Object, c.anyObject()), c.Eq(l.Bits, source.Lanes[i].Bits), c.worseObject(source.Lanes[i].Object, l.Object)),
				"it depends on the provenance of a pointer that was made from a number")
		}
		if c.Source.padded && source.Lanes[i].Bits.Varies {
			c.Doubt(c.And(when, l.Poison, c.Is(c.freeBits(source.Lanes[i].Bits, map[*term.Term]*term.Term{}), -1)), "it depends on whether padding is undef or poison")
		}
		if t := LaneTypes(target.Type)[i]; t.IsFloat() && t != ir.PPCFP128 {
			c.Target.nans = append(c.Target.nans, c.Float(t, l.Bits).payload())
		}
	}
	c.AddDifference(c.And(when, c.worse(source, target)), func(s *Story) string {
		after, before := s.Value(target), s.Value(source)
		if after == before {
			return fmt.Sprintf("%s %s a pointer%s with the same address as in %s, but another provenance", s.Target, what, where, s.Source)
		}
		if s.Chooses {
			return fmt.Sprintf("%s can %s %s%s, and no reading of undef makes %s %s that", s.Target, verb, after, where, s.Source, verb)
		}
		return fmt.Sprintf("%s %s %s%s where %s %s %s", s.Target, what, after, where, s.Source, what, before)
	})
	if c.Source.frozen && target.Varies() {
		c.AddDifference(c.And(when, c.worse(c.Source.Again(source), c.Target.Again(target))), func(s *Story) string {
			return fmt.Sprintf("two uses of what %s %s can see different values, and in %s they cannot", s.Target, what, s.Source)
		})
	}
}

// probe returns a variable that stands for any place at which the runs may differ.
func (c *Comparison) probe(name string, width int) *term.Term {
	v := c.Var(fmt.Sprint("#probe ", name, width), width)
	if !slices.Contains(c.probes, v) {
		c.probes = append(c.probes, v)
	}
	return v
}

// compareMemories looks at any one byte of the objects that can be seen.
func (c *Comparison) compareMemories(when *term.Term, source, target *memory, seen func(leaf *term.Term) *term.Term, moment string) {
	if when.IsFalse() {
		return
	}
	for _, width := range c.written {
		leaves := []*term.Term{c.outside(c.probe("object", objectBits-1))}
		for _, o := range c.ordered {
			if len(o.owners) == 2 && o.width == width {
				leaves = append(leaves, o.number)
			}
		}
		for _, leaf := range leaves {
			if visible := c.And(when, seen(leaf)); !visible.IsFalse() {
				c.compareBytes(visible, source, target, place{leaf, c.probe("address", width), 0, 1}, moment)
			}
		}
	}
}

func (c *Comparison) compareBytes(when *term.Term, source, target *memory, at place, moment string) {
	s, t := c.Source.byteAt(source, at), c.Target.byteAt(target, at)
	if s == t {
		return
	}
	look := func(m *Machine, b Byte) Byte {
		again := m.copier(freely, true)
		return Byte{again(b.Bits), again(b.Poison), again(b.Partial), again(b.Object)}
	}
	if o := c.local(at.leaf); o != nil && o.kind != restricted {
		when = c.And(when, c.holds(at.leaf, at.start, c.Int(o.width, 1)))
	}
	for range 2 {
		s, t := look(c.Source, s), look(c.Target, t)
		spreads := c.Not(c.Is(c.Apply(term.And, c.If(t.Poison, c.Int(8, -1), t.Partial), c.Not(s.Partial)), 0))
		worse := c.Or(spreads, c.worseBits(s.Bits, t.Bits, s.Partial))
		if !c.PlainCopies {
			// In memory, a number's bytes have no provenance to lose, and a pointer's do.
			worse = c.Or(worse, c.Not(c.Or(c.Eq(s.Object, t.Object), c.isObject(s.Object, c.noObject()), c.isObject(s.Object, c.anyObject()), c.isObject(t.Object, c.anyObject()), c.Is(s.Partial, -1))))
		}
		c.AddDifference(c.And(when, c.Not(s.Poison), worse), func(story *Story) string {
			where, after, before := story.pointer(Lane{Bits: at.start, Object: at.leaf}), story.byte(t), story.byte(s)
			if after == before {
				after += ", with another provenance,"
			}
			return fmt.Sprintf("%s, the byte at %s is %s in %s and %s in %s", moment, where, after, story.Target, before, story.Source)
		})
		if !c.Source.frozen || !t.Bits.Varies {
			break
		}
	}
}

// ending puts a run's exits together.
func (m *Machine) ending() (returns, leaves *term.Term, result *Value, final *memory) {
	returns, leaves = m.False, m.False
	for _, e := range slices.Backward(m.exits) {
		if leaves = m.Or(leaves, e.when); final == nil {
			final = e.memory
		}
		if final = joinMemories(e.when, e.memory, final); e.result == nil {
			continue
		}
		if returns = m.Or(returns, e.when); result == nil {
			result = e.result
		} else {
			result = m.Either(e.when, e.result, result)
		}
	}
	return returns, leaves, result, final
}

func (c *Comparison) compareExits() {
	sourceReturns, sourceLeaves, before, sourceMemory := c.Source.ending()
	targetReturns, targetLeaves, after, targetMemory := c.Target.ending()
	c.Before, c.After = before, after
	c.AddDifference(c.And(c.Not(c.Target.cut), c.Differ(sourceReturns, targetReturns)), func(s *Story) string {
		if s.Holds(sourceReturns) {
			return fmt.Sprintf("%s returns, and %s does not", s.Source, s.Target)
		}
		return fmt.Sprintf("%s returns, and %s does not", s.Target, s.Source)
	})
	c.compareValues(c.And(sourceReturns, targetReturns), before, after, "give", "")
	c.compareMemories(c.And(sourceLeaves, targetLeaves), sourceMemory, targetMemory, func(leaf *term.Term) *term.Term {
		return c.Truth(c.local(leaf) == nil || isRestricted(c.local(leaf)))
	}, "at the end")
}

// compareLicences lets the target have a flag that allows inexact rewrites only if the source has it somewhere.
// Where the source has one, a difference may be such a rewrite.
func (c *Comparison) compareLicences() {
	granted := map[ir.Flags]*term.Term{}
	for _, l := range c.Source.licences {
		granted[l.flag] = c.Or(l.when, cmp.Or(granted[l.flag], c.False))
		c.Doubt(l.when, "the results differ, which `"+l.flag.String()+"` may allow")
	}
	for _, l := range c.Target.licences {
		c.AddDifference(c.And(l.when, c.Not(cmp.Or(granted[l.flag], c.False))), func(s *Story) string {
			return fmt.Sprintf("%s has the flag %s, and %s has not", s.Target, l.flag, s.Source)
		})
	}
}
