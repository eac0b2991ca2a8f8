package symbolic

// This file executes one instruction other than a phi, a terminator or the call of an unknown function.

import (
	"maps"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// An Instruction is all but the operands. Parts of it are terms, since a rule may leave them open.
type Instruction struct {
	Op ir.Op
	// Intrinsic is the callee of a call, without "llvm." and without its suffixes.
	Intrinsic string
	// Type is the result's; Elem, what an alloca allocates or a GEP indexes.
	Type, Elem *ir.Type
	// Flags says when the instruction has each flag. One that is left out, it has not.
	Flags     map[ir.Flags]*term.Term
	Predicate *term.Term
	Indices   []int
	// Align is the alignment of an access or an alloca, or the least that it may be.
	// If it may be more, AlignMask has the bits of the address that must be zero.
	Align     int64
	AlignMask *term.Term
}

// AllFlags lists the flags that have a meaning, in the order in which they are written.
var AllFlags = []ir.Flags{
	ir.InBounds, ir.NUSW, ir.NUW, ir.NSW, ir.Exact, ir.Disjoint, ir.NonNeg, ir.SameSign,
	ir.Reassoc, ir.NoNaNs, ir.NoInfs, ir.NoSignedZeros, ir.AllowReciprocal, ir.AllowContract, ir.ApproxFunc,
}

// instruction describes an instruction or a constant expression of the module.
func (m *Machine) instruction(v *ir.Value) *Instruction {
	in := &Instruction{Op: v.ExprOp(), Type: v.Type, Elem: v.Elem, Predicate: m.Predicate(v.Pred)}
	if v.Flags != 0 {
		in.Flags = map[ir.Flags]*term.Term{}
	}
	for _, flag := range AllFlags {
		if v.Flags.Has(flag) {
			in.Flags[flag] = m.True
		}
	}
	switch v.Op {
	case ir.OpExtractValue, ir.OpInsertValue:
		in.Indices = v.Indices()
	case ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		in.Align = v.Align()
	case ir.OpCall, ir.OpInvoke:
		in.Op, in.Intrinsic = ir.OpCall, strings.TrimPrefix(v.IntrinsicName(), "llvm.")
	}
	return in
}

// name is the key of the tables of operations.
func (in *Instruction) name() string {
	if in.Op == ir.OpCall {
		return "@" + in.Intrinsic
	}
	return in.Op.String()
}

// An operation is an instruction at work on one lane.
type operation struct {
	*Machine
	*Instruction
	in      []Lane
	x, y, z *term.Term // the bits of the operands
	// from is the scalar type of the first operand, and to is the result's.
	from, to *ir.Type
	width    int // of the result
	lane     int
	// Lane is the result. It starts out poison if any operand is.
	Lane
	overflow *term.Term // the second field of a {T, i1}
}

func (o *operation) poisonIf(condition *term.Term) { o.Lane.Poison = o.Or(o.Lane.Poison, condition) }

func (o *operation) has(flag ir.Flags) *term.Term {
	if has := o.Flags[flag]; has != nil {
		return has
	}
	return o.False
}

// promise makes the result poison if the instruction has the flag and breaks its promise.
func (o *operation) promise(flag ir.Flags, broken func() *term.Term) {
	if has := o.has(flag); !has.IsFalse() {
		o.poisonIf(o.And(has, broken()))
	}
}

// laneWise has the operations that work lane by lane, and whole has the others.
var (
	laneWise map[string]func(*operation)
	whole    map[string]func(*Machine, *Instruction, []*Value) *Value
)

func init() {
	laneWise = integerOperations()
	maps.Copy(laneWise, floatOperations())
	maps.Copy(laneWise, pointerOperations())
	whole = vectorOperations()
	maps.Copy(whole, memoryOperations())
}

// Knows reports whether Execute can execute the instruction.
func Knows(in *Instruction) bool { return laneWise[in.name()] != nil || whole[in.name()] != nil }

// IsLaneWise reports whether each lane of the result depends on that lane of the operands alone.
func IsLaneWise(in *Instruction) bool {
	return laneWise[in.name()] != nil || in.Op == ir.OpSelect || in.Op == ir.OpFreeze || in.Op == ir.OpGEP
}

// Execute returns the result of an instruction. Each operand must come from Use.
func (m *Machine) Execute(in *Instruction, operands []*Value) *Value {
	m.checkSize()
	for _, flag := range []ir.Flags{ir.Reassoc, ir.AllowReciprocal, ir.AllowContract, ir.ApproxFunc} {
		if has := in.Flags[flag]; has != nil {
			m.licences = append(m.licences, licence{flag, has})
		}
	}
	if apply := whole[in.name()]; apply != nil {
		return apply(m, in, operands)
	}
	apply := laneWise[in.name()]
	if apply == nil {
		notCovered("%s", strings.Replace(in.name(), "@", "@llvm.", 1))
	}
	return m.eachLane(in, operands, apply)
}

func (m *Machine) eachLane(in *Instruction, operands []*Value, apply func(*operation)) *Value {
	result, t := &Value{Type: in.Type}, in.Type
	if t.Kind == ir.StructKind {
		t = t.Fields[0]
	}
	var overflows []Lane
	for i := range LaneTypes(t) {
		lanes := make([]Lane, len(operands))
		for j, v := range operands {
			lanes[j] = v.Lanes[i%len(v.Lanes)]
		}
		o := m.operate(in, operands[0].Type.Scalar(), t.Scalar(), lanes...)
		o.lane = i
		apply(o)
		if result.Lanes = append(result.Lanes, o.Lane); o.overflow != nil {
			overflows = append(overflows, Lane{Bits: m.FromBool(o.overflow), Poison: o.Lane.Poison})
		}
	}
	result.Lanes = append(result.Lanes, overflows...)
	return result
}

func (m *Machine) operate(in *Instruction, from, to *ir.Type, lanes ...Lane) *operation {
	o := &operation{Machine: m, Instruction: in, in: lanes, from: from, to: to, width: m.Width(to), Lane: Lane{Poison: m.False}}
	for i, l := range lanes {
		if o.poisonIf(l.Poison); i < 3 {
			*[]**term.Term{&o.x, &o.y, &o.z}[i] = l.Bits
		}
	}
	return o
}
