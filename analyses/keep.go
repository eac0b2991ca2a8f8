package analyses

import "github.com/rewrite/rewrite/ir"

// KeepDom declares the dominator tree valid again, after an action has updated it by hand.
func (c *Cache) KeepDom() { dominators.Keep(c) }

// CutOff returns the blocks that have become unreachable, or were made so, since it was last
// called or Dom was first. They are fit for ir.Function.EraseBlocks.
func (c *Cache) CutOff() (blocks []*ir.Block) {
	dom := c.Dom()
	for _, b := range c.Func.Blocks {
		if !dom.Reachable(b) && !c.knownDead[b] {
			c.knownDead[b], blocks = true, append(blocks, b)
		}
	}
	return blocks
}
