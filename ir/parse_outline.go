// Outlines: the text of an instruction with holes for its locals, globals and metadata numbers.
//
//	call i32 @f(ptr noundef %7), !dbg !12
//	call i32 @(ptr noundef %), !dbg !

package ir

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

const (
	longestOutline = 64 // words
	mostHoles      = 16
)

// An outline has its text in words of eight bytes. A word is cut short after a sigil.
type outline struct {
	words    [longestOutline]uint64
	length   int
	holes    uint64 // a bit for each word that a hole follows
	hash     uint64
	mentions [mostHoles]mention
	count    int
}

// A mention is the text of a hole, without its sigil.
type mention struct {
	start, end int32
	number     int // -1 for a name
	global     *Global
}

// read outlines the line at i and returns its end, or 0 if it has no outline. Lines that are
// indented as LLVM indents the rest of an invoke or a landingpad count as part of it.
func (o *outline) read(m *Module, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	text, hash := m.bytes, uint64(0)
	o.count, o.holes = 0, 0
	for n := 0; n < longestOutline && i+16 <= len(text); n++ {
		word := binary.LittleEndian.Uint64(text[i : i+8])
		// x has a zero byte for each % and !, and y for each newline, @ and NUL, and a few letters.
		// The borrow affects only later bytes.
		x, y := word&(0xfb*ones)^'!'*ones, word&(0xb5*ones)
		special := ((x-ones)&^x | (y-ones)&^y) & highs
		word &= special ^ (special - 1)
		o.words[n], hash = word, (bits.RotateLeft64(hash, 23)^word)*0x9e3779b97f4a7c15
		if special == 0 {
			i += 8
			continue
		}
		last := bits.TrailingZeros64(special) / 8
		i += last + 1
		hole := mention{start: int32(i)}
		switch sigil := byte(word >> (8 * last & 63)); sigil {
		case '%', '!':
			if number, digits := shortNumber(text[i : i+8]); digits > 0 {
				hole.number, i = number, i+digits
			} else if sigil == '!' || isDigit(text[i]) || namesType(m.src[i:]) {
				continue
			} else if hole.number, i = -1, nameEnd(m.src, i); i == int(hole.start) {
				continue
			}
		case '\n':
			if binary.LittleEndian.Uint64(text[i:i+8]) == ' '*ones {
				continue
			}
			o.length, o.hash = n+1, hash
			return i - 1
		case '@':
			var length int
			if hole.global, length = m.globalAt(i); hole.global == nil {
				continue
			}
			i += length
		case 0: // It would look like the end of a short word.
			return 0
		default:
			continue
		}
		if o.count == mostHoles {
			return 0
		}
		hole.end = int32(i)
		o.mentions[o.count] = hole
		o.count++
		o.holes |= 1 << (n & 63)
	}
	return 0
}

// shortNumber reads a token of up to seven digits from the start of eight bytes. It returns no digits for anything else.
func shortNumber(text []byte) (number, digits int) {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64(text) ^ '0'*ones
	digits = bits.TrailingZeros64((word+0x76*ones|word)&(0x80*ones)) / 8 & 7
	if digits == 0 || isNameByte[text[digits]] {
		return 0, 0
	}
	word <<= (64 - 8*digits) & 63
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return int(word * (10000<<32 + 1) >> 32), digits
}

// namesType reports whether the text starts as the names do that clang gives to structs. Those are no holes.
func namesType(text string) bool {
	return strings.HasPrefix(text, "struct.") || strings.HasPrefix(text, "class.") || strings.HasPrefix(text, "union.")
}

// isIntrinsicName tells the globals that are no holes, since the parser treats some of them apart.
func isIntrinsicName(name string) bool { return strings.HasPrefix(name, "llvm.") }

// globalAt returns the global whose name stands at i, unless that is an intrinsic's, and the length of the name there.
func (m *Module) globalAt(i int) (*Global, int) {
	rest := m.src[i:min(i+4096, len(m.src))]
	switch {
	case isIntrinsicName(rest):
		return nil, 0
	case rest[0] == '"':
		quoted := rest[:strings.IndexByte(rest[1:], '"')+2]
		if g := m.globals[quoted]; g != nil || len(quoted) < 2 || isIntrinsicName(quoted[1:]) {
			return g, len(quoted)
		}
		// LLVM quotes a name that has a $, as most of Rust's do, though it need not.
		if bare := quoted[1 : len(quoted)-1]; isBareName(bare) {
			return m.globals[bare], len(quoted)
		}
		return nil, 0
	case rest[0] == '_': // A mangled name is long, and most often a callee's.
		if g := m.globals[rest[:max(strings.IndexByte(rest, '('), 0)]]; g != nil {
			return g, len(g.Value.Name)
		}
	}
	end := nameEnd(m.src, i)
	return m.globals[m.src[i:end]], end - i
}

func (m *mention) local(src string) localName {
	if m.number < 0 {
		return localName{name: src[m.start:m.end]}
	}
	return localName{number: m.number}
}
