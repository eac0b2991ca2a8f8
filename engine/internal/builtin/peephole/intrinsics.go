package peephole

// This file serves the rules on a machine's intrinsics. They say which lanes of its operands
// an intrinsic reads; this finds the work that feeds no such lane.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// maxTrimmedSteps bounds the operands that trim_argument looks at, in all.
const maxTrimmedSteps = 128

func machineIntrinsics() []*native.Entry {
	return []*native.Entry{
		native.Func2("is_call_of(v, family)", `Whether v calls an intrinsic of the family, which is written as a callee is: is_call_of(%v, "llvm.x86.*.psrai.*").`, isCallOf),
		native.Func1("promises_nothing(call)", "Whether a call has no noundef, range or nofpclass on its result or on an argument, which a new operand could break.", promisesNothing),
		native.Func2("promises_nothing(call, i)", "The same, where only argument i is to change.", promisesNothingOf),
		native.Func2("splat_like(c, v)", "The vector constant of v's type, fixed or scalable, that has the number c in every lane.", splatLike),
		native.Action3("trim_argument CALL, INDEX, LANES",
			"Drops the inserts and shuffles under an argument that only feed lanes other than these, which may become poison. The rule does not match if there are none.",
			trimArgument).Requires(native.Func3("", "", canTrimArgument)),
		native.Maker(native.Func3("phi_of_operands PHI, INDEX, TYPE", "A new phi beside this one, which takes that operand of each of its inputs. They must be instructions other than phis, and the operands of that type.", phiOfOperands)).
			Requires(native.Func3("", "", canTakeOperands)),
	}
}

func isCallOf(_ *native.Context, v *ir.Value, family string) bool {
	return rule.IsUnknownIntrinsic(v) && rule.IsValidFamily(family) && rule.InFamily(v.Callee().Name, family)
}

const promises = ir.AttrNoUndef | ir.PoisonAttrs

func promisesResult(call *ir.Value) bool {
	return call.HasAttr(promises) || slices.ContainsFunc(call.Attachments(), func(a ir.Attachment) bool {
		return a.Kind == "range" || a.Kind == "noundef" || a.Kind == "nofpclass"
	})
}

func promisesNothing(_ *native.Context, call *ir.Value) bool {
	if !call.Op.IsCall() || promisesResult(call) {
		return false
	}
	for i := range call.NumArgs() {
		if call.ArgHasAttr(i, promises) {
			return false
		}
	}
	return true
}

func promisesNothingOf(_ *native.Context, call *ir.Value, i int) bool {
	return call.Op.IsCall() && 0 <= i && i < call.NumArgs() && !promisesResult(call) && !call.ArgHasAttr(i, promises|ir.AttrReturned)
}

func splatLike(_ *native.Context, c, v *ir.Value) *ir.Value {
	if !v.Type.IsVector() || v.Type.Elem != c.Type {
		return nil
	}
	if n, ok := c.Int(); ok {
		return ir.ConstInt(v.Type, n)
	}
	if n, ok := c.FloatBits(); ok {
		return ir.ConstFloatBits(v.Type, n)
	}
	return nil
}

func canTakeOperands(_ *native.Context, phi *ir.Value, i int, t *ir.Type) bool {
	if phi.Op != ir.OpPhi || i < 0 || phi.NumOperands() > maxSearchedEdges {
		return false
	}
	for k := range phi.NumOperands() {
		input := phi.Operand(k)
		if !input.Op.IsInstruction() || input.Op == ir.OpPhi || i >= input.NumOperands() || input.Operand(i).Type != t {
			return false
		}
	}
	return t.Sized()
}

func phiOfOperands(c *native.Context, phi *ir.Value, i int, t *ir.Type) *ir.Value {
	made := c.Func.NewInstruction(ir.OpPhi, t)
	for k := range phi.NumOperands() {
		made.AddIncoming(phi.Operand(k).Operand(i), phi.IncomingBlock(k))
	}
	made.InsertBefore(phi)
	return made
}

// lanesBehind returns the lanes of operand i on which some lanes of v depend. Both are vectors.
// It fails if poison in the operand's other lanes may do harm.
func lanesBehind(v *ir.Value, i int, read laneSet) (behind laneSet, ok bool) {
	from := v.Operand(i).Type
	if !isTraced(v.Type) || !isTraced(from) {
		return 0, false
	}
	switch n, m := int(from.Len), int(v.Type.Len); v.Op {
	case ir.OpInsertElement:
		if lane, ok := v.Operand(2).IntBelow(v.Type.Len); ok {
			read &^= 1 << lane
		}
		return read, true
	case ir.OpShuffleVector:
		mask := v.Mask()
		for lane := range read.each {
			if mask[lane] >= 0 && mask[lane]/n == i {
				behind |= 1 << (mask[lane] % n)
			}
		}
		return behind, i < 2
	case ir.OpBitCast:
		for lane := range read.each {
			for source := lane * n / m; source*m < (lane+1)*n; source++ {
				behind |= 1 << source
			}
		}
		return behind, true
	}
	return read, isLaneWise(v) && !isDivision(v.Op)
}

// simplerInLanes returns an earlier value or a constant that has what v has in the given lanes, or nil.
func simplerInLanes(v *ir.Value, read laneSet) *ir.Value {
	switch {
	case v.Op.IsConstant():
		return nil
	case read == 0:
		return ir.Poison(v.Type)
	case v.Op != ir.OpInsertElement && v.Op != ir.OpShuffleVector:
		return nil
	}
	if constant := constantInLanes(v, read); constant != nil {
		return constant
	}
	if v.Op == ir.OpInsertElement {
		if lane, ok := v.Operand(2).IntBelow(v.Type.Len); ok && read&(1<<lane) == 0 {
			return v.Operand(0)
		}
		return nil
	}
	mask := v.Mask()
	for i := range 2 {
		inPlace := v.Operand(i).Type == v.Type
		for lane := range read.each {
			inPlace = inPlace && (mask[lane] < 0 || mask[lane] == i*len(mask)+lane)
		}
		if inPlace {
			return v.Operand(i)
		}
	}
	return nil
}

// constantInLanes fills the other lanes with zero.
func constantInLanes(v *ir.Value, read laneSet) *ir.Value {
	lanes := make([]*ir.Value, v.Type.Len)
	for lane := range read.each {
		if lanes[lane] = laneValue(v, lane); lanes[lane] == nil || !lanes[lane].Op.IsConstant() {
			return nil
		}
	}
	for lane := range (allLanes(v.Type) &^ read).each {
		lanes[lane] = ir.Zero(v.Type.Elem)
	}
	return ir.Aggregate(v.Type, lanes)
}

// A trimmer walks the values that only one argument uses. It changes them only if it applies.
type trimmer struct {
	applies, found bool
	steps          int
}

func (t *trimmer) operand(user *ir.Value, i int, read laneSet) {
	for t.steps++; t.steps <= maxTrimmedSteps; t.steps++ {
		v := user.Operand(i)
		simpler := simplerInLanes(v, read)
		if simpler == nil {
			t.under(v, read)
			return
		}
		if t.found = true; !t.applies {
			return
		}
		user.SetOperand(i, simpler)
	}
}

func (t *trimmer) under(v *ir.Value, read laneSet) {
	if !v.Op.IsInstruction() || v.NumUses() != 1 {
		return
	}
	for i := range v.NumOperands() {
		if behind, ok := lanesBehind(v, i, read); ok {
			t.operand(v, i, behind)
		}
	}
}

func (t *trimmer) argument(call *ir.Value, i int, lanes []int) {
	if !call.Op.IsCall() || call.Erased() || i < 0 || i >= call.NumArgs() || !isTraced(call.Operand(i).Type) ||
		call.ArgHasAttr(i, ir.AttrNoUndef) || call.HasAttr(ir.AttrNoUndef) {
		return
	}
	var read laneSet
	for _, lane := range lanes {
		if lane < 0 || lane >= int(call.Operand(i).Type.Len) {
			return
		}
		read |= 1 << lane
	}
	t.operand(call, i, read)
}

func canTrimArgument(_ *native.Context, call *ir.Value, i int, lanes []int) bool {
	var t trimmer
	t.argument(call, i, lanes)
	return t.found
}

func trimArgument(_ *native.Context, call *ir.Value, i int, lanes []int) {
	t := trimmer{applies: true}
	if t.argument(call, i, lanes); t.found {
		// Only a change to the call itself has it visited again.
		argument := call.Operand(i)
		call.SetOperand(i, ir.Poison(argument.Type))
		call.SetOperand(i, argument)
	}
}
