// Global variables, functions, aliases and ifuncs.

package ir

import "sync"

// A GlobalKind says what a Global is.
type GlobalKind uint8

// The kinds of global.
const (
	GlobalVariable GlobalKind = iota
	GlobalFunction
	GlobalAlias
	GlobalIFunc
)

// A Global describes what the address in Value points to. It must not be changed.
type Global struct {
	Value     *Value // the OpGlobal, which has the name
	Kind      GlobalKind
	ValueType *Type  // the variable's or the function's type
	Linkage   string // the keyword; "external" if none is written
	Align     int64  // 0 if none is written
	Section   string

	Defined               bool // has a body, an initializer or an aliasee here
	Constant              bool
	ThreadLocal           bool
	UnnamedAddr           bool // unnamed_addr, not merely local_unnamed_addr
	DSOLocal              bool
	ExternallyInitialized bool
	HasPersonality        bool
	HasGC                 bool

	// AbsoluteSymbol says that the global has !absolute_symbol. Its address is then a number that the
	// linker supplies: it may be null, unaligned or another global's, and need not point to any object.
	AbsoluteSymbol bool

	Attrs, ResultAttrs *Attrs // of a function

	module     *Module
	params     []parameter
	convention string
	intrinsic  *Intrinsic
	subprogram Metadata
	// text is empty unless the input lacks the global. The output gets it, and that of needs, if new code uses it.
	text  string
	needs []*Global

	start, end         int32 // of its text in the input
	nameStart, nameEnd int32 // with the @; 0 unless it is in the input
	bodyStart          int32 // just past the { of a definition
	operandStart       int32 // of the initializer or aliasee

	headerOnce  sync.Once
	headerErr   error
	operandOnce sync.Once
	operand     *Value
}

type parameter struct {
	attrs *Attrs
	name  string // as written; empty if it is not
	start int    // from the end of the function's name
}

// Global returns the description of an OpGlobal, and nil for any other value.
func (v *Value) Global() *Global {
	if v.Op != OpGlobal {
		return nil
	}
	return v.extra.global
}

// ParamAttrs returns the attributes of a function's parameter i, or nil if it has no such parameter.
func (g *Global) ParamAttrs(i int) *Attrs {
	if i >= len(g.params) {
		return nil
	}
	return g.params[i].attrs
}

// Subprogram returns the !dbg attachment of a function.
func (g *Global) Subprogram() Metadata { return g.subprogram }

// ExternWeak reports whether the global's address may be null.
func (g *Global) ExternWeak() bool { return g.Linkage == "extern_weak" }

// Interposable reports whether the linker or loader may put a different definition in its place.
func (g *Global) Interposable() bool {
	switch g.Linkage {
	case "weak", "linkonce", "common", "extern_weak":
		return true
	case "private", "internal":
		return false
	}
	return !g.DSOLocal && g.module.semanticInterposition()
}

// HasDefinitiveInitializer reports whether the variable is sure to start with the value of Initializer.
func (g *Global) HasDefinitiveInitializer() bool {
	return g.Kind == GlobalVariable && g.Defined && !g.ExternallyInitialized && g.Linkage != "appending" && !g.Interposable()
}

// Initializer returns a variable's initial value, or nil if it has none or that is malformed.
// An array of bytes written c"..." has no operands: use Value.Element.
func (g *Global) Initializer() *Value {
	if g.Kind != GlobalVariable {
		return nil
	}
	return g.parsedOperand()
}

// Aliasee returns the constant that an alias stands for, and nil for other globals.
func (g *Global) Aliasee() *Value {
	if g.Kind != GlobalAlias {
		return nil
	}
	return g.parsedOperand()
}
