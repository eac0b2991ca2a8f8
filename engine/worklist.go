package engine

// This file follows the changes that a rewrite makes, to learn which
// instructions to visit again and which may have died.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

type worklist struct {
	// order is the sweep's instructions; queue has those to visit before the sweep goes on.
	order, queue []*ir.Value
	marks        []mark // by ID
	// epoch is such that no earlier pass has seen its sum with the function's version.
	epoch uint64
	// unreachable is by Serial, as of the sweep's start. It is empty if there is no such block.
	unreachable []bool
	// rewired has the blocks at either end of the edges that the current rewrite has changed.
	rewired []*ir.Block
}

// A mark says when no rule last matched at an instruction: the epoch plus the function's version.
// Its highest bit says that the instruction is yet to be visited.
type mark uint64

const pending mark = 1 << 63

// cover makes room for the marks of so many values. Nothing is pending between sweeps.
func (l *worklist) cover(numValues int) {
	if missing := numValues - len(l.marks); missing > 0 {
		l.marks = append(l.marks, make([]mark, missing)...)
	}
}

func (l *worklist) markUnreachable(reachable []*ir.Block, f *ir.Function) {
	l.unreachable = l.unreachable[:0]
	if len(reachable) == len(f.Blocks) {
		return
	}
	l.unreachable = slices.Grow(l.unreachable, f.NumSerials())[:f.NumSerials()]
	for i := range l.unreachable {
		l.unreachable[i] = true
	}
	for _, b := range reachable {
		l.unreachable[b.Serial()] = false
	}
}

// isReachable holds of every new block, since one that a rewrite cuts off is erased at once.
func (l *worklist) isReachable(b *ir.Block) bool {
	return int(b.Serial()) >= len(l.unreachable) || !l.unreachable[b.Serial()]
}

// revisitAround queues the terminators and phis near a block that has changed, since a pattern of
// blocks may have its root in any of them. They wait for the end of the sweep, so that one visit
// serves many changes. A crowded block's neighbours wait for the next sweep.
func (w *worker) revisitAround(b *ir.Block, distance int) {
	const crowded = 8
	if b.Erased() || b.Terminator() == nil { // A block has none while it is being erased or merged.
		return
	}
	w.enqueue(&w.order, b.Terminator())
	if first := b.First(); first.Op == ir.OpPhi {
		w.enqueue(&w.order, first)
	}
	for i := 0; distance > 0 && len(b.Preds) <= crowded && i < len(b.Preds); i++ {
		w.revisitAround(b.Preds[i], distance-1)
	}
}

// revisit queues v. A long switch or phi waits for the end of the sweep: a visit may read all its
// entries, and one for each change to an entry would take quadratic time.
func (w *worker) revisit(v *ir.Value) {
	const long = 32
	if (v.Op == ir.OpSwitch || v.Op == ir.OpPhi) && v.NumOperands() > long {
		w.enqueue(&w.order, v)
	} else {
		w.enqueue(&w.queue, v)
	}
}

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
	if !w.pass.revisits || !w.pass.Roots.Has(v.Op) {
		return
	}
	if w.cover(int(v.ID) + 1); w.marks[v.ID]&pending == 0 {
		w.marks[v.ID], *list = w.marks[v.ID]|pending, append(*list, v)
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
	if v.Op.IsTerminator() {
		o.rewired = append(append(o.rewired, v.Block), v.Successors()...)
	}
	o.touched(v)
	if v.Type != ir.Void {
		o.maybeDead = append(o.maybeDead, v)
	}
	for _, analysis := range o.Observers() {
		analysis.Inserted(v)
	}
}

func (o *observer) Removing(v *ir.Value) {
	if v.Op.IsTerminator() {
		o.rewired = append(append(o.rewired, v.Block), v.Successors()...)
	} else if w := (*worker)(o); v.Op != ir.OpDebug && w.pass.revisits && w.pass.ReadsBlocks {
		// A rule that names the targets of its root may come to match when one of them loses an instruction.
		w.revisitAround(v.Block, 1)
	}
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
	// Whether a split or a merge moves a terminator depends on debug records, and the order of visits must not.
	if !v.Op.IsTerminator() {
		o.touched(v)
	}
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
