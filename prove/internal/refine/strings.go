package refine

// This file is the part of the vocabulary of meanings that reads strings from constants and computes with them.
// The length of a string is known in each case of a proof, and its bytes are unknowns.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

// MaxString is the length of the longest constant string that is tried.
const MaxString = 3

func (e *encoder) spelt(bytes []*term.Term) symbol {
	return symbol{kind: native.String, defined: e.True, bytes: append([]*term.Term{}, bytes...)}
}

func (e *encoder) bytesOf(s symbol) []*term.Term {
	if s.bytes == nil && s.text == nil {
		notCovered("the guard computes with a string that is not known")
	}
	bytes := s.bytes
	for i := 0; s.text != nil && i < len(*s.text); i++ {
		bytes = append(bytes, e.Int(8, int((*s.text)[i])))
	}
	return bytes
}

func (e *encoder) sameBytes(a, b []*term.Term) *term.Term {
	same := e.Truth(len(a) == len(b))
	for i := range min(len(a), len(b)) {
		same = e.And(same, e.Eq(a[i], b[i]))
	}
	return same
}

// upTo returns an int as a number, in a case of its own, if it is from 0 to limit.
func (e *encoder) upTo(s symbol, limit int) (n int, within bool) {
	for n = range limit + 1 {
		if e.split(e.equal(s, e.integer(n))) {
			return n, true
		}
	}
	return 0, false
}

// An input is no constant's address, or that of a string of each length, or that of bytes with no zero among them.
const (
	notConstant  = 0
	unterminated = MaxString + 2
)

func constantQuestion(name string) string { return "what constant is at " + name }

// A text is the start of a constant object, of which so many bytes are known.
type text struct {
	bytes []*term.Term
	known *term.Term
}

// constantAddress returns an input that points to a constant, in an object of its own.
func (e *encoder) constantAddress(name string, class rule.Class, choice int) *value {
	const countBits = 4
	t, size := &text{known: e.ZExt(e.Fresh(countBits-1), countBits)}, e.Fresh(countBits)
	e.require(e.And(e.AtMost(t.known, e.Int(countBits, MaxString+1)), e.AtMost(t.known, size)))
	e.require(e.Or(e.Truth(choice == unterminated), e.AtMost(e.Int(countBits, choice), t.known)))
	var lanes []symbolic.Lane
	for i := range MaxString + 1 {
		b, isKnown := e.Fresh(8), e.Or(e.Truth(i < choice && choice != unterminated), e.Apply(term.ULT, e.Int(countBits, i), t.known))
		if i == choice-1 {
			b = e.Int(8, 0)
		} else if i < choice {
			b = e.If(e.And(isKnown, e.Is(b, 0)), e.Int(8, 1), b)
		}
		t.bytes, lanes = append(t.bytes, b), append(lanes, symbolic.Lane{Bits: b, Poison: e.And(e.Not(isKnown), e.Fresh(term.Bool))})
	}
	address := e.ConstantObject("the constant at "+name, size, lanes)
	e.Show(name, address)
	return &value{form: inputForm, name: name, class: class, typ: ir.Ptr, text: t, compute: always(address)}
}

// textAt returns which constant an address points to, in a case of its own.
func (a *application) textAt(address *value) (choice int) {
	switch a.OnStrings = true; {
	case !address.typ.IsPointer():
		return notConstant
	case address.form != inputForm:
		notCovered("%s reads through a pointer that the pattern computes", a.node.Entry.Name)
	}
	return a.decide(constantQuestion(address.name), unterminated+1)
}

func (a *application) cString(address *value) symbol {
	if choice := a.textAt(address); choice != notConstant && choice != unterminated {
		return a.spelt(address.text.bytes[:choice-1])
	}
	return a.undefined()
}

func (a *application) constantBytes(address *value, count symbol) symbol {
	isConstant := a.textAt(address) != notConstant
	switch n, within := a.upTo(count, MaxString+1); {
	case within && n == 0:
		return a.spelt(nil)
	case within && isConstant:
		known := address.text.known
		return a.onlyIf(a.AtMost(a.Int(known.Width, n), known), a.spelt(address.text.bytes[:n]))
	}
	return a.undefined()
}

func (a *application) onStrings(word string, args []symbol) (symbol, bool) {
	first, last := args[0], args[len(args)-1]
	switch n := len(args); {
	case word == "c_string" && first.kind == native.Value:
		return a.cString(first.value), true
	case word == "constant_bytes" && first.kind == native.Value && last.kind == native.Int:
		return a.constantBytes(first.value, last), true
	case word == "character" && first.kind == native.Int:
		code := a.SExt(first.term, max(first.term.Width, 9))
		return a.onlyIf(a.Fits(code, 8, false), a.spelt([]*term.Term{a.Extract(code, 0, 8)})), true
	case first.kind != native.String || word == "=":
		return symbol{}, false
	case word == "concatenate" && first.text != nil && last.text != nil:
		return a.stringSymbol(*first.text + *last.text), true
	case word == "length":
		return a.integer(len(a.bytesOf(first))), true
	case word == "byte_at" && last.kind == native.Int:
		bytes := a.bytesOf(first)
		if i, within := a.upTo(last, len(bytes)-1); within {
			return a.exactly(a.ZExt(bytes[i], 9)), true
		}
		return a.undefined(), true
	case word == "substring" && n == 3:
		bytes := a.bytesOf(first)
		if end, within := a.upTo(last, len(bytes)); within {
			if start, within := a.upTo(args[1], end); within {
				return a.spelt(bytes[start:end]), true
			}
		}
		return a.undefined(), true
	case n > 1 && args[1].kind == native.String:
		return a.onTwoStrings(word, a.bytesOf(first), a.bytesOf(args[1]), last)
	}
	return symbol{}, false
}

func (a *application) onTwoStrings(word string, s, other []*term.Term, last symbol) (symbol, bool) {
	result := a.integer(-1)
	switch word {
	case "concatenate":
		return a.spelt(slices.Concat(s, other)), true
	case "index_of", "last_index_of":
		for i := range len(s) - len(other) + 1 {
			if word == "index_of" {
				i = len(s) - len(other) - i
			}
			result = a.choose(a.sameBytes(s[i:][:len(other)], other), a.integer(i), result)
		}
	case "span_of":
		result = a.integer(len(s))
		for i, b := range slices.Backward(s) {
			inside := a.False
			for _, member := range other {
				inside = a.Or(inside, a.Eq(b, member))
			}
			result = a.choose(a.Eq(inside, last.term), result, a.integer(i))
		}
	case "compare_strings":
		result = a.integer(min(max(len(s)-len(other), -1), 1))
		for i := min(len(s), len(other)) - 1; i >= 0; i-- {
			result = a.choose(a.Eq(s[i], other[i]), result, a.choose(a.Apply(term.ULT, s[i], other[i]), a.integer(-1), a.integer(1)))
		}
	default:
		return symbol{}, false
	}
	return result, true
}
