// The parsing of attributes and calling conventions.

package ir

import (
	"math"
	"strings"
)

// atAttribute reports whether the token can start an attribute. Any word that means nothing
// else can, although summarizeOne accepts only those that it knows.
func (p *parser) atAttribute() bool {
	switch p.tok {
	case tokWord:
		return p.atFreeWord()
	case tokHash:
		return isDigit(p.text[0])
	}
	return p.tok == tokString
}

func (p *parser) skipAttribute() {
	isAlign := p.key.attr == AttrAlign
	p.next()
	switch {
	case p.tok == '(', isAlign && p.tok == tokInt:
		p.skip()
	case p.accept('='):
		p.skip()
	}
}

// parseAttrs reads any number of attributes. Each distinct text is summarised once.
func (p *parser) parseAttrs() *Attrs {
	start := p.start
	for p.atAttribute() {
		p.skipAttribute()
	}
	return p.attrsSince(start)
}

// A typedAttrs is how a parameter or an argument starts.
type typedAttrs struct {
	t     *Type
	attrs *Attrs
}

// parseTypedAttrs reads a type and its attributes. Few such texts occur, so one that a local follows is remembered.
func (p *parser) parseTypedAttrs() (*Type, *Attrs) {
	const longest = 160
	start := p.start
	text := p.src[start:min(start+longest, len(p.src))]
	text = text[:max(strings.IndexByte(text, '%'), 0)]
	if known, ok := p.typedAttrs[text]; ok {
		p.seek(start + len(strings.TrimRight(text, " ")))
		return known.t, known.attrs
	}
	t := p.parseValueType()
	if t == MetadataType {
		return t, nil
	}
	attrs := p.parseAttrs()
	if p.start == start+len(text) && p.src[p.prevEnd:p.start] == " " {
		p.typedAttrs[text] = typedAttrs{t, attrs}
	}
	return t, attrs
}

// parseFinalAttrs is parseAttrs at the end of a call or a declaration, where an unknown
// word that starts a line is more likely the start of the next thing.
func (p *parser) parseFinalAttrs() *Attrs {
	start := p.start
	for p.atAttribute() {
		if p.tok == tokWord && p.key == &unknownWord && strings.Contains(p.src[p.prevEnd:p.start], "\n") {
			break
		}
		p.skipAttribute()
	}
	return p.attrsSince(start)
}

func (p *parser) attrsSince(start int) *Attrs {
	if start == p.start {
		return nil
	}
	text := p.since(start)
	a := p.attrSets[text]
	if a == nil {
		a = &Attrs{text: text}
		saved := p.lexer
		p.summarize(a, start, p.prevEnd, true)
		p.lexer = saved
		p.attrSets[text] = a
	}
	return a
}

// summarize adds to a the attributes between two offsets: its own text, or a group that this names.
func (p *parser) summarize(a *Attrs, start, end int, own bool) {
	p.src = p.whole[:end]
	for p.seek(start); p.tok != tokEOF; {
		if !p.atAttribute() || p.tok == tokHash && (!own || len(p.whole) != len(p.m.src)) { // A snippet has no groups.
			p.expected("an attribute")
		}
		first := p.lexer
		p.skipAttribute()
		item, rest := attrItem{text: p.since(first.start)}, p.lexer
		p.lexer = first
		if p.tok == tokHash {
			for _, group := range p.m.attrGroups[parseNumber(p.text)] {
				p.summarize(a, group.start, group.end, false)
			}
		} else {
			item.kind = p.summarizeOne(a)
		}
		a.set |= item.kind
		if own {
			a.items = append(a.items, item)
		} else {
			a.grouped = append(a.grouped, item)
		}
		p.lexer = rest
	}
}

// summarizeOne records the arguments of one attribute and returns its kind.
func (p *parser) summarizeOne(a *Attrs) Attr {
	word, kind := p.text, p.key.attr
	if p.accept(tokString) {
		if a.stringsByName == nil {
			a.stringsByName = make(map[string]string)
		}
		a.stringsByName[unquote(word)] = ""
		if p.accept('=') {
			a.stringsByName[unquote(word)] = unquote(p.take(tokString, "a string"))
		}
		return 0
	}
	key, start := p.key, p.start
	p.next()
	hasArgument := p.accept('(') || p.accept('=')
	switch {
	case !key.isAttr:
		p.unknownAt(start, "unknown keyword %q", word)
	case hasArgument && !key.takesArguments:
		p.unknownAt(start, "unknown argument of %s", word)
	}
	a.keywords = append(a.keywords, key.word)
	switch word {
	case "align":
		a.align = 1 << (p.parseAlignment() - 1)
	case "dereferenceable":
		a.dereferenced = int64(min(p.unsigned(math.MaxUint64), math.MaxInt64))
	case "dereferenceable_or_null":
		a.orNull = int64(min(p.unsigned(math.MaxUint64), math.MaxInt64))
	case "byval", "byref", "sret", "inalloca", "preallocated":
		a.pointee = p.parseType()
	case "range":
		a.lower, a.upper = p.parseRange()
	case "allocsize":
		if a.allocSize = [2]int{int(p.unsigned(math.MaxUint32)), -1}; p.accept(',') {
			a.allocSize[1] = int(p.unsigned(math.MaxUint32))
		}
	case "captures":
		if p.acceptWord("none") && p.tok == ')' {
			return AttrNoCapture
		}
	case "dead_on_return":
		if hasArgument { // only some of the bytes
			return 0
		}
	case "denormal_fpenv": // for example (ieee, float: preservesign|dynamic)
		for ; hasArgument && p.tok != ')' && p.tok != tokEOF; p.next() {
			a.flushes = a.flushes || p.tok == tokWord && p.text != "ieee" && p.text != "float"
		}
	case "memory":
		a.deny(p.parseMemory())
	default:
		if allowed, ok := oldMemoryAttrs[word]; ok {
			a.deny(allowed)
		} else if strings.HasPrefix(word, "sanitize_") {
			return AttrSanitize
		}
	}
	return kind
}

var oldMemoryAttrs = map[string]MemoryAttr{
	"readnone":                      {},
	"readonly":                      {ReadAccess, ReadAccess, ReadAccess},
	"writeonly":                     {WriteAccess, WriteAccess, WriteAccess},
	"argmemonly":                    {Args: ReadWriteAccess},
	"inaccessiblememonly":           {Inaccessible: ReadWriteAccess},
	"inaccessiblemem_or_argmemonly": {Args: ReadWriteAccess, Inaccessible: ReadWriteAccess},
}

func (a *Attrs) deny(allowed MemoryAttr) {
	a.denied.Args |= ReadWriteAccess &^ allowed.Args
	a.denied.Inaccessible |= ReadWriteAccess &^ allowed.Inaccessible
	a.denied.Other |= ReadWriteAccess &^ allowed.Other
}

var accessesByKeyword = map[string]Access{"none": NoAccess, "read": ReadAccess, "write": WriteAccess, "readwrite": ReadWriteAccess}

func (p *parser) parseMemory() (allowed MemoryAttr) {
	var targetState Access
	for i := 0; p.more(i, ')'); i++ {
		var class string
		if p.tok == tokLabel || p.peek() == ':' {
			class = p.text
			p.next()
			p.accept(':')
		}
		access, ok := accessesByKeyword[p.text]
		if !ok || p.tok != tokWord {
			p.expected("none, read, write or readwrite")
		}
		p.next()
		switch {
		case class == "":
			allowed = MemoryAttr{access, access, access}
		case class == "argmem":
			allowed.Args = access
		case class == "inaccessiblemem":
			allowed.Inaccessible = access
		case strings.HasPrefix(class, "target_mem"):
			targetState |= access
		default:
			allowed.Other |= access
		}
	}
	allowed.Inaccessible |= targetState
	return allowed
}

func (p *parser) parseRange() (lower, upper Int) {
	start := p.start
	t := p.parseType()
	if !t.IsInt() {
		p.failAt(start, "a range needs an integer type")
	}
	bound := func() Int {
		if p.tok != tokInt {
			p.expected("an integer")
		}
		return p.parseLiteral(t).literal()
	}
	lower = bound()
	p.expect(',')
	return lower, bound()
}

// parseAlignment reads the number after "align" and returns it in the form of Value.align.
func (p *parser) parseAlignment() uint8 {
	start := p.start
	n := p.unsigned(1 << 32)
	if n == 0 || n&(n-1) != 0 {
		p.failAt(start, "an alignment must be a power of two")
	}
	return encodeAlign(n)
}

// parseConvention reads an optional calling convention. The C convention is "".
func (p *parser) parseConvention() string {
	start, word := p.start, p.text
	if p.tok != tokWord || p.key != &unknownWord || !IsConvention(word) {
		return ""
	}
	if p.next(); word == "cc" || p.tok == '(' {
		p.skip()
	}
	if word == "ccc" {
		return ""
	}
	return p.since(start)
}
