package native

// This file spares the commonest arguments, variables and literals, a call of their own.

import "unsafe"

// A Literal is Code that only Bind and a Kind's Equal and methods on lists take, in place of an Eval[T] that gives Value.
type Literal[T any] struct{ Value T }

// A fixedVariable is likewise for the variable at this offset in a Context.
type fixedVariable uintptr

type argument[T any] struct {
	eval      Eval[T]
	offset    uintptr
	isLiteral bool
	literal   T
}

func argumentOf[T any](code Code) argument[T] {
	switch code := code.(type) {
	case fixedVariable:
		return argument[T]{offset: uintptr(code)}
	case Literal[T]:
		return argument[T]{isLiteral: true, literal: code.Value}
	}
	return argument[T]{eval: code.(Eval[T])}
}

// get is just small enough to be inlined.
func (a *argument[T]) get(c *Context) T {
	if a.eval != nil {
		return a.eval(c)
	}
	if a.isLiteral {
		return a.literal
	}
	return *(*T)(unsafe.Add(unsafe.Pointer(c), a.offset))
}
