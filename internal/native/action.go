package native

// This file declares actions: the lines of a replacement that Go carries out.

import (
	"reflect"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// Maker turns a function that builds a value into an action that gives one:
// Maker(Func2("reinterpret VALUE to TYPE", ...)). The result must have the type
// given as its last type operand or, with none, that of its first value.
func Maker(e *Entry) *Entry {
	e.Role = ActionRole
	e.Name, _, _ = strings.Cut(e.Form, " ")
	return e
}

// GivesValue reports whether the action came from Maker.
func (e *Entry) GivesValue() bool { return e.Result == reflect.TypeFor[*ir.Value]() }

func action(e *Entry) *Entry {
	e.Result = nil
	return Maker(e)
}

// Action1 declares an action. Its form is its name and then its operands, in
// upper case, with commas or lower-case words between: "move VALUE to BLOCK".
// It changes the function through package ir, which the engine observes.
func Action1[A any](form, doc string, f func(*Context, A)) *Entry {
	return action(Func1(form, doc, func(c *Context, v0 A) bool {
		f(c, v0)
		return true
	}))
}

// Action2 is Action1 for 2 operands.
func Action2[A, B any](form, doc string, f func(*Context, A, B)) *Entry {
	return action(Func2(form, doc, func(c *Context, v0 A, v1 B) bool {
		f(c, v0, v1)
		return true
	}))
}

// Action3 is Action1 for 3 operands.
func Action3[A, B, C any](form, doc string, f func(*Context, A, B, C)) *Entry {
	return action(Func3(form, doc, func(c *Context, v0 A, v1 B, v2 C) bool {
		f(c, v0, v1, v2)
		return true
	}))
}
