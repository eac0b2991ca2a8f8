package prove

// A rule with no proof is validated where the golden tests make it fire.

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/ruletest"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/internal/walk"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

var allFirings = flag.Bool("all-firings", false, "validate every rewrite of the golden tests by a rule that is not proved, which takes minutes")

// A goldenRun is a command of a golden test that runs nothing but shipped rules.
type goldenRun struct {
	config engine.Config
	name   string
	input  []byte
}

func goldenRuns(t *testing.T) (runs []goldenRun) {
	scripts, err := walk.Files(testenv.Root("testscripts"), ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string][]byte{}
		for _, f := range archive.Files {
			files[f.Name] = f.Data
		}
		for line := range strings.Lines(string(archive.Comment)) {
			words, run := strings.Fields(line), goldenRun{config: engine.Config{Jobs: 1, Set: map[string]string{}}}
			usable := len(words) > 1 && words[0] == "rewrite"
			for i := 1; usable && i < len(words); i++ {
				switch word := words[i]; {
				case words[i-1] == "-rules":
					run.config.Rules, usable = append(run.config.Rules, engine.Rules{Name: word}), files[word] == nil
				case words[i-1] == "-target":
					run.config.Target, err = targets.Load(word)
					usable = err == nil
				case words[i-1] == "-set":
					name, value, _ := strings.Cut(word, "=")
					run.config.Set[name] = value
				case strings.HasSuffix(word, ".ll") && run.input == nil:
					run.name, run.input = script+":"+word, files[word]
				}
			}
			if usable && run.input != nil && len(run.config.Rules) > 0 {
				runs = append(runs, run)
			}
		}
	}
	return runs
}

func TestGoldenRewrites(t *testing.T) {
	options, proofs, verdicts := withSolver(t), pinnedVerdicts(t), map[string]Verdict{}
	options.Effort = 1
	verifier := NewVerifier(options, DefaultUnroll)
	defer verifier.Close()
	best, decided := []Verdict{"", NotCovered, Unknown, Bounded, Proved}, 0
	check := func(before, after *ir.Function, firing engine.FiringDetail) error {
		const briefly = 20 // instructions
		known := verdicts[firing.Rule]
		if proofs[firing.Rule] == Proved || !*allFirings && (known != "" || before.NumValues() > briefly) {
			return nil
		}
		result, err := verifier.Verify(before, after)
		if result.Verdict == Counterexample {
			t.Errorf("%s, in %s:\n%s", firing.Rule, before.Module.Name, result.Text("@"+firing.Function))
		} else if verdicts[firing.Rule] = best[max(slices.Index(best, known), slices.Index(best, result.Verdict))]; result.Verdict == Proved {
			decided++
		}
		return err
	}
	for _, run := range goldenRuns(t) {
		e, err := engine.New(run.config)
		module, parseErr := ir.Parse(run.name, run.input)
		if err != nil || parseErr != nil { // The test is of that error.
			continue
		}
		if _, err := e.Run(t.Context(), io.Discard, module, engine.Options{Check: check}); err != nil {
			t.Log(err)
		}
	}
	if decided == 0 {
		t.Error("no rewrite was proved")
	}
	if !*allFirings {
		return
	}
	var lines strings.Builder
	for _, r := range ruletest.Shipped(t) {
		if proofs[r.Name] != Proved && verdicts[r.Name] == "" {
			t.Errorf("%s is not proved, and no golden test makes it fire", r.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(verdicts)) {
		fmt.Fprintf(&lines, "%s: %s\n", name, verdicts[name])
	}
	keepCurrent(t, "testdata/firings.txt", func([]byte) []byte { return []byte(lines.String()) })
}
