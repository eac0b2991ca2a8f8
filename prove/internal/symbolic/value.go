package symbolic

// This file holds values, and what it means to use one. A value may depend on variables that
// stand for undef. Each use sees copies of its own, since each may see another number.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// A Lane is one scalar.
type Lane struct {
	// Bits is a number, a floating-point number's encoding or an address.
	Bits, Poison *term.Term
	// Object is a pointer's provenance, and nil for other types. See objects.go.
	Object *term.Term
}

// A Value is its scalars in order, whatever vectors and aggregates hold them.
type Value struct {
	Type  *ir.Type
	Lanes []Lane

	used bool // whether a use has taken the variables for undef as they are
	// unsettled is the value before a use showed that it is not undef.
	unsettled *Value
}

// LaneTypes lists the scalar types of the lanes of t.
func LaneTypes(t *ir.Type) []*ir.Type {
	switch t.Kind {
	case ir.VoidKind, ir.TokenKind, ir.MetadataKind, ir.LabelKind:
		return nil
	case ir.VectorKind, ir.ArrayKind:
		member := LaneTypes(t.Elem)
		if t.Scalable {
			notCovered("scalable vectors")
		} else if t.Len > maxLanes || int(t.Len)*len(member) > maxLanes {
			notCovered("a value of more than %d scalars", maxLanes)
		}
		return slices.Repeat(member, int(t.Len))
	case ir.StructKind:
		var all []*ir.Type
		for _, field := range t.Fields {
			if all = append(all, LaneTypes(field)...); len(all) > maxLanes {
				notCovered("a value of more than %d scalars", maxLanes)
			}
		}
		return all
	case ir.IntKind, ir.FloatKind, ir.PointerKind:
		if t.Bits <= MaxWidth {
			return []*ir.Type{t}
		}
	}
	notCovered("the type %s", t)
	return nil
}

// Width returns the number of bits in a lane of a scalar or vector type.
func (w *World) Width(t *ir.Type) int {
	width := int(w.Layout.Bits(t.Scalar()))
	if t.Scalar().IsPointer() && (width != w.Layout.IndexBits(t) || width > 64 || width < 4) {
		notCovered("a %s that is more than an address of 4 to 64 bits", t.Scalar())
	}
	return width
}

// Make returns the value of type t that has the given lanes.
func (w *World) Make(t *ir.Type, lane func(i int, scalar *ir.Type) Lane) *Value {
	v := &Value{Type: t}
	for i, scalar := range LaneTypes(t) {
		l := lane(i, scalar)
		if l.Poison == nil {
			l.Poison = w.False
		}
		if !scalar.IsPointer() {
			l.Object = nil
		} else if l.Object == nil {
			l.Object = w.noObject()
		}
		v.Lanes = append(v.Lanes, l)
	}
	return v
}

// Splat returns the value that has these bits in each lane.
func (w *World) Splat(t *ir.Type, bits *term.Term) *Value {
	return w.Make(t, func(int, *ir.Type) Lane { return Lane{Bits: bits} })
}

// Poison returns poison.
func (w *World) Poison(t *ir.Type) *Value {
	return w.Make(t, func(_ int, t *ir.Type) Lane { return Lane{Bits: w.Int(w.Width(t), 0), Poison: w.True} })
}

// Input returns an unknown value. Each lane may be poison and, if the options allow, undef.
func (w *World) Input(name string, t *ir.Type, mayBeUndef bool) *Value {
	v := w.Make(t, func(i int, t *ir.Type) Lane {
		id := fmt.Sprint(name, "#", i, "#", len(w.inputs))
		l := Lane{Bits: w.Var(id, w.Width(t)), Poison: w.Var(id+"#poison", term.Bool)}
		if w.Inputs == WhollyUndef && mayBeUndef {
			undef := w.Undef(id+"#any", l.Bits.Width)
			w.choices[undef], l.Bits = &choice{origin: id}, w.If(w.Var(id+"#undef", term.Bool), undef, l.Bits)
		} else if w.Inputs == PartlyUndef && mayBeUndef {
			l.Bits = w.Undef(id, l.Bits.Width)
			w.choices[l.Bits] = &choice{kind: pick, origin: id}
		}
		if t.IsPointer() {
			l.Object = w.outside(w.Var(id+"#object", objectBits-1))
		}
		return l
	})
	v.used = true
	w.Show(name, v)
	return v
}

// Show lists a value among the inputs of a counterexample.
func (w *World) Show(name string, v *Value) { w.inputs = append(w.inputs, input{name, v}) }

// Undef returns undef.
func (m *Machine) Undef(t *ir.Type) *Value {
	return m.Make(t, func(_ int, t *ir.Type) Lane { return Lane{Bits: m.undef(m.Width(t))} })
}

func (l Lane) varies() bool {
	return l.Bits.Varies || l.Poison.Varies || l.Object != nil && l.Object.Varies
}

// Varies reports whether two uses of v may see different things.
func (v *Value) Varies() bool { return slices.ContainsFunc(v.Lanes, Lane.varies) }

func (v *Value) mapped(f func(*term.Term) *term.Term) *Value {
	result := &Value{Type: v.Type}
	for _, l := range v.Lanes {
		result.Lanes = append(result.Lanes, Lane{f(l.Bits), f(l.Poison), f(l.Object)})
	}
	return result
}

// Use returns what one use of v sees.
func (m *Machine) Use(v *Value) *Value {
	if !v.used || !v.Varies() {
		v.used = true
		return &Value{Type: v.Type, Lanes: v.Lanes}
	}
	return m.Again(v)
}

// Again is Use with variables that are sure to be new.
func (m *Machine) Again(v *Value) *Value { return v.mapped(m.copier(freely, true)) }

// copier returns a function that replaces the variables for undef by new choices of this machine.
func (m *Machine) copier(role role, varies bool) func(*term.Term) *term.Term {
	return m.Rewriter(func(t *term.Term) *term.Term {
		switch {
		case !t.Varies:
			return t
		case t.Op != term.Var:
			return nil
		}
		c := *m.choices[t]
		if c.role = role; c.site == "" {
			c.site = m.Site
		}
		return m.choose(c, t.Width, varies)
	})
}

// Unsteady returns whether two uses of v can see different things.
func (m *Machine) Unsteady(v *Value) *term.Term {
	if !v.Varies() {
		return m.False
	}
	differs := m.Differs(m.Again(v), m.Again(v))
	if m.isSource() { // The first two are for matching the target's, and these for showing a difference.
		differs = m.Or(differs, m.Differs(v.mapped(m.copier(first, true)), v.mapped(m.copier(second, true))))
	}
	return differs
}

// Differs returns whether two values of one type are not the very same.
func (w *World) Differs(a, b *Value) *term.Term {
	differs := w.False
	for i, x := range a.Lanes {
		y := b.Lanes[i]
		other := w.Differ(x.Bits, y.Bits)
		if x.Object != nil {
			other = w.Or(other, w.Differ(x.Object, y.Object))
		}
		differs = w.Or(differs, w.Differ(x.Poison, y.Poison), w.And(w.Not(x.Poison), other))
	}
	return differs
}

// AnyPoison returns whether some lane is poison.
func (w *World) AnyPoison(v *Value) *term.Term {
	found := w.False
	for _, l := range v.Lanes {
		found = w.Or(found, l.Poison)
	}
	return found
}

// Settle returns a value that it is undefined behaviour not to know, as every use then sees it.
func (m *Machine) Settle(v *Value, what string) *Value {
	settled := v
	if v.Varies() {
		settled = v.mapped(m.copier(freely, false))
	}
	m.Undefined(m.AnyPoison(settled), what+" is poison")
	m.Undefined(m.Unsteady(v), what+" is undef")
	return settled
}

func (m *Machine) freeze(v *Value) *Value {
	v = v.mapped(m.copier(freely, false))
	m.frozen = true
	return m.Make(v.Type, func(i int, t *ir.Type) Lane {
		l := v.Lanes[i]
		arbitrary := Lane{Bits: m.arbitrary("freeze", l.Bits.Width), Poison: m.False, Object: m.noObject()}
		result := m.either(l.Poison, arbitrary, l)
		result.Poison = m.False
		return result
	})
}

func (w *World) either(condition *term.Term, yes, no Lane) Lane {
	l := Lane{Bits: w.If(condition, yes.Bits, no.Bits), Poison: w.If(condition, yes.Poison, no.Poison)}
	if no.Object != nil {
		l.Object = w.If(condition, yes.Object, no.Object)
	}
	return l
}

// Either returns yes if the condition holds, and otherwise no.
func (w *World) Either(condition *term.Term, yes, no *Value) *Value {
	v := &Value{Type: yes.Type, used: true}
	for i := range yes.Lanes {
		v.Lanes = append(v.Lanes, w.either(condition, yes.Lanes[i], no.Lanes[i]))
	}
	return v
}

// Zero returns the value whose bits are all zero.
func (m *Machine) Zero(t *ir.Type) *Value {
	return m.Make(t, func(_ int, t *ir.Type) Lane {
		l := Lane{Bits: m.Int(m.Width(t), 0)}
		if t.IsPointer() && m.mayAccessNull(t) {
			l.Object = m.anyObject()
		}
		return l
	})
}

// Constant returns the value of a constant of the module.
func (m *Machine) Constant(c *ir.Value) *Value {
	switch c.Op {
	case ir.OpConstInt:
		n, _ := c.Int()
		return m.Splat(c.Type, m.Const(n))
	case ir.OpConstFloat:
		bits, _ := c.FloatBits()
		return m.Splat(c.Type, m.Const(bits))
	case ir.OpNull, ir.OpZero:
		return m.Zero(c.Type)
	case ir.OpUndef:
		return m.Undef(c.Type)
	case ir.OpPoison:
		return m.Poison(c.Type)
	case ir.OpGlobal:
		return m.global(c)
	case ir.OpConstExpr:
		var operands []*Value
		for i := range c.NumOperands() {
			operands = append(operands, m.Constant(c.Operand(i)))
		}
		return m.Execute(m.instruction(c), operands)
	case ir.OpAggregate:
		v := &Value{Type: c.Type}
		for i := 0; len(v.Lanes) < len(LaneTypes(c.Type)); i++ {
			v.Lanes = append(v.Lanes, m.Constant(c.Element(i)).Lanes...)
		}
		return v
	}
	if len(LaneTypes(c.Type)) > 0 {
		notCovered("the constant %s", c.Ref())
	}
	return &Value{Type: c.Type}
}
