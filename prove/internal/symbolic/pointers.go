package symbolic

// This file computes addresses and checks accesses.

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

func pointerOperations() map[string]func(*operation) {
	return map[string]func(*operation){
		"ptrtoint": func(o *operation) {
			o.Bits = o.ZExt(o.x, o.width)
			o.expose(o.in[0].Object)
		},
		"ptrtoaddr": func(o *operation) {
			o.Bits = o.ZExt(o.x, o.width)
			o.observe(o.in[0].Object, o.True)
		},
		"inttoptr": func(o *operation) {
			o.Bits = o.ZExt(o.x, o.width)
			if o.Object = o.anyObject(); o.Bits.IsFalse() {
				o.Object = o.Zero(o.to).Lanes[0].Object
			}
		},
		"addrspacecast": func(o *operation) {
			o.suspect(o.True, "it depends on what addrspacecast does")
			o.Bits, o.Object = o.atWidth(o.in[0], o.width), o.in[0].Object
		},
		"@ptrmask": func(o *operation) {
			o.Bits, o.Object = o.Apply(term.And, o.x, o.ZExt(o.y, o.width)), o.in[0].Object
			o.observe(o.Object, o.Not(o.Is(o.y, -1)))
		},
		"@launder.invariant.group": firstOperand, "@strip.invariant.group": firstOperand, "@threadlocal.address": firstOperand,
	}
}

// atWidth returns the address that a pointer has in an address space of another width.
func (w *World) atWidth(p Lane, width int) *term.Term {
	if width == p.Bits.Width {
		return p.Bits
	}
	return w.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		if w.objects[leaf] == nil {
			notCovered("an unknown object in address spaces of two widths")
		}
		return w.Plus(w.base(leaf, width), w.SExt(w.Minus(p.Bits, w.base(leaf, p.Bits.Width)), width))
	})
}

func (m *Machine) mayAccessNull(t *ir.Type) bool {
	valid := m.Options.NullIsValid || m.limits.attrs.Has(ir.AttrNullPointerIsValid) || t.Scalar().AddrSpace != 0
	m.nullIsValid = m.nullIsValid || valid
	return valid
}

// observe notes that the run depends on the address of an object. The source could place a slot
// anywhere, but is given no such choice.
func (m *Machine) observe(tree, when *term.Term) {
	if m.isSource() {
		isSlot := m.byLeaf(tree, func(leaf *term.Term) *term.Term { return m.Truth(m.local(leaf) != nil && m.local(leaf).kind == slot) })
		m.suspect(m.And(when, isSlot), "it depends on where a stack slot lies")
	}
}

func (o *operation) comparePointers() {
	a, b := o.in[0].Object, o.in[1].Object
	if equality := o.IsOneOf(o.Instruction.Predicate, ir.PredEQ, ir.PredNE); equality.IsTrue() {
		o.Bits = o.FromBool(o.Eq(o.Same(o.x, o.y), o.IsOneOf(o.Instruction.Predicate, ir.PredEQ)))
	}
	differ := o.Not(o.byLeaf(a, func(leaf *term.Term) *term.Term { return o.isObject(b, leaf) }))
	o.observe(a, o.And(differ, o.Not(o.Is(o.y, 0))))
	o.observe(b, o.And(differ, o.Not(o.Is(o.x, 0))))
}

// expose notes that a pointer has become a number, from which anybody may make a pointer again.
func (m *Machine) expose(tree *term.Term) {
	if tree == m.anyObject() {
		return
	}
	m.observe(tree, m.True)
	m.escape(tree, m.True)
	m.byLeaf(tree, func(leaf *term.Term) *term.Term {
		if o := m.local(leaf); o != nil {
			m.exposed[o] = true
		}
		return m.False
	})
}

// resolve gives a pointer that was made from a number the object that holds its address.
func (m *Machine) resolve(p Lane) *term.Term {
	return m.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		if leaf != m.anyObject() {
			return leaf
		}
		found := m.outside(m.Call(fmt.Sprint("owner", p.Bits.Width), objectBits-1, p.Bits))
		for _, o := range m.locals {
			if m.exposed[o] && o.width == p.Bits.Width {
				found = m.If(m.holds(o.number, p.Bits, m.Int(o.width, 1)), o.number, found)
			}
		}
		return found
	})
}

// A release is a call that may free objects.
type release struct {
	when, index *term.Term
	may         func(leaf *term.Term) *term.Term
}

func (m *Machine) isAlive(leaf *term.Term) *term.Term {
	if o := m.local(leaf); o != nil && o.kind != restricted {
		return m.statusOf(o).alive
	}
	freed := m.False
	for _, r := range m.releases {
		freed = m.Or(freed, m.And(r.when, r.may(leaf), m.Call("frees", term.Bool, r.index, leaf)))
	}
	freed = m.And(freed, m.Not(m.is(permanent, leaf)))
	for _, kept := range m.limits.dereferenceable {
		m.suspect(m.And(freed, m.Eq(leaf, kept)), "it depends on whether a call can free a dereferenceable argument")
	}
	return m.Not(m.Or(m.is(dead, leaf), freed))
}

// Dereferenceable returns whether so many bytes can be read through a pointer.
func (m *Machine) Dereferenceable(p Lane, count int64) *term.Term {
	return m.byLeaf(m.resolve(p), func(leaf *term.Term) *term.Term {
		return m.And(m.holds(leaf, p.Bits, m.Int(p.Bits.Width, int(count))), m.Or(m.Truth(m.local(leaf) != nil && !isRestricted(m.local(leaf))), m.isAlive(leaf)))
	})
}

// isAligned returns whether an address is a multiple of a power of two.
func (m *Machine) isAligned(p Lane, align int64) *term.Term {
	if align <= 1 {
		return m.True
	}
	low := min(bits.TrailingZeros64(uint64(align)), p.Bits.Width)
	return m.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		address := p.Bits
		if o := m.objects[leaf]; o != nil && o.align >= align && o.width == address.Width {
			address = m.Minus(address, m.base(leaf, o.width))
		} else if o != nil && o.kind == slot {
			m.observe(leaf, m.isObject(p.Object, leaf))
		}
		return m.Is(m.Extract(address, 0, low), 0)
	})
}

// access checks the use of so many bytes, if there are any, and returns the pointer with its object resolved.
func (m *Machine) access(pointer *Value, count *term.Term, align int64, kind ir.Access) Lane {
	path := m.Path
	m.Path = m.And(path, m.Not(m.Is(count, 0)))
	defer func() { m.Path = path }()
	m.mayAccessNull(pointer.Type)
	p := m.Settle(pointer, "the address").Lanes[0]
	m.checkLimits(p.Object, kind)
	p.Object = m.resolve(p)
	width := p.Bits.Width
	m.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		if o := m.objects[leaf]; o != nil && o.width != p.Bits.Width {
			width = o.width // Memory knows an object's bytes by their addresses in its own space.
		}
		return m.False
	})
	p.Bits = m.atWidth(p, width)
	m.Undefined(m.Not(m.Fits(count, p.Bits.Width, false)), "the access is out of bounds")
	count = m.ZExt(count, p.Bits.Width)
	m.Undefined(m.Not(m.byLeaf(p.Object, func(leaf *term.Term) *term.Term { return m.holds(leaf, p.Bits, count) })), "the access is out of bounds")
	m.Undefined(m.Not(m.isAligned(p, align)), "the address is not aligned")
	m.Undefined(m.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		if o := m.local(leaf); o != nil && o.kind == slot && kind == ir.ReadAccess {
			return m.False // It reads poison.
		}
		return m.Not(m.isAlive(leaf))
	}), "the object is dead")
	if kind&ir.WriteAccess != 0 {
		if !slices.Contains(m.written, p.Bits.Width) {
			m.written = append(m.written, p.Bits.Width)
		}
		m.Undefined(m.byLeaf(p.Object, func(leaf *term.Term) *term.Term { return m.is(readOnly, leaf) }), "the object is read-only")
	}
	return p
}

func (m *Machine) getElementPointer(in *Instruction, operands []*Value) *Value {
	return m.eachLane(in, operands, func(o *operation) {
		o.Bits, o.Object = o.x, o.in[0].Object
		total, moves, inside := o.Int(o.width, 0), o.False, o.isInBounds()
		t := in.Elem
		for i, index := range o.in[1:] {
			var offset *term.Term
			if offset, t = o.indexInto(t, index.Bits, i == 0); offset.IsFalse() {
				moves = o.Or(moves, o.Not(o.Is(index.Bits, 0)))
				continue
			}
			o.promise(ir.NUSW, func() *term.Term { return o.Overflows(term.Add, total, offset, true) })
			next := o.Plus(o.Bits, offset)
			o.promise(ir.NUSW, func() *term.Term { // Staying within an object implies this.
				return o.And(o.Not(o.has(ir.InBounds)), o.Differ(o.Negative(offset), o.Apply(term.ULT, next, o.Bits)))
			})
			o.promise(ir.NUW, func() *term.Term {
				return o.If(o.has(ir.InBounds), o.Negative(offset), o.Apply(term.ULT, next, o.Bits))
			})
			total, moves, o.Bits = o.Plus(total, offset), o.Or(moves, o.Not(o.Is(index.Bits, 0))), next
			inside = o.And(inside, o.isInBounds())
		}
		o.promise(ir.InBounds, func() *term.Term { return o.And(moves, o.Not(inside)) })
	})
}

// isInBounds returns whether the address so far is within the object of a GEP's base.
func (o *operation) isInBounds() *term.Term {
	if o.has(ir.InBounds).IsFalse() {
		return o.True
	}
	return o.byLeaf(o.resolve(o.in[0]), func(leaf *term.Term) *term.Term { return o.holds(leaf, o.Bits, o.Int(o.width, 0)) })
}

// indexInto returns the offset for one index of a GEP, and the type that it leads to.
func (o *operation) indexInto(t *ir.Type, index *term.Term, first bool) (*term.Term, *ir.Type) {
	if !first && t.Kind == ir.StructKind {
		field, _ := index.Value.Int64()
		if index.Op != term.Const || !o.Layout.HasFixedSize(t) {
			notCovered("an index into %s", t)
		}
		return o.Int(o.width, int(o.Layout.FieldOffset(t, int(field)))), t.Fields[field]
	}
	if !first {
		t = t.Elem
	}
	if !o.Layout.HasFixedSize(t) {
		notCovered("an index into %s", t)
	}
	narrow, stride := o.SExt(index, o.width), o.Int(o.width, int(o.Layout.AllocSize(t)))
	wraps := func(signed bool) func() *term.Term {
		return func() *term.Term {
			return o.Or(o.Not(o.Fits(index, o.width, signed)), o.Overflows(term.Mul, narrow, stride, signed))
		}
	}
	o.promise(ir.NUSW, wraps(true))
	o.promise(ir.NUW, wraps(false))
	return o.Apply(term.Mul, narrow, stride), t
}
