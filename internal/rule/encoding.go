package rule

import (
	"encoding/binary"
	"maps"
	"math/big"
	"math/bits"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file stores the compiled form as bytes, and reads it back.
//
// It walks exported fields by reflection, so the form can grow without any change here.
// encoding/gob does not serve: it neither keeps shared pointers shared nor leaves a
// part for later, and start-up can afford to decode only what a run uses.

// A Lazy is a value that is decoded when it is first needed. It may point to whatever was stored before it.
type Lazy[T any] struct {
	once sync.Once
	// The value's bytes, if it was stored, may refer to so many objects of the outer decoders.
	inherited int32
	data      string
	outer     *decoder
	value     T
}

// Ready wraps a value that is at hand.
func Ready[T any](value T) *Lazy[T] { return &Lazy[T]{value: value} }

// Get returns the value.
func (l *Lazy[T]) Get() T {
	l.once.Do(func() {
		if l.outer != nil {
			(&decoder{data: l.data, table: l.outer.table, outer: l.outer, inherited: int(l.inherited)}).value(l.content())
		}
	})
	return l.value
}

type lazy interface {
	content() reflect.Value
	postpone(*decoder)
}

func (l *Lazy[T]) content() reflect.Value { return reflect.ValueOf(&l.value).Elem() }

func (l *Lazy[T]) postpone(d *decoder) {
	l.data, l.outer, l.inherited = d.text(), d, int32(d.inherited+len(d.objects))
}

// A pointer is stored as one of these tags, or as firstReference plus the number of an earlier one.
const (
	nilTag = iota
	objectTag
	lazyTag
	typeTag
	intrinsicTag
	entryTag
	firstReference
)

// Encode returns the bytes from which Decode makes a copy of value.
func Encode[T any](value T, table *native.Table) []byte {
	e := encoder{table: table, numbers: map[unsafe.Pointer]int{}}
	e.value(reflect.ValueOf(&value).Elem())
	return e.data
}

// Decode reads what Encode wrote, with a table that has the same entries. Strings are slices of data.
func Decode[T any](data string, table *native.Table) T {
	return (&Lazy[T]{data: data, outer: &decoder{table: table}}).Get()
}

type encoder struct {
	data    []byte
	table   *native.Table
	numbers map[unsafe.Pointer]int
}

func (e *encoder) number(n int)  { e.data = binary.AppendUvarint(e.data, uint64(n)) }
func (e *encoder) text(s string) { e.number(len(s)); e.data = append(e.data, s...) }

func (e *encoder) value(v reflect.Value) {
	switch {
	case v.CanInt():
		e.number(int(v.Int()))
	case v.CanUint():
		e.number(int(v.Uint()))
	case v.Kind() == reflect.Bool: // Only a field that is true is stored at all.
	case v.Kind() == reflect.String:
		e.text(v.String())
	case v.Kind() == reflect.Interface:
		e.text(v.Interface().(native.Kind).String())
	case v.Kind() == reflect.Pointer:
		e.pointer(v)
	case v.Type() == intType:
		e.number(v.Interface().(ir.Int).Width())
		e.text(string(v.Interface().(ir.Int).Big().Bytes()))
	case v.Kind() == reflect.Struct:
		e.fields(v)
	default:
		e.number(v.Len())
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	}
}

var intType = reflect.TypeFor[ir.Int]()

// fields stores a mask of the exported fields that are not zero, and then those.
func (e *encoder) fields(v reflect.Value) {
	mask := 0
	for i := range v.NumField() {
		if v.Type().Field(i).IsExported() && !v.Field(i).IsZero() {
			mask |= 1 << i
		}
	}
	for e.number(mask); mask != 0; mask &= mask - 1 {
		e.value(v.Field(bits.TrailingZeros(uint(mask))))
	}
}

func (e *encoder) pointer(v reflect.Value) {
	if v.IsNil() {
		e.number(nilTag)
		return
	}
	switch p := v.Interface().(type) {
	case *ir.Type:
		e.number(typeTag)
		e.text(p.String())
	case *ir.Intrinsic:
		e.number(intrinsicTag)
		e.text(p.Name)
	case *native.Entry:
		e.number(entryTag)
		e.number(int(p.Role))
		e.text(p.Name)
		e.number(slices.Index(e.table.Lookup(p.Role, p.Name), p))
	case lazy:
		inner := encoder{table: e.table, numbers: maps.Clone(e.numbers)}
		inner.value(p.content())
		e.number(lazyTag)
		e.text(string(inner.data))
	default:
		if number, seen := e.numbers[v.UnsafePointer()]; seen {
			e.number(firstReference + number)
			return
		}
		e.numbers[v.UnsafePointer()] = len(e.numbers)
		e.number(objectTag)
		e.value(v.Elem())
	}
}

type decoder struct {
	data  string
	table *native.Table
	// The objects numbered below inherited belong to the outer decoders.
	outer     *decoder
	inherited int
	objects   []unsafe.Pointer
}

func (d *decoder) number() (n int) {
	for shift := 0; ; shift += 7 {
		b := d.data[0]
		if d.data, n = d.data[1:], n|int(b&0x7f)<<shift; b < 0x80 {
			return n
		}
	}
}

func (d *decoder) text() (s string) {
	n := d.number()
	s, d.data = d.data[:n], d.data[n:]
	return s
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		d.pointer(v)
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanUint():
		v.SetUint(uint64(d.number()))
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(d.text())
	case kind == reflect.Interface:
		*(*native.Kind)(unsafe.Pointer(v.UnsafeAddr())) = native.KindNamed(d.text())
	case kind == reflect.Struct && v.Type() == intType:
		v.Set(reflect.ValueOf(ir.IntFromBig(d.number(), new(big.Int).SetBytes([]byte(d.text())))))
	case kind == reflect.Struct:
		for mask := d.number(); mask != 0; mask &= mask - 1 {
			d.value(v.Field(bits.TrailingZeros(uint(mask))))
		}
	default:
		n := d.number()
		if kind == reflect.Slice {
			v.Grow(n)
			v.SetLen(n)
		}
		for i := range n {
			d.value(v.Index(i))
		}
	}
}

// parsedTypes spares the IR parser the few types that rules name again and again.
var parsedTypes sync.Map

func (d *decoder) pointer(v reflect.Value) {
	p := (*unsafe.Pointer)(unsafe.Pointer(v.UnsafeAddr()))
	switch tag := d.number(); tag {
	case nilTag:
	case typeTag:
		text := d.text()
		t, known := parsedTypes.Load(text)
		if !known {
			t, _ = ir.ParseType(text) // Encode printed it.
			parsedTypes.Store(text, t)
		}
		*p = unsafe.Pointer(t.(*ir.Type))
	case intrinsicTag:
		*p = unsafe.Pointer(ir.LookupIntrinsic(d.text()))
	case entryTag:
		*p = unsafe.Pointer(d.table.Lookup(native.Role(d.number()), d.text())[d.number()])
	case lazyTag:
		*p = reflect.New(v.Type().Elem()).UnsafePointer()
		v.Interface().(lazy).postpone(d)
	case objectTag:
		*p = reflect.New(v.Type().Elem()).UnsafePointer()
		d.objects = append(d.objects, *p)
		d.value(v.Elem())
	default:
		number, owner := tag-firstReference, d
		for number < owner.inherited {
			owner = owner.outer
		}
		*p = owner.objects[number-owner.inherited]
	}
}
