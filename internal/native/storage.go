package native

// This file is a Context's memory for each kind: its variables, and the lists of the current attempt.

import (
	"reflect"
	"unsafe"

	"github.com/rewrite/rewrite/ir"
)

type storage[T any] struct {
	// free is what is left of room, which is used afresh by each attempt.
	attempt    uint64
	free, room []T
	// gathered is a stack of the elements that the running filters and maps have so far.
	gathered  []T
	variables *Slots[T]
}

// StartAttempt lets new lists take the memory of the earlier ones.
func (c *Context) StartAttempt() { c.attempt++ }

// KeepLists makes the lists so far last beyond their attempt, for code that may hold on to them.
func (c *Context) KeepLists() { c.kept = c.attempt + 1 }

// NewValues returns an empty list with room for n values, which lasts until the attempt ends.
func (c *Context) NewValues(n int) []*ir.Value { return valueKind.storage(c).list(c, n) }

var valueKind = Value.(*kind[*ir.Value])

func (s *storage[T]) list(c *Context, n int) []T {
	const roomSize = 256
	if n > roomSize/4 {
		return make([]T, 0, n)
	}
	if s.attempt != c.attempt && s.attempt >= c.kept {
		s.free = s.room
	}
	if s.attempt != c.attempt && s.attempt < c.kept || n > len(s.free) {
		s.room = make([]T, roomSize)
		s.free = s.room
	}
	list := s.free[:0:n]
	s.attempt, s.free = c.attempt, s.free[n:]
	return list
}

func (k *kind[T]) storage(c *Context) *storage[T] {
	if k.index >= len(c.storages) || c.storages[k.index] == nil {
		k.addStorage(c)
	}
	return (*storage[T])(c.storages[k.index])
}

func (k *kind[T]) addStorage(c *Context) {
	for len(c.storages) <= k.index {
		c.storages = append(c.storages, nil)
	}
	s := new(storage[T])
	if k.offset == 0 {
		s.variables = new(Slots[T])
	} else {
		s.variables = at[Slots[T]](c, k.offset)
	}
	c.storages[k.index] = unsafe.Pointer(s)
}

// Variables returns the context's variables of kind k, whose Go type is T.
func Variables[T any](c *Context, k Kind) *Slots[T] { return k.(*kind[T]).storage(c).variables }

func at[T any](c *Context, offset uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(c), offset))
}

// place returns where a Context has one of the kind's variables, or 0 if that is not fixed.
func (k *kind[T]) place(slot int) uintptr {
	if k.offset == 0 {
		return 0
	}
	return k.offset + uintptr(slot)*unsafe.Sizeof(*new(T))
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
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Bool:
		return unsafe.Offsetof(c.bools)
	case reflect.String:
		return unsafe.Offsetof(c.strings)
	case reflect.Pointer:
		return unsafe.Offsetof(c.pointers)
	case reflect.Slice:
		return unsafe.Offsetof(c.slices)
	}
	return 0
}
