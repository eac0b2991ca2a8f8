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
	s := &store{data: data, table: table}
	d := s.newDecoder()
	d.at = int(binary.LittleEndian.Uint32([]byte(data[len(data)-4:])))
	s.symbols = make([]string, d.number())
	for i := range s.symbols {
		s.symbols[i] = d.text()
	}
	whole := &Lazy[T]{postponed: postponed{offset: int32(d.number()), outer: &scope{store: s}, layout: d.layouts.of(reflect.TypeFor[T]())}}
	s.idle.Put(d)
	return whole.Get()
}

// A store is one encoding.
type store struct {
	data    string
	table   *native.Table
	symbols []string
	// Workers need most of their rules at the start of a run, and would queue for a single decoder.
	idle sync.Pool
}

// A decoder reads one part of a store at a time.
type decoder struct {
	*store
	data string // the store's
	// lent has the memory of borrowed values, and layouts that of all others.
	layouts, lent layouts
	resolved      []unsafe.Pointer // by symbol

	// These are of the part being decoded.
	at      int
	part    *postponed
	scope   *scope // made when a Lazy inside needs it
	objects []unsafe.Pointer
}

func (s *store) newDecoder() *decoder {
	return &decoder{store: s, data: s.data, layouts: layouts{byType: map[reflect.Type]*layout{}}, lent: layouts{byType: map[reflect.Type]*layout{}}}
}

func (s *store) takeDecoder() *decoder {
	if d, ok := s.idle.Get().(*decoder); ok {
		return d
	}
	return s.newDecoder()
}

// A scope holds the objects of one part, to which the parts inside it may refer.
type scope struct {
	*store
	outer     *scope
	inherited int // the objects numbered below this belong to the outer scopes
	objects   []unsafe.Pointer
}

func (s *store) decode(p *postponed, to unsafe.Pointer) {
	d := s.takeDecoder()
	d.read(p, d.layouts.of(p.layout.goType), to)
	s.idle.Put(d)
}

// lend decodes a part into memory that it takes back once use has returned.
func (s *store) lend(p *postponed, use func(value unsafe.Pointer)) {
	d := s.takeDecoder()
	l := d.lent.of(p.layout.goType)
	value := l.allocate(1)
	d.read(p, l, value)
	use(value)
	for _, l := range d.lent.filled {
		l.takeBack()
	}
	s.idle.Put(d)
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
			d.scope = &scope{store: d.store, outer: d.part.outer, inherited: inherited}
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
	if d.resolved == nil {
		d.resolved = make([]unsafe.Pointer, len(d.symbols))
	}
	known := &d.resolved[tag-objectTag]
	if *known == nil {
		*known = d.resolve(d.symbols[tag-objectTag])
	}
	return *known
}

func (s *store) resolve(symbol string) unsafe.Pointer {
	class, name, _ := strings.Cut(symbol, " ")
	switch class {
	case "kind":
		return unsafe.Pointer(new(native.KindNamed(name)))
	case "type":
		t, _ := ir.ParseType(name) // Encode printed it.
		return unsafe.Pointer(t)
	case "intrinsic":
		return unsafe.Pointer(ir.LookupIntrinsic(name))
	}
	place, name, _ := strings.Cut(name, " ")
	i, _ := strconv.Atoi(place) // Encode printed it.
	if entries := s.table.Entries(); i >= len(entries) || entries[i].Name != name {
		panic("the guard functions have changed since the shipped rules were compiled: run go generate ./engine")
	}
	return unsafe.Pointer(s.table.Entries()[i])
}
