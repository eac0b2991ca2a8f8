package driver

// This file records what happened, for those who ask.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// A Report is what a run has to tell. But for the times, it does not depend on Options.Jobs.
type Report struct {
	Warnings []string
	// Firings is in the order that Options.Limit counts.
	Firings []Firing
	// Stats has each pass's total, followed by its rules that were tried.
	Stats []Stat
	// Misses is in file order.
	Misses []Miss
}

// A Firing is one rewrite.
type Firing struct {
	Rule           *rule.Rule
	Pass, Function string
	// Line is the root's line in the input, or 0 if a rule made it.
	Line     int
	Location ir.Metadata
	// Before has the instructions that were removed, and After those that were made.
	// One that was changed or moved is in both. Values have the names that the output gives them.
	Before, After []string
}

// A Stat counts the work of a rule or, with no Rule, of a pass.
type Stat struct {
	Pass         string
	Rule         *rule.Rule
	Tried, Fired int
	Time         time.Duration
}

// A Miss is an instruction on which the explained rule was last tried in vain.
type Miss struct {
	Function    string
	Line        int
	Instruction string
	// Progress is higher the nearer the rule came to firing.
	Progress int
	// At is the part of the rule that failed.
	At      dsl.Span
	Message string
	// Reasons is what the guard functions had to add, and Bound what each name held.
	Reasons, Bound []string
}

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
	firings  []Firing
	misses   []Miss
}

func (r *run) observed() bool {
	return r.Firings || r.Trace || r.Stats || r.VerifyEach || r.Explain != nil
}

func (w *worker) startRecord(f *ir.Function) {
	if !w.run.observed() {
		return
	}
	w.record, w.missAt = &record{function: f.Name}, map[int32]Miss{}
	if w.run.Trace || w.run.Explain != nil {
		w.journal = f.StartJournal()
	}
	if w.run.VerifyEach {
		if err := ir.Verify(f); err != nil {
			panic(abort{err})
		}
	}
}

func (w *worker) endRecord() {
	if w.record == nil {
		return
	}
	if w.run.VerifyEach {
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
func (w *worker) visitObserved(v *ir.Value, candidates []*matcher) {
	id := v.ID
	wouldFire := w.explain(v)
	for _, m := range candidates {
		var start time.Time
		if w.run.Stats {
			start = time.Now()
		}
		fired := w.matches(m, v) && w.fireObserved(m)
		if w.run.Stats {
			stat := &w.ruleStats[m.entry.index]
			stat.Tried, stat.Time = stat.Tried+1, stat.Time+time.Since(start)
			if fired {
				stat.Fired++
			}
		}
		if !fired {
			continue
		}
		if m.entry.rule == w.run.Explain {
			delete(w.missAt, id)
		} else if wouldFire {
			w.missOvertaken(id, m.entry.rule)
		}
		return
	}
}

func (w *worker) fireObserved(m *matcher) bool {
	root := w.Root
	firing := Firing{Rule: m.entry.rule, Pass: w.pass.Name, Function: w.Func.Name}
	if w.run.Firings || w.run.Trace || w.run.VerifyEach {
		firing.Line, firing.Location = root.Line(), sourceLocation(root)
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
	if w.run.VerifyEach && w.budget.worthVerifying() {
		if err := ir.Verify(w.Func); err != nil {
			panic(abort{fmt.Errorf("%w\n%w", m.entry.rule.At.Errorf("rule %s made invalid IR in function @%s", m.entry.rule.Name, ir.ReadableName(w.Func.Name)), err)})
		}
	}
	return true
}

func (r *run) collect(report *Report, m *ir.Module, workers []*worker) {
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
		report.Firings, report.Misses = append(report.Firings, record.firings...), append(report.Misses, record.misses...)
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
		stats[0].Time += w.passTimes[p.index]
	}
	for i := range p.entries {
		sum := Stat{Pass: p.Name, Rule: p.entries[i].rule}
		for _, w := range workers {
			stat := w.ruleStats[p.entries[i].index]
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
