package symbolic

// This file holds what a run may choose: the reading of an undef, the result of a freeze, the payload of a NaN.
// The target is wrong if it can choose so that the source, however it chooses, does something else.
//
// An input that is undef is a set of numbers. The source is worst off when that set holds
// nothing but what the target picked from it, so the source picks among the target's picks.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/solve"
)

type choiceKind uint8

const (
	number  choiceKind = iota // any number
	pick                      // a member of an input's set
	payload                   // a NaN's sign and fraction
)

// A role says what a choice of the source is meant to achieve.
type role uint8

const (
	freely role = iota
	first       // with second, to show that a value is undef
	second
)

type choice struct {
	kind    choiceKind
	role    role
	machine *Machine
	// Choices of the two runs correspond if they have one origin, and the more so if they have one site.
	origin, site string
	// likely lists values that the operation itself suggests.
	likely []*term.Term
	// A choice of floating-point arithmetic has its operands, and the lane that it is for.
	operands *term.Term
	lane     int
}

func (m *Machine) choose(c choice, width int, varies bool) *term.Term {
	v := m.Fresh(width)
	v.Varies, c.machine = varies, m
	m.choices[v] = &c
	return v
}

func (m *Machine) undef(width int) *term.Term {
	return m.choose(choice{origin: fmt.Sprint("undef", width), site: m.Site}, width, true)
}

// arbitrary returns a number that the run chooses once.
func (m *Machine) arbitrary(purpose string, width int) *term.Term {
	return m.choose(choice{origin: fmt.Sprint(purpose, width), site: m.Site}, width, false)
}

func (m *Machine) coin(purpose string) *term.Term { return m.Is(m.arbitrary(purpose, 1), 1) }

// freeBits returns a mask of the bits of t that are plainly undef, and so can match anything.
func (w *World) freeBits(t *term.Term, done map[*term.Term]*term.Term) *term.Term {
	if mask := done[t]; mask != nil {
		return mask
	}
	of := func(i int) *term.Term { return w.freeBits(t.Args[i], done) }
	mask := w.Int(t.Width, 0)
	switch {
	case !t.Varies:
	case t.Op == term.Var && w.choices[t].kind == number:
		mask = w.Not(mask)
	case t.Op == term.If && !t.Args[0].Varies:
		mask = w.If(t.Args[0], of(1), of(2))
	case t.Op == term.Concat:
		mask = w.Apply(term.Concat, of(0), of(1))
	case t.Op == term.Extract:
		mask = w.Extract(of(0), t.LowestBit(), t.Width)
	}
	done[t] = mask
	return mask
}

// A guesser proposes what the source should choose.
type guesser struct {
	*World
	offered map[string][]*term.Term // the target's choices, by origin
	mates   map[*term.Term]*term.Term
	results []Lane       // what the target shows the outside
	floats  []*term.Term // the sign and fraction of each lane of its result
	numbers []*term.Term
	mirror  func(*term.Term) *term.Term
}

// sourceChoices lists the source's choices among the terms, each with its best guess first.
func (w *World) sourceChoices(terms []*term.Term, results []Lane, after *Value) (choices []solve.Choice) {
	g := guesser{World: w, offered: map[string][]*term.Term{}, mates: map[*term.Term]*term.Term{}, results: results}
	var open []*term.Term
	for _, t := range terms {
		switch c := w.choices[t]; {
		case t.Op == term.Var && t.Width != term.Bool && (c == nil || c.machine == w.Target && c.kind == pick):
			if g.numbers = append(g.numbers, t); c != nil {
				g.offered[c.origin] = append(g.offered[c.origin], t)
			}
		case c == nil:
		case c.machine == w.Source:
			open = append(open, t)
		default:
			g.offered[c.origin] = append(g.offered[c.origin], t)
		}
	}
	for _, v := range open {
		if c := w.choices[v]; c.kind == pick && len(g.offered[c.origin]) == 0 {
			only := w.Var(c.origin+"#any", v.Width)
			w.choices[only] = &choice{kind: pick, origin: c.origin}
			g.offered[c.origin], g.numbers = []*term.Term{only}, append(g.numbers, only)
		}
	}
	g.pair(open)
	g.mirror = w.Rewriter(func(t *term.Term) *term.Term {
		if c := w.choices[t]; g.mates[t] == nil && c != nil && c.kind == pick && len(g.offered[c.origin]) > 0 && c.machine == w.Source {
			return g.offered[c.origin][0]
		}
		return g.mates[t]
	})
	for i, t := range LaneTypes(after.Type) {
		if t.IsFloat() && t != ir.PPCFP128 {
			g.floats = append(g.floats, w.Float(t, after.Lanes[i].Bits).payload())
		}
	}
	for _, v := range open {
		choices = append(choices, g.guesses(v))
	}
	return choices
}

// pair gives each choice of the source one of the target's: in order within a site, and then in order among the rest.
func (g *guesser) pair(open []*term.Term) {
	taken := map[*term.Term]bool{}
	for _, bySite := range []bool{true, false} {
		for _, v := range open {
			c := g.choices[v]
			if g.mates[v] != nil || c.role != freely {
				continue
			}
			offered := g.offered[c.origin]
			if i := slices.IndexFunc(offered, func(o *term.Term) bool { return !taken[o] && (!bySite || g.choices[o].site == c.site) }); i >= 0 {
				g.mates[v], taken[offered[i]] = offered[i], true
			}
		}
	}
}

const (
	maxGuesses  = 48
	narrowWidth = 2 // a choice of so few bits is tried at every value
)

func (g *guesser) guesses(v *term.Term) solve.Choice {
	c, result := g.choices[v], solve.Choice{Var: v}
	add := func(guesses ...*term.Term) {
		for _, guess := range guesses {
			if guess != nil && !slices.Contains(result.Guesses, guess) && (c.kind == pick || len(result.Guesses) < maxGuesses) {
				result.Guesses = append(result.Guesses, guess)
			}
		}
	}
	if mate := g.mates[v]; c.operands != nil && (mate == nil || !g.areAlike(c.operands, g.choices[mate].operands)) && len(g.floats) > 0 {
		// What an operation chooses most often ends up in the result.
		add(g.asPayload(g.floats[c.lane%len(g.floats)], v.Width))
	}
	add(g.mates[v])
	switch offered := g.offered[c.origin]; {
	case c.kind == pick:
		if result.Complete = true; c.role == second {
			add(g.differing(offered))
		}
		add(offered...)
	case c.kind == payload:
		add(g.payloads(v)...)
	default:
		if c.role == second {
			add(g.Int(v.Width, -1))
		} else if strings.HasPrefix(c.origin, "freeze") && len(g.results) > 0 {
			add(g.ZExt(g.results[0].Bits, v.Width))
		}
		if result.Complete = v.Width <= narrowWidth; result.Complete {
			add(g.Int(v.Width, 0), g.Int(v.Width, 1), g.Int(v.Width, 2), g.Int(v.Width, 3))
		} else {
			add(g.related(v.Width)...)
			add(offered...)
		}
	}
	return result
}

// areAlike reports whether the source's term is the target's, if the source chooses as the target does.
func (g *guesser) areAlike(source, target *term.Term) bool { return g.mirror(source) == target }

// asPayload returns a NaN's sign and fraction at another width. At one bit, that is the sign.
func (g *guesser) asPayload(nan *term.Term, width int) *term.Term {
	sign := g.Extract(nan, nan.Width-1, 1)
	if width == 1 {
		return sign
	}
	return g.Join(g.alignFraction(g.Extract(nan, 0, nan.Width-1), width-1), sign)
}

// differing returns a pick that differs from the first, if any does.
func (g *guesser) differing(picks []*term.Term) *term.Term {
	found := picks[len(picks)-1]
	for i := len(picks) - 2; i > 0; i-- {
		found = g.If(g.Eq(picks[i], picks[0]), found, picks[i])
	}
	return found
}

// related lists what a number may have to be for the source to give the target's result.
func (g *guesser) related(width int) []*term.Term {
	guesses := []*term.Term{g.Int(width, 0), g.Int(width, -1)}
	for _, l := range g.results {
		guesses = append(guesses, g.ZExt(l.Bits, width))
	}
	guesses = append(guesses, g.Int(width, 1), g.Const(ir.SignedMin(width)), g.Const(ir.SignedMax(width)))
	for _, n := range g.numbers {
		if n.Width != width {
			continue
		}
		if guesses = append(guesses, n); len(g.results) > 0 {
			result := g.ZExt(g.results[0].Bits, width)
			guesses = append(guesses, g.Apply(term.Xor, result, n), g.Apply(term.Add, result, n), g.Apply(term.Sub, result, n), g.Apply(term.Sub, n, result))
		}
	}
	return guesses
}

// payloads lists the NaNs that the target has made or been given, with either sign.
func (g *guesser) payloads(v *term.Term) (guesses []*term.Term) {
	seen := slices.Clone(g.Target.nans)
	slices.Reverse(seen)
	for _, nan := range slices.Concat(seen[:min(len(seen), maxGuesses/3)], g.choices[v].likely) {
		nan = g.asPayload(nan, v.Width)
		guesses = append(guesses, nan, g.Apply(term.Xor, nan, g.Const(ir.SignedMin(v.Width))))
	}
	return append(guesses, g.Int(v.Width, 0), g.Const(ir.SignedMin(v.Width)))
}
