package compiler

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// This file checks types as they are written.

func (c *checker) typeOperand(written *dsl.Type) *rule.Operand {
	text, operand := written.Text(), c.newOperand(written.Node, rule.FixedType)
	switch v := written.Variable; {
	case v != nil && (v.Local == "" || c.lookup(v.Local) != nil):
		return c.variable(v, "a type", native.Type)
	case written.Sequence != nil:
		c.sequence(written.Sequence, operand)
	case dependsOnModule(text):
		operand.Form, operand.Name = rule.TextType, text
	case text == "bool" && c.replacing:
		fail(operand.At, "bool stands only in a pattern; write i1, or bind the type to a name")
	case text == "bool":
		operand.Form, operand.Class = rule.BoolType, c.boolean()
	default:
		t, err := ir.ParseType(text)
		if err != nil {
			fail(operand.At, "%s is not a type", text)
		}
		operand.Type, operand.Class = t, c.fixed(t)
	}
	return operand
}

func (c *checker) sequence(written *dsl.Sequence, operand *rule.Operand) {
	operand.Form, operand.Name = rule.SequenceType, written.Bracket
	if written.Scalable {
		operand.Name = "<vscale x"
	}
	operand.Len, operand.Elem = c.integer(&written.Len), c.typeOperand(&written.Elem)
	if lane := operand.Elem.Type; written.Bracket == "<" && lane != nil {
		c.narrow(operand.Class, lane.Family())
	}
}

// namesStruct tells `%struct.S %x` from two operands that lack their comma: by the name, or by the instruction.
func (c *checker) namesStruct(name string) bool {
	return c.lookup(name) == nil && (c.expectsStructs || strings.ContainsAny(name, `."`) || spelling.IsUpper(name[1:2]))
}

// takesStructs reports whether an operand may be a struct. A call must be written with its types, as a pasted one is.
func takesStructs(op ir.Op, written *dsl.Instruction) bool {
	return written.Call != nil && written.Call.Result != nil ||
		slices.Contains([]ir.Op{ir.OpRet, ir.OpResume, ir.OpStore, ir.OpSelect, ir.OpFreeze, ir.OpInsertValue, ir.OpExtractValue}, op)
}
