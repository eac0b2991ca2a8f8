package learn

// This file lists expressions and conditions, the cheapest first, and each behaviour once.

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/ir"
)

const (
	// Expressions up to keptCost are kept, to build on. New constants may cost up to maxConstantCost.
	keptCost, maxConstantCost = 4, 7
	// maxPerCost bounds the kept expressions of one cost, for rules with many constants.
	maxPerCost = 12_000
	// The two sides of a comparison may cost this much together, and one more if they are equal in a given example.
	maxComparedCost = 4
)

// A grammar makes the expressions over a rule's constants.
type grammar struct {
	*vocabulary
	// probes tell expressions apart. The first is the example that must be kept, if there is one.
	probes []*example
	byCost [keptCost + 1][]*expression
}

func newGrammar(v *vocabulary, probes []*example) *grammar {
	g, seen := &grammar{vocabulary: v, probes: probes}, map[uint64]bool{}
	probed := make([]ir.Int, len(probes))
	keep := func(e *expression) {
		if len(g.byCost[e.cost]) == maxPerCost {
			return
		}
		for i := range probes {
			probed[i] = g.probe(e, i)
		}
		if key := fingerprint(e.sort, probed); !seen[key] && slices.ContainsFunc(probed, isDefined) {
			kept := *e
			seen[key], kept.probed = true, slices.Clone(probed)
			g.byCost[e.cost] = append(g.byCost[e.cost], &kept)
		}
	}
	for cost := 1; cost <= keptCost; cost++ {
		for _, leaf := range v.leaves() {
			if leaf.cost == cost {
				keep(leaf)
				// A number in the guise of a constant, such as C - C, is of no use.
				for sort := 0; leaf.sort == bare && sort < len(v.sorts); sort++ {
					for i, x := range probes {
						probed[i] = leaf.fitted(leaf.read(x), x.widths[sort])
					}
					seen[fingerprint(sort, probed)] = true
				}
			}
		}
		g.compounds(cost, keep)
	}
	return g
}

func (g *grammar) probe(e *expression, i int) ir.Int {
	switch {
	case e.read != nil:
		return e.read(g.probes[i])
	case e.right == nil:
		return e.combine(e.left.probed[i], integer(0), g.probes[i])
	}
	return e.combine(e.left.probed[i], e.right.probed[i], g.probes[i])
}

func fingerprint(sort int, values []ir.Int) uint64 {
	const prime = 0x9e3779b97f4a7c15
	sum := uint64(sort + 2)
	for _, n := range values {
		if sum = (sum ^ sum>>29) * prime; isDefined(n) {
			low, _ := n.Trunc(min(n.Width(), 64)).Uint64()
			sum += low + 1
		}
	}
	return sum
}

func (v *vocabulary) leaves() (leaves []*expression) {
	add := func(sort, cost int, text string, read func(*example) ir.Int) {
		leaves = append(leaves, &expression{sort: sort, cost: cost, text: text, read: read})
	}
	for i, c := range v.constants {
		add(c.sort, 1, c.name, func(x *example) ir.Int { return x.constants[i] })
	}
	for _, n := range []int{0, 1, -1, 2} {
		add(bare, max(n, 1), strconv.Itoa(n), func(*example) ir.Int { return integer(n) })
	}
	for sort, width := range v.widthTexts() {
		add(bare, 1, width, func(x *example) ir.Int { return integer(x.widths[sort]) })
		add(sort, 2, "signed_min("+width+")", func(x *example) ir.Int { return ir.SignedMin(x.widths[sort]) })
		add(sort, 2, "signed_max("+width+")", func(x *example) ir.Int { return ir.SignedMax(x.widths[sort]) })
	}
	return leaves
}

func (g *grammar) costing(cost int) []*expression {
	if cost < 1 || cost > keptCost {
		return nil
	}
	return g.byCost[cost]
}

// compounds visits each operator on kept expressions that has this cost. The expression is valid only during the call.
func (g *grammar) compounds(cost int, visit func(*expression)) {
	var e expression
	apply := func(operators []*operator, fromBare bool, sorts func(operand *expression, to int) bool) {
		for _, op := range operators {
			for _, operand := range g.costing(cost - op.cost) {
				for to := bare; to < len(g.sorts) && (operand.sort == bare) == fromBare; to++ {
					if sorts(operand, to) {
						e = expression{sort: to, cost: cost, operator: op, left: operand}
						visit(&e)
					}
				}
			}
		}
	}
	for i, op := range slices.Concat(arithmetic, bitwise) {
		g.pairs(op, cost, func(left, right *expression) {
			if sort := max(left.sort, right.sort); sort != bare || i < len(arithmetic) {
				e = expression{sort: sort, cost: cost, operator: op, left: left, right: right}
				visit(&e)
			}
		})
	}
	apply(transforms, false, func(operand *expression, to int) bool { return to == operand.sort })
	apply(counts, false, func(_ *expression, to int) bool { return to == bare })
	apply(resizes, false, func(operand *expression, to int) bool { return to != bare && to != operand.sort })
	apply(masks, true, func(_ *expression, to int) bool { return to != bare })
}

// pairs visits the operands on which an operator has this cost.
func (g *grammar) pairs(op *operator, cost int, visit func(left, right *expression)) {
	for leftCost := cost - op.cost - 1; leftCost >= 1; leftCost-- {
		rightCost := cost - op.cost - leftCost
		if op.commutes && leftCost < rightCost {
			return
		}
		for i, left := range g.costing(leftCost) {
			rights := g.costing(rightCost)
			if op.commutes && leftCost == rightCost {
				rights = rights[i:]
			}
			for _, right := range rights {
				// Halving, or doubling a width, needs no shift or product in the rule.
				isLikely := op.needs <= g.has || right.read != nil && right.sort == bare && (op.needs == shifts || left.sort == bare)
				isDecrement := op == arithmetic[0] && (left.text == "-1" || right.text == "-1") // It reads better as C - 1.
				if isLikely && !isDecrement && (left != right || op == arithmetic[0] || op == arithmetic[2]) && (left.sort == right.sort || min(left.sort, right.sort) == bare) {
					visit(left, right)
				}
			}
		}
	}
}

// giving lists the cheapest expressions that give a constant of some sort this value in the first probe.
func (g *grammar) giving(sort int, value ir.Int, most int) (found []*expression) {
	gives := func(e *expression) bool {
		if e.sort != sort && e.sort != bare || len(found) == most {
			return false
		}
		n := e.fitted(g.probe(e, 0), value.Width())
		return isDefined(n) && n.Eq(value)
	}
	for cost := 1; cost <= maxConstantCost; cost++ {
		for _, e := range g.costing(cost) {
			if gives(e) {
				found = append(found, e)
			}
		}
		// The dearest are millions, and most that fit do so by chance.
		if isDear := cost > keptCost+1; cost > keptCost && (!isDear || len(found) < most/10) {
			g.compounds(cost, func(e *expression) {
				if gives(e) {
					kept := *e
					found = append(found, &kept)
				}
			})
		}
	}
	return found
}

// conditions visits the tests that a guard can be made of. If anchored, they all hold in the first probe.
func (g *grammar) conditions(anchored bool, visit func(*expression)) {
	try := func(op *operator, cost int, left, right *expression) {
		e := expression{sort: bare, cost: cost, operator: op, left: left, right: right}
		if holds := g.probe(&e, 0); !anchored || isDefined(holds) && holds.IsOne() {
			kept := e
			visit(&kept)
		}
	}
	for cost := 1; cost <= maxComparedCost+2; cost++ {
		for _, op := range properties {
			for _, operand := range g.costing(cost - op.cost) {
				// A property of a shift or a quotient is a riddle for a comparison.
				if operand.sort != bare && operand.cost < keptCost && !slices.Contains(bitwise[3:], operand.operator) {
					try(op, cost, operand, nil)
				}
			}
		}
		compare := func(operators []*operator, suits func(left, right *expression) bool) {
			for _, op := range operators {
				g.pairs(op, cost, func(left, right *expression) {
					if suits(left, right) {
						try(op, cost, left, right)
					}
				})
			}
		}
		isShort := cost <= maxComparedCost+1
		compare([]*operator{equal}, func(_, _ *expression) bool { return isShort || anchored })
		if isShort {
			compare([]*operator{unequal}, func(left, right *expression) bool { return cost < maxComparedCost || right.sort == bare })
			compare(intOrders, func(left, right *expression) bool { return max(left.sort, right.sort) == bare })
			compare(orders, func(left, right *expression) bool { // The order of a remainder is a riddle for its being 0.
				return max(left.sort, right.sort) != bare && !left.isWritten("rem(") && !right.isWritten("rem(")
			})
			compare(slices.Concat(noOverflows[ir.NUW], noOverflows[ir.NSW]), func(left, right *expression) bool {
				return (left.isName() || isNumeral(left.text) && left.read != nil) && (right.sort != bare || right.text == "1") && max(left.sort, right.sort) != bare && cost <= maxComparedCost
			})
		}
	}
}
