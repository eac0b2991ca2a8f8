package stores

// This file declares the guard functions and actions of load merging.

import (
	"github.com/rewrite/rewrite/analyses/runs"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func loadEntries() []*native.Entry {
	return native.Topic("Load runs",
		native.Func3("load_runs(root, look_back, max_bits)",
			"The runs of up to max_bits, at most 512, among the loads in the tree of or, add or xor that has this root: the widest first, then the best aligned. A load passes at most look_back memory accesses.",
			loadRuns),
		native.Record[*runs.LoadRun]("load_run", "Plain loads of adjacent bytes that make up consecutive bits of an expression, and that can all move down to the last of them."),
		native.Field("load_run.bits", "How many bits it covers.", func(r *runs.LoadRun) int { return 8 * r.Size() }),
		native.Field("load_run.type", "The integer type of that width.", func(r *runs.LoadRun) *ir.Type { return ir.IntType(8 * r.Size()) }),
		native.Field("load_run.address", "The pointer to its lowest byte.", (*runs.LoadRun).Address),
		native.Field("load_run.align", "The alignment of that address.", (*runs.LoadRun).Align),
		native.Field("load_run.loads", "Its loads, by rising address.", loads),
		native.Field("load_run.last", "The load that comes last in the code.", func(r *runs.LoadRun) *ir.Value { return r.Last }),
		native.Field("load_run.order", `"native" as one load would read the bits, "reversed" by bytes, or "exchanged" by halves.`, func(r *runs.LoadRun) string { return string(r.Order) }),
		native.Field("load_run.shift", "The lowest bit of the expression that it supplies.", func(r *runs.LoadRun) int { return r.Shift }),
		native.Field("load_run.signed", "Whether its highest bit is copied to all the bits above it.", func(r *runs.LoadRun) bool { return r.Signed }),
		native.Func1("load_run.metadata", "The source location and the metadata that hold for all its loads.",
			func(c *native.Context, r *runs.LoadRun) []ir.Attachment { return mergedMetadata(c, &r.Run) }),
		native.Maker(native.Func2("rejoin VALUE for LOAD_RUN", "The root's expression with a value of its type in place of the run's shifted loads. It is the value itself if the root joins nothing else, or has another type.",
			func(c *native.Context, whole *ir.Value, r *runs.LoadRun) *ir.Value { return r.Rejoin(c.Build, whole) })),
		native.Action2("hoist VALUE to INSTRUCTION", "Move a load up to just before an instruction that dominates it. It stays if its address is not available there. Whether memory allows the move is for the guard to say.", hoist),
	)
}

func loadRuns(c *native.Context, root *ir.Value, lookBack, maxBits int) []*runs.LoadRun {
	if root != c.Root { // a second search would overwrite the runs that the rule holds
		c.Because("load_runs takes only the root of the pattern")
		return nil
	}
	search := runs.JoinedBy(&c.Cache, root, lookBack, maxBits/8)
	if c.Explaining {
		for _, b := range search.Blocked {
			if b.By == nil {
				c.Because("%v would have to pass more than %d memory accesses", native.Place{Value: b.Access}, lookBack)
			} else {
				c.Because("%v cannot pass %v, after which its bytes may differ", native.Place{Value: b.Access}, native.Place{Value: b.By})
			}
		}
		if len(search.Runs) == 0 && len(search.Blocked) == 0 {
			c.Because("%v is not the root of a tree that joins adjacent plain loads in native, reversed or exchanged order", native.Place{Value: root})
		}
	}
	return search.Runs
}

func loads(r *runs.LoadRun) []*ir.Value {
	list := make([]*ir.Value, len(r.Pieces))
	for i, p := range r.Pieces {
		list[i] = p.Access
	}
	return list
}

func hoist(c *native.Context, load, to *ir.Value) {
	if load.Op != ir.OpLoad || to.Block == nil || to.Op == ir.OpPhi || to.Op.IsPad() {
		return
	}
	if dom := c.Dom(); dom.Dominates(to, load) && dom.Dominates(load.Operand(0), to) {
		load.MoveBefore(to)
	}
}
