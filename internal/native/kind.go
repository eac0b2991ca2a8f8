package native

// This file holds the types of the guard language. A Kind builds the closures
// whose Go type depends on it, which keeps evaluation free of boxing.

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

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
	Index(list Code, index Eval[int]) Code
	// Any puts each element in slot until test holds.
	Any(list Code, slot int, test Eval[bool]) Eval[bool]
	Count(list Code, slot int, test Eval[bool]) Eval[int]
	// Gather lists item for each time that loop calls its body and keep holds.
	Gather(loop func(body Eval[bool]) Eval[bool], keep Eval[bool], item Code) Code
	ListOf(items []Code) Code
}

// The kinds that the language itself knows.
var (
	Bool       = declare("bool", equal[bool])
	Int        = declare("int", equal[int])
	String     = declare("string", equal[string])
	Constant   = declare("constant", ir.Int.Eq)
	Float      = declare("float", func(a, b FloatConstant) bool { return ir.Same(a.Value, b.Value) })
	Decimal    = declare[DecimalText]("decimal", nil)
	Value      = declare("value", ir.Same)
	Type       = declare("type", equal[*ir.Type])
	Block      = declare("block", equal[*ir.Block])
	Predicate  = declare("predicate", equal[ir.Pred])
	Flag       = declare("flag", equal[ir.Flags])
	Metadata   = declare("metadata", equal[ir.Metadata])
	Attachment = declare("attachment", equal[ir.Attachment])
	SwitchCase = declare("case", equal[Case])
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

func equal[T comparable](a, b T) bool { return a == b }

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

func declare[T any](name string, same func(a, b T) bool) Kind {
	kindsLock.Lock()
	defer kindsLock.Unlock()
	if known := kinds[reflect.TypeFor[T]()]; known != nil {
		return known
	}
	one := &kind[T]{name: name, index: len(kinds), offset: offsetOf[T](), same: same}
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
	same       func(a, b T) bool
	elem, list Kind
}

// Variables returns the context's variables of kind k, whose Go type is T.
func Variables[T any](c *Context, k Kind) *Slots[T] { return k.(*kind[T]).variables(c) }

func (k *kind[T]) variables(c *Context) *Slots[T] {
	if k.offset != 0 {
		return (*Slots[T])(unsafe.Add(unsafe.Pointer(c), k.offset))
	}
	return k.otherVariables(c)
}

func (k *kind[T]) otherVariables(c *Context) *Slots[T] {
	for len(c.variables) <= k.index {
		c.variables = append(c.variables, nil)
	}
	if c.variables[k.index] == nil {
		c.variables[k.index] = unsafe.Pointer(new(Slots[T]))
	}
	return (*Slots[T])(c.variables[k.index])
}

// offsetOf returns where a Context has its variables of type T, or 0 if they have no fixed place.
func offsetOf[T any]() uintptr {
	var c *Context
	switch any((*T)(nil)).(type) {
	case **ir.Value:
		return unsafe.Offsetof(c.Values)
	case *ir.Int:
		return unsafe.Offsetof(c.Constants)
	case **ir.Type:
		return unsafe.Offsetof(c.Types)
	case **ir.Block:
		return unsafe.Offsetof(c.Blocks)
	case *int:
		return unsafe.Offsetof(c.Ints)
	case *ir.Pred:
		return unsafe.Offsetof(c.Predicates)
	case *[]*ir.Value:
		return unsafe.Offsetof(c.Lists)
	}
	return 0
}

func (k *kind[T]) String() string       { return k.name }
func (k *kind[T]) GoType() reflect.Type { return reflect.TypeFor[T]() }
func (k *kind[T]) Elem() Kind           { return k.elem }
func (k *kind[T]) List() Kind           { return k.list }

func (k *kind[T]) Load(slot int) Code { return func(c *Context) T { return k.variables(c)[slot] } }

func (k *kind[T]) Argument(slot int) Code {
	if k.offset == 0 {
		return k.Load(slot)
	}
	return fixedVariable(k.offset + uintptr(slot)*reflect.TypeFor[T]().Size())
}

func (k *kind[T]) Store(slot int, value Code) Eval[bool] {
	eval := value.(Eval[T])
	return func(c *Context) bool {
		v := eval(c)
		k.variables(c)[slot] = v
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
	if k.same == nil {
		return nil
	}
	left, right := argumentOf[T](a), argumentOf[T](b)
	return func(c *Context) bool {
		x, y := left.get(c), right.get(c)
		return !c.Failed && k.same(x, y)
	}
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
	items := argumentOf[[]T](list)
	return func(c *Context) int { return len(items.get(c)) }
}

func (k *kind[T]) Index(list Code, index Eval[int]) Code {
	eval := list.(Eval[[]T])
	return func(c *Context) (zero T) {
		items, i := eval(c), index(c)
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
	eval := list.(Eval[[]T])
	return func(c *Context) bool {
		items, element := eval(c), &k.variables(c)[slot]
		for i := 0; i < len(items) && c.mayGoOn(); i++ {
			if *element = items[i]; test(c) {
				return true
			}
		}
		return false
	}
}

func (k *kind[T]) Count(list Code, slot int, test Eval[bool]) Eval[int] {
	eval := list.(Eval[[]T])
	return func(c *Context) (count int) {
		items, element := eval(c), &k.variables(c)[slot]
		for i := 0; i < len(items) && c.mayGoOn(); i++ {
			if *element = items[i]; test(c) {
				count++
			}
		}
		return count
	}
}

func (k *kind[T]) Gather(loop func(Eval[bool]) Eval[bool], keep Eval[bool], item Code) Code {
	eval := item.(Eval[T])
	run := loop(func(c *Context) bool {
		if keep(c) {
			v := eval(c)
			items := c.gathering[len(c.gathering)-1].(*[]T)
			*items = append(*items, v)
		}
		return false
	})
	return func(c *Context) []T {
		var items []T
		c.gathering = append(c.gathering, &items)
		run(c)
		c.gathering = c.gathering[:len(c.gathering)-1]
		return items
	}
}

func (k *kind[T]) ListOf(items []Code) Code {
	return func(c *Context) []T {
		list := make([]T, len(items))
		for i, item := range items {
			list[i] = item.(Eval[T])(c)
		}
		return list
	}
}
