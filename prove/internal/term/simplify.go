package term

// This file folds a term as it is built. Many queries end here, without a solver.

import "github.com/rewrite/rewrite/ir"

func (b *Builder) build(s shape) *Term {
	var values [3]ir.Int
	constant := true
	for i, arg := range s.Args {
		if arg != nil {
			values[i], constant = arg.Value, constant && arg.Op == Const
		}
	}
	if constant {
		return b.Literal(s.Width, s.compute(values[0], values[1], values[2]))
	}
	switch x, y := s.Args[0], s.Args[1]; s.Op {
	case And, Or, Xor, Eq, Add, Mul:
		if x.Op == Const || y.Op != Const && y.ID < x.ID {
			s.Args[0], s.Args[1] = y, x
		}
	}
	if simpler := b.simplify(s); simpler != nil {
		return simpler
	}
	return b.intern(s)
}

// simplify returns a simpler term that equals s, or nil. A commutative
// operation has its constant second.
func (b *Builder) simplify(s shape) *Term {
	x, y, z := s.Args[0], s.Args[1], s.Args[2]
	switch s.Op {
	case Not:
		if x.Op == Not {
			return x.Args[0]
		}
	case And, Or:
		return b.simplifyLogic(s.Op, x, y)
	case If:
		switch {
		case x.IsTrue() || y == z:
			return y
		case x.IsFalse():
			return z
		case s.Width == Bool && (y.Op == Const || z.Op == Const):
			return b.Or(b.And(x, y), b.And(b.Not(x), z))
		}
	case Eq, ULT, SLT:
		if x == y {
			return b.Truth(s.Op == Eq)
		}
	case Add, Sub, Xor, Shl, LShr, AShr:
		if y.IsFalse() {
			return x
		}
	case Mul, UDiv, URem, SDiv, SRem:
		if y.Op == Const && y.Value.IsPowerOf2() {
			return b.byPowerOfTwo(s.Op, x, y)
		}
		if s.Op != Mul && (x == y || x.IsFalse()) {
			return b.trivialDivision(s.Op, x, y)
		}
	case Extract:
		if s.Width == x.Width {
			return x
		}
	}
	return nil
}

func (b *Builder) simplifyLogic(op Op, x, y *Term) *Term {
	switch {
	case y.IsTrue() && op == And, y.IsFalse() && op == Or, x == y:
		return x
	case y.IsTrue() || y.IsFalse():
		return y
	case x.Width == Bool && y.Op == Not && y.Args[0] == x:
		return b.Truth(op == Or)
	}
	return nil
}

// trivialDivision divides zero, or a number by itself.
func (b *Builder) trivialDivision(op Op, x, y *Term) *Term {
	result := b.Int(x.Width, 0)
	if op == URem || op == SRem {
		return result
	}
	if x == y {
		result = b.Int(x.Width, 1)
	}
	return b.If(b.Is(y, 0), b.Int(x.Width, -1), result)
}

// byPowerOfTwo spares the solver a multiplier or a divider.
func (b *Builder) byPowerOfTwo(op Op, x, power *Term) *Term {
	amount := b.Int(x.Width, power.Value.TrailingZeros())
	switch op {
	case Mul:
		return b.Apply(Shl, x, amount)
	case UDiv:
		return b.Apply(LShr, x, amount)
	case URem:
		return b.Apply(And, x, b.Apply(Sub, power, b.Int(x.Width, 1)))
	}
	unsigned, negative := URem, b.Negative(x)
	if op == SDiv {
		unsigned, negative = UDiv, b.Differ(negative, b.Negative(power))
	}
	magnitude := b.Apply(unsigned, b.Abs(x), power)
	return b.If(negative, b.Neg(magnitude), magnitude)
}
