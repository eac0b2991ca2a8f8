// Transform: functions are parsed, visited and printed in parallel, each in its worker's arena.

package ir

import (
	"cmp"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/diag"
)

// TransformOptions configures Module.Transform.
type TransformOptions struct {
	Jobs    int  // workers; 0 for one per processor
	Reprint bool // print every function's body from its parsed form
}

// A result is the new text of one function.
type result struct {
	text    []byte // nil if the input's is to be copied
	changed bool
	additions
}

type transformation struct {
	*Module
	reprint bool
	visit   func(worker int, f *Function) error
	order   []int // indices in functions
	results []result
	taken   atomic.Int64 // jobs started: one for each function, then one for each other global

	errorOffset atomic.Int64 // of the first global known to have failed
	mutex       sync.Mutex
	err         error
}

// Transform parses each defined function, calls visit on it and writes the module to w.
//
// With one job, functions are visited in file order on the calling goroutine. worker is below
// the number of jobs, and no two calls with the same worker overlap. A function and its
// instructions are valid only until visit returns. The output does not depend on the number of jobs.
// A function with syntax that the reader does not know is copied and not visited: see Warnings.
// If anything fails, Transform writes nothing and returns the error that is first in the file.
func (m *Module) Transform(w io.Writer, opts TransformOptions, visit func(worker int, f *Function) error) error {
	jobs := opts.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	jobs = min(jobs, len(m.functions))
	t := &transformation{Module: m, reprint: opts.Reprint, visit: visit, order: m.schedule(jobs), results: make([]result, len(m.functions))}
	t.errorOffset.Store(math.MaxInt64)
	var workers sync.WaitGroup
	for worker := 1; worker < jobs; worker++ {
		workers.Go(func() { t.work(worker) })
	}
	t.work(0)
	workers.Wait()
	if t.err != nil {
		return t.err
	}
	return m.write(w, t.results)
}

// schedule puts the functions first that are large enough to keep one worker busy at the end.
func (m *Module) schedule(jobs int) []int {
	order, total := make([]int, len(m.functions)), 0
	size := func(i int) int { return int(m.functions[i].end - m.functions[i].start) }
	for i := range order {
		order[i] = i
		total += size(i)
	}
	if jobs <= 1 {
		return order
	}
	isLarge := func(i int) bool { return size(i) > total/(64*jobs) }
	var large []int
	for i := range order {
		if isLarge(i) {
			large = append(large, i)
		}
	}
	slices.SortStableFunc(large, func(i, j int) int { return cmp.Compare(size(j), size(i)) })
	return append(large, slices.DeleteFunc(order, isLarge)...)
}

type worker struct {
	id      int
	parser  *parser
	printer functionPrinter
	arena   arena
	output  []byte // the chunk that finished text is kept in
}

func (t *transformation) work(id int) {
	w := &worker{id: id, parser: t.newParser()}
	w.parser.templates = newTemplateCache(len(t.src))
	for {
		switch job := int(t.taken.Add(1) - 1); {
		case job < len(t.order):
			i := t.order[job]
			t.attempt(t.functions[i], func(g *Global) error { return t.transform(w, g, &t.results[i]) })
		case job < len(t.order)+len(t.globalList):
			t.attempt(t.globalList[job-len(t.order)], w.parser.checkGlobal)
		default:
			return
		}
	}
}

// attempt runs the job for g, unless something earlier in the file has failed.
func (t *transformation) attempt(g *Global, job func(*Global) error) {
	offset := int64(g.start)
	if offset >= t.errorOffset.Load() {
		return
	}
	if err := job(g); err != nil {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if offset < t.errorOffset.Load() {
			t.errorOffset.Store(offset)
			t.err = err
		}
	}
}

// checkGlobal reports a fault in a global that no function may have mentioned.
// Long initializers, which are tables of data, are checked only for matching brackets.
func (p *parser) checkGlobal(g *Global) error {
	const longestChecked = 4096
	err := try(func() {
		p.resolve(g)
		if g.Kind != GlobalFunction && g.Defined && g.end-g.operandStart <= longestChecked {
			p.open(int(g.operandStart), int(g.end))
			p.parseOperand(g)
		}
	})
	if cause, ok := err.(*unknownError); ok {
		return p.passOver(g, cause)
	}
	return err
}

func (t *transformation) transform(w *worker, g *Global, r *result) error {
	w.arena.reset()
	f, err := w.parser.parseFunction(g, &w.arena)
	if cause, ok := err.(*unknownError); ok {
		return w.parser.passOver(g, cause)
	} else if err != nil {
		return err
	}
	if err := checkEdges(f, w.parser.body.phis); err != nil {
		return err
	}
	if err := t.visit(w.id, f); err != nil {
		return err
	}
	if r.changed = f.Version != 0; r.changed || t.reprint {
		return w.print(f, t.reprint, r)
	}
	return nil
}

// print sets r's text. It fails only if the visitor has left the function broken.
func (w *worker) print(f *Function, reprint bool, r *result) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = diag.At(f.Module.Name, f.Module.src, int(f.Global.start), "internal error: cannot write @%s: %v", f.Name, fault)
		}
	}()
	w.printer.function(f, reprint, &r.additions)
	r.bodyEnd = len(w.printer.buf)
	w.printer.finishAdditions()
	r.text = w.keep(w.printer.buf)
	return nil
}

// checkEdges is the part of Verify that every analysis relies on and that costs next to nothing:
// no edge leads to the entry, and each phi has an entry for each edge.
func checkEdges(f *Function, phis []*Value) error {
	c := verifier{f: f}
	if preds := f.Entry().Preds; len(preds) > 0 {
		return c.fault(preds[0].last, c.edge(preds[0].last, 0, f.Entry()))
	}
	if len(phis) > 0 {
		c.edges, c.incoming = f.arena.counts.many(len(f.Blocks)), f.arena.valueLists.many(len(f.Blocks))
	}
	for _, phi := range phis {
		if err := cmp.Or(checkPlace(phi), c.phi(phi)); err != nil {
			return c.fault(phi, err)
		}
	}
	return nil
}

// keep returns a copy of text that outlives the function.
func (w *worker) keep(text []byte) []byte {
	const largestChunk = 1 << 20
	if len(text) > cap(w.output)-len(w.output) {
		w.output = make([]byte, 0, max(len(text), min(4*cap(w.output), largestChunk)))
	}
	w.output = append(w.output, text...)
	return w.output[len(w.output)-len(text):]
}
