package compiler

import (
	"errors"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// This file checks a rule, variant by variant: its pattern, its clauses, and then its replacement.

// Limits on one rule.
const (
	maxPatternLines = 32
	maxLines        = 256
)

// failure carries an error out of the checker.
type failure struct{ error }

func fail(at dsl.Span, format string, args ...any) { panic(failure{at.Errorf(format, args...)}) }

// try runs part of a check, and returns the error that stopped it.
func try(check func()) (err error) {
	defer func() {
		r := recover()
		if failed, ok := r.(failure); ok {
			err = failed.error
		} else if r != nil {
			panic(r)
		}
	}()
	check()
	return nil
}

// A ruleChecker holds what the variants of a rule share.
type ruleChecker struct {
	*ruleDecl
	*dsl.Rule
	set         *Loaded
	source      *dsl.Source
	guards      *guard.Checker
	expressions map[int]*guard.Expression // by offset, so that each is parsed once
}

// compile checks the rule and gives it its code.
func (r *ruleDecl) compile(set *Loaded) error {
	syntax := r.syntax
	if syntax == nil {
		syntax = dsl.ParseRule(r.compiled.At)
	}
	if syntax.Err != nil {
		return syntax.Err
	}
	r.uses = map[string]bool{}
	shared := &ruleChecker{r, syntax, set, r.compiled.At.Source, &set.guards, map[int]*guard.Expression{}}
	variants := make([]*rule.Variant, len(syntax.Variants))
	var neverDefined []error
	for i, written := range syntax.Variants {
		c := &checker{ruleChecker: shared, words: written.Words, result: &rule.Variant{Label: written.Label}}
		if err := c.variant(written); err != nil {
			return err
		}
		variants[i], neverDefined = c.result, append(neverDefined, c.widthFault)
	}
	if !slices.Contains(neverDefined, nil) {
		return neverDefined[0]
	}
	r.compiled.Code = rule.NewCode(variants)
	return nil
}

// A checker holds what is known so far about one variant.
type checker struct {
	*ruleChecker
	classes
	words     map[string]dsl.Token
	result    *rule.Variant
	names     []*binding
	replacing bool // past the pattern
	loops     int
	arguments int
	constants []*rule.Operand
	// widthFault is an error only if every variant has one.
	widthFault error
	// expectsStructs is set while the operands of an instruction that can take a struct are checked.
	expectsStructs bool
	// ahead has the names that later lines define, which a phi may use. In a pattern, each has its instruction.
	ahead map[string]*rule.Instruction
}

// A binding is a name in scope.
type binding struct {
	*rule.Var
	at    dsl.Span
	class rule.Class
	def   *rule.Instruction // the instruction of the pattern that it names
	isNew bool              // the replacement defines it
	uses  int
	// pending is set if a phi has used it, and its line is yet to come.
	pending bool
	segment int // of a new value or label
	// matched is set for a name of the pattern, whose type is known when it has matched.
	matched bool
}

func (c *checker) variant(written *dsl.Variant) error {
	var pattern, clauses []*dsl.Line
	for _, line := range written.Head {
		if line.Statement != nil || line.Block != nil || line.Rest != "" {
			pattern = append(pattern, line)
		} else if line.For == nil {
			clauses = append(clauses, line)
		}
	}
	if err := try(func() { c.checkParts(pattern, clauses, written.Replacement); c.pattern(pattern, written.Replacement) }); err != nil {
		return err
	}
	c.replacing = true
	body := &rule.Body{}
	var failures []error
	for _, line := range clauses {
		err := try(func() { body.Clauses = append(body.Clauses, c.clause(line)) })
		// A faulty `when` binds no name, so what follows it can still be checked.
		if failures = append(failures, err); err != nil && line.When == nil {
			return errors.Join(failures...)
		}
	}
	if !c.IsPattern {
		failures = append(failures, try(func() { c.replacement(body, written.Replacement) }))
	}
	c.markInvertible()
	c.keepExactFloats()
	body.Classes, c.result.Rest = c.resolved(), rule.Ready(&rule.Guarded{Clauses: body.Clauses, Body: rule.Ready(body)})
	return errors.Join(failures...)
}

func (c *checker) checkParts(pattern, clauses, replacement []*dsl.Line) {
	instructions := slices.DeleteFunc(slices.Clone(pattern), func(line *dsl.Line) bool { return line.Statement == nil })
	switch {
	case len(instructions) == 0 && c.IsPattern:
		fail(c.compiled.At, "a pattern needs an instruction")
	case len(instructions) == 0:
		fail(c.compiled.At, "this rule has no pattern")
	case c.Arrow.Source == nil && !c.IsPattern:
		defined := map[string]bool{}
		for _, line := range instructions {
			name := line.Statement.Result
			if defined[name] {
				fail(line.At, "this line defines %s anew, but no => stands between the pattern and the replacement", name)
			}
			defined[name] = name != ""
		}
		fail(c.compiled.At, "this rule has no => between its pattern and its replacement")
	case len(instructions) > maxPatternLines:
		fail(instructions[maxPatternLines].At, "a pattern may have at most %d instructions", maxPatternLines)
	case len(replacement) == 0 && !c.IsPattern:
		fail(c.Arrow, "a replacement must follow =>")
	case len(clauses)+len(replacement) > maxLines:
		fail(c.compiled.At, "a rule may have at most %d clauses and replacement lines", maxLines)
	}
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
	if len(c.names) == native.MaxVariables {
		fail(at, "a rule may have at most %d names", native.MaxVariables)
	}
	b := &binding{Var: &rule.Var{Name: name, Kind: kind, Slot: len(c.names)}, at: at, class: c.newClass()}
	c.names = append(c.names, b)
	return b
}

// env has the names that are bound by now.
func (c *checker) env() guard.Env {
	env := guard.Env{Scope: c.scope, Words: c.words, Used: c.uses}
	for _, b := range c.names {
		if !b.isNew {
			env.Vars = append(env.Vars, b.Var)
		}
	}
	return env
}

func (c *checker) expression(at dsl.Span) *guard.Expression {
	if c.expressions[at.Start] == nil {
		c.expressions[at.Start] = &guard.Expression{At: at, Table: c.unit.table}
	}
	return c.expressions[at.Start]
}

func (c *checker) check(at dsl.Span, inOperand bool) *rule.Expr {
	return c.checked(c.guards.Check(c.expression(at), c.env(), len(c.names), inOperand))
}

func (c *checker) condition(at dsl.Span) *rule.Expr {
	return c.checked(c.guards.CheckCondition(c.expression(at), c.env(), len(c.names)))
}

func (c *checker) checked(node *rule.Expr, err error) *rule.Expr {
	if err != nil {
		panic(failure{err})
	}
	c.countUses(node)
	return node
}

// maxChoices bounds the `some` clauses of a rule, each of which multiplies its cost.
const maxChoices = 4

func (c *checker) clause(line *dsl.Line) *rule.Clause {
	clause := &rule.Clause{At: line.At, Some: line.Some != nil}
	switch {
	case line.Match != nil:
		clause.Match = c.matchClause(line)
	case line.Let != nil:
		clause.Stored = rule.Ready(c.check(c.source.At(line.Let.Value), false))
		clause.Var = c.bindResult(c.source.At(line.Let.Name), clause.Expr().Kind)
	case line.Some != nil:
		list := c.source.At(line.Some.List)
		if clause.Stored = rule.Ready(c.check(list, false)); clause.Expr().Kind.Elem() == nil {
			fail(list, "some needs a list, but this is %s", guard.Article(clause.Expr().Kind))
		}
		if c.loops++; c.loops > maxChoices {
			fail(line.At, "a rule may have at most %d some clauses", maxChoices)
		}
		clause.Var = c.bindResult(c.source.At(line.Some.Name), clause.Expr().Kind.Elem())
	default:
		clause.Stored = rule.Ready(c.condition(c.source.At(*line.When)))
	}
	return clause
}

func (c *checker) bindResult(name dsl.Span, kind native.Kind) *rule.Var {
	switch text := name.Text(); {
	case c.lookup(text) != nil || c.words[text].Value != "":
		fail(name, "%s is already bound; to compare, write when", text)
	case text[0] == '%' && kind != native.Value && kind != native.Value.List() && kind != native.Block:
		fail(name, "a name with %% holds a value or a block, but this is %s", guard.Article(kind))
	case text[0] != '%' && strings.Contains(text, "."):
		fail(name, "only a name with %% can have a dot")
	}
	return c.bind(name.Text(), kind, name).Var
}
