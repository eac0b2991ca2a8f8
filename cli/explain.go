package cli

// This file is "rewrite explain".

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cli/internal/report"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/driver"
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
	module, err := readInput(operands)
	if err != nil {
		return err
	}
	plain := func(function string) string { return strings.Trim(function, `@"`) }
	if names := module.FunctionNames(); *function != "" && !slices.ContainsFunc(names, func(f string) bool { return plain(f) == plain(*function) }) {
		return fmt.Errorf("%s defines no function %s%s", module.Name, *function, dsl.DidYouMean(plain(*function), names))
	}
	loaded, err := r.rulesFor(module.Module)
	if err != nil {
		return err
	}
	if r.options.Explain, err = findRule(loaded.sets, *name); err != nil {
		return err
	}
	r.options.Firings = true
	done, err := r.run(module.Module, io.Discard)
	if err != nil {
		return err
	}

	elsewhere := func(inFunction string, onLine int) bool {
		return *function != "" && plain(inFunction) != plain(*function) || line != 0 && onLine != line
	}
	explanation := report.Explanation{
		File:    module.Name,
		Rule:    r.options.Explain,
		Firings: slices.DeleteFunc(done.Firings, func(f driver.Firing) bool { return elsewhere(f.Function, f.Line) }),
		Misses:  slices.DeleteFunc(done.Misses, func(m driver.Miss) bool { return elsewhere(m.Function, m.Line) }),
		OneLine: line != 0,
	}
	return explanation.Write(os.Stdout, most)
}
