// This file keeps a dominator tree right while edges are split, without renumbering it.

package cfg

import "github.com/rewrite/rewrite/ir"

// A split is a block that was put on some of the edges into its only successor.
type split struct {
	idom      *ir.Block
	dominated *ir.Block // the successor, if the block dominates it
}

// AddSplit records the function's newest block, which has one successor and has taken over some
// of that one's predecessors, at least one of them reachable. Questions of dominance stay cheap;
// the first that needs the blocks' numbers or order rebuilds the tree.
func (t *DomTree) AddSplit(b *ir.Block) {
	successor := b.Successors()[0]
	s := split{idom: t.IDom(successor), dominated: successor}
	for _, pred := range successor.Preds {
		if t.Reachable(pred) && !t.BlockDominates(successor, pred) {
			s = split{}
			break
		}
	}
	if s.dominated == nil {
		for _, pred := range b.Preds {
			if s.idom == nil && t.Reachable(pred) {
				s.idom = pred
			} else if t.Reachable(pred) {
				s.idom = t.CommonDominator(s.idom, pred)
			}
		}
	} else if below := t.splitOf(successor); below != nil {
		below.idom = b
	} else {
		t.tree.Parent[successor.ID] = b.ID
	}
	t.splits = append(t.splits, s)
}

func (t *DomTree) splitOf(b *ir.Block) *split {
	if i := int(b.ID) - len(t.blocks); 0 <= i && i < len(t.splits) {
		return &t.splits[i]
	}
	return nil
}

func (t *DomTree) dominatesWithSplits(a, b *ir.Block) bool {
	for s := t.splitOf(b); s != nil; s = t.splitOf(b) {
		if a == b {
			return true
		}
		b = s.idom
	}
	for s := t.splitOf(a); s != nil; s = t.splitOf(a) {
		if a = s.dominated; a == nil {
			return false
		}
	}
	return int(max(a.ID, b.ID)) < len(t.blocks) && t.tree.Dominates(a.ID, b.ID)
}

func (t *DomTree) renumbered() *DomTree {
	if len(t.splits) > 0 {
		*t = *NewDomTree(t.blocks[0].Func)
	}
	return t
}
