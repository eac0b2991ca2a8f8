// The parallel part of the scan. Pieces of a large file are scanned on the guess that an entity
// starts each, and the scan takes a piece's findings over when it comes to exactly that place.

package ir

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

const pieceSize = 256 << 10

// A piece holds the entities from start to end. It ends early at one that needs more than its own text.
type piece struct {
	start, limit int
	once         sync.Once
	done         atomic.Bool

	end int
	findings
	marks marks
}

type findings struct {
	globals   []*Global
	firstNode int
	nodes     []int32 // the offsets of nodes with consecutive numbers
}

type lookahead struct {
	m      *Module
	pieces []*piece
	taken  atomic.Int64
	passed int // how many pieces the scan has left behind
}

// scanners returns how many goroutines the text is worth.
func (m *Module) scanners() int { return max(min(runtime.GOMAXPROCS(0), len(m.src)/(2*pieceSize)), 1) }

// inStretches searches each stretch of the text of a piece's size, in parallel: merely to map in a large file takes long.
func (m *Module) inStretches(search func(from, to int) int) []int {
	found, workers := make([]int, (len(m.src)+pieceSize-1)/pieceSize), m.scanners()
	inParallel(workers, func(id int) {
		for i := len(found) * id / workers; i < len(found)*(id+1)/workers; i++ {
			found[i] = search(i*pieceSize, min((i+1)*pieceSize, len(m.src)))
		}
	})
	return found
}

// scanWithHelp calls scan while other goroutines scan ahead of it.
func (m *Module) scanWithHelp(scan func(*lookahead)) {
	a, workers := &lookahead{m: m}, m.scanners()
	for _, start := range m.inStretches(func(from, to int) int { return likelyEntity(m.src[:to], from) }) {
		if n := len(a.pieces); start > 0 && workers > 1 {
			if n > 0 {
				a.pieces[n-1].limit = start
			}
			a.pieces = append(a.pieces, &piece{start: start, limit: len(m.src)})
		}
	}
	inParallel(workers, func(id int) {
		if id == 0 {
			defer a.taken.Store(int64(len(a.pieces)))
			scan(a)
		}
		for id > 0 && a.scanNext() {
		}
	})
}

// likelyEntity returns the start of the first line after i that looks like an entity for a piece, or 0.
func likelyEntity(src string, i int) int {
	for i = lineEnd(src, i) + 1; i+1 < len(src); i = lineEnd(src, i) + 1 {
		if c := src[i]; c == '$' || c == '@' || c == '!' && isDigit(src[i+1]) || strings.HasPrefix(src[i:], "define ") {
			return i
		}
	}
	return 0
}

// scanNext scans the first piece that nobody has taken, if there is one.
func (a *lookahead) scanNext() bool {
	i := int(a.taken.Add(1) - 1)
	if i < len(a.pieces) {
		a.pieces[i].scan(a.m)
	}
	return i < len(a.pieces)
}

// pieceAt returns the scanned piece that starts at offset, or nil. Offsets must only grow.
func (a *lookahead) pieceAt(offset int) *piece {
	for ; a.passed < len(a.pieces) && a.pieces[a.passed].start <= offset; a.passed++ {
		if p := a.pieces[a.passed]; p.start == offset {
			for !p.done.Load() && a.scanNext() {
			}
			p.scan(a.m) // This waits for whoever has it.
			a.passed++
			return p
		}
	}
	return nil
}

// nextStart returns where the next piece starts, or else the end of the file.
func (a *lookahead) nextStart() int {
	if a.passed == len(a.pieces) {
		return len(a.m.src)
	}
	return a.pieces[a.passed].start
}

// scan stops at any fault, which the scan proper will come to if the guess was right.
func (p *piece) scan(m *Module) {
	p.once.Do(func() {
		s := scanner{parser: &parser{lexer: lexer{file: m.Name, whole: m.src, marks: &p.marks, isGuess: true}, m: m}, found: new(findings), stop: p.limit}
		_ = try(func() {
			// With the next piece's first line in sight, the last entity can be seen to end.
			s.open(p.start, lineEnd(m.src, p.limit))
			for s.start < p.limit && (s.tok == tokMetaID || s.tok == tokComdat || s.tok == tokGlobal || s.isWord("define") || s.isWord("declare")) {
				if s.scanEntity(); s.start <= p.limit {
					p.end, p.findings = s.start, *s.found
				}
			}
		})
		p.done.Store(true)
	})
}

// adopt moves past the piece that starts at the token, if there is one and its nodes are new.
func (s *scanner) adopt(p *piece) bool {
	x := &s.m.metadata
	if p == nil || p.end == 0 || len(p.nodes) > 0 && p.firstNode < x.next {
		return false
	}
	for _, g := range p.globals {
		s.register(g)
	}
	for i, offset := range p.nodes {
		x.offsets.set(p.firstNode+i, offset)
		x.next = p.firstNode + i + 1
	}
	if p.marks.blockAddress.Load() {
		s.marks.blockAddress.Store(true)
	}
	if p.marks.useListOrder.Load() {
		s.marks.useListOrder.Store(true)
	}
	s.seek(p.end)
	return true
}
