package rule

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file finds the traits that every instruction has at which a variant can match.

func needsOf(v *Variant) Traits {
	root := v.Root()
	needs := flagTraits(root.Flags) | successorNeeds(v)
	if t := root.Type; t != nil && t.Form == FixedType && t.Type.IsPointer() {
		needs |= isPointer
	}
	for _, clause := range v.Body().Clauses {
		if e := clause.Expr(); e != nil {
			needs |= guardNeeds(e, root.Result, clause.Var == nil)
		}
	}
	operands := placedOperands(root)
	for i, o := range operands {
		needs |= literalNeeds(o)
		if a := o.Annotation; a != nil && (a.Form == BoolType || a.Form == FixedType && isBool(a.Type)) {
			needs |= hasBool
		}
		for k, other := range operands {
			if k != i && sameName(o, other) {
				needs |= twoOperandsAlike
			}
			if k != i && o.Def != nil {
				needs |= sharingNeeds(o.Def, other)
			}
		}
		if o.Def != nil {
			needs |= operandNeeds(o.Def)
		}
	}
	return needs
}

// placedOperands returns the written operands that must be among an instruction's first three.
func placedOperands(in *Instruction) []*Operand {
	if in.Any || in.Op == ir.OpPhi || in.Op == ir.OpSwitch { // Their entries match in any order.
		return nil
	}
	return in.Operands[:min(len(in.Operands)-in.NumBundled(), 3)]
}

func sameName(a, b *Operand) bool { return a.Form == Named && b.Form == Named && a.Var == b.Var }

func literalNeeds(o *Operand) Traits {
	if n, small := o.Int.Int64(); o.Form == Integer && small && -1 <= n && n <= 1 {
		return [...]Traits{hasOnes, hasZero, hasOne}[n+1]
	}
	return 0
}

func operandNeeds(in *Instruction) (needs Traits) {
	if in.Any || in.Op == ir.OpPhi {
		return 0
	}
	if in.Intrinsic != nil && in.Op == ir.OpCall {
		needs = hashed(in.Op, kindFact, intrinsicKind(in.Intrinsic))
	} else if in.Predicate != nil && in.Predicate.Form == FixedPredicate {
		needs = hashed(in.Op, kindFact, predicateKind(in.Predicate.Predicate))
	}
	for _, o := range placedOperands(in) {
		if op := opcodeOf(o); op != ir.OpInvalid {
			needs |= hashed(in.Op, operandFact, uint8(op))
		}
		needs |= innerNumberTraits(in.Op, literalNeeds(o))
	}
	return needs | innerFlagTraits(in.Op, in.Flags)
}

// sharingNeeds compares the operands of one of the root's operands with another of those.
func sharingNeeds(in *Instruction, other *Operand) (needs Traits) {
	for _, inner := range placedOperands(in) {
		if sameName(inner, other) {
			needs |= operandBelowOperand
		}
		if other.Def == nil {
			continue
		}
		for _, otherInner := range placedOperands(other.Def) {
			if sameName(inner, otherInner) {
				needs |= operandsShareOperand
			}
		}
	}
	return needs
}

func successorNeeds(v *Variant) (needs Traits) {
	root, enclosedCount := v.Root(), 0
	for _, label := range root.Labels {
		for _, b := range v.Blocks {
			if root.Op != ir.OpBr || b.Var != label.Block.Var || len(b.Lines) == 0 {
				continue
			}
			enclosed := !b.AnyPreds && len(b.Preds) == 1
			if enclosed {
				enclosedCount++
			}
			if end := b.Lines[len(b.Lines)-1]; !end.Any && end.Op.IsTerminator() && (end.Op != ir.OpBr || end.Rest == nil) {
				needs |= exitTraits(end.Op, len(end.Operands), enclosed, len(b.Lines) == 1 && b.Rest == nil && !b.Open)
			}
		}
	}
	if enclosedCount == 2 {
		needs |= hashed(ir.OpBr, bothOnlyPredecessorFact, 0)
	}
	return needs
}

// guardNeeds returns the traits that the root has if e is defined and, with mustHold, true.
func guardNeeds(e *Expr, root *Var, mustHold bool) Traits {
	switch {
	case e.Op == And && mustHold:
		return guardNeeds(e.Args[0], root, true) | guardNeeds(e.Args[1], root, true)
	case e.Op == Call && len(e.Args) > 0 && e.Args[0].Op == Variable && e.Args[0].Var == root && (mustHold || e.Kind != native.Bool):
		return Traits(e.Entry.Implied)
	}
	return 0
}
