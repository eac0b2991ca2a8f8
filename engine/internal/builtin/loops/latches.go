package loops

// This file holds what a rule needs to change how a loop's trips end.

import (
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func latchEntries() []*native.Entry {
	return []*native.Entry{
		native.Field("loop.latches", "The blocks that end a trip, once for each edge back to the header.", (*loops.Loop).Latches),
		native.Field("loop.latch", "The source of the only edge back to the header; undefined if there are several.", (*loops.Loop).Latch),
		native.Action1("join_latches LOOP", "Sends every back edge through one new block, which takes their !llvm.loop. They must agree on it.",
			func(_ *native.Context, l *loops.Loop) { l.JoinLatches() }).
			Requires(native.Field("can_join_latches(loop)", "", (*loops.Loop).CanJoinLatches)),
		native.Field("instructions(block)", "What it holds, but for its phis, debug records and terminator.", instructions),
		native.Func1("can_copy(block)", "A second copy of it may exist: it holds no convergent or noduplicate call, alloca, exception pad, or token that is used elsewhere.",
			func(_ *native.Context, b *ir.Block) bool { return b.CanClone(b.Terminator()) }),
	}
}

func instructions(b *ir.Block) (all []*ir.Value) {
	for v := range b.Instructions() {
		if v.Op != ir.OpPhi && v.Op != ir.OpDebug && !v.Op.IsTerminator() {
			all = append(all, v)
		}
	}
	return all
}
