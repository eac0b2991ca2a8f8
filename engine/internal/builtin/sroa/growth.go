package sroa

// This file measures how much a step would add to a function, and how much has been added already.
// Cutting 400 copies at 400 fields makes 160,000 accesses, so the rules keep to a budget.

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func growthFacts() []*native.Entry {
	return []*native.Entry{
		native.Func0("size_before_growth()", "How many instructions the function had when a rule first asked about its growth. Phis and debug records do not count.",
			func(c *native.Context) int { return growths.Get(&c.Cache).before }),
		native.Func0("growth()", "How many such instructions have been made since, by the passes that have asked.",
			func(c *native.Context) int { return growths.Get(&c.Cache).added }),
		native.Func1("accesses_to_split(partitions)", "How many accesses and lifetime markers `split` would add, at most.", accessesToSplit),
		native.Func2("accesses_to_cut(slices, partitions)", "How many accesses `cut` would add, at most.", accessesToCut),
		native.Func1("accesses_to_unpack(slices)", "How many accesses `unpack` would add, padding aside.", accessesToUnpack),
	}
}

// A growth counts the instructions that are inserted into one function. It leaves out debug records,
// so that -g does not change the code, and phis, of which promotion may need any number.
type growth struct {
	function      *ir.Global
	before, added int
}

// The count outlasts the pass: each pass takes over the last one's, if that was for the same function.
var growths = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, g *growth) *growth {
	if g == nil {
		g = new(growth)
	}
	if g.function != c.Func.Global {
		*g = growth{function: c.Func.Global}
		for v := range c.Func.Instructions() {
			g.before += weight(v)
		}
	}
	return g
})

func weight(v *ir.Value) int {
	if v.Op == ir.OpDebug || v.Op == ir.OpPhi {
		return 0
	}
	return 1
}

func (g *growth) Inserted(v *ir.Value)        { g.added += weight(v) }
func (*growth) Removing(*ir.Value)            {}
func (*growth) Moved(*ir.Value)               {}
func (*growth) OperandChanged(_, _ *ir.Value) {}
func (*growth) Changed(*ir.Value)             {}

// cutsIn returns how many times the partitions cut a slice.
func cutsIn(s *slots.Slice, parts []*slots.Partition) int {
	return max(len(slots.Overlapping(parts, s.Begin, s.End))-1, 0)
}

func accessesToSplit(_ *native.Context, parts []*slots.Partition) int {
	if len(parts) < 2 {
		return 0
	}
	added := len(parts[0].Slot.Markers) * (len(parts) - 1)
	for _, s := range parts[0].Slot.Slices {
		added += cutsIn(s, parts)
	}
	return added
}

func accessesToCut(_ *native.Context, chosen []*slots.Slice, parts []*slots.Partition) (added int) {
	for _, s := range chosen {
		// A store is cut with its load, and a load with all of its stores.
		added += cutsIn(s, parts) * (1 + max(s.Access.NumUses(), 1))
	}
	return added
}

func accessesToUnpack(_ *native.Context, chosen []*slots.Slice) (added int) {
	for _, s := range chosen {
		if s.Type != nil {
			added += scalarCount(s.Type) - 1
		}
	}
	return added
}
