package refine

// This file writes a pattern out as an LLVM function.

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// An instance is a pattern with types, constants, predicates and flags that its guard accepts.
type instance struct {
	*Problem
	model  term.Model
	random *rand.Rand
	vector bool
	// An input is a parameter, or a literal. What the analyses are to know of a
	// parameter, it gets from a range that holds only the model's value.
	params, pinned []*value
	body           []string
}

func (in *instance) root() *value { return in.encoder.root }

func (in *instance) lanesOf(width int) *ir.Type {
	if in.vector {
		return ir.VectorType(2, ir.IntType(width), false)
	}
	return ir.IntType(width)
}

func (in *instance) typeOf(v *value) *ir.Type {
	if v.typ.IsAggregate() {
		return ir.StructType([]*ir.Type{in.lanesOf(v.typ.Fields[0].Bits), in.lanesOf(1)}, false)
	}
	return in.lanesOf(v.typ.Bits)
}

func (in *instance) number(n ir.Int) string {
	if in.vector {
		return fmt.Sprintf("%s splat (i%d %s)", in.lanesOf(n.Width()), n.Width(), n)
	}
	return fmt.Sprintf("i%d %s", n.Width(), n)
}

func (in *instance) bitsOf(input *value) *term.Term { return input.on(in.Source).Lanes[0].Bits }

// operand returns a value with its type.
func (in *instance) operand(v *value) string {
	text := v.name
	switch {
	case v.form == constantForm:
		return in.number(in.model.Value(v.bits))
	case v.form == inputForm && !slices.Contains(in.params, v):
		return in.number(in.model.Value(in.bitsOf(v)))
	case v.form == undefForm:
		text = "undef"
	case v.form == poisonForm:
		text = "poison"
	}
	if strings.HasPrefix(text, "_") || strings.HasPrefix(text, "%") {
		text = "%v." + strings.TrimPrefix(text, "%")
	}
	return in.typeOf(v).String() + " " + text
}

func (in *instance) untyped(v *value) string {
	return strings.TrimPrefix(in.operand(v), in.typeOf(v).String()+" ")
}

// function returns the module. Its root is on the line that it also returns.
func (in *instance) function(name string) (text string, rootLine int) {
	e := in.encoder
	var params, conditions []string
	literals := oneOf(in.random, 1, 1, 1, 7) // in eight
	for _, input := range e.inputs {
		if input.form != inputForm || in.random.IntN(8) < literals {
			continue
		}
		in.params = append(in.params, input)
		attributes := oneOf(in.random, "", "noundef ", "noundef ")
		if in.random.IntN(2) == 0 {
			n := in.model.Value(in.bitsOf(input))
			attributes += fmt.Sprintf("range(i%d %s, %s) ", input.typ.Bits, n, n.Add(ir.NewInt(input.typ.Bits, 1)))
			in.pinned = append(in.pinned, input)
		}
		param := in.untyped(input)
		if input.typ.Bits == 1 && in.random.IntN(4) == 0 { // some rules want a comparison
			param += ".given"
			conditions = append(conditions, fmt.Sprintf("  %s = icmp ne %s %s, zeroinitializer", in.untyped(input), in.typeOf(input), param))
		}
		params = append(params, fmt.Sprintf("%s %s%s", in.typeOf(input), attributes, param))
	}
	in.body = []string{fmt.Sprintf("define %s @%s(%s) {", in.typeOf(in.root()), name, strings.Join(params, ", "))}
	in.body = append(in.body, conditions...)
	declarations := []string{"declare void @use(...)"}
	for _, inst := range e.lines {
		v := e.names[inst.Result].value
		line, declaration := in.instruction(v)
		in.body = append(in.body, "  "+in.untyped(v)+" = "+line)
		if rootLine = len(in.body); in.random.IntN(8) == 0 {
			in.body = append(in.body, "  call void (...) @use("+in.operand(v)+")")
		}
		if !slices.Contains(declarations, declaration) {
			declarations = append(declarations, declaration)
		}
	}
	return strings.Join(slices.Concat(in.body, []string{"  ret " + in.operand(in.root()), "}"}, declarations), "\n") + "\n", rootLine
}

func (in *instance) instruction(v *value) (line, declaration string) {
	if v.inst.Intrinsic != nil {
		return in.call(v)
	}
	words := []string{v.inst.Op.String()}
	flags := in.encoder.matchedFlags(in.Source, v)
	for _, flag := range symbolic.AllFlags {
		if has := flags[flag]; has != nil && in.model.Holds(has) {
			words = append(words, flag.String())
		}
	}
	if v.action.Predicate != nil {
		words = append(words, ir.Pred(in.model.Value(v.action.Predicate).Big().Int64()).String())
	}
	line = strings.Join(append(words, in.operand(v.operands[0])), " ")
	switch op := v.inst.Op; {
	case op.IsCast():
		line += " to " + in.typeOf(v).String()
	case op == ir.OpExtractValue:
		line += ", " + fmt.Sprint(v.action.Indices[0])
	case op == ir.OpSelect:
		line += ", " + in.operand(v.operands[1]) + ", " + in.operand(v.operands[2])
	case op != ir.OpFreeze:
		line += ", " + in.untyped(v.operands[1])
	}
	return line, ""
}

func (in *instance) call(v *value) (line, declaration string) {
	intrinsic := v.inst.Intrinsic
	overloads := make([]*ir.Type, intrinsic.NumOverloads)
	if intrinsic.Result.IsOverload() {
		overloads[intrinsic.Result.Overload] = in.typeOf(v)
	}
	var args, types []string
	for i, operand := range v.operands {
		arg, t := in.operand(operand), in.typeOf(operand)
		if slot := intrinsic.Params[i]; slot.IsOverload() {
			overloads[slot.Overload] = t
		} else if slot.Immediate {
			t = operand.typ
			arg = t.String() + " " + in.model.Value(operand.bits).String()
		}
		args, types = append(args, arg), append(types, t.String())
	}
	name, _, _ := intrinsic.Instance(overloads)
	head := fmt.Sprintf("%s @%s", in.typeOf(v), name)
	return "call " + head + "(" + strings.Join(args, ", ") + ")", "declare " + head + "(" + strings.Join(types, ", ") + ")"
}

// A callSite is arguments on which the pattern gives one number, and that number by the prover's semantics.
type callSite struct{ args, expected string }

func (in *instance) callSites(defined *term.Term) (sites []callSite) {
	const wanted, tries = 4, 40
	e, model, before := in.encoder, in.model, in.Before.Lanes
	if slices.ContainsFunc(e.lines, func(line *rule.Instruction) bool {
		return line.Op == ir.OpFreeze || slices.ContainsFunc(line.Operands, func(o *rule.Operand) bool { return o.Keyword == ir.OpUndef })
	}) || slices.Contains(slices.Collect(maps.Values(e.decisions)), 1) {
		return nil
	}
	var varying []*term.Term
	for _, param := range in.params {
		if !slices.Contains(in.pinned, param) {
			varying = append(varying, in.bitsOf(param))
		}
	}
	for range tries {
		if model.Holds(defined) {
			site := callSite{expected: in.number(model.Value(before[0].Bits))}
			if in.root().typ.IsAggregate() {
				site.expected = fmt.Sprintf("%s {%s, %s}", in.typeOf(in.root()), site.expected, in.number(model.Value(before[1].Bits)))
			}
			var args []string
			for _, param := range in.params {
				args = append(args, in.number(model.Value(in.bitsOf(param))))
			}
			if site.args = strings.Join(args, ", "); !slices.Contains(sites, site) {
				sites = append(sites, site)
			}
		}
		if len(sites) == wanted {
			break
		}
		for _, v := range varying {
			model[v] = someConstant(in.random, v.Width)
		}
	}
	return sites
}
