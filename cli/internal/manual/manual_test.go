package manual

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/testenv"
)

var update = flag.Bool("update", false, "write docs/reference.md anew")

const preamble = `# Guard functions and actions

<!-- Generated from the table in engine/internal/builtin. To update: go test ./cli/internal/manual -update -->

What [rules](language.md) can ask and do. ` + "`rewrite doc NAME`" + ` shows one entry. A tick under *Prover* means that
` + "`rewrite prove`" + ` knows the entry's meaning.

A yes-or-no question reads as a sentence: it starts with is, has, can, may or must, or is a verb (dominates, implies) or a
relation (same_operation).
`

// reference returns docs/reference.md.
func reference(table []engine.Builtin) string {
	var page strings.Builder
	page.WriteString(preamble)
	inCell := strings.NewReplacer("|", `\|`).Replace
	for _, t := range topics(table) {
		fmt.Fprintf(&page, "\n## %s\n\n| Written | Types | Meaning | Prover |\n| --- | --- | --- | --- |\n", t.heading)
		for _, e := range t.entries {
			tick := ""
			if e.Provable {
				tick = "✓ "
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s|\n", inCell(e.Form), e.Signature, inCell(e.Doc), tick)
		}
	}
	return page.String()
}

func TestReferenceIsFresh(t *testing.T) {
	path, want := testenv.Root("docs", "reference.md"), reference(builtins(t))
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
