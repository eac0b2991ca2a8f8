// Package alias says whether two accesses may touch the same memory. It reasons from
// offsets on a common base, distinct objects, objects whose address never escapes,
// the attributes of calls, and type-based and scoped metadata.
//
// Questions go to an Oracle, and are about one instruction and the Subject made from another:
//
//	oracle := alias.Of(cache)
//	subject := oracle.SubjectOf(load)
//	if oracle.May(alias.Writes, call, &subject) { ... }
package alias

import (
	"math"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// The sizes of a Location whose extent is not known.
const (
	// onward is any number of bytes from the address on.
	onward = math.MaxInt64
	// anywhere is any bytes of the object, even those before the address.
	anywhere = -1
)

// A Location is a range of memory, and what an access to it promises.
type Location struct {
	Address
	Size int64
	Tags Tags
}

// A Region is code that may run more than once between two accesses that are compared.
type Region interface {
	Contains(*ir.Block) bool
}

// An Oracle answers questions about one function. The one that Of returns compares accesses
// within one trip of any loop: it takes %i to be the same number in a[%i] and a[%i + 1], and so
// finds them apart. To compare accesses of different trips, use Across.
type Oracle struct {
	*facts
	repeats Region
	order   order
}

// An order says what is known about which of two accesses runs first.
type order uint8

const (
	eitherOrder       order = iota
	subjectReadsLater       // the subject runs second, and does not write
	otherReadsLater         // the other instruction runs second, and does not write
)

// facts is what is remembered of the function between questions.
type facts struct {
	function *ir.Function
	layout   *ir.Layout

	below   below
	escapes []escape // by the object's ID
	pending []*ir.Value
	rescans int // how many operands of wide instructions were looked at again after a change

	surveyed  bool
	reentered bool // control can come back in, as after longjmp, where no edge shows it
	// declarations has the call that declares each scope, or nil if several do.
	declarations map[ir.Metadata]*ir.Value

	distinctTypes map[[2]ir.Metadata]bool
}

var key = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, f *facts) *facts {
	if f == nil || f.layout != c.Layout {
		f = &facts{declarations: map[ir.Metadata]*ir.Value{}, distinctTypes: map[[2]ir.Metadata]bool{}}
	}
	f.function, f.layout, f.escapes, f.rescans, f.surveyed = c.Func, c.Layout, f.escapes[:0], 0, false
	return f
})

// Of returns the oracle for the cache's function.
func Of(c *analyses.Cache) Oracle { return Oracle{facts: key.Get(c)} }

// Across returns an oracle for accesses that may belong to different runs of r, such as
// different trips of a loop: what r computes or declares may have changed in between.
func (o Oracle) Across(r Region) Oracle { return Oracle{facts: o.facts, repeats: r} }

// After returns an oracle for accesses that follow the start of top, before it starts again.
// It is valid until the next call.
func (o Oracle) After(dom *cfg.DomTree, top *ir.Block) Oracle {
	o.below = below{dom, top}
	return o.Across(&o.below)
}

// below is the code that may run between two runs of top.
type below struct {
	dom *cfg.DomTree
	top *ir.Block
}

func (r *below) Contains(b *ir.Block) bool { return !r.dom.BlockDominates(b, r.top) }

func (o Oracle) varies(v *ir.Value) bool {
	return o.repeats != nil && v.Block != nil && o.repeats.Contains(v.Block)
}

// Accessed returns the pointer and the type of a load, store, cmpxchg or atomicrmw, or else nil.
func Accessed(v *ir.Value) (*ir.Value, *ir.Type) {
	switch v.Op {
	case ir.OpLoad:
		return v.Operand(0), v.Type
	case ir.OpStore:
		return v.Operand(1), v.Operand(0).Type
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return v.Operand(0), v.Operand(1).Type
	}
	return nil, nil
}

// IsPlain reports whether v is a load or a store that is neither volatile nor atomic.
func IsPlain(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.IsSimpleAccess()
}

// LocationOf returns what a load, store, cmpxchg or atomicrmw touches.
func (o Oracle) LocationOf(access *ir.Value) Location {
	ptr, t := Accessed(access)
	size := o.layout.StoreSize(t)
	if size >= ir.UnknownSize { // it depends on vscale
		size = onward
	}
	return Location{Decompose(o.layout, ptr), size, TagsOf(access)}
}

// mayOverlap reports whether accesses to a and b may share a byte.
func (o Oracle) mayOverlap(a, b *Location) bool {
	if a.Size == 0 || b.Size == 0 {
		return false
	}
	if ir.Same(a.Base, b.Base) {
		if !o.varies(a.Base) && a.Base.Op != ir.OpUndef {
			if o.disjoint(a, b) {
				return false
			}
			if a.numTerms == 0 && b.numTerms == 0 && a.Size != anywhere && b.Size != anywhere {
				return true // code that plainly puns types gets what it meant
			}
		}
	} else if o.distinctObjects(a, b) {
		return false
	}
	return !o.separate(&a.Tags, &b.Tags)
}

// survey finds, in one walk, the rare calls that weaken answers about the whole function.
func (f *facts) survey() {
	if f.surveyed {
		return
	}
	f.surveyed, f.reentered = true, f.function.Attrs().Has(ir.AttrPresplitCoroutine)
	clear(f.declarations)
	for _, b := range f.function.Blocks {
		for v := b.First(); v != nil; v = v.Next() {
			if v.Op.IsCall() {
				f.surveyCall(v)
			}
		}
	}
}

func (f *facts) surveyCall(call *ir.Value) {
	f.reentered = f.reentered || call.HasAttr(ir.AttrReturnsTwice)
	if call.IntrinsicName() != "llvm.experimental.noalias.scope.decl" {
		return
	}
	list := call.Operand(0).AsMetadata()
	for i := range list.NumOperands() {
		only := call
		if earlier, again := f.declarations[list.Operand(i)]; again && earlier != call {
			only = nil
		}
		f.declarations[list.Operand(i)] = only
	}
}

// Inserted implements ir.Observer.
func (f *facts) Inserted(v *ir.Value) {
	if f.surveyed && v.Op.IsCall() {
		f.surveyCall(v)
	}
	f.noteUses(v)
}

// OperandChanged implements ir.Observer.
func (f *facts) OperandChanged(user, old *ir.Value) {
	if old == nil || old.Type.IsPointer() {
		f.noteUses(user)
	}
}

// Moved implements ir.Observer.
func (f *facts) Moved(*ir.Value) {}

// Removing implements ir.Observer.
func (f *facts) Removing(*ir.Value) {}

// Changed implements ir.Observer.
func (f *facts) Changed(*ir.Value) {}
