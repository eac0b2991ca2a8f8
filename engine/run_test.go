package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/rules"
)

func load(t testing.TB, text string, config Config) *Engine {
	t.Helper()
	config.Rules = []Rules{{Name: "t.rules", Text: text}}
	e, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse("t.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestShippedArchiveIsCurrent(t *testing.T) {
	fresh, err := compiler.BuildArchive(builtin.Table())
	if err != nil {
		t.Fatal(err)
	}
	if string(fresh) != shipped {
		t.Error("shipped.bin is out of date: run go generate ./engine")
	}
}

// What is decoded must be what the compiler makes of the text, field for field.
func TestShippedArchiveHoldsTheCompiledRules(t *testing.T) {
	names, _ := fs.Glob(rules.FS, "*.rules")
	for _, name := range names {
		var encoded [2][]string
		for i, precompiled := range []*compiler.Archive{archive(), nil} {
			set, err := compiler.Load(name, "", compiler.Config{Table: builtin.Table(), Precompiled: precompiled})
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range set.Rules {
				if !r.Imported || name == "sroa-widen.rules" {
					encoded[i] = append(encoded[i], describe(reflect.ValueOf(r.Variants())))
				}
			}
		}
		if !slices.Equal(encoded[0], encoded[1]) {
			t.Errorf("%s differs", name)
		}
	}
}

// describe prints all of a compiled form, without the encoder's help.
func describe(v reflect.Value) string {
	switch x := v.Interface().(type) {
	case *rule.Lazy[*rule.Guarded]:
		return describe(reflect.ValueOf(x.Get()))
	case *rule.Lazy[*rule.Body]:
		return describe(reflect.ValueOf(x.Get()))
	case *rule.Lazy[*rule.Expr]:
		if x != nil {
			return describe(reflect.ValueOf(x.Get()))
		}
	case *dsl.Source:
		return fmt.Sprint(x != nil && x.Name != "")
	case *ir.Type, *ir.Intrinsic, *native.Entry:
		return fmt.Sprintf("%p", x)
	case native.Kind, ir.Int:
		return fmt.Sprint(x)
	}
	var parts []string
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		return describe(v.Elem())
	case v.Kind() == reflect.Struct:
		for info, field := range v.Fields() {
			if info.Name == "Def" && !field.IsNil() { // A loop's lines refer to each other.
				field = field.Elem().FieldByName("At")
			}
			parts = append(parts, describe(field))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
	default:
		return fmt.Sprint(v)
	}
	return fmt.Sprint(parts)
}

func functions(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "define i32 @f%d(i32 %%x, i32 %%y) {\n  %%a = mul i32 %%x, %d\n  %%b = xor i32 %%a, %%y\n  %%c = mul i32 %%b, 4\n  ret i32 %%c\n}\n", i, i)
	}
	return text.String()
}

const mulToShl = "rule mul_to_shl {\n%r = mul %x, C\nwhen is_pow2(C)\n=>\n%r = shl %x, $(log2(C))\n}\n"

func TestJobsChangeNothing(t *testing.T) {
	m := parse(t, functions(300))
	for want, limit := range map[int]*int{300 + 9: nil, 0: new(0), 7: new(7)} { // every 4, and each power of two up to 256
		var outputs, firings []string
		for _, jobs := range []int{1, 2, 16} {
			var out, fired strings.Builder
			result, err := load(t, mulToShl, Config{Jobs: jobs}).Run(t.Context(), &out, m, Options{Limit: limit, Trace: true})
			if err != nil {
				t.Fatal(err)
			}
			if len(result.Firings) != want || strings.Count(out.String(), "shl") != want {
				t.Errorf("%d firings, want %d", len(result.Firings), want)
			}
			for _, f := range result.Details {
				fmt.Fprintln(&fired, f.Function, f.Line, f.Before, f.After)
			}
			outputs, firings = append(outputs, out.String()), append(firings, fired.String())
		}
		if len(slices.Compact(outputs)) > 1 || len(slices.Compact(firings)) > 1 {
			t.Errorf("with %d firings, the result depends on the number of jobs", want)
		}
	}
}

func TestMisusedExtensions(t *testing.T) {
	guard := func(f func(v *ir.Value)) Extension {
		return Func1("mine(v)", "", func(_ Context, v *ir.Value) bool { f(v); return false })
	}
	action := func(f func(v *ir.Value)) Extension {
		return Action1("mine V", "", func(_ Context, v *ir.Value) { f(v) })
	}
	const (
		asks     = "rule r {\n%r = mul %x, 4\nwhen mine(%r)\n=>\n%r = %x\n}"
		acts     = "pass p once {\nrule r {\n%r = mul %x, 4\n=>\nmine %r\n}\n}"
		assigned = " assigned a field of the mul on line 4; only an action may change an instruction, through methods such as SetFlags"
	)
	for _, test := range []struct {
		rules     string
		extension Extension
		want      string
	}{
		{asks, guard(func(*ir.Value) { panic("oops") }), "t.ll: internal error in function @f0, rule t.r: oops"},
		{asks, guard(func(v *ir.Value) { v.SetFlags(ir.NSW) }), "t.ll: in function @f0, mine(v) changed the function; a guard function may only read it"},
		{asks, guard(func(v *ir.Value) { v.Flags = ir.NSW }), "t.ll: in function @f0, mine(v)" + assigned},
		{acts, action(func(v *ir.Value) { v.Flags = ir.NSW }), "t.ll: in function @f0, mine V" + assigned},
		{acts, action(func(v *ir.Value) { v.SetFlags(ir.NSW) }), "<nil>"},
	} {
		var out strings.Builder
		e := load(t, test.rules, Config{VerifyEach: true, Extensions: []Extension{test.extension}})
		if _, err := e.Rewrite(&out, "t.ll", []byte(functions(3))); fmt.Sprint(err) != test.want || err != nil && out.Len() > 0 {
			t.Errorf("got %v and %d bytes, want %s", err, out.Len(), test.want)
		}
	}
	_, err := New(Config{Extensions: []Extension{{}}})
	if want := "extension 1 is empty; make one with engine.Func1, engine.Action1 or their like"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	stop := Func1("stop(v)", "", func(Context, *ir.Value) bool { cancel(); time.Sleep(time.Millisecond); return false })
	var out strings.Builder
	e := load(t, "rule r {\n%r = mul %x, 4\nwhen stop(%r)\n=>\n%r = %x\n}", Config{Extensions: []Extension{stop}})
	if _, err := e.Run(ctx, &out, parse(t, functions(5000)), Options{}); !errors.Is(err, context.Canceled) || out.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, out.Len())
	}
}

func TestRulesFromAFileSystem(t *testing.T) {
	files := fstest.MapFS{
		"a/main.rules": {Data: []byte("import \"part.rules\"\nimport \"gep.rules\"\ntarget \"mine.toml\"\n")},
		"a/part.rules": {Data: []byte(mulToShl)},
		"a/mine.toml":  {Data: []byte("store_bits = [8]\n")},
		"bad.rules":    {Data: []byte("\n  disable nothing")},
	}
	e, err := New(Config{FS: files, Rules: []Rules{{Name: "a/main.rules"}}})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"a/main.rules", "a/part.rules", "a/mine.toml"}; !slices.Equal(e.Files(), want) {
		t.Errorf("read %v, want %v", e.Files(), want)
	}
	if result, err := e.Rewrite(io.Discard, "t.ll", []byte(functions(1))); err != nil || !slices.Equal(result.Firings, []Firing{{Rule: "part.mul_to_shl", Function: "f0", Line: 4}}) {
		t.Errorf("got %v, %v", result, err)
	}
	_, err = New(Config{FS: files, Rules: []Rules{{Name: "bad.rules"}}})
	want := Error{File: "bad.rules", Line: 2, Column: 11, Message: "there is no rule or pass nothing", SourceLine: "  disable nothing"}
	if fault, ok := errors.AsType[*Error](err); !ok || *fault != want {
		t.Errorf("got %v, want %v", err, &want)
	}
}

func TestShippedRulesDoNotSeeExtensions(t *testing.T) {
	mine := Func1("is_pow2(s)", "", func(_ Context, s string) bool { return s == "mine" })
	text := "import \"peephole.rules\"\nrule r {\n%r = xor %x, %y\nwhen is_pow2(\"mine\")\n=>\n%r = or %x, %y\n}"
	var out strings.Builder
	if _, err := load(t, text, Config{Extensions: []Extension{mine}}).Rewrite(&out, "t.ll", []byte(functions(4))); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "xor") || !strings.Contains(out.String(), "shl") {
		t.Errorf("both meanings of is_pow2 should have been used:\n%s", out.String())
	}
}

func TestAnExtensionSharesNoCodeWithTheFunctionThatItHides(t *testing.T) {
	never := Func1("is_pow2(C)", "", func(Context, ir.Int) bool { return false })
	text := "import \"peephole.rules\"\nextend peephole.simplify first {\nrule r {\n%r = mul %x, C\nwhen is_pow2(C)\n=>\n%r = %x\n}\n}"
	var out strings.Builder
	if _, err := load(t, text, Config{Extensions: []Extension{never}}).Rewrite(&out, "t.ll", []byte(functions(4))); err != nil || !strings.Contains(out.String(), "shl") {
		t.Errorf("the shipped rule should have fired: %v\n%s", err, out.String())
	}
}

// FuzzRules loads any text as rules and, if they load, runs them. They may be wrong, but must not crash.
func FuzzRules(f *testing.F) {
	f.Add(mulToShl)
	f.Add("def n = 2\nrepeat {\npass p once backward when n > 1 {\nrule a {\nfor OP in add, xor\n%a = OP|mul nsw T %x, C\n%r = icmp P %a, _\nsome %u in users(%a)\nlet k = C + n\n=>\n%s = lshr exact if $(k == 0) %x, $(k) when n != 0\n%r = icmp $(swapped(P)) %s, 0\n}\n}\n}\ndisable p")
	f.Add("rule g {\n%g = getelementptr T, %p, %i...\n%v = load U, %g, align A\nwhen all(%i, is_constant(#))\n=>\n%h = getelementptr T, %p, %i...\n%w = load volatile U, %h, align $(A)\n%v = call @llvm.bswap(%w)\n}")
	f.Add("rule s {\n%s = store %v, %p\n=>\nset_operand %s, 0, 7\nerase %s\n}\nrule e {\n%e = extractvalue %a, I\n=>\n%e = select true, undef, 1\n}")
	m := parse(f, `declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)
define i32 @f(i32 %x, ptr %p, <2 x i8> %v, float %d) {
entry:
  %s = alloca [4 x i32]
  %a = add nsw i32 %x, 1
  %m = mul i32 %a, 8
  %c = icmp ult i32 %m, %x
  %w = xor <2 x i8> %v, <i8 1, i8 1>
  %n = fadd float %d, 1.0
  br i1 %c, label %loop, label %done
loop:
  %i = phi i32 [ 0, %entry ], [ %e, %loop ]
  %g = getelementptr [4 x i32], ptr %s, i64 0, i64 1
  %l = load i32, ptr %g
  %o = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %l, i32 %i)
  %e = extractvalue {i32, i1} %o, 0
  store i32 %e, ptr %p
  %t = trunc i32 %e to i1
  br i1 %t, label %loop, label %done
done:
  %r = select i1 %c, i32 %a, i32 0
  ret i32 %r
}`)
	f.Fuzz(func(t *testing.T, text string) {
		e, err := New(Config{FS: fstest.MapFS{}, Rules: []Rules{{Name: "t.rules", Text: text}}, Jobs: 1, VerifyEach: true})
		if err != nil {
			return
		}
		sets, _ := e.RuleSets(nil)
		for _, explained := range append([]*Rule{nil}, sets[0].Rules[:min(len(sets[0].Rules), 1)]...) {
			_, err = e.Run(t.Context(), io.Discard, m, Options{Limit: new(50), Trace: true, Explain: explained})
			if err != nil && strings.Contains(err.Error(), "internal error") {
				t.Fatal(err)
			}
		}
	})
}

// BenchmarkManyRules shows what rules that fit no instruction cost.
func BenchmarkManyRules(b *testing.B) {
	m := parse(b, functions(2000))
	opcodes := strings.Fields("add sub and or shl lshr ashr udiv sdiv urem")
	for _, count := range []int{10, 1000} {
		text := mulToShl
		for i := range count - 1 {
			text += fmt.Sprintf("rule r%d {\n%%a = %s %%x, %d\n%%r = %s %%a, %%y\n=>\n%%r = %%x\n}\n", i, opcodes[i%10], i, []string{"mul", "xor"}[i/10%2])
		}
		program := load(b, text, Config{Jobs: 1})
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := program.Run(b.Context(), io.Discard, m, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The engine reuses the memory of lists from one attempt to the next, but not of those that an extension has seen.
func TestExtensionsMayKeepLists(t *testing.T) {
	var kept [][]int
	keep := Func1("keep_list(list)", "Keeps the list, and is false.", func(_ Context, list []int) bool {
		kept = append(kept, list)
		return false
	})
	e, err := New(Config{Jobs: 1, Extensions: []Extension{keep}, Rules: []Rules{{Name: "t.rules", Text: `
rule listed {
  %r = add %x, C
  when len(map(range(3), # + 7)) == 3 && (C == 2 || keep_list(map(range(2), unsigned(C) + #)))
  when false
  =>
  %r = %x
}`}}})
	if err != nil {
		t.Fatal(err)
	}
	const text = "define i8 @f(i8 %x) {\n%a = add i8 %x, 1\n%b = add i8 %a, 2\n%c = add i8 %b, 5\n%d = add i8 %c, 2\nret i8 %d\n}\n"
	if _, err := e.Rewrite(io.Discard, "t.ll", []byte(text)); err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(kept), "[[1 2] [5 6]]"; got != want {
		t.Errorf("the extension has %s, not %s", got, want)
	}
}

// Clauses that differ only in a slot, a literal, an overload or their place must not share their code.
func TestLikeClausesStayApart(t *testing.T) {
	e, err := New(Config{Rules: []Rules{{Name: "t.rules", Text: `
rule first {
  %r = sub %x, %y
  some %u in users(%r)
  when is_argument(%x) && width(%r) == 8
  =>
  %r = xor %x, %y
}
rule second {
  %r = sub %x, %y
  when one_use(%r)
  some %u in users(%r)
  when is_argument(%y) && width(%r) == 8
  =>
  %r = or %x, %y
}
rule third {
  %r = sub %x, %y
  when is_argument(%y) && width(%r) == 16
  =>
  %r = and %x, %y
}`}}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ typ, operands, want string }{
		{"i8", "%a, %v", "xor"}, {"i8", "%v, %a", "or"}, {"i16", "%v, %a", "and"}, {"i16", "%a, %v", "sub"}, {"i8", "%v, %v", "sub"},
	} {
		var out strings.Builder
		text := strings.ReplaceAll("define T @f(T %a) {\n%v = mul T %a, %a\n%r = sub T "+c.operands+"\nret T %r\n}\n", "T", c.typ)
		if _, err := e.Rewrite(&out, "t.ll", []byte(text)); err != nil || !strings.Contains(out.String(), "%r = "+c.want) {
			t.Errorf("wanted %s, but got %v\n%s", c.want, err, &out)
		}
	}
}
