package memory

// This file reads constant tables, and writes addresses as constants.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func constantEntries() []*native.Entry {
	return native.Topic("Constant tables and addresses",
		native.Func2("table_of(load, limit)", "What a load from a constant global gives for each value of its table_index, from 0. Any other value is undefined behaviour. Undefined if there are over limit.", tableOf),
		native.Func1("table_index(load)", "The one variable index in the address of a load from a constant global.",
			func(c *native.Context, load *ir.Value) *ir.Value {
				t, _ := tableRead(c, load)
				return t.Index
			}),
		native.Func1("as_expression(inst)", "The constant expression that stands for a GEP, a cast of a pointer, a trunc, an add or a sub, if its operands are constants.",
			func(_ *native.Context, v *ir.Value) *ir.Value { return ir.AsExpression(v) }).Means("(value (type inst) (same result inst))"),
	)
}

func tableRead(c *native.Context, load *ir.Value) (ir.Table, bool) {
	if load.Op != ir.OpLoad {
		return ir.Table{}, false
	}
	return c.Layout.TableAt(load.Operand(0), load.Type)
}

func tableOf(c *native.Context, load *ir.Value, limit int) []*ir.Value {
	t, ok := tableRead(c, load)
	if !ok || t.Len > int64(limit) {
		c.Undefined()
		return nil
	}
	entries := make([]*ir.Value, t.Len)
	for i := range entries {
		if entries[i] = t.Entry(int64(i)); entries[i] == nil {
			c.Undefined()
			return nil
		}
	}
	return entries
}
