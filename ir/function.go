// Functions, and the creation of instructions.

package ir

import "iter"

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
	journal   *Journal
	flow      flowState
	imported  map[string]*Value // the globals that Import has given and the module lacks
}

// An Observer is told of changes to a function. It must not make changes itself.
type Observer interface {
	Inserted(v *Value)               // v is now in a block
	Removing(v *Value)               // v is about to be erased, and is still whole
	Moved(v *Value)                  // v is now in another place
	OperandChanged(user, old *Value) // old was replaced or removed; nil if an operand was added
	Changed(v *Value)                // flags, alignment, metadata, attributes or blocks of v changed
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

// NewInstruction returns a detached instruction. Its operands count as uses once it is inserted.
// Calls, branches and debug records have constructors of their own.
func (f *Function) NewInstruction(op Op, t *Type, operands ...*Value) *Value {
	v := f.newValue(op, t)
	v.operands = f.arena.uses.many(len(operands))
	for i, operand := range operands {
		v.operands[i] = Use{User: v, value: operand, index: int32(i)}
	}
	if op == OpPhi {
		v.extra = f.arena.extras.one()
		v.extra.fn = f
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
	return f.newTerminator(OpBr, []*Block{target})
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
		if c.extra.fn = f; v.extra.blocks != nil {
			c.extra.blocks = f.arena.blockLists.copyOf(v.extra.blocks)
		}
	}
	return c
}

// Clone returns a detached copy of v, which must be in a block.
func (v *Value) Clone() *Value { return v.Block.Func.Clone(v) }
