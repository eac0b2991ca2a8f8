package engine

import (
	"io"
	"os"
	"testing"

	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/internal/testenv"
)

// BenchmarkStart is what a process does for a tiny module, the decoding of the shipped rules included.
func BenchmarkStart(b *testing.B) {
	text, err := os.ReadFile(testenv.Root("examples/header.ll"))
	if err != nil {
		b.Fatal(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		e := &Engine{loading: compiler.Config{Table: builtin.Table(), Precompiled: compiler.OpenArchive(shipped, builtin.Table())}}
		if e.program, err = e.load(Rules{Name: "aarch64.rules"}); err == nil {
			_, err = e.Rewrite(io.Discard, "t.ll", text)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
