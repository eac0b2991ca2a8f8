package guard

import (
	"errors"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
)

// This file expands definitions and finds their faults. Their parameters have no types until they are used.

// A Def is a named expression.
type Def struct {
	Name   string
	Params []string
	Body   *Expression
	Scope  Scope
	// Previous is what the def overrides. Inside Body, the def's own name means that.
	Previous *Def
}

// A Scope is the definitions that one file can see.
type Scope interface {
	// Def takes "name" or "file.name", and returns nil if there is none.
	Def(name string) *Def
	DefNames() []string
	IsFile(name string) bool
}

// inline binds a definition's parameters with lets around a copy of its body.
func (x *expansion) inline(at *origin, def *Def, args []ast.Node) ast.Node {
	if open := x.open[def.Name]; open != nil {
		if def = open.Previous; def == nil {
			fail(at, "def %s uses itself", open.Name)
		}
	}
	if len(args) != len(def.Params) {
		fail(at, "wrong number of arguments: %s(%s) takes %d, not %d", def.Name, strings.Join(def.Params, ", "), len(def.Params), len(args))
	}
	if x.tooLarge = x.oversized[def.Body]; x.tooLarge != nil {
		panic(failure{x.tooLarge})
	}
	x.grow(1) // so that a chain of definitions counts towards the limit
	if size, known := x.sizes[def.Body]; known && x.namesOnly {
		x.grow(size)
		return &ast.NilNode{}
	}
	body, params := x.expandBody(def, at)
	for i, arg := range slices.Backward(args) {
		body = x.placed(at, &ast.VariableDeclaratorNode{Name: params[i].unique, Value: arg, Expr: body})
	}
	x.uses[body] = append(x.uses[body], &at.Origin)
	return body
}

func (x *expansion) expandBody(def *Def, caller *origin) (body ast.Node, params []local) {
	if err := def.Body.Parse(); err != nil {
		panic(failure{err})
	}
	f := &frame{Env: Env{Scope: def.Scope}, expression: def.Body, caller: caller}
	for _, param := range def.Params {
		x.declare(f, param)
	}
	outer, before := x.open[def.Name], x.size
	x.inlined, x.open[def.Name] = append(x.inlined, def), def
	body = x.expand(f, def.Body.tree)
	if x.open[def.Name] = outer; x.namesOnly {
		x.sizes[def.Body] = x.size - before
	}
	return body, f.locals
}

// CheckNames checks what can be checked of a definition before its parameters' types
// are known: its syntax, its size, and that all it names exists. A chain of definitions
// that is too large is reported once. CheckNames is not safe for concurrent use.
func (c *Checker) CheckNames(def *Def) (err error) {
	if c.sizes == nil {
		c.sizes, c.oversized = map[*Expression]int{}, map[*Expression]error{}
	}
	if c.oversized[def.Body] != nil {
		return nil
	}
	x := c.newExpansion(def.Body)
	x.namesOnly = true
	defer func() {
		if x.tooLarge == nil {
			return
		}
		if x.size <= maxNodes {
			err = nil // it uses a definition that has been reported
		}
		for _, inlined := range x.inlined {
			if _, finished := c.sizes[inlined.Body]; !finished {
				c.oversized[inlined.Body] = x.tooLarge
			}
		}
	}()
	defer catch(&err)
	x.expandBody(def, nil)
	return nil
}

// maxGuessedParams bounds the combinations of kinds that CheckUnused tries.
const maxGuessedParams = 4

// CheckUnused checks those of the definitions that no checked expression has used, if the
// spelling of their parameters says what they are, as it would in a pattern.
func (c *Checker) CheckUnused(defs []*Def) error {
	var failures []error
	// Checking the largest first uses the rest, so a chain of definitions is expanded once.
	for _, def := range slices.SortedStableFunc(slices.Values(defs), func(a, b *Def) int { return c.sizes[b.Body] - c.sizes[a.Body] }) {
		if _, used := c.used.Load(def.Body); !used && def.Previous == nil && len(def.Params) <= maxGuessedParams {
			failures = append(failures, c.checkGuessing(def, nil))
		}
	}
	return errors.Join(failures...)
}

// checkGuessing reports the first guess's error, if no kinds suit the parameters after vars.
func (c *Checker) checkGuessing(def *Def, vars []*rule.Var) (first error) {
	if len(vars) == len(def.Params) {
		_, err := c.Check(def.Body, Env{Scope: def.Scope, Vars: vars}, len(vars), true)
		return err
	}
	name := def.Params[len(vars)]
	var kinds []native.Kind
	if name[0] == '%' {
		kinds = []native.Kind{native.Value, native.Value.List()}
	} else if spelling.IsUpper(name) {
		kinds = []native.Kind{native.Constant, native.Type, native.Predicate, native.Metadata}
	}
	for _, kind := range kinds {
		err := c.checkGuessing(def, append(slices.Clip(vars), &rule.Var{Name: name, Kind: kind, Slot: len(vars)}))
		if err == nil {
			return nil
		} else if first == nil {
			first = err
		}
	}
	return first
}

// blameOverrides also points at the overrides that a faulty expression of another
// file uses, unless the fault lies inside one: the file was right without them.
func (x *expansion) blameOverrides(e *Expression, err error) error {
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return err
	}
	blamed := []error{err}
	for _, def := range x.inlined {
		switch at := def.Body.At; {
		case def.Previous == nil || at.Source == e.At.Source:
		case at.Source.Name == fault.File:
			return err
		default:
			blamed = append(blamed, at.Errorf("this value of %s does not suit its use at %s:%d: %s", def.Name, fault.File, fault.Line, fault.Message))
		}
	}
	return errors.Join(blamed...)
}
