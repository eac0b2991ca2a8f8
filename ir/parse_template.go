// Templates, which spare most instructions the parser.
//
// Nine lines in ten repeat an earlier one but for their locals and metadata numbers:
//
//	load i32, ptr %7, align 4, !tbaa !12
//	load i32, ptr %, align 4, !tbaa !
//
// The second form is a key. What the parser made of the first such line is kept under it, and a later
// line is a copy with other values in the holes. Anything unusual or wrong goes to the parser.

package ir

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

const (
	longestKey = 240
	mostHoles  = 12
)

// A templateCache belongs to one parser. Its key and mentions are those of the line last outlined.
type templateCache struct {
	slots    []*template
	key      [longestKey + 16]byte
	keyLen   int
	mentions [mostHoles]mention
	count    int
	end      int // of the line; 0 if it can have no template
}

// A mention is the text of a hole, without its sigil.
type mention struct {
	start, end int32
	number     int // -1 for a name
}

type template struct {
	key         string
	op          Op
	pred        Pred
	ordering    Ordering
	align       uint8
	state       state
	flags       Flags
	result      *Type
	elem        *Type
	extra       *extra
	operands    []*Value // nil where a hole is
	attachments []Attachment
	blocks      int
	holes       []templateHole
}

type templateHole struct {
	kind  holeKind
	index int // of the operand, block or attachment
	t     *Type
}

type holeKind uint8

const (
	operandHole holeKind = iota
	blockHole
	attachmentHole
	variableHole
)

// outline makes the key of the line that starts at i. Lines that are indented as LLVM
// indents the rest of an invoke or a landingpad count as part of it.
func (c *templateCache) outline(text []byte, src string, i int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	c.count, c.end = 0, 0
	for n := 0; n < longestKey && i+8 <= len(src); {
		word := binary.LittleEndian.Uint64(text[i:])
		binary.LittleEndian.PutUint64(c.key[n:], word)
		// This finds the first byte that is below & and no space. The borrow affects only later bytes.
		spaces := word ^ ' '*ones
		special := (word - '&'*ones) &^ word & ((spaces&^highs + 0x7f*ones) | spaces) & highs
		if special == 0 {
			i, n = i+8, n+8
			continue
		}
		skipped := bits.TrailingZeros64(special) / 8
		i, n = i+skipped+1, n+skipped+1
		switch sigil := src[i-1]; {
		case sigil == '\n' && !strings.HasPrefix(src[i:], "        "):
			c.keyLen, c.end = n, i-1
			return
		case sigil == '%' || sigil == '!':
			end, number := i, 0
			for ; end < len(src) && isDigit(src[end]); end++ {
				number = number*10 + int(src[end]-'0')
			}
			if uint(end-i-1) >= maxNumberDigits || end < len(src) && isNameByte[src[end]] {
				if end, number = nameEnd(src, i), -1; sigil == '!' || end == i || isDigit(src[i]) || namesType(src[i:end]) {
					continue
				}
			}
			if c.count == mostHoles || n >= longestKey {
				return
			}
			c.mentions[c.count], c.key[n] = mention{int32(i), int32(end), number}, 0
			c.count, i, n = c.count+1, end, n+1
		case sigil == 0: // It marks a hole.
			return
		}
	}
}

// namesType tells the names that clang gives to structs, which belong to the key.
func namesType(name string) bool {
	return len(name) > len("class.") && (name[5] == '.' || name[6] == '.') &&
		(strings.HasPrefix(name, "struct.") || strings.HasPrefix(name, "class.") || strings.HasPrefix(name, "union."))
}

func (m *mention) local(src string) localName {
	if m.number < 0 {
		return localName{name: src[m.start:m.end]}
	}
	return localName{number: m.number}
}

// atStatement reports whether the token cannot continue the instruction before it.
func (p *parser) atStatement() bool {
	return p.tok == tokLocal || p.key.op != OpInvalid || p.tok == tokLabel || p.tok == '}' ||
		p.key.flags&tailKinds != 0 || p.tok == tokHash && p.text[0] == 'd'
}

// readInstruction is parseInstruction by way of the templates, for the text at start.
func (p *parser) readInstruction(v *Value, start int) {
	c := p.templates
	if c != nil {
		c.outline(p.m.bytes, p.whole, start)
	}
	if c == nil || c.end == 0 || c.end > len(p.src) {
		p.seek(start)
		p.parseInstruction(v)
		return
	}
	slot := c.slot()
	known := *slot != nil && (*slot).key == string(c.key[:c.keyLen])
	if known {
		if p.seek(c.end); p.atStatement() && p.instantiate(*slot, v) {
			return
		}
		*v = Value{ID: v.ID, Type: Void}
	}
	p.seek(start)
	p.parseInstruction(v)
	if !known && p.prevEnd == c.end && p.atStatement() && !strings.Contains(p.since(start), "/*") {
		if t := p.templateOf(v, start); t != nil {
			t.key, *slot = string(c.key[:c.keyLen]), t
		}
	}
}

// slot returns the one place for the key's template. A later key with the same place takes it over.
func (c *templateCache) slot() **template {
	binary.LittleEndian.PutUint64(c.key[c.keyLen:], 0)
	var hash uint64
	for i := 0; i < c.keyLen; i += 8 {
		hash = (bits.RotateLeft64(hash, 23) ^ binary.LittleEndian.Uint64(c.key[i:])) * 0x9e3779b97f4a7c15
	}
	return &c.slots[hash>>32&uint64(len(c.slots)-1)]
}

// newTemplateCache returns a cache that suits an input of this size.
func newTemplateCache(size int) *templateCache {
	return &templateCache{slots: make([]*template, 1<<min(bits.Len(uint(size/128)), 14))}
}

// instantiate fills in v, or fails if a mention does not fit its hole.
func (p *parser) instantiate(t *template, v *Value) bool {
	s, a := &p.body, p.body.f.arena
	v.Op, v.Pred, v.Ordering, v.align, v.state, v.Flags, v.Type, v.Elem = t.op, t.pred, t.ordering, t.align, t.state, t.flags, t.result, t.elem
	v.operands = a.uses.many(len(t.operands))
	for i, constant := range t.operands {
		u := &v.operands[i]
		u.User, u.value, u.index = v, constant, int32(i)
	}
	if len(t.attachments) > 0 {
		v.attachments = a.attachments.copyOf(t.attachments)
	}
	if t.extra != nil {
		v.extra = a.extras.one()
		if *v.extra = *t.extra; t.blocks > 0 {
			v.extra.blocks = a.blockLists.many(t.blocks)
		} else if t.op == OpDebug {
			v.extra.debug = a.debugs.one()
			*v.extra.debug, s.f.body.hasRecords = *t.extra.debug, true
		}
	}
	for i, h := range t.holes {
		m := &p.templates.mentions[i]
		switch h.kind {
		case operandHole:
			found := s.reference(m.local(p.src), h.t, int(m.start)-1).value
			if found == nil || found.Type != h.t {
				return false
			}
			v.operands[h.index].value = found
		case blockHole:
			if v.extra.blocks[h.index] = s.reference(m.local(p.src), nil, int(m.start)-1).block; v.extra.blocks[h.index] == nil {
				return false
			}
		default:
			n := p.m.node(m.number)
			if n == nil {
				return false
			} else if h.kind == attachmentHole {
				v.attachments[h.index].Node = Metadata{n}
			} else {
				v.extra.debug.Variable = Metadata{n}
			}
		}
	}
	if t.op == OpRet && returnedType(v) != s.f.Global.ValueType.Elem {
		return false
	} else if t.op == OpPhi {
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

// templateOf returns the template for v, which was just parsed from the outlined line. It returns nil
// unless the mentions pair off with v's locals and nodes, and the rest means the same in any function.
func (p *parser) templateOf(v *Value, start int) *template {
	if v.Op == OpBitCast && v.involvesBytes() || v.Op == OpDebug && p.body.f.body.hasDebugCalls {
		return nil
	}
	c := p.templates
	t := &template{op: v.Op, pred: v.Pred, ordering: v.Ordering, align: v.align, state: v.state, flags: v.Flags, result: v.Type, elem: v.Elem,
		operands: make([]*Value, len(v.operands)), attachments: slices.Clone(v.attachments), holes: make([]templateHole, c.count)}
	places := len(v.attachments)
	for i := range v.operands {
		if operand := v.Operand(i); operand.Op.isLocal() {
			places++
		} else if t.operands[i] = operand; operand.Op > OpZero {
			return nil
		}
	}
	if v.extra != nil {
		t.extra, t.blocks = new(*v.extra), len(v.extra.blocks)
		t.extra.blocks, t.extra.indices, places = nil, slices.Clip(v.extra.indices), places+t.blocks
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
	if places != c.count {
		return nil
	}
	for i := range t.holes {
		var found bool
		inString := strings.Count(p.src[start:c.mentions[i].start], `"`)%2 != 0
		if t.holes[i], found = p.holeFor(v, &c.mentions[i]); !found || inString || slices.Contains(t.holes[:i], t.holes[i]) {
			return nil
		}
	}
	return t
}

// holeFor returns the first place in v that has what a mention names.
func (p *parser) holeFor(v *Value, m *mention) (h templateHole, found bool) {
	if p.src[m.start-1] == '!' {
		md := Metadata{p.m.node(m.number)}
		if i := slices.IndexFunc(v.attachments, func(a Attachment) bool { return a.Node == md }); i >= 0 {
			return templateHole{kind: attachmentHole, index: i}, true
		}
		return templateHole{kind: variableHole}, v.Op == OpDebug && v.extra.debug.Variable == md
	}
	if p.m.types[p.src[m.start:m.end]] != nil {
		return h, false
	}
	named := p.body.lookup(m.local(p.src))
	if named.block != nil && v.extra != nil {
		h = templateHole{kind: blockHole, index: slices.Index(v.extra.blocks, named.block)}
		return h, h.index >= 0
	}
	if i := slices.IndexFunc(v.operands, func(u Use) bool { return u.value == named.value }); i >= 0 {
		return templateHole{operandHole, i, named.value.Type}, true
	}
	return h, false
}
