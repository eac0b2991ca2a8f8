// This file folds floating-point instructions and intrinsics whose result IEEE 754 fixes.
//
// It computes in float64 and rounds again to a narrower format, which gives the correctly
// rounded result because float64 has more than twice their precision. It leaves alone wider
// formats, NaNs with payloads, strictfp functions, and denormals where they may be flushed.

package ir

import (
	"math"
	"math/big"
	"strings"
)

// quietNaN is the NaN that any operation may give when its result is a NaN.
const quietNaN = 0x7ff8 << 48

// float folds one lane whose arguments or result, of type t, are floating-point constants.
func (c folder) float(t *Type, args []*Value) *Value {
	name := c.v.Op.String()
	if c.intrinsic != nil {
		name = strings.TrimPrefix(c.intrinsic.Name, "llvm.")
	}
	if result := foldSign(name, t, args); result != nil {
		return result
	}
	if t.IsFloat() && t.Bits > 64 || c.function.Attrs().Has(AttrStrictFP) {
		return nil
	}
	if n, ok := args[0].Int(); ok {
		return c.fromInt(t, n)
	}
	var x [3]float64
	for i, arg := range args {
		var ok bool
		if x[i], ok = arg.Float(); !ok || c.mayFlush(arg.Type, x[i]) {
			return nil
		} else if c.breaksFlags(x[i]) {
			return Poison(t)
		}
	}
	if t.IsInt() {
		return c.toInt(name, t, x[0], x[1])
	}
	for _, operand := range x {
		if math.IsNaN(operand) && math.Float64bits(operand) != quietNaN {
			return nil
		}
	}
	result, ok := computeFloat(name, t, x[0], x[1], x[2])
	if !ok || c.mayFlush(t, result) {
		return nil
	}
	return c.rounded(t, result)
}

// foldSign folds the operations that only touch the sign bit, or returns nil.
func foldSign(name string, t *Type, args []*Value) *Value {
	if name != "fneg" && name != "fabs" && name != "copysign" || t == PPCFP128 {
		return nil
	}
	x, _ := args[0].FloatBits()
	last, _ := args[len(args)-1].FloatBits()
	sign := SignedMin(t.Bits)
	switch name {
	case "fneg":
		return ConstFloatBits(t, x.Xor(sign))
	case "fabs":
		return ConstFloatBits(t, x.And(sign.Not()))
	}
	return ConstFloatBits(t, x.And(sign.Not()).Or(last.And(sign)))
}

func computeFloat(name string, t *Type, x, y, z float64) (float64, bool) {
	switch name {
	case "fadd":
		return x + y, true
	case "fsub":
		return x - y, true
	case "fmul":
		return x * y, true
	case "fdiv":
		return x / y, true
	case "frem":
		return math.Mod(x, y), true
	case "fptrunc", "fpext", "canonicalize":
		return x, true
	case "sqrt":
		return math.Sqrt(x), true
	case "floor":
		return math.Floor(x), true
	case "ceil":
		return math.Ceil(x), true
	case "trunc":
		return math.Trunc(x), true
	case "round":
		return math.Round(x), true
	case "rint", "nearbyint", "roundeven":
		return math.RoundToEven(x), true
	case "minimum":
		return min(x, y), true
	case "maximum":
		return max(x, y), true
	case "minnum", "minimumnum":
		return min(numberOr(x, y), numberOr(y, x)), true
	case "maxnum", "maximumnum":
		return max(numberOr(x, y), numberOr(y, x)), true
	case "fma", "fmuladd":
		// In a narrow format the product is exact, and rounding twice is safe if the sum is too.
		product, sum := float64(x*y), math.FMA(x, y, z)
		return sum, t == Double || sum-product == z && sum-z == product
	}
	return 0, false
}

func numberOr(x, other float64) float64 {
	if math.IsNaN(x) {
		return other
	}
	return x
}

// leastExponent returns the power of two of the least normal number of format t.
func leastExponent(t *Type) int { return 2 - 1<<(t.Bits-2-fractionBits(t)) }

// mayFlush reports whether x is denormal in format t and the function may treat it as zero.
func (c folder) mayFlush(t *Type, x float64) bool {
	if x == 0 || !(math.Abs(x) <= math.Ldexp(1, leastExponent(t))) {
		return false
	}
	return c.function.MayFlushDenormals()
}

// MayFlushDenormals reports whether f's attributes let it treat some denormal numbers as zero.
func (f *Function) MayFlushDenormals() bool {
	for _, name := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		if mode, ok := f.Attrs().Lookup(name); ok && mode != "ieee" && mode != "ieee,ieee" {
			return true
		}
	}
	return f.Attrs().orEmpty().flushes
}

func (c folder) breaksFlags(x float64) bool {
	return c.v.Flags.Has(NoNaNs) && math.IsNaN(x) || c.v.Flags.Has(NoInfs) && math.IsInf(x, 0)
}

// rounded returns the constant of format t that is nearest to x, ties to even.
func (c folder) rounded(t *Type, x float64) *Value {
	if math.IsNaN(x) {
		x = math.Float64frombits(quietNaN)
	} else if t != Double {
		_, exponent := math.Frexp(x)
		last := max(exponent-1, leastExponent(t)) - fractionBits(t) // the weight of the last bit kept
		x = math.Ldexp(math.RoundToEven(math.Ldexp(x, -last)), last)
		if math.Abs(x) >= math.Ldexp(1, 2-leastExponent(t)) {
			x = math.Copysign(math.Inf(1), x)
		}
	}
	if c.breaksFlags(x) {
		return Poison(t)
	}
	result, _ := ConstFloat(t, x)
	return result
}

// fromInt folds sitofp and uitofp.
func (c folder) fromInt(t *Type, n Int) *Value {
	exact := n.Big()
	if c.v.Op == OpSIToFP {
		exact = n.SignedBig()
	} else if c.v.Flags.Has(NonNeg) && n.IsNegative() {
		return Poison(t)
	}
	x, _ := new(big.Float).SetPrec(uint(fractionBits(t) + 1)).SetInt(exact).Float64()
	return c.rounded(t, x)
}

// toInt folds comparisons and conversions to the integer type t.
func (c folder) toInt(name string, t *Type, x, y float64) *Value {
	least, greatest := new(big.Int), AllOnes(t.Bits).Big()
	conversion, saturates := strings.CutSuffix(name, ".sat")
	switch conversion {
	case "fcmp":
		return ConstBool(c.v.Pred&floatOutcome(x, y) != 0)
	case "fptosi":
		least, greatest = SignedMin(t.Bits).SignedBig(), SignedMax(t.Bits).Big()
	case "fptoui":
	default:
		return nil
	}
	if math.IsNaN(x) {
		return intOrPoison(t, NewInt(t.Bits, 0), !saturates)
	}
	whole := big.NewFloat(math.Trunc(x))
	switch {
	case whole.Cmp(new(big.Float).SetInt(least)) < 0:
		return intOrPoison(t, IntFromBig(t.Bits, least), !saturates)
	case whole.Cmp(new(big.Float).SetInt(greatest)) > 0:
		return intOrPoison(t, IntFromBig(t.Bits, greatest), !saturates)
	}
	n, _ := whole.Int(nil)
	return ConstInt(t, IntFromBig(t.Bits, n))
}

// floatOutcome returns the bit that the predicates of fcmp have if they are true of x and y.
func floatOutcome(x, y float64) Pred {
	switch {
	case x == y:
		return PredFOEQ - PredFFalse
	case x > y:
		return PredFOGT - PredFFalse
	case x < y:
		return PredFOLT - PredFFalse
	}
	return PredFUNO - PredFFalse
}
