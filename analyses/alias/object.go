package alias

// This file finds the objects that a pointer may point into, and whether their addresses escape.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxMerged bounds the values looked at behind the phis and selects of one pointer.
const maxMerged = 12

// maxRescans bounds the operands that are looked at again after changes, for each value of the function.
const maxRescans = 64

// Object looks through GEPs and casts for the value that ptr is based on.
func Object(ptr *ir.Value) *ir.Value {
	for range 2 * maxSteps {
		if op := ptr.ExprOp(); op == ir.OpGEP || op == ir.OpAddrSpaceCast || IsThreadLocalAddress(ptr) {
			ptr = ptr.Operand(0)
		} else if same := samePointer(ptr); same != nil {
			ptr = same
		} else {
			break
		}
	}
	return ptr
}

// IsThreadLocalAddress reports whether v is this thread's copy of the global that is its first operand.
func IsThreadLocalAddress(v *ir.Value) bool { return v.IntrinsicName() == "llvm.threadlocal.address" }

// everyObject reports whether test holds for each object that ptr may be based on.
func everyObject(ptr *ir.Value, test func(object *ir.Value) bool) bool {
	if ptr = Object(ptr); ptr.Op != ir.OpPhi && ptr.Op != ir.OpSelect {
		return test(ptr)
	}
	found := append(make([]*ir.Value, 0, maxMerged), ptr)
	for i := 0; i < len(found); i++ {
		v, first := found[i], 0
		if v.Op == ir.OpSelect {
			first = 1
		} else if v.Op != ir.OpPhi {
			if !test(v) {
				return false
			}
			continue
		}
		if v.NumOperands() > maxMerged {
			return false
		}
		for j := first; j < v.NumOperands(); j++ {
			if object := Object(v.Operand(j)); !slices.Contains(found, object) {
				if len(found) == maxMerged {
					return false
				}
				found = append(found, object)
			}
		}
	}
	return true
}

// isLocal reports whether the function is the first to know of the object.
func isLocal(object *ir.Value) bool {
	switch object.Op {
	case ir.OpAlloca:
		return true
	case ir.OpArgument:
		return object.Attrs().Has(ir.AttrNoAlias | ir.AttrByVal)
	case ir.OpCall, ir.OpInvoke:
		return object.HasAttr(ir.AttrNoAlias)
	}
	return false
}

// isIdentified reports whether object is an allocation of its own. An absolute symbol is only
// a number, which may be the address of anything.
func isIdentified(object *ir.Value) bool {
	if g := object.Global(); g != nil {
		return (g.Kind == ir.GlobalVariable || g.Kind == ir.GlobalFunction) && !g.AbsoluteSymbol
	}
	return isLocal(object)
}

func (o Oracle) distinctObjects(a, b *Location) bool {
	return everyObject(a.Base, func(x *ir.Value) bool {
		return everyObject(b.Base, func(y *ir.Value) bool {
			return !ir.Same(x, y) && (isIdentified(x) && isIdentified(y) || o.unknownTo(x, y) || o.unknownTo(y, x))
		})
	})
}

// unknownTo reports whether other cannot have learned the address of object.
func (o Oracle) unknownTo(object, other *ir.Value) bool {
	if !isLocal(object) {
		return false
	}
	switch other.Op {
	case ir.OpArgument:
		return true
	case ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntToPtr, ir.OpExtractValue, ir.OpGlobal:
		return o.isPrivate(object)
	}
	return false
}

// IsPrivate reports whether loc lies in objects whose addresses do not leave the function while it runs.
func (o Oracle) IsPrivate(loc *Location) bool { return everyObject(loc.Base, o.isPrivate) }

// isThreadPrivate reports whether no other thread can ever reach loc: it lies in this call's own stack
// slots, whose addresses do not escape. An object that IsPrivate but outlives the call does not count,
// since the caller may hand it to a thread that relies on a release fence in this function.
func (o Oracle) isThreadPrivate(loc *Location) bool {
	return everyObject(loc.Base, func(object *ir.Value) bool {
		onStack := object.Op == ir.OpAlloca || object.Op == ir.OpArgument && object.Attrs().Has(ir.AttrByVal)
		return onStack && o.isPrivate(object)
	})
}

// IsConstant reports whether nothing may write where ptr points while the function runs.
func IsConstant(ptr *ir.Value) bool {
	return everyObject(ptr, func(object *ir.Value) bool {
		if g := object.Global(); g != nil {
			return g.Kind == ir.GlobalVariable && g.Constant && !g.AbsoluteSymbol
		}
		return object.Op == ir.OpArgument && object.HasAttr(ir.AttrNoAlias) && object.HasAttr(ir.AttrReadOnly)
	})
}

// DiesOnUnwind reports whether nothing can read loc once an exception has left the function.
func (o Oracle) DiesOnUnwind(loc *Location) bool {
	return everyObject(loc.Base, func(object *ir.Value) bool {
		if object.Op == ir.OpArgument {
			return object.Attrs().Has(ir.AttrByVal | ir.AttrDeadOnUnwind)
		}
		return object.Op == ir.OpAlloca || o.isPrivate(object)
	})
}

type escape uint8

const (
	unexamined escape = iota
	stays
	escaped
	followed // a pointer derived from the object under examination
)

func (f *facts) isPrivate(object *ir.Value) bool {
	if !isLocal(object) || f.gaveUp() {
		return false
	}
	if missing := f.function.NumValues() - len(f.escapes); missing > 0 {
		f.escapes = append(f.escapes, make([]escape, missing)...)
	}
	if f.escapes[object.ID] == unexamined {
		f.escapes[object.ID] = f.examine(object)
	}
	return f.escapes[object.ID] == stays
}

func (f *facts) examine(object *ir.Value) escape {
	if f.survey(); f.reentered {
		return escaped
	}
	result, merges := stays, 0
	derived := append(f.pending[:0], object)
	for i := 0; i < len(derived) && result == stays; i++ {
		for use := range derived[i].Uses() {
			user := use.User
			if !derives(user) {
				if captures(user, use.Index()) {
					result = escaped
					break
				}
			} else if f.escapes[user.ID] != followed {
				f.escapes[user.ID] = followed
				derived = append(derived, user)
				if user.Op != ir.OpGEP {
					merges++
				}
			}
		}
		// Many objects may share one web of phis, which must not be walked for each.
		if merges > maxMerged*maxMerged {
			result = escaped
		}
	}
	for _, v := range derived {
		f.escapes[v.ID] = unexamined
	}
	f.pending = derived
	return result
}

// derives reports whether the result of user is based on its pointer operands.
func derives(user *ir.Value) bool {
	switch user.Op {
	case ir.OpGEP, ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPhi, ir.OpSelect:
		return user.Type.IsPointer()
	}
	return false
}

// captures reports whether user may let other code reach memory through operand i before the function ends.
func captures(user *ir.Value, i int) bool {
	volatile := user.Flags.Has(ir.Volatile)
	switch user.Op {
	case ir.OpICmp, ir.OpDebug, ir.OpRet:
		return false
	case ir.OpLoad:
		return volatile
	case ir.OpStore:
		return volatile || i == 0
	case ir.OpCmpXchg, ir.OpAtomicRMW:
		return volatile || i != 0
	case ir.OpCall, ir.OpInvoke:
		if i >= user.NumArgs() {
			return true
		}
		return !user.ArgHasAttr(i, ir.AttrNoCapture|ir.AttrByVal) && !addressesOnly(user) || user.ArgHasAttr(i, ir.AttrReturned)
	}
	return true
}

// noteUses keeps the remembered escapes right when user has a new operand.
func (f *facts) noteUses(user *ir.Value) {
	if len(f.escapes) == 0 || user.Op == ir.OpGEP && user.NumUses() == 0 && derives(user) {
		return
	}
	if user.Op == ir.OpPhi && !user.Type.IsPointer() || user.Op == ir.OpSwitch {
		return
	}
	if user.NumOperands() > maxMerged {
		if f.rescans += user.NumOperands(); derives(user) || f.gaveUp() {
			f.escapes = f.escapes[:0]
			return
		}
	}
	for i := range user.NumOperands() {
		if operand := user.Operand(i); operand.Type.IsPointer() && captures(user, i) {
			f.forget(operand)
		}
	}
}

// gaveUp reports whether following changes has cost so much that every address now counts as
// escaped. Otherwise replacing each argument of one wide call in turn would take quadratic time.
func (f *facts) gaveUp() bool { return f.rescans > maxRescans*f.function.NumValues() }

// forget gives up on the objects behind ptr, which is cheaper than examining them again.
func (f *facts) forget(ptr *ir.Value) {
	found := everyObject(ptr, func(object *ir.Value) bool {
		if isLocal(object) && int(object.ID) < len(f.escapes) && f.escapes[object.ID] == stays {
			f.escapes[object.ID] = escaped
		}
		return !derives(object)
	})
	if !found {
		f.escapes = f.escapes[:0]
	}
}
