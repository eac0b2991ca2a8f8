package interp

// This file holds run-time values and the operations on one lane.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// A value is its scalars in order, whatever vectors and aggregates hold them.
type value []lane

// A lane is one scalar, or one byte of memory. Bits that are undef are zero in bits.
type lane struct {
	bits, undef ir.Int
	poison      bool
}

func defined(bits ir.Int) lane { return lane{bits: bits, undef: ir.NewInt(bits.Width(), 0)} }
func undefLane(width int) lane { return lane{bits: ir.NewInt(width, 0), undef: ir.AllOnes(width)} }

func (l lane) isDefined() bool { return !l.poison && l.undef.IsZero() }

func (l lane) poisonIf(condition bool) lane {
	l.poison = l.poison || condition
	return l
}

// moveBits applies a function that only moves, copies, clears or drops bits.
func (l lane) moveBits(f func(ir.Int) ir.Int) lane { return lane{f(l.bits), f(l.undef), l.poison} }

// known returns a lane that it is undefined behaviour not to know.
func (l lane) known(role string) ir.Int {
	if !l.isDefined() {
		undefined("%s is %v", role, l)
	}
	return l.bits
}

func (l lane) number(role string) uint64 {
	n, _ := l.known(role).Trunc(64).Uint64()
	return n
}

func (l lane) refines(old lane) bool {
	fixed := old.undef.Not()
	return old.poison || !l.poison && l.undef.And(fixed).IsZero() && l.bits.And(fixed).Eq(old.bits)
}

func (v value) refines(old value) bool { return slices.EqualFunc(v, old, lane.refines) }

func (l lane) String() string {
	switch {
	case l.poison:
		return "poison"
	case l.undef.IsZero():
		return fmt.Sprintf("%#x", l.bits.Big())
	}
	return fmt.Sprintf("%#x with undef bits %#x", l.bits.Big(), l.undef.Big())
}

// computed is the result of an operation in which any input bit may affect any output bit.
func computed(result ir.Int, broken bool, inputs ...lane) lane {
	out := defined(result).poisonIf(broken)
	for _, in := range inputs {
		if !in.undef.IsZero() {
			out = undefLane(result.Width()).poisonIf(out.poison)
		}
		out = out.poisonIf(in.poison)
	}
	return out
}

func binary(op ir.Op, flags ir.Flags, x, y lane) lane {
	a, b := x.bits, y.bits
	wraps := func(unsigned, signed bool) bool { return flags.Has(ir.NUW) && unsigned || flags.Has(ir.NSW) && signed }
	poison, eitherUndef := x.poison || y.poison, x.undef.Or(y.undef)
	switch op {
	case ir.OpAdd:
		return computed(a.Add(b), wraps(a.UAddOverflows(b), a.SAddOverflows(b)), x, y)
	case ir.OpSub:
		return computed(a.Sub(b), wraps(a.USubOverflows(b), a.SSubOverflows(b)), x, y)
	case ir.OpMul:
		return computed(a.Mul(b), wraps(a.UMulOverflows(b), a.SMulOverflows(b)), x, y)
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem:
		return divide(op, flags, x, y)
	case ir.OpAnd:
		return lane{a.And(b), eitherUndef.And(a.Or(x.undef)).And(b.Or(y.undef)), poison}
	case ir.OpOr:
		return lane{a.Or(b), eitherUndef.And(a.Or(b).Not()), poison || flags.Has(ir.Disjoint) && !a.And(b).IsZero()}
	case ir.OpXor:
		return lane{a.Xor(b).And(eitherUndef.Not()), eitherUndef, poison}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		count, small := b.Uint64()
		if !y.isDefined() || !small || count >= uint64(a.Width()) {
			return x.poisonIf(true)
		}
		n := int(count)
		shift := ir.Int.Shl
		if op == ir.OpLShr {
			shift = ir.Int.LShr
		} else if op == ir.OpAShr {
			shift = ir.Int.AShr
		}
		broken := wraps(a.UShlOverflows(n), a.SShlOverflows(n)) || flags.Has(ir.Exact) && a.TrailingZeros() < n
		return x.moveBits(func(i ir.Int) ir.Int { return shift(i, n) }).poisonIf(broken)
	}
	unsupported(op)
	return lane{}
}

func divide(op ir.Op, flags ir.Flags, x, y lane) lane {
	a, b := x.bits, y.known("a divisor")
	signed := op == ir.OpSDiv || op == ir.OpSRem
	if b.IsZero() || signed && a.SDivOverflows(b) {
		undefined("%v of %v by %v", op, a, b)
	}
	quotient, remainder := a.UDiv(b), a.URem(b)
	if signed {
		quotient, remainder = a.SDiv(b), a.SRem(b)
	}
	if op == ir.OpURem || op == ir.OpSRem {
		return computed(remainder, false, x)
	}
	return computed(quotient, flags.Has(ir.Exact) && !remainder.IsZero(), x)
}

func compare(pred ir.Pred, flags ir.Flags, x, y lane) lane {
	a, b := x.bits, y.bits
	less := a.ULT(b)
	if pred.IsSigned() {
		less = a.SLT(b)
	}
	var holds bool
	switch pred {
	case ir.PredEQ, ir.PredNE:
		holds = a.Eq(b) == (pred == ir.PredEQ)
	case ir.PredULT, ir.PredSLT:
		holds = less
	case ir.PredUGE, ir.PredSGE:
		holds = !less
	case ir.PredULE, ir.PredSLE:
		holds = less || a.Eq(b)
	default:
		holds = !less && !a.Eq(b)
	}
	result, _ := ir.ConstBool(holds).Int()
	return computed(result, flags.Has(ir.SameSign) && a.IsNegative() != b.IsNegative(), x, y)
}

// resize is any cast between integers and pointers.
func resize(op ir.Op, flags ir.Flags, x lane, width int) lane {
	if op == ir.OpSExt {
		return x.moveBits(func(i ir.Int) ir.Int { return i.SExt(width) })
	}
	out, from := x.moveBits(func(i ir.Int) ir.Int { return i.ZExt(width) }), x.bits
	return out.poisonIf(flags.Has(ir.NonNeg) && from.IsNegative() ||
		flags.Has(ir.NUW) && !out.bits.ZExt(from.Width()).Eq(from) ||
		flags.Has(ir.NSW) && !out.bits.SExt(from.Width()).Eq(from))
}

// regroup joins lanes into one string of bits and cuts that into lanes of
// another width, as a store and a load would.
func regroup(lanes value, width int, bigEndian bool) value {
	from := lanes[0].bits.Width()
	out := make(value, len(lanes)*from/width)
	for i := range out {
		out[i] = defined(ir.NewInt(width, 0))
		for j := i * width / from; j*from < (i+1)*width; j++ {
			up := j*from - i*width
			if bigEndian {
				up = (i+1)*width - (j+1)*from
			}
			part := lanes[j].moveBits(func(n ir.Int) ir.Int { return n.LShr(max(-up, 0)).ZExt(width).Shl(max(up, 0)) })
			out[i] = binary(ir.OpOr, 0, out[i], part)
		}
	}
	return out
}
