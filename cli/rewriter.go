package cli

// This file holds what the subcommands that run rules share: the flags that
// choose rules and target, loading, and running.

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/driver"
	"github.com/rewrite/rewrite/internal/golden"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A rewriter is the rules and options that a command line chose.
type rewriter struct {
	in       *invocation
	files    []string
	target   string
	settings []rule.Setting
	options  driver.Options

	loaded map[string]*rules // By default pipeline, or "" for the files.
	warned []string
}

// rules are the files that run on a module, loaded.
type rules struct {
	sets    []*rule.Set
	program *driver.Program
}

// newRewriter declares the flags that choose the rules.
func newRewriter(in *invocation) *rewriter {
	r := &rewriter{in: in, options: driver.Options{Limit: driver.NoLimit}, loaded: map[string]*rules{}}
	in.flags.Func("rules", "run the rules in `FILE`, a path or a shipped name; may be repeated (default: the target's pipeline)", func(name string) error {
		r.files = append(r.files, name)
		return nil
	})
	in.flags.StringVar(&r.target, "target", "", "take the machine's facts from `TARGET`, a shipped name or a file (default: by the module's triple)")
	declareSettings(in.flags, &r.settings)
	declareCount(in.flags, "j", 1, &r.options.Jobs, "rewrite `N` functions at a time (default: one for each core)")
	return r
}

// declareDebugging adds the flags that watch or cut short a run.
func (r *rewriter) declareDebugging() {
	flags := r.in.flags
	declareCount(flags, "limit", 0, &r.options.Limit, "stop after `N` rewrites")
	flags.BoolVar(&r.options.VerifyEach, "verify-each", false, "verify the IR after every rewrite, and name the rule that broke it")
	flags.BoolVar(&r.options.Trace, "trace", false, "show each rewrite on standard error")
	flags.BoolVar(&r.options.Stats, "stats", false, "show each rule's firings and time on standard error")
}

func declareSettings(flags *flag.FlagSet, settings *[]rule.Setting) {
	flags.Func("set", "give a def with no parameters a new value, as `NAME=VALUE`; may be repeated", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return errors.New("expected NAME=VALUE")
		}
		*settings = append(*settings, rule.Setting{Name: name, Value: value})
		return nil
	})
}

func declareCount(flags *flag.FlagSet, name string, least int, count *int, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		if *count, err = strconv.Atoi(text); err != nil || *count < least {
			return fmt.Errorf("expected a whole number, %d or more", least)
		}
		return nil
	})
}

// loadSet loads one rules file and its imports.
func (in *invocation) loadSet(name string, settings []rule.Setting) (*rule.Set, error) {
	table, err := in.table()
	if err != nil {
		return nil, err
	}
	return rule.Load(name, rule.Config{Table: table, Settings: settings, ToRun: in.name != "check"})
}

// requireSettingsUsed makes a -set that none of the files knows a usage error.
func requireSettingsUsed(sets []*rule.Set) error {
	if err := rule.CheckSettings(sets); err != nil {
		return usagef("-set: %v", err)
	}
	return nil
}

// rulesFor loads the target and the rules that run on m, unless it has already.
func (r *rewriter) rulesFor(m *ir.Module) (loaded *rules, err error) {
	if r.target != "" && r.options.Target == nil {
		if r.options.Target, err = targets.Load(r.target); err != nil {
			return nil, err
		}
	}
	pipeline, files := "", r.files
	if len(files) == 0 {
		pipeline = driver.Pipeline(m, r.options.Target)
		files = []string{pipeline}
	}
	if loaded = r.loaded[pipeline]; loaded != nil {
		return loaded, nil
	}
	sets, failures := make([]*rule.Set, len(files)), make([]error, len(files))
	for i, name := range files {
		sets[i], failures[i] = r.in.loadSet(name, r.settings)
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	if err := requireSettingsUsed(sets); err != nil {
		return nil, err
	}
	r.loaded[pipeline] = &rules{sets, driver.NewProgram(sets...)}
	return r.loaded[pipeline], nil
}

// filesOnDisk lists the rules and target files that are not shipped ones.
func (r *rewriter) filesOnDisk() (files []string, err error) {
	if len(r.files) > 0 {
		loaded, err := r.rulesFor(nil) // Only the default rules depend on the module.
		if err != nil {
			return nil, err
		}
		for _, set := range loaded.sets {
			files = append(files, set.Files...)
		}
	}
	if r.target != "" && !slices.Contains(targets.Names(), r.target) {
		files = append(files, r.target)
	}
	return files, nil
}

// run rewrites m into w.
func (r *rewriter) run(m *ir.Module, w io.Writer) (*driver.Report, error) {
	loaded, err := r.rulesFor(m)
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Firings = options.Firings || options.Trace || golden.Watching()
	options.VerifyEach = options.VerifyEach || golden.Watching()
	report, err := loaded.program.Run(m, w, options)
	if err != nil {
		return nil, err
	}
	for _, warning := range report.Warnings {
		if !slices.Contains(r.warned, warning) {
			r.warned = append(r.warned, warning)
			fmt.Fprintln(os.Stderr, "rewrite: warning:", warning)
		}
	}
	if golden.Watching() {
		err = recordForTest(loaded, report)
	}
	return report, err
}

// recordForTest tells the test that started us which rules fired.
func recordForTest(loaded *rules, report *driver.Report) error {
	fired := map[*rule.Rule]bool{}
	for _, firing := range report.Firings {
		fired[firing.Rule] = true
	}
	var journal []golden.Rule
	for _, set := range loaded.sets {
		for _, r := range set.Rules {
			entry := golden.Rule{Name: r.Name, File: r.At.Source.Name, Line: r.At.Errorf("").Line, Shipped: r.At.Source.Shipped, Fired: fired[r]}
			if !entry.Shipped {
				var err error
				if entry.File, err = filepath.Abs(entry.File); err != nil {
					return err
				}
			}
			journal = append(journal, entry)
		}
	}
	return golden.Record(journal)
}

// findRule returns the one rule that has this name, with or without its file's.
func findRule(sets []*rule.Set, name string) (*rule.Rule, error) {
	var found []*rule.Rule
	var candidates, all []string
	for _, set := range sets {
		for _, r := range set.Rules {
			if (r.Name == name || r.Short == name) && !slices.Contains(candidates, r.Name) {
				found, candidates = append(found, r), append(candidates, r.Name)
			}
			all = append(all, r.Name, r.Short)
		}
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("no rule is named %s%s", name, suggest(name, all))
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%s could be %s", name, strings.Join(candidates, " or "))
}

// suggest offers the known names that contain this one or, with none, the nearest.
func suggest(name string, known []string) string {
	const most = 8
	// A rule is known with and without its file's name; keep to the user's spelling.
	isQualified := func(name string) bool { return strings.Contains(strings.TrimSuffix(name, ".rules"), ".") }
	containing := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		return !strings.Contains(k, name) || isQualified(k) != isQualified(name)
	})
	slices.SortFunc(containing, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	containing = slices.Compact(containing)
	if len(containing) == 0 {
		return dsl.DidYouMean(name, known)
	}
	return "; did you mean " + strings.Join(containing[:min(most, len(containing))], " or ") + "?"
}
