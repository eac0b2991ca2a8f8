// Package report shows what a run did: its diff, trace, statistics, remarks and
// the places where a rule nearly matched.
package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// Diff writes a unified diff of one file, or nothing if it is unchanged.
func Diff(w io.Writer, file string, before, after []byte, colour bool) error {
	file = patchName(file)
	_, unified, _ := bytes.Cut(diff.Diff(file, before, file, after), []byte("\n")) // Past a "diff" line.
	out := bufio.NewWriter(w)
	styles := map[byte]string{'-': "\x1b[31m", '+': "\x1b[32m", '@': "\x1b[36m"}
	for line := range bytes.Lines(unified) {
		if style := styles[line[0]]; colour && style != "" {
			fmt.Fprintf(out, "%s%s\x1b[0m\n", style, bytes.TrimSuffix(line, []byte("\n")))
		} else {
			out.Write(line)
		}
	}
	return out.Flush()
}

// patchName spells a file's name for a diff's header. patch ends a name at white space,
// unless it is quoted as in C.
func patchName(file string) string {
	if !strings.ContainsFunc(file, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
		return file
	}
	quoted := []byte{'"'}
	for _, c := range []byte(file) {
		switch {
		case c == '"' || c == '\\':
			quoted = append(quoted, '\\', c)
		case c < ' ':
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		default:
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// Trace writes each firing, numbered as -limit counts them.
func Trace(w io.Writer, file string, firings []engine.FiringDetail) error {
	out := bufio.NewWriter(w)
	for i, firing := range firings {
		out.WriteString(Firing(file, i+1, firing))
	}
	return out.Flush()
}

// Firing describes one rewrite, with the code before and after it.
func Firing(file string, number int, f engine.FiringDetail) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: #%d %s in @%s\n", position(file, f.Line), number, f.Rule, ir.ReadableName(f.Function))
	for _, line := range f.Before {
		fmt.Fprintf(&text, "  - %s\n", strings.TrimSpace(line))
	}
	for _, line := range f.After {
		fmt.Fprintf(&text, "  + %s\n", strings.TrimSpace(line))
	}
	return text.String()
}

// position leaves out the line of an instruction that an earlier rewrite made.
func position(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Stats writes a row for each pass, and under it one for each rule that was tried.
func Stats(w io.Writer, stats []engine.Stat) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(table, "fired\ttried\tms\t  pass and rule\n")
	for _, s := range stats {
		name := s.Pass
		if s.Rule != "" {
			name = "  " + s.Rule
		}
		fmt.Fprintf(table, "%d\t%d\t%.2f\t  %s\n", s.Fired, s.Tried, float64(s.Time)/float64(time.Millisecond), name)
	}
	return table.Flush()
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
