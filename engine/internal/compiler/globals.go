package compiler

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file reads the `declare` lines, global variables and definitions of a rules file.

// A global is one of them.
type global struct {
	*rule.Declaration
	*ir.Global
}

const irName = `(?:"[^"]*"|[-\w$.]+)`

// irParts matches what a declaration is searched for. It takes strings and comments whole, so as not to look inside them.
var irParts = lazyregexp.New(`@` + irName + `|"[^"]*"|;.*|//.*|#dbg_.*|#\d+|(?:, *)?![\w.]+ !\d+|(?:, *)?\bcomdat\b(?:\(\$` + irName + `\))?`)

// readGlobals has package ir check the file's globals, in a copy of the file that is blank but for them.
func (u *unit) readGlobals() (map[string]global, error) {
	spans := globalSpans(u.source, u.items)
	if spans == nil {
		return nil, nil
	}
	text := []byte(u.source.Text)
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
	declarations, names := make([]*rule.Declaration, len(spans)), make([][]string, len(spans))
	for i, at := range spans {
		// Attribute groups, metadata and comdats belong to the module that the line was pasted from.
		clean := func(blank func(string) string) string {
			return irParts().ReplaceAllStringFunc(at.Text(), func(part string) string {
				if part[0] == '@' || part[0] == '"' {
					return part
				}
				return blank(part)
			})
		}
		copy(text[at.Start:], clean(func(part string) string { return strings.Repeat(" ", len(part)) }))
		declarations[i] = &rule.Declaration{At: at, Text: strings.TrimSpace(strings.ReplaceAll(clean(func(string) string { return "" }), "\r", ""))}
		for _, part := range irParts().FindAllString(at.Text(), -1) {
			if part[0] == '@' {
				names[i] = append(names[i], ir.CanonicalName(part[1:]))
			}
		}
	}
	m, err := ir.Parse(u.source.Name, text)
	if err == nil {
		err = m.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error { return ir.Verify(f) })
	}
	if err != nil {
		return nil, err
	}
	globals, mentions := map[string]global{}, map[string][]string{}
	for i, d := range declarations {
		if names[i] == nil || m.Global(names[i][0]) == nil {
			return nil, d.At.Errorf("this cannot be read%s", strings.Join(append([]string{""}, m.Warnings()...), ": "))
		}
		g := m.Global(names[i][0]).Global()
		if g.Kind != ir.GlobalFunction && g.Kind != ir.GlobalVariable || strings.Trim(g.Value.Name, "0123456789") == "" {
			return nil, d.At.Errorf("a rules file can declare only functions and variables, with names that are not numbers")
		}
		if g.Kind == ir.GlobalFunction && g.Defined {
			if d.Definition = d.Text; strings.HasPrefix(g.Value.Name, "llvm.") { // LLVM lets no intrinsic have a body.
				result, _, _ := strings.Cut(g.ValueType.String(), " (")
				d.Text = strings.TrimSpace("declare " + result + " @" + g.Value.Name + g.ValueType.String()[len(result)+1:] + " " + g.Attrs.String())
				names[i] = names[i][:1]
			}
		}
		globals[g.Value.Name], mentions[g.Value.Name] = global{d, g}, names[i]
	}
	return globals, addMentioned(globals, mentions)
}

// maxMentioned bounds the globals that one brings along.
const maxMentioned = 256

func addMentioned(globals map[string]global, mentions map[string][]string) (err error) {
	for name, g := range globals {
		reached := []string{name}
		for i := 0; i < len(reached) && len(reached) <= 1+maxMentioned; i++ {
			for _, other := range mentions[reached[i]] {
				if needed, declared := globals[other]; declared && !slices.Contains(reached, other) && len(reached) <= 1+maxMentioned {
					reached, g.Mentioned = append(reached, other), append(g.Mentioned, needed.Text)
				}
			}
		}
		if len(reached) > 1+maxMentioned { // It has itself too.
			err = dsl.Span{Source: g.At.Source}.Errorf("a global of this file mentions more than %d others, directly or not", maxMentioned)
		}
	}
	return err
}

func globalSpans(source *dsl.Source, items []*dsl.Item) (spans []dsl.Span) {
	for _, item := range items {
		if item.Global != nil {
			spans = append(spans, source.At(*item.Global))
		}
		spans = append(spans, globalSpans(source, item.Items)...)
	}
	return spans
}

// findGlobal looks in the rule's own file, and then in the others. What a user declares never reaches a shipped rule.
func (c *checker) findGlobal(name string) (found global) {
	own, _ := c.unit.globals() // The loader has reported any error.
	for _, m := range c.set.modules {
		for _, u := range m.units {
			if !c.unit.file.shipped && !u.file.shipped || c.unit.file.shipped && slices.Contains(m.units, c.unit) {
				others, _ := u.globals()
				found = cmp.Or(found, others[name])
			}
		}
	}
	return cmp.Or(own[name], found)
}
