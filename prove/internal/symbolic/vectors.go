package symbolic

// This file is the meaning of the instructions that move lanes.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

func vectorOperations() map[string]func(*Machine, *Instruction, []*Value) *Value {
	table := map[string]func(*Machine, *Instruction, []*Value) *Value{
		"select": (*Machine).selectLanes,
		"phi":    func(m *Machine, in *Instruction, v []*Value) *Value { return m.flagged(in, v[0]) },
		"freeze": func(m *Machine, _ *Instruction, v []*Value) *Value { return m.freeze(v[0]) },
		"bitcast": func(m *Machine, in *Instruction, v []*Value) *Value {
			if in.Type.Scalar().IsPointer() {
				return &Value{Type: in.Type, Lanes: v[0].Lanes}
			}
			LaneTypes(in.Type)
			return &Value{Type: in.Type, Lanes: m.regroup(v[0].Lanes, m.Width(in.Type))}
		},
		"extractelement": func(m *Machine, in *Instruction, v []*Value) *Value {
			return &Value{Type: in.Type, Lanes: []Lane{m.LaneAt(v[0].Lanes, v[1].Lanes[0])}}
		},
		"insertelement": (*Machine).insertElement,
		"shufflevector": func(m *Machine, in *Instruction, v []*Value) *Value {
			both := slices.Concat(v[0].Lanes, v[1].Lanes)
			return m.Make(in.Type, func(i int, _ *ir.Type) Lane {
				index := v[2].Lanes[i]
				index.Poison = m.Or(index.Poison, m.Truth(index.Bits.Varies)) // In a mask, undef means poison.
				return m.LaneAt(both, index)
			})
		},
		"extractvalue": func(_ *Machine, in *Instruction, v []*Value) *Value {
			return &Value{Type: in.Type, Lanes: v[0].Lanes[firstLane(v[0].Type, in.Indices):][:len(LaneTypes(in.Type))]}
		},
		"insertvalue": func(_ *Machine, in *Instruction, v []*Value) *Value {
			lanes := slices.Clone(v[0].Lanes)
			copy(lanes[firstLane(in.Type, in.Indices):], v[1].Lanes)
			return &Value{Type: in.Type, Lanes: lanes}
		},
		"@vector.reverse": func(m *Machine, in *Instruction, v []*Value) *Value {
			return m.Make(in.Type, func(i int, _ *ir.Type) Lane { return v[0].Lanes[len(v[0].Lanes)-1-i] })
		},
	}
	for word := range strings.FieldsSeq("add mul and or xor fadd fmul @smin @smax @umin @umax") {
		table["@vector.reduce."+strings.TrimPrefix(word, "@")] = reduction(word)
	}
	table["@vector.reduce.fmin"], table["@vector.reduce.fmax"] = reduction("@minnum"), reduction("@maxnum")
	table["@vector.reduce.fminimum"], table["@vector.reduce.fmaximum"] = reduction("@minimum"), reduction("@maximum")
	return table
}

func (m *Machine) selectLanes(in *Instruction, v []*Value) *Value {
	return m.flagged(in, m.Make(in.Type, func(i int, _ *ir.Type) Lane {
		condition := v[0].Lanes[i%len(v[0].Lanes)]
		l := m.either(m.Is(condition.Bits, 1), v[1].Lanes[i], v[2].Lanes[i])
		l.Poison = m.Or(condition.Poison, l.Poison)
		return l
	}))
}

// flagged applies the fast-math flags of a select, a phi or a call to its result.
func (m *Machine) flagged(in *Instruction, v *Value) *Value {
	return m.Make(v.Type, func(i int, t *ir.Type) Lane {
		o := m.operate(in, t, t, v.Lanes[i])
		o.Lane, o.lane = v.Lanes[i], i
		o.keepBits()
		return o.Lane
	})
}

// isIndex returns whether an unsigned index of any width is i.
func (w *World) isIndex(index *term.Term, i int) *term.Term {
	return w.And(w.Truth(i>>min(index.Width, 31) == 0), w.Is(index, i))
}

// LaneAt returns the lane at an index, or poison if there is none.
func (w *World) LaneAt(lanes []Lane, index Lane) Lane {
	l := lanes[0]
	l.Poison = w.True
	for i, candidate := range lanes {
		l = w.either(w.isIndex(index.Bits, i), candidate, l)
	}
	l.Poison = w.Or(index.Poison, l.Poison)
	return l
}

func (m *Machine) insertElement(in *Instruction, v []*Value) *Value {
	index, inside := v[2].Lanes[0], m.False
	for i := range v[0].Lanes {
		inside = m.Or(inside, m.isIndex(index.Bits, i))
	}
	return m.Make(in.Type, func(i int, _ *ir.Type) Lane {
		l := m.either(m.isIndex(index.Bits, i), v[1].Lanes[0], v[0].Lanes[i])
		l.Poison = m.Or(index.Poison, m.Not(inside), l.Poison)
		return l
	})
}

// firstLane returns how many lanes come before a member of an aggregate.
func firstLane(t *ir.Type, indices []int) (lanes int) {
	for _, index := range indices {
		for i := range index {
			lanes += len(LaneTypes(t.Member(int64(i))))
		}
		t = t.Member(int64(index))
	}
	return lanes
}

// regroup joins lanes into one string of bits and cuts that into lanes of another width.
func (w *World) regroup(lanes []Lane, width int) []Lane {
	if w.Layout.BigEndian {
		lanes = slices.Clone(lanes)
		slices.Reverse(lanes)
	}
	from := lanes[0].Bits.Width
	result := make([]Lane, len(lanes)*from/width)
	for i := range result {
		var parts []*term.Term
		result[i].Poison = w.False
		for at, end := i*width, (i+1)*width; at < end; {
			l, size := lanes[at/from], min(from-at%from, end-at)
			parts, result[i].Poison = append(parts, w.Extract(l.Bits, at%from, size)), w.Or(result[i].Poison, l.Poison)
			at += size
		}
		result[i].Bits = w.Join(parts...)
	}
	if w.Layout.BigEndian {
		slices.Reverse(result)
	}
	return result
}

// reduction folds the lanes, after any starting value, from the first to the last.
func reduction(name string) func(*Machine, *Instruction, []*Value) *Value {
	return func(m *Machine, in *Instruction, v []*Value) *Value {
		lanes := v[0].Lanes
		if len(v) > 1 {
			lanes = slices.Concat(lanes, v[1].Lanes)
		}
		total := lanes[0]
		for _, l := range lanes[1:] {
			o := m.operate(in, in.Type, in.Type, total, l)
			laneWise[name](o)
			total = o.Lane
		}
		return &Value{Type: in.Type, Lanes: []Lane{total}}
	}
}
