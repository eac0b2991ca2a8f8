package engine

import (
	"slices"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file matches what a pattern spells out: constants, types, orderings and the attributes of calls.

func (w *worker) literalMatches(o *rule.Operand, v *ir.Value) bool {
	switch {
	case o.Form == rule.Float && v.Op != ir.OpConstFloat:
		return false
	case o.Form == rule.Text && v.Op == ir.OpMetadata:
		return v.Ref() == o.Name
	case o.Form == rule.Float || o.Form == rule.Text:
		if !v.Op.IsConstant() && v.Op != ir.OpInlineAsm {
			return false
		}
		constant, _ := w.Func.Module.ParseConstant(v.Type, o.Name) // It is nil if the type has no such constant.
		return ir.Same(constant, v)
	case o.Form == rule.Global:
		return v.Op == ir.OpGlobal && v.Name == o.Name
	case o.Form == rule.Family:
		return v.Op == ir.OpGlobal && rule.InFamily(v.Name, o.Name)
	case o.Keyword == ir.OpZero:
		return v.IsZero()
	}
	return v.Op == o.Keyword
}

func (w *worker) typeMatches(o *operandTest, t *ir.Type) bool {
	switch o.form {
	case rule.FixedType:
		return o.Type == t
	case rule.BoolType:
		return t.Scalar() == ir.I1
	case rule.TextType:
		named, _ := w.Func.Module.ParseType(o.Name) // It is nil if the module has no such type.
		return named == t
	case rule.SequenceType:
		isSequence := o.Name == "[" && t.Kind == ir.ArrayKind || o.Name != "[" && t.IsVector() && t.Scalable == (o.Name != "<")
		return isSequence && w.intMatches(o.length, int(t.Len)) && w.typeMatches(o.elem, t.Elem)
	}
	return bindOrCompare(o, &w.Types, t)
}

func (w *worker) intMatches(o *operandTest, n int) bool {
	if o.Form == rule.Integer {
		return literalInt(o.Operand) == n
	}
	return bindOrCompare(o, &w.Ints, n)
}

func atomicityMatches(in *rule.Instruction, v *ir.Value) bool {
	want := &in.Atomicity
	return (in.Ordering == ir.NotAtomic || in.Ordering == v.Ordering) && (want.SyncScope == "" || want.SyncScope == v.SyncScope()) &&
		(want.FailureOrdering == ir.NotAtomic || want.FailureOrdering == v.FailureOrdering()) &&
		(want.RMWOperation == "" || want.RMWOperation == v.RMWOperation())
}

// siteFault says what a call lacks of what is written, or returns "". An attribute may be on the call or on its callee.
func (w *worker) siteFault(site *rule.CallSite, v *ir.Value) string {
	if !slices.Equal(site.Bundles, v.Bundles()) {
		return "its operand bundles differ"
	}
	if site.Convention != "" && conventionOf(site) != v.CallingConvention() {
		return "its calling convention differs"
	}
	if site.Parameters != "" {
		if t, err := w.Func.Module.ParseType("void " + site.Parameters); err != nil || t.Variadic != v.Elem.Variadic || !slices.Equal(t.Fields, v.Elem.Fields) {
			return "its function's type differs"
		}
	}
	callee := v.CalledFunction()
	if callee == nil {
		callee = &ir.Global{}
	}
	missing := ""
	require := func(attributes []string, own, declared *ir.Attrs) {
		for _, attribute := range attributes {
			if !own.Implies(attribute) && !declared.Implies(attribute) {
				missing = "it lacks " + attribute
			}
		}
	}
	require(site.Result, v.Attrs(), callee.ResultAttrs)
	require(site.Function, v.CallAttrs(), callee.Attrs)
	for i, attributes := range site.Args[:min(len(site.Args), v.NumArgs())] {
		require(attributes, v.ArgAttrs(i), callee.ParamAttrs(i))
	}
	return missing
}

// conventionOf returns the convention as package ir spells it.
func conventionOf(site *rule.CallSite) string {
	if site.Convention == "ccc" {
		return ""
	}
	return site.Convention
}
