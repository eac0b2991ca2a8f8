// Package native is how Go reaches rules: the table of guard functions, record
// types and actions that the type checker, the reference manual and the prover
// all read.
//
// Parameters and results are bool, int, string, ir.Int (a constant), *ir.Value,
// *ir.Type, *ir.Block, ir.Pred, ir.Flags, ir.Metadata, ir.Attachment, a type
// declared with Record, or a slice of one of these. A list that a function
// returns must stay unchanged until the rule's attempt ends.
package native

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"
)

// Role says how an Entry is written in a rule.
type Role uint8

// The roles.
const (
	FunctionRole Role = iota // name(a, b), or an operator
	GlobalRole               // name
	MemberRole               // a.name or a.name(b)
	ActionRole               // a line of a replacement
	RecordRole               // a type
)

// An Entry declares one guard function, field, action or record type. Several
// entries may share a name if their parameters differ.
type Entry struct {
	Role Role
	Name string
	// Form is how it is written, with its parameters named: "ult(a, b)",
	// "run.align", "move VALUE to BLOCK".
	Form string
	// Doc is one line of documentation.
	Doc string
	// Topic is the heading that the reference lists it under.
	Topic string
	// Implied are traits that the first argument has whenever the function is defined, and neither false nor empty,
	// and Otherwise those that it has whenever the function is false.
	Implied, Otherwise Trait
	// Params and Result are Go types; an action's Result may be nil.
	Params []reflect.Type
	Result reflect.Type
	// Precondition takes an action's operands and says if it can be carried out.
	Precondition *Entry
	// LastType takes an action's operands but the last, and gives the type of a literal in that place.
	LastType *Entry

	bind          func(args []Code) Code
	bindStore     func(args []Code, place uintptr) Eval[bool]
	meaning       string
	deriveMeaning func() string
}

// A Trait is a fact about a value that dispatch finds once for all rules.
type Trait uint32

// The traits that a guard function can imply.
const (
	Unused Trait = 1 << iota
	Used
	Removable // if it is also unused
	Vector
	Pointer
	IsConstant
	HasResult
	Ordinary       // no terminator, alloca or store
	Indexed        // a GEP with an index that is no constant
	Foldable       // its first operand is a constant, or some operand is poison
	UsedElsewhere  // by more than the root, of which it is an operand
	ConstantOffset // no GEP with an index that is no constant
	// These are of a predicate, and hold with the operands in either order.
	Equality
	NoEquality
	Signed
	Unsigned
	EndOfTraits
)

// ExtensionTopic is the Topic of every entry that is not shipped.
const ExtensionTopic = "Extensions"

// IsExtension tells an embedding program's entry from the shipped one whose name it may have.
func (e *Entry) IsExtension() bool { return e.Topic == ExtensionTopic }

// Code is a compiled expression: an Eval[T] for the Go type T of its Kind.
type Code any

// Eval computes a T.
type Eval[T any] = func(*Context) T

// Bind returns the code that applies the entry to args.
func (e *Entry) Bind(args []Code) Code { return e.bind(args) }

// BindStore is Bind and then the kind's Store.
func (e *Entry) BindStore(args []Code, k Kind, slot int) Eval[bool] {
	if place, isFixed := k.Argument(slot).(fixedVariable); isFixed && e.bindStore != nil {
		return e.bindStore(args, uintptr(place))
	}
	return k.Store(slot, e.bind(args))
}

// Means sets the entry's meaning for the prover.
func (e *Entry) Means(meaning string) *Entry {
	e.meaning = meaning
	return e
}

// MeansLater is Means for a text that takes time to make, which a run that proves nothing should not spend.
func (e *Entry) MeansLater(derive func() string) *Entry {
	e.deriveMeaning = sync.OnceValue(derive)
	return e
}

// Meaning defines the entry for the prover, in the prover's notation. With none, a rule that uses it is not covered.
func (e *Entry) Meaning() string {
	if e.deriveMeaning != nil {
		return e.deriveMeaning()
	}
	return e.meaning
}

// Implies spares a rule that asks the function of its root any attempt at an instruction without the trait.
func (e *Entry) Implies(trait Trait) *Entry {
	e.Implied = trait
	return e
}

// ImpliesUnless is Implies for a rule that asks for the function to be false.
func (e *Entry) ImpliesUnless(trait Trait) *Entry {
	e.Otherwise = trait
	return e
}

// Requires makes a rule not match unless check, a function of the action's own
// operands, holds. An action cannot fail once it has begun. The check is skipped
// when an operand is a value that the replacement has yet to create.
func (e *Entry) Requires(check *Entry) *Entry {
	e.Precondition = check
	return e
}

// TypesLast says how a literal, as the action's last operand, finds its type.
// Without it, a literal has the type of the action's first value.
func (e *Entry) TypesLast(lastType *Entry) *Entry {
	e.LastType = lastType
	return e
}

// Topic files entries under one heading of the reference.
func Topic(heading string, entries ...*Entry) []*Entry {
	for _, e := range entries {
		e.Topic = heading
	}
	return entries
}

// Record declares that rules may hold a T, and lists of it, under the given
// type name. If T has a String method, explanations use it.
func Record[T comparable](name, doc string) *Entry {
	declare(name, identical[T])
	return &Entry{Role: RecordRole, Name: name, Form: name, Doc: doc, Result: reflect.TypeFor[T]()}
}

// newEntry reads the role and the name from the form.
func newEntry[R any](form, doc string, bind func([]Code) Code, params ...reflect.Type) *Entry {
	e := &Entry{Form: form, Doc: doc, Params: params, Result: reflect.TypeFor[R](), bind: bind}
	name, _, called := strings.Cut(form, "(")
	if _, member, ok := strings.Cut(name, "."); ok {
		e.Role, name = MemberRole, member
	} else if !called {
		e.Role = GlobalRole
	}
	e.Name = name
	return e
}

func isPointer[R any]() bool { return reflect.TypeFor[R]().Kind() == reflect.Pointer }

// present makes a nil result undefined, if R is a pointer type.
func present[R any](c *Context, pointer bool, result R) R {
	if pointer && *(*unsafe.Pointer)(unsafe.Pointer(&result)) == nil {
		c.Failed = true
	}
	return result
}
