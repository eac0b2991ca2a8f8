package forms

// This file leaves out the instructions that change only bits which no one needs.

import (
	"math/bits"

	known "github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/ir"
)

type demand struct {
	site
	analysis *known.Analysis
	depth    int
	shared   bool // something on the way from the root has other uses, so nothing may be made anew
}

// Demanded returns a simpler form that agrees with v in the bits of the mask, or nil.
func Demanded(a *known.Analysis, v, root *ir.Value, mask uint64) *Form {
	return demand{site: site{root}, analysis: a}.of(v, mask)
}

func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

// upToHighest returns the bits from which a carry may reach the mask.
func upToHighest(mask uint64) uint64 { return lowBits(bits.Len64(mask)) }

func (d demand) facts(v *ir.Value) known.Facts { return d.analysis.At(v, d.root) }

func (d demand) of(v *ir.Value, mask uint64) *Form {
	width := widthOf(v)
	if !v.Op.IsInstruction() || width > known.MaxWidth || d.depth == maxDepth {
		return nil
	}
	all := lowBits(width)
	if mask &= all; mask == all && d.depth > 0 { // its own rules have seen to it
		return nil
	}
	if f := d.facts(v); mask&^(f.Zero|f.One) == 0 {
		return existing(ir.ConstInt(v.Type, ir.NewUint(width, f.One)))
	}
	d.depth++
	d.shared = d.shared || !d.owns(v)
	switch v.Op {
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return d.logic(v, v.Op, mask)
	case ir.OpAdd, ir.OpSub:
		return d.sum(v, mask)
	case ir.OpMul:
		low, b := upToHighest(mask), d.facts(v.Operand(1))
		if b.One&1 != 0 && low&^b.Zero == 1 || mask == 1 && v.Operand(0) == v.Operand(1) {
			return d.instead(v.Operand(0), mask)
		}
		return d.operands(v, low>>bits.TrailingZeros64(^b.Zero), low)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return d.shift(v, mask)
	case ir.OpTrunc:
		return d.operands(v, mask)
	case ir.OpZExt, ir.OpSExt:
		narrow := v.Operand(0)
		if mask>>widthOf(narrow) == 0 && narrow.Op == ir.OpTrunc && narrow.Operand(0).Type == v.Type {
			return d.instead(narrow.Operand(0), mask)
		}
		if v.Op == ir.OpSExt && mask>>widthOf(narrow) != 0 {
			mask |= 1 << (widthOf(narrow) - 1)
		}
		return d.operands(v, mask)
	case ir.OpSRem:
		if n, ok := v.Operand(1).Int(); ok && bits.Len64(mask) <= n.TrailingZeros() {
			return d.instead(v.Operand(0), mask)
		}
	case ir.OpSelect:
		if !d.shared {
			return changed(v, nil, d.of(v.Operand(1), mask), d.of(v.Operand(2), mask))
		}
	case ir.OpCall:
		return d.call(v, mask)
	}
	return nil
}

// instead gives v, which agrees in the mask with an instruction that uses it.
func (d demand) instead(v *ir.Value, mask uint64) *Form {
	if v.Op.IsInstruction() && v.NumUses() > 1 { // it stays, and the root may turn out to equal it
		return existing(v)
	}
	if f := d.of(v, mask); f != nil {
		return f
	}
	return existing(v)
}

// operands simplifies the first operands of v, each for its own mask.
func (d demand) operands(v *ir.Value, masks ...uint64) *Form {
	if d.shared {
		return nil
	}
	var forms [3]*Form
	for i, mask := range masks {
		forms[i] = d.of(v.Operand(i), mask)
	}
	return changed(v, forms[0], forms[1], forms[2])
}

func changed(v *ir.Value, a, b, c *Form) *Form {
	if a == nil && b == nil && c == nil {
		return nil
	}
	return copyOf(v, a, b, c)
}

func (d demand) logic(v *ir.Value, op ir.Op, mask uint64) *Form {
	a, b := d.facts(v.Operand(0)), d.facts(v.Operand(1))
	// Where an operand decides, the other does not matter. Where it is neutral, only the other does.
	aDecides, bDecides, aNeutral, bNeutral := uint64(0), uint64(0), a.Zero, b.Zero
	if op == ir.OpAnd {
		aDecides, bDecides, aNeutral, bNeutral = a.Zero, b.Zero, a.One, b.One
	} else if op == ir.OpOr {
		aDecides, bDecides = a.One, b.One
	}
	switch {
	case mask&^(aDecides|bNeutral) == 0:
		return d.instead(v.Operand(0), mask)
	case mask&^(bDecides|aNeutral) == 0:
		return d.instead(v.Operand(1), mask)
	case d.shared:
		return nil
	}
	if first := d.of(v.Operand(0), mask&^bDecides); first != nil { // it may no longer decide
		return changed(v, first, d.of(v.Operand(1), mask), nil)
	}
	return changed(v, nil, d.of(v.Operand(1), mask&^aDecides), nil)
}

func (d demand) sum(v *ir.Value, mask uint64) *Form {
	low, a, b := upToHighest(mask), d.facts(v.Operand(0)), d.facts(v.Operand(1))
	// A term is not seen if it has no bit in the mask, and causes no carry or borrow.
	unseen := func(term known.Facts, room uint64) bool { return low&^term.Zero&(mask|^room) == 0 }
	switch {
	case v.Op == ir.OpSub && unseen(b, a.One), v.Op == ir.OpAdd && unseen(b, a.Zero):
		return d.instead(v.Operand(0), mask)
	case v.Op == ir.OpAdd && unseen(a, b.Zero),
		v.Op == ir.OpSub && mask&(mask-1) == 0 && low&^a.Zero == 0 && low>>1&^b.Zero == 0:
		return d.instead(v.Operand(1), mask)
	}
	// No carry starts below the lowest bit that the second operand may have.
	quiet := lowBits(bits.TrailingZeros64(^b.Zero)) &^ mask
	return d.operands(v, low&^quiet, low)
}

func (d demand) shift(v *ir.Value, mask uint64) *Form {
	width, x, amount := widthOf(v), v.Operand(0), d.facts(v.Operand(1))
	if amount.UMin >= uint64(width) {
		return nil
	}
	least, most := int(amount.UMin), int(min(amount.UMax, uint64(width-1)))
	if v.Op == ir.OpAShr {
		if f := d.facts(x); bits.TrailingZeros64(mask) >= width-f.SignBits() {
			return d.instead(x, mask)
		}
	}
	if least == most && (x.Op == ir.OpShl || x.Op == ir.OpLShr || x.Op == ir.OpAShr) && ir.Same(x.Operand(1), v.Operand(1)) {
		if v.Op != ir.OpShl && x.Op == ir.OpShl && bits.Len64(mask) <= width-least ||
			v.Op == ir.OpShl && x.Op != ir.OpShl && bits.TrailingZeros64(mask) >= least {
			return d.instead(x.Operand(0), mask)
		}
	}
	var source uint64
	for n := least; n <= most; n++ {
		if v.Op == ir.OpShl {
			source |= mask >> n
		} else {
			source |= mask << n
		}
	}
	if v.Op == ir.OpAShr && bits.Len64(mask) > width-most {
		source |= 1 << (width - 1)
	}
	return d.operands(v, source)
}

func (d demand) call(v *ir.Value, mask uint64) *Form {
	width := widthOf(v)
	switch name := intrinsicName(v); name {
	case "llvm.bswap":
		return d.operands(v, bits.ReverseBytes64(mask)>>(64-width))
	case "llvm.bitreverse":
		return d.operands(v, bits.Reverse64(mask)>>(64-width))
	case "llvm.abs":
		if mask == 1 {
			return d.instead(v.Operand(0), mask)
		}
	case "llvm.umax", "llvm.umin":
		b := d.facts(v.Operand(1))
		neutral := b.Zero
		if name == "llvm.umin" {
			neutral = b.One
		}
		if lowBits(width)&^lowBits(bits.TrailingZeros64(mask))&^neutral == 0 {
			return d.instead(v.Operand(0), mask)
		}
	case "llvm.fshl", "llvm.fshr":
		all, amount := lowBits(width), lowBits(width)
		if n, ok := v.Operand(2).IntBelow(int64(width)); ok && n > 0 && name == "llvm.fshl" && !d.shared {
			switch high, low := mask>>n, mask<<(width-int(n))&all; {
			case low == 0:
				return d.binary(ir.OpShl, d.instead(v.Operand(0), high), existing(v.Operand(2)))
			case high == 0:
				return d.binary(ir.OpLShr, d.instead(v.Operand(1), low), number(v.Type, int64(width)-n))
			case v.Operand(0) != v.Operand(1):
				return d.operands(v, high, low)
			}
		}
		if width&(width-1) == 0 {
			amount = uint64(width - 1)
		}
		return d.operands(v, all, all, amount)
	}
	return nil
}
