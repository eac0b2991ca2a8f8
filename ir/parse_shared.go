// What the parsers of one Transform share, so that each text is read by only one of them.

package ir

import "sync"

type sharedReading struct {
	templates templateTable
	// literals gives a constant one address, whichever parser's template it comes from.
	literals sync.Map // by literalKey
}

// newSharingParser returns a parser for a worker.
func (m *Module) newSharingParser(shared *sharedReading) *parser {
	p := m.newParser()
	p.shared, p.outline = shared, new(outline)
	return p
}

// headerParser returns the parser for the headers that p meets references to.
func (p *parser) headerParser() *parser {
	if p.helper == nil {
		p.helper = p.m.newParser()
		p.helper.shared, p.helper.attrSets, p.helper.derivedTypes = p.shared, p.attrSets, p.derivedTypes
	}
	return p.helper
}
