package cli

// This file is "rewrite help" and "rewrite version".

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"text/tabwriter"
)

func help(in *invocation) error {
	names, err := in.parse()
	if err != nil {
		return err
	}
	topic, ok := findSubcommand(strings.Join(names, " "))
	if !ok {
		return usagef("there is no command %q", strings.Join(names, " "))
	}
	// A subcommand declares its flags as it starts, and stops at this one.
	asked := newInvocation(topic, []string{"-help"}, in.extensions)
	asked.run(asked)
	return asked.printHelp()
}

func (s subcommand) usage() string {
	return strings.Join(strings.Fields("rewrite "+s.name+" "+s.synopsis), " ")
}

func (in *invocation) printHelp() error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "usage: %s\n\n%s%s.\n", in.usage(), strings.ToUpper(in.summary[:1]), in.summary[1:])
	heading := "\nFlags:\n"
	in.flags.VisitAll(func(f *flag.Flag) {
		operand, text := flag.UnquoteUsage(f)
		fmt.Fprintf(w, "%s  -%s %s\t%s\n", heading, f.Name, operand, text)
		heading = ""
	})
	if in.name == "" {
		fmt.Fprint(w, "\nOther commands:\n")
		for _, s := range subcommands()[1:] {
			fmt.Fprintf(w, "  rewrite %s\t%s\n", s.name, s.summary)
		}
	}
	return w.Flush()
}

func version(in *invocation) error {
	operands, err := in.parse()
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		return usagef("version takes no arguments")
	}
	return printVersion()
}

func printVersion() error {
	release := "(unknown)"
	if build, ok := debug.ReadBuildInfo(); ok {
		release = build.Main.Version
	}
	_, err := fmt.Println("rewrite", release, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return err
}
