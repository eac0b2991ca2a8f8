package lsp

// This file gets each rule's verdict. The prover runs in a process of its own, which an edit can stop at once.

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/rewrite/rewrite/cli/internal/memfs"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/subprocess"
	"github.com/rewrite/rewrite/prove"
)

// ProveFlag follows "rewrite lsp" when the server starts the prover. The command must then call [Prove].
const ProveFlag = "-internal-prove"

// pause is how long the typing must stop before a proof starts.
const pause = 250 * time.Millisecond

// A proofTask names rules by their offsets in the file at Path, which Root leads to.
type proofTask struct {
	Root, Path string
	Unsaved    memfs.FS
	Rules      []int
}

// A verdict is the prover's text about the rule at an offset.
type verdict struct {
	Rule  int
	Text  string
	Wrong bool
}

// Prove reads a task, and writes each verdict as it becomes known.
func Prove(in io.Reader, out io.Writer, extensions []engine.Extension) error {
	var task proofTask
	if err := json.NewDecoder(in).Decode(&task); err != nil {
		return err
	}
	e, err := engine.New(engine.Config{Rules: []engine.Rules{{Name: task.Root}}, FS: overlay{task.Unsaved, map[string]bool{}}, Extensions: extensions})
	if err != nil {
		return err
	}
	sets, err := e.RuleSets(nil)
	if err != nil {
		return err
	}
	rules := slices.DeleteFunc(sets[0].Rules, func(r *engine.Rule) bool {
		return r.At.Source.Name != task.Path || !slices.Contains(task.Rules, r.At.Start)
	})
	solver, _ := exec.LookPath("z3") // Without it, rules are tested.
	return prove.Rules(rules, prove.Options{Solver: solver, Effort: prove.DefaultEffort, Workers: 1}, func(result *prove.Result) {
		text := strings.TrimSpace(result.Text(shortName(result.Rule.Name)))
		fmt.Fprintf(out, "%s\n", encode(verdict{result.Rule.At.Start, text, result.Verdict == prove.Counterexample}))
	})
}

// proofs is what a document knows of its rules.
type proofs struct {
	// rules is empty while the file has errors.
	rules []provable
	// verdicts is keyed by a rule's text. It holds while context, which is the user's other declarations, stays the same.
	verdicts map[string]verdict
	context  string
}

type provable struct {
	at   dsl.Span
	name protocol.Range
}

func (p *proofs) findRules(f *file, loads bool) {
	if p.rules = nil; !loads {
		return
	}
	var context strings.Builder
	for _, other := range f.view.files {
		for item := range walkItems(other.Items) {
			if kind, name := declared(item); kind == ruleKind && other == f {
				p.rules = append(p.rules, provable{item.At, f.rangeOf(f.Source.At(name))})
			} else if kind != ruleKind && !other.Shipped {
				context.WriteString(item.Head.Text() + "\n")
			}
		}
	}
	if p.verdicts == nil || p.context != context.String() {
		p.verdicts, p.context = map[string]verdict{}, context.String()
	}
}

func (p *proofs) verdictDiagnostics() (diagnostics []protocol.Diagnostic) {
	for _, r := range p.rules {
		if v, known := p.verdicts[r.at.Text()]; v.Wrong {
			diagnostics = append(diagnostics, diagnostic(r.name, protocol.DiagnosticSeverityWarning, v.Text))
		} else if known {
			diagnostics = append(diagnostics, diagnostic(r.name, protocol.DiagnosticSeverityHint, v.Text))
		}
	}
	return diagnostics
}

func (p *proofs) describeVerdict(rule dsl.Span) string {
	if v, known := p.verdicts[rule.Text()]; known && len(p.rules) > 0 {
		return "```text\n" + v.Text + "\n```"
	}
	return ""
}

// startProving proves the rules that have no verdict yet.
func (s *server) startProving(d *document, root string, files overlay) {
	task, texts := proofTask{Root: root, Path: d.path, Unsaved: files.unsaved}, map[int]string{}
	for _, r := range d.rules {
		if _, known := d.verdicts[r.at.Text()]; !known {
			task.Rules, texts[r.at.Start] = append(task.Rules, r.at.Start), r.at.Text()
		}
	}
	if len(task.Rules) == 0 {
		return
	}
	ctx, cancel := context.WithCancel(s.context)
	d.stopProving = cancel
	s.background.Go(func() {
		defer cancel()
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		defer s.showProgress("Proving "+filepath.Base(d.path), cancel)()
		err := runProver(ctx, task, func(v verdict) {
			s.lock.Lock()
			defer s.lock.Unlock()
			if ctx.Err() == nil {
				d.verdicts[texts[v.Rule]] = v
				s.publish(nil)
			}
		})
		if err != nil && ctx.Err() == nil {
			s.log("the prover failed: " + err.Error())
		}
	})
}

func runProver(ctx context.Context, task proofTask, report func(verdict)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var complaint bytes.Buffer
	output, writer := io.Pipe()
	cmd := exec.CommandContext(ctx, self, "lsp", ProveFlag)
	cmd.Args[0], cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Args[0], bytes.NewReader(encode(task)), writer, &complaint
	go func() { writer.CloseWithError(subprocess.RunGroup(cmd)) }()
	for decoder := json.NewDecoder(output); ; {
		var v verdict
		if err := decoder.Decode(&v); err == io.EOF {
			return nil
		} else if err != nil {
			io.Copy(io.Discard, output) // This waits for the process to end.
			return fmt.Errorf("%w\n%s", err, &complaint)
		}
		report(v)
	}
}

// showProgress lets the editor show a task and cancel it, until the result is called.
func (s *server) showProgress(title string, cancel context.CancelFunc) (end func()) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.showsProgress {
		return func() {}
	}
	s.requests++
	name := fmt.Sprint("proof-", s.requests)
	token := protocol.ProgressToken{Value: name}
	s.progress[name] = cancel
	s.write(message{ID: encode(name), Method: "window/workDoneProgress/create", Params: encode(protocol.WorkDoneProgressCreateParams{Token: token})})
	s.notify("$/progress", protocol.ProgressParams{Token: token, Value: protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)}})
	return func() {
		s.lock.Lock()
		defer s.lock.Unlock()
		delete(s.progress, name)
		s.notify("$/progress", protocol.ProgressParams{Token: token, Value: protocol.WorkDoneProgressEnd{Kind: "end"}})
	}
}

// cancelProgress has a type of its own, since the library's loses the token.
func (s *server) cancelProgress(params struct{ Token string }) {
	if cancel := s.progress[params.Token]; cancel != nil {
		cancel()
	}
}
