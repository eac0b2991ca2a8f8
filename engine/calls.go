package engine

// This file plans the calls of a replacement: it finds the callee or the declaration that
// it needs, and the convention and attributes with which arguments must be passed.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func (w *worker) checkCall(s *step, planned *plannedStep) bool {
	in, shape := s.Instruction, planned.shape
	written := cmp.Or(in.Site, &rule.CallSite{})
	count := len(shape.Operands) - in.NumBundled()
	shape.Operands, shape.Values, planned.callee = shape.Operands[:count], shape.Values[:count], nil
	inFunclet := slices.ContainsFunc(written.Bundles, func(b ir.Bundle) bool { return b.Tag == "funclet" })
	switch {
	case in.Intrinsic != nil:
		if !w.checkIntrinsic(s, planned, &shape) {
			return false
		}
	case !inFunclet && (w.present.Has(ir.OpCatchPad) || w.present.Has(ir.OpCleanupPad)):
		return w.refuse(s, "the function has funclets, in which a call needs an operand bundle")
	case !w.checkCallee(s, planned, &shape):
		return false
	}
	planned.result = planned.site.Type.Elem
	return in.Site == nil && in.Intrinsic != nil || w.addWritten(s, written, &planned.site)
}

func (w *worker) checkCallee(s *step, planned *plannedStep, shape *ir.Shape) bool {
	in, o := s.Instruction, &s.values[len(s.values)-1]
	switch {
	case o.Form == rule.Global:
		planned.calleeName, planned.callee = o.Name, w.global(o.Operand)
	case o.Form == rule.Family:
		planned.calleeName = strings.TrimSuffix(o.Name, "*") + shape.Operands[len(shape.Operands)-1].Suffix()
		planned.callee = w.Func.Module.Global(planned.calleeName)
	case o.Form == rule.Text:
		planned.callee = w.parsed(s, ir.Ptr, o.Name)
	case o.isNew && !o.isAhead:
		planned.callee = ir.Poison(w.plan.newTypes[o.Var.Slot]) // It stands in until the value is made.
	case o.value != nil:
		if planned.callee = o.value(&w.Context); !w.Failed && o.mustDominate && !w.isAvailable(w.matcher.body, planned.callee, s.Segment) {
			return w.refuse(s, "%s is not available at the root", native.Ref{Value: planned.callee})
		}
	}
	callee := planned.callee
	if w.Failed || callee == nil && o.Form != rule.Global && o.Form != rule.Family || callee != nil && !callee.Type.IsPointer() {
		return w.refuse(s, "the callee is undefined, or is not a pointer")
	}
	var ok bool
	if planned.site, ok = w.siteFor(s, planned, shape); !ok {
		return false
	}
	site := &planned.site
	if !takes(site.Type, shape) || in.Type != nil && planned.result != site.Type.Elem {
		return w.refuse(s, "%s has type %s", o.At.Text(), site.Type)
	}
	return true
}

// siteFor says how a new call passes its values. What no declaration says comes from the call that it stands in for.
func (w *worker) siteFor(s *step, planned *plannedStep, shape *ir.Shape) (site ir.CallSite, ok bool) {
	in, o, callee, root := s.Instruction, &s.values[len(s.values)-1], planned.callee, w.Root
	var function *ir.Global
	if callee != nil {
		function = callee.Global()
	}
	isAlike := root.Op.IsCall() && ir.Same(callee, root.Callee())
	standsIn := isAlike || root.Op.IsCall() && s.isRoot && o.Form != rule.Text
	site.Args = make([]*ir.Attrs, len(shape.Operands))
	declared := 0
	switch {
	case isAlike && (function == nil || function.ValueType != root.Elem) && takes(root.Elem, shape):
		site.Type, site.Convention, site.Result = root.Elem, root.CallingConvention(), root.Attrs().Passing()
	case function != nil && function.ValueType.Kind == ir.FuncKind:
		site, declared = function.CallSite(len(shape.Operands)), len(function.ValueType.Fields)
	case function != nil || callee != nil && callee.Op == ir.OpInlineAsm && o.Form != rule.Text:
		return site, w.refuse(s, "%s is no function that can be called so", o.At.Text())
	case planned.result == nil && s.Result != nil && callee == nil:
		return site, w.refuse(s, "the module has no @%s; write its result type, so that it can be declared", o.Name)
	case in.Type == nil && callee != nil && o.Form != rule.Text:
		return site, w.refuse(s, "the callee is no function of the module; write the result type of an indirect call")
	default:
		params, isVariadic := shape.Operands, false
		if in.Site != nil && in.Site.Parameters != "" {
			t, err := w.Func.Module.ParseType("void " + in.Site.Parameters)
			if err != nil {
				return site, w.refuse(s, "%v", err)
			}
			params, isVariadic = t.Fields, t.Variadic
		} else if standsIn && root.Elem.Variadic && (in.Rest != nil || callee != nil) { // It passes on the variable arguments.
			params, isVariadic = params[:max(len(params)-(root.NumArgs()-len(root.Elem.Fields)), 0)], true
		}
		if site.Type = ir.FuncType(cmp.Or(planned.result, ir.Void), params, isVariadic); standsIn && site.Type.Elem == root.Type {
			site.Result = cmp.Or(root.Attrs().Passing(), cmp.Or(root.CalledFunction(), &ir.Global{}).ResultAttrs.Passing())
		}
		if standsIn && callee != nil {
			site.Convention = root.CallingConvention()
		}
	}
	for i := declared; i < len(site.Args) && standsIn; i++ {
		site.Args[i] = passedAs(root, shape.Values, i, isAlike && site.Type == root.Elem && i < len(site.Type.Fields))
	}
	return site, true
}

// passedAs returns how a call passes args[i], preferably in the same place. With inPlace, it is how it passes whatever is there.
func passedAs(call *ir.Value, args []*ir.Value, i int, inPlace bool) *ir.Attrs {
	v, place := args[i], i
	if i >= call.NumArgs() || !inPlace && !ir.Same(call.Operand(i), v) {
		for place = 0; place < call.NumArgs() && !ir.Same(call.Operand(place), v); place++ {
		}
		// A pointer's attributes give it a role, such as sret, which only one argument can have.
		if place == call.NumArgs() || v.Type.IsPointer() && (slices.Index(args, v) < i || place < len(args) && args[place] == v) {
			return nil
		}
	}
	if callee := call.CalledFunction(); callee != nil {
		return cmp.Or(call.ArgAttrs(place).Passing(), callee.ParamAttrs(place).Passing())
	} else if call.Callee().Op == ir.OpInlineAsm { // It needs its elementtype.
		return call.ArgAttrs(place)
	}
	return call.ArgAttrs(place).Passing()
}

// addWritten gives a call what the rule spells out.
func (w *worker) addWritten(s *step, written *rule.CallSite, site *ir.CallSite) bool {
	var failure error
	add := func(attrs *ir.Attrs, more []string) *ir.Attrs {
		if more = slices.DeleteFunc(slices.Clone(more), attrs.Implies); len(more) == 0 {
			return attrs
		}
		joined, err := w.Func.Module.ParseAttrs(strings.TrimSpace(attrs.String() + " " + strings.Join(more, " ")))
		if err == nil && attrs != nil && joined.Passing().String() != attrs.Passing().String() { // What is written wins.
			joined, err = w.Func.Module.ParseAttrs(strings.Join(more, " "))
		}
		failure = cmp.Or(failure, err)
		return joined
	}
	site.Result, site.Function, site.Bundles = add(site.Result, written.Result), add(nil, written.Function), written.Bundles
	for i, attributes := range written.Args[:min(len(written.Args), len(site.Args))] {
		site.Args[i] = add(site.Args[i], attributes)
	}
	for i, attrs := range site.Args {
		if attrs.Has(ir.AttrSRet) && i > 1 || attrs.Has(ir.AttrInAlloca) && i < len(site.Args)-1 {
			return w.refuse(s, "argument %d cannot be passed as %s there", i+1, attrs)
		}
	}
	if written.Convention != "" {
		site.Convention = conventionOf(written)
	}
	return failure == nil || w.refuse(s, "%v", failure)
}

func (w *worker) checkIntrinsic(s *step, planned *plannedStep, shape *ir.Shape) bool {
	intrinsic := s.Instruction.Intrinsic
	if len(shape.Operands) != len(intrinsic.Params) || intrinsic.Since > w.Func.Module.LLVMVersion() {
		return w.refuse(s, "the module's LLVM has no such @%s", intrinsic.Name)
	}
	for i, slot := range intrinsic.Params {
		if v := shape.Values[i]; slot.Immediate && (v == nil || v.Op != ir.OpConstInt) {
			return w.refuse(s, "argument %d must be a constant", i+1)
		}
	}
	name, t, ok := intrinsic.Instance(intrinsic.Overloads(planned.result, shape.Operands))
	if !ok || !takes(t, shape) {
		return w.refuse(s, "@%s does not take these types", intrinsic.Name)
	}
	if planned.callee = w.Func.Module.Global(name); planned.callee != nil && planned.callee.Global().ValueType != t {
		return w.refuse(s, "the module declares @%s with another type", name)
	}
	planned.calleeName, planned.site = name, ir.CallSite{Type: t, Args: make([]*ir.Attrs, len(shape.Operands))}
	return true
}

// takes reports whether a function of that type can be called with the shape's operands.
func takes(function *ir.Type, shape *ir.Shape) bool {
	shape.Op, shape.Elem = ir.OpCall, function
	_, err := shape.Result()
	return err == nil && (!slices.Contains(function.Fields, ir.MetadataType) || slices.Equal(function.Fields, shape.Operands))
}

// unwinds reports whether a new call must be an invoke if the root is one.
func unwinds(s *step, call *ir.Value) bool {
	callee := call.Callee()
	if callee.Op == ir.OpInlineAsm {
		options, _, _ := strings.Cut(callee.Ref(), `"`)
		return strings.Contains(options, "unwind")
	}
	return !strings.HasPrefix(callee.Name, "llvm.") && (call.MayThrow() || s.isRoot || s.Instruction.Site != nil && s.Instruction.Site.Invoke)
}

// passOnDestinations removes an invoke that has been defined anew. Each new call that may throw unwinds to where it did.
func (w *worker) passOnDestinations(root *ir.Value) {
	w.Dom() // It tells later whether the landing pad was cut off.
	onUnwind := func(phi *ir.Value) *ir.Value { return phi.IncomingFor(root.Block) }
	var end *ir.Value
	for _, call := range w.throwing {
		// A split may leave either half in the old Block, so the root's destinations are read after it.
		upper, normal := root.Block, root.Successors()[0]
		if call.Next() != root {
			upper, normal = call.Next().SplitBefore("returned")
		}
		invoke := call.CloneAsInvoke(normal, root.Successors()[1])
		if upper == root.Block {
			end = invoke
			invoke.SetMetadata("prof", root.Metadata("prof"))
		}
		upper.SetTerminator(invoke, onUnwind)
		invoke.TakeName(call)
		call.ReplaceAllUsesWith(invoke)
		call.Erase()
	}
	if end == nil {
		w.rewired = append(w.rewired, root.Successors()...)
		root.Block.SetTerminator(w.Func.NewBranch(root.Successors()[0]), onUnwind)
	}
}
