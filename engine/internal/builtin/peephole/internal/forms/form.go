// Package forms finds other ways to compute a tree of integer instructions, and counts what each
// would save. For example, the complement of
//
//	%a = xor i8 %x, -1
//	%r = call i8 @llvm.smax.i8(i8 %a, i8 5)
//
// has the form smin(%x, -6), which adds one instruction and frees two.
//
// A form is poison only where its value is, and reads what may be undef no more often.
// Its new instructions have no poison flags. Nothing changes until [Form.Build] is called.
package forms

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// These bounds only limit the search, so that a question takes constant time.
const (
	maxDepth  = 5  // levels of operands
	maxLeaves = 5  // distinct inputs of a tree of logic
	maxTerms  = 8  // distinct terms of a sum
	maxNodes  = 16 // instructions in a tree of logic or a sum
	maxShared = 3  // instructions on the way that have other uses
	maxRouted = 32 // instructions through which bits are followed
	maxSteps  = 5  // instructions that move the bits anew
	maxLanes  = 64 // lanes of a constant vector
)

// A Form is a value that exists, or an instruction on other forms that does not exist yet.
type Form struct {
	value     *ir.Value // if it exists
	op        ir.Op
	pred      ir.Pred
	flags     ir.Flags // of a comparison
	intrinsic string
	typ       *ir.Type
	like      *ir.Value // the instruction that it copies, if any
	operands  []*Form
}

// Type returns the type of what f computes.
func (f *Form) Type() *ir.Type { return f.typ }

func existing(v *ir.Value) *Form { return &Form{value: v, typ: v.Type} }

func number(t *ir.Type, n int64) *Form { return existing(ir.ConstInt64(t, n)) }

func (f *Form) isLiteral() bool { return f.value != nil && isLiteral(f.value) }
func (f *Form) isZero() bool    { return f.value != nil && f.value.IsZero() }

// isLiteral reports whether v is an integer, or a vector of integers and poison.
func isLiteral(v *ir.Value) bool {
	if v.Op != ir.OpAggregate || v.NumOperands() > maxLanes {
		_, ok := v.Int()
		return ok
	}
	for i := range v.NumOperands() {
		if op := v.Operand(i).Op; op != ir.OpConstInt && op != ir.OpPoison {
			return false
		}
	}
	return true
}

func isAllOnes(v *ir.Value) bool {
	n, ok := v.Int()
	return ok && n.IsAllOnes()
}

func widthOf(v *ir.Value) int { return v.Type.Scalar().Bits }

// A site is the instruction before which a form would be built. Only instructions of its block are
// made anew, so that none moves into a loop.
type site struct{ root *ir.Value }

func (s site) holds(v *ir.Value) bool { return v.Op.IsInstruction() && v.Block == s.root.Block }

// owns reports whether v goes when its user does.
func (s site) owns(v *ir.Value) bool { return v == s.root || s.holds(v) && v.NumUses() == 1 }

func (s site) folded(op ir.Op, t *ir.Type, operands ...*ir.Value) *Form {
	if v := s.root.Func().FoldOperation(op, t, operands...); v != nil {
		return existing(v)
	}
	return nil
}

func (s site) binary(op ir.Op, a, b *Form) *Form {
	if a.isLiteral() && b.isLiteral() {
		if f := s.folded(op, a.typ, a.value, b.value); f != nil {
			return f
		}
	}
	if a.isLiteral() && op.IsCommutative() {
		a, b = b, a
	}
	if b.isZero() && (op == ir.OpAdd || op == ir.OpSub || op == ir.OpOr || op == ir.OpXor) {
		return a
	}
	return &Form{op: op, typ: a.typ, operands: []*Form{a, b}}
}

func (s site) not(a *Form) *Form    { return s.binary(ir.OpXor, a, number(a.typ, -1)) }
func (s site) negate(a *Form) *Form { return s.binary(ir.OpSub, number(a.typ, 0), a) }

// resize extends a by the cast op, or truncates it, to type t.
func (s site) resize(op ir.Op, a *Form, t *ir.Type) *Form {
	if a.typ == t {
		return a
	}
	if a.typ.Scalar().Bits > t.Scalar().Bits {
		op = ir.OpTrunc
	}
	if a.isLiteral() {
		if f := s.folded(op, t, a.value); f != nil {
			return f
		}
	}
	return &Form{op: op, typ: t, operands: []*Form{a}}
}

func call(intrinsic string, operands ...*Form) *Form {
	return &Form{op: ir.OpCall, intrinsic: intrinsic, typ: operands[0].typ, operands: operands}
}

// copyOf is v with other first operands, of the same types. A nil one stays as it is.
func copyOf(v *ir.Value, operands ...*Form) *Form {
	f := &Form{op: v.Op, pred: v.Pred, typ: v.Type, like: v, operands: make([]*Form, v.NumOperands())}
	copy(f.operands, operands)
	for i, operand := range f.operands {
		if operand == nil {
			f.operands[i] = existing(v.Operand(i))
		}
	}
	return f
}

// Build makes the instructions of f, and returns its value.
func (f *Form) Build(b ir.Builder) *ir.Value {
	if f.value != nil {
		return f.value
	}
	operands := make([]*ir.Value, len(f.operands))
	for i, operand := range f.operands {
		if i > 0 && operand == f.operands[0] {
			operands[i] = operands[0]
		} else {
			operands[i] = operand.Build(b)
		}
	}
	switch {
	case f.op == ir.OpICmp || f.op == ir.OpFCmp:
		return b.Compare(f.op, f.pred, f.flags, operands[0], operands[1])
	case f.op.IsBinary():
		return b.Binary(f.op, 0, operands[0], operands[1])
	case f.op.IsCast():
		return b.Cast(f.op, 0, operands[0], f.typ)
	case f.op == ir.OpCall:
		if f.intrinsic == "" {
			return b.Call(f.like.Callee(), operands[:f.like.NumArgs()]...)
		}
		name, signature, _ := ir.LookupIntrinsic(f.intrinsic).Instance([]*ir.Type{f.typ})
		return b.Call(b.Before.Func().Declare(name, signature), operands...)
	}
	v := b.Insert(b.Before.Func().NewInstruction(f.op, f.typ, operands...))
	if f.op == ir.OpSelect && f.like != nil {
		for _, kind := range []string{"prof", "unpredictable"} {
			if md := f.like.Metadata(kind); !md.IsNone() {
				v.SetMetadata(kind, md)
			}
		}
	}
	return v
}

// Saving returns how many fewer instructions there are once f stands for one use of v or, if v is
// the root, for all.
func (f *Form) Saving(v, root *ir.Value) int {
	var t tally
	added := t.read(f)
	if v == root {
		return t.remove(v) - added
	}
	return t.release(v) - added
}

// A tally follows the uses that instructions gain and lose.
type tally struct{ kept, released []*ir.Value }

// read notes what f needs, and returns how many instructions it adds.
func (t *tally) read(f *Form) int {
	if f.value != nil {
		t.kept = append(t.kept, f.value)
		return 0
	}
	added := 1
	for i, operand := range f.operands {
		if i == 0 || operand != f.operands[0] {
			added += t.read(operand)
		}
	}
	return added
}

// release takes one use from v, and returns how many instructions go with it.
func (t *tally) release(v *ir.Value) int {
	if !v.Op.IsInstruction() || v.Op == ir.OpPhi || len(t.released) > 2*maxRouted || slices.Contains(t.kept, v) {
		return 0
	}
	t.released = append(t.released, v)
	if count(t.released, v) != v.NumUses() || !v.Removable() {
		return 0
	}
	return t.remove(v)
}

func (t *tally) remove(v *ir.Value) int {
	removed := 1
	for i := range min(v.NumOperands(), 3) {
		removed += t.release(v.Operand(i))
	}
	return removed
}

func count(list []*ir.Value, v *ir.Value) (n int) {
	for _, element := range list {
		if element == v {
			n++
		}
	}
	return n
}
