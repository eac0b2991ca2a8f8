// Package loops declares the guard functions that ask about loops, and the actions that move work out of them.
package loops

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/engine/internal/builtin/memory"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the guard functions and actions of this package.
func Entries() []*native.Entry {
	return native.Topic("Loops", slices.Concat(shapeEntries(), latchEntries(), accessEntries(), moveEntries(), cellEntries())...)
}

func shapeEntries() []*native.Entry {
	return []*native.Entry{
		native.Record[*loops.Loop]("loop", "A natural loop. A cycle with two entries is not one."),
		native.Field("loop.header", "The block where each trip starts.", func(l *loops.Loop) *ir.Block { return l.Header }),
		native.Field("loop.parent", "The loop around it; undefined for an outermost one.", func(l *loops.Loop) *loops.Loop { return l.Parent }),
		native.Field("loop.depth", "1 for an outermost loop.", func(l *loops.Loop) int { return l.Depth() }),
		native.Field("loop.exit_edges", "How many edges leave it.", func(l *loops.Loop) int { return l.ExitEdges() }),
		native.Func2("loop.has(property)", "Its !llvm.loop metadata lists that property, such as \"llvm.licm.disable\".",
			func(_ *native.Context, l *loops.Loop, property string) bool { return l.Has(property) }),
		native.Func0("has_loops()", "The function has a loop.", func(c *native.Context) bool { return !loops.Of(&c.Cache).Empty() }),
		native.Func0("is_coroutine()", "The function is a coroutine that has yet to be split.",
			func(c *native.Context) bool { return c.Func.Attrs().Has(ir.AttrPresplitCoroutine) }),
		native.Func1("loop_of(v)", "The innermost loop that instruction v is in.",
			func(c *native.Context, v *ir.Value) *loops.Loop { return loops.Of(&c.Cache).Innermost(v.Block) }),
		native.Func1("loops_around(v)", "The loops that instruction v is in, the outermost first. One with 32 levels of loops within it is left out.",
			func(c *native.Context, v *ir.Value) []*loops.Loop { return loops.Of(&c.Cache).Around(v.Block) }),
		native.Func2("is_inside(v, loop)", "v is an instruction in the loop.",
			func(_ *native.Context, v *ir.Value, l *loops.Loop) bool { return l.Contains(v.Block) }),
		native.Func2("is_inside(state, loop)", "That version of memory is made in the loop.", stateInside),
		native.Func2("is_invariant(v, loop)", "v is computed outside the loop.", invariant),
		native.Func2("has_invariant_operands(v, loop)", "Every operand of v is computed outside the loop.", operandsInvariant),
		native.Func2("is_only_used_after(v, loop)", "v has uses, and none is in the loop.", onlyUsedAfter),
		native.Func2("must_execute(v, loop)", "Instruction v is sure to run on the first trip, once the loop is entered.", mustExecute),
		native.Func2("runs_first(v, loop)", "Instruction v is in the header, and nothing before it there writes memory or may stop.", runsFirst),
		native.Func2("precedes_every_exit(v, loop)", "No edge leaves the loop before instruction v has run.",
			func(_ *native.Context, v *ir.Value, l *loops.Loop) bool { return l.PrecedesEveryExit(v) }),
		native.Func1("may_stop(loop)", "Something in the loop may throw out of the function, end the program or never finish.", mayStop),
	}
}

func accessEntries() []*native.Entry {
	list := func(access ir.Access) func(*native.Context, *loops.Loop, int) []*ir.Value {
		return func(c *native.Context, l *loops.Loop, limit int) []*ir.Value { return accessesIn(c, l, access, limit) }
	}
	may := func(access ir.Access) func(*native.Context, *ir.Value, *ir.Value, *loops.Loop) bool {
		return func(c *native.Context, other, v *ir.Value, l *loops.Loop) bool {
			oracle := alias.Of(&c.Cache).Across(l)
			subject := oracle.SubjectOf(v)
			return oracle.May(access, other, &subject) && memory.Blame(c, access, other)
		}
	}
	return []*native.Entry{
		native.Func2("reads_in(loop, limit)", "The instructions in the loop that may read memory. Undefined if there are more than limit.", list(alias.Reads)),
		native.Func2("writes_in(loop, limit)", "The instructions in the loop that may write memory. Undefined if there are more than limit.", list(alias.Writes)),
		native.Func3("writes_after(v, loop, limit)", "The writes that can run after the last run of v and before an exit that v dominates. Undefined past limit writes and edges.", writesAfter),
		native.Func3("may_read(r, v, loop)", "On some trip, r may read memory that v touches on the same or another trip.", may(alias.Reads)),
		native.Func3("may_write(w, v, loop)", "On some trip, w may write memory that v touches on the same or another trip.", may(alias.Writes)),
	}
}

func stateInside(c *native.Context, s memssa.Clobber, l *loops.Loop) bool {
	if !l.Contains(s.Block) {
		return false
	}
	if s.Culprit != nil {
		memory.Blame(c, alias.Writes, s.Culprit)
	} else {
		c.Because("the walk reached its limit")
	}
	return true
}

func invariant(c *native.Context, v *ir.Value, l *loops.Loop) bool {
	return !l.Contains(v.Block) || c.Because("%s is computed in %s", native.Ref{Value: v}, l)
}

func operandsInvariant(c *native.Context, v *ir.Value, l *loops.Loop) bool {
	for i := range v.NumOperands() {
		if !invariant(c, v.Operand(i), l) {
			return false
		}
	}
	return true
}

func onlyUsedAfter(c *native.Context, v *ir.Value, l *loops.Loop) bool {
	for use := range v.Uses() {
		if l.Contains(use.User.Block) {
			return c.Because("%s uses it in %s", native.Place{Value: use.User}, l)
		}
	}
	return v.NumUses() > 0
}

func mustExecute(c *native.Context, v *ir.Value, l *loops.Loop) bool {
	return l.MustExecute(v) || c.Because("%s is only sure to get as far as %s", l, native.Place{Value: l.Frontier()})
}

func runsFirst(c *native.Context, v *ir.Value, l *loops.Loop) bool {
	if v.Block != l.Header {
		return false
	}
	for earlier := v.Prev(); earlier != nil; earlier = earlier.Prev() {
		if earlier.HasSideEffects() {
			return c.Because("%s comes first", native.Place{Value: earlier})
		}
	}
	return true
}

func mayStop(c *native.Context, l *loops.Loop) bool {
	stopper := l.Stopper()
	if stopper != nil {
		c.Because("%s may throw or not return", native.Place{Value: stopper})
	}
	return stopper != nil
}

func accessesIn(c *native.Context, l *loops.Loop, access ir.Access, limit int) []*ir.Value {
	accesses, listed := l.Accesses(access, limit)
	if !listed {
		c.Because("%s has more accesses than the limit", l)
		c.Undefined()
	}
	return accesses
}

func writesAfter(c *native.Context, v *ir.Value, l *loops.Loop, limit int) (writes []*ir.Value) {
	if !l.Contains(v.Block) || len(l.Exiting()) > limit {
		c.Undefined()
		return nil
	}
	var ends []*ir.Value
	for _, b := range l.Exiting() {
		if c.Dom().BlockDominates(v.Block, b) {
			ends = append(ends, b.Terminator())
		}
	}
	collect := func(write *ir.Value) bool {
		writes = append(writes, write)
		return true
	}
	if !memssa.Of(&c.Cache).EveryWrite(v, ends, limit, collect) {
		c.Because("the walk reached its limit")
		c.Undefined()
	}
	return writes
}
