package refine

// This file is the semantics of each covered instruction, after LLVM's language reference.

import (
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// An operation is an opcode or an intrinsic.
type operation struct {
	// signature has a letter for the result and then one for each operand. T and U
	// are integer types, P is any type, b is i1, c a constant i1, and S is {T, i1}.
	signature string
	// apply is given a result that is poison if any operand is.
	apply func(x *execution)
}

// An execution is an instruction applied to one reading of its operands.
type execution struct {
	*encoder
	of       *value
	operands []reading
	a, b     *term.Term // the bits of the first two operands
	flags    map[ir.Flags]*term.Term
	// outOfRange, if any, holds when a call's range attribute or metadata makes it poison.
	outOfRange *term.Term
	reading
}

func (x *execution) poisonIf(condition *term.Term) { x.poison = x.Or(x.poison, condition) }

// promise makes the result poison if the instruction has the flag and breaks its promise.
func (x *execution) promise(flag ir.Flags, broken *term.Term) {
	if has := x.flags[flag]; has != nil {
		x.poisonIf(x.And(has, broken))
	}
}

var instructions = map[ir.Op]*operation{
	ir.OpAdd: wrapping(term.Add), ir.OpSub: wrapping(term.Sub), ir.OpMul: wrapping(term.Mul),
	ir.OpUDiv: division(term.UDiv, term.URem), ir.OpURem: division(term.URem, term.URem),
	ir.OpSDiv: division(term.SDiv, term.SRem), ir.OpSRem: division(term.SRem, term.SRem),
	ir.OpShl: shift(term.Shl), ir.OpLShr: shift(term.LShr), ir.OpAShr: shift(term.AShr),
	ir.OpAnd: bitwise(term.And), ir.OpOr: bitwise(term.Or), ir.OpXor: bitwise(term.Xor),
	ir.OpTrunc: {"UT", func(x *execution) {
		x.bits = x.Extract(x.a, 0, x.of.width)
		x.promise(ir.NUW, x.Not(x.Fits(x.a, x.of.width, false)))
		x.promise(ir.NSW, x.Not(x.Fits(x.a, x.of.width, true)))
	}},
	ir.OpZExt: {"UT", func(x *execution) {
		x.bits = x.ZExt(x.a, x.of.width)
		x.promise(ir.NonNeg, x.Negative(x.a))
	}},
	ir.OpSExt: {"UT", func(x *execution) { x.bits = x.SExt(x.a, x.of.width) }},
	ir.OpICmp: {"bPP", func(x *execution) {
		x.bits = x.FromBool(x.Compare(x.of.predicate, x.a, x.b))
		x.promise(ir.SameSign, x.Differ(x.Negative(x.a), x.Negative(x.b)))
	}},
	ir.OpSelect: {"PbPP", func(x *execution) {
		chosen := x.either(x.Is(x.a, 1), x.operands[1], x.operands[2])
		x.bits, x.extra, x.poison = chosen.bits, chosen.extra, x.Or(x.operands[0].poison, chosen.poison)
	}},
	ir.OpFreeze: {"PP", func(x *execution) {
		x.bits, x.extra = x.If(x.poison, x.freshVar(x.of.width), x.a), x.operands[0].extra
		x.poison = x.False
	}},
}

// extractions are extractvalue, by index.
var extractions = []*operation{
	{"TS", func(x *execution) { x.bits = x.a }},
	{"bS", func(x *execution) { x.bits = x.FromBool(x.operands[0].extra) }},
}

var intrinsics = map[string]*operation{
	"umin": extreme(term.ULT, false), "umax": extreme(term.ULT, true),
	"smin": extreme(term.SLT, false), "smax": extreme(term.SLT, true),
	"ucmp": threeWay(term.ULT), "scmp": threeWay(term.SLT),
	"abs": {"TTc", func(x *execution) {
		x.bits = x.Abs(x.a)
		x.poisonIf(x.And(x.Is(x.b, 1), x.Negative(x.bits)))
	}},
	"ctpop": {"TT", func(x *execution) { x.bits = x.ZExt(x.OnesCount(x.a), x.of.width) }},
	"ctlz":  zeroCount((*term.Builder).LeadingZeros), "cttz": zeroCount((*term.Builder).TrailingZeros),
	"bitreverse": {"TT", func(x *execution) { x.bits = x.Reverse(x.a, 1) }},
	"bswap":      byteSwap,
	"fshl":       funnel(true), "fshr": funnel(false),
	"uadd.sat": saturating(term.Add, false), "sadd.sat": saturating(term.Add, true),
	"usub.sat": saturating(term.Sub, false), "ssub.sat": saturating(term.Sub, true),
	"ushl.sat": saturating(term.Shl, false), "sshl.sat": saturating(term.Shl, true),
	"uadd.with.overflow": checked(term.Add, false), "sadd.with.overflow": checked(term.Add, true),
	"usub.with.overflow": checked(term.Sub, false), "ssub.with.overflow": checked(term.Sub, true),
	"umul.with.overflow": checked(term.Mul, false), "smul.with.overflow": checked(term.Mul, true),
	"expect": {"TTT", func(x *execution) { x.bits, x.poison = x.a, x.operands[0].poison }},
}

var byteSwap = &operation{"TT", func(x *execution) { x.bits = x.Reverse(x.a, 8) }}

// operationOf returns an instruction's semantics, or says why it has none here.
func operationOf(inst *rule.Instruction) *operation {
	op := instructions[inst.Op]
	switch {
	case inst.Any:
		notCovered("it matches any instruction")
	case inst.Intrinsic != nil:
		op = intrinsics[strings.TrimPrefix(inst.Intrinsic.Name, "llvm.")]
	case inst.Op == ir.OpExtractValue && len(inst.Indices) == 1 && inst.Indices[0].Form == rule.Integer:
		if index, _ := inst.Indices[0].Int.Uint64(); index < uint64(len(extractions)) {
			op = extractions[index]
		}
	}
	switch {
	case op == nil || inst.Flags&ir.FastMath != 0:
		notCovered("%s (%s)", subjectOf(inst), mnemonic(inst))
	case inst.Rest != nil || len(inst.Operands) != len(op.signature)-1:
		notCovered("the operands of %s are not written out", mnemonic(inst))
	case len(inst.Metadata) > 0:
		notCovered("metadata")
	}
	return op
}

func mnemonic(inst *rule.Instruction) string {
	if inst.Intrinsic != nil {
		return "call @" + inst.Intrinsic.Name
	}
	return inst.Op.String()
}

// subjectOf names the part of LLVM that an uncovered instruction belongs to.
func subjectOf(inst *rule.Instruction) string {
	switch op := inst.Op; {
	case op == ir.OpGEP || ir.OpPtrToInt <= op && op <= ir.OpAddrSpaceCast && op != ir.OpBitCast:
		return "pointers"
	case ir.OpAlloca <= op && op <= ir.OpAtomicRMW:
		return "memory"
	case inst.Flags&ir.FastMath != 0, op == ir.OpFNeg, op == ir.OpFCmp,
		ir.OpFAdd <= op && op <= ir.OpFRem, ir.OpFPTrunc <= op && op <= ir.OpSIToFP:
		return "floating point"
	case op == ir.OpBitCast || ir.OpExtractElement <= op && op <= ir.OpInsertValue:
		return "whole vectors and aggregates"
	case op == ir.OpPhi || op.IsTerminator():
		return "control flow"
	}
	return "other than integer arithmetic"
}

// overflows is Builder.Overflows, for a left shift too.
func (x *execution) overflows(op term.Op, signed bool) *term.Term {
	if op != term.Shl {
		return x.Overflows(op, x.a, x.b, signed)
	}
	back := term.LShr
	if signed {
		back = term.AShr
	}
	return x.Differ(x.Apply(back, x.Apply(term.Shl, x.a, x.b), x.b), x.a)
}

// compute applies a basic operation to the two operands, with the flags that any of them can have.
func (x *execution) compute(op term.Op) {
	x.bits = x.Apply(op, x.a, x.b)
	if op == term.Shl || op == term.LShr || op == term.AShr {
		x.poisonIf(x.Not(x.Apply(term.ULT, x.b, x.Int(x.b.Width, x.b.Width))))
	}
	if x.flags[ir.NUW] != nil {
		x.promise(ir.NUW, x.overflows(op, false))
	}
	if x.flags[ir.NSW] != nil {
		x.promise(ir.NSW, x.overflows(op, true))
	}
}

func wrapping(op term.Op) *operation {
	return &operation{"TTT", func(x *execution) { x.compute(op) }}
}

func bitwise(op term.Op) *operation {
	return &operation{"TTT", func(x *execution) {
		x.compute(op)
		x.promise(ir.Disjoint, x.Not(x.Is(x.Apply(term.And, x.a, x.b), 0)))
	}}
}

func shift(op term.Op) *operation {
	return &operation{"TTT", func(x *execution) {
		x.compute(op)
		x.promise(ir.Exact, x.Differ(x.Apply(term.Shl, x.bits, x.b), x.a))
	}}
}

func division(op, remainder term.Op) *operation {
	return &operation{"TTT", func(x *execution) {
		x.compute(op)
		x.promise(ir.Exact, x.Not(x.Is(x.Apply(remainder, x.a, x.b), 0)))
		x.ub = x.Or(x.ub, x.operands[1].poison, x.Is(x.b, 0))
		if remainder == term.SRem {
			least := x.Or(x.operands[0].poison, x.Eq(x.a, x.Const(ir.SignedMin(x.a.Width))))
			x.ub = x.Or(x.ub, x.And(least, x.Is(x.b, -1)))
		}
	}}
}

func extreme(less term.Op, greatest bool) *operation {
	return &operation{"TTT", func(x *execution) {
		x.bits = x.If(x.Eq(x.Apply(less, x.a, x.b), x.Truth(greatest)), x.b, x.a)
	}}
}

func threeWay(less term.Op) *operation {
	return &operation{"UTT", func(x *execution) {
		width := x.of.width
		x.bits = x.If(x.Eq(x.a, x.b), x.Int(width, 0), x.If(x.Apply(less, x.a, x.b), x.Int(width, -1), x.Int(width, 1)))
	}}
}

func zeroCount(count func(*term.Builder, *term.Term) *term.Term) *operation {
	return &operation{"TTc", func(x *execution) {
		x.bits = x.ZExt(count(x.Builder, x.a), x.of.width)
		x.poisonIf(x.And(x.Is(x.b, 1), x.Is(x.a, 0)))
	}}
}

func funnel(left bool) *operation {
	return &operation{"TTTT", func(x *execution) {
		width := x.Int(x.of.width, x.of.width)
		up := x.Apply(term.URem, x.operands[2].bits, width)
		down := x.Apply(term.Sub, width, up)
		if !left {
			up, down = down, up
		}
		x.bits = x.Apply(term.Or, x.Apply(term.Shl, x.a, up), x.Apply(term.LShr, x.b, down))
	}}
}

func saturating(op term.Op, signed bool) *operation {
	return &operation{"TTT", func(x *execution) {
		x.compute(op)
		width := x.of.width
		limit := x.Int(width, -1)
		if signed {
			limit = x.If(x.Negative(x.a), x.Const(ir.SignedMin(width)), x.Const(ir.SignedMax(width)))
		} else if op == term.Sub {
			limit = x.Int(width, 0)
		}
		x.bits = x.If(x.overflows(op, signed), limit, x.bits)
	}}
}

func checked(op term.Op, signed bool) *operation {
	return &operation{"STT", func(x *execution) {
		x.compute(op)
		x.extra = x.overflows(op, signed)
	}}
}

// exists reports whether LLVM has the instruction at these widths of its result and first operand.
func exists(inst *rule.Instruction, op *operation, result, operand int) bool {
	switch {
	case inst.Op == ir.OpTrunc:
		return result < operand
	case inst.Op.IsCast():
		return result > operand
	case op == byteSwap:
		return result%16 == 0
	case op.signature == "UTT":
		return result >= 2
	}
	return true
}
