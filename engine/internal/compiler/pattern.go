package compiler

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file checks the lines of a pattern, and plans the order in which they are matched.

func (c *checker) pattern(lines, replacement []*dsl.Line) {
	v := c.result
	c.ahead = map[string]*rule.Instruction{}
	for _, line := range lines {
		if line.Statement != nil {
			c.ahead[line.Statement.Result] = &rule.Instruction{}
		}
	}
	blocks := c.declareBlocks(lines)
	for i, line := range lines {
		if line.Statement != nil {
			v.Pattern = append(v.Pattern, c.patternLine(line))
		}
		if blocks != nil {
			c.addToBlock(blocks[i], line)
		}
	}
	c.ahead = nil
	c.settleConstants(0)
	if blocks != nil {
		c.chooseRoot(replacement)
		c.finishBlocks()
	}
	for _, b := range c.names {
		if b.def != nil && b.uses == 0 && b.def != v.Root() && b.def.In == nil {
			fail(b.at, "%s is unused: the pattern's last instruction is the root, and every other must feed it", subject(b.at))
		}
		b.matched = true
		if b.Name != "" {
			v.Bound = append(v.Bound, b.Var)
		}
	}
	c.planSearches()
}

func (c *checker) patternLine(line *dsl.Line) *rule.Instruction {
	s := line.Statement
	if s.When != nil {
		fail(c.source.At(*s.When), "in a pattern, when stands on a line of its own")
	}
	in := c.instruction(s.Instruction, line.At)
	b := c.lookup(s.Result)
	switch {
	case b == nil:
		b = c.bind(s.Result, native.Value, line.At)
		b.def, b.class = in, in.Class
	case b.pending:
		c.unify(b.class, in.Class, line.At)
		*b.def, b.pending, b.at = *in, false, line.At
	case b.def == nil && b.Kind == native.Value:
		fail(line.At, "%s is used before this line defines it; write definitions first", b.Name)
	default:
		fail(line.At, "%s is defined twice", b.Name)
	}
	b.def.Result = b.Var
	return b.def
}

// matchClause checks `match %v = LINE`, whose new names are bound as a pattern's are.
func (c *checker) matchClause(line *dsl.Line) *rule.Instruction {
	s, known := line.Match, len(c.names)
	b := c.lookup(s.Result)
	switch {
	case b == nil || b.Kind != native.Value:
		fail(line.At, "match needs a value that is bound already, by the pattern, a let or a some; %s is not one", s.Result)
	case s.When != nil:
		fail(c.source.At(*s.When), "in a pattern, when stands on a line of its own")
	}
	c.replacing = false
	defer func() { c.replacing = true }()
	in := c.instruction(s.Instruction, line.At)
	c.unify(b.class, in.Class, line.At)
	in.Result, b.def, b.matched = b.Var, cmp.Or(b.def, in), true
	b.uses++
	c.settleConstants(known)
	for _, bound := range c.names[known:] {
		bound.matched = true
	}
	return in
}

// planSearches orders the pattern from the root outwards, so that each instruction
// is found from what is matched already: by its uses where possible, else by its block.
func (c *checker) planSearches() {
	v := c.result
	v.Order = []rule.Search{{Instruction: v.Root()}}
	reached := map[*rule.Var]bool{v.Root().Result: true}
	for i := 0; i < len(v.Pattern); i++ {
		if i == len(v.Order) {
			v.Order = append(v.Order, c.nextSearch(reached))
		}
		in := v.Order[i].Instruction
		reached[in.Result], reached[in.In] = true, true
		for _, o := range append([]*rule.Operand{in.Callee}, in.Operands...) {
			if o != nil && o.Def != nil && !reached[o.Var] {
				v.Order, reached[o.Var] = append(v.Order, rule.Search{Instruction: o.Def}), true
			}
		}
		for _, label := range in.Labels {
			reached[label.Block.Var] = true
		}
		delete(reached, nil)
	}
}

// nextSearch picks the instruction that is cheapest to find among those that no operand leads to.
func (c *checker) nextSearch(reached map[*rule.Var]bool) rule.Search {
	var searches []rule.Search
	var stranded *rule.Instruction
	for _, b := range c.result.Blocks {
		for i, in := range slices.Backward(b.Lines) {
			switch target := slices.IndexFunc(in.Labels, func(l rule.Label) bool { return reached[l.Block.Var] }); {
			case reached[in.Result]:
			case reached[b.Var] && in.Op.IsTerminator():
				searches = append(searches, rule.Search{Instruction: in, Way: rule.AtEnd, From: b.Var})
			case reached[b.Var] && (in.Op == ir.OpPhi || b.Rest != nil && i < b.RestAt):
				searches = append(searches, rule.Search{Instruction: in, Way: rule.FromStart, From: b.Var})
			case reached[b.Var]:
				searches = append(searches, rule.Search{Instruction: in, Way: rule.FromEnd, From: b.Var})
			case in.Op.IsTerminator() && target >= 0:
				searches = append(searches, rule.Search{Instruction: in, Way: rule.InPredecessor, From: in.Labels[target].Block.Var})
			default:
				stranded = in
			}
		}
	}
	if searches == nil {
		fail(cmp.Or(stranded, c.result.Pattern[0]).At, "no written operand or edge connects this line to the root")
	}
	cost := [...]int{rule.AtEnd: 0, rule.InPredecessor: 1, rule.FromEnd: 2, rule.FromStart: 3}
	return slices.MinFunc(searches, func(a, b rule.Search) int { return cost[a.Way] - cost[b.Way] })
}

// markInvertible lets a br and its comparison match inverted, if the rule could not tell the difference.
func (c *checker) markInvertible() {
	usedOnly := func(in *rule.Instruction, times int) bool {
		return slices.ContainsFunc(c.names, func(b *binding) bool { return b.Var == in.Result && b.uses == times })
	}
	for _, in := range c.result.Pattern {
		if in.Op != ir.OpBr || len(in.Labels) != 2 || !usedOnly(in, 0) {
			continue
		}
		if test := in.Operands[0].Def; test != nil && test.Predicate != nil && test != c.result.Root() && usedOnly(test, 1) {
			in.Inverts, test.Inverts = true, true
		}
	}
}

// countUses counts the names that an expression reads. one_use is the same for a comparison and its inverse.
func (c *checker) countUses(e *rule.Expr) {
	if e.Op == rule.Call && e.Entry.Name == "one_use" && e.Args[0].Op == rule.Variable {
		return
	}
	for _, b := range c.names {
		if b.Var == e.Var {
			b.uses++
		}
	}
	for _, arg := range e.Args {
		c.countUses(arg)
	}
}
