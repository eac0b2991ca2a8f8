// New calls: their conventions, and the attributes that say how values are passed.

package ir

import (
	"slices"
	"strconv"
	"strings"
)

// A CallSite is what a new call has besides its operands.
type CallSite struct {
	// Type is the function's type.
	Type *Type
	// Convention is a keyword, or "" for the C convention.
	Convention       string
	Result, Function *Attrs
	// Args has an entry for each argument. The operands after those belong to Bundles.
	Args    []*Attrs
	Bundles []Bundle
}

// CallSite returns what a call of the function with so many arguments must have to agree with it.
func (g *Global) CallSite(args int) CallSite {
	site := CallSite{Type: g.ValueType, Convention: g.convention, Result: g.ResultAttrs.Passing(), Args: make([]*Attrs, args)}
	for i := range site.Args {
		site.Args[i] = g.ParamAttrs(i).Passing()
	}
	return site
}

// NewCall returns a detached call of a declared or defined function.
func (f *Function) NewCall(callee *Value, args ...*Value) *Value {
	return f.newCall(callee.Global().CallSite(len(args)), callee, args)
}

func (f *Function) newCall(site CallSite, callee *Value, operands []*Value) *Value {
	v := f.NewInstruction(OpCall, site.Type.Elem, append(slices.Clip(operands), callee)...)
	v.Elem, v.extra = site.Type, f.arena.extras.one()
	v.extra.call = f.arena.calls.one()
	*v.extra.call = callSite{convention: site.Convention, result: site.Result, fn: site.Function, args: f.arena.attrLists.copyOf(site.Args), bundles: site.Bundles}
	return v
}

// CallWith makes a call of any pointer, or of inline assembly.
func (b Builder) CallWith(site CallSite, callee *Value, operands ...*Value) *Value {
	return b.foldOrInsert(b.function().newCall(site, callee, operands))
}

// CloneAsInvoke returns a detached invoke that does what the call v does.
func (v *Value) CloneAsInvoke(normal, unwind *Block) *Value {
	f := normal.Func
	invoke := f.Clone(v)
	invoke.Op, invoke.Flags, invoke.extra.blocks = OpInvoke, 0, []*Block{normal, unwind}
	return invoke
}

// passingAttrs decide how a value is passed, so a call and its callee must agree on them.
var passingAttrs = strings.Fields("signext zeroext noext inreg byval byref sret inalloca preallocated nest swiftself swiftasync swifterror alignstack")

func attrKeyword(text string) string {
	return text[:strings.IndexAny(text+" ", " (=")]
}

// Passing returns those of a parameter's or a result's attributes that decide how it is passed.
func (a *Attrs) Passing() *Attrs {
	if a == nil {
		return nil
	}
	kept := &Attrs{align: a.align, pointee: a.pointee}
	for _, item := range a.items {
		if slices.Contains(passingAttrs, attrKeyword(item.text)) || item.kind == AttrAlign && a.Has(AttrByVal|AttrByRef) {
			kept.set, kept.items = kept.set|item.kind, append(kept.items, item)
			kept.text = strings.TrimPrefix(kept.text+" "+item.text, " ")
		}
	}
	if kept.items == nil {
		return nil
	}
	return kept
}

// Implies reports whether the set has one attribute, as it is written. It looks into attribute groups.
// A greater alignment or dereferenceable size implies a lesser, and a "key" any "key"="value".
func (a *Attrs) Implies(attribute string) bool {
	keyword := attrKeyword(attribute)
	number, _ := strconv.ParseInt(strings.Trim(attribute[len(keyword):], " ()"), 10, 64)
	switch _, hasKey := a.Lookup(strings.Trim(attribute, `"`)); {
	case a == nil:
		return false
	case keyword == "align":
		return a.Align() >= number
	case keyword == "dereferenceable":
		return a.Dereferenceable() >= number
	case keyword == "dereferenceable_or_null":
		return a.DereferenceableOrNull() >= number
	case attribute == "nocapture" || attribute == "captures(none)":
		return a.Has(AttrNoCapture)
	case hasKey && attribute[0] == '"':
		return true
	}
	isIt := func(item attrItem) bool {
		return strings.ReplaceAll(item.text, " ", "") == strings.ReplaceAll(attribute, " ", "")
	}
	return slices.ContainsFunc(a.items, isIt) || slices.ContainsFunc(a.grouped, isIt)
}

// IsAttribute reports whether word is the keyword of an attribute.
func IsAttribute(word string) bool {
	_, tail := wordEnd(word, 0)
	key := *keywords.slot(word, tail)
	return key != nil && key.isAttr && key.word == word
}

// IsConvention reports whether word names a calling convention, or is the cc before a number.
func IsConvention(word string) bool {
	family, _, _ := strings.Cut(word, "_")
	return slices.Contains([]string{"aarch64", "amdgpu", "ptx", "spir"}, family) || strings.HasSuffix(strings.TrimRight(word, "0123456789"), "cc")
}
