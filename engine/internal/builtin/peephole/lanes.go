package peephole

// This file traces the lanes of vectors through insertelement, extractelement and shufflevector.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A place is a lane of a vector.
type place struct {
	vector *ir.Value
	lane   int
}

// laneMoves is one shuffle that does the work of several instructions.
type laneMoves struct {
	first, second, mask    *ir.Value
	replaces               int
	identity, splat, blend bool
}

func vectorLanes() []*native.Entry {
	return []*native.Entry{
		native.Func2("lane_value(v, i)", "The scalar in lane i of a vector, if an insertelement or a constant shows it.",
			func(_ *native.Context, v *ir.Value, i int) *ir.Value { return laneValue(v, i) }).Means("(let x (lane v i) (value (type x) (same result x)))"),
		native.Field("splat_value(v)", "The scalar that is in every lane of v that is not poison.", splatValue).
			Means("(value (element v) (same result v))"),
		native.Field("splat_mask(v)", "The mask of a shuffle that fills as many lanes as v has with lane 0.",
			func(v *ir.Value) *ir.Value { return ir.Zero(v.Type.WithScalar(ir.I32)) }),
		native.Func2("lanes_needed(shuffle, i)", "Operand i of a shuffle, less the last inserts whose lanes it ignores; poison if it ignores all.", lanesNeeded),

		native.Record[place]("origin", "A lane of a vector."),
		native.Func2("lane_origin(v, i)", "Where lane i of v was before the shuffles and the inserts into other lanes that made v.",
			func(_ *native.Context, v *ir.Value, i int) place { return origin(place{v, i}, nil) }),
		native.Field("origin.vector", "The vector.", func(p place) *ir.Value { return p.vector }),
		native.Field("origin.lane", "The lane, from 0.", func(p place) int { return p.lane }),

		native.Record[*laneMoves]("moves", "A shuffle that is not made yet."),
		native.Field("lane_moves(v)", "The one shuffle that makes v from the vectors, at most two, in which its lanes started.", traceMoves),
		native.Field("moves.first", "The first operand.", func(m *laneMoves) *ir.Value { return m.first }),
		native.Field("moves.second", "The second operand, or poison.", func(m *laneMoves) *ir.Value { return m.second }),
		native.Field("moves.mask", "The mask.", func(m *laneMoves) *ir.Value { return m.mask }),
		native.Field("moves.replaces", "How many instructions it looked through that have no other use, v included.", func(m *laneMoves) int { return m.replaces }),
		native.Field("moves.identity", "It gives its first operand.", func(m *laneMoves) bool { return m.identity }),
		native.Field("moves.splat", "It puts one lane in all.", func(m *laneMoves) bool { return m.splat }),
		native.Field("moves.blend", "It takes each lane from the same lane of either operand.", func(m *laneMoves) bool { return m.blend }),
	}
}

// origin follows a lane back to the instruction that wrote or computed it. It tells visit, if
// that is not nil, of each one that it passes. It stops at poison if the lane is poison.
func origin(p place, visit func(*ir.Value)) place {
	for range maxChain {
		v := p.vector
		switch {
		case v.Type.Member(int64(p.lane)) == nil:
			return p
		case v.Op == ir.OpInsertElement:
			if written, ok := v.Operand(2).IntBelow(v.Type.Len); !ok || int(written) == p.lane {
				return p
			}
			p.vector = v.Operand(0)
		case v.Op == ir.OpShuffleVector && v.Operand(2).Element(p.lane) != nil:
			n := int(v.Operand(0).Type.Len)
			if from, ok := v.Operand(2).Element(p.lane).Int(); ok {
				lane, _ := from.Uint64()
				p = place{v.Operand(int(lane) / n), int(lane) % n}
			} else {
				p.vector = ir.Poison(v.Type)
			}
		default:
			return p
		}
		if visit != nil {
			visit(v)
		}
	}
	return p
}

// written returns the scalar that the instruction or constant p.vector itself puts in the lane, or nil.
func (p place) written() *ir.Value {
	if v := p.vector; v.Op == ir.OpInsertElement {
		if lane, ok := v.Operand(2).IntBelow(v.Type.Len); ok && int(lane) == p.lane {
			return v.Operand(1)
		}
	}
	return p.vector.Element(p.lane)
}

func laneValue(v *ir.Value, lane int) *ir.Value {
	if !v.Type.IsVector() {
		return nil
	}
	return origin(place{v, lane}, nil).written()
}

func splatValue(v *ir.Value) *ir.Value {
	switch {
	case !v.Type.IsVector():
		return nil
	case v.Op == ir.OpShuffleVector && v.Operand(2).IsZero(), v.Op.IsConstant() && v.Op != ir.OpAggregate:
		return laneValue(v, 0)
	case v.Type.Scalable || v.Type.Len > maxTracedLanes:
		return nil
	}
	var scalar *ir.Value
	for i := range int(v.Type.Len) {
		switch lane := laneValue(v, i); {
		case lane != nil && lane.Op == ir.OpPoison:
		case lane == nil || scalar != nil && !ir.Same(lane, scalar):
			return nil
		default:
			scalar = lane
		}
	}
	return scalar
}

func lanesNeeded(_ *native.Context, shuffle *ir.Value, i int) *ir.Value {
	if shuffle.Op != ir.OpShuffleVector || shuffle.Type.Scalable || shuffle.Type.Len > maxTracedLanes || i < 0 || i > 1 {
		return nil
	}
	v, mask := shuffle.Operand(i), shuffle.Mask()
	n := int(v.Type.Len)
	if !slices.ContainsFunc(mask, func(lane int) bool { return lane >= 0 && lane/n == i }) {
		return ir.Poison(v.Type)
	}
	for steps := 0; steps < maxChain && v.Op == ir.OpInsertElement; steps++ {
		if lane, ok := v.Operand(2).IntBelow(v.Type.Len); !ok || slices.Contains(mask, i*n+int(lane)) {
			break
		}
		v = v.Operand(0)
	}
	return v
}

// source is origin, but also follows a scalar that was extracted from one vector and inserted into another.
func source(p place, visit func(*ir.Value)) place {
	p = origin(p, visit)
	if scalar := p.written(); scalar != nil && scalar.Op == ir.OpExtractElement && !scalar.Operand(0).Type.Scalable {
		if lane, ok := scalar.Operand(1).IntBelow(scalar.Operand(0).Type.Len); ok {
			visit(p.vector)
			visit(scalar)
			return place{scalar.Operand(0), int(lane)}
		}
	}
	return p
}

func traceMoves(v *ir.Value) *laneMoves {
	if !v.Type.IsVector() || v.Type.Scalable || v.Type.Len > maxTracedLanes {
		return nil
	}
	var sources, replaced []*ir.Value
	visit := func(passed *ir.Value) {
		if (passed == v || passed.NumUses() == 1) && len(replaced) < maxChain && !slices.Contains(replaced, passed) {
			replaced = append(replaced, passed)
		}
	}
	m, mask, chosen := &laneMoves{splat: true, blend: true}, make([]int, v.Type.Len), -1
	for i := range mask {
		from := source(place{v, i}, visit)
		if scalar := from.written(); scalar != nil && scalar.Op == ir.OpPoison {
			mask[i] = -1
			continue
		}
		operand := slices.Index(sources, from.vector)
		if operand < 0 {
			operand, sources = len(sources), append(sources, from.vector)
		}
		if operand > 1 || from.vector == v || from.vector.Type != sources[0].Type {
			return nil
		}
		mask[i] = operand*int(from.vector.Type.Len) + from.lane
		m.splat, chosen = m.splat && (chosen < 0 || chosen == mask[i]), mask[i]
		m.blend = m.blend && from.lane == i && from.vector.Type == v.Type
	}
	if len(sources) == 0 {
		sources = append(sources, ir.Poison(v.Type))
	}
	m.identity = m.blend && len(sources) == 1
	m.first, m.second, m.mask = sources[0], append(sources, ir.Poison(sources[0].Type))[1], ir.ConstMask(mask)
	m.replaces = len(slices.DeleteFunc(replaced, func(passed *ir.Value) bool { return slices.Contains(sources, passed) }))
	return m
}
