// The top-level scan, which finds where each function, global, type and metadata node lies.
//
// Nothing else can start before it ends, so it reads as little as it can. It passes
// over a function's body by matching braces, and over metadata a line at a time if that is laid
// out as LLVM prints it. Everything else is read token by token.

package ir

import (
	"slices"
	"strconv"
	"strings"
)

type scanner struct {
	*parser
	found                    *findings // set when it scans a piece, and must leave the module alone
	structs                  []namedStruct
	nextUnnamed              int // the number of the next global without a name
	stop                     int // where a run of nodes is to end
	braces                   braceMatcher
	atSign, semicolon, slash cursor // for metadata
	wasted                   int    // bytes read by failed jumps, which stop before they can take quadratic time
}

type namedStruct struct {
	t     *Type
	start int
}

// An extent is a range of input offsets.
type extent struct{ start, end int }

func (m *Module) scan() (err error) {
	defer catch(&err)
	s := scanner{parser: m.newParser()}
	s.undefinedTypes = make(map[*Type]int)
	m.metadata.offsets.reset(len(m.src) / 4)
	s.open(0, len(m.src))
	for s.isWord("target") || s.isWord("source_filename") {
		s.tolerantly(func() { s.scanTarget() })
	}
	m.preambleEnd = s.prevEnd
	m.scanWithHelp(func(ahead *lookahead) {
		for s.tok != tokEOF {
			if !s.adopt(ahead.pieceAt(s.start)) {
				s.stop = ahead.nextStart()
				s.tolerantly(s.scanEntity)
			}
		}
	})
	if e := m.unknown.entity; e != nil && len(m.globals) == 0 { // this is hardly IR at all
		return e.located()
	}
	m.metadata.seal(m)
	s.checkStructs()
	return nil
}

// tolerantly calls scan at an entity, and skips the entity if it has unknown syntax.
func (s *scanner) tolerantly(scan func()) {
	start := s.start
	err := try(scan)
	if cause, ok := err.(*unknownError); ok {
		if try(func() { s.skipUnknown(start, cause) }) == nil {
			return
		}
		err = cause.located()
	}
	if err != nil {
		panic(err)
	}
}

// try returns the fault that read panics with, if any.
func try(read func()) (err error) {
	defer catch(&err)
	read()
	return nil
}

// skipUnknown moves past the entity at start, which has unknown syntax.
func (s *scanner) skipUnknown(start int, cause *unknownError) {
	s.open(start, len(s.whole))
	switch {
	case s.tok == tokLocal:
		name := canonicalName(s.text)
		if s.m.types[name] == nil {
			s.m.newStruct(name)
		}
		t := s.m.types[name]
		if t.Name != name { // an alias, defined twice
			panic(cause)
		}
		t.unknown, t.Opaque, t.unsized = cause, true, true
		delete(s.undefinedTypes, t)
	case s.tok == tokGlobal, cause.offset == start && !s.atUnknownEntity():
		panic(cause)
	}
	s.m.unknown.noteEntity(cause)
	if s.atEntity() {
		s.next()
	}
	s.skipEntity()
}

// scanTarget reads a target or source_filename line, if there is one.
func (s *scanner) scanTarget() bool {
	if !s.acceptWord("target") && !s.isWord("source_filename") {
		return false
	}
	if !s.isWord("triple") && !s.isWord("datalayout") && !s.isWord("source_filename") {
		s.expected("triple or datalayout")
	}
	property := s.take(tokWord, "")
	s.expect('=')
	start := s.start
	switch value := unquote(s.take(tokString, "a string")); property {
	case "triple":
		s.m.Triple = value
	case "datalayout":
		if err := s.m.setLayout(value); err != nil {
			s.failAt(start, "%v", err)
		}
	}
	return true
}

func (s *scanner) scanEntity() {
	switch start := s.start; {
	case s.tok == tokMetaID:
		s.scanMetadata()
	case s.isWord("define"), s.isWord("declare"):
		s.scanFunction()
	case s.tok == tokGlobal:
		g := s.addGlobal(GlobalVariable, start, false)
		s.expect('=')
		g.end = int32(s.skipEntity())
	case s.tok == tokLocal:
		s.scanType()
	case s.tok == tokMetaName:
		name := unescape(s.take(tokMetaName, ""))
		s.expect('=')
		s.m.namedMetadata[name] = append(s.m.namedMetadata[name], s.start)
		s.skipNode()
	case s.acceptWord("attributes"):
		number := parseNumber(s.take(tokHash, "an attribute group"))
		s.expect('=')
		inside := s.end
		s.skipGroup('{')
		s.m.attrGroups[number] = append(s.m.attrGroups[number], extent{inside, s.prevEnd - 1})
	case s.accept(tokComdat):
		s.expect('=')
		s.expectWord("comdat")
		s.take(tokWord, "a selection kind")
	case s.accept(tokSummary):
		s.expect('=')
		s.skipEntity()
	case s.acceptWord("module"):
		s.expectWord("asm")
		s.take(tokString, "a string")
	case s.atUseListOrder():
		s.m.marks.useListOrder.Store(true)
		s.skipUseListOrder()
	case !s.scanTarget():
		s.expected(anEntity)
	}
}

func (l *lexer) skipGroup(opening token) {
	if l.tok != opening {
		l.expect(opening)
	}
	l.skip()
}

func (l *lexer) atUseListOrder() bool { return l.isWord("uselistorder") || l.isWord("uselistorder_bb") }

func (l *lexer) skipUseListOrder() {
	for !l.accept(',') || l.tok != '{' {
		l.skip()
	}
	l.skip()
}

// atEntity reports whether the token starts a top-level entity or ends the file.
func (s *scanner) atEntity() bool {
	switch s.tok {
	case tokGlobal, tokLocal, tokComdat, tokMetaName, tokMetaID, tokSummary:
		return s.peek() == '='
	case tokWord:
		switch s.text {
		case "define", "declare", "attributes", "module", "source_filename", "uselistorder", "uselistorder_bb":
			return true
		case "target":
			return s.peek() != '('
		}
	}
	return s.tok == tokEOF
}

// skipEntity moves to the next entity and returns where the current one ends.
func (s *scanner) skipEntity() int {
	for unknown := false; !s.atEntity(); s.skip() {
		if unknown = unknown || s.atUnknownEntity(); unknown && s.tok == tokGlobal {
			s.leaveToScan()
			s.m.mentioned[canonicalName(s.text)] = true
		}
	}
	return s.prevEnd
}

// leaveToScan ends a piece, at an entity that depends on others or that its findings cannot hold.
func (s *scanner) leaveToScan() {
	if s.found != nil {
		s.failAt(s.start, "the piece ends here")
	}
}

// addGlobal records the global that the current token names.
func (s *scanner) addGlobal(kind GlobalKind, start int, isDefinition bool) *Global {
	name := canonicalName(s.text)
	if name == emptyName {
		s.leaveToScan()
		name = strconv.Itoa(s.nextUnnamed)
	}
	g := s.m.newGlobal(kind, name)
	g.start, g.nameStart, g.nameEnd, g.Defined = int32(start), int32(s.start), int32(s.end), isDefinition
	if s.found != nil {
		s.found.globals = append(s.found.globals, g)
	} else {
		s.register(g)
	}
	s.next()
	return g
}

func (s *scanner) register(g *Global) {
	m, name := s.m, g.Value.Name
	if number := parseNumber(name); number >= 0 {
		s.nextUnnamed = number + 1
	}
	m.globals[name] = g
	if m.globalList = append(m.globalList, g); len(m.globals) < len(m.globalList) {
		s.failAt(int(g.nameStart), "@%s is defined twice", name)
	}
	if g.Defined {
		m.functions = append(m.functions, g)
	}
}

func (s *scanner) scanFunction() {
	start, defined := s.start, s.text == "define"
	for s.next(); s.tok != tokGlobal; s.skip() {
		if s.atEntity() {
			s.expected("the function's name")
		}
	}
	g := s.addGlobal(GlobalFunction, start, defined)
	if defined {
		if g.end = int32(s.jumpOverBody()); g.end > 0 {
			return
		}
	}
	g.end = int32(s.skipEntity())
}

// jumpOverBody moves from a function's header to the next entity, and returns where the function ends.
// If its braces do not start on the header's line, or no entity follows them, it stays and returns 0.
func (s *scanner) jumpOverBody() int {
	src, start := s.src, s.start
	if s.wasted > len(src) || strings.Contains(src[start:s.braces.opening.next(src, '{', start)], "\n") {
		return 0
	}
	// Types and constants in the header have braces too.
	for end := start; !strings.HasSuffix(src[:end], "\n}"); {
		if end = s.braces.groupEnd(src, end); end == 0 {
			s.wasted += len(src)
			break
		}
		if s.seek(end); s.atEntity() {
			return end
		}
	}
	s.seek(start)
	return 0
}

// scanMetadata indexes a run of numbered nodes.
func (s *scanner) scanMetadata() {
	src, i := s.src, s.start
	// A line is taken for one whole node if the next line starts another node, and if it has
	// no = or @ that could start another entity, no comment and no unclosed string.
	for s.wasted <= len(src) && i < s.stop {
		digits := digitsEnd(src, i+1)
		end := lineEnd(src, digits)
		node, ok := strings.CutPrefix(strings.TrimSuffix(src[digits:end], "\r"), " = ")
		if !ok || end+2 >= len(src) || src[end+1] != '!' || !isDigit(src[end+2]) ||
			!strings.HasSuffix(node, ")") && !strings.HasSuffix(node, "}") || strings.IndexByte(node, '=') >= 0 ||
			s.atSign.finds(src, '@', digits, end) || s.semicolon.finds(src, ';', digits, end) || s.slash.finds(src, '/', digits, end) ||
			strings.Count(node, `"`)%2 != 0 {
			s.wasted += end - i
			break
		}
		s.addNode(i, digits, digits+len(" = "))
		i = end + 1
	}
	if i > s.start { // the next call reads the node that ended the run
		s.seek(i)
		return
	}
	digits := s.end
	s.next()
	s.expect('=')
	s.addNode(i, digits, s.start)
	s.acceptWord("distinct")
	s.skipNode()
}

func (s *scanner) addNode(start, digitsEnd, offset int) {
	x := &s.m.metadata
	number := parseNumber(s.src[start+1 : digitsEnd])
	if number < 0 {
		s.failAt(start, "this number is too large")
	}
	if f := s.found; f != nil {
		if len(f.nodes) == 0 {
			f.firstNode = number
		} else if number != f.firstNode+len(f.nodes) {
			s.leaveToScan()
		}
		f.nodes = append(f.nodes, int32(offset))
		return
	}
	if number < x.next && x.offsets.get(number) != 0 {
		s.failAt(start, "!%d is defined twice", number)
	}
	x.offsets.set(number, int32(offset))
	x.next = max(x.next, number+1)
}

func (s *scanner) skipNode() {
	switch {
	case s.accept('!'):
		s.skipGroup('{')
	case s.accept(tokMetaName):
		s.skipGroup('(')
	default:
		s.expected("a metadata node")
	}
}

func (m *Module) newStruct(name string) *Type {
	text := "%" + name // a copy, so that whoever keeps the type does not keep the input
	t := &Type{Kind: StructKind, Name: text[1:], text: text, id: lastTypeID.Add(1)}
	m.types[name] = t
	return t
}

func (s *scanner) scanType() {
	// Aliases are spelled out wherever they are printed, so nested ones could grow without bound.
	const longestAlias = 4096
	start, name := s.start, canonicalName(s.text)
	s.next()
	s.expect('=')
	s.expectWord("type")
	t := s.m.types[name]
	if _, awaited := s.undefinedTypes[t]; t != nil && !awaited {
		s.failAt(start, "%%%s is defined twice", name)
	}
	if !s.isWord("opaque") && !s.atStruct() {
		alias := s.parseType()
		if s.m.types[name] != nil {
			s.failAt(start, "%%%s is not a struct, so it must be defined before it is used", name)
		}
		if len(alias.String()) > longestAlias {
			s.failAt(start, "a type alias may stand for at most %d bytes of text", longestAlias)
		}
		s.m.types[name], s.structs = alias, append(s.structs, namedStruct{alias, start})
		return
	}
	if t == nil {
		t = s.m.newStruct(name)
	}
	delete(s.undefinedTypes, t)
	if t.Opaque = s.acceptWord("opaque"); !t.Opaque {
		fields, packed := s.parseFields()
		t.Fields, t.Packed = slices.Clone(fields), packed
	}
	s.structs = append(s.structs, namedStruct{t, start})
}

// checkStructs makes sure that every named struct is defined and of finite depth.
func (s *scanner) checkStructs() {
	missing := namedStruct{start: len(s.src)}
	for t, start := range s.undefinedTypes {
		if start < missing.start {
			missing = namedStruct{t, start}
		}
	}
	if missing.t != nil {
		s.failAt(missing.start, "undefined type %s", missing.t)
	}
	for _, named := range s.structs {
		if _, ok := named.t.nesting(0); !ok {
			s.failAt(named.start, "%s contains itself or is nested more than %d levels deep", named.t, MaxNesting)
		}
	}
}

// nesting returns the depth of t and whether, found at the given level, it stays within MaxNesting.
// It fills in what could not be known until every struct was defined.
func (t *Type) nesting(level int) (depth int, ok bool) {
	if !t.IsAggregate() || t.depth > 0 || level > MaxNesting {
		return t.depth, level+t.depth <= MaxNesting
	}
	parts, unsized := t.Fields, t.Opaque
	if t.Kind == ArrayKind {
		parts = []*Type{t.Elem}
	}
	for _, part := range parts {
		d, ok := part.nesting(level + 1)
		if !ok {
			return 0, false
		}
		depth, unsized = max(depth, d), unsized || part.unsized
		if part.unknown != nil { // so t is this module's alone
			t.unknown = part.unknown
		}
	}
	if unsized && !t.unsized { // it was made before a struct in it was defined, so it is this module's alone
		t.unsized = true
	}
	if t.Name != "" {
		t.depth = depth + 1
	}
	return depth + 1, true
}
