package loops

// This file keeps the forest right as edges change. Loops that have gained a second entry or lost
// their last back edge are dissolved, then each new edge adds to loops what it can, and then the source of
// each removed edge must show that it still leads round its loop. The cost follows what joins or leaves a loop.

import (
	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

// update brings the forest up to date.
func (f *Forest) update() {
	if f.version == f.fn.CFGVersion {
		return
	}
	if f.version = f.fn.CFGVersion; f.dom == nil {
		f.build()
	} else if changes, ok := f.dom.Changes(&f.cursor); ok {
		f.follow(changes)
	} else {
		f.build()
	}
}

func (f *Forest) follow(changes []ir.EdgeChange) {
	f.oldEnds, f.innermost = len(f.innermost), ends.Cover(f.innermost, f.fn)
	f.moved, f.added, f.doubted = f.moved[:0], f.added[:0], f.doubted[:0]
	for _, change := range changes {
		f.noteChange(change)
		if change.Added && ends.HasEdge(f.fn, change.From, change.To) && f.reaches(change.From) {
			f.added = append(f.added, change)
		}
	}
	for _, change := range changes {
		// The search for a way round would find the same, but only after a walk through all the inner loops.
		if l := f.innermost[change.To]; !change.Added && l != nil && l.head == change.To && f.reaches(l.head) && !l.hasBackEdge() {
			l.dissolve()
		}
	}
	for _, edge := range f.added {
		for l := f.entered(edge.To); l != nil && !f.dominates(l.head, edge.To); l = f.entered(edge.To) {
			l.dissolve()
			for source := range ends.Into(f.fn, l.head) { // a smaller loop may be left
				if f.dominates(l.head, source) {
					f.added = append(f.added, ir.EdgeChange{From: source, To: l.head, Added: true})
				}
			}
		}
	}
	for _, edge := range f.added {
		f.addEdge(edge.From, edge.To)
	}
	for _, change := range changes {
		if !change.Added {
			f.removeEdge(change.From, change.To)
		}
	}
	for i := 0; i < len(f.doubted); i++ {
		f.confirm(f.doubted[i].end, f.doubted[i].loop)
	}
	for _, change := range changes {
		if f.innermost[change.From] != nil && !f.reaches(change.From) {
			f.setInnermost(change.From, nil)
		}
	}
	for _, edge := range f.added {
		f.noteExit(edge.From, edge.To)
	}
	for _, e := range f.moved {
		f.noteExits(e)
		for source := range ends.Into(f.fn, e) {
			f.noteExit(source, e)
		}
	}
}

// noteChange drops what the loops at an edge's ends have worked out about themselves.
func (f *Forest) noteChange(change ir.EdgeChange) {
	for _, e := range [...]ir.End{change.From, change.To} {
		l := f.innermost[e]
		if f.forgetSummaries(l); l != nil && l.head == e {
			l.entry, l.annotated = 0, nil
			if header := f.fn.BlockAt(e); header != nil {
				l.Header = header
			}
		}
	}
	if !change.Added {
		f.noteExit(change.From, change.To)
	}
	if change.From.IsHead() && !change.Added {
		f.regroupings++
	}
}

// entered returns the innermost loop that has e other than as its header. An edge to e stays in it.
func (f *Forest) entered(e ir.End) *Loop {
	l := f.innermost[e]
	if l != nil && l.head == e {
		return l.Parent
	}
	return l
}

// hasBackEdge also leaves the source of one in l.latch.
func (l *Loop) hasBackEdge() bool {
	f := l.forest
	if ends.HasEdge(f.fn, l.latch, l.head) && f.dominates(l.head, l.latch) {
		return true
	}
	for source := range ends.Into(f.fn, l.head) {
		if f.dominates(l.head, source) {
			l.latch = source
			return true
		}
	}
	return false
}

// dissolve gives all that is in l to the loop around it.
func (l *Loop) dissolve() {
	l.tidy()
	f, parent := l.forest, l.Parent
	for _, child := range l.children {
		child.setParent(parent)
	}
	for _, e := range l.members {
		f.setInnermost(e, parent)
	}
}

func (f *Forest) addEdge(from, to ir.End) {
	l := f.entered(to)
	if to.IsHead() && f.dominates(to, from) {
		if l = f.innermost[to]; l == nil || l.head != to {
			l = f.newLoop(f.fn.BlockAt(to), nil)
		}
	}
	if l != nil {
		f.gather(from, l)
	}
}

// removeEdge doubts that an edge's source is still in the innermost loop that the edge was within.
// If the source is unreachable, the doubt falls on the inner loop that it was an exit of.
func (f *Forest) removeEdge(from, to ir.End) {
	witness, reached := from, f.reaches(from)
	if reached && ends.HasEdge(f.fn, from, to) {
		return
	}
	for l := f.innermost[from]; l != nil; l = l.Parent {
		if l.has(to) {
			if reached {
				f.doubted = append(f.doubted, membership{witness, l})
			}
			return
		}
		if !reached {
			witness, reached = l.head, f.reaches(l.head)
		}
	}
}

// confirm searches forwards from start for a way round l. If there is none, all that it found leaves l.
func (f *Forest) confirm(start ir.End, l *Loop) {
	if !l.has(start) {
		return
	}
	// What dominates a latch leads to it, and so does an inner loop whose header dominates it.
	hasLatch := ends.HasEdge(f.fn, l.latch, l.head) && f.dominates(l.head, l.latch)
	f.startVisit()
	f.visit(start)
	found := append(f.found[:0], start)
	for i := 0; i < len(found); i++ {
		e, top := found[i], found[i]
		for inner := f.innermost[e]; inner != l; inner = inner.Parent {
			top = inner.head
		}
		if hasLatch && f.dominates(top, l.latch) {
			return
		}
		for next := range ends.OutOf(f.fn, e) {
			if next == l.head {
				l.latch = e
				return
			} else if l.has(next) && f.visit(next) {
				found = append(found, next)
			}
		}
	}
	f.found = found
	f.evict(found, l)
}

// evict takes the visited ends out of l, and out of each inner loop whose header is not among them.
func (f *Forest) evict(visited []ir.End, l *Loop) {
	outside := l.Parent
	lastKept := func(e ir.End, inner *Loop) *Loop {
		for ; inner != outside && (inner == l || f.visited[inner.head] != f.round); inner = inner.Parent {
			for source := range ends.Into(f.fn, e) {
				if f.reaches(source) {
					f.doubted = append(f.doubted, membership{source, inner})
				}
			}
		}
		return inner
	}
	for _, e := range visited {
		if own := f.innermost[e]; own.head == e && own != l {
			if parent := lastKept(e, own.Parent); parent != own.Parent {
				own.setParent(parent)
			}
		} else if e != l.head {
			if kept := lastKept(e, own); kept != own {
				f.setInnermost(e, kept)
			}
		}
		if outside != nil {
			f.doubted = append(f.doubted, membership{e, outside})
		}
	}
	if visited[0] == l.head {
		l.dissolve()
	}
}
