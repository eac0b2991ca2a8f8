package refine

// This file groups the values of a pattern that must have one type, and checks an instruction's types.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// MaxWidth bounds the widths that rules are checked at.
const MaxWidth = 1024

// typing is what the pattern says of its types. What the replacement
// demands of them is found line by line, as the engine finds it.
type typing struct {
	// lines is the pattern, with each `...` written out.
	lines    []*rule.Instruction
	origin   map[*rule.Instruction]*rule.Instruction // of each line in the variant
	blocks   []*rule.Block
	pattern  []*rule.Instruction
	meanings map[string]*ir.Function
	// library is nil unless the rule asks whether a call is the C library's.
	library      *ir.Module
	libraryNames map[*rule.Var]string
	// exits is set if the replacement ends the root's block.
	exits  bool
	groups []group // by class
	// vectors are the pattern's types such as <4 x T>.
	vectors []*rule.Operand
	// erased has the pattern's stores that the replacement erases.
	erased []*rule.Instruction
	// shaped is set unless every lane is computed alike, so that a proof for scalars holds for vectors.
	shaped bool
	// movesLanes, usesBytes and selects say what kinds of instruction it has.
	movesLanes, usesBytes, selects bool
	conflict                       bool
}

// A group is a class with all that must have its type.
type group struct {
	leader   rule.Class
	fixed    *ir.Type
	families ir.Family
	role     role
	// isValue is set if a value, or a lane of one, has the type.
	isValue bool
}

// A role narrows the types that are worth trying.
type role uint8

const (
	anyRole role = iota
	conditionRole
	indexRole
	maskRole
	elementRole // what a GEP indexes, or an alloca allocates
	aggregateRole
)

func inferTypes(variant *rule.Variant, body *rule.Body) *typing {
	t := &typing{meanings: map[string]*ir.Function{}, pattern: variant.Pattern, exits: endsBlock(body), blocks: variant.Blocks, origin: map[*rule.Instruction]*rule.Instruction{}}
	for range body.Classes {
		t.newClass()
	}
	for _, step := range body.Steps {
		if step.Action != nil {
			t.erased = append(t.erased, erasedStore(variant, step))
		}
	}
	checkFlow(variant, body)
	t.openLibrary(body)
	pattern := withMatches(variant, body)
	for _, inst := range pattern {
		t.classify(inst)
	}
	for _, step := range body.Steps {
		if step.Instruction != nil {
			t.classify(step.Instruction)
		}
	}
	t.shaped = t.shaped || asksForShapes(body)
	for _, inst := range pattern {
		line := t.writtenOut(inst)
		t.lines, t.origin[line] = append(t.lines, line), inst
		t.constrain(line)
	}
	for i, g := range t.groups {
		if g.role == elementRole && g.isValue {
			t.groups[i].role = anyRole
		}
	}
	return t
}

// withMatches returns the pattern, led by the line of each `match` on a value of which it says nothing else.
func withMatches(variant *rule.Variant, body *rule.Body) []*rule.Instruction {
	lines := variant.Pattern
	for _, clause := range body.Clauses {
		line := clause.Match
		if line == nil {
			continue
		}
		defines := func(name *rule.Var) bool {
			return slices.ContainsFunc(lines, func(l *rule.Instruction) bool { return l.Result == name }) ||
				slices.ContainsFunc(body.Clauses, func(c *rule.Clause) bool { return c.Var == name })
		}
		isLate := func(o *rule.Operand) bool {
			return o.Form == rule.Computed || o.Form == rule.Named && (defines(o.Var) || o.Var == line.Result)
		}
		if defines(line.Result) || slices.ContainsFunc(line.Operands, isLate) || variant.Blocks != nil {
			notCovered("it matches a value that a guard finds, or that another line has matched")
		}
		lines = append([]*rule.Instruction{line}, lines...)
	}
	return lines
}

func (t *typing) newClass() rule.Class {
	t.groups = append(t.groups, group{leader: rule.Class(len(t.groups)), families: ir.AnyFamily})
	return rule.Class(len(t.groups) - 1)
}

// isOpaque reports whether a line of a pattern is taken for any value. A phi's operands may be those of an earlier trip.
func (t *typing) isOpaque(inst *rule.Instruction) bool {
	return inst.Any || inst.Op == ir.OpPhi && !t.isJoin(inst) && !takesOneValue(inst)
}

// takesOneValue reports whether a phi has the same name for every entry. That value dominates it, so it is of this trip.
func takesOneValue(phi *rule.Instruction) bool {
	return phi.Labels == nil && phi.In == nil && phi.Rest == nil && len(phi.Operands) > 0 &&
		!slices.ContainsFunc(phi.Operands, func(o *rule.Operand) bool {
			return o.Form != rule.Named || o.Var != phi.Operands[0].Var || o.Var == phi.Result
		})
}

func isUnknownCall(inst *rule.Instruction) bool { return inst.Op == ir.OpCall && inst.Intrinsic == nil }

func mnemonic(inst *rule.Instruction) string {
	switch {
	case inst.Intrinsic != nil:
		return "call @" + inst.Intrinsic.Name
	case inst.Callee != nil:
		return "call " + inst.Callee.At.Text()
	}
	return inst.Op.String()
}

func describe(inst *rule.Instruction) *symbolic.Instruction {
	in := &symbolic.Instruction{Op: inst.Op}
	if inst.Intrinsic != nil {
		in.Intrinsic = strings.TrimPrefix(inst.Intrinsic.Name, "llvm.")
	}
	return in
}

// classify says why an instruction is not covered, or notes what kind it is.
func (t *typing) classify(inst *rule.Instruction) {
	switch in := describe(inst); {
	case inst.Any, inst.Op == ir.OpPhi, inst.Op == ir.OpBr, inst.Op == ir.OpSwitch, inst.Op == ir.OpUnreachable, inst.Op == ir.OpRet && t.exits:
	case inst.Atomic || inst.Op == ir.OpAtomicRMW || inst.Op == ir.OpCmpXchg || inst.Flags.Has(ir.Volatile):
		notCovered("volatile and atomic accesses")
	case inst.Site != nil && (inst.Site.Bundles != nil || inst.Site.Invoke):
		notCovered("operand bundles and invokes")
	case isUnknownCall(inst):
		t.shaped = true
	case !symbolic.Knows(in):
		notCovered("%s", mnemonic(inst))
	case inst.Op == ir.OpExtractValue && len(inst.Operands) == 1 && givesPair(inst.Operands[0].Def):
	case inst.Op == ir.OpBitCast, inst.Op == ir.OpLoad, inst.Op == ir.OpStore, strings.HasPrefix(in.Intrinsic, "mem"):
		t.shaped, t.usesBytes = true, true
	case inst.Op == ir.OpGEP, inst.Op == ir.OpAlloca, inst.Op == ir.OpExtractValue, inst.Op == ir.OpInsertValue:
		t.shaped = true
	case in.Intrinsic == "assume":
	case !symbolic.IsLaneWise(in):
		t.shaped, t.movesLanes = true, true
	}
	if slices.ContainsFunc(inst.Operands, func(o *rule.Operand) bool { return o.Form == rule.Text }) {
		t.shaped, t.movesLanes = true, true
	}
	written := []*rule.Operand{inst.Type, inst.Elem}
	for _, operand := range inst.Operands {
		written = append(written, operand.Annotation)
	}
	t.shaped = t.shaped || slices.ContainsFunc(written, func(o *rule.Operand) bool { return o != nil && o.Form == rule.SequenceType })
	t.selects = t.selects || inst.Op == ir.OpSelect || inst.Op.IsTerminator()
}

func givesPair(inst *rule.Instruction) bool {
	return inst != nil && inst.Intrinsic != nil && inst.Intrinsic.Result.WithOverflow
}

// asksForShapes reports whether a guard or a $(...) asks what is not the same for a vector as for its lanes.
func asksForShapes(body *rule.Body) (asks bool) {
	var visit func(*rule.Expr)
	visit = func(node *rule.Expr) {
		if node == nil {
			return
		}
		if node.Op == rule.Call {
			asks = asks || slices.ContainsFunc(shapeQuestions, func(word string) bool { return strings.Contains(node.Entry.Meaning(), "("+word+" ") })
		}
		for _, arg := range node.Args {
			visit(arg)
		}
	}
	for _, clause := range body.Clauses {
		visit(clause.Expr())
	}
	for _, step := range body.Steps {
		visit(step.When)
		operands := step.Values()
		if inst := step.Instruction; inst != nil {
			operands = append(operands, inst.Type, inst.Predicate)
			for _, flag := range inst.FlagsIf {
				visit(flag.Condition)
			}
		}
		for _, operand := range operands {
			if operand != nil {
				visit(operand.Expr)
			}
		}
	}
	return asks
}

func signatureOf(inst *rule.Instruction) *ir.Signature {
	if inst.Intrinsic != nil {
		return inst.Intrinsic.Signature()
	}
	return inst.Op.Signature()
}

// writtenOut puts a `_` for each operand that `...` must stand for. A GEP gets at least one index.
func (t *typing) writtenOut(inst *rule.Instruction) *rule.Instruction {
	line := *inst
	if t.isOpaque(inst) {
		if line.Operands = nil; inst.Any {
			notCovered("it matches any instruction")
		}
		return &line
	}
	if inst.Rest == nil {
		return &line
	}
	least, most := signatureOf(inst).Arity()
	if f := t.libraryFunction(inst); f != nil {
		least = len(f.Params)
	} else if inst.Op == ir.OpGEP {
		least = 2
	} else if t.exits && (inst.Op == ir.OpSwitch || inst.Op == ir.OpBr && len(inst.Operands) > 0) {
		least = 1
	} else if inst.Op.IsTerminator() || most < 0 || inst.Rest.Form != rule.Wildcard {
		notCovered("the operands of %s are not written out", mnemonic(inst))
	}
	for line.Operands = slices.Clone(inst.Operands); len(line.Operands) < least; {
		line.Operands = append(line.Operands, &rule.Operand{Form: rule.Wildcard, Class: t.newClass()})
	}
	return &line
}

func (t *typing) constrain(line *rule.Instruction) {
	t.annotation(line.Type, line.Class)
	if t.of(line.Class).isValue = true; t.isOpaque(line) {
		t.of(line.Class).families &^= ir.VoidFamily
		return
	}
	signature, overloads := signatureOf(line), map[int]rule.Class{}
	apply := func(slot ir.Slot, class rule.Class) {
		switch first, seen := overloads[slot.Overload]; {
		case slot.Fixed != nil:
			t.fix(class, slot.Fixed)
		case slot.Mask:
			t.of(class).role = conditionRole
		case slot.IsOverload() && seen:
			t.join(first, class)
		case slot.IsOverload():
			overloads[slot.Overload] = class
		}
		if slot.Family != 0 {
			t.of(class).families &= slot.Family
		}
	}
	if apply(signature.Result, line.Class); t.meaningOf(line) != nil {
		t.fix(line.Class, t.meaningOf(line).Global.ValueType.Elem)
	}
	if f := t.libraryFunction(line); f != nil && (len(f.Params) != len(line.Operands) || slices.ContainsFunc(line.Operands[len(f.Params)-1:], isNoPointer) && strings.HasSuffix(f.Name, "printf")) {
		notCovered("@%s has no stated meaning for these arguments", f.Name)
	}
	for i, operand := range line.Operands {
		t.annotation(operand.Annotation, operand.Class)
		if apply(signature.Param(i), operand.Class); t.parameterType(line, i) != nil {
			t.fix(operand.Class, t.parameterType(line, i))
		}
		switch g := t.of(operand.Class); {
		case line.HasDefaultType(i) && !isUnknownCall(line) && line.Op != ir.OpRet && g.role == anyRole:
			g.role = indexRole
		case line.Op == ir.OpShuffleVector && i == 2:
			g.role = maskRole
		case i == 0 && (line.Op == ir.OpExtractValue || line.Op == ir.OpInsertValue):
			g.role = aggregateRole
		}
		t.of(operand.Class).families &= familiesOf(operand)
		t.of(operand.Class).isValue = true
	}
	if line.Elem != nil {
		t.annotation(line.Elem, line.Elem.Class)
		t.of(line.Elem.Class).role = elementRole
	}
}

func isNoPointer(operand *rule.Operand) bool {
	return operand.Annotation != nil && operand.Annotation.Type != ir.Ptr
}

// familiesOf returns the types that an operand's spelling allows.
func familiesOf(operand *rule.Operand) ir.Family {
	switch {
	case operand.Form == rule.Integer:
		return ir.IntegerFamily
	case operand.Form == rule.Float, operand.Kind() == native.Float:
		return ir.FloatFamily
	case operand.Form == rule.Global, operand.Form == rule.Keyword && operand.Keyword == ir.OpNull:
		return ir.PointerFamily
	case operand.Kind() == native.Constant:
		return ir.IntegerFamily
	}
	return ir.AnyFamily &^ ir.VoidFamily
}

func (t *typing) annotation(written *rule.Operand, class rule.Class) {
	if written == nil {
		return
	}
	switch t.join(class, written.Class); written.Form {
	case rule.FixedType:
		t.fix(class, written.Type)
	case rule.BoolType:
		t.of(class).role = conditionRole
	case rule.TextType, rule.SequenceType:
		lanesOf(written)
		t.vectors = append(t.vectors, written)
		t.annotation(written.Elem, written.Elem.Class)
		lane := t.of(written.Elem.Class)
		lane.isValue, lane.families = true, lane.families&^ir.VoidFamily
	}
}

// lanesOf returns the 4 of <4 x T>. No other type that has a name in it is covered.
func lanesOf(written *rule.Operand) int64 {
	if written.Form != rule.SequenceType || written.Name != "<" || written.Len.Form != rule.Integer {
		notCovered("the type %s", written.At.Text())
	}
	lanes, _ := written.Len.Int.Int64()
	return lanes
}

func (t *typing) of(class rule.Class) *group {
	for t.groups[class].leader != class {
		class = t.groups[class].leader
	}
	return &t.groups[class]
}

func (t *typing) join(a, b rule.Class) {
	if x, y := t.of(a), t.of(b); x != y {
		y.leader, x.families, x.role = x.leader, x.families&y.families, max(x.role, y.role)
		x.isValue = x.isValue || y.isValue
		if y.fixed != nil {
			t.fix(a, y.fixed)
		}
	}
}

func (t *typing) fix(class rule.Class, to *ir.Type) {
	g := t.of(class)
	to = t.modelled(to)
	t.conflict = t.conflict || g.fixed != nil && g.fixed != to
	g.fixed = to
}

// modelled returns the type that stands for a written one: itself, or that of one lane.
func (t *typing) modelled(written *ir.Type) *ir.Type {
	switch {
	case written.Scalar().IsInt() && written.Scalar().Bits > MaxWidth:
		notCovered("%s is wider than %d bits", written, MaxWidth)
	case t.shaped:
		return written
	case written.Kind == ir.StructKind && len(written.Fields) == 2 && written.Fields[1].Scalar() == ir.I1:
		return ir.StructType([]*ir.Type{written.Fields[0].Scalar(), ir.I1}, false)
	}
	return written.Scalar()
}

// resultType returns the type of an instruction's result, or nil if the shape is ill typed.
// The shape's Type must be given if the operands do not tell it.
func resultType(inst *rule.Instruction, shape ir.Shape) *ir.Type {
	switch shape.Op = inst.Op; {
	case inst.Op == ir.OpPhi && len(shape.Operands) > 0:
		shape.Type = shape.Operands[0]
	case inst.Op == ir.OpPhi, isUnknownCall(inst):
		return shape.Type
	case inst.Op == ir.OpRet:
		return ir.Void
	case inst.Op.IsTerminator():
		if len(shape.Operands) > 0 && (!shape.Operands[0].IsInt() || inst.Op == ir.OpBr && shape.Operands[0] != ir.I1) {
			return nil
		}
		return ir.Void
	case inst.Op == ir.OpICmp:
		shape.Pred = ir.PredEQ
	case inst.Op == ir.OpFCmp:
		shape.Pred = ir.PredFOEQ
	case inst.Op == ir.OpAlloca:
		shape.Type = ir.Ptr
	case inst.Intrinsic != nil:
		exists := len(shape.Operands) == len(inst.Intrinsic.Params)
		if exists {
			_, shape.Elem, exists = inst.Intrinsic.Instance(inst.Intrinsic.Overloads(shape.Type, shape.Operands))
		}
		if !exists {
			return nil
		}
	}
	if shape.Type == nil && inst.TakesTypeFromClass() {
		return nil
	}
	result, err := shape.Result()
	if err != nil {
		return nil
	}
	return result
}

// hasOpenResult reports whether an instruction's operands leave its type open.
func hasOpenResult(inst *rule.Instruction) bool {
	if in := inst.Intrinsic; in != nil {
		return in.Result.IsOverload() && !slices.ContainsFunc(in.Params, func(s ir.Slot) bool { return s.Overload == in.Result.Overload })
	}
	return inst.Op == ir.OpPhi && len(inst.Operands) == 0 || isUnknownCall(inst) || inst.TakesTypeFromClass()
}

// leaderOf returns the class that stands for all that have one type when the rule applies.
func (c *Claim) leaderOf(class rule.Class) rule.Class {
	if class == noClass || int(class) >= len(c.body.Classes) {
		return class
	}
	return c.body.Classes[class].Same
}

// info returns what the rule says of a class.
func (c *Claim) info(class rule.Class) rule.ClassInfo {
	if class == noClass || int(class) >= len(c.body.Classes) {
		return rule.ClassInfo{Same: class}
	}
	return c.body.Classes[class]
}
