package forms

// This file collects the like terms of a tree of sums, differences and constant multiples.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

type term struct {
	value  *ir.Value
	factor int64
}

// A sum is a constant plus multiples of values. Its numbers are right in their low bits only.
type sum struct {
	site
	terms    [maxTerms]term
	nTerms   int
	constant int64
	nodes    int
	shared   [maxShared]*ir.Value // the instructions with other uses, as they are met
	nShared  int
	closed   uint // those of them that count as terms
	failed   bool
}

// Sum returns the form of v with like terms collected, or nil if that saves nothing.
func Sum(v, root *ir.Value) *Form {
	if widthOf(v) > 64 || widthOf(v) == 1 {
		return nil
	}
	var best *Form
	most := 0
	for closed, ways := uint(0), uint(1); closed < ways; closed++ {
		s := sum{site: site{root}, closed: closed}
		s.add(v, 1, 0)
		ways = max(ways, 1<<s.nShared)
		if s.failed {
			continue
		}
		if terms := s.collected(widthOf(v)); s.leastCost(terms) < s.nodes || len(terms) < s.nTerms {
			if f := s.form(terms, v.Type); f.Saving(v, root) > most {
				best, most = f, f.Saving(v, root)
			}
		}
	}
	return best
}

func (s *sum) add(v *ir.Value, factor int64, depth int) {
	if n, ok := v.Int(); ok {
		word, _ := n.Int64()
		s.constant += factor * word
		return
	}
	if depth < maxDepth && s.nodes < maxNodes && s.holds(v) && v.Op.IsBinary() {
		if left, right, offset, ok := linear(v); ok && s.opens(v) {
			s.nodes++
			s.constant += factor * offset
			if left != 0 {
				s.add(v.Operand(0), factor*left, depth+1)
			}
			if right != 0 {
				s.add(v.Operand(1), factor*right, depth+1)
			}
			return
		}
	}
	for i := range s.terms[:s.nTerms] {
		if s.terms[i].value == v {
			s.terms[i].factor += factor
			return
		}
	}
	if s.failed = s.failed || s.nTerms == maxTerms; !s.failed {
		s.terms[s.nTerms] = term{v, factor}
		s.nTerms++
	}
}

// linear gives v as multiples of its two operands, plus an offset.
func linear(v *ir.Value) (left, right, offset int64, ok bool) {
	n, isNumber := v.Operand(1).Int()
	switch {
	case v.Op == ir.OpAdd, v.Op == ir.OpOr && v.Flags&ir.Disjoint != 0, v.Op == ir.OpXor && isNumber && n.IsSignedMin():
		return 1, 1, 0, true
	case v.Op == ir.OpSub:
		return 1, -1, 0, true
	case v.Op == ir.OpMul && !isNumber:
		n, isNumber = v.Operand(0).Int()
		word, _ := n.Int64()
		return 0, word, 0, isNumber
	case !isNumber:
		return 0, 0, 0, false
	}
	word, _ := n.Int64()
	switch {
	case v.Op == ir.OpMul:
		return word, 0, 0, true
	case v.Op == ir.OpShl && 0 <= word && word < int64(n.Width()):
		return 1 << word, 0, 0, true
	}
	return -1, 0, -1, v.Op == ir.OpXor && word == -1
}

// opens reports whether to look into v, which may have other uses.
func (s *sum) opens(v *ir.Value) bool {
	if s.owns(v) {
		return true
	}
	i := slices.Index(s.shared[:s.nShared], v)
	if i < 0 && s.nShared < maxShared {
		i, s.shared[s.nShared] = s.nShared, v
		s.nShared++
	}
	return i >= 0 && s.closed>>i&1 == 0
}

// collected cuts the numbers to the width, and returns the terms that are left.
func (s *sum) collected(width int) []term {
	cut := func(n int64) int64 { return n << (64 - width) >> (64 - width) }
	s.constant = cut(s.constant)
	terms := s.terms[:0]
	for _, t := range s.terms[:s.nTerms] {
		if t.factor = cut(t.factor); t.factor != 0 {
			terms = append(terms, t)
		}
	}
	return terms
}

func (t term) isLike(u term) bool { return t.factor == u.factor || t.factor == -u.factor }
func (t term) isUnit() bool       { return t.isLike(term{factor: 1}) }

// leastCost is a quick lower bound on the instructions of the form.
func (s *sum) leastCost(terms []term) int {
	cost, hasConstant := -1, s.constant != 0
	for i, t := range terms {
		if isLiteral(t.value) {
			hasConstant = true
		} else if cost++; !t.isUnit() && !slices.ContainsFunc(terms[:i], t.isLike) {
			cost++
		}
	}
	if hasConstant {
		cost++
	}
	return cost
}

// form multiplies once for all the terms whose factors differ at most in sign.
func (s *sum) form(terms []term, t *ir.Type) *Form {
	constant := number(t, s.constant)
	var variables []term
	for _, u := range terms {
		if isLiteral(u.value) {
			constant = s.binary(ir.OpAdd, constant, s.binary(ir.OpMul, existing(u.value), number(t, u.factor)))
		} else {
			variables = append(variables, u)
		}
	}
	var added, subtracted []*Form
	for i, first := range variables {
		if slices.ContainsFunc(variables[:i], first.isLike) {
			continue
		}
		if first.isUnit() {
			first.factor = 1
		} else if first.factor < 0 && slices.ContainsFunc(variables, func(u term) bool { return u.factor == -first.factor }) {
			first.factor = -first.factor
		}
		var plus, minus []*Form
		for _, u := range variables[i:] {
			if u.factor == first.factor {
				plus = append(plus, existing(u.value))
			} else if u.isLike(first) {
				minus = append(minus, existing(u.value))
			}
		}
		if first.isUnit() {
			added, subtracted = append(added, plus...), minus
		} else {
			added = append(added, s.binary(ir.OpMul, s.total(plus, minus), number(t, first.factor)))
		}
	}
	if len(added) == 0 {
		return s.total([]*Form{constant}, subtracted)
	}
	return s.binary(ir.OpAdd, s.total(added, subtracted), constant)
}

func (s *sum) total(added, subtracted []*Form) *Form {
	f := added[0]
	for _, more := range added[1:] {
		f = s.binary(ir.OpAdd, f, more)
	}
	for _, less := range subtracted {
		f = s.binary(ir.OpSub, f, less)
	}
	return f
}
