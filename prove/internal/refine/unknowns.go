package refine

// This file shows a problem's widths and constants to those who search for rules.

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// An Instance has a number for each of a pattern's integer constants and values. Of a value's, only the width counts.
type Instance map[string]ir.Int

// Unknowns returns the variable of each name of an integer constant, and a zero of its width for each integer value.
func (p *Problem) Unknowns() map[string]*term.Term {
	unknowns := map[string]*term.Term{}
	for _, name := range p.encoder.variant.Bound {
		switch s := p.encoder.names[name]; {
		case s.kind == native.Constant:
			unknowns[name.Name] = s.term
		case s.kind == native.Value && s.value.typ.Scalar().IsInt():
			unknowns[valueName(name)] = p.Int(s.value.typ.Scalar().Bits, 0)
		}
	}
	return unknowns
}

// Instance returns the constants and widths of a counterexample.
func (p *Problem) Instance(values *term.Valuation) Instance {
	instance := Instance{}
	for name, unknown := range p.Unknowns() {
		instance[name] = values.Value(unknown)
	}
	return instance
}

// Hole returns the variable of one of the Claim's Holes.
func (p *Problem) Hole(i int) *term.Term { return p.encoder.holes[i] }

func (e *encoder) hole(i int, t *ir.Type) *term.Term {
	e.holes[i] = e.Var(fmt.Sprint("#hole", i), e.World.Width(t))
	return e.holes[i]
}

// Matters returns whether the pattern gives a value, so that not every replacement will do.
func (p *Problem) Matters() *term.Term {
	return p.And(p.Not(p.Source.AnyFault()), p.Not(p.AnyPoison(p.Before)))
}
