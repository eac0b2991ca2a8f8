package symbolic

// This file compares the events of two runs.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

func (c *Comparison) compareEvents() {
	matched := map[*event]*term.Term{}
	for _, e := range slices.Concat(c.Source.events, c.Target.events) {
		matched[e] = c.False
	}
	for _, s := range c.Source.events {
		candidates := c.Target.events
		if i := slices.IndexFunc(candidates, func(t *event) bool { return t.when == s.when && t.index == s.index }); i >= 0 {
			candidates = candidates[i : i+1]
		}
		for _, t := range candidates {
			if together := c.And(s.when, t.when, c.Eq(s.index, t.index)); !together.IsFalse() && s.least <= t.most && t.least <= s.most {
				matched[s], matched[t] = c.Or(matched[s], together), c.Or(matched[t], together)
				c.compareCalls(together, s, t)
			}
		}
		c.checkSize()
	}
	for _, s := range c.Source.events {
		c.misplaced(c.And(s.when, c.Not(matched[s]), c.Not(c.Target.cut)), func(story *Story) string {
			return fmt.Sprintf("%s calls %s, and %s does not", story.Source, s.Name, story.Target)
		}, s)
	}
	for _, t := range c.Target.events {
		c.misplaced(c.And(t.when, c.Not(matched[t])), func(story *Story) string {
			return fmt.Sprintf("%s calls %s, and %s does not", story.Target, t.Name, story.Source)
		}, t)
	}
}

// misplaced records that the runs have different events. A call that touches nothing but its arguments may move.
func (c *Comparison) misplaced(when *term.Term, describe func(*Story) string, events ...*event) {
	c.AddDifference(when, describe)
	for _, e := range events {
		if (e.Effects.Inaccessible&ir.WriteAccess == 0 || e.Effects.Other == ir.NoAccess && e.Address != nil) && e.Attrs&ir.AttrWillReturn != 0 {
			c.Doubt(when, "it depends on whether the call of "+e.Name+" may move")
		}
	}
}

func (c *Comparison) compareCalls(together *term.Term, s, t *event) {
	same := c.Truth(s.Kind == t.Kind && len(s.args) == len(t.args) && (s.Address == nil) == (t.Address == nil))
	if same.IsTrue() && s.Address != nil {
		same = c.Eq(s.Address, t.Address)
		if isFunction := func(a *term.Term) bool { return a.Op == term.Call && c.objects[a.Args[0]] != nil }; isFunction(s.Address) && isFunction(t.Address) {
			same = c.Truth(s.Address == t.Address)
		}
	}
	c.misplaced(c.And(together, c.Not(same)), func(story *Story) string {
		return fmt.Sprintf("%s calls %s where %s calls %s", story.Target, t.Name, story.Source, s.Name)
	}, s, t)
	if together = c.And(together, same); together.IsFalse() {
		return
	}
	for i := range s.args {
		c.compareValues(together, s.args[i], t.args[i], "pass", fmt.Sprintf(" as argument %d of %s", i+1, s.Name))
	}
	if promisesMore(t.Callee, s.Callee) {
		c.AddDifference(together, func(story *Story) string {
			return fmt.Sprintf("%s promises more of %s than %s does", story.Target, s.Name, story.Source)
		})
	}
	if promisesMore(t.Callee, s.Callee) || promisesMore(s.Callee, t.Callee) {
		c.Doubt(together, "the calls of "+s.Name+" have different attributes")
	}
	for _, o := range c.Target.locals {
		c.Doubt(c.And(together, c.Differ(c.Source.reachable(s.statuses, o.number), c.Target.reachable(t.statuses, o.number))), "it depends on which slots "+s.Name+" can reach")
	}
	if s.Effects.Other == ir.WriteAccess || s.Effects.Args == ir.WriteAccess || slices.ContainsFunc(s.Params, func(a ir.Attr) bool { return a&ir.AttrWriteOnly != 0 }) {
		c.Doubt(together, "it depends on what "+s.Name+" overwrites")
	}
	c.compareMemories(together, s.memory, t.memory, func(leaf *term.Term) *term.Term {
		seen := c.Or(c.Target.mayAccess(t, leaf, ir.ReadAccess), c.Target.mayAccess(t, leaf, ir.WriteAccess))
		if o := c.local(leaf); o != nil {
			seen = c.And(seen, c.statusIn(s.statuses, o).alive)
		}
		return seen
	}, "at the call of "+s.Name)
}

// promisesMore reports whether a has a promise, of those that the runs do not check, that b lacks.
func promisesMore(a, b *Callee) bool {
	for i := range a.Params {
		if a.param(i)&^b.param(i) != 0 {
			return true
		}
	}
	const unchecked = ir.AttrNoSync | ir.AttrNoCallback | ir.AttrNoRecurse
	return a.Tail && !b.Tail || a.Attrs&^b.Attrs&unchecked != 0 ||
		b.Effects.Args&^a.Effects.Args|b.Effects.Other&^a.Effects.Other|b.Effects.Inaccessible&^a.Effects.Inaccessible != 0
}
