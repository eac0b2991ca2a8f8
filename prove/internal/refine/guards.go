package refine

// This file encodes the expressions of guards and of $(...).

import (
	"math/bits"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// A symbol is the result of an expression.
type symbol struct {
	// kind is nil if the expression is never defined.
	kind    native.Kind
	defined *term.Term
	// term is a bool, a constant, a predicate or an int, which is signed and as wide
	// as it needs to be. Inside what an analysis promises, it is also a value's bits.
	term  *term.Term
	value *value
	flag  ir.Flags
	items []symbol

	// text is a string, if that is known. Otherwise identity tells it from others.
	text     *string
	identity string
	// bytes are those of a string whose length is known. starts is the block that an opcode is the first of.
	bytes  []*term.Term
	starts *term.Term

	// A type may be that of a class, or be written out. Unless the claim is shaped, typ is that of one lane.
	// Inside what an analysis promises, typ and lane are those of one lane of a value.
	typ, written *ir.Type
	class        rule.Class
	lane         *symbolic.Lane
}

func (e *encoder) known(kind native.Kind, t *term.Term) symbol {
	return symbol{kind: kind, term: t, defined: e.True}
}

func (e *encoder) undefined() symbol            { return symbol{defined: e.False} }
func (e *encoder) boolean(t *term.Term) symbol  { return e.known(native.Bool, t) }
func (e *encoder) constant(t *term.Term) symbol { return e.known(native.Constant, t) }
func (e *encoder) integer(n int) symbol         { return e.exactly(e.Int(64, n)) }

// exactly returns an int. One that is known is cut to the bits that it needs, to keep queries small.
func (e *encoder) exactly(t *term.Term) symbol {
	if t.Op == term.Const {
		if n, small := t.Value.Int64(); small {
			t = e.Int(bits.Len64(uint64(max(n, ^n)))+1, int(n))
		}
	}
	return e.known(native.Int, t)
}

func (e *encoder) typeSymbol(class rule.Class, t *ir.Type) symbol {
	return symbol{kind: native.Type, defined: e.True, typ: t, class: e.leaderOf(class), written: e.info(class).Type}
}

func (e *encoder) writtenSymbol(t *ir.Type) symbol {
	return symbol{kind: native.Type, defined: e.True, typ: e.modelled(t), class: noClass, written: t}
}

func (e *encoder) valueSymbol(v *value) symbol {
	return symbol{kind: native.Value, value: v, defined: e.True}
}

func (e *encoder) stringSymbol(text string) symbol {
	return symbol{kind: native.String, text: &text, defined: e.True}
}

// onlyIf returns s, defined only where the condition also holds.
func (e *encoder) onlyIf(condition *term.Term, s symbol) symbol {
	if s.defined = e.And(condition, s.defined); s.defined.IsFalse() {
		return e.undefined()
	}
	return s
}

func (e *encoder) clause(clause *rule.Clause) {
	if clause.Match != nil { // It is part of the pattern.
		return
	}
	var s symbol
	reason := attempt(func() { s = e.evaluated(clause.Expr()) })
	switch {
	case reason != "": // A rule that is right without the clause is right with it.
		e.ignore("%s", reason)
		e.unbound[clause.Var] = reason
	case clause.Var == nil:
		e.require(s.term)
	case clause.Some:
		// The engine takes the first element that will do; any of them is proved.
		chosen := e.undefined()
		for _, item := range s.items {
			chosen = e.choose(e.Fresh(term.Bool), item, chosen)
		}
		e.names[clause.Var] = e.required(chosen)
	default:
		e.names[clause.Var] = s
	}
}

// evaluated encodes an expression that must be defined for the rule to match.
func (e *encoder) evaluated(node *rule.Expr) symbol { return e.required(e.expression(node)) }

func (e *encoder) required(s symbol) symbol {
	e.require(s.defined)
	s.defined = e.True
	return s
}

func (e *encoder) lookup(v *rule.Var) symbol {
	s, bound := e.names[v]
	if reason := e.unbound[v]; !bound && reason != "" {
		panic(reason)
	} else if !bound {
		notCovered("nothing is known of %s, a %s", v.Name, v.Kind)
	}
	return s
}

// expression lets a bool that is not covered, or an int with no stated meaning, be anything, which does for a rule that is right whatever it is.
func (e *encoder) expression(node *rule.Expr) (s symbol) {
	if node.Kind != native.Bool && (node.Kind != native.Int || node.Op != rule.Call || node.Entry.Meaning() != "") {
		return e.exactExpression(node)
	}
	if reason := attempt(func() { s = e.exactExpression(node) }); reason != "" {
		e.ignore("%s", reason)
		if s = (symbol{kind: node.Kind, defined: e.Fresh(term.Bool), term: e.Fresh(term.Bool)}); node.Kind == native.Int {
			s.term = e.Fresh(intBits)
		}
	}
	return s
}

func (e *encoder) exactExpression(node *rule.Expr) symbol {
	switch node.Op {
	case rule.Literal:
		return e.guardLiteral(node)
	case rule.Variable:
		return e.lookup(node.Var)
	case rule.OperandWidth:
		return e.integer(e.operandWidth)
	case rule.Defined:
		return e.boolean(e.expression(node.Args[0]).defined)
	case rule.Call:
		if node.Entry.Meaning() == "" {
			return e.anyString(node)
		}
		return e.strictly(node, func(args []symbol) symbol { return e.call(node, args) })
	case rule.Not:
		return e.strictly(node, func(args []symbol) symbol { return e.boolean(e.Not(args[0].term)) })
	case rule.Equal:
		return e.strictly(node, func(args []symbol) symbol { return e.boolean(e.equal(args[0], args[1])) })
	case rule.List:
		return e.strictly(node, func(args []symbol) symbol { return symbol{kind: node.Kind, items: args, defined: e.True} })
	case rule.Len:
		return e.strictly(node, func(args []symbol) symbol { return e.integer(len(args[0].items)) })
	case rule.Index:
		return e.strictly(node, func(args []symbol) symbol { return e.index(args[0].items, args[1]) })
	}
	first := e.expression(node.Args[0])
	if first.kind == nil {
		return first
	}
	return e.onlyIf(first.defined, e.lazily(node, first))
}

// anyString lets a function with no stated meaning give any string.
func (e *encoder) anyString(node *rule.Expr) symbol {
	const reason = "%s is Go code with no stated meaning"
	name, _, _ := strings.Cut(node.Entry.Form, "(")
	if node.Kind != native.String {
		notCovered(reason, name)
	}
	e.ignore(reason, name)
	return symbol{kind: node.Kind, defined: e.Fresh(term.Bool), identity: e.Fresh(term.Bool).Name}
}

// strictly encodes an operation that needs all its operands.
func (e *encoder) strictly(node *rule.Expr, apply func([]symbol) symbol) symbol {
	args := make([]symbol, len(node.Args))
	for i, arg := range node.Args {
		args[i] = e.expression(arg)
	}
	return e.withDefined(args, apply)
}

func (e *encoder) withDefined(args []symbol, apply func([]symbol) symbol) symbol {
	defined := e.True
	for i := range args {
		defined, args[i].defined = e.And(defined, args[i].defined), e.True
	}
	if defined.IsFalse() {
		return e.undefined()
	}
	return e.onlyIf(defined, apply(args))
}

// lazily encodes an operation whose first operand decides what else is evaluated.
func (e *encoder) lazily(node *rule.Expr, first symbol) symbol {
	operand := func(i int) func() symbol { return func() symbol { return e.expression(node.Args[i]) } }
	with := func(item symbol) symbol {
		e.names[node.Var] = item
		return e.expression(node.Args[1])
	}
	result := e.undefined()
	switch node.Op {
	case rule.And:
		return e.branch(first.term, operand(1), func() symbol { return e.boolean(e.False) })
	case rule.Or:
		return e.branch(first.term, func() symbol { return e.boolean(e.True) }, operand(1))
	case rule.Choose:
		return e.branch(first.term, operand(1), operand(2))
	case rule.Let:
		return with(first)
	case rule.Map:
		mapped := make([]symbol, len(first.items))
		for i, item := range first.items {
			mapped[i] = with(item)
		}
		return e.withDefined(mapped, func(items []symbol) symbol { return symbol{kind: node.Kind, items: items, defined: e.True} })
	case rule.Any:
		result = e.boolean(e.False)
	case rule.Filter, rule.Count:
		return e.filter(node, first, with)
	}
	for i := len(first.items) - 1; i >= 0; i-- {
		found, test := first.items[i], with(first.items[i])
		if node.Op == rule.Any {
			found = e.boolean(e.True)
		}
		if test.kind != nil {
			result = e.choose(test.term, found, result)
		}
		result = e.onlyIf(test.defined, result)
	}
	return result
}

// filter makes a case for each choice of the items that pass. A count needs none.
func (e *encoder) filter(node *rule.Expr, list symbol, test func(item symbol) symbol) symbol {
	kept, count := symbol{kind: node.Kind, defined: e.True}, e.Int(bits.Len(uint(len(list.items)))+1, 0)
	for _, item := range list.items {
		passes := test(item)
		if passes.kind == nil {
			return passes
		}
		kept.defined, count = e.And(kept.defined, passes.defined), e.Plus(count, e.ZExt(e.FromBool(passes.term), count.Width))
		if node.Op == rule.Filter && e.split(passes.term) {
			kept.items = append(kept.items, item)
		}
	}
	if node.Op == rule.Count {
		return e.onlyIf(kept.defined, e.exactly(count))
	}
	return kept
}

// branch is choose that does not encode a side that is never taken.
func (e *encoder) branch(condition *term.Term, yes, no func() symbol) symbol {
	switch {
	case condition.IsTrue():
		return yes()
	case condition.IsFalse():
		return no()
	}
	return e.choose(condition, yes(), no())
}

func (e *encoder) choose(condition *term.Term, yes, no symbol) symbol {
	switch {
	case no.kind == nil || condition.IsTrue():
		return e.onlyIf(condition, yes)
	case yes.kind == nil || condition.IsFalse():
		return e.onlyIf(e.Not(condition), no)
	}
	chosen := yes
	chosen.defined = e.If(condition, yes.defined, no.defined)
	switch {
	case yes.kind == native.Int:
		a, b := e.aligned(yes.term, no.term, 0)
		chosen.term = e.If(condition, a, b)
	case yes.kind != native.SwitchCase && yes.term != nil && yes.term.Width == no.term.Width && (yes.typ == no.typ || yes.kind == native.Constant):
		chosen.term = e.If(condition, yes.term, no.term)
	case yes.kind == native.Value && yes.value.typ == no.value.typ && yes.value.form != unwrittenForm && e.library == nil:
		chosen.value = e.either(condition, yes.value, no.value)
	case e.split(condition):
		return yes
	default:
		return no
	}
	return chosen
}

// aligned returns two ints at one width, with some bits to spare.
func (e *encoder) aligned(a, b *term.Term, spare int) (*term.Term, *term.Term) {
	width := max(a.Width, b.Width) + spare
	return e.SExt(a, width), e.SExt(b, width)
}

func (e *encoder) index(items []symbol, index symbol) symbol {
	result := e.undefined()
	for i, item := range items {
		result = e.choose(e.Or(e.equal(index, e.integer(i)), e.equal(index, e.integer(i-len(items)))), item, result)
	}
	return result
}

func (e *encoder) guardLiteral(node *rule.Expr) symbol {
	switch node.Kind {
	case native.Bool:
		return e.boolean(e.Truth(node.Bool))
	case native.Int:
		return e.integer(node.Int)
	case native.Constant:
		return e.constant(e.Const(node.Constant))
	case native.Flag:
		return symbol{kind: native.Flag, flag: node.Flag, defined: e.True}
	case native.Type:
		return e.writtenSymbol(node.Type)
	case native.String, native.Decimal:
		return symbol{kind: node.Kind, text: &node.Text, defined: e.True}
	case native.Predicate:
		return e.known(native.Predicate, e.Predicate(node.Predicate))
	}
	notCovered("the guard uses a %s", node.Kind)
	return symbol{}
}
