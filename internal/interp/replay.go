package interp

// This file runs two functions on the inputs of a counterexample, as a second opinion on it.

import (
	"errors"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// A Scalar is one lane of an argument, or one byte of memory.
type Scalar struct {
	// Bits is a number or, if Object is not 0, the offset into Objects[Object-1].
	Bits   ir.Int
	Poison bool
	Object int
}

// An Object is memory that an argument points into.
type Object struct {
	// Address only gives the alignment.
	Address        uint64
	Bytes          []Scalar
	Dead, ReadOnly bool
}

// Inputs are all that a replay is given.
type Inputs struct {
	Args    [][]Scalar
	Objects []Object
}

// CanReplay reports whether the interpreter sees all that can matter in f: f has no
// attributes or metadata with a meaning, makes no choice, and keeps addresses to itself.
func CanReplay(f *ir.Function) bool {
	if f.Attrs().String() != "" || f.Global.ResultAttrs.String() != "" ||
		slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Attrs().String() != "" }) {
		return false
	}
	for v := range f.Instructions() {
		if len(v.Attachments()) > 0 || v.Op.IsCall() || v.IsVolatile() || v.Ordering != ir.NotAtomic || v.Op == ir.OpGEP && v.Flags&^(ir.InBounds|ir.NUSW) != 0 ||
			v.Flags.Has(ir.NUSW) && !v.Flags.Has(ir.InBounds) ||
			v.Flags&ir.FastMath != 0 || v.Op == ir.OpFreeze || v.Op == ir.OpAlloca || v.Op == ir.OpIntToPtr || v.Op == ir.OpLoad && v.Type.Scalar().IsPointer() {
			return false
		}
		for i := range v.NumOperands() {
			operand := v.Operand(i)
			isAddress := v.Op == ir.OpGEP || v.Op == ir.OpLoad || v.Op == ir.OpStore && i == 1 || v.Op == ir.OpPhi || v.Op == ir.OpSelect
			if operand.Type.Scalar().IsPointer() && !isAddress || operand.Op.IsConstant() && operand.Op != ir.OpConstInt && operand.Op != ir.OpPoison {
				return false
			}
		}
	}
	return true
}

// Refines reports whether after refines before on the inputs. An error says that the interpreter cannot tell.
func Refines(before, after *ir.Function, in Inputs) (bool, error) {
	want, err := replay(before, in)
	if errors.Is(err, ErrUndefined) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	got, err := replay(after, in)
	if errors.Is(err, ErrUndefined) {
		return false, nil
	}
	return got.refines(want), err
}

// replay returns the result, followed by the bytes of each object.
func replay(f *ir.Function, in Inputs) (outcome value, err error) {
	defer catch(&err)
	m := newMachine(f.Module, map[string]uint64{})
	var objects []*object
	convert := func(scalars []Scalar) (v value) {
		for _, s := range scalars {
			if s.Object > 0 {
				s.Bits = s.Bits.Add(ir.NewUint(s.Bits.Width(), objects[s.Object-1].start))
			}
			v = append(v, defined(s.Bits).poisonIf(s.Poison))
		}
		return v
	}
	for i, given := range in.Objects {
		o := m.allocate(uint64(i+1), int64(len(given.Bytes)), int64(given.Address%maxObject))
		o.bytes, o.dead, o.immutable = convert(given.Bytes), given.Dead, given.ReadOnly
		objects = append(objects, o)
	}
	var args []value
	for _, arg := range in.Args {
		args = append(args, convert(arg))
	}
	outcome = m.call(f, args)
	for _, o := range objects {
		outcome = append(outcome, o.bytes...)
	}
	return outcome, nil
}
