package learn

// This file is a rule in the making: a pair, and what has been freed of it.

import (
	"maps"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// A site is an operand of an instruction, or one of the places below.
type site struct {
	user  *ir.Value // nil for the result, where that is no new instruction
	index int
}

const (
	resultType = -1 - iota
	elementType
	alignment
)

type draft struct {
	*pair
	name string
	// cut has the instructions that stand for any value.
	cut map[*ir.Value]bool
	// flags replaces an instruction's own.
	flags map[*ir.Value]string
	// constants has the name or the expression of those that are not written out.
	constants map[site]string
	// types names those that are open.
	types map[*ir.Type]string
	// silent has the types and alignments that are left out.
	silent map[site]bool
	// open is the predicate, if any, that is written as P.
	open  ir.Pred
	guard []string
	kept  []*ir.Value
}

func newDraft(p *pair, name string) *draft {
	return &draft{
		pair: p, name: name, cut: map[*ir.Value]bool{}, flags: map[*ir.Value]string{},
		constants: map[site]string{}, types: map[*ir.Type]string{}, silent: map[site]bool{},
	}
}

// with returns a changed copy.
func (d *draft) with(change func(*draft)) *draft {
	c := *d
	c.cut, c.flags, c.constants, c.types, c.silent = maps.Clone(d.cut), maps.Clone(d.flags), maps.Clone(d.constants), maps.Clone(d.types), maps.Clone(d.silent)
	c.guard, c.kept = slices.Clone(d.guard), slices.Clone(d.kept)
	change(&c)
	return &c
}

func (d *draft) when(clauses ...string) *draft {
	return d.with(func(d *draft) {
		d.guard = append(d.guard, slices.DeleteFunc(slices.Clone(clauses), func(c string) bool { return c == "" })...)
	})
}

// needed lists, in the order of a rule, the instructions of f that lead to some goals and that stop lets through.
func needed(f *ir.Function, last *ir.Block, goals []*ir.Value, stop func(*ir.Value) bool) (lines []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for len(goals) > 0 {
		v := goals[0]
		if goals = goals[1:]; v != nil && v.Block != nil && v.Func() == f && !seen[v] && !stop(v) {
			seen[v], goals = true, append(goals, operands(v)...)
		}
	}
	lines = slices.DeleteFunc(instructions(f), func(v *ir.Value) bool { return !seen[v] })
	inLast := func(v *ir.Value) bool { return v.Block == last }
	return append(slices.DeleteFunc(slices.Clone(lines), inLast), slices.DeleteFunc(lines, func(v *ir.Value) bool { return !inLast(v) })...)
}

// flow lists what makes a function's blocks what they are.
func flow(f *ir.Function, last *ir.Block) []*ir.Value {
	return slices.DeleteFunc(instructions(f), func(v *ir.Value) bool {
		return v.Block == last || v.Block == f.Entry() && !v.Op.IsTerminator()
	})
}

// pattern lists the instructions that the rule matches, the root last.
func (d *draft) pattern() []*ir.Value {
	goals := slices.Concat([]*ir.Value{d.root}, d.erased, flow(d.src, d.root.Block))
	lines := needed(d.src, d.root.Block, goals, func(v *ir.Value) bool { return d.cut[v] })
	if slices.ContainsFunc(lines, touchesMemory) {
		goals = append(goals, slices.DeleteFunc(instructions(d.src), func(v *ir.Value) bool { return !isWrite(v) || v.Block != d.root.Block || d.root.Before(v) })...)
		lines = needed(d.src, d.root.Block, goals, func(v *ir.Value) bool { return d.cut[v] })
	}
	return lines
}

// replacement lists the instructions that the rule makes.
func (d *draft) replacement() []*ir.Value {
	ret, _ := onlyReturn(d.tgt)
	return needed(d.tgt, ret.Block, slices.Concat([]*ir.Value{d.result}, d.added, flow(d.tgt, ret.Block)), func(v *ir.Value) bool { return d.twins[v] != nil })
}

func (d *draft) at(s site) *ir.Value {
	if s.user == nil {
		return d.twin(d.result)
	}
	return d.twin(s.user.Operand(s.index))
}

func sitesOf(lines []*ir.Value) (sites []site) {
	for _, v := range lines {
		for i := range operands(v) {
			sites = append(sites, site{v, i})
		}
	}
	return sites
}

// newSites lists the operands of the replacement.
func (d *draft) newSites() []site {
	lines := d.replacement()
	if d.result != nil && !slices.Contains(lines, d.result) {
		return append(sitesOf(lines), site{})
	}
	return sitesOf(lines)
}

// inputs lists the values of which the pattern says nothing.
func (d *draft) inputs() (inputs []*ir.Value) {
	lines := d.pattern()
	for _, s := range sitesOf(lines) {
		if v := d.at(s); d.names[v] != "" && !slices.Contains(lines, v) && !slices.Contains(inputs, v) {
			inputs = append(inputs, v)
		}
	}
	return inputs
}

// reused lists the pattern's instructions that the replacement uses, directly or not.
func (d *draft) reused() []*ir.Value {
	var goals []*ir.Value
	for _, s := range d.newSites() {
		goals = append(goals, d.at(s))
	}
	return needed(d.src, d.root.Block, goals, func(v *ir.Value) bool { return d.cut[v] })
}

// singleUses lists the instructions that must go with the root if the rule is not to add to the code.
func (d *draft) singleUses() (single []*ir.Value) {
	lines, reused := d.pattern(), d.reused()
	added := len(d.replacement()) - len(d.erased)
	if d.result != nil {
		added--
	}
	for _, v := range slices.Backward(lines) {
		uses := slices.DeleteFunc(sitesOf(lines), func(s site) bool { return d.at(s) != v })
		if len(single) < added && len(uses) == 1 && !slices.Contains(reused, v) && !isWrite(v) &&
			(uses[0].user == d.root || slices.Contains(single, uses[0].user) || slices.Contains(d.erased, uses[0].user)) {
			single = append(single, v)
		}
	}
	slices.Reverse(single)
	return single
}

func (d *draft) usesAddresses() bool {
	return slices.ContainsFunc(slices.Concat(d.pattern(), d.replacement()), func(v *ir.Value) bool { return touchesMemory(v) || v.Op == ir.OpGEP })
}

// isShaped reports whether the number of lanes matters to the rule.
func (d *draft) isShaped() bool {
	return slices.ContainsFunc(slices.Concat(d.pattern(), d.replacement()), func(v *ir.Value) bool {
		isVector := func(v *ir.Value) bool { return v.Type.IsVector() }
		switch {
		case v.Op == ir.OpAlloca || v.Op == ir.OpGEP:
			return v.Elem.IsVector()
		case v.Op == ir.OpShuffleVector || v.Op == ir.OpInsertElement || v.Op == ir.OpBitCast || touchesMemory(v):
			return isVector(v) || slices.ContainsFunc(operands(v), isVector)
		}
		return !isVector(v) && slices.ContainsFunc(operands(v), isVector)
	})
}

// typeSites lists the places at which the pattern says what type something has.
func (d *draft) typeSites() (sites []site) {
	inputs := d.inputs()
	for _, v := range d.pattern() {
		for i, operand := range operands(v) {
			if at := slices.Index(inputs, operand); at >= 0 || operand.Op.IsConstant() && isLoose(site{v, i}) {
				if sites = append(sites, site{v, i}); at >= 0 {
					inputs = slices.Delete(inputs, at, at+1)
				}
			}
		}
		if v.Op.IsCast() || v.Op == ir.OpLoad {
			sites = append(sites, site{v, resultType})
		} else if v.Op == ir.OpGEP || v.Op == ir.OpAlloca {
			sites = append(sites, site{v, elementType})
		}
	}
	return sites
}

// isLoose reports whether an operand's type may not follow from the other operands.
func isLoose(s site) bool {
	if s.user == nil {
		return false
	}
	switch others := operands(s.user); s.user.Op {
	case ir.OpSelect:
		return s.index == 1 && others[2].Op.IsConstant()
	case ir.OpPhi:
		return s.index == 0 && !slices.ContainsFunc(others, func(v *ir.Value) bool { return !v.Op.IsConstant() })
	case ir.OpCall:
		return s.user.Intrinsic() == nil || touchesMemory(s.user)
	case ir.OpShuffleVector:
		return s.index != 1
	}
	return !s.user.Op.IsBinary() && s.user.Op != ir.OpICmp && s.user.Op != ir.OpFCmp && s.user.Op != ir.OpSwitch
}

// isIndex reports whether an operand picks a part of something, and so has no bearing on the rule's other types.
func isIndex(s site) bool {
	if s.user == nil {
		return false
	}
	op := s.user.Op
	return op == ir.OpAlloca || s.index > 0 && (op == ir.OpGEP || op == ir.OpExtractElement) || s.index == 2 && (op == ir.OpInsertElement || op == ir.OpShuffleVector) ||
		op == ir.OpCall && s.user.Intrinsic() != nil && s.user.Intrinsic().Signature().Param(s.index).Immediate
}

func (d *draft) typeAt(s site) *ir.Type {
	switch s.index {
	case resultType:
		return s.user.Type
	case elementType:
		return s.user.Elem
	}
	return d.at(s).Type
}

// openable lists the integer and floating-point types that the pattern can bind to names.
func (d *draft) openable() (types []*ir.Type) {
	for _, s := range d.typeSites() {
		t := d.typeAt(s)
		if d.isShaped() {
			t = t.Scalar()
		}
		isNumber := t.Scalar().IsFloat() || t.Scalar().IsInt() && t.Scalar() != ir.I1
		if isNumber && !slices.Contains(types, t) && (s.index < 0 || !isIndex(s) || !d.at(s).Op.IsConstant()) {
			types = append(types, t)
		}
	}
	return types
}
