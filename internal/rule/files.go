package rule

// This file finds and reads rules files, on disk or among the shipped ones.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rules"
)

// A file is where a rules file is.
type file struct {
	path    string
	shipped bool
}

// locate finds name beside from, which is the zero file on the command line, or else among the shipped files.
func locate(name string, from file) (file, error) {
	if from.shipped {
		if beside := path.Join(path.Dir(from.path), name); isShipped(beside) {
			return file{beside, true}, nil
		}
	} else {
		onDisk := name
		if !filepath.IsAbs(name) && from.path != "" {
			onDisk = filepath.Join(filepath.Dir(from.path), name)
		}
		if _, err := os.Stat(onDisk); !errors.Is(err, fs.ErrNotExist) {
			return file{onDisk, false}, nil
		}
	}
	if isShipped(name) {
		return file{name, true}, nil
	}
	shipped, _ := fs.Glob(rules.FS, "*.rules")
	hint := dsl.DidYouMean(name, shipped)
	if isShipped(name + ".rules") {
		hint = "; did you mean " + name + ".rules?"
	}
	return file{}, fmt.Errorf("there is no file %s, and no shipped file has that name%s", name, hint)
}

func isShipped(name string) bool {
	info, err := fs.Stat(rules.FS, name)
	return err == nil && !info.IsDir()
}

// identity is the same for all paths to one file.
func (f file) identity() file {
	if f.shipped {
		return f
	}
	if resolved, err := filepath.EvalSymlinks(f.path); err == nil {
		f.path = resolved
	}
	if absolute, err := filepath.Abs(f.path); err == nil {
		f.path = absolute
	}
	return f
}

func (f file) read() (*dsl.Source, error) {
	if f.shipped {
		text, err := rules.FS.ReadFile(f.path)
		return &dsl.Source{Name: f.path, Text: string(text), Shipped: true}, err
	}
	opened, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(opened, 2*dsl.MaxFileSize))
	return dsl.NewSource(f.path, string(text)), err
}

// moduleName is the prefix of the file's names: "sroa_widen" for sroa-widen.rules.
func (f file) moduleName() string {
	stem := strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path))
	return strings.Map(func(r rune) rune {
		if r == '.' || dsl.NameLength(string(r)) == 0 {
			return '_'
		}
		return r
	}, stem)
}
