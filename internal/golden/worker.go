package golden

// This file runs one script in a process of its own, the worker. testscript starts
// a script's programs itself, so only the worker's process group can reach them
// all, and their children, after a timeout or an interrupt.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rewrite/rewrite/internal/subprocess"
)

// workerFlag follows "rewrite test" on a worker's command line.
const workerFlag = "-internal-worker"

// A task is what a worker is asked to do.
type task struct {
	script  string
	dir     string // An empty directory, inside the one that holds Program.
	update  bool
	timeout time.Duration
}

// A result is what a worker prints, as JSON.
type result struct {
	Outcome
	Rules []Rule
}

// runInWorker starts a worker, and returns once it and all that it started have ended.
func (t task) runInWorker() (r result, err error) {
	// testscript stops the running command at the timeout. The extra second lets it try.
	ctx, cancel := context.WithTimeout(context.Background(), t.timeout+time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(filepath.Dir(t.dir), Program),
		"test", workerFlag, t.script, t.dir, strconv.FormatBool(t.update), t.timeout.String())
	var output, complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &complaint
	err = subprocess.RunGroup(cmd)
	switch {
	case json.Unmarshal(output.Bytes(), &r) == nil:
		return r, nil
	case ctx.Err() != nil:
		return r, fmt.Errorf("the test timed out after %s", t.timeout)
	}
	return r, fmt.Errorf("the process that ran the script ended early: %v\n%s", err, &complaint)
}

// IsWorker reports whether a Suite gave "rewrite test" these arguments. The command
// must then call Work, and do nothing else.
func IsWorker(args []string) bool { return len(args) == 5 && args[0] == workerFlag }

// Work runs the script that the arguments name, and prints the result for the Suite.
func Work(args []string) error {
	update, updateErr := strconv.ParseBool(args[3])
	timeout, timeoutErr := time.ParseDuration(args[4])
	if err := errors.Join(updateErr, timeoutErr); err != nil {
		return err
	}
	// A SIGTERM after the timeout is for the script's programs. The worker still has the log to print.
	time.AfterFunc(timeout, func() { signal.Ignore(syscall.SIGTERM) })
	r, err := task{args[1], args[2], update, timeout}.run()
	if err != nil {
		r.Failed, r.Log = true, r.Log+err.Error()+"\n"
	}
	return json.NewEncoder(os.Stdout).Encode(r)
}

func (t task) run() (r result, err error) {
	home, err := filepath.Abs(filepath.Dir(t.script))
	if err != nil {
		return r, err
	}
	original, err := readArchive(t.script)
	if err != nil {
		return r, err
	}
	cleanCopy := filepath.Join(t.dir, "copy.txtar")
	if err := os.WriteFile(cleanCopy, original.clean(), 0o600); err != nil {
		return r, err
	}
	run := &scriptRun{journal: filepath.Join(t.dir, "journal")}
	run.start(testscript.Params{
		Files:              []string{cleanCopy},
		WorkdirRoot:        t.dir,
		UpdateScripts:      t.update,
		Deadline:           time.Now().Add(t.timeout),
		RequireUniqueNames: true,
		Cmds:               run.commands(),
		Setup: func(env *testscript.Env) error {
			run.workDir = env.WorkDir
			env.Setenv("PATH", filepath.Dir(t.dir)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HERE", home)
			env.Setenv(journalVariable, run.journal)
			return nil
		},
	})
	r.Outcome = run.Outcome
	// testscript logs this line only after it has written the whole copy.
	before, after, copyUpdated := strings.Cut(r.Log, cleanCopy+" updated\n")
	r.Log = strings.ReplaceAll(before+after, cleanCopy, t.script)
	if copyUpdated {
		if err := original.update(cleanCopy); err != nil {
			return r, err
		}
		r.Updated = true
	}
	r.Rules, err = readJournal(run.journal)
	for i, rule := range r.Rules {
		// A rules file inside an archive is known by that archive's name.
		if inside, ok := strings.CutPrefix(rule.File, run.workDir); ok {
			r.Rules[i].File = filepath.Join(home, filepath.Base(t.script)) + inside
		}
	}
	r.Rules = merge(r.Rules)
	return r, err
}
