//go:build linux

// This file builds the benchmark's input: what clang and rustc emit for optimised builds before any LLVM pass has run.

package main

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed programs
var programs embed.FS

const (
	debugSuffix  = ".debug.ll"
	requirements = "clang-22, llvm-22, duktape-dev, libeigen3-dev, libstb-dev, libxxhash-dev and nlohmann-json3-dev"
)

// buildCorpus returns the IR files, with and without debug information, and compiles those that are not cached.
func buildCorpus() (files []string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	entries, err := programs.ReadDir("programs")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if _, err := exec.LookPath("rustc"); err != nil && filepath.Ext(entry.Name()) == ".rs" {
			log.Printf("leaving out %s: there is no rustc", entry.Name())
			continue
		}
		for _, suffix := range []string{".ll", debugSuffix} {
			file, err := compile(filepath.Join(cache, "rewrite-bench"), entry.Name(), suffix)
			if err != nil {
				return nil, fmt.Errorf("%w\nOn Debian, the benchmark needs %s", err, requirements)
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func compile(cache, name, suffix string) (file string, err error) {
	text, err := programs.ReadFile("programs/" + name)
	if err != nil {
		return "", err
	}
	command := compiler(name)
	if suffix == debugSuffix {
		command = append(command, "-g")
	}
	dir := filepath.Join(cache, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(text, command))))
	source, partial := filepath.Join(dir, name), filepath.Join(dir, "partial")
	file = strings.TrimSuffix(source, filepath.Ext(name)) + suffix
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	log.Printf("compiling %s", file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	if err := os.WriteFile(source, text, 0o666); err != nil {
		return "", err
	}
	if _, err := execute(append(command, "-o", partial, source)...); err != nil {
		return "", err
	}
	return file, os.Rename(partial, file)
}

func compiler(name string) []string {
	const clang = "clang-22 -O2 -ffp-contract=off -w -Xclang -disable-llvm-passes -S -emit-llvm"
	switch filepath.Ext(name) {
	case ".rs":
		return strings.Fields("rustc --edition=2021 -C opt-level=2 -C codegen-units=1 -C prefer-dynamic -C no-prepopulate-passes --emit=llvm-ir")
	case ".cpp":
		return strings.Fields(clang + " -std=c++20")
	}
	return strings.Fields(clang)
}
