package peephole

// This file holds the actions on branches that leave the control-flow graph as it is: emptying dead
// blocks, swapping the targets of a br, inverting a condition, and narrowing a switch.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func branches() []*native.Entry {
	return []*native.Entry{
		native.Func1("skips_code(branch)", "Whether a br or switch on a constant has an untaken edge with anything to clear.",
			func(c *native.Context, branch *ir.Value) bool {
				return !yieldUntaken(c, branch, func(*ir.Value, int) bool { return false })
			}),
		native.Action1("clear_untaken BRANCH", "Empties the blocks that only a constant branch's untaken edges lead to, and makes what phis take from them poison.",
			clearUntaken),
		native.Func1("is_entry(block)", "Whether the function starts there.", func(c *native.Context, b *ir.Block) bool { return b == c.Func.Entry() }),
		native.Func0("unreachable_blocks()", "The blocks that no path from the entry leads to.", unreachableBlocks),
		native.Func0("skipped_blocks()", "The blocks that no path from the entry leads to, if a branch on a constant goes just one way.", skippedBlocks),
		native.Action1("clear_blocks BLOCKS", "Empties blocks that never run, and makes what phis take from them poison.", clearBlocks),
		native.Action1("swap_successors BRANCH", "Exchanges the targets of a conditional br, and their weights.", swapSuccessors).
			Requires(native.Field("is_conditional(branch)", "", func(v *ir.Value) bool { return v.Op == ir.OpBr && v.NumOperands() == 1 })),
		native.Action1("invert COMPARISON", "Gives a comparison the inverse predicate. The selects and branches on it exchange their arms, and its complements become it.", invert).
			Requires(native.Field("can_invert(comparison)", "", canInvert)),
		native.Action2("narrow_switch SWITCH to VALUE", "Makes a switch test a narrower value, and truncates its cases, which must stay distinct.", narrowSwitch).
			Requires(native.Func2("is_narrower(switch, v)", "", func(_ *native.Context, s, v *ir.Value) bool {
				return s.Op == ir.OpSwitch && v.Type.IsInt() && v.Type.Bits <= s.Operand(0).Type.Bits
			})),
	}
}

// successorFor returns the block that a conditional br or a switch goes to on an integer constant.
func successorFor(branch, constant *ir.Value) *ir.Block {
	if branch.Op == ir.OpBr && constant.IsZero() {
		return branch.Successors()[1]
	}
	for i := 1; i < branch.NumOperands(); i++ {
		if ir.Same(branch.Operand(i), constant) {
			return branch.Successors()[i]
		}
	}
	return branch.Successors()[0]
}

// taken returns the block that a branch on a constant goes to, which is nil for undef and poison.
func taken(branch *ir.Value) (live *ir.Block, known bool) {
	if branch.Op != ir.OpBr && branch.Op != ir.OpSwitch || branch.NumOperands() == 0 {
		return nil, false
	}
	switch tested := branch.Operand(0); tested.Op {
	case ir.OpConstInt:
		return successorFor(branch, tested), true
	case ir.OpUndef:
		return nil, true
	case ir.OpPoison: // Each emptied block ends so. Looking below every one would be quadratic.
		return nil, slices.ContainsFunc(branch.Successors(), func(to *ir.Block) bool {
			return len(to.Preds) == 1 && !yieldContents(to, func(*ir.Value, int) bool { return false })
		})
	}
	return nil, false
}

// wholeInstruction stands for the operand index when all of an instruction can go.
const wholeInstruction = -1

// yieldUntaken yields the instructions that a constant branch never lets run, and the operands of
// phis and terminators that it never lets be read, unless they are poison. It returns false if yield stopped it.
func yieldUntaken(c *native.Context, branch *ir.Value, yield func(*ir.Value, int) bool) bool {
	live, known := taken(branch)
	if !known {
		return true
	}
	dead := map[*ir.Block]bool{}
	var blocks, targets []*ir.Block
	isTarget := map[*ir.Block]bool{}
	addTarget := func(b *ir.Block) {
		if !isTarget[b] {
			isTarget[b], targets = true, append(targets, b)
		}
	}
	for _, to := range branch.Successors() {
		if to != live && !isTarget[to] {
			addTarget(to)
			if len(to.Preds) <= maxDominanceEdges && c.Dom().EdgeDominates(branch.Block, to, to) {
				blocks = append(blocks, to)
			}
		}
	}
	if live == nil {
		blocks = slices.Clone(c.Dom().Children(branch.Block))
	}
	for i := 0; i < len(blocks); i++ {
		b := blocks[i]
		dead[b], blocks = true, append(blocks, c.Dom().Children(b)...)
		for _, to := range b.Successors() {
			addTarget(to)
		}
		if !yieldContents(b, yield) {
			return false
		}
	}
	for _, to := range targets {
		neverComes := func(from *ir.Block) bool { return dead[from] || from == branch.Block && to != live }
		// Searching the phis of a crowded block for each of its edges would be quadratic.
		if len(to.Preds) <= maxSearchedEdges && !yieldIncoming(to, neverComes, yield) {
			return false
		}
	}
	return true
}

// canPoison reports whether poison may take v's place. A back end can need to see what made a token or a target's type.
func canPoison(v *ir.Value) bool {
	return v.Op != ir.OpPoison && v.Type != ir.TokenType && v.Type.Kind != ir.TargetKind
}

func yieldContents(b *ir.Block, yield func(*ir.Value, int) bool) bool {
	for v := range b.Instructions() {
		switch {
		case v.Op == ir.OpBr || v.Op == ir.OpSwitch || v.Op == ir.OpRet || v.Op == ir.OpResume:
			if v.NumOperands() > 0 && canPoison(v.Operand(0)) && !yield(v, 0) {
				return false
			}
		case v.Op.IsTerminator() || v.Op.IsPad() || v.Op == ir.OpDebug || v.Op == ir.OpAlloca || !canPoison(v):
		case !yield(v, wholeInstruction):
			return false
		}
	}
	return true
}

// yieldIncoming yields the operands that b's phis take from the blocks that control never comes from.
func yieldIncoming(b *ir.Block, neverComes func(from *ir.Block) bool, yield func(*ir.Value, int) bool) bool {
	for phi := b.First(); phi.Op == ir.OpPhi; phi = phi.Next() {
		for i := range phi.NumOperands() {
			if neverComes(phi.IncomingBlock(i)) && canPoison(phi.Operand(i)) && !yield(phi, i) {
				return false
			}
		}
	}
	return true
}

func clearUntaken(c *native.Context, branch *ir.Value) { yieldUntaken(c, branch, drop) }

// drop erases an instruction that never runs, or makes an operand poison that is never read.
func drop(v *ir.Value, operand int) (more bool) {
	if operand != wholeInstruction {
		v.SetOperand(operand, ir.Poison(v.Operand(operand).Type))
		return true
	}
	if v.NumUses() > 0 {
		v.ReplaceAllUsesWith(ir.Poison(v.Type))
	}
	v.Erase()
	return true
}

func unreachableBlocks(c *native.Context) (found []*ir.Block) {
	for _, b := range c.Func.Blocks[1:] {
		if !c.Dom().Reachable(b) {
			found = append(found, b)
		}
	}
	return found
}

func skippedBlocks(c *native.Context) []*ir.Block {
	onConstant := func(b *ir.Block) bool {
		end := b.Terminator()
		return (end.Op == ir.OpBr || end.Op == ir.OpSwitch) && end.NumOperands() > 0 && end.Operand(0).Op == ir.OpConstInt
	}
	if !slices.ContainsFunc(c.Func.Blocks, onConstant) {
		return unreachableBlocks(c)
	}
	live := map[*ir.Block]bool{c.Func.Entry(): true}
	for queue := []*ir.Block{c.Func.Entry()}; len(queue) > 0; queue = queue[1:] {
		next := queue[0].Successors()
		if end := queue[0].Terminator(); onConstant(queue[0]) {
			next = []*ir.Block{successorFor(end, end.Operand(0))}
		}
		for _, to := range next {
			if !live[to] {
				live[to], queue = true, append(queue, to)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Func.Blocks), func(b *ir.Block) bool { return live[b] })
}

func clearBlocks(_ *native.Context, blocks []*ir.Block) {
	dead, done := map[*ir.Block]bool{}, map[*ir.Block]bool{}
	for _, b := range blocks {
		dead[b] = true
		yieldContents(b, drop)
	}
	for _, b := range blocks {
		for _, to := range b.Successors() {
			if !done[to] {
				done[to] = true
				yieldIncoming(to, func(from *ir.Block) bool { return dead[from] }, drop)
			}
		}
	}
}

func swapSuccessors(c *native.Context, branch *ir.Value) {
	branch.SwapSuccessors()
	swapWeights(c, branch)
}

func swapWeights(c *native.Context, branch *ir.Value) {
	weights := branch.Metadata("prof")
	if n := weights.NumOperands(); n >= 3 {
		operands := make([]ir.Metadata, n)
		for i := range operands {
			operands[i] = weights.Operand(i)
		}
		operands[n-2], operands[n-1] = operands[n-1], operands[n-2]
		branch.SetMetadata("prof", c.Func.NewTuple(operands...))
	}
}

func canInvert(v *ir.Value) bool {
	if v.Op != ir.OpICmp && v.Op != ir.OpFCmp {
		return false
	}
	for use := range v.Uses() {
		switch user := use.User; {
		case user.Op == ir.OpBr, user.Op == ir.OpSelect && use.Index() == 0:
		case user.Op != ir.OpXor || !isAllOnes(user.Operand(1-use.Index())):
			return false
		}
	}
	return true
}

func invert(c *native.Context, v *ir.Value) {
	inverse := c.Func.Clone(v)
	inverse.Pred, inverse.Name = v.Pred.Inverse(), ""
	inverse.InsertBefore(v)
	for v.NumUses() > 0 {
		switch user := v.FirstUse().User; user.Op {
		case ir.OpXor:
			user.ReplaceAllUsesWith(inverse)
			user.Erase()
		case ir.OpBr:
			user.SetOperand(0, inverse)
			swapSuccessors(c, user)
		default:
			yes, no := user.Operand(1), user.Operand(2)
			user.SetOperand(0, inverse)
			user.SetOperand(1, no)
			user.SetOperand(2, yes)
			swapWeights(c, user)
		}
	}
	v.Erase()
}

func narrowSwitch(_ *native.Context, s, v *ir.Value) {
	s.SetOperand(0, v)
	for i := 1; i < s.NumOperands(); i++ {
		n, _ := s.Operand(i).Int()
		s.SetOperand(i, ir.ConstInt(v.Type, n.Trunc(v.Type.Bits)))
	}
}
