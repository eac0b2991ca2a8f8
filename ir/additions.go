// What the new text of a function adds to the module: declarations and metadata.

package ir

// additions is what one function's new text needs from the rest of the module.
// Its new metadata is numbered from 0, and gets its place in the module's numbering
// only when the functions are written in order.
type additions struct {
	declarations []*Global // may list one several times
	nodes        []Metadata
	nodeIndex    map[Metadata]int
	holes        []hole
	bodyEnd      int         // where the function's text ends and that of its new nodes starts
	blockNumbers map[int]int // old to new, where they differ
}

// A hole is a place in a function's text where the number of a new node belongs.
type hole struct{ offset, node int }

func (a *additions) declare(g *Global) {
	if n := len(a.declarations); n == 0 || a.declarations[n-1] != g {
		a.declarations = append(a.declarations, g)
	}
}

func (a *additions) referTo(md Metadata, offset int) {
	index, ok := a.nodeIndex[md]
	if !ok {
		if a.nodeIndex == nil {
			a.nodeIndex = make(map[Metadata]int)
		}
		index = len(a.nodes)
		a.nodeIndex[md], a.nodes = index, append(a.nodes, md)
	}
	a.holes = append(a.holes, hole{offset, index})
}

// finishAdditions appends the definitions of the new nodes that the function mentions,
// and notes which of its blocks have new numbers.
func (p *functionPrinter) finishAdditions() {
	a := p.extras
	for i := 0; i < len(a.nodes); i++ { // printing a node can add more
		p.metadata(a.nodes[i])
		p.str(" = ")
		p.node(a.nodes[i].content())
		p.str(p.f.Module.newline)
	}
	a.nodeIndex = nil
	for id, r := range p.names.blocks {
		if b := p.f.Blocks[id]; r.changed && b.Name == "" && b.state&ownsName != 0 {
			if a.blockNumbers == nil {
				a.blockNumbers = make(map[int]int)
			}
			a.blockNumbers[int(b.number)] = r.number
		}
	}
}
