// Package peephole holds the guard functions and actions of peephole.rules.
package peephole

import (
	"slices"

	"github.com/rewrite/rewrite/internal/hatch"
)

// Entries returns the package's part of the table.
func Entries() []*hatch.Entry {
	return slices.Concat(
		hatch.Topic("Known bits and ranges", knownBits()...),
		hatch.Topic("Conditions", conditions()...),
		hatch.Topic("Undef and poison", definedness()...),
		hatch.Topic("Constant operands", constantOperands()...),
		hatch.Topic("Trees of operands and of uses", trees()...),
		hatch.Topic("Comparisons and selects", comparisonsAndSelects()...),
		hatch.Topic("Floating point", floatingPoint()...),
		hatch.Topic("Members of aggregates", members()...),
		hatch.Topic("Lanes of vectors", vectorLanes()...),
		hatch.Topic("Phis", phis()...),
		hatch.Topic("Branches", branches()...),
	)
}
