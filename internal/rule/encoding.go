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

// longText is the length from which a string is stored apart, so that to pass over it reads none of its pages.
const longText = 48

// Encode returns the bytes from which Decode makes a copy of value.
func Encode[T any](value T, table *native.Table) []byte {
	e := encoder{encoding: &encoding{table: table, offsets: map[string]int{}, symbols: map[string]int{}}, numbers: map[unsafe.Pointer]int{}}
	root := Ready(value).store(&e)
	e.number(len(e.symbols))
	for _, name := range slices.SortedFunc(maps.Keys(e.symbols), func(a, b string) int { return e.symbols[a] - e.symbols[b] }) {
		e.text(name)
	}
	e.number(root)
	head := e.place(string(e.data))
	return binary.LittleEndian.AppendUint32(e.whole, uint32(head))
}

// An encoding is parts and long strings, each once, which refer to one another by their offsets.
type encoding struct {
	whole   []byte
	offsets map[string]int
	table   *native.Table
	// symbols numbers what is stored by name: kinds, types, intrinsics and entries of the table.
	symbols map[string]int
}

func (e *encoding) place(bytes string) (offset int) {
	if _, known := e.offsets[bytes]; !known {
		e.offsets[bytes], e.whole = len(e.whole), append(e.whole, bytes...)
	}
	return e.offsets[bytes]
}

// An encoder writes one part.
type encoder struct {
	*encoding
	data    []byte
	numbers map[unsafe.Pointer]int
}

func (e *encoder) part(v reflect.Value) (offset int) {
	inner := encoder{encoding: e.encoding, numbers: maps.Clone(e.numbers)}
	inner.value(v)
	return e.place(string(inner.data))
}

func (e *encoder) symbol(class, name string) {
	name = class + " " + name
	if _, known := e.symbols[name]; !known {
		e.symbols[name] = len(e.symbols)
	}
	e.number(objectTag + e.symbols[name])
}

func (e *encoder) number(n int) { e.data = binary.AppendUvarint(e.data, uint64(n)) }

func (e *encoder) text(s string) {
	if e.number(len(s)); len(s) >= longText && e.encoding != nil {
		e.number(e.place(s))
	} else {
		e.data = append(e.data, s...)
	}
}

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
		e.number(objectTag)
		e.number(p.store(e))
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
