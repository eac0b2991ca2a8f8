package bits

// This file answers questions about the case in which a condition has a given result.

import "github.com/rewrite/rewrite/ir"

// A Case is the lanes and runs in which some condition is true, or false, and so is not poison.
// Like Implies, it takes an undef to be the same at every use.
type Case struct {
	analysis *Analysis
	at       *ir.Value
	given    premises
}

// Case returns the case in which the condition is as holds says, just before the instruction at.
// Either value may be nil.
func (a *Analysis) Case(condition *ir.Value, holds bool, at *ir.Value) Case {
	c := Case{analysis: a, at: at}
	if condition != nil {
		c.given.add(condition, holds)
	}
	return c
}

func (c *Case) walk() walk {
	w := c.analysis.walkAt(c.at)
	w.given = &c.given
	return w
}

// Parts yields the conditions that the case fixes, and their results.
func (c *Case) Parts(yield func(condition *ir.Value, holds bool) bool) {
	for _, p := range c.given.list[:c.given.count] {
		if !yield(p.condition, p.holds) {
			return
		}
	}
}

// Facts is Analysis.At, for this case.
func (c *Case) Facts(v *ir.Value) Facts {
	if c.analysis.widthOf(v) == 0 {
		return Facts{}
	}
	f := c.walk().facts(v)
	for part, holds := range c.Parts {
		if part.Op != ir.OpTrunc || part.Operand(0) != v {
			continue
		}
		if part.Flags.Has(ir.NUW) {
			f.UMax = min(f.UMax, 1)
		}
		if holds {
			f.One |= 1
		} else {
			f.Zero |= 1
		}
		f = f.sharpened()
	}
	return f
}

// Compare returns the result of `icmp pred x, y`, if the case settles it.
func (c *Case) Compare(pred ir.Pred, x, y *ir.Value) (holds, known bool) {
	return c.walk().compare(pred, x, y)
}

// Binary returns the facts of the binary instruction v, were its operands x and y.
func (c *Case) Binary(v, x, y *ir.Value) Facts {
	if c.analysis.widthOf(v) == 0 {
		return Facts{}
	}
	return binary(v.Op, v.Flags, c.Facts(x), c.Facts(y)).sharpened()
}

// PoisonImplies reports whether, in this case, b is poison in each lane in which a is.
func (c *Case) PoisonImplies(a, b *ir.Value) bool { return c.poisonImplies(a, b, 0) }

func (c *Case) poisonImplies(a, b *ir.Value, depth int) bool {
	if reaches(a, b, 0) || NotPoison(a) {
		return true
	}
	for part := range c.Parts {
		if reaches(a, part, 0) {
			return true
		}
	}
	return depth < maxPoisonPathDepth && (passesPoison(a) || a.Op == ir.OpSelect) && !createsPoison(a) &&
		everyOperand(a, maxIncoming, func(operand *ir.Value) bool { return c.poisonImplies(operand, b, depth+1) })
}
