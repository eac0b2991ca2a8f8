package targets

// This file decodes and checks a target file.

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rewrite/rewrite/internal/diag"
)

type document struct {
	Extends       parent              `toml:"extends"`
	Architectures []string            `toml:"architectures"`
	Features      []feature           `toml:"feature"`
	Implies       map[string][]string `toml:"implies"`
	CPUs          map[string][]string `toml:"cpus"`
	statements
}

// A feature is what changes when a function turns it on.
type feature struct {
	Name string `toml:"name"`
	statements
}

// statements are the facts that one part of a file states; nil means unstated.
type statements struct {
	Stores         *[]bitCount       `toml:"store_bits"`
	FastMisaligned *[]bitCount       `toml:"fast_misaligned_bits"`
	Bswaps         *[]bitCount       `toml:"bswap_bits"`
	Rotates        *[]bitCount       `toml:"rotate_bits"`
	Addressing     *[]addressingMode `toml:"addressing"`
	Facts          map[string]fact   `toml:"facts"`
}

// An addressingMode is base + offset or, with IndexScales, base + scale*index + offset.
type addressingMode struct {
	Min         int64   `toml:"min"`
	Max         int64   `toml:"max"`
	IndexScales []int64 `toml:"index_scales"`
	// Scaled makes the other fields count in units of the access's size.
	Scaled bool `toml:"scaled"`
}

// The types below check themselves as they are decoded, which gives their
// errors a position. They are structs because the decoder fills in a number or
// a string without asking it.

type bitCount struct{ bits int }

func (b *bitCount) UnmarshalText(text []byte) (err error) {
	b.bits, err = strconv.Atoi(string(text))
	if err != nil || b.bits < 8 || b.bits > 1<<16 || b.bits%8 != 0 {
		return unstable.NewParserError(text, "a width is a number of bits: a multiple of 8, from 8 to 65536")
	}
	return nil
}

type fact struct{ value int64 }

func (f *fact) UnmarshalText(text []byte) (err error) {
	switch string(text) {
	case "true":
		f.value = 1
	case "false":
		f.value = 0
	default:
		if f.value, err = strconv.ParseInt(string(text), 0, 64); err != nil {
			return unstable.NewParserError(text, "a fact is an integer, true or false")
		}
	}
	return nil
}

type parent struct{ target *Target }

func (p *parent) UnmarshalText(text []byte) error {
	if p.target = findShipped(string(text)); p.target == nil {
		return fmt.Errorf("no shipped target is named %q: there are %s", text, strings.Join(Names(), ", "))
	}
	return nil
}

func decode(path, source string) (*Target, error) {
	if err := diag.CheckEncoding(path, source); err != nil {
		return nil, err
	}
	source = strings.TrimPrefix(source, "\uFEFF")
	var doc document
	if err := toml.NewDecoder(strings.NewReader(source)).DisallowUnknownFields().Decode(&doc); err != nil {
		return nil, locate(path, source, err)
	}
	if slices.ContainsFunc(doc.Features, func(f feature) bool { return isMisnamed(f.Name) }) {
		return nil, fmt.Errorf("%s: each [[feature]] needs a name, written without + or -", path)
	}
	if hasMisnamed(doc.Implies) || hasMisnamed(doc.CPUs) {
		return nil, fmt.Errorf("%s: each feature in [implies] and [cpus] needs a name, written without + or -", path)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	target := &Target{Name: name, source: source, architectures: doc.Architectures, features: doc.Features, implies: doc.Implies, cpus: doc.CPUs}
	if base := doc.Extends.target; base != nil {
		target.baseline = base.baseline
		target.architectures = slices.Concat(base.architectures, doc.Architectures)
		target.features = slices.Concat(base.features, doc.Features)
		target.implies, target.cpus = merged(base.implies, doc.Implies), merged(base.cpus, doc.CPUs)
	}
	target.baseline.name = name
	doc.applyTo(&target.baseline)
	if len(target.baseline.stores) == 0 {
		return nil, fmt.Errorf("%s: a target file needs store_bits, or extends", path)
	}
	return target, nil
}

func isMisnamed(feature string) bool { return feature == "" || feature[0] == '+' || feature[0] == '-' }

func hasMisnamed(table map[string][]string) bool {
	for name, features := range table {
		if isMisnamed(name) || slices.ContainsFunc(features, isMisnamed) {
			return true
		}
	}
	return false
}

// merged returns the entries of both tables. Where both have a key, stated wins.
func merged[V any](inherited, stated map[string]V) map[string]V {
	all := make(map[string]V, len(inherited)+len(stated))
	maps.Copy(all, inherited)
	maps.Copy(all, stated)
	return all
}

// locate words a decoder's error and gives it the file's name and a position.
func locate(path, source string, err error) error {
	var at *toml.DecodeError
	var unknown *toml.StrictMissingError
	var message string
	switch {
	case errors.As(err, &unknown):
		at = &unknown.Errors[0]
		message = fmt.Sprintf("unknown key %q", at.Key()[len(at.Key())-1])
	case errors.As(err, &at):
		message = strings.TrimPrefix(at.Error(), "toml: ")
		if mismatch, ok := strings.CutPrefix(message, "cannot decode "); ok { // the rest names Go types
			given, _, _ := strings.Cut(mismatch, " into ")
			message = "this key cannot take a " + given
		}
	default:
		return fmt.Errorf("%s: %w", path, err)
	}
	line, column := at.Position()
	offset := column - 1
	for _, before := range strings.SplitAfter(source, "\n")[:line-1] {
		offset += len(before)
	}
	return diag.At(path, source, offset, "%s", nameCharacter(message, source[min(offset, len(source)):]))
}

// nameCharacter corrects a message about the start of rest, if that is not ASCII.
// The decoder names a character by its first byte, or not at all, and it may be invisible.
func nameCharacter(message, rest string) string {
	rest = strings.TrimPrefix(rest, `\`)
	r, size := utf8.DecodeRuneInString(rest)
	if size <= 1 {
		return message
	}
	name := fmt.Sprintf("%#U", r)
	if r == '\u00A0' {
		name += " (a no-break space)"
	}
	if firstByte := fmt.Sprintf("%#U", rest[0]); strings.Contains(message, firstByte) {
		return strings.Replace(message, firstByte, name, 1)
	}
	return message + ", found " + name
}

func (s *statements) applyTo(m *Machine) {
	replace(&m.stores, s.Stores)
	replace(&m.fastMisaligned, s.FastMisaligned)
	replace(&m.bswaps, s.Bswaps)
	replace(&m.rotates, s.Rotates)
	replace(&m.addressing, s.Addressing)
	m.facts = merged(m.facts, s.Facts)
}

func replace[T any](old, stated *T) {
	if stated != nil {
		*old = *stated
	}
}
