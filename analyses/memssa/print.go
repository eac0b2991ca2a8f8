package memssa

// This file describes the graph for -print.

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/ir"
)

// printLimit is the limit of the walks whose results are printed.
const printLimit = 500

// Annotate notes each phi and write, and the clobber of each read.
func Annotate(c *analyses.Cache, note func(at *ir.Value, text string)) {
	g := Of(c)
	names := map[State]string{{Block: c.Func.Entry()}: "entry"}
	for _, n := range g.nodes[2:] {
		if n.same == 0 && g.dom.Reachable(n.Block) {
			names[n.State] = fmt.Sprint("m", len(names))
		}
	}
	for _, b := range g.dom.Order() {
		if start := g.nodes[g.onEntry(b)]; g.hasPhi(b) && b.ID > 0 {
			var operands []string
			for _, pred := range b.Preds {
				if g.dom.Reachable(pred) {
					operands = append(operands, fmt.Sprintf("[ %s, %s ]", names[g.After(pred.Terminator())], pred.Ref()))
				}
			}
			note(b.First(), names[start.State]+" = phi "+strings.Join(operands, ", "))
		}
		for v := range b.Instructions() {
			if isWrite(v) {
				note(v, names[g.After(v)]+" = write over "+names[g.Before(v)])
			}
			if v.MemoryAccess() == alias.Reads {
				note(v, "read "+names[g.Before(v)]+", clobber "+names[g.Clobber(v, printLimit).State])
			}
		}
	}
}

func (s State) String() string {
	switch {
	case s.Write == nil && s.Block.ID == 0:
		return "memory on entry"
	case s.Write == nil:
		return "the memory phi at " + s.Block.Ref()
	case s.Write.Line() > 0:
		return fmt.Sprintf("the %s on line %d", s.Write.Op, s.Write.Line())
	}
	return fmt.Sprintf("a new %s in %s", s.Write.Op, s.Block.Ref())
}
