package slots

// This file walks from a slot to its accesses and turns each into a slice.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxOverhang bounds how far past a slot's end an access is followed. Such an access is undefined,
	// but real programs have them, so the rules may let a partition grow to hold it.
	maxOverhang = 4096
	// maxMergedUses bounds the search for accesses beyond a phi or select. A cycle of phis exhausts it too.
	maxMergedUses = 256
)

// A scanner holds one worker's scratch space, so that scanning a slot which escapes costs little.
type scanner struct {
	layout    *ir.Layout
	room      int64 // the slot's allocated size
	slices    []Slice
	dead      []*ir.Value
	markers   []*ir.Value
	addresses []Address
	results   results
}

func (s *scanner) escape(alloca, by *ir.Value) *Slot {
	return &s.results.slots.copyOf(Slot{Alloca: alloca, Escape: by, loose: by, rawReader: by, partialWriter: by})[0]
}

func (s *scanner) scan(c *analyses.Cache, alloca *ir.Value) *Slot {
	t := TypeOf(alloca)
	if t == nil || !c.Layout.HasFixedSize(t) {
		return s.escape(alloca, alloca)
	}
	s.layout, s.room = c.Layout, c.Layout.AllocSize(t)
	s.slices, s.dead, s.markers = s.slices[:0], s.dead[:0], s.markers[:0]
	s.addresses = append(s.addresses[:0], Address{Value: alloca})
	for i := 0; i < len(s.addresses); i++ {
		for use := range s.addresses[i].Value.Uses() {
			if !s.follow(use, s.addresses[i]) {
				return s.escape(alloca, use.User)
			}
		}
	}
	return s.finish(c, &s.results.slots.copyOf(Slot{Alloca: alloca, held: t, Size: c.Layout.StoreSize(t)})[0])
}

// follow records one use of an address. It returns false if the address escapes there.
func (s *scanner) follow(use *ir.Use, at Address) bool {
	v := use.User
	slice := Slice{Access: v, Operand: use.Index(), Begin: at.Offset, Plain: v.IsSimpleAccess()}
	switch v.Op {
	case ir.OpLoad:
		slice.Kind, slice.Type = Load, v.Type
		return s.addTyped(slice)
	case ir.OpStore:
		slice.Kind, slice.Type = Store, v.Operand(0).Type
		return use.Index() == 1 && s.addTyped(slice)
	case ir.OpPhi, ir.OpSelect:
		slice.Kind = Merge
		size, ok := ThroughMerge(s.layout, v, func(*ir.Value) {})
		return ok && s.add(slice, max(size, 1))
	case ir.OpCall:
		return s.addCall(slice)
	}
	offset, ok := step(s.layout, v)
	s.addresses = append(s.addresses, Address{v, wrap(s.layout, at.Value, at.Offset+offset), at.depth + 1})
	return ok && at.depth < maxDepth && (v.Op != ir.OpAddrSpaceCast || wrap(s.layout, v, at.Offset) == at.Offset)
}

func (s *scanner) addTyped(slice Slice) bool {
	slice.Cuttable = slice.Plain && slice.Type.IsInt() && slice.Type.Bits%8 == 0
	return s.layout.HasFixedSize(slice.Type) && s.add(slice, s.layout.StoreSize(slice.Type))
}

func (s *scanner) addCall(slice Slice) bool {
	v := slice.Access
	if isMarker(v) {
		s.markers = append(s.markers, v)
		return true
	}
	var ok bool
	if slice.Kind, ok = kindOfCall(v, slice.Operand); !ok || v.HasBundles() {
		return false
	}
	size, constant := constantLength(v)
	if !constant {
		slice.Plain = false
		return s.add(slice, max(s.room-slice.Begin, 1))
	}
	slice.Cuttable = slice.Plain
	if slice.Kind != Fill && Base(v.Operand(0)) == Base(v.Operand(1)) {
		// Piece by piece, a copy within one slot could overwrite what it has yet to read.
		slice.Cuttable = false
		if offset, ok := Offset(s.layout, v.Operand(1-slice.Operand)); ok && offset == slice.Begin && slice.Plain {
			size = 0
		}
	}
	return size < ir.UnknownSize && s.add(slice, size)
}

// kindOfCall says what a memset, memcpy or memmove does through one of its operands.
func kindOfCall(call *ir.Value, operand int) (Kind, bool) {
	switch call.IntrinsicName() {
	case "llvm.memset", "llvm.memset.inline":
		return Fill, operand == 0
	case "llvm.memcpy", "llvm.memcpy.inline", "llvm.memmove":
		return CopyIn + Kind(operand), operand <= 1
	}
	return 0, false
}

// constantLength returns the length of such a call, or ir.UnknownSize if it is huge or not a constant.
func constantLength(call *ir.Value) (size int64, constant bool) {
	if n, fits := call.Operand(2).IntBelow(ir.UnknownSize); fits {
		return n, true
	}
	return ir.UnknownSize, call.Operand(2).Op == ir.OpConstInt
}

func (s *scanner) add(slice Slice, size int64) bool {
	if size == 0 || slice.Begin < 0 || slice.Begin >= s.room {
		s.dead = append(s.dead, slice.Access)
		return slice.Plain
	}
	slice.End = slice.Begin + size
	s.slices = append(s.slices, slice)
	return slice.End <= s.room+maxOverhang
}

func (s *scanner) finish(c *analyses.Cache, slot *Slot) *Slot {
	kept := s.results.slices.copyOf(s.slices...)
	slot.Slices = s.results.pointers.take(len(kept))
	// Uses come newest first; going backwards keeps ties near the order of the program.
	for i := range slices.Backward(kept) {
		slice := &kept[i]
		if block := slice.Access.Block; slice.Plain && block != c.Func.Entry() && !c.Dom().Reachable(block) {
			s.dead = append(s.dead, slice.Access)
			continue
		}
		slice.Whole = slice.Begin == 0 && slice.End >= slot.Size
		if !slice.Plain || slice.End > slot.Size {
			slot.loose = slice.Access
		}
		if slice.Kind == CopyOut || slice.Kind == Merge || slice.Kind == Load && slice.Type != slot.held {
			slot.rawReader = slice.Access
		}
		if slice.Kind == Merge || slice.Kind != Load && slice.Kind != CopyOut && !(slice.Whole && slice.Plain) {
			slot.partialWriter = slice.Access
		}
		slot.Slices = append(slot.Slices, slice)
	}
	slices.SortStableFunc(slot.Slices, byRange)
	if len(s.dead) > 0 {
		slices.SortFunc(s.dead, func(a, b *ir.Value) int { return int(a.ID - b.ID) })
		slot.Dead, slot.loose = slices.Clone(slices.Compact(s.dead)), s.dead[0]
	}
	slot.Markers, slot.Addresses = s.results.markers.copyOf(s.markers...), s.results.addresses.copyOf(s.addresses...)
	return slot
}

func byRange(a, b *Slice) int {
	if a.Begin != b.Begin {
		return cmp.Compare(a.Begin, b.Begin)
	}
	return cmp.Compare(b.End, a.End)
}

// ThroughMerge visits the loads and stores whose address comes from a phi or select, and returns
// how many bytes from that pointer they reach. It fails if the pointer has any other use.
func ThroughMerge(l *ir.Layout, merge *ir.Value, visit func(access *ir.Value)) (reach int64, ok bool) {
	pending, budget := []Address{{Value: merge}}, maxMergedUses
	for ; len(pending) > 0; pending = pending[1:] {
		at := pending[0]
		for use := range at.Value.Uses() {
			if budget--; budget < 0 {
				return 0, false
			}
			switch v := use.User; {
			case v.Op == ir.OpLoad || v.Op == ir.OpStore && use.Index() == 1:
				_, t := alias.Accessed(v)
				reach = max(reach, at.Offset+l.StoreSize(t))
				visit(v)
			case v.Op == ir.OpPhi || v.Op == ir.OpSelect:
				pending = append(pending, Address{Value: v, Offset: at.Offset})
			default:
				offset, constant := step(l, v)
				if !constant || offset < 0 || offset > maxCount || turnsBack(v) {
					return 0, false
				}
				pending = append(pending, Address{Value: v, Offset: at.Offset + offset})
			}
		}
	}
	return reach, reach < ir.UnknownSize
}

// turnsBack reports whether a constant GEP has a negative index. It may then pass beyond the bytes
// that are accessed, and so leave a piece that holds only those.
func turnsBack(v *ir.Value) bool {
	for i := 1; i < v.NumOperands(); i++ {
		if n, constant := v.Operand(i).Int(); constant && n.IsNegative() {
			return true
		}
	}
	return false
}
