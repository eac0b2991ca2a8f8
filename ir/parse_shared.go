// What the parsers of one Transform share, so that each text is read by only one of them.

package ir

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

type sharedReading struct {
	templates templateTable
	headers   []atomic.Pointer[Global] // by the hash of their text
	// literals gives a constant one address, whichever parser's template it comes from.
	literals sync.Map // by literalKey
}

func (m *Module) newSharedReading() *sharedReading {
	return &sharedReading{
		templates: make(templateTable, 1<<min(bits.Len(uint(len(m.src)/128)), 14)),
		headers:   make([]atomic.Pointer[Global], 2*len(m.globalList)),
	}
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
		p.helper.shared, p.helper.attrSets, p.helper.typedAttrs, p.helper.derivedTypes = p.shared, p.attrSets, p.typedAttrs, p.derivedTypes
	}
	return p.helper
}
