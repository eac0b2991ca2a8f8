package rule

// This file is what decoding needs to know of Go types. A run decodes some ten thousand objects, so
// reflection is asked only once about each type, and objects are cut from larger allocations.

import (
	"reflect"
	"unsafe"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A layout says how to decode one Go type, and has memory for more values of it.
type layout struct {
	kind   layoutKind
	goType reflect.Type
	size   uintptr
	elem   *layout // of a pointer, a slice, an array or a Lazy; nil until it is needed
	fields []field
	all    *layouts

	chunk      reflect.Value // a slice that can be set
	free       unsafe.Pointer
	left, made int
}

type layoutKind uint8

const (
	numberLayout layoutKind = iota
	boolLayout
	stringLayout
	kindLayout
	intLayout
	structLayout
	arrayLayout
	sliceLayout
	symbolLayout
	lazyLayout
	pointerLayout
)

type field struct {
	offset  uintptr
	*layout // nil until it is needed
}

// layouts has the layout of each type that has occurred.
type layouts struct {
	byType map[reflect.Type]*layout
	// filled has those that have memory.
	filled []*layout
}

func (all *layouts) of(t reflect.Type) *layout {
	if known := all.byType[t]; known != nil {
		return known
	}
	l := &layout{goType: t, size: t.Size(), all: all}
	all.byType[t] = l
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		l.kind = boolLayout
	case kind == reflect.String:
		l.kind = stringLayout
	case kind == reflect.Interface:
		l.kind = kindLayout
	case t == intType:
		l.kind = intLayout
	case kind == reflect.Struct:
		l.kind, l.fields = structLayout, make([]field, t.NumField())
	case kind == reflect.Array:
		l.kind, l.elem = arrayLayout, all.of(t.Elem())
	case kind == reflect.Slice:
		l.kind, l.elem = sliceLayout, all.of(t.Elem())
	case t == reflect.TypeFor[*ir.Type](), t == reflect.TypeFor[*ir.Intrinsic](), t == reflect.TypeFor[*native.Entry]():
		l.kind = symbolLayout
	case t.Implements(reflect.TypeFor[lazy]()):
		l.kind, l.elem = lazyLayout, all.of(t.Elem())
		l.elem.elem = all.of(reflect.Zero(t).Interface().(lazy).valueType())
	case kind == reflect.Pointer:
		l.kind, l.elem = pointerLayout, all.of(t.Elem())
	}
	return l
}

// allocate returns n values in a row, which are zero.
func (l *layout) allocate(n int) unsafe.Pointer {
	if n >= l.left { // One is spare, so that free never points past the chunk.
		l.refill(n)
	}
	p := l.free
	l.free, l.left, l.made = unsafe.Add(p, uintptr(n)*l.size), l.left-n, l.made+n
	return p
}

func (l *layout) refill(n int) {
	// Chunks come in two sizes, since each further size would take pages of its own.
	const small, large = 2000, 8000
	bytes := small
	if l.made*int(l.size) > large {
		bytes = large
	}
	l.left = max(n+1, bytes/int(l.size))
	if !l.chunk.IsValid() {
		l.chunk, l.all.filled = reflect.New(reflect.SliceOf(l.goType)).Elem(), append(l.all.filled, l)
	}
	l.chunk.SetZero()
	l.chunk.Grow(l.left)
	l.free, l.left = l.chunk.UnsafePointer(), l.chunk.Cap()
}

// takeBack frees all that was allocated.
func (l *layout) takeBack() {
	if l.made == 0 {
		return
	}
	if used := l.chunk.Cap() - l.left; used < l.made {
		l.refill(l.made) // Next time one chunk is enough.
	} else {
		l.chunk.SetLen(used)
		l.chunk.Clear()
		l.free, l.left = l.chunk.UnsafePointer(), l.left+used
	}
	l.made = 0
}

func (l *layout) layOutField(i int) {
	f := l.goType.Field(i)
	l.fields[i] = field{f.Offset, l.all.of(f.Type)}
}
