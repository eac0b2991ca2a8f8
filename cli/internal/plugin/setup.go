package plugin

// This file holds what a plugin carries.

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cli/internal/memfs"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/targets"
)

// A Setup is all that decides what a plugin does to a module.
type Setup struct {
	Rules  []engine.Rules
	Target string
	Set    map[string]string
	Jobs   int
	Limit  *int

	VerifyEach, ProveEach, Trace, Stats bool

	// Files has the user's rules and target files. Maker stands for the shipped ones and the extensions.
	Files memfs.FS
	Maker string
}

// Carry reads the files that the rules and the target lead to, which are listed in paths.
// It renames them from their common directory, so that a plugin does not depend on where its project is.
// It returns their absolute paths.
func (s *Setup) Carry(paths []string, extensions []engine.Extension) (found []string, err error) {
	if s.Maker, err = fingerprint(); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if path, err = locate(path); err != nil {
			return nil, err
		}
		found = append(found, path)
	}
	names := []*string{&s.Target}
	s.Rules = slices.Clone(s.Rules)
	for i := range s.Rules {
		names = append(names, &s.Rules[i].Name)
	}
	root := commonDirectory(found)
	var shipped []string
	for _, name := range names {
		i := slices.Index(paths, *name)
		if i < 0 {
			shipped = append(shipped, *name)
			continue
		}
		if *name, err = filepath.Rel(root, found[i]); err != nil {
			return nil, err
		}
		if slices.Contains(targets.Names(), *name) {
			*name = "./" + *name
		}
	}
	s.Files = memfs.FS{}
	// Loading again shows the names under which the engine asks for the files.
	_, err = s.load(recorder{root, shipped, s.Files}, extensions)
	return found, err
}

// locate returns the absolute path of a file that can be read again. [filepath.Abs] would
// take ".." to undo a symbolic link, also one that led to the working directory.
func locate(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("a plugin cannot carry %s, which is not a regular file", path)
	}
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", err
		}
		path = dir + string(filepath.Separator) + path
	}
	up := strings.LastIndex(filepath.ToSlash(path), "/../")
	if up < 0 {
		return filepath.Clean(path), nil
	}
	up += len("/../")
	dir, err := filepath.EvalSymlinks(path[:up])
	return filepath.Join(dir, path[up:]), err
}

// Engine loads the rules from the files that are carried.
func (s *Setup) Engine(extensions []engine.Extension) (*engine.Engine, error) {
	return s.load(s.Files, extensions)
}

func (s *Setup) load(files fs.FS, extensions []engine.Extension) (_ *engine.Engine, err error) {
	config := engine.Config{Rules: s.Rules, FS: files, Set: s.Set, Extensions: extensions, Jobs: s.Jobs, VerifyEach: s.VerifyEach}
	if s.Target != "" {
		if config.Target, err = targets.LoadFS(files, s.Target); err != nil {
			return nil, err
		}
	}
	return engine.New(config)
}

func commonDirectory(paths []string) (root string) {
	for i, path := range paths {
		if i == 0 {
			root = filepath.Dir(path)
		}
		for root != filepath.Dir(root) && !strings.HasPrefix(path, root+string(filepath.Separator)) {
			root = filepath.Dir(root)
		}
	}
	return root
}

// A recorder reads files from below root, and keeps them.
type recorder struct {
	root string
	// shipped has the names on the command line that did not mean a file.
	shipped []string
	files   memfs.FS
}

func (r recorder) Open(name string) (fs.File, error) {
	if _, known := r.files[name]; !known && !slices.Contains(r.shipped, name) {
		path := filepath.FromSlash(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(r.root, path)
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		r.files[name] = text
	}
	return r.files.Open(name)
}

// fingerprint tells builds of this executable apart. Go puts a hash of the whole file near its start.
func fingerprint() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 32<<10))
	return fmt.Sprintf("%x", sha256.Sum256(start)), err
}

func (s *Setup) encode() (string, error) {
	text, err := json.Marshal(s)
	return string(text), err
}
