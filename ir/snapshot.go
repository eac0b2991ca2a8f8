// A copy of a function as it is at one moment.

package ir

// Snapshot returns a copy of f that later changes to f leave alone. It is for reading, and cannot be written out.
func (f *Function) Snapshot() *Function {
	g := &Function{Name: f.Name, Module: f.Module, Global: f.Global, arena: new(arena), body: f.body}
	values, blocks := make([]*Value, f.NumValues()), make([]*Block, len(f.Blocks))
	duplicate := func(v *Value) *Value {
		c := g.Clone(v)
		c.number, c.source, c.state, values[v.ID] = v.number, v.source, v.state, c
		return c
	}
	for _, p := range f.Params {
		g.Params = append(g.Params, duplicate(p))
		values[p.ID].extra.fn = g
	}
	for i, b := range f.Blocks {
		blocks[i] = &Block{ID: b.ID, Name: b.Name, Func: g, source: b.source, number: b.number, state: b.state}
		for v := range b.Instructions() {
			duplicate(v)
		}
	}
	g.Blocks = blocks
	for v := range f.Instructions() {
		c := values[v.ID]
		for i := range c.operands {
			if operand := v.Operand(i); operand.Op == OpArgument || operand.Op.IsInstruction() {
				c.operands[i].value = values[operand.ID]
			}
		}
		for i := 0; c.extra != nil && i < len(c.extra.blocks); i++ {
			c.extra.blocks[i] = blocks[c.extra.blocks[i].ID]
		}
		blocks[v.Block.ID].Append(c)
	}
	return g
}
