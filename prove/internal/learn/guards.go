package learn

// This file joins conditions into the guard that keeps most of the right examples and none of the wrong.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	maxConditions = 4
	// beamWidth is how many unfinished guards each way of ranking them keeps.
	beamWidth = 8
	// A guard must keep this share more of the right examples for each unit that it costs.
	costRate = 0.1
	// conditionCost is what a further && costs.
	conditionCost = 2
)

// A subset has a bit for each example.
type subset []uint64

func (s subset) add(i int)      { s[i/64] |= 1 << (i % 64) }
func (s subset) has(i int) bool { return s[i/64]>>(i%64)&1 == 1 }

func (s subset) and(other subset) subset {
	both := slices.Clone(s)
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

func (s subset) shared(other subset) (n int) {
	for i, word := range s {
		n += bits.OnesCount64(word & other[i])
	}
	return n
}

// A condition is a test with the examples in which it holds.
type condition struct {
	*expression
	holds subset
}

// A guard is some conditions, with the right and the wrong examples in which they all hold.
type guard struct {
	conditions   []*condition
	cost         int
	right, wrong subset
	// kept and missed count them.
	kept, missed int
}

func (g *guard) worth() float64 { return worthOf(g.kept, g.cost, costRate) }

// worthOf weighs the right examples that something keeps against its cost. A handful more do not pay for much.
func worthOf(kept, cost int, rate float64) float64 {
	const handful = 30
	if kept == 0 {
		return math.Inf(-1)
	}
	return math.Log(float64(kept+handful)) - rate*float64(cost)
}

// rankings prefer, in turn, guards that lose little, that are precise, and that are nearly finished.
var rankings = []func(g *guard) float64{
	func(g *guard) float64 { return 8*g.worth() - math.Log(float64(g.missed)) },
	func(g *guard) float64 { return 2*g.worth() - math.Log(float64(g.kept+g.missed)) },
	func(g *guard) float64 { return 2*g.worth() - math.Log(float64(g.missed)) },
}

// bestGuard returns nil if no guard is found that is worth more than floor.
func bestGuard(conditions []*condition, right, wrong subset, floor float64) (best *guard) {
	start := &guard{right: right, wrong: wrong, kept: right.shared(right), missed: wrong.shared(wrong)}
	if start.worth() <= floor {
		return nil
	} else if start.missed == 0 {
		return start
	}
	beam := []*guard{start}
	for range maxConditions {
		leaders := make([][]ranked, len(rankings))
		for _, from := range beam {
			for _, c := range conditions {
				next := guard{cost: from.cost + c.cost + conditionCost, missed: from.wrong.shared(c.holds)}
				if next.missed == from.missed {
					continue
				}
				if next.kept = from.right.shared(c.holds); next.worth() <= floor {
					continue
				}
				if next.missed == 0 {
					best, floor = next.completed(from, c), next.worth()
					continue
				}
				for i, rank := range rankings {
					leaders[i] = withRanked(leaders[i], ranked{rank(&next), next, from, c})
				}
			}
		}
		beam = nil
		for _, r := range slices.Concat(leaders...) {
			if !slices.ContainsFunc(beam, r.isLike) {
				beam = append(beam, r.completed(r.from, r.last))
			}
		}
	}
	for i := 0; best != nil && i < len(best.conditions); i++ {
		best = best.weakened(i, conditions, start)
	}
	return best
}

// weakened exchanges one condition for another of about its cost, if that keeps the same examples and more.
// Those are mostly on a boundary, and too few to tell in a guard's worth.
func (g *guard) weakened(i int, conditions []*condition, start *guard) *guard {
	rest, best := start, g
	for _, c := range slices.Delete(slices.Clone(g.conditions), i, i+1) {
		rest = guard{}.completed(rest, c)
	}
	for _, c := range conditions {
		if c.cost > g.conditions[i].cost+1 || rest.wrong.shared(c.holds) > 0 || g.right.shared(c.holds) < g.kept || rest.right.shared(c.holds) <= best.kept {
			continue
		}
		best = guard{cost: g.cost, kept: rest.right.shared(c.holds)}.completed(rest, c)
		best.conditions = slices.Replace(slices.Clone(g.conditions), i, i+1, c)
	}
	return best
}

// completed fills in a guard of which only the counts are known.
func (g guard) completed(from *guard, last *condition) *guard {
	g.conditions, g.right, g.wrong = append(slices.Clip(from.conditions), last), from.right.and(last.holds), from.wrong.and(last.holds)
	return &g
}

func (g *guard) isLike(other *guard) bool { return g.kept == other.kept && g.missed == other.missed }

type ranked struct {
	rank float64
	guard
	from *guard
	last *condition
}

func withRanked(leaders []ranked, r ranked) []ranked {
	if len(leaders) == beamWidth && r.rank <= leaders[beamWidth-1].rank {
		return leaders
	}
	if i := slices.IndexFunc(leaders, func(other ranked) bool { return r.isLike(&other.guard) }); i < 0 {
		leaders = append(leaders, r)
	} else if r.rank > leaders[i].rank {
		leaders[i] = r
	}
	slices.SortStableFunc(leaders, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	return leaders[:min(len(leaders), beamWidth)]
}
