//go:build linux

// This file times the commands that ask z3, which opt has nothing like.

package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed pairs
var pairs embed.FS

func (b *bench) proofs() error {
	if err := b.build(); err != nil {
		return err
	}
	if err := os.CopyFS(b.scratch, pairs); err != nil {
		return err
	}
	names, err := fs.Glob(pairs, "pairs/*.ll")
	if err != nil {
		return err
	}
	fmt.Println("| Pair | `verify` | `learn` |\n| --- | --: | --: |")
	for _, name := range names {
		var verify, learn cost
		file := filepath.Join(b.scratch, name)
		if err := b.race([]entrant{{&verify, []string{b.rewrite, "verify", file}}, {&learn, []string{b.rewrite, "learn", file}}}); err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s |\n", filepath.Base(name), milliseconds(verify), milliseconds(learn))
	}
	return nil
}
