package refine

// This file tells the story of a counterexample.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// story is what an encoding leaves behind for Explain.
type story struct {
	patternLog, replacementLog []*execution
	before, after              reading
	rootIsFreeze               bool
	unsteady                   *term.Term // whether two uses of the replacement of a freeze differ
	answers                    []answer
}

// An answer is something that a guard asked Go.
type answer struct {
	question string
	unknown  *term.Term
}

// unknown returns the variable for an answer. One with a question is shown in counterexamples.
func (e *encoder) unknown(identity, question string, width int) *term.Term {
	v := e.Var(identity, width)
	if question != "" {
		e.answers = append(e.answers, answer{question, v})
	}
	return v
}

// Explain returns the inputs, each value on both sides and why the results differ, for a model of Wrong.
func (p *Problem) Explain(model term.Model) []string {
	n := narrator{p.encoder, model}
	var lines []string
	section := func(heading string, items []string) {
		if len(items) > 0 {
			lines = append(lines, heading)
		}
		for i, item := range items {
			if !slices.Contains(items[:i], item) {
				lines = append(lines, "  "+item)
			}
		}
	}
	section("inputs", n.inputLines())
	section("if the guard is told", n.answerLines())
	pattern := n.executionLines(n.patternLog)
	if n.rootIsFreeze {
		pattern = append(pattern, fmt.Sprintf("%s = freeze i%d %s", valueName(n.body.Result), n.before.bits.Width, n.show(n.before)))
	}
	section("pattern", pattern)
	replacement := n.executionLines(n.replacementLog)
	if len(replacement) == 0 {
		replacement = []string{valueName(n.body.Result) + " = " + n.show(n.after)}
	}
	section("replacement", replacement)
	return append(lines, n.reason())
}

type narrator struct {
	*encoder
	model term.Model
}

func showBits(v ir.Int) string {
	switch {
	case v.Width() == 1:
		return fmt.Sprint(v.IsOne())
	case v.Width() > 8 && v.Width()-v.Abs().LeadingZeros() > 16:
		return fmt.Sprintf("%#x", v.Big())
	}
	return v.String()
}

func (n narrator) show(r reading) string {
	if n.model.Holds(r.poison) {
		return "poison"
	}
	return showBits(n.model.Value(r.bits))
}

func (n narrator) showResult(r reading, pair bool) string {
	switch {
	case n.model.Holds(r.ub):
		return "undefined behaviour"
	case pair && !n.model.Holds(r.poison):
		return fmt.Sprintf("{%s, %t}", n.show(r), n.model.Holds(r.extra))
	}
	return n.show(r)
}

func (n narrator) inputLines() (lines []string) {
	for _, input := range n.inputs {
		if input.form == constantForm {
			lines = append(lines, fmt.Sprintf("%s = i%d %s", input.name, input.width, n.show(n.plain(input.bits))))
			continue
		}
		var seen []string
		for i := range max(n.picks[input.name], 1) {
			if shown := n.show(n.pick(input, i)); !slices.Contains(seen, shown) {
				seen = append(seen, shown)
			}
		}
		if len(seen) > 1 {
			seen[0] = "undef in part or whole: each use sees " + seen[0]
		}
		lines = append(lines, fmt.Sprintf("%s = i%d %s", input.name, input.width, strings.Join(seen, " or ")))
	}
	return lines
}

func (n narrator) answerLines() (lines []string) {
	for _, a := range n.answers {
		lines = append(lines, a.question+" = "+showBits(n.model.Value(a.unknown)))
	}
	return lines
}

func (n narrator) executionLines(log []*execution) (lines []string) {
	for _, x := range log {
		if x.of.when != nil && !n.model.Holds(x.of.when) {
			lines = append(lines, x.of.name+" is left out")
		} else {
			lines = append(lines, fmt.Sprintf("%s = %s  ->  %s", x.of.name, n.instruction(x), n.showResult(x.reading, x.of.isPair())))
		}
	}
	return lines
}

// instruction prints an execution as LLVM would, with numbers for operands.
func (n narrator) instruction(x *execution) string {
	inst := x.of.inst
	text := mnemonic(inst)
	for _, flag := range integerFlags {
		if has := x.flags[flag]; has != nil && n.model.Holds(has) {
			text += " " + flag.String()
		}
	}
	if x.of.predicate != nil {
		p, _ := n.model.Value(x.of.predicate).Uint64()
		text += " " + ir.Pred(p).String()
	}
	var operands []string
	for i, r := range x.operands {
		shown := n.show(r)
		if x.of.operands[i].isPair() {
			shown = x.of.operands[i].name + ", " + inst.Indices[0].Int.String()
		} else if i == 0 || inst.Intrinsic != nil || inst.Op == ir.OpSelect {
			shown = fmt.Sprintf("i%d %s", r.bits.Width, shown)
		}
		operands = append(operands, shown)
	}
	switch list := strings.Join(operands, ", "); {
	case x.outOfRange != nil && n.model.Holds(x.outOfRange):
		return text + "(" + list + "), with a range that excludes the result"
	case inst.Intrinsic != nil:
		return text + "(" + list + ")"
	case inst.Op.IsCast():
		return fmt.Sprintf("%s %s to i%d", text, list, x.of.width)
	default:
		return text + " " + list
	}
}

func (n narrator) reason() string {
	root := n.names[n.variant.Root().Result].value
	before, after := n.showResult(n.before, root.isPair()), n.showResult(n.after, root.isPair())
	switch {
	case n.model.Holds(n.after.ub):
		return "the replacement has undefined behaviour, and the pattern has none"
	case n.rootIsFreeze && n.model.Holds(n.after.poison):
		return "the replacement is poison, which a freeze never is"
	case n.model.Holds(n.unsteady):
		return "two uses of the replacement can see different values, which those of a freeze never do"
	case slices.ContainsFunc(n.inputs, n.varies) || len(n.undefs) > 0:
		return fmt.Sprintf("the replacement can give %s, and no reading of undef makes the pattern give that", after)
	case slices.ContainsFunc(n.variant.Pattern[:len(n.variant.Pattern)-1], isFreeze):
		return fmt.Sprintf("the replacement gives %s where the pattern, whose freeze other users may have seen, gives %s", after, before)
	}
	return fmt.Sprintf("the replacement gives %s where the pattern gives %s", after, before)
}

func (n narrator) varies(input *value) bool {
	return input.form == inputForm && n.model.Holds(n.mayVary(input))
}

func isFreeze(inst *rule.Instruction) bool { return inst.Op == ir.OpFreeze }
