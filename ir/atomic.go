// Atomic instructions: their operations, orderings and scopes, and which of those go together.

package ir

import (
	"fmt"
	"slices"
	"strings"
)

var rmwNames = strings.Fields(`xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin
	fmaximum fminimum fmaximumnum fminimumnum uinc_wrap udec_wrap usub_cond usub_sat`)

// RMWOperations returns the keywords that can follow atomicrmw.
func RMWOperations() []string { return slices.Clone(rmwNames) }

// RMWOperation returns the keyword of an atomicrmw's operation, such as "xchg".
func (v *Value) RMWOperation() string { return rmwNames[v.extra.rmw] }

// FailureOrdering returns the ordering of a cmpxchg that fails.
func (v *Value) FailureOrdering() Ordering { return v.extra.failure }

// SyncScope returns the syncscope("...") clause of an atomic instruction, or "".
func (v *Value) SyncScope() string {
	if v.extra == nil || v.Ordering == NotAtomic {
		return ""
	}
	return v.extra.text
}

// Atomicity is what an atomic instruction has besides its operands and its Ordering. Each
// field is as the method of Value that reads it.
type Atomicity struct {
	RMWOperation    string
	FailureOrdering Ordering
	SyncScope       string
}

// SetAtomicity makes a load, a store, a fence, a cmpxchg or an atomicrmw atomic in that way.
func (v *Value) SetAtomicity(ordering Ordering, a Atomicity) {
	x := v.ensureExtra()
	v.Ordering, x.failure, x.text, x.rmw = ordering, a.FailureOrdering, a.SyncScope, uint8(max(slices.Index(rmwNames, a.RMWOperation), 0))
	v.changed()
}

// AllowsOrdering reports whether the instruction can have an ordering. The failure of a cmpxchg is a load, but never unordered.
func (op Op) AllowsOrdering(o Ordering) bool {
	switch op {
	case OpLoad:
		return o != Release && o != AcqRel
	case OpStore:
		return o != Acquire && o != AcqRel
	case OpFence:
		return o > Monotonic
	}
	return o > Unordered
}

// CheckAtomicType says why an atomic instruction cannot work on values of type t, or returns nil.
func (l *Layout) CheckAtomicType(op Op, rmwOperation string, t *Type) error {
	families := IntegerFamily | PointerFamily | FloatFamily
	switch {
	case op == OpCmpXchg:
		families = IntegerFamily | PointerFamily
	case strings.HasPrefix(rmwOperation, "f"):
		families = FloatFamily
	case op == OpAtomicRMW && rmwOperation != "xchg":
		families = IntegerFamily
	}
	if t.Family()&families == 0 || t.IsVector() && (families != FloatFamily || t.Scalable) {
		return fmt.Errorf("this atomic %s needs %s, not %s", op, families, t)
	}
	if bytes := l.StoreSize(t); bytes&(bytes-1) != 0 || t.IsInt() && t.Bits%8 != 0 {
		return fmt.Errorf("an atomic %s needs a size in bytes that is a power of two, which %s lacks", op, t)
	}
	return nil
}
