package dsl

// This file spares the parser most lines. participle takes some 20 µs for one,
// and a run may need thousands, but their trees differ only in their leaves: a line
// is parsed once for each sequence of token kinds, and the tree is then copied.

import (
	"strings"
	"sync"

	"github.com/alecthomas/participle/v2"
)

// A formCache maps a line's form to a tree whose leaves hold a token's index in Pos.Line.
type formCache[T any] struct {
	parser func() *participle.Parser[T]
	copy   func(copier, *T) *T

	sync.Mutex
	byForm map[string]*T
}

var (
	lineForms        = formCache[Line]{parser: parserFor[Line](), copy: copier.line}
	declarationForms = formCache[Declaration]{parser: parserFor[Declaration](), copy: copier.declaration}
)

// maxForms keeps a program that loads many files from growing without end.
const maxForms = 10_000

// appendForm appends all that the grammar can tell about the tokens.
func appendForm(form []byte, source *Source, tokens []Token) []byte {
	for i, t := range tokens {
		// In a line that is known to be well formed, these all parse alike.
		if source.Shipped && i > 0 && (t.Kind == Word || t.Kind == Local || t.Kind == Number || t.Kind == Global || t.Kind == Computed) {
			t.Kind = 0
		}
		form = append(form, byte(t.Kind))
		switch text := source.text(t); text {
		case "=", ",", "|", "(", ")", "{", "}", "when", "let", "some", "for", "in",
			"import", "include", "target", "disable", "run", "repeat", "pass", "extend", "override", "def", "rule",
			"once", "worklist", "fixpoint", "forward", "backward", "first":
			form = append(form, text...)
		}
	}
	return form
}

func (c *formCache[T]) parse(source *Source, tokens []Token) (*T, error) {
	form := appendForm(make([]byte, 0, 64), source, tokens)
	c.Lock()
	tree := c.byForm[string(form)]
	c.Unlock()
	if tree == nil {
		var err error
		if tree, err = parse(c.parser(), source, tokens); err != nil {
			return nil, err
		}
		tree = c.copy(func(leaf Leaf) Leaf { return Leaf{Type: leaf.Type, Pos: leaf.Pos} }, tree) // lets go of the source
		c.Lock()
		if len(c.byForm)%maxForms == 0 {
			c.byForm = map[string]*T{}
		}
		c.byForm[string(form)] = tree
		c.Unlock()
	}
	return c.copy(func(leaf Leaf) Leaf {
		if leaf.Type == 0 {
			return leaf
		}
		return source.leaf(tokens[leaf.Pos.Line])
	}, tree), nil
}

// A copier copies a tree, giving each leaf's replacement.
type copier func(Leaf) Leaf

func each[T any](items []T, f func(T) T) []T {
	if items == nil {
		return nil
	}
	copied := make([]T, len(items))
	for i, item := range items {
		copied[i] = f(item)
	}
	return copied
}

func (c copier) declaration(d *Declaration) *Declaration {
	copied := &Declaration{Import: c(d.Import), Include: c(d.Include), Target: c(d.Target), Disable: c(d.Disable), Run: c(d.Run), Repeat: d.Repeat}
	switch {
	case d.Pass != nil:
		copied.Pass = &PassHead{c(d.Pass.Name), strings.Clone(d.Pass.Mode), strings.Clone(d.Pass.Order), c(d.Pass.When)}
	case d.Extend != nil:
		copied.Extend = &Extension{c(d.Extend.Pass), d.Extend.First}
	case d.Named != nil:
		copied.Named = &Named{Override: d.Named.Override, Rule: c(d.Named.Rule)}
		if def := d.Named.Def; def != nil {
			copied.Named.Def = &Definition{c(def.Name), each(def.Params, c.param), c(def.Body)}
		}
	}
	return copied
}

func (c copier) param(p Param) Param { return Param{c(p.Name)} }

func (c copier) line(l *Line) *Line {
	switch {
	case l.Let != nil:
		return &Line{Let: &Binding{c(l.Let.Name), c(l.Let.Value)}}
	case l.Some != nil:
		return &Line{Some: &Choice{c(l.Some.Name), c(l.Some.List)}}
	case l.For != nil:
		return &Line{For: &For{
			each(l.For.Names, c.param),
			each(l.For.Rows, func(r Row) Row { return Row{each(r.Words, c.alternative)} }),
		}}
	case l.Statement != nil:
		return &Line{Statement: &Statement{c(l.Statement.Result), each(l.Statement.Groups, c.group), c(l.Statement.When)}}
	}
	return &Line{When: c(l.When)}
}

func (c copier) alternative(a Alternative) Alternative { return Alternative{c(a.Leaf)} }

func (c copier) group(g Group) Group {
	return Group{each(g.Atoms, func(a Atom) Atom {
		return Atom{c(a.Leaf), each(a.Others, c.alternative), a.Called, each(a.Args, c.group)}
	})}
}
