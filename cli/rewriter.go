package cli

// This file holds what the subcommands that run rules share: the flags that
// choose rules and target, loading, and running.

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/golden"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/targets"
)

// A rewriter is the rules and options that a command line chose.
type rewriter struct {
	in        *invocation
	target    string
	config    engine.Config
	options   engine.Options
	proveEach bool

	// load makes the engine, once the flags are parsed.
	load   func() (*engine.Engine, error)
	warned []string
}

// newRewriter declares the flags that choose the rules.
func newRewriter(in *invocation) *rewriter {
	r := &rewriter{in: in, config: in.config()}
	r.load = sync.OnceValues(r.newEngine)
	declareRules(in.flags, &r.config, "run the rules in `FILE`, a path or a shipped name; may be repeated (default: the target's pipeline)")
	in.flags.StringVar(&r.target, "target", "", "take the machine's facts from `TARGET`, a shipped name or a file (default: by the module's triple)")
	declareSettings(in.flags, &r.config)
	declareCount(in.flags, "j", 1, &r.config.Jobs, "rewrite `N` functions at a time (default: one for each core)")
	return r
}

// config returns a configuration with the given rules files, and the extensions of the embedding program.
func (in *invocation) config(files ...string) engine.Config {
	config := engine.Config{Extensions: in.extensions, Set: map[string]string{}}
	for _, name := range files {
		config.Rules = append(config.Rules, engine.Rules{Name: name})
	}
	return config
}

// declareDebugging adds the flags that watch or cut short a run.
func (r *rewriter) declareDebugging() {
	flags := r.in.flags
	flags.Func("limit", "stop after `N` rewrites", func(text string) error {
		r.options.Limit = new(int)
		return parseCount(text, 0, r.options.Limit)
	})
	flags.BoolVar(&r.config.VerifyEach, "verify-each", false, "verify the IR after every rewrite, and name the rule that broke it")
	flags.BoolVar(&r.proveEach, "prove-each", false, "prove that every rewrite refines its function, and name the rule that is wrong")
	flags.BoolVar(&r.options.Trace, "trace", false, "show each rewrite on standard error")
	flags.BoolVar(&r.options.Stats, "stats", false, "show each rule's firings and time on standard error")
}

func declareRules(flags *flag.FlagSet, config *engine.Config, usage string) {
	flags.Func("rules", usage, func(name string) error {
		config.Rules = append(config.Rules, engine.Rules{Name: name})
		return nil
	})
}

func declareSettings(flags *flag.FlagSet, config *engine.Config) {
	flags.Func("set", "give a def with no parameters a new value, as `NAME=VALUE`; may be repeated", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if name == "" || value == "" {
			return errors.New("expected NAME=VALUE")
		}
		// The last flag wins, also over an earlier one that names a file.
		maps.DeleteFunc(config.Set, func(earlier, _ string) bool { return strings.HasSuffix(earlier, "."+name) })
		config.Set[name] = value
		return nil
	})
}

func declareCount(flags *flag.FlagSet, name string, least int, count *int, usage string) {
	flags.Func(name, usage, func(text string) error { return parseCount(text, least, count) })
}

func parseCount(text string, least int, count *int) (err error) {
	if *count, err = strconv.Atoi(text); err != nil || *count < least {
		return fmt.Errorf("expected a whole number, %d or more", least)
	}
	return nil
}

func (r *rewriter) newEngine() (_ *engine.Engine, err error) {
	if r.target != "" {
		if r.config.Target, err = targets.Load(r.target); err != nil {
			return nil, err
		}
	}
	r.config.VerifyEach = r.config.VerifyEach || golden.Watching()
	return engine.New(r.config)
}

// loadRules loads rules files without running them.
func loadRules(config engine.Config) ([]engine.RuleSet, error) {
	e, err := engine.New(config)
	if err != nil {
		return nil, err
	}
	return e.RuleSets(nil)
}

// ruleSets returns the rules that run on m.
func (r *rewriter) ruleSets(m *ir.Module) ([]engine.RuleSet, error) {
	e, err := r.load()
	if err != nil {
		return nil, err
	}
	return e.RuleSets(m)
}

// filesOnDisk lists the rules and target files that are not shipped ones.
func (r *rewriter) filesOnDisk() ([]string, error) {
	e, err := r.load()
	if err != nil {
		return nil, err
	}
	if r.target != "" && !slices.Contains(targets.Names(), r.target) {
		return append(e.Files(), r.target), nil
	}
	return e.Files(), nil
}

// run rewrites m into w.
func (r *rewriter) run(m *ir.Module, w io.Writer) (*engine.Result, error) {
	e, err := r.load()
	if err != nil {
		return nil, err
	}
	options := r.options
	options.Firings = options.Firings || golden.Watching()
	result, err := runProving(r.proveEach, func(check checker) (*engine.Result, error) {
		options.Check = check
		return e.Run(context.Background(), w, m, options)
	})
	if err != nil {
		return nil, err
	}
	for _, warning := range result.Warnings {
		r.warn(warning)
	}
	if golden.Watching() {
		err = r.recordForTest(m, result)
	}
	return result, err
}

// warn prints a warning once, however many modules give it.
func (r *rewriter) warn(warning string) {
	if !slices.Contains(r.warned, warning) {
		r.warned = append(r.warned, warning)
		fmt.Fprintln(os.Stderr, "rewrite: warning:", warning)
	}
}

// recordForTest tells the test that started us which rules fired.
func (r *rewriter) recordForTest(m *ir.Module, result *engine.Result) error {
	fired := map[dsl.Span]bool{}
	for _, firing := range result.Details {
		fired[firing.At] = true
	}
	sets, err := r.ruleSets(m)
	var journal []golden.Rule
	for _, set := range sets {
		for _, r := range set.Rules {
			entry := golden.Rule{Name: r.Name, File: r.At.Source.Name, Line: r.At.Line(), Shipped: r.Shipped, Fired: fired[r.At]}
			if !entry.Shipped && err == nil {
				entry.File, err = filepath.Abs(entry.File)
			}
			journal = append(journal, entry)
		}
	}
	if err != nil {
		return err
	}
	return golden.Record(journal)
}

// shortName takes the file's name off that of a rule or a def.
func shortName(qualified string) string { return qualified[strings.IndexByte(qualified, '.')+1:] }

// findRule returns the one rule that has this name, with or without its file's.
func findRule(sets []engine.RuleSet, name string) (*engine.Rule, error) {
	var found []*engine.Rule
	var candidates, all []string
	for _, set := range sets {
		for _, r := range set.Rules {
			if (r.Name == name || shortName(r.Name) == name) && !slices.Contains(candidates, r.Name) {
				found, candidates = append(found, r), append(candidates, r.Name)
			}
			all = append(all, r.Name, shortName(r.Name))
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
		return spelling.DidYouMean(name, known)
	}
	return "; did you mean " + strings.Join(containing[:min(most, len(containing))], " or ") + "?"
}
