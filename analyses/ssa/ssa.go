// Package ssa puts one variable into SSA form, given where it is written and where it is read.
//
// It walks back from the reads to find the blocks where the variable is live, and joins those
// blocks into a graph whose root leads to each distinct value written. A block needs a phi
// exactly when nothing but the root dominates it there. So the phis are minimal and pruned, in
// irreducible code too, and the cost follows the live range rather than the function.
package ssa

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// A Def says that the variable holds Value just after the instruction At.
type Def struct{ At, Value *ir.Value }

// ReplaceLoads replaces each of loads, which are all of one type, by what the variable holds at
// that place, and erases it. Before any definition the variable is undef. A definition's value
// may be one of the loads. It reorders both lists, and returns the phis that it added, in a list
// that lasts until the next call.
func ReplaceLoads(c *analyses.Cache, name string, loads []*ir.Value, defs []Def) []*ir.Value {
	if len(loads) == 0 {
		return nil
	}
	slices.SortFunc(loads, programOrder)
	if len(defs) == 1 && answersAll(c, defs[0], loads) {
		for _, load := range loads {
			load.ReplaceAllUsesWith(defs[0].Value)
		}
		for _, load := range loads {
			load.Erase()
		}
		return nil
	}
	b := builders.Get(c)
	b.start(c.Func, loads[0].Type, loads)
	slices.SortFunc(defs, func(x, y Def) int { return programOrder(x.At, y.At) })
	if b.answerWithinBlocks(defs) {
		b.answerAcrossBlocks(c, name, defs)
	}
	for i, load := range loads {
		load.ReplaceAllUsesWith(b.final(i))
	}
	for _, load := range loads {
		load.Erase()
	}
	return b.withoutTrivialPhis()
}

// answersAll reports whether a definition in the entry block comes before all the loads, as a parameter's does.
func answersAll(c *analyses.Cache, def Def, loads []*ir.Value) bool {
	return def.At.Block == c.Func.Entry() && !slices.ContainsFunc(loads, func(load *ir.Value) bool {
		return load == def.Value || load.Block == def.At.Block && !def.At.Before(load)
	})
}

var builders = analyses.NewKey(analyses.UntilPassEnd, func(_ *analyses.Cache, stale *builder) *builder {
	if stale == nil {
		return new(builder)
	}
	return stale
})

// A builder is one worker's scratch space.
type builder struct {
	fn      *ir.Function
	typ     *ir.Type
	loads   []*ir.Value
	answers []*ir.Value // for each load; it may be another load
	phis    []*ir.Value

	round  uint64
	blocks []blockState // by block ID
	uses   []*ir.Use
	index  []int32 // by value ID: a place in loads, to be checked there
	region region
}

// A blockState is valid only in the round that it names.
type blockState struct {
	round  uint64
	last   *ir.Value // the last value that the block writes, or nil
	live   int32     // one more than its place in region.blocks, or 0
	isJoin bool      // different writes may meet here; set by findLandmarks
}

func (b *builder) start(f *ir.Function, t *ir.Type, loads []*ir.Value) {
	b.fn, b.typ, b.loads, b.phis = f, t, loads, b.phis[:0]
	b.region.reset()
	b.round++
	b.answers = zeroed(b.answers, len(loads))
	b.blocks = atLeast(b.blocks, len(f.Blocks))
	b.index = atLeast(b.index, f.NumValues())
}

func (b *builder) state(block *ir.Block) *blockState {
	s := &b.blocks[block.ID]
	if s.round != b.round {
		*s = blockState{round: b.round}
	}
	return s
}

func programOrder(x, y *ir.Value) int {
	switch {
	case x.Block != y.Block:
		return int(x.Block.ID - y.Block.ID)
	case x.Before(y):
		return -1
	case x == y:
		return 0
	}
	return 1
}

// answerWithinBlocks answers each load that follows a definition in its own block.
// It reports whether any load is left.
func (b *builder) answerWithinBlocks(defs []Def) (left bool) {
	for _, def := range defs {
		b.state(def.At.Block).last = def.Value
	}
	passed := 0
	for i, load := range b.loads {
		b.index[load.ID] = int32(i)
		for passed < len(defs) && programOrder(defs[passed].At, load) < 0 {
			passed++
		}
		if passed > 0 && defs[passed-1].At.Block == load.Block {
			b.answers[i] = defs[passed-1].Value
		} else {
			left = true
		}
	}
	return left
}

func (b *builder) answerAcrossBlocks(c *analyses.Cache, name string, defs []Def) {
	if b.oneBlockAnswersAll(c, defs) {
		for i := range b.answers {
			b.answers[i] = cmp.Or(b.answers[i], defs[len(defs)-1].Value)
		}
		return
	}
	b.findRegion(c, defs)
	b.placePhis(name, len(b.region.blocks))
	for i, load := range b.loads {
		if b.answers[i] == nil {
			b.answers[i] = b.onEntry(load.Block)
		}
	}
}

// oneBlockAnswersAll spares the walk in the common case of a variable that is set once, so that
// many such variables may be live across many blocks.
func (b *builder) oneBlockAnswersAll(c *analyses.Cache, defs []Def) bool {
	if len(defs) == 0 || defs[0].At.Block != defs[len(defs)-1].At.Block {
		return false
	}
	home := defs[0].At.Block
	for i, load := range b.loads {
		if b.answers[i] == nil && (load.Block == home || home != b.fn.Entry() && !c.Dom().BlockDominates(home, load.Block)) {
			return false
		}
	}
	return true
}

// loadIndex returns the place of v among the loads, or -1.
func (b *builder) loadIndex(v *ir.Value) int {
	if v.Block == nil || int(v.ID) >= len(b.index) {
		return -1
	}
	if i := int(b.index[v.ID]); i < len(b.loads) && b.loads[i] == v {
		return i
	}
	return -1
}

// final follows the answer of load i through other loads. Only unreachable code has cycles.
func (b *builder) final(i int) *ir.Value {
	value := b.answers[i]
	for steps := 0; b.loadIndex(value) >= 0; steps++ {
		if value = b.answers[b.loadIndex(value)]; steps > len(b.loads) {
			value = ir.Poison(value.Type)
		}
	}
	for i >= 0 {
		next := b.loadIndex(b.answers[i])
		b.answers[i], i = value, next
	}
	return value
}

// withoutTrivialPhis removes the phis that merge one value with itself. They arise when the
// variable is assigned what was read from it.
func (b *builder) withoutTrivialPhis() []*ir.Value {
	return slices.DeleteFunc(b.phis, func(phi *ir.Value) bool {
		var only *ir.Value
		for i := range phi.NumOperands() {
			if v := phi.Operand(i); v != phi {
				if only != nil && !ir.Same(v, only) {
					return false
				}
				only = v
			}
		}
		phi.ReplaceAllUsesWith(cmp.Or(only, ir.Poison(phi.Type)))
		phi.Erase()
		return true
	})
}

func atLeast[T any](list []T, n int) []T {
	if len(list) >= n {
		return list
	}
	list = slices.Grow(list, n-len(list))
	return list[:cap(list)]
}

func zeroed[T any](list []T, n int) []T {
	list = slices.Grow(list[:0], n)[:n]
	clear(list)
	return list
}
