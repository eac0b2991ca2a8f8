package refine

// This file is the vocabulary of meanings.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

var (
	bitOperators = map[string]term.Op{
		"+": term.Add, "-": term.Sub, "*": term.Mul, "udiv": term.UDiv, "sdiv": term.SDiv, "urem": term.URem, "srem": term.SRem,
		"shl": term.Shl, "lshr": term.LShr, "ashr": term.AShr, "bitand": term.And, "bitor": term.Or, "bitxor": term.Xor,
	}
	intOperators = map[string]term.Op{"+": term.Add, "-": term.Sub, "*": term.Mul, "/": term.SDiv, "%": term.SRem}
	intOrders    = map[string]ir.Pred{"<": ir.PredSLT, "<=": ir.PredSLE, "=": ir.PredEQ}
	overflowing  = map[string]term.Op{"add_overflows": term.Add, "sub_overflows": term.Sub, "mul_overflows": term.Mul}
)

func (a *application) primitive(f *formula, args []symbol) symbol {
	all := func(kind native.Kind) bool {
		return !slices.ContainsFunc(args, func(s symbol) bool { return s.kind != kind })
	}
	var result symbol
	ok := false
	if len(args) > 0 {
		for _, apply := range []func(string, []symbol) (symbol, bool){a.onFloats, a.onBlocks, a.onStrings} {
			if result, ok = apply(f.word, args); ok {
				return result
			}
		}
		if result, ok = a.onTypesAndValues(f, args); ok {
			return result
		}
	}
	switch n := len(args); {
	case n == 0:
	case all(native.Bool):
		result, ok = a.logic(f.word, args)
	case args[0].kind == native.Predicate:
		result, ok = a.onPredicate(f.word, args[0], args[1:])
	case all(native.Int) && n <= 2:
		result, ok = a.onInts(f.word, args)
	case n == 1:
		if a.asBits(args) {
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
			result = a.onlyIf(a.suits(p.term, ir.OpICmp), a.boolean(a.Compare(p.term, args[0].term, args[1].term)))
		}
		return result, true
	case word == "outcomes" && len(args) == 0:
		return a.onlyIf(a.suits(p.term, ir.OpFCmp), a.constant(a.ZExt(a.Extract(p.term, 0, outcomeBits), 8))), true
	}
	return result, false
}

// outcomeBits is how many of an fcmp predicate's bits say when it holds.
const outcomeBits = 4

func (a *application) byCase(p symbol, pairs []symbol) symbol {
	result := a.undefined()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0].kind != native.Predicate {
			a.malformed("misuses case")
		}
		result = a.choose(a.equal(p, pair[0]), pair[1], result)
	}
	return result
}

func (a *application) onInts(word string, args []symbol) (symbol, bool) {
	x, y := args[0].term, args[len(args)-1].term
	op, isOperator := intOperators[word]
	order, isOrder := intOrders[word]
	switch {
	case len(args) == 1 && word == "neg":
		return a.exactly(a.Neg(a.SExt(x, x.Width+1))), true
	case len(args) == 1 && word == "int_type":
		width := a.asWidth(args[0])
		if width == 0 {
			return a.undefined(), true
		}
		return a.writtenSymbol(ir.IntType(width)), true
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
		return a.exactly(a.Apply(op, x, y)), true
	}
	return symbol{}, false
}

func (a *application) resized(x *term.Term, to symbol, signed bool) symbol {
	if width := a.asWidth(to); width != 0 {
		return a.constant(a.Extend(x, width, signed))
	}
	return a.undefined()
}

func (a *application) onOneConstant(word string, x *term.Term) (symbol, bool) {
	unsigned := func(t *term.Term) (symbol, bool) { return a.exactly(a.ZExt(t, t.Width+1)), true }
	switch word {
	case "width":
		return a.integer(x.Width), true
	case "signed":
		return a.exactly(x), true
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
	case "float_predicate":
		p := a.Join(a.ZExt(x, outcomeBits), a.Int(1, 1))
		return a.onlyIf(a.Fits(x, outcomeBits, false), a.known(native.Predicate, p)), true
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
	case word == "reverse" && a.asBits(args[:1]):
		if unit := a.asWidth(args[1]); unit > 0 && args[0].term.Width%unit == 0 {
			return a.constant(a.Reverse(args[0].term, unit)), true
		}
		return a.undefined(), true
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
