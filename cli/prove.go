package cli

// This file is "rewrite prove".

import (
	"flag"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/prove"
)

func proveRules(in *invocation) error {
	settings := in.config()
	var wanted []string
	options := prove.Options{Effort: prove.DefaultEffort, Workers: runtime.GOMAXPROCS(0)}
	declareSettings(in.flags, &settings)
	declareProving(in.flags, &options, &wanted)
	strict := in.flags.Bool("strict", false, "exit with 1 unless every rule is proved")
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
	options.Solver = findSolver("rules are tested, not proved")
	var shown []string
	for _, r := range rules {
		shown = append(shown, names[r])
	}
	verdicts := newVerdictPrinter(shown)
	if err := prove.Rules(rules, options, verdicts.print); err != nil {
		showProgress("")
		return err
	}
	err = verdicts.finish("rules")
	if verdicts.counts[prove.Counterexample] > 0 {
		fmt.Fprintf(os.Stderr, "`rewrite learn %s` proposes a guard or a dropped flag that makes a wrong rule right.\n", files[0])
	}
	if err != nil || !*strict || verdicts.counts[prove.Proved] == len(rules) {
		return err
	}
	return exitStatus(1)
}

func declareProving(flags *flag.FlagSet, options *prove.Options, wanted *[]string) {
	declareSolving(flags, options)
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
