// Package golden runs golden tests: testscript archives that hold a script,
// rules, inputs and the expected output. docs/testing.md describes them.
package golden

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/scratch"
)

// Program is the name under which scripts start the running executable.
const Program = "rewrite"

// A Suite runs scripts, in parallel if wished, and gathers which rules fired.
type Suite struct {
	update  bool
	timeout time.Duration
	dir     string // Holds the link to the executable, and the scripts' work.

	lock  sync.Mutex
	rules []Rule
}

// NewSuite prepares to run scripts. With update, a failing cmp rewrites the
// expected file in its archive. A script that outlasts the timeout fails. The
// caller must Close the suite.
func NewSuite(update bool, timeout time.Duration) (*Suite, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir, err := scratch.Dir()
	if err != nil {
		return nil, err
	}
	s := &Suite{update: update, timeout: timeout, dir: dir}
	if err := os.Symlink(self, filepath.Join(dir, Program)); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Bin returns the directory in which the running executable is named Program.
func (s *Suite) Bin() string { return s.dir }

// Close removes the suite's temporary files.
func (s *Suite) Close() { scratch.Remove(s.dir) }

// An Outcome is how a script ended.
type Outcome struct {
	Failed, Skipped bool
	// Missing is the program for want of which it was skipped, if that is why.
	Missing string
	// Log shows the commands that ran and what they printed.
	Log string
}

// Run runs one script.
func (s *Suite) Run(script string) Outcome {
	home, err := filepath.Abs(filepath.Dir(script))
	if err != nil {
		return Outcome{Failed: true, Log: err.Error()}
	}
	work, err := os.MkdirTemp(s.dir, "work-")
	if err != nil {
		return Outcome{Failed: true, Log: err.Error()}
	}
	defer os.RemoveAll(work)

	run := &scriptRun{journal: filepath.Join(work, "journal")}
	run.start(testscript.Params{
		Files:              []string{script},
		WorkdirRoot:        work,
		UpdateScripts:      s.update,
		Deadline:           time.Now().Add(s.timeout),
		RequireUniqueNames: true,
		Cmds:               run.commands(),
		Setup: func(env *testscript.Env) error {
			run.workDir = env.WorkDir
			env.Setenv("PATH", s.dir+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HERE", home)
			env.Setenv(journalVariable, run.journal)
			return dropCarriageReturns(script, env.WorkDir)
		},
	})
	rules, err := readJournal(run.journal)
	if err != nil {
		run.Failed, run.Log = true, fmt.Sprintln(run.Log, err)
	}
	for i := range rules {
		// A rules file inside an archive is known by that archive's name.
		if inside, ok := strings.CutPrefix(rules[i].File, run.workDir); ok {
			rules[i].File = filepath.Join(home, filepath.Base(script)) + inside
		}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.rules = merge(append(s.rules, rules...))
	return run.Outcome
}

// dropCarriageReturns makes an archive that was saved with CRLF unpack as any other.
func dropCarriageReturns(script, workDir string) error {
	archive, err := txtar.ParseFile(script)
	if err != nil || !bytes.Contains(archive.Comment, []byte("\r\n")) {
		return err
	}
	for _, file := range archive.Files {
		data := bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))
		if err := os.WriteFile(filepath.Join(workDir, file.Name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Rules returns each rule that any script has loaded, by file and line.
func (s *Suite) Rules() []Rule {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.rules
}
