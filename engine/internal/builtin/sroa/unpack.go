package sroa

// This file replaces loads and stores of whole aggregates by one for each scalar in them.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxScalars caps the count of a type's scalars, and so the work of counting and of unpacking.
const maxScalars = 1 << 16

// scalarCount counts an empty aggregate as one, so that an array of them is bounded too.
func scalarCount(t *ir.Type) int {
	count := 0
	switch t.Kind {
	case ir.ArrayKind:
		if t.Len > 0 {
			count = int(min(t.Len, maxScalars)) * scalarCount(t.Elem)
		}
	case ir.StructKind:
		for i := 0; i < len(t.Fields) && count < maxScalars; i++ {
			count += scalarCount(t.Fields[i])
		}
	}
	return min(max(count, 1), maxScalars)
}

// eachScalar visits the members of t that are not aggregates, with their indices and offsets.
func eachScalar(l *ir.Layout, t *ir.Type, path []int, offset int64, visit func(t *ir.Type, path []int, offset int64)) {
	if !t.IsAggregate() {
		visit(t, path, offset)
		return
	}
	for i, field := range t.Fields { // of a struct
		eachScalar(l, field, append(path, i), offset+l.FieldOffset(t, i), visit)
	}
	for i := range t.Len { // of an array
		eachScalar(l, t.Elem, append(path, int(i)), offset+i*l.AllocSize(t.Elem), visit)
	}
}

func canUnpack(_ *native.Context, chosen []*slots.Slice) bool {
	return !slices.ContainsFunc(chosen, func(s *slots.Slice) bool {
		return !s.Plain || s.Type == nil || !s.Type.IsAggregate() || scalarCount(s.Type) == maxScalars
	})
}

func unpack(c *native.Context, chosen []*slots.Slice) {
	dirty := map[*ir.Value]bool{}
	for _, s := range chosen {
		if slot := slots.Base(s.Access.Operand(s.Operand)); s.Kind == slots.Store && slot != nil {
			if _, known := dirty[slot]; !known {
				dirty[slot] = hasMixedWrites(slots.Of(&c.Cache, slot))
			}
		}
	}
	for _, s := range chosen {
		if s.Access.Erased() {
			continue
		}
		revisitSlot(c, s.Access.Operand(s.Operand))
		if s.Kind == slots.Load {
			unpackLoad(c.Layout, s.Access)
		} else {
			unpackStore(c.Layout, s.Access, dirty[slots.Base(s.Access.Operand(1))])
		}
	}
}

func unpackLoad(l *ir.Layout, load *ir.Value) {
	b, whole := ir.NewBuilder(load), ir.Undef(load.Type)
	eachScalar(l, load.Type, nil, 0, func(t *ir.Type, path []int, offset int64) {
		whole = b.InsertValue(whole, loadPart(load, t, within(load, offset)), path...)
	})
	for use := range load.Uses() {
		if v := use.User; v.Op == ir.OpExtractValue && !v.Type.IsAggregate() {
			v.ReplaceAllUsesWith(scalarAt(b, whole, v.Indices()))
			v.Erase()
		}
	}
	whole.TakeName(load)
	load.ReplaceAllUsesWith(whole)
	load.Erase()
}

// hasMixedWrites reports whether a slot is written other than by stores of one type at one offset.
// Only then can the padding of such a store hold anything but undef.
func hasMixedWrites(slot *slots.Slot) bool {
	var first *slots.Slice
	for _, s := range slot.Slices {
		if s.Kind == slots.Load || s.Kind == slots.CopyOut {
			continue
		}
		if first = cmp.Or(first, s); s.Type != first.Type || s.Begin != first.Begin {
			return true
		}
	}
	return false
}

// unpackStore can also write undef to the padding, as the whole store did. That clears any poison there.
func unpackStore(l *ir.Layout, store *ir.Value, withPadding bool) {
	whole, written := store.Operand(0), int64(0)
	padUpTo := func(end int64) {
		const widestStore = 1 << 16 // an integer type cannot be of any size
		for withPadding && written < end {
			gap := span{written, min(end-written, widestStore)}
			storePart(store, ir.Undef(gap.intType()), within(store, gap.offset))
			written += gap.size
		}
	}
	eachScalar(l, whole.Type, nil, 0, func(t *ir.Type, path []int, offset int64) {
		padUpTo(offset)
		storePart(store, scalarAt(ir.NewBuilder(store), whole, path), within(store, offset))
		written = offset + l.StoreSize(t)
	})
	padUpTo(l.StoreSize(whole.Type))
	store.Erase()
}

// scalarAt extracts a scalar from an aggregate, unless it can see what was inserted there.
func scalarAt(b ir.Builder, whole *ir.Value, path []int) *ir.Value {
	const maxInserts = 256 // bounds the search
	for steps := 0; whole.Op == ir.OpInsertValue && steps < maxInserts; steps++ {
		if at := whole.Indices(); len(at) > len(path) || !slices.Equal(at, path[:len(at)]) {
			whole = whole.Operand(0)
		} else {
			whole, path = whole.Operand(1), path[len(at):]
		}
	}
	if len(path) == 0 {
		return whole
	}
	return b.ExtractValue(whole, path...)
}
