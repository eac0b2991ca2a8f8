package engine

// This file keeps a variable visible to a debugger when the instruction that computed it has died,
// by having its records compute it from the instruction's operand.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxDebugSteps keeps a long chain of dead instructions from building a long expression.
const maxDebugSteps = 16

var stackValue = ir.Operation{Name: "DW_OP_stack_value"}

// describeByOperand points the value records of v at its first operand, where DWARF can redo what v does.
func describeByOperand(l *ir.Layout, v *ir.Value) {
	for use := range v.DebugUses() {
		record := use.User
		d := record.Debug()
		steps, redoable := dwarfSteps(l, v)
		if !redoable {
			return
		}
		e, ok := d.Expression.Expression()
		if !ok || d.Kind != ir.DebugValue || d.ArgList || len(e) > maxDebugSteps {
			continue
		}
		if rest := e.WithoutFragment(); len(steps) > 0 && len(rest) == 0 {
			steps = append(steps, stackValue)
		} else if len(steps) > 0 && rest[len(rest)-1].Name != stackValue.Name {
			continue
		}
		d.Expression = slices.Concat(steps, e).Metadata()
		record.SetDebug(d)
		record.SetOperand(0, v.Operand(0))
	}
}

// dwarfSteps returns the operations that turn the first operand of v into v.
func dwarfSteps(l *ir.Layout, v *ir.Value) (ir.Expression, bool) {
	const signed, unsigned = 5, 7 // DWARF's numbers for the encodings
	if !v.Type.IsInt() && !v.Type.IsPointer() || l.Bits(v.Type) > 64 {
		return nil, false
	}
	switch v.Op {
	case ir.OpZExt, ir.OpSExt, ir.OpTrunc:
		encoding := uint64(unsigned)
		if v.Op == ir.OpSExt {
			encoding = signed
		}
		convert := func(t *ir.Type) ir.Operation {
			return ir.Operation{Name: "DW_OP_LLVM_convert", Args: []uint64{uint64(t.Bits), encoding}}
		}
		return ir.Expression{convert(v.Operand(0).Type), convert(v.Type)}, v.Operand(0).Type.Bits <= 64
	case ir.OpPtrToInt, ir.OpIntToPtr:
		return nil, l.Bits(v.Operand(0).Type) == l.Bits(v.Type)
	case ir.OpGEP:
		offset, constant := l.ConstantOffset(v)
		return plus(offset), constant
	case ir.OpAdd:
		if n, constant := v.Operand(1).Int(); constant {
			offset, _ := n.Int64()
			return plus(offset), true
		}
	}
	return nil, false
}

func plus(n int64) ir.Expression {
	switch {
	case n > 0:
		return ir.Expression{{Name: "DW_OP_plus_uconst", Args: []uint64{uint64(n)}}}
	case n < 0:
		return ir.Expression{{Name: "DW_OP_constu", Args: []uint64{uint64(-n)}}, {Name: "DW_OP_minus"}}
	}
	return nil
}
