// Functions and blocks, and the creation of instructions.

package ir

import (
	"iter"
	"slices"
)

// A Function is the parsed body of a definition.
type Function struct {
	Name   string // as spelled after the @
	Module *Module
	Global *Global // its type and attributes
	Params []*Value
	Blocks []*Block // the entry first; Blocks[b.ID] == b

	// Observer, if not nil, hears of every change to an instruction in a block.
	Observer Observer
	// Version grows with every change, and CFGVersion with every change to blocks or edges.
	Version, CFGVersion uint64

	arena     *arena
	numValues int32
	body      bodySource
}

// An Observer is told of changes to a function. It must not make changes itself.
type Observer interface {
	Inserted(v *Value)               // v is now in a block
	Removing(v *Value)               // v is about to be erased, and is still whole
	Moved(v *Value)                  // v is now in another place
	OperandChanged(user, old *Value) // old was replaced or removed; nil if an operand was added
	Changed(v *Value)                // flags, alignment, metadata, attributes or blocks of v changed
}

// A Block is a basic block.
type Block struct {
	ID    int32
	Name  string // like Value.Name
	Func  *Function
	Preds []*Block // one for each incoming edge

	first, last *Value
	lastPhi     *Value // some phi of the block, or nil: FirstInsertionPoint starts there
	after       *Block // for a new block, the block that it is printed after
	source      span   // of the label
	number      int32
	state       state
}

// NumValues returns a number greater than the ID of every argument and instruction.
func (f *Function) NumValues() int { return int(f.numValues) }

// Entry returns the block where execution starts.
func (f *Function) Entry() *Block { return f.Blocks[0] }

// Attrs returns the function's attributes.
func (f *Function) Attrs() *Attrs { return f.Global.Attrs }

// Line returns the input line on which the definition starts.
func (f *Function) Line() int { return f.Module.lineAt(int(f.Global.start)) }

// Instructions yields every instruction, block by block, as Block.Instructions does.
func (f *Function) Instructions() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for v := range b.Instructions() {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Instructions yields the block's instructions in order, OpDebug included.
// The loop may erase instructions, and may move the one that it is visiting.
func (b *Block) Instructions() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := b.first; v != nil; {
			next := v.next
			if !v.Erased() && !yield(v) {
				return
			}
			v = next
		}
	}
}

// First returns the first instruction, which may be an OpDebug, or nil if the block is empty.
func (b *Block) First() *Value { return b.first }

// Terminator returns the block's last instruction, or nil if that is not yet a terminator.
func (b *Block) Terminator() *Value {
	if b.last == nil || !b.last.Op.IsTerminator() {
		return nil
	}
	return b.last
}

// Successors returns the successors of the block's terminator.
func (b *Block) Successors() []*Block {
	if b.last == nil {
		return nil
	}
	return b.last.Successors()
}

// FirstInsertionPoint returns the first instruction before which an ordinary one may go:
// past the phis and any exception pad. It returns nil if there is none, as with a catchswitch.
func (b *Block) FirstInsertionPoint() *Value {
	point := b.first
	if b.lastPhi != nil {
		point = b.lastPhi.next
	}
	for v := point; v != nil; v = v.next {
		if v.Op == OpPhi {
			point, b.lastPhi = v.next, v
		} else if v.Op.IsPad() {
			point = v.next
		} else if v.Op != OpDebug {
			break
		}
	}
	return point
}

// NewBlock adds an empty block to the end of f.Blocks. It is printed after the given
// block, or last if that is nil. The name is a hint.
func (f *Function) NewBlock(name string, after *Block) *Block {
	b := f.arena.blocks.one()
	b.ID, b.Name, b.Func, b.after = int32(len(f.Blocks)), name, f, after
	f.Blocks = append(f.Blocks, b)
	f.Version++
	f.CFGVersion++
	return b
}

// NewInstruction returns a detached instruction. Its operands count as uses once it is inserted.
// Calls, branches and debug records have constructors of their own.
func (f *Function) NewInstruction(op Op, t *Type, operands ...*Value) *Value {
	v := f.newValue(op, t)
	v.operands = f.arena.uses.many(len(operands))
	for i, operand := range operands {
		v.operands[i] = Use{User: v, value: operand, index: int32(i)}
	}
	return v
}

func (f *Function) newValue(op Op, t *Type) *Value {
	v := f.arena.values.one()
	v.Op, v.Type, v.ID = op, t, f.numValues
	f.numValues++
	return v
}

// NewBranch returns a detached unconditional branch.
func (f *Function) NewBranch(target *Block) *Value {
	v := f.NewInstruction(OpBr, Void)
	v.extra = &extra{blocks: []*Block{target}}
	return v
}

// Clone returns a detached copy of instruction v, with the same operands and metadata.
func (f *Function) Clone(v *Value) *Value {
	c := f.newValue(v.Op, v.Type)
	c.Pred, c.Ordering, c.align, c.Flags, c.Elem, c.Name = v.Pred, v.Ordering, v.align, v.Flags, v.Elem, v.Name
	c.attachments = v.attachments // never changed in place
	c.operands = f.arena.uses.many(len(v.operands))
	for i := range c.operands {
		c.operands[i] = Use{User: c, value: v.Operand(i), index: int32(i)}
	}
	if v.extra != nil {
		c.extra = f.arena.extras.one()
		*c.extra = *v.extra
		c.extra.blocks = slices.Clone(v.extra.blocks)
	}
	return c
}

// Clone returns a detached copy of v, which must be in a block.
func (v *Value) Clone() *Value { return v.Block.Func.Clone(v) }
