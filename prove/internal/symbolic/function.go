package symbolic

// This file runs the instructions of an ir.Function, with their attributes and metadata.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// Run runs two functions on the same inputs.
func (w *World) Run(source, target *ir.Function) {
	if signature(source.Global.ValueType) != signature(target.Global.ValueType) {
		notCovered("the two functions have different types")
	}
	var args []*Value
	for _, p := range source.Params {
		args = append(args, w.Input(p.Ref(), p.Type, !p.Attrs().Has(ir.UndefinedBehaviorAttrs|ir.AttrByVal)))
	}
	w.Source.prepare(source)
	w.Target.prepare(target)
	for i, p := range source.Params {
		w.separate(args[i], p, target.Params[i])
	}
	// The target goes first, so that the source can choose to do likewise.
	w.Target.run(target, source, args)
	w.Source.run(source, target, args)
}

// signature is the same for types that are laid out alike, whichever module names them.
func signature(t *ir.Type) string {
	if t.Kind != ir.StructKind && t.Kind != ir.ArrayKind && t.Kind != ir.FuncKind {
		return t.String()
	}
	text := fmt.Sprint("(", t.Kind, t.Len, t.Packed, t.Variadic)
	for _, member := range append([]*ir.Type{t.Elem}, t.Fields...) {
		if member != nil {
			text += " " + signature(member)
		}
	}
	return text + ")"
}

func (m *Machine) prepare(f *ir.Function) {
	m.limits = limits{attrs: f.Attrs(), effects: f.Attrs().Memory()}
	m.Flushing, m.leaks = m.flushing(f), map[string]bool{}
	m.mayAccessNull(ir.Ptr)
	for v := range f.Instructions() {
		for i := range v.NumOperands() {
			base, _, _ := m.Layout.StripOffsets(v.Operand(i))
			if base.Op == ir.OpAlloca && (v.Op.IsCall() && v.Intrinsic() == nil || v.Op == ir.OpStore && i == 0 || v.Op == ir.OpRet) {
				m.leaks[siteOf(base)] = true
			}
		}
	}
}

// separate gives a byval or noalias argument an object of its own.
func (w *World) separate(arg *Value, source, target *ir.Value) {
	const special = ir.AttrByVal | ir.AttrNoAlias
	ours, theirs := kinds(special, source.Attrs()), kinds(special, target.Attrs())
	if theirs&^ours != 0 || (ours^theirs)&ir.AttrByVal != 0 {
		notCovered("%s gains noalias, or changes in byval", source.Ref())
	}
	if ours == 0 || !arg.Type.IsPointer() {
		return
	}
	o := &object{kind: restricted, name: source.Ref(), width: w.Width(arg.Type), align: 1, owners: []*Machine{w.Source, w.Target}}
	w.newObject(o)
	if arg.Lanes[0].Object = o.number; ours&ir.AttrByVal != 0 {
		o.kind, o.size, o.align = copied, w.Int(o.width, int(w.Layout.AllocSize(source.Attrs().Pointee()))), max(source.Attrs().Align(), 1)
		arg.Lanes[0].Bits, arg.Lanes[0].Poison = w.base(o.number, o.width), w.False
	}
	w.Source.locals, w.Target.locals = append(w.Source.locals, o), append(w.Target.locals, o)
}

func (m *Machine) run(f, counterpart *ir.Function, inputs []*Value) {
	args := make([]*Value, len(inputs))
	for i, p := range f.Params {
		m.Site = ""
		if args[i] = m.constrain(inputs[i], p.Ref(), p.Attrs()); !p.Type.IsPointer() {
			continue
		}
		leaf, attrs := args[i].Lanes[0].Object, kinds(accessAttrs, p.Attrs())
		if m.limits.arguments = append(m.limits.arguments, leaf); attrs != 0 {
			m.limits.params = append(m.limits.params, limitedParam{leaf, attrs, attrs &^ kinds(accessAttrs, counterpart.Params[i].Attrs())})
		}
		if p.Attrs().Has(ir.AttrDereferenceable | ir.AttrDereferenceableOrNull) {
			m.limits.dereferenceable = append(m.limits.dereferenceable, leaf)
		}
		m.unmodelled(p.Attrs(), counterpart.Params[i].Attrs())
	}
	m.unmodelled(f.Global.ResultAttrs, counterpart.Global.ResultAttrs)
	m.unmodelled(f.Attrs(), counterpart.Attrs())
	result := m.Inline(f, args)
	m.Site = "the result"
	result = m.constrain(m.Use(result), "the result", f.Global.ResultAttrs)
	m.Undefined(m.Truth(f.Attrs().Has(ir.AttrNoReturn)), "a noreturn function returns")
	for i, p := range f.Params {
		if p.Attrs().Has(ir.AttrReturned) && len(args[i].Lanes) == len(result.Lanes) {
			arg := m.Use(args[i])
			m.Undefined(m.And(m.Not(m.AnyPoison(arg)), m.worse(arg, result), m.Truth(!arg.Varies())), "the result is not the returned parameter")
		}
	}
	for _, l := range result.Lanes {
		if l.Object != nil {
			m.capture(l.Object, m.Not(l.Poison))
		}
	}
	m.Exit(result)
}

// CallKnown runs a function as if it were called here, and leaves its steps out of the trace.
func (m *Machine) CallKnown(f *ir.Function, args []*Value) *Value {
	args, steps, faults := slices.Clone(args), len(m.trace), len(m.faults)
	for i, p := range f.Params {
		args[i] = m.constrain(args[i], p.Ref(), p.Attrs())
	}
	result := m.constrain(m.Use(m.Inline(f, args)), "the result", f.Global.ResultAttrs)
	m.trace = m.trace[:steps]
	for i := faults; i < len(m.faults); i++ {
		m.faults[i].step = steps
	}
	return result
}

// unmodelled notes the promises that have no meaning here.
func (m *Machine) unmodelled(ours, theirs *ir.Attrs) {
	const promises = ir.AttrDeadOnReturn | ir.AttrDeadOnUnwind | ir.AttrInitializes | ir.AttrWritable | ir.AttrSpeculatable | ir.AttrInAlloca | ir.AttrPreallocated
	const onlyIfAdded = ir.AttrNoAlias | ir.AttrNoSync | ir.AttrNoRecurse | ir.AttrNoCallback
	partial := func(a *ir.Attrs) bool { return strings.Contains(a.String(), "captures(") && !a.Has(ir.AttrNoCapture) }
	if added := kinds(promises|onlyIfAdded, ours)&^kinds(promises|onlyIfAdded, theirs) != 0 ||
		partial(ours) && ours.String() != theirs.String() && !theirs.Has(ir.AttrNoCapture); added || ours.Has(promises) {
		m.breach(m.True, added, "it may depend on an attribute that is not modelled, among: "+ours.String())
	}
}

func siteOf(v *ir.Value) string {
	if v.Type == ir.Void {
		return v.Op.String()
	}
	return v.Ref()
}

func (r *frame) operand(v *ir.Value) *Value {
	if v.Op != ir.OpArgument && !v.Op.IsInstruction() {
		return r.Constant(v)
	}
	return r.Use(r.values[v.ID])
}

// settled returns an operand that must be well defined, which spares its later uses the question.
func (r *frame) settled(v *ir.Value, what string) *Value {
	if v.Op != ir.OpArgument && !v.Op.IsInstruction() {
		return r.Settle(r.Constant(v), what)
	}
	old := r.values[v.ID]
	value := r.Settle(old, what)
	if value != old {
		value.unsettled, r.values[v.ID] = old, value
	}
	return value
}

func (r *frame) step(v *ir.Value) {
	r.Site = siteOf(v)
	line := len(r.trace)
	r.Note(func(*Story) string { return "  " + strings.Join(strings.Fields(v.String()), " ") }, nil)
	var result *Value
	switch {
	case v.Op == ir.OpCall || v.Op == ir.OpInvoke:
		result = r.callInstruction(v)
	case v.Op.IsTerminator():
		r.terminate(v)
		return
	case v.Op == ir.OpPhi:
		if result = r.values[v.ID]; v.Flags != 0 && result != nil {
			result = r.Execute(r.instruction(v), []*Value{r.Use(result)})
		}
	case v.Op == ir.OpLandingPad:
		result, _ = r.call(&Callee{Name: "landingpad", Kind: "landingpad", Effects: ir.MemoryAttr{Inaccessible: ir.ReadWriteAccess}, Attrs: returns, Special: true}, nil, v.Type)
	default:
		if (v.Op == ir.OpLoad && r.storeSize(v.Type) > 0) || v.Op == ir.OpStore && r.storeSize(v.Operand(0).Type) > 0 {
			r.settled(v.Operand(v.NumOperands()-1), "the address")
		}
		operands := make([]*Value, v.NumOperands())
		for i := range operands {
			operands[i] = r.operand(v.Operand(i))
		}
		if v.IsVolatile() || v.Ordering > ir.Unordered {
			result = r.synchronize(v, operands)
		} else {
			result = r.Execute(r.instruction(v), operands)
		}
		if result = r.annotate(v, result); v.Op == ir.OpAlloca {
			r.allocated(v, result)
		}
	}
	r.values[v.ID], r.trace[line].result = result, result
}

// allocated makes a slot dead at first, if a marker starts its lifetime.
func (r *frame) allocated(v *ir.Value, pointer *Value) {
	var marked func(v *ir.Value) bool
	marked = func(v *ir.Value) bool {
		for use := range v.Uses() {
			if user := use.User; user.IntrinsicName() == "llvm.lifetime.start" || (user.Op == ir.OpGEP || user.Op == ir.OpBitCast) && user != v && marked(user) {
				return true
			}
		}
		return false
	}
	if marked(v) {
		r.setStatus(r.local(pointer.Lanes[0].Object), status{r.False, r.False})
	}
}

func (r *frame) terminate(v *ir.Value) {
	targets := v.Successors()
	switch {
	case v.Op == ir.OpRet:
		result := void()
		if v.NumOperands() > 0 {
			result = r.operand(v.Operand(0))
		}
		r.returns, r.results = append(r.returns, r.State), append(r.results, result)
	case v.Op == ir.OpUnreachable:
		r.Undefined(r.True, "it is unreachable")
	case v.Op == ir.OpResume:
		r.call(&Callee{Name: "resume", Kind: "resume", Effects: everything, Attrs: ir.AttrNoReturn, Special: true}, []*Value{r.operand(v.Operand(0))}, ir.Void)
	case v.Op == ir.OpBr && v.NumOperands() == 0:
		r.follow(v.Block, targets[0], r.True)
	case v.Op == ir.OpBr:
		taken := r.Is(r.settled(v.Operand(0), "the condition").Lanes[0].Bits, 1)
		r.follow(v.Block, targets[0], taken)
		r.follow(v.Block, targets[1], r.Not(taken))
	case v.Op == ir.OpSwitch:
		selector, none := r.settled(v.Operand(0), "the condition").Lanes[0].Bits, r.True
		for i := 1; i < len(targets); i++ {
			taken := r.Eq(selector, r.Constant(v.Operand(i)).Lanes[0].Bits)
			r.follow(v.Block, targets[i], taken)
			none = r.And(none, r.Not(taken))
		}
		r.follow(v.Block, targets[0], none)
	default:
		notCovered("%s", v.Op)
	}
}
