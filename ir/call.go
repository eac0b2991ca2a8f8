// Calls: arguments, callee, operand bundles and call-site attributes.

package ir

import "slices"

// A callSite holds the parts of a call, invoke or callbr other than its operands.
// It is shared between clones, so it is replaced and never changed.
type callSite struct {
	convention string // empty for C
	result, fn *Attrs
	args       []*Attrs // one for each argument
	bundles    []Bundle
	forwards   bool // a musttail call that passes on "..."
}

// A Bundle is an operand bundle: operands Start up to End of its call.
type Bundle struct {
	Tag        string // as spelled between the quotes
	Start, End int
}

// Callee returns what a call, invoke or callbr calls: its last operand.
func (v *Value) Callee() *Value { return v.operands[len(v.operands)-1].value }

// NumArgs returns the number of arguments of a call, which are its first operands.
// Where the parameter's type is metadata and the argument wraps a value
// ("metadata i32 %x"), the operand is that value and counts as a use.
func (v *Value) NumArgs() int { return len(v.extra.call.args) }

// HasBundles reports whether v is a call with operand bundles.
func (v *Value) HasBundles() bool { return len(v.Bundles()) > 0 }

// Bundles returns the operand bundles of a call.
func (v *Value) Bundles() []Bundle {
	if !v.Op.IsCall() {
		return nil
	}
	return v.extra.call.bundles
}

// CallingConvention returns the keyword of a call's convention, or "" for the C convention.
func (v *Value) CallingConvention() string { return v.extra.call.convention }

// CalledFunction returns the function that v calls, or nil unless v is a direct call
// whose type agrees with the function's.
func (v *Value) CalledFunction() *Global {
	if !v.Op.IsCall() {
		return nil
	}
	if g := v.Callee().Global(); g != nil && g.Kind == GlobalFunction && g.ValueType == v.Elem {
		return g
	}
	return nil
}

// Intrinsic returns the intrinsic that v calls, or nil if v is anything else.
func (v *Value) Intrinsic() *Intrinsic {
	if !v.Op.IsCall() || v.Callee().state&namesIntrinsic == 0 {
		return nil
	}
	if g := v.Callee().extra.global; g.ValueType == v.Elem {
		return g.intrinsic
	}
	return nil
}

// recognise finds out whether the function is an intrinsic. Its Value says so too, which spares most calls a cache miss.
func (g *Global) recognise() {
	if g.intrinsic = declaredIntrinsic(g.Value.Name, g.ValueType); g.intrinsic != nil {
		g.Value.state |= namesIntrinsic
	}
}

// CallAttrs returns the function attributes written on a call, without the callee's.
func (v *Value) CallAttrs() *Attrs { return v.extra.call.fn }

// ArgAttrs returns the attributes written on argument i of a call, without the callee's.
func (v *Value) ArgAttrs(i int) *Attrs { return v.extra.call.args[i] }

// Attrs returns the attributes of a parameter, or those written on a call's result.
// It returns nil, the empty set, for other values.
func (v *Value) Attrs() *Attrs {
	switch {
	case v.Op == OpArgument:
		return v.extra.fn.Global.ParamAttrs(int(v.ID))
	case v.Op.IsCall():
		return v.extra.call.result
	}
	return nil
}

// HasAttr reports whether a parameter has attribute a, or whether a call or its callee
// has it on the function or on the result.
func (v *Value) HasAttr(a Attr) bool {
	if v.Attrs().Has(a) || v.Op.IsCall() && v.CallAttrs().Has(a) {
		return true
	}
	g := v.CalledFunction()
	return g != nil && (g.Attrs.Has(a) || g.ResultAttrs.Has(a))
}

// ArgHasAttr reports whether argument i of a call has attribute a there or on the callee.
func (v *Value) ArgHasAttr(i int, a Attr) bool {
	g := v.CalledFunction()
	return v.ArgAttrs(i).Has(a) || g != nil && g.ParamAttrs(i).Has(a)
}

func (v *Value) editCall(edit func(*callSite)) {
	site := *v.extra.call
	site.args = slices.Clone(site.args)
	edit(&site)
	v.extra.call = &site
	v.changed()
}

// SetArgAlign sets the align attribute of argument i of a call, or removes it if bytes is 0.
func (v *Value) SetArgAlign(i int, bytes int64) {
	if old := v.ArgAttrs(i); old.Align() != bytes {
		v.editCall(func(site *callSite) { site.args[i] = old.withAlign(bytes) })
	}
}

// DropAttrs removes the given attributes from the result and arguments of a call.
// It does nothing to other instructions. See PoisonAttrs and UndefinedBehaviorAttrs.
func (v *Value) DropAttrs(drop Attr) {
	has := func(a *Attrs) bool { return a.Has(drop) }
	if !v.Op.IsCall() || !has(v.Attrs()) && !slices.ContainsFunc(v.extra.call.args, has) {
		return
	}
	v.editCall(func(site *callSite) {
		site.result = site.result.without(drop)
		for i, a := range site.args {
			site.args[i] = a.without(drop)
		}
	})
}
