package peephole

// This file offers the floating-point analysis, and facts of floating-point constants, to guards.

import (
	"math"

	"github.com/rewrite/rewrite/analyses/floats"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func floatQuery(c *native.Context) floats.Query { return floats.At(&c.Cache, c.Root) }

func classMask(classes floats.Classes) ir.Int { return ir.NewUint(32, uint64(classes)) }

func outcomeMask(outcomes floats.Outcomes) ir.Int { return ir.NewUint(8, uint64(outcomes)) }

func floatingPoint() []*native.Entry {
	return []*native.Entry{
		native.Func1("float_classes(v)", "The classes that v may have, as an i32 mask of llvm.is.fpclass.",
			func(c *native.Context, v *ir.Value) ir.Int { return classMask(floatQuery(c).Facts(v).Classes) }).Means("(some 32 (and (ult result 1024) (not (= (bitand result (class v)) 0))))"),
		native.Func1("is_whole(v)", "Whether the floating-point v is sure to have no fraction.",
			func(c *native.Context, v *ir.Value) bool { return floatQuery(c).Facts(v).Whole }).Means("(known (is_whole v))"),
		native.Func1("only_float(v)", "The constant zero or infinity that v is sure to be.", onlyFloat).
			Means("(value (type v) (same result v))"),
		native.Func1("has_clear_sign(v)", "Whether the sign bit of the floating-point v is sure to be clear, even if it is a NaN.",
			func(c *native.Context, v *ir.Value) bool { return floatQuery(c).Sign(v) == floats.Clear }).Means("(known (sle 0 v))"),
		native.Func1("has_set_sign(v)", "Whether it is sure to be set.",
			func(c *native.Context, v *ir.Value) bool { return floatQuery(c).Sign(v) == floats.Set }).Means("(known (slt v 0))"),
		native.Field("without_sign(v)", "What v is made from by fneg, llvm.fabs and llvm.copysign; else v.", floats.WithoutSign).
			Means("(value (type v) (= (shl result 1) (shl v 1)))"),
		native.Func0("has_default_float_mode()", "The function is not strictfp and does not flush subnormal numbers.",
			func(c *native.Context) bool {
				return !c.Func.Attrs().Has(ir.AttrStrictFP) && !c.Func.MayFlushDenormals()
			}).Means("(keeps_denormals)"),
		native.Func1("flushes_operands(T)", "The function's arithmetic is sure to take a subnormal operand of type T for a zero.",
			func(c *native.Context, t *ir.Type) bool {
				_, mode := c.Func.DenormalModes(t)
				return mode == ir.DenormalsToSignedZero || mode == ir.DenormalsToPositiveZero
			}),

		native.Func1("outcomes(P)", "When an fcmp predicate holds, as an i8: equal 1, greater 2, less 4, unordered 8.", predicateOutcomes).Means("(outcomes P)"),
		native.Func1("float_predicate(outcomes)", "The fcmp predicate that has these outcomes.", floatPredicate).
			Means("(float_predicate outcomes)"),
		native.Func3("possible_outcomes(inst, a, b)", "How a can compare with b, if they are operands of inst, given its nnan and ninf. For an fcmp, an undef that is read twice counts as one value.",
			func(c *native.Context, inst, a, b *ir.Value) ir.Int {
				q := floatQuery(c)
				if inst.Op == ir.OpFCmp {
					q = q.OneReading()
				}
				return outcomeMask(q.Compare(a, b, inst.Flags))
			}).Means("(some 8 (let classes (bitor (class a) (class b)) (or (and (has_flag inst nnan) (not (= (bitand classes 3) 0))) (and (has_flag inst ninf) (not (= (bitand classes 516) 0))) (fcmp (float_predicate (bitand result 15)) a b))))"),
		native.Func3("float_always(P, a, b)", "Whether `fcmp P a, b` is sure to be true.",
			func(c *native.Context, p ir.Pred, a, b *ir.Value) bool {
				return p >= ir.PredFFalse && floatQuery(c).Compare(a, b, 0)&^floats.Accepted(p) == 0
			}).Means("(known (fcmp P a b))"),
		native.Func1("class_tested(condition)", "The value on whose floating-point class alone the condition depends.",
			func(c *native.Context, v *ir.Value) *ir.Value { return exactClassTest(c, v).Value }),
		native.Func1("classes_accepted(condition)", "The classes of that value for which it is true.",
			func(c *native.Context, v *ir.Value) ir.Int { return classMask(exactClassTest(c, v).MayPass) }),

		native.Func1("precision(T)", "The bits in the significand of a floating-point type. Undefined for ppc_fp128.", precision).Means("(precision T)"),
		native.Func1("converts_exactly(cast)", "Whether an sitofp or uitofp is sure not to round.", convertsExactly).
			Means(`(let n (operand cast 0) (let limit (unsigned (shl (wrap 1 64) (precision cast))) (known (if (= (opcode cast) "sitofp") (and (<= (neg limit) (signed n)) (<= (signed n) limit)) (<= (unsigned n) limit)))))`),
		native.Func2("narrowed(v, T)", "The value of type T that fpext makes v from, or the constant that it would.", narrowed).
			Means("(value T (= (extended result (type v)) v))"),
		native.Field("nan_of(T)", "The quiet NaN of a floating-point type.", func(t *ir.Type) *ir.Value {
			return floatConstant(t, math.Float64frombits(0x7ff8<<48))
		}).Means("(nan T)"),
		native.Func1("floor_of(v)", "A floating-point constant rounded down, if its format holds every integer that far from 0. Undefined for ppc_fp128.", floorOf),
		native.Field("is_float_pow2(v)", "Whether v is a floating-point constant that is plus or minus a power of two in each lane.", isFloatPowerOfTwo),
		native.Func1("exponent_of(v)", "The exponent that frexp gives for a floating-point constant that a double holds: 1 for 1.0, and 0 for a zero, an infinity or a NaN.", exponentOf),
		native.Field("has_normal_square(v)", "Whether v is a floating-point constant whose square and its reciprocal are normal numbers.", hasNormalSquare),

		native.Field("exception_behavior(call)", `What it states of exceptions: "ignore", "maytrap" or "strict"; else "".`,
			func(v *ir.Value) string { return v.Constraint("fpexcept.") }),
		native.Field("folded_constrained(call)", "The constant that it computes, if no unknown mode decides that and no exception must be raised.", ir.FoldConstrained),

		native.Action2("drop_float_flag INSTRUCTION, FLAG", "Removes a fast-math flag, if the value has it.", dropFloatFlag),
	}
}

// dropFloatFlag accepts any value, since a new instruction may have folded to a constant.
func dropFloatFlag(_ *native.Context, v *ir.Value, flag ir.Flags) {
	if dropped := v.Flags & flag & ir.FastMath; dropped != 0 && !v.Erased() {
		v.SetFlags(v.Flags &^ dropped)
	}
}

func floatConstant(t *ir.Type, x float64) *ir.Value {
	if !t.Scalar().IsFloat() {
		return nil
	}
	constant, _ := ir.ConstFloat(t, x)
	return constant
}

func onlyFloat(c *native.Context, v *ir.Value) *ir.Value {
	if x, ok := floatQuery(c).Facts(v).Classes.Only(); ok {
		return floatConstant(v.Type, x)
	}
	return nil
}

func predicateOutcomes(c *native.Context, p ir.Pred) ir.Int {
	if p < ir.PredFFalse {
		c.Undefined()
	}
	return outcomeMask(floats.Accepted(p))
}

func floatPredicate(c *native.Context, outcomes ir.Int) ir.Pred {
	n, fits := outcomes.Uint64()
	if !fits || n > uint64(ir.PredFTrue-ir.PredFFalse) {
		c.Undefined()
		return 0
	}
	return ir.PredFFalse + ir.Pred(n)
}

func exactClassTest(c *native.Context, v *ir.Value) floats.ClassTest {
	if v.Op == ir.OpFCmp || v.Op == ir.OpICmp || v.Op == ir.OpCall {
		if test, ok := floatQuery(c).ClassTest(v); ok && test.MayPass&test.MayFail == 0 {
			return test
		}
	}
	c.Undefined()
	return floats.ClassTest{}
}

func precision(c *native.Context, t *ir.Type) int {
	switch t.Scalar() { // the analysis takes these for double
	case ir.X86FP80:
		return 64
	case ir.FP128:
		return 113
	}
	format, ok := floats.FormatOf(t)
	if !ok {
		c.Undefined()
	}
	return format.Precision
}

func convertsExactly(c *native.Context, cast *ir.Value) bool {
	format, ok := floats.FormatOf(cast.Type)
	if !ok || cast.Op != ir.OpSIToFP && cast.Op != ir.OpUIToFP {
		return false
	}
	if cast.Operand(0).Type.Scalar().Bits <= precision(c, cast.Type) {
		return true
	}
	n, limit := factsOf(c, cast.Operand(0)), int64(1)<<format.Precision
	if cast.Op == ir.OpSIToFP {
		return n.Width != 0 && -limit <= n.SMin && n.SMax <= limit
	}
	return n.Width != 0 && n.UMax <= uint64(limit)
}

func narrowed(c *native.Context, v *ir.Value, t *ir.Type) *ir.Value {
	if v.Op == ir.OpFPExt && v.Operand(0).Type == t {
		return v.Operand(0)
	} else if v.Op == ir.OpAggregate && t.IsVector() && t.Len == v.Type.Len && isLiteral(v) {
		lanes := make([]*ir.Value, v.NumOperands())
		for i := range lanes {
			if v.Operand(i).Op == ir.OpPoison {
				lanes[i] = ir.Poison(t.Elem)
			} else if lanes[i] = narrowed(c, v.Operand(i), t.Elem); lanes[i] == nil {
				return nil
			}
		}
		return ir.Aggregate(t, lanes)
	} else if x, ok := v.Float(); ok {
		return floatConstant(t, x)
	} else if x, ok := v.AsDouble(); ok && !math.IsNaN(x) {
		return floatConstant(t, x)
	}
	return nil
}

func floorOf(c *native.Context, v *ir.Value) int {
	format, known := floats.FormatOf(v.Type)
	if x, ok := v.AsDouble(); known && ok && math.Abs(x) < math.Ldexp(1, format.Precision) {
		return int(math.Floor(x))
	}
	c.Undefined()
	return 0
}

// everyFloatLane reports whether v is a floating-point constant, or a vector of them, of which holds is always true.
func everyFloatLane(v *ir.Value, holds func(float64) bool) bool {
	if v.Op == ir.OpAggregate && isLiteral(v) {
		for i := range v.NumOperands() {
			if lane := v.Operand(i); lane.Op != ir.OpPoison && !everyFloatLane(lane, holds) {
				return false
			}
		}
		return true
	}
	x, ok := v.AsDouble()
	return ok && v.Type.Scalar() != ir.PPCFP128 && holds(x)
}

func isFloatPowerOfTwo(v *ir.Value) bool {
	return everyFloatLane(v, func(x float64) bool {
		fraction, _ := math.Frexp(x)
		return math.Abs(fraction) == 0.5
	})
}

func hasNormalSquare(v *ir.Value) bool {
	format, _ := floats.FormatOf(v.Type)
	limit := math.Ldexp(1, (format.MaxExponent-1)/2)
	return everyFloatLane(v, func(x float64) bool { return 1/limit <= math.Abs(x) && math.Abs(x) <= limit })
}

func exponentOf(c *native.Context, v *ir.Value) int {
	x, ok := v.AsDouble()
	if !ok {
		c.Undefined()
	}
	_, exponent := math.Frexp(x)
	return exponent
}
