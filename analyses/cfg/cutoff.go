package cfg

// This file finds the blocks that changes have cut off from the entry.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses/internal/ends"
	"github.com/rewrite/rewrite/ir"
)

// stepsPerSearch is what CutOff may spend on searching, before it asks the tree. It is a variable for the sake of tests.
var stepsPerSearch = 256

// A reachSearch decides reachability without the tree, whose repair costs more unless the entry is far away.
type reachSearch struct {
	searched  int      // how many of the function's EdgeChanges had been made when CutOff was last called
	lingering []ir.End // the heads of those that it has returned, and that may not have been erased yet

	steps            int       // left
	verdicts         []verdict // by block ID; undecided between calls
	marked, suspects []*ir.Block
}

type verdict uint8

const (
	undecided verdict = iota
	visited
	reached
	lost
)

// CutOff returns the blocks that have become unreachable, or were made so, since it was last
// called or the tree was made. Its cost follows the changes, not the size of the function.
func (t *DomTree) CutOff() []*ir.Block {
	blocks, found := t.searchCutOff()
	if !found {
		blocks = t.deduceCutOff()
	}
	return t.report(blocks)
}

func (t *DomTree) report(blocks []*ir.Block) []*ir.Block {
	for _, b := range blocks {
		t.reported = ends.Cover(t.reported, t.f)
		t.reported[b.Head()], t.lingering = true, append(t.lingering, b.Head())
	}
	// The order must not depend on when the tree was asked.
	slices.SortFunc(blocks, func(a, b *ir.Block) int { return cmp.Compare(a.Head(), b.Head()) })
	t.searched = len(t.f.EdgeChanges())
	return slices.Compact(blocks)
}

func (t *DomTree) deduceCutOff() (blocks []*ir.Block) {
	t.catchUp()
	for _, head := range t.doubtful {
		if b := t.f.BlockAt(head); b != nil && !t.Reachable(b) && (int(head) >= len(t.reported) || !t.reported[head]) {
			blocks = append(blocks, b)
		}
	}
	t.doubtful = t.doubtful[:0]
	return blocks
}

// searchCutOff needs every block to have been reachable at the last call. One that is not any more is then new,
// or has lost an edge into it, or follows another such.
func (t *DomTree) searchCutOff() (blocks []*ir.Block, ok bool) {
	s, changes := &t.reachSearch, t.f.EdgeChanges()[t.searched:]
	for n := len(s.lingering); n > 0 && t.f.BlockAt(s.lingering[n-1]) == nil; n-- {
		s.lingering = s.lingering[:n-1]
	}
	if len(s.lingering) > 0 {
		return nil, false
	}
	s.steps, s.marked, s.suspects = stepsPerSearch+len(changes), s.marked[:0], s.suspects[:0]
	s.verdicts = slices.Grow(s.verdicts[:0], len(t.f.Blocks))[:len(t.f.Blocks)]
	s.mark(t.f.Entry(), reached)
	for _, change := range changes {
		if b := t.f.BlockAt(change.To); b != nil && (!change.Added || change.From.IsHead()) {
			s.suspects = append(s.suspects, b)
		}
	}
	for i := 0; i < len(s.suspects) && s.steps >= 0; i++ {
		first := len(s.marked)
		if b := s.suspects[i]; s.verdicts[b.ID] != undecided {
			continue
		} else if s.leadsTo(b) || s.steps < 0 {
			for _, other := range s.marked[first:] {
				if s.verdicts[other.ID] == visited {
					s.verdicts[other.ID] = undecided
				}
			}
			continue
		}
		for _, b := range s.marked[first:] {
			s.verdicts[b.ID], blocks, s.suspects = lost, append(blocks, b), append(s.suspects, b.Successors()...)
		}
	}
	for _, b := range s.marked {
		s.verdicts[b.ID] = undecided
	}
	return blocks, s.steps >= 0
}

func (s *reachSearch) mark(b *ir.Block, v verdict) {
	s.verdicts[b.ID], s.marked = v, append(s.marked, b)
}

// leadsTo searches backwards from b for a block that is known to be reached.
func (s *reachSearch) leadsTo(b *ir.Block) bool {
	s.mark(b, visited)
	for _, pred := range b.Preds {
		if s.steps--; s.steps < 0 {
			return false
		}
		if v := s.verdicts[pred.ID]; v == reached || v == undecided && s.leadsTo(pred) {
			s.verdicts[b.ID] = reached
			return true
		}
	}
	return false
}
