// Tests that a line which repeats an earlier one is read as the parser would read it.

package ir_test

import (
	"fmt"
	"io"
	"reflect"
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
		"define void @f(i32 %x, i32 %y, i64 %wide, ptr %p, ptr %T) {\nentry:\n  LINES\n  ret void\n}\n" +
		"@a = global i8 0\n@_b = global i8 0\n@\"c d\" = global i8 0\n@$a = global i8 0\n@\"$b\" = global i8 0\n@far = addrspace(1) global i8 0\n"
	for _, c := range []struct{ lines, fault string }{
		{"%a = sub i32 %x, %x\n%b = sub i32 %x, %y\n%c = sub i32 %y, %x\n%d = sub i32 %y, %y", ""},
		{"%a = load %T, ptr %T\n%b = load %U, ptr %p", ""},
		{"%a = load i8, ptr %p, !a !0, !b !1\n%b = load i8, ptr %p, !a !1, !b !0", ""},
		{"%a = load i8, ptr %p\n%b = load i8, ptr %p\n, align 8\n%c = load i8, ptr %p", ""},
		{"call void asm \"%x\", \"r\"(i32 %x)\ncall void asm \"%y\", \"r\"(i32 %y)", ""},
		{"%a = add i32 %x, 1 ; %y\n%b = add i32 %y, 1 ; %x", ""},
		{"%a = add i32 /* %y */ %x, 1\n%b = add i32 /* %x */ %y, 1", ""},
		{"%a = load i8, ptr %p, !a !0, !b !0\n%b = load i8, ptr %p, !a !1, !b !0", ""},
		{"call void @a(ptr @a)\ncall void @a(ptr @_b)\ncall void @_b(ptr @\"c d\")\ncall void @\"c d\"(ptr @a)", ""},
		{"call void @f(ptr @\"a\", ptr @a)\ncall void @f(ptr @\"a\", ptr @_b)", ""},
		{"call void @\"$a\"(ptr @\"$b\")\ncall void @\"$b\"(ptr @$a)\ncall void @$a(ptr @\"c d\")", ""},
		{"call void asm \"@a\", \"\"()\ncall void asm \"@_b\", \"\"()", ""},
		{"%a = add i32 %\"x\", ; %x\n        1\n%b = add i32 %\"x\", ; %y\n        1", ""},
		{"call void %p(i32 %x)\ncall void %u(i32 %u)", "8:20: %u has type ptr, not i32"},
		{"call void %p(ptr %later)\ncall void %u(ptr %u)\n%later = alloca i8", "8:13: %u is not defined"},
		{"store i8 0, ptr @a\nstore i8 0, ptr @far", "8:19: this constant has type ptr addrspace(1), not ptr"},
		{"store i8 0, ptr @a\nstore i8 0, ptr @none", "8:19: undefined global @none"},
		{"store i8 0, ptr @\"$a\"\nstore i8 0, ptr @\"$none\"", "8:19: undefined global @\"$none\""},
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

// A type and its attributes are remembered by their text up to the next %, which need not start a value.
func TestArgumentsThatStartAlike(t *testing.T) {
	arguments := []string{`ptr %p`, `ptr noundef %p`, `ptr noundef null, ptr %p`, `ptr byval(%T) %p`, `ptr byval(%U) %p`,
		`ptr "a %b" %p`, `ptr "a %c" %p`, `ptr addrspace(1) %far`, `%T %t`, `{ %T } %s`, `metadata ptr %p`}
	calls := ""
	for _, argument := range arguments {
		calls += "  call void %p(" + argument + ")\n  call void %p(i8 0, " + argument + ")\n"
	}
	m, err := ir.Parse("in.ll", []byte("%T = type { i32 }\n%U = type { i64 }\n"+
		"define void @f(ptr noundef %p, ptr addrspace(1) %far, %T %t, { %T } %s) {\n"+calls+"  ret void\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(f.String(), calls) {
		t.Errorf("got\n%s\nwant the calls\n%s", f, calls)
	}
}

func TestRepeatedReturnOfAnotherType(t *testing.T) {
	err := checkTemplates(t, "define i8 @f(i8 %x) {\n  ret i8 %x\n}\ndefine i16 @g(i8 %x) {\n  ret i8 %x\n}\n; the end of the file\n")
	if want := "in.ll:5:"; err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(firstLine(err), "i16") {
		t.Errorf("got %v, want an error at %s about i16", err, want)
	}
}

func TestHeadersThatOnlyLookAlike(t *testing.T) {
	const body = " {\n  ret void\n}\n"
	src := "!0 = !{}\n!1 = !{i32 1}\n"
	for i, header := range []string{"(i8 %x) !dbg !0", "(i8 %x) !dbg !1", "(i8 %x)", "(i8 %x) unnamed_addr #0 section \"s\" align 4 gc \"g\" personality ptr null"} {
		src += fmt.Sprintf("define internal fastcc void @a%[1]d%[2]s%[3]sdefine internal fastcc void @b%[1]d%[2]s%[3]s", i, header, body)
	}
	src += "attributes #0 = { cold }\n"
	shared, _ := ir.Parse("in.ll", []byte(src))
	parsed, _ := ir.Parse("in.ll", []byte(src))
	describe := func(g *ir.Global) (facts []any) {
		for field, value := range reflect.ValueOf(g).Elem().Fields() {
			if field.IsExported() && field.Name != "Value" {
				facts = append(facts, fmt.Sprint(value))
			}
		}
		return append(facts, g.Subprogram().String(), g.Value.Type)
	}
	err := shared.Transform(io.Discard, ir.TransformOptions{Jobs: 1}, func(_ int, f *ir.Function) error {
		wantText(t, fmt.Sprint(describe(f.Global)), fmt.Sprint(describe(parsed.Global(f.Name).Global())))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	err = checkTemplates(t, src+"define internal fastcc void @c(i8 %x) !dbg !7"+body)
	if err == nil || !strings.Contains(err.Error(), "undefined metadata !7") {
		t.Errorf("got %v", err)
	}
}
