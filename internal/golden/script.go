package golden

// This file holds the commands that scripts have beyond testscript's own.

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A scriptRun is the state of one running script.
type scriptRun struct {
	Outcome
	workDir string
	journal string
	// The journal's length before the latest rewrite command, and its exit status.
	earlier, status int
}

func (r *scriptRun) commands() map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		Program:  r.rewrite,
		"fired":  r.fired,
		"status": r.checkStatus,
		"need":   r.need,
	}
}

func (r *scriptRun) rewrite(ts *testscript.TestScript, negated bool, args []string) {
	r.earlier, r.status = len(r.entries(ts)), 0
	err := ts.Exec(Program, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		r.status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	switch {
	case r.status < 0 || r.status != 0 && strings.Contains(ts.ReadFile("stderr"), "\ngoroutine "):
		ts.Fatalf("rewrite crashed")
	case negated && r.status == 0:
		ts.Fatalf("rewrite succeeded, but should have failed")
	case !negated && r.status != 0:
		ts.Fatalf("rewrite failed with exit status %d", r.status)
	}
}

func (r *scriptRun) entries(ts *testscript.TestScript) []Rule {
	rules, err := readJournal(r.journal)
	ts.Check(err)
	return rules
}

func (r *scriptRun) fired(ts *testscript.TestScript, negated bool, names []string) {
	loaded := r.entries(ts)[r.earlier:]
	if len(loaded) == 0 {
		ts.Fatalf("no rules have run")
	}
	var fired []Rule
	var all []string
	for _, rule := range merge(loaded) {
		if rule.Fired {
			fired, all = append(fired, rule), append(all, rule.Name)
		}
	}
	summary := "no rule fired"
	if len(all) > 0 {
		summary = "these fired: " + strings.Join(all, " ")
	}
	if len(names) == 0 && negated != (len(fired) == 0) {
		ts.Fatalf("%s", summary)
	}
	for _, name := range names {
		isNamed := func(rule Rule) bool { return rule.isCalled(name) }
		switch did := slices.ContainsFunc(fired, isNamed); {
		case !slices.ContainsFunc(loaded, isNamed):
			ts.Fatalf("no rule named %s was loaded", name)
		case did && negated:
			ts.Fatalf("%s fired", name)
		case !did && !negated:
			ts.Fatalf("%s did not fire; %s", name, summary)
		}
	}
}

func (r *scriptRun) checkStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: status N")
	}
	if strconv.Itoa(r.status) != args[0] {
		ts.Fatalf("the exit status was %d", r.status)
	}
}

func (r *scriptRun) need(ts *testscript.TestScript, negated bool, programs []string) {
	if negated || len(programs) == 0 {
		ts.Fatalf("usage: need PROGRAM...")
	}
	for _, program := range programs {
		if !slices.ContainsFunc(filepath.SplitList(ts.Getenv("PATH")), func(dir string) bool {
			_, err := exec.LookPath(filepath.Join(dir, program))
			return err == nil
		}) {
			r.Missing = program
			reporter{r}.Skip()
		}
	}
}
