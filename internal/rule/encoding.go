package rule

import (
	"encoding/binary"
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file stores the compiled form as bytes.
//
// It walks exported fields by reflection, so the form can grow without any change here.
// encoding/gob does not serve: it neither keeps shared pointers shared nor leaves a
// part for later, and start-up can afford to decode only what a run uses.

// A pointer is stored as one of these tags, or as firstReference plus the number of an earlier one.
const (
	nilTag = iota
	objectTag
	firstReference
)

// Encode returns the bytes from which Decode makes a copy of value.
func Encode[T any](value T, table *native.Table) []byte {
	e := encoder{table: table, numbers: map[unsafe.Pointer]int{}, symbols: map[string]int{}}
	e.value(reflect.ValueOf(&value).Elem())
	var head encoder
	head.number(len(e.symbols))
	for _, name := range slices.SortedFunc(maps.Keys(e.symbols), func(a, b string) int { return e.symbols[a] - e.symbols[b] }) {
		head.text(name)
	}
	return append(head.data, e.data...)
}

type encoder struct {
	data    []byte
	table   *native.Table
	numbers map[unsafe.Pointer]int
	// symbols numbers what is stored by name: kinds, types, intrinsics and entries of the table.
	symbols map[string]int
}

func (e *encoder) symbol(class, name string) {
	name = class + " " + name
	if _, known := e.symbols[name]; !known {
		e.symbols[name] = len(e.symbols)
	}
	e.number(objectTag + e.symbols[name])
}

func (e *encoder) number(n int)  { e.data = binary.AppendUvarint(e.data, uint64(n)) }
func (e *encoder) text(s string) { e.number(len(s)); e.data = append(e.data, s...) }

func (e *encoder) value(v reflect.Value) {
	switch {
	case v.CanInt():
		e.number(int(v.Int()))
	case v.CanUint():
		e.data = binary.AppendUvarint(e.data, v.Uint())
	case v.Kind() == reflect.Bool: // Only a field that is true is stored at all.
	case v.Kind() == reflect.String:
		e.text(v.String())
	case v.Kind() == reflect.Interface:
		e.symbol("kind", v.Interface().(native.Kind).String())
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
		e.symbol("type", p.String())
	case *ir.Intrinsic:
		e.symbol("intrinsic", p.Name)
	case *native.Entry:
		e.symbol("entry", strconv.Itoa(slices.Index(e.table.Entries(), p))+" "+p.Name)
	case lazy:
		inner := encoder{table: e.table, numbers: maps.Clone(e.numbers), symbols: e.symbols}
		inner.value(p.content())
		e.number(objectTag)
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
