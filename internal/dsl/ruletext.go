package dsl

// This file reads the inside of a rule: fully, or just enough to tell which
// instructions it could match, so that most shipped rules are never parsed.

import (
	"errors"
	"iter"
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
			line, err := parseLine(r.source, tokens)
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

// An Outline says which words may name the opcodes of a pattern's root and of
// the instructions that feed it. It may list words that do not, but misses none.
type Outline struct {
	Root []string
	// Callees lists the functions that the root calls; it is empty if it may call any.
	Callees []string
	// Operands has an entry for each operand of the root that the pattern defines.
	Operands [][]string
}

// Outline skims a rule that is known to be well formed.
func (r *RuleText) Outline() Outline {
	var loops, statements [][]Token
	for tokens := range r.lines() {
		if r.isArrow(tokens[0]) {
			break
		}
		switch r.source.text(tokens[0]) {
		case "when", "let", "some":
		case "for":
			loops = append(loops, tokens)
		default:
			statements = append(statements, tokens)
		}
	}
	if len(statements) == 0 {
		return Outline{}
	}
	root := withoutResult(statements[len(statements)-1])
	outline := Outline{Root: r.opcodes(root, loops), Callees: r.callees(root, loops)}
	for _, operand := range root {
		for _, inner := range statements[:len(statements)-1] {
			if operand.Kind == Local && r.source.text(inner[0]) == r.source.text(operand) {
				outline.Operands = append(outline.Operands, r.opcodes(withoutResult(inner), loops))
			}
		}
	}
	return outline
}

func withoutResult(statement []Token) []Token {
	if statement[0].Kind == Local && len(statement) > 2 {
		return statement[2:]
	}
	return statement
}

func (r *RuleText) opcodes(statement []Token, loops [][]Token) []string {
	if r.source.text(statement[0]) == "tail" {
		return []string{"call"}
	}
	words := r.spellings(statement[0], loops)
	for i := 1; i+1 < len(statement) && r.source.text(statement[i]) == "|"; i += 2 {
		words = append(words, r.spellings(statement[i+1], loops)...)
	}
	return words
}

func (r *RuleText) callees(statement []Token, loops [][]Token) []string {
	var names []string
	for i := 1; i < len(statement); i++ {
		if next := r.source.text(statement[i]); next == "|" || next == "(" {
			names = append(names, r.spellings(statement[i-1], loops)...)
			if next == "(" {
				break
			}
		}
	}
	for _, name := range names {
		if name[0] != '@' {
			return nil
		}
	}
	return names
}

// spellings returns the words that a token stands for: its column of the `for`
// line that names it, or else itself.
func (r *RuleText) spellings(t Token, loops [][]Token) []string {
	word := r.source.text(t)
	for _, loop := range loops {
		var cells []string
		names, column := -1, -1
		for _, cell := range loop[1:] {
			switch text := r.source.text(cell); {
			case cell.Kind == Punct:
			case names < 0 && text == "in":
				names, cells = len(cells), nil
			case names < 0 && text == word:
				column = len(cells)
				fallthrough
			default:
				cells = append(cells, text)
			}
		}
		if column >= 0 && names > 0 {
			var words []string
			for i := column; i < len(cells); i += names {
				words = append(words, cells[i])
			}
			return words
		}
	}
	return []string{word}
}
