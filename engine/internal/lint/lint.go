// Package lint finds rules that load, but are probably not what their author meant.
package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// Warnings returns a warning for each rule that never fires or that may read memory too late.
func Warnings(set *rule.Set) (warnings []*diag.Error) {
	shadowedBy := shadowed(set)
	for _, r := range set.Rules {
		if names := shadowedBy[r]; names != nil {
			warnings = append(warnings, r.At.Errorf("warning: %s never fires: it is shadowed by the earlier %s", r.Name, strings.Join(names, " and ")))
		}
		for _, v := range r.Variants() {
			if warning := lateAccess(v); warning != nil {
				warnings = append(warnings, warning)
				break
			}
		}
	}
	return warnings
}

// lateAccess warns if the replacement, which goes where the root is, does anew an access
// that the pattern matched further up, and no guard asks what lies between the two.
func lateAccess(v *rule.Variant) *diag.Error {
	body := v.Body()
	if slices.ContainsFunc(body.Clauses, func(c *rule.Clause) bool { return c.Match == nil && asksAboutMemory(c.Expr()) }) {
		return nil
	}
	for _, step := range body.Steps {
		made := step.Instruction
		if made == nil || !mayAccessMemory(made) {
			continue
		}
		for _, matched := range v.Pattern[:len(v.Pattern)-1] {
			// In a block that is written whole, the pattern shows what lies between.
			if mayAccessMemory(matched) && !isInWholeBlock(v, matched) && sharesOperand(made, matched) {
				return step.At.Errorf("warning: this %s runs at the root, and memory may have changed since the %s %s; "+
					"ask in a guard, as in `when none(effects_between(%[3]s, %s, 32), writes_memory(#))`",
					made.Op, matched.Op, matched.Result.Name, cmp.Or(v.Root().Result.Name, "%root"))
			}
		}
	}
	return nil
}

func isInWholeBlock(v *rule.Variant, in *rule.Instruction) bool {
	return slices.ContainsFunc(v.Blocks, func(b *rule.Block) bool { return b.Var == in.In && !b.Open })
}

func mayAccessMemory(in *rule.Instruction) bool {
	if in.Op.IsCall() {
		return in.Intrinsic == nil && !in.CallsFamily() || in.Intrinsic != nil && (in.Intrinsic.Memory.Args != ir.NoAccess || in.Intrinsic.Memory.Other != ir.NoAccess)
	}
	return in.Op == ir.OpLoad || in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg
}

// sharesOperand reports whether a new instruction may be given what a matched one was. What is computed may be anything.
func sharesOperand(made, matched *rule.Instruction) bool {
	return made.Op == ir.OpLoad || made.Rest != nil || slices.ContainsFunc(made.Operands, func(o *rule.Operand) bool {
		return o.Form == rule.Computed || slices.ContainsFunc(matched.Operands, func(m *rule.Operand) bool {
			return m.Form == o.Form && (m.Var != nil && m.Var == o.Var || m.Form == rule.Global && m.Name == o.Name)
		})
	})
}

// memoryQuestions are the guard functions that look at what happens between two instructions.
var memoryQuestions = []string{"is_unchanged_since", "effects_between", "clobber", "reads_constant_memory", "writes_in", "writes_after"}

func asksAboutMemory(e *rule.Expr) bool {
	return e.Entry != nil && (slices.Contains(memoryQuestions, e.Entry.Name) || e.Entry.Topic == "Extensions") || slices.ContainsFunc(e.Args, asksAboutMemory)
}
