package native

// This file holds the types of the guard language. A Kind builds the closures
// whose Go type depends on it, which keeps evaluation free of boxing.

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/ir"
)

// MaxVariables bounds the names that are in scope at once in one rule.
const MaxVariables = 192

// ScratchSlot takes a result that is not needed.
const ScratchSlot = MaxVariables

// MaxArguments bounds the operands of all the actions of one rule.
const MaxArguments = 63

// ArgumentSlot returns the slot that holds operand i of a rule's actions until they run.
func ArgumentSlot(i int) int { return ScratchSlot + 1 + i }

// Slots holds a Context's variables of one kind.
type Slots[T any] [MaxVariables + 1 + MaxArguments]T

// A Kind is a type of the guard language.
type Kind interface {
	// String is the type's name in messages and in the reference.
	String() string
	GoType() reflect.Type
	// Elem is a list's element type, List the type of a list of this one; or nil.
	Elem() Kind
	List() Kind

	Load(slot int) Code
	// Argument is Load for where a Literal may stand.
	Argument(slot int) Code
	// Store's code reports whether the value is defined.
	Store(slot int, value Code) Eval[bool]
	// After gives value if first holds, and is undefined otherwise.
	After(first Eval[bool], value Code) Code
	Choose(condition Eval[bool], yes, no Code) Code
	// Equal returns nil if values of this kind cannot be compared.
	Equal(a, b Code) Eval[bool]
	Show(c *Context, value Code) string

	// The remaining methods work on lists of this kind.

	Len(list Code) Eval[int]
	Index(list, index Code) Code
	// Any puts each element in slot until test holds.
	Any(list Code, slot int, test Eval[bool]) Eval[bool]
	Count(list Code, slot int, test Eval[bool]) Eval[int]
	// Gather lists item for each time that loop calls its body and keep holds.
	Gather(loop func(body Eval[bool]) Eval[bool], keep Eval[bool], item Code) Code
	ListOf(items []Code) Code
}

// The kinds that the language itself knows.
var (
	Bool       = declare("bool", identical[bool])
	Int        = declare("int", identical[int])
	String     = declare("string", identical[string])
	Constant   = declare("constant", equalBy(ir.Int.Eq))
	Float      = declare("float", equalBy(func(a, b FloatConstant) bool { return ir.Same(a.Value, b.Value) }))
	Decimal    = declare[DecimalText]("decimal", nil)
	Value      = declare("value", equalBy(ir.Same))
	Type       = declare("type", identical[*ir.Type])
	Block      = declare("block", identical[*ir.Block])
	Predicate  = declare("predicate", identical[ir.Pred])
	Flag       = declare("flag", identical[ir.Flags])
	Metadata   = declare("metadata", identical[ir.Metadata])
	Attachment = declare("attachment", identical[ir.Attachment])
	SwitchCase = declare("case", identical[Case])
)

// A FloatConstant is a floating-point constant, or a splat of one.
type FloatConstant struct{ Value *ir.Value }

func (f FloatConstant) String() string { return f.Value.Ref() }

// A DecimalText is a number such as 0.1. It has no value until it is rounded to a type.
type DecimalText string

func (d DecimalText) String() string { return string(d) }

// A Case is one case of a switch.
type Case struct {
	Value *ir.Value
	Block *ir.Block
}

var (
	kindsLock sync.RWMutex
	kinds     = map[reflect.Type]Kind{}
	kindNamed = map[string]Kind{}
)

// KindOf returns the kind that has the given Go type, or nil.
func KindOf(goType reflect.Type) Kind {
	kindsLock.RLock()
	defer kindsLock.RUnlock()
	return kinds[goType]
}

// KindsOf is KindOf for several types.
func KindsOf(goTypes []reflect.Type) []Kind {
	found := make([]Kind, len(goTypes))
	for i, t := range goTypes {
		found[i] = KindOf(t)
	}
	return found
}

// KindNamed returns the kind whose String is name, or nil.
func KindNamed(name string) Kind {
	kindsLock.RLock()
	defer kindsLock.RUnlock()
	return kindNamed[name]
}

func declare[T any](name string, equal func(a, b argument[T]) Eval[bool]) Kind {
	kindsLock.Lock()
	defer kindsLock.Unlock()
	if known := kinds[reflect.TypeFor[T]()]; known != nil {
		return known
	}
	one := &kind[T]{name: name, index: len(kinds), offset: offsetOf[T](), equal: equal}
	many := &kind[[]T]{name: "list of " + name, index: len(kinds) + 1, offset: offsetOf[[]T](), elem: one}
	one.list = many
	kinds[one.GoType()], kinds[many.GoType()] = one, many
	kindNamed[one.name], kindNamed[many.name] = one, many
	return one
}

type kind[T any] struct {
	name       string
	index      int
	offset     uintptr // of its variables in a Context, or 0
	equal      func(a, b argument[T]) Eval[bool]
	elem, list Kind
}

func (k *kind[T]) String() string       { return k.name }
func (k *kind[T]) GoType() reflect.Type { return reflect.TypeFor[T]() }
func (k *kind[T]) Elem() Kind           { return k.elem }
func (k *kind[T]) List() Kind           { return k.list }

func (k *kind[T]) Load(slot int) Code {
	if place := k.place(slot); place != 0 {
		return func(c *Context) T { return *at[T](c, place) }
	}
	return func(c *Context) T { return k.storage(c).variables[slot] }
}

func (k *kind[T]) Argument(slot int) Code {
	if place := k.place(slot); place != 0 {
		return fixedVariable(place)
	}
	return k.Load(slot)
}

func (k *kind[T]) Store(slot int, value Code) Eval[bool] {
	eval := value.(Eval[T])
	if place := k.place(slot); place != 0 {
		return func(c *Context) bool {
			*at[T](c, place) = eval(c)
			return !c.Failed
		}
	}
	return func(c *Context) bool {
		v := eval(c)
		k.storage(c).variables[slot] = v
		return !c.Failed
	}
}

func (k *kind[T]) After(first Eval[bool], value Code) Code {
	eval := value.(Eval[T])
	return func(c *Context) (zero T) {
		if !first(c) || c.Failed {
			c.Failed = true
			return zero
		}
		return eval(c)
	}
}

func (k *kind[T]) Choose(condition Eval[bool], yes, no Code) Code {
	ifYes, ifNo := yes.(Eval[T]), no.(Eval[T])
	return func(c *Context) T {
		if condition(c) {
			return ifYes(c)
		}
		return ifNo(c)
	}
}

func (k *kind[T]) Equal(a, b Code) Eval[bool] {
	if k.equal == nil {
		return nil
	}
	return k.equal(argumentOf[T](a), argumentOf[T](b))
}

func (k *kind[T]) Show(c *Context, value Code) string {
	v := value.(Eval[T])(c)
	if c.Failed {
		return "undefined"
	}
	return show(reflect.ValueOf(v))
}

func show(v reflect.Value) string {
	const longest = 8
	switch x := v.Interface().(type) {
	case *ir.Value:
		return Ref{x}.String()
	case *ir.Block:
		return x.Ref()
	case string:
		return fmt.Sprintf("%q", x)
	case fmt.Stringer, bool, int:
		return fmt.Sprint(x)
	}
	if v.Kind() != reflect.Slice {
		return "a " + KindOf(v.Type()).String()
	}
	var items []string
	for i := range min(v.Len(), longest) {
		items = append(items, show(v.Index(i)))
	}
	if v.Len() > longest {
		items = append(items, "...")
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (k *kind[T]) Len(list Code) Eval[int] {
	if items, isComputed := list.(Eval[[]T]); isComputed {
		return func(c *Context) int { return len(items(c)) }
	}
	items := argumentOf[[]T](list)
	return func(c *Context) int { return len(items.get(c)) }
}

func (k *kind[T]) Index(list, index Code) Code {
	eval, place := argumentOf[[]T](list), argumentOf[int](index)
	return func(c *Context) (zero T) {
		items, i := eval.get(c), place.get(c)
		if i < 0 {
			i += len(items)
		}
		if i < 0 || i >= len(items) {
			c.Failed = true
			return zero
		}
		return items[i]
	}
}

func (k *kind[T]) Any(list Code, slot int, test Eval[bool]) Eval[bool] {
	eval, place := argumentOf[[]T](list), k.place(slot)
	return func(c *Context) bool {
		items, element := eval.get(c), at[T](c, place)
		if place == 0 {
			element = &k.storage(c).variables[slot]
		}
		for i := 0; i < len(items) && c.mayGoOn(); i++ {
			if *element = items[i]; test(c) {
				return true
			}
		}
		return false
	}
}

func (k *kind[T]) Count(list Code, slot int, test Eval[bool]) Eval[int] {
	eval, place := argumentOf[[]T](list), k.place(slot)
	return func(c *Context) (count int) {
		items, element := eval.get(c), at[T](c, place)
		if place == 0 {
			element = &k.storage(c).variables[slot]
		}
		for i := 0; i < len(items) && c.mayGoOn(); i++ {
			if *element = items[i]; test(c) {
				count++
			}
		}
		return count
	}
}

func (k *kind[T]) Gather(loop func(Eval[bool]) Eval[bool], keep Eval[bool], item Code) Code {
	eval := argumentOf[T](item)
	run := loop(func(c *Context) bool {
		if keep(c) {
			v, s := eval.get(c), k.storage(c)
			s.gathered = append(s.gathered, v)
		}
		return false
	})
	return func(c *Context) []T {
		s := k.storage(c)
		first := len(s.gathered)
		run(c)
		items := s.gathered[first:]
		s.gathered = s.gathered[:first]
		return append(s.list(c, len(items)), items...)
	}
}

func (k *kind[T]) ListOf(items []Code) Code {
	return func(c *Context) []T {
		list := k.storage(c).list(c, len(items))
		for _, item := range items {
			list = append(list, item.(Eval[T])(c))
		}
		return list
	}
}
