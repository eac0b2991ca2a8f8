package cli

// This file is "rewrite prove".

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/prove"
)

func proveRules(in *invocation) error {
	settings := in.config()
	var wanted []string
	options := prove.Options{Effort: prove.DefaultEffort, Workers: runtime.GOMAXPROCS(0)}
	declareSettings(in.flags, &settings)
	declareProving(in.flags, &options, &wanted)
	files, err := in.parse()
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return usagef("no rules file to prove")
	}
	config := in.config(files...)
	config.Set = settings.Set
	sets, err := loadRules(config)
	if err != nil {
		return err
	}
	rules, names, err := rulesToProve(sets, wanted)
	if err != nil {
		return err
	}
	if options.Solver, err = exec.LookPath("z3"); err != nil {
		options.Solver = ""
		fmt.Fprintln(os.Stderr, "rewrite: z3 is not on the PATH, so rules are tested, not proved; install it with `apt install z3` or `brew install z3`")
	}
	return reportProofs(rules, names, options)
}

func declareProving(flags *flag.FlagSet, options *prove.Options, wanted *[]string) {
	declareCount(flags, "j", 1, &options.Workers, "run `N` solvers at a time (default: one for each core)")
	declareCount(flags, "effort", 1, &options.Effort,
		fmt.Sprintf("let the solver take `N` million steps on one query (default %d)", prove.DefaultEffort))
	flags.Func("rule", "prove only the rule `NAME`, in which * stands for anything; may be repeated", func(name string) error {
		*wanted = append(*wanted, name)
		_, err := path.Match(name, "")
		return err
	})
	flags.Func("widths", "give open types only these widths, a `LIST` such as 1,4,8", func(list string) error {
		for word := range strings.SplitSeq(list, ",") {
			width, err := strconv.Atoi(word)
			if err != nil || width < 1 || width > prove.MaxWidth {
				return fmt.Errorf("expected widths from 1 to %d, with commas between", prove.MaxWidth)
			}
			options.Widths = append(options.Widths, width)
		}
		return nil
	})
}

// rulesToProve lists the wanted rules once each, with the names to show: short
// for a file's own rules, and qualified for those that it imports.
func rulesToProve(sets []engine.RuleSet, wanted []string) (rules []*engine.Rule, names map[*engine.Rule]string, err error) {
	names = map[*engine.Rule]string{}
	unused := slices.Clone(wanted)
	for _, set := range sets {
		for _, r := range set.Rules {
			selects := func(pattern string) bool {
				short, _ := path.Match(pattern, shortName(r.Name))
				qualified, _ := path.Match(pattern, r.Name)
				return short || qualified
			}
			if len(wanted) > 0 && !slices.ContainsFunc(wanted, selects) {
				continue
			}
			rules, unused, names[r] = append(rules, r), slices.DeleteFunc(unused, selects), r.Name
			if !r.Imported {
				names[r] = shortName(r.Name)
			}
		}
	}
	if len(unused) > 0 {
		return nil, nil, usagef("-rule %s: there is no such rule", unused[0])
	}
	return rules, names, nil
}

func reportProofs(rules []*engine.Rule, names map[*engine.Rule]string, options prove.Options) error {
	const eraseLine = "\r\x1b[K"
	onTerminal := term.IsTerminal(int(os.Stderr.Fd()))
	done, counts := 0, map[prove.Verdict]int{}
	progress := func(text string) {
		if onTerminal {
			fmt.Fprint(os.Stderr, eraseLine, text)
		}
	}
	announce := func() {
		if done < len(rules) {
			progress(fmt.Sprintf("[%d/%d] %s", done+1, len(rules), names[rules[done]]))
		}
	}
	announce()
	var writeErr error
	err := prove.Rules(rules, options, func(result *prove.Result) {
		progress("")
		_, err := fmt.Print(result.Text(names[result.Rule]))
		writeErr = cmp.Or(writeErr, err)
		done++
		counts[result.Verdict]++
		announce()
	})
	progress("")
	if err = cmp.Or(err, writeErr); err != nil {
		return err
	}
	if len(rules) > 1 {
		fmt.Fprintln(os.Stderr, prove.Totals(counts))
	}
	if counts[prove.Counterexample] > 0 {
		return exitStatus(1)
	}
	return nil
}
