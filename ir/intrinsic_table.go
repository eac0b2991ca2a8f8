// This file lists the intrinsics that the package knows.

package ir

import (
	"slices"
	"strings"
	"sync"
)

func isIntLike(t *Type) bool     { return t.Scalar().IsInt() }
func isFloatLike(t *Type) bool   { return t.Scalar().IsFloat() }
func isPointerLike(t *Type) bool { return t.Scalar().IsPointer() }
func isLaneLike(t *Type) bool    { return isIntLike(t) || isFloatLike(t) || isPointerLike(t) }

var intrinsics = sync.OnceValue(func() map[string]*Intrinsic {
	var (
		t, u, w  = Slot{Overload: 0}, Slot{Overload: 1}, Slot{Overload: 2}
		fixed    = func(t *Type) Slot { return Slot{Overload: -1, Fixed: t} }
		constant = func(t *Type) Slot { return Slot{Overload: -1, Fixed: t, Immediate: true} }
		void     = fixed(Void)
		flag     = constant(I1)
		element  = Slot{Element: true}

		of          = func(classes ...typeClass) []typeClass { return classes }
		ints        = of(isIntLike)
		floats      = of(isFloatLike)
		pointer     = of((*Type).IsPointer)
		byteCounts  = of((*Type).IsPointer, (*Type).IsInt)
		intVector   = of(func(t *Type) bool { return t.IsVector() && t.Elem.IsInt() })
		floatVector = of(func(t *Type) bool { return t.IsVector() && t.Elem.IsFloat() })

		pure        = Intrinsic{Speculatable: true}
		lanes       = Intrinsic{Speculatable: true, LaneWise: true}
		commutative = Intrinsic{Speculatable: true, LaneWise: true, Commutative: true}
		pinned      = Intrinsic{} // no effect, but it must not be speculated
		hidden      = Intrinsic{Memory: MemoryAttr{Inaccessible: ReadWriteAccess}}
		onArgs      = Intrinsic{Memory: MemoryAttr{Args: ReadWriteAccess}}
		anything    = MemoryAttr{ReadWriteAccess, ReadWriteAccess, ReadWriteAccess}
		since       = func(version int, in Intrinsic) Intrinsic { in.Since = version; return in }
	)
	table := make(map[string]*Intrinsic, 160)
	add := func(names string, like Intrinsic, classes []typeClass, result Slot, params ...Slot) {
		like.Result, like.Params = result, slices.Clip(params)
		like.NumOverloads = copy(like.classes[:], classes)
		for name := range strings.FieldsSeq(names) {
			in := like
			in.Name = "llvm." + name
			table[in.Name] = &in
		}
	}

	// Integers.
	add("ctpop bitreverse", lanes, ints, t, t)
	add("bswap", lanes, of(func(t *Type) bool { return isIntLike(t) && t.Scalar().Bits%16 == 0 }), t, t)
	add("abs ctlz cttz", lanes, ints, t, t, flag)
	add("smin smax umin umax sadd.sat uadd.sat", commutative, ints, t, t, t)
	add("ssub.sat usub.sat sshl.sat ushl.sat", lanes, ints, t, t, t)
	add("fshl fshr", lanes, ints, t, t, t, t)
	add("sadd.with.overflow uadd.with.overflow smul.with.overflow umul.with.overflow",
		commutative, ints, Slot{WithOverflow: true}, t, t)
	add("ssub.with.overflow usub.with.overflow", lanes, ints, Slot{WithOverflow: true}, t, t)
	add("scmp ucmp", since(19, lanes), of(isIntLike, isIntLike), t, u, u)
	add("smul.fix umul.fix smul.fix.sat umul.fix.sat", commutative, ints, t, t, t, constant(I32))
	add("vscale", pure, of((*Type).IsInt), t)
	add("get.active.lane.mask", pure, of(func(t *Type) bool { return t.IsVector() && t.Elem == I1 }, (*Type).IsInt), t, u, u)

	// Floating point.
	add(`fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize
		sin cos exp exp2 log log2 log10`, lanes, floats, t, t)
	add("exp10", since(18, lanes), floats, t, t)
	add("tan asin acos atan sinh cosh tanh", since(19, lanes), floats, t, t)
	add("arithmetic.fence", lanes, floats, t, t)
	add("copysign pow", lanes, floats, t, t, t)
	add("atan2", since(20, lanes), floats, t, t, t)
	add("minnum maxnum minimum maximum", commutative, floats, t, t, t)
	add("minimumnum maximumnum", since(20, commutative), floats, t, t, t)
	add("fma fmuladd", commutative, floats, t, t, t, t)
	add("powi", pure, of(isFloatLike, (*Type).IsInt), t, t, u)
	add("ldexp", since(17, lanes), of(isFloatLike, isIntLike), t, t, u)
	add("fptosi.sat fptoui.sat lround llround lrint llrint", lanes, of(isIntLike, isFloatLike), t, u)
	add("is.fpclass", lanes, floats, Slot{Mask: true}, t, constant(I32))
	words := fixed(MetadataType)
	add(constrained("fadd fsub fmul fdiv frem"), hidden, floats, t, t, t, words, words)
	add(constrained("fma"), hidden, floats, t, t, t, t, words, words)
	add(constrained("fcmp fcmps"), hidden, floats, Slot{Mask: true}, t, t, words, words)
	add(constrained("rint nearbyint"), hidden, floats, t, t, words, words)
	add(constrained("floor ceil trunc round roundeven"), hidden, floats, t, t, words)

	// Vectors.
	add(`vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor
		vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax`, pure, intVector, element, t)
	add("vector.reduce.fadd vector.reduce.fmul", pure, floatVector, element, element, t)
	add("vector.reduce.fmin vector.reduce.fmax", pure, floatVector, element, t)
	add("vector.reduce.fminimum vector.reduce.fmaximum", since(17, pure), floatVector, element, t)
	add("vector.reverse", since(19, pure), of((*Type).IsVector), t, t)
	add("vector.extract", pure, of((*Type).IsVector, (*Type).IsVector), t, u, constant(I64))
	add("vector.insert", pure, of((*Type).IsVector, (*Type).IsVector), t, t, u, constant(I64))

	// Memory.
	add("memcpy memcpy.inline memmove", onArgs, of((*Type).IsPointer, (*Type).IsPointer, (*Type).IsInt), void, t, u, w, flag)
	add("memset memset.inline", Intrinsic{Memory: MemoryAttr{Args: WriteAccess}}, byteCounts, void, t, fixed(I8), u, flag)
	add("lifetime.start lifetime.end", since(22, onArgs), pointer, void, t)
	add("invariant.start", onArgs, pointer, fixed(Ptr), constant(I64), t)
	add("invariant.end", onArgs, pointer, void, fixed(Ptr), constant(I64), t)
	add("launder.invariant.group", Intrinsic{Memory: hidden.Memory, removable: true}, pointer, t, t)
	add("strip.invariant.group", pure, pointer, t, t)
	add("ptrmask", lanes, of(isPointerLike, isIntLike), t, t, u)
	add("threadlocal.address", since(16, pure), pointer, t, t)
	add("objectsize", pure, of((*Type).IsInt, (*Type).IsPointer), t, u, flag, flag, flag)
	add("stacksave", Intrinsic{Since: 18, Memory: anything, removable: true}, pointer, t)
	add("stackrestore", Intrinsic{Since: 18, Memory: anything}, pointer, void, t)
	add("prefetch", Intrinsic{Memory: MemoryAttr{Args: ReadWriteAccess, Inaccessible: ReadWriteAccess}},
		pointer, void, t, constant(I32), constant(I32), constant(I32))

	// Hints and markers.
	add("assume", hidden, nil, void, fixed(I1))
	add("experimental.noalias.scope.decl", hidden, nil, void, fixed(MetadataType))
	add("sideeffect", hidden, nil, void)
	add("donothing", pinned, nil, void)
	add("expect", pinned, ints, t, t, t)
	add("expect.with.probability", pinned, ints, t, t, t, constant(Double))
	add("is.constant", pinned, of((*Type).Sized), fixed(I1), t)
	add("trap debugtrap", Intrinsic{Memory: anything, mayStop: true}, nil, void)
	add("ubsantrap", Intrinsic{Memory: anything, mayStop: true}, nil, void, constant(I8))
	return table
})
