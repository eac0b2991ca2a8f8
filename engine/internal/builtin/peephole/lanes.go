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

		native.Func1("is_blend(mask)", "Whether a mask takes each lane from the same lane of either of two vectors as long as itself, or makes it poison.",
			func(_ *native.Context, mask *ir.Value) bool { return isBlend(mask) }),

		native.Record[place]("origin", "A lane of a vector."),
		native.Func2("lane_origin(v, i)", "Where lane i of v was before the shuffles and the inserts into other lanes that made v.",
			func(_ *native.Context, v *ir.Value, i int) place { return origin(place{v, i}, nil) }),
		native.Field("origin.vector", "The vector.", func(p place) *ir.Value { return p.vector }),
		native.Field("origin.lane", "The lane, from 0.", func(p place) int { return p.lane }),

		native.Record[*laneMoves]("moves", "A shuffle that is not made yet."),
		native.Field("lane_moves(v)", "The one shuffle that makes v from the vectors, at most two, in which its lanes started. Its constant lanes count as one vector.",
			func(v *ir.Value) *laneMoves { return traceMoves(v, ^laneSet(0)) }),
		native.Func2("lane_moves(v, lanes)", "The same, but only these lanes of v matter: the others are poison.",
			func(_ *native.Context, v *ir.Value, lanes []int) *laneMoves {
				var wanted laneSet
				for _, lane := range lanes {
					wanted |= 1 << uint(lane)
				}
				return traceMoves(v, wanted)
			}),
		native.Field("moves.first", "The first operand.", func(m *laneMoves) *ir.Value { return m.first }),
		native.Field("moves.second", "The second operand, or poison. If it has fewer lanes than the first, it must be padded first.", func(m *laneMoves) *ir.Value { return m.second }),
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

func isBlend(mask *ir.Value) bool {
	if !isTraced(mask.Type) || mask.Element(0) == nil {
		return false
	}
	for i := range mask.Type.Len {
		lane := mask.Element(int(i))
		if from, ok := lane.IntBelow(2 * mask.Type.Len); ok && from%mask.Type.Len != i || !ok && lane.Op != ir.OpPoison && lane.Op != ir.OpUndef {
			return false
		}
	}
	return true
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

func traceMoves(v *ir.Value, wanted laneSet) *laneMoves {
	if !isTraced(v.Type) {
		return nil
	}
	var sources, replaced []*ir.Value
	visit := func(passed *ir.Value) {
		if (passed == v || passed.NumUses() == 1) && len(replaced) < maxChain && !slices.Contains(replaced, passed) {
			replaced = append(replaced, passed)
		}
	}
	var undefs []place
	places, constants := make([]place, v.Type.Len), map[int]*ir.Value{}
	for i := range places {
		if !wanted.has(i) {
			continue
		}
		from := source(place{v, i}, visit)
		if scalar := from.written(); scalar != nil && scalar.Op.IsConstant() {
			if from.vector.Op.IsInstruction() {
				visit(from.vector)
			}
			if scalar.Op == ir.OpUndef {
				if slices.Contains(undefs, from) { // Two copies of an undef lane could differ.
					return nil
				}
				undefs = append(undefs, from)
			}
			if scalar.Op != ir.OpPoison {
				constants[i] = scalar
			}
			continue
		}
		if places[i] = from; !slices.Contains(sources, from.vector) {
			sources = append(sources, from.vector)
		}
		if len(sources) > 2 || from.vector == v {
			return nil
		}
	}
	if len(constants) > 0 || len(sources) == 0 {
		pool := poolConstants(append(sources, v)[0].Type, constants, places)
		if sources = append(sources, pool); pool == nil || len(sources) > 2 {
			return nil
		}
	}
	if len(sources) == 2 && sources[0].Type.Len < sources[1].Type.Len {
		slices.Reverse(sources)
	}
	m, mask, chosen := &laneMoves{splat: true, blend: true}, make([]int, v.Type.Len), -1
	for i, from := range places {
		if mask[i] = -1; from.vector != nil {
			mask[i] = slices.Index(sources, from.vector)*int(sources[0].Type.Len) + from.lane
			m.splat, chosen = m.splat && (chosen < 0 || chosen == mask[i]), mask[i]
			m.blend = m.blend && from.lane == i && from.vector.Type == v.Type
		}
	}
	m.identity = m.blend && len(sources) == 1
	m.first, m.second, m.mask = sources[0], append(sources, ir.Poison(sources[0].Type))[1], ir.ConstMask(mask)
	m.replaces = len(slices.DeleteFunc(replaced, func(passed *ir.Value) bool { return slices.Contains(sources, passed) }))
	return m
}

// poolConstants returns one vector of type t that holds the constants, or nil if they do not fit.
// It sets the place of each, which is its own lane if t is as long as the places.
func poolConstants(t *ir.Type, constants map[int]*ir.Value, places []place) *ir.Value {
	if !isTraced(t) {
		return nil
	}
	lanes, filled := slices.Repeat([]*ir.Value{ir.Poison(t.Elem)}, int(t.Len)), 0
	for i := range places {
		scalar := constants[i]
		if scalar == nil {
			continue
		}
		lane := i
		if len(places) != len(lanes) {
			if lane = slices.IndexFunc(lanes, func(held *ir.Value) bool { return ir.Same(held, scalar) }); lane < 0 {
				lane, filled = filled, filled+1
			}
		}
		if lane == len(lanes) {
			return nil
		}
		lanes[lane], places[i].lane = scalar, lane
	}
	pool := ir.Aggregate(t, lanes)
	for i := range constants {
		places[i].vector = pool
	}
	return pool
}
