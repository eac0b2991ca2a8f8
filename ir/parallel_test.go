// Tests that scanning ahead and writing early change nothing.

package ir_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

// lines repeats a format with the numbers from first on, until that fills several pieces of the scan.
func lines(format string, first int) string {
	var text strings.Builder
	for i := first; text.Len() < 600<<10; i++ {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestScanDoesNotDependOnProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	functions, nodes := lines("define void @f%d() {\n  ret void\n}\n", 0), lines("!%d = !{}\n", 0)
	for name, c := range map[string]struct{ src, fault string }{
		"plain":             {functions + nodes, ""},
		"in a comment":      {"/*\n" + functions + nodes + "*/\n" + functions, ""},
		"in a string":       {"module asm \"\n" + functions + "\"\n" + functions, ""},
		"in a body":         {"define void @f1() {\n" + lines("  store i32 %d, ptr\n@f1\n", 0) + "  ret void\n}\n" + nodes, ""},
		"unnamed":           {lines("@\"\" = global i32 %d\n", 0) + functions + "@p = global ptr @20000\n", ""},
		"nodes out of turn": {lines("!%d0 = !{}\n", 100000) + nodes + "define void @f() !dbg !7 {\n  ret void, !a !1000010\n}\n", ""},
		"unknown":           {functions + "@a = global i8 0\nnovel @b\n" + nodes + "define ptr @g() {\n  ret ptr @b\n}\n", ""},
		"function twice":    {functions + nodes + functions, "@f0 is defined twice"},
		"node twice":        {nodes + functions + nodes, "!0 is defined twice"},
		"unclosed":          {functions + "define void @g() {\n" + nodes, "the end of the file"},
	} {
		outcome := func(processors int) string {
			runtime.GOMAXPROCS(processors)
			m, err := ir.Parse("in.ll", []byte(c.src))
			var out strings.Builder
			if err == nil {
				err = m.Transform(&out, ir.TransformOptions{Reprint: true}, func(int, *ir.Function) error { return nil })
			}
			if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Fatalf("%s: got %v, want %q", name, err, c.fault)
			} else if err != nil {
				return err.Error()
			}
			return fmt.Sprint(m.FunctionNames(), m.Warnings(), out.String())
		}
		if outcome(1) != outcome(4) {
			t.Errorf("%s: the outcomes differ", name)
		}
	}
}

type draft struct{ bytes.Buffer }

func (d *draft) TakeBack() ([]byte, error) { return d.Next(d.Len()), nil }

func TestADraftGetsTheSameText(t *testing.T) {
	edit := func(f *ir.Function) {
		if f.Name == "f" {
			hoistAndBypass(f)
		} else if strings.HasSuffix(f.Name, "7") {
			f.Entry().Terminator().SetMetadata("note", f.NewTuple(ir.StringMetadata(f.Name)))
		}
	}
	many := manyFunctions(2000)
	for _, src := range []string{many, "@typed = global i8* null\n" + many, many + numbered + clangIdent(16)} {
		m, err := ir.Parse("in.ll", []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		var out draft
		if err := m.Transform(&out, ir.TransformOptions{Jobs: 4}, func(_ int, f *ir.Function) error { edit(f); return nil }); err != nil {
			t.Fatal(err)
		}
		wantText(t, out.String(), mustTransform(t, src, ir.TransformOptions{Jobs: 1}, edit))
	}
}

// A batch is parsed whole before any of it is visited, so a later fault may be met before an earlier one.
func TestTheFirstFaultInTheFileIsReported(t *testing.T) {
	const function = "define void @f%d() {\n  ret void\n}\n"
	src := fmt.Sprintf(function, 0) + fmt.Sprintf(function, 1) + "define void @broken() {\n  ret i8 %none\n}\n" + lines(function, 2)
	refusal := errors.New("refused")
	for _, jobs := range []int{1, 4} {
		for refused, isFirst := range map[string]bool{"f1": true, "f2": false} {
			m, err := ir.Parse("in.ll", []byte(src))
			if err != nil {
				t.Fatal(err)
			}
			err = m.Transform(io.Discard, ir.TransformOptions{Jobs: jobs}, func(_ int, f *ir.Function) error {
				if f.Name == refused {
					return refusal
				}
				return nil
			})
			if err == nil || errors.Is(err, refusal) != isFirst {
				t.Errorf("with %d jobs, refusing @%s: got %v", jobs, refused, err)
			}
		}
	}
}
