package forms

// This file finds the shortest form of a tree of and, or and xor from its truth table.

import (
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// A table has one bit for each way to set the leaves.
type table uint32

var leafTables = [maxLeaves]table{0xaaaaaaaa, 0xcccccccc, 0xf0f0f0f0, 0xff00ff00, 0xffff0000}

// cleared is t with the leaves of the set held at 0.
func (t table) cleared(set uint) table {
	for ; set != 0; set &= set - 1 {
		i := bits.TrailingZeros(set)
		t &^= leafTables[i]
		t |= t << (1 << i)
	}
	return t
}

// possible holds where some setting of the leaves of the set makes t hold.
func (t table) possible(set uint) table {
	for ; set != 0; set &= set - 1 {
		i := bits.TrailingZeros(set)
		t = (t | t&leafTables[i]>>(1<<i)).cleared(1 << i)
	}
	return t
}

// support returns the set of leaves on which t depends.
func (t table) support() (set uint) {
	for i := range maxLeaves {
		if t.cleared(1<<i) != t {
			set |= 1 << i
		}
	}
	return set
}

type logicNode struct {
	value *ir.Value
	table table
	reads int // how often a leaf occurs under it
}

type logicTree struct {
	site
	leaves          [maxLeaves]*ir.Value
	nodes           [maxNodes]logicNode
	nLeaves, nNodes int
	nots            int
	failed          bool
}

// Logic returns the shortest form of a tree of and, or and xor that reads each leaf once, or nil.
func Logic(v, root *ir.Value) *Form {
	for depth := maxDepth; depth >= 2; depth-- {
		t := logicTree{site: site{root}}
		whole := t.walk(v, depth)
		if t.failed {
			continue
		}
		if whole.reads == t.nLeaves && t.nots < 2 { // nothing can cancel
			return nil
		}
		s := logicSearch{site: t.site, typ: v.Type, leaves: t.leaves, best: map[table]option{}}
		s.offer(v, t.nodes[:t.nNodes])
		if f := s.shortest(whole.table).form; f != nil {
			return f
		}
	}
	return nil
}

func (t *logicTree) walk(v *ir.Value, depth int) logicNode {
	switch {
	case t.failed || v.IsZero():
		return logicNode{}
	case isAllOnes(v):
		t.nots++
		return logicNode{table: ^table(0)}
	case depth == 0 || !t.holds(v) || v.Op != ir.OpAnd && v.Op != ir.OpOr && v.Op != ir.OpXor:
		return logicNode{v, t.leaf(v), 1}
	}
	a, b := t.walk(v.Operand(0), depth-1), t.walk(v.Operand(1), depth-1)
	n := logicNode{v, a.table ^ b.table, a.reads + b.reads}
	if v.Op == ir.OpAnd {
		n.table = a.table & b.table
	} else if v.Op == ir.OpOr {
		n.table = a.table | b.table
	}
	if t.failed = t.failed || t.nNodes == maxNodes; !t.failed {
		t.nodes[t.nNodes] = n
		t.nNodes++
	}
	return n
}

func (t *logicTree) leaf(v *ir.Value) table {
	n, isNumber := v.Int()
	for i, leaf := range t.leaves[:t.nLeaves] {
		if ir.Same(leaf, v) {
			return leafTables[i]
		}
		if m, ok := leaf.Int(); ok && isNumber && m.Eq(n.Not()) || areInverse(leaf, v) {
			return ^leafTables[i]
		}
	}
	if t.nLeaves == maxLeaves {
		t.failed = true
		return 0
	}
	t.leaves[t.nLeaves] = v
	t.nLeaves++
	return leafTables[t.nLeaves-1]
}

// areInverse reports whether two comparisons always differ.
func areInverse(a, b *ir.Value) bool {
	return a.Op == ir.OpICmp && b.Op == ir.OpICmp && a.Pred == b.Pred.Inverse() && a.Flags == b.Flags &&
		ir.Same(a.Operand(0), b.Operand(0)) && ir.Same(a.Operand(1), b.Operand(1))
}

type logicSearch struct {
	site
	typ    *ir.Type
	leaves [maxLeaves]*ir.Value
	best   map[table]option
}

// offer makes the leaves free, and the instructions under top that stay in any case.
func (s *logicSearch) offer(top *ir.Value, nodes []logicNode) {
	s.best[0], s.best[^table(0)] = option{number(s.typ, 0), 0}, option{number(s.typ, -1), 0}
	going := []*ir.Value{top}
	for i := 0; i < len(going); i++ {
		for _, n := range nodes {
			if !slices.Contains(going, n.value) && isOnlyUsedBy(n.value, going) {
				going = append(going, n.value)
			}
		}
	}
	for _, n := range nodes {
		if !slices.Contains(going, n.value) && n.reads == bits.OnesCount(n.table.support()) {
			s.best[n.table] = option{existing(n.value), 0}
		}
	}
	for i, leaf := range s.leaves {
		if leaf != nil {
			s.best[leafTables[i]] = option{existing(leaf), 0}
		}
	}
}

func isOnlyUsedBy(v *ir.Value, users []*ir.Value) bool {
	for use := range v.Uses() {
		if !slices.Contains(users, use.User) {
			return false
		}
	}
	return true
}

var impossible = option{cost: 2 * maxNodes}

func (s *logicSearch) shortest(t table) option {
	if known, ok := s.best[t]; ok {
		return known
	}
	direct := s.split(t)
	inverse, ok := s.best[^t]
	if !ok {
		inverse = s.split(^t)
	}
	s.best[t], s.best[^t] = cheaper(direct, s.negated(inverse)), cheaper(inverse, s.negated(direct))
	return s.best[t]
}

func (s *logicSearch) negated(a option) option {
	return s.joined(ir.OpXor, a, s.best[^table(0)])
}

func (s *logicSearch) joined(op ir.Op, a, b option) option {
	if a.form == nil || b.form == nil {
		return impossible
	}
	f := s.binary(op, a.form, b.form)
	if f.value != nil {
		return option{f, 0}
	}
	return option{f, a.cost + b.cost + 1}
}

// split returns the shortest form that joins two functions of separate leaves.
func (s *logicSearch) split(t table) option {
	best, all := impossible, t.support()
	try := func(op ir.Op, a, b table) { best = cheaper(best, s.joined(op, s.shortest(a), s.shortest(b))) }
	rest := all & (all - 1)
	for right := rest; right != 0; right = (right - 1) & rest {
		left := all &^ right
		if a, b := t.possible(right), t.possible(left); a&b == t {
			try(ir.OpAnd, a, b)
		}
		if a, b := ^(^t).possible(right), ^(^t).possible(left); a|b == t {
			try(ir.OpOr, a, b)
		}
		if a := t.cleared(right); (t ^ a).cleared(left) == t^a {
			try(ir.OpXor, a, t^a)
			try(ir.OpXor, ^a, ^(t ^ a))
		}
	}
	return best
}
