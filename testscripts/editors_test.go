package testscripts

// This file keeps the editors' grammars in step with the language.

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/testenv"
)

func TestGrammarsHaveEveryWord(t *testing.T) {
	for _, path := range []string{"vim/syntax/rewrite.vim", "vscode/syntaxes/rewrite.tmLanguage.json"} {
		listed := regexp.MustCompile(`\w+`).FindAllString(string(readFile(t, testenv.Root("editors", path))), -1)
		for class := range dsl.ClassName {
			for _, word := range dsl.Vocabulary(class) {
				if !slices.Contains(listed, word) {
					t.Errorf("editors/%s lacks %s", path, word)
				}
			}
		}
	}
}

func TestExtensionNamesItsGrammar(t *testing.T) {
	type grammar struct{ ScopeName, Path string }
	var manifest struct{ Contributes struct{ Grammars []grammar } }
	var named grammar
	if err := json.Unmarshal(readFile(t, testenv.Root("editors/vscode/package.json")), &manifest); err != nil {
		t.Fatal(err)
	}
	listed := manifest.Contributes.Grammars[0]
	if err := json.Unmarshal(readFile(t, testenv.Root("editors/vscode", listed.Path)), &named); err != nil || named.ScopeName != listed.ScopeName {
		t.Errorf("the grammar's scope is %q (%v), and the extension says %q", named.ScopeName, err, listed.ScopeName)
	}
}
