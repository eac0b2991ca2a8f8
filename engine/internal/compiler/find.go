package compiler

import (
	"errors"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
)

// This file loads a pattern that stands alone.

// LoadPattern checks what stands above a rule's =>. The set has one rule, whose replacement has no steps.
func LoadPattern(name, text string, config Config) (*Loaded, error) {
	source := dsl.NewSource(name, text)
	whole := dsl.Span{Source: source, End: len(source.Text)}
	head := &dsl.Declaration{Named: &dsl.Named{Rule: dsl.Token{Value: "pattern"}}}
	item := &dsl.Item{Declaration: head, At: whole, Head: whole, Rule: dsl.ParsePattern(source)}
	l := &loader{Loaded: &Loaded{Set: &rule.Set{Name: name, Table: config.Table}}, config: config, start: whole, loaded: map[file]*module{}}
	l.finish(l.module(&unit{file: file{path: name}, source: source, items: []*dsl.Item{item}, table: config.Table}))
	if err := tidy(errors.Join(l.errors...)); err != nil {
		return nil, err
	}
	l.Rules[0].Name = "the pattern"
	return l.Loaded, nil
}
