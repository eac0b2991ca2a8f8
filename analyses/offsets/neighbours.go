package offsets

// This file groups the GEPs that have the same variable base, such as a[i + 5] and a[i + 6], into a family.

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// maxNeighbours bounds the search for GEPs with the same base, on each side of a GEP.
const maxNeighbours = 8

const (
	before = iota
	after
)

// Families holds a list of the GEPs of each base, in reverse post-order. Neighbours checks
// each entry as it reads it, so the lists may go stale when the function changes.
type Families struct {
	layout *ir.Layout
	links  [][2]*ir.Value // by ID: the members before and after
	made   map[*ir.Value]*Split
}

var families = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, f *Families) *Families {
	if f == nil {
		f = new(Families)
	}
	f.layout, f.links = c.Layout, append(f.links[:0], make([][2]*ir.Value, c.Func.NumValues())...)
	f.made = map[*ir.Value]*Split{}
	latest := map[base]*ir.Value{}
	for _, block := range c.Dom().Order() {
		for v := block.First(); v != nil; v = v.Next() {
			if !HasVariableIndex(v) {
				continue
			}
			if s, ok := Of(c.Layout, v); ok {
				s.Widen(c.Layout) // both splits of a GEP are in one family
				f.join(latest[s.base], v)
				latest[s.base] = v
			}
		}
	}
	return f
})

// FamiliesOf returns the families of the cache's function.
func FamiliesOf(c *analyses.Cache) *Families { return families.Get(c) }

func (f *Families) linksOf(v *ir.Value) *[2]*ir.Value {
	for int(v.ID) >= len(f.links) {
		f.links = append(f.links, [2]*ir.Value{})
	}
	return &f.links[v.ID]
}

func (f *Families) join(first, second *ir.Value) {
	if first != nil {
		f.linksOf(first)[after] = second
	}
	if second != nil {
		f.linksOf(second)[before] = first
	}
}

// AddBase records that gep, which is new and stands before the GEP of s, is its
// base. Of could not tell, since such a base may be a chain of GEPs and sums.
func (f *Families) AddBase(gep *ir.Value, s *Split) {
	f.join(f.linksOf(s.GEP)[before], gep)
	f.join(gep, s.GEP)
	f.made[gep] = &Split{GEP: gep, base: s.base, elements: s.elements, numTerms: s.numTerms}
}

// Neighbours returns the nearest other GEPs that have the same base as s: those
// before it and then those after it, the nearest first.
func (f *Families) Neighbours(s *Split) []*Split {
	var list []*Split
	for side := before; side <= after; side++ {
		seen := 0
		for v := f.linksOf(s.GEP)[side]; v != nil && seen < maxNeighbours; v = f.linksOf(v)[side] {
			if v.Erased() {
				f.join(f.links[v.ID][before], f.links[v.ID][after])
				continue
			}
			seen++
			if made := f.made[v]; made != nil && made.base == s.base {
				list = append(list, made)
			} else if other, ok := Of(f.layout, v); ok && (other.base == s.base || other.Widen(f.layout) && other.base == s.base) {
				list = append(list, new(other))
			}
		}
	}
	return list
}
