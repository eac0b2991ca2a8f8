// Erasing blocks, and the blockaddress constants that forbid it.

package ir

import (
	"slices"
	"strings"
	"sync"
)

// EraseBlocks erases blocks that the entry does not reach, along with the other unreachable blocks
// that cannot stay without them: their predecessors, and those that use their tokens. Their other
// results become poison. A block whose address is taken stays, with nothing in it but unreachable.
func (f *Function) EraseBlocks(blocks []*Block) {
	var dead []*Block
	add := func(b *Block) {
		if b.ID == 0 && !b.Erased() {
			panic("ir: erasing a block that the entry reaches")
		} else if b.tally == 0 && !b.Erased() {
			b.tally, dead = 1, append(dead, b)
		}
	}
	for _, b := range blocks {
		add(b)
	}
	for i := 0; i < len(dead); i++ {
		for _, pred := range dead[i].Preds {
			add(pred)
		}
		for v := dead[i].first; v != nil; v = v.next {
			for u := v.uses; u != nil && v.Type == TokenType; u = u.next {
				add(u.User.Block)
			}
		}
	}
	addTally(dead, -1)
	dead = slices.DeleteFunc(dead, func(b *Block) bool {
		return b.first != nil && b.first.Op == OpUnreachable && b.AddressTaken()
	})
	for _, b := range dead {
		for _, successor := range b.Successors() {
			successor.removeEntries(b)
		}
		for v := b.last; v != nil; v = b.last {
			v.poisonUses()
			v.Erase()
		}
	}
	for _, b := range dead {
		if b.AddressTaken() {
			b.Append(f.NewUnreachable())
		} else {
			b.remove()
		}
	}
}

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
	for offset := 0; ; {
		i := strings.Index(m.src[offset:], keyword)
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
