package refine

// This file reads the notation in which the table states what a guard function means.

import (
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/native"
)

// A formula is a word, or a word applied to formulas: (word args...).
type formula struct {
	word    string
	applied bool
	args    []*formula
}

// A definition is an entry's meaning, over the parameters of its form.
type definition struct {
	params []string
	body   *formula
}

var definitions sync.Map // *native.Entry -> *definition

func definitionOf(entry *native.Entry) *definition {
	if known, ok := definitions.Load(entry); ok {
		return known.(*definition)
	}
	name, list, _ := strings.Cut(entry.Form, "(")
	d := &definition{params: strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune(", )", r) })}
	if receiver, _, isMember := strings.Cut(name, "."); isMember {
		d.params = append([]string{receiver}, d.params...)
	}
	var rest []string
	d.body, rest = parseFormula(strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(entry.Meaning())))
	if d.body == nil || len(rest) > 0 || len(d.params) != len(entry.Params) {
		notCovered("the meaning of %s is malformed", entry.Form)
	}
	definitions.Store(entry, d)
	return d
}

// parseFormula returns nil if the tokens do not start with a formula.
func parseFormula(tokens []string) (f *formula, rest []string) {
	switch {
	case len(tokens) == 0 || tokens[0] == ")":
		return nil, nil
	case tokens[0] != "(":
		return &formula{word: tokens[0]}, tokens[1:]
	case len(tokens) < 3:
		return nil, nil
	}
	f, rest = &formula{word: tokens[1], applied: true}, tokens[2:]
	for len(rest) == 0 || rest[0] != ")" {
		var arg *formula
		if arg, rest = parseFormula(rest); arg == nil {
			return nil, nil
		}
		f.args = append(f.args, arg)
	}
	return f, rest[1:]
}
