package rule

// This file is the parts of the compiled form that are decoded, or computed, only if a run needs them.

import (
	"encoding/binary"
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Lazy is a value that is decoded when it is first needed. It may point to whatever was stored before it.
type Lazy[T any] struct {
	postponed
	value   T
	compute func() T
}

type postponed struct {
	once sync.Once
	// The value's bytes, if it was stored, start at offset. They may refer to so many objects of the outer scopes.
	offset, inherited int32
	outer             *scope
	layout            *layout
}

// Ready wraps a value that is at hand.
func Ready[T any](value T) *Lazy[T] { return &Lazy[T]{value: value} }

// Later wraps a value that is computed when it is first needed.
func Later[T any](compute func() T) *Lazy[T] { return &Lazy[T]{compute: compute} }

// Get returns the value.
func (l *Lazy[T]) Get() T {
	l.once.Do(func() {
		if l.outer != nil {
			l.outer.decode(&l.postponed, unsafe.Pointer(&l.value))
		} else if l.compute != nil {
			l.value = l.compute()
		}
	})
	return l.value
}

// Borrow calls use with the value, in memory that serves again afterwards. So use must keep no pointer into it.
func (l *Lazy[T]) Borrow(use func(T)) {
	if l.outer == nil {
		use(l.Get())
		return
	}
	l.outer.lend(&l.postponed, func(value unsafe.Pointer) { use(*(*T)(value)) })
}

// A LazyList is a list of lazy values, of which those that are never asked for cost nothing.
type LazyList[T any] struct {
	postponed // Its offset is that of the length, which those of the items follow.
	items     []atomic.Pointer[Lazy[T]]
}

// Append adds an item to a list that is being made, and returns its place.
func (l *LazyList[T]) Append(item *Lazy[T]) int {
	l.items = append(l.items, atomic.Pointer[Lazy[T]]{})
	l.items[len(l.items)-1].Store(item)
	return len(l.items) - 1
}

// Len returns the number of items.
func (l *LazyList[T]) Len() int {
	l.once.Do(func() {
		if l.outer != nil {
			l.items = make([]atomic.Pointer[Lazy[T]], l.word(0))
		}
	})
	return len(l.items)
}

// At returns item i.
func (l *LazyList[T]) At(i int) T {
	if l.Len(); l.items[i].Load() == nil {
		l.items[i].CompareAndSwap(nil, &Lazy[T]{postponed: postponed{offset: l.word(1 + i), inherited: l.inherited, outer: l.outer, layout: l.layout}})
	}
	return l.items[i].Load().Get()
}

func (p *postponed) word(i int) int32 {
	return int32(binary.LittleEndian.Uint32([]byte(p.outer.data[int(p.offset)+4*i:][:4])))
}

// lazy is what Encode and Decode need of both types.
type lazy interface {
	valueType() reflect.Type
	// store adds the contents to the encoding, and returns their offset.
	store(e *encoder) int
}

func (*Lazy[T]) valueType() reflect.Type     { return reflect.TypeFor[T]() }
func (*LazyList[T]) valueType() reflect.Type { return reflect.TypeFor[T]() }

func (l *Lazy[T]) store(e *encoder) int { return e.part(reflect.ValueOf(new(l.Get())).Elem()) }

func (l *LazyList[T]) store(e *encoder) int {
	words := binary.LittleEndian.AppendUint32(nil, uint32(l.Len()))
	for i := range l.Len() {
		words = binary.LittleEndian.AppendUint32(words, uint32(Ready(l.At(i)).store(e)))
	}
	return e.place(string(words))
}
