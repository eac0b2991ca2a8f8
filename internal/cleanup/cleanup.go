// Package cleanup removes temporary files and stops child processes when the
// program gets SIGINT, SIGTERM or SIGHUP. The program then dies of that signal.
package cleanup

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

var (
	// The signal handler never releases the lock. So nothing new starts while it
	// cleans up, and nobody reports a stopped child as a failure.
	lock      sync.Mutex
	paths     = map[string]bool{}
	processes = map[Process]bool{}
)

// A Process is a child that must not outlive the program.
type Process interface {
	// Stop ends the process, and returns once it has ended.
	Stop()
}

// StartProcess calls start and, if that succeeds, stops p on a signal until
// ForgetProcess is called. No signal is handled between the two steps.
func StartProcess(p Process, start func() error) error {
	watchSignals()
	lock.Lock()
	defer lock.Unlock()
	err := start()
	if err == nil {
		processes[p] = true
	}
	return err
}

// ForgetProcess records that p has ended.
func ForgetProcess(p Process) {
	lock.Lock()
	defer lock.Unlock()
	delete(processes, p)
}

// TempDir creates a temporary directory. Remove deletes it, and so does a signal.
func TempDir() (string, error) {
	return CreateTemp(func() (string, error) { return os.MkdirTemp("", "rewrite-") })
}

// Prepare does the slow part of the first CreateTemp, which starts threads, so that other work can overlap it.
func Prepare() {
	watchSignals()
	surviveClosedPipes()
}

// CreateTemp calls create, which makes a temporary file and returns its path.
// Remove deletes the file, and so does a signal.
func CreateTemp(create func() (string, error)) (string, error) {
	Prepare()
	lock.Lock()
	defer lock.Unlock()
	path, err := create()
	if err == nil {
		paths[path] = true
	}
	return path, err
}

// Remove deletes a temporary file or directory.
func Remove(path string) {
	lock.Lock()
	defer lock.Unlock()
	os.RemoveAll(path)
	delete(paths, path)
}

// surviveClosedPipes makes a write to a closed standard output fail like any other
// write, so that the caller lives to remove its files.
var surviveClosedPipes = sync.OnceFunc(func() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) })

var watchSignals = sync.OnceFunc(func() {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() { die(<-signals) }()
})

// die cleans up and then dies of the signal, so that a shell or make stops too.
func die(s os.Signal) {
	lock.Lock()
	var stopping sync.WaitGroup
	for p := range processes {
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	for path := range paths {
		os.RemoveAll(path)
	}
	signal.Reset(s)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(time.Second) // The signal arrives on another thread.
	}
	os.Exit(1)
}
