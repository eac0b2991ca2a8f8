package runs

// This file finds the runs that a store ends.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// maxPiecesOfValue bounds the search for the lowest piece of a stored value.
const maxPiecesOfValue = 16

// A StoreRun is a run of stores. Its pieces are placed relative to the address of the last store.
type StoreRun struct {
	Run

	search *StoreSearch
	first  int // of Pieces in the search's row
}

// Value returns what a piece of a StoreRun stores.
func (p Piece) Value() *ir.Value { return p.Access.Operand(0) }

// Offset returns the constant part of the lowest address.
func (r *StoreRun) Offset() int { return int(r.search.address.Offset) + r.Pieces[0].start }

// Straddles reports whether merging the run would spoil a better placed one. Take the adjacent
// constants, or the adjacent pieces of one value, and divide them from the lowest address up into
// words of the run's size. The run straddles if it starts inside a word that could be merged.
// Of five bytes, for example, the upper four straddle and the lower four do not.
func (r *StoreRun) Straddles(layout *ir.Layout) bool {
	row, lowest := r.search.row, r.first
	source, isOneValue := r.Source(layout)
	belongs := func(i int) bool {
		if !isOneValue {
			return row[i].Value().Op.IsConstant()
		}
		longer := StoreRun{Run: Run{Pieces: row[i : r.first+len(r.Pieces)]}}
		if len(longer.Pieces) > maxPiecesOfValue {
			return false
		}
		whole, ok := longer.Source(layout)
		return ok && whole.Order == source.Order
	}
	for lowest > 0 && belongs(lowest-1) {
		lowest--
	}
	size, below := r.Size(), r.Pieces[0].start-row[lowest].start
	if lowest == 0 && !isOneValue && r.search.mayGoOn() {
		below = r.Offset() // the lowest is out of sight, so count from a point that every search agrees on
	}
	start := r.Pieces[0].start - (below%size+size)%size
	return start != r.Pieces[0].start &&
		slices.ContainsFunc(row[lowest:], func(p Piece) bool { return p.start == start }) &&
		slices.ContainsFunc(r.Pieces, func(p Piece) bool { return p.end == start+size })
}

// A StoreSearch holds what was found above one store.
type StoreSearch struct {
	// Runs are those that include the store: the widest first, then the best aligned, then the lowest.
	Runs []*StoreRun
	// Barrier is the instruction that ended the search, or nil.
	Barrier *ir.Value
	// Blocked lists the neighbours that cannot move down to the last store.
	Blocked []Blocked

	last      *ir.Value
	lookBack  int
	maxBytes  int
	address   alias.Address
	oracle    alias.Oracle
	exhausted bool
	touched   [2 * reach]*ir.Value // for each byte in reach, a later access to it
	strangers []*ir.Value          // the accesses at an unknown distance from the last store, nearest first
	nearby    []Piece
	row       []Piece // the pieces that are joined to the last store, by address
	storage   []StoreRun
}

var latestStores = analyses.NewKey(analyses.UntilChange, func(_ *analyses.Cache, s *StoreSearch) *StoreSearch {
	if s == nil {
		return new(StoreSearch)
	}
	s.last = nil
	return s
})

// Above searches upward from a store, past at most lookBack memory accesses, for runs of up to
// maxBytes. The result is valid until the function changes or another store is asked about.
func Above(c *analyses.Cache, store *ir.Value, lookBack, maxBytes int) *StoreSearch {
	s, maxBytes := latestStores.Get(c), min(maxBytes, reach)
	if s.last == store {
		if s.lookBack == lookBack && s.maxBytes == maxBytes {
			return s
		}
		s = new(StoreSearch) // the caller may still hold the first one's runs
	}
	*s = StoreSearch{last: store, lookBack: lookBack, maxBytes: maxBytes, Runs: s.Runs[:0], Blocked: s.Blocked[:0],
		strangers: s.strangers[:0], nearby: s.nearby[:0], row: s.row[:0], storage: s.storage[:0]}
	if size := s.mergeableSize(c.Layout, store); size > 0 {
		last := Piece{Access: store, end: size}
		s.address = alias.Decompose(c.Layout, store.Operand(1))
		s.touch(store, 0, int64(size))
		if s.scan(c.Layout); len(s.nearby) > 0 {
			s.oracle = alias.Of(c)
			s.listRuns(s.joinRow(last))
		}
	}
	return s
}

// mergeableSize returns the bytes that v writes if it is a plain store that sets
// all their bits and leaves room for another in a run, and otherwise 0.
func (s *StoreSearch) mergeableSize(layout *ir.Layout, v *ir.Value) int {
	if v.Op != ir.OpStore || !v.IsSimpleAccess() {
		return 0
	}
	t := v.Operand(0).Type
	if t.IsAggregate() || t.Kind == ir.TargetKind || layout.Bits(t.Scalar())%8 != 0 || layout.StoreSize(t) >= int64(s.maxBytes) {
		return 0
	}
	return int(layout.StoreSize(t))
}

// scan sorts the accesses above the last store into nearby pieces and strangers.
func (s *StoreSearch) scan(layout *ir.Layout) {
	budget := s.lookBack
	for v := s.last.Prev(); v != nil; v = v.Prev() {
		if v.Op == ir.OpDebug {
			continue
		}
		if isBarrier(v) {
			s.Barrier = v
			return
		}
		if v.MemoryAccess() == ir.NoAccess {
			continue
		}
		if budget--; budget < 0 {
			s.exhausted = true
			return
		}
		start, size, known := s.place(layout, v)
		if !known {
			s.strangers = append(s.strangers, v)
			continue
		}
		if start >= reach || start+size <= -reach {
			continue
		}
		later := s.touch(v, start, start+size)
		switch {
		case s.mergeableSize(layout, v) == 0 || start < -reach || start+size > reach:
		case later != nil:
			s.Blocked = append(s.Blocked, Blocked{v, later})
		default:
			s.nearby = append(s.nearby, Piece{v, int(start), int(start + size), len(s.strangers)})
		}
	}
}

// isBarrier reports whether no store may move below v, whatever its address.
func isBarrier(v *ir.Value) bool {
	if v.Op.IsCall() {
		return alias.MaySynchronize(v) || v.MayThrow() || !v.WillReturn() || v.HasAttr(ir.AttrReturnsTwice)
	}
	return v.Ordering > ir.Unordered || v.IsVolatile() && v.Op != ir.OpLoad // a volatile store need not return
}

// place returns the bytes that v accesses, if it is a load or store at a known distance from the last store.
func (s *StoreSearch) place(layout *ir.Layout, v *ir.Value) (start, size int64, known bool) {
	if v.Op != ir.OpLoad && v.Op != ir.OpStore {
		return 0, 0, false
	}
	pointer, t := alias.Accessed(v)
	if pointer.Type != s.last.Operand(1).Type || !layout.HasFixedSize(t) {
		return 0, 0, false
	}
	address := alias.Decompose(layout, pointer)
	start, known = s.address.Distance(&address)
	size = layout.StoreSize(t)
	return start, size, known && size <= reach // a huge access could wrap round a small address space
}

// touch records that v accesses a range of bytes, and returns a later access to one of them, or nil.
func (s *StoreSearch) touch(v *ir.Value, start, end int64) (later *ir.Value) {
	for i := max(start, -reach); i < min(end, reach); i++ {
		later, s.touched[reach+i] = cmp.Or(later, s.touched[reach+i]), v
	}
	return later
}

// joinRow collects the pieces on both sides of last, up to a gap or a blocked
// store, and returns where last is in the row.
func (s *StoreSearch) joinRow(last Piece) int {
	slices.SortFunc(s.nearby, func(a, b Piece) int { return a.start - b.start })
	at, _ := slices.BinarySearchFunc(s.nearby, 0, func(p Piece, start int) int { return p.start - start })
	s.nearby = slices.Insert(s.nearby, at, last)
	low, high := at, at+1
	for low > 0 && s.nearby[low-1].end == s.nearby[low].start && s.canSink(s.nearby[low-1]) {
		low--
	}
	for high < len(s.nearby) && s.nearby[high].start == s.nearby[high-1].end && s.canSink(s.nearby[high]) {
		high++
	}
	s.row = append(s.row, s.nearby[low:high]...)
	return at - low
}

func (s *StoreSearch) canSink(p Piece) bool {
	if p.passes == 0 {
		return true
	}
	subject := s.oracle.SubjectOf(p.Access)
	for _, stranger := range s.strangers[:p.passes] {
		if s.oracle.May(alias.Writes, stranger, &subject) || s.oracle.MayObserve(stranger, &subject) {
			s.Blocked = append(s.Blocked, Blocked{p.Access, stranger})
			return false
		}
	}
	return true
}

// mayGoOn reports whether there may be more adjacent stores below the row than the search saw.
func (s *StoreSearch) mayGoOn() bool { return s.exhausted || s.row[0].start < s.maxBytes-reach }

// listRuns lists each stretch of the row that includes piece last.
func (s *StoreSearch) listRuns(last int) {
	for first := last; first >= 0 && -s.row[first].start < s.maxBytes; first-- {
		for end := max(last, first+1); end < len(s.row) && s.row[end].end-s.row[first].start <= s.maxBytes; end++ {
			s.storage = append(s.storage, StoreRun{Run{s.row[first : end+1], s.last}, s, first})
		}
	}
	for i := range s.storage {
		s.Runs = append(s.Runs, &s.storage[i])
	}
	slices.SortFunc(s.Runs, func(a, b *StoreRun) int { return cmp.Or(a.compare(&b.Run), a.first-b.first) })
}
