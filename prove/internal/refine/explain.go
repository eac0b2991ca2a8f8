package refine

// This file tells the story of a counterexample.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// An answer is something that a guard asked Go.
type answer struct {
	question string
	unknown  *term.Term
}

// unknown returns the variable for an answer. One with a question is shown in counterexamples.
func (e *encoder) unknown(identity, question string, width int) *term.Term {
	v := e.Var(identity, width)
	if question != "" && !slices.Contains(e.answers, answer{question, v}) {
		e.answers = append(e.answers, answer{question, v})
	}
	return v
}

// Explain returns the inputs, each value on both sides and why the results differ.
func (p *Problem) Explain(values *term.Valuation) []string {
	s := p.Story(values, "the pattern", "the replacement")
	var answers []string
	for _, a := range p.encoder.answers {
		answers = append(answers, a.question+" = "+symbolic.Number(values.Value(a.unknown)))
	}
	inputs, pattern, replacement, reason := append(s.Inputs(), p.encoder.Settings()...), s.Trace(p.Source), s.Trace(p.Target), s.Reason()
	for i, line := range replacement {
		replacement[i] = strings.Replace(line, " =  ->  ", " = ", 1)
	}
	return slices.Concat(
		symbolic.Section("inputs", inputs), symbolic.Section("memory", s.Memory()), symbolic.Section("if the guard is told", answers),
		symbolic.Section("pattern", pattern), symbolic.Section("replacement", replacement), []string{reason},
	)
}

// showInstruction prints an instruction much as LLVM would, with numbers for operands.
func showInstruction(s *symbolic.Story, v *value, in *symbolic.Instruction, operands []*symbolic.Value, outOfRange *term.Term) string {
	var flags ir.Flags
	for flag, has := range in.Flags {
		if s.Holds(has) {
			flags |= flag
		}
	}
	opcode, callee, isCall := strings.Cut(mnemonic(v.inst), " ")
	words := []string{opcode, flags.String()}
	if in.Predicate != nil {
		p, _ := s.Valuation.Value(in.Predicate).Uint64()
		words = append(words, ir.Pred(p).String())
	}
	var list []string
	if in.Elem != nil {
		list = append(list, in.Elem.String())
	} else if in.Op == ir.OpLoad {
		list = append(list, v.typ.String())
	}
	for i, operand := range operands {
		if shown := s.Value(operand); i > 0 && (in.Op.IsBinary() || in.Predicate != nil) {
			list = append(list, shown)
		} else {
			list = append(list, operand.Type.String()+" "+shown)
		}
	}
	for _, index := range in.Indices {
		list = append(list, fmt.Sprint(index))
	}
	if in.AlignMask != nil {
		mask, _ := s.Valuation.Value(in.AlignMask).Uint64()
		list = append(list, fmt.Sprint("align ", mask+1))
	}
	rest := strings.Join(list, ", ")
	switch {
	case s.Holds(outOfRange):
		rest = callee + "(" + rest + "), with a range that excludes the result"
	case isCall:
		rest = callee + "(" + rest + ")"
	case in.Op.IsCast():
		rest += " to " + v.typ.String()
	}
	if words = append(slices.DeleteFunc(words, func(word string) bool { return word == "" }), rest); v.typ == ir.Void {
		return strings.Join(words, " ")
	}
	return v.name + " = " + strings.Join(words, " ")
}
