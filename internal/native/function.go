package native

// This file turns typed Go functions into entries, one constructor for each
// arity, so that a call from a rule boxes nothing.

import (
	"reflect"
	"unsafe"
)

// Func0 declares a function with no parameters, "name()", or a global, "name".
func Func0[R any](form, doc string, f func(*Context) R) *Entry {
	return newEntry[R](form, doc, func([]Code) Code {
		pointer := isPointer[R]()
		return func(c *Context) R { return present(c, pointer, f(c)) }
	})
}

// Field declares a record's field, "run.align", that needs no Context.
func Field[A, R any](form, doc string, f func(A) R) *Entry {
	return newEntry[R](form, doc, func(args []Code) Code {
		pointer := isPointer[R]()
		if place, isVariable := args[0].(fixedVariable); isVariable {
			return func(c *Context) (result R) {
				if !c.Failed {
					return present(c, pointer, f(*(*A)(unsafe.Add(unsafe.Pointer(c), place))))
				}
				return result
			}
		}
		arg0 := argumentOf[A](args[0])
		return func(c *Context) (result R) {
			if v0 := arg0.get(c); !c.Failed {
				return present(c, pointer, f(v0))
			}
			return result
		}
	}, reflect.TypeFor[A]())
}

// Func1 declares a guard function, "name(a)", or a record's field, "a.name".
// It is not called when an argument is undefined, and must not change the IR.
func Func1[A, R any](form, doc string, f func(*Context, A) R) *Entry {
	e := newEntry[R](form, doc, func(args []Code) Code {
		arg0 := argumentOf[A](args[0])
		pointer := isPointer[R]()
		return func(c *Context) (result R) {
			if v0 := arg0.get(c); !c.Failed {
				return present(c, pointer, f(c, v0))
			}
			return result
		}
	}, reflect.TypeFor[A]())
	e.bindStore = func(args []Code, place uintptr) Eval[bool] {
		arg0, pointer := argumentOf[A](args[0]), isPointer[R]()
		return func(c *Context) bool {
			if v0 := arg0.get(c); !c.Failed {
				*at[R](c, place) = present(c, pointer, f(c, v0))
			}
			return !c.Failed
		}
	}
	return e
}

// Func2 declares a guard function, "name(a, b)", or a method, "a.name(b)".
func Func2[A, B, R any](form, doc string, f func(*Context, A, B) R) *Entry {
	e := newEntry[R](form, doc, func(args []Code) Code {
		arg0, arg1 := argumentOf[A](args[0]), argumentOf[B](args[1])
		pointer := isPointer[R]()
		return func(c *Context) (result R) {
			if v0, v1 := arg0.get(c), arg1.get(c); !c.Failed {
				return present(c, pointer, f(c, v0, v1))
			}
			return result
		}
	}, reflect.TypeFor[A](), reflect.TypeFor[B]())
	e.bindStore = func(args []Code, place uintptr) Eval[bool] {
		arg0, arg1, pointer := argumentOf[A](args[0]), argumentOf[B](args[1]), isPointer[R]()
		return func(c *Context) bool {
			if v0, v1 := arg0.get(c), arg1.get(c); !c.Failed {
				*at[R](c, place) = present(c, pointer, f(c, v0, v1))
			}
			return !c.Failed
		}
	}
	return e
}

// Func3 is Func2 for 3 parameters.
func Func3[A, B, C, R any](form, doc string, f func(*Context, A, B, C) R) *Entry {
	return newEntry[R](form, doc, func(args []Code) Code {
		arg0, arg1, arg2 := argumentOf[A](args[0]), argumentOf[B](args[1]), argumentOf[C](args[2])
		pointer := isPointer[R]()
		return func(c *Context) (result R) {
			if v0, v1, v2 := arg0.get(c), arg1.get(c), arg2.get(c); !c.Failed {
				return present(c, pointer, f(c, v0, v1, v2))
			}
			return result
		}
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C]())
}

// Func4 is Func2 for 4 parameters.
func Func4[A, B, C, D, R any](form, doc string, f func(*Context, A, B, C, D) R) *Entry {
	return newEntry[R](form, doc, func(args []Code) Code {
		arg0, arg1, arg2, arg3 := argumentOf[A](args[0]), argumentOf[B](args[1]), argumentOf[C](args[2]), argumentOf[D](args[3])
		pointer := isPointer[R]()
		return func(c *Context) (result R) {
			if v0, v1, v2, v3 := arg0.get(c), arg1.get(c), arg2.get(c), arg3.get(c); !c.Failed {
				return present(c, pointer, f(c, v0, v1, v2, v3))
			}
			return result
		}
	}, reflect.TypeFor[A](), reflect.TypeFor[B](), reflect.TypeFor[C](), reflect.TypeFor[D]())
}
