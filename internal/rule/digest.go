package rule

// This file tells which clauses are the same. The variants of a rule mostly repeat one another's.

import (
	"crypto/sha256"
	"encoding/binary"
)

// digest sums up a clause in a given place, but for the names and the positions in it.
func (c *Clause) digest(place int) string {
	const size = 16
	e := encoder{data: make([]byte, 0, 256)}
	if c.Some { // It goes on with the clause after it.
		e.number(place + 1)
	} else {
		e.number(0)
	}
	e.variable(c.Var)
	e.expr(c.Expr())
	sum := sha256.Sum256(e.data)
	return string(sum[:size])
}

func (e *encoder) variable(v *Var) {
	if v == nil {
		e.text("")
		return
	}
	e.text(v.Kind.String())
	e.number(v.Slot)
}

func (e *encoder) expr(n *Expr) {
	e.number(int(n.Op))
	e.text(n.Kind.String())
	e.variable(n.Var)
	switch {
	case n.Op == Call: // The kinds of the arguments tell overloads apart, and the topic an extension from the shipped function that it hides.
		e.number(int(n.Entry.Role))
		e.text(n.Entry.Topic)
		e.text(n.Entry.Name)
	case n.Op == Literal:
		e.data, _ = binary.Append(e.data, binary.LittleEndian, n.Bool) // It fails only for types of no fixed size.
		for _, number := range [...]int{n.Int, int(n.Predicate), int(n.Flag), n.Constant.Width()} {
			e.number(number)
		}
		if e.text(n.Text); n.Constant.Width() > 0 {
			e.text(n.Constant.String())
		}
		if n.Type != nil {
			e.text(n.Type.String())
		}
	}
	e.number(len(n.Args))
	for _, arg := range n.Args {
		e.expr(arg)
	}
}
