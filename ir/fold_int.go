// This file folds integer instructions and intrinsics.

package ir

import "strings"

// Holds reports whether the integer comparison p is true of a and b.
func (p Pred) Holds(a, b Int) bool {
	switch p {
	case PredEQ:
		return a.Eq(b)
	case PredNE:
		return !a.Eq(b)
	case PredULT:
		return a.ULT(b)
	case PredULE:
		return a.ULE(b)
	case PredSLT:
		return a.SLT(b)
	case PredSLE:
		return a.SLE(b)
	case PredUGT, PredUGE, PredSGT, PredSGE:
		return p.Swapped().Holds(b, a)
	}
	return false
}

// integer folds one lane whose arguments are integer constants and whose result has type t.
func (c folder) integer(t *Type, args []*Value) *Value {
	var n [4]Int
	for i, arg := range args {
		n[i], _ = arg.Int()
	}
	op, flags, a, b := c.v.Op, c.v.Flags, n[0], n[1]
	var result Int
	var poison bool
	switch op {
	case OpCall:
		return foldIntIntrinsic(strings.TrimPrefix(c.intrinsic.Name, "llvm."), t, a, b, n[2])
	case OpICmp:
		if flags.Has(SameSign) && a.IsNegative() != b.IsNegative() {
			return Poison(t)
		}
		return ConstBool(c.v.Pred.Holds(a, b))
	case OpTrunc:
		result = a.Trunc(t.Bits)
		poison = flags.Has(NUW) && !result.ZExt(a.width).Eq(a) || flags.Has(NSW) && !result.SExt(a.width).Eq(a)
	case OpZExt:
		result, poison = a.ZExt(t.Bits), flags.Has(NonNeg) && a.IsNegative()
	case OpSExt:
		result = a.SExt(t.Bits)
	default:
		result, poison = foldBinary(op, flags, a, b)
	}
	return intOrPoison(t, result, poison)
}

func intOrPoison(t *Type, n Int, poison bool) *Value {
	if poison {
		return Poison(t)
	}
	return ConstInt(t, n)
}

// foldBinary returns the wrapped result, and whether it is poison or undefined behaviour instead.
func foldBinary(op Op, flags Flags, a, b Int) (result Int, poison bool) {
	nuw, nsw, exact := flags.Has(NUW), flags.Has(NSW), flags.Has(Exact)
	switch op {
	case OpAdd:
		return a.Add(b), nuw && a.UAddOverflows(b) || nsw && a.SAddOverflows(b)
	case OpSub:
		return a.Sub(b), nuw && a.USubOverflows(b) || nsw && a.SSubOverflows(b)
	case OpMul:
		return a.Mul(b), nuw && a.UMulOverflows(b) || nsw && a.SMulOverflows(b)
	case OpAnd:
		return a.And(b), false
	case OpOr:
		return a.Or(b), flags.Has(Disjoint) && !a.And(b).IsZero()
	case OpXor:
		return a.Xor(b), false
	case OpShl, OpLShr, OpAShr:
		n, ok := shiftAmount(b)
		switch {
		case !ok:
			return a, true
		case op == OpShl:
			return a.Shl(n), nuw && a.UShlOverflows(n) || nsw && a.SShlOverflows(n)
		case op == OpLShr:
			return a.LShr(n), exact && a.TrailingZeros() < n
		}
		return a.AShr(n), exact && a.TrailingZeros() < n
	}
	switch {
	case b.IsZero(), (op == OpSDiv || op == OpSRem) && a.SDivOverflows(b):
		return a, true
	case op == OpUDiv:
		return a.UDiv(b), exact && !a.URem(b).IsZero()
	case op == OpSDiv:
		return a.SDiv(b), exact && !a.SRem(b).IsZero()
	case op == OpURem:
		return a.URem(b), false
	}
	return a.SRem(b), false
}

func shiftAmount(count Int) (int, bool) {
	n, fits := count.Uint64()
	return int(n), fits && n < uint64(count.width)
}

// foldIntIntrinsic folds one lane of the intrinsic llvm.NAME, or returns nil.
func foldIntIntrinsic(name string, t *Type, a, b, c Int) *Value {
	count := func(n int, poison bool) *Value { return intOrPoison(t, NewInt(t.Bits, int64(n)), poison) }
	switch name {
	case "abs":
		return intOrPoison(t, a.Abs(), b.IsOne() && a.IsSignedMin())
	case "ctpop":
		return count(a.OnesCount(), false)
	case "ctlz":
		return count(a.LeadingZeros(), b.IsOne() && a.IsZero())
	case "cttz":
		return count(a.TrailingZeros(), b.IsOne() && a.IsZero())
	case "bswap":
		return ConstInt(t, a.ByteSwap())
	case "bitreverse":
		return ConstInt(t, a.BitReverse())
	case "smin", "smax", "umin", "umax":
		return ConstInt(t, combineLanes(name, a, b))
	case "scmp", "ucmp":
		if a.Eq(b) {
			return Zero(t)
		} else if name == "scmp" && a.SLT(b) || name == "ucmp" && a.ULT(b) {
			return count(-1, false)
		}
		return count(1, false)
	case "fshl", "fshr":
		amount, _ := c.URem(NewUint(c.width, uint64(c.width))).Uint64()
		n := int(amount)
		if name == "fshr" {
			n = a.width - n
		}
		return ConstInt(t, a.Shl(n).Or(b.LShr(a.width-n)))
	}
	if name[1:] == "mul.fix" || name[1:] == "mul.fix.sat" {
		return foldFixedProduct(name, t, a, b, c)
	}
	if stem, ok := strings.CutSuffix(name, ".with.overflow"); ok {
		result, overflow := foldChecked(stem, a, b)
		return Aggregate(t, []*Value{ConstInt(t.Fields[0], result), ConstBool(overflow)})
	}
	if stem, ok := strings.CutSuffix(name, ".sat"); ok && !strings.HasSuffix(stem, ".fix") {
		return foldSaturating(stem, t, a, b)
	}
	return nil
}

// foldFixedProduct rounds down, where either way is allowed.
func foldFixedProduct(name string, t *Type, a, b, scale Int) *Value {
	n, _ := scale.Uint64()
	extend, least, most := Int.ZExt, NewInt(a.width, 0), AllOnes(a.width)
	if name[0] == 's' {
		extend, least, most = Int.SExt, SignedMin(a.width), SignedMax(a.width)
	}
	wide := 2*a.width + 1
	product := extend(a, wide).Mul(extend(b, wide))
	if n > uint64(a.width) {
		return nil
	}
	switch product = product.AShr(int(n)); {
	case extend(product.Trunc(a.width), wide).Eq(product):
		return ConstInt(t, product.Trunc(a.width))
	case !strings.HasSuffix(name, ".sat"):
		return nil
	case product.IsNegative():
		return ConstInt(t, least)
	}
	return ConstInt(t, most)
}

// foldChecked computes an operation named like "sadd" or "umul", and whether it overflows.
func foldChecked(name string, a, b Int) (Int, bool) {
	op, _ := LookupOp(name[1:])
	if name[0] == 's' {
		return foldBinary(op, NSW, a, b)
	}
	return foldBinary(op, NUW, a, b)
}

func foldSaturating(name string, t *Type, a, b Int) *Value {
	if _, ok := shiftAmount(b); !ok && name[1:] == "shl" {
		return Poison(t)
	}
	result, overflow := foldChecked(name, a, b)
	switch {
	case !overflow:
	case name == "usub":
		return Zero(t)
	case name[0] == 'u':
		result = AllOnes(t.Bits)
	case a.IsNegative():
		result = SignedMin(t.Bits)
	default:
		result = SignedMax(t.Bits)
	}
	return ConstInt(t, result)
}

// combineLanes computes a minimum, a maximum or the binary instruction of that name.
func combineLanes(name string, a, b Int) Int {
	var first bool
	switch name {
	case "smin", "smax":
		first = a.SLT(b) == (name == "smin")
	case "umin", "umax":
		first = a.ULT(b) == (name == "umin")
	default:
		op, _ := LookupOp(name)
		b, _ = foldBinary(op, 0, a, b)
	}
	if first {
		return a
	}
	return b
}

// wholeIntrinsic folds the intrinsics that are not lane-wise.
func (c folder) wholeIntrinsic(args []*Value) *Value {
	x := args[0]
	switch c.intrinsic.Name {
	case "llvm.expect", "llvm.expect.with.probability":
		return x
	case "llvm.is.constant":
		if x.isManifest() {
			return ConstBool(true)
		}
	case "llvm.get.active.lane.mask":
		return activeLanes(c.v.Type, x, args[1])
	case "llvm.vector.reverse":
		return fromMembers(x.Type, func(i int) *Value { return x.Element(int(x.Type.Len) - 1 - i) })
	}
	name, reduces := strings.CutPrefix(c.intrinsic.Name, "llvm.vector.reduce.")
	lanes, ok := numMembers(x.Type)
	if !reduces || !ok || !c.v.Type.IsInt() || x.Element(0) == nil {
		return nil
	}
	var total Int
	for i := range lanes {
		lane := x.Element(i)
		switch lane.Op {
		case OpPoison:
			return lane
		case OpUndef:
			lane = Zero(lane.Type)
		}
		n, ok := lane.Int()
		if !ok {
			return nil
		} else if i > 0 {
			n = combineLanes(name, total, n)
		}
		total = n
	}
	return ConstInt(c.v.Type, total)
}

// isManifest reports whether the constant v holds no address or expression.
func (v *Value) isManifest() bool {
	for i := 0; v.Op == OpAggregate && i < v.NumOperands(); i++ {
		if !v.Operand(i).isManifest() {
			return false
		}
	}
	return v.Op == OpAggregate || v.isUniform()
}

// activeLanes gives the mask of type t whose lane i is set if first + i < end, or nil.
func activeLanes(t *Type, first, end *Value) *Value {
	a, aKnown := first.Int()
	b, bKnown := end.Int()
	_, fixed := numMembers(t)
	if !aKnown || !bKnown || !fixed {
		return nil
	}
	room, fits := b.Sub(a).Uint64()
	return fromMembers(t, func(i int) *Value { return ConstBool(a.ULT(b) && (!fits || uint64(i) < room)) })
}
