package compiler

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks an instruction, of a pattern or of a replacement.

func (c *checker) instruction(written *dsl.Instruction, at dsl.Span) *rule.Instruction {
	in, head := &rule.Instruction{At: at, Class: c.newClass()}, written.Head()
	in.Op, _ = ir.LookupOp(head.Opcode.Value)
	if in.Any = head.Opcode.Value == dsl.AnyOpcode; c.replacing && !canCreate(in.Op) {
		fail(c.source.At(head.Opcode), "a replacement cannot create a %s", head.Opcode.Value)
	}
	if written.Tail != nil && c.replacing { // In a pattern it is only a hint, which pasted IR often has.
		c.addFlag(in, written.Tail.Value, c.source.At(*written.Tail))
	}
	for _, modifier := range head.Modifiers {
		c.modifier(in, modifier)
	}
	for _, trailer := range written.Trailers {
		c.trailer(in, trailer)
	}
	c.ordering(in, written.Ordering)
	c.operands(in, c.form(in, written))
	c.edges(in, written)
	c.constrain(in)
	return in
}

func canCreate(op ir.Op) bool {
	return op.IsBinary() || op.IsCast() || slices.Contains([]ir.Op{
		ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpGEP, ir.OpFNeg, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpFreeze, ir.OpCall,
		ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector, ir.OpExtractValue, ir.OpInsertValue,
		ir.OpPhi, ir.OpBr, ir.OpSwitch, ir.OpRet, ir.OpResume, ir.OpUnreachable,
	}, op)
}

// nameOf is what messages call an instruction.
func nameOf(in *rule.Instruction) string {
	switch {
	case in.Any:
		return dsl.AnyOpcode
	case in.Intrinsic != nil:
		return "@" + in.Intrinsic.Name
	}
	return in.Op.String()
}

// form checks what is particular to the instruction's form, and returns its operands.
func (c *checker) form(in *rule.Instruction, written *dsl.Instruction) []dsl.Operand {
	switch {
	case written.Compare != nil:
		form := written.Compare
		if form.Predicate != nil {
			in.Predicate = c.predicate(in.Op, form.Predicate)
		} else if len(form.Operands) == 0 || form.Operands[0].Value.Rest != "..." {
			fail(c.source.At(form.Opcode), "%s needs a predicate", in.Op)
		}
		return form.Operands
	case written.Call != nil:
		return c.call(in, written.Call)
	case written.Access != nil && in.Op == ir.OpLoad:
		in.Type = c.typeOperand(&written.Access.Type)
		return written.Access.Operands
	case written.Access != nil:
		in.Elem = c.typeOperand(&written.Access.Type)
		return written.Access.Operands
	case c.replacing && (in.Op == ir.OpAlloca || in.Op == ir.OpGEP):
		fail(in.At, "this %s is incomplete", in.Op)
	case written.Operation.To != nil && !in.Op.IsCast():
		fail(c.source.Span(written.Operation.To.Node), "%s is no cast, so it takes no type after to", nameOf(in))
	case written.Operation.To != nil:
		in.Type = c.typeOperand(written.Operation.To)
	}
	return written.Operation.Operands
}

func (c *checker) addFlag(in *rule.Instruction, word string, at dsl.Span) {
	in.Flags |= allowedFlag(in, word, at)
}

func allowedFlag(in *rule.Instruction, word string, at dsl.Span) ir.Flags {
	flag, known := ir.LookupFlag(word)
	if !known || !in.Op.AllowedFlags().Has(flag) {
		fail(at, "%s cannot have the flag %s", nameOf(in), word)
	}
	return flag
}

func (c *checker) modifier(in *rule.Instruction, m dsl.Modifier) {
	switch at := c.source.Span(m.Node); {
	case m.Flag == "atomic" && m.Condition == nil && (in.Op == ir.OpLoad || in.Op == ir.OpStore):
		in.Atomic = true
	case m.Flag == "" && !c.replacing:
		fail(at, "flags(...) stands only in a replacement")
	case m.Flag == "":
		for _, from := range m.From {
			b := c.lookup(from.Text())
			if b == nil || b.Kind != native.Value || b.isNew {
				fail(c.source.Span(from.Node), "flags(...) takes the names of matched instructions")
			}
			b.uses++
			in.FlagsFrom = append(in.FlagsFrom, b.Var)
		}
	case m.Condition == nil:
		c.addFlag(in, m.Flag, at)
	case !m.Condition.Computed || !c.replacing:
		fail(c.source.At(m.Tokens[1]), "in a replacement, write %s if $(CONDITION)", m.Flag)
	default:
		in.FlagsIf = append(in.FlagsIf, rule.ConditionalFlag{Flag: allowedFlag(in, m.Flag, at), Condition: c.condition(c.inside(m.Condition))})
	}
}

func (c *checker) trailer(in *rule.Instruction, t dsl.Trailer) {
	key, at := t.Key.Value, c.source.At(t.Key)
	variable := func(what string, kind native.Kind) (operand *rule.Operand) {
		if t.Value != nil {
			operand = c.variable(t.Value, what, kind)
		}
		if operand == nil && (t.Value != nil || c.replacing) {
			fail(at, "an upper-case name or a $(...) that gives %s must follow %s", what, key)
		}
		return operand
	}
	switch {
	case key == "metadata" && !c.replacing:
		fail(at, "metadata stands only in a replacement; a pattern names each kind, as in !tbaa")
	case key == "metadata":
		in.Metadata = append(in.Metadata, rule.Attachment{Value: variable("a list of attachments", native.Attachment.List())})
	case key != "align":
		in.Metadata = append(in.Metadata, rule.Attachment{Kind: key[1:], Value: variable("metadata", native.Metadata)})
	case !slices.Contains([]ir.Op{ir.OpLoad, ir.OpStore, ir.OpAlloca, ir.OpCmpXchg, ir.OpAtomicRMW}, in.Op):
		fail(at, "%s has no alignment", nameOf(in))
	case t.Value == nil:
		fail(at, "one number is needed here")
	default:
		if in.Align = c.integer(t.Value); in.Align.Form == rule.Integer && !in.Align.Int.IsPowerOf2() {
			fail(in.Align.At, "an alignment is a power of two")
		}
	}
}

func (c *checker) ordering(in *rule.Instruction, written *dsl.Token) {
	switch {
	case written == nil && in.Atomic && c.replacing:
		fail(in.At, "a new atomic access needs its ordering, such as monotonic, after the address")
	case written != nil && !in.Atomic:
		fail(c.source.At(*written), "only an atomic instruction has an ordering")
	case written != nil:
		for in.Ordering.String() != written.Value {
			in.Ordering++
		}
	}
}

func (c *checker) operands(in *rule.Instruction, written []dsl.Operand) {
	least, most := signatureOf(in).Arity()
	indexed := in.Op == ir.OpExtractValue || in.Op == ir.OpInsertValue
	for i := range written {
		switch o := &written[i]; {
		case in.Rest != nil:
			fail(in.Rest.At, "%s must be the last operand", in.Rest.At.Text())
		case c.isRest(in, o):
		case o.Value.Entry != nil:
			c.entry(in, o)
		case indexed && i >= most:
			in.Indices = append(in.Indices, c.integer(&o.Value))
		case i == most:
			fail(c.source.Span(o.Value.Node), "%s takes %s", nameOf(in), countOperands(least, most))
		default:
			in.Operands = append(in.Operands, c.operand(o))
		}
	}
	if in.Rest == nil && len(in.Operands) < least {
		fail(in.At, "%s takes %s", nameOf(in), countOperands(least, most))
	}
	if in.Rest == nil && indexed && in.Indices == nil {
		fail(in.At, "%s needs an index", in.Op)
	}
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
func (c *checker) isRest(in *rule.Instruction, o *dsl.Operand) bool {
	v := &o.Value
	isList := v.Computed && c.replacing && (in.Op == ir.OpGEP || in.Op == ir.OpCall) && c.kindOf(v, true) == native.Value.List()
	switch {
	case v.Rest == "" && !isList:
		return false
	case !c.replacing && c.lookup(strings.TrimSuffix(v.Rest, "...")) != nil:
		fail(c.source.Span(v.Node), "a list can be bound only once; compare lists in a guard")
	case o.Type != nil && in.Op != ir.OpPhi:
		fail(c.source.Span(o.Type.Node), "%s has no type", v.Text())
	case o.Type != nil:
		in.Type = c.typeOperand(o.Type)
	}
	in.Rest = c.variable(v, "a list of values", native.Value.List())
	return true
}

// call checks a callee and the type before it, and returns the arguments.
func (c *checker) call(in *rule.Instruction, written *dsl.Call) []dsl.Operand {
	callee, at := written.Callee.Global, c.source.Span(written.Callee.Node)
	if written.Callee.Rest == "..." && written.Result == nil && !written.Called {
		return []dsl.Operand{{Value: written.Callee}}
	}
	if !written.Called {
		fail(at, "write %s [TYPE] @CALLEE(ARGUMENTS), or %s ... for any", in.Op, in.Op)
	}
	if written.Result != nil {
		in.Type = c.typeOperand(written.Result)
	}
	in.Intrinsic = ir.LookupIntrinsic(strings.TrimPrefix(callee, "@"))
	switch word, isLoopName := c.words[strings.TrimPrefix(callee, "@")]; {
	case isLoopName:
		fail(at, "write %s with no @, and put the @ in the for line, before %s", callee[1:], word.Value)
	case in.Intrinsic != nil:
	case in.Type == nil && strings.HasPrefix(callee, "@llvm.") && strings.Count(callee, ".") == 1:
		fail(at, "unknown intrinsic %s; if LLVM has it, write its result type and its whole name, as the IR does", callee)
	default:
		in.Callee = c.value(&written.Callee)
	}
	return written.Arguments
}
