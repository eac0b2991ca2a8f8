// Package slots finds how a function uses its stack slots, for scalar replacement of aggregates.
//
// A slot is an alloca of constant size in the entry block. Each load, store, copy or memset of it
// touches a range of its bytes, called a slice. Slices that overlap are grouped into partitions, and
// each partition could be an alloca of its own. If the address is used in any other way, for example
// as the argument of a call, the slot escapes and has no slices.
package slots

import (
	"fmt"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// Kind says what a slice does to its bytes.
type Kind uint8

// The kinds of slice.
const (
	Load Kind = iota
	Store
	CopyIn  // the destination of a memcpy or memmove
	CopyOut // its source
	Fill    // a memset
	Merge   // a phi or select, through which the bytes may be loaded and stored
)

var kindNames = [...]string{"load", "store", "copy_in", "copy_out", "fill", "merge"}

func (k Kind) String() string { return kindNames[k] }

// A Slice is one use of a range of bytes.
type Slice struct {
	Access     *ir.Value
	Operand    int // which operand of Access is the address
	Kind       Kind
	Begin, End int64
	Type       *ir.Type // of a load or store; otherwise nil
	// Plain is false for a merge, for a volatile or atomic access, and for one of unknown length.
	Plain bool
	// Cuttable means that several shorter accesses could do the same work.
	Cuttable bool
	// Whole means that it covers its slot or, among a Partition's slices, that partition.
	Whole bool
}

func (s *Slice) String() string { return fmt.Sprintf("%s [%d, %d)", s.Kind, s.Begin, s.End) }

// An Address is a pointer at a known distance from the start of a slot.
type Address struct {
	Value  *ir.Value
	Offset int64
	depth  int
}

// A Slot describes the uses of one alloca.
type Slot struct {
	Alloca *ir.Value
	// Escape is an instruction that uses the address in a way that cannot be followed, or nil.
	// If there is one, the remaining fields are empty.
	Escape *ir.Value

	Size      int64       // the store size of what it holds; a slice may reach a little further
	Slices    []*Slice    // by Begin, then longest first
	Dead      []*ir.Value // accesses that do nothing, never run or lie outside the slot
	Markers   []*ir.Value // lifetime markers and assumptions, which may be dropped
	Addresses []Address   // the alloca, then casts and GEPs of it, each after its operand

	held *ir.Type // as TypeOf gives it
	// loose is a use other than a plain access within Size, or nil.
	loose *ir.Value
	// rawReader is a use that may read the bytes other than as that type, or nil.
	rawReader *ir.Value
	// partialWriter is a use that may write some of the bytes but not all, or nil.
	partialWriter *ir.Value
}

// TypeOf returns what a slot holds, as an array if the alloca has a count. For anything but a slot
// it returns nil.
func TypeOf(v *ir.Value) *ir.Type {
	if v.Op != ir.OpAlloca || v.Block != v.Block.Func.Entry() || v.Flags != 0 {
		return nil
	}
	if v.NumOperands() == 0 {
		return v.Elem
	}
	switch n, fits := v.Operand(0).IntBelow(maxCount + 1); {
	case !fits:
		return nil
	case n == 1:
		return v.Elem
	default:
		return ir.ArrayType(n, v.Elem)
	}
}

// maxCount keeps the arithmetic on sizes and offsets from overflowing.
const maxCount = 1 << 40

// A table remembers the last scan of each slot.
type table struct {
	pass    uint64
	entries []entry // by value ID
	scanner scanner
}

type entry struct {
	pass, version uint64
	slot          *Slot
}

var tables = analyses.NewKey(analyses.UntilPassEnd, func(_ *analyses.Cache, t *table) *table {
	if t == nil {
		t = new(table)
	}
	t.pass++
	t.scanner.results.reset()
	return t
})

// lookup scans a slot, unless the last scan is current or stillHolds says that it will do.
func lookup(c *analyses.Cache, alloca *ir.Value, stillHolds func(*Slot) bool) *Slot {
	t := tables.Get(c)
	if missing := int(alloca.ID) + 1 - len(t.entries); missing > 0 {
		t.entries = append(t.entries, make([]entry, missing)...)
	}
	e := &t.entries[alloca.ID]
	if e.pass != t.pass || e.version != c.Func.Version && !stillHolds(e.slot) {
		*e = entry{t.pass, c.Func.Version, t.scanner.scan(c, alloca)}
	}
	return e.slot
}

func stands(obstacle *ir.Value) bool { return obstacle != nil && !obstacle.Erased() }

// Of describes an alloca. Anything but a slot is its own Escape. The result must not be kept beyond the pass.
func Of(c *analyses.Cache, alloca *ir.Value) *Slot {
	return lookup(c, alloca, func(s *Slot) bool { return stands(s.Escape) })
}

// The questions below are asked once for each access, between rewrites, so they must not scan the
// slot each time. Each remembers one use that makes the answer unfavourable, and scans again only
// when that use has been erased. A favourable answer lasts for the pass, since a rewrite adds uses
// of an address only in place of the uses that it had.

// Escapes reports whether Of would give an Escape.
func Escapes(c *analyses.Cache, alloca *ir.Value) bool {
	return lookup(c, alloca, func(s *Slot) bool { return s.Escape == nil || stands(s.Escape) }).Escape != nil
}

// IsContained reports whether, markers aside, a slot has only plain accesses within its bounds.
func IsContained(c *analyses.Cache, alloca *ir.Value) bool {
	return lookup(c, alloca, func(s *Slot) bool { return s.loose == nil || stands(s.loose) }).loose == nil
}

// HasRawReader reports whether a slot's bytes may be read other than by a load of its own type.
func HasRawReader(c *analyses.Cache, alloca *ir.Value) bool {
	return lookup(c, alloca, func(s *Slot) bool { return s.rawReader == nil || stands(s.rawReader) }).rawReader != nil
}

// HasPartialWriter reports whether some of a slot's bytes may be written without the rest.
func HasPartialWriter(c *analyses.Cache, alloca *ir.Value) bool {
	return lookup(c, alloca, func(s *Slot) bool { return s.partialWriter == nil || stands(s.partialWriter) }).partialWriter != nil
}
