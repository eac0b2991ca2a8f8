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
	"github.com/rewrite/rewrite/engine"
	shipped "github.com/rewrite/rewrite/rules"
	"github.com/rewrite/rewrite/targets"
)

func doc(in *invocation) error {
	config := in.config()
	declareRules(in.flags, &config, "look for a rule or a def in `FILE` and its imports, not in the shipped files; may be repeated")
	names, err := in.parse()
	switch {
	case err != nil:
		return err
	case len(names) == 0:
		return in.printIndex()
	case len(names) > 1:
		return usagef("doc takes one name")
	}
	text, err := in.describe(names[0], config)
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}

func (in *invocation) printIndex() error {
	table, err := engine.Builtins(in.extensions)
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
func (in *invocation) describe(name string, config engine.Config) (string, error) {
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
	table, err := engine.Builtins(in.extensions)
	if err != nil {
		return "", err
	}
	found := manual.Describe(table, name)
	known := slices.Concat(shippedFiles(), targets.Names(), manual.Names(table))
	if len(config.Rules) == 0 {
		config = in.config(shippedFiles()...)
	}
	sets, err := loadRules(config)
	if err != nil {
		return "", err
	}
	consider := func(qualified string, at dsl.Span) {
		if known = append(known, qualified, shortName(qualified)); qualified != name && shortName(qualified) != name {
			return
		}
		if text := fmt.Sprintf("%s: %s\n\n%s\n", at, qualified, at.WithComment().Text()); !slices.Contains(found, text) {
			found = append(found, text)
		}
	}
	for _, set := range sets {
		for _, r := range set.Rules {
			consider(r.Name, r.At)
		}
		for _, def := range set.Defs {
			consider(def.Name, def.At)
		}
	}
	if len(found) == 0 {
		return "", fmt.Errorf("nothing is named %s%s", name, suggest(name, known))
	}
	return strings.Join(found, "\n"), nil
}

func shippedFiles() []string {
	names, _ := fs.Glob(shipped.FS, "*.rules") // Only a bad pattern fails.
	return names
}
