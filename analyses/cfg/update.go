package cfg

// This file decides between following the changes to a function and building its tree anew.

import (
	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

// stepsPerBlock is what following may cost before it is given up. It is a variable for the sake of tests.
var stepsPerBlock = 16

// Reset makes t the dominator tree of f, reusing its memory.
func (t *DomTree) Reset(f *ir.Function) {
	t.f, t.doubtful, t.reported, t.order = f, t.doubtful[:0], t.reported[:0], t.order[:0]
	t.searched, t.lingering = len(f.EdgeChanges()), t.lingering[:0]
	t.rebuild()
	if len(t.order) < len(f.Blocks) {
		t.findUnreachable()
		t.report(t.deduceCutOff())
	}
}

func (t *DomTree) rebuild() {
	t.builds++
	t.followed, t.changes, t.marks = len(t.f.EdgeChanges()), t.changes[:0], t.marks[:0]
	t.number()
	t.tree.Clear()
}

// plant makes the follower's tree from the numbered one. A function that seldom changes need not have one.
func (t *DomTree) plant() {
	if t.tree.Len() > 0 {
		return
	}
	t.tree.Grow(2 * t.f.NumSerials())
	for _, id := range t.numbered.Order {
		if t.tree.SetParent(ir.End(t.tails[id]), ir.End(t.heads[id])); id != 0 {
			t.tree.SetParent(ir.End(t.heads[id]), ir.End(t.tails[t.solved().Parent[id]]))
		}
	}
}

// update brings the follower's tree up to date.
func (t *DomTree) update() {
	t.catchUp()
	t.plant()
}

// follows reads a batch of changes, unless building anew is cheaper, for the tree and for the analyses that follow it.
func (t *DomTree) follows(batch []ir.EdgeChange) bool {
	const smallBatch, valuesPerChange = 16, 16
	if len(batch) > smallBatch && len(batch)*valuesPerChange > t.f.NumValues() {
		return false
	}
	t.plant()
	return t.follow(batch, stepsPerBlock*(len(t.f.Blocks)+len(batch)+8))
}

// catchUp brings one of the two forms up to date.
func (t *DomTree) catchUp() {
	batch := t.f.EdgeChanges()[t.followed:]
	if len(batch) == 0 {
		return
	}
	t.followed, t.slowAnswers = t.followed+len(batch), 0
	known := len(t.changes)
	if !t.follows(batch) {
		t.rebuild()
		t.findUnreachable()
	} else if len(t.reported) > 0 {
		for _, change := range t.changes[known:] {
			if change.Added && int(change.From) < len(t.reported) && t.reaches(change.From) {
				t.reported[change.From] = false
			}
		}
	}
}

func (t *DomTree) findUnreachable() {
	t.reported = ends.Cover(t.reported, t.f)
	for _, b := range t.f.Blocks {
		if t.numbered.Reachable(b.ID) {
			t.reported[b.Head()] = false
		} else {
			t.doubtful = append(t.doubtful, b.Head())
		}
	}
}

// A Cursor is how far an analysis has read a tree's Changes.
type Cursor struct {
	build uint64
	read  int
}

// Changes returns what has happened to the reachable part of the graph of ends since the cursor,
// and advances that. Besides ir.Function.EdgeChanges, it lists the edges out of an end as added when
// that becomes reachable and as removed when it ceases to be, and it lists an edge as added when its
// target comes to dominate its source. An entry may be repeated, or outdated by a later one.
//
// It fails for a zero Cursor, and if the tree has been built anew. The caller must then do the same.
func (t *DomTree) Changes(cursor *Cursor) (changes []ir.EdgeChange, ok bool) {
	t.catchUp()
	if ok = cursor.build == t.builds; ok {
		changes = t.changes[cursor.read:]
	}
	*cursor = Cursor{t.builds, len(t.changes)}
	return changes, ok
}
