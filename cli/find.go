package cli

// This file is "rewrite find".

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/rewrite/rewrite/cli/internal/report"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/walk"
)

// The exit statuses are grep's, so that a script can tell a failed search from one that found nothing.
const (
	nothingFound exitStatus = 1
	searchFailed exitStatus = 2
)

// A search is the flags and the pattern of one "rewrite find".
type search struct {
	*rewriter
	report.Listing
	count    bool
	onlyFile bool // The command line names one file, and no folder.

	engine  *engine.Engine
	pattern *engine.Pattern // nil under -rules
}

// A searched is what came of one file. It does not keep the module alive.
type searched struct {
	output   bytes.Buffer
	counts   map[string]int // by rule
	warnings []string
	err      error
}

func find(in *invocation) error {
	s := &search{rewriter: newRewriter(in), Listing: report.Listing{Colour: wantsColour(os.Stdout)}}
	in.flags.Lookup("rules").Usage = "take no PATTERN, but count where each rule in `FILE` would match; may be repeated"
	in.flags.Lookup("j").Usage = "search `N` files at a time, and as many functions in each (default: one for each core)"
	in.flags.BoolVar(&s.count, "count", false, "print only how many matches each file has")
	in.flags.BoolVar(&s.JSON, "json", false, "print each line as a JSON object")
	operands, err := in.parse()
	if err != nil {
		return err
	}
	matched, err := s.searchAll(operands)
	switch {
	case err != nil:
		in.report(err)
		return searchFailed
	case !matched:
		return nothingFound
	}
	return nil
}

// prepare loads the pattern or the rules, and returns the operands that name files.
func (s *search) prepare(operands []string) (roots []string, err error) {
	hasRules := len(s.config.Rules) > 0
	switch {
	case !hasRules && len(operands) == 0:
		return nil, usagef("no pattern")
	case !hasRules && len(s.config.Set) > 0:
		return nil, usagef("-set needs -rules")
	}
	if s.engine, err = s.load(); err != nil {
		return nil, err
	}
	if roots = operands; !hasRules {
		if s.pattern, err = s.engine.LoadPattern("<pattern>", operands[0]); err != nil {
			return nil, err
		}
		roots = operands[1:]
	}
	switch {
	case len(roots) > 0:
		return roots, nil
	case isTerminal(os.Stdin):
		return nil, usagef("no file or folder to search")
	}
	return []string{"-"}, nil
}

// searchAll reports each file that cannot be searched, and goes on with the rest.
func (s *search) searchAll(operands []string) (matched bool, failure error) {
	roots, err := s.prepare(operands)
	if err != nil {
		return false, err
	}
	var files []string
	failure = forEach(roots, func(root string) error {
		if root == "-" {
			files = append(files, root)
			return nil
		}
		found, err := walk.Files(root, ".ll", ".bc")
		if files = append(files, found...); err == nil && len(found) == 0 {
			s.warn(fmt.Sprintf("%s holds no .ll or .bc file", root))
		}
		return err
	})
	s.onlyFile = len(roots) == 1 && len(files) == 1 && files[0] == roots[0]
	totals := map[string]int{}
	for pending := range s.start(files) {
		file := <-pending
		for _, warning := range file.warnings {
			s.warn(warning)
		}
		if file.err != nil {
			printError(file.err)
			failure = searchFailed
		}
		if _, err := file.output.WriteTo(os.Stdout); err != nil {
			return false, err
		}
		for rule, count := range file.counts {
			totals[rule] += count
		}
	}
	if matched = len(totals) > 0; s.pattern == nil {
		failure = cmp.Or(s.printRuleCounts(totals), failure)
	}
	return matched, failure
}

// start searches the files in parallel. It gives a channel for each one's result, in order.
func (s *search) start(files []string) <-chan chan *searched {
	const mostWaiting = 256 // How far the searches may run ahead of a slow one.
	results := make(chan chan *searched, mostWaiting)
	running := make(chan struct{}, cmp.Or(s.config.Jobs, runtime.GOMAXPROCS(0)))
	go func() {
		defer close(results)
		for _, path := range files {
			result := make(chan *searched, 1)
			results <- result
			running <- struct{}{}
			go func() {
				result <- s.searchFile(path)
				<-running
			}()
		}
	}()
	return results
}

func (s *search) searchFile(path string) *searched {
	module, err := readModule(path)
	if err != nil {
		return &searched{err: err}
	}
	lists := s.pattern != nil && !s.count
	found, err := s.engine.Find(context.Background(), module.Module, engine.FindOptions{Pattern: s.pattern, Text: lists, Bound: lists && s.JSON})
	if fault, ok := errors.AsType[*engine.Error](err); ok && fault.File != module.Name {
		err = fmt.Errorf("%s: %w", module.Name, err) // It points into the pattern or the rules.
	}
	if err != nil {
		return &searched{err: err}
	}
	file := &searched{counts: map[string]int{}, warnings: found.Warnings}
	for _, match := range found.Matches {
		file.counts[match.Rule]++
	}
	if lists {
		s.Matches(&file.output, module.Name, found.Matches)
	} else if s.pattern != nil {
		s.FileCount(&file.output, module.Name, len(found.Matches), s.onlyFile)
	}
	return file
}

// printRuleCounts lists the rules that match nowhere too.
func (s *search) printRuleCounts(totals map[string]int) error {
	sets, err := s.ruleSets(nil)
	if err != nil {
		return err
	}
	for _, set := range sets {
		for _, rule := range set.Rules {
			totals[rule.Name] += 0
		}
	}
	var table bytes.Buffer
	s.RuleCounts(&table, totals)
	_, err = table.WriteTo(os.Stdout)
	return err
}
