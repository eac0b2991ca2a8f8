package peephole

// This file holds the bounds that keep each guard function's search short, so that a pass takes
// time in proportion to its input. None says whether a rewrite pays: that is for the rules.
// Past a bound, a function gives its cautious answer. docs/peepholes.md lists them for users.

const (
	maxTreeDepth         = 4   // levels of operands in narrowing_cost, and of GEPs in is_only_written
	maxSubstitutionDepth = 3   // levels of operands in agree_if_equal
	maxChain             = 64  // inserts and shuffles that one question looks through
	maxTracedLanes       = 64  // lanes of a vector that is traced as a whole
	maxLiteralLanes      = 256 // lanes of a literal that is no splat; ir.Fold folds all of these
	maxWeb               = 16  // instructions in a web of phis, and the inputs or uses of each
	maxTwinDistance      = 32  // instructions between a phi and its twin
	maxDominanceEdges    = 16  // edges into a block when asking whether one of them dominates it
	maxSearchedEdges     = 64  // edges into a block whose phis are searched once for each edge
)
