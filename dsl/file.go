package dsl

import (
	"errors"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/parallel"
	"github.com/rewrite/rewrite/internal/spelling"
)

// This file divides a file into items by its lines and braces.

// A File is the syntax tree of a rules file.
type File struct {
	Source *Source
	Items  []*Item
	// Err joins the syntax errors outside rules. Each rule has its own.
	Err error

	lexemes []lexeme // with the comments, for the formatter
}

// An Item is a declaration, with its block if it has one.
type Item struct {
	*Declaration
	// At covers the whole item, and Head its first line.
	At, Head Span
	// Items are those of a pass, repeat or extend block.
	Items []*Item
	// Rule is a rule's block.
	Rule *Rule
}

const (
	// maxBlockDepth bounds the nesting of repeat and pass blocks.
	maxBlockDepth = 16
	// maxErrors is where the parser stops, on what is probably no rules file at all.
	maxErrors = 20
)

// Parse reads a rules file. Its error joins all the syntax errors. The file is never
// nil, and holds the declarations that could be read.
func Parse(source *Source) (*File, error) {
	file := &File{Source: source, Err: diag.CheckEncoding(source.Name, source.Text)}
	if len(source.Text) > MaxFileSize {
		file.Err = diag.At(source.Name, "", 0, "a rules file may have at most %d MiB", MaxFileSize>>20)
	}
	if file.Err != nil {
		return file, file.Err
	}
	file.lexemes = scan(source.Text, 0)
	p := fileParser{source: source, pending: file.lexemes}
	file.Items = p.items(0)
	file.Err = errors.Join(p.errors...)
	failures := make([]error, len(p.rules))
	parallel.For(len(p.rules), func(i int) {
		r := p.rules[i]
		r.item.Rule = parseRule(source, r.body)
		failures[i] = r.item.Rule.Err
	})
	return file, errors.Join(append(p.errors, failures...)...)
}

// ParseRule parses just the rule that a span covers, which is the At of an Item.
func ParseRule(at Span) *Rule {
	p := fileParser{source: at.Source, pending: scan(at.Source.Text[:at.End], at.Start)}
	p.pending = p.pending[1+slices.IndexFunc(p.pending, func(l lexeme) bool { return p.is(l, "{") }):]
	return parseRule(at.Source, p.ruleBody())
}

type fileParser struct {
	source  *Source
	pending []lexeme
	rules   []unparsedRule
	errors  []error
	stopped bool // an error has left the rest of the file unread
}

type unparsedRule struct {
	item *Item
	body []lexeme
}

func (p *fileParser) fail(err error) {
	if !p.stopped {
		p.errors = append(p.errors, err)
	}
	p.stopped = p.stopped || len(p.errors) == maxErrors
}

func (p *fileParser) is(l lexeme, punct string) bool {
	return l.kind == punctToken && p.source.text(l) == punct
}

// items reads up to the closing brace of the block, or the end of the file.
func (p *fileParser) items(depth int) []*Item {
	var items []*Item
	for len(p.pending) > 0 && !p.stopped {
		switch l := p.pending[0]; {
		case l.kind == newlineToken || l.kind == commentToken:
			p.pending = p.pending[1:]
		case p.is(l, "}") && depth > 0:
			return items
		case p.is(l, "}"):
			p.fail(p.source.span(l).Errorf("this } closes nothing"))
			p.pending = p.pending[1:]
		default:
			if item := p.item(depth); item.Declaration != nil {
				items = append(items, item)
			}
		}
	}
	return items
}

func (p *fileParser) item(depth int) *Item {
	n := 1 + slices.IndexFunc(p.pending[1:], func(l lexeme) bool {
		return l.kind == newlineToken || l.kind == commentToken || p.is(l, "{") || p.is(l, "}")
	})
	opens := p.is(p.pending[n], "{")
	if opens {
		n++
	}
	head := p.pending[:n]
	p.pending = p.pending[n:]
	at := p.source.span(head[0]).To(p.source.span(head[n-1]))
	item := &Item{At: at, Head: at, Declaration: p.declaration(head)}
	switch {
	case !opens:
	case item.Declaration == nil || item.Named != nil:
		body := p.ruleBody()
		if !p.close(item) {
			item.Declaration = nil
		} else if item.Declaration != nil {
			p.rules = append(p.rules, unparsedRule{item, body})
		}
	case depth == maxBlockDepth:
		p.fail(at.Errorf("blocks may nest at most %d deep", maxBlockDepth))
		p.stopped = true
	default:
		item.Items = p.items(depth + 1)
		p.close(item)
	}
	return item
}

var declarationWords = strings.Fields("rule def pass import include override disable extend repeat run target declare")

func (p *fileParser) declaration(head []lexeme) (declaration *Declaration) {
	tokens, err := p.source.tokens(head)
	if first := p.source.text(head[0]); head[0].kind != invalidToken && head[0].kind != globalLineToken && !slices.Contains(declarationWords, first) {
		err = p.source.span(head[0]).Errorf("expected a declaration such as rule, def, pass or import, not %s%s", first, spelling.DidYouMean(first, declarationWords))
	}
	if err == nil {
		declaration, err = parse(declarationParser(), p.source, tokens)
	}
	if err != nil {
		p.fail(err)
	}
	return declaration
}

// ruleBody takes the tokens up to the closing brace or, if it is missing, the next rule.
func (p *fileParser) ruleBody() []lexeme {
	n := 0
	for ; n < len(p.pending) && !p.is(p.pending[n], "}"); n++ {
		if n > 0 && p.pending[n-1].kind == newlineToken && p.source.text(p.pending[n]) == "rule" {
			break
		}
	}
	body := p.pending[:n]
	p.pending = p.pending[n:]
	return body
}

// close takes the item's closing brace, and reports whether it has one.
func (p *fileParser) close(item *Item) bool {
	if len(p.pending) > 0 && p.is(p.pending[0], "}") {
		item.At, p.pending = item.At.To(p.source.span(p.pending[0])), p.pending[1:]
		return true
	}
	if item.Declaration != nil {
		p.fail(item.At.Errorf("this block has no closing }"))
	}
	return false
}
