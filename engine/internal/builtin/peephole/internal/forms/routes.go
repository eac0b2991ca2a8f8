package forms

// This file follows the bits of one value through shifts, masks and casts.

import (
	"math/bits"

	known "github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

// A wire says what one bit is: 0 or 1, or 2i+2 for bit i of the source, or 2i+3 for its complement.
type wire uint8

func (w wire) isConstant() bool { return w < 2 }
func (w wire) bit() int         { return int(w>>1) - 1 }

// A wiring describes each bit of a value.
type wiring struct {
	source *ir.Value // nil for a constant
	width  int
	wires  [64]wire
}

func straight(source *ir.Value) wiring {
	w := wiring{source: source, width: widthOf(source)}
	copy(w.wires[:w.width], inOrder[:])
	return w
}

var inOrder = func() (wires [64]wire) {
	for i := range wires {
		wires[i] = wire(2*i + 2)
	}
	return wires
}()

func fixed(width int, n uint64) wiring {
	w := wiring{width: width}
	for i := range width {
		w.wires[i] = wire(n >> i & 1)
	}
	return w
}

// A step moves bits: a shift, a cast to n bits, or a reversal or rotation.
type step struct {
	op        ir.Op
	intrinsic string
	n         int
}

func (w wiring) after(s step) wiring {
	old, width := w.wires[:w.width], w.width
	next := wiring{source: w.source, width: width}
	fill := func(from int) {
		for i := from; i < next.width; i++ {
			next.wires[i] = old[width-1]
		}
	}
	switch {
	case s.op == ir.OpShl:
		copy(next.wires[s.n:width], old)
	case s.op == ir.OpLShr:
		copy(next.wires[:], old[s.n:])
	case s.op == ir.OpAShr:
		fill(copy(next.wires[:], old[s.n:]))
	case s.op.IsCast():
		next.width = s.n
		if copy(next.wires[:s.n], old); s.op == ir.OpSExt {
			fill(width)
		}
	case s.intrinsic == "llvm.fshl":
		copy(next.wires[s.n:width], old)
		copy(next.wires[:], old[width-s.n:])
	case s.intrinsic == "llvm.bswap":
		for i := 0; i < width; i += 8 {
			copy(next.wires[i:i+8], old[width-8-i:])
		}
	default:
		for i := range width {
			next.wires[i] = old[width-1-i]
		}
	}
	return next
}

// used returns the set of the source's bits on which w depends.
func (w *wiring) used() (set uint64) {
	for _, b := range w.wires[:w.width] {
		if !b.isConstant() {
			set |= 1 << b.bit()
		}
	}
	return set
}

// when returns the number that w is if all the bits of the source are b.
func (w *wiring) when(b wire) (n uint64) {
	for i, x := range w.wires[:w.width] {
		if !x.isConstant() {
			x ^= b
		}
		n |= uint64(x&1) << i
	}
	return n
}

// choice is off or on, as the only bit that is used is clear or set.
func choice(source *ir.Value, used uint64, width int, off, on uint64) wiring {
	w := fixed(width, off)
	w.source = source
	for i := range width {
		if (off^on)>>i&1 != 0 {
			w.wires[i] += wire(2*bits.TrailingZeros64(used) + 2)
		}
	}
	return w
}

type tracer struct {
	site
	budget      int
	opensShared bool
	metShared   bool
	lane        int  // the lane that is followed, where constants differ by lane
	lanes       int  // how many such a constant has, once one is met
	poisoned    bool // a constant has poison in the lane, and so has the result
	reads       int  // how often a source was reached
	shared      []traced
}

// A traced is an instruction on the way that has other uses, so that a form could start from it for free.
type traced struct {
	value *ir.Value
	wiring
}

// number returns the lane of a constant.
func (t *tracer) number(v *ir.Value) (ir.Int, bool) {
	if v.Op != ir.OpAggregate || !isLiteral(v) {
		return v.Int()
	}
	t.lanes = v.NumOperands()
	n, ok := v.Operand(t.lane).Int()
	t.poisoned = t.poisoned || !ok
	return n, ok
}

// amount returns the lane of a constant, if that is less than the width.
func (t *tracer) amount(v *ir.Value) (int, bool) {
	n, ok := t.number(v)
	word, _ := n.Uint64()
	return int(word), ok && word < uint64(widthOf(v))
}

func isTraceable(v *ir.Value) bool { return v.Type.Scalar().IsInt() && widthOf(v) <= 64 }

func (t *tracer) trace(v *ir.Value) wiring {
	if n, ok := t.number(v); ok {
		word, _ := n.Uint64()
		return fixed(widthOf(v), word)
	}
	if t.budget > 0 && t.holds(v) && (t.opensShared || t.owns(v)) && v.NumOperands() > 0 && isTraceable(v.Operand(0)) {
		t.budget--
		reads := t.reads
		if w, ok := t.through(v); ok {
			if !t.owns(v) && len(t.shared) < maxShared && (t.reads == reads+1 || known.NotUndef(v)) {
				t.shared = append(t.shared, traced{v, w})
			}
			t.metShared = t.metShared || !t.owns(v)
			return w
		}
		t.reads = reads
	}
	t.reads++
	return straight(v)
}

func (t *tracer) through(v *ir.Value) (w wiring, ok bool) {
	x, width := v.Operand(0), widthOf(v)
	switch v.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpTrunc:
		return t.trace(x).after(step{op: v.Op, n: width}), true
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if n, ok := t.amount(v.Operand(1)); ok {
			return t.trace(x).after(step{op: v.Op, n: n}), true
		}
	case ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpAdd, ir.OpSub, ir.OpMul:
		if a := t.trace(x); a.source != x || v.Op != ir.OpAdd && v.Op != ir.OpSub && v.Op != ir.OpMul {
			return combined(v.Op, a, t.trace(v.Operand(1)))
		}
	case ir.OpICmp:
		if n, ok := t.number(v.Operand(1)); ok {
			return compared(v.Pred, t.trace(x), n)
		}
	case ir.OpSelect:
		on, isOn := v.Operand(1).Int()
		off, isOff := v.Operand(2).Int()
		if isOn && isOff && x.Type.IsVector() == v.Type.IsVector() && v.Metadata("prof").IsNone() {
			c, arms := t.trace(x), [2]uint64{}
			arms[0], _ = off.Uint64()
			arms[1], _ = on.Uint64()
			return choice(c.source, c.used(), width, arms[c.when(0)], arms[c.when(1)]), true
		}
	case ir.OpCall:
		switch name := intrinsicName(v); name {
		case "llvm.bswap", "llvm.bitreverse":
			return t.trace(x).after(step{intrinsic: name}), true
		case "llvm.fshl":
			if n, ok := t.amount(v.Operand(2)); ok && n > 0 {
				return combined(ir.OpOr, t.trace(x).after(step{op: ir.OpShl, n: n}),
					t.trace(v.Operand(1)).after(step{op: ir.OpLShr, n: width - n}))
			}
		}
	}
	return w, false
}

// combined gives a op b, unless some bit of it depends on two.
func combined(op ir.Op, a, b wiring) (_ wiring, ok bool) {
	aUsed, bUsed := a.used(), b.used()
	if aUsed == 0 {
		a.source = b.source
	} else if bUsed != 0 && a.source != b.source {
		return a, false
	}
	if used := aUsed | bUsed; used&(used-1) == 0 {
		return choice(a.source, used, a.width, computed(op, a.when(0), b.when(0)), computed(op, a.when(1), b.when(1))), true
	}
	if op == ir.OpMul {
		return a, false
	}
	if op == ir.OpAnd && bUsed == 0 { // A mask is the usual case.
		for i, keeps := range b.wires[:a.width] {
			a.wires[i] *= keeps
		}
		return a, true
	}
	var carry wire
	for i := range a.width {
		x, y := a.wires[i], b.wires[i]
		variable := max(x, y, carry) &^ 1
		var sums, carries [2]wire
		for set := range wire(2) {
			var in [3]uint64
			for j, w := range [3]wire{x, y, carry} {
				if in[j] = uint64(w & 1); !w.isConstant() {
					if w&^1 != variable {
						return a, false
					}
					in[j] ^= uint64(set)
				}
			}
			n := computed(op, computed(op, in[0], in[1]), in[2])
			if op == ir.OpAnd {
				n = in[0] & in[1]
			}
			sums[set], carries[set] = wire(n&1), wire(n>>1&1)
		}
		a.wires[i], carry = sums[0]+variable*(sums[0]^sums[1]), carries[0]+variable*(carries[0]^carries[1])
	}
	return a, true
}

func computed(op ir.Op, a, b uint64) uint64 {
	switch op {
	case ir.OpAnd:
		return a & b
	case ir.OpOr:
		return a | b
	case ir.OpXor:
		return a ^ b
	case ir.OpAdd:
		return a + b
	case ir.OpSub:
		return a - b
	}
	return a * b
}

// compared gives the comparison of a with n, if one bit decides it.
func compared(pred ir.Pred, a wiring, n ir.Int) (_ wiring, ok bool) {
	if below := pred == ir.PredSLT && n.IsZero(); below || pred == ir.PredSGT && n.IsAllOnes() {
		sign := a.after(step{op: ir.OpLShr, n: a.width - 1}).after(step{op: ir.OpTrunc, n: 1})
		if !below {
			sign.wires[0] ^= 1
		}
		return sign, true
	}
	used := a.used()
	holds := func(b wire) uint64 {
		if pred.Holds(ir.NewUint(a.width, a.when(b)), n) {
			return 1
		}
		return 0
	}
	return choice(a.source, used, 1, holds(0), holds(1)), used&(used-1) == 0
}
