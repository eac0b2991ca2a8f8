// Package library declares the guard functions on calls of the C library, and on the constant strings that they take.
package library

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the package's part of the table.
func Entries() []*native.Entry {
	return slices.Concat(
		native.Topic("Strings", stringEntries()...),
		native.Topic("The C library",
			native.Func1("is_library_call(call)", "Whether it calls a function of the C library, and may be treated as the standard describes that function.", isLibraryCall).Means("(is_library_call call)"),
			native.Func0("has_library_calls()", "Whether is_library_call holds of some instruction of the function.", hasLibraryCalls),
			native.Func1("library_function(name)", "That function of the C library, declared as the target needs it; undefined if this function may not call it.", libraryFunction).Means("(when (free) (function))"),
			native.Func2("exact_power(x, y)", "The floating-point constant x to the whole power y, if that is a normal number that needs no rounding.", exactPower),
		),
	)
}

func hasLibraryCalls(c *native.Context) bool {
	for _, b := range c.Func.Blocks {
		for v := b.First(); v != nil; v = v.Next() {
			if v.Op == ir.OpCall && hasPrototype(v.Callee().Name) && isLibraryCall(c, v) {
				return true
			}
		}
	}
	return false
}

func isLibraryCall(c *native.Context, call *ir.Value) bool {
	g := call.CalledFunction()
	if g == nil {
		return c.Because("it is no direct call of a function of its own type")
	}
	name := g.Value.Name
	switch {
	case !isAvailable(c, name) || !isDeclaration(c, g):
		return false
	case forbids(call.CallAttrs(), name) || forbids(g.Attrs, name) && !call.CallAttrs().Has(ir.AttrBuiltin):
		return c.Because("an attribute of the call or of @%s forbids treating it as built in", name)
	case call.CallingConvention() != "" || call.HasBundles() || call.Flags.Has(ir.MustTail):
		return c.Because("it is no plain C call")
	}
	for i := range call.NumArgs() {
		if call.ArgAttrs(i).Pointee() != nil {
			return c.Because("argument %d is passed in memory", i+1)
		}
	}
	return true
}

func libraryFunction(c *native.Context, name string) *ir.Value {
	if !isAvailable(c, name) {
		return nil
	}
	m := c.Func.Module
	own := m.Global(name)
	switch {
	case own == nil:
		return c.Func.DeclareFor(name, prototypes[name].callSite(m))
	case !isDeclaration(c, own.Global()):
		return nil
	case forbids(own.Global().Attrs, name):
		c.Because("an attribute of @%s forbids treating it as built in", name)
		return nil
	}
	return own
}

// isAvailable reports whether the function that is being rewritten may rely on the library to have the name.
// A module with no triple shows that its library has a function by declaring it.
func isAvailable(c *native.Context, name string) bool {
	p, known := prototypes[name]
	m := c.Func.Module
	switch {
	case !known:
		return c.Because("@%s is not among the known functions of the C library", name)
	case !p.standard.isOn(m) && (m.Triple != "" || m.Global(name) == nil):
		return c.Because("the module's target is not known to have @%s", name)
	}
	// On a definition, nobuiltin is about the calls of it and not about those in it.
	return !forbidsWithin(c.Func.Attrs(), name) || c.Because("an attribute of the function forbids treating @%s as built in", name)
}

// isDeclaration reports whether g, which has the name of a library function, stands for that function.
func isDeclaration(c *native.Context, g *ir.Global) bool {
	name := g.Value.Name
	if g.Kind != ir.GlobalFunction || g.Defined || g.ExternWeak() {
		return c.Because("the module has its own @%s", name)
	}
	if want := prototypes[name].functionType(c.Func.Module); g.ValueType != want {
		return c.Because("@%s has type %s, and the library's has %s", name, g.ValueType, want)
	}
	site := g.CallSite(len(g.ValueType.Fields))
	inMemory := func(a *ir.Attrs) bool { return a.Pointee() != nil }
	return site.Convention == "" && !slices.ContainsFunc(site.Args, inMemory) || c.Because("@%s does not take its arguments as C does", name)
}

func forbids(a *ir.Attrs, name string) bool { return a.Has(ir.AttrNoBuiltin) || forbidsWithin(a, name) }

// forbidsWithin counts strictfp, under which every call may read and change the floating-point environment.
func forbidsWithin(a *ir.Attrs, name string) bool {
	_, all := a.Lookup("no-builtins")
	_, one := a.Lookup("no-builtin-" + name)
	return all || one || a.Has(ir.AttrStrictFP)
}
