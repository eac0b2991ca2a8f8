package report

// This file writes firings as LLVM's optimisation remarks, in YAML.

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// Remarks writes one "Passed" remark for each firing.
func Remarks(w io.Writer, firings []engine.FiringDetail) error {
	out := bufio.NewWriter(w)
	for _, f := range firings {
		fmt.Fprintf(out, "--- !Passed\nPass:            %s\nName:            %s\n", scalar(f.Pass), scalar(f.Rule))
		if file, ok := sourceFile(f.Location); ok {
			line, _ := f.Location.Field("line").Int64()
			column, _ := f.Location.Field("column").Int64()
			fmt.Fprintf(out, "DebugLoc:        { File: %s, Line: %d, Column: %d }\n", scalar(file), line, column)
		}
		fmt.Fprintf(out, "Function:        %s\n", scalar(ir.RealName(f.Function)))
		fmt.Fprintf(out, "Args:\n  - String:          'rewritten by '\n  - Rule:            %s\n...\n", scalar(f.Rule))
	}
	return out.Flush()
}

// sourceFile returns the file that a !DILocation is in.
func sourceFile(location ir.Metadata) (string, bool) {
	return location.Field("scope").Field("file").Field("filename").Text()
}

// scalar quotes text. LLVM's reader takes only single quotes off, so double ones
// are kept for text that needs escapes.
func scalar(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}
