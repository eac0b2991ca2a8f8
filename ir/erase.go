// Erasing blocks.

package ir

import "slices"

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
