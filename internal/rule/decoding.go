package rule

// This file reads back what Encode stored. A run decodes some ten thousand objects, so reflection
// is asked only once for the layout of each type, and objects are cut from larger allocations.

import (
	"math/big"
	"math/bits"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A Lazy is a value that is decoded when it is first needed. It may point to whatever was stored before it.
type Lazy[T any] struct {
	postponed
	value   T
	compute func() T
}

type postponed struct {
	once sync.Once
	// The value's bytes, if it was stored, may refer to so many objects of the outer scopes.
	inherited int32
	data      string
	outer     *scope
	layout    *layout
}

// Ready wraps a value that is at hand.
func Ready[T any](value T) *Lazy[T] { return &Lazy[T]{value: value} }

// Later wraps a value that is computed when it is first needed.
func Later[T any](compute func() T) *Lazy[T] { return &Lazy[T]{compute: compute} }

// Get returns the value.
func (l *Lazy[T]) Get() T {
	l.once.Do(func() {
		if l.outer != nil {
			l.decode(unsafe.Pointer(&l.value))
		} else if l.compute != nil {
			l.value = l.compute()
		}
	})
	return l.value
}

type lazy interface{ content() reflect.Value }

func (l *Lazy[T]) content() reflect.Value { return reflect.ValueOf(new(l.Get())).Elem() }

// Decode reads what Encode wrote, with a table that has the same entries. Strings are slices of data.
func Decode[T any](data string, table *native.Table) T {
	d := &decoder{data: data, table: table, layouts: map[reflect.Type]*layout{}}
	d.symbols = make([]symbol, d.number())
	for i := range d.symbols {
		d.symbols[i].name = d.text()
	}
	return (&Lazy[T]{postponed: postponed{data: data[d.at:], outer: &scope{decoder: d}, layout: d.layoutOf(reflect.TypeFor[T]())}}).Get()
}

// A decoder serves all the parts of one encoding, one part at a time.
type decoder struct {
	lock    sync.Mutex
	table   *native.Table
	symbols []symbol
	layouts map[reflect.Type]*layout

	// These are of the part being decoded.
	data    string
	at      int
	part    *postponed
	scope   *scope // made when a Lazy inside needs it
	objects []unsafe.Pointer
}

type symbol struct {
	name    string
	pointer unsafe.Pointer
}

// A scope holds the objects of one part, to which the parts inside it may refer.
type scope struct {
	*decoder
	outer     *scope
	inherited int // the objects numbered below this belong to the outer scopes
	objects   []unsafe.Pointer
}

func (p *postponed) decode(to unsafe.Pointer) {
	d := p.outer.decoder
	d.lock.Lock()
	defer d.lock.Unlock()
	d.data, d.at, d.part, d.scope, d.objects = p.data, 0, p, nil, d.objects[:0]
	if d.value(p.layout, to); d.scope != nil {
		d.scope.objects = append([]unsafe.Pointer(nil), d.objects...)
	}
}

// A layout says how to decode one Go type, and has memory for more values of it.
type layout struct {
	kind   layoutKind
	goType reflect.Type
	size   uintptr
	elem   *layout // of a pointer, a slice, an array or a Lazy; nil until it is needed
	fields []field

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

func (d *decoder) layoutOf(t reflect.Type) *layout {
	if known := d.layouts[t]; known != nil {
		return known
	}
	l := &layout{goType: t, size: t.Size()}
	d.layouts[t] = l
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
		l.kind, l.elem = arrayLayout, d.layoutOf(t.Elem())
	case kind == reflect.Slice:
		l.kind, l.elem = sliceLayout, d.layoutOf(t.Elem())
	case t == reflect.TypeFor[*ir.Type](), t == reflect.TypeFor[*ir.Intrinsic](), t == reflect.TypeFor[*native.Entry]():
		l.kind = symbolLayout
	case t.Implements(reflect.TypeFor[lazy]()):
		l.kind, l.elem = lazyLayout, d.layoutOf(t.Elem())
		l.elem.elem = d.layoutOf(t.Elem().Field(1).Type)
	case kind == reflect.Pointer:
		l.kind, l.elem = pointerLayout, d.layoutOf(t.Elem())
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
	const largestChunk = 16 << 10
	l.left = n + 1 + min(l.made/2, largestChunk/int(l.size))
	l.free = reflect.MakeSlice(reflect.SliceOf(l.goType), l.left, l.left).UnsafePointer()
}

func (d *decoder) number() int { return int(d.word()) }

func (d *decoder) word() uint64 {
	b := d.data[d.at]
	if d.at++; b < 0x80 {
		return uint64(b)
	}
	n := uint64(b & 0x7f)
	for shift := 7; ; shift += 7 {
		b := d.data[d.at]
		d.at++
		if n |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			return n
		}
	}
}

func (d *decoder) text() string {
	n := d.number()
	d.at += n
	return d.data[d.at-n : d.at]
}

// fields reads a struct. Most fields are numbers or pointers, which are spared a call.
func (d *decoder) fields(l *layout, p unsafe.Pointer) {
	for mask := d.number(); mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros(uint(mask))
		f := &l.fields[i]
		if f.layout == nil {
			d.layOutField(l, i)
		}
		switch place := unsafe.Add(p, f.offset); f.kind {
		case numberLayout:
			storeNumber(place, f.size, d.word())
		case pointerLayout, lazyLayout:
			d.pointer(f.layout, (*unsafe.Pointer)(place))
		default:
			d.value(f.layout, place)
		}
	}
}

func (d *decoder) layOutField(l *layout, i int) {
	f := l.goType.Field(i)
	l.fields[i] = field{f.Offset, d.layoutOf(f.Type)}
}

func (d *decoder) value(l *layout, p unsafe.Pointer) {
	switch l.kind {
	case numberLayout:
		storeNumber(p, l.size, d.word())
	case boolLayout:
		*(*bool)(p) = true
	case stringLayout:
		*(*string)(p) = d.text()
	case kindLayout:
		*(*native.Kind)(p) = *(*native.Kind)(d.symbol())
	case intLayout:
		*(*ir.Int)(p) = d.integer()
	case structLayout:
		d.fields(l, p)
	case arrayLayout, sliceLayout:
		n := d.number()
		if l.kind == sliceLayout && n > 0 {
			items := l.elem.allocate(n)
			*(*[]byte)(p), p = unsafe.Slice((*byte)(items), n), items // All slices have one header.
		}
		for i := range uintptr(n) {
			d.value(l.elem, unsafe.Add(p, i*l.elem.size))
		}
	case symbolLayout:
		*(*unsafe.Pointer)(p) = d.symbol()
	default:
		d.pointer(l, (*unsafe.Pointer)(p))
	}
}

func (d *decoder) integer() ir.Int {
	return ir.IntFromBig(d.number(), new(big.Int).SetBytes([]byte(d.text())))
}

func storeNumber(p unsafe.Pointer, size uintptr, n uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(n)
	case 2:
		*(*uint16)(p) = uint16(n)
	case 4:
		*(*uint32)(p) = uint32(n)
	default:
		*(*uint64)(p) = n
	}
}

func (d *decoder) pointer(l *layout, p *unsafe.Pointer) {
	inherited := int(d.part.inherited)
	switch tag := d.number(); {
	case tag == nilTag:
	case tag >= firstReference+inherited:
		*p = d.objects[tag-firstReference-inherited]
	case tag >= firstReference:
		owner := d.part.outer
		for tag-firstReference < owner.inherited {
			owner = owner.outer
		}
		*p = owner.objects[tag-firstReference-owner.inherited]
	case l.kind == lazyLayout:
		if d.scope == nil {
			d.scope = &scope{decoder: d, outer: d.part.outer, inherited: inherited}
		}
		*p = l.elem.allocate(1)
		*(*postponed)(*p) = postponed{data: d.text(), outer: d.scope, inherited: int32(inherited + len(d.objects)), layout: l.elem.elem}
	default:
		*p = l.elem.allocate(1)
		d.objects = append(d.objects, *p)
		if l.elem.kind == structLayout {
			d.fields(l.elem, *p)
		} else {
			d.value(l.elem, *p)
		}
	}
}

func (d *decoder) symbol() unsafe.Pointer {
	tag := d.number()
	if tag == nilTag {
		return nil
	}
	s := &d.symbols[tag-objectTag]
	if s.pointer != nil {
		return s.pointer
	}
	switch class, name, _ := strings.Cut(s.name, " "); class {
	case "kind":
		s.pointer = unsafe.Pointer(new(native.KindNamed(name)))
	case "type":
		t, _ := ir.ParseType(name) // Encode printed it.
		s.pointer = unsafe.Pointer(t)
	case "intrinsic":
		s.pointer = unsafe.Pointer(ir.LookupIntrinsic(name))
	default:
		place, name, _ := strings.Cut(name, " ")
		i, _ := strconv.Atoi(place) // Encode printed it.
		if entries := d.table.Entries(); i >= len(entries) || entries[i].Name != name {
			panic("the guard functions have changed since the shipped rules were compiled: run go generate ./engine")
		}
		s.pointer = unsafe.Pointer(d.table.Entries()[i])
	}
	return s.pointer
}
