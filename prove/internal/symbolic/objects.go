package symbolic

// This file holds the objects that pointers point into. A pointer is an address and the number of an object.
// Numbers with the top bit clear are of objects outside the function: none (0), the globals, and unknown ones.
// The others are the function's own, and one stands for whichever object holds the address.
// A pointer's object is always a tree of choices, whose leaves are constants or unknown outside objects.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

const (
	objectBits = 10
	firstLocal = 1 << (objectBits - 1)
)

type objectKind uint8

const (
	global     objectKind = iota
	slot                  // an alloca
	copied                // a byval argument
	restricted            // what a noalias argument points into, which only that argument reaches
)

// An object is one that the function names.
type object struct {
	kind   objectKind
	name   string
	number *term.Term
	width  int // of its addresses
	// size is exact. If it is nil, there are at least so many bytes as least says.
	size         *term.Term
	least, align int64
	// owners are the machines that have a local.
	owners []*Machine
	// transient is set for a slot with lifetime markers, which may share its place with another.
	transient bool
	visiting  bool // by escapeContents

	definition *ir.Global
	// contents is a constant's initializer, once it is needed.
	contents []Byte
	// start has the first bytes of a restricted object that is constant.
	start []Byte
}

func (w *World) noObject() *term.Term  { return w.Int(objectBits, 0) }
func (w *World) anyObject() *term.Term { return w.Int(objectBits, firstLocal) }

func (w *World) outside(number *term.Term) *term.Term { return w.ZExt(number, objectBits) }

func (w *World) newObject(o *object) *object {
	number := len(w.ordered) + 1
	if number >= firstLocal {
		panic(TooLarge("it has too many objects"))
	} else if o.kind != global {
		number += firstLocal
	}
	o.number = w.Int(objectBits, number)
	w.objects[o.number], w.ordered = o, append(w.ordered, o)
	return o
}

// local returns the local object of a leaf, or nil.
func (w *World) local(leaf *term.Term) *object {
	if o := w.objects[leaf]; o != nil && o.kind != global {
		return o
	}
	return nil
}

// foldLeaves applies f to the leaves of a tree of choices, and makes the same choices among the results.
func foldLeaves[T any](tree *term.Term, f func(leaf *term.Term) T, either func(condition *term.Term, yes, no T) T) T {
	if tree.Op != term.If {
		return f(tree)
	}
	done := map[*term.Term]T{}
	var visit func(*term.Term) T
	visit = func(t *term.Term) T {
		result, seen := done[t]
		if !seen && t.Op == term.If {
			result = either(t.Args[0], visit(t.Args[1]), visit(t.Args[2]))
		} else if !seen {
			result = f(t)
		}
		done[t] = result
		return result
	}
	return visit(tree)
}

func (w *World) byLeaf(tree *term.Term, f func(leaf *term.Term) *term.Term) *term.Term {
	return foldLeaves(tree, f, w.If)
}

// isObject returns whether a tree gives the object of a leaf.
func (w *World) isObject(tree, leaf *term.Term) *term.Term {
	return w.byLeaf(tree, func(t *term.Term) *term.Term { return w.Eq(t, leaf) })
}

// isBasedOn is like isObject, but holds only for that very leaf, and not for another that may be equal.
func (w *World) isBasedOn(tree, leaf *term.Term) *term.Term {
	return w.byLeaf(tree, func(t *term.Term) *term.Term { return w.Truth(t == leaf) })
}

func (w *World) base(leaf *term.Term, width int) *term.Term {
	if leaf.IsFalse() {
		return w.Int(width, 0)
	}
	return w.Call(fmt.Sprint("base", width), width, leaf)
}

func (w *World) unknownSize(leaf *term.Term, width int) *term.Term {
	return w.ZExt(w.Call(fmt.Sprint("size", width), width-1, leaf), width)
}

func (w *World) size(leaf *term.Term, width int) *term.Term {
	if o := w.objects[leaf]; o != nil && o.size != nil {
		return w.ZExt(o.size, width)
	} else if leaf.IsFalse() {
		return w.Int(width, 0)
	}
	return w.unknownSize(leaf, width)
}

// The properties of outside objects.
const (
	readOnly  = "read-only"
	dead      = "dead"
	permanent = "permanent" // it cannot be freed
)

func (w *World) is(property string, leaf *term.Term) *term.Term {
	o := w.objects[leaf]
	switch {
	case o != nil && o.start != nil:
		return w.Truth(property != dead)
	case o == nil || o.kind == restricted:
		return w.Call(property, term.Bool, leaf)
	case property == readOnly:
		return w.Truth(o.kind == global && (o.definition.Constant || o.definition.Kind != ir.GlobalVariable))
	}
	return w.Truth(property == permanent)
}

// holds returns whether an object has so many bytes, which may be none, from an address on.
func (w *World) holds(leaf, address, count *term.Term) *term.Term {
	offset, size := w.Minus(address, w.base(leaf, address.Width)), w.size(leaf, address.Width)
	end := w.Plus(offset, count)
	if o := w.objects[leaf]; o != nil && o.size == nil {
		if least := w.Int(address.Width, int(o.least)); w.And(w.AtMost(offset, end), w.AtMost(end, least)).IsTrue() {
			return w.True
		}
	}
	if size.Op == term.Const && count.Op == term.Const {
		return w.And(w.AtMost(count, size), w.AtMost(offset, w.Minus(size, count)))
	}
	return w.And(w.AtMost(offset, size), w.Not(w.Negative(count)), w.AtMost(end, size))
}

func (m *Machine) pointerTo(o *object, t *ir.Type) *Value {
	return m.Make(t, func(int, *ir.Type) Lane { return Lane{Bits: m.base(o.number, o.width), Object: o.number} })
}

func (m *Machine) global(address *ir.Value) *Value {
	g, name := address.Global(), "@"+address.Name
	if g.Kind == ir.GlobalAlias && !g.Interposable() && g.Aliasee() != nil && m.aliases < 8 {
		m.aliases++
		defer func() { m.aliases-- }()
		return m.Constant(g.Aliasee())
	}
	if g.ExternWeak() || g.Kind == ir.GlobalAlias || g.Kind == ir.GlobalIFunc {
		m.Doubt(m.True, "it depends on what the linker makes of "+name)
		return m.Make(address.Type, func(_ int, t *ir.Type) Lane {
			return Lane{Bits: m.Var(name, m.Width(t)), Object: m.outside(m.Var(name+"#object", objectBits-1))}
		})
	}
	o := m.named[name]
	if o == nil {
		o = m.newObject(&object{name: name, width: m.Width(address.Type), definition: g, least: 1, align: max(g.Align, 1)})
		if m.named[name] = o; g.Kind == ir.GlobalVariable {
			m.measure(o)
		}
	} else if o.definition != g && describe(o.definition) != describe(g) {
		notCovered("the two modules define %s differently", name)
	}
	return m.pointerTo(o, address.Type)
}

// describe returns as much of a global as a run depends on.
func describe(g *ir.Global) string {
	if g.Kind != ir.GlobalVariable {
		return ""
	}
	text := fmt.Sprint(g.ValueType, g.Constant, g.Align, g.HasDefinitiveInitializer())
	if g.Constant && g.Initializer() != nil {
		text += g.Initializer().String()
	}
	return text
}

func (w *World) measure(o *object) {
	g := o.definition
	if o.least = 0; !w.Layout.HasFixedSize(g.ValueType) {
		return
	}
	if o.least = w.Layout.AllocSize(g.ValueType); g.Align == 0 {
		o.align = w.Layout.ABIAlign(g.ValueType)
	}
	if g.Defined && !g.Interposable() {
		if o.size = w.Int(o.width, int(o.least)); g.Align == 0 {
			o.align = w.Layout.PreferredAlign(g.ValueType)
		}
	}
}

// newLocal returns the other run's object of that name if it will do, so that the two can have one address.
func (m *Machine) newLocal(wanted object) *object {
	fits := func(o *object) bool {
		sourceAlign, targetAlign := wanted.align, o.align
		if !m.isSource() {
			sourceAlign, targetAlign = targetAlign, sourceAlign
		}
		return len(o.owners) == 1 && o.kind == wanted.kind && o.size == wanted.size && o.width == wanted.width &&
			(sourceAlign == targetAlign || m.isSource() && sourceAlign < targetAlign)
	}
	theirs := m.other().locals
	i := slices.IndexFunc(theirs, func(o *object) bool { return fits(o) && o.name == wanted.name })
	if i < 0 && m.leaks[wanted.name] {
		i = slices.IndexFunc(theirs, func(o *object) bool { return fits(o) && m.other().leaks[o.name] && !m.leaks[o.name] })
	}
	o := &wanted
	if i >= 0 {
		o = theirs[i]
	} else {
		m.newObject(o)
	}
	o.owners, m.locals = append(o.owners, m), append(m.locals, o)
	return o
}
