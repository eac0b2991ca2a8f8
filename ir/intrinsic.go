// This file describes intrinsics: their signatures, mangled names and effects.

package ir

import (
	"strconv"
	"strings"
)

// An Intrinsic is a known family of llvm.* functions. It must not be changed.
// What it says holds whatever attributes a module declares the function with.
type Intrinsic struct {
	Name         string // without type suffixes: "llvm.bswap"
	Params       []Slot
	Result       Slot
	NumOverloads int
	Since        int // the first LLVM version with this signature, or 0 if LLVM 15 has it

	Commutative  bool // in its first two arguments
	Speculatable bool // it has no effect and no undefined behaviour
	LaneWise     bool // each lane of the result depends on that lane of the arguments, and is poison if one of those is
	Memory       MemoryAttr

	classes   [3]typeClass // of each overload
	mayStop   bool         // it need not return
	removable bool         // although it is said to write memory
}

// A Slot gives the type of a parameter or a result: Fixed, or one made from an overload T.
type Slot struct {
	Overload     int // which overload T is; -1 if the type is Fixed
	Fixed        *Type
	WithOverflow bool   // {T, i1 in the shape of T}
	Element      bool   // the element type of vector T
	Mask         bool   // i1 in the shape of T
	Immediate    bool   // the argument must be a constant
	Family       Family // if not zero, the type must belong to it
}

// IsOverload reports whether the slot's type is an overload itself.
func (s Slot) IsOverload() bool { return s.Overload >= 0 && !s.WithOverflow && !s.Element && !s.Mask }

// Type returns the slot's type in the instance that has the given overloads.
func (s Slot) Type(overloads []*Type) *Type {
	if s.Overload < 0 {
		return s.Fixed
	}
	t := overloads[s.Overload]
	switch {
	case s.WithOverflow:
		return StructType([]*Type{t, t.WithScalar(I1)}, false)
	case s.Element:
		return t.Scalar()
	case s.Mask:
		return t.WithScalar(I1)
	}
	return t
}

// A typeClass is the set of types that an overload may be.
type typeClass func(*Type) bool

// LookupIntrinsic returns the intrinsic with the given name, which may have type suffixes, or nil.
func LookupIntrinsic(name string) *Intrinsic {
	if !strings.HasPrefix(name, "llvm.") {
		return nil
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '.') {
		// llvm.memset.pattern is not llvm.memset.
		if in := intrinsics()[name[:end]]; in != nil && (end == len(name) || isTypeSuffix(name[end+1:])) {
			return in
		}
	}
	return nil
}

func isTypeSuffix(s string) bool {
	digit := strings.IndexAny(s, "0123456789_")
	if digit < 0 {
		return false
	}
	switch s[:digit] {
	case "i", "f", "bf", "ppcf", "p", "v", "nxv", "a", "s", "sl":
		return true
	}
	return false
}

// declaredIntrinsic returns the intrinsic that a function of this name and type is, or nil.
// A call of the result therefore has the arguments that its Params promise, except that the
// lifetime markers take a size before their pointer until LLVM 21.
func declaredIntrinsic(name string, t *Type) *Intrinsic {
	in := LookupIntrinsic(name)
	if in == nil {
		return nil
	}
	params := t.Fields
	if strings.HasPrefix(in.Name, "llvm.lifetime.") && len(params) == 2 && params[0] == I64 {
		params = params[1:]
	}
	if in.signature(in.Overloads(t.Elem, params)) != FuncType(t.Elem, params, t.Variadic) {
		return nil
	}
	return in
}

// Overloads picks the overloads out of a call's types. One that they do not give is nil.
func (in *Intrinsic) Overloads(result *Type, args []*Type) []*Type {
	overloads := make([]*Type, in.NumOverloads)
	if in.Result.IsOverload() {
		overloads[in.Result.Overload] = result
	}
	for i, slot := range in.Params[:min(len(in.Params), len(args))] {
		if slot.IsOverload() {
			overloads[slot.Overload] = args[i]
		}
	}
	return overloads
}

// Instance returns the name and type of the function that has the given overloads.
// It fails if LLVM has no such function, as with llvm.bswap on i8.
func (in *Intrinsic) Instance(overloads []*Type) (name string, funcType *Type, ok bool) {
	if funcType = in.signature(overloads); funcType == nil {
		return "", nil, false
	}
	mangled := append(make([]byte, 0, 64), in.Name...)
	for _, t := range overloads {
		if t.IsAggregate() {
			return "", nil, false
		}
		mangled = appendMangled(append(mangled, '.'), t)
	}
	return string(mangled), funcType, true
}

// signature returns the type of an instance, or nil if the overloads are not legal.
func (in *Intrinsic) signature(overloads []*Type) *Type {
	if len(overloads) != in.NumOverloads {
		return nil
	}
	for i, t := range overloads {
		if t == nil || !in.classes[i](t) {
			return nil
		}
	}
	if in.LaneWise && len(overloads) == 2 && !sameShape(overloads[0], overloads[1]) {
		return nil
	}
	if (in.Name == "llvm.scmp" || in.Name == "llvm.ucmp") && overloads[0].Scalar() == I1 {
		return nil // -1, 0 and 1 need two bits
	}
	params := make([]*Type, len(in.Params))
	for i, slot := range in.Params {
		params[i] = slot.Type(overloads)
	}
	return FuncType(in.Result.Type(overloads), params, false)
}

// Suffix returns how the name of an overloaded intrinsic spells t, which is a scalar or a vector: "nxv4i32".
func (t *Type) Suffix() string { return string(appendMangled(nil, t)) }

func appendMangled(b []byte, t *Type) []byte {
	switch {
	case t.Scalable:
		return appendMangled(strconv.AppendInt(append(b, "nxv"...), t.Len, 10), t.Elem)
	case t.IsVector():
		return appendMangled(strconv.AppendInt(append(b, 'v'), t.Len, 10), t.Elem)
	case t.IsPointer():
		return strconv.AppendInt(append(b, 'p'), int64(t.AddrSpace), 10)
	case t.IsInt():
		return t.appendTo(b)
	case t == BFloat:
		b = append(b, 'b')
	case t == PPCFP128:
		b = append(b, "ppc"...)
	}
	return strconv.AppendInt(append(b, 'f'), int64(t.Bits), 10)
}

// IntrinsicName returns the Name of the intrinsic that v calls, or "".
func (v *Value) IntrinsicName() string {
	if in := v.Intrinsic(); in != nil {
		return in.Name
	}
	return ""
}
