// The parsing of constants.

package ir

import (
	"encoding/hex"
	"math/big"
	"strconv"
	"strings"
)

type literalKey struct {
	t    *Type
	text string
}

func (p *parser) parseTypedConstant() *Value { return p.parseConstant(p.parseValueType()) }

// parseConstant reads a constant that must have type t.
func (p *parser) parseConstant(t *Type) *Value {
	start := p.start
	var v *Value
	switch p.tok {
	case tokInt, tokFloat:
		return p.parseLiteral(t)
	case tokGlobal:
		v = p.parseGlobalRef()
	case tokWord:
		p.enter()
		v = p.parseWordConstant(t)
		p.depth--
	case '[', '{', '<':
		p.enter()
		v = p.parseAggregate(t)
		p.depth--
	default:
		p.expected("a value")
	}
	if v.Type != t {
		p.failAt(start, "this constant has type %s, not %s", v.Type, t)
	}
	return v
}

func (p *parser) parseGlobalRef() *Value {
	g := p.m.globals[canonicalName(p.text)]
	if g == nil {
		if p.m.mentioned[canonicalName(p.text)] {
			p.unknownAt(p.start, "@%s is defined in an unknown way", p.text)
		}
		p.failAt(p.start, "undefined global @%s", p.text)
	}
	p.next()
	return p.resolve(g)
}

// resolve returns the address of g, once its header is parsed.
func (p *parser) resolve(g *Global) *Value {
	if err := g.load(p.headerParser()); err != nil {
		panic(err)
	}
	return g.Value
}

func (p *parser) parseLiteral(t *Type) *Value {
	const mostCached = 1 << 14
	var v *Value
	if n := p.number; p.tok == tokInt && n >= 0 && n < len(smallInts{})-smallIntBias && t.IsInt() && t.Bits <= 64 {
		v = ConstInt64(t, int64(n))
	} else if v = p.literals[literalKey{t, p.text}]; v == nil {
		if p.tok == tokInt {
			v = p.intLiteral(t)
		} else {
			v = p.floatLiteral(t)
		}
		if len(p.literals) < mostCached {
			if p.shared != nil {
				first, _ := p.shared.literals.LoadOrStore(literalKey{t, p.text}, v)
				v = first.(*Value)
			}
			p.literals[literalKey{t, p.text}] = v
		}
	}
	p.next()
	return v
}

func (p *parser) intLiteral(t *Type) *Value {
	if t.byteBits != 0 {
		return opaqueConstant(t, p.text)
	} else if !t.IsInt() {
		p.failAt(p.start, "an integer constant cannot have type %s", t)
	}
	if n, err := strconv.ParseInt(p.text, 10, 64); err == nil {
		return ConstInt64(t, n)
	}
	n, ok := new(big.Int), false
	if p.text[0] == 'u' || p.text[0] == 's' {
		digits := p.text[len("u0x"):]
		n, ok = hexNumber(digits), isHex(digits)
	} else if len(p.text) > maxLiteralDigits {
		p.failAt(p.start, "a decimal integer may have at most %d digits; write this one as u0x and hexadecimal digits", maxLiteralDigits)
	} else {
		_, ok = n.SetString(p.text, 10)
	}
	if !ok {
		p.expected("an integer")
	}
	if p.text[0] == 's' && n.Sign() > 0 { // the highest set bit is the sign
		n.Sub(n, twoTo(n.BitLen()))
	}
	return ConstInt(t, IntFromBig(t.Bits, n))
}

// hexNumber returns the value of hexadecimal digits, in linear time.
func hexNumber(digits string) *big.Int {
	bytes, _ := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
	return new(big.Int).SetBytes(bytes)
}

func (p *parser) parseWordConstant(t *Type) *Value {
	start, word := p.start, p.text
	if p.key.op != OpInvalid {
		return p.parseConstExpr()
	}
	var v *Value
	switch word {
	case "true", "false":
		if v = ConstBool(word == "true"); t.byteBits == 1 {
			v = opaqueConstant(t, word)
		}
	case "undef":
		v = Undef(t)
	case "poison":
		v = Poison(t)
	case "zeroinitializer":
		v = Zero(t)
	case "null":
		if v = Zero(Ptr); t.IsPointer() {
			v = Zero(t)
		}
	case "none":
		v = opaqueConstant(TokenType, word)
	case "c":
		p.next()
		bytes := unquote(p.take(tokString, "a string"))
		if t.Kind == ArrayKind && t.Elem.byteBits == 8 && t.Len == int64(len(bytes)) {
			return opaqueConstant(t, p.since(start))
		}
		return bytesConstant(bytes)
	case "splat":
		return p.parseSplat(t)
	case "blockaddress", "ptrauth", "dso_local_equivalent", "no_cfi":
		if word == "blockaddress" {
			p.m.marks.blockAddress.Store(true)
		}
		if p.next(); p.tok != '(' && p.tok != tokGlobal || !t.IsPointer() {
			p.failAt(start, "malformed %s constant", word)
		}
		p.skip()
		return opaqueConstant(t, p.since(start))
	default:
		p.expected("a value")
	}
	p.next()
	return v
}

func opaqueConstant(t *Type, text string) *Value {
	v := newConstant(OpOpaqueConst, t, nil)
	v.extra.text = text
	return v
}

func bytesConstant(bytes string) *Value {
	t := ArrayType(int64(len(bytes)), I8)
	if strings.Trim(bytes, "\x00") == "" {
		return Zero(t)
	}
	v := newConstant(OpAggregate, t, nil)
	v.extra.text = bytes
	return v
}

func (p *parser) parseSplat(t *Type) *Value {
	start := p.start
	if !t.IsVector() {
		p.failAt(start, "a splat cannot have type %s", t)
	}
	p.next()
	p.expect('(')
	lane := p.parseElement(t.Elem)
	p.expect(')')
	switch lane.Op {
	case OpConstFloat:
		return spelledFloat(t, lane.literal(), lane.extra.text)
	case OpConstInt, OpNull, OpUndef, OpPoison:
		return splat(t, lane)
	}
	return opaqueConstant(t, p.since(start))
}

// parseElement reads a type, which must be want, and a constant.
func (p *parser) parseElement(want *Type) *Value {
	start := p.start
	if t := p.parseType(); t != want {
		p.failAt(start, "this element has type %s, not %s", t, want)
	}
	return p.parseConstant(want)
}

func (p *parser) parseAggregate(t *Type) *Value {
	start := p.start
	kind, closing, count, packed := ArrayKind, token(']'), t.Len, false
	if p.atStruct() {
		kind, closing, count, packed = StructKind, '}', int64(len(t.Fields)), p.accept('<')
	} else if p.tok == '<' {
		kind, closing = VectorKind, '>'
	}
	if t.Kind != kind || t.Packed != packed || t.Scalable {
		p.failAt(start, "this constant cannot have type %s", t)
	}
	p.next()
	var elems []*Value
	for p.more(len(elems), closing) {
		member := t.Member(int64(len(elems)))
		if member == nil {
			p.failAt(p.start, "too many elements for type %s", t)
		}
		elems = append(elems, p.parseElement(member))
	}
	if packed {
		p.expect('>')
	}
	if int64(len(elems)) != count {
		p.failAt(start, "too few elements for type %s", t)
	}
	if count == 0 && kind == ArrayKind { // as LLVM reads []
		return Poison(t)
	}
	return Aggregate(t, elems)
}

// parseConstExpr reads an expression of any LLVM version. It keeps its text for printing.
func (p *parser) parseConstExpr() *Value {
	start := p.start
	// The expression is checked as the like instruction, and then becomes a constant.
	head := Value{Op: p.key.op}
	switch op := head.Op; {
	case op.IsBinary(), op.IsCast(), op == OpGEP, op == OpFNeg, op == OpICmp, op == OpFCmp, op == OpSelect,
		op == OpExtractElement, op == OpInsertElement, op == OpShuffleVector:
	case p.peek() == '(':
		p.unknownAt(start, "unknown constant expression %q", p.text)
	default:
		p.expected("a value")
	}
	p.next()
	p.parseQualifiers(&head)
	if head.Op == OpGEP && p.acceptWord("inrange") {
		p.skip()
	}
	p.expect('(')
	if head.Op == OpGEP {
		head.Elem = p.parseType()
		p.expect(',')
	}
	var operands []*Value
	for len(operands) == 0 || p.accept(',') {
		p.acceptWord("inrange") // marks an index before LLVM 19
		operands = append(operands, p.parseTypedConstant())
	}
	if head.Op.IsCast() {
		p.expectWord("to")
		head.Type = p.parseValueType()
	}
	p.expect(')')

	v := newConstant(head.Op, head.Type, operands)
	v.Flags, v.Pred, v.Elem = head.Flags, head.Pred, head.Elem
	p.settleType(v, start)
	if v.Op == OpBitCast && v.Type == operands[0].Type { // a cast between typed pointers
		return operands[0]
	}
	v.Op, v.extra.exprOp, v.extra.text = OpConstExpr, v.Op, p.since(start)
	return v
}
