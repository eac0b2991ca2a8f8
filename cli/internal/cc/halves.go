package cc

// This file derives, from a job that generates code, the jobs that run before and
// after the rewrite. Each starts from the whole command line and drops what it must
// not repeat, so an option that this file has never heard of reaches both halves.

import (
	"slices"
	"strings"
)

var (
	// embedding puts a copy of the final module into the object, which only the back half may do.
	embedding = []string{"-fembed-bitcode=all", "-fembed-bitcode=bitcode"}

	// doneInFront are the reports that the front half has written, and the files that
	// it has already added to the module.
	doneInFront = []string{
		"-v", "-dependency-file", "-serialize-diagnostic-file", "-ftime-trace=",
		"-mlink-bitcode-file", "-mlink-builtin-bitcode", "-fembed-offload-object=",
	}

	// addingPasses put passes into the optimiser's pipeline that cannot be skipped.
	addingPasses = []string{
		"-fsanitize*", "-fexperimental-sanitize*", "-fmemory-profile*", "-fprofile*", "-fcoverage-mapping", "-fcoverage-mcdc",
		"-ftest-coverage", "-coverage-*", "-fpseudo-probe-for-profiling", "-fpass-plugin=",
	}

	// readingSource act on the text of a source file, and must not act on an empty stand-in.
	readingSource = []string{
		"-include", "-include-pch", "-imacros", "-fmodule-file=", "-fmodule-output=", "-fmodules-reduced-bmi",
		"-fexperimental-modules-reduced-bmi", "-add-plugin", "-verify*", "-record-command-line", "-fopenmp-host-ir-file-path",
	}

	// languageOptions affect code generation, but clang ignores them if its input is IR.
	languageOptions = []string{
		"-mthread-model", "-exception-model*", "-ffp-contract=fast", "-fenable-matrix",
		"-mignore-xcoff-visibility", "-mabi=vec-extabi",
	}
)

// frontHalf is the part of j before the rewrite. It writes textual IR to path.
func (j job) frontHalf(path string, early bool) job {
	front := j.without(codeActions...).without(embedding...).
		without("-o", "-emit-llvm-uselists", "-fthin-link-bitcode=").with("-emit-llvm", "-o", path)
	if early {
		return front.with("-disable-llvm-passes")
	}
	return front
}

// backHalf is the part of j after the rewrite. It reads textual IR from standard
// input, because a temporary file's name would end up in sanitised objects.
func (j job) backHalf(early bool) job {
	return j.remainder(early).without("-discard-value-names").reading("ir", "-")
}

// remainder is j without the work that the front half has done.
func (j job) remainder(early bool) job {
	rest := j.without(doneInFront...).with("-Wno-unknown-warning-option", "-Wno-override-module")
	// The positions that the IR holds are the source's, and mean nothing in any other text.
	rest = rest.with("-fno-show-source-location", "-fno-caret-diagnostics")
	if early {
		return rest
	}
	return rest.without("-opt-record-file").with("-disable-llvm-passes")
}

// writesSummary reports whether j's output is bitcode with a summary for LTO.
func (j job) writesSummary() bool {
	return j.has("-emit-llvm-bc") && j.has("-flto", "-flto=") && !j.has("-disable-llvm-passes")
}

// summarisingBackHalf is the late back half of such a job, and writes to path. With
// -disable-llvm-passes clang writes no summary, and ThinLTO would become full LTO. So
// the pipeline stays on, without the passes that would instrument the code again.
func (j job) summarisingBackHalf(path string) job {
	return j.backHalf(false).without("-disable-llvm-passes", "-o").without(addingPasses...).with("-o", path)
}

// losesOptionsOnIR reports whether backHalf would ignore one of j's options.
func (j job) losesOptionsOnIR(early bool) bool {
	return j.standInLanguage() != "" && j.has(languageOptions...) && (early || j.has("-emit-obj", "-S"))
}

// recordsModuleName reports whether the optimiser writes the input's name into the
// program, as AddressSanitizer does. With backHalf, that name would be <stdin>.
func (j job) recordsModuleName() bool {
	return slices.ContainsFunc(j.options(), func(option []string) bool {
		return strings.HasPrefix(option[0], "-fsanitize=") && strings.Contains(option[0], "address")
	})
}

// canLink reports whether linkingBackHalf works for j. The option -remap-file cannot
// take a name with a semicolon, and gcov would count the empty file as a second unit.
func (j job) canLink(early bool) bool {
	return j.standInLanguage() != "" && !strings.Contains(j.input(), ";") && !(early && j.has("-coverage-notes-file*", "-fprofile-arcs"))
}

// standInLanguage returns the language of an empty file that can take the place of
// j's input, or "" if even an empty file would add code, as in CUDA.
func (j job) standInLanguage() string {
	language := j.language()
	if language == "cpp-output" {
		return "c"
	}
	language = strings.TrimSuffix(strings.TrimSuffix(language, "-cpp-output"), "-module")
	if slices.Contains([]string{"c", "c++", "objective-c", "objective-c++"}, language) {
		return language
	}
	return ""
}

// assembler turns textual IR on standard input into bitcode at path.
func (j job) assembler(path string) job {
	return j.backHalf(false).without(codeActions...).without(embedding...).
		without("-o", "-fthin-link-bitcode=").with("-emit-llvm-bc", "-o", path)
}

// linkingBackHalf is a back half for which clang does read the language options. It
// compiles an empty file under the source's name, and links the bitcode into that.
// The linker may reorder the functions, so this is not the usual way.
func (j job) linkingBackHalf(bitcode, empty string, early bool) job {
	// The module has clang's name in it already, hence -Qn.
	back := j.remainder(early).without(readingSource...).with("-mlink-bitcode-file", bitcode, "-Qn", "-Wno-empty-translation-unit")
	if j.input() != "-" {
		back = back.with("-remap-file", j.input()+";"+empty)
	}
	return back.reading(j.standInLanguage(), j.input())
}
