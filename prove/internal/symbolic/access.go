package symbolic

// This file turns values into bytes and back, and is the meaning of the instructions that do so.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// maxListed is the length of the longest copy or fill that is kept byte by byte.
const maxListed = 64

func memoryOperations() map[string]func(*Machine, *Instruction, []*Value) *Value {
	nothing := func(*Machine, *Instruction, []*Value) *Value { return void() }
	return map[string]func(*Machine, *Instruction, []*Value) *Value{
		"getelementptr": (*Machine).getElementPointer,
		"alloca":        (*Machine).alloca,
		"load":          func(m *Machine, in *Instruction, v []*Value) *Value { return m.load(in, in.Type, v[0]) },
		"store": func(m *Machine, in *Instruction, v []*Value) *Value {
			m.store(in, v[0], v[1])
			return void()
		},
		"@memcpy": (*Machine).transfer, "@memcpy.inline": (*Machine).transfer, "@memmove": (*Machine).transfer,
		"@memset": (*Machine).fill, "@memset.inline": (*Machine).fill,
		"@lifetime.start": (*Machine).lifetime, "@lifetime.end": (*Machine).lifetime,
		"@assume": func(m *Machine, _ *Instruction, v []*Value) *Value {
			m.Undefined(m.Is(m.Settle(v[0], "the assumption").Lanes[0].Bits, 0), "the assumption is false")
			return void()
		},
		"@donothing": nothing, "@sideeffect": nothing, "@prefetch": nothing, "@experimental.noalias.scope.decl": nothing,
	}
}

func void() *Value { return &Value{Type: ir.Void} }

func (w *World) storeSize(t *ir.Type) int {
	if LaneTypes(t); !w.Layout.HasFixedSize(t) || w.Layout.StoreSize(t) > 8*maxLanes {
		notCovered("a %s in memory", t)
	}
	return int(w.Layout.StoreSize(t))
}

// members visits each scalar or vector within t, with its offset.
func (w *World) members(t *ir.Type, offset int, visit func(t *ir.Type, offset int)) {
	if !t.IsAggregate() {
		visit(t, offset)
		return
	}
	for i := 0; t.Member(int64(i)) != nil && w.Layout.StoreSize(t) > 0; i++ {
		w.members(t.Member(int64(i)), offset+int(w.memberOffset(t, i)), visit)
	}
}

// inOrder turns the order of memory into that of significance, or back.
func inOrder[T any](w *World, items []T) []T {
	if w.Layout.BigEndian {
		items = slices.Clone(items)
		slices.Reverse(items)
	}
	return items
}

// encode returns the bytes that a store writes. Padding is undef.
func (m *Machine) encode(v *Value) []Byte {
	bytes, lanes := slices.Repeat([]Byte{m.undefByte()}, m.storeSize(v.Type)), v.Lanes
	m.members(v.Type, 0, func(t *ir.Type, offset int) {
		count := len(LaneTypes(t))
		if m.Width(t)%8 != 0 {
			copy(bytes[offset:], m.packed(lanes[:count], m.storeSize(t)))
		} else {
			for i, l := range lanes[:count] {
				copy(bytes[offset+i*l.Bits.Width/8:], m.bytesOf(l))
			}
		}
		lanes = lanes[count:]
	})
	return bytes
}

func (m *Machine) bytesOf(l Lane) (bytes []Byte) {
	for low := 0; low < l.Bits.Width; low += 8 {
		b := m.numberByte(m.Extract(l.Bits, low, 8), l.Poison)
		if l.Object != nil {
			b.Object = l.Object
		}
		bytes = append(bytes, b)
	}
	return inOrder(m.World, bytes)
}

// packed encodes lanes that are not whole bytes.
func (m *Machine) packed(lanes []Lane, size int) []Byte {
	var parts, masks []*term.Term
	for _, l := range inOrder(m.World, lanes) {
		parts, masks = append(parts, l.Bits), append(masks, m.If(l.Poison, m.Int(l.Bits.Width, -1), m.Int(l.Bits.Width, 0)))
	}
	if spare := 8*size - len(lanes)*parts[0].Width; spare > 0 {
		parts = append(parts, m.Extract(m.uninitialized(), 8-spare, spare))
	}
	if len(lanes) == 1 {
		return m.bytesOf(Lane{Bits: m.Join(parts...), Poison: lanes[0].Poison})
	}
	bytes := m.bytesOf(Lane{Bits: m.Join(parts...), Poison: m.False})
	for i, mask := range m.bytesOf(Lane{Bits: m.ZExt(m.Join(masks...), 8*size)}) {
		bytes[i].Partial = mask.Bits
	}
	return bytes
}

// decode returns what a load makes of bytes.
func (m *Machine) decode(t *ir.Type, bytes []Byte) *Value {
	v := &Value{Type: t}
	m.members(t, 0, func(t *ir.Type, offset int) {
		width, count := m.Width(t), len(LaneTypes(t))
		ordered := inOrder(m.World, bytes[offset:][:m.storeSize(t)])
		lanes := make([]Lane, count)
		for i := range lanes {
			lanes[i] = m.laneOf(t.Scalar(), ordered, i*width, width)
		}
		v.Lanes = append(v.Lanes, inOrder(m.World, lanes)...)
	})
	return m.Again(v)
}

// laneOf reads some bits of bytes that are in the order of significance.
func (m *Machine) laneOf(t *ir.Type, bytes []Byte, low, width int) Lane {
	var parts []*term.Term
	var undef *term.Term // One for the whole lane is easier to match with the other run's.
	l := Lane{Poison: m.False}
	for at := low; at < low+width; {
		b, size := bytes[at/8], min(8-at%8, low+width-at)
		bits := m.Extract(b.Bits, at%8, size)
		if bits.Varies {
			if undef == nil {
				undef = m.undef(width)
			}
			part := m.Apply(term.Shl, m.ZExt(m.Extract(undef, at-low, size), 8), m.Int(8, at%8))
			bits = m.Substitute(bits, map[*term.Term]*term.Term{m.uninitialized(): part})
		}
		parts, l.Poison = append(parts, bits), m.Or(l.Poison, b.Poison, m.Not(m.Is(m.Extract(b.Partial, at%8, size), 0)))
		if at += size; !t.IsPointer() {
			m.expose(b.Object)
		}
	}
	if l.Bits = m.Join(parts...); t.IsPointer() {
		l.Object = m.objectOf(bytes[low/8:][:width/8])
	}
	return l
}

// objectOf returns the provenance of a loaded pointer. Bytes of different pointers give none.
func (m *Machine) objectOf(bytes []Byte) *term.Term {
	agree, number := m.True, m.False
	for _, b := range bytes {
		agree, number = m.And(agree, m.Eq(b.Object, bytes[0].Object)), m.Or(number, m.isObject(b.Object, m.anyObject()))
	}
	return m.If(agree, bytes[0].Object, m.If(number, m.anyObject(), m.noObject()))
}

func (m *Machine) accessAs(in *Instruction, pointer *Value, size int, kind ir.Access) Lane {
	p := m.access(pointer, m.Int(64, size), in.Align, kind)
	if in.AlignMask != nil {
		m.Undefined(m.Not(m.Is(m.Apply(term.And, p.Bits, m.ZExt(in.AlignMask, p.Bits.Width)), 0)), "the address is not aligned")
	}
	return p
}

func (m *Machine) read(p Lane, size int, align int64) []Byte {
	gone := m.byLeaf(p.Object, func(leaf *term.Term) *term.Term {
		if o := m.local(leaf); o != nil {
			return m.Not(m.statusOf(o).alive)
		}
		return m.False
	})
	bytes := make([]Byte, size)
	for i := range bytes {
		bytes[i] = m.byteThrough(m.memory, p, i, max(align, 1))
		bytes[i].Poison = m.Or(bytes[i].Poison, gone)
	}
	m.reads = append(m.reads, reading{m.Here(), p, size})
	return bytes
}

func (m *Machine) write(p Lane, bytes []Byte, align int64) {
	for i, b := range bytes {
		if i == 0 || b.Object != bytes[i-1].Object {
			m.stash(b.Object, p.Object)
		}
	}
	if len(bytes) > 0 {
		m.memory = &memory{earlier: m.memory, at: p, align: max(align, 1), bytes: bytes}
	}
}

func (m *Machine) load(in *Instruction, t *ir.Type, pointer *Value) *Value {
	size := m.storeSize(t)
	if m.isSource() && m.Layout.Bits(t)%8 != 0 && slices.ContainsFunc(m.storedTypes, func(stored *ir.Type) bool { return stored != t }) {
		m.suspect(m.True, "it loads a type that is not whole bytes, which is undefined unless that type was stored")
	}
	return m.decode(t, m.read(m.accessAs(in, pointer, size, ir.ReadAccess), size, in.Align))
}

func (m *Machine) store(in *Instruction, v, pointer *Value) {
	bytes := m.encode(v)
	if !slices.Contains(m.storedTypes, v.Type) {
		m.storedTypes = append(m.storedTypes, v.Type)
	}
	m.padded = m.padded || slices.Contains(bytes, m.undefByte())
	m.stored = append(m.stored, v.Lanes...)
	m.write(m.accessAs(in, pointer, len(bytes), ir.WriteAccess), bytes, in.Align)
}

// listed returns a length as a number, if it is known and small.
func listed(length *term.Term) (int, bool) {
	if length.Op != term.Const {
		return 0, false
	}
	n, fits := length.Value.Uint64()
	return int(n), fits && n <= maxListed
}

func (m *Machine) transfer(in *Instruction, v []*Value) *Value {
	length := m.Settle(v[2], "the length").Lanes[0].Bits
	to, from := m.access(v[0], length, 1, ir.WriteAccess), m.access(v[1], length, 1, ir.ReadAccess)
	count := m.ZExt(length, to.Bits.Width)
	if m.copies = true; in.Intrinsic != "memmove" && to.Bits.Width == from.Bits.Width {
		same := m.byLeaf(to.Object, func(leaf *term.Term) *term.Term { return m.isObject(from.Object, leaf) })
		near := m.Or(m.Apply(term.ULT, m.Minus(to.Bits, from.Bits), count), m.Apply(term.ULT, m.Minus(from.Bits, to.Bits), count))
		m.Undefined(m.And(same, near, m.Not(m.Same(to.Bits, from.Bits))), "the two ranges overlap")
	}
	if n, ok := listed(length); ok {
		m.write(to, m.read(from, n, 1), 1)
		return void()
	}
	for _, o := range m.locals {
		if source := m.isObject(from.Object, o.number); !source.IsFalse() {
			m.escapeContents(o, source)
			m.unsure(m.And(source, m.Not(m.statusOf(o).alive)), "it copies from a dead slot")
		}
	}
	before := m.memory
	m.memory = &memory{earlier: before, at: to, length: count, content: func(offset *term.Term) Byte {
		return m.byteThrough(before, Lane{Bits: m.Plus(from.Bits, m.ZExt(offset, from.Bits.Width)), Object: from.Object}, 0, 1)
	}}
	return void()
}

func (m *Machine) fill(_ *Instruction, v []*Value) *Value {
	length := m.Settle(v[2], "the length").Lanes[0].Bits
	to, b := m.access(v[0], length, 1, ir.WriteAccess), m.bytesOf(v[1].Lanes[0])[0]
	if b.Bits.Varies && m.freeBits(b.Bits, map[*term.Term]*term.Term{}).IsTrue() {
		b.Bits = m.uninitialized()
	}
	m.memory = &memory{earlier: m.memory, at: to, length: m.ZExt(length, to.Bits.Width), content: func(*term.Term) Byte { return b }}
	return void()
}

func (m *Machine) alloca(in *Instruction, v []*Value) *Value {
	if !m.Layout.HasFixedSize(in.Elem) {
		notCovered("a slot of type %s", in.Elem)
	}
	width := m.Width(in.Type)
	size := m.Int(2*64, int(m.Layout.AllocSize(in.Elem)))
	if len(v) > 0 {
		count := v[0].Lanes[0]
		m.unsure(m.Or(count.Poison, m.Unsteady(v[0])), "the size of a slot is not well defined")
		size = m.Apply(term.Mul, size, m.ZExt(m.ZExt(m.copier(freely, false)(count.Bits), 64), size.Width))
	}
	if huge := m.Not(m.Fits(size, width-1, false)); !huge.IsFalse() {
		m.suspect(huge, "a slot is larger than memory")
		m.Undefined(huge, "a slot is larger than memory")
	}
	o := m.newLocal(object{kind: slot, name: m.Site, width: width, size: m.ZExt(size, width), align: max(in.Align, 1)})
	return m.pointerTo(o, in.Type)
}

// lifetime marks a whole slot. The markers of LLVM before 22 could also stand on other things.
func (m *Machine) lifetime(in *Instruction, v []*Value) *Value {
	p, starts := v[len(v)-1].Lanes[0], in.Intrinsic == "lifetime.start"
	if p.Poison.IsTrue() || p.Object.IsFalse() && p.Bits.Varies {
		return void()
	}
	o := m.local(p.Object)
	if o == nil || o.kind != slot || p.Bits != m.base(o.number, o.width) {
		notCovered("a lifetime marker on something other than an alloca")
	}
	s := m.statusOf(o)
	if starts {
		// LLVM's passes do not agree on whether a second start forgets the contents.
		m.suspect(s.alive, "a slot's lifetime starts twice")
		m.memory = &memory{earlier: m.memory, at: p, length: o.size, content: func(*term.Term) Byte { return m.undefByte() }}
	}
	s.alive, o.transient = m.Truth(starts), true
	m.setStatus(o, s)
	return void()
}

// Peek returns what a load would give, if it were defined.
func (m *Machine) Peek(t *ir.Type, pointer *Value) *Value {
	p := pointer.Lanes[0]
	p.Object = m.resolve(p)
	return m.Either(p.Poison, m.Poison(t), m.decode(t, m.read(p, m.storeSize(t), 1)))
}
