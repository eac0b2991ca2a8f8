package forms

// This file computes a tree at another width.

import (
	"math/bits"

	known "github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

type resizing struct {
	site
	analysis *known.Analysis
	to       *ir.Type
	squared  *ir.Value // goes with its user, although it has two uses
}

// Resized returns a form of type t that has the low bits of v and is cheaper than a cast of v, or nil.
// If t is wider, its other bits may be anything.
func Resized(a *known.Analysis, v, root *ir.Value, t *ir.Type) *Form {
	return resizing{site{root}, a, t, nil}.of(v, 0).form
}

func (r resizing) of(v *ir.Value, depth int) option {
	switch {
	case isLiteral(v):
		return option{r.resize(ir.OpSExt, existing(v), r.to), 0}
	case v.Op == ir.OpZExt || v.Op == ir.OpSExt || v.Op == ir.OpTrunc:
		return r.cast(v)
	case depth >= maxDepth || !r.owns(v) && v != r.squared:
		return plain
	}
	first := 0
	if v.Op == ir.OpSelect {
		first = 1
	} else if !v.Op.IsBinary() && (v.Op != ir.OpCall || oppositeExtreme[intrinsicName(v)] == "") {
		return plain
	}
	if x := v.Operand(0); v.Op == ir.OpMul && x == v.Operand(1) && x.NumUses() == 2 && r.holds(x) {
		return r.square(x, depth+1)
	}
	a, b := r.of(v.Operand(first), depth+1), r.of(v.Operand(first+1), depth+1)
	if a.cost+b.cost > 0 || !r.keepsLowBits(v) {
		return plain
	}
	x, y := r.formOf(a, v.Operand(first)), r.formOf(b, v.Operand(first+1))
	switch v.Op {
	case ir.OpSelect:
		f := copyOf(v, nil, x, y)
		f.typ = r.to
		return option{f, a.cost + b.cost}
	case ir.OpCall:
		return option{call(v.IntrinsicName(), x, y), a.cost + b.cost}
	}
	return option{r.binary(v.Op, x, y), a.cost + b.cost}
}

// square resizes x * x, where nothing else uses x.
func (r resizing) square(x *ir.Value, depth int) option {
	r.squared = x
	a := r.of(x, depth)
	if a.form != nil {
		a.form = r.binary(ir.OpMul, a.form, a.form)
	}
	return a
}

func (r resizing) formOf(o option, v *ir.Value) *Form {
	if o.form == nil {
		return r.resize(ir.OpZExt, existing(v), r.to)
	}
	return o.form
}

func (r resizing) cast(v *ir.Value) option {
	cost, op := 0, v.Op
	if v.Operand(0).Type != r.to {
		cost++
	}
	if v.NumUses() == 1 || v == r.squared {
		cost--
	}
	if cost > 0 {
		return plain
	}
	if op == ir.OpTrunc {
		op = ir.OpZExt
	}
	return option{r.resize(op, existing(v.Operand(0)), r.to), cost}
}

// keepsLowBits reports whether the operation of v gives the same low bits at the other width.
func (r resizing) keepsLowBits(v *ir.Value) bool {
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect:
		return true
	}
	from, to := widthOf(v), r.to.Scalar().Bits
	if to > from || from > known.MaxWidth {
		return v.Op == ir.OpShl && to > from && from > 1 && isLiteral(v.Operand(1))
	}
	a, b := r.analysis.At(v.Operand(0), r.root), r.analysis.At(v.Operand(1), r.root)
	inRange := b.UMax < uint64(to)
	unsigned := bits.Len64(a.UMax|b.UMax) <= to
	signed := min(a.SignBits(), b.SignBits()) > from-to
	switch v.Op {
	case ir.OpShl:
		return inRange
	case ir.OpLShr: // the bits that move in from above must be clear
		return inRange && (lowBits(from)&^a.Zero)>>to&lowBits(int(b.UMax)) == 0
	case ir.OpAShr:
		return inRange && a.SignBits() > from-to
	case ir.OpUDiv, ir.OpURem:
		return unsigned
	case ir.OpCall:
		name := v.IntrinsicName()
		return signed || unsigned && (name == "llvm.umin" || name == "llvm.umax")
	}
	return false
}
