package constants

// This file classifies and converts the predicates of comparisons.

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func predicates() []*native.Entry {
	return []*native.Entry{
		tabulated("inverse(P)", "The predicate that gives the opposite result.", everywhere(ir.Pred.Inverse)),
		tabulated("swapped(P)", "The predicate that gives the same result with the operands exchanged.", everywhere(ir.Pred.Swapped)),
		tabulated("is_signed(P)", "Whether P is sgt, sge, slt or sle.", everywhere(ir.Pred.IsSigned)).Implies(native.Signed),
		tabulated("is_unsigned(P)", "Whether P is ugt, uge, ult or ule.", everywhere(ir.Pred.IsUnsigned)).Implies(native.Unsigned),
		tabulated("is_equality(P)", "Whether P is eq or ne.", everywhere(isEquality)).Implies(native.Equality).ImpliesUnless(native.NoEquality),
		tabulated("is_strict(P)", "Whether P is ugt, ult, sgt or slt.", everywhere(isStrict)),
		tabulated("is_less(P)", "Whether P is ult, ule, slt or sle.", everywhere(isLess)),
		tabulated("is_greater(P)", "Whether P is ugt, uge, sgt or sge.", everywhere(func(p ir.Pred) bool { return isLess(p.Swapped()) })),
		tabulated("to_signed(P)", "The same integer order, signed. eq and ne stay as they are.", twin(ir.Pred.IsUnsigned, ir.PredSGT-ir.PredUGT, 0)),
		tabulated("to_unsigned(P)", "The same integer order, unsigned. eq and ne stay as they are.", twin(ir.Pred.IsSigned, 0, ir.PredSGT-ir.PredUGT)),
		tabulated("to_strict(P)", "The same integer order, false of equal operands. eq and ne stay as they are.",
			twin(func(p ir.Pred) bool { return !isEquality(p) && !isStrict(p) }, 0, ir.PredUGE-ir.PredUGT)),
		tabulated("to_non_strict(P)", "The same integer order, true of equal operands. eq and ne stay as they are.",
			twin(isStrict, ir.PredUGE-ir.PredUGT, 0)),
		native.Func3("compare(P, a, b)", "The result of `icmp P a, b`.", compare).Means("(compare P a b)"),
	}
}

// tabulated declares a function of a predicate, whose meaning is the list of its results.
func tabulated[R any](form, doc string, f func(ir.Pred) (R, bool)) *native.Entry {
	return partial(form, doc, "", f).MeansLater(func() string { return tabulate(f) })
}

func tabulate[R any](f func(ir.Pred) (R, bool)) string {
	var cases []string
	spell := func(x any) any {
		if p, ok := x.(ir.Pred); ok && !isInteger(p) {
			return "fcmp." + p.String()
		}
		return x
	}
	for p := ir.PredEQ; p <= ir.PredFTrue; p++ {
		if !isInteger(p) && p < ir.PredFFalse {
			continue
		}
		if result, defined := f(p); defined {
			cases = append(cases, fmt.Sprintf("%v %v", spell(p), spell(result)))
		}
	}
	return "(case P " + strings.Join(cases, " ") + ")"
}

func everywhere[R any](f func(ir.Pred) R) func(ir.Pred) (R, bool) {
	return func(p ir.Pred) (R, bool) { return f(p), true }
}

// twin moves the chosen integer predicates up or down the list of them.
func twin(chosen func(ir.Pred) bool, up, down ir.Pred) func(ir.Pred) (ir.Pred, bool) {
	return func(p ir.Pred) (ir.Pred, bool) {
		if chosen(p) {
			return p + up - down, isInteger(p)
		}
		return p, isInteger(p)
	}
}

func isInteger(p ir.Pred) bool  { return ir.PredEQ <= p && p <= ir.PredSLE }
func isEquality(p ir.Pred) bool { return p == ir.PredEQ || p == ir.PredNE }

func isStrict(p ir.Pred) bool {
	return p == ir.PredUGT || p == ir.PredULT || p == ir.PredSGT || p == ir.PredSLT
}

func isLess(p ir.Pred) bool {
	return p == ir.PredULT || p == ir.PredULE || p == ir.PredSLT || p == ir.PredSLE
}

func compare(c *native.Context, p ir.Pred, a, b ir.Int) bool {
	if !isInteger(p) || a.Width() != b.Width() {
		c.Undefined()
		return false
	}
	return p.Holds(a, b)
}
