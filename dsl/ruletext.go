package dsl

// This file parses the inside of a rule.

import (
	"errors"
	"iter"
	"slices"
)

// A RuleText is the tokens between a rule's braces.
type RuleText struct {
	source *Source
	tokens []Token
}

// A Rule is a parsed rule.
type Rule struct {
	// Head is what stands before the =>, and Replacement what follows it.
	Head, Replacement []*Line
	// Arrow is the zero Span if there is no =>.
	Arrow Span
}

// lines yields each line that is not empty; a => is a line of its own.
func (r *RuleText) lines() iter.Seq[[]Token] {
	return func(yield func([]Token) bool) {
		start := 0
		for i, t := range r.tokens {
			arrow := r.isArrow(t)
			if t.Kind != Newline && t.Kind != Comment && !arrow {
				continue
			}
			if i > start && !yield(r.tokens[start:i]) || arrow && !yield(r.tokens[i:i+1]) {
				return
			}
			start = i + 1
		}
		if start < len(r.tokens) {
			yield(r.tokens[start:])
		}
	}
}

func (r *RuleText) isArrow(t Token) bool { return t.Kind == Keyword && r.source.text(t) == "=>" }

// Parse parses the rule, with an error for each bad line.
func (r *RuleText) Parse() (*Rule, error) {
	rule := &Rule{}
	lines := &rule.Head
	var failures []error
	for tokens := range r.lines() {
		at := r.source.span(tokens[0]).To(r.source.span(tokens[len(tokens)-1]))
		switch {
		case len(failures) == maxErrors:
		case r.isArrow(tokens[0]) && lines == &rule.Replacement:
			failures = append(failures, at.Errorf("a rule has only one =>"))
		case r.isArrow(tokens[0]):
			rule.Arrow, lines = at, &rule.Replacement
		default:
			line, err := lineForms.parse(r.source, tokens)
			if err != nil {
				failures = append(failures, err)
				continue
			}
			line.At = at
			*lines = append(*lines, line)
		}
	}
	return rule, errors.Join(failures...)
}

// Cut returns the text up to the =>, and the text from there on. Both have the =>.
func (r *RuleText) Cut() (head, replacement *RuleText) {
	i := slices.IndexFunc(r.tokens, r.isArrow)
	if i < 0 {
		return r, &RuleText{source: r.source}
	}
	return &RuleText{r.source, r.tokens[:i+1]}, &RuleText{r.source, r.tokens[i:]}
}
