// Package golden runs golden tests: testscript archives that hold a script,
// rules, inputs and the expected output. docs/testing.md describes them.
package golden

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rewrite/rewrite/internal/cleanup"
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
	dir, err := cleanup.TempDir()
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
func (s *Suite) Close() { cleanup.Remove(s.dir) }

// An Outcome is how a script ended.
type Outcome struct {
	Failed, Skipped bool
	// Updated is set if expected files in the archive were rewritten.
	Updated bool
	// Missing is the program for want of which it was skipped, if that is why.
	Missing string
	// Log shows the commands that ran and what they printed.
	Log string
}

// Run runs one script.
func (s *Suite) Run(script string) Outcome {
	dir, err := os.MkdirTemp(s.dir, "work-")
	if err != nil {
		return Outcome{Failed: true, Log: err.Error()}
	}
	defer os.RemoveAll(dir)
	r, err := task{script, dir, s.update, s.timeout}.runInWorker()
	if err != nil {
		return Outcome{Failed: true, Log: err.Error()}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.rules = merge(append(s.rules, r.Rules...))
	return r.Outcome
}

// Rules returns each rule that any script has loaded, by file and line.
func (s *Suite) Rules() []Rule {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.rules
}
