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

// valuedFlags are followed by a word that may look like a flag, as the RISC-V
// feature "-v" does.
var valuedFlags = []string{
	"-o", "-x", "-triple", "-target-feature", "-mllvm", "-D", "-U", "-I", "-MT", "-include", "-main-file-name",
	"-dependency-file", "-serialize-diagnostic-file", "-opt-record-file", "-split-dwarf-file", "-split-dwarf-output",
	"-mlink-bitcode-file", "-mlink-builtin-bitcode",
}

func (j job) isCompiler() bool { return len(j) >= 5 && j[1] == "-cc1" && j[len(j)-3] == "-x" }

func (j job) input() string { return j[len(j)-1] }

// options returns a compiler job's flags, each with its value if it is one of valuedFlags.
func (j job) options() (options [][]string) {
	for rest := j[2 : len(j)-3]; len(rest) > 0; {
		n := 1
		if len(rest) > 1 && slices.Contains(valuedFlags, rest[0]) {
			n = 2
		}
		options, rest = append(options, rest[:n]), rest[n:]
	}
	return options
}

// named matches these flags. A name that ends in = stands for every value.
func named(names ...string) func(option []string) bool {
	return func(option []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return option[0] == name || strings.HasSuffix(name, "=") && strings.HasPrefix(option[0], name)
		})
	}
}

// has reports whether j is a compiler job with one of the flags.
func (j job) has(flags ...string) bool {
	return j.isCompiler() && slices.ContainsFunc(j.options(), named(flags...))
}

// generatesCode reports whether j passes through LLVM IR. The back end of a
// distributed ThinLTO link does not count: its input was rewritten when compiled.
func (j job) generatesCode() bool { return j.has(codeActions...) && !j.has("-fthinlto-index=") }

// listsDependenciesOnly reports whether j comes from -M or -MM.
func (j job) listsDependenciesOnly() bool { return j.has("-Eonly") && j.has("-dependency-file") }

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

func (j job) dropping(unwanted func(option []string) bool) job {
	kept := slices.DeleteFunc(j.options(), unwanted)
	return slices.Concat(j[:2], slices.Concat(kept...), j[len(j)-3:])
}

func (j job) without(flags ...string) job { return j.dropping(named(flags...)) }

func (j job) only(flags ...string) job {
	return j.dropping(func(option []string) bool { return !named(flags...)(option) })
}

// frontHalf is the part of j before the rewrite. It writes textual IR to path.
func (j job) frontHalf(path string, early bool) job {
	front := j.without(codeActions...).
		without("-o", "-emit-llvm-uselists", "-fembed-bitcode=all", "-fembed-bitcode=bitcode", "-fthin-link-bitcode=").
		with("-emit-llvm", "-o", path)
	if early {
		return front.with("-disable-llvm-passes")
	}
	return front
}

// backHalf is the part of j after the rewrite. It must not repeat or overwrite
// what the front half reported. It reads textual IR from standard input, because
// a temporary file's name would end up in sanitised objects.
func (j job) backHalf(early bool) job {
	back := j.without("-discard-value-names", "-v", "-dependency-file", "-serialize-diagnostic-file", "-ftime-trace=",
		"-mlink-bitcode-file", "-mlink-builtin-bitcode")
	switch {
	case early:
	case j.has("-emit-llvm-bc") && j.has("-flto", "-flto="):
		// With -disable-llvm-passes, clang writes no summary, and ThinLTO becomes full LTO.
		// With only these flags, it has no optimisation or instrumentation to repeat.
		back = back.only("-triple", "-o", "-emit-llvm-bc", "-emit-llvm-uselists", "-flto", "-flto=", "-flto-unit",
			"-fsplit-lto-unit", "-funified-lto", "-fthin-link-bitcode=", "-no-opaque-pointers")
	default:
		back = back.without("-opt-record-file").with("-disable-llvm-passes")
	}
	back = back.with("-Wno-unknown-warning-option", "-Wno-override-module")
	// The positions that the IR holds are the source's, and mean nothing in its own text.
	back = back.with("-fno-show-source-location", "-fno-caret-diagnostics")
	back[len(back)-2], back[len(back)-1] = "ir", "-"
	return back
}
