package rule

// This file reads an instruction, of a pattern or of a replacement.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// AnyOpcode is the word that matches every instruction.
const AnyOpcode = "instruction"

// guardWords are what other rule languages write for `when`.
var guardWords = []string{"if", "where", "guard", "unless", "require"}

func opcodeWords() []string {
	words := []string{AnyOpcode}
	for op := range ir.NumOps {
		if _, ok := ir.LookupOp(op.String()); ok {
			words = append(words, op.String())
		}
	}
	return words
}

func (c *checker) instruction(groups [][]atom, at dsl.Span) *Instruction {
	in := &Instruction{At: at, Class: c.newClass()}
	if first := groups[0]; first[0].is("tail") && len(first) > 1 {
		groups[0] = first[1:] // only a hint, which pasted IR often has
	}
	opcode := groups[0][0]
	op, known := ir.LookupOp(opcode.text)
	switch {
	case opcode.is(AnyOpcode) && !c.replacing:
		in.Any = true
	case !known && !c.replacing && (slices.Contains(guardWords, opcode.text) || dsl.DidYouMean(opcode.text, []string{"when"}) != ""):
		fail(opcode.at, "unknown opcode %s; a guard starts with when", opcode.text)
	case !known || opcode.called:
		fail(opcode.at, "unknown opcode %s%s", opcode.text, dsl.DidYouMean(opcode.text, opcodeWords()))
	case c.replacing && !canCreate(op):
		fail(opcode.at, "a replacement cannot create a %s", op)
	}
	in.Op = op
	groups[0] = c.modifiers(in, groups[0][1:])
	groups = c.trailers(in, groups)
	if op == ir.OpICmp || op == ir.OpFCmp {
		if len(groups[0]) == 0 {
			fail(opcode.at, "%s needs a predicate", op)
		}
		if groups[0][0].kind != dsl.Ellipsis {
			in.Predicate, groups[0] = c.predicate(op, groups[0][0]), groups[0][1:]
		}
	}
	if len(groups) == 1 && len(groups[0]) == 0 {
		groups = nil
	}
	c.operands(in, groups)
	c.constrain(in)
	c.checkTypes(in)
	return in
}

func canCreate(op ir.Op) bool {
	return op.IsBinary() || op.IsCast() || slices.Contains([]ir.Op{
		ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpGEP, ir.OpFNeg, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpFreeze, ir.OpCall,
		ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector, ir.OpExtractValue, ir.OpInsertValue,
	}, op)
}

// modifiers reads the flags that follow the opcode, and returns the remaining atoms.
func (c *checker) modifiers(in *Instruction, atoms []atom) []atom {
	for ; len(atoms) > 0 && atoms[0].kind == dsl.Word; atoms = atoms[1:] {
		a := atoms[0]
		flag, isFlag := ir.LookupFlag(a.text)
		switch {
		case a.is("atomic") && (in.Op == ir.OpLoad || in.Op == ir.OpStore):
			in.Atomic = true
		case a.text == "flags" && a.called && c.replacing:
			for _, arg := range a.args {
				b := c.lookup(arg[0].text)
				if len(arg) > 1 || b == nil || b.Kind != native.Value || b.isNew {
					fail(arg[0].at, "flags(...) takes the names of matched instructions")
				}
				in.FlagsFrom = append(in.FlagsFrom, b.Var)
			}
		case !isFlag:
			return atoms
		case !in.Op.AllowedFlags().Has(flag):
			fail(a.at, "%s cannot have the flag %s", in.opcode(), a.text)
		case len(atoms) > 1 && atoms[1].is("if"):
			if len(atoms) < 3 || atoms[2].kind != dsl.Computed || !c.replacing {
				fail(atoms[1].at, "in a replacement, write %s if $(CONDITION)", a.text)
			}
			in.FlagsIf = append(in.FlagsIf, ConditionalFlag{flag, c.condition(inside(atoms[2].at))})
			atoms = atoms[2:]
		default:
			in.Flags |= flag
		}
	}
	return atoms
}

func (in *Instruction) opcode() string {
	if in.Any {
		return AnyOpcode
	}
	return in.Op.String()
}

// trailers takes the alignment, the metadata and the ordering off the end.
func (c *checker) trailers(in *Instruction, groups [][]atom) [][]atom {
	for ; len(groups) > 1; groups = groups[:len(groups)-1] {
		last := groups[len(groups)-1]
		switch word, rest := last[0], last[1:]; {
		case word.is("align"):
			c.alignment(in, word, rest)
		case word.kind == dsl.Attachment:
			attachment := Attachment{Kind: word.text[1:]}
			if len(rest) > 0 || c.replacing {
				attachment.Value = c.single(rest, word, "metadata", native.Metadata)
			}
			in.Metadata = slices.Insert(in.Metadata, 0, attachment)
		case word.is("metadata") && c.replacing:
			in.Metadata = slices.Insert(in.Metadata, 0, Attachment{Value: c.single(rest, word, "a list of attachments", native.Attachment.List())})
		default:
			return c.ordering(in, groups)
		}
	}
	return c.ordering(in, groups)
}

func (c *checker) alignment(in *Instruction, word atom, rest []atom) {
	if !slices.Contains([]ir.Op{ir.OpLoad, ir.OpStore, ir.OpAlloca, ir.OpCmpXchg, ir.OpAtomicRMW}, in.Op) {
		fail(word.at, "%s has no alignment", in.opcode())
	}
	in.Align = c.integer(rest, word.at)
	if in.Align.Form == Integer && !in.Align.Int.IsPowerOf2() {
		fail(in.Align.At, "an alignment is a power of two")
	}
}

func (c *checker) single(atoms []atom, after atom, what string, kind native.Kind) *Operand {
	if len(atoms) == 1 {
		if operand := c.variable(atoms[0], what, kind); operand != nil {
			return operand
		}
	}
	fail(after.at, "an upper-case name or a $(...) that gives %s must follow %s", what, after.text)
	return nil
}

func (c *checker) ordering(in *Instruction, groups [][]atom) [][]atom {
	last := &groups[len(groups)-1]
	for ordering := ir.Unordered; in.Atomic && len(*last) > 0 && ordering <= ir.SeqCst; ordering++ {
		if (*last)[len(*last)-1].is(ordering.String()) {
			in.Ordering, *last = ordering, (*last)[:len(*last)-1]
		}
	}
	if in.Atomic && c.replacing && in.Ordering == ir.NotAtomic {
		fail(in.At, "a new atomic access needs its ordering, such as monotonic, after the address")
	}
	return groups
}

// operandCounts gives the least and the most operands of an opcode; -1 is no limit.
func operandCounts(in *Instruction) (least, most int) {
	switch op := in.Op; {
	case in.Any:
		return 0, 0
	case in.Intrinsic != nil && !strings.HasPrefix(in.Intrinsic.Name, "llvm.lifetime."):
		return len(in.Intrinsic.Params), len(in.Intrinsic.Params)
	case op.IsBinary(), op == ir.OpICmp, op == ir.OpFCmp, op == ir.OpStore, op == ir.OpExtractElement, op == ir.OpInsertValue:
		return 2, 2
	case op.IsCast(), op == ir.OpFNeg, op == ir.OpFreeze, op == ir.OpLoad, op == ir.OpExtractValue:
		return 1, 1
	case op == ir.OpSelect, op == ir.OpInsertElement, op == ir.OpShuffleVector:
		return 3, 3
	case op == ir.OpAlloca, op == ir.OpRet, op == ir.OpBr:
		return 0, 1
	case op == ir.OpGEP, op == ir.OpPhi:
		return 1, -1
	}
	return 0, -1
}

func (c *checker) operands(in *Instruction, groups [][]atom) {
	groups = c.leadingAndTrailingTypes(in, groups)
	least, most := operandCounts(in)
	indexed := in.Op == ir.OpExtractValue || in.Op == ir.OpInsertValue
	for i, group := range groups {
		switch {
		case in.Rest != nil:
			fail(in.Rest.At, "%s must be the last operand", in.Rest.At.Text())
		case len(group) > 0 && c.isRest(in, group):
		case indexed && i >= most:
			in.Indices = append(in.Indices, c.integer(group, in.At))
		case i == most:
			fail(group[0].at, "%s takes %s", in.describe(), countOperands(least, most))
		default:
			in.Operands = append(in.Operands, c.value(group, in.At))
		}
	}
	if in.Rest == nil && len(in.Operands) < least {
		fail(in.At, "%s takes %s", in.describe(), countOperands(least, most))
	}
	if in.Rest == nil && indexed && in.Indices == nil {
		fail(in.At, "%s needs an index", in.Op)
	}
}

func (in *Instruction) describe() string {
	if in.Intrinsic != nil {
		return "@" + in.Intrinsic.Name
	}
	return in.opcode()
}

func countOperands(least, most int) string {
	numbers := []string{"no operands", "1 operand"}
	text := strconv.Itoa(max(least, most)) + " operands"
	if n := max(least, most); n < len(numbers) {
		text = numbers[n]
	}
	switch {
	case most < 0:
		return "at least " + text
	case least < most:
		return "at most " + text
	}
	return text
}

// isRest reads `...`, `%rest...` or a $(...) that gives a list.
func (c *checker) isRest(in *Instruction, group []atom) bool {
	last := group[len(group)-1]
	isList := last.kind == dsl.Computed && c.replacing && (in.Op == ir.OpGEP || in.Op == ir.OpCall) &&
		c.check(inside(last.at), true).Kind == native.Value.List()
	if last.kind != dsl.Ellipsis && last.kind != dsl.LocalList && !isList {
		return false
	}
	if !c.replacing && c.lookup(strings.TrimSuffix(last.text, "...")) != nil {
		fail(last.at, "a list can be bound only once; compare lists in a guard")
	}
	if len(group) > 1 && in.Op != ir.OpPhi {
		fail(group[0].at, "%s has no type", last.text)
	} else if len(group) > 1 {
		in.Type = c.typeOperand(group[:len(group)-1])
	}
	in.Rest = c.variable(last, "a list of values", native.Value.List())
	return true
}

// leadingAndTrailingTypes reads what is not an operand: a cast's or a load's
// type, an element type, a callee. It returns the operands' groups.
func (c *checker) leadingAndTrailingTypes(in *Instruction, groups [][]atom) [][]atom {
	if len(groups) == 0 {
		if in.Op == ir.OpAlloca && c.replacing || in.Op.IsCall() {
			fail(in.At, "this %s is incomplete", in.Op)
		}
		return nil
	}
	first := groups[0]
	if len(first) == 0 {
		fail(in.At, "an operand is missing before the comma")
	}
	if len(first) == 1 && first[0].kind == dsl.Ellipsis {
		return groups
	}
	switch {
	case in.Op.IsCast():
		if to := slices.IndexFunc(first, func(a atom) bool { return a.is("to") }); to == len(first)-1 {
			fail(first[to].at, "a type must follow to")
		} else if to >= 0 {
			in.Type, groups[0] = c.typeOperand(first[to+1:]), first[:to]
		}
	case in.Op == ir.OpLoad && len(groups) > 1:
		in.Type = c.typeOperand(first)
		return groups[1:]
	case in.Op == ir.OpAlloca || in.Op == ir.OpGEP:
		in.Elem = c.typeOperand(first)
		return groups[1:]
	case in.Op.IsCall():
		return c.callee(in, groups)
	}
	return groups
}

func (c *checker) callee(in *Instruction, groups [][]atom) [][]atom {
	atoms := groups[0]
	callee := atoms[len(atoms)-1]
	if !callee.called || len(groups) > 1 {
		fail(callee.at, "write %s [TYPE] @CALLEE(ARGUMENTS), or %s ... for any", in.Op, in.Op)
	}
	if len(atoms) > 1 {
		in.Type = c.typeOperand(atoms[:len(atoms)-1])
	}
	if callee.kind == dsl.Global {
		in.Intrinsic = ir.LookupIntrinsic(callee.text[1:])
	}
	if word, isLoopName := c.words[strings.TrimPrefix(callee.text, "@")]; isLoopName && callee.kind == dsl.Global {
		fail(callee.at, "write %s with no @, and put the @ in the for line, before %s", callee.text[1:], word.Value)
	}
	if in.Intrinsic == nil && in.Type == nil && strings.HasPrefix(callee.text, "@llvm.") && strings.Count(callee.text, ".") == 1 {
		fail(callee.at, "unknown intrinsic %s; if LLVM has it, write its result type and its whole name, as the IR does", callee.text)
	}
	if in.Intrinsic == nil {
		callee.called = false
		in.Callee = c.bareValue(callee)
	}
	return callee.args
}
