package cc

// This file asks clang's driver what it would run. Reading its plan, and not the
// user's arguments, leaves response files, defaults and every flag to clang.

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/subprocess"
)

// A plan is the answer to "clang -###".
type plan struct {
	jobs        []job
	diagnostics string // The driver's own warnings and errors.
	transcript  string // All of it, which is also what -v prints.
	failed      bool
}

// askDriver makes the plan, with the driver's temporary files placed in dir.
func askDriver(command []string, dir string, colour bool) (*plan, error) {
	extra := []string{"-###"}
	if colour {
		extra = append(extra, "-fcolor-diagnostics") // The driver sees only our pipe.
	}
	var answer bytes.Buffer
	cmd := driverWith(command, extra...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)
	cmd.Stderr = &answer
	status, err := exitStatus(cmd)
	if err != nil {
		return nil, err
	}
	p := parsePlan(answer.String())
	if !slices.ContainsFunc(p.jobs, job.isClang) && !strings.Contains(p.transcript, clangBanner) && !isClang(command) {
		return nil, fmt.Errorf("%s is not clang, and rules can be applied only inside clang", command[0])
	}
	p.failed = p.failed || status != 0
	// A command line that is recorded in the object must not show the flags that we added.
	for _, j := range p.jobs {
		for i := 1; i < len(j) && j.isClang(); i++ {
			if j[i-1] == "-record-command-line" || j[i-1] == "-dwarf-debug-flags" {
				j[i] = strings.Replace(j[i], " "+strings.Join(extra, " "), "", 1)
			}
		}
	}
	return p, nil
}

const clangBanner = "clang version"

// isClang asks the compiler for its version. Under -### clang names itself, but not
// with options such as -dumpmachine.
func isClang(command []string) bool {
	var answer bytes.Buffer
	cmd := driverWith(command[:firstFlag(command)], "--version")
	cmd.Stdout = &answer
	return subprocess.Run(cmd) == nil && strings.Contains(answer.String(), clangBanner)
}

// expandedArguments returns the driver's arguments, with those from response files
// and configuration files. It has clang read these, by asking for the command line
// that it would record in debug information.
func expandedArguments(command []string, dir string) ([]string, error) {
	if !slices.ContainsFunc(command, func(arg string) bool { return strings.HasPrefix(arg, "@") || strings.HasPrefix(arg, "--config") }) {
		return command, nil
	}
	p, err := askDriver(driverWith(command, "-grecord-command-line").Args, dir, false)
	if err != nil {
		return nil, err
	}
	for _, j := range p.jobs {
		if recorded := j.value("-dwarf-debug-flags"); recorded != "" {
			// Spaces part the words, and a backslash escapes a space or a backslash.
			words := regexp.MustCompile(`(?s)(?:\\.|[^ \\])+`).FindAllString(recorded, -1)
			for i, word := range words {
				words[i] = strings.NewReplacer(`\ `, " ", `\\`, `\`).Replace(word)
			}
			return words, nil
		}
	}
	return command, nil
}

// driverWith puts flags before the user's own, which therefore win, and after any
// launcher such as ccache.
func driverWith(command []string, flags ...string) *exec.Cmd {
	first := firstFlag(command)
	return exec.Command(command[0], slices.Concat(command[1:first], flags, command[first:])...)
}

// firstFlag returns the index of the first flag or response file, or the command's length.
func firstFlag(command []string) int {
	i := 1
	for i < len(command) && !strings.HasPrefix(command[i], "-") && !strings.HasPrefix(command[i], "@") {
		i++
	}
	return i
}

func parsePlan(text string) *plan {
	// Older releases exit 0 from -### even after an error.
	diagnostic := regexp.MustCompile(`^(?:\S+: )?(?:\x1b\[[0-9;]*m)*(?:fatal )?(error|warning|note|remark): `)
	p := &plan{transcript: text}
	for text != "" {
		if strings.HasPrefix(text, ` "`) {
			var j job
			j, text = parseJob(text)
			p.jobs = append(p.jobs, j)
			continue
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if found := diagnostic.FindStringSubmatch(line); found != nil {
			p.diagnostics += line + "\n"
			p.failed = p.failed || found[1] == "error"
		}
	}
	return p
}

// parseJob reads quoted words, which may hold line breaks, up to the end of a line.
func parseJob(text string) (j job, rest string) {
	for strings.HasPrefix(text, ` "`) {
		var word strings.Builder
		i := len(` "`)
		for ; i < len(text) && text[i] != '"'; i++ {
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
			word.WriteByte(text[i])
		}
		j, text = append(j, word.String()), text[min(i+1, len(text)):]
	}
	_, rest, _ = strings.Cut(text, "\n")
	return j, rest
}

// rewrites reports whether the rewrite goes into j. Under -save-temps and
// -fembed-bitcode, a source passes through several jobs that hold its IR. The rewrite
// goes into the first that runs the optimiser or, if none does, into the last.
func (p *plan) rewrites(j job) bool {
	if !j.generatesCode() {
		return false
	}
	for _, other := range p.jobs {
		if feeds(other, j) && p.rewrites(other) || feeds(j, other) && j.has("-disable-llvm-passes") {
			return false
		}
	}
	return true
}

// feeds reports whether one job writes the IR that another compiles.
func feeds(from, to job) bool {
	return to.isCompiler() && to.language() == "ir" && to.input() != "-" && to.input() != to.value("-o") &&
		to.generatesCode() && from.generatesCode() && from.value("-o") == to.input()
}

// touches reports whether j needs more than being run.
func (p *plan) touches(j job) bool { return p.rewrites(j) || j.listsDependenciesOnly() }
