// Templates, which spare most instructions the parser.
//
// Nineteen lines in twenty have the outline of an earlier one. What the parser made of the first is kept,
// and a later line is a copy with other values in the holes. Anything unusual or wrong goes to the parser.

package ir

import (
	"slices"
	"strings"
	"sync/atomic"
)

// A templateTable is a hash table that the workers share. A template does not change once it is there.
type templateTable []atomic.Pointer[template]

type template struct {
	hash, holes uint64 // of the outline
	words       []uint64
	// room is the memory of the lists of a short line, so that a copy reads neighbouring cache lines.
	room struct {
		words       [6]uint64
		operands    [2]templateOperand
		attachments [1]templateAttachment
	}

	op          Op
	pred        Pred
	ordering    Ordering
	align       uint8
	state       state
	variable    uint8 // the mention of a debug record's variable
	flags       Flags
	result      *Type
	elem        *Type
	extra       *extra
	operands    []templateOperand
	attachments []templateAttachment
	blocks      []uint8 // mentions
}

// A templateOperand is a constant, or else the mention of a value of type t.
type templateOperand struct {
	constant *Value
	t        *Type
	mention  uint8
}

type templateAttachment struct {
	kind    string
	mention uint8
}

// find returns the outline's template or, if it has none, the place for one. That may be another's.
func (table templateTable) find(o *outline) (*template, *atomic.Pointer[template]) {
	const probes = 4
	var slot *atomic.Pointer[template]
	for i := range uint64(probes) {
		slot = &table[(o.hash>>40+i)&uint64(len(table)-1)]
		if t := slot.Load(); t == nil || t.hash == o.hash && t.holes == o.holes && slices.Equal(t.words, o.words[:o.length]) {
			return t, slot
		}
	}
	return nil, slot
}

// atStatement reports whether the token cannot continue the instruction before it.
func (p *parser) atStatement() bool {
	return p.tok == tokLocal || p.key.op != OpInvalid || p.tok == tokLabel || p.tok == '}' ||
		p.key.flags&tailKinds != 0 || p.tok == tokHash && p.text[0] == 'd'
}

// readInstruction is parseInstruction by way of the templates, for the text at start. It returns where
// that ends and where the next token starts. Only after a terminator is the lexer sure to be there.
func (p *parser) readInstruction(v *Value, start int) (end, next int) {
	var vacancy *atomic.Pointer[template]
	if p.shared != nil {
		end = p.outline.read(p.m, start)
	}
	if end > 0 && end <= len(p.src) {
		if t, slot := p.shared.templates.find(p.outline); t == nil {
			vacancy = slot
		} else {
			isWhole := true
			if next = usualStatement(p.src, end); next == 0 || t.op.IsTerminator() {
				p.seek(end)
				next, isWhole = p.start, p.atStatement()
			}
			if isWhole && p.instantiate(t, v) {
				return end, next
			}
			*v = Value{ID: v.ID, Type: Void}
		}
	}
	p.seek(start)
	p.parseInstruction(v)
	if vacancy != nil && p.prevEnd == end && p.atStatement() && !mayHaveComment(p.since(start)) {
		if t := p.templateOf(v, start); t != nil {
			vacancy.Store(t)
		}
	}
	return p.prevEnd, p.start
}

// mayHaveComment tells the text in which a mention may mean nothing.
func mayHaveComment(text string) bool {
	return strings.Contains(text, ";") || strings.Contains(text, "/*")
}

// instantiate fills in v, or fails if a mention does not fit its hole.
func (p *parser) instantiate(t *template, v *Value) bool {
	s, a, mentions := &p.body, p.body.f.arena, &p.outline.mentions
	v.Op, v.Pred, v.Ordering, v.align, v.state, v.Flags, v.Type, v.Elem = t.op, t.pred, t.ordering, t.align, t.state, t.flags, t.result, t.elem
	operands := a.uses.many(len(t.operands))
	v.operands = operands
	for i := range operands {
		o := &t.operands[i]
		value := o.constant
		if value == nil {
			if m := &mentions[o.mention%mostHoles]; m.global != nil {
				if m.global.load(p.headerParser()) != nil {
					return false
				}
				value = m.global.Value
			} else if uint(m.number) < uint(len(s.numbered.dense)) && s.numbered.dense[m.number].value != nil {
				value = s.numbered.dense[m.number].value
			} else {
				value = s.reference(m.local(p.src), o.t, int(m.start)-1).value
			}
			if value == nil || value.Type != o.t {
				return false
			}
		}
		u := &operands[i]
		u.User, u.value, u.index = v, value, int32(i)
	}
	if len(t.attachments) > 0 {
		v.attachments = a.attachments.many(len(t.attachments))
		for i, attached := range t.attachments {
			n := p.m.node(mentions[attached.mention%mostHoles].number)
			if n == nil {
				return false
			}
			v.attachments[i] = Attachment{attached.kind, Metadata{n}}
		}
	}
	if t.extra == nil {
		return t.op != OpRet || returnedType(v) == s.f.Global.ValueType.Elem
	}
	v.extra = a.extras.one()
	if *v.extra = *t.extra; len(t.blocks) > 0 {
		v.extra.blocks = a.blockLists.many(len(t.blocks))
		for i, mention := range t.blocks {
			m := &mentions[mention%mostHoles]
			if v.extra.blocks[i] = s.reference(m.local(p.src), nil, int(m.start)-1).block; v.extra.blocks[i] == nil {
				return false
			}
		}
	}
	switch t.op {
	case OpDebug:
		d := a.debugs.one()
		*d, v.extra.debug, s.f.body.hasRecords = *t.extra.debug, d, true
		d.Variable.n = p.m.node(mentions[t.variable].number)
		return d.Variable.n != nil
	case OpPhi:
		s.phis = append(s.phis, v)
	}
	return true
}

func returnedType(v *Value) *Type {
	if len(v.operands) == 0 {
		return Void
	}
	return v.Operand(0).Type
}

// noMention marks a place in a new template that no hole has claimed.
const noMention = 0xff

// templateOf returns the template for v, which was just parsed from the outlined line. It returns nil unless
// the mentions pair off with v's locals, globals and nodes, and the rest means the same in any function.
func (p *parser) templateOf(v *Value, start int) *template {
	if v.Op == OpBitCast && v.involvesBytes() || v.Op == OpDebug && p.body.f.body.hasDebugCalls {
		return nil
	}
	o := p.outline
	t := &template{hash: o.hash, holes: o.holes,
		op: v.Op, pred: v.Pred, ordering: v.Ordering, align: v.align, state: v.state, variable: noMention, flags: v.Flags, result: v.Type, elem: v.Elem}
	t.words = append(t.room.words[:0], o.words[:o.length]...)
	t.operands = slices.Grow(t.room.operands[:0], len(v.operands))[:len(v.operands)]
	t.attachments = slices.Grow(t.room.attachments[:0], len(v.attachments))[:len(v.attachments)]
	places := len(v.attachments)
	for i, a := range v.attachments {
		t.attachments[i] = templateAttachment{a.Kind, noMention}
	}
	for i := range v.operands {
		switch operand := v.Operand(i); {
		case operand.Op.isLocal(), operand.Op == OpGlobal && !isIntrinsicName(operand.Name):
			t.operands[i], places = templateOperand{t: operand.Type, mention: noMention}, places+1
		case operand.Op > OpZero:
			return nil
		default:
			t.operands[i].constant = operand
		}
	}
	if v.extra != nil {
		t.extra, t.blocks = new(*v.extra), slices.Repeat([]uint8{noMention}, len(v.extra.blocks))
		t.extra.blocks, t.extra.indices, places = nil, slices.Clip(v.extra.indices), places+len(t.blocks)
		if site := v.extra.call; site != nil {
			t.extra.call = new(*site)
			t.extra.call.args = slices.Clone(site.args)
		}
		if d := v.extra.debug; d != nil {
			if t.extra.debug, places = new(*d), places+1; d.Kind == DebugAssign || d.Expression != emptyExpression {
				return nil
			}
		}
	}
	if places != o.count {
		return nil
	}
	for i := range o.count {
		place := p.placeFor(t, v, &o.mentions[i])
		if inString := strings.Count(p.src[start:o.mentions[i].start], `"`)%2 != 0; inString || place == nil || *place != noMention {
			return nil
		}
		*place = uint8(i)
	}
	return t
}

// placeFor returns the first place in t where v has what a mention names, or nil.
func (p *parser) placeFor(t *template, v *Value, m *mention) *uint8 {
	var named local
	switch {
	case p.src[m.start-1] == '!':
		md := Metadata{p.m.node(m.number)}
		if v.Op == OpDebug && v.extra.debug.Variable == md {
			return &t.variable
		}
		for i, a := range v.attachments { // These are in the order of the text, so one node may be in several.
			if a.Node == md && t.attachments[i].mention == noMention {
				return &t.attachments[i].mention
			}
		}
		return nil
	case m.global != nil:
		named.value = m.global.Value
	case p.m.types[p.src[m.start:m.end]] == nil:
		named = p.body.lookup(m.local(p.src))
	}
	if named.block != nil && v.extra != nil {
		if i := slices.Index(v.extra.blocks, named.block); i >= 0 {
			return &t.blocks[i]
		}
	} else if i := slices.IndexFunc(v.operands, func(u Use) bool { return u.value == named.value }); i >= 0 {
		return &t.operands[i].mention
	}
	return nil
}
