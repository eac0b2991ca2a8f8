// Package walk finds the files that a command-line operand stands for.
package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files lists the files with one of the extensions that are in or below a directory,
// hidden directories aside. A root that is a file stands for itself. If a directory
// cannot be read, the error says so, and the files of the others are still listed.
func Files(root string, extensions ...string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	var files []string
	var failures []error
	fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", root, err))
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(path)):
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	return files, errors.Join(failures...)
}
