package report

// This file writes what "rewrite find" found, as grep would or as JSON.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// A Listing says how to print matches and their counts. JSON is one object a line.
type Listing struct{ JSON, Colour bool }

// The colours are grep's.
const (
	fileStyle    = "35"
	lineStyle    = "32"
	commentStyle = "2"
)

func (l Listing) paint(style, text string) string {
	if !l.Colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

type sourcePlace struct {
	File   string `json:"file"`
	Line   int64  `json:"line"`
	Column int64  `json:"column"`
}

// placeOf reads a !DILocation. It returns nil for none, and for line 0, which means that no line is known.
func placeOf(location ir.Metadata) *sourcePlace {
	file, ok := sourceFile(location)
	line, _ := location.Field("line").Int64()
	column, _ := location.Field("column").Int64()
	if !ok || line == 0 {
		return nil
	}
	return &sourcePlace{file, line, column}
}

// Matches prints a line for each of a file's matches.
func (l Listing) Matches(out *bytes.Buffer, file string, matches []engine.Match) {
	for _, m := range matches {
		source, instruction := placeOf(m.Location), oneLine(m.Instruction)
		if l.JSON {
			writeJSON(out, struct {
				File        string            `json:"file"`
				Line        int               `json:"line"`
				Function    string            `json:"function"`
				Instruction string            `json:"instruction"`
				Source      *sourcePlace      `json:"source,omitempty"`
				Bound       map[string]string `json:"bound"`
			}{file, m.Line, ir.RealName(m.Function), instruction, source, m.Bound})
			continue
		}
		comment := "; in @" + ir.ReadableName(m.Function)
		if source != nil {
			comment += fmt.Sprintf(" at %s:%d:%d", printable(source.File), source.Line, source.Column)
		}
		fmt.Fprintf(out, "%s:%s: %s  %s\n", l.paint(fileStyle, printable(file)), l.paint(lineStyle, strconv.Itoa(m.Line)), instruction, l.paint(commentStyle, comment))
	}
}

// FileCount prints how many matches a file has. As in grep, the name is left out if it is the only one.
func (l Listing) FileCount(out *bytes.Buffer, file string, count int, only bool) {
	switch {
	case l.JSON:
		writeJSON(out, struct {
			File  string `json:"file"`
			Count int    `json:"count"`
		}{file, count})
	case only:
		fmt.Fprintln(out, count)
	default:
		fmt.Fprintf(out, "%s:%d\n", l.paint(fileStyle, printable(file)), count)
	}
}

// RuleCounts prints how many matches each rule has, the most first.
func (l Listing) RuleCounts(out *bytes.Buffer, counts map[string]int) {
	rules := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, rule := range rules {
		if l.JSON {
			writeJSON(out, struct {
				Rule  string `json:"rule"`
				Count int    `json:"count"`
			}{rule, counts[rule]})
		} else {
			fmt.Fprintf(out, "%*d %s\n", len(strconv.Itoa(counts[rules[0]])), counts[rule], rule)
		}
	}
}

func writeJSON(out *bytes.Buffer, object any) {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false) // Vector types have angle brackets.
	encoder.Encode(object)       // Strings and numbers always encode, and a buffer takes everything.
}

// oneLine joins the lines of a switch, an invoke or a landingpad.
func oneLine(instruction string) string {
	lines := strings.Split(instruction, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return strings.Join(lines, " ")
}

// printable quotes a file's name if it could break the line or control a terminal.
func printable(file string) string {
	if strings.ContainsFunc(file, unicode.IsControl) {
		return strconv.Quote(file)
	}
	return file
}
