package testscripts

// This file checks load merging on seeded random functions, by running each before and after in both byte orders.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMergedLoadsGiveTheSameValue(t *testing.T) {
	t.Parallel()
	checkSketches(t, "loads.rules", "aarch64", (*sketch).loadRuns, (*rand.Rand).Uint64,
		"merge_native_pieces", "merge_reversed_bytes", "merge_exchanged_halves")
	checkSketches(t, "loads.rules", "generic", (*sketch).loadRuns, (*rand.Rand).Uint64, "merge_native_pieces")
}

// A shifted is an i64 that has yet to be moved up by some bits.
type shifted struct {
	value string
	shift int
}

// loadRuns reads runs of loads, in order or shuffled, with obstacles among them, and joins them all.
func (s *sketch) loadRuns() {
	for i := range 5 {
		s.do("store i64 %s, %s", s.emit("mul i64 %%x, %d", s.Int64()|1), s.address("%p", 8*i))
	}
	var steps []func()
	var pieces []*shifted
	for range 1 + s.IntN(2) {
		size, start, order := 1<<(s.IntN(5)/2), s.IntN(12), s.IntN(3)
		count, base, lowestBit := min(2+s.IntN(7), 8/size), s.oneOf("%p", "%p", "%q"), 4*s.IntN(3)*s.IntN(3)
		for i := range count {
			piece := &shifted{shift: min(63, lowestBit+8*size*[]int{i, count - 1 - i, (i + count/2) % count}[order])}
			pieces = append(pieces, piece)
			steps = append(steps, func() { piece.value = s.loadPiece(size, s.address(base, start+i*size)) })
		}
	}
	if s.IntN(2) == 0 {
		s.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	}
	for range s.IntN(3) {
		steps = slices.Insert(steps, s.IntN(len(steps)+1), s.obstacle)
	}
	for _, step := range steps {
		step()
	}
	if s.IntN(3) == 0 {
		pieces = slices.Insert(pieces, s.IntN(len(pieces)), &shifted{value: "%y"})
	}
	s.observe(s.shiftDownTo(0, s.join(s.oneOf("or", "add", "xor"), pieces)))
}

// loadPiece mostly zero-extends a load, and sometimes only seems to.
func (s *sketch) loadPiece(size int, address string) string {
	t := fmt.Sprint("i", 8*size)
	load := s.emit("load %s, %s", t, address)
	switch s.IntN(20) {
	case 0, 1:
		return s.emit("sext %s %s to i64", t, load)
	case 2:
		return s.emit("zext i40 %s to i64", s.emit("sext %s %s to i40", t, load))
	case 3:
		s.observe(s.emit("zext %s %s to i64", t, load))
	}
	return s.emit("zext %s %s to i64", t, load)
}

// join makes a random tree, mostly of one operation. A subtree may be shifted as a whole.
func (s *sketch) join(op string, pieces []*shifted) shifted {
	if len(pieces) == 1 {
		return *pieces[0]
	}
	if s.IntN(10) == 0 {
		op = s.oneOf("or", "add", "xor")
	}
	middle := 1 + s.IntN(len(pieces)-1)
	x, y := s.join(op, pieces[:middle]), s.join(op, pieces[middle:])
	common := min(x.shift, y.shift) * (s.IntN(3) / 2)
	return shifted{s.emit("%s i64 %s, %s", op, s.shiftDownTo(common, x), s.shiftDownTo(common, y)), common}
}

// shiftDownTo does as much of v's shift as leaves the given amount to do.
func (s *sketch) shiftDownTo(left int, v shifted) string {
	if v.shift == left {
		return v.value
	}
	return s.emit("shl i64 %s, %d", v.value, v.shift-left)
}
