package sroa

// This file replaces one access by several shorter ones.

import (
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A span is a range of bytes, counted from the start of an access.
type span struct{ offset, size int64 }

func (s span) intType() *ir.Type { return ir.IntType(8 * int(s.size)) }

// spanIn returns the part of a slice that lies in a partition.
func spanIn(s *slots.Slice, p *slots.Partition) span {
	begin := max(s.Begin, p.Begin)
	return span{begin - s.Begin, min(s.End, p.End) - begin}
}

// A place is an address and its alignment.
type place struct {
	address *ir.Value
	align   int64
}

// alignAt returns the alignment that is left at some distance from an aligned address.
func alignAt(align, offset int64) int64 {
	both := max(align, 1) | offset
	return both & -both
}

// placeOf returns where an argument of a call points.
func placeOf(call *ir.Value, argument int) place {
	return place{call.Operand(argument), max(call.ArgAttrs(argument).Align(), 1)}
}

func (p place) plus(b ir.Builder, offset int64) place {
	return place{b.ByteOffset(ir.InBounds, p.address, offset), alignAt(p.align, offset)}
}

// within returns the place offset bytes into a load or store.
func within(access *ir.Value, offset int64) place {
	address, _ := alias.Accessed(access)
	return place{address, access.Align()}.plus(ir.NewBuilder(access), offset)
}

// loadPart reads a part of what load reads, just before it.
func loadPart(load *ir.Value, t *ir.Type, from place) *ir.Value {
	part := ir.NewBuilder(load).Load(t, from.address, from.align)
	part.Name = load.Name
	attach(part, load, readKinds)
	return part
}

// storePart writes a part of what store writes, just before it.
func storePart(store, value *ir.Value, to place) {
	attach(ir.NewBuilder(store).Store(value, to.address, to.align), store, writeKinds)
}

// shiftOf returns the position in an integer of the bits that a span of its bytes holds.
func shiftOf(l *ir.Layout, whole *ir.Type, s span) int64 {
	if l.BigEndian {
		return int64(whole.Bits) - 8*(s.offset+s.size)
	}
	return 8 * s.offset
}

func shifted(b ir.Builder, op ir.Op, v *ir.Value, bits int64) *ir.Value {
	if bits == 0 {
		return v
	}
	return b.Binary(op, 0, v, ir.ConstInt64(v.Type, bits))
}

// cutAccess replaces the access of a slice by one for each partition that it lies in.
func (s *splitting) cutAccess(slice *slots.Slice, parts []*slots.Partition) {
	v, b := slice.Access, ir.NewBuilder(slice.Access)
	id := v.Metadata("DIAssignID")
	var joined *ir.Value
	for _, p := range parts {
		part := spanIn(slice, p)
		locate := func() place { return s.locate(p, slice.Begin+part.offset, v) }
		s.relink(v, id, p) // the part that is made next inherits it
		switch slice.Kind {
		case slots.Load:
			bits := b.Cast(ir.OpZExt, 0, loadPart(v, part.intType(), locate()), v.Type)
			if bits = shifted(b, ir.OpShl, bits, shiftOf(s.Layout, v.Type, part)); joined != nil {
				bits = b.Binary(ir.OpOr, 0, joined, bits)
			}
			joined = bits
		case slots.Store:
			bits := shifted(b, ir.OpLShr, v.Operand(0), shiftOf(s.Layout, slice.Type, part))
			storePart(v, b.Cast(ir.OpTrunc, 0, bits, part.intType()), locate())
		default:
			cutCall(s.Layout, slice, part, locate())
		}
	}
	if joined != nil {
		joined.TakeName(v)
		v.ReplaceAllUsesWith(joined)
	}
	v.Erase()
}

// cutCall adds the part of a memcpy, memmove or memset that covers one span.
func cutCall(l *ir.Layout, s *slots.Slice, part span, at place) {
	call, b := s.Access.Clone(), ir.NewBuilder(s.Access)
	call.DropAttrs(ir.AttrDereferenceable | ir.AttrDereferenceableOrNull | ir.AttrInitializes)
	point := func(operand int, to place) {
		call.SetOperand(operand, b.Cast(ir.OpAddrSpaceCast, 0, to.address, call.Operand(operand).Type))
		call.SetArgAlign(operand, to.align)
	}
	point(s.Operand, at)
	if other := 1 - s.Operand; s.Kind != slots.Fill {
		point(other, placeOf(s.Access, other).plus(b, part.offset))
	}
	call.SetOperand(2, ir.ConstInt64(call.Operand(2).Type, part.size))
	call.SetMetadata("tbaa.struct", fieldsIn(l, s.Access, part, slots.Base(at.address)))
	b.Insert(call)
}

// crossing returns the slices that lie in more than one of the partitions.
func crossing(_ *native.Context, parts []*slots.Partition) (found []*slots.Slice) {
	if len(parts) < 2 {
		return nil
	}
	for _, s := range parts[0].Slot.Slices {
		if len(slots.Overlapping(parts, s.Begin, s.End)) > 1 {
			found = append(found, s)
		}
	}
	return found
}

// onlyMovesBits reports whether v is a plain store of a plain load, or such a load with no other use.
func onlyMovesBits(v *ir.Value) bool {
	switch {
	case !v.IsSimpleAccess():
		return false
	case v.Op == ir.OpStore:
		return v.Operand(0).Op == ir.OpLoad && v.Operand(0).IsSimpleAccess()
	}
	for use := range v.Uses() {
		if use.User.Op != ir.OpStore || use.Index() != 0 || !use.User.IsSimpleAccess() {
			return false
		}
	}
	return v.Op == ir.OpLoad
}

func canCutPairs(_ *native.Context, chosen []*slots.Slice, parts []*slots.Partition) bool {
	for _, s := range chosen {
		if !s.Cuttable || !onlyMovesBits(s.Access) || !covers(parts, s) {
			return false
		}
	}
	return true
}

// covers reports whether a slice is one of the partitions' slot, and each of its bytes is in one of them.
func covers(parts []*slots.Partition, s *slots.Slice) bool {
	var size int64
	for _, p := range slots.Overlapping(parts, s.Begin, s.End) {
		size += spanIn(s, p).size
	}
	return size == s.End-s.Begin && (s.Type == nil || !s.Cuttable || int64(s.Type.Bits) == 8*size)
}

// cutPairs cuts integer loads and stores that only move bits, together with their other halves.
// All the parts are read where the load was and written where the store was, so the two may overlap.
func cutPairs(c *native.Context, chosen []*slots.Slice, parts []*slots.Partition) {
	for _, s := range chosen {
		if s.Access.Erased() { // as the other half of an earlier one
			continue
		}
		load, stores := s.Access, []*ir.Value(nil)
		if s.Kind == slots.Store {
			load, stores = s.Access.Operand(0), append(stores, s.Access)
		} else {
			for use := range load.Uses() {
				stores = append(stores, use.User)
			}
		}
		for _, p := range slots.Overlapping(parts, s.Begin, s.End) {
			part := spanIn(s, p)
			value := loadPart(load, part.intType(), within(load, part.offset))
			for _, store := range stores {
				storePart(store, value, within(store, part.offset))
			}
		}
		for _, store := range stores {
			revisitSlot(c, store.Operand(1))
			store.Erase()
		}
		if revisitSlot(c, load.Operand(0)); load.NumUses() == 0 {
			load.Erase()
		}
	}
}

// revisitSlot has the rules tried again on the slot that ptr points into, if there is one.
func revisitSlot(c *native.Context, ptr *ir.Value) {
	if slot := slots.Base(ptr); slot != nil {
		c.Revisit(slot)
	}
}
