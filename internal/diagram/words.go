package diagram

// This file spells out the operations on bit vectors, as SMT-LIB defines them.

import (
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// A word has a node for each bit, the lowest first. A Boolean has one.
type word []node

func filled(width int, with node) word { return slices.Repeat(word{with}, width) }

func (w word) sign() node { return w[len(w)-1] }

func wordOf(width int, bit func(i int) node) word {
	w := make(word, width)
	for i := range w {
		w[i] = bit(i)
	}
	return w
}

// apply computes an operation on two words.
func (g *graph) apply(op term.Op, x, y word) word {
	bitwise := func(f func(a, b node) node) word { return wordOf(len(x), func(i int) node { return f(x[i], y[i]) }) }
	switch op {
	case term.And:
		return bitwise(g.and)
	case term.Or:
		return bitwise(g.or)
	case term.Xor:
		return bitwise(g.xor)
	case term.Eq:
		return word{g.not(g.any(bitwise(g.xor)))}
	case term.ULT:
		return word{g.less(x, y)}
	case term.SLT:
		return word{g.xor(g.less(x, y), g.xor(x.sign(), y.sign()))}
	case term.Add:
		return g.add(x, y, never)
	case term.Sub:
		return g.subtract(x, y)
	case term.Mul:
		return g.multiply(x, y)
	case term.Shl, term.LShr, term.AShr:
		return g.shift(op, x, y)
	case term.Concat:
		return slices.Concat(y, x)
	}
	return g.divide(op, x, y)
}

func (g *graph) complement(x word) word {
	return wordOf(len(x), func(i int) node { return g.not(x[i]) })
}

func (g *graph) either(condition node, yes, no word) word {
	return wordOf(len(yes), func(i int) node { return g.choose(condition, yes[i], no[i]) })
}

func (g *graph) any(x word) (found node) {
	for _, bit := range x {
		found = g.or(bit, found)
	}
	return found
}

func (g *graph) less(x, y word) (less node) {
	for i := range x {
		less = g.choose(g.xor(x[i], y[i]), y[i], less)
	}
	return less
}

func (g *graph) add(x, y word, carry node) word {
	return wordOf(len(x), func(i int) node {
		differ := g.xor(x[i], y[i])
		sum := g.xor(differ, carry)
		carry = g.choose(differ, carry, x[i])
		return sum
	})
}

func (g *graph) subtract(x, y word) word { return g.add(x, g.complement(y), always) }

func (g *graph) negateIf(condition node, x word) word {
	return g.either(condition, g.subtract(filled(len(x), never), x), x)
}

func (g *graph) multiply(x, y word) word {
	product := filled(len(x), never)
	for i, bit := range y {
		if high := product[i:]; bit != never {
			copy(high, g.either(bit, g.add(high, x, never), high))
		}
	}
	return product
}

func (g *graph) divide(op term.Op, x, y word) word {
	if op == term.SDiv || op == term.SRem {
		unsigned, negative := term.URem, x.sign()
		if op == term.SDiv {
			unsigned, negative = term.UDiv, g.xor(x.sign(), y.sign())
		}
		return g.negateIf(negative, g.divide(unsigned, g.negateIf(x.sign(), x), g.negateIf(y.sign(), y)))
	}
	quotient, remainder := filled(len(x), never), filled(len(x), never)
	for i := len(x) - 1; i >= 0; i-- {
		remainder = slices.Concat(x[i:i+1], remainder[:len(x)-1]) // it has fewer bits than were read, so none is lost
		quotient[i] = g.not(g.less(remainder, y))
		remainder = g.either(quotient[i], g.subtract(remainder, y), remainder)
	}
	if op == term.URem {
		return remainder
	}
	return quotient
}

// amountBits is how many bits tell apart the amounts that leave something of a word.
func amountBits(width int) int { return bits.Len(uint(width - 1)) }

func (g *graph) shift(op term.Op, x, amount word) word {
	fill, direction, stages := never, 1, amountBits(len(x))
	if op == term.AShr {
		fill = x.sign()
	} else if op == term.Shl {
		direction = -1
	}
	for stage, bit := range amount[:stages] {
		x = g.either(bit, wordOf(len(x), func(i int) node {
			if from := i + direction<<stage; 0 <= from && from < len(x) {
				return x[from]
			}
			return fill
		}), x)
	}
	return g.either(g.any(amount[stages:]), filled(len(x), fill), x)
}
