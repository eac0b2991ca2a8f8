package engine

// This file stops rules that never settle, whether they undo each other or grow the code without end.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// A function may be rewritten baseRewrites times, and rewritesPerValue more for each instruction it starts with.
const (
	baseRewrites     = 50_000
	rewritesPerValue = 40
)

type budget struct {
	left int
	// window is how many of the last rewrites are watched for the rules to blame.
	window   int
	total    int
	suspects []entry
}

func newBudget(values int) budget {
	total := baseRewrites + rewritesPerValue*values
	return budget{left: total, total: total, window: total / 8}
}

// worthVerifying is false once a function has had far more rewrites than sound rules need.
// Verifying after each of them would take hours to reach the limit if the code keeps growing.
func (b *budget) worthVerifying() bool { return b.total-b.left < b.total/16 }

func (w *worker) spend(e entry) {
	b := &w.budget
	if b.left--; b.left > b.window {
		return
	}
	if !slices.Contains(b.suspects, e) {
		b.suspects = append(b.suspects, e)
	}
	if b.left > 0 {
		return
	}
	slices.SortFunc(b.suspects, func(x, y entry) int { return x.number() - y.number() })
	var names []string
	for _, suspect := range b.suspects {
		names = append(names, fmt.Sprintf("%s (%s)", suspect.rule().Name, suspect.rule().At))
	}
	panic(abort{b.suspects[0].rule().At.Errorf("the rules never settle in function @%s: after %d rewrites these still fire: %s",
		ir.ReadableName(w.Func.Name), b.total, strings.Join(names, ", "))})
}
