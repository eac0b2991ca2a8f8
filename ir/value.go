// Values and their use lists.

package ir

import (
	"iter"
	"math/big"
)

// A Value is an instruction, an argument, a constant or the address of a global.
type Value struct {
	Op       Op
	Pred     Pred     // icmp and fcmp
	Ordering Ordering // atomic instructions; for cmpxchg, on success
	state    state
	Flags    Flags
	next     *Value
	Type     *Type // Void for an instruction without a result
	operands []Use
	numUses  int32
	// ID is below Function.NumValues and is never reused. An argument's is its index.
	// Constants and globals have none.
	ID     int32
	Block  *Block // nil unless the value is an instruction in a block
	uses   *Use
	extra  *extra
	prev   *Value
	order  uint64 // increases along the block
	number int32  // of a numbered local
	align  uint8  // log2 of the alignment plus one; zero for the type's default
	// Elem is the type that an alloca allocates, that a GEP indexes, or of the function that a call calls.
	Elem *Type
	// Name is spelled as after the % or @, with quotes if it needs them, and is empty for a
	// numbered local. On a new instruction it is a hint: the writer makes it valid and unique.
	Name string

	debugUses   *Use
	attachments []Attachment
	source      span
}

// A span locates an instruction or a label in the input. It is zero for new ones.
// The text from lead to start is the line break and indentation before it, and the
// text from end to trail is the comment that follows on its line.
type span struct{ lead, start, end, trail int32 }

// state records what has happened to a value or block since it was read.
type state uint8

const (
	edited         state = 1 << iota // its text in the input is out of date
	erased                           // it was removed from its block
	ownsName                         // its Name or number comes from the input, so no other local has it
	implicit                         // the input leaves its number unwritten
	renamed                          // TakeName changed its name or number
	moved                            // it is not where its text or its number was; of a block, its terminator is not
	defaultAligned                   // the input gives no alignment
	predsEdited                      // the block's predecessors changed

	namesIntrinsic = predsEdited // of a global
)

// extra holds what only some values need.
type extra struct {
	blocks  []*Block // successors of a terminator; incoming blocks of a phi
	indices []int    // extractvalue and insertvalue
	text    string   // a constant's spelling, or an atomic instruction's syncscope
	call    *callSite
	global  *Global
	debug   *Debug
	wide    *big.Int  // a literal of more than 64 bits
	node    *node     // OpMetadata
	fn      *Function // OpArgument, and a new phi
	failure Ordering  // cmpxchg
	rmw     uint8     // index in rmwNames
	exprOp  Op        // OpConstExpr
	unwinds bool      // the last successor of a catchswitch is where it unwinds to
}

// A Use is one operand slot of an instruction.
type Use struct {
	User  *Value
	value *Value
	next  *Use
	prev  **Use // the link that points here; nil when not on a list
	index int32
}

// Index returns which operand of User this is.
func (u *Use) Index() int { return int(u.index) }

func (u *Use) link() {
	v := u.value
	if !v.Op.isLocal() {
		return
	}
	head := &v.uses
	if u.User.Op == OpDebug {
		head = &v.debugUses
	} else {
		v.numUses++
	}
	u.next, u.prev = *head, head
	if u.next != nil {
		u.next.prev = &u.next
	}
	*head = u
}

func (u *Use) unlink() {
	if u.prev == nil {
		return
	}
	*u.prev = u.next
	if u.next != nil {
		u.next.prev = u.prev
	}
	u.next, u.prev = nil, nil
	if u.User.Op != OpDebug {
		u.value.numUses--
	}
}

// NumOperands returns the number of operands. Blocks are not operands.
func (v *Value) NumOperands() int { return len(v.operands) }

// Operand returns operand i.
func (v *Value) Operand(i int) *Value { return v.operands[i].value }

// NumUses returns how many operands of instructions in blocks refer to v, debug records
// aside. It is zero for constants and globals, whose uses are not tracked.
func (v *Value) NumUses() int { return int(v.numUses) }

// FirstUse returns the first of Uses, or nil.
func (v *Value) FirstUse() *Use { return v.uses }

// Uses yields the uses that NumUses counts, the most recently added first.
// The loop may redirect the use that it is visiting, but no other use of v.
func (v *Value) Uses() iter.Seq[*Use] { return usesFrom(v.uses) }

// DebugUses is like Uses for the operands of debug records.
func (v *Value) DebugUses() iter.Seq[*Use] { return usesFrom(v.debugUses) }

func usesFrom(first *Use) iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for u := first; u != nil; {
			next := u.next
			if !yield(u) {
				return
			}
			u = next
		}
	}
}

// Next returns the following instruction of the block, which may be an OpDebug, or nil.
// An erased instruction still returns the one that followed it.
func (v *Value) Next() *Value { return v.next }

// Prev returns the preceding instruction of the block, which may be an OpDebug, or nil.
func (v *Value) Prev() *Value { return v.prev }

// Before reports whether v comes before w, which is in the same block. It takes constant time.
func (v *Value) Before(w *Value) bool { return v.order < w.order }

// Erased reports whether Erase was called on v.
func (v *Value) Erased() bool { return v.state&erased != 0 }

// Func returns the function of an argument or of an instruction in a block, and otherwise nil.
func (v *Value) Func() *Function {
	switch {
	case v.Block != nil:
		return v.Block.Func
	case v.Op == OpArgument:
		return v.extra.fn
	}
	return nil
}

// Line returns the input line of an instruction in a block, or 0 if the instruction is new.
func (v *Value) Line() int {
	if v.Block == nil || v.source.start == 0 {
		return 0
	}
	return v.Block.Func.Module.lineAt(int(v.source.start))
}

// Align returns the alignment in bytes of an alloca, load, store, cmpxchg or atomicrmw.
// It is the type's default if none was given, and 0 for a detached instruction without one.
func (v *Value) Align() int64 {
	switch {
	case v.align != 0:
		return 1 << (v.align - 1)
	case v.Block != nil:
		return v.Block.Func.Module.defaultAlign(v)
	}
	return 0
}

// Indices returns the constant indices of an extractvalue or insertvalue.
func (v *Value) Indices() []int {
	if v.extra == nil {
		return nil
	}
	return v.extra.indices
}

// Mask returns the lanes that a shufflevector selects, with -1 for poison.
// It returns nil for a scalable vector.
func (v *Value) Mask() []int {
	if v.Type.Scalable {
		return nil
	}
	mask := make([]int, v.Type.Len)
	for i := range mask {
		mask[i] = -1
		if lane := v.Operand(2).Element(i); lane != nil {
			if n, ok := lane.Int(); ok {
				mask[i] = int(n.word)
			}
		}
	}
	return mask
}

// Successors returns the blocks that a terminator may pass control to, one for each edge.
// The caller must not change the slice.
func (v *Value) Successors() []*Block {
	if v.extra == nil || v.Op == OpPhi {
		return nil
	}
	return v.extra.blocks
}

// IncomingBlock returns the predecessor from which a phi takes operand i.
func (v *Value) IncomingBlock(i int) *Block { return v.extra.blocks[i] }

// IncomingFor returns the value that a phi takes from pred, or nil.
func (v *Value) IncomingFor(pred *Block) *Value {
	if i := v.findBlock(pred); i >= 0 {
		return v.Operand(i)
	}
	return nil
}
