// Package scratch owns what must not outlive the process: temporary files and
// child processes. An interrupt removes the former and is passed to the latter.
package scratch

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// patience is how long a signalled process is given to end.
const patience = time.Second

var (
	lock     sync.Mutex // Held for good once an interrupt has come.
	paths    = map[string]bool{}
	children = map[*exec.Cmd]chan struct{}{} // Closed when the child has ended.
)

// Dir creates a temporary directory. Remove disposes of it.
func Dir() (string, error) {
	return track(func() (string, error) { return os.MkdirTemp("", "rewrite-") })
}

// Remove deletes a temporary file or directory.
func Remove(path string) {
	lock.Lock()
	defer lock.Unlock()
	os.RemoveAll(path)
	delete(paths, path)
}

// Run is cmd.Run for a child that an interrupt also ends.
func Run(cmd *exec.Cmd) error {
	watchSignals()
	ended := make(chan struct{})
	lock.Lock()
	err := cmd.Start()
	if err == nil {
		children[cmd] = ended
	}
	lock.Unlock()
	if err != nil {
		return err
	}
	err = cmd.Wait()
	close(ended)
	lock.Lock()
	defer lock.Unlock()
	delete(children, cmd)
	return err
}

// track makes a file and records it, with no moment between for an interrupt.
func track(create func() (string, error)) (string, error) {
	watchSignals()
	lock.Lock()
	defer lock.Unlock()
	path, err := create()
	if err == nil {
		paths[path] = true
	}
	return path, err
}

var watchSignals = sync.OnceFunc(func() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	// A write to a closed pipe then fails like any other, and the caller cleans up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { die(<-signals) }()
})

// die cleans up and then dies of the signal, so that a shell or make stops too.
func die(s os.Signal) {
	lock.Lock()
	for child, ended := range children {
		signalChild(child, s)
		select {
		case <-ended:
		case <-time.After(patience):
			signalChild(child, os.Kill)
		}
	}
	for path := range paths {
		os.RemoveAll(path)
	}
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(patience)
	}
	os.Exit(1)
}
