package peephole

// This file finds the flags without which a value could not be poison, so that it needs no freeze.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/bits"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func freezes() []*native.Entry {
	return []*native.Entry{
		native.Func1("poison_sources(v)", "The instructions whose flags are all that can make v poison; undefined if it may be undef or poison without them.", poisonSources),
		native.Action1("drop_flags INSTRUCTIONS", "Removes the flags, attributes and metadata that can make the instructions poison.",
			func(_ *native.Context, list []*ir.Value) {
				for _, v := range list {
					if v.Op.IsInstruction() {
						v.DropPoisonFacts(0)
					}
				}
			}),
	}
}

// poisonSources may go round a loop: if the values of one trip are well defined, so are those of the next.
func poisonSources(c *native.Context, v *ir.Value) (flagged []*ir.Value) {
	web := append(make([]*ir.Value, 0, maxWeb), v)
	for i := 0; i < len(web); i++ {
		if !isTotalWithoutFlags(web[i]) || web[i].NumOperands() > maxWeb {
			c.Undefined()
			return nil
		}
		if web[i].HasPoisonFacts(0) {
			flagged = append(flagged, web[i])
		}
		for k := range web[i].NumOperands() {
			operand := web[i].Operand(k)
			if slices.Contains(web, operand) || bits.NotUndef(operand) && bits.NotPoison(operand) {
				continue
			}
			if len(web) == maxWeb {
				c.Undefined()
				return nil
			}
			web = append(web, operand)
		}
	}
	return flagged
}

// isTotalWithoutFlags reports whether only a flag can make v poison when its operands are well defined.
func isTotalWithoutFlags(v *ir.Value) bool {
	switch v.Op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		_, inRange := v.Operand(1).IntBelow(int64(v.Type.Scalar().Bits))
		return inRange
	case ir.OpPhi, ir.OpSelect, ir.OpICmp, ir.OpFCmp, ir.OpFNeg, ir.OpGEP, ir.OpZExt, ir.OpSExt, ir.OpTrunc, ir.OpUIToFP:
		return true
	}
	return v.Op.IsBinary()
}
