package refine

// This file is the vocabulary of meanings.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/term"
)

var (
	bitOperators = map[string]term.Op{
		"+": term.Add, "-": term.Sub, "*": term.Mul, "udiv": term.UDiv, "sdiv": term.SDiv, "urem": term.URem, "srem": term.SRem,
		"shl": term.Shl, "lshr": term.LShr, "ashr": term.AShr, "bitand": term.And, "bitor": term.Or, "bitxor": term.Xor,
	}
	intOperators  = map[string]term.Op{"+": term.Add, "-": term.Sub, "*": term.Mul, "/": term.SDiv, "%": term.SRem}
	intOrders     = map[string]ir.Pred{"<": ir.PredSLT, "<=": ir.PredSLE, "=": ir.PredEQ}
	overflowing   = map[string]term.Op{"add_overflows": term.Add, "sub_overflows": term.Sub, "mul_overflows": term.Mul}
	typeQuestions = []string{"type", "width", "is_vector", "is_int", "is_pointer"}
)

func (a *application) primitive(f *formula, args []symbol) symbol {
	all := func(kind native.Kind) bool {
		return !slices.ContainsFunc(args, func(s symbol) bool { return s.kind != kind })
	}
	var result symbol
	ok := false
	switch n := len(args); {
	case n == 0:
	case all(native.Bool):
		result, ok = a.logic(f.word, args)
	case args[0].kind == native.Predicate:
		result, ok = a.onPredicate(f.word, args[0], args[1:])
	case all(native.Int) && n <= 2:
		result, ok = a.onInts(f.word, args)
	case n == 1:
		if result, ok = a.onTypeOrValue(f, args[0]); !ok && a.asBits(args) {
			result, ok = a.onOneConstant(f.word, args[0].term)
		}
	case n == 2:
		result, ok = a.onTwo(f.word, args)
	}
	if !ok {
		a.malformed("misuses " + f.word)
	}
	return result
}

func (a *application) logic(word string, args []symbol) (symbol, bool) {
	var terms []*term.Term
	for _, arg := range args {
		terms = append(terms, arg.term)
	}
	switch {
	case word == "and":
		return a.boolean(a.And(terms...)), true
	case word == "or":
		return a.boolean(a.Or(terms...)), true
	case word == "=" && len(terms) == 2:
		return a.boolean(a.Eq(terms[0], terms[1])), true
	}
	return a.boolean(a.Not(terms[0])), word == "not" && len(terms) == 1
}

func (a *application) onPredicate(word string, p symbol, args []symbol) (symbol, bool) {
	result := a.undefined()
	switch {
	case word == "=" && len(args) == 1 && args[0].kind == native.Predicate:
		return a.boolean(a.equal(p, args[0])), true
	case word == "compare" && len(args) == 2:
		if a.asBits(args) {
			result = a.boolean(a.Compare(p.term, args[0].term, args[1].term))
		}
		return result, true
	case word != "case" || len(args)%2 != 0:
		return result, false
	}
	for pair := range slices.Chunk(args, 2) {
		if pair[0].kind != native.Predicate {
			return result, false
		}
		result = a.choose(a.equal(p, pair[0]), pair[1], result)
	}
	return result, true
}

func (a *application) onInts(word string, args []symbol) (symbol, bool) {
	x, y := args[0].term, args[len(args)-1].term
	op, isOperator := intOperators[word]
	order, isOrder := intOrders[word]
	switch {
	case len(args) == 1 && word == "neg":
		return a.number(a.Neg(a.SExt(x, x.Width+1))), true
	case len(args) == 1 && word == "int_type":
		width := a.asWidth(args[0])
		if width == 0 {
			return a.undefined(), true
		}
		return symbol{kind: native.Type, defined: a.True, width: width, class: noClass, written: ir.IntType(width)}, true
	case len(args) == 1:
	case word == "wrap":
		return a.resized(x, args[1], true), true
	case isOrder:
		x, y = a.aligned(x, y, 0)
		return a.boolean(a.Compare(a.Predicate(order), x, y)), true
	case isOperator:
		spare := 1
		if op == term.Mul {
			spare = min(x.Width, y.Width)
		}
		x, y = a.aligned(x, y, spare)
		return a.number(a.Apply(op, x, y)), true
	}
	return symbol{}, false
}

func (a *application) resized(x *term.Term, to symbol, signed bool) symbol {
	if width := a.asWidth(to); width != 0 {
		return a.constant(a.Extend(x, width, signed))
	}
	return a.undefined()
}

func (a *application) onTypeOrValue(f *formula, s symbol) (symbol, bool) {
	t := s
	if s.kind == native.Value {
		t = a.typeOf(s.value.class, s.value.width)
	}
	switch {
	case t.kind != native.Type:
	case s.kind == native.Value && s.value.isPair() && slices.Contains(typeQuestions, f.word):
		notCovered("the guard asks about the type of %s, an aggregate", s.value.name)
	case f.word == "type":
		return t, true
	case f.word == "width":
		return a.integer(t.width), true
	case f.word == "is_vector":
		return a.boolean(a.isVector(t)), true
	case f.word == "is_int":
		return a.boolean(a.And(a.Not(a.isVector(t)), a.Not(a.holdsPointers(t)), a.Not(a.holdsOthers(t)))), true
	case f.word == "is_pointer":
		return a.boolean(a.And(a.Not(a.isVector(t)), a.holdsPointers(t))), true
	case s.kind != native.Value:
	case f.word == "is_poison":
		return a.boolean(a.mayBePoison(s.value)), true
	case f.word == "not_poison":
		return a.boolean(a.And(a.answer(f, term.Bool), a.Not(a.mayBePoison(s.value)))), true
	case f.word == "not_undef":
		return a.boolean(a.And(a.answer(f, term.Bool), a.Not(a.mayVary(s.value)))), true
	}
	return symbol{}, false
}

func (e *encoder) mayBePoison(v *value) *term.Term {
	may := e.False
	for readings := range e.analyst().every(v) {
		may = e.Or(may, readings[0].poison)
	}
	return may
}

// mayVary returns whether two uses of a value that is not poison can see different numbers.
func (e *encoder) mayVary(v *value) *term.Term {
	may, first := e.False, e.analyst().read(v)
	for readings := range e.analyst().every(v) {
		may = e.Or(may, e.differ(first, readings[0]))
	}
	return e.And(may, e.Not(e.mayBePoison(v)))
}

func (a *application) onOneConstant(word string, x *term.Term) (symbol, bool) {
	unsigned := func(t *term.Term) (symbol, bool) { return a.number(a.ZExt(t, t.Width+1)), true }
	switch word {
	case "width":
		return a.integer(x.Width), true
	case "signed":
		return a.number(x), true
	case "unsigned":
		return unsigned(x)
	case "ctpop":
		return unsigned(a.OnesCount(x))
	case "clz":
		return unsigned(a.LeadingZeros(x))
	case "ctz":
		return unsigned(a.TrailingZeros(x))
	case "is_pow2":
		return a.boolean(a.IsPowerOf2(x)), true
	case "neg":
		return a.constant(a.Neg(x)), true
	case "bitnot":
		return a.constant(a.Not(x)), true
	case "bitreverse":
		return a.constant(a.Reverse(x, 1)), true
	case "bswap":
		if x.Width%8 != 0 {
			return a.undefined(), true
		}
		return a.constant(a.Reverse(x, 8)), true
	}
	return symbol{}, false
}

func (a *application) onTwo(word string, args []symbol) (symbol, bool) {
	switch {
	case word == "has_flag" && args[0].kind == native.Value && args[1].kind == native.Flag:
		return a.boolean(a.hasFlag(args[0].value, args[1].flag)), true
	case word == "with_width" && args[0].kind == native.Type:
		t := args[0]
		if t.width = a.asWidth(args[1]); t.width == 0 {
			return a.undefined(), true
		}
		t.class, t.written = noClass, nil
		return t, true
	case (word == "zext" || word == "sext") && a.asBits(args[:1]):
		return a.resized(args[0].term, args[1], word == "sext"), true
	case !a.asBits(args):
		return a.undefined(), true
	}
	x, y := args[0].term, args[1].term
	if op, ok := bitOperators[word]; ok {
		return a.constant(a.Apply(op, x, y)), true
	}
	if op, ok := overflowing[word[1:]]; ok {
		return a.boolean(a.Overflows(op, x, y, word[0] == 's')), word[0] == 's' || word[0] == 'u'
	}
	p, ok := ir.LookupPred(ir.OpICmp, word)
	if word == "=" {
		p, ok = ir.PredEQ, true
	}
	return a.boolean(a.Compare(a.Predicate(p), x, y)), ok
}
