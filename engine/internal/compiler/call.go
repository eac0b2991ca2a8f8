package compiler

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks calls: their callees, attributes and bundles.

// call checks all but the operands, and returns those.
func (c *checker) call(in *rule.Instruction, written *dsl.Call) []dsl.Operand {
	callee, at := written.Callee.Global, c.source.Span(written.Callee.Node)
	c.callSite(in, written)
	if written.Callee.Rest == "..." && written.Result == nil && !written.Called {
		return []dsl.Operand{{Value: written.Callee}}
	}
	if !written.Called {
		fail(at, "write %s [TYPE] @CALLEE(ARGUMENTS), or %s ... for any", in.Op, in.Op)
	}
	if written.Result != nil {
		in.Type = c.typeOperand(written.Result)
	}
	name := strings.TrimPrefix(callee, "@")
	in.Intrinsic = ir.LookupIntrinsic(name)
	if in.Intrinsic != nil && in.Type != nil && name != in.Intrinsic.Name && !c.replacing && !fitsArity(in.Intrinsic, written.Arguments) {
		in.Intrinsic = nil // It is pasted from another LLVM.
	}
	switch word, isLoopName := c.words[name]; {
	case isLoopName:
		fail(at, "write %s with no @, and put the @ in the for line, before %s", name, word.Value)
	case rule.IsFamily(ir.RealName(name)):
		in.Callee = c.family(in, written, ir.RealName(name))
	case in.Intrinsic != nil:
	case in.Type == nil && strings.HasPrefix(name, "llvm.") && strings.Count(name, ".") == 1 && c.findGlobal(name).Global == nil:
		fail(at, "unknown intrinsic %s; if LLVM has it, write its result type and its whole name, as the IR does", callee)
	case written.Callee.Assembly != nil:
		in.Callee = c.assembly(in, written)
	default:
		in.Callee = c.value(&written.Callee)
	}
	operands := slices.Clip(written.Arguments)
	for _, bundle := range written.Bundles {
		operands = append(operands, bundle.Operands...)
	}
	for _, o := range operands {
		if written.Bundles != nil && (o.Value.Rest != "" || c.isList(in, &o.Value)) {
			fail(c.source.Span(o.Value.Node), "a call with operand bundles must spell out each operand")
		}
	}
	return operands
}

// family checks a callee that stands for several intrinsics.
func (c *checker) family(in *rule.Instruction, written *dsl.Call, name string) *rule.Operand {
	operand := c.newOperand(written.Callee.Node, rule.Family)
	operand.Name = name
	stem, isOpen := strings.CutSuffix(name, ".*")
	isSpelled := len(written.Arguments) > 0 && !slices.ContainsFunc(written.Arguments, func(o dsl.Operand) bool { return o.Value.Rest != "" || c.isList(in, &o.Value) })
	switch {
	case !rule.IsValidFamily(name):
		fail(operand.At, "a family of intrinsics has a few of * and {a,b}, with only plain names in the braces")
	case c.replacing && (!isOpen || rule.IsFamily(stem) || ir.CanonicalName(stem) != stem):
		fail(operand.At, "a new call names one intrinsic; only its suffix can be .*, which stands for the type of its last argument")
	case c.replacing && (in.Type == nil || !isSpelled):
		fail(operand.At, "write the result type and each argument, so that the intrinsic can be declared")
	}
	return operand
}

func fitsArity(in *ir.Intrinsic, arguments []dsl.Operand) bool {
	least, most := in.Signature().Arity()
	n := len(arguments)
	return n > 0 && arguments[n-1].Value.Rest != "" || n >= least && (most < 0 || n <= most)
}

func (c *checker) callSite(in *rule.Instruction, written *dsl.Call) {
	site := &rule.CallSite{
		Convention: strings.Join(written.Convention, " "), Invoke: c.replacing && written.Opcode.Value == "invoke",
		Result: c.attributes(written.ResultAttributes), Function: c.attributes(written.Attributes),
	}
	if written.Parameters != nil {
		site.Parameters = written.Parameters.Value
		if _, err := ir.ParseType("void " + site.Parameters); err != nil && !dependsOnModule(site.Parameters) {
			fail(c.source.At(*written.Parameters), "these are not the parameters of a function's type")
		}
	}
	isPlain := site.Convention == "" && site.Parameters == "" && site.Result == nil && site.Function == nil && !site.Invoke
	for _, argument := range written.Arguments {
		site.Args, isPlain = append(site.Args, c.attributes(argument.Attributes)), isPlain && argument.Attributes == nil
		if argument.Value.Rest != "" && argument.Attributes != nil {
			fail(c.source.Span(argument.Value.Node), "%s has no attributes", argument.Value.Rest)
		}
	}
	end := len(written.Arguments)
	for _, bundle := range written.Bundles {
		site.Bundles = append(site.Bundles, ir.Bundle{Tag: bundle.Tag[1 : len(bundle.Tag)-1], Start: end, End: end + len(bundle.Operands)})
		if end += len(bundle.Operands); strings.Count(bundle.Tag, `"`) > 2 {
			fail(in.At, `write a quote in a bundle's tag as \22`)
		}
	}
	if !isPlain || site.Bundles != nil {
		in.Site = site
	}
}

func (c *checker) attributes(written []dsl.Attribute) (texts []string) {
	for _, attribute := range written {
		text := attribute.Text()
		if _, err := blankModule().ParseAttrs(text); err != nil && !dependsOnModule(text) {
			fail(c.source.Span(attribute.Node), "%v", err)
		}
		texts = append(texts, text)
	}
	return texts
}

// assembly checks inline assembly. LLVM refuses a new call whose operands do not fit its constraints.
func (c *checker) assembly(in *rule.Instruction, written *dsl.Call) *rule.Operand {
	asm, operand := written.Callee.Assembly, c.newOperand(written.Callee.Node, rule.Text)
	operand.Name = strings.Join(slices.Concat([]string{"asm"}, asm.Options, []string{asm.Text}), " ") + ", " + asm.Constraints
	if _, err := blankModule().ParseConstant(ir.Ptr, operand.Name); err != nil {
		fail(operand.At, `%v; write a quote inside a string as \22`, err)
	}
	if !c.replacing {
		return operand
	}
	results, inputs := 0, 0
	for constraint := range strings.SplitSeq(strings.Trim(asm.Constraints, `"`), ",") {
		isIndirect := strings.HasPrefix(strings.TrimPrefix(constraint, "="), "*")
		switch {
		case constraint == "" || constraint[0] == '~':
		case constraint[0] == '+' || constraint[0] == '!':
			fail(operand.At, "a new call cannot have the constraint %s; an output that is also read is =r, with its number as an input", constraint)
		case constraint[0] == '=' && !isIndirect:
			results++
		case isIndirect && inputs < len(written.Arguments) && !slices.ContainsFunc(written.Arguments[inputs].Attributes, func(a dsl.Attribute) bool {
			return strings.HasPrefix(a.Text(), "elementtype")
		}):
			fail(operand.At, "the argument for %s needs elementtype(TYPE)", constraint)
		default:
			inputs++
		}
	}
	if inputs != len(written.Arguments) || slices.ContainsFunc(written.Arguments, func(o dsl.Operand) bool { return o.Value.Rest != "" || c.isList(in, &o.Value) }) {
		fail(operand.At, "these constraints take %s, each spelled out", countOperands(inputs, inputs))
	}
	t := ir.Void
	if in.Type != nil {
		t = in.Type.Type
	}
	if t == nil && results != 1 || t != nil && (results == 0) != (t == ir.Void) || t != nil && len(t.Fields) != results && (results > 1 || t.Kind == ir.StructKind) {
		fail(operand.At, "these constraints have %d outputs, so the type before asm must be %s", results, []string{"void", "that of the output", "a struct of as many"}[min(results, 2)])
	}
	return operand
}

// constrainByDeclaration gives a new call the types that the rules declare its callee with.
func (c *checker) constrainByDeclaration(in *rule.Instruction) {
	if !c.replacing || in.Callee == nil || in.Callee.Declaration == nil {
		return
	}
	t, args := c.findGlobal(in.Callee.Name).ValueType, in.Operands[:len(in.Operands)-in.NumBundled()]
	switch {
	case t.Kind != ir.FuncKind:
		fail(in.Callee.At, "%s is declared as a variable, so it cannot be called", in.Callee.At.Text())
	case len(args) < len(t.Fields) && in.Rest == nil || len(args) > len(t.Fields) && !t.Variadic:
		fail(in.At, "%s is declared with type %s", in.Callee.At.Text(), t)
	}
	c.unify(in.Class, c.fixed(t.Elem), in.Callee.At)
	for i, o := range args[:min(len(args), len(t.Fields))] {
		c.unify(c.fixed(t.Fields[i]), o.Class, o.At)
	}
}

// keepDestinations checks the labels of a new invoke. It is planned as a call, which takes the root's edges.
func (c *checker) keepDestinations(in *rule.Instruction, labels []dsl.Label) {
	root := c.result.Root()
	isRoots := func(written dsl.Label, own rule.Label) bool {
		return own.Block.Var != nil && written.Block.Local == own.Block.Var.Name
	}
	if root.Op != ir.OpInvoke || labels != nil && !slices.EqualFunc(labels, root.Labels, isRoots) {
		fail(in.At, "a new invoke takes the place of a root that is an invoke, and keeps its destinations")
	}
}
