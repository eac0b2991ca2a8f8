package golden

// This file is how a rewrite that a script starts, however indirectly, tells the
// harness which rules it loaded and fired: it appends them to a journal.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

const (
	journalVariable = "REWRITE_TEST_JOURNAL"
	journalLine     = "%q %q %d %t %t\n"
)

// A Rule is a rule that a test loaded.
type Rule struct {
	// Name is qualified by its file's: "base.mul_to_shl".
	Name string
	// File is an absolute path, or the name of a shipped file.
	File    string
	Line    int
	Shipped bool
	Fired   bool
}

// Watching reports whether a script started this process. It must then verify the
// IR after every rewrite, and call Record.
func Watching() bool { return os.Getenv(journalVariable) != "" }

// Record tells the harness about one run's rules.
func Record(rules []Rule) error {
	var text []byte
	for _, r := range rules {
		text = fmt.Appendf(text, journalLine, r.Name, r.File, r.Line, r.Shipped, r.Fired)
	}
	file, err := os.OpenFile(os.Getenv(journalVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text) // One write, since a parallel build has many writers.
	return errors.Join(err, file.Close())
}

func readJournal(path string) ([]Rule, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var rules []Rule
	for line := range strings.Lines(string(text)) {
		var r Rule
		if _, err := fmt.Sscanf(line, journalLine, &r.Name, &r.File, &r.Line, &r.Shipped, &r.Fired); err != nil {
			return nil, fmt.Errorf("reading the journal of fired rules: %w", err)
		}
		rules = append(rules, r)
	}
	return rules, err
}

// merge keeps one entry for each rule, which has fired if any of them has.
func merge(rules []Rule) []Rule {
	order := func(a, b Rule) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(rules, order)
	var merged []Rule
	for _, r := range rules {
		if last := len(merged) - 1; last >= 0 && order(merged[last], r) == 0 {
			merged[last].Fired = merged[last].Fired || r.Fired
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// isCalled reports whether name is the rule's, with or without its file's.
func (r Rule) isCalled(name string) bool {
	return r.Name == name || strings.HasSuffix(r.Name, "."+name)
}
