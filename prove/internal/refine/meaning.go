package refine

// This file encodes a call of a guard function from its meaning.

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

// intBits is the width of the guard language's int.
const intBits = 64

// An application is one call being encoded.
type application struct {
	*encoder
	node *rule.Expr
	*definition
	scope map[string]symbol
	// identity is the same for calls that must give the same answer.
	identity string
}

func (e *encoder) call(node *rule.Expr, args []symbol) symbol {
	d := definitionOf(node.Entry)
	a := &application{encoder: e, node: node, definition: d, scope: map[string]symbol{}}
	for i, arg := range args {
		a.scope[d.params[i]] = arg
		a.identity += e.identify(arg)
	}
	result := a.formula(d.body)
	if result.kind != nil && result.kind != node.Kind {
		a.malformed("gives a " + result.kind.String())
	}
	if result.kind == native.Int && result.term.Width > intBits {
		return e.onlyIf(e.And(result.defined, e.Fits(result.term, intBits, true)), e.number(e.Extract(result.term, 0, intBits)))
	}
	return result
}

func (e *encoder) identify(s symbol) string {
	switch {
	case s.value != nil:
		return " " + s.value.name
	case s.term != nil:
		return fmt.Sprint(" ", s.term.ID)
	case s.kind == native.Flag || s.written != nil || s.kind == native.Type && s.class != noClass:
		return fmt.Sprint(" ", s.flag, s.written, s.class)
	}
	return " " + e.freshVar(term.Bool).Name
}

func (a *application) malformed(how string) {
	notCovered("the meaning of %s %s", a.node.Entry.Form, how)
}

// answer returns the unknown that stands for what Go says at one place in the meaning.
func (a *application) answer(f *formula, width int) *term.Term {
	question := ""
	if a.node.Source != nil && f == a.body { // the answer to a part is not what the call gives
		question = a.node.Source.String()
	}
	return a.unknown(fmt.Sprintf("%p%s", f, a.identity), question, width)
}

func (a *application) formula(f *formula) symbol {
	if !f.applied {
		return a.word(f.word)
	}
	switch n := len(f.args); {
	case f.word == "free" && n == 0:
		return a.boolean(a.answer(f, term.Bool))
	case f.word == "known" && n == 1:
		return a.boolean(a.And(a.answer(f, term.Bool), a.always(f.args[0])))
	case f.word == "some" && n == 2:
		return a.some(f)
	case f.word == "let" && n == 3:
		return a.bind(f.args[0].word, a.formula(f.args[1])).formula(f.args[2])
	case f.word == "if" && n == 3, f.word == "when" && n == 2:
		return a.conditional(f)
	}
	args := make([]symbol, len(f.args))
	for i, arg := range f.args {
		args[i] = a.formula(arg)
	}
	return a.withDefined(args, func(args []symbol) symbol { return a.primitive(f, args) })
}

func (a *application) word(word string) symbol {
	if s, bound := a.scope[word]; bound {
		return s
	}
	if n, err := strconv.Atoi(word); err == nil {
		return a.integer(n)
	}
	if p, ok := ir.LookupPred(ir.OpICmp, word); ok {
		return a.known(native.Predicate, a.Predicate(p))
	}
	if flag, ok := ir.LookupFlag(word); ok {
		return symbol{kind: native.Flag, flag: flag, defined: a.True}
	}
	if word != "true" && word != "false" {
		a.malformed("has the unknown name " + word)
	}
	return a.boolean(a.Truth(word == "true"))
}

func (a *application) bind(name string, s symbol) *application {
	inner := *a
	inner.scope = maps.Clone(a.scope)
	inner.scope[name] = s
	return &inner
}

func (a *application) condition(f *formula) symbol {
	s := a.formula(f)
	if s.kind != nil && s.kind != native.Bool {
		a.malformed("has a " + s.kind.String() + " for a condition")
	}
	return s
}

func (a *application) conditional(f *formula) symbol {
	condition := a.condition(f.args[0])
	if condition.kind == nil {
		return condition
	}
	sides := []symbol{a.undefined(), a.undefined()}
	for i, side := range f.args[1:] {
		if condition.term != a.Truth(i == 1) {
			sides[i] = a.formula(side)
		}
	}
	if sides[0].kind != sides[1].kind && sides[0].kind != nil && sides[1].kind != nil {
		a.asBits(sides)
	}
	return a.onlyIf(condition.defined, a.choose(condition.term, sides[0], sides[1]))
}

// always returns whether the condition holds for every reading of the call's values in which none is poison.
func (a *application) always(f *formula) *term.Term {
	var names []string
	var values []*value
	for _, name := range a.params {
		if v := a.scope[name].value; v != nil {
			names, values = append(names, name), append(values, v)
		}
	}
	holds := a.True
	for readings := range a.analyst().every(values...) {
		inner, excused := a, a.False
		for i, r := range readings {
			seen := a.scope[names[i]]
			seen.term = r.bits
			inner, excused = inner.bind(names[i], seen), a.Or(excused, r.poison)
		}
		if s := inner.condition(f); s.kind != nil {
			holds = a.And(holds, a.Or(excused, a.Not(s.defined), s.term))
		}
	}
	return holds
}

func (e *encoder) analyst() *reader { return &reader{encoder: e, side: analysisSide} }

func (a *application) some(f *formula) symbol {
	var result symbol
	switch sort := f.args[0]; sort.word {
	case "int":
		result = a.number(a.answer(f, intBits))
	case "bool":
		result = a.boolean(a.answer(f, term.Bool))
	default:
		width := a.asWidth(a.formula(sort))
		if width == 0 {
			return a.undefined()
		}
		result = a.constant(a.answer(f, width))
	}
	promise := a.bind("result", result).always(f.args[1])
	a.assumed = a.And(a.assumed, promise)
	return result
}

// asWidth returns an int as a width, or 0 if it is none.
func (a *application) asWidth(s symbol) int {
	if s.kind != native.Int {
		a.malformed("has a width that is not an int")
	}
	if s.term.Op != term.Const {
		notCovered("a width in %s depends on more than the rule's types", a.node.Entry.Name)
	}
	width, small := s.term.Value.Int64()
	if !small || width < 1 || width > ir.MaxIntBits {
		return 0
	}
	if width > 2*MaxWidth {
		notCovered("the guard computes with %d bits", width)
	}
	return int(width)
}

// asBits makes all the symbols constants: an int takes the width of the first
// that is not one. It reports whether they then have one width.
func (a *application) asBits(args []symbol) bool {
	width := 0
	for _, arg := range args {
		if arg.term == nil || arg.kind == native.Bool {
			a.malformed("needs the bits of a " + arg.kind.String())
		}
		if width == 0 && arg.kind != native.Int {
			width = arg.term.Width
		}
	}
	if width == 0 {
		a.malformed("has an int where a constant is needed")
	}
	agree := true
	for i := range args {
		if args[i].kind == native.Int {
			args[i].term = a.SExt(args[i].term, width)
		}
		args[i].kind, args[i].value = native.Constant, nil
		agree = agree && args[i].term.Width == width
	}
	return agree
}
