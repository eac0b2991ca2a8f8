// Package core declares the guard functions and actions that are not about any one transformation.
package core

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// Entries returns the package's part of the table.
func Entries() []*native.Entry {
	return slices.Concat(
		native.Topic("Values and instructions", append(valueEntries(), literalEntries()...)...),
		floatEntries(),
		native.Topic("Types", typeEntries()...),
		native.Topic("Metadata and attributes", metadataEntries()...),
		native.Topic("Masks and vector constants", vectorEntries()...),
		native.Topic("Addresses", addressEntries()...),
		native.Topic("Instrumenting a function", functionEntries()...),
		native.Topic("General actions", actionEntries()...),
	)
}

// free is the meaning of a condition that says nothing about a value's bits.
const free = "(free)"

// ofInstruction makes a question about instructions false for other values.
func ofInstruction(f func(*ir.Value) bool) func(*ir.Value) bool {
	return func(v *ir.Value) bool { return v.Op.IsInstruction() && f(v) }
}

func valueEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("one_use(v)", "The instruction or argument has exactly one use; debug records do not count.", oneUse).Means(free),
		native.Func1("is_unused(v)", "The instruction or argument has no use.", unused).Means(free).Implies(native.Unused).ImpliesUnless(native.Used),
		native.Field("use_count(v)", "How many uses the instruction or argument has.", (*ir.Value).NumUses),
		native.Func1("users(v)", "The instructions that use it, once for each use. A constant has none.", users),
		native.Func1("operands(v)", "The instruction's operands, as printed; a call's callee is last.", operands),
		native.Func2("operand(v, i)", "Operand i, counted from 0.", operand).Means("(operand v i)"),
		native.Field("opcode(v)", `The instruction's keyword, such as "getelementptr"; "" for any other value.`, opcode).Means("(opcode v)"),
		native.Field("callee_name(v)", `What a call calls, without the @ or an intrinsic's type suffix; "" if it is no direct call.`, calleeName).Means("(callee v)"),
		native.Field("name_of(v)", `Its name without the % or @; "" if it is only numbered.`, func(v *ir.Value) string { return ir.RealName(v.Name) }),
		native.Func0("function_name()", "The name of the function that is being rewritten.", func(c *native.Context) string { return ir.RealName(c.Func.Name) }),
		native.Field("is_constant(v)", "It is a constant of any kind, or the address of a global.", func(v *ir.Value) bool { return v.Op.IsConstant() }).Means(free).Implies(native.IsConstant),
		native.Field("is_argument(v)", "It is a parameter of the function.", func(v *ir.Value) bool { return v.Op == ir.OpArgument }).Means(free),
		native.Field("is_instruction(v)", "It is an instruction.", func(v *ir.Value) bool { return v.Op.IsInstruction() }).Means(free),
		native.Func1("constant_of(v)", "The number in an integer constant or splat.", constantOf).
			Means("(let c (some (width v) true) (when (known (= c v)) c))"),
		native.Func2("has_flag(v, flag)", "The instruction has the flag: has_flag(%a, nsw).", hasFlag).Means("(has_flag v flag)"),
		native.Func1("align_of(v)", "The alignment of a load, store or alloca, in bytes.", alignOf).Means("(alignment v)"),
		native.Func2("align_of(call, i)", "The alignment that a call promises for its pointer argument i, or 1.", argumentAlign),
		native.Field("is_volatile(v)", "It is a volatile access or memory intrinsic.", ofInstruction((*ir.Value).IsVolatile)),
		native.Field("is_atomic(v)", "It has a memory ordering.", func(v *ir.Value) bool { return v.Ordering != ir.NotAtomic }),
		native.Field("reads_memory(v)", "It may read memory.", ofInstruction((*ir.Value).MayReadMemory)),
		native.Field("writes_memory(v)", "It may write memory.", ofInstruction((*ir.Value).MayWriteMemory)).Means("(writes_memory v)"),
		native.Field("has_side_effects(v)", "It may write memory, throw or not return.", ofInstruction((*ir.Value).HasSideEffects)),
		native.Field("is_removable(v)", "The instruction can be erased once nothing uses it.", ofInstruction((*ir.Value).Removable)).Implies(native.Removable),
		native.Field("block_of(v)", "The block that the instruction is in.", func(v *ir.Value) *ir.Block { return v.Block }).Means("(block_of v)"),
		native.Func2("dominates(a, b)", "Value a is available at instruction b.", dominates),
		native.Func2("min(a, b)", "The lesser int.", func(_ *native.Context, a, b int) int { return min(a, b) }).Means("(if (< a b) a b)"),
		native.Func2("max(a, b)", "The greater int.", func(_ *native.Context, a, b int) int { return max(a, b) }).Means("(if (< a b) b a)"),
	}
}

func oneUse(c *native.Context, v *ir.Value) bool {
	if v.NumUses() == 1 || !c.Explaining {
		return v.NumUses() == 1
	}
	for use := range v.Uses() {
		if use.User != c.Root && !feeds(use.User, c.Root) {
			return c.Because("%s is also used by %s", native.Ref{Value: v}, native.Place{Value: use.User})
		}
	}
	return c.Because("%s has %d uses", native.Ref{Value: v}, v.NumUses())
}

func feeds(v, user *ir.Value) bool { return v.NumUses() == 1 && v.FirstUse().User == user }

func unused(c *native.Context, v *ir.Value) bool {
	return v.NumUses() == 0 || c.Explaining && c.Because("%s is used by %s", native.Ref{Value: v}, native.Place{Value: v.FirstUse().User})
}

func users(c *native.Context, v *ir.Value) []*ir.Value {
	list := c.NewValues(v.NumUses())
	for use := range v.Uses() {
		list = append(list, use.User)
	}
	return list
}

func operands(c *native.Context, v *ir.Value) []*ir.Value {
	list := c.NewValues(v.NumOperands())[:v.NumOperands()]
	for i := range list {
		list[i] = v.Operand(i)
	}
	return list
}

func operand(_ *native.Context, v *ir.Value, i int) *ir.Value {
	if i < 0 || i >= v.NumOperands() {
		return nil
	}
	return v.Operand(i)
}

func opcode(v *ir.Value) string {
	if !v.Op.IsInstruction() {
		return ""
	}
	return v.Op.String()
}

func calleeName(v *ir.Value) string {
	switch {
	case !v.Op.IsCall() || v.Callee().Op != ir.OpGlobal:
		return ""
	case v.Intrinsic() != nil:
		return v.Intrinsic().Name
	}
	return ir.RealName(v.Callee().Name)
}

func constantOf(c *native.Context, v *ir.Value) ir.Int {
	n, ok := v.Int()
	if !ok {
		c.Undefined()
	}
	return n
}

func hasFlag(_ *native.Context, v *ir.Value, flag ir.Flags) bool { return v.Flags.Has(flag) }

func alignOf(c *native.Context, v *ir.Value) int {
	if !slices.Contains([]ir.Op{ir.OpLoad, ir.OpStore, ir.OpAlloca, ir.OpCmpXchg, ir.OpAtomicRMW}, v.Op) {
		c.Undefined()
		return 0
	}
	return int(v.Align())
}

func argumentAlign(c *native.Context, call *ir.Value, i int) int {
	if !isPointerArgument(call, i) {
		c.Undefined()
		return 0
	}
	return int(max(call.ArgAttrs(i).Align(), 1))
}

func isPointerArgument(call *ir.Value, i int) bool {
	return call.Op.IsCall() && 0 <= i && i < call.NumArgs() && call.Operand(i).Type.IsPointer()
}

func dominates(c *native.Context, a, b *ir.Value) bool {
	if !b.Op.IsInstruction() {
		c.Undefined()
		return false
	}
	return !a.Op.IsInstruction() || c.Dom().Dominates(a, b)
}
