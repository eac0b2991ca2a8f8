package refine

// This file lists the types at which a rule is tried.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

const maxAssignments = 20_000

// A Caution is an unusual setting, in which a failure earns a rule a warning and not a counterexample.
type Caution uint8

// The cautions.
const (
	NoCaution Caution = iota
	// Provenance is for pointers in a rule that is also one on integers.
	Provenance
	NarrowPointers
	NullIsValid
	Flushing
)

// An Assignment has a type for each value of the pattern, and the settings that a rule may depend on.
type Assignment struct {
	types   []*ir.Type // by leading class
	indices map[*rule.Instruction][]int
	// Tier orders assignments by how hard they are. A rule is proved if it holds in the lowest tier in which it can match.
	Tier      int
	Caution   Caution
	BigEndian bool
	// Incidental is set if a type that could be an integer is something else, in a rule that treats all alike.
	Incidental bool
	// OnStrings is set, once its problems are made, if they leave out long strings.
	OnStrings bool

	// Width is that of the widest open integer type or, with none, of the widest. It may be 0.
	Width  int
	Floats []*ir.Type
	Lanes  []int
}

var layouts sync.Map

func (a *Assignment) layout() *ir.Layout {
	text := "e"
	if a.BigEndian {
		text = "E"
	}
	if text += "-i64:64"; a.Caution == NarrowPointers {
		text += "-p:32:32"
	}
	layout, known := layouts.Load(text)
	if !known {
		layout, _ = ir.ParseLayout(text)
		layouts.Store(text, layout)
	}
	return layout.(*ir.Layout)
}

// Settings describes what a counterexample needs of the data layout.
func (a *Assignment) Settings() (lines []string) {
	if a.BigEndian {
		lines = append(lines, "the data layout is big-endian")
	}
	return lines
}

var (
	usualWidths  = []int{1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64}
	shapedWidths = []int{1, 4, 8, 16, 32, 64}
	usualFloats  = []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double}
	// The sizes of these are 1, 4, 0 and 6.
	elementTypes = []*ir.Type{ir.I8, ir.I32, ir.StructType(nil, false), ir.ArrayType(3, ir.I16)}
	aggregates   = []*ir.Type{ir.StructType([]*ir.Type{ir.I8, ir.I32}, false), ir.ArrayType(3, ir.I8), ir.StructType([]*ir.Type{ir.Ptr, ir.Float}, false)}
)

// An enumerator gives types to one group after another.
type enumerator struct {
	*Claim
	widths, named []int
	current       Assignment
	open          []rule.Class
	all           []*Assignment
}

// Assignments lists the types for which the pattern is valid LLVM, the easiest first.
// Open integer types get the given widths or, with none, the usual ones and those that the rule names.
func (c *Claim) Assignments(widths []int) (all []*Assignment, err error) {
	defer symbolic.Catch(&err)
	n := &enumerator{Claim: c, widths: widths, named: c.NamedWidths()}
	if len(widths) == 0 {
		if n.widths = usualWidths; c.shaped {
			n.widths = shapedWidths
		}
		n.widths = slices.Concat(n.widths, n.named)
	}
	n.widths = slices.Compact(slices.Sorted(slices.Values(n.widths)))
	n.current.indices = map[*rule.Instruction][]int{}
	for _, g := range c.groups {
		n.current.types = append(n.current.types, g.fixed)
	}
	if !c.conflict {
		n.vector(0)
	}
	slices.SortStableFunc(n.all, func(a, b *Assignment) int {
		return cmp.Or(cmp.Compare(a.Caution, b.Caution), cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.rank(), b.rank()))
	})
	return n.all, nil
}

func (a *Assignment) rank() int {
	rank := a.Width
	for _, lanes := range a.Lanes {
		rank += lanes * 4 * MaxWidth
	}
	if a.Incidental {
		rank += 2 * MaxWidth
	}
	return rank
}

func (n *enumerator) typeOf(class rule.Class) **ir.Type { return &n.current.types[n.of(class).leader] }

func (n *enumerator) candidates(g *group) (types []*ir.Type) {
	shapes := []int64{0}
	if n.movesLanes {
		shapes = []int64{0, 1, 2, 4}
	} else if n.shaped {
		shapes = []int64{0, 2}
	}
	var scalars []*ir.Type
	switch g.role {
	case elementRole:
		return elementTypes
	case aggregateRole:
		return aggregates
	case conditionRole:
		scalars = []*ir.Type{ir.I1}
	case maskRole:
		scalars = []*ir.Type{ir.I32}
	default:
		for _, width := range n.widths {
			if g.role != indexRole || len(n.widths) < len(shapedWidths) || width == 8 || width >= 32 {
				scalars = append(scalars, ir.IntType(width))
			}
		}
		if g.families&ir.IntegerFamily != 0 && !n.usesBytes && !n.needsFloat(g) && n.onlyHandled(g) {
			scalars = append(scalars, ir.Half, ir.Ptr)
		} else {
			scalars = append(append(scalars, usualFloats...), ir.Ptr)
		}
	}
	if g.families&ir.VoidFamily != 0 {
		types = append(types, ir.Void)
	}
	for _, lanes := range shapes {
		for _, scalar := range scalars {
			if scalar.Family()&g.families != 0 && lanes == 0 {
				types = append(types, scalar)
			} else if scalar.Family()&g.families != 0 {
				types = append(types, ir.VectorType(lanes, scalar, false))
			}
		}
	}
	return types
}

// needsFloat reports whether the rule as a whole rules out integers for a group.
func (c *Claim) needsFloat(g *group) bool { return c.info(g.leader).Excluded&ir.IntegerFamily != 0 }

// choose gives each class that has no type yet each of its candidates, and goes on.
func (n *enumerator) choose(classes []rule.Class, next func()) {
	switch {
	case len(classes) == 0:
		next()
	case *n.typeOf(classes[0]) != nil:
		n.choose(classes[1:], next)
	default:
		g, slot := n.of(classes[0]), n.typeOf(classes[0])
		n.open = append(n.open, g.leader)
		for _, *slot = range n.candidates(g) {
			n.choose(classes[1:], next)
		}
		*slot, n.open = nil, n.open[:len(n.open)-1]
	}
}

// vector chooses the lanes' type for each of the vectors that the pattern spells out, and goes on to its lines.
func (n *enumerator) vector(i int) {
	if i == len(n.vectors) {
		n.line(0)
		return
	}
	written := n.vectors[i]
	n.choose([]rule.Class{written.Elem.Class}, func() {
		lane, slot := *n.typeOf(written.Elem.Class), n.typeOf(written.Class)
		if !lane.IsInt() && !lane.IsFloat() && !lane.IsPointer() {
			return
		}
		if before, t := *slot, ir.VectorType(lanesOf(written), lane, false); before == nil || before == t {
			*slot = t
			n.vector(i + 1)
			*slot = before
		}
	})
}

func (n *enumerator) line(i int) {
	if i == len(n.lines) {
		n.finish()
		return
	}
	line := n.lines[i]
	var classes []rule.Class
	for _, operand := range line.Operands {
		classes = append(classes, operand.Class)
	}
	if line.Elem != nil {
		classes = append(classes, line.Elem.Class)
	}
	if hasOpenResult(line) {
		classes = append(classes, line.Class)
	}
	n.choose(classes, func() {
		shape := ir.Shape{Type: *n.typeOf(line.Class)}
		for _, operand := range line.Operands {
			t := *n.typeOf(operand.Class)
			shape.Operands, shape.Values = append(shape.Operands, t), append(shape.Values, literalValue(operand, t))
		}
		if line.Elem != nil {
			shape.Elem = *n.typeOf(line.Elem.Class)
		}
		for _, shape.Indices = range indicesOf(line) {
			slot, result := n.typeOf(line.Class), resultType(line, shape)
			if before := *slot; result != nil && (before == nil || before == result) {
				*slot, n.current.indices[line] = result, shape.Indices
				n.line(i + 1)
				*slot = before
			}
		}
	})
}

// literalValue returns an operand that is a whole number, since an index into a struct must be known.
func literalValue(operand *rule.Operand, t *ir.Type) *ir.Value {
	if operand.Form != rule.Integer || !t.Scalar().IsInt() {
		return nil
	}
	return ir.ConstInt(t, operand.Int.SExt(t.Scalar().Bits))
}

// indicesOf lists what the indices of an extractvalue or an insertvalue can be.
func indicesOf(line *rule.Instruction) [][]int {
	const mostMembers = 4
	all, indices := [][]int{nil}, line.Indices
	if len(indices) == 0 && (line.Op == ir.OpExtractValue || line.Op == ir.OpInsertValue) {
		indices = []*rule.Operand{{Form: rule.Wildcard}}
	}
	for _, index := range indices {
		var longer [][]int
		for _, start := range all {
			if index.Form == rule.Integer {
				number, _ := index.Int.Int64()
				longer = append(longer, append(slices.Clip(start), int(number)))
				continue
			}
			for member := range mostMembers {
				longer = append(longer, append(slices.Clip(start), member))
			}
		}
		all = longer
	}
	return all
}

// finish records the present types, in each setting that may matter.
func (n *enumerator) finish() {
	a := &Assignment{types: slices.Clone(n.current.types), indices: maps.Clone(n.current.indices)}
	hasPointer, hasFloat, widest := false, false, 0
	for class, t := range a.types {
		if t == nil || n.groups[class].leader != rule.Class(class) {
			continue
		}
		hasPointer, hasFloat = hasPointer || t.Scalar().IsPointer(), hasFloat || t.Scalar().IsFloat()
		if t.Scalar().IsInt() && n.groups[class].role == anyRole && n.groups[class].fixed != nil || t.Scalar().IsInt() && !n.shaped && len(n.open) == 0 {
			widest = max(widest, t.Scalar().Bits)
		}
	}
	for _, class := range n.open {
		n.file(a, n.of(class), a.types[class])
	}
	if a.Width == 0 && !hasFloat && !hasPointer {
		a.Width = max(widest, min(len(n.open), 1))
	}
	if a.Incidental && a.types[n.of(n.variant.Root().Class).leader].IsPointer() && !n.shaped {
		a.Caution = Provenance
	}
	n.all = append(n.all, a)
	vary := func(wanted bool, change func(*Assignment)) {
		if other := *a; wanted {
			change(&other)
			n.all = append(n.all, &other)
		}
	}
	vary(n.usesBytes, func(a *Assignment) { a.BigEndian = true })
	if !a.Incidental && len(a.Lanes) == 0 && n.library == nil {
		vary(hasPointer, func(a *Assignment) { a.Caution = NarrowPointers })
		vary(hasPointer, func(a *Assignment) { a.Caution = NullIsValid })
		vary(hasFloat, func(a *Assignment) { a.Caution = Flushing })
	}
	if len(n.all) > maxAssignments {
		if root := n.variant.Root(); isUnknownCall(root) && n.meaningOf(root) == nil {
			notCovered("%s has no stated meaning", strings.TrimPrefix(mnemonic(root), "call "))
		}
		notCovered("it leaves so many types open that there are over %d ways to choose them", maxAssignments)
	}
}

// file notes one open type in an assignment's description.
func (n *enumerator) file(a *Assignment, g *group, t *ir.Type) {
	if t.IsVector() && !slices.Contains(a.Lanes, int(t.Len)) {
		a.Lanes = append(a.Lanes, int(t.Len))
	}
	scalar, tier := t.Scalar(), 0
	switch {
	case g.role == elementRole:
		if t == elementTypes[len(elementTypes)-1] {
			tier = 1
		}
	case g.role == conditionRole || g.role == maskRole || g.role == aggregateRole || t == ir.Void:
	case scalar.IsInt():
		if g.role != indexRole || !n.movesLanes {
			a.Width = max(a.Width, scalar.Bits)
		}
		if n.movesLanes && !slices.Contains(n.named, scalar.Bits) && g.role != indexRole {
			tier = min(scalar.Bits/8, 1) + scalar.Bits/32
		}
	case g.families&ir.IntegerFamily != 0 && !n.needsFloat(g) && !n.shaped && n.onlyHandled(g):
		a.Incidental = true
	case scalar.IsFloat():
		a.Floats, tier = append(a.Floats, scalar), slices.Index(usualFloats, scalar)
	}
	if t.IsVector() && !n.movesLanes && !n.usesBytes {
		tier = max(tier, 1)
	}
	a.Tier = max(a.Tier, tier)
}

// onlyHandled reports whether no intrinsic is given a value of the group, which would say more of its family.
func (c *Claim) onlyHandled(g *group) bool {
	return !slices.ContainsFunc(c.lines, func(line *rule.Instruction) bool {
		return line.Intrinsic != nil && (c.of(line.Class) == g || slices.ContainsFunc(line.Operands, func(o *rule.Operand) bool { return c.of(o.Class) == g }))
	})
}
