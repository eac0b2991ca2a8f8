package flow

// This file finds invokes that need no handler, and makes calls of them.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxCleanup bounds the instructions between an exception pad and the end of the function.
const maxCleanup = 32

func invokeEntries() []*native.Entry {
	return []*native.Entry{
		native.Field("is_nounwind(call)", "Whether the call or invoke, or its callee, promises not to throw.",
			func(v *ir.Value) bool { return v.Op.IsCall() && v.HasAttr(ir.AttrNoUnwind) }),
		native.Field("only_rethrows(block)", "Whether the block is a cleanup that passes its exception on to the caller, with no effect but to end lifetimes.", onlyRethrows),
		native.Action1("drop_unwind_edge INVOKE", "Replace an invoke by a call and a br to its normal destination.", dropUnwindEdge).
			Requires(native.Field("", "", func(v *ir.Value) bool { return v.Op == ir.OpInvoke })),
	}
}

func onlyRethrows(b *ir.Block) bool {
	pad := b.Pad()
	if pad == nil || pad.Op != ir.OpCleanupPad && (pad.Op != ir.OpLandingPad || pad.NumOperands() > 0) {
		return false
	}
	path := append(make([]*ir.Block, 0, 8), b)
	v := pad.Next()
	for range maxCleanup {
		switch v = skipDebug(v); {
		case v.Op == ir.OpResume:
			return isException(v.Operand(0), path)
		case v.Op == ir.OpCleanupRet:
			return v.Operand(0) == pad && len(v.Successors()) == 0
		case v.Op == ir.OpBr && v.NumOperands() == 0:
			path = append(path, v.Successors()[0])
			v = v.Successors()[0].FirstInsertionPoint()
		case v.Op.IsTerminator() || v.HasSideEffects() && v.IntrinsicName() != "llvm.lifetime.end":
			return false
		default:
			v = v.Next()
		}
	}
	return false
}

// isException reports whether v, at the end of the path, is what the path's landing pad gave, or is put together from its members.
func isException(v *ir.Value, path []*ir.Block) bool {
	pad := path[0].Pad()
	if v = alongPath(v, path); v == pad {
		return true
	}
	for i := len(pad.Type.Fields) - 1; i >= 0; i-- {
		if v.Op != ir.OpInsertValue || !slices.Equal(v.Indices(), []int{i}) || !slices.Contains(path, v.Block) {
			return false
		}
		member := alongPath(v.Operand(1), path)
		if member.Op != ir.OpExtractValue || !slices.Equal(member.Indices(), []int{i}) || !slices.Contains(path, member.Block) || alongPath(member.Operand(0), path) != pad {
			return false
		}
		v = v.Operand(0)
	}
	return len(pad.Type.Fields) > 0 && v.Type == pad.Type
}

// alongPath looks through the phis that control passes on the path.
func alongPath(v *ir.Value, path []*ir.Block) *ir.Value {
	for i := len(path) - 1; i > 0; i-- {
		if v.Op == ir.OpPhi && v.Block == path[i] {
			v = v.IncomingFor(path[i-1])
		}
	}
	return v
}

func dropUnwindEdge(c *native.Context, invoke *ir.Value) {
	if invoke.Erased() {
		return
	}
	call := invoke.CloneAsCall()
	call.InsertBefore(invoke)
	call.TakeName(invoke)
	invoke.ReplaceAllUsesWith(call)
	branch := c.Func.NewBranch(invoke.Successors()[0])
	branch.SetMetadata("llvm.loop", invoke.Metadata("llvm.loop"))
	invoke.Block.SetTerminator(branch, nil)
}
