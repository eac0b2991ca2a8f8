package rule

// This file turns a rule into its variants, one for each choice of words.

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
)

// Limits on one rule.
const (
	maxVariants     = 4096
	maxPatternLines = 32
	maxLines        = 256
)

// written is a parsed rule, which its variants share.
type written struct {
	rule             *Rule
	source           *dsl.Source
	pattern, clauses []*dsl.Line
	arrow            dsl.Span
	replacement      func() (*dsl.Rule, error) // parsed when a pattern first matches
	expressions      sync.Map                  // by offset, so that each is parsed once for all variants
}

// A choice is one row of each `for` line and one side of each `a|b`.
type choice struct {
	words  map[string]dsl.Leaf
	picks  map[int]dsl.Leaf // by the offset of the first alternative
	labels []string
}

// failure carries an error out of the checker.
type failure struct{ error }

func fail(at dsl.Span, format string, args ...any) { panic(failure{at.Errorf(format, args...)}) }

func catch(err *error) {
	if r := recover(); r != nil {
		failed, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = failed.error
	}
}

func (r *Rule) expand() (_ []*Variant, err error) {
	head, replacement := r.text.Cut()
	if !r.Shipped() {
		head = r.text // so that all faults of syntax are reported together
	}
	syntax, err := head.Parse()
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	w := &written{rule: r, source: r.At.Source, replacement: sync.OnceValues(replacement.Parse), arrow: syntax.Arrow}
	choices := []choice{{words: map[string]dsl.Leaf{}, picks: map[int]dsl.Leaf{}}}
	for _, line := range syntax.Head {
		switch {
		case line.For != nil:
			choices = w.loop(choices, line)
		case line.Statement != nil:
			w.pattern = append(w.pattern, line)
			choices = w.alternatives(choices, line.Statement.Groups)
		default:
			w.clauses = append(w.clauses, line)
		}
	}
	w.checkParts()
	variants := make([]*Variant, len(choices))
	for i, chosen := range choices {
		variants[i] = w.variant(chosen)
	}
	return variants, nil
}

func (w *written) checkParts() {
	switch {
	case len(w.pattern) == 0:
		fail(w.rule.At, "this rule has no pattern")
	case w.arrow.Source == nil:
		for i, line := range w.pattern {
			name := line.Statement.Result.Value
			if name != "" && slices.ContainsFunc(w.pattern[:i], func(l *dsl.Line) bool { return l.Statement.Result.Value == name }) {
				fail(line.At, "this line defines %s anew, but no => stands between the pattern and the replacement", name)
			}
		}
		fail(w.rule.At, "this rule has no => between its pattern and its replacement")
	case len(w.pattern) > maxPatternLines:
		fail(w.pattern[maxPatternLines].At, "a pattern may have at most %d instructions", maxPatternLines)
	}
}

func (w *written) checkedReplacement() []*dsl.Line {
	syntax, err := w.replacement()
	switch {
	case err != nil:
		panic(failure{err})
	case len(syntax.Replacement) == 0:
		fail(w.arrow, "a replacement must follow =>")
	case len(w.clauses)+len(syntax.Replacement) > maxLines:
		fail(w.rule.At, "a rule may have at most %d clauses and replacement lines", maxLines)
	}
	return syntax.Replacement
}

// multiply gives each choice n successors, which extend tells apart.
func multiply(choices []choice, n int, at dsl.Span, extend func(c *choice, i int) string) []choice {
	if len(choices)*n > maxVariants {
		fail(at, "a rule may stand for at most %d combinations of words", maxVariants)
	}
	var product []choice
	for _, c := range choices {
		for i := range n {
			next := choice{words: maps.Clone(c.words), picks: maps.Clone(c.picks)}
			next.labels = append(slices.Clip(c.labels), extend(&next, i))
			product = append(product, next)
		}
	}
	return product
}

func (w *written) loop(choices []choice, line *dsl.Line) []choice {
	loop := line.For
	for _, name := range loop.Names {
		if _, taken := choices[0].words[name.Name.Value]; taken || !isUpper(name.Name.Value) {
			fail(w.source.At(name.Name), "for needs a new upper-case name")
		}
	}
	for _, row := range loop.Rows {
		if len(row.Words) != len(loop.Names) {
			fail(w.source.At(row.Words[0].Leaf), "this has %d words for %d names", len(row.Words), len(loop.Names))
		}
	}
	return multiply(choices, len(loop.Rows), line.At, func(c *choice, row int) string {
		labels := make([]string, len(loop.Names))
		for i, name := range loop.Names {
			word := loop.Rows[row].Words[i].Leaf
			c.words[name.Name.Value], labels[i] = word, name.Name.Value+"="+word.Value
		}
		return strings.Join(labels, ", ")
	})
}

func (w *written) alternatives(choices []choice, groups []dsl.Group) []choice {
	for _, group := range groups {
		for _, a := range group.Atoms {
			if len(a.Others) > 0 {
				sides := append([]dsl.Alternative{{Leaf: a.Leaf}}, a.Others...)
				choices = multiply(choices, len(sides), w.source.At(a.Leaf), func(c *choice, i int) string {
					c.picks[a.Leaf.Pos.Offset] = sides[i].Leaf
					return sides[i].Leaf.Value
				})
			}
			choices = w.alternatives(choices, a.Args)
		}
	}
	return choices
}

// An atom is a token of a line with the variant's choices made.
type atom struct {
	kind   dsl.Kind
	text   string
	at     dsl.Span
	called bool
	args   [][]atom
}

func (a atom) is(word string) bool { return a.kind == dsl.Word && a.text == word && !a.called }

func (c *checker) atoms(groups []dsl.Group) [][]atom {
	result := make([][]atom, len(groups))
	for i, group := range groups {
		result[i] = make([]atom, len(group.Atoms))
		for j, a := range group.Atoms {
			leaf := a.Leaf
			if len(a.Others) > 0 {
				var picked bool
				if leaf, picked = c.picks[leaf.Pos.Offset]; !picked {
					fail(c.source.At(a.Others[0].Leaf), "a replacement cannot have alternatives; name them in a for line")
				}
			}
			at := c.source.At(leaf)
			if word, replaced := c.words[leaf.Value]; replaced {
				leaf = word
			}
			result[i][j] = atom{dsl.KindOf(leaf), leaf.Value, at, a.Called, c.atoms(a.Args)}
		}
	}
	return result
}

func (w *written) expression(at dsl.Span) *guard.Expression {
	e, _ := w.expressions.LoadOrStore(at.Start, &guard.Expression{At: at})
	return e.(*guard.Expression)
}
