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
	isNewInvoke := c.replacing && in.Op == ir.OpInvoke
	if isNewInvoke {
		in.Op = ir.OpCall
	}
	if in.Any = head.Opcode.Value == dsl.AnyOpcode; c.replacing && !canCreate(in.Op) {
		fail(c.source.At(head.Opcode), "a replacement cannot create a %s", head.Opcode.Value)
	}
	switch tail := written.Tail; {
	case tail == nil || tail.Value == "tail" && !c.replacing: // In a pattern it is only a hint, which pasted IR often has.
	case tail.Value == "musttail" && c.replacing:
		fail(c.source.At(*tail), "a replacement cannot create a musttail call")
	default:
		c.addFlag(in, tail.Value, c.source.At(*tail))
	}
	for _, modifier := range head.Modifiers {
		c.modifier(in, modifier)
	}
	for _, trailer := range written.Trailers {
		c.trailer(in, trailer)
	}
	c.orderings(in, written.Orderings)
	c.expectsStructs = !c.replacing && takesStructs(in.Op, written)
	c.operands(in, c.form(in, written))
	c.expectsStructs = false
	if isNewInvoke {
		c.keepDestinations(in, written.Labels)
	} else {
		c.edges(in, written)
	}
	for _, modifier := range head.Modifiers {
		if modifier.Flag == "logical" || modifier.Flag == "bitwise" {
			c.logical(in, modifier)
		}
	}
	c.constrainByDeclaration(in)
	c.constrain(in)
	return in
}

func canCreate(op ir.Op) bool {
	return op.IsBinary() || op.IsCast() || slices.Contains([]ir.Op{
		ir.OpAlloca, ir.OpLoad, ir.OpStore, ir.OpGEP, ir.OpFNeg, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpFreeze, ir.OpCall,
		ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector, ir.OpExtractValue, ir.OpInsertValue,
		ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpFence, ir.OpVAArg, ir.OpPhi, ir.OpBr, ir.OpSwitch, ir.OpRet, ir.OpResume, ir.OpUnreachable,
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
	case written.Exchange != nil:
		c.exchange(in, written.Exchange.Operation)
		return written.Exchange.Operands
	case written.Argument != nil:
		in.Type = c.typeOperand(&written.Argument.Type)
		return []dsl.Operand{written.Argument.List}
	case written.Pad != nil:
		if in.Type = c.typeOperand(&written.Pad.Type); written.Pad.Cleanup {
			in.Flags |= ir.Cleanup
		}
		return written.Pad.Clauses
	case written.Operation.Within != nil:
		return []dsl.Operand{{Value: *written.Operation.Within}}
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
	case m.Flag == "logical" || m.Flag == "bitwise": // They wait for the operands.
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

// logical turns an `and` or an `or` into its select form. The bitwise form stays, for bools only.
func (c *checker) logical(in *rule.Instruction, m dsl.Modifier) {
	at := c.source.Span(m.Node)
	if in.Op != ir.OpAnd && in.Op != ir.OpOr || len(in.Operands) != 2 || in.Flags != 0 || m.Condition != nil {
		fail(at, "write and logical %%A, %%B or or logical %%A, %%B")
	}
	first, second := in.Operands[0], in.Operands[1]
	c.unify(c.boolean(), in.Class, at)
	c.unify(in.Class, first.Class, first.At)
	if m.Flag == "bitwise" {
		if !c.replacing {
			in.Type = &rule.Operand{At: at, Form: rule.BoolType, Class: in.Class}
		}
		return
	}
	constant := &rule.Operand{At: at, Form: rule.Integer, Int: ir.NewInt(2, 0), Class: in.Class}
	if in.Operands = []*rule.Operand{first, second, constant}; in.Op == ir.OpOr {
		in.Operands, constant.Int = []*rule.Operand{first, constant, second}, ir.NewInt(2, 1)
	}
	in.Op = ir.OpSelect
	// One condition may choose between two vectors, which no `and` does.
	if !c.replacing && (first.Annotation == nil || first.Annotation.Form == rule.BoolType) {
		first.Annotation = &rule.Operand{At: at, Form: rule.Named, Var: c.bind("", native.Type, at).Var, Class: in.Class}
	}
	in.Type = first.Annotation
}

func (c *checker) trailer(in *rule.Instruction, t dsl.Trailer) {
	if t.Space != "" {
		pointer, err := ir.ParseType("ptr addrspace(" + t.Space + ")")
		if err != nil || in.Op != ir.OpAlloca {
			fail(in.At, "only an alloca ends with an address space, which is a number of up to 24 bits")
		}
		in.Type = &rule.Operand{At: in.At, Form: rule.FixedType, Type: pointer, Class: c.fixed(pointer)}
		return
	}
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
	switch isPasted := t.Value != nil && t.Value.Metadata != "" && key[0] == '!'; {
	case isPasted && key == "!dbg":
	case isPasted && c.replacing:
		fail(at, "%s means nothing outside its module; bind %s to a name in the pattern, or leave it out", t.Value.Metadata, key)
	case isPasted:
		in.Metadata = append(in.Metadata, rule.Attachment{Kind: key[1:]})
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

func (c *checker) operands(in *rule.Instruction, written []dsl.Operand) {
	least, most := signatureOf(in).Arity()
	if in.Site != nil && in.Site.Bundles != nil && most >= 0 {
		bundled := len(written) - in.Site.Bundles[0].Start
		least, most = least+bundled, most+bundled
	}
	indexed := in.Op == ir.OpExtractValue || in.Op == ir.OpInsertValue
	for i := range written {
		switch o := &written[i]; {
		case in.Rest != nil:
			fail(in.Rest.At, "%s must be the last operand", in.Rest.At.Text())
		case (o.Attributes != nil || o.Metadata) && !in.Op.IsCall():
			fail(c.source.Span(o.Value.Node), "only the argument of a call has attributes")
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

func (c *checker) isList(in *rule.Instruction, v *dsl.Value) bool {
	return v.Computed && c.replacing && (in.Op == ir.OpGEP || in.Op == ir.OpCall) && c.kindOf(v, true) == native.Value.List()
}

// isRest reads `...`, `%rest...` or a $(...) that gives a list.
func (c *checker) isRest(in *rule.Instruction, o *dsl.Operand) bool {
	v := &o.Value
	switch {
	case v.Rest == "" && !c.isList(in, v):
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
