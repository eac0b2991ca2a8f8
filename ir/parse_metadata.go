// The index of numbered metadata, and the parsing of metadata.

package ir

import (
	"strings"
	"sync/atomic"
)

// A metadataIndex finds numbered nodes. Most are never mentioned by an instruction, so the
// scan records only offsets, and nodes are made a page at a time when first needed.
type metadataIndex struct {
	offsets numberTable[int32]
	pages   []atomic.Pointer[nodePage]
	sparse  map[int]*node
	next    int // greater than every number
}

type nodePage [64]node

func (x *metadataIndex) seal(m *Module) {
	x.pages = make([]atomic.Pointer[nodePage], len(x.offsets.dense)/len(nodePage{})+1)
	x.sparse = make(map[int]*node)
	for number, offset := range x.offsets.sparse {
		x.sparse[number] = &node{module: m, offset: offset, number: int32(number)}
	}
}

// node returns node !number, or nil.
func (m *Module) node(number int) *node {
	x := &m.metadata
	if uint(number) >= uint(len(x.offsets.dense)) || x.offsets.dense[number] == 0 {
		return x.sparse[number]
	}
	const pageSize = len(nodePage{})
	page := cached(&x.pages[number/pageSize], func() *nodePage {
		page, first := new(nodePage), number-number%pageSize
		for i := range page {
			page[i].module, page[i].offset, page[i].number = m, x.offsets.get(first+i), int32(first+i)
		}
		return page
	})
	return &page[number%pageSize]
}

// parse reads the node's text. A malformed node has no content, which tells analyses nothing.
func (n *node) parse() *content {
	c := &noContent
	_ = n.module.withParser(int(n.offset), len(n.module.src), func(p *parser) { c = p.parseNode() })
	return c
}

// parseNodeRef reads a reference to a numbered node, or a node written in place.
func (p *parser) parseNodeRef() Metadata {
	if p.tok == tokMetaID {
		n := p.m.node(p.number)
		if n == nil {
			p.failAt(p.start, "undefined metadata !%s", p.text)
		}
		p.next()
		return Metadata{n}
	}
	const empty = "!DIExpression()"
	if strings.HasPrefix(p.src[p.start:], empty) {
		p.seek(p.start + len(empty))
		return emptyExpression
	}
	start := p.start
	c := p.parseNode()
	c.source = p.since(start)
	return newMetadata(c)
}

func (p *parser) parseNode() *content {
	p.enter()
	c := &content{form: formTuple, distinct: p.acceptWord("distinct")}
	switch {
	case p.accept('!'):
		p.parseTuple(c)
	case p.tok == tokMetaName:
		c.form, c.text = formRecord, p.text
		p.next()
		p.expect('(')
		for i := 0; p.more(i, ')'); i++ {
			name := ""
			if p.tok == tokLabel {
				name = p.take(tokLabel, "")
			}
			c.names, c.operands = append(c.names, name), append(c.operands, p.parseField())
		}
	default:
		p.expected("a metadata node")
	}
	p.depth--
	return c
}

func (p *parser) parseTuple(c *content) {
	p.expect('{')
	for i := 0; p.more(i, '}'); i++ {
		c.operands = append(c.operands, p.parseMetadata())
	}
}

// parseMetadata reads anything that can be an operand of a tuple.
func (p *parser) parseMetadata() Metadata {
	switch {
	case p.acceptWord("null"):
		return Metadata{}
	case p.tok == '!' && p.peek() == '"':
		p.next()
		return StringMetadata(unquote(p.take(tokString, "a string")))
	case p.atType():
		return ConstantMetadata(p.parseTypedConstant())
	}
	return p.parseNodeRef()
}

// parseField reads the value of a field of a specialised node.
func (p *parser) parseField() Metadata {
	switch {
	case p.tok == tokString:
		return StringMetadata(unquote(p.take(tokString, "")))
	case p.tok == '{':
		p.enter()
		c := &content{form: formTuple}
		p.parseTuple(c)
		p.depth--
		return newMetadata(c)
	case p.tok == tokInt || p.tok == tokWord && !p.atType() && p.text != "null":
		start := p.start
		for p.next(); p.accept('|'); {
			p.skip()
		}
		return wordMetadata(p.since(start))
	}
	return p.parseMetadata()
}

func metadataValue(md Metadata) *Value {
	v := newConstant(OpMetadata, MetadataType, nil)
	v.extra.node = md.n
	return v
}
