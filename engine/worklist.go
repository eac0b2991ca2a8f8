package engine

// This file follows the changes that a rewrite makes, to learn which
// instructions to visit again and which may have died.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type worklist struct {
	// order is the sweep's instructions; queue has those to visit before the sweep goes on.
	order, queue []*ir.Value
	// pending says, by ID, which instructions are yet to be visited in either.
	pending []bool
	// unmatchedAt is, by ID, one more than the function's version when no rule of this pass matched.
	unmatchedAt []uint64
	// unreachable is by block ID, as of the sweep's start. It is empty if there is no such block.
	unreachable []bool
}

func (l *worklist) markPending(order []*ir.Value, numValues int) {
	l.pending = append(l.pending[:0], make([]bool, numValues)...)
	l.unmatchedAt = append(l.unmatchedAt, make([]uint64, numValues-len(l.unmatchedAt))...)
	for _, v := range order {
		l.pending[v.ID] = true
	}
}

func (l *worklist) markUnreachable(reachable []*ir.Block, numBlocks int) {
	l.unreachable = l.unreachable[:0]
	if len(reachable) == numBlocks {
		return
	}
	l.unreachable = slices.Grow(l.unreachable, numBlocks)[:numBlocks]
	for i := range l.unreachable {
		l.unreachable[i] = true
	}
	for _, b := range reachable {
		l.unreachable[b.ID] = false
	}
}

func (w *worker) revisit(v *ir.Value) { w.enqueue(&w.queue, v) }

// revisitSoleUsers follows a chain of values that have one use each, any of which may be
// the root of a rule whose one_use guards hold now.
func (w *worker) revisitSoleUsers(v *ir.Value) {
	const deepestPattern = 3
	for depth := 0; depth < deepestPattern && v.NumUses() == 1; depth++ {
		v = v.FirstUse().User
		w.revisit(v)
	}
}

func (w *worker) enqueue(list *[]*ir.Value, v *ir.Value) {
	if w.pass.Mode == rule.Once || !w.pass.roots.Has(v.Op) {
		return
	}
	for int(v.ID) >= len(w.pending) {
		w.pending, w.unmatchedAt = append(w.pending, false), append(w.unmatchedAt, 0)
	}
	if !w.pending[v.ID] {
		w.pending[v.ID], *list = true, append(*list, v)
	}
}

func (w *worker) lostUse(v *ir.Value) {
	if v != nil && v.Op.IsInstruction() {
		w.maybeDead = append(w.maybeDead, v)
	}
}

// An observer is a worker as its function sees it.
type observer worker

func (o *observer) touched(v *ir.Value) {
	(*worker)(o).revisit(v)
	delete(o.audited, v)
}

func (o *observer) Inserted(v *ir.Value) {
	o.present.Add(v.Op)
	o.touched(v)
	if v.Type != ir.Void {
		o.maybeDead = append(o.maybeDead, v)
	}
	for _, analysis := range o.Observers() {
		analysis.Inserted(v)
	}
}

func (o *observer) Removing(v *ir.Value) {
	if v.Op != ir.OpDebug {
		for i := range v.NumOperands() {
			(*worker)(o).lostUse(v.Operand(i))
		}
	}
	for _, analysis := range o.Observers() {
		analysis.Removing(v)
	}
}

func (o *observer) Moved(v *ir.Value) {
	o.touched(v)
	for _, analysis := range o.Observers() {
		analysis.Moved(v)
	}
}

func (o *observer) OperandChanged(user, old *ir.Value) {
	o.touched(user)
	if user.Op != ir.OpDebug {
		(*worker)(o).lostUse(old)
	}
	for _, analysis := range o.Observers() {
		analysis.OperandChanged(user, old)
	}
}

func (o *observer) Changed(v *ir.Value) {
	o.touched(v)
	for _, analysis := range o.Observers() {
		analysis.Changed(v)
	}
}
