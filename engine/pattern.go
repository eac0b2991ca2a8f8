package engine

// This file compiles a pattern into tests. They run in a fixed order, so whether an
// operand binds a name or compares with it is fixed too: backtracking has nothing to undo.

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// A matcher is one variant of a rule, compiled.
type matcher struct {
	// What every attempt reads comes first, in one cache line.
	pattern
	rootSlot uint8
	// byShape is set if every instruction that is dispatched to the matcher matches its pattern, and
	// onlyBinds if the pattern is one line whose operands and labels can be anything.
	byShape, onlyBinds, hasBlocks bool
	// clauses is made when the pattern first matches.
	clauses     []clause
	clausesOnce sync.Once
	// first is the memory of those of a small rule, so that an attempt reads neighbouring cache lines.
	first struct {
		clauses  [2]clause
		operands [3]operandTest
		tests    [1]instructionTest
	}

	entry   entry
	variant *rule.Variant

	// throughPhi is set if what the pattern binds may not dominate the root.
	throughPhi bool

	bodyOnce sync.Once
	body     *body
}

// A pattern is tests, and what to go on with once they pass.
type pattern struct {
	tests []instructionTest
	// then is nil for the rule's own pattern, which goes on with the first clause.
	then native.Eval[bool]
	// progress is how far the rule has come when the tests start.
	progress int
}

type instructionTest struct {
	// What most attempts read comes first, in one cache line. Some of it is copied from the Instruction.
	op               ir.Op
	anyOp            bool
	commutes         bool
	way              rule.Way
	flagsRead, flags ir.Flags
	slot             uint8
	// hasTypes is set if resultType or elem is, and hasDetails if there is more to test than those, the opcode, the flags and the operands.
	hasTypes, hasDetails        bool
	hasLabels, hasRest, inverts bool
	// bundled is how many of its operands belong to a call's bundles.
	bundled int32
	from    int32 // the slot of the block that the search starts from

	operands  []operandTest
	predicate *operandTest

	resultType, elem, rest, callee, align, block *operandTest
	*rule.Instruction
	labels, indices []operandTest
	metadata        []*operandTest
}

type testKind uint8

const (
	testAnything testKind = iota
	bindValue
	bindInstruction
	sameValue
	bindConstant
	bindFloat
	testInteger
	testOther
)

type operandTest struct {
	*rule.Operand
	kind       testKind
	binds      bool // this is the name's first occurrence
	slot       uint8
	op         ir.Op
	form       rule.OperandForm
	annotation *operandTest
	// length and elem are the parts of a sequence type.
	length, elem *operandTest
}

func newMatcher(e entry, variant *rule.Variant) *matcher {
	m := &matcher{entry: e, variant: variant, hasBlocks: variant.Blocks != nil}
	c := patternCompiler{bound: append(make([]*rule.Var, 0, 32), variant.Root().Result), room: m.first.operands[:]}
	m.tests = slices.Grow(m.first.tests[:0], len(variant.Order))[:len(variant.Order)]
	for i, search := range variant.Order {
		if m.tests[i] = c.instruction(search.Instruction); search.Way != rule.AsOperand {
			m.tests[i].way, m.tests[i].from = search.Way, int32(search.From.Slot)
		}
		m.throughPhi = m.throughPhi || search.Instruction.Op == ir.OpPhi || variant.Blocks != nil
	}
	root := &m.tests[0]
	m.rootSlot, m.byShape = root.slot, root.Any && !root.hasDetails && !root.hasTypes && variant.Blocks == nil
	m.onlyBinds = len(m.tests) == 1 && !m.hasBlocks && root.onlyBinds()
	return m
}

func (t *instructionTest) onlyBinds() bool {
	tests := func(o operandTest) bool {
		return o.annotation != nil || o.kind != testAnything && !(o.kind == bindValue && o.binds)
	}
	return !t.anyOp && !t.hasDetails && !t.commutes && t.predicate == nil && (!t.hasLabels || t.op == ir.OpBr && !t.inverts) &&
		!slices.ContainsFunc(t.operands, tests) && !slices.ContainsFunc(t.labels, tests)
}

type patternCompiler struct {
	bound []*rule.Var
	room  []operandTest
}

func (c *patternCompiler) newOperands(n int) (tests []operandTest) {
	if n > len(c.room) {
		c.room = make([]operandTest, n+3)
	}
	tests, c.room = c.room[:n:n], c.room[n:]
	return tests
}

// instruction compiles the parts in the order in which they are tested.
func (c *patternCompiler) instruction(in *rule.Instruction) instructionTest {
	t := instructionTest{Instruction: in, op: in.Op, anyOp: in.Any, flagsRead: in.Flags | ir.Volatile, flags: in.Flags, slot: uint8(in.Result.Slot),
		commutes: in.Commutes(), bundled: int32(in.NumBundled()), hasLabels: len(in.Labels) > 0, hasRest: in.Rest != nil, inverts: in.Inverts}
	if c.bound = append(c.bound, in.Result); in.In != nil {
		t.block = c.operand(&rule.Operand{At: in.At, Form: rule.Named, Var: in.In})
	}
	t.callee, t.resultType, t.elem = c.operand(in.Callee), c.operand(in.Type), c.operand(in.Elem)
	t.align, t.rest = c.operand(in.Align), c.operand(in.Rest)
	for _, index := range in.Indices {
		t.indices = append(t.indices, *c.operand(index))
	}
	for _, attachment := range in.Metadata {
		t.metadata = append(t.metadata, c.operand(attachment.Value))
	}
	t.hasDetails = in.Op.IsCall() || in.Atomic || t.indices != nil || t.metadata != nil ||
		t.align != nil || t.block != nil || in.Rest != nil && in.Rest.Form == rule.Named
	isTested := func(o *operandTest) bool { return o != nil && o.kind != testAnything }
	t.hasTypes = isTested(t.resultType) || isTested(t.elem)
	t.predicate = c.operand(in.Predicate)
	t.operands, t.labels = c.newOperands(len(in.Operands)), c.newOperands(len(in.Labels))
	// Each entry of a phi, and each case of a switch, is tested with its label.
	for i := range max(len(in.Operands), len(in.Labels)) {
		if i < len(in.Operands) {
			c.fill(&t.operands[i], in.Operands[i])
		}
		if i < len(in.Labels) {
			c.fill(&t.labels[i], in.Labels[i].Block)
		}
	}
	// With nothing to bind or test, the other order would only repeat the guards.
	matters := func(o operandTest) bool { return o.kind != testAnything || o.annotation != nil }
	t.commutes = t.commutes && (isTested(t.predicate) || slices.ContainsFunc(t.operands, matters))
	return t
}

func (c *patternCompiler) operand(o *rule.Operand) *operandTest {
	if o == nil {
		return nil
	}
	return c.fill(&c.newOperands(1)[0], o)
}

func (c *patternCompiler) fill(t *operandTest, o *rule.Operand) *operandTest {
	*t = operandTest{Operand: o, form: o.Form, kind: testOther, annotation: c.operand(o.Annotation)}
	switch o.Form {
	case rule.SequenceType:
		t.length, t.elem = c.operand(o.Len), c.operand(o.Elem)
	case rule.Wildcard:
		t.kind, t.slot = testAnything, native.ScratchSlot
	case rule.Integer:
		t.kind = testInteger
	case rule.Named:
		t.slot, t.binds = uint8(o.Var.Slot), !slices.Contains(c.bound, o.Var)
		c.bound = append(c.bound, o.Var)
		switch {
		case !t.binds:
			t.kind = sameValue
		case o.Def != nil && !o.Def.Any:
			t.kind, t.op = bindInstruction, o.Def.Op
		case o.Var.Kind == native.Constant:
			t.kind = bindConstant
		case o.Var.Kind == native.Float:
			t.kind = bindFloat
		default:
			t.kind = bindValue
		}
	}
	return t
}
