package rule

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file finds the traits that every instruction has at which a variant can match.

// Needs are the bits that an instruction must have.
type Needs struct {
	Traits     Traits
	Neighbours Neighbours
}

func needsOf(v *Variant) Needs {
	root := v.Root()
	own, near := flagTraits(root.Flags)|when(root.Atomic, isAtomic), successorNeeds(v)
	if t := root.Type; t != nil && t.Form == FixedType && t.Type.IsPointer() {
		own |= Traits(native.Pointer)
	}
	if root.Op == ir.OpBr && len(root.Labels) == 2 && sameName(root.Labels[0].Block, root.Labels[1].Block) {
		own |= twoTargetsAlike
	}
	own |= Traits(impliedBy(v, root.Result)&^(native.IsConstant|native.UsedElsewhere)) | surroundingsNeeded(v)
	if p := root.Predicate; p != nil && p.Form == Named {
		own |= Traits(impliedBy(v, p.Var))
	}
	operands := placedOperands(root)
	for i, o := range operands {
		own |= literalNeeds(o)
		if a := o.Annotation; a != nil {
			own |= when(a.Form == BoolType || a.Form == FixedType && isBool(a.Type), hasBool) | when(a.Form == FixedType && a.Type.IsPointer(), hasPointer)
		}
		if o.Form == Named && o.Var.Kind == native.Value {
			implied := impliedBy(v, o.Var)
			own |= when(implied&native.Pointer != 0, hasPointer) | when(implied&native.Vector != 0, hasVector) | Traits(implied&native.UsedElsewhere) |
				when(implied&native.IsConstant != 0 && i == 0 && !root.Commutes(), startsWithConstant)
		}
		for k, other := range operands {
			own |= when(k != i && sameName(o, other), twoOperandsAlike)
			if k != i && o.Def != nil {
				near |= sharingNeeds(o.Def, other)
			}
		}
		if o.Def != nil {
			own, near = own|when(!o.Def.Any && o.Def.Op == ir.OpCall, hasCall), near|operandNeeds(o.Def)
		}
	}
	return Needs{own, near}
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

func operandNeeds(in *Instruction) (needs Neighbours) {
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
func sharingNeeds(in *Instruction, other *Operand) (needs Neighbours) {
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

func successorNeeds(v *Variant) (needs Neighbours) {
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

// impliedBy returns the traits that the value in x has if the variant's clauses hold.
func impliedBy(v *Variant, x *Var) (traits native.Trait) {
	for _, clause := range v.Body().Clauses {
		if clause.mustHold() {
			traits |= implied(clause.Expr(), x, true)
		}
	}
	return traits
}

// mustHold reports whether the clause has an expression that must be neither false nor an empty list. That of a `let` may be either.
func (c *Clause) mustHold() bool {
	e := c.Expr()
	return e != nil && (c.Var == nil || c.Some || !e.mayBeFalseOrEmpty())
}

// implied returns the traits that x has if e is defined and, if it is a condition, has the given truth.
func implied(e *Expr, x *Var, truth bool) native.Trait {
	switch {
	case e.Op == Not:
		return implied(e.Args[0], x, !truth)
	case e.Op == And && truth, e.Op == Or && !truth:
		return implied(e.Args[0], x, truth) | implied(e.Args[1], x, truth)
	case e.Op == Let:
		return impliedIfDefined(e.Args[0], x) | implied(e.Args[1], x, truth)
	case e.Op != Call && e.Op != Equal:
		return 0
	}
	var traits native.Trait
	for _, arg := range e.Args {
		traits |= impliedIfDefined(arg, x)
	}
	switch {
	case e.Op != Call || len(e.Args) == 0 || e.Args[0].Op != Variable || e.Args[0].Var != x:
		return traits
	case truth:
		return traits | e.Entry.Implied
	}
	return traits | e.Entry.Otherwise
}

func impliedIfDefined(e *Expr, x *Var) native.Trait {
	if e.mayBeFalseOrEmpty() {
		return 0
	}
	return implied(e, x, true)
}

func (e *Expr) mayBeFalseOrEmpty() bool { return e.Kind == native.Bool || e.Kind.Elem() != nil }
