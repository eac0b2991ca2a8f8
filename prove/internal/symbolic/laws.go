package symbolic

// This file states what is true of objects, wherever they lie.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// laws returns what is true of the objects that the goal mentions. That they
// do not overlap is costly and rarely matters, so it is left out unless all is set.
func (w *World) laws(goal *term.Term, all bool) *term.Term {
	type mention struct {
		leaf  *term.Term
		width int
	}
	var mentioned []mention
	var owners, contents []*term.Term
	for _, t := range term.Reachable(goal) {
		if t.Op != term.Call {
			continue
		}
		width := 0
		if _, err := fmt.Sscanf(t.Name, "base%d", &width); err == nil {
			mentioned = append(mentioned, mention{t.Args[0], width})
		} else if _, err := fmt.Sscanf(t.Name, "owner%d", &width); err == nil {
			owners = append(owners, t)
		} else if _, err := fmt.Sscanf(t.Name, "start.bits%d", &width); err == nil {
			contents = append(contents, t)
		}
	}
	for _, o := range w.ordered {
		if it := (mention{o.number, o.width}); all && (o.kind == global || w.Source.exposed[o] || w.Target.exposed[o]) && !slices.Contains(mentioned, it) {
			mentioned = append(mentioned, it)
		}
	}
	laws := w.True
	for i, a := range mentioned {
		if laws = w.And(laws, w.lawOf(a.leaf, a.width)); !all {
			continue
		}
		for _, b := range mentioned[:i] {
			if a.width == b.width {
				laws = w.And(laws, w.apart(a.leaf, b.leaf, a.width))
			}
		}
		for _, owner := range owners {
			if address := owner.Args[0]; address.Width == a.width && w.local(a.leaf) == nil {
				laws = w.And(laws, w.Implies(w.holds(a.leaf, address, w.Int(a.width, 1)), w.Eq(w.outside(owner), a.leaf)))
			}
		}
		w.checkSize()
	}
	if all {
		laws = w.And(laws, w.constantsAreKnown(contents))
	}
	return laws
}

func (w *World) lawOf(leaf *term.Term, width int) *term.Term {
	base, size, o := w.base(leaf, width), w.size(leaf, width), w.objects[leaf]
	law := w.AtMost(size, w.Not(base))
	if o == nil || o.kind == restricted {
		none := w.Is(leaf, 0)
		law = w.And(law, w.Implies(none, w.Is(base, 0)), w.Implies(w.Or(none, w.And(w.Is(base, 0), w.Truth(!w.nullIsValid))), w.Is(size, 0)))
		return law
	}
	law = w.And(w.Or(law, w.Truth(o.kind == slot && size.Op != term.Const)), w.Not(w.Is(base, 0)), w.Is(w.Apply(term.And, base, w.Int(width, int(o.align-1))), 0))
	if o.kind == global { // An unknown object may be this one.
		law = w.And(law, w.Eq(w.unknownSize(leaf, width), size), w.AtMost(w.Int(width, int(o.least)), size))
		for _, property := range []string{readOnly, dead, permanent} {
			law = w.And(law, w.Eq(w.Call(property, term.Bool, leaf), w.is(property, leaf)))
		}
	}
	return law
}

// apart returns whether two objects are one, or share no byte, or need not be apart.
func (w *World) apart(a, b *term.Term, width int) *term.Term {
	x, y := w.local(a), w.local(b)
	if x != nil && y != nil && (x.transient && y.transient || !slices.ContainsFunc(x.owners, func(m *Machine) bool { return slices.Contains(y.owners, m) })) {
		return w.True
	}
	if isRestricted(x) && (y == nil || isRestricted(y)) || isRestricted(y) && x == nil {
		return w.True
	}
	return w.Or(w.Eq(a, b), w.disjoint(a, b, width))
}

func isRestricted(o *object) bool { return o != nil && o.kind == restricted }

func (w *World) disjoint(a, b *term.Term, width int) *term.Term {
	before := func(a, b *term.Term) *term.Term {
		return w.AtMost(w.Plus(w.base(a, width), w.size(a, width)), w.base(b, width))
	}
	return w.Or(before(a, b), before(b, a))
}

// constantsAreKnown says that a byte read from an unknown object is a constant's, if the object is that constant.
func (w *World) constantsAreKnown(reads []*term.Term) *term.Term {
	law := w.True
	for _, read := range reads {
		leaf, address := read.Args[0], read.Args[1]
		for _, o := range w.ordered {
			if leaf.Op == term.Const || !o.isKnownConstant() || o.width != address.Width {
				continue
			}
			seen, known := w.Source.outsideByte(leaf, address), w.Source.constantByte(o, address)
			same := w.And(w.Eq(seen.Bits, known.Bits), w.Is(seen.Partial, 0))
			law = w.And(law, w.Or(w.Differ(leaf, o.number), known.Poison, w.Truth(known.Bits.Varies), same))
		}
		w.checkSize()
	}
	return law
}
