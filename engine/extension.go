package engine

import (
	"fmt"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/engine/internal/builtin"
	released "github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// An Extension is a guard function or an action of your own, for [Config] or cli.Main.
//
// Its parameters and its result may be bool, int, string, [ir.Int] (a constant),
// *[ir.Value], *[ir.Type], *[ir.Block], [ir.Pred], [ir.Flags], [ir.Metadata], or a
// slice of one of these. It is called from several goroutines, each with its own
// function. If it has a shipped entry's name, your rules see yours and the shipped
// rules still see theirs.
type Extension = released.Extension

func tableWith(extensions []Extension) (*native.Table, error) {
	if len(extensions) == 0 {
		return builtin.Table(), nil
	}
	entries := make([]*native.Entry, len(extensions))
	for i, x := range extensions {
		if entries[i] = released.EntryOf(x); entries[i] == nil {
			return nil, fmt.Errorf("extension %d is empty; make one with engine.Func1, engine.Action1 or their like", i+1)
		}
	}
	return builtin.Table().With(entries)
}

// A Context is an extension's view of the rewrite in progress. It is valid only during the call.
type Context struct{ inner *native.Context }

// Root returns the instruction that the rule is being tried on.
func (c Context) Root() *ir.Value { return c.inner.Root }

// Function returns the function that is being rewritten.
func (c Context) Function() *ir.Function { return c.inner.Func }

// Target returns the facts about the machine that the function is for.
func (c Context) Target() *targets.Machine { return c.inner.Target }

// Analyses returns the function's cache of analyses. Its Dom gives dominance, and the
// packages below [analyses] take it to give loops, aliasing, known bits and more.
func (c Context) Analyses() *analyses.Cache { return &c.inner.Cache }

// Builder returns a builder that adds instructions where the replacement goes. It is for actions only.
func (c Context) Builder() ir.Builder { return c.inner.Build }

// Undefined makes the rule not match, whatever the guard function returns. Returning a nil pointer does the same.
func (c Context) Undefined() { c.inner.Undefined() }

// Because tells `rewrite explain` why a guard function gave its answer.
func (c Context) Because(reason string) { c.inner.Because("%s", reason) }

// Func1 declares a guard function. form is how a rule writes it, such as
// "is_hot(v)", and doc is one line for `rewrite doc`. It must not change the IR.
func Func1[A, R any](form, doc string, f func(Context, A) R) Extension {
	return released.NewExtension(native.Func1(form, doc, func(c *native.Context, a A) (result R) {
		audited(c, form, false, func() { result = f(Context{c}, a) })
		return result
	}))
}

// Func2 is [Func1] for two parameters.
func Func2[A, B, R any](form, doc string, f func(Context, A, B) R) Extension {
	return released.NewExtension(native.Func2(form, doc, func(c *native.Context, a A, b B) (result R) {
		audited(c, form, false, func() { result = f(Context{c}, a, b) })
		return result
	}))
}

// Func3 is [Func1] for three parameters.
func Func3[A, B, C, R any](form, doc string, f func(Context, A, B, C) R) Extension {
	return released.NewExtension(native.Func3(form, doc, func(c *native.Context, a A, b B, third C) (result R) {
		audited(c, form, false, func() { result = f(Context{c}, a, b, third) })
		return result
	}))
}

// Action1 declares an action. form is its name and then its operands in upper
// case, with commas or lower-case words between them: "tag VALUE as NAME". It
// changes the function through package ir and must leave it valid.
func Action1[A any](form, doc string, f func(Context, A)) Extension {
	return released.NewExtension(native.Action1(form, doc, func(c *native.Context, a A) { audited(c, form, true, func() { f(Context{c}, a) }) }))
}

// Action2 is [Action1] for two operands.
func Action2[A, B any](form, doc string, f func(Context, A, B)) Extension {
	return released.NewExtension(native.Action2(form, doc, func(c *native.Context, a A, b B) { audited(c, form, true, func() { f(Context{c}, a, b) }) }))
}
