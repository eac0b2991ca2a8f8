// Package plugin makes LLVM pass plugins that carry rules, and answers them when a compiler runs them.
package plugin

// This file compiles source/plugin.cpp once for each LLVM, and links it with each plugin's setup.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/cleanup"
	"github.com/rewrite/rewrite/internal/subprocess"
)

//go:embed source/plugin.cpp
var source string

// The releases of LLVM that the source is written for.
const oldestRelease, newestRelease = 15, 22

// Points lists where in LLVM's pipeline a plugin can run.
var Points = []string{"early", "mid", "late", "lto"}

// A Toolchain is an LLVM, and a C++ compiler to build against it.
type Toolchain struct {
	release  int
	compiler string
	flags    []string
	// identity changes when the LLVM is upgraded or built again.
	identity string
}

// FindToolchain asks llvmConfig about its LLVM. With no compiler given, it takes that LLVM's clang++, or else c++.
func FindToolchain(llvmConfig, compiler string) (*Toolchain, error) {
	answers := map[string]string{}
	for _, question := range []string{"--version", "--includedir", "--bindir", "--cxxflags", "--assertion-mode"} {
		answer, err := run("", llvmConfig, question)
		if err != nil {
			return nil, fmt.Errorf("%w\nName your compiler's llvm-config with -llvm-config. On Debian and Ubuntu, llvm-config-%d comes with llvm-%[2]d-dev",
				err, newestRelease)
		}
		answers[question] = strings.TrimSpace(answer)
	}
	major, _, _ := strings.Cut(answers["--version"], ".")
	release, _ := strconv.Atoi(major)
	if release < oldestRelease || release > newestRelease {
		return nil, fmt.Errorf("%s is of LLVM %s, and a plugin needs LLVM %d to %d; name your compiler's with -llvm-config, as in -llvm-config llvm-config-%[4]d",
			llvmConfig, answers["--version"], oldestRelease, newestRelease)
	}
	t := &Toolchain{release: release, compiler: compiler}
	header, err := os.Stat(filepath.Join(answers["--includedir"], "llvm", "Passes", "PassBuilder.h"))
	if err != nil {
		return nil, fmt.Errorf("the headers of LLVM %d are not in %s; %s", release, answers["--includedir"], t.headersAdvice())
	}
	t.identity = fmt.Sprint(answers["--version"], header.Size(), header.ModTime().Unix())
	// The include directory is given whole, since --cxxflags does not quote a space in it.
	include := "-I" + answers["--includedir"]
	t.flags = append(strings.Fields(strings.Replace(answers["--cxxflags"], include, "", 1)),
		include, "-std=c++17", "-O1", "-w", "-fPIC", "-fno-rtti", "-fvisibility=hidden")
	if answers["--assertion-mode"] != "ON" {
		t.flags = append(t.flags, "-DNDEBUG")
	}
	if own, err := exec.LookPath(filepath.Join(answers["--bindir"], "clang++")); err == nil {
		t.compiler = cmp.Or(compiler, own)
	}
	if t.compiler, err = exec.LookPath(cmp.Or(t.compiler, "c++")); err != nil {
		return nil, fmt.Errorf("%w\nA plugin needs a C++ compiler: install clang-%d or g++, or name one with -cxx", err, release)
	}
	return t, nil
}

func (t *Toolchain) headersAdvice() string {
	return fmt.Sprintf("install llvm-%d-dev on Debian or Ubuntu, or llvm-devel on Fedora. `rewrite cc` needs no headers", t.release)
}

// Link returns a plugin that runs this executable with the setup, at one of [Points].
func (t *Toolchain) Link(setup *Setup, point string, warn func(string)) ([]byte, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	encoded, err := setup.encode()
	if err != nil {
		return nil, err
	}
	scratch, err := cleanup.TempDir()
	if err != nil {
		return nil, err
	}
	defer cleanup.Remove(scratch)
	object, err := t.object(scratch, warn)
	if err != nil {
		return nil, err
	}
	output := filepath.Join(scratch, "plugin.so")
	// LLVM's own symbols stay undefined, for the program that loads the plugin to supply.
	// Stripping leaves no name of a temporary file in it.
	args := []string{"-shared", "-fPIC", "-s", "-o", output, object, "-xc++", "-"}
	if runtime.GOOS == "darwin" {
		args = append(args, "-Wl,-undefined,dynamic_lookup,-install_name,rewrite")
	}
	values := define("RewriteProgram", program) + define("RewritePoint", point) + define("RewriteSetup", encoded)
	if _, err := run(values, t.compiler, args...); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

// define writes a C++ constant. Every byte is escaped, so that the text stays text.
func define(name, text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	return fmt.Sprintf("extern \"C\" const char %s[] = \"%s\";\n", name, &escaped)
}

// object returns the path of the compiled source, which is in the user's cache if that can be written.
func (t *Toolchain) object(scratch string, warn func(string)) (string, error) {
	fresh := filepath.Join(scratch, "plugin.o")
	cache, err := os.UserCacheDir()
	key := sha256.Sum256(fmt.Append(nil, source, t.identity, t.compiler, t.flags))
	cached := filepath.Join(cache, "rewrite", fmt.Sprintf("plugin-%d-%.12x.o", t.release, key))
	var unlock func()
	if err == nil {
		if _, err := os.Stat(cached); err == nil {
			return cached, nil
		}
		err = os.MkdirAll(filepath.Dir(cached), 0o777)
	}
	if err == nil {
		unlock, err = lockedfile.MutexAt(cached + ".lock").Lock() // A parallel build compiles it once.
	}
	if err != nil {
		warn(fmt.Sprintf("the plugin's C++ is compiled every time, for want of a cache: %v", err))
		return fresh, t.compile(fresh)
	}
	defer unlock()
	if _, err := os.Stat(cached); err == nil {
		return cached, nil
	}
	if err := t.compile(fresh); err != nil {
		return "", err
	}
	code, err := os.ReadFile(fresh)
	if err != nil {
		return "", err
	}
	return cached, atomicfile.WriteFile(cached, code)
}

func (t *Toolchain) compile(output string) error {
	if _, err := run(source, t.compiler, slices.Concat(t.flags, []string{"-c", "-o", output, "-xc++", "-"})...); err != nil {
		return fmt.Errorf("the plugin's C++ does not compile: %w\nIf LLVM's headers are missing, %s", err, t.headersAdvice())
	}
	return nil
}

// run returns a program's output, or an error that holds its complaint.
func run(stdin, program string, args ...string) (string, error) {
	var output, complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &output, &complaint
	if err := subprocess.Run(cmd); err != nil {
		return "", fmt.Errorf("%s: %s", program, strings.TrimSpace(err.Error()+"\n"+complaint.String()))
	}
	return output.String(), nil
}
