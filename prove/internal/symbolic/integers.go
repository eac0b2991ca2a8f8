package symbolic

// This file is the meaning of the instructions and intrinsics on integers.

import (
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

func integerOperations() map[string]func(*operation) {
	return map[string]func(*operation){
		"add": wrapping(term.Add), "sub": wrapping(term.Sub), "mul": wrapping(term.Mul),
		"udiv": division(term.UDiv, term.URem), "urem": division(term.URem, term.URem),
		"sdiv": division(term.SDiv, term.SRem), "srem": division(term.SRem, term.SRem),
		"shl": shift(term.Shl), "lshr": shift(term.LShr), "ashr": shift(term.AShr),
		"and": bitwise(term.And), "or": bitwise(term.Or), "xor": bitwise(term.Xor),
		"trunc": func(o *operation) {
			o.Bits = o.Extract(o.x, 0, o.width)
			o.promise(ir.NUW, func() *term.Term { return o.Not(o.Fits(o.x, o.width, false)) })
			o.promise(ir.NSW, func() *term.Term { return o.Not(o.Fits(o.x, o.width, true)) })
		},
		"zext": func(o *operation) {
			o.Bits = o.ZExt(o.x, o.width)
			o.promise(ir.NonNeg, func() *term.Term { return o.Negative(o.x) })
		},
		"sext": func(o *operation) { o.Bits = o.SExt(o.x, o.width) },
		"icmp": func(o *operation) {
			if o.Bits = o.FromBool(o.Compare(o.Instruction.Predicate, o.x, o.y)); o.from.IsPointer() {
				o.comparePointers()
			}
			o.promise(ir.SameSign, func() *term.Term { return o.Differ(o.Negative(o.x), o.Negative(o.y)) })
		},

		"@umin": extreme(term.ULT, false), "@umax": extreme(term.ULT, true),
		"@smin": extreme(term.SLT, false), "@smax": extreme(term.SLT, true),
		"@ucmp": threeWay(term.ULT), "@scmp": threeWay(term.SLT),
		"@abs": func(o *operation) {
			o.Bits = o.Abs(o.x)
			o.poisonIf(o.And(o.Is(o.y, 1), o.Negative(o.Bits)))
		},
		"@ctpop": func(o *operation) { o.Bits = o.ZExt(o.OnesCount(o.x), o.width) },
		"@ctlz":  zeroCount((*term.Builder).LeadingZeros), "@cttz": zeroCount((*term.Builder).TrailingZeros),
		"@bitreverse": func(o *operation) { o.Bits = o.Reverse(o.x, 1) },
		"@bswap":      func(o *operation) { o.Bits = o.Reverse(o.x, 8) },
		"@fshl":       funnel(true), "@fshr": funnel(false),
		"@uadd.sat": saturating(term.Add, false), "@sadd.sat": saturating(term.Add, true),
		"@usub.sat": saturating(term.Sub, false), "@ssub.sat": saturating(term.Sub, true),
		"@ushl.sat": saturating(term.Shl, false), "@sshl.sat": saturating(term.Shl, true),
		"@uadd.with.overflow": checked(term.Add, false), "@sadd.with.overflow": checked(term.Add, true),
		"@usub.with.overflow": checked(term.Sub, false), "@ssub.with.overflow": checked(term.Sub, true),
		"@umul.with.overflow": checked(term.Mul, false), "@smul.with.overflow": checked(term.Mul, true),
		"@umul.fix": fixedPoint(false, false), "@smul.fix": fixedPoint(true, false),
		"@umul.fix.sat": fixedPoint(false, true), "@smul.fix.sat": fixedPoint(true, true),
		"@expect": firstOperand, "@expect.with.probability": firstOperand,
	}
}

func firstOperand(o *operation) { o.Lane = o.in[0] }

// overflows is Builder.Overflows, for a left shift too.
func (o *operation) overflows(op term.Op, signed bool) *term.Term {
	if op != term.Shl {
		return o.Overflows(op, o.x, o.y, signed)
	}
	back := term.LShr
	if signed {
		back = term.AShr
	}
	return o.Differ(o.Apply(back, o.Apply(term.Shl, o.x, o.y), o.y), o.x)
}

// compute applies a basic operation to the two operands, with the flags that any of them can have.
func (o *operation) compute(op term.Op) {
	o.Bits = o.Apply(op, o.x, o.y)
	if op == term.Shl || op == term.LShr || op == term.AShr {
		o.poisonIf(o.Not(o.Apply(term.ULT, o.y, o.Int(o.width, o.width))))
	}
	o.promise(ir.NUW, func() *term.Term { return o.overflows(op, false) })
	o.promise(ir.NSW, func() *term.Term { return o.overflows(op, true) })
}

func wrapping(op term.Op) func(*operation) { return func(o *operation) { o.compute(op) } }

func bitwise(op term.Op) func(*operation) {
	return func(o *operation) {
		o.compute(op)
		o.promise(ir.Disjoint, func() *term.Term { return o.Not(o.Is(o.Apply(term.And, o.x, o.y), 0)) })
	}
}

func shift(op term.Op) func(*operation) {
	return func(o *operation) {
		o.compute(op)
		o.promise(ir.Exact, func() *term.Term { return o.Differ(o.Apply(term.Shl, o.Bits, o.y), o.x) })
	}
}

func division(op, remainder term.Op) func(*operation) {
	return func(o *operation) {
		o.compute(op)
		o.promise(ir.Exact, func() *term.Term { return o.Not(o.Is(o.Apply(remainder, o.x, o.y), 0)) })
		o.Undefined(o.Or(o.in[1].Poison, o.Is(o.y, 0)), "the divisor is zero or poison")
		if remainder == term.SRem {
			least := o.Or(o.in[0].Poison, o.Eq(o.x, o.Const(ir.SignedMin(o.width))))
			o.Undefined(o.And(least, o.Is(o.y, -1)), "the quotient overflows")
		}
	}
}

func extreme(less term.Op, greatest bool) func(*operation) {
	return func(o *operation) { o.Bits = o.If(o.Eq(o.Apply(less, o.x, o.y), o.Truth(greatest)), o.y, o.x) }
}

func threeWay(less term.Op) func(*operation) {
	return func(o *operation) {
		o.Bits = o.If(o.Eq(o.x, o.y), o.Int(o.width, 0), o.If(o.Apply(less, o.x, o.y), o.Int(o.width, -1), o.Int(o.width, 1)))
	}
}

func zeroCount(count func(*term.Builder, *term.Term) *term.Term) func(*operation) {
	return func(o *operation) {
		o.Bits = o.ZExt(count(o.Builder, o.x), o.width)
		o.poisonIf(o.And(o.Is(o.y, 1), o.Is(o.x, 0)))
	}
}

func funnel(left bool) func(*operation) {
	return func(o *operation) {
		width := o.Int(o.width, o.width)
		up := o.Apply(term.URem, o.z, width)
		down := o.Apply(term.Sub, width, up)
		if !left {
			up, down = down, up
		}
		o.Bits = o.Apply(term.Or, o.Apply(term.Shl, o.x, up), o.Apply(term.LShr, o.y, down))
	}
}

// bound returns the least or the greatest integer.
func (o *operation) bound(signed bool, least *term.Term) *term.Term {
	if signed {
		return o.If(least, o.Const(ir.SignedMin(o.width)), o.Const(ir.SignedMax(o.width)))
	}
	return o.If(least, o.Int(o.width, 0), o.Int(o.width, -1))
}

func saturating(op term.Op, signed bool) func(*operation) {
	return func(o *operation) {
		o.compute(op)
		least := o.Truth(op == term.Sub)
		if signed {
			least = o.Negative(o.x)
		}
		o.Bits = o.If(o.overflows(op, signed), o.bound(signed, least), o.Bits)
	}
}

func checked(op term.Op, signed bool) func(*operation) {
	return func(o *operation) {
		o.compute(op)
		o.overflow = o.overflows(op, signed)
	}
}

// fixedPoint multiplies. A result that is not exact may be rounded either way.
func fixedPoint(signed, saturates bool) func(*operation) {
	return func(o *operation) {
		wide, down := max(2*o.width+1, o.z.Width), term.LShr
		if signed {
			down = term.AShr
		}
		product, scale := o.Apply(term.Mul, o.Extend(o.x, wide, signed), o.Extend(o.y, wide, signed)), o.ZExt(o.z, wide)
		result := o.Apply(down, product, scale)
		up := o.And(o.coin("rounding"), o.Differ(o.Apply(term.Shl, result, scale), product))
		result = o.Apply(term.Add, result, o.ZExt(o.FromBool(up), wide))
		fits := o.Fits(result, o.width, signed)
		if o.Bits = o.If(fits, o.Extract(result, 0, o.width), o.bound(signed, o.Negative(result))); !saturates {
			o.Undefined(o.And(o.Not(fits), o.Not(o.Lane.Poison)), "the product overflows")
		}
	}
}
