package rule

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// This file sorts a pass's variants by the opcode of their root. It is the first step of dispatch.

// A PassIndex is all that a run needs of a pass's rules until one of them is tried.
type PassIndex struct {
	NumRules int
	Roots    OpSet
	// ByRoot has an entry for each opcode.
	ByRoot *LazyList[*RootIndex]
	// ReadsBlocks says whether a rule names the targets of its root.
	ReadsBlocks bool
}

// A RootIndex has the variants whose root can have one opcode, in file order.
type RootIndex struct {
	Tests RootTests
	// Reads has the parts of a shape that any of them tests, and Callees a bit for each callee that one names.
	// Shapes that differ only in the rest are one.
	Reads Shape
	// OthersRead is the same for those that name no callee.
	OthersRead Shape
	// NamesFunctions says whether the name of a callee matters that is not a known intrinsic.
	NamesFunctions bool
	Callees        [64]uint64
}

// NewIndex indexes the rules of a pass.
func NewIndex(rules []*Rule) *PassIndex {
	index := &PassIndex{NumRules: len(rules), ByRoot: new(LazyList[*RootIndex])}
	for _, r := range rules {
		index.Roots.AddAll(&r.Roots)
	}
	for op := range ir.OpDebug {
		index.ByRoot.Append(Later(func() *RootIndex { return newRootIndex(rules, op) }))
	}
	index.ReadsBlocks = slices.ContainsFunc(rules, func(r *Rule) bool {
		return (r.Roots.Has(ir.OpBr) || r.Roots.Has(ir.OpSwitch)) && r.Variant(0).Root().Labels != nil
	})
	return index
}

func newRootIndex(rules []*Rule, op ir.Op) *RootIndex {
	index := &RootIndex{Reads: OpcodeOnly, OthersRead: OpcodeOnly}
	var tests []byte
	for i, r := range rules {
		for j := 0; r.Roots.Has(op) && j < r.Tests.Len(); j++ {
			if t := r.Tests.At(j); (t.Want^Shape(op))&t.Mask&OpcodeOnly == 0 {
				t.Rule = uint32(i)
				tests, index.Reads = t.appendTo(tests), index.Reads|t.reads()
				if t.Mask>>calleeShift == 0 {
					index.OthersRead |= t.reads()
				}
				word, bit := index.calleeBit(t.Want)
				*word |= bit
				root := r.Variant(j).Root()
				index.NamesFunctions = index.NamesFunctions || root.Intrinsic == nil && root.Callee != nil && root.Callee.Form != Named && root.Callee.Form != Wildcard
			}
		}
	}
	index.Tests = RootTests(tests)
	return index
}

func (index *RootIndex) calleeBit(s Shape) (word *uint64, bit uint64) {
	callee := s >> calleeShift
	return &index.Callees[callee/64%64], 1 << (callee % 64)
}

// ShapeOf returns the shape of an instruction that is no call.
func ShapeOf(v *ir.Value) Shape {
	return Shape(v.Op) | Shape(v.Pred)<<predShift | operandShape(v, v.NumOperands())
}

// ShapeOfCall returns as much of a call's shape as the variants tell apart.
func (index *RootIndex) ShapeOfCall(v *ir.Value) Shape {
	intrinsic, shape, reads := v.Intrinsic(), Shape(v.Op), index.OthersRead
	var callee Shape
	if intrinsic != nil {
		callee = calleeShape(intrinsic.Name)
	} else if index.NamesFunctions {
		name := v.Callee().Name
		if callee = calleeShape(name); strings.HasPrefix(name, "llvm.") {
			shape |= Shape(unknownIntrinsic) << operandShift
		}
	}
	if word, bit := index.calleeBit(callee); callee != 0 && *word&bit != 0 {
		shape, reads = shape|callee, index.Reads
	}
	switch {
	case reads == OpcodeOnly:
	case intrinsic != nil:
		shape |= operandShape(v, v.NumArgs())
	default: // The arguments of a plain call are left out, so that there are few shapes.
		shape |= Shape(min(v.NumArgs(), manyOperands)) << countShift
	}
	return shape & reads
}

// RootTests is a list of tests as bytes, so that the shipped ones are read where they are embedded.
type RootTests string

const rootTestSize = 42

func (t *RootTest) appendTo(data []byte) []byte {
	for _, word := range [...]uint64{uint64(t.Mask), uint64(t.Want), uint64(t.Needs.Neighbours), uint64(t.Rule)<<32 | uint64(t.Variant), uint64(t.Needs.Traits)} {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	if t.Commutes {
		return append(data, t.LeastOperands, 1)
	}
	return append(data, t.LeastOperands, 0)
}

// Len returns the number of tests.
func (ts RootTests) Len() int { return len(ts) / rootTestSize }

func word(data RootTests) uint64 { return binary.LittleEndian.Uint64([]byte(data[:8])) }

func needsIn(data RootTests) Needs {
	return Needs{Traits(word(data[32:])), Neighbours(word(data[16:]))}
}

// At returns test i.
func (ts RootTests) At(i int) RootTest {
	data := ts[i*rootTestSize:][:rootTestSize]
	place := word(data[24:])
	return RootTest{Shape(word(data)), Shape(word(data[8:])), needsIn(data), uint32(place >> 32), uint32(place), data[40], data[41] != 0}
}

// Admitting yields the place of each test that an instruction of the given shape could pass, and the needs that the shape leaves open.
func (index *RootIndex) Admitting(s Shape, yield func(i int, needs Needs)) {
	ts, reads := index.Tests, index.Reads
	commuted := s.commuted()
	always, never := opcodeTraits(ir.Op(s >> opShift))
	if reads&countMask != 0 && s&countMask == 0 && !ir.Op(s>>opShift).IsCall() {
		never |= ofOperands
	}
	for i := 0; len(ts) >= rootTestSize; i, ts = i+1, ts[rootTestSize:] {
		data := ts[:rootTestSize]
		mask, want := Shape(word(data)), Shape(word(data[8:]))
		if (s&mask == want || commuted&mask == want && data[41] != 0) && uint8(s>>countShift) >= data[40] {
			if needs := needsIn(data); needs.Traits&never == 0 {
				yield(i, Needs{needs.Traits &^ always, needs.Neighbours})
			}
		}
	}
}
