package engine

// This file records what happened, for those who ask.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rewrite/rewrite/ir"
)

type recorder struct {
	records   []*record
	record    *record
	ruleStats []Stat
	passTimes []time.Duration

	journal *ir.Journal // nil unless values are to be named
	explanation
}

// A record is what happened in one function.
type record struct {
	function string
	firings  []FiringDetail
	misses   []Miss
}

func (r *run) observed() bool {
	return r.Firings || r.Trace || r.Stats || r.verifyEach || r.Explain != nil || r.Check != nil
}

func (w *worker) startRecord(f *ir.Function) {
	if !w.run.observed() {
		return
	}
	w.record, w.missAt = &record{function: f.Name}, map[int32]Miss{}
	if w.run.Trace || w.run.Explain != nil {
		w.journal = f.StartJournal()
	}
	if w.run.verifyEach || w.run.Check != nil {
		if err := ir.Verify(f); err != nil {
			panic(abort{err})
		}
	}
}

func (w *worker) endRecord() {
	if w.record == nil {
		return
	}
	if w.run.verifyEach {
		if err := ir.Verify(w.Func); err != nil {
			panic(abort{fmt.Errorf("one of the last rewrites made invalid IR in function @%s\n%w", ir.ReadableName(w.Func.Name), err)})
		}
	}
	for _, id := range slices.Sorted(maps.Keys(w.missAt)) {
		w.record.misses = append(w.record.misses, w.missAt[id])
	}
	if w.journal != nil {
		w.record.fillNames(w.journal.Finish())
	}
	w.records = append(w.records, w.record)
}

// fillNames replaces each of the journal's drafts by its final text.
func (r *record) fillNames(fill func(string) string) {
	fillAll := func(drafts []string) {
		for i := range drafts {
			drafts[i] = fill(drafts[i])
		}
	}
	for _, firing := range r.firings {
		fillAll(firing.Before)
		fillAll(firing.After)
	}
	for i := range r.misses {
		miss := &r.misses[i]
		miss.Instruction, miss.Message = fill(miss.Instruction), fill(miss.Message)
		fillAll(miss.Reasons)
		fillAll(miss.Bound)
	}
}

// visitObserved is the end of visit when something is to be recorded.
func (w *worker) visitObserved(fitting *candidates, v *ir.Value) {
	id := v.ID
	wouldFire := w.explain(v)
	w.tryCandidates(fitting, v, func(m *matcher) bool {
		var start time.Time
		if w.run.Stats {
			start = time.Now()
		}
		fired := w.matches(m, v) && w.fireObserved(m)
		if w.run.Stats {
			stat := &w.ruleStats[m.entry.number()]
			stat.Tried, stat.Time = stat.Tried+1, stat.Time+time.Since(start)
			if fired {
				stat.Fired++
			}
		}
		if fired && m.entry == w.run.explained[w.pass] {
			delete(w.missAt, id)
		} else if fired && wouldFire {
			w.missOvertaken(id, m.entry.rule())
		}
		return fired
	})
}

func (w *worker) fireObserved(m *matcher) bool {
	root := w.Root
	firing := FiringDetail{Firing: Firing{Rule: m.entry.rule().Name, Function: w.Func.Name}, At: m.entry.rule().At, Pass: w.pass.Name}
	if w.run.Firings || w.run.Trace || w.run.verifyEach || w.run.Check != nil {
		firing.Line, firing.Location = root.Line(), sourceLocation(root)
	}
	var before *ir.Function
	if w.run.Check != nil {
		before = w.Func.Snapshot()
	}
	var fired bool
	if w.run.Trace {
		var matched []*ir.Value
		for _, in := range m.variant.Pattern {
			matched = append(matched, w.Values[in.Result.Slot])
		}
		firing.Before, firing.After = w.journal.Record(func() { fired = w.fire(m) }, matched...)
	} else {
		fired = w.fire(m)
	}
	if !fired {
		return false
	}
	if w.run.Firings || w.run.Trace {
		w.record.firings = append(w.record.firings, firing)
	}
	if w.run.verifyEach && w.budget.worthVerifying() || w.run.Check != nil {
		if err := ir.Verify(w.Func); err != nil {
			panic(abort{fmt.Errorf("%w\n%w", m.entry.rule().At.Errorf("rule %s made invalid IR in function @%s", m.entry.rule().Name, ir.ReadableName(w.Func.Name)), err)})
		}
	}
	if w.run.Check != nil {
		if err := w.run.Check(before, w.Func, firing); err != nil {
			panic(abort{err})
		}
	}
	return true
}

func (r *run) collect(report *Result, m *ir.Module, workers []*worker) {
	if !r.observed() {
		return
	}
	workers = slices.DeleteFunc(workers, func(w *worker) bool { return w == nil })
	position := map[string]int{}
	for i, name := range m.FunctionNames() {
		position[name] = i
	}
	var records []*record
	for _, w := range workers {
		records = append(records, w.records...)
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Compare(position[a.function], position[b.function]) })
	for _, record := range records {
		report.Details, report.Misses = append(report.Details, record.firings...), append(report.Misses, record.misses...)
	}
	for _, detail := range report.Details {
		report.Firings = append(report.Firings, detail.Firing)
	}
	if r.Stats {
		for _, p := range r.passes {
			report.Stats = append(report.Stats, passStats(p, workers)...)
		}
	}
}

func passStats(p *pass, workers []*worker) []Stat {
	stats := []Stat{{Pass: p.Name}}
	for _, w := range workers {
		stats[0].Time += w.passTimes[p.number]
	}
	for i, r := range p.rules() {
		sum := Stat{Pass: p.Name, Rule: r.Name}
		for _, w := range workers {
			stat := w.ruleStats[p.firstRule+i]
			sum.Tried, sum.Fired, sum.Time = sum.Tried+stat.Tried, sum.Fired+stat.Fired, sum.Time+stat.Time
		}
		if sum.Tried > 0 {
			stats[0].Tried, stats[0].Fired = stats[0].Tried+sum.Tried, stats[0].Fired+sum.Fired
			stats = append(stats, sum)
		}
	}
	return stats
}

// sourceLocation returns v's place in the source. A slot has none, and takes its first use's.
func sourceLocation(v *ir.Value) ir.Metadata {
	located := v
	if v.Op == ir.OpAlloca && v.Metadata("dbg").IsNone() {
		for use := range v.Uses() {
			if !use.User.Metadata("dbg").IsNone() && (located == v || use.User.ID < located.ID) {
				located = use.User
			}
		}
	}
	return located.Metadata("dbg")
}
