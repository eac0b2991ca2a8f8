package lsp

// This file gives the shipped files a place on disk, since that is all that every editor can open.

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/rules"
)

// A shippedCopy is a directory in the user's cache, named after the content of the shipped files.
type shippedCopy struct {
	dir     func() string
	written map[string]bool
}

func newShippedCopy() shippedCopy {
	return shippedCopy{written: map[string]bool{}, dir: sync.OnceValue(func() string {
		hash := sha256.New()
		fs.WalkDir(rules.FS, ".", func(name string, _ fs.DirEntry, _ error) error {
			text, _ := rules.FS.ReadFile(name) // A directory has none.
			hash.Write(text)
			return nil
		})
		cache, err := os.UserCacheDir()
		if err != nil {
			cache = os.TempDir()
		}
		return filepath.Join(cache, "rewrite", fmt.Sprintf("rules-%.6x", hash.Sum(nil)))
	})}
}

func (c shippedCopy) holds(path string) bool {
	return strings.HasPrefix(path, c.dir()+string(filepath.Separator))
}

func (c shippedCopy) path(name string) string { return filepath.Join(c.dir(), name) }

// write makes sure that a shipped file is there. It is read-only, since an edit would change nothing.
func (c shippedCopy) write(name string) error {
	if c.written[name] {
		return nil
	}
	c.written[name] = true
	path := c.path(name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	text, err := rules.FS.ReadFile(name)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = atomicfile.WriteFile(path, text)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, 0o444)
}

func shippedNames() []string {
	names, _ := fs.Glob(rules.FS, "*.rules") // Only a bad pattern fails.
	return names
}
