// Package ruletest loads rules for tests.
package ruletest

import (
	"io/fs"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/rules"
)

// Engine loads rules files, with every rewrite verified.
func Engine(t testing.TB, files ...engine.Rules) *engine.Engine {
	t.Helper()
	e, err := engine.New(engine.Config{Rules: files, Jobs: 1, VerifyEach: true})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// Load lists the rules that the files run, each once.
func Load(t testing.TB, files ...engine.Rules) (all []*engine.Rule) {
	t.Helper()
	sets, err := Engine(t, files...).RuleSets(nil)
	if err != nil {
		t.Fatal(err)
	}
	seen := map[dsl.Span]bool{}
	for _, set := range sets {
		for _, r := range set.Rules {
			if !seen[r.At] {
				all, seen[r.At] = append(all, r), true
			}
		}
	}
	return all
}

// ShippedFiles lists every shipped file that is not part of another.
func ShippedFiles(t testing.TB) (files []engine.Rules) {
	t.Helper()
	names, err := fs.Glob(rules.FS, "*.rules")
	if err != nil || len(names) == 0 {
		t.Fatalf("no shipped files: %v", err)
	}
	for _, name := range names {
		files = append(files, engine.Rules{Name: name})
	}
	return files
}

// Shipped lists each rule that a shipped file runs, for the tests that must leave none out.
func Shipped(t testing.TB) []*engine.Rule { return Load(t, ShippedFiles(t)...) }
