package forms

// This file sinks a complement or a negation into the operands of a value.

import "github.com/rewrite/rewrite/ir"

// An option is a form with an estimate of its cost: the instructions that it adds, less those that go.
// With no form, it stands for one more instruction on the value as it is.
type option struct {
	form *Form
	cost int
}

var plain = option{cost: 1}

func cheaper(a, b option) option {
	if b.cost < a.cost {
		return b
	}
	return a
}

// An opposite is the complement or the negation.
type opposite struct {
	site
	negates bool
}

// Complement returns a form of ~v that is cheaper than an xor of v, or nil.
func Complement(v, root *ir.Value) *Form { return opposite{site{root}, false}.of(v, 0).form }

// Negation returns a form of -v that is cheaper than a subtraction of v, or nil.
func Negation(v, root *ir.Value) *Form { return opposite{site{root}, true}.of(v, 0).form }

func (o opposite) apply(f *Form) *Form {
	if o.negates {
		return o.negate(f)
	}
	return o.not(f)
}

// undoes returns the value of which v is the opposite, or nil.
func (o opposite) undoes(v *ir.Value) *ir.Value {
	switch {
	case o.negates && v.Op == ir.OpSub && v.Operand(0).IsZero(), !o.negates && v.Op == ir.OpXor && isAllOnes(v.Operand(0)):
		return v.Operand(1)
	case !o.negates && v.Op == ir.OpXor && isAllOnes(v.Operand(1)):
		return v.Operand(0)
	}
	return nil
}

func (o opposite) of(v *ir.Value, depth int) option {
	switch x := o.undoes(v); {
	case v.Op == ir.OpPoison || v.Op == ir.OpUndef:
		return option{existing(v), 0}
	case isLiteral(v):
		return option{o.apply(existing(v)), 0}
	case x != nil && v.NumUses() == 1:
		return option{existing(x), -1}
	case x != nil:
		return option{existing(x), 0}
	case depth == maxDepth || !o.owns(v):
		return plain
	case o.negates:
		return o.negation(v, depth+1)
	}
	return o.complement(v, depth+1)
}

// one makes a form from the opposite of operand i.
func (o opposite) one(v *ir.Value, i, depth int, join func(*Form) *Form) option {
	a := o.of(v.Operand(i), depth)
	if a.form != nil {
		a.form = join(a.form)
	}
	return a
}

// two makes a form from the opposites of operands i and j.
func (o opposite) two(v *ir.Value, i, j, depth int, join func(a, b *Form) *Form) option {
	a, b := o.of(v.Operand(i), depth), o.of(v.Operand(j), depth)
	if a.cost+b.cost > 0 {
		return plain
	}
	if a.form == nil {
		a.form = o.apply(existing(v.Operand(i)))
	}
	if b.form == nil {
		b.form = o.apply(existing(v.Operand(j)))
	}
	return option{join(a.form, b.form), a.cost + b.cost}
}

// either makes op on the opposite of one operand and the other as it is.
func (o opposite) either(v *ir.Value, op ir.Op, depth int) option {
	return cheaper(
		o.one(v, 0, depth, func(a *Form) *Form { return o.binary(op, a, existing(v.Operand(1))) }),
		o.one(v, 1, depth, func(b *Form) *Form { return o.binary(op, b, existing(v.Operand(0))) }))
}

func (o opposite) first(v *ir.Value, depth int) option {
	return o.one(v, 0, depth, func(a *Form) *Form { return copyOf(v, a) })
}

// common handles the instructions that both opposites pass through alike.
func (o opposite) common(v *ir.Value, depth int) option {
	switch v.Op {
	case ir.OpAdd:
		return o.either(v, ir.OpSub, depth)
	case ir.OpTrunc, ir.OpExtractElement:
		return o.first(v, depth)
	case ir.OpShuffleVector, ir.OpInsertElement:
		return o.two(v, 0, 1, depth, func(a, b *Form) *Form { return copyOf(v, a, b) })
	case ir.OpSelect:
		a, b := v.Operand(1), v.Operand(2)
		if o.areOpposite(a, b) || o.areOpposite(b, a) {
			return option{copyOf(v, nil, existing(b), existing(a)), 0}
		}
		return o.two(v, 1, 2, depth, func(a, b *Form) *Form { return copyOf(v, nil, a, b) })
	}
	return plain
}

// areOpposite reports whether a is the opposite of b, and is poison just where b is.
func (o opposite) areOpposite(a, b *ir.Value) bool {
	if !a.Op.IsInstruction() || a.HasPoisonFacts(0) {
		return false
	}
	return o.undoes(a) == b || o.negates && a.Op == ir.OpSub && b.Op == ir.OpSub && !b.HasPoisonFacts(0) &&
		a.Operand(0) == b.Operand(1) && a.Operand(1) == b.Operand(0)
}

var oppositeExtreme = map[string]string{
	"llvm.smin": "llvm.smax", "llvm.smax": "llvm.smin", "llvm.umin": "llvm.umax", "llvm.umax": "llvm.umin",
}

func (o opposite) complement(v *ir.Value, depth int) option {
	switch v.Op {
	case ir.OpICmp, ir.OpFCmp:
		f := copyOf(v)
		f.pred, f.flags = v.Pred.Inverse(), v.Flags
		return option{f, 0}
	case ir.OpXor:
		return o.either(v, ir.OpXor, depth)
	case ir.OpAnd:
		return o.two(v, 0, 1, depth, func(a, b *Form) *Form { return o.binary(ir.OpOr, a, b) })
	case ir.OpOr:
		return o.two(v, 0, 1, depth, func(a, b *Form) *Form { return o.binary(ir.OpAnd, a, b) })
	case ir.OpSub:
		return o.one(v, 0, depth, func(a *Form) *Form { return o.binary(ir.OpAdd, a, existing(v.Operand(1))) })
	case ir.OpAShr, ir.OpSExt:
		return o.first(v, depth)
	case ir.OpLShr:
		if n, ok := v.Operand(0).Int(); ok && !n.IsNegative() {
			return o.one(v, 0, depth, func(a *Form) *Form { return o.binary(ir.OpAShr, a, existing(v.Operand(1))) })
		}
	case ir.OpBitCast:
		if v.Operand(0).Type.Scalar().IsInt() {
			return o.first(v, depth)
		}
	case ir.OpSelect:
		if widthOf(v) == 1 && (v.Operand(1).Op.IsConstant() || v.Operand(2).Op.IsConstant()) {
			return o.logicalDual(v, depth)
		}
	case ir.OpCall:
		switch name := intrinsicName(v); {
		case name == "llvm.bswap" || name == "llvm.bitreverse":
			return o.first(v, depth)
		case oppositeExtreme[name] != "":
			return o.two(v, 0, 1, depth, func(a, b *Form) *Form { return call(oppositeExtreme[name], a, b) })
		}
	}
	return o.common(v, depth)
}

// logicalDual applies De Morgan's laws to the select forms of and and or.
func (o opposite) logicalDual(v *ir.Value, depth int) option {
	choose := func(operands ...*Form) *Form { return &Form{op: ir.OpSelect, typ: v.Type, operands: operands} }
	switch {
	case v.Operand(0).Type != v.Type || !v.Metadata("prof").IsNone():
	case v.Operand(2).IsZero():
		return o.two(v, 0, 1, depth, func(a, b *Form) *Form { return choose(a, number(v.Type, -1), b) })
	case isAllOnes(v.Operand(1)):
		return o.two(v, 0, 2, depth, func(a, b *Form) *Form { return choose(a, b, number(v.Type, 0)) })
	}
	return plain
}

func (o opposite) negation(v *ir.Value, depth int) option {
	as := func(op ir.Op, a, b *ir.Value) option { return option{o.binary(op, existing(a), existing(b)), 0} }
	switch v.Op {
	case ir.OpSub:
		return as(ir.OpSub, v.Operand(1), v.Operand(0))
	case ir.OpOr:
		if v.Flags&ir.Disjoint != 0 {
			return o.either(v, ir.OpSub, depth)
		}
	case ir.OpXor:
		if isAllOnes(v.Operand(1)) {
			return as(ir.OpSub, v.Operand(0), v.Operand(1))
		}
	case ir.OpMul:
		return o.either(v, ir.OpMul, depth)
	case ir.OpShl:
		sunk := o.first(v, depth)
		if sunk.form == nil && isLiteral(v.Operand(1)) {
			factor := o.binary(ir.OpShl, number(v.Type, -1), existing(v.Operand(1)))
			return option{o.binary(ir.OpMul, existing(v.Operand(0)), factor), 0}
		}
		return sunk
	case ir.OpSDiv:
		if everyLane(v.Operand(1), func(n ir.Int) bool { return !n.IsOne() && !n.IsSignedMin() }) {
			return o.one(v, 1, depth, func(b *Form) *Form { return copyOf(v, nil, b) })
		}
	case ir.OpLShr, ir.OpAShr:
		if n, ok := v.Operand(1).IntBelow(int64(widthOf(v))); ok && int(n) == widthOf(v)-1 {
			return as(ir.OpLShr+ir.OpAShr-v.Op, v.Operand(0), v.Operand(1))
		}
	case ir.OpZExt, ir.OpSExt:
		if widthOf(v.Operand(0)) == 1 {
			return option{o.resize(ir.OpZExt+ir.OpSExt-v.Op, existing(v.Operand(0)), v.Type), 0}
		}
	case ir.OpCall:
		if name := intrinsicName(v); name == "llvm.scmp" || name == "llvm.ucmp" {
			return option{copyOf(v, existing(v.Operand(1)), existing(v.Operand(0))), 0}
		}
	}
	return o.common(v, depth)
}

// intrinsicName returns "" for a call that could not be made anew.
func intrinsicName(v *ir.Value) string {
	if v.HasBundles() {
		return ""
	}
	return v.IntrinsicName()
}

// everyLane reports whether v is a constant whose lanes are all integers that pass the test.
func everyLane(v *ir.Value, test func(ir.Int) bool) bool {
	if v.Op != ir.OpAggregate || v.NumOperands() > maxLanes {
		n, ok := v.Int()
		return ok && test(n)
	}
	for i := range v.NumOperands() {
		if !everyLane(v.Operand(i), test) {
			return false
		}
	}
	return true
}
