// Package peephole holds the guard functions and actions of peephole.rules. Most pass a question on
// to the analyses of integers (analyses/bits) or floating point (analyses/floats). The others follow
// chains of instructions that are too long to write as a pattern.
package peephole

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
)

// Entries returns the package's part of the table.
func Entries() []*native.Entry {
	return slices.Concat(
		native.Topic("Known bits and ranges", knownBits()...),
		native.Topic("Conditions", conditions()...),
		native.Topic("Undef and poison", definedness()...),
		native.Topic("Constant operands", constantOperands()...),
		native.Topic("Trees of operands and of uses", trees()...),
		native.Topic("Other forms of a tree", otherForms()...),
		native.Topic("Comparisons and selects", comparisonsAndSelects()...),
		native.Topic("Values under a condition", cases()...),
		native.Topic("Freezes", freezes()...),
		native.Topic("Floating point", floatingPoint()...),
		native.Topic("Members of aggregates", members()...),
		native.Topic("Intrinsics of a machine", machineIntrinsics()...),
		native.Topic("Lanes of vectors", slices.Concat(vectorLanes(), laneDemand())...),
		native.Topic("Literal vectors", literalVectors()...),
		native.Topic("Phis", phis()...),
		native.Topic("Branches", branches()...),
	)
}
