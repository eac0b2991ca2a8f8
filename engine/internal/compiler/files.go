package compiler

// This file finds and reads rules files, on disk or among the shipped ones.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/rules"
)

// A file is where a rules file is.
type file struct {
	path    string
	shipped bool
}

// locate finds name beside from, which is the zero file on the command line, or else among the shipped files.
func (l *loader) locate(name string, from file) (file, error) {
	if from.shipped {
		if beside := path.Join(path.Dir(from.path), name); isShipped(beside) {
			return file{beside, true}, nil
		}
	} else {
		onDisk := name
		if !filepath.IsAbs(name) && from.path != "" {
			onDisk = filepath.Join(filepath.Dir(from.path), name)
		}
		if !errors.Is(l.stat(onDisk), fs.ErrNotExist) {
			return file{onDisk, false}, nil
		}
	}
	if isShipped(name) {
		return file{name, true}, nil
	}
	shipped, _ := fs.Glob(rules.FS, "*.rules")
	hint := spelling.DidYouMean(name, shipped)
	if isShipped(name + ".rules") {
		hint = "; did you mean " + name + ".rules?"
	}
	return file{}, fmt.Errorf("there is no file %s, and no shipped file has that name%s", name, hint)
}

func (l *loader) stat(name string) (err error) {
	if l.config.FS != nil {
		_, err = fs.Stat(l.config.FS, filepath.ToSlash(name))
	} else {
		_, err = os.Stat(name)
	}
	return err
}

func isShipped(name string) bool {
	info, err := fs.Stat(rules.FS, name)
	return err == nil && !info.IsDir()
}

// identity is the same for all paths to one file.
func (l *loader) identity(f file) file {
	if f.shipped || l.config.FS != nil {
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

// A unit is the declarations of one file.
type unit struct {
	file   file
	source *dsl.Source
	items  []*dsl.Item
	// table has the functions that the file can see. An extension never changes what a shipped rule does.
	table *native.Table

	precompiled bool
	parts       []part

	globalsOnce sync.Once
	declared    map[string]global
	globalsErr  error
}

func (u *unit) globals() (map[string]global, error) {
	u.globalsOnce.Do(func() { u.declared, u.globalsErr = u.readGlobals() })
	return u.declared, u.globalsErr
}

// read returns a file's declarations. The names in it are those of the module that starts in root.
func (l *loader) read(where, root file) (*unit, error) {
	if u := l.config.Precompiled.unit(where, root); u != nil {
		return u, nil
	}
	open := func(name string) (fs.File, error) { return os.Open(name) }
	if where.shipped {
		open = rules.FS.Open
	} else if l.config.FS != nil {
		open = func(name string) (fs.File, error) { return l.config.FS.Open(filepath.ToSlash(name)) }
	}
	opened, err := open(where.path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(opened, 2*dsl.MaxFileSize))
	if err != nil {
		return nil, err
	}
	return l.parse(where, dsl.NewSource(where.path, string(text))), nil
}

func (l *loader) parse(where file, source *dsl.Source) *unit {
	tree, _ := dsl.Parse(source) // A rule's own errors count only if the rule is in use.
	l.errors = append(l.errors, tree.Err)
	u := &unit{file: where, source: source, items: tree.Items, table: l.Table}
	if where.shipped {
		u.table = l.Table.Shipped()
	} else if !slices.Contains(l.Files, where.path) {
		l.Files = append(l.Files, where.path)
	}
	return u
}

// moduleName is the prefix of the file's names: "sroa_widen" for sroa-widen.rules.
func (f file) moduleName() string {
	stem := strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path))
	return strings.Map(func(r rune) rune {
		if r == '.' || spelling.NameLength(string(r)) == 0 {
			return '_'
		}
		return r
	}, stem)
}
