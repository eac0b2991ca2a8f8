package cc

// This file asks clang's driver what it would run. Reading its plan, and not the
// user's arguments, leaves response files, defaults and every flag to clang.

import (
	"bytes"
	"errors"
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
	err := subprocess.Run(cmd)
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return nil, err
	}
	text := answer.String()
	if strings.Contains(text, "\n ") && !strings.Contains(text, "clang version") && err == nil {
		return nil, fmt.Errorf("%s is not clang, so it has no LLVM IR to rewrite", command[0])
	}
	// -frecord-command-line must not record the flags that we added.
	p := parsePlan(strings.ReplaceAll(text, " "+strings.Join(extra, " ")+" ", " "))
	p.failed = p.failed || err != nil
	return p, nil
}

// driverWith puts flags before the user's own, which therefore win, and after any
// launcher such as ccache.
func driverWith(command []string, flags ...string) *exec.Cmd {
	args := command[1:]
	first := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "@") })
	if first < 0 {
		first = len(args)
	}
	return exec.Command(command[0], slices.Concat(args[:first], flags, args[first:])...)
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

// rewrites reports whether j is the last compiler job on its source. There are
// several under -save-temps, and the last is the one that optimises.
func (p *plan) rewrites(j job) bool {
	return j.generatesCode() && !slices.ContainsFunc(p.jobs, func(later job) bool {
		return later.generatesCode() && later.input() == j.value("-o") && !slices.Equal(later, j) && later.input() != "-"
	})
}

// touches reports whether j needs more than being run.
func (p *plan) touches(j job) bool { return p.rewrites(j) || j.listsDependenciesOnly() }
