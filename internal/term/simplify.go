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
	if s.Op == Call {
		return b.intern(s)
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
	if known := b.terms[s]; known != nil {
		return known
	}
	if simpler := b.simplify(s); simpler != nil {
		b.terms[s] = simpler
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
		case x.Op == Not:
			return b.If(x.Args[0], z, y)
		case y.Op == If && y.Args[0] == x:
			return b.If(x, y.Args[1], z)
		case z.Op == If && z.Args[0] == x:
			return b.If(x, y, z.Args[2])
		case s.Width == Bool && (y.Op == Const || z.Op == Const):
			return b.Or(b.And(x, y), b.And(b.Not(x), z))
		}
	case Eq, ULT, SLT:
		if x == y {
			return b.Truth(s.Op == Eq)
		}
		if s.Op == ULT && (y.IsFalse() || x.IsTrue()) {
			return b.False
		}
		if s.Op == Eq && y.Op == Const {
			return b.equalsConstant(x, y)
		}
	case Add, Sub, Xor, Shl, LShr, AShr:
		if y.IsFalse() {
			return x
		}
		return b.simplifyArithmetic(s.Op, x, y)
	case Mul, UDiv, URem, SDiv, SRem:
		if s.Op == Mul && y.IsFalse() {
			return y
		}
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
		return b.simplifyExtract(x, s.Width, int(s.number))
	case Concat:
		return b.simplifyConcat(x, y)
	case SExt:
		if x.Op == SExt {
			return b.SExt(x.Args[0], s.Width)
		}
	}
	return nil
}

func (b *Builder) equalsConstant(x, k *Term) *Term {
	first, second := x.Args[0], x.Args[1]
	switch {
	case x.Width == Bool && k.IsTrue():
		return x
	case x.Width == Bool:
		return b.Not(x)
	case x.Op == If && (second.Op == Const || x.Args[2].Op == Const):
		return b.If(first, b.Eq(second, k), b.Eq(x.Args[2], k))
	case x.Op == Add && second.Op == Const:
		return b.Eq(first, b.Apply(Sub, k, second))
	case x.Op == Concat && (first.Op == Const || second.Op == Const):
		return b.And(b.Eq(first, b.Extract(k, second.Width, first.Width)), b.Eq(second, b.Extract(k, 0, second.Width)))
	}
	return nil
}

func (b *Builder) simplifyArithmetic(op Op, x, y *Term) *Term {
	switch {
	case x == y && (op == Sub || op == Xor):
		return b.Literal(x.Width, ir.NewInt(x.Bits(), 0))
	case op == Add && y.Op == Const && x.Op == Add && x.Args[1].Op == Const:
		return b.Apply(Add, x.Args[0], b.Apply(Add, x.Args[1], y))
	case op >= Shl && x.IsFalse():
		return x
	}
	return nil
}

func (b *Builder) simplifyExtract(x *Term, width, low int) *Term {
	first, second := x.Args[0], x.Args[1]
	switch {
	case x.Op == Extract:
		return b.Extract(first, x.LowestBit()+low, width)
	case x.Op == SExt && low+width <= first.Width:
		return b.Extract(first, low, width)
	case x.Op == SExt:
		low = min(low, first.Width-1)
		return b.SExt(b.Extract(first, low, first.Width-low), width)
	case x.Op == LShr && second.Op == Const && shiftCount(second.Value)+low+width <= x.Width:
		return b.Extract(first, shiftCount(second.Value)+low, width)
	case x.Op == If && second.Op == Const && x.Args[2].Op == Const:
		return b.If(first, b.Extract(second, low, width), b.Extract(x.Args[2], low, width))
	case x.Op != Concat:
		return nil
	case low >= second.Width:
		return b.Extract(first, low-second.Width, width)
	case low+width <= second.Width:
		return b.Extract(second, low, width)
	}
	return b.Apply(Concat, b.Extract(first, 0, low+width-second.Width), b.Extract(second, low, second.Width-low))
}

// simplifyConcat puts together again the bytes of a value that went through memory.
func (b *Builder) simplifyConcat(high, low *Term) *Term {
	switch {
	case high.Op == Extract && low.Op == Extract && high.Args[0] == low.Args[0] && high.LowestBit() == low.LowestBit()+low.Width:
		return b.Extract(low.Args[0], low.LowestBit(), high.Width+low.Width)
	case high.Op == If && low.Op == If && high.Args[0] == low.Args[0]:
		return b.If(high.Args[0], b.Apply(Concat, high.Args[1], low.Args[1]), b.Apply(Concat, high.Args[2], low.Args[2]))
	case high.Op == Concat && high.Args[1].Op == Const && low.Op == Const:
		return b.Apply(Concat, high.Args[0], b.Apply(Concat, high.Args[1], low))
	case low.Op == Concat:
		top := low.Args[0]
		if high.Op == Const && top.Op == Const || top.Op != Const && b.simplifyConcat(high, top) != nil {
			return b.Apply(Concat, b.Apply(Concat, high, top), low.Args[1])
		}
	}
	return nil
}

func opposite(x, y *Term) bool {
	return y.Op == Not && y.Args[0] == x || x.Op == Not && x.Args[0] == y
}

func (b *Builder) simplifyLogic(op Op, x, y *Term) *Term {
	switch {
	case y.IsTrue() && op == And, y.IsFalse() && op == Or, x == y:
		return x
	case y.IsTrue() || y.IsFalse():
		return y
	case x.Width == Bool && y.Op == Not && y.Args[0] == x:
		return b.Truth(op == Or)
	case y.Op == op && (y.Args[0] == x || y.Args[1] == x):
		return y
	case op == Or && x.Op == And && y.Op == And: // the two arms of a branch meet again
		for i := range 4 {
			if x.Args[i/2] == y.Args[i%2] && opposite(x.Args[1-i/2], y.Args[1-i%2]) {
				return x.Args[i/2]
			}
		}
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
