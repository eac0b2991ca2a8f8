// Package stores declares the guard functions of store merging and load merging:
// the runs of adjacent accesses, and what they hold.
package stores

import (
	"github.com/rewrite/rewrite/analyses/runs"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the guard functions and actions of this package.
func Entries() []*native.Entry { return append(storeEntries(), loadEntries()...) }

func storeEntries() []*native.Entry {
	return native.Topic("Store runs",
		native.Func3("store_runs(store, look_back, max_bits)",
			"The runs of up to max_bits, at most 512, that this store ends, among the look_back memory accesses above it: the widest first, then the best aligned.",
			storeRuns),
		native.Func2("store_runs(store, look_back)", "The same, of up to 128 bits.",
			func(c *native.Context, store *ir.Value, lookBack int) []*runs.StoreRun {
				return storeRuns(c, store, lookBack, 128)
			}),
		native.Record[*runs.StoreRun]("run", "Plain stores that cover adjacent bytes once each, and that can all move down to the last of them."),
		native.Field("run.bits", "How many bits it covers.", func(r *runs.StoreRun) int { return 8 * r.Size() }),
		native.Field("run.type", "The integer type of that width.", func(r *runs.StoreRun) *ir.Type { return ir.IntType(8 * r.Size()) }),
		native.Field("run.address", "The pointer to its lowest byte.", (*runs.StoreRun).Address),
		native.Field("run.offset", "The constant part of that address, in bytes.", (*runs.StoreRun).Offset),
		native.Field("run.align", "The alignment of that address.", (*runs.StoreRun).Align),
		native.Field("run.values", "What each store writes, by rising address.", values),
		native.Field("run.others", "Its stores other than the last.", others),
		native.Func1("run.straddles", "Whether it overlaps a better placed run of its width. Of five adjacent bytes, the upper four straddle and the lower four do not.",
			func(c *native.Context, r *runs.StoreRun) bool { return r.Straddles(c.Layout) }),
		native.Func1("run.metadata", "The source location and the metadata that hold for all its stores.",
			func(c *native.Context, r *runs.StoreRun) []ir.Attachment { return mergedMetadata(c, &r.Run) }),
		native.Func1("packed_constant(run)", "The one integer that writes the same bytes, in the module's byte order; undefined unless every store writes known bits.", packedConstant),
		native.Func1("stored_bits(v)", "The integer with the same bytes in memory as a constant of any first-class type; undefined if they are not known.", storedBits),
		native.Func1("common_source(run)", "The value of which the run stores consecutive bits; undefined if there is none, or if they lie in no order that has a name.", commonSource),
		native.Record[runs.Source]("source", "Consecutive bits of one integer, as a run stores them."),
		native.Field("source.value", "The integer, which may be wider than the run.", func(s runs.Source) *ir.Value { return s.Value }),
		native.Field("source.shift", "Its lowest bit that is stored.", func(s runs.Source) int { return s.Shift }),
		native.Field("source.order", `"native" as one store would write the bits, "reversed" by bytes, or "exchanged" by halves.`, func(s runs.Source) string { return string(s.Order) }),
	)
}

func storeRuns(c *native.Context, store *ir.Value, lookBack, maxBits int) []*runs.StoreRun {
	if store != c.Root { // a second search would overwrite the runs that the rule holds
		c.Because("store_runs takes only the root of the pattern")
		return nil
	}
	search := runs.Above(&c.Cache, store, lookBack, maxBits/8)
	if c.Explaining {
		for _, b := range search.Blocked {
			c.Because("%v cannot pass %v, which may touch the same bytes", native.Place{Value: b.Access}, native.Place{Value: b.By})
		}
		if search.Barrier != nil {
			c.Because("no store may pass %v: it may throw, not return, or be seen by another thread", native.Place{Value: search.Barrier})
		}
		if len(search.Runs) == 0 {
			c.Because("no plain store above can join %v", native.Place{Value: store})
		}
	}
	return search.Runs
}

func values(r *runs.StoreRun) []*ir.Value {
	list := make([]*ir.Value, len(r.Pieces))
	for i, p := range r.Pieces {
		list[i] = p.Value()
	}
	return list
}

func others(r *runs.StoreRun) []*ir.Value {
	list := make([]*ir.Value, 0, len(r.Pieces)-1)
	for _, p := range r.Pieces {
		if p.Access != r.Last {
			list = append(list, p.Access)
		}
	}
	return list
}

func packedConstant(c *native.Context, r *runs.StoreRun) ir.Int {
	packed, ok := r.Constant(c.Layout)
	if !ok {
		c.Because("not all of the %v write known bits", r)
		c.Undefined()
	}
	return packed
}

func storedBits(c *native.Context, v *ir.Value) ir.Int {
	bits, ok := runs.ConstantBits(c.Layout, v)
	if !ok {
		c.Undefined()
	}
	return bits
}

func commonSource(c *native.Context, r *runs.StoreRun) runs.Source {
	source, ok := r.Source(c.Layout)
	if !ok {
		c.Because("the %v are not consecutive bits of one value in native, reversed or exchanged order", r)
		c.Undefined()
	}
	return source
}
