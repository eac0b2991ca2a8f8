package dsl

import "github.com/rewrite/rewrite/internal/diag"

// This file parses a pattern that stands alone, as on the command line of `rewrite find`.

// ParsePattern reads what stands above a rule's =>, as a rule that has no replacement.
// Unlike in a rule, a `when` may follow an instruction on its line.
func ParsePattern(source *Source) *Rule {
	if len(source.Text) > MaxFileSize {
		return &Rule{Err: diag.At(source.Name, "", 0, "a pattern may have at most %d MiB", MaxFileSize>>20)}
	}
	var body []lexeme
	for _, l := range (&scanner{text: source.Text, inRule: true}).all() {
		if l.kind == keywordToken && source.text(l) == "=>" {
			return &Rule{Err: source.span(l).Errorf("a pattern is only what stands above a rule's =>")}
		}
		if l.kind == keywordToken {
			body = append(body, lexeme{newlineToken, l.start, l.start})
		}
		body = append(body, l)
	}
	return parseBody(source, body, &Rule{IsPattern: true})
}
