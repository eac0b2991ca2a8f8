package alias

// This file writes a pointer as a base, a constant offset and scaled variable indices.

import (
	"math/bits"

	"github.com/rewrite/rewrite/ir"
)

const (
	// maxTerms bounds the variable indices of one address.
	maxTerms = 4
	// maxSteps bounds how many GEPs and casts, or operations on one index, are looked through.
	maxSteps = 12
)

// An Address is Base + Offset + the sum of its terms, modulo the index width. For example,
// "getelementptr [2 x i32], ptr %p, i64 %i, i64 1" is %p + 4 + 8*%i, with one term.
type Address struct {
	Base   *ir.Value
	Offset int64

	terms    [maxTerms]term
	numTerms uint8
	spare    uint8 // 64 less the index width
	wraps    bool  // the sum may not be exact
}

// A term is scale times an index that is extended to the index width.
type term struct {
	index       *ir.Value
	scale       int64
	unsigned    bool // zero-extended
	nonNegative bool
}

// Decompose looks through the GEPs, casts and global aliases that make up ptr.
func Decompose(layout *ir.Layout, ptr *ir.Value) Address {
	a := Address{Base: ptr}
	if !ptr.Type.IsPointer() {
		return a
	}
	if width := layout.IndexBits(ptr.Type); width <= 64 {
		a.spare = uint8(64 - width)
		a.descend(layout)
	}
	return a
}

func (a *Address) descend(layout *ir.Layout) {
	for range maxSteps {
		if a.Base.ExprOp() == ir.OpGEP {
			before := *a
			if !a.addGEP(layout, a.Base) {
				*a = before
				break
			}
			a.Base = a.Base.Operand(0)
		} else if same := samePointer(a.Base); same != nil {
			a.Base = same
		} else {
			break
		}
	}
	a.normalize()
}

// normalize cuts the offset to the index width. If that changes it or a scale, the sum is no longer exact.
func (a *Address) normalize() {
	a.wraps = a.wraps || a.wrap(a.Offset) != a.Offset
	for _, t := range a.variables() {
		a.wraps = a.wraps || a.wrap(t.scale) != t.scale
	}
	a.Offset = a.wrap(a.Offset)
}

// samePointer returns the pointer that v is another name for, or nil.
func samePointer(v *ir.Value) *ir.Value {
	switch v.ExprOp() {
	case ir.OpBitCast:
		if v.Operand(0).Type == v.Type {
			return v.Operand(0)
		}
	case ir.OpGlobal:
		if g := v.Global(); g.Kind == ir.GlobalAlias && !g.Interposable() {
			return g.Aliasee()
		}
	}
	return nil
}

func (a *Address) wrap(n int64) int64 { return n << a.spare >> a.spare }

func (a *Address) addGEP(layout *ir.Layout, gep *ir.Value) bool {
	a.wraps = a.wraps || !gep.Flags.Has(ir.InBounds)
	t := gep.Elem
	for i := 1; i < gep.NumOperands(); i++ {
		index := gep.Operand(i)
		n, constant := intConstant(index, false)
		if i > 1 && t.Kind == ir.StructKind {
			if !layout.HasFixedSize(t) || !constant {
				return false
			}
			a.Offset += layout.FieldOffset(t, int(n))
			t = t.Fields[n]
			continue
		}
		if i > 1 {
			if t.IsVector() {
				return false // lanes need not lie at their type's stride
			}
			t = t.Elem
		}
		if constant && n == 0 {
			continue
		}
		if !layout.HasFixedSize(t) {
			return false
		}
		stride := layout.AllocSize(t)
		if constant {
			a.Offset += n * stride
		} else if !a.addIndex(term{index: index, scale: stride, nonNegative: gep.Flags.Has(ir.InBounds | ir.NUW)}) {
			return false
		}
	}
	return true
}

// intConstant returns the value of a scalar integer constant of at most 64 bits.
func intConstant(v *ir.Value, unsigned bool) (int64, bool) {
	if v.Op != ir.OpConstInt || !v.Type.IsInt() || v.Type.Bits > 64 {
		return 0, false
	}
	n, _ := v.Int()
	if unsigned {
		word, _ := n.Uint64()
		return int64(word), true
	}
	return n.Int64()
}

// addIndex adds t, moving the constants in its index to the scale and the offset.
func (a *Address) addIndex(t term) bool {
	if t.index.Type.Bits > 64-int(a.spare) {
		return false
	}
	for range maxSteps {
		if !a.simplify(&t) {
			break
		}
	}
	if n, constant := intConstant(t.index, t.unsigned); constant {
		a.Offset += n * t.scale
		return true
	}
	t.nonNegative = t.nonNegative || t.unsigned || countsUp(t.index)
	return a.addTerm(t)
}

// countsUp reports whether v is a counter that starts at 0 or above, and rises without wrapping.
func countsUp(v *ir.Value) bool {
	if v.Op != ir.OpPhi || v.NumOperands() != 2 {
		return false
	}
	for i := range 2 {
		in := v.Operand(i)
		if in.Op == ir.OpAdd && in.Flags.Has(ir.NSW) && in.Operand(0) == v {
			in = in.Operand(1)
		}
		if n, constant := intConstant(in, false); !constant || n < 0 {
			return false
		}
	}
	return true
}

// simplify looks through one operation of t's index, if the extension distributes over it.
func (a *Address) simplify(t *term) bool {
	v := t.index
	switch v.Op {
	case ir.OpZExt:
		t.index, t.unsigned = v.Operand(0), !v.Flags.Has(ir.NonNeg)
		t.nonNegative = true
		return true
	case ir.OpSExt:
		if !t.unsigned {
			t.index = v.Operand(0)
		}
		return !t.unsigned
	case ir.OpAdd, ir.OpSub, ir.OpOr, ir.OpMul, ir.OpShl:
	default:
		return false
	}
	n, constant := intConstant(v.Operand(1), t.unsigned)
	exact := v.Flags.Has(ir.Disjoint) || t.unsigned && v.Flags.Has(ir.NUW) || !t.unsigned && v.Flags.Has(ir.NSW)
	extended := v.Type.Bits < 64-int(a.spare)
	if !constant || !exact && (extended || v.Op == ir.OpOr) || v.Op == ir.OpShl && uint64(n) >= uint64(v.Type.Bits) {
		return false
	}
	const modest = 1 << 24 // products of numbers below this cannot overflow
	a.wraps = a.wraps || !exact || magnitude(n) >= modest || magnitude(t.scale) >= modest || v.Op == ir.OpShl && n >= 24
	switch v.Op {
	case ir.OpSub:
		a.Offset -= n * t.scale
	case ir.OpMul:
		t.scale *= n
	case ir.OpShl:
		t.scale <<= n
	default:
		a.Offset += n * t.scale
	}
	t.index, t.nonNegative = v.Operand(0), false
	return true
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func (a *Address) variables() []term { return a.terms[:a.numTerms] }

func (a *Address) find(t term) *term {
	for i := range a.variables() {
		if known := &a.terms[i]; known.index == t.index && known.unsigned == t.unsigned {
			return known
		}
	}
	return nil
}

func (a *Address) addTerm(t term) bool {
	if t.index.Op == ir.OpUndef {
		return false // each use of undef may be another number
	}
	if known := a.find(t); known != nil {
		known.scale += t.scale
		return true
	}
	if a.numTerms == maxTerms {
		return false
	}
	a.terms[a.numTerms] = t
	a.numTerms++
	return true
}

// sameBase reports whether a and b differ by a constant.
func (a *Address) sameBase(b *Address) bool {
	if a.numTerms != b.numTerms || !ir.Same(a.Base, b.Base) {
		return false
	}
	for _, t := range a.variables() {
		if other := b.find(t); other == nil || other.scale != t.scale {
			return false
		}
	}
	return true
}

// Distance returns b - a in bytes, if that is a constant.
func (a *Address) Distance(b *Address) (int64, bool) {
	return a.wrap(b.Offset - a.Offset), a.sameBase(b)
}

// Equal reports whether a and b are one address.
func (a *Address) Equal(b *Address) bool { return a.Offset == b.Offset && a.sameBase(b) }

// Hash is equal for addresses that differ by a constant, and the same in every run.
func (a *Address) Hash() uint64 {
	h := HashValue(a.Base)
	for _, t := range a.variables() {
		h += bits.RotateLeft64(HashValue(t.index), 17) * uint64(t.scale|1)
	}
	return h
}

// HashValue is equal for values that are ir.Same, and the same in every run.
func HashValue(v *ir.Value) uint64 {
	h := uint64(v.Op) << 56
	switch v.Op {
	case ir.OpConstInt:
		n, _ := v.Int()
		word, _ := n.Uint64()
		h ^= word
	case ir.OpConstFloat:
		n, _ := v.FloatBits()
		word, _ := n.Uint64()
		h ^= word
	case ir.OpGlobal:
		// Mangled names are long, and differ most at their ends.
		h += uint64(len(v.Name))
		for _, c := range []byte(v.Name[max(0, len(v.Name)-24):]) {
			h = h*131 + uint64(c)
		}
	case ir.OpConstExpr:
		for i := range v.NumOperands() {
			if operand := v.Operand(i); operand.Op != ir.OpConstExpr {
				h = h*131 + HashValue(operand)
			}
		}
	default:
		h += uint64(v.ID)
	}
	h *= 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// Translate returns a as it is spelled at the end of pred, in place of the start of
// block: the block's phis give way to their incoming values.
func (a *Address) Translate(layout *ir.Layout, block, pred *ir.Block) Address {
	incoming := func(v *ir.Value) *ir.Value {
		if v.Op == ir.OpPhi && v.Block == block && v.NumOperands() <= maxSteps {
			return v.IncomingFor(pred)
		}
		return v
	}
	result := Address{Base: incoming(a.Base), Offset: a.Offset, spare: a.spare, wraps: a.wraps}
	for _, t := range a.variables() {
		if t.index = incoming(t.index); !result.addIndex(t) {
			return Address{Base: ir.Undef(a.Base.Type)}
		}
	}
	if result.Base != a.Base && layout.IndexBits(a.Base.Type) <= 64 {
		result.descend(layout)
	}
	result.normalize()
	return result
}

// disjoint reports whether two locations on one base cannot share a byte.
func (o Oracle) disjoint(a, b *Location) bool {
	if a.Size == anywhere || b.Size == anywhere {
		return false
	}
	// b - a is distance plus the terms that do not cancel.
	distance := a.wrap(b.Offset - a.Offset)
	exact := !a.wraps && !b.wraps && distance == b.Offset-a.Offset
	var stride uint64
	atLeast, atMost := exact, exact
	remain := func(scale int64, nonNegative bool) {
		if scale = a.wrap(scale); scale != 0 {
			stride = gcd(stride, magnitude(scale))
			atLeast = atLeast && nonNegative && scale > 0
			atMost = atMost && nonNegative && scale < 0
		}
	}
	for _, t := range b.variables() {
		if other := a.find(t); other != nil && !o.varies(t.index) {
			t.scale -= other.scale
		}
		remain(t.scale, t.nonNegative)
	}
	for _, t := range a.variables() {
		if b.find(t) == nil || o.varies(t.index) {
			remain(-t.scale, t.nonNegative)
		}
	}
	if (stride == 0 || atLeast) && distance >= a.Size || (stride == 0 || atMost) && -distance >= b.Size {
		return true
	}
	if !exact {
		stride &= -stride // only a power of two survives wrapping
	}
	if int64(stride) <= 0 {
		return false
	}
	phase := distance % int64(stride)
	if phase < 0 {
		phase += int64(stride)
	}
	return phase >= a.Size && int64(stride)-phase >= b.Size
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
