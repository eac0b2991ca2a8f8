// Package loops finds a function's natural loops and what is sure to happen in them, and
// gives them preheaders and dedicated exits. A cycle with two entries is not a loop, but
// its blocks belong to any loop around it.
package loops

import (
	"iter"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// maxNest bounds the levels of loops within one that Around lists. Looking through
// every loop of a deeper nest would take quadratic time.
const maxNest = 32

// A Loop is a natural loop: a header block, and the blocks that it dominates and that can lead back to it.
type Loop struct {
	Header *ir.Block
	Parent *Loop
	Depth  int // 1 for an outermost loop
	// Exiting are the blocks with an edge that leaves the loop, and ExitEdges counts those edges.
	Exiting   []*ir.Block
	ExitEdges int
	// HasFunclet is set if part of a Windows exception handler is in the loop.
	HasFunclet bool

	forest    *Forest
	blocks    []*ir.Block // but for those of inner loops
	first     int         // the loop and those in it are forest.loops[first:first+size]
	size      int
	annotated []*ir.Value // a latch for each different !llvm.loop
	height    int         // how many levels of loops it has within it
	preheader *ir.Block   // once found
	outermost *Loop       // so far, while the forest is built
	nest      []*Loop
	summary   summary
}

// A Forest is all the loops of a function.
type Forest struct {
	cache     *analyses.Cache
	dom       *cfg.DomTree
	loops     []*Loop // each before those in it
	innermost []*Loop // by block ID; empty if there are no loops
	tallest   int     // the greatest height of a loop that has a summary
	arrivals  []int32 // scratch, by block ID
}

var key = analyses.NewKey(analyses.UntilCFGChange, func(c *analyses.Cache, f *Forest) *Forest {
	if f == nil {
		f = new(Forest)
	}
	*f = Forest{cache: c, loops: f.loops[:0], innermost: f.innermost[:0], arrivals: f.arrivals}
	if jumpsBack(c.Func) {
		f.build()
	}
	return f
})

// Of returns the loops of the cache's function.
func Of(c *analyses.Cache) *Forest { return key.Get(c) }

// jumpsBack spares most functions their dominator tree: any cycle has such an edge.
func jumpsBack(f *ir.Function) bool {
	for _, b := range f.Blocks {
		for _, pred := range b.Preds {
			if pred.ID >= b.ID {
				return true
			}
		}
	}
	return false
}

func (f *Forest) build() {
	f.dom = f.cache.Dom()
	f.innermost = append(f.innermost, make([]*Loop, len(f.cache.Func.Blocks))...)
	order := f.dom.Order()
	var found []*Loop
	var pending []*ir.Block
	for _, header := range slices.Backward(order) {
		for _, pred := range header.Preds {
			if f.dom.BlockDominates(header, pred) {
				pending = append(pending, pred)
			}
		}
		if len(pending) > 0 {
			l := &Loop{Header: header, forest: f, size: 1}
			l.noteProperties(pending)
			found, pending = append(found, l), f.gather(l, pending)
		}
	}
	f.number(found)
	for _, b := range order {
		if l := f.innermost[b.ID]; l != nil {
			l.blocks = append(l.blocks, b)
			l.noteExits(b)
			l.noteFunclet(b)
		}
	}
}

// gather gives l the blocks and loops from which its latches are reached, and returns the emptied list.
func (f *Forest) gather(l *Loop, pending []*ir.Block) []*ir.Block {
	f.innermost[l.Header.ID] = l
	for len(pending) > 0 {
		b := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if inner := f.innermost[b.ID]; inner != nil {
			if inner = inner.root(); inner != l {
				inner.Parent, inner.outermost = l, l
				l.size, l.height = l.size+inner.size, max(l.height, inner.height+1)
				pending = append(pending, inner.Header.Preds...)
			}
		} else if f.dom.Reachable(b) {
			f.innermost[b.ID] = l
			pending = append(pending, b.Preds...)
		}
	}
	return pending
}

func (l *Loop) noteProperties(latches []*ir.Block) {
	var last ir.Metadata
	for _, b := range latches {
		if properties := b.Terminator().Metadata("llvm.loop"); !properties.IsNone() && properties != last {
			l.annotated, last = append(l.annotated, b.Terminator()), properties
		}
	}
}

func (l *Loop) root() *Loop {
	for l.outermost != nil {
		if further := l.outermost.outermost; further != nil {
			l.outermost = further
		}
		l = l.outermost
	}
	return l
}

// number lays out the loops, which come innermost first, so that each is followed by those in it.
func (f *Forest) number(found []*Loop) {
	f.loops = append(f.loops, found...)
	next := 0
	for _, l := range slices.Backward(found) {
		if l.Parent == nil {
			l.Depth, l.first = 1, next
			next += l.size
		} else {
			l.Depth, l.first = l.Parent.Depth+1, l.Parent.first+l.Parent.size
			l.Parent.size += l.size
		}
		f.loops[l.first], l.size = l, 1 // it grows back as the inner loops are placed
	}
}

func (l *Loop) noteExits(b *ir.Block) {
	for _, successor := range b.Successors() {
		for left := l; left != nil && !left.Contains(successor); left = left.Parent {
			if left.ExitEdges++; len(left.Exiting) == 0 || left.Exiting[len(left.Exiting)-1] != b {
				left.Exiting = append(left.Exiting, b)
			}
		}
	}
}

func (l *Loop) noteFunclet(b *ir.Block) {
	if first := b.Pad(); first != nil && first.Op != ir.OpLandingPad {
		for ; l != nil && !l.HasFunclet; l = l.Parent {
			l.HasFunclet = true
		}
	}
}

// Empty reports whether the function has no loop.
func (f *Forest) Empty() bool { return len(f.loops) == 0 }

// Innermost returns the smallest loop that contains b, or nil. b may be nil.
func (f *Forest) Innermost(b *ir.Block) *Loop {
	if b == nil || int(b.ID) >= len(f.innermost) {
		return nil
	}
	return f.innermost[b.ID]
}

// Around returns the loops that contain b, the outermost first.
func (f *Forest) Around(b *ir.Block) []*Loop {
	l := f.Innermost(b)
	if l == nil {
		return nil
	}
	if l.nest == nil {
		for outer := l; outer != nil && outer.height < maxNest; outer = outer.Parent {
			l.nest = append(l.nest, outer)
		}
		slices.Reverse(l.nest)
	}
	return l.nest
}

// Contains reports whether b, which may be nil, is in l or in a loop within it.
func (l *Loop) Contains(b *ir.Block) bool {
	inner := l.forest.Innermost(b)
	return inner != nil && uint(inner.first-l.first) < uint(l.size)
}

// instructions yields what is in l and the loops within it.
func (l *Loop) instructions() iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		for _, inner := range l.forest.loops[l.first : l.first+l.size] {
			for _, b := range inner.blocks {
				for v := b.First(); v != nil; v = v.Next() {
					if !yield(v) {
						return
					}
				}
			}
		}
	}
}

// Exits returns the blocks outside l that it has edges to, by ID.
func (l *Loop) Exits() (exits []*ir.Block) {
	for _, b := range l.Exiting {
		for _, successor := range b.Successors() {
			if !l.Contains(successor) {
				exits = append(exits, successor)
			}
		}
	}
	slices.SortFunc(exits, func(a, b *ir.Block) int { return int(a.ID - b.ID) })
	return slices.Compact(exits)
}

// Has reports whether the !llvm.loop metadata of one of l's latches lists the named property.
func (l *Loop) Has(property string) bool {
	return slices.ContainsFunc(l.annotated, func(latch *ir.Value) bool { return hasProperty(latch, property) })
}

func hasProperty(latch *ir.Value, property string) bool {
	properties := latch.Metadata("llvm.loop")
	for i := range properties.NumOperands() {
		if name, _ := properties.Operand(i).Operand(0).Text(); name == property {
			return true
		}
	}
	return false
}

func (l *Loop) String() string { return "the loop at " + l.Header.Ref() }
