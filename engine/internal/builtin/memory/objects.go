package memory

// This file answers questions about whole objects: their sizes, their addresses and all their uses.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxObjectUses bounds the uses of one object that are listed.
const maxObjectUses = 64

func objectEntries() []*native.Entry {
	return native.Topic("Objects",
		native.Func2("bytes_left(p, least)", "How many bytes lie between p and the end of its object. Of the choices of a select, it takes the least or else the most. Undefined if that is not known.", bytesLeft),
		native.Func2("are_distinct(p, q)", "Whether the pointers are sure to differ, because they point into two objects that exist at once.", areDistinct).
			Means("(known (not (= p q)))"),
		native.Field("is_read_only(p)", "Nothing may write where p points: into a constant, or a read-only noalias argument.", alias.IsConstant),
		native.Func2("has_allocation_kind(call, kind)", `Whether the call's allockind includes a word: "alloc", "realloc", "free", "uninitialized", "zeroed" or "aligned". C++'s replaceable new and delete count too, where they are builtin.`,
			func(_ *native.Context, call *ir.Value, kind string) bool {
				return slices.Contains(allocatorOf(call).kinds, kind)
			}),
		native.Func1("object_uses(object)", "Each use of an alloca or of the result of a call, seen through GEPs and casts, users first. Undefined if the address may escape, an access is volatile, or there are over 64.", objectUses),
		native.Record[objectUse]("object_use", "An instruction that uses an object."),
		native.Field("object_use.user", "The instruction.", func(u objectUse) *ir.Value { return u.user }),
		native.Field("object_use.kind", `"address" (a GEP or cast), "marker" (of a lifetime or an invariant), "read", "write", "free" (by the allocator's family) or "compare" (an equality).`,
			func(u objectUse) string { return u.kind }),
	)
}

func bytesLeft(c *native.Context, p *ir.Value, least bool) int {
	n, known := deref.BytesLeft(c.Layout, p, least)
	if !known {
		c.Undefined()
	}
	return int(n)
}

func areDistinct(c *native.Context, p, q *ir.Value) bool {
	if !p.Type.IsPointer() || p.Type != q.Type {
		return false
	}
	a, aOffset, _ := c.Layout.StripOffsets(p)
	if !isInFrame(a) && a.Op != ir.OpGlobal {
		return false
	}
	b, bOffset, _ := c.Layout.StripOffsets(q)
	inside := func(object *ir.Value, offset int64) bool {
		return offset >= 0 && deref.Dereferenceable(&c.Cache, object, offset+1, 1)
	}
	switch {
	case a == b, !isInFrame(b) && (b.Op != ir.OpGlobal || a.Op == ir.OpGlobal):
		return false
	case a.Op == ir.OpAlloca && b.Op == ir.OpAlloca && mayShareSpace(a) && mayShareSpace(b):
		return false
	}
	return inside(a, aOffset) && inside(b, bOffset)
}

// isInFrame reports whether the object has its place on the stack for as long as the function runs.
func isInFrame(object *ir.Value) bool {
	if object.Op == ir.OpArgument {
		return object.Attrs().Has(ir.AttrByVal)
	}
	return object.IsFixedSizeAlloca() && object.Block == object.Block.Func.Entry()
}

// mayShareSpace reports whether a slot may have lifetime markers, which let another slot take its place.
func mayShareSpace(slot *ir.Value) bool {
	if slot.NumUses() > maxObjectUses {
		return true
	}
	for use := range slot.Uses() {
		switch user := use.User; user.Op {
		case ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPhi, ir.OpSelect:
			return true // before LLVM 22, a marker may use these
		default:
			if isMarker(user) || user.Op == ir.OpGEP && mayShareSpace(user) {
				return true
			}
		}
	}
	return false
}

func isMarker(v *ir.Value) bool {
	name := v.IntrinsicName()
	return name == "llvm.lifetime.start" || name == "llvm.lifetime.end"
}

type objectUse struct {
	user *ir.Value
	kind string
}

func (u objectUse) String() string { return native.Place{Value: u.user}.String() + " (" + u.kind + ")" }

func objectUses(c *native.Context, object *ir.Value) []objectUse {
	walk := useWalk{object: object, budget: maxObjectUses}
	isObject := object.Op == ir.OpAlloca && object.Flags == 0 || object.Op == ir.OpCall
	if !isObject || !walk.follow(object) { // Most objects escape, so the list is made by a second walk.
		c.Undefined()
		return nil
	}
	walk.found, walk.budget = make([]objectUse, 0, maxObjectUses-walk.budget), maxObjectUses
	walk.follow(object)
	return walk.found
}

// A useWalk lists the uses of one object.
type useWalk struct {
	object *ir.Value
	budget int
	found  []objectUse
}

func (w *useWalk) follow(address *ir.Value) bool {
	if w.budget -= address.NumUses(); w.budget < 0 {
		return false
	}
	for use := range address.Uses() {
		kind := w.kindOf(use)
		if kind == "" || kind == "address" && !w.follow(use.User) {
			return false
		}
		if w.found != nil {
			w.found = append(w.found, objectUse{use.User, kind})
		}
	}
	return true
}

// kindOf returns "" for a use that may let the address escape.
func (w *useWalk) kindOf(use *ir.Use) string {
	switch user := use.User; {
	case user.IsVolatile():
	case user.Op == ir.OpGEP, user.Op == ir.OpBitCast, user.Op == ir.OpAddrSpaceCast:
		if user.Type.IsPointer() {
			return "address"
		}
	case user.Op == ir.OpLoad:
		return "read"
	case user.Op == ir.OpStore && use.Index() == 1:
		return "write"
	case user.Op == ir.OpICmp && (user.Pred == ir.PredEQ || user.Pred == ir.PredNE):
		return "compare"
	case user.Op == ir.OpCall && !user.HasBundles() && !user.Flags.Has(ir.MustTail) && use.Index() < user.NumArgs():
		return w.kindOfArgument(user, use.Index())
	}
	return ""
}

func (w *useWalk) kindOfArgument(call *ir.Value, i int) string {
	switch call.IntrinsicName() {
	case "llvm.lifetime.start", "llvm.lifetime.end":
		return "marker"
	case "llvm.invariant.start", "llvm.invariant.end":
		for use := range call.Uses() {
			if end := use.User; end.IntrinsicName() != "llvm.invariant.end" || end.Operand(2) != call.Operand(1) {
				return ""
			}
		}
		if i == call.NumArgs()-1 {
			return "marker"
		}
		return ""
	case "llvm.memset", "llvm.memset.inline", "llvm.memcpy", "llvm.memcpy.inline", "llvm.memmove":
		if i == 0 {
			return "write"
		}
		return "read"
	case "llvm.launder.invariant.group", "llvm.strip.invariant.group":
		return "address"
	}
	onlyReads := call.ArgHasAttr(i, ir.AttrReadOnly|ir.AttrReadNone) || !call.MayWriteMemory()
	switch {
	case call.ArgHasAttr(i, ir.AttrReturned|ir.AttrInAlloca|ir.AttrPreallocated):
	case call.ArgHasAttr(i, ir.AttrByVal), onlyReads && call.ArgHasAttr(i, ir.AttrNoCapture):
		return "read"
	case w.object.Op == ir.OpCall && frees(call, i, w.object):
		return "free"
	}
	return ""
}
