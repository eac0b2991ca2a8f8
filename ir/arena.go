// Arenas: the memory of a batch of functions, allocated in chunks and reused for the next.

package ir

// An arena owns everything that dies with its functions.
type arena struct {
	values      slab[Value]
	uses        slab[Use]
	extras      slab[extra]
	blocks      slab[Block]
	blockLists  slab[*Block]
	attachments slab[Attachment]
	calls       slab[callSite]
	attrLists   slab[*Attrs]
	debugs      slab[Debug]
	valueLists  slab[*Value]
	types       slab[*Type]
	counts      slab[int32]
	// functions are those that have the arena, and former those that had it, whose long lists are there for the taking.
	functions, former []*Function
}

func (a *arena) reset() {
	a.values.reset()
	a.uses.reset()
	a.extras.reset()
	a.blocks.reset()
	a.blockLists.reset()
	a.attachments.reset()
	a.calls.reset()
	a.attrLists.reset()
	a.debugs.reset()
	a.valueLists.reset()
	a.types.reset()
	a.counts.reset()
	a.functions, a.former = a.functions[:0], append(a.former, a.functions...)
}

// adopt gives a new function the arena.
func (a *arena) adopt(f *Function) *Function {
	if last := len(a.former) - 1; last >= 0 {
		old := a.former[last]
		a.former = a.former[:last]
		f.Blocks, f.flow.changes, f.flow.owners = old.Blocks[:0], old.flow.changes[:0], old.flow.owners[:0]
	}
	f.arena, a.functions = a, append(a.functions, f)
	return f
}

// A slab hands out zeroed elements from chunks that grow up to a fixed size.
type slab[T any] struct {
	current []T // the chunk in use
	used    int // elements of current handed out
	chunks  [][]T
	next    int // index in chunks of the first unused one
}

func (s *slab[T]) one() *T {
	if s.used == len(s.current) {
		s.advance()
	}
	s.used++
	return &s.current[s.used-1]
}

func (s *slab[T]) many(n int) []T {
	if n > len(s.current)-s.used {
		if n > smallestChunk {
			return make([]T, n)
		}
		s.advance()
	}
	s.used += n
	return s.current[s.used-n : s.used : s.used]
}

func (s *slab[T]) copyOf(items []T) []T {
	list := s.many(len(items))
	copy(list, items)
	return list
}

// withRoom returns the list, or a copy of it, with room for one more element.
func (s *slab[T]) withRoom(list []T) []T {
	if len(list) < cap(list) {
		return list
	}
	return append(s.many(max(2*len(list), 2))[:0], list...)
}

const smallestChunk = 32

func (s *slab[T]) advance() {
	if s.next == len(s.chunks) {
		s.chunks = append(s.chunks, make([]T, smallestChunk<<min(s.next, 5)))
	}
	s.current, s.used = s.chunks[s.next], 0
	s.next++
}

func (s *slab[T]) reset() {
	for _, chunk := range s.chunks[:max(s.next-1, 0)] {
		clear(chunk)
	}
	clear(s.current[:s.used])
	s.current, s.used, s.next = nil, 0, 0
}
