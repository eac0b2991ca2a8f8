package core

// This file holds the guard functions on types and their sizes.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// ofType declares a function of a type, and its twin on a value's type.
func ofType[R any](name, doc, meaning string, f func(*native.Context, *ir.Type) R) []*native.Entry {
	onValue := func(c *native.Context, v *ir.Value) R { return f(c, v.Type) }
	return twins(meaning, native.Func1(name+"(T)", doc, f), native.Func1(name+"(v)", ofValue, onValue))
}

const ofValue = "The same, of a value's type."

func twins(meaning string, onType, onValue *native.Entry) []*native.Entry {
	return []*native.Entry{onType.Means(strings.ReplaceAll(meaning, "_)", "T)")), onValue.Means(strings.ReplaceAll(meaning, "_)", "v)"))}
}

func typeTest(name, doc, meaning string, f func(*ir.Type) bool) []*native.Entry {
	return twins(meaning, native.Field(name+"(T)", doc, f), native.Field(name+"(v)", ofValue, func(v *ir.Value) bool { return f(v.Type) }))
}

func size(name, doc, meaning string, measure func(*ir.Layout, *ir.Type) int64) []*native.Entry {
	return ofType(name, doc, meaning, func(c *native.Context, t *ir.Type) int {
		if !c.Layout.HasFixedSize(t) {
			c.Undefined()
			return 0
		}
		return int(measure(c.Layout, t))
	})
}

func typeEntries() []*native.Entry {
	entries := []*native.Entry{
		native.Field("type_of(v)", "The value's type.", func(v *ir.Value) *ir.Type { return v.Type }).Means("(type v)"),
		native.Func1("int_type(n)", "The integer type of n bits.", intType).Means("(int_type n)"),
		native.Func2("with_width(T, n)", "The integer type of n bits or, if T is a vector, a vector of as many of them.", withWidth).Means("(with_width T n)"),
		native.Func0("is_big_endian()", "The module's data layout is big-endian.", func(c *native.Context) bool { return c.Layout.BigEndian }).Means("(big_endian)"),
		native.Func1("is_native_width(n)", "The data layout lists n bits as a native integer width.",
			func(c *native.Context, n int) bool { return c.Layout.IsNativeWidth(n) }).Means(free),
	}
	isVector := typeTest("is_vector", "It is a fixed or a scalable vector.", "(is_vector _)", (*ir.Type).IsVector)
	isVector[1].Implies(native.Vector)
	isPointer := typeTest("is_pointer", "It is a scalar pointer type.", "(is_pointer _)", (*ir.Type).IsPointer)
	isPointer[1].Implies(native.Pointer)
	return slices.Concat(
		entries,
		ofType("width", "The bits of an integer, a pointer or a floating-point type, or of one lane of a vector.", "(width _)", width),
		size("bits", "The bits of the whole type: 3 for i3, 128 for <4 x i32>.", "(bits _)", (*ir.Layout).Bits),
		size("store_size", "The bytes that a store of it may write.", "(store_size _)", (*ir.Layout).StoreSize),
		size("alloc_size", "The bytes between the elements of an array of it.", "(alloc_size _)", (*ir.Layout).AllocSize),
		size("abi_align", "Its alignment in the data layout, in bytes.", "", (*ir.Layout).ABIAlign),
		typeTest("is_int", "It is a scalar integer type.", "(is_int _)", (*ir.Type).IsInt),
		isPointer,
		typeTest("is_float", "It is a scalar floating-point type.", "(is_float _)", (*ir.Type).IsFloat),
		isVector,
		typeTest("is_aggregate", "It is an array or a struct.", "(is_aggregate _)", (*ir.Type).IsAggregate),
		typeTest("is_scalar", "It is an integer, a pointer or a floating-point type.", "(or (is_int _) (is_pointer _) (is_float _))", isScalar),
		ofType("element_type", "A vector's or an array's element type; any other type itself.", "(element _)", elementType),
		ofType("lanes", "How many lanes a fixed vector has.", "(lanes _)", lanes),
		ofType("address_space", "The address space of a pointer, or of a vector of them.", "", addressSpace),
		ofType("index_type", "The integer type in which a pointer's offsets are computed.", "(index_type _)", indexType),
	)
}

func isScalar(t *ir.Type) bool { return t.IsInt() || t.IsPointer() || t.IsFloat() }

func width(c *native.Context, t *ir.Type) int {
	switch t = t.Scalar(); {
	case t.IsPointer():
		return int(c.Layout.Bits(t))
	case !isScalar(t):
		c.Undefined()
	}
	return t.Bits
}

func intType(_ *native.Context, n int) *ir.Type {
	if n < 1 || n > ir.MaxIntBits {
		return nil
	}
	return ir.IntType(n)
}

func withWidth(c *native.Context, t *ir.Type, n int) *ir.Type {
	if scalar := intType(c, n); scalar != nil {
		return t.WithScalar(scalar)
	}
	return nil
}

func elementType(_ *native.Context, t *ir.Type) *ir.Type {
	if t.Kind == ir.ArrayKind {
		return t.Elem
	}
	return t.Scalar()
}

func lanes(c *native.Context, t *ir.Type) int {
	if !t.IsVector() || t.Scalable {
		c.Undefined()
	}
	return int(t.Len)
}

func addressSpace(c *native.Context, t *ir.Type) int {
	if !t.Scalar().IsPointer() {
		c.Undefined()
	}
	return t.Scalar().AddrSpace
}

func indexType(c *native.Context, t *ir.Type) *ir.Type {
	if !t.Scalar().IsPointer() {
		return nil
	}
	return c.Layout.IndexType(t)
}
