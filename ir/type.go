// Types. They are interned, so two types are the same exactly when their pointers are equal.

package ir

import (
	"slices"
	"strconv"
	"sync/atomic"
)

// A Kind is the family of a Type.
type Kind uint8

// The kinds of type.
const (
	VoidKind Kind = iota
	IntKind
	FloatKind
	PointerKind
	VectorKind
	ArrayKind
	StructKind
	FuncKind
	LabelKind
	MetadataKind
	TokenKind
	TargetKind // target("name", ...), x86_amx, x86_mmx and byte types such as b8: contents unknown
)

// A Type is an LLVM type. It must not be changed.
type Type struct {
	Kind      Kind
	Scalable  bool    // vector: <vscale x Len x Elem>
	Packed    bool    // struct: <{ ... }>
	Opaque    bool    // named struct without a body
	Variadic  bool    // function
	Bits      int     // integer or floating-point width
	AddrSpace int     // pointer
	Len       int64   // vector or array
	Elem      *Type   // element of a vector or array; result of a function
	Fields    []*Type // fields of a struct; parameters of a function
	Name      string  // named struct, as spelled after the %; keyword of a floating-point type

	id       uint64 // identifies the type in interning keys
	depth    int    // of a named struct: levels of nesting
	unsized  bool
	byteBits int           // of a byte type; Bits is 0, so that nothing takes it for a number
	params   []*Type       // of target("name", ...)
	unknown  *unknownError // of a named type whose definition has unknown syntax, or a part that has
	text     string        // printed form; empty when too long to be worth keeping
	layout   atomic.Pointer[structLayout]

	zero, undef, poison atomic.Pointer[Value]
	smallInts           atomic.Pointer[smallInts]
}

// The types that have a keyword, and the usual integers.
var (
	Void         = keywordType(VoidKind, "void", 0)
	LabelType    = keywordType(LabelKind, "label", 0)
	MetadataType = keywordType(MetadataKind, "metadata", 0)
	TokenType    = keywordType(TokenKind, "token", 0)
	Ptr          = keywordType(PointerKind, "ptr", 0)
	Half         = keywordType(FloatKind, "half", 16)
	BFloat       = keywordType(FloatKind, "bfloat", 16)
	Float        = keywordType(FloatKind, "float", 32)
	Double       = keywordType(FloatKind, "double", 64)
	X86FP80      = keywordType(FloatKind, "x86_fp80", 80)
	FP128        = keywordType(FloatKind, "fp128", 128)
	PPCFP128     = keywordType(FloatKind, "ppc_fp128", 128)

	I1   = narrowInts[1]
	I8   = narrowInts[8]
	I16  = narrowInts[16]
	I32  = narrowInts[32]
	I64  = narrowInts[64]
	I128 = narrowInts[128]

	x86AMX = keywordType(TargetKind, "x86_amx", 8192)
	x86MMX = keywordType(TargetKind, "x86_mmx", 64)
)

var narrowInts = func() (types [129]*Type) {
	for n := 1; n < len(types); n++ {
		types[n] = keywordType(IntKind, "i"+strconv.Itoa(n), n)
	}
	return types
}()

func keywordType(kind Kind, keyword string, bits int) *Type {
	t := &Type{Kind: kind, Bits: bits, text: keyword, id: lastTypeID.Add(1)}
	t.unsized = bits == 0 && kind != PointerKind
	if kind == FloatKind {
		t.Name = keyword
	}
	return t
}

// keepText stores t's printed form, unless that is long: nested types would each hold a copy.
func (t *Type) keepText() {
	const longestKept = 256
	isLong := func(part *Type) bool { return part != nil && part.text == "" }
	if t.text == "" && !isLong(t.Elem) && !slices.ContainsFunc(t.Fields, isLong) {
		if text := t.appendTo(nil); len(text) <= longestKept {
			t.text = string(text)
		}
	}
}

// IntType returns the type iN, for N from 1 to MaxIntBits.
func IntType(bits int) *Type {
	if bits < len(narrowInts) {
		return narrowInts[bits]
	}
	return intern(typeKey{kind: IntKind, size: int64(bits)}, func(t *Type) { t.Bits = bits })
}

// byteType returns LLVM 23's type bN, which holds memory as it is, with poison and the parts of
// pointers kept bit by bit. An integer would lose those, so it is as opaque as a target's type.
func byteType(bits int) *Type {
	return intern(typeKey{kind: TargetKind, size: int64(bits)}, func(t *Type) { t.byteBits, t.text = bits, "b"+strconv.Itoa(bits) })
}

// hasBytes reports whether t is a byte type or a vector of one.
func (t *Type) hasBytes() bool { return t.Scalar().byteBits != 0 }

// withoutBytes returns t with an integer in place of a byte type, which lies in memory alike.
func (t *Type) withoutBytes() *Type {
	if !t.hasBytes() {
		return t
	}
	return t.WithScalar(IntType(t.Scalar().byteBits))
}

// PointerType returns the type ptr addrspace(addrSpace).
func PointerType(addrSpace int) *Type {
	if addrSpace == 0 {
		return Ptr
	}
	return intern(typeKey{kind: PointerKind, size: int64(addrSpace)}, func(t *Type) { t.AddrSpace = addrSpace })
}

// VectorType returns <n x elem> or <vscale x n x elem>.
func VectorType(n int64, elem *Type, scalable bool) *Type {
	return intern(typeKey{kind: VectorKind, size: n, elem: elem.id, flag: scalable},
		func(t *Type) { t.Elem, t.Len, t.Scalable = elem, n, scalable })
}

// ArrayType returns [n x elem].
func ArrayType(n int64, elem *Type) *Type {
	return intern(typeKey{kind: ArrayKind, size: n, elem: elem.id}, func(t *Type) { t.Elem, t.Len = elem, n })
}

// StructType returns the literal struct { fields } or <{ fields }>.
func StructType(fields []*Type, packed bool) *Type {
	return intern(typeKey{kind: StructKind, flag: packed, detail: fieldsKey(fields)},
		func(t *Type) { t.Fields, t.Packed = slices.Clone(fields), packed })
}

// FuncType returns the type result (params) or result (params, ...).
func FuncType(result *Type, params []*Type, variadic bool) *Type {
	return intern(typeKey{kind: FuncKind, flag: variadic, elem: result.id, detail: fieldsKey(params)},
		func(t *Type) { t.Elem, t.Fields, t.Variadic = result, slices.Clone(params), variadic })
}

// IsInt reports whether t is a scalar integer type.
func (t *Type) IsInt() bool { return t.Kind == IntKind }

// IsFloat reports whether t is a scalar floating-point type.
func (t *Type) IsFloat() bool { return t.Kind == FloatKind }

// IsPointer reports whether t is a scalar pointer type.
func (t *Type) IsPointer() bool { return t.Kind == PointerKind }

// IsVector reports whether t is a fixed or scalable vector type.
func (t *Type) IsVector() bool { return t.Kind == VectorKind }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind == ArrayKind || t.Kind == StructKind }

// Scalar returns the element type of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// WithScalar returns the type that has t's shape and the given scalar type.
func (t *Type) WithScalar(scalar *Type) *Type {
	switch {
	case t.Kind != VectorKind:
		return scalar
	case t.Elem == scalar:
		return t
	}
	return VectorType(t.Len, scalar, t.Scalable)
}

// Member returns the type of element i of a struct, array or vector, or nil if there is none.
func (t *Type) Member(i int64) *Type {
	switch {
	case i < 0:
	case t.Kind == StructKind && i < int64(len(t.Fields)):
		return t.Fields[i]
	case (t.Kind == ArrayKind || t.Kind == VectorKind) && i < t.Len:
		return t.Elem
	}
	return nil
}

// String returns the type as LLVM spells it.
func (t *Type) String() string {
	if t.text != "" {
		return t.text
	}
	return string(t.appendTo(nil))
}

func (t *Type) appendTo(b []byte) []byte {
	if t.text != "" {
		return append(b, t.text...)
	}
	switch t.Kind {
	case IntKind:
		return strconv.AppendInt(append(b, 'i'), int64(t.Bits), 10)
	case PointerKind:
		return append(strconv.AppendInt(append(b, "ptr addrspace("...), int64(t.AddrSpace), 10), ')')
	case VectorKind:
		b = append(b, '<')
		if t.Scalable {
			b = append(b, "vscale x "...)
		}
		return append(t.appendElements(b), '>')
	case ArrayKind:
		return append(t.appendElements(append(b, '[')), ']')
	case FuncKind:
		b = appendTypes(append(t.Elem.appendTo(b), " ("...), t.Fields)
		if t.Variadic {
			b = append(appendComma(b, len(t.Fields)), "..."...)
		}
		return append(b, ')')
	}
	return t.appendBraced(b, func(b []byte) []byte { return appendTypes(b, t.Fields) })
}

func (t *Type) appendElements(b []byte) []byte {
	return t.Elem.appendTo(append(strconv.AppendInt(b, t.Len, 10), " x "...))
}

// appendBraced writes the brackets of struct t around its fields or their values.
func (t *Type) appendBraced(b []byte, inside func([]byte) []byte) []byte {
	if t.Packed {
		b = append(b, '<')
	}
	b = append(b, '{')
	if len(t.Fields) > 0 {
		b = append(inside(append(b, ' ')), ' ')
	}
	b = append(b, '}')
	if t.Packed {
		b = append(b, '>')
	}
	return b
}

func appendTypes(b []byte, types []*Type) []byte {
	for i, t := range types {
		b = t.appendTo(appendComma(b, i))
	}
	return b
}

// appendComma separates item i of a list from the one before it.
func appendComma(b []byte, i int) []byte {
	if i > 0 {
		return append(b, ", "...)
	}
	return b
}
