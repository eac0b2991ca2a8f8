package flow

// This file holds facts about the cases of a switch, and about conditions that could be one.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A membership is a condition that says whether an integer is one of some constants.
type membership struct {
	value     *ir.Value
	constants []*ir.Value
	holds     bool
}

func switchEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("destination(branch, v)", "Where a conditional br or a switch goes on the integer constant v.",
			func(_ *native.Context, branch, v *ir.Value) *ir.Block { return destination(branch, v) }).Means("(let c (some (width v) true) (when (known (= c v)) (destination branch c)))"),
		native.Func1("first_of_range(cases)", "The least of the cases, if their constants are consecutive as signed or as unsigned numbers.", firstOfRange).Means("(first_of_range cases)"),
		native.Record[*membership]("membership", "A condition that says whether an integer is one of some constants."),
		native.Func2("membership_of(condition, limit)", "The condition as one, if it joins up to limit `icmp eq` by or, or `icmp ne` by and, and nothing else uses the joins.", membershipOf),
		native.Field("membership.value", "The integer.", func(m *membership) *ir.Value { return m.value }),
		native.Field("membership.constants", "The distinct constants.", func(m *membership) []*ir.Value { return m.constants }),
		native.Field("membership.holds", "What the condition is if the integer is one of them.", func(m *membership) bool { return m.holds }),
	}
}

func destination(branch, v *ir.Value) *ir.Block {
	if branch.Op != ir.OpBr && branch.Op != ir.OpSwitch || branch.NumOperands() == 0 || v.Op != ir.OpConstInt || v.Type != branch.Operand(0).Type {
		return nil
	}
	if branch.Op == ir.OpBr && v.IsZero() {
		return branch.Successors()[1]
	}
	for i := 1; i < branch.NumOperands(); i++ {
		if ir.Same(branch.Operand(i), v) {
			return branch.Successors()[i]
		}
	}
	return branch.Successors()[0]
}

func firstOfRange(_ *native.Context, cases []native.Case) *ir.Value {
	if len(cases) == 0 || slices.ContainsFunc(cases, func(c native.Case) bool { return c.Value.Op != ir.OpConstInt || c.Value.Type != cases[0].Value.Type }) {
		return nil
	}
	for _, less := range [...]func(a, b ir.Int) bool{ir.Int.SLT, ir.Int.ULT} {
		least, _ := cases[0].Value.Int()
		greatest := least
		for _, c := range cases {
			if n, _ := c.Value.Int(); less(n, least) {
				least = n
			} else if less(greatest, n) {
				greatest = n
			}
		}
		if span, fits := greatest.Sub(least).Uint64(); fits && span == uint64(len(cases)-1) {
			return ir.ConstInt(cases[0].Value.Type, least)
		}
	}
	return nil
}

func membershipOf(_ *native.Context, condition *ir.Value, limit int) *membership {
	for _, holds := range [...]bool{true, false} {
		if left, _ := joined(condition, holds); left == nil || condition.Type != ir.I1 {
			continue
		}
		if m := (&membership{holds: holds}); m.add(condition, &limit) {
			slices.Reverse(m.constants)
			return m
		}
	}
	return nil
}

// joined returns the two sides of an or, or else of an and, which may be written as a select.
func joined(v *ir.Value, isOr bool) (left, right *ir.Value) {
	switch {
	case v.Op == ir.OpOr && isOr, v.Op == ir.OpAnd && !isOr, v.Op == ir.OpSelect && !isOr && v.Operand(2).IsZero():
		return v.Operand(0), v.Operand(1)
	case v.Op == ir.OpSelect && isOr && ir.Same(v.Operand(1), ir.ConstBool(true)):
		return v.Operand(0), v.Operand(2)
	}
	return nil, nil
}

// add takes the right side first, since a chain leans left and may fail at once.
func (m *membership) add(v *ir.Value, joinsLeft *int) bool {
	if left, right := joined(v, m.holds); left != nil {
		*joinsLeft--
		return *joinsLeft > 0 && v.NumUses() == 1 && m.add(right, joinsLeft) && m.add(left, joinsLeft)
	}
	if v.Op != ir.OpICmp || v.Operand(1).Op != ir.OpConstInt || m.value != nil && v.Operand(0) != m.value ||
		m.holds && v.Pred != ir.PredEQ || !m.holds && v.Pred != ir.PredNE {
		return false
	}
	m.value = v.Operand(0)
	if !slices.ContainsFunc(m.constants, func(n *ir.Value) bool { return ir.Same(n, v.Operand(1)) }) {
		m.constants = append(m.constants, v.Operand(1))
	}
	return true
}
