package loops

// This file finds which ends belong to which loops, when the forest is built and as edges are
// added. An end is in a loop if the header dominates it and it leads to one that is in the loop.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

// A membership is the claim that an end is in a loop.
type membership struct {
	end  ir.End
	loop *Loop
}

// build finds the loops, the innermost first. A loop that was known before keeps its *Loop.
func (f *Forest) build() {
	f.dom = f.cache.Dom()
	f.dom.Changes(&f.cursor)
	before := map[ir.End]*Loop{}
	for e, l := range f.innermost {
		if l != nil && l.head == ir.End(e) {
			before[l.head] = l
		}
	}
	f.innermost, f.count, f.building = ends.Cover(f.innermost[:0], f.fn), 0, true
	order := f.dom.Order()
	for _, header := range slices.Backward(order) {
		var l *Loop
		for _, pred := range header.Preds {
			if f.dom.BlockDominates(header, pred) {
				if l == nil {
					l = f.newLoop(header, before[header.Head()])
				}
				f.gather(pred.Tail(), l)
			}
		}
	}
	f.building = false
	for _, b := range order {
		if l := f.innermost[b.Head()]; l != nil {
			if l.Header == b {
				l.joinParent()
			}
			l.addMember(b.Head())
			l.addMember(b.Tail())
			f.noteExits(b.Tail())
		}
	}
}

func (f *Forest) newLoop(header *ir.Block, l *Loop) *Loop {
	if l == nil {
		l = new(Loop)
	}
	*l = Loop{Header: header, forest: f, head: header.Head()}
	f.count++
	f.gather(l.head, l)
	return l
}

func (f *Forest) reaches(e ir.End) bool {
	b := f.fn.BlockAt(e)
	return b != nil && f.dom.Reachable(b)
}

// dominates reports whether the block that starts at head dominates the end e.
func (f *Forest) dominates(head, e ir.End) bool {
	a, b := f.fn.BlockAt(head), f.fn.BlockAt(e)
	return a != nil && b != nil && f.dom.BlockDominates(a, b)
}

// gather puts an end in l, with all that leads to it from l's header. The loops around an end
// form a chain in the order in which their headers dominate each other, and l takes its place there.
func (f *Forest) gather(start ir.End, l *Loop) {
	pending := append(f.pending[:0], membership{start, l})
	for len(pending) > 0 {
		e, l := pending[len(pending)-1].end, pending[len(pending)-1].loop
		if pending = pending[:len(pending)-1]; !f.reaches(e) {
			continue
		}
		inner, outer := (*Loop)(nil), f.innermost[e]
		for outer != nil && outer != l && (f.building || f.dominates(l.head, outer.head)) {
			inner, outer = outer, outer.Parent
		}
		if outer == l {
			continue
		}
		if inner == nil {
			f.setInnermost(e, l)
		} else {
			inner.setParent(l)
			e = inner.head
		}
		if e != l.head {
			for source := range ends.Into(f.fn, e) {
				pending = append(pending, membership{source, l})
			}
		}
		if outer != nil {
			pending = append(pending, membership{l.head, outer})
		}
	}
	f.pending = pending
}

// setInnermost makes l, which may be nil, the innermost loop of e.
func (f *Forest) setInnermost(e ir.End, l *Loop) {
	old := f.innermost[e]
	if f.innermost[e] = l; f.building {
		return
	}
	if int(e) < f.oldEnds || old != nil { // a new end was no exit's target
		outdateExits(old, l)
	}
	if old != nil {
		old.untidy = true
	}
	if old != nil && old.head == e {
		f.count--
		old.setParent(nil)
	}
	if l != nil {
		l.addMember(e)
	}
	f.moved = append(f.moved, e)
	f.forgetSummaries(old)
	f.forgetSummaries(l)
}

func (l *Loop) addMember(e ir.End) {
	l.members = append(l.members, e)
	if b := l.forest.fn.BlockAt(e); b != nil && e.IsHead() {
		if pad := b.Pad(); pad != nil && pad.Op != ir.OpLandingPad {
			l.noteFunclet()
		}
	}
}

func (l *Loop) noteFunclet() {
	for ; l != nil && !l.HasFunclet; l = l.Parent {
		l.HasFunclet = true
	}
}

func (l *Loop) setParent(parent *Loop) {
	f, old := l.forest, l.Parent
	l.Parent = parent
	f.shape++
	for inner := l; inner.Parent != nil && inner.Parent.height <= inner.height; inner = inner.Parent {
		inner.Parent.height = inner.height + 1
		inner.Parent.exits.current, inner.Parent.summary.pass = false, 0 // It may outgrow the search for those.
	}
	if f.building {
		return
	}
	if outdateExits(old, parent); old != nil {
		old.untidy = true
	}
	l.joinParent()
	f.moved = append(append(f.moved, l.head), l.exits.tails...)
	f.forgetSummaries(old)
	f.forgetSummaries(parent)
}

func (l *Loop) joinParent() {
	if l.Parent == nil {
		return
	}
	if l.Parent.children = append(l.Parent.children, l); l.HasFunclet {
		l.Parent.noteFunclet()
	}
}

// tidy drops the members and children that have left l, and those that are listed twice.
func (l *Loop) tidy() {
	if !l.untidy {
		return
	}
	f := l.forest
	l.untidy = false
	l.members = slices.DeleteFunc(l.members, f.rejecting(func(e ir.End) bool { return f.innermost[e] != l }))
	repeated := f.rejecting(func(ir.End) bool { return false })
	l.children = slices.DeleteFunc(l.children, func(child *Loop) bool { return child.Parent != l || repeated(child.head) })
}

// rejecting returns a test that holds for what reject does, and for an end that it has seen before.
// It is valid until the next call.
func (f *Forest) rejecting(reject func(ir.End) bool) func(ir.End) bool {
	f.startVisit()
	return func(e ir.End) bool { return reject(e) || !f.visit(e) }
}

func (f *Forest) startVisit() {
	f.visited = ends.Cover(f.visited, f.fn)
	f.round++
}

// visit reports whether e is met for the first time since startVisit.
func (f *Forest) visit(e ir.End) bool {
	first := f.visited[e] != f.round
	f.visited[e] = f.round
	return first
}
