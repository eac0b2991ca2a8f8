// Package runs finds the narrow accesses to adjacent addresses that one wide access could
// replace. Such a group is called a run, and each of its accesses a piece. This is a run of stores:
//
//	store i8 1, ptr %p
//	%next = getelementptr i8, ptr %p, i64 1
//	store i8 2, ptr %next
//
// In a run of loads, the pieces are also shifted and joined into one integer.
package runs

import (
	"cmp"
	"fmt"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// reach bounds the size of a run in bytes, and how far from a store its neighbours are looked for.
const reach = 64

// A Piece is one plain load or store.
type Piece struct {
	Access *ir.Value
	// start and end are counted in bytes, from a point that all the pieces of a run share.
	start, end int
	passes     int // for a store, how many of the search's strangers lie between it and the last store
}

// A Run is two or more accesses in one block that cover a range of bytes exactly once,
// and that can all be done at the place of the last one.
type Run struct {
	// Pieces are in the order of their addresses.
	Pieces []Piece
	// Last is the access that comes last in the code.
	Last *ir.Value
}

// Blocked says that Access cannot move down past By.
type Blocked struct{ Access, By *ir.Value }

// Size returns how many bytes the run covers.
func (r *Run) Size() int { return r.Pieces[len(r.Pieces)-1].end - r.Pieces[0].start }

// Address returns the pointer to the run's lowest byte.
func (r *Run) Address() *ir.Value {
	pointer, _ := alias.Accessed(r.Pieces[0].Access)
	return pointer
}

// Align returns the alignment of the lowest address.
func (r *Run) Align() int { return int(r.Pieces[0].Access.Align()) }

func (r *Run) String() string {
	return fmt.Sprintf("%d %ss of %d bytes in all at %s", len(r.Pieces), r.Last.Op, r.Size(), r.Address().Ref())
}

// compare puts the wider run first, and of two that are as wide the better aligned.
func (r *Run) compare(other *Run) int {
	return cmp.Or(other.Size()-r.Size(), min(other.Align(), other.Size())-min(r.Align(), r.Size()))
}

// position returns at which bit the piece starts in an integer that covers the run.
func (r *Run) position(layout *ir.Layout, p Piece) int {
	if layout.BigEndian {
		return 8 * (r.Pieces[len(r.Pieces)-1].end - p.end)
	}
	return 8 * (p.start - r.Pieces[0].start)
}

// An Order says how the bits of a value lie in memory.
type Order string

// The orders.
const (
	Native    Order = "native"    // as one wide access would have them
	Reversed  Order = "reversed"  // with the bytes in the opposite order
	Exchanged Order = "exchanged" // with the two halves exchanged
)

// order compares the bit at which each piece lies in a value with where it lies in memory.
// It returns "" if no order fits.
func (r *Run) order(layout *ir.Layout, shifts []int, lowest int) Order {
	total := 8 * r.Size()
	native, reversed, exchanged := true, true, true
	for i, p := range r.Pieces {
		from, to, width := shifts[i]-lowest, r.position(layout, p), 8*(p.end-p.start)
		native = native && from == to
		reversed = reversed && width == 8 && from == total-8-to
		exchanged = exchanged && from == (to+total/2)%total && from+width <= total
	}
	switch {
	case native:
		return Native
	case reversed:
		return Reversed
	case exchanged:
		return Exchanged
	}
	return ""
}
