package loops

// This file describes loops for -print.

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// Annotate notes each loop's shape at its header, the loop of every other block,
// and how far the first trip is sure to get.
func Annotate(c *analyses.Cache, note func(at *ir.Value, text string)) {
	forest := Of(c)
	for _, b := range c.Func.Blocks {
		if l := forest.Innermost(b); l != nil && l.Header == b {
			note(b.First(), l.describe())
		} else if l != nil {
			note(b.First(), "in loop "+l.Header.Ref())
		}
	}
	for _, b := range c.Dom().Order() {
		if l := forest.Innermost(b); l != nil && l.Header == b {
			note(l.Frontier(), "loop "+b.Ref()+" is sure to get this far")
		}
	}
}

func (l *Loop) describe() string {
	parts := []string{"loop " + l.Header.Ref(), fmt.Sprint("depth ", l.Depth())}
	if l.Parent != nil {
		parts = append(parts, "within "+l.Parent.Header.Ref())
	}
	if b := l.Preheader(); b != nil {
		parts = append(parts, "preheader "+b.Ref())
	}
	for _, exit := range l.Exits() {
		parts = append(parts, "exit "+exit.Ref())
	}
	return strings.Join(parts, ", ")
}
