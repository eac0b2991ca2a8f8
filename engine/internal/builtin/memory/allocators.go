package memory

// This file recognises the calls that allocate and free memory on the heap.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// An allocator says what a call does, in the words of allockind. Memory is freed by the family that made it.
type allocator struct {
	kinds  []string
	family string
}

// allocKinds has the values of allockind, as LLVM prints them.
var allocKinds = func() []string {
	all := []string{"free"}
	for _, first := range []string{"alloc", "realloc"} {
		for _, content := range []string{"", ",uninitialized", ",zeroed"} {
			all = append(all, first+content, first+content+",aligned")
		}
	}
	return all
}()

// operators has C++'s replaceable functions, which have no allockind.
var operators = func() map[string]allocator {
	all := map[string]allocator{}
	for _, names := range [][2]string{{"_Znw", "_Zdl"}, {"_Zna", "_Zda"}} {
		makes := allocator{[]string{"alloc", "uninitialized"}, names[0] + "m"}
		frees := allocator{[]string{"free"}, makes.family}
		for _, size := range []string{"m", "j"} {
			all[names[0]+size], all[names[0]+size+"RKSt9nothrow_t"] = makes, makes
			all[names[1]+"Pv"+size] = frees
		}
		all[names[1]+"Pv"], all[names[1]+"PvRKSt9nothrow_t"] = frees, frees
	}
	return all
}()

func allocatorOf(call *ir.Value) allocator {
	g := call.CalledFunction()
	if g == nil || call.Op != ir.OpCall || call.HasBundles() || call.Flags.Has(ir.MustTail) {
		return allocator{}
	}
	builtin := call.CallAttrs().Has(ir.AttrBuiltin)
	if g.Attrs.HasKeyword("allockind") && (builtin || !call.HasAttr(ir.AttrNoBuiltin)) {
		family, _ := g.Attrs.Lookup("alloc-family")
		for _, kinds := range allocKinds {
			if g.Attrs.Implies(`allockind("` + kinds + `")`) {
				return allocator{strings.Split(kinds, ","), family}
			}
		}
	}
	if builtin || !g.Defined && !call.HasAttr(ir.AttrNoBuiltin) && allowsBuiltins(call.Block.Func) {
		return operators[g.Value.Name]
	}
	return allocator{}
}

func allowsBuiltins(f *ir.Function) bool {
	_, forbids := f.Attrs().Lookup("no-builtins")
	return !forbids
}

// frees reports whether the call frees its argument i, and may do so for what the allocation returned.
func frees(call *ir.Value, i int, allocation *ir.Value) bool {
	a := allocatorOf(call)
	if !slices.Contains(a.kinds, "free") || call.Type != ir.Void || a.family == "" || a.family != allocatorOf(allocation).family {
		return false
	}
	_, isOperator := operators[call.Callee().Name]
	return isOperator && i == 0 || call.CalledFunction().ParamAttrs(i).Implies("allocptr")
}
