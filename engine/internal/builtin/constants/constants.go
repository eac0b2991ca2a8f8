// Package constants holds the guard functions on numbers, constants and
// predicates. Each has a meaning for the prover, in the notation that
// docs/proving.md describes.
package constants

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the package's part of the table.
func Entries() []*native.Entry {
	return slices.Concat(
		native.Topic("Numbers", numbers()...),
		native.Topic("Arithmetic on constants", arithmetic()...),
		native.Topic("Comparing constants", comparisons()...),
		native.Topic("The bits of a constant", bitFunctions()...),
		native.Topic("Making and converting constants", conversions()...),
		native.Topic("Predicates", predicates()...),
	)
}

// total declares a function that is defined for every argument.
func total[A, R any](form, doc, meaning string, f func(A) R) *native.Entry {
	return native.Field(form, doc, f).Means(meaning)
}

// partial declares a function that is defined where it says so.
func partial[A, R any](form, doc, meaning string, f func(A) (R, bool)) *native.Entry {
	return native.Func1(form, doc, func(c *native.Context, a A) R {
		result, defined := f(a)
		if !defined {
			c.Undefined()
		}
		return result
	}).Means(meaning)
}

// partial2 is partial for two parameters.
func partial2[A, B, R any](form, doc, meaning string, f func(A, B) (R, bool)) *native.Entry {
	return native.Func2(form, doc, func(c *native.Context, a A, b B) R {
		result, defined := f(a, b)
		if !defined {
			c.Undefined()
		}
		return result
	}).Means(meaning)
}

// binary declares a function of two constants of one width.
func binary[R any](form, doc, meaning string, f func(a, b ir.Int) R) *native.Entry {
	return binaryIf(form, doc, meaning, nil, f)
}

// binaryIf is binary for a function that is defined only for some constants.
func binaryIf[R any](form, doc, meaning string, defined func(a, b ir.Int) bool, f func(a, b ir.Int) R) *native.Entry {
	return native.Func2(form, doc, func(c *native.Context, a, b ir.Int) (result R) {
		if a.Width() != b.Width() || defined != nil && !defined(a, b) {
			c.Undefined()
			return result
		}
		return f(a, b)
	}).Means(meaning)
}
