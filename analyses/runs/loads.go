package runs

// This file finds the runs among the loads that an expression joins.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// A LoadRun is a run of loads whose values make up consecutive bits of an expression.
type LoadRun struct {
	Run
	// Order says how those bits lie in memory, and Shift is the lowest of them.
	Order Order
	Shift int
	// Signed is set if the highest piece is sign-extended.
	Signed bool

	branches []*ir.Value // of the expression, its root first
	terms    []*ir.Value // those that its loads are in
}

// A LoadSearch holds what was found under one instruction.
type LoadSearch struct {
	// Runs are the widest first, then the best aligned, then the lowest.
	Runs []*LoadRun
	// Blocked lists the loads that cannot move down to the last of their neighbours.
	// By is nil if the search reached its limit.
	Blocked []Blocked

	expression
	lookBack, maxBytes int
	oracle             alias.Oracle
	layout             *ir.Layout
}

var latestLoads = analyses.NewKey(analyses.UntilChange, func(_ *analyses.Cache, s *LoadSearch) *LoadSearch {
	if s == nil {
		return new(LoadSearch)
	}
	s.root = nil
	return s
})

// JoinedBy finds the runs of up to maxBytes among the loads that root, an or, add or xor, joins.
// Each load passes at most lookBack memory accesses on its way down to the last one.
// The result is valid until the function changes or another root is asked about.
func JoinedBy(c *analyses.Cache, root *ir.Value, lookBack, maxBytes int) *LoadSearch {
	s, maxBytes := latestLoads.Get(c), min(maxBytes, reach)
	if s.root == root {
		if s.lookBack == lookBack && s.maxBytes == maxBytes {
			return s
		}
		s = new(LoadSearch) // the caller may still hold the first one's runs
	}
	s.Runs, s.Blocked, s.lookBack, s.maxBytes, s.layout = s.Runs[:0], s.Blocked[:0], lookBack, maxBytes, c.Layout
	s.read(root)
	// A plain sum of loads is common, and is spared the work on addresses.
	if !slices.ContainsFunc(s.loads, func(l placedLoad) bool { return l.shift != s.loads[0].shift }) {
		return s
	}
	s.oracle = alias.Of(c)
	s.sortByAddress()
	for first := range s.loads {
		for end := first + 1; end < len(s.loads) && s.continues(first, end); end++ {
			s.consider(s.loads[first : end+1])
		}
	}
	slices.SortStableFunc(s.Runs, func(a, b *LoadRun) int { return a.compare(&b.Run) })
	return s
}

// sortByAddress groups the loads that share a block and lie at known distances, and sorts each group.
func (s *LoadSearch) sortByAddress() {
	const far = 1 << 30 // a greater distance may not fit in an int
	addresses := make([]alias.Address, len(s.loads))
	for i := range s.loads {
		l := &s.loads[i]
		pointer := l.Access.Operand(0)
		addresses[i], l.group = alias.Decompose(s.layout, pointer), i
		for j, leader := range s.loads[:i] {
			if leader.group != j || leader.Access.Block != l.Access.Block || leader.Access.Operand(0).Type != pointer.Type {
				continue
			}
			if distance, known := addresses[j].Distance(&addresses[i]); known && -far < distance && distance < far {
				l.group, l.start = j, int(distance)
				break
			}
		}
		l.end = l.start + l.Access.Type.Bits/8
	}
	slices.SortStableFunc(s.loads, func(a, b placedLoad) int { return cmp.Or(a.group-b.group, cmp.Compare(a.start, b.start)) })
}

// continues reports whether load next can extend the stretch from load first up to it.
func (s *LoadSearch) continues(first, next int) bool {
	l, below := &s.loads[next], &s.loads[next-1]
	return l.group == below.group && l.start == below.end && l.end-s.loads[first].start <= s.maxBytes
}

// consider lists adjacent loads as a run, if they are one.
func (s *LoadSearch) consider(loads []placedLoad) {
	r := &LoadRun{Run: Run{Last: loads[0].Access}, Shift: loads[0].shift, branches: s.branches}
	var shifts [reach]int
	inTerms := 0
	for i, l := range loads {
		r.Pieces, shifts[i], r.Shift = append(r.Pieces, l.Piece), l.shift, min(r.Shift, l.shift)
		if r.Last.Before(l.Access) {
			r.Last = l.Access
		}
		if t := s.terms[l.term]; !slices.Contains(r.terms, t.value) {
			r.terms, inTerms = append(r.terms, t.value), inTerms+t.loads
		}
	}
	// A run takes whole terms. One that lies within a single term is found from that term's own root.
	if inTerms != len(loads) || len(r.terms) < 2 {
		return
	}
	if r.Order = r.order(s.layout, shifts[:], r.Shift); r.Order == "" {
		return
	}
	for i := range loads {
		l := &loads[i]
		highest := l.shift+l.Access.Type.Bits == r.Shift+8*r.Size()
		if l.signed && !highest || !s.canSink(l, r.Last) {
			return
		}
		r.Signed = r.Signed || l.signed
	}
	s.Runs = append(s.Runs, r)
}

// canSink reports whether l would read the same at last, which does not come before it.
// A load may pass what does not return, since it then merely does not run.
func (s *LoadSearch) canSink(l *placedLoad, last *ir.Value) bool {
	subject := s.oracle.SubjectOf(l.Access)
	for l.reached.Before(last) {
		if l.blocked {
			return false
		}
		v := l.reached
		if v != l.Access && alias.AccessOf(v) != ir.NoAccess {
			if l.passed++; l.passed > s.lookBack {
				l.blocked, s.Blocked = true, append(s.Blocked, Blocked{Access: l.Access})
				return false
			}
			if s.oracle.May(alias.Writes, v, &subject) {
				l.blocked, s.Blocked = true, append(s.Blocked, Blocked{l.Access, v})
				return false
			}
		}
		l.reached = v.Next()
	}
	return true
}
