// Package manual describes the guard functions and actions for "rewrite doc".
// Its test generates docs/reference.md from the same table.
package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
)

// name is what a person would look an entry up by: "ult", "run.align", "move".
func name(e engine.Builtin) string {
	if e.Record != "" {
		member, _, _ := strings.Cut(e.Form, "(")
		return member
	}
	return e.Name
}

// A topic is the entries under one heading.
type topic struct {
	heading string
	entries []engine.Builtin
}

func topics(table []engine.Builtin) []topic {
	var all []topic
	for _, e := range table {
		i := slices.IndexFunc(all, func(t topic) bool { return t.heading == e.Topic })
		if i < 0 {
			i, all = len(all), append(all, topic{heading: e.Topic})
		}
		all[i].entries = append(all[i].entries, e)
	}
	return all
}

// Names returns every name that Describe knows.
func Names(entries []engine.Builtin) (names []string) {
	for _, e := range entries {
		if !slices.Contains(names, name(e)) {
			names = append(names, name(e))
		}
	}
	return names
}

// Index lists the names under their headings.
func Index(table []engine.Builtin) string {
	const width = 100
	var sections []string
	for _, t := range topics(table) {
		text, line := t.heading+":\n", " "
		for _, name := range Names(t.entries) {
			if len(line)+len(name) >= width {
				text, line = text+line+"\n", " "
			}
			line += " " + name
		}
		sections = append(sections, text+line+"\n")
	}
	return strings.Join(sections, "\n")
}

// Describe returns a paragraph for each entry of that name and, if it names a
// record, for each of its fields.
func Describe(table []engine.Builtin, wanted string) (paragraphs []string) {
	for _, e := range table {
		if name(e) == wanted || e.Name == wanted || e.Record == wanted && wanted != "" {
			paragraphs = append(paragraphs, fmt.Sprintf("%s: %s\n    %s\n", e.Form, e.Signature, e.Doc))
		}
	}
	return paragraphs
}

// Summary returns the first sentence of the comment that opens a rules file.
func Summary(source string) string {
	var words []string
	for line := range strings.Lines(source) {
		comment, ok := strings.CutPrefix(line, "//")
		if !ok || strings.TrimSpace(comment) == "" {
			break
		}
		words = append(words, strings.Fields(comment)...)
	}
	sentence, _, _ := strings.Cut(strings.Join(words, " "), ". ")
	return strings.TrimSuffix(sentence, ".")
}
