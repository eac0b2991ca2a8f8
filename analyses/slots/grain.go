package slots

// This file finds whether some bytes of a stack slot may be poison while their neighbours are not.
//
// Memory keeps poison apart byte by byte, but an integer is poison as a whole. So a memcpy of
// { i32, i32 } cannot become a load of i64: poison in one field would ruin the other.

import (
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// maxGrainSteps bounds the search for writes. Past it, any byte may be poison on its own.
const maxGrainSteps = 256

// PoisonGrain divides the size bytes at ptr into equal units, each of which is poison as a whole or
// not at all, and returns the width of a unit in bits. It is 32 after two stores of i32, and
// 8*size if every write covers all the bytes with one scalar.
//
// It looks at the function's own writes through the alloca, argument, global or other pointer that ptr
// is derived from, and follows each copy to its source. What anything else writes counts as one unit.
func PoisonGrain(c *analyses.Cache, ptr *ir.Value, size int64) int64 {
	s := grainSearch{Cache: c, grain: 8 * size, seen: map[visit]bool{}}
	s.findBases(ptr, window{size: size})
	return s.grain
}

// FieldGrain is like PoisonGrain for a value of type t whose fields, at any depth of structs, may each be poison.
func FieldGrain(l *ir.Layout, t *ir.Type) int64 {
	s := grainSearch{grain: 8 * min(l.StoreSize(t), ir.UnknownSize/8)}
	for at := int64(0); at < l.StoreSize(t) && s.mayGoOn(); at++ {
		field, inside := t, at
		for field.Kind == ir.StructKind && inside < l.StoreSize(field) {
			field, inside = memberAt(l, field, inside)
		}
		if inside == 0 || inside == l.StoreSize(field) {
			s.divide(8 * at)
		}
	}
	return s.grain
}

// A window is the bytes in question, counted from some pointer.
type window struct {
	begin, size int64
	anywhere    bool // the distance from the pointer is not a constant
}

func (w window) overlaps(size int64) bool { return w.anywhere || w.begin < size && w.begin+w.size > 0 }

func (w window) moved(distance int64, constant bool) window {
	if w.anywhere || !constant {
		return window{anywhere: true}
	}
	return window{begin: w.begin + distance, size: w.size}
}

type visit struct {
	pointer *ir.Value
	window
	forward bool
}

type grainSearch struct {
	*analyses.Cache
	grain int64
	steps int
	seen  map[visit]bool
}

// divide makes the grain a divisor of a number of bits.
func (s *grainSearch) divide(bits int64) {
	for bits != 0 {
		s.grain, bits = bits, s.grain%bits
	}
}

// edge records that poison may begin or end at an offset from the window's pointer.
func (s *grainSearch) edge(w window, offset int64) {
	if w.anywhere {
		s.divide(8)
	} else if w.begin < offset && offset < w.begin+w.size {
		s.divide(8 * (offset - w.begin))
	}
}

// mayGoOn counts one step of the search.
func (s *grainSearch) mayGoOn() bool {
	if s.steps++; s.steps > maxGrainSteps {
		s.divide(8)
	}
	return s.steps <= maxGrainSteps
}

func (s *grainSearch) isNew(v visit) bool {
	seen := s.seen[v]
	s.seen[v] = true
	return !seen
}

// findBases walks back from a pointer to those that it may be derived from.
func (s *grainSearch) findBases(ptr *ir.Value, w window) {
	if !s.mayGoOn() {
		return
	}
	switch ptr.ExprOp() {
	case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast:
		s.findBases(ptr.Operand(0), w.moved(step(s.Layout, ptr)))
	case ir.OpPhi, ir.OpSelect:
		if !s.isNew(visit{ptr, w, false}) {
			return
		}
		for i := 0; i < ptr.NumOperands() && s.mayGoOn(); i++ {
			if input := ptr.Operand(i); input.Type.IsPointer() {
				s.findBases(input, w)
			}
		}
	case ir.OpLoad:
		// Once the slot that holds this pointer is promoted, it may prove to point into any other.
		if holder := Base(ptr.Operand(0)); holder != nil && !Escapes(s.Cache, holder) {
			s.divide(8)
		}
		fallthrough
	default:
		if s.isNew(visit{ptr, w, true}) {
			s.findWrites(ptr, w)
		}
	}
}

// findWrites walks forward from an address to whatever writes through it.
func (s *grainSearch) findWrites(address *ir.Value, w window) {
	if g := address.Global(); g != nil && !g.Constant {
		s.findWritesToGlobal(address, w)
	}
	for use := range address.Uses() {
		if !s.mayGoOn() {
			return
		}
		s.followUse(use.User, use.Index(), w)
	}
}

func (s *grainSearch) findWritesToGlobal(global *ir.Value, w window) {
	index := globalUsesKey.Get(s.Cache)
	if index.incomplete {
		s.divide(8)
	}
	for _, use := range index.uses[global] {
		if !s.mayGoOn() {
			return
		}
		if use.user.Erased() || use.operand >= use.user.NumOperands() {
			continue
		}
		if base, offset, constant := constantBase(s.Layout, use.user.Operand(use.operand)); base == global {
			s.followUse(use.user, use.operand, w.moved(-offset, constant))
		}
	}
}

// followUse looks at what v does with the address in one of its operands.
func (s *grainSearch) followUse(v *ir.Value, operand int, w window) {
	switch v.Op {
	case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast:
		offset, constant := step(s.Layout, v)
		s.findWrites(v, w.moved(-offset, constant))
	case ir.OpPhi, ir.OpSelect, ir.OpInsertElement, ir.OpShuffleVector:
		if s.isNew(visit{v, w, true}) {
			s.findWrites(v, w)
		}
	case ir.OpStore:
		if value := v.Operand(0); operand == 1 {
			s.stored(value, value.Type, w)
		}
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		// What is written may depend on what was there, so the operand says nothing about its lanes.
		if operand == 0 {
			t := v.Operand(1).Type
			s.stored(ir.Poison(t), t, w)
		}
	case ir.OpCall:
		if kind, ok := kindOfCall(v, operand); ok && kind != CopyOut {
			s.copiedOrFilled(v, kind, w)
		} else if !ok && isWritingIntrinsic(v) {
			s.divide(8)
			if t := v.Operand(0).Type; t.Kind == ir.VectorKind {
				s.storedLanes(t, w)
			}
		}
	}
}

// isWritingIntrinsic reports whether call is a masked store, a scatter or any other intrinsic,
// even one that package ir does not know, that may write through its arguments.
func isWritingIntrinsic(call *ir.Value) bool {
	g := call.CalledFunction()
	return g != nil && strings.HasPrefix(g.Value.Name, "llvm.") && !strings.HasPrefix(g.Value.Name, "llvm.lifetime.") &&
		call.CallMemory().Args&ir.WriteAccess != 0
}

// stored records the edges of a stored value's member of type t, from which w is counted.
func (s *grainSearch) stored(value *ir.Value, t *ir.Type, w window) {
	size := s.Layout.StoreSize(t)
	if !w.overlaps(size) {
		return
	}
	if size >= ir.UnknownSize {
		w = window{anywhere: true}
	}
	s.edge(w, 0)
	s.edge(w, size)
	if !t.IsAggregate() && t.Kind != ir.VectorKind || bits.NotPoison(value) {
		return
	}
	if t.Kind == ir.VectorKind {
		s.storedLanes(t, w)
		return
	}
	for at := max(w.begin, 0); at < min(w.begin+w.size, size) && s.mayGoOn(); {
		member, inside := memberAt(s.Layout, t, at)
		s.stored(value, member, w.moved(inside-at, true))
		at = max(at+1, at-inside+s.Layout.AllocSize(member))
	}
}

func (s *grainSearch) storedLanes(t *ir.Type, w window) {
	if s.Layout.Bits(t.Elem)%8 != 0 {
		s.divide(1)
		return
	}
	// Lanes are evenly spaced, so the first two edges in the window settle the rest.
	lane := s.Layout.StoreSize(t.Elem)
	first := max(w.begin, 0)/lane + 1
	s.edge(w, min(first, t.Len)*lane)
	s.edge(w, min(first+1, t.Len)*lane)
}

func (s *grainSearch) copiedOrFilled(call *ir.Value, kind Kind, w window) {
	size, constant := constantLength(call)
	if !w.overlaps(size) {
		return
	}
	if !constant {
		s.divide(8)
	}
	s.edge(w, 0)
	s.edge(w, size)
	if kind == CopyIn {
		begin := max(w.begin, 0)
		s.findBases(call.Operand(1), window{begin, min(w.begin+w.size, size) - begin, w.anywhere})
	}
}
