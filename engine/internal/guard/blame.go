package guard

// This file finds the part of a clause that made it fail.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// A Finding says why a clause failed.
type Finding struct {
	At dsl.Span
	// Message is such as "one_use(%k) is false".
	Message string
	// Reasons goes on from there: into definitions, to what functions had to say, and to the operands' values.
	Reasons []string
	// Passed is how many conditions before the culprit held.
	Passed int
}

const maxReasons = 8

// Blame explains why n is false, undefined or an empty list.
func Blame(c *native.Context, n *rule.Expr) Finding {
	b := blamer{Context: c}
	b.blame(n, true)
	reasons := slices.Compact(b.finding.Reasons)
	b.finding.Reasons = reasons[:min(len(reasons), maxReasons)]
	return b.finding
}

type blamer struct {
	*native.Context
	finding Finding
	// said is the last origin that was reported, since a node and its conversions share one.
	said *rule.Origin
}

// outcome evaluates n afresh.
func (b *blamer) outcome(n *rule.Expr) (value string, undefined bool) {
	b.Failed, b.Reasons = false, nil
	value = n.Kind.Show(b.Context, Compile(n))
	return value, b.Failed
}

func (b *blamer) is(n *rule.Expr, wanted bool) bool {
	value, _ := b.outcome(n)
	return value == fmt.Sprint(wanted)
}

func (b *blamer) say(at *rule.Origin, value string) {
	if at == nil || at == b.said {
		return
	}
	if value == "[]" {
		value = "empty"
	}
	b.said = at
	if statement := fmt.Sprintf("%s is %s", at, value); b.finding.Message == "" {
		b.finding.At, b.finding.Message = at.Span(), statement
	} else {
		b.finding.Reasons = append(b.finding.Reasons, statement)
	}
}

// blame reports n, which is undefined or is not what was wanted, and then its cause.
func (b *blamer) blame(n *rule.Expr, wanted bool) {
	value, undefined := b.outcome(n)
	given := b.Reasons
	for _, use := range n.Uses {
		b.say(use, value)
	}
	// Of a && b that should hold, and a || b that should not, one side alone is the cause.
	if n.Op == rule.And && wanted || n.Op == rule.Or && !wanted {
		side := n.Args[0]
		if b.is(side, wanted) {
			side = n.Args[1]
			b.finding.Passed++
		}
		b.blame(side, wanted)
		return
	}
	if n.Op == rule.Not && n.Args[0].Source != n.Source && n.Args[0].Source != nil {
		b.blame(n.Args[0], !wanted)
		return
	}
	if len(n.Uses) == 0 || n.Op != rule.Let && n.Op != rule.Or && n.Op != rule.And {
		b.say(n.Source, value)
	}
	switch {
	case n.Op == rule.Let:
		if _, failed := b.outcome(n.Args[0]); failed {
			b.blame(n.Args[0], wanted)
			return
		}
		n.Var.Kind.Store(n.Var.Slot, Compile(n.Args[0]))(b.Context)
		if n.Var.Name == "" {
			b.operand(n.Args[0])
		}
		b.blame(n.Args[1], wanted)
	case n.Op == rule.Not:
		b.blame(n.Args[0], !wanted)
	case n.Op == rule.Or || n.Op == rule.And:
		b.blame(n.Args[0], wanted)
		if _, failed := b.outcome(n.Args[0]); !failed {
			b.blame(n.Args[1], wanted)
		}
	case n.Op == rule.Choose && b.is(n.Args[0], true):
		b.blame(n.Args[1], wanted)
	case n.Op == rule.Choose && !b.Failed:
		b.blame(n.Args[2], wanted)
	case n.Op == rule.Any && value == "true":
		b.outcome(n) // leaves the offending element in its variable
		element := variable(n.Var)
		shown, _ := b.outcome(element)
		b.finding.Reasons = append(b.finding.Reasons, "for # = "+shown)
		b.blame(n.Args[1], false)
	case n.Op == rule.Call || n.Op == rule.Equal || n.Op == rule.Defined:
		b.finding.Reasons = append(b.finding.Reasons, given...)
		b.operands(n, undefined, len(given) > 0)
	default:
		b.finding.Reasons = append(b.finding.Reasons, given...)
	}
}

func (b *blamer) operands(n *rule.Expr, undefined, explained bool) {
	for _, arg := range n.Args {
		if _, failed := b.outcome(arg); failed && undefined {
			b.blame(arg, true)
			return
		} else if !explained {
			b.operand(arg)
		}
	}
}

// operand shows a computed operand's value; that of a name is shown anyway.
func (b *blamer) operand(n *rule.Expr) {
	isConversion := n.Op == rule.Call && n.Entry.Name == "constant" && n.Args[0].Op != rule.Call
	if n.Op != rule.Literal && n.Op != rule.Variable && !isConversion && (n.Op != rule.Call || len(n.Args) > 0) {
		value, _ := b.outcome(n)
		b.say(n.Source, value)
	}
}
