// Package targets says what each machine can do: its store widths, whether a
// misaligned access is fast, byte swap and rotate, and its addressing modes.
// The facts are data files, shipped or the user's own; docs/targets.md gives
// their format. Sizes and byte order are not here: they belong to the module.
package targets

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
)

const (
	extension    = ".toml"
	maxFileBytes = 64 << 10
)

//go:embed *.toml
var shippedFiles embed.FS

// shipped holds each shipped target once it has been decoded, by name.
var shipped sync.Map

// A Target is one family of machines. It is safe for concurrent use.
type Target struct {
	// Name is the name of its file, without the directory and the extension.
	Name string

	source        string
	architectures []string
	baseline      Machine
	features      []feature
	implies, cpus map[string][]string // the features that a feature or a processor turns on

	lock     sync.Mutex
	machines map[machineKey]*Machine
}

// Names returns the names of the shipped targets, sorted.
func Names() []string {
	files, _ := shippedFiles.ReadDir(".") // cannot fail: the files are embedded
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), extension)
	}
	return names
}

// Load returns the shipped target of that name or else reads the file at that path.
func Load(nameOrPath string) (*Target, error) {
	return load(nameOrPath, func(path string) (fs.File, error) { return os.Open(path) })
}

// LoadFS is [Load] for a path in fsys.
func LoadFS(fsys fs.FS, nameOrPath string) (*Target, error) { return load(nameOrPath, fsys.Open) }

func load(nameOrPath string, open func(string) (fs.File, error)) (*Target, error) {
	if target := findShipped(nameOrPath); target != nil {
		return target, nil
	}
	file, err := open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("target %q is neither a file nor one of %s", nameOrPath, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(source) > maxFileBytes {
		return nil, fmt.Errorf("%s: a target file may hold at most %d KiB", nameOrPath, maxFileBytes>>10)
	}
	return decode(nameOrPath, string(source))
}

// ForTriple returns the shipped target that claims the triple's architecture, or nil.
func ForTriple(triple string) *Target {
	architecture, _, _ := strings.Cut(triple, "-")
	if target := findShipped(architecture); target != nil && target.Claims(triple) {
		return target // found without decoding the others
	}
	for _, name := range Names() {
		if target := findShipped(name); target.Claims(triple) {
			return target
		}
	}
	return nil
}

func findShipped(name string) *Target {
	if known, ok := shipped.Load(name); ok {
		return known.(*Target)
	}
	source, err := shippedFiles.ReadFile(name + extension)
	if err != nil {
		return nil
	}
	target, err := decode(name+extension, string(source))
	if err != nil {
		panic(err) // the tests load every shipped file
	}
	known, _ := shipped.LoadOrStore(name, target)
	return known.(*Target)
}

// Claims reports whether the target lists the triple's architecture.
func (t *Target) Claims(triple string) bool {
	architecture, _, _ := strings.Cut(triple, "-")
	return slices.Contains(t.architectures, architecture)
}

// Source returns the text of the target's file.
func (t *Target) Source() string { return t.source }
