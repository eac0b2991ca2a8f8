// Package flow opens blocks, edges and branch weights to rules.
package flow

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the package's part of the table.
func Entries() []*native.Entry {
	return slices.Concat(
		native.Topic("Blocks and edges", slices.Concat(edgeEntries(), blockEntries(), bypassEntries())...),
		native.Topic("Where a branch goes", slices.Concat(decisionEntries(), switchEntries())...),
		native.Topic("Common code", twinEntries()...),
		native.Topic("Exceptions", invokeEntries()...),
	)
}

func edgeEntries() []*native.Entry {
	return []*native.Entry{
		native.Field("terminator(block)", "Its last instruction.", (*ir.Block).Terminator).Means("(terminator block)"),
		native.Field("successors(v)", "Where a terminator's edges lead, in the order of its labels.", (*ir.Value).Successors).Means("(successors v)"),
		native.Field("predecessors(block)", "Where the edges into it come from, once for each edge.", func(b *ir.Block) []*ir.Block { return b.Preds }).Means("(predecessors block)"),
		native.Func1("phis(block)", "Its phis.", func(c *native.Context, b *ir.Block) []*ir.Value { return slices.AppendSeq(c.NewValues(8), b.Phis()) }),
		native.Func2("incoming(phi, block)", "What the phi takes from that predecessor.", incoming),
		native.Field("cases(switch)", "Its cases, without the default.", cases).Means("(cases switch)"),
		native.Func2("case_of(v, block)", "The case that goes to the block on the constant v, for the list of a new switch.",
			func(_ *native.Context, v *ir.Value, b *ir.Block) native.Case { return native.Case{Value: v, Block: b} }).Means("(case_of v block)"),
		native.Field("case.value", "The constant that it stands for.", func(c native.Case) *ir.Value { return c.Value }).Means("(case_value case)"),
		native.Field("case.block", "Where it leads.", func(c native.Case) *ir.Block { return c.Block }).Means("(case_block case)"),
		native.Func2("concat(a, b)", "The cases of one list and then of the other.", func(_ *native.Context, a, b []native.Case) []native.Case { return slices.Concat(a, b) }).Means("(concat a b)"),
		native.Func2("concat(a, b)", "The same for values.", func(c *native.Context, a, b []*ir.Value) []*ir.Value {
			return append(append(c.NewValues(len(a)+len(b)), a...), b...)
		}).Means("(concat a b)"),
		native.Field("weights(v)", "The branch weights of a terminator or a select; an empty list if it has none.", weights),
		native.Func1("branch_weights(list)", "The weights as a node for !prof. With an empty list, attaching it attaches nothing.", branchWeights),
	}
}

func incoming(_ *native.Context, phi *ir.Value, pred *ir.Block) *ir.Value {
	if phi.Op != ir.OpPhi {
		return nil
	}
	return phi.IncomingFor(pred)
}

func cases(v *ir.Value) (all []native.Case) {
	if v.Op != ir.OpSwitch {
		return nil
	}
	all = make([]native.Case, 0, v.NumOperands())
	for i := 1; i < v.NumOperands(); i++ {
		all = append(all, native.Case{Value: v.Operand(i), Block: v.Successors()[i]})
	}
	return all
}

func weights(v *ir.Value) (all []int) {
	for _, weight := range v.Weights() {
		all = append(all, int(weight))
	}
	return all
}

func branchWeights(c *native.Context, list []int) ir.Metadata {
	var weights []uint64
	for _, weight := range list {
		weights = append(weights, uint64(max(weight, 0)))
	}
	if weights == nil {
		return ir.Metadata{}
	}
	return c.Func.NewWeights(weights)
}
