// Package memfs gives the engine files that are in memory.
package memfs

import (
	"io/fs"
	"testing/fstest"
)

// An FS maps names to contents. Unlike the standard file systems it takes any name, since rules may import by absolute path.
type FS map[string][]byte

// Open implements [fs.FS].
func (f FS) Open(name string) (fs.File, error) {
	text, ok := f[name]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return fstest.MapFS{"file": {Data: text}}.Open("file")
}
