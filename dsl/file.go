package dsl

// This file divides a file into items by its lines and braces.

import (
	"errors"
	"slices"
	"strings"
)

// An Item is a declaration, with its block if it has one.
type Item struct {
	*Declaration
	At Span
	// Items are those of a pass, repeat or extend block.
	Items []*Item
	// Rule is a rule's block, still unparsed.
	Rule *RuleText
}

// maxBlockDepth bounds the nesting of repeat and pass blocks.
const maxBlockDepth = 16

// Parse reads a file's declarations. It returns those that it could read, and
// an error for each that it could not. Rules are parsed by RuleText.Parse.
func Parse(source *Source) ([]*Item, error) {
	if len(source.Text) > MaxFileSize {
		return nil, Span{Source: source}.Errorf("a rules file may have at most %d MiB", MaxFileSize>>20)
	}
	p := fileParser{source: source, tokens: scan(source.Text)}
	items := p.items(0)
	return items, errors.Join(p.errors...)
}

// maxErrors is where the parser stops, on what is probably no rules file at all.
const maxErrors = 20

type fileParser struct {
	source *Source
	tokens []Token
	errors []error
}

func (p *fileParser) is(t Token, punct string) bool {
	return t.Kind == Punct && p.source.text(t) == punct
}

// items reads up to the closing brace of the block, or the end of the file.
func (p *fileParser) items(depth int) []*Item {
	var items []*Item
	for len(p.tokens) > 0 && len(p.errors) < maxErrors {
		switch t := p.tokens[0]; {
		case t.Kind == Newline || t.Kind == Comment:
			p.tokens = p.tokens[1:]
		case p.is(t, "}") && depth > 0:
			return items
		case p.is(t, "}"):
			p.errors = append(p.errors, p.source.span(t).Errorf("this } closes nothing"))
			p.tokens = p.tokens[1:]
		default:
			if item := p.item(depth); item.Declaration != nil {
				items = append(items, item)
			}
		}
	}
	return items
}

func (p *fileParser) item(depth int) *Item {
	n := 1 + slices.IndexFunc(p.tokens[1:], func(t Token) bool {
		return t.Kind == Newline || t.Kind == Comment || p.is(t, "{") || p.is(t, "}")
	})
	opens := p.is(p.tokens[n], "{")
	if opens {
		n++
	}
	head := p.tokens[:n]
	p.tokens = p.tokens[n:]
	item := &Item{At: p.source.span(head[0]).To(p.source.span(head[n-1])), Declaration: p.declaration(head)}
	switch {
	case !opens:
	case item.Declaration == nil || item.Named != nil:
		item.Rule = &RuleText{source: p.source, tokens: p.ruleBody()}
		p.close(item)
	case depth == maxBlockDepth:
		p.errors = append(p.errors, item.At.Errorf("blocks may nest at most %d deep", maxBlockDepth))
		p.tokens = nil
	default:
		item.Items = p.items(depth + 1)
		p.close(item)
	}
	return item
}

func (p *fileParser) declaration(head []Token) *Declaration {
	first := p.source.text(head[0])
	keywords := []string{"rule", "def", "pass", "import", "include", "override", "disable", "extend", "repeat", "run", "target"}
	if head[0].Kind != Invalid && !slices.Contains(keywords, first) {
		p.errors = append(p.errors, p.source.span(head[0]).Errorf(
			"expected a declaration such as rule, def, pass or import, not %s%s", first, DidYouMean(first, keywords)))
		return nil
	}
	declaration, err := declarationForms.parse(p.source, head)
	if err != nil {
		p.errors = append(p.errors, err)
	}
	return declaration
}

// ruleBody takes the tokens up to the closing brace or, if it is missing, the next rule.
func (p *fileParser) ruleBody() []Token {
	n := 0
	for ; n < len(p.tokens) && !p.is(p.tokens[n], "}"); n++ {
		if n > 0 && p.tokens[n-1].Kind == Newline && p.source.text(p.tokens[n]) == "rule" {
			break
		}
	}
	body := p.tokens[:n]
	p.tokens = p.tokens[n:]
	return body
}

func (p *fileParser) close(item *Item) {
	if len(p.tokens) > 0 && p.is(p.tokens[0], "}") {
		item.At = item.At.To(p.source.span(p.tokens[0]))
		p.tokens = p.tokens[1:]
	} else if item.Declaration != nil && len(p.errors) < maxErrors {
		p.errors = append(p.errors, item.At.Errorf("this block has no closing }"))
		if item.Rule != nil {
			item.Declaration = nil
		}
	}
}

// Doc returns the comment that stands directly above a span, without its slashes.
func (s Span) Doc() string {
	before := s.Source.Text[:strings.LastIndexByte(s.Source.Text[:s.Start], '\n')+1]
	var lines []string
	for before != "" {
		start := strings.LastIndexByte(before[:len(before)-1], '\n') + 1
		text, isComment := strings.CutPrefix(strings.TrimSpace(before[start:]), "//")
		if !isComment {
			break
		}
		lines, before = append(lines, strings.TrimSpace(text)), before[:start]
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}
