package term

// This file holds the floating-point operations, which z3 and the evaluator each compute in their own way.
// Their operands must be finite, and those of a product, a quotient, a remainder or a root positive;
// otherwise the result is zero. Their users spell out the special cases, which need no arithmetic.

import (
	"fmt"
	"math/big"

	"github.com/rewrite/rewrite/ir"
)

// A Format is a binary format of IEEE 754: a sign, and so many bits of exponent and of fraction.
type Format struct{ Exponent, Fraction int }

// Width is the number of bits.
func (f Format) Width() int { return 1 + f.Exponent + f.Fraction }

// Bias is the exponent field of 1.0.
func (f Format) Bias() int { return 1<<(f.Exponent-1) - 1 }

// Infinity returns the bits of positive infinity.
func (f Format) Infinity() ir.Int { return ir.LowMask(f.Width(), f.Exponent).Shl(f.Fraction) }

// IsFloat reports whether t is a floating-point operation.
func (t *Term) IsFloat() bool { return t.Op >= FAdd }

func (b *Builder) float(op Op, width int, from, to Format, args ...*Term) *Term {
	s := shape{Op: op, Width: width}
	for i, n := range []int{from.Exponent, from.Fraction, to.Exponent, to.Fraction} {
		s.number |= uint64(n) << (8 * i)
	}
	copy(s.Args[:], args)
	return b.build(s)
}

func (s *shape) formats() (from, to Format) {
	field := func(i int) int { return int(s.number >> (8 * i) & 0xff) }
	return Format{field(0), field(1)}, Format{field(2), field(3)}
}

// Arithmetic applies one of FAdd to FSqrt.
func (b *Builder) Arithmetic(op Op, f Format, args ...*Term) *Term {
	return b.float(op, f.Width(), f, f, args...)
}

// Convert changes a number's format.
func (b *Builder) Convert(from, to Format, x *Term) *Term {
	return b.float(FConvert, to.Width(), from, to, x)
}

// FromInt converts an unsigned integer.
func (b *Builder) FromInt(to Format, x *Term) *Term {
	return b.float(FFromInt, to.Width(), to, to, x)
}

// Opaque returns a floating-point operation as the call of an unknown function.
func (b *Builder) Opaque(t *Term) *Term {
	return b.Call(fmt.Sprint("#operation", t.Op, t.number, t.Args[0].Width), t.Width, t.Operands()...)
}

func (t *Term) floatExpression() string {
	from, to := t.formats()
	convert := func(f Format) string { return fmt.Sprintf("(_ to_fp %d %d)", f.Exponent, f.Fraction+1) }
	operands, valid := "", ""
	for _, arg := range t.Operands() {
		x := fmt.Sprintf("(%s %s)", convert(from), arg.Symbol())
		operands += " " + x
		valid += fmt.Sprintf(" (not (fp.isNaN %s)) (not (fp.isInfinite %[1]s))", x)
		if t.needsPositive() {
			valid += fmt.Sprintf(" (fp.isPositive %s) (not (fp.isZero %[1]s))", x)
		}
	}
	operator := [...]string{
		FAdd: "fp.add RNE", FMul: "fp.mul RNE", FDiv: "fp.div RNE", FMA: "fp.fma RNE", FSqrt: "fp.sqrt RNE", FConvert: convert(to) + " RNE",
	}
	if t.Op == FFromInt {
		return fmt.Sprintf("(fp.to_ieee_bv ((_ to_fp_unsigned %d %d) RNE %s))", to.Exponent, to.Fraction+1, t.Args[0].Symbol())
	}
	return fmt.Sprintf("(ite (and%s) (fp.to_ieee_bv (%s%s)) (_ bv0 %d))", valid, operator[t.Op], operands, t.Width)
}

func (s *shape) needsPositive() bool {
	return s.Op == FMul || s.Op == FDiv || s.Op == FRem || s.Op == FSqrt
}

// An exact number is mantissa * 2^exponent.
type exact struct {
	mantissa *big.Int
	exponent int
}

func (f Format) decode(bits ir.Int) exact {
	field, _ := bits.LShr(f.Fraction).Trunc(f.Exponent).Uint64()
	x := exact{bits.Trunc(f.Fraction).Big(), max(int(field), 1) - f.Bias() - f.Fraction}
	if field != 0 {
		x.mantissa.SetBit(x.mantissa, f.Fraction, 1)
	}
	if bits.IsNegative() {
		x.mantissa.Neg(x.mantissa)
	}
	return x
}

// at returns the mantissa for a lower exponent.
func (x exact) at(exponent int) *big.Int {
	return new(big.Int).Lsh(x.mantissa, uint(x.exponent-exponent))
}

func (x exact) plus(y exact) exact {
	exponent := min(x.exponent, y.exponent)
	return exact{new(big.Int).Add(x.at(exponent), y.at(exponent)), exponent}
}

func (x exact) times(y exact) exact {
	return exact{new(big.Int).Mul(x.mantissa, y.mantissa), x.exponent + y.exponent}
}

// rounded returns the magnitude in units of 2^exponent.
func (x exact) rounded(exponent int) *big.Int {
	n, drop := new(big.Int).Abs(x.mantissa), exponent-x.exponent
	if drop <= 0 || n.Sign() == 0 {
		return n.Lsh(n, uint(max(-drop, 0)))
	}
	half, more := n.Bit(drop-1) == 1, int(n.TrailingZeroBits()) < drop-1
	n.Rsh(n, uint(drop))
	if half && (more || n.Bit(0) == 1) {
		n.Add(n, big.NewInt(1))
	}
	return n
}

// encode rounds x. A zero takes the given sign.
func (f Format) encode(x exact, negativeZero bool) ir.Int {
	bits := ir.NewInt(f.Width(), 0)
	if x.mantissa.Sign() != 0 {
		field := max(x.mantissa.BitLen()+x.exponent-1+f.Bias(), 1)
		bits = f.Infinity()
		if field < 1<<f.Exponent-1 { // the leading one, and any carry, go into the exponent
			bits = ir.NewInt(f.Width(), int64(field-1)).Shl(f.Fraction).Add(ir.IntFromBig(f.Width(), x.rounded(field-f.Bias()-f.Fraction)))
		}
	}
	if x.mantissa.Sign() < 0 || x.mantissa.Sign() == 0 && negativeZero {
		bits = bits.Or(ir.SignedMin(f.Width()))
	}
	return bits
}

// inexact returns a number that rounds as one does that lies between n and n+1, or is n if nothing was left over.
func inexact(n, leftOver *big.Int, exponent int) exact {
	n.Lsh(n, 1)
	return exact{n.SetBit(n, 0, uint(leftOver.Sign())), exponent - 1}
}

func (s *shape) computeFloat(a, b, c ir.Int) ir.Int {
	from, to := s.formats()
	if s.Op == FFromInt {
		return to.encode(exact{a.Big(), 0}, false)
	}
	var operands [3]exact
	for i, bits := range []ir.Int{a, b, c} {
		if s.Args[i] == nil {
			break
		}
		operands[i] = from.decode(bits)
		if bits.And(from.Infinity()).Eq(from.Infinity()) || s.needsPositive() && operands[i].mantissa.Sign() <= 0 {
			return ir.NewInt(s.Width, 0)
		}
	}
	x, y, spare := operands[0], operands[1], 2*from.Fraction+4
	switch s.Op {
	case FAdd:
		return to.encode(x.plus(y), a.IsNegative() && b.IsNegative())
	case FMul:
		return to.encode(x.times(y), false)
	case FMA:
		return to.encode(x.times(y).plus(operands[2]), a.IsNegative() != b.IsNegative() && c.IsNegative())
	case FDiv:
		quotient, remainder := new(big.Int).QuoRem(x.at(x.exponent-spare), y.mantissa, new(big.Int))
		return to.encode(inexact(quotient, remainder, x.exponent-spare-y.exponent), false)
	case FRem:
		exponent := min(x.exponent, y.exponent)
		return to.encode(exact{new(big.Int).Rem(x.at(exponent), y.at(exponent)), exponent}, false)
	case FSqrt:
		exponent := (x.exponent - 2*spare) &^ 1
		square := x.at(exponent)
		root := new(big.Int).Sqrt(square)
		return to.encode(inexact(root, square.Sub(square, new(big.Int).Mul(root, root)), exponent/2), false)
	}
	return to.encode(x, a.IsNegative())
}
