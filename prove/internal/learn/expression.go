package learn

// This file is the expressions on constants from which guards and new constants are made.

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// bare is the sort of an int, which takes the width of the constant beside it. Any other sort is a type of the rule.
const bare = -1

// undefined is what an expression gives where the rule would not match.
var undefined ir.Int

func isDefined(n ir.Int) bool { return n.Width() > 0 }

func integer(n int) ir.Int { return ir.NewInt(64, int64(n)) }

// An example is one choice of a rule's widths and constants.
type example struct {
	widths    []int // by sort
	constants []ir.Int
	// setting is nil where only the prover can say whether the rule holds.
	setting *setting
}

// An operator is a guard function. The prover has the last word on what it means; this only guides the search.
type operator struct {
	// format has the operands as its first two arguments, and then the width of the result.
	format string
	cost   int
	apply  func(a, b ir.Int, width int) ir.Int
	// commutes is set if only one order of the operands is worth trying.
	commutes bool
	// needs is what a rule must have for the operator to be likely to matter to it.
	needs feature
}

type feature uint8

const (
	shifts feature = iota + 1 // or products
	products
)

func (op *operator) only(with feature) *operator {
	op.needs = with
	return op
}

// An expression is a leaf, which reads an example, or an operator on one or two others.
type expression struct {
	sort, cost int

	text string
	read func(*example) ir.Int

	*operator
	left, right *expression

	// probed has its value on each of the probes, and values on each of the pool's examples once that is needed.
	probed, values []ir.Int
}

func (e *expression) on(x *example) ir.Int {
	if e.read != nil {
		return e.read(x)
	} else if e.right == nil {
		return e.combine(e.left.on(x), integer(0), x)
	}
	return e.combine(e.left.on(x), e.right.on(x), x)
}

// combine applies the operator to the values of its operands.
func (e *expression) combine(a, b ir.Int, x *example) ir.Int {
	if e.right != nil && e.left.sort != e.right.sort {
		width := x.widths[max(e.left.sort, e.right.sort)]
		a, b = e.left.fitted(a, width), e.right.fitted(b, width)
	}
	switch {
	case !isDefined(a) || !isDefined(b):
		return undefined
	case e.sort == bare:
		return e.apply(a, b, 0)
	}
	return e.apply(a, b, x.widths[e.sort])
}

// fitted returns the expression's value as a constant of some width.
func (e *expression) fitted(n ir.Int, width int) ir.Int {
	switch {
	case e.sort != bare || !isDefined(n):
		return n
	case !rule.Fits(n, width):
		return undefined
	case width < n.Width():
		return n.Trunc(width)
	}
	return n.SExt(width)
}

// spell writes the expression, given how to write the width of each sort.
func (e *expression) spell(widths []string) string {
	if e.read != nil {
		return e.text
	}
	words := [3]string{}
	for i, operand := range []*expression{e.left, e.right} {
		if operand == nil {
			break
		}
		words[i] = operand.spell(widths)
		binds := e.isWritten("-%") || e.isWritten(" * ") || i == 1 && e.isWritten(" - ")
		if binds && (operand.isWritten(" + ") || operand.isWritten(" - ") || strings.HasPrefix(words[i], "-")) {
			words[i] = "(" + words[i] + ")"
		}
	}
	if e.sort != bare {
		words[2] = widths[e.sort]
	}
	// A comparison starts with the constant that it is about.
	if mirror, has := mirrors[e.operator]; has && (e.left.sort == bare && e.right.sort != bare || e.left.read == nil && e.right.isName() && !strings.Contains(widthOf().ReplaceAllString(words[0], ""), words[1]) || isNumeral(words[0])) {
		return fmt.Sprintf(mirror, words[1], words[0])
	}
	return fmt.Sprintf(e.format, words[0], words[1], words[2])
}

func (e *expression) isName() bool { return e.read != nil && e.sort != bare && e.cost == 1 }

func isNumeral(text string) bool { return strings.Trim(text, "-0123456789") == "" }

func (e *expression) isWritten(sign string) bool {
	return e.operator != nil && strings.Contains(e.format, sign)
}

func unary(format string, cost int, f func(ir.Int) ir.Int) *operator {
	return &operator{format: format, cost: cost, apply: func(a, _ ir.Int, _ int) ir.Int { return f(a) }}
}

func binary(name string, cost int, commutes bool, f func(a, b ir.Int) ir.Int) *operator {
	format := name + "(%[1]s, %[2]s)"
	if len(name) <= 2 {
		format = "%[1]s " + name + " %[2]s"
	}
	return &operator{format: format, cost: cost, commutes: commutes, apply: func(a, b ir.Int, _ int) ir.Int { return f(a, b) }}
}

func onlyIf(holds bool, n func() ir.Int) ir.Int {
	if !holds {
		return undefined
	}
	return n()
}

// amount returns n as a number of bits, which is past the width if n is large.
func amount(n ir.Int) int {
	if count, small := n.Uint64(); small && count <= ir.MaxIntBits {
		return int(count)
	}
	return ir.MaxIntBits + 1
}

func shift(name string, f func(ir.Int, int) ir.Int) *operator {
	return binary(name, 1, false, func(a, n ir.Int) ir.Int {
		return onlyIf(amount(n) < a.Width(), func() ir.Int { return f(a, amount(n)) })
	}).only(shifts)
}

func division(name string, signed bool, f func(a, b ir.Int) ir.Int) *operator {
	return binary(name, 1, false, func(a, b ir.Int) ir.Int {
		return onlyIf(!b.IsZero() && !(signed && a.SDivOverflows(b)), func() ir.Int { return f(a, b) })
	}).only(products)
}

func extreme(name string, p ir.Pred) *operator {
	return binary(name, 2, true, func(a, b ir.Int) ir.Int {
		if p.Holds(a, b) {
			return a
		}
		return b
	})
}

func count(name string, f func(ir.Int) int) *operator {
	return unary(name+"(%[1]s)", 1, func(a ir.Int) ir.Int { return integer(f(a)) })
}

func resize(name string, grows bool, f func(ir.Int, int) ir.Int) *operator {
	return &operator{format: name + "(%[1]s, %[3]s)", cost: 1, apply: func(a, _ ir.Int, width int) ir.Int {
		return onlyIf(width == a.Width() || width > a.Width() == grows, func() ir.Int { return f(a, width) })
	}}
}

func mask(name string, f func(width, n int) ir.Int) *operator {
	return &operator{format: name + "(%[1]s, %[3]s)", cost: 2, apply: func(n, _ ir.Int, width int) ir.Int {
		return onlyIf(amount(n) <= width, func() ir.Int { return f(width, amount(n)) })
	}}
}

func truth(holds bool) ir.Int {
	if holds {
		return ir.NewUint(1, 1)
	}
	return ir.NewUint(1, 0)
}

func property(name string, cost int, f func(ir.Int) bool) *operator {
	return unary(name+"(%[1]s)", cost, func(a ir.Int) ir.Int { return truth(f(a)) })
}

func relation(name string, commutes bool, f func(a, b ir.Int) bool) *operator {
	return binary(name, 1, commutes, func(a, b ir.Int) ir.Int { return truth(f(a, b)) })
}

func not(f func(a, b ir.Int) bool) func(a, b ir.Int) bool {
	return func(a, b ir.Int) bool { return !f(a, b) }
}

func isMask(a ir.Int) bool { return !a.IsZero() && a.LeadingZeros()+a.OnesCount() == a.Width() }

// Of two expressions that are worth the same, the one with the earlier operator is kept.
var (
	arithmetic = []*operator{binary("+", 1, true, ir.Int.Add), binary("-", 1, false, ir.Int.Sub), binary("*", 1, true, ir.Int.Mul).only(products)}
	bitwise    = []*operator{
		binary("bitand", 1, true, ir.Int.And), binary("bitor", 1, true, ir.Int.Or), binary("bitxor", 1, true, ir.Int.Xor),
		shift("shl", ir.Int.Shl), shift("lshr", ir.Int.LShr), shift("ashr", ir.Int.AShr),
		division("udiv", false, ir.Int.UDiv), division("urem", false, ir.Int.URem), division("sdiv", true, ir.Int.SDiv), division("srem", true, ir.Int.SRem),
		extreme("umin", ir.PredULT), extreme("umax", ir.PredUGT), extreme("smin", ir.PredSLT), extreme("smax", ir.PredSGT),
	}
	transforms = []*operator{
		unary("-%[1]s", 1, ir.Int.Neg), unary("bitnot(%[1]s)", 1, ir.Int.Not), unary("bitreverse(%[1]s)", 2, ir.Int.BitReverse), unary("abs(%[1]s)", 2, ir.Int.Abs),
		unary("bswap(%[1]s)", 2, func(a ir.Int) ir.Int { return onlyIf(a.Width()%16 == 0, a.ByteSwap) }),
	}
	counts = []*operator{
		unary("log2(%[1]s)", 1, func(a ir.Int) ir.Int {
			return onlyIf(!a.IsZero(), func() ir.Int { return integer(a.Width() - 1 - a.LeadingZeros()) })
		}),
		count("ctz", ir.Int.TrailingZeros), count("clz", ir.Int.LeadingZeros), count("ctpop", ir.Int.OnesCount),
	}
	resizes = []*operator{resize("zext", true, ir.Int.ZExt), resize("sext", true, ir.Int.SExt), resize("trunc", false, ir.Int.Trunc)}
	masks   = []*operator{mask("low_mask", ir.LowMask), mask("high_mask", func(width, n int) ir.Int { return ir.LowMask(width, width-n).Not() })}

	properties = []*operator{
		property("is_pow2", 0, ir.Int.IsPowerOf2), property("is_negative", 1, ir.Int.IsNegative),
		property("!is_negative", 1, func(a ir.Int) bool { return !a.IsNegative() }),
		property("is_signed_min", 1, ir.Int.IsSignedMin), property("!is_signed_min", 1, func(a ir.Int) bool { return !a.IsSignedMin() }),
		property("is_signed_max", 1, func(a ir.Int) bool { return a.Not().IsSignedMin() }),
		property("!is_signed_max", 1, func(a ir.Int) bool { return !a.Not().IsSignedMin() }),
		property("is_mask", 1, isMask), property("is_shifted_mask", 2, func(a ir.Int) bool { return isMask(a.LShr(a.TrailingZeros())) }),
	}
	equal     = relation("==", true, ir.Int.Eq)
	unequal   = relation("!=", true, not(ir.Int.Eq))
	intOrders = []*operator{relation("<", false, ir.Int.SLT), relation("<=", false, ir.Int.SLE)}
	orders    = []*operator{relation("ult", false, ir.Int.ULT), relation("ule", false, ir.Int.ULE), relation("slt", false, ir.Int.SLT), relation("sle", false, ir.Int.SLE)}
	// mirrors write each comparison with its operands exchanged.
	mirrors = map[*operator]string{
		equal: "%s == %s", unequal: "%s != %s", intOrders[0]: "%s > %s", intOrders[1]: "%s >= %s",
		orders[0]: "ugt(%s, %s)", orders[1]: "uge(%s, %s)", orders[2]: "sgt(%s, %s)", orders[3]: "sge(%s, %s)",
	}
	noOverflows = map[ir.Flags][]*operator{
		ir.NUW: {
			relation("!uadd_overflows", true, not(ir.Int.UAddOverflows)), relation("!usub_overflows", false, not(ir.Int.USubOverflows)),
			relation("!umul_overflows", true, not(ir.Int.UMulOverflows)).only(products),
			relation("!ushl_overflows", false, func(a, n ir.Int) bool { return amount(n) < a.Width() && !a.UShlOverflows(amount(n)) }).only(shifts),
		},
		ir.NSW: {
			relation("!sadd_overflows", true, not(ir.Int.SAddOverflows)), relation("!ssub_overflows", false, not(ir.Int.SSubOverflows)),
			relation("!smul_overflows", true, not(ir.Int.SMulOverflows)).only(products),
			relation("!sshl_overflows", false, func(a, n ir.Int) bool { return amount(n) < a.Width() && !a.SShlOverflows(amount(n)) }).only(shifts),
		},
	}
)
