// Terminators: their constructors, and the change that leaves the control-flow graph as it is.

package ir

import "slices"

func (f *Function) newTerminator(op Op, targets []*Block, operands ...*Value) *Value {
	v := f.NewInstruction(op, Void, operands...)
	v.extra = f.arena.extras.one()
	v.extra.blocks = f.arena.blockLists.copyOf(targets)
	return v
}

// NewCondBranch returns a detached conditional branch.
func (f *Function) NewCondBranch(condition *Value, ifTrue, ifFalse *Block) *Value {
	return f.newTerminator(OpBr, []*Block{ifTrue, ifFalse}, condition)
}

// NewSwitch returns a detached switch that goes to targets[i] when value is cases[i].
// The cases are distinct integer constants.
func (f *Function) NewSwitch(value *Value, otherwise *Block, cases []*Value, targets []*Block) *Value {
	return f.newTerminator(OpSwitch, slices.Concat([]*Block{otherwise}, targets), slices.Concat([]*Value{value}, cases)...)
}

// NewUnreachable returns a detached unreachable.
func (f *Function) NewUnreachable() *Value { return f.NewInstruction(OpUnreachable, Void) }

// CloneAsCall returns a detached call that does what the invoke v does until it returns or unwinds.
func (v *Value) CloneAsCall() *Value {
	call := v.Clone()
	call.Op, call.extra.blocks = OpCall, nil
	call.SetMetadata("llvm.loop", Metadata{})
	if kind, _ := call.Metadata("prof").Operand(0).Text(); kind == "branch_weights" {
		call.SetMetadata("prof", Metadata{})
	}
	return call
}

// SwapSuccessors exchanges the two targets of a conditional br. The edges stay the same,
// so CFGVersion does too. The condition and the branch weights are the caller's to update.
func (v *Value) SwapSuccessors() {
	ifTrue, ifFalse := v.extra.blocks[0], v.extra.blocks[1]
	v.setBlock(0, ifFalse)
	v.setBlock(1, ifTrue)
	v.changed()
}
