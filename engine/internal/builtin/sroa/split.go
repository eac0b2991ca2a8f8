package sroa

// This file replaces an alloca by a smaller one for each partition, called a piece, and moves the accesses there.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A splitting is the state of one split action.
type splitting struct {
	*native.Context
	slot   *slots.Slot
	parts  []*slots.Partition
	pieces map[*slots.Partition]*ir.Value
	// merged has the new address for each old one that a phi or select uses.
	merged map[*ir.Value]*ir.Value
	// assignIDs gives each piece's share of a tracked assignment an identity of its own.
	assignIDs map[assignment]ir.Metadata
}

func canSplit(c *native.Context, alloca *ir.Value, parts []*slots.Partition, types []*ir.Type) bool {
	slot := slots.Of(&c.Cache, alloca)
	if slot.Escape != nil || len(parts) != len(types) {
		return c.Because("the slot must not escape, and each partition needs one type")
	}
	for i, p := range parts {
		if p.Slot != slot || i > 0 && parts[i-1].End > p.Begin {
			return c.Because("the partitions must be this slot's, in order")
		}
		if !c.Layout.HasFixedSize(types[i]) || c.Layout.AllocSize(types[i]) < p.Size() {
			return c.Because("%s cannot hold the bytes %s", types[i], p)
		}
	}
	for _, s := range slot.Slices {
		if !covers(parts, s) || !s.Cuttable && len(slots.Overlapping(parts, s.Begin, s.End)) > 1 {
			return c.Because("%s does not fit the partitions", native.Place{Value: s.Access})
		}
	}
	return true
}

func split(c *native.Context, alloca *ir.Value, parts []*slots.Partition, types []*ir.Type) {
	s := splitting{Context: c, slot: slots.Of(&c.Cache, alloca), parts: parts, pieces: make(map[*slots.Partition]*ir.Value, len(parts))}
	for i, p := range parts {
		piece := c.Func.NewInstruction(ir.OpAlloca, alloca.Type)
		piece.Elem, piece.Name = types[i], pieceName(alloca.Name, p.Begin, len(parts))
		piece.SetAlign(alignAt(alloca.Align(), p.Begin))
		piece.InsertBefore(alloca)
		s.pieces[p] = piece
	}
	s.splitDebugRecords()
	discard(c, s.slot.Dead)
	for _, slice := range s.slot.Slices {
		if !slice.Access.Erased() {
			s.moveAccess(slice)
		}
	}
	s.copyLifetimes()
	retire(s.slot.Markers, s.slot.Addresses)
}

// pieceName names a piece after its slot and its offset there.
func pieceName(name string, offset int64, pieces int) string {
	if name == "" || pieces == 1 || strings.HasPrefix(name, `"`) {
		return name
	}
	return name + "." + strconv.FormatInt(offset, 10)
}

// locate returns the new home of the byte at offset in the old slot, for use before an instruction.
func (s *splitting) locate(p *slots.Partition, offset int64, before *ir.Value) place {
	piece := s.pieces[p]
	return place{piece, piece.Align()}.plus(ir.NewBuilder(before), offset-p.Begin)
}

func (s *splitting) moveAccess(slice *slots.Slice) {
	v, parts := slice.Access, slots.Overlapping(s.parts, slice.Begin, slice.End)
	if slice.Kind == slots.CopyIn || slice.Kind == slots.CopyOut {
		revisitSlot(s.Context, v.Operand(1-slice.Operand))
	}
	if len(parts) > 1 {
		s.cutAccess(slice, parts)
		return
	}
	s.relink(v, v.Metadata("DIAssignID"), parts[0])

	piece := s.pieces[parts[0]]
	if slice.Kind == slots.Merge {
		v.SetOperand(slice.Operand, s.mergedAddress(parts[0], slice))
	} else {
		v.SetOperand(slice.Operand, s.address(parts[0], slice, v))
	}

	// The piece starts where the old slot had at least its alignment, so that much of any claim still holds.
	limit := func(access *ir.Value) { access.SetAlign(min(access.Align(), piece.Align())) }
	switch slice.Kind {
	case slots.Load, slots.Store:
		limit(v)
	case slots.Merge:
		slots.ThroughMerge(s.Layout, v, limit)
	default:
		v.DropAttrs(ir.AttrDereferenceable | ir.AttrDereferenceableOrNull)
		v.SetArgAlign(slice.Operand, alignAt(piece.Align(), slice.Begin-parts[0].Begin))
	}
}

// address returns the new address of a slice that lies in p, for use before an instruction.
func (s *splitting) address(p *slots.Partition, slice *slots.Slice, before *ir.Value) *ir.Value {
	return ir.NewBuilder(before).Cast(ir.OpAddrSpaceCast, 0, s.locate(p, slice.Begin, before).address, slice.Access.Operand(slice.Operand).Type)
}

// mergedAddress returns the new address for a phi or select. It is made beside the piece, and only
// once, since a phi's entries for one predecessor must have the same value.
func (s *splitting) mergedAddress(p *slots.Partition, slice *slots.Slice) *ir.Value {
	old := slice.Access.Operand(slice.Operand)
	if s.merged == nil {
		s.merged = map[*ir.Value]*ir.Value{}
	}
	if s.merged[old] == nil {
		s.merged[old] = s.address(p, slice, s.pieces[p].Next())
	}
	return s.merged[old]
}

// copyLifetimes marks the lifetime of each piece that may stay in memory. If some marker covers
// only a part of the slot, none is copied: a slot without markers is always alive.
func (s *splitting) copyLifetimes() {
	markers := slices.DeleteFunc(slices.Clone(s.slot.Markers), func(v *ir.Value) bool { return !slots.IsLifetimeMarker(v) })
	if len(markers) == 0 || slices.ContainsFunc(markers, s.isPartialMarker) {
		return
	}
	var uses slots.WholeUses
	for _, p := range s.parts {
		if uses.Find(s.Layout, s.pieces[p]) {
			continue
		}
		for _, marker := range markers {
			added := marker.Clone()
			added.DropAttrs(ir.AttrAlign | ir.AttrDereferenceable | ir.AttrDereferenceableOrNull)
			added.SetOperand(added.NumArgs()-1, s.pieces[p])
			if added.NumArgs() == 2 {
				added.SetOperand(0, ir.ConstInt64(ir.I64, s.Layout.AllocSize(s.pieces[p].Elem)))
			}
			added.InsertBefore(marker)
		}
	}
}

func (s *splitting) isPartialMarker(marker *ir.Value) bool {
	address := marker.Operand(marker.NumArgs() - 1)
	if offset, _ := slots.Offset(s.Layout, address); offset != 0 || address.Type != s.slot.Alloca.Type {
		return true
	}
	size, sized := marker.Operand(0).Int() // before LLVM 22
	return sized && size.ULT(ir.NewInt(size.Width(), s.slot.Size))
}
