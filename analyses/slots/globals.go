package slots

// This file lists where a function may write to each global, since package ir tracks only the uses of locals.

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// A globalUse is an operand that is, or once was, a constant address in a global.
type globalUse struct {
	user    *ir.Value
	operand int
}

type globalUses struct {
	layout *ir.Layout
	uses   map[*ir.Value][]globalUse
	listed map[listing]bool
	// incomplete is set if a phi of pointers was too wide to look at after each change.
	incomplete bool
}

type listing struct {
	global *ir.Value
	globalUse
}

var globalUsesKey = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, _ *globalUses) *globalUses {
	g := &globalUses{layout: c.Layout, uses: map[*ir.Value][]globalUse{}, listed: map[listing]bool{}}
	for v := range c.Func.Instructions() {
		g.Inserted(v)
	}
	return g
})

// constantBase strips the constant GEPs and casts from ptr, and says how far they move it if that is known.
func constantBase(l *ir.Layout, ptr *ir.Value) (base *ir.Value, offset int64, constant bool) {
	for constant = true; ptr.Op == ir.OpConstExpr; ptr = ptr.Operand(0) {
		if op := ptr.ExprOp(); op != ir.OpGEP && op != ir.OpBitCast && op != ir.OpAddrSpaceCast {
			break
		}
		distance, known := step(l, ptr)
		offset, constant = offset+distance, constant && known
	}
	return ptr, offset, constant
}

// Inserted implements ir.Observer.
func (g *globalUses) Inserted(v *ir.Value) {
	if v.Op == ir.OpLoad || v.Op == ir.OpDebug || v.Op == ir.OpCall && !isWritingIntrinsic(v) {
		return
	}
	if v.NumOperands() > maxGrainSteps {
		g.incomplete = g.incomplete || v.Op == ir.OpPhi && v.Type.Scalar().IsPointer()
		return
	}
	for i := range v.NumOperands() {
		base, _, _ := constantBase(g.layout, v.Operand(i))
		if l := (listing{base, globalUse{v, i}}); base.Op == ir.OpGlobal && !g.listed[l] {
			g.listed[l], g.uses[base] = true, append(g.uses[base], l.globalUse)
		}
	}
}

// OperandChanged implements ir.Observer.
func (g *globalUses) OperandChanged(user, _ *ir.Value) { g.Inserted(user) }

// Removing implements ir.Observer.
func (g *globalUses) Removing(*ir.Value) {}

// Moved implements ir.Observer.
func (g *globalUses) Moved(*ir.Value) {}

// Changed implements ir.Observer.
func (g *globalUses) Changed(*ir.Value) {}
