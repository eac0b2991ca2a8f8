package cli

// This file is "rewrite explain".

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cli/internal/report"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

func explain(in *invocation) error {
	r := newRewriter(in)
	name := in.flags.String("rule", "", "explain the rule called `NAME`")
	function := in.flags.String("function", "", "look only in the function called `NAME`")
	line, most := 0, 5
	declareCount(in.flags, "line", 1, &line, "look only at the instruction on line `N` of the input")
	declareCount(in.flags, "n", 1, &most, "show the `N` nearest misses (default: 5)")
	operands, err := in.parse()
	if err != nil {
		return err
	}
	if *name == "" {
		return usagef("-rule must name the rule to explain")
	}
	module, err := readInput(operands, readFile)
	if err != nil {
		return err
	}
	if *function != "" {
		if *function, err = findFunction(module.Module, *function); err != nil {
			return err
		}
	}
	sets, err := r.ruleSets(module.Module)
	if err != nil {
		return err
	}
	if r.options.Explain, err = findRule(sets, *name); err != nil {
		return err
	}
	r.options.Firings = true
	done, err := r.run(module.Module, io.Discard)
	if err != nil {
		return err
	}

	elsewhere := func(inFunction string, onLine int) bool {
		return *function != "" && inFunction != *function || line != 0 && onLine != line
	}
	explanation := report.Explanation{
		File:    module.Name,
		Rule:    r.options.Explain,
		Firings: slices.DeleteFunc(done.Details, func(f engine.FiringDetail) bool { return elsewhere(f.Function, f.Line) }),
		Misses:  slices.DeleteFunc(done.Misses, func(m engine.Miss) bool { return elsewhere(m.Function, m.Line) }),
		OneLine: line != 0,
	}
	return explanation.Write(os.Stdout, most)
}

// findFunction returns the Function.Name of the definition that a user means.
// The user may write its real name or its spelling in IR, with or without the @.
func findFunction(m *ir.Module, written string) (string, error) {
	names, bare := m.FunctionNames(), strings.TrimPrefix(written, "@")
	if name := ir.CanonicalName(bare); slices.Contains(names, name) {
		return name, nil
	}
	realNames := make([]string, len(names))
	for i, name := range names {
		realNames[i] = ir.RealName(name)
	}
	for _, reading := range []string{written, bare, ir.RealName(`"` + bare + `"`)} {
		if i := slices.Index(realNames, reading); i >= 0 {
			return names[i], nil
		}
	}
	return "", fmt.Errorf("%s defines no function %s%s", m.Name, written, spelling.DidYouMean(bare, realNames))
}
