// Signatures: what each opcode takes and gives. Shape checks whole instructions against
// them, and the rule checker those whose types are only partly known.

package ir

import "strings"

// A Family is a set of families of types. A vector belongs to the family of its elements.
type Family uint8

// The families.
const (
	IntegerFamily Family = 1 << iota
	FloatFamily
	PointerFamily
	VoidFamily
	otherFamily

	// AnyFamily has every type.
	AnyFamily   = otherFamily<<1 - 1
	valueFamily = AnyFamily &^ VoidFamily
)

// Family returns the family that t belongs to.
func (t *Type) Family() Family {
	switch t.Scalar().Kind {
	case IntKind:
		return IntegerFamily
	case FloatKind:
		return FloatFamily
	case PointerKind:
		return PointerFamily
	case VoidKind:
		return VoidFamily
	}
	return otherFamily
}

// String describes a value of the family: "an integer or a pointer".
func (f Family) String() string {
	if f&otherFamily != 0 {
		return "a value"
	}
	var names []string
	for i, name := range []string{"an integer", "a floating-point number", "a pointer", "void"} {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// A Signature gives the types of an instruction's result and operands.
// Slots that name the same overload have one type.
type Signature struct {
	Result Slot
	Params []Slot
	// Optional says that the last parameter may be left out, and Repeats that it stands for any more.
	Optional, Repeats bool
}

// Arity returns the least and the most operands. With no limit, most is -1.
func (s *Signature) Arity() (least, most int) {
	least, most = len(s.Params), len(s.Params)
	if s.Optional {
		least--
	}
	if s.Repeats {
		most = -1
	}
	return least, most
}

// Param returns the slot of operand i.
func (s *Signature) Param(i int) Slot { return s.Params[min(i, len(s.Params)-1)] }

// Signature returns what the opcode takes and gives. That of a call has its arguments only.
func (op Op) Signature() *Signature { return &signatures[op] }

// Signature returns what a call of the intrinsic takes and gives.
func (in *Intrinsic) Signature() *Signature {
	if strings.HasPrefix(in.Name, "llvm.lifetime.") { // A size comes first until LLVM 21.
		return &Signature{Result: in.Result, Params: OpCall.Signature().Params, Optional: true, Repeats: true}
	}
	return &Signature{Result: in.Result, Params: in.Params}
}

var signatures = func() (table [NumOps]Signature) {
	var (
		same                    = func(f Family) Slot { return Slot{Family: f} }
		of                      = func(f Family) Slot { return Slot{Overload: -1, Family: f} }
		integer, float, pointer = of(IntegerFamily), of(FloatFamily), of(PointerFamily)
		value, t                = of(valueFamily), same(valueFamily)
		void, mask              = Slot{Overload: -1, Fixed: Void}, Slot{Mask: true}
	)
	add := func(names string, result Slot, params ...Slot) (last *Signature) {
		for name := range strings.FieldsSeq(names) {
			last = &table[opsByName[name]]
			*last = Signature{Result: result, Params: params}
		}
		return last
	}
	open := Signature{Result: of(AnyFamily), Params: []Slot{value}, Optional: true, Repeats: true}
	for op := range table {
		table[op] = open
	}
	add("add sub mul udiv sdiv urem srem shl lshr ashr and or xor", same(IntegerFamily), same(IntegerFamily), same(IntegerFamily))
	add("fadd fsub fmul fdiv frem", same(FloatFamily), same(FloatFamily), same(FloatFamily))
	add("fneg", same(FloatFamily), same(FloatFamily))
	add("icmp", mask, same(IntegerFamily|PointerFamily), same(IntegerFamily|PointerFamily))
	add("fcmp", mask, same(FloatFamily), same(FloatFamily))
	add("select", t, mask, t, t)
	add("freeze", t, t)
	phi := add("phi", t, t)
	phi.Optional, phi.Repeats = true, true

	add("trunc zext sext", integer, integer)
	add("fptrunc fpext", float, float)
	add("fptoui fptosi", integer, float)
	add("uitofp sitofp", float, integer)
	add("ptrtoint ptrtoaddr", integer, pointer)
	add("inttoptr", pointer, integer)
	add("addrspacecast", pointer, pointer)
	add("bitcast extractvalue", value, value)

	add("alloca", pointer, integer).Optional = true
	add("load va_arg", value, pointer)
	add("store", void, value, pointer)
	add("atomicrmw", t, pointer, t)
	add("cmpxchg", of(otherFamily), pointer, t, t)
	add("fence unreachable", void)
	gep := add("getelementptr", pointer, pointer, integer)
	gep.Optional, gep.Repeats = true, true

	add("extractelement", value, value, integer)
	add("insertelement", t, t, value, integer)
	add("shufflevector", value, t, t, integer)
	add("insertvalue", t, t, value)

	add("ret", void, value).Optional = true
	add("br", void, Slot{Overload: -1, Fixed: I1}).Optional = true
	add("switch", void, same(IntegerFamily)).Repeats = true
	add("indirectbr", void, pointer)
	add("resume", void, value)
	return table
}()
