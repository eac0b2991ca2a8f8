// Package sroa gives rules the facts and the mechanics of scalar replacement: a stack slot's slices
// and partitions, and actions that cut accesses, split a slot and promote one. Every choice is
// made in rules/sroa.rules.
package sroa

import (
	"slices"

	"github.com/rewrite/rewrite/internal/analyses/slots"
	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the guard functions, records and actions of this package.
func Entries() []*hatch.Entry {
	return hatch.Topic("Stack slots", slices.Concat(slotFacts(), sliceFields(), partitionFacts(), accessFacts(), typeFacts(), actions())...)
}

func slotFacts() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Func0("has_free_slot()", "Whether some slot of the function is promotable or has slices.", hasFreeSlot),
		hatch.Func1("slot_type(slot)", "What a slot holds. A slot is an alloca of constant size in the entry block.",
			func(_ *hatch.Context, v *ir.Value) *ir.Type { return slots.TypeOf(v) }),
		hatch.Func1("slot_of(ptr)", "The alloca that a pointer is derived from by GEPs and casts.",
			func(_ *hatch.Context, ptr *ir.Value) *ir.Value { return slots.Base(ptr) }),
		hatch.Func1("offset_in_slot(ptr)", "How many bytes a pointer is past the start of its slot.", offsetInSlot),
		hatch.Func1("is_promotable(slot)", "Whether a slot has only plain loads and stores of its own type, lifetime markers and assumptions.", isPromotable),
		hatch.Func1("is_sliceable(ptr)", "Whether a pointer is into a slot whose uses can all be followed, so that it has slices.", isSliceable),
		hatch.Func1("contained_slot_of(ptr)", "Like slot_of, but undefined unless all slices of the slot are plain and within its bounds.", containedSlotOf),
		hatch.Func1("has_raw_reader(slot)", "Whether a slot's bytes may be read other than by a load of its own type.",
			func(c *hatch.Context, v *ir.Value) bool {
				return v.Op != ir.OpAlloca || slots.HasRawReader(&c.Cache, v)
			}),
		hatch.Func1("slices(slot)", "The uses of a slot's bytes, by offset; undefined if its address escapes.",
			func(c *hatch.Context, v *ir.Value) []*slots.Slice { return followed(c, v).Slices }),
		hatch.Func1("dead_accesses(slot)", "The accesses to a slot that do nothing, never run, or start outside it.",
			func(c *hatch.Context, v *ir.Value) []*ir.Value { return followed(c, v).Dead }),
	}
}

func sliceFields() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Record[*slots.Slice]("slice", "One use of a range of a slot's bytes."),
		hatch.Field("slice.access", "The instruction.", func(s *slots.Slice) *ir.Value { return s.Access }),
		hatch.Field("slice.kind", `"load", "store", "copy_in", "copy_out", "fill" (a memset) or "merge" (a phi or select of addresses).`,
			func(s *slots.Slice) string { return s.Kind.String() }),
		hatch.Field("slice.offset", "Its first byte.", func(s *slots.Slice) int { return int(s.Begin) }),
		hatch.Field("slice.size", "Its number of bytes.", func(s *slots.Slice) int { return int(s.End - s.Begin) }),
		hatch.Field("slice.type", "What a load or store moves; undefined for other kinds.", func(s *slots.Slice) *ir.Type { return s.Type }),
		hatch.Field("slice.is_whole", "Whether it covers its slot or, among a partition's slices, that partition.",
			func(s *slots.Slice) bool { return s.Whole }),
		hatch.Field("slice.is_plain", "False for a merge, and for an access that is volatile, atomic or of unknown length.",
			func(s *slots.Slice) bool { return s.Plain }),
		hatch.Field("slice.can_cut", "Whether shorter accesses could do its work: it is plain, and an integer of whole bytes, a memset, or a copy to or from another object.",
			func(s *slots.Slice) bool { return s.Cuttable }),
	}
}

func partitionFacts() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Record[*slots.Partition]("partition", "A range of a slot's bytes that could be a slot of its own."),
		hatch.Func2("partitions(slot, splittable)", "The used bytes of a slot, divided. Slices that overlap share a partition, but the splittable ones are cut where the others begin and end.",
			func(c *hatch.Context, v *ir.Value, splittable []*slots.Slice) []*slots.Partition {
				return followed(c, v).Partitions(splittable)
			}),
		hatch.Func1("crossing_slices(partitions)", "The slices that lie in more than one of the partitions.", crossing),
		hatch.Field("partition.slot", "The alloca that it is a part of.", func(p *slots.Partition) *ir.Value { return p.Slot.Alloca }),
		hatch.Field("partition.offset", "Its first byte.", func(p *slots.Partition) int { return int(p.Begin) }),
		hatch.Field("partition.size", "Its number of bytes.", func(p *slots.Partition) int { return int(p.Size()) }),
		hatch.Field("partition.slices", "The slices as they would be there: cut to fit, with offsets from its start.",
			func(p *slots.Partition) []*slots.Slice { return p.Slices }),
		hatch.Field("partition.types", "The distinct types in which it is loaded or stored whole.", (*slots.Partition).Types),
		hatch.Func1("partition.declared_type", "The member of the slot's type that has exactly these bytes, or else an array of i8.",
			func(c *hatch.Context, p *slots.Partition) *ir.Type { return p.DeclaredType(c.Layout) }),
	}
}

func accessFacts() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Func1("only_moves_bits(access)", "Whether it is a plain store of a plain load, or a plain load that is only stored.",
			func(_ *hatch.Context, v *ir.Value) bool { return onlyMovesBits(v) }),
		hatch.Func1("copies_one_field(copy)", "Whether a copy's !tbaa.struct has exactly one entry for its bytes, with the same offset and size.",
			func(_ *hatch.Context, v *ir.Value) bool { return !soleTag(v).IsNone() }),
		hatch.Func2("argument_align(call, i)", "The alignment that a call promises for argument i; at least 1.", argumentAlign),
		hatch.Func1("load_metadata(access)", "The metadata of an access that is true of a load which does its reading.",
			func(_ *hatch.Context, v *ir.Value) []ir.Attachment { return inherited(v, readKinds) }),
		hatch.Func1("store_metadata(access)", "The metadata of an access that is true of a store which does its writing.",
			func(_ *hatch.Context, v *ir.Value) []ir.Attachment { return inherited(v, writeKinds) }),
		hatch.Func2("can_load_from(ptr, load)", "Whether a load could read from ptr instead without trapping.", canLoad),
		hatch.Func1("can_distribute(v)", "Whether a load or constant GEP of a phi could be done in each of the phi's predecessors.", canDistribute),
	}
}

func typeFacts() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Func2("can_reinterpret(T, U)", "Whether two types are the same, or scalars or vectors of as many bits and no non-integral pointer.",
			func(c *hatch.Context, from, to *ir.Type) bool { return canReinterpret(c.Layout, from, to) }),
		hatch.Func1("scalar_types(T)", "The distinct types of the scalars and vectors in an aggregate, at any depth.", scalarTypes),
		hatch.Func1("scalar_count(T)", "How many scalars and vectors an aggregate has, at any depth, up to 65536.",
			func(_ *hatch.Context, t *ir.Type) int { return scalarCount(t) }),
		hatch.Func2("vector_type(lanes, T)", "The vector of that many lanes of T.", vectorType),
		hatch.Func3("extract_shuffle(first, count, lanes)", "The shuffle mask that takes count lanes from first on, padded with poison to that many lanes.", extractShuffle),
		hatch.Func3("insert_shuffle(first, count, lanes)", "The shuffle mask that keeps one vector, but puts the first count lanes of the other at first.", insertShuffle),
	}
}

func actions() []*hatch.Entry {
	return []*hatch.Entry{
		hatch.Action1("promote SLOT", "Replace a slot by SSA values. Its variables get value records.", promote).
			Requires(hatch.Func1("is_promotable(slot)", "", isPromotable)),
		hatch.Action3("split SLOT into PARTITIONS as TYPES", "Give each partition a slot of its own, and cut the accesses that cross between them.", split).
			Requires(hatch.Func3("can_split(slot, partitions, types)", "", canSplit)),
		hatch.Action2("cut SLICES along PARTITIONS", "Cut integer accesses that only move bits, together with the loads or stores at their other end.", cutPairs).
			Requires(hatch.Func2("can_cut(slices, partitions)", "", canCutPairs)),
		hatch.Action1("unpack SLICES", "Replace loads and stores of aggregates by one for each scalar.", unpack).
			Requires(hatch.Func1("can_unpack(slices)", "", canUnpack)),
		hatch.Action1("discard ACCESSES", "Erase stores, copies and memsets, and make loads undef.", discard).
			Requires(hatch.Func1("can_discard(accesses)", "", canDiscard)),
		hatch.Action1("distribute VALUE", "Replace a load or GEP of a phi by one in each predecessor, and a phi of those.", distribute).
			Requires(hatch.Func1("can_distribute(v)", "", canDistribute)),
		hatch.Maker(hatch.Func2("reinterpret VALUE to TYPE", "The same bits as another type, by bitcast, ptrtoint and inttoptr.", reinterpret)).
			Requires(hatch.Func2("can_reinterpret(v, T)", "", func(c *hatch.Context, v *ir.Value, t *ir.Type) bool { return canReinterpret(c.Layout, v.Type, t) })),
	}
}

// followed describes a slot, and makes the expression undefined if its address escapes.
func followed(c *hatch.Context, alloca *ir.Value) *slots.Slot {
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

func blameEscape(c *hatch.Context, alloca *ir.Value) bool {
	if !c.Explaining {
		return false
	}
	if escape := slots.Of(&c.Cache, alloca).Escape; escape != alloca {
		return c.Because("%s is used in a way that cannot be followed, by %s", hatch.Ref{Value: alloca}, hatch.Place{Value: escape})
	}
	return c.Because("%s is not an alloca of constant size in the entry block", hatch.Ref{Value: alloca})
}

func hasFreeSlot(c *hatch.Context) bool {
	for v := c.Func.Entry().First(); v != nil; v = v.Next() {
		if v.Op == ir.OpAlloca && (promotionOf(c, v).possible || !slots.Escapes(&c.Cache, v)) {
			return true
		}
	}
	return false
}

func isSliceable(c *hatch.Context, ptr *ir.Value) bool {
	alloca := slots.Base(ptr)
	return alloca != nil && (!slots.Escapes(&c.Cache, alloca) || blameEscape(c, alloca))
}

func containedSlotOf(c *hatch.Context, ptr *ir.Value) *ir.Value {
	alloca := slots.Base(ptr)
	if alloca == nil || slots.IsContained(&c.Cache, alloca) {
		return alloca
	}
	if isSliceable(c, alloca) {
		c.Because("%s has a slice that is not plain or not within its bounds", hatch.Ref{Value: alloca})
	}
	return nil
}

func offsetInSlot(c *hatch.Context, ptr *ir.Value) int {
	offset, ok := slots.Offset(c.Layout, ptr)
	if !ok {
		c.Undefined()
	}
	return int(offset)
}

func argumentAlign(c *hatch.Context, call *ir.Value, i int) int {
	if call.Op != ir.OpCall || i < 0 || i >= call.NumArgs() {
		c.Undefined()
		return 0
	}
	return int(placeOf(call, i).align)
}

func canDiscard(_ *hatch.Context, accesses []*ir.Value) bool {
	return !slices.ContainsFunc(accesses, func(v *ir.Value) bool { return !v.IsSimpleAccess() })
}
