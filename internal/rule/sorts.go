package rule

// This file tells integers, floating-point numbers and pointers apart where a
// rule leaves the types out, so that one which could never match is an error.

import (
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A sort is a set of families of types. A vector belongs to its element's.
type sort uint8

const (
	integerSort sort = 1 << iota
	floatSort
	pointerSort
	voidSort
	otherSort
	anySort   = otherSort<<1 - 1
	valueSort = anySort &^ voidSort
)

func (s sort) String() string {
	if s&otherSort != 0 {
		return "a value"
	}
	var names []string
	for i, name := range []string{"an integer", "a floating-point number", "a pointer"} {
		if s&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

func (info *ClassInfo) sorts() sort {
	switch t := info.Type; {
	case info.Boolean, t != nil && t.Scalar().IsInt():
		return integerSort
	case t == nil:
		return anySort &^ info.excluded
	case t.Scalar().IsFloat():
		return floatSort
	case t.Scalar().IsPointer():
		return pointerSort
	case t == ir.Void:
		return voidSort
	}
	return otherSort
}

// signatures has the sorts of the result and of the operands. The last operand's stands for any more.
var signatures = map[ir.Op][]sort{
	ir.OpTrunc: {integerSort, integerSort}, ir.OpZExt: {integerSort, integerSort}, ir.OpSExt: {integerSort, integerSort},
	ir.OpFPTrunc: {floatSort, floatSort}, ir.OpFPExt: {floatSort, floatSort}, ir.OpFNeg: {floatSort, floatSort},
	ir.OpFPToUI: {integerSort, floatSort}, ir.OpFPToSI: {integerSort, floatSort},
	ir.OpUIToFP: {floatSort, integerSort}, ir.OpSIToFP: {floatSort, integerSort},
	ir.OpPtrToInt: {integerSort, pointerSort}, ir.OpIntToPtr: {pointerSort, integerSort},
	ir.OpICmp: {integerSort, integerSort | pointerSort}, ir.OpFCmp: {integerSort, floatSort},
	ir.OpLoad: {valueSort, pointerSort}, ir.OpStore: {voidSort, valueSort, pointerSort},
	ir.OpGEP: {pointerSort, pointerSort, integerSort}, ir.OpAlloca: {pointerSort, integerSort},
}

func signature(in *Instruction) []sort {
	switch known := signatures[in.Op]; {
	case in.Any:
	case known != nil:
		return known
	case in.Op.IsBinary() && in.Op.AllowedFlags().Has(ir.FastMath):
		return signatures[ir.OpFNeg]
	case in.Op.IsBinary():
		return signatures[ir.OpZExt]
	}
	return []sort{anySort, valueSort}
}

// checkSorts narrows the classes of an instruction to what its opcode takes and gives.
func (c *checker) checkSorts(in *Instruction) {
	sorts := signature(in)
	for i, o := range in.Operands {
		wanted := sorts[min(i+1, len(sorts)-1)]
		if o.Kind() == native.Constant && wanted == floatSort {
			fail(o.At, "%s is an integer constant, but %s needs floating point: write a number such as 1.0, or a name with %%", o.At.Text(), in.Op)
		}
		if info, ok := c.narrow(o.Class, wanted); !ok {
			fail(o.At, "%s is %s, but %s needs %s", o.At.Text(), info.describe(), in.Op, wanted)
		}
	}
	if info, ok := c.narrow(in.Class, sorts[0]); !ok {
		fail(in.At, "%s gives %s, not %s", in.Op, sorts[0], info.describe())
	}
}

// narrow keeps a class to a sort, unless nothing would be left of it.
func (c *classes) narrow(class Class, s sort) (info *ClassInfo, ok bool) {
	info = &c.info[c.root(class)]
	if ok = info.sorts()&s != 0; ok {
		info.excluded |= anySort &^ s
	}
	return info, ok
}
