// Tests that a line which repeats an earlier one is read as the parser would read it.

package ir_test

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

// checkTemplates compares Transform, which uses templates, with Module.Function, which does not.
func checkTemplates(t *testing.T, src string) error {
	m, err := ir.Parse("in.ll", []byte(src))
	if err != nil {
		return err
	}
	return m.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error {
		parsed, err := m.Function(f.Name)
		if err != nil {
			t.Fatalf("only the parser refuses @%s: %v", f.Name, err)
		}
		if got, want := f.String(), parsed.String(); got != want {
			t.Errorf("by templates:\n%s\nby the parser:\n%s", got, want)
		}
		return nil
	})
}

// withFunctionsRepeated appends a renamed copy of each function, so that every line occurs twice.
func withFunctionsRepeated(src string) string {
	for _, function := range regexp.MustCompile(`(?ms)^define [^@\n]*@[a-z].*?^}$`).FindAllString(src, -1) {
		src += "\n" + strings.Replace(function, "@", "@again.", 1)
	}
	return src + "\n"
}

func TestRepeatedLinesMeanTheSame(t *testing.T) {
	src := readTestdata(t, "syntax.ll")
	repeated := withFunctionsRepeated(src)
	if len(repeated) < len(src)*5/4 {
		t.Fatal("too few functions were repeated")
	}
	if err := checkTemplates(t, repeated); err != nil {
		t.Fatal(err)
	}
}

func TestLinesThatOnlyLookAlike(t *testing.T) {
	const around = "%T = type { i32 }\n%U = type { i64 }\n!0 = !{}\n!1 = !{i32 1}\n" +
		"define void @f(i32 %x, i32 %y, i64 %wide, ptr %p, ptr %T) {\nentry:\n  LINES\n  ret void\n}\n"
	for _, c := range []struct{ lines, fault string }{
		{"%a = sub i32 %x, %x\n%b = sub i32 %x, %y\n%c = sub i32 %y, %x\n%d = sub i32 %y, %y", ""},
		{"%a = load %T, ptr %T\n%b = load %U, ptr %p", ""},
		{"%a = load i8, ptr %p, !a !0, !b !1\n%b = load i8, ptr %p, !a !1, !b !0", ""},
		{"%a = load i8, ptr %p\n%b = load i8, ptr %p\n, align 8\n%c = load i8, ptr %p", ""},
		{"call void asm \"%x\", \"r\"(i32 %x)\ncall void asm \"%y\", \"r\"(i32 %y)", ""},
		{"%a = add i32 %x, 1 ; %y\n%b = add i32 %y, 1 ; %x", ""},
		{"%a = add i32 /* %y */ %x, 1\n%b = add i32 /* %x */ %y, 1", ""},
		{"%a = add i32 %x, 1\n%b = add i32 %wide, 1", "8:16: %wide has type i64, not i32"},
		{"%a = add i32 %x, 1\n%b = add i32 %entry, 1", "8:16: %entry is a label, not a value"},
		{"%a = add i32 %x, 1\n%b = add i32 %none, 1", "8:16: %none is not defined"},
		{"br label %next\nnext:\nbr label %x\nlast:", "9:12: %x is a value, not a label"},
		{"%a = load i8, ptr %p, !a !0\n%b = load i8, ptr %p, !a !7", "8:28: undefined metadata !7"},
	} {
		src, fault := strings.Replace(around, "LINES", strings.ReplaceAll(c.lines, "\n", "\n  "), 1), ""
		if err := checkTemplates(t, src); err != nil {
			fault = strings.TrimPrefix(firstLine(err), "in.ll:")
		}
		if fault != c.fault {
			t.Errorf("%s\ngot %q, want %q", c.lines, fault, c.fault)
		}
	}
}

func TestRepeatedReturnOfAnotherType(t *testing.T) {
	err := checkTemplates(t, "define i8 @f(i8 %x) {\n  ret i8 %x\n}\ndefine i16 @g(i8 %x) {\n  ret i8 %x\n}\n; the end of the file\n")
	if want := "in.ll:5:"; err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(firstLine(err), "i16") {
		t.Errorf("got %v, want an error at %s about i16", err, want)
	}
}
