package term

// This file evaluates terms.

import "github.com/rewrite/rewrite/ir"

// A Model gives values to variables. One that it leaves out is zero.
type Model map[*Term]ir.Int

// Value evaluates t.
func (m Model) Value(t *Term) ir.Int {
	p := Compile(t)
	for i, v := range p.Vars {
		if value, given := m[v]; given {
			p.Set(i, value)
		}
	}
	return p.Run()
}

// Holds evaluates a Boolean.
func (m Model) Holds(t *Term) bool { return m.Value(t).IsOne() }

// A Program evaluates one term many times.
type Program struct {
	// Vars and Constants are the leaves of the term.
	Vars, Constants []*Term

	steps  []*Term
	values []ir.Int // by ID; the term's own is last
}

// Compile prepares t, with every variable zero.
func Compile(t *Term) *Program {
	p := &Program{values: make([]ir.Int, t.ID+1)}
	for _, each := range Reachable(t) {
		switch each.Op {
		case Const:
			p.Constants, p.values[each.ID] = append(p.Constants, each), each.Value
		case Var:
			p.Vars, p.values[each.ID] = append(p.Vars, each), ir.NewInt(each.Bits(), 0)
		default:
			p.steps = append(p.steps, each)
		}
	}
	return p
}

// Size is the number of operations in one Run.
func (p *Program) Size() int { return len(p.steps) }

// Set gives Vars[i] a value.
func (p *Program) Set(i int, v ir.Int) { p.values[p.Vars[i].ID] = v }

// Get returns the value of Vars[i].
func (p *Program) Get(i int) ir.Int { return p.values[p.Vars[i].ID] }

// Model returns the values of all variables.
func (p *Program) Model() Model {
	m := Model{}
	for i, v := range p.Vars {
		m[v] = p.Get(i)
	}
	return m
}

// Run returns the term's value.
func (p *Program) Run() ir.Int {
	for _, t := range p.steps {
		var y, z ir.Int
		if t.Args[1] != nil {
			y = p.values[t.Args[1].ID]
		}
		if t.Args[2] != nil {
			z = p.values[t.Args[2].ID]
		}
		p.values[t.ID] = t.compute(p.values[t.Args[0].ID], y, z)
	}
	return p.values[len(p.values)-1]
}

func truth(holds bool) ir.Int {
	if holds {
		return ir.NewUint(1, 1)
	}
	return ir.NewUint(1, 0)
}

func (s *shape) compute(x, y, z ir.Int) ir.Int {
	switch s.Op {
	case Not:
		return x.Not()
	case And:
		return x.And(y)
	case Or:
		return x.Or(y)
	case Xor:
		return x.Xor(y)
	case If:
		if x.IsOne() {
			return y
		}
		return z
	case Eq:
		return truth(x.Eq(y))
	case ULT:
		return truth(x.ULT(y))
	case SLT:
		return truth(x.SLT(y))
	case Add:
		return x.Add(y)
	case Sub:
		return x.Sub(y)
	case Mul:
		return x.Mul(y)
	case UDiv, URem, SDiv, SRem:
		return divide(s.Op, x, y)
	case Shl:
		return x.Shl(shiftCount(y))
	case LShr:
		return x.LShr(shiftCount(y))
	case AShr:
		return x.AShr(shiftCount(y))
	case Concat:
		return x.ZExt(s.Width).Shl(y.Width()).Or(y.ZExt(s.Width))
	case Extract:
		return x.LShr(int(s.number)).Trunc(s.Width)
	case SExt:
		return x.SExt(s.Width)
	}
	return s.computeFloat(x, y, z)
}

func shiftCount(n ir.Int) int {
	if count, small := n.Uint64(); small && count < uint64(n.Width()) {
		return int(count)
	}
	return n.Width()
}

func divide(op Op, x, y ir.Int) ir.Int {
	switch {
	case y.IsZero() && (op == URem || op == SRem):
		return x
	case y.IsZero() && op == SDiv && x.IsNegative():
		return ir.NewInt(x.Width(), 1)
	case y.IsZero():
		return ir.AllOnes(x.Width())
	case op == UDiv:
		return x.UDiv(y)
	case op == URem:
		return x.URem(y)
	case op == SDiv:
		return x.SDiv(y)
	}
	return x.SRem(y)
}
