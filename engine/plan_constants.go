package engine

import (
	"strconv"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file gives the constants of a replacement their types, and makes them.

// operandType returns the type for a constant as operand i, or nil if only the constant can tell.
func (w *worker) operandType(b *body, s *step, shape *ir.Shape, i int) *ir.Type {
	o := &s.values[i]
	switch t := w.plan.classes[o.class]; {
	case shape.Operands[i] != nil:
		return shape.Operands[i]
	case s.lastType != nil:
		w.Values[s.valueSlots[0]] = shape.Values[0]
		return s.lastType(&w.Context)
	case t != nil:
		return t
	case b.Classes[o.class].Boolean:
		return ir.I1
	case s.Instruction == nil || !s.Instruction.HasDefaultType(i) || o.constant != nil:
		return nil
	case s.Instruction.Op == ir.OpRet:
		return w.Func.Global.ValueType.Elem
	case s.Instruction.Callee != nil:
		if callee := w.global(s.Instruction.Callee); callee != nil && callee.Global().Kind == ir.GlobalFunction && i < len(callee.Global().ValueType.Fields) {
			return callee.Global().ValueType.Fields[i]
		}
		return nil
	case s.Instruction.Op != ir.OpGEP:
		return ir.I64
	}
	indexed := s.elem(&w.Context)
	for j := 2; j < i && indexed != nil; j++ {
		field := int64(0)
		if indexed.Kind == ir.StructKind && shape.Values[j] != nil {
			if n, ok := shape.Values[j].Int(); ok {
				field, _ = n.Int64()
			}
		}
		indexed = indexed.Member(field)
	}
	if i > 1 && indexed != nil && indexed.Kind == ir.StructKind || !shape.Operands[0].Scalar().IsPointer() {
		return ir.I32
	}
	return w.Layout.IndexType(shape.Operands[0])
}

// constant makes a constant of type t, which may be nil. It returns nil if there is none.
func (w *worker) constant(s *step, o *operand, t *ir.Type) *ir.Value {
	c := &w.Context
	if c.Width = 0; t != nil && t.Scalar().IsInt() {
		c.Width = t.Scalar().Bits
	}
	n, exact := o.Int, o.constant != nil && (o.Expr == nil || !o.Expr.IsWideLiteral())
	switch {
	case o.constant != nil:
		n = o.constant(c)
	case o.number != nil && t != nil && t.Scalar().IsFloat():
		return w.parsed(s, t, strconv.Itoa(o.number(c)))
	case o.Form == rule.Integer && t != nil && t.Scalar().IsFloat() && o.Name == "":
		return w.parsed(s, t, o.Int.String())
	case o.decimal != nil:
		return w.parsed(s, t, string(o.decimal(c)))
	case o.number != nil:
		n = ir.NewInt(64, int64(o.number(c)))
	case o.truth != nil:
		if n, exact = ir.NewInt(1, 0), true; o.truth(c) {
			n = ir.NewInt(1, 1)
		}
	case o.Form != rule.Integer:
		return w.literal(s, o, t)
	}
	switch {
	case w.Failed:
		w.refuse(s, "%s is undefined", o.At.Text())
	case t == nil && exact:
		return ir.ConstInt(ir.IntType(n.Width()), n)
	case exact && n.Width() != c.Width:
		w.refuse(s, "%s has %d bits, but the operand is %s", o.At.Text(), n.Width(), t)
	case !exact && (c.Width == 0 || !rule.Fits(n, c.Width)):
		w.refuse(s, "%s does not fit the operand's type", o.At.Text())
	default:
		return ir.ConstInt(t, n.SExt(c.Width))
	}
	return nil
}

func (w *worker) literal(s *step, o *operand, t *ir.Type) *ir.Value {
	var v *ir.Value
	switch {
	case o.Form == rule.Global:
		v = w.global(o.Operand)
	case o.Form == rule.Text && o.Name[0] == '!':
		return w.parsed(s, ir.MetadataType, o.Name)
	case o.Form == rule.Text || o.Form == rule.Float:
		return w.parsed(s, t, o.Name)
	case t == nil || t == ir.Void || t.Kind > ir.StructKind:
	case o.Keyword == ir.OpUndef:
		v = ir.Undef(t)
	case o.Keyword == ir.OpPoison:
		v = ir.Poison(t)
	case o.Keyword == ir.OpZero, o.Keyword == ir.OpNull && t.Scalar().IsPointer():
		v = ir.Zero(t)
	}
	if v == nil {
		w.refuse(s, "there is no %s of the type that is needed", o.At.Text())
	}
	return v
}

// parsed reads a constant of type t, which may be nil, as if it stood in the module.
func (w *worker) parsed(s *step, t *ir.Type, text string) *ir.Value {
	if t == nil || w.Failed {
		w.refuse(s, "%s is undefined, or its type is unknown", text)
		return nil
	}
	v, err := w.Func.Module.ParseConstant(t, text)
	if err != nil {
		w.refuse(s, "%v", err)
	}
	return v
}

// global returns what an @name stands for, or nil if neither the module nor the rules have it.
func (w *worker) global(o *rule.Operand) *ir.Value {
	if o.Declaration == nil {
		return w.Func.Module.Global(o.Name)
	}
	v, err := w.Func.Import(o.Declaration.Text, o.Declaration.Mentioned...)
	if err != nil {
		panic(abort{o.Declaration.At.Errorf("%v", err)})
	}
	return v
}
