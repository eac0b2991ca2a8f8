package engine

// This file takes one function through the passes.

import (
	"context"
	"fmt"
	"slices"
	"time"
	"unsafe"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A worker rewrites one function at a time, reusing its memory.
type worker struct {
	native.Context // It comes first, for workerOf.
	run            *run
	dispatcher

	floats    *native.Slots[native.FloatConstant] // the Context's
	restLists native.Slots[[]*ir.Value]           // the memory behind those of lists that patterns bind

	machines map[machineKey]*targets.Machine

	pass         *pass
	matcher      *matcher // the one being tried
	orders       int
	inverted     native.Slots[bool] // for each comparison, whether its br is being matched the other way round
	plan         plan
	construction construction

	present rule.OpSet // has the opcode of every instruction of the function
	worklist
	maybeDead []*ir.Value
	throwing  []*ir.Value // the new calls that must unwind to where a root that is an invoke did
	budget    budget
	audited   map[*ir.Value]fields // during an extension's call, the instructions that it has not said it changed
	recorder
}

// workerOf returns the worker that has the context.
func workerOf(c *native.Context) *worker { return (*worker)(unsafe.Pointer(c)) }

type machineKey struct {
	set   int
	attrs *ir.Attrs
}

func newWorker(r *run) *worker {
	w := &worker{run: r, dispatcher: dispatcher{slots: make([]dispatchSlot, 128)}, machines: map[machineKey]*targets.Machine{}}
	w.floats = native.Variables[native.FloatConstant](&w.Context, native.Float)
	w.Revisit = func(v *ir.Value) { w.enqueue(&w.order, v) }
	if r.verifyEach {
		w.Audit = w.audit
	}
	if r.Stats {
		w.ruleStats, w.passTimes = make([]Stat, r.rules), make([]time.Duration, len(r.passes))
	}
	return w
}

// An abort ends the work on a function with an error that is the input's fault.
type abort struct{ error }

func (w *worker) rewrite(f *ir.Function) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = w.failure(f, r)
		}
	}()
	if w.stopped() || len(w.run.passes) == 0 || f.Attrs().Has(ir.AttrOptNone) {
		return nil
	}
	w.start(f)
	w.budget = newBudget(f.NumValues())
	w.startRecord(f)
	for i, stages := range w.run.stages {
		w.Target = w.machine(i)
		w.runStages(stages)
	}
	w.endRecord()
	return nil
}

func (w *worker) start(f *ir.Function) {
	w.Start(f)
	f.Observer, w.matcher = (*observer)(w), nil
	w.present = rule.OpSet{}
	for _, b := range f.Blocks {
		for v := b.First(); v != nil; v = v.Next() {
			w.present.Add(v.Op)
		}
	}
}

// machine returns the target of one of the run's sets, as the function's attributes refine it.
func (w *worker) machine(set int) *targets.Machine {
	key := machineKey{set, w.Func.Attrs()}
	if w.machines[key] == nil {
		features, _ := key.attrs.Lookup("target-features")
		cpu, _ := key.attrs.Lookup("target-cpu")
		w.machines[key] = w.run.targets[set].MachineFor(cpu, features)
	}
	return w.machines[key]
}

// failure turns a panic into an error. Anything but an abort is a bug, in this
// program or in an extension, unless the input was invalid to begin with.
func (w *worker) failure(f *ir.Function, cause any) error {
	w.worklist, w.maybeDead, w.Explaining = worklist{}, nil, false
	if a, ok := cause.(abort); ok {
		return a.error
	}
	if original, err := f.Module.Function(f.Name); err == nil {
		if err := ir.Verify(original); err != nil {
			return err
		}
	}
	where := ""
	if w.matcher != nil {
		where = ", rule " + w.matcher.entry.rule().Name
	}
	return fmt.Errorf("%s: internal error in function @%s%s: %v", f.Module.Name, ir.ReadableName(f.Name), where, cause)
}

func (w *worker) stopped() bool {
	if w.run.cancelled.Load() {
		panic(abort{context.Cause(w.run.context)})
	}
	return w.run.rewrites == w.run.limit
}

// runStages reports whether anything changed.
func (w *worker) runStages(stages []*stage) bool {
	changed := false
	for _, s := range stages {
		if s.pass != nil {
			changed = w.runPass(s.pass) || changed
			continue
		}
		for w.runStages(s.repeat) {
			changed = true
		}
	}
	return changed
}

func (w *worker) runPass(p *pass) bool {
	if !p.Roots.Meets(&w.present) {
		return false
	}
	if w.run.Stats {
		defer func(start time.Time) { w.passTimes[p.number] += time.Since(start) }(time.Now())
	}
	w.pass, w.Steps = p, 0
	w.epoch++
	version := w.Func.Version
	// A guard may look far away, so only a sweep that changes nothing shows that the rules have settled.
	for w.wanted(p) && w.sweep() && p.Mode == rule.Fixpoint {
	}
	w.EndPass()
	w.epoch += w.Func.Version
	return w.Func.Version != version
}

// wanted reports whether the pass's condition holds of the function as it is now.
func (w *worker) wanted(p *pass) bool {
	w.Failed, w.Root = false, w.Func.Entry().First()
	holds := p.condition == nil || p.condition(&w.Context) && !w.Failed
	if !holds && w.run.Explain != nil && !w.stopped() {
		w.explainSkippedPass()
	}
	return holds
}

// sweep visits each reachable instruction, and reports whether anything changed.
func (w *worker) sweep() bool {
	p, version := w.pass, w.Func.Version
	order := w.roots()
	if p.Backward {
		slices.Reverse(order)
	}
	w.order = order
	if p.revisits {
		w.cover(w.Func.NumValues())
		for _, v := range order {
			w.marks[v.ID] |= pending
		}
	}
	for next := 0; next < len(w.order); next++ {
		w.visit(w.order[next])
		for i := 0; i < len(w.queue); i++ {
			w.visit(w.queue[i])
		}
		w.queue = w.queue[:0]
	}
	return w.Func.Version != version
}

// roots lists the reachable instructions that have the opcode of some root of the pass, in reverse post-order.
func (w *worker) roots() []*ir.Value {
	p, blocks := w.pass, w.Func.Blocks
	if len(blocks) > 1 {
		blocks = w.Dom().Order()
	}
	w.markUnreachable(blocks, w.Func)
	order, n := slices.Grow(w.order[:0], w.Func.NumValues()+1), 0
	order = order[:cap(order)]
	for _, b := range blocks {
		v := b.First()
		if p.onlyTerminators {
			v = b.Terminator()
		}
		for ; v != nil; v = v.Next() { // A branch here would often be mispredicted.
			order[n] = v
			n += p.Roots.Count(v.Op)
		}
	}
	return order[:n]
}

// visit applies the first rule that matches v.
func (w *worker) visit(v *ir.Value) {
	if w.pass.revisits {
		// A rule that fires changes the version, so the mark then means nothing.
		now, last := mark(w.epoch+w.Func.Version), w.marks[v.ID]&^pending
		if w.marks[v.ID] = now; last == now {
			return
		}
	}
	if v.Erased() {
		return
	}
	fitting := w.candidatesFor(v)
	if len(fitting.list) == 0 && w.record == nil || w.run.rewrites == w.run.limit || w.run.cancelled.Load() && w.stopped() {
		return
	}
	// In unreachable code an instruction can use itself, which no rule expects.
	if len(w.unreachable) > 0 && !w.isReachable(v.Block) {
		return
	}
	w.Root = v
	if w.record != nil {
		w.visitObserved(fitting, v)
	} else {
		w.tryCandidates(fitting, v, nil)
	}
}

// fire carries out the plan. A rule whose actions found nothing to do has not fired.
func (w *worker) fire(m *matcher) bool {
	version := w.Func.Version
	w.apply(m)
	if w.Func.Version == version {
		return false
	}
	if w.run.limit >= 0 {
		w.run.rewrites++
	}
	w.spend(m.entry)
	return true
}
