package report

// This file shows an analysis as comments in the IR's own text.

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/ir"
)

// An Annotator describes an analysis of the cache's function in notes, each of
// which goes above an instruction.
type Annotator func(c *analyses.Cache, note func(at *ir.Value, text string))

// Annotators are the analyses that can be shown, by name.
var Annotators = map[string]Annotator{
	"dom":    annotateDominators,
	"loops":  loops.Annotate,
	"memssa": memssa.Annotate,
	"slices": slots.Annotate,
}

func annotateDominators(c *analyses.Cache, note func(at *ir.Value, text string)) {
	tree := c.Dom()
	for _, b := range c.Func.Blocks[1:] {
		if tree.Reachable(b) {
			note(b.First(), "immediate dominator "+tree.IDom(b).Ref())
		} else {
			note(b.First(), "unreachable")
		}
	}
}

// Annotated writes text, from which m was parsed, with the annotator's notes.
func Annotated(w io.Writer, m *ir.Module, text []byte, annotate Annotator) error {
	var cache analyses.Cache
	notes := map[int][]string{} // By line.
	err := m.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error {
		cache.Start(f)
		annotate(&cache, func(at *ir.Value, note string) {
			notes[at.Line()] = append(notes[at.Line()], strings.Split(note, "\n")...)
		})
		return nil
	})
	if err != nil {
		return err
	}
	out, number := bufio.NewWriter(w), 0
	for line := range bytes.Lines(text) {
		number++
		for _, note := range notes[number] {
			fmt.Fprintf(out, "  ; %s\n", note)
		}
		out.Write(line)
	}
	return out.Flush()
}
