package native

// This file is the comparisons, which guards make too often to pay for a call of a Go function.

import (
	"reflect"
	"slices"
)

func identical[T comparable](a, b argument[T]) Eval[bool] {
	if left, literal := a.eval, b.literal; left != nil && b.isLiteral {
		return func(c *Context) bool { return left(c) == literal && !c.Failed }
	}
	return func(c *Context) bool { return a.get(c) == b.get(c) && !c.Failed }
}

func equalBy[T any](same func(a, b T) bool) func(a, b argument[T]) Eval[bool] {
	return func(a, b argument[T]) Eval[bool] {
		return func(c *Context) bool {
			x, y := a.get(c), b.get(c)
			return !c.Failed && same(x, y)
		}
	}
}

// Among returns the code that says whether a string is one of some words.
func Among(text Code, words []string) Eval[bool] {
	item := argumentOf[string](text)
	return func(c *Context) bool { return slices.Contains(words, item.get(c)) && !c.Failed }
}

// Order declares a comparison of two ints by what it gives if the first is less, equal and greater.
func Order(form, doc string, less, equal, greater bool) *Entry {
	return newEntry[bool](form, doc, func(args []Code) Code {
		a, b := argumentOf[int](args[0]), argumentOf[int](args[1])
		return func(c *Context) bool {
			x, y := a.get(c), b.get(c)
			holds := equal
			if x < y {
				holds = less
			}
			if x > y {
				holds = greater
			}
			return holds && !c.Failed
		}
	}, reflect.TypeFor[int](), reflect.TypeFor[int]())
}
