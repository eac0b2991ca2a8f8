package gep

// This file turns chains of GEPs into arithmetic on their offsets.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxChain bounds the GEPs between a pointer and its base.
const maxChain = 4

func distanceEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("address_in(n)", "The pointer that a ptrtoint or ptrtoaddr converts, perhaps under a trunc. They may be constant expressions.",
			func(_ *native.Context, n *ir.Value) *ir.Value {
				if n.ExprOp() == ir.OpTrunc {
					n = n.Operand(0)
				}
				if op := n.ExprOp(); op != ir.OpPtrToInt && op != ir.OpPtrToAddr {
					return nil
				}
				return n.Operand(0)
			}),
		native.Func1("chain_start(p)", "The pointer that p is computed from by up to 4 GEPs; p itself if there is none.",
			func(c *native.Context, p *ir.Value) *ir.Value {
				all := ancestors(c.Layout, p)
				return all[len(all)-1]
			}),
		native.Func2("common_base(p, q)", "The nearest pointer that both are computed from by up to 4 GEPs each. It may be one of them.", commonBase),
		native.Func2("geps_between(base, p)", "The GEPs, constant expressions included, that lead from base to p, the last first.",
			func(c *native.Context, base, p *ir.Value) []*ir.Value {
				geps, ok := chain(c.Layout, base, p)
				if !ok {
					c.Undefined()
				}
				return geps
			}),
		native.Func3("all_have_flag(base, p, flag)", "Whether each of those GEPs has the flag.",
			func(c *native.Context, base, p *ir.Value, flag ir.Flags) bool {
				geps, ok := chain(c.Layout, base, p)
				return ok && sharedFlags(geps).Has(flag)
			}),
		native.Func2("distance_cost(base, p)", "How many instructions `distance` would make.", distanceCost),
		native.Maker(native.Func3("distance BASE to POINTER as TYPE", "The bytes that the GEPs between them add. The type is the pointer's index_type.", distance)).
			Requires(native.Func3("", "", func(c *native.Context, base, p *ir.Value, t *ir.Type) bool {
				_, ok := chain(c.Layout, base, p)
				return ok && t == c.Layout.IndexType(p.Type) && (p.Block == nil || c.Dom().Dominates(p, c.Root))
			})),
	}
}

// isLinear reports whether v is a scalar GEP whose steps have known sizes that its index type holds.
func isLinear(layout *ir.Layout, v *ir.Value) bool {
	if v.ExprOp() != ir.OpGEP || !v.Type.IsPointer() || layout.IndexBits(v.Type) > 64 {
		return false
	}
	limit := min(ir.UnknownSize, int64(1)<<min(layout.IndexBits(v.Type)-1, 62))
	for step := range layout.GEPSteps(v) {
		if step.Stride >= limit || step.Offset >= limit {
			return false
		}
	}
	return true
}

// ancestors returns p, and the pointers that it is computed from.
func ancestors(layout *ir.Layout, p *ir.Value) []*ir.Value {
	all := append(make([]*ir.Value, 0, maxChain+1), p)
	for len(all) <= maxChain && isLinear(layout, p) {
		p = p.Operand(0)
		all = append(all, p)
	}
	return all
}

func indexOf(all []*ir.Value, v *ir.Value) int {
	return slices.IndexFunc(all, func(w *ir.Value) bool { return ir.Same(v, w) })
}

func chain(layout *ir.Layout, base, p *ir.Value) (geps []*ir.Value, ok bool) {
	all := ancestors(layout, p)
	i := indexOf(all, base)
	return all[:max(i, 0)], i >= 0 && p.Type.IsPointer()
}

func commonBase(c *native.Context, p, q *ir.Value) *ir.Value {
	others := ancestors(c.Layout, q)
	for _, base := range ancestors(c.Layout, p) {
		if indexOf(others, base) >= 0 && base.Type.IsPointer() {
			return base
		}
	}
	return nil
}

func sharedFlags(geps []*ir.Value) ir.Flags {
	flags := ir.InBounds | ir.NUSW | ir.NUW
	for _, gep := range geps {
		flags &= gep.Flags
	}
	return flags
}

// A term is index times scale.
type term struct {
	index *ir.Value
	scale int64
}

// termsOf returns what the GEPs add, in their order, since only those partial sums are sure not to wrap.
// Constants that follow each other are one term.
func termsOf(geps []*ir.Value, layout *ir.Layout, t *ir.Type) (terms []term) {
	for _, gep := range slices.Backward(geps) {
		for step := range layout.GEPSteps(gep) {
			n, constant := step.Index.Int()
			if !constant {
				terms = append(terms, term{step.Index, step.Stride})
				continue
			}
			bytes := n.SExt(t.Bits).Mul(ir.NewInt(t.Bits, step.Stride)).Add(ir.NewInt(t.Bits, step.Offset))
			if last := len(terms) - 1; last >= 0 && terms[last].index.Op == ir.OpConstInt {
				earlier, _ := terms[last].index.Int()
				bytes, terms = bytes.Add(earlier), terms[:last]
			}
			if !bytes.IsZero() {
				terms = append(terms, term{ir.ConstInt(t, bytes), 1})
			}
		}
	}
	return terms
}

func distanceCost(c *native.Context, base, p *ir.Value) int {
	geps, ok := chain(c.Layout, base, p)
	if !ok {
		c.Undefined()
		return 0
	}
	t := c.Layout.IndexType(p.Type)
	terms := termsOf(geps, c.Layout, t)
	cost := max(len(terms)-1, 0)
	for _, term := range terms {
		if term.index.Type != t {
			cost++
		}
		if term.scale != 1 {
			cost++
		}
	}
	return cost
}

func distance(c *native.Context, base, p *ir.Value, t *ir.Type) *ir.Value {
	geps, _ := chain(c.Layout, base, p)
	shared := sharedFlags(geps)
	flags := shared & ir.NUW
	if shared.Has(ir.InBounds) {
		flags |= ir.NSW
	}
	sum := ir.Zero(t)
	for i, term := range termsOf(geps, c.Layout, t) {
		resize := ir.OpSExt
		if term.index.Type.Bits > t.Bits {
			resize = ir.OpTrunc
		}
		bytes := c.Build.Cast(resize, 0, term.index, t)
		if term.scale != 1 {
			bytes = c.Build.Binary(ir.OpMul, flags, bytes, ir.ConstInt64(t, term.scale))
		}
		if i > 0 {
			bytes = c.Build.Binary(ir.OpAdd, flags, sum, bytes)
		}
		sum = bytes
	}
	return sum
}
