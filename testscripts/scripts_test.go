package testscripts

// This file runs the golden tests through the harness of "rewrite test".

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/internal/walk"
)

func TestScripts(t *testing.T) {
	scripts, err := walk.Files(".", ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	examples, err := walk.Files(testenv.Root("examples"), ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	scripts = append(scripts, examples...)
	var passed atomic.Int64
	t.Cleanup(func() {
		if int(passed.Load()) == len(scripts) { // Not after -run, a skip or a failure.
			requireEveryRuleFired(t)
		}
	})
	for _, script := range scripts {
		name := strings.TrimPrefix(script, testenv.Root()+string(filepath.Separator))
		t.Run(strings.TrimSuffix(filepath.ToSlash(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			switch outcome := suite.Run(script); {
			case outcome.Failed:
				t.Error("\n" + outcome.Log)
			case outcome.Missing != "":
				testenv.Missing(t, outcome.Missing)
			case outcome.Skipped:
				t.Skip(outcome.Log)
			default:
				passed.Add(1)
			}
		})
	}
}
