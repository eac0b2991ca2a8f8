package dsl

// This file spares the parser most lines. participle takes some 20 µs for one,
// and a run may need thousands, but their trees differ only in their leaves: a line
// is parsed once for each sequence of token kinds, and the tree is then copied.

import "sync"

// lineTrees maps a line's form to a tree whose leaves hold a token's index in Pos.Line.
var lineTrees struct {
	sync.Mutex
	byForm map[string]*Line
}

// maxLineForms keeps a program that loads many files from growing without end.
const maxLineForms = 10_000

// appendForm appends all that the grammar can tell about the tokens.
func appendForm(form []byte, source *Source, tokens []Token) []byte {
	for _, t := range tokens {
		form = append(form, byte(t.Kind))
		switch text := source.text(t); text {
		case "=", ",", "|", "(", ")", "{", "}", "when", "let", "some", "for", "in":
			form = append(form, text...)
		}
	}
	return form
}

func parseLine(source *Source, tokens []Token) (*Line, error) {
	form := appendForm(make([]byte, 0, 64), source, tokens)
	lineTrees.Lock()
	tree := lineTrees.byForm[string(form)]
	lineTrees.Unlock()
	if tree == nil {
		var err error
		if tree, err = parse(lineParser(), source, tokens); err != nil {
			return nil, err
		}
		tree = copier(func(leaf Leaf) Leaf { return Leaf{Type: leaf.Type, Pos: leaf.Pos} }).line(tree) // lets go of the source
		lineTrees.Lock()
		if len(lineTrees.byForm)%maxLineForms == 0 {
			lineTrees.byForm = map[string]*Line{}
		}
		lineTrees.byForm[string(form)] = tree
		lineTrees.Unlock()
	}
	return copier(func(leaf Leaf) Leaf {
		if leaf.Type == 0 {
			return leaf
		}
		return source.leaf(tokens[leaf.Pos.Line])
	}).line(tree), nil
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

func (c copier) line(l *Line) *Line {
	switch {
	case l.Let != nil:
		return &Line{Let: &Binding{c(l.Let.Name), c(l.Let.Value)}}
	case l.Some != nil:
		return &Line{Some: &Choice{c(l.Some.Name), c(l.Some.List)}}
	case l.For != nil:
		return &Line{For: &For{
			each(l.For.Names, func(p Param) Param { return Param{c(p.Name)} }),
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
