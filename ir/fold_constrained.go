// This file reads and folds the llvm.experimental.constrained intrinsics.

package ir

import "strings"

const constrainedPrefix = "llvm.experimental.constrained."

// constrained turns a list of operations into the names of their intrinsics, for the table.
func constrained(operations string) string {
	return strings.ReplaceAll(" "+operations, " ", " "+strings.TrimPrefix(constrainedPrefix, "llvm."))
}

// Constraint returns what follows the prefix, such as "round.", in a metadata argument of a constrained call, or "".
func (v *Value) Constraint(prefix string) string {
	if !strings.HasPrefix(v.IntrinsicName(), constrainedPrefix) {
		return ""
	}
	for i := range v.NumArgs() {
		text, _ := v.Operand(i).AsMetadata().Text()
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest
		}
	}
	return ""
}

// roundingNamed returns the intrinsic that rounds as a mode does, or "" if the mode is not known.
func roundingNamed(mode string) string {
	switch mode {
	case "tonearest":
		return "roundeven"
	case "tonearestaway":
		return "round"
	case "downward":
		return "floor"
	case "upward":
		return "ceil"
	case "towardzero":
		return "trunc"
	}
	return ""
}

// FoldConstrained returns the constant that a constrained call on scalars or splats gives. It returns nil if that
// depends on an unknown rounding mode, if a number is denormal, or if the call must raise an exception.
func FoldConstrained(call *Value) *Value {
	name, ok := strings.CutPrefix(call.IntrinsicName(), constrainedPrefix)
	if !ok || call.HasBundles() || call.Flags&MustTail != 0 {
		return nil
	}
	var args []exactFloat
	hasNaN, signals := false, false
	for i := 0; call.Operand(i).Type == call.Operand(0).Type; i++ {
		arg := call.Operand(i)
		if arg.Op != OpConstFloat || arg.Type.Scalar() == PPCFP128 {
			return nil
		}
		x, ok := decodeFloat(arg)
		if !ok || x.isDenormalIn(arg.Type.Scalar()) {
			return nil
		}
		args, hasNaN, signals = append(args, x), hasNaN || x.isNaN(), signals || x.isSignaling()
	}
	var result *Value
	var raises bool
	if name == "fcmp" || name == "fcmps" {
		word, _ := call.Operand(2).AsMetadata().Text()
		pred, ok := LookupPred(OpFCmp, word)
		if !ok {
			return nil
		}
		result, raises = ConstBool(pred&floatOutcome(args[0], args[1]) != 0), name == "fcmps" && hasNaN
	} else {
		result, raises = constrainedArithmetic(name, call.Type.Scalar(), args, roundingNamed(call.Constraint("round.")))
		raises = raises || hasNaN && name == "fma" // 0 * inf may be invalid even then
		if result != nil && !hasNaN {
			x, _ := decodeFloat(result)
			raises = raises || x.isNaN()
		}
	}
	if mode := call.Constraint("fpexcept."); (raises || signals) && mode != "ignore" && mode != "maytrap" {
		return nil
	} else if call.Type.IsVector() {
		return splat(call.Type, result)
	}
	return result
}

// constrainedArithmetic returns the result, if it is known, and whether it is inexact or a division by zero.
func constrainedArithmetic(name string, t *Type, args []exactFloat, rounding string) (*Value, bool) {
	operation := name
	if name == "rint" || name == "nearbyint" {
		if operation = rounding; rounding == "" {
			operation = "trunc"
		}
	}
	exact, ok := computeFloat(operation, t, args)
	if !ok {
		return nil, false
	} else if exact.isNaN() {
		return exact.constant(t), false
	} else if name == "rint" || name == "nearbyint" {
		if changed := exact.Cmp(args[0].Float) != 0; !changed || rounding != "" {
			return exact.constant(t), changed && name == "rint"
		}
		return nil, false
	}
	isSum := name == "fadd" || name == "fsub" || name == "fma"
	if isSum && exact.Sign() == 0 && (rounding == "" || rounding == "floor") { // the mode decides its sign
		return nil, false
	}
	rounded := exact.roundedBy(t, rounding)
	inexact := rounded.Cmp(exact.Float) != 0
	if inexact && (rounding == "" || rounded.IsInf()) || exact.isDenormalIn(t) {
		return nil, false
	}
	return rounded.constant(t), inexact || name == "fdiv" && args[1].Sign() == 0
}
