// The parsing of the headers of globals. A header never needs another to be parsed first.

package ir

import "slices"

// load parses g's header with p, unless that has been done.
func (g *Global) load(p *parser) error {
	g.headerOnce.Do(func() {
		defer catch(&g.headerErr)
		p.open(int(g.start), int(g.end))
		if g.Kind == GlobalFunction {
			p.readFunctionHeader(g)
			g.recognise()
		} else {
			p.parseVariableHeader(g)
		}
	})
	return g.headerErr
}

// parseLinkage reads the keywords that come before a global's type or calling convention.
func (p *parser) parseLinkage(g *Global) (declared bool) {
	g.Linkage = "external"
	for p.tok == tokWord {
		switch p.text {
		case "private", "internal":
			g.Linkage, g.DSOLocal = p.text, true
		case "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr", "common", "appending":
			g.Linkage = p.text
		case "external", "extern_weak":
			g.Linkage, declared = p.text, true
		case "dso_local", "hidden", "protected":
			g.DSOLocal = true
		case "dso_preemptable", "default", "dllimport", "dllexport":
		case "thread_local":
			if g.ThreadLocal = true; p.peek() == '(' {
				p.next()
			}
		default:
			return declared
		}
		p.skip()
	}
	return declared
}

func (p *parser) parseUnnamedAddr(g *Global) {
	g.UnnamedAddr = p.acceptWord("unnamed_addr")
	p.acceptWord("local_unnamed_addr")
}

func (p *parser) parseVariableHeader(g *Global) {
	p.next()
	p.expect('=')
	declared := p.parseLinkage(g)
	p.parseUnnamedAddr(g)
	g.Value.Type = PointerType(p.parseAddrSpace(0))
	g.ExternallyInitialized = p.acceptWord("externally_initialized")
	switch {
	case p.acceptWord("alias"):
		g.Kind = GlobalAlias
	case p.acceptWord("ifunc"):
		g.Kind = GlobalIFunc
	case p.acceptWord("constant"):
		g.Constant = true
	case !p.acceptWord("global"):
		p.expected("global, constant, alias or ifunc")
	}
	g.ValueType = p.parseType()
	g.Defined = !declared || g.Kind != GlobalVariable
	if g.Kind != GlobalVariable {
		p.expect(',')
		g.Value.Type = p.parseAliaseeType()
	}
	if g.Defined {
		g.operandStart = int32(p.start)
		p.skipConstant()
	}
	for p.accept(',') {
		if !p.parseGlobalProperty(g) {
			p.expected("a property of the global")
		}
	}
	p.parseFinalAttrs()
	p.expectEnd("the end of the global")
}

// parseAliaseeType reads the type of an aliasee. An expression may be written without one,
// and then it is found inside the expression, which is left unread.
func (p *parser) parseAliaseeType() *Type {
	op := p.key.op
	if op == OpInvalid {
		return p.parseType()
	}
	saved := p.lexer
	for !p.accept('(') {
		if p.isWord("inrange") {
			p.next()
		}
		p.skip()
	}
	p.parseType()
	if op == OpGEP {
		p.expect(',')
	} else {
		p.skipConstant()
		p.expectWord("to")
	}
	t := p.parseType()
	p.lexer = saved
	return t
}

// skipConstant moves past a constant whose type has been read.
func (p *parser) skipConstant() {
	switch word := p.text; {
	case p.tok == tokEOF, p.atFreeWord() && p.peek() != '(':
		p.expected("a constant")
	case p.isWord("blockaddress"):
		p.skip() // unlike next, this takes note of it
	case p.key.op != OpInvalid:
		for p.tok == tokWord {
			if p.acceptWord("inrange") {
				p.skip()
			} else {
				p.next()
			}
		}
	case p.tok == tokWord && (word == "c" || word == "dso_local_equivalent" || word == "no_cfi" || p.peek() == '('):
		p.next()
	}
	p.skip()
}

// parseGlobalProperty reads one of the clauses that end a header, if there is one.
func (p *parser) parseGlobalProperty(g *Global) bool {
	switch {
	case p.tok == tokMetaName:
		kind := p.take(tokMetaName, "")
		g.AbsoluteSymbol = g.AbsoluteSymbol || kind == "absolute_symbol"
		if p.tok != tokMetaID { // a node in place, which might mention another global
			p.next()
			p.skip()
		} else if md := p.parseNodeRef(); kind == "dbg" && g.Kind == GlobalFunction {
			g.subprogram = md
		}
	case p.acceptWord("section"):
		g.Section = unquote(p.take(tokString, "a string"))
	case p.acceptWord("align"):
		g.Align = 1 << (p.parseAlignment() - 1)
	case p.acceptWord("no_sanitize_address"), p.acceptWord("no_sanitize_hwaddress"),
		p.acceptWord("sanitize_address_dyninit"), p.acceptWord("sanitize_memtag"):
	case p.isWord("gc"), p.isWord("partition"), p.isWord("code_model"):
		g.HasGC = g.HasGC || p.text == "gc"
		p.next()
		p.take(tokString, "a string")
	case p.acceptWord("comdat"), p.acceptWord("prefalign"):
		if p.tok == '(' {
			p.skip()
		}
	case p.isWord("prefix"), p.isWord("prologue"), p.isWord("personality"):
		g.HasPersonality = g.HasPersonality || p.text == "personality"
		p.next()
		p.parseType()
		p.skipConstant()
	default:
		return false
	}
	return true
}

func (p *parser) parseFunctionHeader(g *Global) {
	p.next()
	for p.tok == tokMetaName { // a declaration's metadata comes first
		p.parseGlobalProperty(g)
	}
	p.parseLinkage(g)
	g.convention = p.parseConvention()
	g.ResultAttrs = p.parseAttrs()
	result := p.parseType()
	if result.Kind == FuncKind || result == LabelType || result == MetadataType {
		p.failAt(p.start, "a function cannot return %s", result)
	}
	p.take(tokGlobal, "the function's name")
	p.expect('(')
	variadic := false
	var buffer [8]parameter
	params := buffer[:0]
	for i := 0; p.more(i, ')'); i++ {
		if variadic = p.acceptWord("..."); variadic {
			p.expect(')')
			break
		}
		t, attrs := p.parseTypedAttrs()
		if t == MetadataType {
			attrs = p.parseAttrs()
		}
		param := parameter{attrs: attrs, start: p.start - int(g.nameEnd)}
		if p.tok == tokLocal {
			param.name = p.take(tokLocal, "")
		}
		p.typeStack, params = append(p.typeStack, t), append(params, param)
	}
	g.ValueType, g.params = p.funcType(result, p.popTypes(0), variadic), slices.Clone(params)
	p.parseUnnamedAddr(g)
	g.Value.Type = PointerType(p.parseAddrSpace(p.m.codeSpace))
	if g.Defined {
		g.Attrs = p.parseAttrs()
	} else {
		g.Attrs = p.parseFinalAttrs()
	}
	g.Align = g.Attrs.Align()
	for p.parseGlobalProperty(g) {
	}
	if g.bodyStart = int32(p.end); g.Defined {
		p.expect('{')
	} else {
		p.expectEnd("the end of the declaration")
	}
}

// parseOperand reads g's initializer or aliasee.
func (p *parser) parseOperand(g *Global) *Value {
	if g.Kind == GlobalVariable {
		return p.parseConstant(g.ValueType)
	}
	return p.parseConstant(g.Value.Type)
}

func (g *Global) parsedOperand() *Value {
	g.operandOnce.Do(func() {
		if g.Defined {
			// A malformed initializer is an unknown one.
			_ = g.module.withParser(int(g.operandStart), int(g.end), func(p *parser) { g.operand = p.parseOperand(g) })
		}
	})
	return g.operand
}
