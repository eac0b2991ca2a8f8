package cli

// This file reads an input by mapping it, and survives a change to the file meanwhile.

import (
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/rewrite/rewrite/internal/diag"
)

// A mappedInput spares a run the copying of a large file. The mapping lasts as long
// as the process, since an extension may keep names that point into it.
type mappedInput struct {
	file *os.File // nil unless it is mapped
	info fs.FileInfo
}

// read is like readFile. Whatever uses the data must run under guard.
func (m *mappedInput) read(path string, limit int64) (name string, data []byte, err error) {
	const worthMapping = 128 << 10
	isSuitable := func(info fs.FileInfo, err error) bool {
		return err == nil && info.Mode().IsRegular() && worthMapping <= info.Size() && info.Size() <= limit
	}
	if path == "-" || !isSuitable(os.Stat(path)) { // A pipe must be opened only once.
		return readFile(path, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", nil, err
	}
	if info, err := file.Stat(); isSuitable(info, err) {
		if data, err := mapFile(file, int(info.Size())); err == nil {
			m.file, m.info = file, info
			mappedBytes.Store(info.Size())
			return path, data, nil
		}
	}
	file.Close()
	return readFile(path, limit)
}

// check fails if the file has been written to since it was mapped. To replace or remove it does no harm.
func (m *mappedInput) check() error {
	if m.file == nil {
		return nil
	}
	now, err := m.file.Stat()
	if err != nil || now.Size() == m.info.Size() && now.ModTime().Equal(m.info.ModTime()) {
		return nil
	}
	return diag.At(m.file.Name(), "", 0, "the file changed while it was being read")
}

// guard calls use. If that fails or panics, and the file has changed, the change is the error.
func (m *mappedInput) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	succeeded := false
	defer func() {
		if succeeded {
			return
		}
		if changed := m.check(); changed != nil {
			_, err = recover(), changed
		}
	}()
	err = use()
	succeeded = err == nil
	return err
}
