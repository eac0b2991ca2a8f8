package forms

// This file finds the fewest steps that put the bits of a value where a wiring has them.

import (
	"math/bits"
	"slices"

	known "github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// Routed returns a shorter form of v, if each of its bits is a constant or follows one bit of one value; or nil.
func Routed(v, root *ir.Value) *Form {
	if !isTraceable(v) {
		return nil
	}
	var best *Form
	most := 0
	for _, opensShared := range [2]bool{true, false} {
		t := tracer{site: site{root}, opensShared: opensShared}
		if f := t.everyLane(v); f != nil && f.Saving(v, root) > most {
			best, most = f, f.Saving(v, root)
		}
		if !t.metShared {
			break
		}
	}
	return best
}

// everyLane routes one lane after another, if they differ, and joins forms that differ only in constants.
func (t *tracer) everyLane(v *ir.Value) *Form {
	var lanes []*Form
	for t.lane = 0; t.lane == 0 || t.lane < t.lanes; t.lane++ {
		t.budget, t.poisoned, t.shared = maxRouted, false, t.shared[:0]
		r := router{site: t.site, goal: t.trace(v), typ: v.Type}
		var f *Form
		if !t.poisoned {
			if f = r.shortest(v, t.shared); f == nil || t.lanes == 0 {
				return f
			}
		}
		lanes = append(lanes, f)
	}
	return joinLanes(lanes)
}

// joinLanes takes one form for each lane, or nil for a lane that may be anything.
func joinLanes(lanes []*Form) *Form {
	i := slices.IndexFunc(lanes, func(f *Form) bool { return f != nil })
	if i < 0 {
		return nil
	}
	joined := *lanes[i]
	differs := func(f *Form) bool { return f != nil && !ir.Same(f.value, joined.value) }
	if joined.value != nil && !slices.ContainsFunc(lanes, differs) { // it may have other lanes than the root, or none
		return lanes[i]
	}
	var numbers []*ir.Value
	for j, f := range lanes {
		if f == nil {
			f, lanes[j] = lanes[i], lanes[i]
		}
		switch {
		case f.typ != joined.typ:
			return nil
		case f.isLiteral() && joined.isLiteral():
			numbers = append(numbers, f.value.Element(j))
		case f.value != joined.value || f.op != joined.op || f.pred != joined.pred || f.intrinsic != joined.intrinsic || f.like != joined.like:
			return nil
		}
	}
	if joined.isLiteral() {
		return existing(ir.Aggregate(joined.typ, numbers))
	}
	joined.operands = slices.Clone(joined.operands)
	for k := range joined.operands {
		column := make([]*Form, len(lanes))
		for j, f := range lanes {
			column[j] = f.operands[k]
		}
		if joined.operands[k] = joinLanes(column); joined.operands[k] == nil {
			return nil
		}
	}
	return &joined
}

type router struct {
	site
	goal      wiring
	typ       *ir.Type
	used      uint64 // by the goal
	low, high int    // the outermost bits of the goal that are no constants
	start     *ir.Value
	best      *Form
	limit     int // the instructions that a better form must stay below
}

func (r *router) constant(n uint64) *Form {
	return existing(ir.ConstInt(r.typ, ir.NewUint(r.goal.width, n)))
}

// shortest tries to start from the source, and from each instruction that stays in any case.
func (r *router) shortest(v *ir.Value, shared []traced) *Form {
	source := r.goal.source
	if r.used = r.goal.used(); r.used == 0 {
		return r.constant(r.goal.when(0))
	} else if source == v {
		return nil
	}
	for r.low = 0; r.goal.wires[r.low].isConstant(); r.low++ {
	}
	for r.high = r.goal.width - 1; r.goal.wires[r.high].isConstant(); r.high-- {
	}
	saved := r.startFrom(v, traced{source, straight(source)}, 0)
	for _, start := range shared {
		if start.source == source {
			saved = r.startFrom(v, start, saved)
		}
	}
	return r.best
}

// startFrom looks for a form that saves more than so many instructions, and returns the best saving.
func (r *router) startFrom(v *ir.Value, start traced, saved int) int {
	t := tally{kept: []*ir.Value{start.value}}
	freed := t.remove(v)
	r.start, r.limit = start.value, freed-saved
	from, to := start.width, r.goal.width
	if r.limit <= 1 && from != to { // The cast alone is too much.
		return saved
	}
	var steps [maxSteps]step
	r.move(start.wiring, steps[:0])
	if from > to {
		r.move(r.take(start.wiring, steps[:0], step{op: ir.OpTrunc, n: to}))
	} else if from < to {
		r.move(r.take(start.wiring, steps[:0], step{op: ir.OpZExt, n: to}))
		r.move(r.take(start.wiring, steps[:0], step{op: ir.OpSExt, n: to}))
	}
	if part := bits.Len64(r.used); part < min(from, to) && (part == 16 || part == 32) && r.high == part-1 {
		w, path := r.take(start.wiring, steps[:0], step{op: ir.OpTrunc, n: part})
		r.resized(r.take(w, path, step{intrinsic: "llvm.bswap"}))
	}
	if start.value == r.goal.source && r.used == 1<<(from-1) {
		r.choose(start.value)
	}
	return freed - r.limit
}

func (r *router) take(w wiring, path []step, s step) (wiring, []step) {
	if s.n == 0 && s.op != 0 {
		return w, path
	}
	return w.after(s), append(path, s)
}

// move tries the bits in their own order, and reversed.
func (r *router) move(w wiring, path []step) {
	if len(path) >= r.limit {
		return
	}
	r.shift(w, path)
	if r.used&(r.used-1) == 0 || len(path)+1 >= r.limit {
		return
	}
	if w.width%16 == 0 {
		r.shift(r.take(w, path, step{intrinsic: "llvm.bswap"}))
	}
	// A reversal of bits is dear on most targets, so it must move at least half of them.
	if 2*bits.OnesCount64(r.used) >= w.width {
		r.shift(r.take(w, path, step{intrinsic: "llvm.bitreverse"}))
	}
}

// shift tries the ways to put the lowest bit of the goal in its place.
func (r *router) shift(w wiring, path []step) {
	find := func(i int) int {
		return slices.IndexFunc(w.wires[:w.width], func(have wire) bool { return have|1 == r.goal.wires[i]|1 })
	}
	low, high := find(r.low), find(r.high)
	if low < 0 || high < 0 || r.low >= w.width {
		return
	}
	left := r.low - low
	if left >= 0 {
		r.resized(r.take(w, path, step{op: ir.OpShl, n: left}))
	} else {
		r.resized(r.take(w, path, step{op: ir.OpLShr, n: -left}))
		r.resized(r.take(w, path, step{op: ir.OpAShr, n: -left}))
	}
	if left != 0 && high < low && w.width >= 8 && w.width&(w.width-1) == 0 && known.NotUndef(r.start) {
		r.resized(r.take(w, path, step{intrinsic: "llvm.fshl", n: (left + w.width) % w.width}))
	}
	if up := w.width - 1 - high; up > max(left, 0) && up-left < w.width {
		w, path = r.take(w, path, step{op: ir.OpShl, n: up})
		r.resized(r.take(w, path, step{op: ir.OpAShr, n: up - left}))
	}
}

func (r *router) resized(w wiring, path []step) {
	switch to := r.goal.width; {
	case len(path) >= r.limit:
	case w.width > to:
		r.finish(r.take(w, path, step{op: ir.OpTrunc, n: to}))
	case w.width < to:
		r.finish(r.take(w, path, step{op: ir.OpZExt, n: to}))
		r.finish(r.take(w, path, step{op: ir.OpSExt, n: to}))
	default:
		r.finish(w, path)
	}
}

// finish clears, sets and flips the bits that are still wrong, if the others are in place.
func (r *router) finish(w wiring, path []step) {
	var cleared, set, flipped, raised uint64
	for i, want := range r.goal.wires[:w.width] {
		switch have, bit := w.wires[i], uint64(1)<<i; {
		case have == want:
		case !want.isConstant() && have == want^1:
			flipped |= bit
		case !want.isConstant():
			return
		case want == 0:
			cleared |= bit
		case have == 0:
			raised |= bit
		default:
			set |= bit
		}
	}
	var first, second ir.Op
	var a, b uint64
	switch {
	case cleared != 0:
		first, a, second, b = ir.OpAnd, ^(cleared | set), ir.OpXor, set|raised|flipped
	case set != 0 || flipped == 0:
		first, a, second, b = ir.OpOr, set|raised, ir.OpXor, flipped
	default:
		first, a, second = ir.OpXor, raised|flipped, ir.OpXor
	}
	cost := len(path) + int(min(a, 1)+min(b, 1))
	if cost >= r.limit {
		return
	}
	f := existing(r.start)
	for _, s := range path {
		f = r.formOf(f, s)
	}
	r.best, r.limit = r.binary(second, r.binary(first, f, r.constant(a)), r.constant(b)), cost
}

func (r *router) formOf(f *Form, s step) *Form {
	switch {
	case s.op.IsCast():
		return r.resize(s.op, f, f.typ.WithScalar(ir.IntType(s.n)))
	case s.intrinsic == "llvm.fshl":
		return call(s.intrinsic, f, f, number(f.typ, int64(s.n)))
	case s.intrinsic != "":
		return call(s.intrinsic, f)
	}
	return r.binary(s.op, f, number(f.typ, int64(s.n)))
}

// choose tries a test of the source's highest bit, and a select on that.
func (r *router) choose(source *ir.Value) {
	off, on := r.goal.when(0), r.goal.when(1)
	test, cost := existing(source), 0
	if widthOf(source) > 1 {
		test = &Form{op: ir.OpICmp, pred: ir.PredSLT, typ: r.typ.WithScalar(ir.I1), operands: []*Form{test, number(source.Type, 0)}}
		if cost++; on == 0 {
			test.pred, test.operands[1], off, on = ir.PredSGT, number(source.Type, -1), on, off
		}
	}
	f := test
	switch all := lowBits(r.goal.width); {
	case on == 0 && (off == 1 || off == all): // an extension of the opposite is the usual form
		if !r.owns(source) {
			return
		}
		if f = Complement(source, r.root); f == nil {
			return
		}
		if off == 1 {
			f = r.resize(ir.OpZExt, f, r.typ)
		} else {
			f = r.resize(ir.OpSExt, f, r.typ)
		}
	case off == 0 && on == 1:
		f = r.resize(ir.OpZExt, test, r.typ)
	case off == 0 && on == all:
		f = r.resize(ir.OpSExt, test, r.typ)
	default:
		f = &Form{op: ir.OpSelect, typ: r.typ, operands: []*Form{test, r.constant(on), r.constant(off)}}
	}
	if r.goal.width > 1 {
		cost++
	}
	if cost < r.limit {
		r.best, r.limit = f, cost
	}
}
