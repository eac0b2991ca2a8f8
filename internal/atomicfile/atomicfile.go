// Package atomicfile replaces a file in one step, so that a failed or interrupted run
// leaves the old contents. It also tells whether two names stand for one file.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rewrite/rewrite/internal/cleanup"
)

// Replace gives the file at path the contents that write produces, or leaves it
// as it was. It follows symbolic links and keeps the file's permissions. A device
// or a pipe is written directly.
func Replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	target, isDescriptor := followLinks(path)
	if old != nil {
		// Opening it also refuses a file that is read-only, as a rename would not.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		if isDescriptor || !old.Mode().IsRegular() {
			return fill(file, write)
		}
		file.Close()
	}

	var file *os.File
	temporary, err := cleanup.CreateTemp(func() (name string, err error) {
		dir, _ := filepath.Split(target)
		name = fmt.Sprintf("%s.rewrite-%x", dir, rand.Uint64())
		// Unlike os.CreateTemp, this lets the umask choose the permissions.
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return name, err
	})
	if err == nil {
		defer cleanup.Remove(temporary)
		if old != nil {
			file.Chmod(old.Mode().Perm()) // Some file systems have no permissions to keep.
		}
		if err = fill(file, write); err == nil {
			err = os.Rename(temporary, target)
		}
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == temporary {
		if old != nil && failed.Op == "open" {
			failed.Op = "create a file beside" // The directory is at fault.
		}
		return &fs.PathError{Op: failed.Op, Path: path, Err: failed.Err}
	}
	return err
}

// WriteFile is Replace for contents that are at hand.
func WriteFile(path string, data []byte) error {
	return Replace(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func fill(file *os.File, write func(io.Writer) error) error {
	if err := write(file); err != nil {
		file.Close()
		return err
	}
	return file.Close()
}

// followLinks returns the file that path stands for, which need not exist yet.
// The caller has ruled out a cycle. A name such as /dev/stdout stands for an open
// descriptor, whose file must not be swapped from under its owner.
func followLinks(path string) (target string, isDescriptor bool) {
	for {
		if strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/") {
			return path, true
		}
		next, err := os.Readlink(path)
		if err != nil {
			return path, false
		}
		if !filepath.IsAbs(next) {
			dir, _ := filepath.Split(path)
			next = dir + next // Not Join: ".." after a linked directory is not lexical.
		}
		path = next
	}
}
