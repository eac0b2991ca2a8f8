package peephole

// This file moves an operation on a phi up into the predecessors, where it may need no instruction.

import (
	"cmp"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// spreadOperands returns how many of v's operands spread may change, or 0 if it cannot move v.
func spreadOperands(v *ir.Value) int {
	if isPure(v.Op) || v.Op == ir.OpFreeze {
		return v.NumOperands()
	}
	return laneWiseOperands(v)
}

func isPhiOf(v *ir.Value, b *ir.Block) bool { return v.Op == ir.OpPhi && v.Block == b }

// canMove reports whether every operand of v has a value at the end of each predecessor of the phi's block.
func canMove(c *native.Context, v, phi *ir.Value) bool {
	if phi.Op != ir.OpPhi || phi.NumOperands() > maxSearchedEdges {
		return false
	}
	usesPhi := false
	for k := range spreadOperands(v) {
		switch operand := v.Operand(k); {
		case isPhiOf(operand, phi.Block):
			usesPhi = true
			for i := range operand.NumOperands() {
				if end := operand.IncomingBlock(i).Terminator(); operand.Operand(i) == end || end.Op.IsPad() {
					return false
				}
			}
		case operand.Op.IsInstruction() && (operand.Block == phi.Block || !c.Dom().Dominates(operand, phi) || operand.Op.IsTerminator()):
			return false
		}
	}
	return usesPhi
}

func canSpread(c *native.Context, v, phi *ir.Value) bool {
	if !canMove(c, v, phi) {
		return false
	}
	for i := 0; !v.Speculatable() && i < phi.NumOperands(); i++ {
		if outcomeFrom(c, v, phi.Block, phi.IncomingBlock(i)) == nil {
			return false
		}
	}
	return true
}

// operandsFrom returns what v's operands are when control comes to a block from its predecessor.
func operandsFrom(v *ir.Value, to, from *ir.Block) []*ir.Value {
	operands := make([]*ir.Value, spreadOperands(v))
	for k := range operands {
		if operands[k] = v.Operand(k); isPhiOf(operands[k], to) {
			operands[k] = operands[k].IncomingFor(from)
		}
	}
	return operands
}

// outcomeFrom returns what v gives when control comes that way, if that takes no new instruction.
func outcomeFrom(c *native.Context, v *ir.Value, to, from *ir.Block) *ir.Value {
	operands, end := operandsFrom(v, to, from), from.Terminator()
	if constant := ir.FoldWith(v, operands...); constant != nil || !c.Dom().Reachable(from) {
		return constant
	}
	var condition *ir.Value
	if end.Op == ir.OpBr && end.NumOperands() == 1 && end.Successors()[0] != end.Successors()[1] {
		condition = end.Operand(0)
	}
	// A branch on undef is undefined behaviour, so the reading need not be wary.
	r := newReading(c, condition, end.Successors()[0] == to, end, false)
	for k, operand := range operands {
		if v.Op != ir.OpFreeze { // facts say nothing of poison
			operands[k] = r.simplified(operand, 0)
		}
	}
	if result := r.outcome(v, operands); result != nil && !isPhiOf(result, to) {
		return result
	}
	return nil
}

func spreadCost(c *native.Context, v, phi *ir.Value) (cost int) {
	if !canMove(c, v, phi) || phi.NumOperands() > maxWeb {
		c.Undefined()
		return 0
	}
	for i := range phi.NumOperands() {
		input, from := phi.Operand(i), phi.IncomingBlock(i)
		result := outcomeFrom(c, v, phi.Block, from)
		switch {
		case result == nil && (len(from.Successors()) > 1 || v.Block != phi.Block || !v.Speculatable() || c.Dom().BlockDominates(phi.Block, from)):
			c.Undefined()
			return 0
		case result == nil:
			cost++
		case result != input && input != v && input.Op.IsInstruction() && input.NumUses() == 1 && input.Removable():
			cost--
		}
	}
	return cost
}

func spread(c *native.Context, v, phi *ir.Value) {
	// Every question is asked before the function changes.
	outcomes := make([]*ir.Value, phi.NumOperands())
	for i := range outcomes {
		outcomes[i] = outcomeFrom(c, v, phi.Block, phi.IncomingBlock(i))
	}
	results := c.Func.NewInstruction(ir.OpPhi, v.Type)
	for i, outcome := range outcomes {
		from := phi.IncomingBlock(i)
		result := cmp.Or(results.IncomingFor(from), outcome)
		if result == nil {
			clone := c.Func.Clone(v)
			clone.Name = ""
			clone.DropUndefinedBehaviorFacts()
			for k, operand := range operandsFrom(v, phi.Block, from) {
				clone.SetOperand(k, operand)
			}
			result = ir.NewBuilder(from.Terminator()).Insert(clone)
		}
		results.AddIncoming(result, from)
	}
	results.InsertBefore(phi)
	supplant(v, results)
}
