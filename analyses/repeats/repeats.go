// Package repeats finds, by hashing, the nearest dominating instruction that computes
// the same value as a given one, or that accesses the same memory.
package repeats

import (
	"math/bits"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// An Index holds the instructions up to the last one asked about, in reverse post-order.
// Each is entered as late as possible, so that in a forward pass its operands are final.
// One that changes afterwards may be missed, but is never wrongly found.
type Index struct {
	cache      *analyses.Cache
	dom        *cfg.DomTree
	cfgVersion uint64
	coroutine  bool

	blocksDone int
	seen       []bool // by instruction ID
	entries    []entry
	buckets    []int32 // the newest entry of each; its length is a power of two

	// One rule after another asks about the same instruction.
	asked  question
	answer *ir.Value
}

type question struct {
	value   *ir.Value
	limit   int
	version uint64
}

type entry struct {
	value *ir.Value
	hash  uint32
	older int32 // in the same bucket; 0 for none
}

var key = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, x *Index) *Index {
	if x == nil {
		x = new(Index)
	}
	x.reset(c)
	return x
})

// Of returns the index of the cache's function.
func Of(c *analyses.Cache) *Index {
	x := key.Get(c)
	if x.cfgVersion != c.Func.CFGVersion {
		x.reset(c)
	}
	return x
}

func (x *Index) reset(c *analyses.Cache) {
	x.cache, x.dom, x.cfgVersion, x.blocksDone = c, c.Dom(), c.Func.CFGVersion, 0
	x.coroutine = c.Func.Attrs().Has(ir.AttrPresplitCoroutine)
	x.asked, x.seen, x.entries = question{}, x.seen[:0], append(x.entries[:0], entry{})
	x.buckets = append(x.buckets[:0], make([]int32, 1<<bits.Len(uint(c.Func.NumValues())))...)
}

// Earlier returns the nearest instruction that dominates v and is like it, or nil. For a plain
// load or store that is a plain access of the same type at the same address. For the rest it is
// the same operation on the same operands, whatever its flags. At most limit are compared.
func (x *Index) Earlier(v *ir.Value, limit int) *ir.Value {
	if asked := (question{v, limit, x.cache.Func.Version}); asked != x.asked {
		x.asked, x.answer = asked, x.search(v, limit)
	}
	return x.answer
}

func (x *Index) search(v *ir.Value, limit int) *ir.Value {
	if !x.repeatable(v) || !x.dom.Reachable(v.Block) {
		return nil
	}
	x.catchUp(v)
	var address alias.Address
	hash := x.hash(v, &address)
	var found *ir.Value
	for link := x.bucket(hash); *link != 0 && found == nil && limit > 0; {
		e := &x.entries[*link]
		if e.value.Block == nil {
			*link = e.older
			continue
		}
		if e.hash == hash && x.dom.Dominates(e.value, v) && x.alike(e.value, v, &address) {
			found = e.value
		}
		link, limit = &e.older, limit-1
	}
	if !x.seen[v.ID] {
		x.enter(v, hash)
	}
	return found
}

func (x *Index) bucket(hash uint32) *int32 { return &x.buckets[int(hash)&(len(x.buckets)-1)] }

func (x *Index) enter(v *ir.Value, hash uint32) {
	x.seen[v.ID] = true
	bucket := x.bucket(hash)
	x.entries = append(x.entries, entry{v, hash, *bucket})
	*bucket = int32(len(x.entries) - 1)
}

// catchUp enters what comes before v.
func (x *Index) catchUp(v *ir.Value) {
	if missing := x.cache.Func.NumValues() - len(x.seen); missing > 0 {
		x.seen = append(x.seen, make([]bool, missing)...)
	}
	for position := x.dom.Position(v.Block); x.blocksDone < position; x.blocksDone++ {
		x.enterBefore(x.dom.Order()[x.blocksDone].Terminator())
	}
	x.enterBefore(v)
}

func (x *Index) enterBefore(end *ir.Value) {
	v := end
	for v.Prev() != nil && !x.seen[v.Prev().ID] {
		v = v.Prev()
	}
	for ; v != end; v = v.Next() {
		if x.seen[v.ID] = true; x.repeatable(v) {
			x.enter(v, x.hash(v, new(alias.Address)))
		}
	}
}
