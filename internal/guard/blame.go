package guard

// This file finds the part of a clause that made it fail.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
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
func (n *Node) Blame(c *native.Context) Finding {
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
	said *Origin
}

// outcome evaluates n afresh.
func (b *blamer) outcome(n *Node) (value string, undefined bool) {
	b.Failed, b.Reasons = false, nil
	value = n.Kind.Show(b.Context, n.Compile())
	return value, b.Failed
}

func (b *blamer) is(n *Node, wanted bool) bool {
	value, _ := b.outcome(n)
	return value == fmt.Sprint(wanted)
}

func (b *blamer) say(at *Origin, value string) {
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
func (b *blamer) blame(n *Node, wanted bool) {
	value, undefined := b.outcome(n)
	given := b.Reasons
	for _, use := range n.Uses {
		b.say(use, value)
	}
	// Of a && b that should hold, and a || b that should not, one side alone is the cause.
	if n.Op == And && wanted || n.Op == Or && !wanted {
		side := n.Args[0]
		if b.is(side, wanted) {
			side = n.Args[1]
			b.finding.Passed++
		}
		b.blame(side, wanted)
		return
	}
	if n.Op == Not && n.Args[0].Source != n.Source && n.Args[0].Source != nil {
		b.blame(n.Args[0], !wanted)
		return
	}
	if len(n.Uses) == 0 || n.Op != Let && n.Op != Or && n.Op != And {
		b.say(n.Source, value)
	}
	switch {
	case n.Op == Let:
		if _, failed := b.outcome(n.Args[0]); failed {
			b.blame(n.Args[0], wanted)
			return
		}
		n.Var.Kind.Store(n.Var.Slot, n.Args[0].Compile())(b.Context)
		if n.Var.Name == "" {
			b.operand(n.Args[0])
		}
		b.blame(n.Args[1], wanted)
	case n.Op == Not:
		b.blame(n.Args[0], !wanted)
	case n.Op == Or || n.Op == And:
		b.blame(n.Args[0], wanted)
		if _, failed := b.outcome(n.Args[0]); !failed {
			b.blame(n.Args[1], wanted)
		}
	case n.Op == Choose && b.is(n.Args[0], true):
		b.blame(n.Args[1], wanted)
	case n.Op == Choose && !b.Failed:
		b.blame(n.Args[2], wanted)
	case n.Op == Any && value == "true":
		b.outcome(n) // leaves the offending element in its variable
		element := variable(n.Var)
		shown, _ := b.outcome(element)
		b.finding.Reasons = append(b.finding.Reasons, "for # = "+shown)
		b.blame(n.Args[1], false)
	case n.Op == Call || n.Op == Equal || n.Op == Defined:
		b.finding.Reasons = append(b.finding.Reasons, given...)
		b.operands(n, undefined, len(given) > 0)
	default:
		b.finding.Reasons = append(b.finding.Reasons, given...)
	}
}

func (b *blamer) operands(n *Node, undefined, explained bool) {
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
func (b *blamer) operand(n *Node) {
	isConversion := n.Op == Call && n.Entry.Name == "constant" && n.Args[0].Op != Call
	if n.Op != Literal && n.Op != Variable && !isConversion && (n.Op != Call || len(n.Args) > 0) {
		value, _ := b.outcome(n)
		b.say(n.Source, value)
	}
}
