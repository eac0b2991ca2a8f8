// The parsing of a function's body: blocks, local names and the layout of the text.

package ir

import (
	"strconv"
	"strings"
)

// bodyState is what a parser knows about the body that it is reading.
type bodyState struct {
	f          *Function
	named      map[string]local
	numbered   numberTable[local]
	nextNumber int
	forward    []forwardRef // since the last time that every name in use was defined
	awaited    int          // how many of those are still undefined
	phis       []*Value
	trail      int // where the text of the last label or instruction ends

	// The parts of the instruction being read.
	operands    []*Value
	blocks      []*Block
	argAttrs    []*Attrs
	attachments []Attachment
}

// A local is the value or block that a name stands for. Before its definition, a value is
// a placeholder with OpInvalid, and a block has no Func.
type local struct {
	value *Value
	block *Block
}

func (l local) defined() bool {
	return l.value != nil && l.value.Op != OpInvalid || l.block != nil && l.block.Func != nil
}

// A localName is a name or, if that is empty, a number.
type localName struct {
	name   string
	number int
}

func (n localName) String() string {
	if n.name == "" {
		return "%" + strconv.Itoa(n.number)
	}
	return "%" + n.name
}

type forwardRef struct {
	name  localName
	start int
}

// bodySource is what the writer needs to know of a body's text, beyond each instruction's span.
type bodySource struct {
	comments []extent // text between instructions that is more than a line break and indentation
	tail     int      // where the text after the last instruction starts
	names    int      // how many locals of the input are not numbered
	end      int      // just past the closing brace; an unknown entity may follow within the global's text

	hasGaps, hasRecords, hasDebugCalls bool
	castsFromBytes, castsToBytes       bool
}

func (s *bodyState) lookup(n localName) local {
	if n.name == "" {
		return s.numbered.get(n.number)
	}
	return s.named[n.name]
}

func (s *bodyState) bind(n localName, l local) {
	if n.name == "" {
		s.numbered.set(n.number, l)
	} else {
		s.named[n.name] = l
	}
}

// reference returns what a name that is used at start stands for. Before its definition,
// that is a placeholder: a value of type t or, if t is nil, a block.
func (s *bodyState) reference(n localName, t *Type, start int) local {
	found := s.lookup(n)
	if found != (local{}) {
		return found
	}
	if t == nil {
		found.block = s.f.arena.blocks.one()
	} else {
		found.value = s.f.arena.values.one()
		found.value.Type, found.value.Name, found.value.number, found.value.state = t, n.name, int32(n.number), ownsName
	}
	s.bind(n, found)
	s.forward = append(s.forward, forwardRef{n, start})
	s.awaited++
	return found
}

// parseFunction reads the definition g into memory from a.
func (p *parser) parseFunction(g *Global, a *arena) (f *Function, err error) {
	defer catch(&err)
	p.resolve(g)
	s := &p.body
	// Callers keep the name in their reports, and a slice of the input would keep all of that.
	s.f = &Function{Name: strings.Clone(g.Value.Name), Module: p.m, Global: g, arena: a}
	if len(s.named) > 256 || s.named == nil { // clearing costs as much as the map ever held
		s.named = make(map[string]local)
	}
	clear(s.named)
	s.numbered.reset(int(g.end - g.start))
	s.nextNumber, s.forward, s.awaited, s.phis = 0, s.forward[:0], 0, s.phis[:0]

	p.open(int(g.bodyStart), int(g.end))
	s.trail = p.trailEnd(int(g.bodyStart))
	s.f.Params = a.valueLists.many(len(g.params))
	for i, param := range g.params {
		v := s.f.newValue(OpArgument, g.ValueType.Fields[i])
		v.extra = a.extras.one()
		v.extra.fn, s.f.Params[i] = s.f, v
		p.defineValue(v, param.name, param.start)
	}
	for len(s.f.Blocks) == 0 || p.tok != '}' && !p.atUseListOrder() {
		p.parseBlock()
	}
	for p.atUseListOrder() {
		p.m.marks.useListOrder.Store(true)
		p.skipUseListOrder()
	}
	p.expect('}')
	s.f.body.end = p.prevEnd
	p.expectEnd(anEntity)
	for _, ref := range s.forward {
		if !s.lookup(ref.name).defined() {
			p.failAt(ref.start, "%s is not defined", ref.name)
		}
	}
	s.f.body.tail, s.f.body.names = s.trail, len(s.named)
	s.f.findPreds()
	return s.f, nil
}

func (f *Function) findPreds() {
	counts := f.arena.counts.many(len(f.Blocks))
	for _, b := range f.Blocks {
		for _, successor := range b.Successors() {
			counts[successor.ID]++
		}
	}
	for i, b := range f.Blocks {
		b.Preds = f.arena.blockLists.many(int(counts[i]))[:0]
	}
	for _, b := range f.Blocks {
		for _, successor := range b.Successors() {
			successor.Preds = append(successor.Preds, b)
		}
	}
}

func (p *parser) parseBlock() {
	s := &p.body
	start, text := p.start, ""
	source := span{lead: int32(s.trail)}
	if p.tok == tokLabel {
		text = p.take(tokLabel, "")
		s.trail = p.trailEnd(p.prevEnd)
		source.start, source.end, source.trail = int32(start), int32(p.prevEnd), int32(s.trail)
	}
	name, state, earlier := p.claim(text, start)
	b := earlier.block
	if earlier.value != nil {
		p.failAt(start, "%s is a label, but was used as a value", name)
	} else if b == nil {
		b = s.f.arena.blocks.one()
		s.bind(name, local{block: b})
	}
	b.ID, b.Name, b.number, b.state, b.source, b.Func = int32(len(s.f.Blocks)), name.name, int32(name.number), state, source, s.f
	s.f.Blocks = append(s.f.Blocks, b)
	for !p.parseStatement(b).Op.IsTerminator() {
	}
}

// parseStatement reads an instruction with its result's name, or a debug record, and appends it to b.
func (p *parser) parseStatement(b *Block) *Value {
	s := &p.body
	start, text, instruction := p.start, "", p.start
	if p.tok == tokLocal {
		if text, instruction = p.text, p.end+len(" = "); !strings.HasPrefix(p.src[p.end:], " = ") {
			p.next()
			p.expect('=')
			instruction = p.start
		}
	}
	v := s.f.newValue(OpInvalid, Void)
	p.readInstruction(v, instruction)
	v.Block, v.prev, v.order = b, b.last, orderGap
	if b.last == nil {
		b.first = v
	} else {
		b.last.next, v.order = v, b.last.order+orderGap
	}
	b.last = v
	for i := range v.operands {
		v.operands[i].link()
	}
	if v.Type != Void {
		p.defineValue(v, text, start)
	} else if text != "" {
		p.failAt(start, "this %s has no result to name", v.Op)
	}
	v.source = span{p.leadStart(start), int32(start), int32(p.prevEnd), int32(p.trailEnd(p.prevEnd))}
	s.trail = int(v.source.trail)
	return v
}

// leadStart returns where the line break and indentation before an instruction start.
// Anything between that and the previous instruction is recorded as comments, which
// stay where they are when the instruction goes.
func (p *parser) leadStart(start int) int32 {
	s := &p.body
	if p.src[s.trail:start] == "\n  " {
		return int32(s.trail)
	}
	i := start
	for i > s.trail && (p.src[i-1] == ' ' || p.src[i-1] == '\t') {
		i--
	}
	if i > s.trail && p.src[i-1] == '\n' {
		if i--; i > s.trail && p.src[i-1] == '\r' {
			i--
		}
	}
	if i > s.trail {
		s.f.body.comments = append(s.f.body.comments, extent{s.trail, i})
	}
	return int32(i)
}

// trailEnd returns the end of the line if only a comment or blanks follow offset i there, and otherwise i.
func (l *lexer) trailEnd(i int) int {
	src, end := l.src, i
	for end < len(src) && (src[end] == ' ' || src[end] == '\t') {
		end++
	}
	if end < len(src) && src[end] == ';' {
		end = commentEnd(src, end)
	}
	if end < len(src) && (src[end] == '\n' || src[end] == '\r') {
		return end
	}
	return i
}

func (p *parser) localName(text string, start int) localName {
	if !isDigit(text[0]) {
		return localName{name: canonicalName(text)}
	}
	if number := parseNumber(text); number >= 0 {
		return localName{number: number}
	}
	if strings.Trim(text, "0123456789") == "" {
		p.failAt(start, "this number is too large")
	}
	return localName{name: spellName(text)} // a label such as 1a:
}

// claim returns the name for a definition, which gets the next number if text is empty,
// and the placeholder that earlier references to it made.
func (p *parser) claim(text string, start int) (localName, state, local) {
	s := &p.body
	name, state := localName{number: s.nextNumber}, ownsName|implicit
	if text != "" && text != emptyName {
		name, state = p.localName(text, start), ownsName
	}
	earlier := s.lookup(name)
	if earlier.defined() {
		p.failAt(start, "%s is defined twice", name)
	}
	if earlier != (local{}) {
		if s.awaited--; s.awaited == 0 {
			s.forward = s.forward[:0]
		}
	}
	if name.name == "" {
		if name.number < s.nextNumber {
			p.failAt(start, "%s is out of order: the next number is %d", name, s.nextNumber)
		}
		s.f.body.hasGaps = s.f.body.hasGaps || name.number > s.nextNumber
		s.nextNumber = name.number + 1
	}
	return name, state, earlier
}

func (p *parser) defineValue(v *Value, text string, start int) {
	name, state, earlier := p.claim(text, start)
	if earlier.block != nil {
		p.failAt(start, "%s is a value, but was used as a label", name)
	}
	if placeholder := earlier.value; placeholder != nil {
		if placeholder.Type != v.Type {
			p.failAt(start, "%s has type %s, but was used as %s", name, v.Type, placeholder.Type)
		}
		for _, head := range [...]**Use{&placeholder.uses, &placeholder.debugUses} {
			for u := *head; u != nil; u = *head {
				u.unlink()
				u.value = v
				u.link()
			}
		}
	}
	v.Name, v.number = name.name, int32(name.number)
	v.state |= state
	p.body.bind(name, local{value: v})
}

// parseValue reads a local or a constant that must have type t.
func (p *parser) parseValue(t *Type) *Value {
	if p.tok != tokLocal {
		return p.parseConstant(t)
	}
	s := &p.body
	name := localName{number: p.number}
	if p.number < 0 {
		name = p.localName(p.text, p.start)
	}
	found := s.reference(name, t, p.start)
	switch v := found.value; {
	case v != nil && v.Type != t:
		p.failAt(p.start, "%s has type %s, not %s", name, v.Type, t)
	case found.block != nil:
		p.failAt(p.start, "%s is a label, not a value", name)
	}
	p.next()
	return found.value
}

// parseBlockRef reads the name of a block and adds the block to the instruction.
func (p *parser) parseBlockRef() {
	s := &p.body
	if p.tok != tokLocal {
		p.expected("the name of a block")
	}
	name := p.localName(p.text, p.start)
	found := s.reference(name, nil, p.start)
	if found.value != nil {
		p.failAt(p.start, "%s is a value, not a label", name)
	}
	s.blocks = append(s.blocks, found.block)
	p.next()
}
