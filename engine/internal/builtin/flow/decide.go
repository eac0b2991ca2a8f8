package flow

// This file works out where a branch goes when control reaches it along a given edge.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

const (
	// maxFolded bounds the depth of the expression between a block's phis and its branch.
	maxFolded = 3
	// maxClimbed bounds the edges, each the only way to the next, whose conditions are consulted.
	maxClimbed = 3
	// maxCases bounds the cases of a switch that are searched for each edge.
	maxCases = 128
)

func decisionEntries() []*native.Entry {
	return []*native.Entry{
		native.Func2("taken_from(pred, block)", "The successor that the block's conditional br or switch takes when control comes from pred, "+
			"if the block's phis or the branches just before decide it.", takenFrom).Means("(when (free) (taken_from pred block))"),
	}
}

func isChoice(v *ir.Value) bool {
	return (v.Op == ir.OpBr || v.Op == ir.OpSwitch) && v.NumOperands() > 0 && v.NumOperands() <= maxCases
}

func takenFrom(c *native.Context, pred, b *ir.Block) *ir.Block {
	branch := b.Terminator()
	if !isChoice(branch) {
		return nil
	}
	taken := decide(c, pred, b)
	// On a back edge, what is known of the block's values is about the trip before.
	if taken == nil || !b.HasPred(pred) || c.Dom().BlockDominates(b, pred) {
		return nil
	}
	return taken
}

func decide(c *native.Context, pred, b *ir.Block) *ir.Block {
	branch := b.Terminator()
	tested := branch.Operand(0)
	if b.First().Op == ir.OpPhi {
		if v := valueOnEdge(tested, pred, b, maxFolded); v != nil {
			tested = v
		}
	}
	if tested.Op == ir.OpConstInt {
		return destination(branch, tested)
	}
	from, to := pred, b
	for range maxClimbed {
		if earlier := from.Terminator(); isChoice(earlier) {
			if v := valueAfter(c, tested, earlier, to); v != nil {
				return destination(branch, v)
			}
		}
		if len(from.Preds) != 1 {
			break
		}
		from, to = from.Preds[0], from
	}
	return nil
}

// valueOnEdge returns a constant, or a value from outside b, that v equals when control comes from pred; or nil.
func valueOnEdge(v *ir.Value, pred, b *ir.Block, depth int) *ir.Value {
	switch {
	case v.Block != b:
		return v
	case v.Op == ir.OpPhi:
		return v.IncomingFor(pred)
	case depth == 0 || v.Op != ir.OpICmp && !v.Op.IsBinary() && !v.Op.IsCast():
		return nil
	}
	var operands [2]*ir.Value
	for i := range v.NumOperands() {
		if operands[i] = valueOnEdge(v.Operand(i), pred, b, depth-1); operands[i] == nil || operands[i].Op != ir.OpConstInt && operands[i].Op != ir.OpNull {
			return nil
		}
	}
	return ir.FoldWith(v, slices.Clone(operands[:v.NumOperands()])...)
}

// valueAfter returns the integer that v is once the branch has gone to the given block, or nil.
func valueAfter(c *native.Context, v, branch *ir.Value, to *ir.Block) *ir.Value {
	tested, targets := branch.Operand(0), branch.Successors()
	if branch.Op == ir.OpSwitch {
		return valueAfterSwitch(v, branch, to)
	}
	holds := targets[0] == to
	switch {
	case targets[0] == targets[1]:
	case v == tested:
		return ir.ConstBool(holds)
	case v.Op == ir.OpICmp && tested.Op == ir.OpICmp && (v.Operand(0) == tested.Operand(0) || v.Operand(0) == tested.Operand(1)):
		for _, truth := range [...]bool{true, false} {
			if bits.For(&c.Cache).Implies(tested, holds, v, truth) {
				return ir.ConstBool(truth)
			}
		}
	}
	return nil
}

func valueAfterSwitch(v, s *ir.Value, to *ir.Block) *ir.Value {
	tested, targets := s.Operand(0), s.Successors()
	isTest := v.Op == ir.OpICmp && v.Operand(0) == tested && v.Operand(1).Op == ir.OpConstInt
	if v != tested && !isTest {
		return nil
	}
	if isTest && (v.Pred == ir.PredEQ || v.Pred == ir.PredNE) && destination(s, v.Operand(1)) != to {
		return ir.ConstBool(v.Pred == ir.PredNE)
	}
	i := slices.Index(targets, to)
	if i <= 0 || slices.Contains(targets[i+1:], to) {
		return nil
	} else if isTest {
		return ir.FoldWith(v, s.Operand(i), v.Operand(1))
	}
	return s.Operand(i)
}
