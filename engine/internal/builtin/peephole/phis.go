package peephole

// This file holds the facts about phis, and the action that merges their inputs.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func phis() []*native.Entry {
	return []*native.Entry{
		native.Func1("only_input(phi)", "The one value, other than itself and poison, that a phi or a small web of phis takes.", onlyInput).
			Means("(value (type phi) (same result phi))"),
		native.Func1("only_defined_input(phi)", "The one value, other than itself, undef and poison, that a phi takes.",
			func(c *native.Context, phi *ir.Value) *ir.Value { return soleOperand(c, phi, ir.OpUndef) }),
		native.Field("twin_phi(phi)", "A phi shortly before this one that takes the same values.", twinPhi).
			Means("(value (type phi) (same result phi))"),
		native.Field("feeds_only_itself(inst)", "Whether all uses of an instruction, and theirs in turn, form a small web with no effect.", feedsOnlyItself),
		native.Func2("same_operation(a, b)", "Whether two instructions, other than calls, phis and those on memory, differ only in operands and flags.",
			func(_ *native.Context, a, b *ir.Value) bool { return sameOperation(a, b) }),
		native.Func1("varying_operand(phi)", "Which operand differs among a phi's inputs, if they are the same operation and only that one does.",
			func(c *native.Context, phi *ir.Value) int {
				i, ok := varyingOperand(phi)
				if !ok {
					c.Undefined()
				}
				return i
			}),
		native.Func2("is_loop_carried(phi, v)", "Whether the phi takes v along an edge from a block that its own block dominates.", isLoopCarried),
		native.Func2("incoming_block(phi, i)", "The block from which a phi takes operand i.", func(_ *native.Context, phi *ir.Value, i int) *ir.Block {
			if phi.Op != ir.OpPhi || i < 0 || i >= phi.NumOperands() {
				return nil
			}
			return phi.IncomingBlock(i)
		}),
		native.Record[fork]("fork", "The branch that decides which of its two inputs a phi takes."),
		native.Func1("fork_of(phi)", "The fork of a phi of two inputs, if one conditional branch decides between them.", forkOf),
		native.Field("fork.condition", "The branch's condition.", func(f fork) *ir.Value { return f.condition }),
		native.Field("fork.if_true", "The input that the phi takes if it is true.", func(f fork) *ir.Value { return f.ifTrue }),
		native.Field("fork.if_false", "The input that the phi takes if it is false.", func(f fork) *ir.Value { return f.ifFalse }),
		native.Func2("spread_cost(inst, phi)", "How many instructions `spread` would add before the phi, less the inputs that would go; undefined if it would add one on a path that had none.", spreadCost),
		native.Func2("tested_value(phi, inverted)", "The operand of the br or switch above a phi, if each input is the constant that it must have been, or that constant inverted.", testedValue),
		native.Action1("merge_inputs PHI", "Replaces a phi of like operations by one such operation on a phi of their varying_operand.", mergeInputs).
			Requires(native.Field("can_merge_inputs(phi)", "", func(phi *ir.Value) bool {
				_, ok := varyingOperand(phi)
				return ok
			})),
		native.Action2("spread INSTRUCTION over PHI", "Replaces an operation on phis of one block, and on values from above it, by a phi of that operation on each input.", spread).
			Requires(native.Func2("can_spread(inst, phi)", "", canSpread)),
	}
}

func onlyInput(c *native.Context, phi *ir.Value) *ir.Value {
	if input := soleOperand(c, phi, ir.OpPoison); input != nil || phi.Op != ir.OpPhi {
		return input
	}
	var input *ir.Value
	web := append(make([]*ir.Value, 0, maxWeb), phi)
	for i := 0; i < len(web); i++ {
		if web[i].NumOperands() > maxWeb {
			return nil
		}
		for k := range web[i].NumOperands() {
			switch v := web[i].Operand(k); {
			case v.Op != ir.OpPhi:
				if input != nil && !ir.Same(v, input) {
					return nil
				}
				input = v
			case slices.Contains(web, v):
			case len(web) == maxWeb:
				return nil
			default:
				web = append(web, v)
			}
		}
	}
	return input
}

// soleOperand returns the one operand of a phi that is not the phi, poison or of the ignored kind.
func soleOperand(c *native.Context, phi *ir.Value, ignored ir.Op) *ir.Value {
	if phi.Op != ir.OpPhi {
		return nil
	}
	var sole *ir.Value
	for i := range phi.NumOperands() {
		if v := phi.Operand(i); v != phi && v.Op != ir.OpPoison && v.Op != ignored {
			if sole != nil && !ir.Same(v, sole) {
				return nil
			}
			sole = v
		}
	}
	switch {
	case sole == nil && ignored == ir.OpPoison:
		return ir.Poison(phi.Type)
	case sole == nil || sole.Block == phi.Block: // it would be the last iteration's value
		return nil
	case sole.Op.IsInstruction() && !c.Dom().Dominates(sole, phi):
		return nil
	}
	return sole
}

func twinPhi(phi *ir.Value) *ir.Value {
	if phi.Op != ir.OpPhi {
		return nil
	}
	other := phi.Prev()
	for n := 0; other != nil && n < maxTwinDistance; n, other = n+1, other.Prev() {
		if other.Op == ir.OpPhi && other.Type == phi.Type && other.Flags == phi.Flags && sameInputs(phi, other) {
			return other
		}
	}
	return nil
}

func sameInputs(a, b *ir.Value) bool {
	if a.NumOperands() != b.NumOperands() {
		return false
	}
	for i := range a.NumOperands() {
		x, y := a.Operand(i), b.Operand(i)
		if from := a.IncomingBlock(i); from != b.IncomingBlock(i) {
			if a.NumOperands() > maxWeb {
				return false
			}
			y = b.IncomingFor(from)
		}
		if !ir.Same(x, y) && (x != a || y != b) {
			return false
		}
	}
	return true
}

func feedsOnlyItself(v *ir.Value) bool {
	web := append(make([]*ir.Value, 0, maxWeb), v)
	for i := 0; i < len(web); i++ {
		if web[i].NumUses() > maxWeb || !web[i].Removable() {
			return false
		}
		for use := range web[i].Uses() {
			if !slices.Contains(web, use.User) {
				if len(web) == maxWeb || use.User.Op != ir.OpPhi && !use.User.Speculatable() {
					return false
				}
				web = append(web, use.User)
			}
		}
	}
	return true
}

func isPure(op ir.Op) bool {
	switch op {
	case ir.OpICmp, ir.OpFCmp, ir.OpFNeg, ir.OpGEP, ir.OpSelect, ir.OpExtractValue, ir.OpInsertValue:
		return true
	}
	return op.IsBinary() || op.IsCast()
}

func sameOperation(a, b *ir.Value) bool {
	if a.Op != b.Op || !isPure(a.Op) || a.Type != b.Type || a.Pred != b.Pred || a.Elem != b.Elem ||
		a.NumOperands() != b.NumOperands() || !slices.Equal(a.Indices(), b.Indices()) {
		return false
	}
	for i := range a.NumOperands() {
		if a.Operand(i).Type != b.Operand(i).Type {
			return false
		}
	}
	return true
}

// varyingOperand gives 0 if the inputs differ in no operand.
func varyingOperand(phi *ir.Value) (int, bool) {
	if phi.Op != ir.OpPhi || phi.NumOperands() < 2 {
		return 0, false
	}
	first, varying := phi.Operand(0), -1
	for i := 1; i < phi.NumOperands(); i++ {
		input := phi.Operand(i)
		if !sameOperation(first, input) {
			return 0, false
		}
		for k := range first.NumOperands() {
			if k != varying && !ir.Same(first.Operand(k), input.Operand(k)) {
				if varying >= 0 || first.Op == ir.OpGEP && k > 1 { // it may select a field
					return 0, false
				}
				varying = k
			}
		}
	}
	return max(varying, 0), phi.Block.FirstInsertionPoint() != nil
}

func isLoopCarried(c *native.Context, phi, v *ir.Value) bool {
	for i := 0; phi.Op == ir.OpPhi && i < phi.NumOperands(); i++ {
		if phi.Operand(i) == v && c.Dom().BlockDominates(phi.Block, phi.IncomingBlock(i)) {
			return true
		}
	}
	return false
}

type fork struct{ condition, ifTrue, ifFalse *ir.Value }

func forkOf(c *native.Context, phi *ir.Value) fork {
	if phi.Op == ir.OpPhi && phi.NumOperands() == 2 {
		top := c.Dom().IDom(phi.Block)
		leadsTo := func(side, input int) bool {
			to, from := top.Successors()[side], phi.IncomingBlock(input)
			return from == top && to == phi.Block || to != phi.Block && len(to.Preds) == 1 && c.Dom().BlockDominates(to, from)
		}
		for i := 0; i < 2 && top != nil && top.Terminator().Op == ir.OpBr && top.Terminator().NumOperands() == 1; i++ {
			if leadsTo(0, i) && leadsTo(1, 1-i) {
				return fork{top.Terminator().Operand(0), phi.Operand(i), phi.Operand(1 - i)}
			}
		}
	}
	c.Undefined()
	return fork{}
}

func mergeInputs(c *native.Context, phi *ir.Value) {
	varying, _ := varyingOperand(phi)
	first := phi.Operand(0)
	operands := c.Func.NewInstruction(ir.OpPhi, first.Operand(varying).Type)
	merged := c.Func.Clone(first)
	for _, attachment := range merged.Attachments() {
		merged.SetMetadata(attachment.Kind, ir.Metadata{})
	}
	location := first.Metadata("dbg")
	for i := range phi.NumOperands() {
		input := phi.Operand(i)
		operands.AddIncoming(input.Operand(varying), phi.IncomingBlock(i))
		merged.Flags &= input.Flags
		if input.Metadata("dbg") != location {
			location = phi.Metadata("dbg")
		}
	}
	merged.SetMetadata("dbg", location)
	merged.SetOperand(varying, operands)
	operands.InsertBefore(phi)
	merged.InsertBefore(phi.Block.FirstInsertionPoint())
	supplant(phi, merged)
}

func supplant(old, replacement *ir.Value) {
	replacement.TakeName(old)
	old.ReplaceAllUsesWith(replacement)
	old.Erase()
}

// testedValue needs each of the phi's edges to lie below just one edge of the branch.
func testedValue(c *native.Context, phi *ir.Value, inverted bool) *ir.Value {
	if phi.Op != ir.OpPhi || phi.NumOperands() == 0 || phi.NumOperands() > maxWeb {
		return nil
	}
	for i := range phi.NumOperands() {
		if phi.Operand(i).Op != ir.OpConstInt {
			return nil
		}
	}
	top := c.Dom().IDom(phi.Block)
	if top == nil {
		return nil
	}
	branch := top.Terminator()
	if branch.Op != ir.OpBr && branch.Op != ir.OpSwitch || branch.NumOperands() == 0 || branch.NumOperands() > maxSearchedEdges || branch.Operand(0).Type != phi.Type {
		return nil
	}
	for i := range phi.NumOperands() {
		n, _ := phi.Operand(i).Int()
		if inverted {
			n = n.Not()
		}
		to, from := successorFor(branch, ir.ConstInt(phi.Type, n)), phi.IncomingBlock(i)
		first := slices.Index(branch.Successors(), to)
		if branch.Op == ir.OpSwitch && first == 0 || slices.Contains(branch.Successors()[first+1:], to) {
			return nil
		}
		if (from != top || to != phi.Block) && (to == phi.Block || len(to.Preds) != 1 || !c.Dom().BlockDominates(to, from)) {
			return nil
		}
	}
	return branch.Operand(0)
}
