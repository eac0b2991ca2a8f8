package cc

// This file edits the command lines that the driver gives to "clang -cc1".

import (
	"slices"
	"strings"
)

// A job is one program that the driver would run, and its arguments. A compiler
// job ends in "-x LANGUAGE INPUT".
type job []string

var codeActions = []string{"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"}

func (j job) isCompiler() bool { return len(j) >= 5 && j[1] == "-cc1" && j[len(j)-3] == "-x" }

func (j job) input() string { return j[len(j)-1] }

func (j job) has(flag string) bool { return slices.Contains(j, flag) }

// generatesCode reports whether j passes through LLVM IR. The back end of a
// distributed ThinLTO link does not count: its input was rewritten when compiled.
func (j job) generatesCode() bool {
	if !j.isCompiler() || slices.ContainsFunc(j, func(arg string) bool { return strings.HasPrefix(arg, "-fthinlto-index=") }) {
		return false
	}
	return slices.ContainsFunc(codeActions, j.has)
}

// listsDependenciesOnly reports whether j comes from -M or -MM.
func (j job) listsDependenciesOnly() bool {
	return j.isCompiler() && j.has("-Eonly") && j.has("-dependency-file")
}

// value returns the word after a flag, or "".
func (j job) value(flag string) string {
	if i := slices.Index(j, flag); i >= 0 && i+1 < len(j) {
		return j[i+1]
	}
	return ""
}

// with adds arguments after all other flags, so that they win.
func (j job) with(args ...string) job {
	return slices.Concat(j[:len(j)-3], args, j[len(j)-3:])
}

func (j job) without(flags ...string) job {
	return slices.DeleteFunc(slices.Clone(j), func(arg string) bool { return slices.Contains(flags, arg) })
}

// withoutValued drops flags together with the word after each.
func (j job) withoutValued(flags ...string) job {
	var kept job
	for i := 0; i < len(j); i++ {
		if slices.Contains(flags, j[i]) {
			i++
		} else {
			kept = append(kept, j[i])
		}
	}
	return kept
}

// frontHalf is the part of j before the rewrite. It writes textual IR to path.
func (j job) frontHalf(path string, early bool) job {
	front := j.without(codeActions...).
		without("-emit-llvm-uselists", "-fembed-bitcode=all", "-fembed-bitcode=bitcode").
		withoutValued("-o").with("-emit-llvm", "-o", path)
	if early {
		return front.with("-disable-llvm-passes")
	}
	return front
}

// backHalf is the part of j after the rewrite. It must not repeat or overwrite
// what the front half reported. It reads textual IR from standard input, because
// a temporary file's name would end up in sanitised objects.
func (j job) backHalf(early bool) job {
	back := j.without("-discard-value-names", "-v").
		withoutValued("-dependency-file", "-serialize-diagnostic-file").
		with("-Wno-unknown-warning-option", "-Wno-override-module")
	back[len(back)-2], back[len(back)-1] = "ir", "-"
	if early {
		return back
	}
	return back.withoutValued("-opt-record-file").with("-disable-llvm-passes")
}
