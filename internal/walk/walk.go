// Package walk finds the files that a command-line operand stands for.
package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Files lists the files with an extension that are in or below a directory,
// hidden directories aside. A root that is a file stands for itself.
func Files(root, extension string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		return []string{root}, err
	}
	var files []string
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(path, extension):
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	return files, err
}
