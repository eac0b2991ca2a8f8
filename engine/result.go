package engine

import (
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/ir"
)

// This file is what a run reports.

// A Result says what a run did. But for the times, it does not depend on [Config.Jobs].
type Result struct {
	Warnings []string
	// Firings lists the rewrites, function by function in file order, as [Options.Limit] counts them.
	Firings []Firing
	// Details says more about each of Firings. [Engine.Rewrite] leaves it out.
	Details []FiringDetail
	// Stats has each pass's total, followed by its rules that were tried.
	Stats []Stat
	// Misses is in file order.
	Misses []Miss
}

// A Firing is one rewrite.
type Firing struct {
	// Rule is qualified by its file's name, as in "peephole.mul_to_shl".
	Rule     string
	Function string
	// Line is the root's line in the input, or 0 if an earlier rewrite made it.
	Line int
}

// A FiringDetail says more about a rewrite.
type FiringDetail struct {
	Firing
	// At is the rule's place.
	At   dsl.Span
	Pass string
	// Location is the root's place in the program's source, if there is debug information.
	Location ir.Metadata
	// Under [Options.Trace], Before has the instructions that were removed, and After those that were made.
	// One that was changed or moved is in both. Values have the names that the output gives them.
	Before, After []string
}

// A Stat counts the work of a rule or, with no Rule, of a pass.
type Stat struct {
	Pass         string
	Rule         string
	Tried, Fired int
	Time         time.Duration
}

// A Miss is an instruction on which the explained rule was last tried in vain.
type Miss struct {
	Function    string
	Line        int
	Instruction string
	// Progress is higher the nearer the rule came to firing.
	Progress int
	// At is the part of the rule that failed.
	At      dsl.Span
	Message string
	// Reasons is what the guard functions had to add, and Bound what each name held.
	Reasons, Bound []string
}
