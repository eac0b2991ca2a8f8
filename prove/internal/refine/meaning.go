package refine

// This file encodes a call of a guard function from its meaning.

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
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
		if name := node.Entry.Name; arg.value != nil && arg.value.form == unwrittenForm && name != "opcode" && name != "is_speculatable" {
			notCovered("%s asks about an instruction that the pattern does not show", name)
		}
		a.scope[d.params[i]] = arg
		a.identity += e.identify(arg)
	}
	result := a.formula(d.body)
	if result.kind != nil && result.kind != node.Kind {
		a.malformed("gives a " + result.kind.String())
	}
	if result.kind == native.Int && result.term.Width > intBits {
		return e.onlyIf(e.And(result.defined, e.Fits(result.term, intBits, true)), e.exactly(e.Extract(result.term, 0, intBits)))
	}
	return result
}

func (e *encoder) identify(s symbol) string {
	switch {
	case s.value != nil:
		return " " + s.value.name
	case s.text != nil:
		return fmt.Sprintf(" %q", *s.text)
	case s.identity != "":
		return " " + s.identity
	case s.term != nil:
		return fmt.Sprint(" ", s.term.ID)
	case s.kind == native.Flag || s.written != nil || s.kind == native.Type && (s.class != noClass || e.shaped):
		return fmt.Sprint(" ", s.flag, s.written, s.class, s.typ)
	}
	return " " + e.Fresh(term.Bool).Name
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
	case (f.word == "known" || f.word == "surely") && n == 1:
		yes := a.answer(f, term.Bool)
		a.promise(a.Implies(yes, a.always(f.args[0], f.word == "known")))
		return a.boolean(yes)
	case f.word == "function" && n == 0:
		return a.valueSymbol(&value{form: foundForm, name: "@" + strings.TrimSpace(a.identity), class: noClass, typ: ir.Ptr, compute: func(m *symbolic.Machine) *symbolic.Value {
			notCovered("a function of the library is used as a value")
			return nil
		}})
	case f.word == "value" && n == 2:
		return a.someValue(f)
	case f.word == "big_endian" && n == 0 && a.usesBytes:
		return a.boolean(a.Truth(a.BigEndian))
	case f.word == "big_endian" && n == 0:
		return a.boolean(a.answer(f, term.Bool))
	case f.word == "null_is_valid" && n == 0:
		return a.boolean(a.Or(a.Truth(a.Caution == NullIsValid), a.answer(f, term.Bool)))
	case f.word == "keeps_denormals" && n == 0:
		return a.boolean(a.And(a.Truth(a.Caution != Flushing), a.answer(f, term.Bool)))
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
	if f.word == "case" && len(args)%2 == 1 && args[0].kind == native.Predicate {
		return a.onlyIf(args[0].defined, a.byCase(args[0], args[1:]))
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
	if p, ok := ir.LookupPred(ir.OpFCmp, strings.TrimPrefix(word, "fcmp.")); ok && strings.HasPrefix(word, "fcmp.") {
		return a.known(native.Predicate, a.Predicate(p))
	}
	if text, err := strconv.Unquote(word); err == nil {
		return a.stringSymbol(text)
	}
	if word == "undefined" {
		return a.undefined()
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

// mentioned lists the values in scope whose bits a formula may use.
func (a *application) mentioned(f *formula, names []string) []string {
	if !f.applied && a.scope[f.word].value != nil && !slices.Contains(names, f.word) {
		return append(names, f.word)
	}
	if slices.Contains(typeQuestions, f.word) || f.word == "has_flag" {
		return names
	}
	for _, arg := range f.args {
		names = a.mentioned(arg, names)
	}
	return names
}

// always returns whether the condition holds, lane by lane, for one reading of the values in it. As that
// reading is the source's choice, a promise holds for all. Lanes in which an argument is poison may be excused.
func (a *application) always(f *formula, excusesPoison bool) *term.Term {
	names, lanes := a.mentioned(f, nil), 1
	readings := make([]*symbolic.Value, len(names))
	for i, name := range names {
		if readings[i] = a.analysed(a.scope[name].value); len(readings[i].Lanes) == 0 {
			return a.True
		}
		lanes = max(lanes, len(readings[i].Lanes))
	}
	holds := a.True
	for lane := range lanes {
		inner, excused, defined := a, a.False, a.True
		for i, r := range readings {
			seen := a.scope[names[i]]
			seen.lane, seen.typ = &r.Lanes[lane%len(r.Lanes)], symbolic.LaneTypes(r.Type)[lane%len(r.Lanes)]
			seen.term = seen.lane.Bits
			if inner = inner.bind(names[i], seen); names[i] == "result" {
				defined = a.Not(seen.lane.Poison)
			} else if excusesPoison {
				excused = a.Or(excused, seen.lane.Poison)
			}
		}
		if s := inner.condition(f); s.kind != nil {
			holds = a.And(holds, a.Or(excused, a.Not(s.defined), a.And(defined, s.term)))
		}
	}
	return holds
}

// someValue returns a value that an analysis has found, if it has found one.
func (a *application) someValue(f *formula) symbol {
	t := a.formula(f.args[0])
	if t.kind == nil {
		return t
	} else if t.kind != native.Type {
		a.malformed("has a value whose type is a " + t.kind.String())
	}
	identity := fmt.Sprintf("%p%s", f, a.identity)
	v, defined := a.found[identity], a.Var(identity, term.Bool)
	if v == nil {
		v = &value{form: foundForm, name: a.node.Entry.Name + "(" + strings.TrimSpace(a.identity) + ")", class: t.class, typ: t.typ}
		if a.node.Source != nil && !slices.ContainsFunc(slices.Collect(maps.Values(a.found)), func(o *value) bool { return o.name == a.node.Source.String() }) {
			v.name = a.node.Source.String()
		}
		v.compute, a.found[identity] = always(a.Input(v.name, v.typ, false)), v
		a.promise(a.Implies(defined, a.bind("result", a.valueSymbol(v)).always(f.args[1], true)))
	}
	return a.onlyIf(a.And(t.defined, defined), a.valueSymbol(v))
}

func (a *application) some(f *formula) symbol {
	var result symbol
	switch sort := f.args[0]; sort.word {
	case "int":
		result = a.exactly(a.answer(f, intBits))
	case "bool":
		result = a.boolean(a.answer(f, term.Bool))
	default:
		width := a.asWidth(a.formula(sort))
		if width == 0 {
			return a.undefined()
		}
		result = a.constant(a.answer(f, width))
	}
	a.promise(a.bind("result", result).always(f.args[1], true))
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
		args[i].kind, args[i].value, args[i].lane = native.Constant, nil, nil
		agree = agree && args[i].term.Width == width
	}
	return agree
}
