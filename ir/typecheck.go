// The check of an existing instruction against its Shape, shared by the reader and the verifier.

package ir

import (
	"errors"
	"fmt"
)

// checkTypes returns what is wrong with the types of instruction v and its operands, or "".
func checkTypes(v *Value) string {
	t, err := resultType(v, new(Shape))
	switch {
	case err != nil:
		return err.Error()
	case t != v.Type:
		return fmt.Sprintf("this %s has type %s, not %s", v.Op, t, v.Type)
	}
	return ""
}

// resultType checks v's operands and returns the type of its result.
// Where the operands do not determine that type, it is v.Type. It reuses the memory of scratch.
func resultType(v *Value, scratch *Shape) (*Type, error) {
	switch op := v.Op; {
	case op == OpLoad && v.Operand(0).Type == Ptr && v.Type.Sized(),
		op == OpStore && v.Operand(1).Type == Ptr && v.Operand(0).Type.Sized() && v.Type == Void:
		return v.Type, nil // half of all instructions
	case op == OpBitCast && isByteCast(v.Operand(0).Type, v.Type):
		return v.Type, nil
	case op.IsCall() && !v.Callee().Type.IsPointer():
		return nil, errors.New("the callee must be a pointer")
	case op.IsPad(), op == OpCatchRet, op == OpCleanupRet, op == OpDebug:
		return v.Type, nil
	}
	*scratch = shapeOf(v, scratch.Operands[:0], scratch.Values[:0])
	return scratch.Result()
}

// isByteCast reports whether a bitcast goes between bytes and numbers or other bytes. It may lose
// provenance, unlike other bitcasts, so a Shape refuses it and no rule makes or merges one.
func isByteCast(from, to *Type) bool {
	return (from.hasBytes() || to.hasBytes()) && canBitCast(from.withoutBytes(), to.withoutBytes())
}
