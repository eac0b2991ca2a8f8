package interp

// This file models memory. Each object lies alone in the middle of a region of
// the address space, so an address says which object it came from.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

const (
	regionBits   = 20
	maxObject    = 1 << (regionBits - 2)
	globalsBelow = 1 << 10 // the regions of stack slots come after
)

type object struct {
	start           uint64
	bytes           value
	dead, immutable bool
}

// allocate gives the object no more alignment than was asked for, so that a claim of more is caught.
func (m *machine) allocate(region uint64, size, align int64) *object {
	if size > maxObject || align > maxObject {
		panic(stop{fmt.Errorf("an object of %d bytes is too large for the interpreter", size)})
	}
	o := &object{start: region<<regionBits + 2*maxObject + uint64(align), bytes: undefBytes(size)}
	m.objects[region] = o
	return o
}

func undefBytes(size int64) value { return slices.Repeat(value{undefLane(8)}, int(size)) }

// global allocates on first use. Both runs share the regions, so their addresses agree.
func (m *machine) global(g *ir.Global) *object {
	name := g.Value.Name
	if m.regions[name] == 0 {
		m.regions[name] = uint64(len(m.regions) + 1)
	}
	if o := m.objects[m.regions[name]]; o != nil {
		return o
	}
	if g.Kind != ir.GlobalVariable {
		return m.allocate(m.regions[name], 0, 1)
	}
	align := g.Align
	if align == 0 {
		align = m.layout.ABIAlign(g.ValueType)
	}
	o := m.allocate(m.regions[name], m.layout.AllocSize(g.ValueType), align)
	if initial := g.Initializer(); initial != nil {
		m.encode(o.bytes, g.ValueType, m.constant(initial))
	}
	o.immutable = g.Constant
	return o
}

func (m *machine) globalBytes(name string) value {
	if address := m.module.Global(name); address != nil {
		return m.global(address.Global()).bytes
	}
	return nil
}

func (m *machine) objectAt(address ir.Int) *object {
	n, _ := address.Uint64()
	return m.objects[n>>regionBits]
}

// inBounds allows the address just past the end.
func (o *object) inBounds(address ir.Int) bool {
	n, _ := address.Uint64()
	return o != nil && n-o.start <= uint64(len(o.bytes))
}

// access returns the bytes themselves, for reading or writing.
func (m *machine) access(pointer lane, size, align int64, writes bool) value {
	address := pointer.number("an address")
	o := m.objectAt(pointer.bits)
	switch {
	case !o.inBounds(pointer.bits) || uint64(size) > uint64(len(o.bytes))-(address-o.start):
		undefined("%d bytes at %#x are out of bounds", size, address)
	case o.dead || writes && o.immutable:
		undefined("the object at %#x is dead or constant", address)
	case align > 1 && address%uint64(align) != 0:
		undefined("%#x is not aligned to %d", address, align)
	}
	return o.bytes[address-o.start:][:size]
}

// members calls visit on each scalar or vector within t, with its offset.
func (m *machine) members(t *ir.Type, offset int64, visit func(t *ir.Type, offset int64)) {
	switch t.Kind {
	case ir.StructKind:
		for i, field := range t.Fields {
			m.members(field, offset+m.layout.FieldOffset(t, i), visit)
		}
	case ir.ArrayKind:
		for i := range t.Len {
			m.members(t.Elem, offset+i*m.layout.AllocSize(t.Elem), visit)
		}
	default:
		visit(t, offset)
	}
}

// encode writes v over bytes. Padding becomes undef.
func (m *machine) encode(bytes value, t *ir.Type, v value) {
	copy(bytes, undefBytes(int64(len(bytes))))
	m.members(t, 0, func(t *ir.Type, offset int64) {
		lanes := v[:laneCount(t)]
		v = v[len(lanes):]
		if bits := int(m.layout.Bits(t)); bits%8 != 0 {
			padded := resize(ir.OpZExt, 0, regroup(lanes, bits, m.layout.BigEndian)[0], bits+8-bits%8)
			padded.undef = padded.undef.Or(ir.LowMask(padded.bits.Width(), bits).Not())
			lanes = value{padded}
		}
		copy(bytes[offset:], regroup(lanes, 8, m.layout.BigEndian))
	})
}

func (m *machine) decode(bytes value, t *ir.Type) (v value) {
	m.members(t, 0, func(t *ir.Type, offset int64) {
		lanes := bytes[offset:][:m.layout.StoreSize(t)]
		if bits := int(m.layout.Bits(t)); bits%8 != 0 {
			lanes = value{resize(ir.OpTrunc, 0, regroup(lanes, 8*len(lanes), m.layout.BigEndian)[0], bits)}
		}
		v = append(v, regroup(lanes, m.width(t), m.layout.BigEndian)...)
	})
	return v
}

func (m *machine) width(t *ir.Type) int { return int(m.layout.Bits(t.Scalar())) }

func laneCount(t *ir.Type) int {
	switch t.Kind {
	case ir.VoidKind:
		return 0
	case ir.VectorKind, ir.ArrayKind:
		return int(t.Len) * laneCount(t.Elem)
	case ir.StructKind:
		return firstLane(t, len(t.Fields))
	}
	return 1
}

// firstLane returns how many lanes come before member i of an aggregate.
func firstLane(t *ir.Type, i int) (lanes int) {
	if t.Kind == ir.ArrayKind {
		return i * laneCount(t.Elem)
	}
	for _, field := range t.Fields[:i] {
		lanes += laneCount(field)
	}
	return lanes
}

// address computes a scalar GEP.
func (m *machine) address(gep *ir.Value, operands []value) lane {
	pointer, width := operands[0][0], m.layout.IndexBits(gep.Type)
	if !gep.Type.IsPointer() || width != m.width(gep.Type) {
		unsupported(gep)
	}
	flags, home := gep.Flags&ir.NUW, m.objectAt(pointer.bits)
	if gep.Flags.Has(ir.NUSW) {
		flags |= ir.NSW
	}
	for step := range m.layout.GEPSteps(gep) {
		offset := defined(ir.NewInt(width, step.Offset))
		if !step.Field {
			offset = binary(ir.OpMul, flags, resize(ir.OpSExt, 0, operands[step.Operand][0], width), defined(ir.NewInt(width, step.Stride)))
		}
		next := binary(ir.OpAdd, flags&ir.NUW, pointer, offset)
		leaves := !offset.bits.IsZero() && !(home.inBounds(pointer.bits) && home.inBounds(next.bits))
		pointer = next.poisonIf(gep.Flags.Has(ir.InBounds) && leaves)
	}
	return pointer
}
