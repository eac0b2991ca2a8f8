// The printing of operands: locals, constants and metadata.

package ir

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
)

// A printer appends text to buf. Its zero value prints for a message: locals by the names
// that they have now, and new metadata in place.
type printer struct {
	buf []byte

	// These are set when a whole function is printed.
	f      *Function
	names  namer
	extras *additions

	journal *Journal // set for a draft, which has placeholders for names
}

// String returns the text of an instruction, or the type and Ref of any other value.
func (v *Value) String() string {
	p := journalOf(v).messagePrinter()
	switch {
	case !v.Op.IsInstruction():
		p.typed(v)
	case p.journal != nil && isWide(v):
		return p.journal.excerpt(v, nil)
	default:
		p.instruction(v)
	}
	return string(p.buf)
}

// Ref returns v as an operand without its type: %x, @g or 42.
// A new value may get another name in the output.
func (v *Value) Ref() string {
	p := journalOf(v).messagePrinter()
	p.ref(v)
	return string(p.buf)
}

// Ref returns b as an operand: %entry.
func (b *Block) Ref() string {
	p := b.Func.journal.messagePrinter()
	p.blockRef(b)
	return string(p.buf)
}

// String returns md as an operand: !5, !"text" or i32 1.
func (md Metadata) String() string {
	var p printer
	p.metadata(md)
	return string(p.buf)
}

func (p *printer) str(s string) { p.buf = append(p.buf, s...) }
func (p *printer) char(c byte)  { p.buf = append(p.buf, c) }
func (p *printer) comma(i int)  { p.buf = appendComma(p.buf, i) }

// int does without branches on the number of digits, which are hard to predict.
func (p *printer) int(n int64) {
	u := uint64(n)
	if u >= 1e8 {
		p.buf = strconv.AppendInt(p.buf, n, 10)
		return
	}
	// Each step splits every lane in two, until each byte has a digit.
	u = u/1e4 | u%1e4<<32
	high := u * 10486 >> 20 & 0x7f_0000007f
	u = high | (u-100*high)<<16
	high = u * 103 >> 10 & 0xf_000f_000f_000f
	u = high | (u-10*high)<<8
	zeros := bits.TrailingZeros64(u|1<<56) / 8
	p.buf = binary.LittleEndian.AppendUint64(p.buf, (u|0x3030303030303030)>>(8*zeros&63))
	p.buf = p.buf[:len(p.buf)-zeros]
}

func (p *printer) typ(t *Type) {
	if t.text != "" {
		p.str(t.text)
	} else {
		p.buf = t.appendTo(p.buf)
	}
}

// word writes s after a space, unless it is empty.
func (p *printer) word(s string) {
	if s != "" {
		p.char(' ')
		p.str(s)
	}
}

func (p *printer) typed(v *Value) {
	p.typ(v.Type)
	p.char(' ')
	p.ref(v)
}

func (p *printer) name(n localName) {
	if n.name != "" {
		p.str(n.name)
	} else {
		p.int(int64(n.number))
	}
}

// localName writes the name of a value or block, given the names that were changed for the output.
func (p *printer) localName(renames []rename, id int32, name string, number int32, state state) {
	switch {
	case int(id) < len(renames) && renames[id].changed:
		p.name(renames[id].localName)
	case name == "" && state&ownsName == 0:
		p.str("new.")
		p.int(int64(id))
	default:
		p.name(localName{name, int(number)})
	}
}

func (p *printer) blockRef(b *Block) {
	p.char('%')
	p.blockName(b)
}

func (p *printer) blockName(b *Block) {
	if p.journal != nil {
		p.placeholder(local{block: b})
		return
	}
	p.localName(p.names.blocks, b.ID, b.Name, b.number, b.state)
}

func (p *printer) valueName(v *Value) {
	if p.journal != nil {
		p.placeholder(local{value: v})
		return
	}
	p.localName(p.names.values, v.ID, v.Name, v.number, v.state)
}

func (p *printer) ref(v *Value) {
	if v.Op.isLocal() {
		if p.extras != nil && v.Op != OpArgument && v.Block == nil {
			panic("ir: an instruction uses " + v.String() + ", which is in no block")
		}
		p.char('%')
		p.valueName(v)
		return
	}
	switch v.Op {
	case OpGlobal:
		p.char('@')
		p.str(v.Name)
		p.declare(v.extra.global)
	case OpConstInt, OpConstFloat:
		if v.Type.IsVector() {
			p.splat(v)
		} else {
			p.literal(v)
		}
	case OpAggregate:
		p.aggregate(v)
	case OpConstExpr:
		p.constExpr(v)
	case OpOpaqueConst, OpInlineAsm:
		p.str(v.extra.text)
	case OpMetadata:
		p.metadata(v.AsMetadata())
	default:
		p.str(v.Op.String())
	}
}

// literal writes one lane of an integer or floating-point constant.
func (p *printer) literal(v *Value) {
	switch t, bits := v.Type.Scalar(), v.literal(); {
	case t == I1:
		p.buf = strconv.AppendBool(p.buf, !bits.IsZero())
	case t.IsFloat() && v.extra.text != "":
		p.str(v.extra.text)
	case t.IsFloat():
		p.float(t, bits)
	case t.Bits <= 64:
		p.int(bits.signedWord())
	case t.Bits > maxDecimalBits && bits.SignedBig().BitLen() > maxDecimalBits:
		p.buf = fmt.Appendf(p.buf, "u0x%X", bits.Big().Bytes())
	default:
		p.str(bits.String())
	}
}

// float writes a short decimal where that is exact, and otherwise the form that the module's LLVM prints.
func (p *printer) float(t *Type, bits Int) {
	var double uint64
	if t == Float || t == Double {
		double = floatToDouble(t, bits.word)
		x := math.Float64frombits(double)
		short := strconv.FormatFloat(x, 'e', 6, 64)
		if back, _ := strconv.ParseFloat(short, 64); back == x && !math.IsInf(x, 0) {
			p.str(short)
			return
		}
	}
	switch {
	case p.f != nil && p.f.Module.hasNewerFloats():
		p.buf = fmt.Appendf(p.buf, "f0x%0*X", t.Bits/4, bits.Big())
	case t == Float || t == Double:
		p.buf = fmt.Appendf(p.buf, "0x%X", double)
	default:
		if t.Bits == 128 { // the low word comes first
			bits = bits.Shl(64).Or(bits.LShr(64))
		}
		p.buf = fmt.Appendf(p.buf, "0x%c%0*X", floatLetters[t], t.Bits/4, bits.Big())
	}
}

func (p *printer) splat(v *Value) {
	t := v.Type
	lane := func() {
		p.typ(t.Elem)
		p.char(' ')
		p.literal(v)
	}
	var d dialect
	if p.f != nil {
		d = p.f.Module.dialect()
	}
	spellable := !t.Scalable && t.Len <= maxSpelledLanes
	switch {
	case v.IsZero():
		p.str("zeroinitializer")
	case p.f == nil, d.version >= gapsVersion && (!d.assumed || !spellable):
		p.str("splat (")
		lane()
		p.char(')')
	case !spellable:
		p.buf = fmt.Appendf(p.buf, "shufflevector (%s insertelement (%s poison, ", t, t)
		lane()
		p.buf = fmt.Appendf(p.buf, ", i64 0), %s poison, %s zeroinitializer)", t, t.WithScalar(I32))
	default:
		p.char('<')
		for i := range int(t.Len) {
			p.comma(i)
			lane()
		}
		p.char('>')
	}
}

// typedList writes v's operands from start up to end, each with its type.
func (p *printer) typedList(v *Value, start, end int) {
	for i := start; i < end; i++ {
		p.comma(i - start)
		p.typed(v.Operand(i))
	}
}

func (p *printer) aggregate(v *Value) {
	elements := func(b []byte) []byte {
		p.buf = b
		p.typedList(v, 0, len(v.operands))
		return p.buf
	}
	switch {
	case len(v.operands) == 0:
		p.buf = appendQuoted(append(p.buf, 'c'), v.extra.text)
	case v.Type.Kind == StructKind:
		p.buf = v.Type.appendBraced(p.buf, elements)
	case v.Type.IsVector():
		p.buf = append(elements(append(p.buf, '<')), '>')
	default:
		p.buf = append(elements(append(p.buf, '[')), ']')
	}
}

func (p *printer) constExpr(v *Value) {
	if v.extra.text != "" {
		p.str(v.extra.text)
		return
	}
	op := v.ExprOp()
	p.str(op.String())
	p.flags(op, v.Flags)
	p.word(v.Pred.String())
	p.str(" (")
	if op == OpGEP {
		p.typ(v.Elem)
		p.str(", ")
	}
	p.typedList(v, 0, len(v.operands))
	if op.IsCast() {
		p.str(" to ")
		p.typ(v.Type)
	}
	p.char(')')
}

// flags writes the flags of new or changed code, less those that the module's LLVM cannot read.
func (p *printer) flags(op Op, flags Flags) {
	if flags != 0 && p.f != nil {
		flags &^= p.f.Module.dialect().unreadableFlags(op)
	}
	p.buf = flags.appendTo(p.buf)
}

func (p *printer) metadata(md Metadata) {
	if md.n != nil && md.n.number >= 0 {
		p.char('!')
		p.int(int64(md.n.number))
		return
	}
	switch c := md.content(); {
	case c.form == formNone:
		p.str("null")
	case c.form == formString:
		p.buf = appendQuoted(append(p.buf, '!'), c.text)
	case c.form == formConstant:
		p.typed(c.constant)
	case c.form == formWord:
		p.str(c.text)
	case c.source != "":
		p.str(c.source)
	case p.extras == nil || c.text == "DIExpression":
		p.node(c)
	default:
		p.char('!')
		p.extras.referTo(md, len(p.buf))
	}
}

// node writes the content of a new node.
func (p *printer) node(c *content) {
	if c.distinct {
		p.str("distinct ")
	}
	brackets := "{}"
	if c.form == formRecord {
		brackets = "()"
	}
	p.char('!')
	p.str(c.text)
	p.char(brackets[0])
	for i, operand := range c.operands {
		if p.comma(i); i < len(c.names) {
			p.str(c.names[i])
			p.str(": ")
		}
		p.metadata(operand)
	}
	p.char(brackets[1])
}
