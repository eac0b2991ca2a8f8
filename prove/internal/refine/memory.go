package refine

// This file says what may happen to memory between the lines of a pattern.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

func (e *encoder) usesMemory() bool {
	return slices.ContainsFunc(e.lines, e.touchesMemory) || e.usesBytes
}

func (t *typing) touchesMemory(line *rule.Instruction) bool {
	if f := t.meaningOf(line); f != nil && t.libraryFunction(line) == nil {
		return slices.ContainsFunc(slices.Collect(f.Instructions()), func(v *ir.Value) bool { return v.MemoryAccess() != ir.NoAccess })
	}
	return line.Op == ir.OpLoad || line.Op == ir.OpStore || line.Op == ir.OpAlloca || isUnknownCall(line) || line.Intrinsic != nil && !line.Intrinsic.Speculatable && line.Intrinsic.Memory.Any() != ir.NoAccess
}

// clobber runs any code at all, which can reach what a run gives it.
func (e *encoder) clobber(given func(*symbolic.Machine) *symbolic.Value) {
	for _, m := range []*symbolic.Machine{e.Target, e.Source} {
		m.Clobber(given(m))
	}
}

// outliveRoot lets later code read the pattern's slots, which would otherwise end with the root as with a function.
func (e *encoder) outliveRoot() {
	if slices.ContainsFunc(e.lines[:len(e.lines)-1], func(line *rule.Instruction) bool { return line.Op == ir.OpAlloca }) {
		e.clobber(func(*symbolic.Machine) *symbolic.Value { return &symbolic.Value{} })
	}
}

// access runs an inner line that touches memory and then, unless the guard rules that out, any code at all.
func (e *encoder) access(v *value) {
	run := func(m *symbolic.Machine) *symbolic.Value {
		if m == e.Target && e.isErased(v) && !e.isOverwritten(v) {
			return &symbolic.Value{}
		}
		return m.Again(v.on(m))
	}
	if e.decisions[adjacentQuestion(v)] == 0 {
		e.clobber(run)
		return
	}
	run(e.Target)
	run(e.Source)
}

func adjacentQuestion(v *value) string { return "is the next effect adjacent to " + v.inst.At.String() }

// adjacent returns whether nothing has an effect between two values. That is put to use
// if the first is a load or a store, and the second is the root or the pattern's next access.
func (a *application) adjacent(first, second *value) *term.Term {
	if at := slices.Index(a.lines, first.inst); at >= 0 && len(a.blocks) < 2 && (first.inst.Op == ir.OpLoad || first.inst.Op == ir.OpStore) {
		later := a.lines[at+1:]
		next := slices.IndexFunc(later, func(line *rule.Instruction) bool { return a.touchesMemory(line) || line == a.root.inst })
		if next >= 0 && later[next] == second.inst {
			return a.Truth(a.decide(adjacentQuestion(first), 2) == 1)
		}
	}
	return a.answer(a.definition.body, term.Bool)
}

func (e *encoder) isErased(v *value) bool { return slices.Contains(e.erased, e.origin[v.inst]) }

// isOverwritten reports whether the root stays, and covers a store before anything can read it.
// The target may then as well make that store, which spares the solver a comparison of two memories.
func (e *encoder) isOverwritten(store *value) bool {
	root := e.lines[len(e.lines)-1]
	next := slices.IndexFunc(e.lines[slices.Index(e.lines, store.inst)+1:], e.touchesMemory) + slices.Index(e.lines, store.inst) + 1
	if e.decisions[adjacentQuestion(store)] == 0 || e.lines[next] != root || root.Op != ir.OpStore || e.body.Result != nil || len(e.body.Steps) != 1 {
		return false
	}
	size := func(line *rule.Instruction) int64 { return e.Layout.StoreSize(e.matchedType(line.Operands[0].Class)) }
	address := root.Operands[1]
	return address.Form == rule.Named && address.Var == store.inst.Operands[1].Var && size(store.inst) <= size(root)
}

// erasedStore returns the store of the pattern that an action erases. No other action is covered.
func erasedStore(variant *rule.Variant, step *rule.Step) *rule.Instruction {
	at := -1
	if step.Action.Name == "erase" && step.When == nil && len(variant.Blocks) < 2 {
		at = slices.IndexFunc(variant.Pattern, func(line *rule.Instruction) bool {
			return line.Result == step.Arguments[0].Var && line.Op == ir.OpStore && !line.Any
		})
	}
	if at < 0 {
		notCovered("the action %s is Go code", step.Action.Name)
	}
	for _, line := range variant.Pattern[at : len(variant.Pattern)-1] {
		if line.Op == ir.OpLoad || line.Op == ir.OpCall && (line.Intrinsic == nil || line.Intrinsic.Memory.Any() != ir.NoAccess) {
			notCovered("it erases a store that a later line may read, and that line may have other users")
		}
	}
	return variant.Pattern[at]
}
