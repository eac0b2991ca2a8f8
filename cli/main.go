// Package cli is the rewrite command as a function, from which a program builds
// a command of its own. It holds flags, subcommands, files and exit codes, and no
// compiler logic. Each subcommand has a file of its name.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
)

// A subcommand is one way to run the command.
type subcommand struct {
	name     string
	synopsis string // The arguments, as help shows them.
	summary  string
	run      func(*invocation) error
}

// The first is what runs when the command line names none.
func subcommands() []subcommand {
	return []subcommand{
		{"", "[flags] [in.ll | -]", "rewrite a module by rules", transform},
		{"find", "[flags] PATTERN [FILE | DIR]...", "list the instructions that match a pattern: what stands above a rule's =>", find},
		{"check", "FILE...", "report the errors in rules files", check},
		{"prove", "[flags] FILE...", "prove that rules are right, or show a counterexample", proveRules},
		{"verify", "[flags] pair.ll | before.ll after.ll", "prove that one function refines another, or show a counterexample", verify},
		{"learn", "[flags] pair.ll | FILE.rules", "make a general, proved rule of a pair of functions, or mend a rule's guard", learn},
		{"explain", "-rule NAME [flags] in.ll", "say why a rule did not match", explain},
		{"test", "[-update] [-v] [DIR...]", "run golden tests", test},
		{"bisect", "[flags] in.ll -- COMMAND ARG...", "find the first rewrite that makes a command fail", bisect},
		{"plugin", "[flags] -o FILE.so", "make an LLVM pass plugin that carries rules", makePlugin},
		{"cc", "[flags] COMPILER ARG...", "run clang with a rewrite in the middle", compile},
		{"fmt", "[-w] [-l] [FILE | DIR]...", "format rules files", format},
		{"lsp", "", "serve an editor by the Language Server Protocol", serveEditor},
		{"doc", "[-rules FILE] [NAME]", "describe a shipped file, rule, guard function or target", doc},
		{"version", "", "print the version", version},
		{"help", "[COMMAND]", "list a command's flags", help},
	}
}

// An invocation is one run of a subcommand.
type invocation struct {
	subcommand
	args  []string
	flags *flag.FlagSet
	// extensions are those of the embedding program.
	extensions []engine.Extension
}

// A usageError is a fault in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// An exitStatus is a failure that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command on the process's arguments, and exits. Every subcommand
// knows the extensions: rules can use them, and "doc" describes them.
func Main(extensions ...engine.Extension) {
	runtime.MemProfileRate = 0 // A sample would fault in the tables that describe stacks.
	os.Exit(Run(os.Args[1:], extensions...))
}

// Run is [Main] for the given arguments. It returns the exit status.
func Run(args []string, extensions ...engine.Extension) int {
	tuneCollector()
	growStack[workingStack](nil)
	chosen := subcommands()[0]
	if len(args) > 0 && args[0] != "" {
		if named, ok := findSubcommand(args[0]); ok {
			chosen, args = named, args[1:]
		}
	}
	if chosen.name != "" { // The main job decides by its input.
		preferHugePages()
	}
	in := newInvocation(chosen, args, extensions)
	err := in.run(in)
	if errors.Is(err, flag.ErrHelp) {
		err = in.printHelp()
	}
	return in.report(err)
}

func findSubcommand(name string) (subcommand, bool) {
	for _, s := range subcommands() {
		if s.name == name {
			return s, true
		}
	}
	return subcommand{}, false
}

func subcommandNames() (names []string) {
	for _, s := range subcommands()[1:] {
		names = append(names, s.name)
	}
	return names
}

func newInvocation(s subcommand, args []string, extensions []engine.Extension) *invocation {
	flags := flag.NewFlagSet(s.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return &invocation{subcommand: s, args: args, flags: flags, extensions: extensions}
}

// report prints an error and returns the exit status for it.
func (in *invocation) report(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if _, ok := errors.AsType[*engine.SettingError](err); ok {
		err = usagef("-set: %v", err)
	}
	printError(err)
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(os.Stderr, "usage: %s\nRun '%s' for more.\n", in.usage(), strings.TrimSpace("rewrite help "+in.name))
		return 2
	}
	return 1
}

// printError names the program, unless the message starts with a position.
func printError(err error) {
	message := strings.TrimRight(err.Error(), "\n")
	if !regexp.MustCompile(`^[^\n]*?:\d+:\d+: `).MatchString(message) {
		message = "rewrite: " + message
	}
	fmt.Fprintln(os.Stderr, message)
}

// parseLeadingFlags parses flags up to the first operand, and returns the rest.
func (in *invocation) parseLeadingFlags(args []string) ([]string, error) {
	err := in.flags.Parse(args)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		err = usageError(err.Error())
	}
	return in.flags.Args(), err
}

// parse returns the operands. Flags may stand among them, up to a "--".
func (in *invocation) parse() (operands []string, err error) {
	args, literal, _ := cutAtDashes(in.args)
	for len(args) > 0 {
		if args, err = in.parseLeadingFlags(args); err != nil {
			return nil, err
		}
		if len(args) > 0 {
			operands, args = append(operands, args[0]), args[1:]
		}
	}
	return append(operands, literal...), nil
}

func cutAtDashes(args []string) (before, after []string, found bool) {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i], args[i+1:], true
	}
	return args, nil, false
}

// forEach runs do on every item, reports each failure and goes on.
func forEach(items []string, do func(string) error) (err error) {
	for _, item := range items {
		if failure := do(item); failure != nil {
			if _, ok := errors.AsType[usageError](failure); ok {
				return failure
			}
			printError(failure)
			err = exitStatus(1)
		}
	}
	return err
}
