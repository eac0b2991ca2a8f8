package runs

// This file reads an expression as a list of terms, and finds where it puts the bits of each load.
// The terms of (a | b << 8) | x are a, b << 8 and x. A term may hold several loads, as (a << 8 | b) << 8 does.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// maxValues bounds the values of one expression that are looked at.
const maxValues = 256

// An expression is a tree of one associative operation, read from its root.
type expression struct {
	root     *ir.Value
	branches []*ir.Value // the inner nodes that were read, the root first
	terms    []term      // only those that consist of loads
	loads    []placedLoad
	budget   int
}

type term struct {
	value *ir.Value
	loads int
}

// A placedLoad is a load whose bits all reach the root, moved up by shift.
type placedLoad struct {
	Piece
	shift  int
	signed bool // its sign fills the root's higher bits
	term   int
	group  int // loads of one group lie at known distances from each other

	// How far down it is known to be able to move, past how many accesses, and whether it stops there.
	reached *ir.Value
	passed  int
	blocked bool
}

// isJoin reports whether v is an operation that simply combines operands with no bit in common.
func isJoin(v *ir.Value) bool { return v.Op == ir.OpOr || v.Op == ir.OpAdd || v.Op == ir.OpXor }

// isBranchOf reports whether v is an inner node of root's tree, as opposed to a term.
func isBranchOf(root, v *ir.Value) bool {
	return v.Op == root.Op && v.Block == root.Block && v.NumUses() == 1
}

// read finds nothing under an inner node of a larger tree, where it would see only a part of a run.
func (e *expression) read(root *ir.Value) {
	*e = expression{root: root, branches: e.branches[:0], terms: e.terms[:0], loads: e.loads[:0], budget: maxValues}
	if isJoin(root) && root.Type.IsInt() && !(root.NumUses() == 1 && isBranchOf(root.FirstUse().User, root)) {
		e.addTerms(root)
	}
}

// addTerms takes v's own terms before its branches, so that a long chain is read from the root down.
func (e *expression) addTerms(v *ir.Value) {
	e.branches = append(e.branches, v)
	for i := range 2 {
		if operand := v.Operand(i); !isBranchOf(e.root, operand) {
			if before := len(e.loads); e.addLoads(operand, 0, v.Type.Bits) {
				e.terms = append(e.terms, term{operand, len(e.loads) - before})
			} else {
				e.loads = e.loads[:before]
			}
		}
	}
	for i := range 2 {
		if operand := v.Operand(i); isBranchOf(e.root, operand) && e.budget > 0 {
			e.budget--
			e.addTerms(operand)
		}
	}
}

// addLoads adds the loads in v, and reports whether v consists of nothing else. v's lowest bit
// ends up at bit shift of the root. What would end up at bit limit or above is cut off on the way.
func (e *expression) addLoads(v *ir.Value, shift, limit int) bool {
	if e.budget--; e.budget < 0 {
		return false
	}
	limit = min(limit, shift+v.Type.Bits)
	switch {
	case v.Op == ir.OpLoad:
		return e.addLoad(v, shift, limit, false)
	case v.Block == nil || v.NumUses() != 1: // it would outlive the rewrite, and keep its loads
		return false
	case v.Op == ir.OpZExt:
		return e.addLoads(v.Operand(0), shift, limit)
	case v.Op == ir.OpSExt:
		return limit == e.root.Type.Bits && v.Operand(0).Op == ir.OpLoad && e.addLoad(v.Operand(0), shift, limit, true)
	case v.Op == ir.OpShl:
		amount, inRange := v.Operand(1).IntBelow(int64(v.Type.Bits))
		return inRange && e.addLoads(v.Operand(0), shift+int(amount), limit)
	}
	return isJoin(v) && e.addLoads(v.Operand(0), shift, limit) && e.addLoads(v.Operand(1), shift, limit)
}

func (e *expression) addLoad(load *ir.Value, shift, limit int, signed bool) bool {
	top := shift + load.Type.Bits
	if !alias.IsPlain(load) || load.Type.Bits%8 != 0 || top > limit {
		return false
	}
	e.loads = append(e.loads, placedLoad{
		Piece: Piece{Access: load}, shift: shift, signed: signed && top < limit, term: len(e.terms), reached: load,
	})
	return true
}

// Rejoin builds the expression that the run was found in, with whole in place of the run's terms.
// What it builds has no flags, since the partial results are new. It returns whole if that has another type.
func (r *LoadRun) Rejoin(b ir.Builder, whole *ir.Value) *ir.Value {
	if whole.Type != r.branches[0].Type {
		return whole
	}
	left := slices.Clone(r.terms)
	// rebuild returns nil for a subtree of which nothing remains.
	var rebuild func(v *ir.Value) *ir.Value
	rebuild = func(v *ir.Value) *ir.Value {
		if i := slices.Index(left, v); i >= 0 {
			if left = slices.Delete(left, i, i+1); len(left) > 0 {
				return nil
			}
			return whole
		}
		if !slices.Contains(r.branches, v) {
			return v
		}
		x, y := rebuild(v.Operand(0)), rebuild(v.Operand(1))
		switch {
		case x == nil:
			return y
		case y == nil:
			return x
		case x == v.Operand(0) && y == v.Operand(1):
			return v
		}
		return b.Binary(v.Op, 0, x, y)
	}
	return rebuild(r.branches[0])
}
