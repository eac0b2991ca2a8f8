package symbolic

// This file holds memory as the history of its changes, and finds what a byte holds by going back through that.

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// maxConstant is the size of the largest constant that is read at an unknown offset, or at all.
const maxConstant = 1 << 12

// A Byte is part of a number, or of a pointer to Object.
type Byte struct {
	Bits, Poison *term.Term
	// Partial has the single bits that are poison.
	Partial, Object *term.Term
}

// A memory is one change to an earlier one. With none, it is the memory at the start.
type memory struct {
	earlier *memory
	// Where paths meet, it is other if the condition holds.
	condition *term.Term
	other     *memory

	// Otherwise it has bytes, or else what content gives for each offset below length, at a place.
	at      Lane
	align   int64
	bytes   []Byte
	length  *term.Term
	content func(offset *term.Term) Byte

	// Or it is what a call left.
	call *event
}

// A place is a byte at some offset from an address that has the given alignment.
type place struct {
	leaf, start *term.Term
	offset      int
	align       int64
}

type byteKey struct {
	*memory
	place
}

// A reading is a range of bytes that a run looks at, for a counterexample to show.
type reading struct {
	when *term.Term
	at   Lane
	size int
}

func (w *World) numberByte(bits, poison *term.Term) Byte {
	return Byte{bits, poison, w.Int(8, 0), w.anyObject()}
}

func (w *World) eitherByte(condition *term.Term, yes, no Byte) Byte {
	return Byte{
		w.If(condition, yes.Bits, no.Bits), w.If(condition, yes.Poison, no.Poison),
		w.If(condition, yes.Partial, no.Partial), w.If(condition, yes.Object, no.Object),
	}
}

// uninitialized stands for a byte that is undef, until a load reads it.
func (w *World) uninitialized() *term.Term {
	v := w.Undef("#uninitialized", 8)
	if w.choices[v] == nil {
		w.choices[v] = &choice{origin: "undef8"}
	}
	return v
}

func (w *World) undefByte() Byte { return Byte{w.uninitialized(), w.False, w.Int(8, 0), w.noObject()} }

// byteThrough reads through a pointer whose object has been resolved.
func (m *Machine) byteThrough(from *memory, p Lane, offset int, align int64) Byte {
	return foldLeaves(p.Object, func(leaf *term.Term) Byte { return m.byteAt(from, place{leaf, p.Bits, offset, align}) }, m.eitherByte)
}

func (m *Machine) byteAt(from *memory, at place) Byte {
	for from.at.Object != nil && m.isObject(from.at.Object, at.leaf).IsFalse() {
		from = from.earlier
	}
	key := byteKey{from, at}
	b, known := m.bytes[key]
	if !known {
		if m.checkSize(); len(m.bytes) > maxTerms {
			panic(TooLarge("it is too large"))
		}
		b = m.findByte(from, at)
		m.bytes[key] = b
	}
	return b
}

func (m *Machine) findByte(from *memory, at place) Byte {
	address := m.Plus(at.start, m.Int(at.start.Width, at.offset))
	earlier := func() Byte { return m.byteAt(from.earlier, at) }
	over := func(hit *term.Term, written, otherwise func() Byte) Byte {
		switch {
		case hit.IsFalse():
			return otherwise()
		case hit.IsTrue():
			return written()
		}
		return m.eitherByte(hit, written(), otherwise())
	}
	switch {
	case from.earlier == nil:
		return m.firstByte(at.leaf, address)
	case from.other != nil:
		return m.eitherByte(from.condition, m.byteAt(from.other, at), earlier())
	case from.call != nil:
		return over(m.mayWrite(from.call, at.leaf), func() Byte { return m.byteAfter(from.call, at.leaf, address) }, earlier)
	case from.at.Bits.Width != address.Width:
		return earlier()
	}
	same, offset := m.isObject(from.at.Object, at.leaf), m.Minus(address, from.at.Bits)
	if from.content != nil {
		return over(m.And(same, m.Apply(term.ULT, offset, from.length)), func() Byte { return from.content(offset) }, earlier)
	}
	if offset.Op == term.Const {
		i, _ := offset.Value.Uint64()
		return over(m.And(same, m.Truth(i < uint64(len(from.bytes)))), func() Byte { return from.bytes[i] }, earlier)
	}
	// An access that is not aligned is undefined, so only some of the written bytes can be this one.
	b, step := earlier(), int(min(at.align, from.align))
	for i := at.offset % step; i < len(from.bytes); i += step {
		b = m.eitherByte(m.And(same, m.Same(address, m.Plus(from.at.Bits, m.Int(address.Width, i)))), from.bytes[i], b)
	}
	return b
}

func (o *object) isKnownConstant() bool {
	return o.kind == global && o.definition.Constant && o.definition.HasDefinitiveInitializer() &&
		o.definition.Initializer() != nil && o.size != nil && o.least <= maxConstant
}

func (m *Machine) firstByte(leaf, address *term.Term) Byte {
	o := m.objects[leaf]
	switch {
	case o != nil && o.kind == slot:
		return m.undefByte()
	case o != nil && o.start != nil && o.width == address.Width:
		return m.startByte(o, address)
	case o != nil && o.isKnownConstant() && o.width == address.Width:
		return m.constantByte(o, address)
	case o != nil && o.kind == global && o.definition.Constant && o.definition.Defined:
		m.Doubt(m.True, "it depends on the contents of "+o.name)
	}
	return m.outsideByte(leaf, address)
}

func (m *Machine) unknownByte(name string, object func(number *term.Term) *term.Term, key ...*term.Term) Byte {
	field := func(part string, width int) *term.Term {
		return m.Call(fmt.Sprint(name, ".", part, key[len(key)-1].Width), width, key...)
	}
	b := Byte{field("bits", 8), m.False, m.Int(8, 0), object(field("object", objectBits))}
	if !m.PlainCopies {
		b.Partial = field("poison", 8)
	}
	return b
}

func (m *Machine) outsideByte(leaf, address *term.Term) Byte {
	return m.unknownByte("start", func(n *term.Term) *term.Term { return m.foreign(nil, n) }, leaf, address)
}

func (m *Machine) byteAfter(call *event, leaf, address *term.Term) Byte {
	return m.unknownByte("after", func(n *term.Term) *term.Term { return m.foreign(call.statuses, n) }, call.index, leaf, address)
}

func (m *Machine) constantByte(o *object, address *term.Term) Byte {
	if o.contents == nil {
		o.contents = make([]Byte, o.least)
		for i := range o.contents {
			o.contents[i] = m.undefByte()
		}
		m.initialize(o.contents, o.definition.Initializer())
	}
	offset := m.Minus(address, m.base(o.number, o.width))
	var search func(bytes []Byte, bit int) Byte // An offset past the end is undefined, so it may give any byte.
	search = func(bytes []Byte, bit int) Byte {
		switch set := m.Bit(offset, max(bit, 0)); {
		case len(bytes) == 0:
			return m.numberByte(m.Int(8, 0), m.False)
		case len(bytes) == 1:
			return bytes[0]
		case len(bytes) <= 1<<bit || set.IsFalse():
			return search(bytes[:min(len(bytes), 1<<bit)], bit-1)
		case set.IsTrue():
			return search(bytes[1<<bit:], bit-1)
		default:
			return m.eitherByte(set, search(bytes[1<<bit:], bit-1), search(bytes[:1<<bit], bit-1))
		}
	}
	return search(o.contents, min(bits.Len(uint(len(o.contents))), o.width)-1)
}

func (m *Machine) initialize(bytes []Byte, c *ir.Value) {
	t := c.Type
	if !t.IsAggregate() {
		copy(bytes, m.encode(m.Constant(c)))
		if c.Op == ir.OpUndef {
			copy(bytes, slices.Repeat([]Byte{m.undefByte()}, int(m.Layout.StoreSize(t))))
		}
		return
	}
	if c.IsZero() {
		copy(bytes, slices.Repeat([]Byte{m.numberByte(m.Int(8, 0), m.False)}, int(m.Layout.StoreSize(t))))
		return
	}
	for i := 0; c.Element(i) != nil && m.Layout.StoreSize(t) > 0; i++ {
		m.initialize(bytes[m.memberOffset(t, i):], c.Element(i))
	}
}

func (w *World) memberOffset(t *ir.Type, i int) int64 {
	if t.Kind == ir.StructKind {
		return w.Layout.FieldOffset(t, i)
	}
	return int64(i) * w.Layout.AllocSize(t.Elem)
}

// history returns a term that is the same for two memories only if a call sees the same in both.
func (m *Machine) history(of *memory, sees func(leaf *term.Term) *term.Term, done map[*memory]*term.Term) *term.Term {
	const width = 16
	if of.earlier == nil {
		return m.Int(width, 0)
	}
	if done[of] != nil {
		return done[of]
	}
	result := m.history(of.earlier, sees, done)
	switch {
	case of.other != nil:
		result = m.If(of.condition, m.history(of.other, sees, done), result)
	case of.call != nil:
		result = m.Var(fmt.Sprint("#history ", result.ID, of.call.index.ID), width)
	case m.byLeaf(of.at.Object, sees).IsFalse():
	case of.content != nil:
		result = m.Fresh(width)
	default:
		name := fmt.Sprint("#history ", result.ID, of.at.Object.ID, of.at.Bits.ID)
		for _, b := range of.bytes {
			name += fmt.Sprint(" ", b.Bits.ID, b.Poison.ID, b.Partial.ID, b.Object.ID)
		}
		result = m.Var(name, width)
	}
	done[of] = result
	return result
}

// ConstantObject returns a pointer to a read-only object that starts with the given bytes, and that no input reaches.
func (w *World) ConstantObject(name string, size *term.Term, start []Lane) *Value {
	o := w.newObject(&object{kind: restricted, name: name, width: w.Width(ir.Ptr), size: size, align: 1, owners: []*Machine{w.Source, w.Target}})
	for _, l := range start {
		o.start = append(o.start, w.numberByte(l.Bits, l.Poison))
	}
	return w.Source.pointerTo(o, ir.Ptr)
}

// startByte returns a byte of a ConstantObject.
func (m *Machine) startByte(o *object, address *term.Term) Byte {
	b, offset := m.outsideByte(o.number, address), m.Minus(address, m.base(o.number, o.width))
	for i, known := range o.start {
		b = m.eitherByte(m.Is(offset, i), known, b)
	}
	return b
}
