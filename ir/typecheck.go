// The type rules of the instructions that a Shape does not cover, shared by the reader and the verifier.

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
	case op.IsCall():
		return v.Elem.Elem, checkCall(v)
	case op == OpSwitch:
		return Void, checkSwitch(v)
	case op == OpBr && len(v.operands) > 0 && v.Operand(0).Type != I1:
		return nil, errors.New("br needs a condition of type i1")
	case op == OpIndirectBr && !v.Operand(0).Type.IsPointer():
		return nil, errors.New("indirectbr needs a pointer")
	case op.IsTerminator(), op.IsPad(), op == OpDebug:
		return v.Type, nil
	}
	*scratch = shapeOf(v, scratch.Operands[:0], scratch.Values[:0])
	return scratch.Result()
}

func checkSwitch(v *Value) error {
	t := v.Operand(0).Type
	if !t.IsInt() {
		return fmt.Errorf("switch needs an integer, not %s", t)
	}
	for i := 1; i < len(v.operands); i++ {
		if c := v.Operand(i); c.Op != OpConstInt || c.Type != t {
			return fmt.Errorf("switch needs cases that are constants of type %s", t)
		}
	}
	return nil
}

func checkCall(v *Value) error {
	params := v.Elem.Fields
	if n := v.NumArgs(); n < len(params) || n > len(params) && !v.Elem.Variadic {
		return fmt.Errorf("a function of type %s cannot take %d arguments", v.Elem, n)
	}
	for i, param := range params {
		if t := v.Operand(i).Type; t != param && param != MetadataType {
			return fmt.Errorf("argument %d has type %s, not %s", i+1, t, param)
		}
	}
	if !v.Callee().Type.IsPointer() {
		return errors.New("the callee must be a pointer")
	}
	return nil
}
