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
// After a change to the control flow, it is out of date until Of is called.
type Loop struct {
	Header *ir.Block
	Parent *Loop
	// HasFunclet is set if part of a Windows exception handler is, or was, in the loop.
	HasFunclet bool

	forest   *Forest
	head     ir.End   // of the header
	members  []ir.End // but for those of inner loops
	children []*Loop
	untidy   bool // those two may list what has left
	height   int  // more than that of any loop within it: how many levels it has, or has had
	exits    exits
	summary  summary

	// These are zero until they are found.
	entry       ir.End      // the source of the only edge into the loop
	latch       ir.End      // a tail that had an edge to the header
	annotated   []*ir.Block // a latch for each different !llvm.loop
	annotatedAt int         // the forest's regroupings then
	depth       int
	nest        []*Loop
	shape       int // the forest's, when depth and nest were found
}

// A Forest is all the loops of a function.
type Forest struct {
	cache     *analyses.Cache
	fn        *ir.Function
	dom       *cfg.DomTree // nil while the function has had neither a loop nor a change
	cursor    cfg.Cursor
	version   uint64  // the function's CFGVersion
	innermost []*Loop // by end; empty if dom is nil
	count     int
	tallest   int // the greatest height of a loop that has a summary
	// tallestCounted is the same for a loop whose exits are current.
	tallestCounted int

	shape       int // grows when a loop gets another parent
	regroupings int // grows when an end may have gone to another block

	building      bool
	keepSummaries bool // the change that is being followed only puts a block on edges
	oldEnds       int  // how many ends there were before it
	scratch
}

// scratch is memory that one function's forest leaves to the next.
type scratch struct {
	arrivals         []int32  // by block ID
	visited          []uint32 // by end: the last round that met it
	round            uint32
	pending, doubted []membership
	added            []ir.EdgeChange
	moved, found     []ir.End
}

var key = analyses.NewKey(analyses.UntilFunctionEnd, func(c *analyses.Cache, f *Forest) *Forest {
	if f == nil {
		f = new(Forest)
	}
	*f = Forest{cache: c, fn: c.Func, version: c.Func.CFGVersion, innermost: f.innermost[:0], scratch: f.scratch}
	if f.visited, f.round = f.visited[:0], 0; jumpsBack(c.Func) {
		f.build()
	}
	return f
})

// Of returns the loops of the cache's function.
func Of(c *analyses.Cache) *Forest {
	f := key.Get(c)
	f.update()
	return f
}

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

// Empty reports whether the function has no loop.
func (f *Forest) Empty() bool { return f.count == 0 }

// Innermost returns the smallest loop that contains b, or nil. b may be nil.
func (f *Forest) Innermost(b *ir.Block) *Loop {
	if b == nil || int(b.Head()) >= len(f.innermost) {
		return nil
	}
	return f.innermost[b.Head()]
}

// Around returns the loops that contain b, the outermost first.
func (f *Forest) Around(b *ir.Block) []*Loop {
	l := f.Innermost(b)
	if l == nil {
		return nil
	}
	if l.checkShape(); l.nest == nil {
		for outer := l; outer != nil && outer.height < maxNest; outer = outer.Parent {
			l.nest = append(l.nest, outer)
		}
		slices.Reverse(l.nest)
	}
	return l.nest
}

func (l *Loop) checkShape() {
	if l.shape != l.forest.shape {
		l.shape, l.depth, l.nest = l.forest.shape, 0, nil
	}
}

// Depth returns 1 for an outermost loop, 2 for one within that, and so on.
func (l *Loop) Depth() int {
	depth, known := 0, l
	for ; known != nil; known, depth = known.Parent, depth+1 {
		if known.checkShape(); known.depth != 0 {
			depth += known.depth
			break
		}
	}
	for outer, d := l, depth; outer != known; outer, d = outer.Parent, d-1 {
		outer.depth = d
	}
	return depth
}

// Contains reports whether b, which may be nil, is in l or in a loop within it.
func (l *Loop) Contains(b *ir.Block) bool { return l.encloses(l.forest.Innermost(b)) }

func (l *Loop) has(e ir.End) bool { return l.encloses(l.forest.innermost[e]) }

func (l *Loop) encloses(inner *Loop) bool {
	for inner != nil && inner.height < l.height {
		inner = inner.Parent
	}
	return inner == l
}

// instructions yields what is in l and the loops within it.
func (l *Loop) instructions() iter.Seq[*ir.Value] {
	return func(yield func(*ir.Value) bool) {
		for pending := [][]*Loop{{l}}; len(pending) > 0; {
			siblings := &pending[len(pending)-1]
			if len(*siblings) == 0 {
				pending = pending[:len(pending)-1]
				continue
			}
			inner := (*siblings)[0]
			inner.tidy()
			*siblings = (*siblings)[1:]
			pending = append(pending, inner.children)
			for _, e := range inner.members {
				for v := l.forest.fn.BlockAt(e).First(); v != nil && e.IsHead(); v = v.Next() {
					if !yield(v) {
						return
					}
				}
			}
		}
	}
}

// Has reports whether the !llvm.loop metadata of one of l's latches lists the named property.
func (l *Loop) Has(property string) bool {
	const fewLatches = 16
	latches := l.Header.Preds
	if len(latches) > fewLatches {
		latches = l.annotatedLatches()
	}
	return slices.ContainsFunc(latches, func(b *ir.Block) bool { return l.Contains(b) && hasProperty(b.Terminator(), property) })
}

func (l *Loop) annotatedLatches() []*ir.Block {
	if l.annotated != nil && l.annotatedAt == l.forest.regroupings {
		return l.annotated
	}
	l.annotated, l.annotatedAt = []*ir.Block{}, l.forest.regroupings
	var last ir.Metadata
	for _, b := range l.Header.Preds {
		if properties := b.Terminator().Metadata("llvm.loop"); l.Contains(b) && !properties.IsNone() && properties != last {
			l.annotated, last = append(l.annotated, b), properties
		}
	}
	return l.annotated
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
