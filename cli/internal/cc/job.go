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

// valuedFlags are followed by a word that belongs to them. It goes when they are
// dropped, and it may look like a flag, as the RISC-V feature "-v" does.
var valuedFlags = []string{
	"-o", "-x", "-triple", "-target-feature", "-mllvm", "-mthread-model", "-main-file-name", "-D", "-U", "-MT",
	"-I", "-isystem", "-iquote", "-idirafter", "-include", "-include-pch", "-imacros", "-add-plugin", "-plugin-arg-*",
	"-dependency-file", "-serialize-diagnostic-file", "-opt-record-file", "-split-dwarf-file", "-split-dwarf-output",
	"-coverage-notes-file", "-coverage-data-file", "-record-command-line", "-dwarf-debug-flags",
	"-mlink-bitcode-file", "-mlink-builtin-bitcode", "-fopenmp-host-ir-file-path",
}

// isClang reports whether j runs clang's compiler or its assembler.
func (j job) isClang() bool { return len(j) > 1 && strings.HasPrefix(j[1], "-cc1") }

func (j job) isCompiler() bool { return len(j) >= 5 && j[1] == "-cc1" && j[len(j)-3] == "-x" }

func (j job) language() string { return j[len(j)-2] }

func (j job) input() string { return j[len(j)-1] }

// options returns a compiler job's flags, each with its value if it is one of valuedFlags.
func (j job) options() (options [][]string) {
	for rest := j[2 : len(j)-3]; len(rest) > 0; {
		n := 1
		if len(rest) > 1 && named(valuedFlags...)(rest) {
			n = 2
		}
		options, rest = append(options, rest[:n]), rest[n:]
	}
	return options
}

// named matches these flags. A name that ends in = stands for every value, and one
// that ends in * for every flag that starts so.
func named(names ...string) func(option []string) bool {
	return func(option []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			prefix, isPrefix := strings.CutSuffix(name, "*")
			return option[0] == name || (isPrefix || strings.HasSuffix(name, "=")) && strings.HasPrefix(option[0], prefix)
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

// marksOptNone reports whether j compiles a source at -O0, where clang marks functions optnone.
func (j job) marksOptNone() bool {
	return (j.has("-O0") || !j.has("-O*")) && !j.has("-disable-O0-optnone")
}

// value returns the word after the last use of a flag, or "". In a compiler job the
// flag must be one of valuedFlags.
func (j job) value(flag string) (value string) {
	if j.isCompiler() {
		for _, option := range j.options() {
			if option[0] == flag {
				value = option[len(option)-1]
			}
		}
	} else if i := slices.Index(j, flag); i >= 0 && i+1 < len(j) {
		value = j[i+1]
	}
	return value
}

// with adds arguments after all other flags, so that they win.
func (j job) with(args ...string) job {
	return slices.Concat(j[:len(j)-3], args, j[len(j)-3:])
}

func (j job) without(flags ...string) job {
	kept := slices.DeleteFunc(j.options(), named(flags...))
	return slices.Concat(j[:2], slices.Concat(kept...), j[len(j)-3:])
}

// reading gives j another input.
func (j job) reading(language, input string) job {
	return slices.Concat(j[:len(j)-2], job{language, input})
}
