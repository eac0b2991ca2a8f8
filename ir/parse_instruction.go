// The parsing of instructions other than calls and debug records.

package ir

import (
	"math"
	"slices"
	"strings"
)

// parseInstruction fills in v from the text after "%name =".
func (p *parser) parseInstruction(v *Value) {
	s, start := &p.body, p.start
	s.operands, s.blocks, s.attachments = s.operands[:0], s.blocks[:0], s.attachments[:0]
	if p.tok == tokHash {
		p.parseDebugRecord(v)
	} else {
		if p.key.flags&tailKinds != 0 {
			v.Flags = p.key.flags
			if p.next(); p.key.op != OpCall {
				p.expected(`"call"`)
			}
		}
		if v.Op = p.key.op; v.Op == OpInvalid {
			if p.tok == '}' || p.tok == tokLabel {
				p.failAt(p.start, "the block before this does not end with a terminator")
			}
			p.expected("an instruction")
		}
		p.next()
		p.parseOperands(v)
		p.parseAttachments()
	}

	a := s.f.arena
	v.operands = a.uses.many(len(s.operands))
	for i, operand := range s.operands {
		u := &v.operands[i]
		u.User, u.value, u.index = v, operand, int32(i)
	}
	if len(s.blocks) > 0 {
		p.extraOf(v).blocks = a.blockLists.copyOf(s.blocks)
	}
	if len(s.attachments) > 0 {
		v.attachments = a.attachments.copyOf(s.attachments)
	}
	p.settleType(v, start)
	if v.Op == OpBitCast && v.involvesBytes() {
		p.checkByteCast(v, start)
	}
	if v.align == 0 && v.Op.isAligned() {
		v.align = encodeAlign(uint64(p.m.defaultAlign(v)))
		v.state |= defaultAligned
	}
}

// settleType checks v's operands and derives its type from them.
func (p *parser) settleType(v *Value, start int) {
	t, err := resultType(v, &p.shape)
	if err != nil {
		if v.involvesBytes() { // a cast between bytes and a pointer, for one, which analyses would look through
			p.unknownAt(start, "this %s of a byte type is not supported", v.Op)
		}
		p.failAt(start, "%v", err)
	}
	v.Type = t
}

// checkByteCast gives up on a function that casts both from bytes and to them. A round trip through
// a number loses provenance and spreads poison, but to a rule two bitcasts seem to cancel.
func (p *parser) checkByteCast(v *Value, start int) {
	body := &p.body.f.body
	body.castsFromBytes = body.castsFromBytes || v.Operand(0).Type.hasBytes()
	body.castsToBytes = body.castsToBytes || v.Type.hasBytes()
	if body.castsFromBytes && body.castsToBytes {
		p.unknownAt(start, "casts both to and from byte types are not supported")
	}
}

func (v *Value) involvesBytes() bool {
	return v.Type != nil && v.Type.hasBytes() || slices.ContainsFunc(v.operands, func(u Use) bool { return u.value.Type.hasBytes() })
}

func (p *parser) extraOf(v *Value) *extra {
	if v.extra == nil {
		v.extra = p.body.f.arena.extras.one()
	}
	return v.extra
}

func (p *parser) parseAttachments() {
	for p.tok == ',' {
		var kind string
		switch {
		case p.acceptText(", !dbg "):
			kind = "dbg"
		case p.acceptText(", !tbaa "):
			kind = "tbaa"
		default:
			p.next()
			kind = p.take(tokMetaName, "a metadata attachment")
		}
		p.body.attachments = append(p.body.attachments, Attachment{kind, p.parseNodeRef()})
	}
}

// acceptComma consumes a comma unless the instruction's metadata follows it.
func (p *parser) acceptComma() bool { return p.tok == ',' && p.peek() != '!' && p.accept(',') }

// parseQualifiers reads the flags and the predicate that follow an opcode.
func (p *parser) parseQualifiers(v *Value) {
	for p.key.flags != 0 && p.key.flags&v.Op.AllowedFlags()&^tailKinds != 0 {
		v.Flags |= p.key.flags
		p.next()
	}
	if v.Op == OpICmp || v.Op == OpFCmp {
		pred, ok := LookupPred(v.Op, p.text)
		if !ok || p.tok != tokWord {
			p.expected("a predicate of " + v.Op.String())
		}
		v.Pred = pred
		p.next()
	}
}

// operand reads a value of type t and adds it to the instruction.
func (p *parser) operand(t *Type) { p.body.operands = append(p.body.operands, p.parseValue(t)) }

// typedOperands reads n operands, each with its type, and returns the last type.
func (p *parser) typedOperands(n int) (t *Type) {
	for i := range n {
		if i > 0 {
			p.expect(',')
		}
		t = p.parseValueType()
		p.operand(t)
	}
	return t
}

func (p *parser) label() {
	p.expectWord("label")
	p.parseBlockRef()
}

func (p *parser) labelList() {
	p.expect('[')
	for i := 0; p.more(i, ']'); i++ {
		p.label()
	}
}

// operandCounts is the number of operands of the instructions that give each one's type.
var operandCounts = [NumOps]int{
	OpFNeg: 1, OpFreeze: 1, OpExtractValue: 1, OpAtomicRMW: 2, OpExtractElement: 2, OpInsertValue: 2,
	OpSelect: 3, OpCmpXchg: 3, OpInsertElement: 3, OpShuffleVector: 3,
}

func (p *parser) parseOperands(v *Value) {
	atomic := (v.Op == OpLoad || v.Op == OpStore) && p.acceptWord("atomic")
	p.parseQualifiers(v)
	switch op := v.Op; {
	case op == OpLoad:
		v.Type = p.parseValueType()
		p.parseAddress()
		p.parseAccess(v, atomic)
	case op == OpStore:
		p.typedOperands(1)
		p.parseAddress()
		p.parseAccess(v, atomic)
	case op.IsCall():
		p.parseCall(v)
	case op == OpGEP:
		v.Elem = p.parseType()
		for p.acceptComma() {
			p.typedOperands(1)
		}
	case op.IsBinary(), op == OpICmp, op == OpFCmp:
		t := p.typedOperands(1)
		p.expect(',')
		p.operand(t)
	case op.IsCast():
		p.typedOperands(1)
		p.expectWord("to")
		v.Type = p.parseValueType()
	case op == OpAlloca:
		p.parseAlloca(v)
	case op == OpPhi:
		p.parsePhi(v)
	case op.IsPad(), op == OpCatchRet, op == OpCleanupRet:
		p.parseExceptionHandling(v)
	case op.IsTerminator():
		p.parseTerminator(v)
	case op == OpExtractValue, op == OpInsertValue:
		p.typedOperands(operandCounts[op])
		for x := p.extraOf(v); p.acceptComma(); {
			x.indices = append(x.indices, int(p.unsigned(math.MaxUint32)))
		}
	case op == OpVAArg:
		p.typedOperands(1)
		p.expect(',')
		v.Type = p.parseValueType()
	case op == OpAtomicRMW:
		operation := slices.Index(rmwNames, p.text)
		if operation < 0 && p.key.op.IsBinary() {
			p.unknownAt(p.start, "unknown operation of atomicrmw %q", p.text)
		} else if operation < 0 || p.tok != tokWord {
			p.expected("an operation of atomicrmw")
		}
		p.extraOf(v).rmw = uint8(operation)
		p.next()
		fallthrough
	case op == OpCmpXchg, op == OpFence:
		p.typedOperands(operandCounts[op])
		p.parseAccess(v, true)
	default:
		p.typedOperands(operandCounts[op])
	}
}

// parseAddress reads the comma and the pointer of a load or store.
func (p *parser) parseAddress() {
	const usual = ", ptr %"
	if strings.HasPrefix(p.src[p.start:], usual) {
		p.seek(p.start + len(usual) - 1)
		p.operand(Ptr)
		return
	}
	p.expect(',')
	p.typedOperands(1)
}

// parseAccess reads the scope, orderings and alignment that end a memory access.
func (p *parser) parseAccess(v *Value, atomic bool) {
	if atomic {
		if start := p.start; p.acceptWord("syncscope") {
			p.skipGroup('(')
			p.extraOf(v).text = p.since(start)
		}
		if v.Ordering = p.parseOrdering(); v.Op == OpCmpXchg {
			p.extraOf(v).failure = p.parseOrdering()
		}
	}
	switch {
	case v.Op == OpFence:
	case p.acceptText(", align "):
		v.align = p.parseAlignment()
	case p.acceptComma():
		p.expectWord("align")
		v.align = p.parseAlignment()
	}
}

func (p *parser) parseOrdering() Ordering {
	ordering := slices.Index(orderingNames[:], p.text)
	if ordering <= 0 || p.tok != tokWord {
		p.expected("an atomic ordering")
	}
	p.next()
	return Ordering(ordering)
}

func (p *parser) parseAlloca(v *Value) {
	s := &p.body
	v.Elem, v.Type = p.parseValueType(), Ptr
	for i := 0; p.acceptComma(); i++ {
		switch {
		case p.acceptWord("align"):
			v.align = p.parseAlignment()
		case p.isWord("addrspace"):
			v.Type = PointerType(p.parseAddrSpace(0))
		case i > 0:
			p.expected("align or addrspace")
		default:
			if p.typedOperands(1); Same(s.operands[0], ConstInt64(I32, 1)) {
				s.operands = s.operands[:0]
			}
		}
	}
}

func (p *parser) parsePhi(v *Value) {
	v.Type = p.parseValueType()
	p.extraOf(v)
	p.body.phis = append(p.body.phis, v)
	for more := p.tok == '['; more; more = p.acceptComma() {
		p.expect('[')
		p.operand(v.Type)
		p.expect(',')
		p.parseBlockRef()
		p.expect(']')
	}
}

func (p *parser) parseTerminator(v *Value) {
	switch v.Op {
	case OpRet:
		start := p.start
		t := p.parseType()
		if want := p.body.f.Global.ValueType.Elem; t != want {
			p.failAt(start, "the function returns %s, not %s", want, t)
		}
		if t != Void {
			p.operand(t)
		}
	case OpBr:
		if p.key.typ != LabelType {
			p.typedOperands(1)
			p.expect(',')
			p.label()
			p.expect(',')
		}
		p.label()
	case OpSwitch:
		p.typedOperands(1)
		p.expect(',')
		p.label()
		for p.expect('['); !p.accept(']'); p.label() {
			p.typedOperands(1)
			p.expect(',')
		}
	case OpIndirectBr:
		p.typedOperands(1)
		p.expect(',')
		p.labelList()
	case OpResume:
		p.typedOperands(1)
	}
}

func (p *parser) parseExceptionHandling(v *Value) {
	switch v.Op {
	case OpLandingPad:
		if v.Type = p.parseValueType(); p.acceptWord("cleanup") {
			v.Flags |= Cleanup
		}
		for p.isWord("catch") || p.isWord("filter") {
			start, filter := p.start, p.take(tokWord, "") == "filter"
			if filter != (p.typedOperands(1).Kind == ArrayKind) {
				p.failAt(start, "a filter takes an array, and a catch does not")
			}
		}
		return
	case OpCatchRet, OpCleanupRet:
		p.expectWord("from")
	default:
		v.Type = TokenType
		p.expectWord("within")
	}
	p.operand(TokenType)
	switch v.Op {
	case OpCatchRet:
		p.expectWord("to")
		p.label()
	case OpCatchPad, OpCleanupPad:
		p.expect('[')
		for i := 0; p.more(i, ']'); i++ {
			p.argument(p.parseValueType())
		}
	case OpCatchSwitch:
		p.labelList()
		fallthrough
	case OpCleanupRet:
		if p.expectWord("unwind"); p.acceptWord("to") {
			p.expectWord("caller")
		} else {
			p.extraOf(v).unwinds = true
			p.label()
		}
	}
}
