// This file folds floating-point instructions and intrinsics to their correctly rounded results.
//
// It computes with more digits than any format has and rounds once, so the host has no say. It leaves
// alone strictfp functions, results that depend on an unknown denormal mode, and most of ppc_fp128.

package ir

import (
	"math"
	"math/big"
	"strings"
)

// float folds one lane whose arguments or result, of type t, are floating-point constants.
func (c folder) float(t *Type, args []*Value) *Value {
	name := c.v.Op.String()
	if c.intrinsic != nil {
		name = strings.TrimPrefix(c.intrinsic.Name, "llvm.")
	}
	if result := foldEncoding(name, args); result != nil || c.function.Attrs().Has(AttrStrictFP) {
		return result
	}
	_, mode := c.function.DenormalModes(args[0].Type)
	if mode == DenormalsKept || mode != DenormalsUnknown && obeysModes(name) {
		return c.floatInMode(name, t, args, mode)
	}
	result := c.floatInMode(name, t, args, DenormalsKept)
	for _, mode := range [...]DenormalMode{DenormalsToSignedZero, DenormalsToPositiveZero} {
		if other := c.floatInMode(name, t, args, mode); result == nil || other == nil || !Same(result, other) {
			return nil
		}
	}
	return result
}

// foldEncoding folds the operations that only look at bits, or returns nil.
func foldEncoding(name string, args []*Value) *Value {
	switch name {
	case "fneg":
		return signedConstant(args[0], !args[0].HasSignBit())
	case "fabs":
		return signedConstant(args[0], false)
	case "copysign":
		return signedConstant(args[0], args[1].HasSignBit())
	case "is.fpclass":
		if class, ok := args[0].FloatClass(); ok {
			mask, _ := args[1].Int()
			return ConstBool(mask.Bit(class))
		}
	}
	return nil
}

// HasSignBit reports whether the sign of a floating-point constant or splat is set.
func (v *Value) HasSignBit() bool {
	bits, _ := v.FloatBits()
	if v.Type.Scalar() == PPCFP128 {
		return bits.Bit(63)
	}
	return bits.IsNegative()
}

func signedConstant(v *Value, negative bool) *Value {
	if v.HasSignBit() == negative {
		return v
	}
	bits, _ := v.FloatBits()
	if v.Type == PPCFP128 { // each of the two doubles changes sign
		bits = bits.Xor(NewUint(v.Type.Bits, 1<<63))
	}
	return ConstFloatBits(v.Type, bits.Xor(SignedMin(v.Type.Bits)))
}

// floatInMode folds an operation that treats denormal operands as the mode says.
func (c folder) floatInMode(name string, t *Type, args []*Value, mode DenormalMode) *Value {
	var x [3]exactFloat
	for i, arg := range args {
		var ok bool
		if n, isInt := arg.Int(); isInt {
			if c.v.Flags.Has(NonNeg) && n.IsNegative() {
				return Poison(t)
			} else if c.v.Op == OpUIToFP {
				x[i].Float = new(big.Float).SetInt(n.Big())
			} else {
				x[i].Float = new(big.Float).SetInt(n.SignedBig())
			}
		} else if x[i], ok = decodeFloat(arg); !ok {
			return nil
		} else if c.breaksFlags(x[i]) {
			return Poison(t)
		} else {
			x[i] = x[i].flushed(arg.Type, mode)
		}
	}
	if t.IsInt() {
		return c.toInt(name, t, x[0], x[1])
	}
	result, ok := computeFloat(name, t, x[:len(args)])
	if !ok {
		return nil
	}
	result = result.roundedTo(t)
	if mode, _ = c.function.DenormalModes(t); result.isDenormalIn(t) && (mode == DenormalsUnknown || mode != DenormalsKept && !obeysModes(name)) {
		return nil
	} else if c.breaksFlags(result) {
		return Poison(t)
	}
	return result.flushed(t, mode).constant(t)
}

func (c folder) breaksFlags(x exactFloat) bool {
	if x.isNaN() {
		return c.v.Flags.Has(NoNaNs)
	}
	return c.v.Flags.Has(NoInfs) && x.IsInf()
}

// obeysModes reports whether an operation is sure to heed the denormal mode. Some machines do the others with integers.
func obeysModes(name string) bool {
	switch name {
	case "fadd", "fsub", "fmul", "fdiv", "frem", "fcmp", "canonicalize":
		return true
	}
	return false
}

// flushed applies a known denormal mode to x.
func (x exactFloat) flushed(t *Type, mode DenormalMode) exactFloat {
	if mode == DenormalsKept || !x.isDenormalIn(t) {
		return x
	}
	return signedZero(x.Signbit() && mode == DenormalsToSignedZero)
}

// computeFloat returns a result that rounds to format t as the exact one does.
func computeFloat(name string, t *Type, args []exactFloat) (exactFloat, bool) {
	x, y := args[0], args[min(1, len(args)-1)]
	switch name {
	case "minnum", "maxnum", "minimumnum", "maximumnum":
		if ignoresAny := len(name) > len("minnum"); ignoresAny || !x.isSignaling() && !y.isSignaling() {
			if x.isNaN() {
				args[0], x = y, y
			} else if y.isNaN() {
				args[1], y = x, x
			}
		}
	case "pow":
		if !x.isNaN() && x.Cmp(whole(1)) == 0 || !y.isNaN() && y.Sign() == 0 {
			return exactFloat{Float: whole(1)}, true
		}
	case "canonicalize": // the target says which NaNs and which pairs of doubles are canonical
		return x, t != PPCFP128 && (!x.isNaN() || x.payload.Eq(preferredNaN().payload))
	case "arithmetic.fence":
		return x, false
	}
	for _, arg := range args {
		if arg.isNaN() {
			arg.payload = arg.payload.Or(preferredNaN().payload)
			return arg, true
		}
	}
	switch name {
	case "fadd":
		return x.plus(y), true
	case "fsub":
		return x.plus(exactFloat{Float: new(big.Float).Neg(y.Float)}), true
	case "fmul":
		return x.times(y), true
	case "fdiv":
		return x.over(y), true
	case "frem":
		return x.modulo(y), true
	case "fma", "fmuladd":
		if product := x.times(y); !product.isNaN() {
			return product.plus(args[2]), true
		}
		return preferredNaN(), true
	case "fptrunc", "fpext", "sitofp", "uitofp":
		return x, true
	case "sqrt":
		return x.root(), true
	case "ldexp":
		n, _ := y.Int64()
		return exactFloat{Float: new(big.Float).SetMantExp(x.Float, int(max(-maxScale, min(n, maxScale))))}, true
	case "floor", "ceil", "trunc", "round", "rint", "nearbyint", "roundeven":
		return exactFloat{Float: roundToWhole(x.Float, name)}, true
	case "minimum", "minnum", "minimumnum", "maximum", "maxnum", "maximumnum":
		if below := x.Cmp(y.Float) < 0 || x.Signbit() && !y.Signbit(); below == strings.HasPrefix(name, "min") {
			return x, true
		}
		return y, true
	}
	if t.Bits > 64 {
		return x, false
	}
	return elementary(name, x.Float, y.Float)
}

// maxScale is a power of two that takes any number out of the range of any format.
const maxScale = 1 << 16

// toInt folds comparisons and conversions to the integer type t.
func (c folder) toInt(name string, t *Type, x, y exactFloat) *Value {
	least, greatest := SignedMin(t.Bits).SignedBig(), SignedMax(t.Bits).Big()
	conversion, saturates := strings.CutSuffix(name, ".sat")
	rounding := "trunc"
	switch conversion {
	case "fcmp":
		return ConstBool(c.v.Pred&floatOutcome(x, y) != 0)
	case "fptosi":
	case "fptoui":
		least, greatest = new(big.Int), AllOnes(t.Bits).Big()
	case "lround", "llround":
		rounding = "round"
	case "lrint", "llrint":
		rounding = "rint"
	default:
		return nil
	}
	nearest := NewInt(t.Bits, 0)
	if !x.isNaN() {
		switch rounded := roundToWhole(x.Float, rounding); {
		case rounded.Cmp(new(big.Float).SetInt(least)) < 0:
			nearest = IntFromBig(t.Bits, least)
		case rounded.Cmp(new(big.Float).SetInt(greatest)) > 0:
			nearest = IntFromBig(t.Bits, greatest)
		default:
			n, _ := rounded.Int(nil)
			return ConstInt(t, IntFromBig(t.Bits, n))
		}
	}
	if rounding != "trunc" { // the result is the library's to choose
		return nil
	}
	return intOrPoison(t, nearest, !saturates)
}

// floatOutcome returns the bit that the predicates of fcmp have if they are true of x and y.
func floatOutcome(x, y exactFloat) Pred {
	if x.isNaN() || y.isNaN() {
		return PredFUNO - PredFFalse
	}
	return [...]Pred{PredFOLT, PredFOEQ, PredFOGT}[x.Cmp(y.Float)+1] - PredFFalse
}

// A DenormalMode says what a function's arithmetic does with denormal numbers.
type DenormalMode uint8

// The modes. Operands must be flushed as the mode says, and results may be.
const (
	DenormalsKept DenormalMode = iota
	DenormalsToSignedZero
	DenormalsToPositiveZero
	DenormalsUnknown
)

// DenormalModes returns f's modes for the results and the operands of type t.
func (f *Function) DenormalModes(t *Type) (results, operands DenormalMode) {
	if f.Attrs().orEmpty().flushes {
		return DenormalsUnknown, DenormalsUnknown
	}
	text, given := f.Attrs().Lookup("denormal-fp-math-f32")
	if !given || t.Scalar() != Float {
		if text, given = f.Attrs().Lookup("denormal-fp-math"); !given {
			return DenormalsKept, DenormalsKept
		}
	}
	first, second, both := strings.Cut(text, ",")
	if !both {
		second = first
	}
	return denormalMode(first), denormalMode(second)
}

func denormalMode(word string) DenormalMode {
	switch word {
	case "ieee":
		return DenormalsKept
	case "preserve-sign":
		return DenormalsToSignedZero
	case "positive-zero":
		return DenormalsToPositiveZero
	}
	return DenormalsUnknown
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

// FloatClass returns the bit of llvm.is.fpclass that accepts a floating-point constant or splat.
// It fails for ppc_fp128, and for the encodings of x86_fp80 that no arithmetic gives.
func (v *Value) FloatClass() (int, bool) {
	if v.Op != OpConstFloat || v.Type.Scalar() == PPCFP128 {
		return 0, false
	}
	x, ok := decodeFloat(v)
	size := 2
	switch {
	case !ok || x.isSignaling():
		return 0, ok
	case x.isNaN():
		return 1, true
	case x.IsInf():
		size = 3
	case x.Sign() == 0:
		size = 0
	case x.isDenormalIn(v.Type.Scalar()):
		size = 1
	}
	if x.Signbit() {
		return 5 - size, true
	}
	return 6 + size, true
}

// AsDouble returns the value of a floating-point constant or splat of any format, if a double holds it.
// It gives every NaN as the same one.
func (v *Value) AsDouble() (float64, bool) {
	if x, ok := v.Float(); ok && !math.IsNaN(x) || v.Op != OpConstFloat {
		return x, ok
	}
	x, ok := decodeFloat(v)
	if !ok || x.isNaN() {
		return math.Float64frombits(quietNaN), ok
	}
	nearest, accuracy := x.Float64()
	return nearest, accuracy == big.Exact
}
