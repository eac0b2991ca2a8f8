package learn

// This file keeps a rule from the types at which it is wrong or unproved, since the engine applies it at any.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// provedWidths are those of a full proof, with memory or without. unusualWidths stand for all others.
var provedWidths, unusualWidths = []int{1, 4, 8, 16, 32, 64}, []int{12, 33, 128}

func widthOfLane(v *ir.Value) int { return v.Type.Scalar().Bits }

// openValues lists one value of each open type of some kind.
func (d *draft) openValues(isOfKind func(*ir.Type) bool) (open []*ir.Value) {
	for _, v := range slices.Concat(d.inputs(), d.pattern()) {
		t := v.Type.Scalar()
		if isOfKind(t) && d.types[v.Type]+d.types[t] != "" && !slices.ContainsFunc(open, func(other *ir.Value) bool { return other.Type.Scalar() == t }) {
			open = append(open, v)
		}
	}
	return open
}

// onlyMoves reports whether the rule just copies values of open types, which it does alike at any size.
func (d *draft) onlyMoves() bool {
	return !slices.ContainsFunc(slices.Concat(d.pattern(), d.replacement()), func(v *ir.Value) bool {
		moved := v
		if v.Op == ir.OpStore || v.Op == ir.OpBitCast {
			moved = v.Operand(0)
		} else if v.Op != ir.OpLoad {
			return true
		}
		return moved.Op.IsConstant() || d.types[moved.Type] == "" || v.Op == ir.OpBitCast && d.types[v.Type] == ""
	})
}

// confined looks for a counterexample at widths that a proof leaves out, and rules those out if there is one.
// It returns nil if the pair's own are among them.
func (l *Learner) confined(d *draft) *draft {
	widths := slices.Clone(unusualWidths)
	var upTo64 []string
	for _, v := range d.openValues((*ir.Type).IsInt) {
		upTo64 = append(upTo64, "width("+d.names[v]+") <= 64")
		if widths = append(widths, widthOfLane(v)); widthOfLane(v) > 64 {
			widths = append(widths, 2*widthOfLane(v))
		}
	}
	for i, option := range []*draft{d, d.when(upTo64...), d.when(d.widthTests(provedWidths)...)} {
		if len(d.types) == 0 || d.onlyMoves() || !l.check(option.String(), widths).Refuted {
			if i > 0 {
				l.note("the rule is wrong at some other widths, so the guard limits them")
			}
			return option
		}
	}
	return nil
}

// widthTests allow each open integer type some widths, and its own.
func (d *draft) widthTests(widths []int) (tests []string) {
	for _, v := range d.openValues((*ir.Type).IsInt) {
		tests = append(tests, widthTest(d.names[v], append(slices.Clip(widths), widthOfLane(v))))
	}
	return tests
}

// widthTest allows just these widths, and narrower ones than the first that the rule cannot have.
func widthTest(name string, widths []int) string {
	widths = slices.Compact(slices.Sorted(slices.Values(widths)))
	run := 1
	for run < len(widths) && widths[run] == widths[run-1]+1 {
		run++
	}
	var tests []string
	if widths[0] <= 2 {
		tests, widths = append(tests, fmt.Sprintf("width(%s) <= %d", name, widths[run-1])), widths[run:]
	}
	var others []string
	for _, width := range widths {
		others = append(others, strconv.Itoa(width))
	}
	if len(others) > 0 {
		tests = append(tests, fmt.Sprintf("width(%s) in [%s]", name, strings.Join(others, ", ")))
	}
	return strings.Join(tests, " || ")
}

// precisionTests allow each open floating-point type those that are proved, and its own, if the rule may depend on how they round.
func (d *draft) precisionTests(proved []*ir.Type) (tests []string) {
	lines := slices.Concat(d.pattern(), d.replacement())
	rounds := slices.ContainsFunc(lines, func(v *ir.Value) bool { return v.Op.IsCast() }) ||
		slices.ContainsFunc(slices.Concat(sitesOf(d.pattern()), d.newSites()), func(s site) bool {
			v := d.at(s)
			x, isKnown := v.Float()
			isPlain := isKnown && (x == 0 || math.Abs(x) == 1 || math.IsInf(x, 0))
			return v.Op.IsConstant() && v.Op != ir.OpPoison && v.Type.Scalar().IsFloat() && d.constants[s] == "" && !isPlain
		})
	if !rounds || d.onlyMoves() {
		return nil
	}
	for _, v := range d.openValues((*ir.Type).IsFloat) {
		var allowed []string
		for _, t := range []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double} {
			if slices.Contains(proved, t) || t == v.Type.Scalar() {
				allowed = append(allowed, t.String())
			}
		}
		test := "in [" + strings.Join(allowed, ", ") + "]"
		if len(allowed) == 1 {
			test = "== " + allowed[0]
		}
		tests = append(tests, fmt.Sprintf("element_type(%s) %s", d.names[v], test))
	}
	return tests
}

// scalarTests keep vectors from a rule that reinterprets memory, since the prover takes minutes over all their shapes.
func (d *draft) scalarTests() (tests []string) {
	lines := slices.Concat(d.pattern(), d.replacement())
	if !slices.ContainsFunc(lines, touchesMemory) || !slices.ContainsFunc(lines, func(v *ir.Value) bool { return v.Op == ir.OpBitCast }) {
		return nil
	}
	for _, v := range d.openValues(func(*ir.Type) bool { return true }) {
		if !v.Type.IsVector() {
			tests = append(tests, "!is_vector("+d.names[v]+")")
		}
	}
	return tests
}

// phiTypeTests fix the types of phis, which in a loop need not follow from those of the inputs.
func (d *draft) phiTypeTests() (tests []string) {
	for _, v := range d.pattern() {
		if v.Op == ir.OpPhi {
			tests = append(tests, fmt.Sprintf("type_of(%s) == %s", d.names[v], v.Type))
		}
	}
	return tests
}
