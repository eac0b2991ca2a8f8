package interp

// This file holds the intrinsics on integers.

import "github.com/rewrite/rewrite/ir"

// integerIntrinsic computes one lane of a call from its first and last arguments.
func integerIntrinsic(call *ir.Value, name string, first, last lane) lane {
	a, b, width := first.bits, last.bits, call.Type.Scalar().Bits
	count := func(n int) ir.Int { return ir.NewInt(width, int64(n)) }
	signedLimit := pick(a.IsNegative(), ir.SignedMin(width), ir.SignedMax(width))
	var bits ir.Int
	broken := false
	switch name {
	case "umin", "umax":
		bits = pick(a.ULT(b) == (name == "umin"), a, b)
	case "smin", "smax":
		bits = pick(a.SLT(b) == (name == "smin"), a, b)
	case "ucmp":
		bits = pick(a.Eq(b), count(0), pick(a.ULT(b), count(-1), count(1)))
	case "scmp":
		bits = pick(a.Eq(b), count(0), pick(a.SLT(b), count(-1), count(1)))
	case "abs":
		bits, broken = a.Abs(), b.IsOne() && a.Abs().IsNegative()
	case "ctpop":
		bits = count(a.OnesCount())
	case "ctlz":
		bits, broken = count(a.LeadingZeros()), b.IsOne() && a.IsZero()
	case "cttz":
		bits, broken = count(a.TrailingZeros()), b.IsOne() && a.IsZero()
	case "bitreverse":
		bits = a.BitReverse()
	case "uadd.sat":
		bits = pick(a.UAddOverflows(b), count(-1), a.Add(b))
	case "usub.sat":
		bits = pick(a.USubOverflows(b), count(0), a.Sub(b))
	case "sadd.sat":
		bits = pick(a.SAddOverflows(b), signedLimit, a.Add(b))
	case "ssub.sat":
		bits = pick(a.SSubOverflows(b), signedLimit, a.Sub(b))
	default:
		unsupported(call)
	}
	return computed(bits, broken, first, last)
}

func pick(condition bool, yes, no ir.Int) ir.Int {
	if condition {
		return yes
	}
	return no
}
