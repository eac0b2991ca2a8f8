package rule

// This file checks a variant's pattern and clauses.

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
)

// A checker holds what is known so far about one variant.
type checker struct {
	*written
	choice
	classes
	result    *Variant
	names     []*binding
	slots     int
	replacing bool // past the pattern
	loops     int
	arguments int
}

// A binding is a name in scope.
type binding struct {
	*guard.Var
	at    dsl.Span
	class Class
	def   *Instruction // the instruction of the pattern that it names
	isNew bool         // the replacement defines it
	used  bool
	// matched is set for a name of the pattern, whose type is known when it has matched.
	matched bool
}

func (w *written) variant(chosen choice) *Variant {
	v := &Variant{Rule: w.rule, Label: strings.Join(chosen.labels, ", ")}
	c := &checker{written: w, choice: chosen, result: v}
	v.checker = c
	for _, line := range w.pattern {
		v.Pattern = append(v.Pattern, c.patternLine(line))
	}
	for _, b := range c.names {
		if b.def != nil && !b.used && b.def != v.Root() {
			fail(b.at, "%s is unused: the pattern's last instruction is the root, and every other must feed it", subject(b.at))
		}
		b.matched = true
		if b.Name != "" {
			v.Bound = append(v.Bound, b.Var)
		}
	}
	return v
}

func (c *checker) patternLine(line *dsl.Line) *Instruction {
	s := line.Statement
	if s.When.Value != "" {
		fail(c.source.At(s.When), "in a pattern, when stands on a line of its own")
	}
	in := c.instruction(c.atoms(s.Groups), line.At)
	if earlier := c.lookup(s.Result.Value); earlier != nil {
		if earlier.def == nil {
			fail(line.At, "%s is used before this line defines it; write definitions first", earlier.Name)
		}
		fail(line.At, "%s is defined twice", earlier.Name)
	}
	b := c.bind(s.Result.Value, native.Value, line.At)
	b.def, b.class, in.Result = in, in.Class, b.Var
	return in
}

func (c *checker) lookup(name string) *binding {
	for _, b := range slices.Backward(c.names) {
		if b.Name == name && name != "" {
			return b
		}
	}
	return nil
}

func (c *checker) bind(name string, kind native.Kind, at dsl.Span) *binding {
	if c.slots == native.MaxVariables {
		fail(at, "a rule may have at most %d names", native.MaxVariables)
	}
	b := &binding{Var: &guard.Var{Name: name, Kind: kind, Slot: c.slots}, at: at, class: c.newClass()}
	c.slots++
	c.names = append(c.names, b)
	return b
}

func isUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// env has the names that are bound by now.
func (c *checker) env() guard.Env {
	env := guard.Env{Scope: c.rule.scope, Words: make(map[string]string, len(c.words))}
	for name, word := range c.words {
		env.Words[name] = word.Value
	}
	for _, b := range c.names {
		if !b.isNew {
			env.Vars = append(env.Vars, b.Var)
		}
	}
	return env
}

func (c *checker) check(at dsl.Span, inOperand bool) *guard.Node {
	return checked(c.rule.checker.Check(c.expression(at), c.env(), c.slots, inOperand))
}

func (c *checker) condition(at dsl.Span) *guard.Node {
	return checked(c.rule.checker.CheckCondition(c.expression(at), c.env(), c.slots))
}

func checked(node *guard.Node, err error) *guard.Node {
	if err != nil {
		panic(failure{err})
	}
	return node
}

// maxChoices bounds the `some` clauses of a rule, each of which multiplies its cost.
const maxChoices = 4

func (c *checker) clause(line *dsl.Line) *Clause {
	clause := &Clause{At: line.At, Some: line.Some != nil}
	switch {
	case line.Let != nil:
		clause.Expr = c.check(c.source.At(line.Let.Value), false)
		clause.Var = c.bindResult(c.source.At(line.Let.Name), clause.Expr.Kind)
	case line.Some != nil:
		list := c.source.At(line.Some.List)
		if clause.Expr = c.check(list, false); clause.Expr.Kind.Elem() == nil {
			fail(list, "some needs a list, but this is %s", guard.Article(clause.Expr.Kind))
		}
		if c.loops++; c.loops > maxChoices {
			fail(line.At, "a rule may have at most %d some clauses", maxChoices)
		}
		clause.Var = c.bindResult(c.source.At(line.Some.Name), clause.Expr.Kind.Elem())
	default:
		clause.Expr = c.condition(c.source.At(line.When))
	}
	return clause
}

func (c *checker) bindResult(name dsl.Span, kind native.Kind) *guard.Var {
	switch text := name.Text(); {
	case c.lookup(text) != nil || c.words[text].Value != "":
		fail(name, "%s is already bound; to compare, write when", text)
	case text[0] == '%' && kind != native.Value && kind != native.Value.List():
		fail(name, "a name with %% holds a value, but this is %s", guard.Article(kind))
	case text[0] != '%' && strings.Contains(text, "."):
		fail(name, "only a name with %% can have a dot")
	}
	return c.bind(name.Text(), kind, name).Var
}

// IsRoot reports whether the step takes the place of the pattern's root.
func (b *Body) IsRoot(step *Step) bool { return step.Result != nil && step.Result == b.Result }
