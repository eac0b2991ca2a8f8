// The parsing of a function's body: blocks, local names and the layout of the text.

package ir

import (
	"slices"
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
	s.f = a.adopt(&Function{Name: strings.Clone(g.Value.Name), Module: p.m, Global: g})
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
		start := int(g.nameEnd) + param.start
		p.defineValue(v, p.definedName(param.name, start), start)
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
	if s.awaited > 0 {
		undefined := slices.DeleteFunc(s.forward, func(ref forwardRef) bool { return s.lookup(ref.name).defined() })
		first := slices.MinFunc(undefined, func(a, b forwardRef) int { return a.start - b.start })
		p.failAt(first.start, "%s is not defined", first.name)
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
	start, next, written := p.start, p.start, unwritten
	source := span{lead: int32(s.trail)}
	if p.tok == tokLabel {
		text := p.text
		s.trail = p.trailEnd(p.end)
		source.start, source.end, source.trail = int32(start), int32(p.end), int32(s.trail)
		if next = usualStatement(p.src, s.trail); next == 0 {
			p.next()
			next = p.start
		}
		written = p.definedName(text, start)
	}
	name, state, earlier := p.claim(written, start)
	b := earlier.block
	if earlier.value != nil {
		p.failAt(start, "%s is a label, but was used as a value", name)
	} else if b == nil {
		b = s.f.arena.blocks.one()
		s.bind(name, local{block: b})
	}
	b.ID, b.Name, b.number, b.state, b.source, b.Func = int32(len(s.f.Blocks)), name.name, int32(name.number), state, source, s.f
	s.f.Blocks = append(s.f.Blocks, b)
	for b.last == nil || !b.last.Op.IsTerminator() {
		next = p.parseStatement(b, next)
	}
}

// usualStatement returns where the statement starts that follows a line's end at i,
// if it is one of the commonest as LLVM lays them out, and otherwise 0.
func usualStatement(src string, i int) int {
	if len(src)-i < 12 {
		return 0
	}
	switch s := src[i : i+12]; {
	case s[:4] == "\n  %" && isNameByte[s[4]], s[:9] == "\n  store ", s[:6] == "\n  br ", s[:8] == "\n  call ", s[:7] == "\n  ret ":
		return i + 3
	case s[:10] == "\n    #dbg_":
		return i + 5
	}
	return 0
}

// parseResult reads the "%name = " at start, and returns where the instruction follows.
func (p *parser) parseResult(start int) (name localName, instruction int) {
	if len(p.src)-start >= 12 {
		if number, digits := shortNumber(p.m.bytes[start+1 : start+9]); digits > 0 && p.src[start+1+digits:][:3] == " = " {
			return localName{number: number}, start + len("% = ") + digits
		}
	}
	p.seek(start)
	if name = p.definedName(p.text, start); strings.HasPrefix(p.src[p.end:], " = ") {
		return name, p.end + len(" = ")
	}
	p.next()
	p.expect('=')
	return name, p.start
}

// parseStatement reads an instruction with its result's name, or a debug record, and appends it to b.
// It returns where the next token starts.
func (p *parser) parseStatement(b *Block, start int) int {
	s := &p.body
	name, instruction := unwritten, start
	if start < len(p.src) && p.src[start] == '%' {
		name, instruction = p.parseResult(start)
	}
	v := s.f.newValue(OpInvalid, Void)
	end, next := p.readInstruction(v, instruction)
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
		p.defineValue(v, name, start)
	} else if instruction > start {
		p.failAt(start, "this %s has no result to name", v.Op)
	}
	lead, trail := int32(s.trail), end
	if start != s.trail+3 || p.src[s.trail:][:3] != "\n  " {
		lead = p.leadStart(start)
	}
	if end == len(p.src) || p.src[end] != '\n' {
		trail = p.trailEnd(end)
	}
	v.source, s.trail = span{lead, int32(start), int32(end), int32(trail)}, trail
	return next
}

// leadStart returns where the line break and indentation before an instruction start.
// Anything between that and the previous instruction is recorded as comments, which
// stay where they are when the instruction goes.
func (p *parser) leadStart(start int) int32 {
	s := &p.body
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
	for strings.HasPrefix(src[end:], "        ") { // as LLVM pads a label
		end += 8
	}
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

// unwritten stands for the name of a definition that has none, and so gets the next number.
var unwritten = localName{number: -1}

// definedName is localName for a definition, whose text may be empty.
func (p *parser) definedName(text string, start int) localName {
	if text == "" || text == emptyName {
		return unwritten
	}
	return p.localName(text, start)
}

// claim returns the name for a definition, and the placeholder that earlier references to it made.
func (p *parser) claim(name localName, start int) (localName, state, local) {
	s, state := &p.body, ownsName
	if name.number < 0 {
		name.number, state = s.nextNumber, ownsName|implicit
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

func (p *parser) defineValue(v *Value, name localName, start int) {
	// Nearly always it has the next number, and has not been used yet.
	if s, n := &p.body, name.number; name.name == "" && n == s.nextNumber && n < len(s.numbered.dense) && s.numbered.dense[n] == (local{}) {
		s.numbered.dense[n].value, s.nextNumber, v.number = v, n+1, int32(n)
		v.state |= ownsName
		return
	}
	name, state, earlier := p.claim(name, start)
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
