package native

import (
	"fmt"
	"unsafe"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A Context is what a guard function or an action is given. Each worker has one.
type Context struct {
	analyses.Cache

	// Target is the machine, refined by the function's target-features.
	Target *targets.Machine
	// Root is the instruction that the rule is being tried on.
	Root *ir.Value
	// Build adds instructions where the replacement goes. It is for actions only.
	Build ir.Builder
	// Revisit asks a worklist or fixpoint pass to try its rules on an instruction again, at the end of its sweep.
	// What an action creates or changes is revisited without asking.
	Revisit func(*ir.Value)
	// Audit, if not nil, runs a call of an extension and checks what it did to the function.
	Audit func(form string, isAction bool, call func())
	// Width is the width of the operand that the current $(...) stands for, or 0.
	Width int

	// Merged is how much this rewrite's merges of blocks, which cut none off, have added to the function's CFGVersion.
	Merged uint64

	// Failed is set once the current expression is undefined.
	Failed bool
	// Steps counts the list elements that the current attempt has looked at.
	Steps int
	// Explaining is set when Reasons will be shown to the user.
	Explaining bool
	Reasons    []string

	// attempt counts them. The lists of those before kept are not overwritten.
	attempt, kept uint64
	storages      []unsafe.Pointer // for each Kind, a *storage[T]

	// The variables of the commonest kinds, at a fixed place.
	Values     Slots[*ir.Value]
	Constants  Slots[ir.Int]
	Types      Slots[*ir.Type]
	Blocks     Slots[*ir.Block]
	Ints       Slots[int]
	Predicates Slots[ir.Pred]
	Lists      Slots[[]*ir.Value]
	// No two names of a rule have one slot, so the other kinds of one layout share theirs.
	bools    Slots[bool]
	strings  Slots[string]
	pointers Slots[unsafe.Pointer]
	slices   Slots[[]byte]
}

// Undefined makes the current expression undefined, so that the rule does not
// match. A guard function that returns a nil pointer need not call it.
func (c *Context) Undefined() { c.Failed = true }

// MaxSteps bounds the list elements that one attempt of one rule may look at.
const MaxSteps = 20_000_000

// mayGoOn counts a step of a loop. Past the limit it stops every loop; the engine then reports it.
func (c *Context) mayGoOn() bool {
	if c.Steps++; c.Steps > MaxSteps {
		c.Failed = true
	}
	return !c.Failed
}

// Because records, for `rewrite explain`, why a guard function gave its answer.
// It returns false, so that a predicate can end with it.
func (c *Context) Because(format string, args ...any) bool {
	if c.Explaining {
		c.Reasons = append(c.Reasons, fmt.Sprintf(format, args...))
	}
	return false
}

// Ref prints a value as an operand: "%k". It costs nothing until printed.
type Ref struct{ Value *ir.Value }

func (r Ref) String() string {
	if r.Value.Type == ir.Void {
		return Place(r).String()
	}
	return r.Value.Ref()
}

// Place prints where an instruction is: "the store on line 14". It costs nothing until printed.
type Place struct{ Value *ir.Value }

func (p Place) String() string {
	if line := p.Value.Line(); line > 0 {
		return fmt.Sprintf("the %s on line %d", p.Value.Op, line)
	}
	return fmt.Sprintf("a %s that an earlier rule made", p.Value.Op)
}
