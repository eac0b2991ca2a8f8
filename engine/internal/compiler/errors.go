package compiler

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rewrite/rewrite/internal/diag"
)

// This file puts the errors of a load in order.

// maxErrors is how many errors one load reports.
const maxErrors = 50

// tidy puts joined errors in file order, without repeats.
func tidy(err error) error {
	var flat []error
	var flatten func(error)
	flatten = func(err error) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			for _, inner := range joined.Unwrap() {
				flatten(inner)
			}
		} else if err != nil {
			flat = append(flat, err)
		}
	}
	flatten(err)
	place := func(err error) diag.Error {
		if e, ok := errors.AsType[*diag.Error](err); ok {
			return *e
		}
		return diag.Error{Message: err.Error()}
	}
	slices.SortStableFunc(flat, func(a, b error) int {
		x, y := place(a), place(b)
		return cmp.Or(cmp.Compare(x.File, y.File), x.Line-y.Line, x.Column-y.Column, cmp.Compare(x.Message, y.Message))
	})
	flat = slices.CompactFunc(flat, func(a, b error) bool { return place(a) == place(b) })
	if len(flat) > maxErrors {
		flat = append(flat[:maxErrors], errors.New("too many errors"))
	}
	return errors.Join(flat...)
}
