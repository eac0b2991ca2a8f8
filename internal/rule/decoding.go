package rule

// This file reads back what Encode stored.

import (
	"encoding/binary"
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

// Decode reads what Encode wrote, with a table that has the same entries. Strings are slices of data.
func Decode[T any](data string, table *native.Table) T {
	d := &decoder{data: data, table: table, layouts: layouts{byType: map[reflect.Type]*layout{}}, lent: layouts{byType: map[reflect.Type]*layout{}}}
	d.at = int(binary.LittleEndian.Uint32([]byte(data[len(data)-4:])))
	d.symbols = make([]symbol, d.number())
	for i := range d.symbols {
		d.symbols[i].name = d.text()
	}
	return (&Lazy[T]{postponed: postponed{offset: int32(d.number()), outer: &scope{decoder: d}, layout: d.layouts.of(reflect.TypeFor[T]())}}).Get()
}

// A decoder serves all the parts of one encoding, one part at a time.
type decoder struct {
	lock    sync.Mutex
	table   *native.Table
	symbols []symbol
	data    string
	// lent has the memory of borrowed values, and layouts that of all others.
	layouts, lent layouts

	// These are of the part being decoded.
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

func (d *decoder) decode(p *postponed, to unsafe.Pointer) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.read(p, p.layout, to)
}

// lend decodes a part into memory that it takes back once use has returned.
func (d *decoder) lend(p *postponed, use func(value unsafe.Pointer)) {
	d.lock.Lock()
	defer d.lock.Unlock()
	l := d.lent.of(p.layout.goType)
	value := l.allocate(1)
	d.read(p, l, value)
	use(value)
	for _, l := range d.lent.filled {
		l.takeBack()
	}
}

func (d *decoder) read(p *postponed, l *layout, to unsafe.Pointer) {
	d.at, d.part, d.scope, d.objects = int(p.offset), p, nil, d.objects[:0]
	if d.value(l, to); d.scope != nil {
		d.scope.objects = append([]unsafe.Pointer(nil), d.objects...)
	}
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
	if n >= longText {
		return d.data[d.number():][:n]
	}
	d.at += n
	return d.data[d.at-n : d.at]
}

// fields reads a struct. Most fields are numbers or pointers, which are spared a call.
func (d *decoder) fields(l *layout, p unsafe.Pointer) {
	for mask := d.number(); mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros(uint(mask))
		f := &l.fields[i]
		if f.layout == nil {
			l.layOutField(i)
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
		*(*postponed)(*p) = postponed{offset: int32(d.number()), outer: d.scope, inherited: int32(inherited + len(d.objects)), layout: l.elem.elem}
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
