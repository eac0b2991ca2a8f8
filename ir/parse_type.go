// The parser's state, and the parsing of types.

package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A parser reads one piece of a module at a time. It belongs to one goroutine.
type parser struct {
	lexer
	m     *Module
	depth int // of types, constants and metadata being read
	body  bodyState

	// undefinedTypes has the first mention of each named type not defined yet. It is nil after the scan.
	undefinedTypes map[*Type]int
	typeStack      []*Type
	shape          Shape
	derivedTypes   map[typeKey]*Type // spares a trip to the shared table
	attrSets       map[string]*Attrs
	typedAttrs     map[string]typedAttrs
	literals       map[literalKey]*Value
	shared         *sharedReading // nil unless it reads many functions
	outline        *outline       // of the line last read
	helper         *parser
}

func (m *Module) newParser() *parser {
	return &parser{
		lexer:        lexer{file: m.Name, whole: m.src, marks: &m.marks},
		m:            m,
		derivedTypes: make(map[typeKey]*Type),
		attrSets:     make(map[string]*Attrs),
		typedAttrs:   make(map[string]typedAttrs),
		literals:     make(map[literalKey]*Value),
	}
}

// open starts reading the input between two offsets.
func (p *parser) open(start, end int) {
	p.src, p.depth, p.typeStack = p.whole[:end], 0, p.typeStack[:0]
	p.seek(start)
}

// enter counts a level of recursion, which the caller ends by decrementing p.depth.
func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.failAt(p.start, "nested more than %d levels deep", MaxNesting)
	}
}

// ParseType parses a type that mentions no named struct.
func ParseType(text string) (t *Type, err error) {
	defer catch(&err)
	p := (&Module{Name: "type", src: text}).newParser()
	p.open(0, len(text))
	parsed := p.parseType()
	if p.tok != tokEOF {
		p.expected("the end of the type")
	}
	return parsed, nil
}

// atSizedType reports whether the token is an integer or a byte type, such as i256 or b8.
// The keyword table has only the narrow integers.
func (l *lexer) atSizedType() bool {
	return l.tok == tokWord && len(l.text) > 1 && (l.text[0] == 'i' || l.text[0] == 'b') && digitsEnd(l.text, 1) == len(l.text)
}

func (p *parser) atType() bool {
	return p.key.typ != nil || p.tok == tokLocal || p.tok == '[' || p.tok == '<' || p.tok == '{' ||
		p.isWord("target") || p.atSizedType()
}

func (p *parser) parseType() *Type {
	t := p.key.typ
	if t == nil {
		p.enter()
		t = p.parseDerivedType()
		p.depth--
	} else if p.next(); t == Ptr && p.isWord("addrspace") {
		t = PointerType(p.parseAddrSpace(0))
	}
	for {
		switch {
		case p.tok == '*' || p.isWord("addrspace"):
			t = PointerType(p.parseAddrSpace(0))
			p.expect('*')
		case p.tok == '(':
			t = p.parseFuncType(t)
		default:
			return t
		}
	}
}

// parseValueType reads the type of something that can be stored, passed or computed.
func (p *parser) parseValueType() *Type {
	start := p.start
	t := p.parseType()
	if t.Kind == VoidKind || t.Kind == FuncKind || t.Kind == LabelKind {
		p.failAt(start, "no value can have type %s here", t)
	}
	return t
}

func (p *parser) parseElementType() *Type {
	start := p.start
	t := p.parseValueType()
	if t.Kind == MetadataKind || t.Kind == TokenKind {
		p.failAt(start, "%s cannot be an element type", t)
	}
	return t
}

func (p *parser) parseDerivedType() *Type {
	switch {
	case p.tok == tokLocal:
		return p.parseNamedType()
	case p.atStruct():
		fields, packed := p.parseFields()
		return StructType(fields, packed)
	case p.accept('['):
		return p.parseSequence(ArrayKind, false, ']')
	case p.accept('<'):
		scalable := p.acceptWord("vscale")
		if scalable {
			p.expectWord("x")
		}
		return p.parseSequence(VectorKind, scalable, '>')
	case p.acceptWord("target"):
		return p.parseTargetType()
	case !p.atSizedType():
		p.expected("a type")
	}
	bits := parseNumber(p.text[1:])
	if bits < 1 || bits > MaxIntBits {
		p.failAt(p.start, "an integer's width must be from 1 to %d bits", MaxIntBits)
	}
	if p.take(tokWord, "")[0] == 'b' {
		return byteType(bits)
	}
	return IntType(bits)
}

func (p *parser) atStruct() bool { return p.tok == '{' || p.tok == '<' && p.peek() == '{' }

func (p *parser) parseNamedType() *Type {
	name := canonicalName(p.text)
	t := p.m.types[name]
	if t == nil {
		if p.undefinedTypes == nil {
			p.failAt(p.start, "undefined type %%%s", name)
		}
		t = p.m.newStruct(name)
		p.undefinedTypes[t] = p.start
	}
	if t.unknown != nil {
		panic(t.unknown)
	}
	p.next()
	return t
}

// parseFields reads a struct's body. The result is valid until the next type is read.
func (p *parser) parseFields() (fields []*Type, packed bool) {
	packed = p.accept('<')
	p.expect('{')
	base := len(p.typeStack)
	for i := 0; p.more(i, '}'); i++ {
		field := p.parseElementType()
		p.typeStack = append(p.typeStack, field)
	}
	if packed {
		p.expect('>')
	}
	return p.popTypes(base), packed
}

func (p *parser) popTypes(base int) []*Type {
	types := p.typeStack[base:]
	p.typeStack = p.typeStack[:base]
	return types
}

// parseSequence reads the "N x T" of an array or vector, and the closing bracket.
func (p *parser) parseSequence(kind Kind, scalable bool, closing token) *Type {
	start := p.start
	n := int64(p.unsigned(math.MaxUint64))
	p.expectWord("x")
	elem := p.parseElementType()
	p.expect(closing)
	key := typeKey{kind: kind, flag: scalable, size: n, elem: elem.id}
	t := p.derivedTypes[key]
	switch {
	case t != nil:
		return t
	case kind == ArrayKind && n < 0: // longer than Len can say, and than any memory
		t = intern(key, func(t *Type) { t.Elem, t.Len, t.text = elem, math.MaxInt64, fmt.Sprintf("[%d x %s]", uint64(n), elem) })
	case kind == ArrayKind:
		t = ArrayType(n, elem)
	case n < 1 || n > math.MaxUint32:
		p.failAt(start, "a vector must have from 1 to %d elements", uint32(math.MaxUint32))
	case elem.IsAggregate() || elem.IsVector():
		p.failAt(start, "%s cannot be a vector's element type", elem)
	default:
		t = VectorType(n, elem, scalable)
	}
	p.derivedTypes[key] = t
	return t
}

func (p *parser) parseFuncType(result *Type) *Type {
	if result.Kind == FuncKind || result == LabelType || result == MetadataType {
		p.failAt(p.start, "a function cannot return %s", result)
	}
	p.enter()
	p.expect('(')
	base, variadic := len(p.typeStack), false
	for i := 0; p.more(i, ')'); i++ {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		param := p.parseValueType()
		p.typeStack = append(p.typeStack, param)
	}
	p.depth--
	return p.funcType(result, p.popTypes(base), variadic)
}

func (p *parser) funcType(result *Type, params []*Type, variadic bool) *Type {
	key := typeKey{kind: FuncKind, flag: variadic, elem: result.id, detail: fieldsKey(params)}
	t := p.derivedTypes[key]
	if t == nil {
		t = FuncType(result, params, variadic)
		p.derivedTypes[key] = t
	}
	return t
}

func (p *parser) parseTargetType() *Type {
	p.expect('(')
	text := appendQuoted([]byte("target("), unquote(p.take(tokString, "the type's name")))
	var params []*Type
	for p.more(1, ')') {
		if text = append(text, ", "...); p.tok == tokInt {
			text = strconv.AppendUint(text, p.unsigned(math.MaxUint32), 10)
		} else {
			params = append(params, p.parseType())
			text = params[len(params)-1].appendTo(text)
		}
	}
	spelling := string(append(text, ')'))
	return intern(typeKey{kind: TargetKind, detail: spelling + fieldsKey(params)}, func(t *Type) { t.text, t.params = spelling, params })
}

// parseAddrSpace reads an optional addrspace(N).
func (p *parser) parseAddrSpace(absent int) int {
	if !p.acceptWord("addrspace") {
		return absent
	}
	p.expect('(')
	var space int
	if p.tok == tokString {
		var known bool
		if space, known = namedAddrSpace(p.m.layoutText, unquote(p.text)); !known {
			p.expected("an address space that the data layout names")
		}
		p.next()
	} else {
		space = int(p.unsigned(1<<24 - 1))
	}
	p.expect(')')
	return space
}

// namedAddrSpace resolves "A" (allocas), "G" (globals), "P" (code) or the name in a pN(name) entry.
func namedAddrSpace(layout, name string) (space int, known bool) {
	known = name == "A" || name == "G" || name == "P"
	for entry := range strings.SplitSeq(layout, "-") {
		if digits, ok := strings.CutPrefix(entry, name); ok && known {
			space = max(parseNumber(digits), 0)
		} else if head, _, ok := strings.Cut(entry, "("+name+")"); ok {
			return max(parseNumber(strings.TrimLeft(head, "pue")), 0), true
		}
	}
	return space, known
}
