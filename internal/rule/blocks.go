package rule

import "github.com/rewrite/rewrite/dsl"

// This file is the checked form of blocks and edges.

// A Block is the part of a pattern from one label to the next.
type Block struct {
	At  dsl.Span
	Var *Var
	// Lines are the instructions that must be in it, in written order.
	Lines []*Instruction
	// Open is set if it may hold more than Lines.
	Open bool
	// Rest is nil unless it has a `...` line, which stands before Lines[RestAt].
	Rest   *Operand
	RestAt int
	// Preds names all the predecessors that it may have, unless AnyPreds is set.
	Preds    []*Var
	AnyPreds bool
}

// A Search says how the matcher finds one instruction of a pattern.
type Search struct {
	Instruction *Instruction
	Way         Way
	// From is the block that the search starts from, which is bound by then.
	From *Var
}

// A Way is a kind of Search.
type Way uint8

// The ways.
const (
	AsOperand     Way = iota // it is the root, or an operand of an instruction that is matched already
	AtEnd                    // it is the terminator of From
	FromStart                // it is in From, probably near its start
	FromEnd                  // it is in From, probably near its end
	InPredecessor            // it is the terminator of a predecessor of From
)

// A Label names a block in an instruction.
type Label struct {
	Block *Operand
	// The remaining fields occur in replacements only.

	// New is set if the block is Body.Segments[Segment], and not one that exists already.
	New     bool
	Segment int
	// On the new edge, the block's phis take what they take from Via. With If, a select chooses between Via and Else.
	Via, If, Else *Operand
}

// A Segment is the part of a replacement from one label to the next. The first goes into the root's block.
type Segment struct {
	Name string
	// Ended is set if it has a terminator. Only the last can lack one; it then goes on with the root.
	Ended bool
	// Dominators has a bit for each segment that dominates this one.
	Dominators uint64
}

// A Copy is `copy %block`: the instructions of a successor of the root, but for its phis and its terminator.
type Copy struct {
	Block *Operand
	// Speculative is set if the copy may run where the block would not have.
	Speculative bool
}

// A Redirect is `redirect %old to %new`: the root stays, and its edges to one block lead to another.
type Redirect struct {
	From *Operand
	To   Label
}

// Ends reports whether the step is the last of its block.
func (s *Step) Ends() bool {
	return s.Redirect != nil || s.Instruction != nil && s.Instruction.Op.IsTerminator()
}

// Targets returns where the edges that the step makes lead.
func (s *Step) Targets() []Label {
	switch {
	case s.Redirect != nil:
		return []Label{s.Redirect.To}
	case s.Ends():
		return s.Instruction.Labels
	}
	return nil
}
