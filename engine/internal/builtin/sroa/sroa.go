// Package sroa gives rules the facts and the mechanics of scalar replacement: a stack slot's slices
// and partitions, and actions that cut accesses, split a slot and promote one. Every choice is
// made in rules/sroa.rules.
package sroa

import (
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the guard functions, records and actions of this package.
func Entries() []*native.Entry {
	return native.Topic("Stack slots", slices.Concat(slotFacts(), sliceFields(), partitionFacts(), accessFacts(), typeFacts(), growthFacts(), actions())...)
}

func slotFacts() []*native.Entry {
	return []*native.Entry{
		native.Func0("has_free_slot()", "Whether some slot of the function is promotable or has slices.", hasFreeSlot),
		native.Field("slot_type(slot)", "What a slot holds. A slot is an alloca of constant size in the entry block.", slots.TypeOf),
		native.Field("slot_of(ptr)", "The alloca that a pointer is derived from by GEPs and casts.", slots.Base),
		native.Func1("offset_in_slot(ptr)", "How many bytes a pointer is past the start of its slot.", offsetInSlot),
		native.Func1("is_promotable(slot)", "Whether a slot has only plain loads and stores of its own type, lifetime markers and assumptions.", isPromotable),
		native.Func1("is_sliceable(ptr)", "Whether a pointer is into a slot whose uses can all be followed, so that it has slices.", isSliceable),
		native.Func1("contained_slot_of(ptr)", "Like slot_of, but undefined unless all slices of the slot are plain and within its bounds.", containedSlotOf),
		native.Func1("has_raw_reader(slot)", "Whether a slot's bytes may be read other than by a load of its own type.",
			func(c *native.Context, v *ir.Value) bool {
				return v.Op != ir.OpAlloca || slots.HasRawReader(&c.Cache, v)
			}),
		native.Func1("has_partial_writer(slot)", "Whether some of a slot's bytes may be written without the rest.",
			func(c *native.Context, v *ir.Value) bool {
				return v.Op != ir.OpAlloca || slots.HasPartialWriter(&c.Cache, v)
			}),
		native.Func2("poison_grain(ptr, size)", "The width in bits of the equal units into which the bytes at ptr fall, such that the function's own writes leave each unit wholly poison or not at all.", poisonGrain),
		native.Func1("field_grain(T)", "The width in bits of the widest equal units into which T can be cut so that none holds parts of two fields of a struct.",
			func(c *native.Context, t *ir.Type) int { return int(slots.FieldGrain(c.Layout, t)) }),
		native.Func1("slices(slot)", "The uses of a slot's bytes, by offset; undefined if its address escapes.",
			func(c *native.Context, v *ir.Value) []*slots.Slice { return followed(c, v).Slices }),
		native.Func1("dead_accesses(slot)", "The accesses to a slot that do nothing, never run, or start outside it.",
			func(c *native.Context, v *ir.Value) []*ir.Value { return followed(c, v).Dead }),
	}
}

func sliceFields() []*native.Entry {
	return []*native.Entry{
		native.Record[*slots.Slice]("slice", "One use of a range of a slot's bytes."),
		native.Field("slice.access", "The instruction.", func(s *slots.Slice) *ir.Value { return s.Access }),
		native.Field("slice.kind", `"load", "store", "copy_in", "copy_out", "fill" (a memset) or "merge" (a phi or select of addresses).`,
			func(s *slots.Slice) string { return s.Kind.String() }),
		native.Field("slice.offset", "Its first byte.", func(s *slots.Slice) int { return int(s.Begin) }),
		native.Field("slice.size", "Its number of bytes.", func(s *slots.Slice) int { return int(s.End - s.Begin) }),
		native.Field("slice.type", "What a load or store moves; undefined for other kinds.", func(s *slots.Slice) *ir.Type { return s.Type }),
		native.Field("slice.is_whole", "Whether it covers its slot or, among a partition's slices, that partition.",
			func(s *slots.Slice) bool { return s.Whole }),
		native.Field("slice.is_plain", "False for a merge, and for an access that is volatile, atomic or of unknown length.",
			func(s *slots.Slice) bool { return s.Plain }),
		native.Field("slice.can_cut", "Whether shorter accesses could do its work: it is plain, and an integer of whole bytes, a memset, or a copy to or from another object.",
			func(s *slots.Slice) bool { return s.Cuttable }),
	}
}

func partitionFacts() []*native.Entry {
	return []*native.Entry{
		native.Record[*slots.Partition]("partition", "A range of a slot's bytes that could be a slot of its own."),
		native.Func2("partitions(slot, splittable)", "The used bytes of a slot, divided. Slices that overlap share a partition, but the splittable ones are cut where the others begin and end.",
			func(c *native.Context, v *ir.Value, splittable []*slots.Slice) []*slots.Partition {
				return followed(c, v).Partitions(splittable)
			}),
		native.Func1("crossing_slices(partitions)", "The slices that lie in more than one of the partitions.", crossing),
		native.Field("partition.slot", "The alloca that it is a part of.", func(p *slots.Partition) *ir.Value { return p.Slot.Alloca }),
		native.Field("partition.offset", "Its first byte.", func(p *slots.Partition) int { return int(p.Begin) }),
		native.Field("partition.size", "Its number of bytes.", func(p *slots.Partition) int { return int(p.Size()) }),
		native.Field("partition.slices", "The slices as they would be there: cut to fit, with offsets from its start.", (*slots.Partition).Slices),
		native.Field("partition.types", "The distinct types in which it is loaded or stored whole.", (*slots.Partition).Types),
		native.Func1("partition.declared_type", "The member of the slot's type that has exactly these bytes, or else an array of i8.",
			func(c *native.Context, p *slots.Partition) *ir.Type { return p.DeclaredType(c.Layout) }),
	}
}

func accessFacts() []*native.Entry {
	return []*native.Entry{
		native.Field("only_moves_bits(access)", "Whether it is a plain store of a plain load, or a plain load that is only stored.", onlyMovesBits),
		native.Func1("copies_one_field(copy)", "Whether a copy's !tbaa.struct has exactly one entry for its bytes, with the same offset and size.",
			func(_ *native.Context, v *ir.Value) bool { return !soleTag(v).IsNone() }),
		native.Func2("argument_align(call, i)", "The alignment that a call promises for argument i; at least 1.", argumentAlign),
		native.Func1("load_metadata(access)", "The metadata of an access that is true of a load which does its reading.",
			func(_ *native.Context, v *ir.Value) []ir.Attachment { return inherited(v, readKinds) }),
		native.Func1("store_metadata(access)", "The metadata of an access that is true of a store which does its writing.",
			func(_ *native.Context, v *ir.Value) []ir.Attachment { return inherited(v, writeKinds) }),
		native.Func2("can_load_from(ptr, load)", "Whether a load could read from ptr instead without trapping.", canLoad),
		native.Func1("can_distribute(v)", "Whether a load or constant GEP of a phi could be done in each of the phi's predecessors.", canDistribute),
	}
}

func typeFacts() []*native.Entry {
	return []*native.Entry{
		native.Func2("can_reinterpret(T, U)", "Whether two types are the same, or scalars or vectors of as many bits with no non-integral pointer, x86_fp80 or ppc_fp128.",
			func(c *native.Context, from, to *ir.Type) bool { return canReinterpret(c.Layout, from, to) }),
		native.Func1("scalar_types(T)", "The distinct types of the scalars and vectors in an aggregate, at any depth.", scalarTypes),
		native.Field("scalar_count(T)", "How many scalars and vectors an aggregate has, at any depth, up to 65536.", scalarCount),
		native.Func2("vector_type(lanes, T)", "The vector of that many lanes of T.", vectorType),
		native.Func1("byte_array_type(size)", "The array of that many i8.", byteArrayType),
		native.Func3("extract_shuffle(first, count, lanes)", "The shuffle mask that takes count lanes from first on, padded with poison to that many lanes.", extractShuffle),
		native.Func3("insert_shuffle(first, count, lanes)", "The shuffle mask that keeps one vector, but puts the first count lanes of the other at first.", insertShuffle),
	}
}

func actions() []*native.Entry {
	return []*native.Entry{
		native.Action1("promote SLOT", "Replace a slot by SSA values. Its variables get value records.", promote).
			Requires(native.Func1("is_promotable(slot)", "", isPromotable)),
		native.Action3("split SLOT into PARTITIONS as TYPES", "Give each partition a slot of its own, and cut the accesses that cross between them.", split).
			Requires(native.Func3("can_split(slot, partitions, types)", "", canSplit)),
		native.Action2("cut SLICES along PARTITIONS", "Cut integer accesses that only move bits, together with the loads or stores at their other end.", cutPairs).
			Requires(native.Func2("can_cut(slices, partitions)", "", canCutPairs)),
		native.Action1("unpack SLICES", "Replace loads and stores of aggregates by one for each scalar.", unpack).
			Requires(native.Func1("can_unpack(slices)", "", canUnpack)),
		native.Action1("discard ACCESSES", "Erase stores, copies and memsets, and make loads undef.", discard).
			Requires(native.Func1("can_discard(accesses)", "", canDiscard)),
		native.Action1("distribute VALUE", "Replace a load or GEP of a phi by one in each predecessor, and a phi of those.", distribute).
			Requires(native.Func1("can_distribute(v)", "", canDistribute)),
		native.Maker(native.Func2("reinterpret VALUE to TYPE", "The same bits as another type, by bitcast, ptrtoint and inttoptr.", reinterpret)).
			Requires(native.Func2("can_reinterpret(v, T)", "", func(c *native.Context, v *ir.Value, t *ir.Type) bool { return canReinterpret(c.Layout, v.Type, t) })),
	}
}

// followed describes a slot, and makes the expression undefined if its address escapes.
func followed(c *native.Context, alloca *ir.Value) *slots.Slot {
	if alloca.Op != ir.OpAlloca {
		c.Undefined()
		return new(slots.Slot)
	}
	slot := slots.Of(&c.Cache, alloca)
	if slot.Escape != nil {
		c.Undefined()
		blameEscape(c, alloca)
	}
	return slot
}

func blameEscape(c *native.Context, alloca *ir.Value) bool {
	if !c.Explaining {
		return false
	}
	if escape := slots.Of(&c.Cache, alloca).Escape; escape != alloca {
		return c.Because("%s is used in a way that cannot be followed, by %s", native.Ref{Value: alloca}, native.Place{Value: escape})
	}
	return c.Because("%s is not an alloca of constant size in the entry block", native.Ref{Value: alloca})
}

var freeSlotKey = analyses.NewKey(analyses.UntilChange, func(c *analyses.Cache, _ bool) bool {
	for v := c.Func.Entry().First(); v != nil; v = v.Next() {
		if v.Op == ir.OpAlloca && (promotionOf(c, v).possible || !slots.Escapes(c, v)) {
			return true
		}
	}
	return false
})

func hasFreeSlot(c *native.Context) bool { return freeSlotKey.Get(&c.Cache) }

func isSliceable(c *native.Context, ptr *ir.Value) bool {
	alloca := slots.Base(ptr)
	return alloca != nil && (!slots.Escapes(&c.Cache, alloca) || blameEscape(c, alloca))
}

func containedSlotOf(c *native.Context, ptr *ir.Value) *ir.Value {
	alloca := slots.Base(ptr)
	if alloca == nil || slots.IsContained(&c.Cache, alloca) {
		return alloca
	}
	if isSliceable(c, alloca) {
		c.Because("%s has a slice that is not plain or not within its bounds", native.Ref{Value: alloca})
	}
	return nil
}

func offsetInSlot(c *native.Context, ptr *ir.Value) int {
	offset, ok := slots.Offset(c.Layout, ptr)
	if !ok {
		c.Undefined()
	}
	return int(offset)
}

func poisonGrain(c *native.Context, ptr *ir.Value, size int) int {
	if size < 1 || int64(size) >= ir.UnknownSize {
		c.Undefined()
		return 0
	}
	return int(slots.PoisonGrain(&c.Cache, ptr, int64(size)))
}

func argumentAlign(c *native.Context, call *ir.Value, i int) int {
	if call.Op != ir.OpCall || i < 0 || i >= call.NumArgs() {
		c.Undefined()
		return 0
	}
	return int(placeOf(call, i).align)
}

func canDiscard(_ *native.Context, accesses []*ir.Value) bool {
	return !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return !v.IsSimpleAccess() })
}
