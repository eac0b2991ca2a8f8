package core

// This file says where things are: an address from its base, and the start and the exits of a function.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func addressEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("base_of(p)", "The pointer that p is a constant offset from, by GEPs; p itself if there is none.", baseOf),
		native.Func1("offset_of(p)", "How many bytes p is past base_of(p).", offsetOf),
	}
}

func functionEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("is_function_start(v)", "It is the first instruction after the static allocas that open the function. Code for its entry goes before it.", isFunctionStart),
		native.Field("is_function_exit(v)", "It is a ret, a resume, or a cleanupret that unwinds to the caller. A call that throws or never returns is not one.", isFunctionExit),
		native.Func2("new_global(name, T)", "The address of a new private variable of type T, which starts as zero. "+
			"Each root has its own for each name, which must be one word: @calls.main.0, @calls.main.1.", newGlobal),
	}
}

func baseOf(c *native.Context, p *ir.Value) *ir.Value {
	if !p.Type.IsPointer() {
		return nil
	}
	base, _, _ := c.Layout.StripOffsets(p)
	return base
}

func offsetOf(c *native.Context, p *ir.Value) int {
	if !p.Type.IsPointer() {
		c.Undefined()
		return 0
	}
	_, offset, _ := c.Layout.StripOffsets(p)
	return int(offset)
}

// isFunctionStart looks backwards, so that asking it of every instruction takes linear time.
func isFunctionStart(c *native.Context, v *ir.Value) bool {
	comesFirst := func(v *ir.Value) bool { return v.Op == ir.OpDebug || v.IsFixedSizeAlloca() }
	if !v.Op.IsInstruction() || v.Block != c.Func.Entry() || comesFirst(v) {
		return false
	}
	for v = v.Prev(); v != nil && comesFirst(v); v = v.Prev() {
	}
	return v == nil
}

func isFunctionExit(v *ir.Value) bool {
	return v.Op == ir.OpRet || v.Op == ir.OpResume || v.Op == ir.OpCleanupRet && len(v.Successors()) == 0
}
