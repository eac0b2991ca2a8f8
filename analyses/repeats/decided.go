package repeats

// This file finds conditions that an earlier branch or assumption has already decided.

import (
	"github.com/rewrite/rewrite/analyses/cfg"
	"github.com/rewrite/rewrite/ir"
)

// maxJoined bounds the ands and ors between a condition and its branch.
const maxJoined = 4

// Decided returns the value that the i1 condition has whenever control reaches at.
// It looks at no more than limit uses.
func Decided(dom *cfg.DomTree, condition, at *ir.Value, limit int) (truth, known bool) {
	for _, truth := range [...]bool{true, false} {
		s := search{dom, at, truth, limit}
		if s.proves(condition, maxJoined) {
			return truth, true
		}
	}
	return false, false
}

type search struct {
	dom    *cfg.DomTree
	at     *ir.Value
	truth  bool
	budget int
}

func (s *search) proves(condition *ir.Value, depth int) bool {
	for use := range condition.Uses() {
		if s.budget--; s.budget < 0 {
			break
		}
		switch user := use.User; {
		case user == s.at:
		case user.Op == ir.OpBr:
			taken := user.Successors()[0]
			if !s.truth {
				taken = user.Successors()[1]
			}
			if len(taken.Preds) == 1 && s.dom.BlockDominates(taken, s.at.Block) {
				return true
			}
		case user.Op == ir.OpCall:
			if s.truth && use.Index() == 0 && user.IntrinsicName() == "llvm.assume" && s.dom.Dominates(user, s.at) {
				return true
			}
		case depth > 0 && needs(user, s.truth) && s.proves(user, depth-1):
			return true
		}
	}
	return false
}

// needs reports whether v can have the given value only if its variable operands do.
func needs(v *ir.Value, truth bool) bool {
	switch {
	case v.Type != ir.I1:
		return false
	case v.Op == ir.OpSelect && truth:
		return v.Operand(2).IsZero()
	case v.Op == ir.OpSelect:
		return ir.Same(v.Operand(1), ir.ConstBool(true))
	}
	return v.Op == ir.OpAnd && truth || v.Op == ir.OpOr && !truth
}
