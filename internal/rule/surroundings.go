package rule

// This file is the traits that say where an instruction is, and where a terminator leads. Most rules
// on blocks and loops start by asking one of these, and fail there.

import (
	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// These are of its block.
const (
	inEntry Traits = firstFlag << (flagBits + iota)
	inLoop
	hasOneWayIn
	startsWithIt // phis and debug records aside

	// These are of some successor.
	leadsToOneWayIn
	leadsToTwoWaysIn
	leadsToJoinedChoice // it has several edges in, and ends in a conditional br or a switch

	// Surroundings has them all.
	Surroundings = leadsToJoinedChoice<<1 - inEntry
	ofSuccessors = leadsToOneWayIn | leadsToTwoWaysIn | leadsToJoinedChoice
)

// SurroundingsOf returns at least those of the wanted Surroundings that v has.
func SurroundingsOf(c *analyses.Cache, v *ir.Value, wanted Traits) Traits {
	const mostSuccessors = 8
	b, previous := v.Block, v.Prev()
	t := when(b.ID == 0, inEntry) | when(len(b.Preds) == 1, hasOneWayIn) |
		when(previous == nil || previous.Op == ir.OpPhi || previous.Op == ir.OpDebug, startsWithIt)
	if wanted&inLoop != 0 && loops.Of(c).Innermost(b) != nil {
		t |= inLoop
	}
	if wanted&ofSuccessors == 0 || len(v.Successors()) > mostSuccessors {
		return t | ofSuccessors
	}
	for _, next := range v.Successors() {
		if ways := len(next.Preds); ways == 1 {
			t |= leadsToOneWayIn
		} else {
			t |= when(ways == 2, leadsToTwoWaysIn) | when(isChoice(next.Terminator()), leadsToJoinedChoice)
		}
	}
	return t
}

func isChoice(v *ir.Value) bool { return v.Op == ir.OpSwitch || v.Op == ir.OpBr && v.NumOperands() > 0 }

// A survey finds the Surroundings that a variant's clauses ask for.
type survey struct {
	root *Instruction
	// meanings has what each name of a `let` stands for, and isSuccessor the names of the root's successors.
	meanings    map[*Var]*Expr
	isSuccessor map[*Var]bool

	joins, chooses map[*Var]bool
	needs          Traits
}

func surroundingsNeeded(v *Variant) Traits {
	s := survey{root: v.Root(), meanings: map[*Var]*Expr{}, isSuccessor: map[*Var]bool{}, joins: map[*Var]bool{}, chooses: map[*Var]bool{}}
	for _, label := range s.root.Labels {
		if s.root.Op.IsTerminator() && label.Block.Form == Named {
			s.isSuccessor[label.Block.Var] = true
		}
	}
	for _, clause := range v.Clauses() {
		e := clause.Expr()
		if clause.mustHold() {
			s.holds(e)
		}
		if clause.Some {
			s.isSuccessor[clause.Var] = s.isRoot(s.argument(e, "successors", 0))
		} else if clause.Var != nil {
			s.meanings[clause.Var] = e
		}
	}
	for next := range s.chooses {
		s.needs |= when(s.isSuccessor[next] && s.joins[next], leadsToJoinedChoice)
	}
	return s.needs
}

// holds notes what follows if e is true or, being no condition, is defined and not empty.
func (s *survey) holds(e *Expr) {
	switch e.Op {
	case And:
		s.holds(e.Args[0])
		s.holds(e.Args[1])
	case Let:
		s.meanings[e.Var] = e.Args[0]
		s.holds(e.Args[1])
	case Equal:
		s.needs |= when(s.isRoot(e.Args[1]) && s.isOwnBlock(s.argument(e.Args[0], "first_instruction", 0)), startsWithIt)
		if b, n := s.waysIn(e); s.isOwnBlock(b) {
			s.needs |= when(n == 1, hasOneWayIn)
		} else if s.isSuccessor[s.name(b)] {
			s.needs |= when(n == 1, leadsToOneWayIn) | when(n == 2, leadsToTwoWaysIn)
		}
	case Call:
		s.needs |= when(s.isOwnBlock(s.argument(e, "is_entry", 0)), inEntry) |
			when(s.isRoot(s.argument(e, "loop_of", 0)) || s.isRoot(s.argument(e, "loops_around", 0)), inLoop)
		if s.argument(e, ">", 0) != nil {
			b, n := s.waysIn(e)
			s.joins[s.name(b)] = s.joins[s.name(b)] || n >= 1
		}
		s.chooses[s.name(s.argument(e, "taken_from", 1))] = true
	}
}

// waysIn returns the parts of a comparison of len(predecessors(block)) with a number, or nil.
func (s *survey) waysIn(comparison *Expr) (block *Expr, n int) {
	count, number := s.resolved(comparison.Args[0]), s.resolved(comparison.Args[1])
	if count.Op != Len || number.Op != Literal || number.Kind != native.Int {
		return nil, 0
	}
	return s.argument(count.Args[0], "predecessors", 0), number.Int
}

// The following take nil for an expression that is not the one sought.

func (s *survey) resolved(e *Expr) *Expr {
	for e != nil && e.Op == Variable && s.meanings[e.Var] != nil {
		e = s.meanings[e.Var]
	}
	return e
}

// argument returns argument i of e, if that calls the shipped function of the given name.
func (s *survey) argument(e *Expr, function string, i int) *Expr {
	if e = s.resolved(e); e == nil || e.Op != Call || e.Entry.Name != function || e.Entry.Role != native.FunctionRole || e.Entry.IsExtension() {
		return nil
	}
	return e.Args[i]
}

func (s *survey) name(e *Expr) *Var {
	if e = s.resolved(e); e == nil || e.Op != Variable {
		return nil
	}
	return e.Var
}

func (s *survey) isRoot(e *Expr) bool { return s.name(e) == s.root.Result }

func (s *survey) isOwnBlock(e *Expr) bool { return s.isRoot(s.argument(e, "block_of", 0)) }
