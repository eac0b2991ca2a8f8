package report

import (
	"strings"
	"testing"
)

func TestColouredDiff(t *testing.T) {
	var got strings.Builder
	if err := Diff(&got, "f.ll", []byte("a\nb\n"), []byte("a\nc\n"), true); err != nil {
		t.Fatal(err)
	}
	if want := "\x1b[36m@@ -1,2 +1,2 @@\x1b[0m\n a\n\x1b[31m-b\x1b[0m\n\x1b[32m+c\x1b[0m\n"; !strings.HasSuffix(got.String(), want) {
		t.Errorf("got %q, want it to end in %q", &got, want)
	}
}

func TestScalar(t *testing.T) {
	for text, want := range map[string]string{
		"größe: {1}": "'größe: {1}'",
		"it's":       "'it''s'",
		"two\nlines": `"two\nlines"`,
		"\xff":       `"\xff"`,
	} {
		if got := scalar(text); got != want {
			t.Errorf("scalar(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestPatchName(t *testing.T) {
	for file, want := range map[string]string{
		"dir/café.ll": "dir/café.ll",
		"a b.ll":      `"a b.ll"`,
		"a\t\"\\.ll":  `"a\011\"\\.ll"`,
	} {
		if got := patchName(file); got != want {
			t.Errorf("patchName(%q) = %s, want %s", file, got, want)
		}
	}
}
