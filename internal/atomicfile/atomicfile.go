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
	return replace(path, write, os.Rename)
}

// Regenerate is Replace for contents that can be made again. It does not start writing them to the
// disk, as some file systems do on a rename, so a power cut soon afterwards may lose the file.
func Regenerate(path string, write func(io.Writer) error) error {
	return replace(path, write, renameLazily)
}

func replace(path string, write func(io.Writer) error, rename func(from, to string) error) error {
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
		file, err = os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
		return name, err
	})
	if err == nil {
		defer cleanup.Remove(temporary)
		if old != nil {
			file.Chmod(old.Mode().Perm()) // Some file systems have no permissions to keep.
		}
		if err = fill(draft{file}, write); err == nil {
			err = rename(temporary, target)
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

// A draft is the temporary file. Nobody sees it before it is complete, so its writer may start again.
type draft struct{ *os.File }

// TakeBack empties the file and returns what it held.
func (d draft) TakeBack() ([]byte, error) {
	size, err := d.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if _, err = d.ReadAt(data, 0); err != nil {
		return nil, err
	}
	if _, err = d.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	return data, d.Truncate(0)
}

func fill(file io.WriteCloser, write func(io.Writer) error) error {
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
