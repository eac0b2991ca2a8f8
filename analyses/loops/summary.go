package loops

// This file lists a loop's accesses to memory, and keeps the lists right as instructions move.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// A summary is what has been worked out about a loop's instructions in the current pass.
type summary struct {
	pass uint64

	accesses [ir.ReadWriteAccess + 1]accessList // by the kind that is asked for

	searched bool
	stopper  *ir.Value

	frontier      *ir.Value
	frontierBlock *ir.Block
}

type accessList struct {
	complete bool
	atLeast  int // how many there were when a search was given up
	items    []*ir.Value
}

// A watcher drops the summaries that a change may have made wrong.
type watcher struct {
	cache *analyses.Cache
	pass  uint64
}

var watchers = analyses.NewKey(analyses.UntilPassEnd, func(c *analyses.Cache, w *watcher) *watcher {
	if w == nil {
		w = &watcher{cache: c}
	}
	w.pass++
	return w
})

func (l *Loop) current() *summary {
	if pass := watchers.Get(l.forest.cache).pass; l.summary.pass != pass {
		l.summary, l.forest.tallest = summary{pass: pass}, max(l.forest.tallest, l.height)
	}
	return &l.summary
}

// forgetSummaries drops those of l, which may be nil, and of the loops around it.
func (f *Forest) forgetSummaries(l *Loop) {
	for ; l != nil && l.height <= f.tallest && !f.keepSummaries; l = l.Parent {
		l.summary.pass = 0
	}
}

// Accesses returns the instructions in l that may access memory in the given way.
// It fails if there are more than limit.
func (l *Loop) Accesses(access ir.Access, limit int) ([]*ir.Value, bool) {
	list := &l.current().accesses[access]
	if list.atLeast > limit {
		return nil, false
	}
	if list.complete {
		list.items = slices.DeleteFunc(list.items, func(v *ir.Value) bool { return !l.Contains(v.Block) })
		return list.items, len(list.items) <= limit
	}
	list.items = list.items[:0]
	for v := range l.instructions() {
		if alias.AccessOf(v)&access == 0 {
			continue
		}
		if list.items = append(list.items, v); len(list.items) > limit {
			list.atLeast = len(list.items)
			return nil, false
		}
	}
	list.complete = true
	return list.items, true
}

// MayStop reports whether control may fail to go from v to what follows it in the function.
func MayStop(v *ir.Value) bool { return !v.WillReturn() || v.Op != ir.OpInvoke && v.MayThrow() }

// Stopper returns an instruction in l that MayStop, or nil.
func (l *Loop) Stopper() *ir.Value {
	s := l.current()
	if !s.searched || s.stopper != nil && !(l.Contains(s.stopper.Block) && MayStop(s.stopper)) {
		s.searched, s.stopper = true, nil
		for v := range l.instructions() {
			if MayStop(v) {
				s.stopper = v
				break
			}
		}
	}
	return s.stopper
}

// Inserted implements ir.Observer.
func (w *watcher) Inserted(v *ir.Value) {
	access, stops := alias.AccessOf(v), MayStop(v)
	forest, valid := key.Peek(w.cache)
	if !valid || access == ir.NoAccess && !stops {
		return
	}
	for l := forest.Innermost(v.Block); l != nil && l.height <= forest.tallest; l = l.Parent {
		s := &l.summary
		for kind := range s.accesses {
			s.accesses[kind].complete = s.accesses[kind].complete && ir.Access(kind)&access == 0
		}
		if stops {
			s.searched, s.frontier = false, nil
		}
	}
}

// Moved implements ir.Observer.
func (w *watcher) Moved(v *ir.Value) { w.Inserted(v) }

// Changed implements ir.Observer.
func (w *watcher) Changed(v *ir.Value) {
	if v.IsVolatile() || v.Ordering != ir.NotAtomic {
		w.Inserted(v)
	}
}

// OperandChanged implements ir.Observer. A call that gets an equal callee does no more than before.
func (w *watcher) OperandChanged(_, _ *ir.Value) {}

// Removing implements ir.Observer. What has left a loop is noticed when the loop is next asked about.
func (w *watcher) Removing(*ir.Value) {}
