package symbolic

// This file is the meaning of attributes, metadata and the bundles of assumptions.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// limits are what a function's attributes promise of its body.
type limits struct {
	attrs   *ir.Attrs
	effects ir.MemoryAttr
	// arguments are the objects of the pointer parameters; params, those of them with promises.
	arguments       []*term.Term
	params          []limitedParam
	dereferenceable []*term.Term
}

type limitedParam struct {
	leaf *term.Term
	// added has those of the attributes that the other function lacks.
	attrs, added ir.Attr
}

// accessAttrs limit what is done with a pointer.
const accessAttrs = ir.AttrReadNone | ir.AttrReadOnly | ir.AttrWriteOnly | ir.AttrNoCapture

// kinds returns those of the wanted attributes that any of the sets has.
func kinds(wanted ir.Attr, sets ...*ir.Attrs) (found ir.Attr) {
	for rest := wanted; rest != 0; rest &= rest - 1 {
		for _, set := range sets {
			if set.Has(rest & -rest) {
				found |= rest & -rest
			}
		}
	}
	return found
}

func forbids(attrs ir.Attr, kind ir.Access) bool {
	return kind != ir.NoAccess && attrs&ir.AttrReadNone != 0 ||
		kind&ir.WriteAccess != 0 && attrs&ir.AttrReadOnly != 0 || kind&ir.ReadAccess != 0 && attrs&ir.AttrWriteOnly != 0
}

// checkLimits holds an access to the function's attributes.
func (m *Machine) checkLimits(tree *term.Term, kind ir.Access) {
	for _, p := range m.limits.params {
		if forbids(p.attrs&^ir.AttrWriteOnly, kind) {
			m.Undefined(m.isBasedOn(tree, p.leaf), "an attribute of the parameter forbids the access")
		} else if forbids(p.attrs, kind) {
			m.breach(m.isBasedOn(tree, p.leaf), forbids(p.added, kind), "it reads through a writeonly parameter")
		}
	}
	if m.limits.effects != everything {
		m.Undefined(m.byLeaf(tree, func(leaf *term.Term) *term.Term { return m.exceeds(leaf, kind) }), "the function's memory attribute forbids the access")
	}
}

// exceeds returns whether the function's memory attribute forbids an access.
func (m *Machine) exceeds(leaf *term.Term, kind ir.Access) *term.Term {
	allowed := m.limits.effects.Other
	if o := m.local(leaf); o != nil && o.kind != restricted {
		return m.False
	}
	if slices.Contains(m.limits.arguments, leaf) {
		allowed = m.limits.effects.Args
	} else if leaf == m.anyObject() {
		allowed |= m.limits.effects.Args
	}
	if allowed&ir.WriteAccess != 0 || kind&^allowed == 0 { // What may be written may be read back.
		return m.False
	}
	constant := m.And(m.Truth(kind == ir.ReadAccess), m.is(readOnly, leaf))
	if m.isSource() && !constant.IsTrue() {
		m.suspect(constant, "it depends on whether a memory attribute forbids reading constant memory")
	}
	return m.Not(constant)
}

// breach notes that the run may break a promise of its function. If both functions make it, so may the other.
func (m *Machine) breach(when *term.Term, added bool, reason string) {
	if added {
		m.unsure(when, reason)
	} else if m.isSource() {
		m.suspect(when, reason)
	}
}

func (m *Machine) capture(tree, when *term.Term) {
	for _, p := range m.limits.params {
		if p.attrs&ir.AttrNoCapture != 0 {
			m.breach(m.And(when, m.isBasedOn(tree, p.leaf)), p.added&ir.AttrNoCapture != 0, "a parameter that must not be captured may be")
		}
	}
}

// checkPassing holds the argument of a call to the caller's attributes.
func (m *Machine) checkPassing(tree *term.Term, callee *Callee, i int) {
	for _, kind := range []ir.Access{ir.ReadAccess, ir.WriteAccess} {
		if callee.Effects.Args&kind == 0 || forbids(callee.param(i), kind) {
			continue
		}
		for _, p := range m.limits.params {
			if forbids(p.attrs, kind) {
				m.breach(m.isBasedOn(tree, p.leaf), forbids(p.added, kind), callee.Name+" may do what an attribute of a parameter forbids")
			}
		}
		if m.limits.effects != everything {
			m.breach(m.byLeaf(tree, func(leaf *term.Term) *term.Term { return m.exceeds(leaf, kind) }),
				m.limits.effects != m.other().limits.effects, callee.Name+" may do more than its caller's memory attribute allows")
		}
	}
}

var (
	excludedClasses = lazyregexp.New(`nofpclass\(([^)]*)\)`)
	classMasks      = map[string]int{
		"all": 1023, "nan": 3, "snan": 1, "qnan": 2, "inf": 516, "ninf": 4, "pinf": 512, "norm": 264, "nnorm": 8, "pnorm": 256,
		"sub": 144, "nsub": 16, "psub": 128, "zero": 96, "nzero": 32, "pzero": 64,
	}
)

func classesOf(attrs *ir.Attrs) (mask int) {
	for _, found := range excludedClasses().FindAllStringSubmatch(attrs.String(), -1) {
		for word := range strings.FieldsSeq(found[1]) {
			n, err := strconv.Atoi(word)
			if mask |= n | classMasks[word]; err != nil && classMasks[word] == 0 {
				notCovered("nofpclass(%s)", word)
			}
		}
	}
	return mask
}

// poisonWhere makes each lane poison for which the condition holds.
func (m *Machine) poisonWhere(v *Value, broken func(l Lane, t *ir.Type) *term.Term) *Value {
	result := m.Make(v.Type, func(i int, t *ir.Type) Lane {
		l := v.Lanes[i]
		l.Poison = m.Or(l.Poison, broken(l, t))
		return l
	})
	result.used = v.used
	return result
}

func (w *World) inRange(x *term.Term, lower, upper ir.Int) *term.Term {
	if lower.Width() != x.Width {
		notCovered("a range of another type than its value")
	}
	return w.Apply(term.ULT, w.Apply(term.Sub, x, w.Const(lower)), w.Const(upper.Sub(lower)))
}

// constrain applies the attributes of a parameter, an argument or a result.
func (m *Machine) constrain(v *Value, what string, sets ...*ir.Attrs) *Value {
	for _, attrs := range sets {
		if !attrs.Has(ir.PoisonAttrs) {
			continue
		}
		v = m.poisonWhere(v, func(l Lane, t *ir.Type) *term.Term {
			lower, upper, ranged := attrs.Range()
			switch {
			case t.IsPointer() && attrs.Has(ir.AttrByVal):
			case t.IsPointer():
				return m.Or(m.And(m.Truth(attrs.Has(ir.AttrNonNull)), m.Is(l.Bits, 0)), m.Not(m.isAligned(l, attrs.Align())))
			case t.IsFloat():
				return m.Float(t, l.Bits).InClasses(m.Int(10, classesOf(attrs)))
			case ranged:
				return m.Not(m.inRange(l.Bits, lower, upper))
			}
			return m.False
		})
	}
	if kinds(ir.UndefinedBehaviorAttrs, sets...) != 0 {
		v = m.Settle(v, what)
	}
	for _, attrs := range sets {
		m.requireBytes(v, attrs.Dereferenceable(), false, what)
		m.requireBytes(v, attrs.DereferenceableOrNull(), true, what)
	}
	return v
}

func (m *Machine) requireBytes(v *Value, count int64, orNull bool, what string) {
	if count > 0 && v.Type.IsPointer() {
		m.mayAccessNull(v.Type)
		p := v.Lanes[0]
		m.Undefined(m.Not(m.Or(m.And(m.Truth(orNull), m.Is(p.Bits, 0)), m.Dereferenceable(p, count))), what+" is not dereferenceable")
	}
}

// annotate applies the metadata of a load or a call to its result.
func (m *Machine) annotate(inst *ir.Value, v *Value) *Value {
	number := func(kind string) int64 {
		n, _ := inst.Metadata(kind).Operand(0).Int64()
		return n
	}
	has := func(kind string) bool { return !inst.Metadata(kind).IsNone() }
	for _, a := range inst.Attachments() {
		switch a.Kind {
		case "range":
			v = m.poisonWhere(v, func(l Lane, _ *ir.Type) *term.Term { return m.Not(m.inRanges(l.Bits, a.Node)) })
		case "nonnull":
			v = m.poisonWhere(v, func(l Lane, _ *ir.Type) *term.Term { return m.Is(l.Bits, 0) })
		case "align":
			if v.Type.IsPointer() {
				v = m.poisonWhere(v, func(l Lane, _ *ir.Type) *term.Term { return m.Not(m.isAligned(l, number("align"))) })
			}
		case "nofpclass":
			v = m.poisonWhere(v, func(l Lane, t *ir.Type) *term.Term {
				return m.Float(t, l.Bits).InClasses(m.Int(10, int(number("nofpclass"))))
			})
		case "tbaa", "alias.scope", "noalias", "invariant.load", "invariant.group", "callees", "noalias.addrspace", "fpmath":
			if m.isSource() {
				m.suspect(m.True, "it may depend on !"+a.Kind+", which is not modelled")
			}
		}
	}
	if has("noundef") || has("dereferenceable") || has("dereferenceable_or_null") {
		v = m.Settle(v, "the result")
	}
	m.requireBytes(v, number("dereferenceable"), false, "the result")
	m.requireBytes(v, number("dereferenceable_or_null"), true, "the result")
	return v
}

func (m *Machine) inRanges(x *term.Term, ranges ir.Metadata) *term.Term {
	inside := m.False
	bound := func(i int) ir.Int {
		if c := ranges.Operand(i).Constant(); c != nil {
			if n, ok := c.Int(); ok {
				return n
			}
		}
		notCovered("a malformed !range")
		return ir.Int{}
	}
	for i := 0; i < ranges.NumOperands(); i += 2 {
		inside = m.Or(inside, m.inRange(x, bound(i), bound(i+1)))
	}
	return inside
}

// assumeBundle applies one operand bundle of llvm.assume.
func (m *Machine) assumeBundle(tag string, operands []*Value) {
	if tag == "ignore" || tag == "cold" {
		return
	}
	if len(operands) == 0 || len(operands[0].Lanes) == 0 {
		notCovered("the assumption %q", tag)
	}
	for i := range operands {
		operands[i] = m.Settle(operands[i], "the assumption")
	}
	p, holds := operands[0].Lanes[0], m.True
	argument := func(i int) *term.Term { return m.ZExt(operands[i].Lanes[0].Bits, p.Bits.Width) }
	switch {
	case tag == "noundef":
	case tag == "nonnull":
		holds = m.Not(m.Is(p.Bits, 0))
	case tag == "align" && len(operands) > 1:
		address := p.Bits
		if len(operands) > 2 {
			address = m.Minus(address, argument(2))
		}
		m.unsure(m.Not(m.IsPowerOf2(argument(1))), "an alignment is not a power of two")
		holds = m.Or(m.Not(m.IsPowerOf2(argument(1))), m.Is(m.Apply(term.And, address, m.Minus(argument(1), m.Int(address.Width, 1))), 0))
	case tag == "dereferenceable" && len(operands) == 2 && argument(1).Op == term.Const && p.Object != nil:
		count, _ := argument(1).Value.Int64()
		m.requireBytes(operands[0], count, false, "the assumption's pointer")
	default:
		notCovered("the assumption %q", tag)
	}
	m.Undefined(m.Not(holds), "the assumption is false")
}
