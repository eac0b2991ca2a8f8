package constants

// This file is arithmetic on ints, in which overflow is undefined.

import (
	"math"

	"github.com/rewrite/rewrite/internal/native"
)

func numbers() []*native.Entry {
	return []*native.Entry{
		partial2("+(a, b)", "The sum.", "(+ a b)", func(a, b int) (int, bool) { return a + b, (a+b > a) == (b > 0) }),
		partial2("-(a, b)", "The difference.", "(- a b)", func(a, b int) (int, bool) { return a - b, (a-b < a) == (b > 0) }),
		partial2("*(a, b)", "The product.", "(* a b)", func(a, b int) (int, bool) {
			return a * b, b == 0 || divides(a, b) && a*b/b == a
		}),
		partial("-(a)", "The negation.", "(neg a)", func(a int) (int, bool) { return -a, a != math.MinInt }),
		partial2("/(a, b)", "The quotient, rounded towards zero.", "(when (not (= b 0)) (/ a b))", func(a, b int) (int, bool) {
			if !divides(a, b) {
				return 0, false
			}
			return a / b, true
		}),
		partial2("%(a, b)", "The remainder, which has the sign of a.", "(when (not (= b 0)) (% a b))", func(a, b int) (int, bool) {
			if b == 0 {
				return 0, false
			}
			return a % b, true
		}),
		native.Order("<(a, b)", "Whether a is less than b.", true, false, false).Means("(< a b)"),
		native.Order("<=(a, b)", "Whether a is at most b.", true, true, false).Means("(<= a b)"),
		native.Order(">(a, b)", "Whether a is greater than b.", false, false, true).Means("(< b a)"),
		native.Order(">=(a, b)", "Whether a is at least b.", false, true, true).Means("(<= b a)"),
	}
}

// divides reports whether a / b is an int.
func divides(a, b int) bool { return b != 0 && (a != math.MinInt || b != -1) }
