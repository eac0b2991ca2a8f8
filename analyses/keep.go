package analyses

// KeepDom declares the dominator tree valid again, after an action has updated it by hand.
func (c *Cache) KeepDom() { dominators.Keep(c) }
