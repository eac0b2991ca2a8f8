// Which blocks have their address taken.

package ir

import (
	"slices"
	"strings"
	"sync"
)

// AddressTaken reports whether a blockaddress constant anywhere in the input names b.
func (b *Block) AddressTaken() bool {
	m := b.Func.Module
	m.addressed.once.Do(m.findAddressedBlocks)
	name := localName{name: b.Name}
	if b.Name == "" {
		name.number = int(b.number)
	}
	return b.state&ownsName != 0 && m.addressed.blocks[addressedBlock{b.Func.Name, name}]
}

type addressedBlocks struct {
	once   sync.Once
	blocks map[addressedBlock]bool
}

type addressedBlock struct {
	function string
	label    localName
}

// findAddressedBlocks searches the text, since other functions may not have been parsed.
// A match in a comment or a string only keeps a block that could have gone.
func (m *Module) findAddressedBlocks() {
	const keyword = "blockaddress"
	m.addressed.blocks = make(map[addressedBlock]bool)
	end := slices.Max(m.inStretches(func(from, to int) int { return lastBareGlobal(m.src[:to], from) }))
	for offset := 0; ; {
		i := strings.Index(m.src[offset:end], keyword)
		if i < 0 {
			return
		}
		offset += i + len(keyword)
		if rest := strings.TrimLeft(m.src[offset:], " \t\r\n"); rest == "" || !strings.Contains("(;/", rest[:1]) {
			continue
		}
		_ = m.withParser(offset, len(m.src), func(p *parser) { // what does not parse is no blockaddress
			if !p.accept('(') || p.tok != tokGlobal {
				return
			}
			function := canonicalName(p.take(tokGlobal, ""))
			if p.accept(',') && p.tok == tokLocal {
				m.addressed.blocks[addressedBlock{function, p.localName(p.text, p.start)}] = true
			}
		})
	}
}

// lastBareGlobal returns the offset of the last @, from an offset on, that follows a parenthesis, a comment or a line break, as a
// blockaddress's does, or 0. It is usually near the start, and one byte is much quicker to search for than a word.
func lastBareGlobal(src string, from int) (last int) {
	var atSign cursor
	for i := atSign.next(src, '@', max(from, 1)); i < len(src); i = atSign.next(src, '@', i+1) {
		before := i - 1
		for before > 0 && (src[before] == ' ' || src[before] == '\t') {
			before--
		}
		if c := src[before]; c == '(' || c == '/' || c == '\r' || c == '\n' {
			last = i
		}
	}
	return last
}
