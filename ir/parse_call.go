// The parsing of calls, and of debug records in both of their forms.

package ir

import (
	"slices"
	"strings"
	"sync"
)

const debugIntrinsicPrefix = "llvm.dbg."

func (p *parser) parseCall(v *Value) {
	s, a := &p.body, p.body.f.arena
	convention, resultAttrs := p.parseConvention(), p.parseAttrs()
	calleeType := PointerType(p.parseAddrSpace(p.m.codeSpace))
	v.Elem = p.parseType()
	if v.Op == OpCall && p.tok == tokGlobal && p.parseDebugCall(v) {
		return
	}
	site := a.calls.one()
	site.convention, site.result = convention, resultAttrs
	p.extraOf(v).call = site

	callee, undeclared := p.parseCallee(calleeType)
	p.expect('(')
	s.argAttrs = s.argAttrs[:0]
	for i := 0; p.more(i, ')'); i++ {
		if site.forwards = p.acceptWord("..."); site.forwards {
			p.expect(')')
			break
		}
		t, attrs := p.parseTypedAttrs()
		p.argument(t)
		p.typeStack, s.argAttrs = append(p.typeStack, t), append(s.argAttrs, attrs)
	}
	site.args = a.attrLists.copyOf(s.argAttrs)
	if params := p.popTypes(0); v.Elem.Kind != FuncKind {
		v.Elem = p.impliedType(callee, v.Elem, params)
	}
	if callee == nil {
		callee = p.m.implicitFunction(undeclared, v.Elem).Value
	}
	site.fn = p.parseFinalAttrs()
	if p.accept('[') {
		p.parseBundles(site)
	}
	s.operands = append(s.operands, callee)

	if v.Op != OpCall {
		p.expectWord("to")
		p.label()
	}
	switch v.Op {
	case OpInvoke:
		p.expectWord("unwind")
		p.label()
	case OpCallBr:
		p.labelList()
	}
}

// impliedType returns the function type of a call that spells only its result. It is nearly
// always the callee's own, which saves interning it.
func (p *parser) impliedType(callee *Value, result *Type, params []*Type) *Type {
	if callee != nil && callee.Op == OpGlobal {
		if t := callee.Global().ValueType; t.Kind == FuncKind && t.Elem == result && !t.Variadic && slices.Equal(t.Fields, params) {
			return t
		}
	}
	return p.funcType(result, params, false)
}

// parseCallee returns the callee, or else the name of an intrinsic that the module does not declare.
func (p *parser) parseCallee(t *Type) (callee *Value, undeclared string) {
	start := p.start
	switch {
	case p.acceptWord("asm"):
		for p.acceptWord("sideeffect") || p.acceptWord("alignstack") || p.acceptWord("inteldialect") || p.acceptWord("unwind") {
		}
		p.take(tokString, "the assembly text")
		p.expect(',')
		p.take(tokString, "the constraints")
		callee = opaqueConstant(t, p.since(start))
		callee.Op = OpInlineAsm
		return callee, ""
	case p.tok == tokGlobal:
		if name := canonicalName(p.text); strings.HasPrefix(strings.TrimPrefix(name, `"`), "llvm.") && p.m.globals[name] == nil {
			p.next()
			return nil, name
		}
	}
	return p.parseValue(t), ""
}

// argument reads an argument of type t, which may be metadata, and adds it to the instruction.
func (p *parser) argument(t *Type) {
	switch {
	case t != MetadataType:
		p.operand(t)
	case p.atType():
		p.typedOperands(1)
	default:
		p.body.operands = append(p.body.operands, metadataValue(p.parseMetadata()))
	}
}

func (p *parser) parseBundles(site *callSite) {
	for i := 0; p.more(i, ']'); i++ {
		tag := p.take(tokString, "the tag of an operand bundle")
		bundle := Bundle{Tag: tag[1 : len(tag)-1], Start: len(p.body.operands)}
		p.expect('(')
		for j := 0; p.more(j, ')'); j++ {
			p.argument(p.parseValueType())
		}
		bundle.End = len(p.body.operands)
		site.bundles = append(site.bundles, bundle)
	}
}

func (p *parser) parseDebugRecord(v *Value) {
	name, _ := strings.CutPrefix(p.text, "dbg_")
	kind := slices.Index(debugKindNames[:], name)
	if isDigit(p.text[0]) {
		p.expected("an instruction or a debug record")
	} else if kind < 0 || name == p.text {
		p.unknownAt(p.start, "unknown record #%s", p.text)
	}
	p.next()
	p.body.f.body.hasRecords = true
	p.parseDebugArguments(v, DebugKind(kind), false)
	p.expect(',')
	p.body.attachments = append(p.body.attachments, Attachment{"dbg", p.parseNodeRef()})
	p.expect(')')
}

// parseDebugCall reads the rest of a call if it is to a debug intrinsic with the usual signature.
func (p *parser) parseDebugCall(v *Value) bool {
	name, isDebug := strings.CutPrefix(p.text, debugIntrinsicPrefix)
	if !isDebug {
		return false
	}
	kind := slices.Index(debugKindNames[:], name)
	if g := p.m.globals[p.text]; kind < 0 || g != nil && p.resolve(g).Global().ValueType != DebugKind(kind).intrinsicType() {
		return false
	}
	p.next()
	p.body.f.body.hasDebugCalls = true
	p.parseDebugArguments(v, DebugKind(kind), true)
	p.expect(')')
	p.parseFinalAttrs()
	return true
}

func (k DebugKind) intrinsicType() *Type { return debugIntrinsicTypes()[k] }

var debugIntrinsicTypes = sync.OnceValue(func() (types [len(debugKindNames)]*Type) {
	for kind, count := range [...]int{DebugValue: 3, DebugDeclare: 3, DebugAssign: 6, DebugLabel: 1, DebugDeclareValue: 3, DebugAddr: 3} {
		types[kind] = FuncType(Void, slices.Repeat([]*Type{MetadataType}, count), false)
	}
	return types
})

// parseDebugArguments reads from the opening parenthesis up to the source position of a
// record, or the closing parenthesis of a call.
func (p *parser) parseDebugArguments(v *Value, kind DebugKind, isCall bool) {
	d := p.body.f.arena.debugs.one()
	d.Kind, v.Op, v.Elem, p.extraOf(v).debug = kind, OpDebug, nil, d
	separator := token('(')
	begin := func() {
		if p.expect(separator); isCall {
			p.expectWord("metadata")
		}
		separator = ','
	}
	node := func() Metadata {
		begin()
		return p.parseMetadata()
	}
	if kind == DebugLabel {
		d.Variable = node()
		return
	}
	begin()
	if d.ArgList = p.tok == tokMetaName && p.text == "DIArgList"; d.ArgList {
		p.next()
		p.expect('(')
		for i := 0; p.more(i, ')'); i++ {
			p.typedOperands(1)
		}
	} else {
		p.argument(MetadataType)
	}
	d.Variable, d.Expression = node(), node()
	if kind == DebugAssign {
		d.AssignID = node()
		begin()
		p.argument(MetadataType)
		d.AddressExpression = node()
	}
}
