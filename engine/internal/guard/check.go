package guard

import (
	"errors"
	"maps"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"

	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// This file runs expr's type checker.

// A Checker checks expressions. It is safe for concurrent use.
type Checker struct {
	functions sync.Map // name -> *function
	configs   sync.Pool
	used      sync.Map              // the bodies of the definitions that checked expressions have used
	sizes     map[*Expression]int   // of the bodies that CheckNames has seen, once expanded
	oversized map[*Expression]error // the bodies that were being expanded when CheckNames ran past maxNodes
}

// Check returns the checked tree of an expression. The slots from firstSlot on
// are free for its own variables. With inOperand, it is a $(...) that stands
// for a value, whose width its numbers can take.
func (c *Checker) Check(e *Expression, env Env, firstSlot int, inOperand bool) (*rule.Expr, error) {
	return c.check(e, env, firstSlot, func(l *lowering, result term) {
		if inOperand {
			result.takeWidth(&rule.Expr{Op: rule.OperandWidth, Kind: native.Int})
		} else {
			l.needsOwnWidth(result)
		}
	})
}

// CheckCondition is Check for an expression that must be a bool.
func (c *Checker) CheckCondition(e *Expression, env Env, firstSlot int) (*rule.Expr, error) {
	return c.check(e, env, firstSlot, func(_ *lowering, result term) {
		if result.Kind != native.Bool {
			panic(failure{e.At.Errorf("a condition must be a bool, but %s is %s", strings.Join(strings.Fields(e.At.Text()), " "), Article(result.Kind))})
		}
	})
}

// Article returns the name of a kind with "a" or "an".
func Article(kind native.Kind) string {
	if strings.ContainsRune("aeiou", rune(kind.String()[0])) {
		return "an " + kind.String()
	}
	return "a " + kind.String()
}

func (c *Checker) check(e *Expression, env Env, firstSlot int, finish func(*lowering, term)) (node *rule.Expr, err error) {
	if err := e.Parse(); err != nil {
		return nil, err
	}
	x := c.newExpansion(e)
	defer func() {
		for _, def := range x.inlined {
			if c.used.Store(def.Body, true); env.Used != nil {
				env.Used[def.Name] = true
			}
		}
		err = x.blameOverrides(e, err)
	}()
	defer catch(&err)
	tree := x.expand(&frame{Env: env, expression: e}, e.tree)
	x.typeCheck(tree)
	l := &lowering{expansion: x, table: e.Table.Shipped(), locals: map[string]term{}}
	result := l.lower(tree)
	finish(l, result)
	assignSlots(result.Expr, firstSlot, x.origin(tree))
	return result.Expr, nil
}

// typeCheck has expr give each node its type, and each call of the table its overload.
func (x *expansion) typeCheck(tree ast.Node) {
	config, ok := x.configs.Get().(*conf.Config)
	if !ok {
		config = conf.CreateNew()
		maps.Copy(config.Functions, genericFunctions())
	}
	defer x.configs.Put(config)
	for call := range x.overloads {
		config.Functions[calleeName(call)] = x.function(call).Function
	}
	_, err := checker.Check(&parser.Tree{Node: tree, Source: file.NewSource("")}, config)
	if failed, ok := errors.AsType[*file.Error](err); ok {
		failTypes(x.origins[failed.From], x.reword(failed.Message, tree))
	}
}

// failTypes adds the expression to a message that names only types.
func failTypes(at *origin, message string) {
	if strings.Contains(message, ", not ") || strings.HasPrefix(message, "cannot compare") {
		message += ", in " + at.String()
	}
	fail(at, "%s", message)
}

// reword puts one of expr's own messages in the terms of the guard language.
func (x *expansion) reword(message string, tree ast.Node) string {
	var names goTypeNames
	ast.Walk(&tree, &names)
	if rest, ok := strings.CutPrefix(message, "invalid operation: "); ok {
		operator, found, _ := strings.Cut(strings.TrimSuffix(rest, ")"), " (mismatched ")
		_, found, _ = strings.Cut(found, " ")
		message = operator + " needs bool, not " + found
	}
	return strings.NewReplacer(append(names, "builtin ", "", "only array", "a list", "predicate should return boolean", "the condition must be a bool")...).Replace(message)
}

// goTypeNames collects pairs of a Go type's name and its kind's.
type goTypeNames []string

func (names *goTypeNames) Visit(node *ast.Node) {
	if kind := native.KindOf((*node).Type()); kind != nil {
		goName := kind.GoType().String()
		*names = append(*names, goName, kind.String(), strings.TrimPrefix(goName, "*"), kind.String())
	}
}
