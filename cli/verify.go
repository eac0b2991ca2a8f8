package cli

// This file is "rewrite verify".

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove"
)

// A functionPair is a function before and after a change.
type functionPair struct{ before, after *ir.Function }

func verify(in *invocation) error {
	options, unroll := prove.Options{Effort: prove.DefaultEffort, Workers: runtime.GOMAXPROCS(0)}, prove.DefaultUnroll
	declareSolving(in.flags, &options)
	declareCount(in.flags, "unroll", 1, &unroll, fmt.Sprintf("follow each loop for `N` trips (default %d)", prove.DefaultUnroll))
	files, err := in.parse()
	if err != nil {
		return err
	}
	if len(files) != 1 && len(files) != 2 {
		return usagef("expected one file that defines @src and @tgt, or two files to compare")
	}
	pairs, err := readPairs(files)
	if err != nil {
		return err
	}
	if len(pairs) == 0 {
		fmt.Fprintln(os.Stderr, "rewrite: no function differs from its namesake")
		return nil
	}
	options.Solver = findSolver("only the easiest functions are decided")
	return verifyAll(pairs, options, unroll)
}

func declareSolving(flags *flag.FlagSet, options *prove.Options) {
	declareCount(flags, "j", 1, &options.Workers, "run `N` solvers at a time (default: one for each core)")
	declareEffort(flags, options)
}

func declareEffort(flags *flag.FlagSet, options *prove.Options) {
	declareCount(flags, "effort", 1, &options.Effort,
		fmt.Sprintf("let the solver take `N` million steps on one query (default %d)", prove.DefaultEffort))
}

// findSolver returns the path of z3. If there is none, it says so, and what follows from that.
func findSolver(consequence string) string {
	path, err := exec.LookPath("z3")
	if err != nil {
		fmt.Fprintf(os.Stderr, "rewrite: z3 is not on the PATH, so %s; install it with `apt install z3` or `brew install z3`\n", consequence)
		return ""
	}
	return path
}

func readPairs(files []string) (pairs []functionPair, err error) {
	modules := make([]*input, len(files))
	for i, path := range files {
		if modules[i], err = readModule(path); err != nil {
			return nil, err
		}
	}
	before, after := modules[0].Module, modules[len(files)-1].Module
	if len(files) == 1 {
		pair, err := readSourceAndTarget(before, "; or give two files to compare")
		return []functionPair{pair}, err
	}
	defined := map[string]bool{}
	for _, name := range after.FunctionNames() {
		defined[name] = true
	}
	for _, name := range before.FunctionNames() {
		if !defined[name] {
			fmt.Fprintf(os.Stderr, "rewrite: %s does not define @%s\n", after.Name, name)
			continue
		}
		pair, err := readPair(before, name, after, name)
		if err != nil {
			return nil, err
		}
		if fingerprint(pair.before) != fingerprint(pair.after) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

func readSourceAndTarget(m *ir.Module, hint string) (functionPair, error) {
	if names := m.FunctionNames(); !slices.Contains(names, "src") || !slices.Contains(names, "tgt") {
		return functionPair{}, fmt.Errorf("%s must define @src and @tgt%s", m.Name, hint)
	}
	return readPair(m, "src", m, "tgt")
}

func readPair(before *ir.Module, oldName string, after *ir.Module, newName string) (functionPair, error) {
	read := func(m *ir.Module, name string) (*ir.Function, error) {
		f, err := m.Function(name)
		if err == nil {
			if err = ir.Verify(f); err != nil {
				err = fmt.Errorf("%s:%d:1: %w", m.Name, f.Line(), err)
			}
		}
		return f, err
	}
	old, oldErr := read(before, oldName)
	changed, newErr := read(after, newName)
	return functionPair{old, changed}, cmp.Or(oldErr, newErr)
}

// fingerprint is a function's text, with what its numbered attributes and metadata stand for.
func fingerprint(f *ir.Function) string {
	var text strings.Builder
	fmt.Fprintln(&text, f, f.Attrs())
	for v := range f.Instructions() {
		if v.Op.IsCall() {
			fmt.Fprintln(&text, v.CallAttrs())
		}
		for _, a := range v.Attachments() {
			for i := 0; a.Node.IsTuple() && i < a.Node.NumOperands(); i++ {
				fmt.Fprintln(&text, a.Node.Operand(i))
			}
		}
	}
	return text.String()
}

func verifyAll(pairs []functionPair, options prove.Options, unroll int) error {
	type answer struct {
		result *prove.Result
		err    error
	}
	answers, queue := make([]chan answer, len(pairs)), make(chan int, len(pairs))
	names := make([]string, len(pairs))
	for i, pair := range pairs {
		answers[i], names[i] = make(chan answer, 1), "@"+pair.before.Name
		queue <- i
	}
	close(queue)
	var workers sync.WaitGroup
	defer workers.Wait()
	for range min(options.Workers, len(pairs)) {
		workers.Go(func() {
			verifier := prove.NewVerifier(options, unroll)
			defer verifier.Close()
			for i := range queue {
				result, err := verifier.Verify(pairs[i].before, pairs[i].after)
				answers[i] <- answer{result, err}
			}
		})
	}
	verdicts := newVerdictPrinter(names)
	for i := range pairs {
		a := <-answers[i]
		if a.err != nil {
			for range queue { // Leave the workers nothing more to do.
			}
			showProgress("")
			return fmt.Errorf("cannot verify %s: %w", names[i], a.err)
		}
		verdicts.print(a.result)
	}
	return verdicts.finish("functions")
}

type checker = func(before, after *ir.Function, firing engine.FiringDetail) error

// runProving runs the engine with a check of each rewrite, if that is wanted, and says how those fared.
func runProving(wanted bool, run func(checker) (*engine.Result, error)) (*engine.Result, error) {
	if !wanted {
		return run(nil)
	}
	validator := prove.NewValidator(prove.Options{Solver: findSolver("only the easiest rewrites are decided"), Effort: prove.DefaultEffort})
	defer validator.Close()
	result, err := run(func(before, after *ir.Function, firing engine.FiringDetail) error {
		showProgress(fmt.Sprintf("@%s: %s", ir.ReadableName(firing.Function), firing.Rule))
		return validator.Check(before, after, firing)
	})
	if showProgress(""); err == nil && len(validator.Counts()) > 0 {
		fmt.Fprintln(os.Stderr, prove.Totals("rewrites", validator.Counts()))
	}
	return result, err
}

// A verdictPrinter prints results in order, and on a terminal says which is being worked on.
type verdictPrinter struct {
	names  []string
	done   int
	counts map[prove.Verdict]int
	err    error
}

func newVerdictPrinter(names []string) *verdictPrinter {
	p := &verdictPrinter{names: names, counts: map[prove.Verdict]int{}}
	p.announce()
	return p
}

func showProgress(text string) {
	const eraseLine = "\r\x1b[K"
	if isTerminal(os.Stderr) {
		fmt.Fprint(os.Stderr, eraseLine, text)
	}
}

func (p *verdictPrinter) announce() {
	if p.done < len(p.names) {
		showProgress(fmt.Sprintf("[%d/%d] %s", p.done+1, len(p.names), p.names[p.done]))
	}
}

func (p *verdictPrinter) print(result *prove.Result) {
	showProgress("")
	_, err := fmt.Print(result.Text(p.names[p.done]))
	p.err = cmp.Or(p.err, err)
	p.done++
	p.counts[result.Verdict]++
	p.announce()
}

// finish prints the totals, and fails if there was a counterexample.
func (p *verdictPrinter) finish(things string) error {
	if p.err != nil {
		return p.err
	}
	if len(p.names) > 1 {
		fmt.Fprintln(os.Stderr, prove.Totals(things, p.counts))
	}
	if p.counts[prove.Counterexample] > 0 {
		return exitStatus(1)
	}
	return nil
}
