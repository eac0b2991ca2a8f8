package term

// This file prints a term as arithmetic on unbounded integers, in which a solver can reason about
// products and quotients by algebra, however wide they are. Bitwise operations are left
// open, so the assertion can hold wherever the term can, and perhaps elsewhere.

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// An integer is an expression with bounds on its value.
type integer struct {
	text        string
	least, most *big.Int
}

// A product is shared * other.
type product struct{ shared, other, value string }

type division struct {
	dividend, divisor, quotient, remainder string
	floors                                 bool // whether it rounds a negative quotient down
}

type translator struct {
	strings.Builder
	// signed says which reading of its bits stands for a term. The other is derived from that.
	signed bool
	names  int
	truths map[*Term]string
	values map[*Term]integer
	// derived remembers the variables that stand for remainders, quotients and powers of two.
	derived   map[string]integer
	products  []product
	divisions []division
	// linear leaves products open but for what times says of them, which makes for a far easier problem.
	linear bool
}

// IntegerAssertion returns commands that can be satisfied if the goal can hold. It must have no calls and no floating point.
func IntegerAssertion(goal *Term, signed, linear bool) string {
	t := &translator{signed: signed, linear: linear, truths: map[*Term]string{}, values: map[*Term]integer{}, derived: map[string]integer{}}
	t.WriteString("(declare-fun product (Int Int) Int)\n")
	for _, each := range Reachable(goal) {
		if each.Width == Bool {
			t.truths[each] = t.name("Bool", t.truth(each))
		} else {
			t.values[each] = t.wrap(t.congruent(each), each.Width, signed)
		}
	}
	t.assert("%s", t.truths[goal])
	return t.String()
}

func (t *translator) assert(format string, args ...any) {
	fmt.Fprintf(t, "(assert "+format+")\n", args...)
}

// name defines a symbol, or declares one if there is no expression.
func (t *translator) name(sort, expression string) string {
	if expression != "" && expression[0] != '(' {
		return expression
	}
	if known, ok := t.derived[expression]; ok {
		return known.text
	}
	t.names++
	name := fmt.Sprint("n", t.names)
	if expression == "" {
		fmt.Fprintf(t, "(declare-const %s %s)\n", name, sort)
	} else {
		fmt.Fprintf(t, "(define-fun %s () %s %s)\n", name, sort, expression)
		t.derived[expression] = integer{text: name}
	}
	return name
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func literal(n *big.Int) integer {
	if n.Sign() < 0 {
		return integer{fmt.Sprintf("(- %s)", new(big.Int).Neg(n)), n, n}
	}
	return integer{n.String(), n, n}
}

func bounds(width int, signed bool) (least, most *big.Int) {
	if least = new(big.Int); signed {
		least.Neg(power(width - 1))
	}
	return least, new(big.Int).Add(least, new(big.Int).Sub(power(width), big.NewInt(1)))
}

func (t *translator) between(least, most *big.Int) integer {
	v := integer{t.name("Int", ""), least, most}
	t.assert("(<= %s %s %s)", literal(least).text, v.text, literal(most).text)
	return v
}

// spanning returns an expression whose extremes are among the candidates.
func (t *translator) spanning(text string, candidates ...*big.Int) integer {
	return integer{t.name("Int", text), slices.MinFunc(candidates, (*big.Int).Cmp), slices.MaxFunc(candidates, (*big.Int).Cmp)}
}

func (t *translator) apply(operator string, f func(z, x, y *big.Int) *big.Int, x, y integer) integer {
	if operator == "*" && x.text > y.text {
		x, y = y, x
	}
	at := func(a, b *big.Int) *big.Int { return f(new(big.Int), a, b) }
	if operator == "*" && t.linear && !x.isConstant() && !y.isConstant() {
		operator = "product"
	}
	return t.spanning(fmt.Sprintf("(%s %s %s)", operator, x.text, y.text), at(x.least, y.least), at(x.least, y.most), at(x.most, y.least), at(x.most, y.most))
}

func (x integer) is(n int64) bool  { return x.isConstant() && x.least.Cmp(big.NewInt(n)) == 0 }
func (x integer) isConstant() bool { return x.least.Cmp(x.most) == 0 }

func (t *translator) plus(x, y integer) integer {
	if x.is(0) {
		return y
	}
	return t.apply("+", (*big.Int).Add, x, y)
}

func (t *translator) minus(x, y integer) integer { return t.apply("-", (*big.Int).Sub, x, y) }

// times also says how the product compares with its factors, and with each other product that shares one.
// z3 can find such facts itself, but mostly does not.
func (t *translator) times(x, y integer) integer {
	if x.is(0) || y.is(1) {
		return x
	} else if x.is(1) {
		return y
	}
	p := t.apply("*", (*big.Int).Mul, x, y)
	if x.isConstant() || y.isConstant() || slices.ContainsFunc(t.products, func(known product) bool { return known.value == p.text }) {
		return p
	}
	ours := []product{{x.text, y.text, p.text}, {y.text, x.text, p.text}}
	for _, a := range ours {
		negated := "(- " + a.shared + ")"
		for _, b := range append([]product{{a.shared, "0", "0"}, {a.shared, "1", a.shared}, {a.shared, "(- 1)", negated}}, t.products...) {
			if a.shared != b.shared {
				continue
			}
			step := fmt.Sprintf("(ite (< %s 0) (- %s %s) (- %[3]s %[2]s))", a.shared, a.value, b.value)
			t.assert("(=> (< %s %s) (>= %s (abs %s)))", a.other, b.other, step, a.shared)
			t.assert("(=> (> %s %s) (<= %s (- (abs %s))))", a.other, b.other, step, a.shared)
			t.assert("(=> (or (= %s %s) (= %s 0)) (= %s %s))", a.other, b.other, a.shared, a.value, b.value)
			for _, sign := range []string{"+", "-"} {
				t.assert("(=> (= %s (%s %s 1)) (= %s (%[2]s %[5]s %s)))", a.other, sign, b.other, a.value, b.value, a.shared)
			}
			t.assert("(=> (= %s (- %s)) (= %s (- %s)))", a.other, b.other, a.value, b.value)
		}
	}
	if t.products = append(t.products, ours...); t.linear {
		t.assert("(= %s (product %s %s) (product %[3]s %[2]s))", p.text, x.text, y.text)
	}
	return p
}

// wrap returns the number that has the same low bits as x and fits in them.
func (t *translator) wrap(x integer, width int, signed bool) integer {
	least, most := bounds(width, signed)
	if x.least.Cmp(least) >= 0 && x.most.Cmp(most) <= 0 {
		return x
	}
	modulus := power(width)
	if x.least.Cmp(new(big.Int).Sub(least, modulus)) >= 0 && x.most.Cmp(new(big.Int).Add(most, modulus)) <= 0 {
		return t.spanning(fmt.Sprintf("(ite (< %[1]s %[2]s) (+ %[1]s %[4]s) (ite (> %[1]s %[3]s) (- %[1]s %[4]s) %[1]s))", x.text, literal(least).text, most, modulus), least, most)
	}
	key := fmt.Sprintln("wrap", x.text, width, signed)
	if _, known := t.derived[key]; !known {
		v := t.between(least, most)
		t.assert("(= %s (+ %s (* %s %s)))", x.text, v.text, modulus, t.name("Int", ""))
		t.assert("(=> (<= %s %s %s) (= %[2]s %[4]s))", literal(least).text, x.text, most, v.text)
		t.derived[key] = v
	}
	return t.derived[key]
}

func (t *translator) read(x *Term, signed bool) integer { return t.wrap(t.values[x], x.Width, signed) }

// divide returns a quotient that is rounded down, or else towards zero, and its remainder. For a divisor of zero they are open.
func (t *translator) divide(x, y integer, down bool) (quotient, remainder integer) {
	down = down || x.least.Sign() >= 0
	key := fmt.Sprint(x.text, " ", y.text, down)
	if _, known := t.derived["/"+key]; !known {
		limit := new(big.Int).Abs(slices.MaxFunc([]*big.Int{x.least, x.most}, (*big.Int).CmpAbs))
		least := new(big.Int)
		if x.least.Sign() < 0 || y.least.Sign() < 0 {
			least.Neg(limit)
		}
		q, r := t.between(least, limit), t.name("Int", "")
		sign := fmt.Sprintf("(<= 0 %s)", r)
		if !down {
			sign = fmt.Sprintf("(ite (< %s 0) (<= %s 0) %s)", x.text, r, sign)
		}
		t.assert("(or (= %[2]s 0) (and (= %[1]s (+ %[3]s %[4]s)) (< (abs %[4]s) (abs %[2]s)) %[5]s))", x.text, y.text, t.times(q, y).text, r, sign)
		t.derived["/"+key], t.derived["%"+key] = q, integer{text: r}
		if !y.isConstant() {
			t.relate(division{x.text, y.text, q.text, r, down && x.least.Sign() < 0})
		}
	}
	return t.derived["/"+key], t.derived["%"+key]
}

// relate says that divisions of equal magnitudes have results of equal magnitudes.
func (t *translator) relate(d division) {
	for _, other := range t.divisions {
		if !d.floors && !other.floors {
			t.assert("(=> (and (distinct %[2]s 0) (= (abs %[1]s) (abs %[5]s)) (= (abs %[2]s) (abs %[6]s))) (and (= (abs %[3]s) (abs %[7]s)) (= (abs %[4]s) (abs %[8]s))))",
				d.dividend, d.divisor, d.quotient, d.remainder, other.dividend, other.divisor, other.quotient, other.remainder)
		}
	}
	t.divisions = append(t.divisions, d)
}

// common returns the bits that two terms share, of which little is known.
func (t *translator) common(x, y *Term) integer {
	key := fmt.Sprintln("and", x.ID, y.ID)
	if _, known := t.derived[key]; !known {
		both := t.between(bounds(x.Width, t.signed))
		for _, operand := range []*Term{x, y} {
			t.assert("(<= %s %s)", t.wrap(both, x.Width, false).text, t.read(operand, false).text)
		}
		t.derived[key] = both
	}
	return t.derived[key]
}

// powerOf returns two to the power of a shift amount, or of the width if that is less.
func (t *translator) powerOf(amount *Term) integer {
	if amount.Op == Const {
		return literal(power(shiftCount(amount.Value)))
	}
	n := t.read(amount, false).text
	key := fmt.Sprintln("power", n, amount.Width)
	if _, known := t.derived[key]; !known {
		p := t.between(power(0), power(amount.Width))
		t.assert("(= (< %s %d) (< %s %s))", n, amount.Width, p.text, p.most)
		for i := range amount.Width {
			t.assert("(and (= (<= %s %d) (<= %s %s)) (= (<= %[1]s %[2]d) (< %[3]s %[5]s)))", n, i, p.text, power(i), power(i+1))
		}
		t.derived[key] = p
	}
	return t.derived[key]
}

// congruent returns a number whose low bits are the term's.
func (t *translator) congruent(of *Term) integer {
	first, second := of.Args[0], of.Args[1]
	x, y := t.values[first], t.values[second]
	switch of.Op {
	case Const:
		if t.signed {
			return literal(of.Value.SignedBig())
		}
		return literal(of.Value.Big())
	case Not:
		return t.minus(literal(big.NewInt(-1)), x)
	case If:
		z := t.values[of.Args[2]]
		return t.spanning(fmt.Sprintf("(ite %s %s %s)", t.truths[first], y.text, z.text), y.least, y.most, z.least, z.most)
	case Add:
		return t.plus(x, y)
	case Sub:
		return t.minus(x, y)
	case Mul:
		return t.times(x, y)
	case Shl:
		return t.times(x, t.powerOf(second))
	case LShr, AShr:
		quotient, _ := t.divide(t.read(first, of.Op == AShr), t.powerOf(second), true)
		return quotient
	case UDiv, URem, SDiv, SRem:
		signed := of.Op == SDiv || of.Op == SRem
		x, y = t.read(first, signed), t.read(second, signed)
		result, remainder := t.divide(x, y, false)
		if of.Op == URem || of.Op == SRem {
			return t.spanning(fmt.Sprintf("(ite (= %s 0) %s %s)", y.text, x.text, remainder.text), x.least, x.most, new(big.Int))
		}
		return t.spanning(fmt.Sprintf("(ite (= %s 0) (ite (< %s 0) 1 %s) %s)", y.text, x.text, literal(t.ones(of.Width)).text, result.text),
			result.least, result.most, big.NewInt(1), t.ones(of.Width))
	case Concat:
		return t.plus(t.times(x, literal(power(second.Width))), t.read(second, false))
	case SExt:
		return t.read(first, true)
	case Extract:
		if of.LowestBit() == first.Width-1 {
			return t.spanning(fmt.Sprintf("(ite (< %s 0) 1 0)", t.read(first, true).text), big.NewInt(0), big.NewInt(1))
		} else if of.LowestBit() > 0 {
			x, _ = t.divide(x, literal(power(of.LowestBit())), true)
		}
		return x
	case And:
		if second.Op == Const && second.Value.Add(ir.NewInt(of.Width, 1)).IsPowerOf2() {
			return t.wrap(x, second.Value.OnesCount(), false)
		}
		return t.common(first, second)
	case Or:
		return t.minus(t.plus(x, y), t.common(first, second))
	case Xor:
		if second.IsTrue() {
			return t.minus(literal(big.NewInt(-1)), x)
		}
		return t.minus(t.plus(x, y), t.times(literal(big.NewInt(2)), t.common(first, second)))
	}
	return t.between(bounds(of.Width, t.signed))
}

// ones is the number with every bit set.
func (t *translator) ones(width int) *big.Int {
	if _, most := bounds(width, false); !t.signed {
		return most
	}
	return big.NewInt(-1)
}

func (t *translator) truth(of *Term) string {
	first, second := of.Args[0], of.Args[1]
	switch {
	case of.Op == Const:
		return of.Symbol()
	case of.Op == Var:
		return ""
	case of.Op == ULT || of.Op == SLT:
		return fmt.Sprintf("(< %s %s)", t.read(first, of.Op == SLT).text, t.read(second, of.Op == SLT).text)
	case first.Width != Bool:
		return fmt.Sprintf("(= %s %s)", t.values[first].text, t.values[second].text)
	}
	text := "(" + of.operator()
	for _, arg := range of.Operands() {
		text += " " + t.truths[arg]
	}
	return text + ")"
}
