package term

// This file finds the equations that hold by the laws of addition and multiplication alone.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxMonomials bounds the size of a polynomial.
const maxMonomials = 64

// A monomial is a multiple of the product of some terms, whose IDs are in order.
type monomial struct {
	factors     []int
	coefficient ir.Int
}

// expand multiplies t out. Like monomials are not gathered.
func (b *Builder) expand(t *Term, depth int) []monomial {
	one := ir.NewInt(t.Width, 1)
	of := func(t *Term) []monomial { return b.expand(t, depth-1) }
	var all []monomial
	switch x, y := t.Args[0], t.Args[1]; {
	case t.Op == Const:
		return []monomial{{nil, t.Value}}
	case depth == 0:
	case t.Op == Add:
		all = slices.Concat(of(x), of(y))
	case t.Op == Sub:
		all = slices.Concat(of(x), multiply(of(y), []monomial{{nil, one.Neg()}}))
	case t.Op == Not, t.Op == Xor && y.IsTrue():
		all = multiply(append(of(x), monomial{nil, one}), []monomial{{nil, one.Neg()}})
	case t.Op == Mul:
		all = multiply(of(x), of(y))
	case t.Op == Shl && x != b.Const(one):
		all = multiply(of(x), of(b.Apply(Shl, b.Const(one), y)))
	}
	if all == nil || len(all) > maxMonomials {
		return []monomial{{[]int{t.ID}, one}}
	}
	return all
}

func multiply(p, q []monomial) (product []monomial) {
	for _, x := range p {
		for _, y := range q {
			product = append(product, monomial{slices.Sorted(slices.Values(slices.Concat(x.factors, y.factors))), x.coefficient.Mul(y.coefficient)})
		}
	}
	return product
}

// CancelPolynomials returns the goal with true for each equation whose sides are one polynomial.
func (b *Builder) CancelPolynomials(goal *Term) *Term {
	const depth = 6
	return b.Rewriter(func(t *Term) *Term {
		if t.Op != Eq || t.Args[0].Width == Bool {
			return nil
		}
		sums := map[string]ir.Int{}
		for _, m := range b.expand(b.Apply(Sub, t.Args[0], t.Args[1]), depth) {
			key := fmt.Sprint(m.factors)
			if earlier, seen := sums[key]; seen {
				m.coefficient = m.coefficient.Add(earlier)
			}
			if sums[key] = m.coefficient; m.coefficient.IsZero() {
				delete(sums, key)
			}
		}
		if len(sums) == 0 {
			return b.True
		}
		return nil
	})(goal)
}
