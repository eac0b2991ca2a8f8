package cli

// This file is "rewrite doc".

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rewrite/rewrite/cli/internal/manual"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
	shipped "github.com/rewrite/rewrite/rules"
	"github.com/rewrite/rewrite/targets"
)

func doc(in *invocation) error {
	var files []string
	in.flags.Func("rules", "look for a rule or a def in `FILE` and its imports, not in the shipped files; may be repeated", func(name string) error {
		files = append(files, name)
		return nil
	})
	names, err := in.parse()
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return in.printIndex()
	case len(names) > 1:
		return usagef("doc takes one name")
	}
	text, err := in.describe(names[0], files)
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}

func (in *invocation) printIndex() error {
	table, err := in.table()
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "Rules files:")
	for _, name := range shippedFiles() {
		source, err := shipped.FS.ReadFile(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "  %s\t%s\n", name, manual.Summary(string(source)))
	}
	fmt.Fprintf(w, "\nTargets:\n  %s\n\n%s", strings.Join(targets.Names(), " "), manual.Index(table))
	fmt.Fprintln(w, "\nRun 'rewrite doc NAME' for any of these, or for a rule or a def.")
	return w.Flush()
}

// describe returns all that goes by the name.
func (in *invocation) describe(name string, files []string) (string, error) {
	if source, err := shipped.FS.ReadFile(name); err == nil {
		return string(source), nil
	}
	if slices.Contains(targets.Names(), name) {
		target, err := targets.Load(name)
		if err != nil {
			return "", err
		}
		return target.Source(), nil
	}
	table, err := in.table()
	if err != nil {
		return "", err
	}
	found := manual.Describe(table, name)
	known := slices.Concat(shippedFiles(), targets.Names(), manual.Names(table))
	if len(files) == 0 {
		files = shippedFiles()
	}
	for _, file := range files {
		set, err := in.loadSet(file, nil)
		if err != nil {
			return "", err
		}
		for _, d := range declarations(set) {
			_, short, _ := strings.Cut(d.name, ".")
			known = append(known, d.name, short)
			if (d.name == name || short == name) && !slices.Contains(found, d.String()) {
				found = append(found, d.String())
			}
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("nothing is named %s%s", name, suggest(name, known))
	}
	return strings.Join(found, "\n"), nil
}

// A declaration is a rule or a def.
type declaration struct {
	name string
	at   dsl.Span
}

func declarations(set *rule.Set) (all []declaration) {
	for _, r := range set.Rules {
		all = append(all, declaration{r.Name, r.At})
	}
	for _, def := range set.Defs() {
		all = append(all, declaration{def.Name, def.Body.At})
	}
	return all
}

// String returns the declaration's position and source, with the comment above it.
func (d declaration) String() string {
	before := d.at.Source.Text[:d.at.Start]
	start := strings.LastIndexByte(before, '\n') + 1
	for start > 0 {
		above := strings.LastIndexByte(before[:start-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(before[above:start]), "//") {
			break
		}
		start = above
	}
	return fmt.Sprintf("%s: %s\n\n%s%s\n", d.at, d.name, before[start:], d.at.Text())
}

func shippedFiles() []string {
	names, _ := fs.Glob(shipped.FS, "*.rules") // Only a bad pattern fails.
	return names
}
