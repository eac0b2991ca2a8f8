package report

// This file says where a rule matched, and why it did not elsewhere.

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// An Explanation is what became of one rule in the part of a file asked about.
type Explanation struct {
	File    string
	Rule    *engine.Rule
	Firings []engine.FiringDetail // Those of other rules too.
	Misses  []engine.Miss
	// OneLine is set if the question was about one instruction, which another rule
	// may have taken first.
	OneLine bool
}

// Write shows the nearest misses first, and no more than most of them.
func (e Explanation) Write(w io.Writer, most int) error {
	out := bufio.NewWriter(w)
	fired := 0
	for _, f := range e.Firings {
		if f.At == e.Rule.At {
			fired++
		}
		if e.OneLine {
			fmt.Fprintf(out, "%s: in @%s: rewritten by %s\n", position(e.File, f.Line), ir.ReadableName(f.Function), f.Rule)
		}
	}
	slices.SortStableFunc(e.Misses, func(a, b engine.Miss) int { return cmp.Compare(b.Progress, a.Progress) })
	for _, miss := range e.Misses[:min(most, len(e.Misses))] {
		fmt.Fprintf(out, "%s: in @%s: %s\n", position(e.File, miss.Line), ir.ReadableName(miss.Function), strings.TrimSpace(miss.Instruction))
		fmt.Fprintf(out, "  %s: %s\n", miss.At, miss.Message)
		for _, reason := range miss.Reasons {
			fmt.Fprintf(out, "    %s\n", reason)
		}
		if len(miss.Bound) > 0 {
			fmt.Fprintf(out, "  with %s\n", strings.Join(miss.Bound, ", "))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "%s fired %s and missed %s.\n", e.Rule.Name, count(fired, "time", "times"), count(len(e.Misses), "time", "times"))
	switch {
	case len(e.Misses) > most:
		fmt.Fprintln(out, "Use -n to see more misses, or -function or -line to choose among them.")
	case len(e.Misses) == 0 && fired == 0:
		fmt.Fprintln(out, "It was never tried: no instruction had its root's opcode when its pass ran, or an earlier rule\ntook each one. Unreachable blocks and optnone functions, as clang -O0 makes, are left alone.")
	}
	return out.Flush()
}
