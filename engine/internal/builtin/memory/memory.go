// Package memory declares the guard functions that ask alias analysis and memory SSA, and
// those of common subexpression elimination.
package memory

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the guard functions and actions of this package.
func Entries() []*native.Entry {
	return slices.Concat(native.Topic("Memory",
		native.Func2("may_write(w, v)", "Instruction w, running after v and before v runs again, may write memory that v touches.",
			mayWrite),
		native.Func2("may_read(r, v)", "Instruction r, running after v and before v runs again, may read what v left in memory.",
			mayRead),
		native.Func1("may_stop(v)", "Instruction v may throw out of the function, end the program or never finish.",
			func(_ *native.Context, v *ir.Value) bool { return loops.MayStop(v) }),
		native.Func1("reads_constant_memory(v)", "v is a plain load of memory that nothing may change: a constant, a read-only noalias argument, or one with !invariant.load.",
			readsConstantMemory),
		native.Func1("dies_on_unwind(v)", "Nothing can read what the load or store v touches once an exception has left the function.",
			diesOnUnwind),
		native.Func2("same_alias_tags(a, b)", "The two instructions have the same !tbaa, !alias.scope and !noalias.",
			func(_ *native.Context, a, b *ir.Value) bool { return alias.TagsOf(a) == alias.TagsOf(b) }),
		native.Func1("is_speculatable(v)", "Instruction v may run where it did not before: it cannot trap and has no effect.", speculatable).Means("(is_speculatable v)"),

		native.Record[memssa.Clobber]("memory_state", "A version of memory: what one write left, a merge of paths, or memory on entry."),
		native.Field("memory_state.write", "The instruction that made it; undefined for a merge and for the entry.",
			func(s memssa.Clobber) *ir.Value { return s.Write }),
		native.Field("memory_state.block", "The block that it is made in.", func(s memssa.Clobber) *ir.Block { return s.Block }),
		native.Func2("clobber(v, limit)", "The earliest dominating state since which no path, round loops too, writes what v touches. It looks at up to limit writes and edges.",
			clobber),
		native.Func3("is_unchanged_since(v, earlier, limit)", "earlier dominates v, and nothing between them writes what v touches. False past limit writes and edges.",
			unchangedSince),
		native.Func3("effects_between(a, b, limit)", "The instructions after a and before b that access memory or may stop. Undefined unless b follows a in its block, within limit instructions.",
			effectsBetween),
		native.Func2("has_no_effect_between(a, b)", "b follows a in its block, within 64 instructions, and nothing between them accesses memory or may stop.",
			func(c *native.Context, a, b *ir.Value) bool {
				effects, near := effectsWithin(a, b, 64)
				return near && effects == nil
			}).Means("(adjacent a b)"),
	), native.Topic("Memory", nearbyEntries()...), pointerEntries(), objectEntries(), constantEntries(), reuseEntries())
}

// placed makes the expression undefined unless v is an instruction that can run.
func placed(c *native.Context, v *ir.Value) bool {
	if v.Block == nil || !c.Dom().Reachable(v.Block) {
		c.Undefined()
	}
	return !c.Failed
}

func mayWrite(c *native.Context, w, v *ir.Value) bool {
	if !placed(c, v) {
		return false
	}
	oracle := alias.Of(&c.Cache).After(c.Dom(), v.Block)
	subject := oracle.SubjectOf(v)
	return oracle.May(alias.Writes, w, &subject) && Blame(c, alias.Writes, w)
}

func mayRead(c *native.Context, r, v *ir.Value) bool {
	if !placed(c, v) {
		return false
	}
	oracle := alias.Of(&c.Cache).After(c.Dom(), v.Block)
	subject := oracle.SubjectOf(v)
	return oracle.MayObserve(r, &subject) && Blame(c, alias.Reads, r)
}

// Blame explains that v may access the memory in question, and returns true.
func Blame(c *native.Context, access ir.Access, v *ir.Value) bool {
	verb := "write"
	if access == alias.Reads {
		verb = "read"
	}
	switch {
	case !c.Explaining:
	case alias.MaySynchronize(v) && v.Op.IsCall() && v.CallMemory().Other&access == 0:
		c.Because("%s is not nosync, so it or another thread may %s that memory", native.Place{Value: v}, verb)
	default:
		c.Because("%s may %s that memory", native.Place{Value: v}, verb)
	}
	return true
}

func readsConstantMemory(_ *native.Context, v *ir.Value) bool {
	if v.Op != ir.OpLoad || !v.IsSimpleAccess() {
		return false
	}
	return !v.Metadata("invariant.load").IsNone() || alias.IsConstant(v.Operand(0))
}

func diesOnUnwind(c *native.Context, v *ir.Value) bool {
	ptr, _ := alias.Accessed(v)
	if ptr == nil {
		return false
	}
	oracle := alias.Of(&c.Cache)
	loc := oracle.LocationOf(v)
	return oracle.DiesOnUnwind(&loc)
}

func speculatable(c *native.Context, v *ir.Value) bool {
	if deref.Speculatable(&c.Cache, v) {
		return true
	}
	if v.Op == ir.OpLoad {
		return c.Because("%s is not known to be readable and aligned", native.Ref{Value: v.Operand(0)})
	}
	return c.Because("%s may trap or have an effect", native.Ref{Value: v})
}

func clobber(c *native.Context, v *ir.Value, limit int) memssa.Clobber {
	if !placed(c, v) {
		return memssa.Clobber{}
	}
	return memssa.Of(&c.Cache).Clobber(v, limit)
}

func unchangedSince(c *native.Context, v, earlier *ir.Value, limit int) bool {
	if !placed(c, v) || !placed(c, earlier) || !c.Dom().Dominates(earlier, v) {
		return false
	}
	unchanged, culprit := memssa.Of(&c.Cache).Unchanged(earlier, v, limit)
	if culprit != nil {
		Blame(c, alias.Writes, culprit)
	} else if !unchanged {
		c.Because("the walk reached its limit")
	}
	return unchanged
}

func effectsBetween(c *native.Context, a, b *ir.Value, limit int) []*ir.Value {
	effects, near := effectsWithin(a, b, limit)
	if !near {
		c.Undefined()
	}
	return effects
}

func effectsWithin(a, b *ir.Value, limit int) (effects []*ir.Value, near bool) {
	if a.Block == nil || a.Block != b.Block || !a.Before(b) {
		return nil, false
	}
	for v := a.Next(); v != b; v = v.Next() {
		if v.Op == ir.OpDebug {
			continue
		}
		if limit--; limit < 0 {
			return nil, false
		}
		if alias.AccessOf(v) != ir.NoAccess || loops.MayStop(v) {
			effects = append(effects, v)
		}
	}
	return effects, true
}
