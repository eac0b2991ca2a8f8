package manual

import (
	"flag"
	"os"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/testenv"
)

var update = flag.Bool("update", false, "write docs/reference.md anew")

func TestReferenceIsFresh(t *testing.T) {
	path, want := testenv.Root("docs", "reference.md"), Reference(builtins(t))
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Error("docs/reference.md is out of date: run go test ./cli/internal/manual -update")
	}
}

func TestEveryEntryIsDocumented(t *testing.T) {
	for _, e := range builtins(t) {
		if e.Doc == "" || e.Topic == "" {
			t.Errorf("%s lacks its documentation or its topic", e.Form)
		}
	}
}

func TestSummary(t *testing.T) {
	for source, want := range map[string]string{
		"// Splits a\n// slot. Then more.\n": "Splits a slot",
		"// One line\n//\n// More.\n":        "One line",
		"rule r {}\n// Later.\n":             "",
	} {
		if got := Summary(source); got != want {
			t.Errorf("Summary(%q) = %q, want %q", source, got, want)
		}
	}
}

func builtins(t *testing.T) []engine.Builtin {
	all, err := engine.Builtins(nil)
	if err != nil {
		t.Fatal(err)
	}
	return all
}
