package engine

// This file plans the calls of a replacement: it finds the callee, or the declaration that it needs.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func (w *worker) checkCall(s *step, planned *plannedStep) bool {
	in, args := s.Instruction, planned.shape.Operands
	planned.callee = nil
	if in.Intrinsic != nil {
		return w.checkIntrinsic(s, planned)
	}
	if w.present.Has(ir.OpCatchPad) || w.present.Has(ir.OpCleanupPad) {
		return w.refuse(s, "the function has funclets, in which a call needs an operand bundle")
	}
	result := planned.result
	callee := &s.values[len(s.values)-1]
	switch {
	case callee.Form == rule.Global:
		planned.calleeName, planned.callee = callee.Name, w.Func.Module.Global(callee.Name)
	case callee.value != nil:
		if planned.callee = callee.value(&w.Context); w.Failed {
			return w.refuse(s, "the callee is undefined")
		}
	default:
		return w.refuse(s, "the callee must be a function of the module")
	}
	if planned.callee == nil {
		if result == nil && s.Result != nil {
			return w.refuse(s, "the module has no @%s; write its result type, so that it can be declared", callee.Name)
		} else if result == nil {
			planned.result = ir.Void
		}
		planned.calleeType = ir.FuncType(planned.result, slices.Clone(args), false)
		return true
	}
	g := planned.callee.Global()
	if g == nil || g.Kind != ir.GlobalFunction {
		return w.refuse(s, "the callee must be a function of the module")
	}
	if planned.result = g.ValueType.Elem; !takes(g.ValueType, &planned.shape) || in.Type != nil && result != planned.result {
		return w.refuse(s, "%s has type %s", native.Ref{Value: planned.callee}, g.ValueType)
	}
	return true
}

func (w *worker) checkIntrinsic(s *step, planned *plannedStep) bool {
	intrinsic, shape := s.Instruction.Intrinsic, &planned.shape
	if len(shape.Operands) != len(intrinsic.Params) || intrinsic.Since > w.Func.Module.LLVMVersion() {
		return w.refuse(s, "the module's LLVM has no such @%s", intrinsic.Name)
	}
	for i, slot := range intrinsic.Params {
		if v := shape.Values[i]; slot.Immediate && (v == nil || v.Op != ir.OpConstInt) {
			return w.refuse(s, "argument %d must be a constant", i+1)
		}
	}
	var ok bool
	planned.calleeName, planned.calleeType, ok = intrinsic.Instance(intrinsic.Overloads(planned.result, shape.Operands))
	if !ok || !takes(planned.calleeType, shape) {
		return w.refuse(s, "@%s does not take these types", intrinsic.Name)
	}
	if declared := w.Func.Module.Global(planned.calleeName); declared != nil && declared.Global().ValueType != planned.calleeType {
		return w.refuse(s, "the module declares @%s with another type", planned.calleeName)
	}
	planned.result = planned.calleeType.Elem
	return true
}

// takes reports whether a function of that type can be called with the shape's operands.
func takes(function *ir.Type, shape *ir.Shape) bool {
	shape.Op, shape.Elem = ir.OpCall, function
	_, err := shape.Result()
	return err == nil && !slices.Contains(function.Fields, ir.MetadataType)
}
