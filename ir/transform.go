// Transform: batches of functions are parsed, visited and printed in parallel, each in its worker's arena.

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

// A result is the new text of one function, as offsets in the text of its batch.
type result struct {
	start, end int // equal if the input's is to be copied
	changed    bool
	additions
}

type transformation struct {
	*Module
	reprint bool
	inOrder bool // functions are visited in file order
	visit   func(worker int, f *Function) error
	order   []*batch
	output  *assembler
	shared  *sharedReading
	taken   atomic.Int64 // jobs started: one for each batch, then one for each run of globals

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
// If anything fails, Transform returns the error that is first in the file, and writes nothing unless w is a Draft.
func (m *Module) Transform(w io.Writer, opts TransformOptions, visit func(worker int, f *Function) error) error {
	jobs := opts.Jobs
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	jobs = min(jobs, len(m.functions))
	results := make([]result, len(m.functions))
	batches, order := m.schedule(jobs, results)
	t := &transformation{Module: m, reprint: opts.Reprint, inOrder: jobs == 1, visit: visit, order: order,
		shared: m.newSharedReading(), output: m.newAssembler(w, batches, results)}
	t.errorOffset.Store(math.MaxInt64)
	inParallel(jobs, t.work)
	if t.err != nil {
		return t.err
	}
	return t.output.finish()
}

type worker struct {
	id      int
	parser  *parser
	printer functionPrinter
	arena   arena
	parsed  []parsedFunction // of its batch
}

type parsedFunction struct {
	*Function
	result *result
}

func (t *transformation) work(id int) {
	const globalsPerJob = 64
	w := &worker{id: id, parser: t.newSharingParser(t.shared)}
	for {
		job := int(t.taken.Add(1) - 1)
		switch first := (job - len(t.order)) * globalsPerJob; {
		case job < len(t.order):
			t.transform(w, t.order[job])
		case first < len(t.globalList):
			for _, g := range t.globalList[first:min(first+globalsPerJob, len(t.globalList))] {
				t.attempt(g, w.parser.checkGlobal)
			}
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

// transform parses a whole batch, then visits it and then prints it. The code of all three steps would not fit the processor's caches.
func (t *transformation) transform(w *worker, b *batch) {
	w.arena.reset()
	w.parsed, w.printer.buf = w.parsed[:0], w.printer.buf[:0]
	for i, g := range b.functions {
		t.attempt(g, func(g *Global) error {
			f, err := t.parse(w, g)
			if f != nil {
				w.parsed = append(w.parsed, parsedFunction{f, &b.results[i]})
			}
			return err
		})
	}
	if !t.inOrder { // Functions of like size run much the same code.
		slices.SortStableFunc(w.parsed, func(f, g parsedFunction) int {
			return cmp.Or(len(f.Blocks)-len(g.Blocks), f.NumValues()-g.NumValues())
		})
	}
	for _, f := range w.parsed {
		t.attempt(f.Global, func(*Global) error { return t.visit(w.id, f.Function) })
	}
	for _, f := range w.parsed {
		if f.Version != 0 || t.reprint {
			t.attempt(f.Global, func(*Global) error { return w.print(f.Function, t.reprint, f.result) })
		}
	}
	t.output.accept(b, w.printer.buf)
}

// parse returns nil for a function with syntax that the reader does not know.
func (t *transformation) parse(w *worker, g *Global) (*Function, error) {
	f, err := w.parser.parseFunction(g, &w.arena)
	if cause, ok := err.(*unknownError); ok {
		return nil, w.parser.passOver(g, cause)
	} else if err != nil {
		// A template does not meet names in the order of the text, and which templates there are depends on the other workers.
		_, plain := t.newParser().parseFunction(g, new(arena))
		return nil, cmp.Or(plain, err)
	}
	return f, checkEdges(f, w.parser.body.phis)
}

// print sets r's text. It fails only if the visitor has left the function broken.
func (w *worker) print(f *Function, reprint bool, r *result) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = diag.At(f.Module.Name, f.Module.src, int(f.Global.start), "internal error: cannot write @%s: %v", f.Name, fault)
		}
	}()
	start := len(w.printer.buf)
	w.printer.function(f, reprint, &r.additions)
	r.bodyEnd = len(w.printer.buf)
	w.printer.finishAdditions()
	r.start, r.end, r.changed = start, len(w.printer.buf), f.Version != 0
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
