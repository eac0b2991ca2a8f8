package slots

// This file divides a slot's bytes into partitions.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// A Partition is a range of a slot's bytes that could be a slot of its own.
type Partition struct {
	Slot       *Slot
	Begin, End int64

	all    []*Partition // this one and the others of the same division
	slices []*Slice
}

// Slices returns the slot's slices as they would be in p: cut to fit, and counted from Begin.
// They are made on first use, since all partitions together may have far more than the slot has.
func (p *Partition) Slices() []*Slice {
	if p.slices == nil {
		fitted := make([]Slice, 0, len(p.Slot.Slices)+len(p.all))
		for _, slice := range p.Slot.Slices {
			for _, part := range Overlapping(p.all, slice.Begin, slice.End) {
				fitted = append(fitted, part.fit(*slice))
				part.slices = append(part.slices, &fitted[len(fitted)-1])
			}
		}
	}
	return p.slices
}

func (p *Partition) String() string { return fmt.Sprintf("[%d, %d)", p.Begin, p.End) }

// Size returns the number of bytes.
func (p *Partition) Size() int64 { return p.End - p.Begin }

// Partitions divides the bytes that are used. Slices that overlap share a partition, except that
// those in splittable are cut wherever a run of the others begins or ends. For example, a
// splittable memcpy of [0, 16) and a load of [4, 8) give [0, 4), [4, 8) and [8, 16).
func (s *Slot) Partitions(splittable []*Slice) []*Partition {
	edges := make([]int64, 0, 32)
	var all, rigid int64 // the end of the current run of overlapping slices, and of those that cannot be cut
	mayCut := memberTest(s.Slices, splittable)
	for _, slice := range s.Slices {
		if !slice.Cuttable || !mayCut(slice) {
			if slice.Begin >= rigid {
				edges = append(edges, slice.Begin, slice.End)
			}
			rigid = max(rigid, slice.End)
			edges[len(edges)-1] = rigid
		}
	}
	var gaps []int64 // where unused bytes begin
	for i, slice := range s.Slices {
		if i > 0 && slice.Begin > all {
			gaps = append(gaps, all)
		}
		if slice.Begin >= all {
			edges = append(edges, slice.Begin, slice.End)
		}
		all = max(all, slice.End)
		edges[len(edges)-1] = all
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)

	memory := make([]Partition, max(len(edges)-1, 0))
	parts := make([]*Partition, 0, len(memory))
	for i := range memory {
		if len(gaps) > 0 && gaps[0] == edges[i] {
			gaps = gaps[1:]
			continue
		}
		memory[i] = Partition{Slot: s, Begin: edges[i], End: edges[i+1]}
		parts = append(parts, &memory[i])
	}
	for _, p := range parts {
		p.all = parts
	}
	if len(parts) == 1 && parts[0].Begin == 0 && parts[0].End == s.Size {
		parts[0].slices = s.Slices // the usual case, in which they fit already
	}
	return parts
}

// memberTest tells the slices in chosen from the rest of all.
func memberTest(all, chosen []*Slice) func(*Slice) bool {
	if len(chosen) <= 8 {
		return func(s *Slice) bool { return slices.Contains(chosen, s) }
	}
	set := make(map[*Slice]bool, len(all))
	for _, s := range chosen {
		set[s] = true
	}
	return func(s *Slice) bool { return set[s] }
}

func (p *Partition) fit(s Slice) Slice {
	if s.Type != nil && (s.Begin < p.Begin || s.End > p.End) {
		s.Type = ir.IntType(8 * int(min(s.End, p.End)-max(s.Begin, p.Begin)))
	}
	s.Begin, s.End = max(s.Begin, p.Begin)-p.Begin, min(s.End, p.End)-p.Begin
	s.Whole = s.End-s.Begin == p.Size()
	return s
}

// Overlapping returns those of parts, which are in order, that have a byte from begin up to end.
func Overlapping(parts []*Partition, begin, end int64) []*Partition {
	first, _ := slices.BinarySearchFunc(parts, begin+1, func(p *Partition, n int64) int { return cmp.Compare(p.End, n) })
	count, _ := slices.BinarySearchFunc(parts[first:], end, func(p *Partition, n int64) int { return cmp.Compare(p.Begin, n) })
	return parts[first : first+count]
}

// Types returns the distinct types in which the whole partition is loaded or stored.
func (p *Partition) Types() []*ir.Type {
	var types []*ir.Type
	for _, s := range p.Slices() {
		if s.Whole && s.Type != nil && !slices.Contains(types, s.Type) {
			types = append(types, s.Type)
		}
	}
	return types
}

// DeclaredType returns the part of the slot's type that has exactly these bytes, without the
// aggregates that merely wrap a scalar. If there is none, it returns an array of bytes.
func (p *Partition) DeclaredType(l *ir.Layout) *ir.Type {
	var found *ir.Type
	for t, offset := p.Slot.held, p.Begin; t != nil; t, offset = memberAt(l, t, offset) {
		if offset == 0 && l.StoreSize(t) == p.Size() && (found == nil || !t.IsAggregate()) {
			found = t
		}
		if found == nil && t.Kind == ir.ArrayKind && offset+p.Size() <= l.StoreSize(t) {
			if stride := l.AllocSize(t.Elem); offset%stride == 0 && p.Size()%stride == 0 && p.Size() > stride {
				return ir.ArrayType(p.Size()/stride, t.Elem)
			}
		}
	}
	if found == nil {
		return ir.ArrayType(p.Size(), ir.I8)
	}
	return found
}

// memberAt returns the member of an aggregate that has the byte at offset, and the offset in it.
func memberAt(l *ir.Layout, t *ir.Type, offset int64) (*ir.Type, int64) {
	switch {
	case offset >= l.StoreSize(t):
	case t.Kind == ir.ArrayKind:
		return t.Elem, offset % l.AllocSize(t.Elem)
	case t.Kind == ir.StructKind:
		i := l.FieldAt(t, offset)
		return t.Fields[i], offset - l.FieldOffset(t, i)
	}
	return nil, 0
}
