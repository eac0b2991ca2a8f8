package driver

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/rules"
)

func load(t testing.TB, text string, table *native.Table) *Program {
	t.Helper()
	set, err := rule.LoadText("t.rules", text, rule.Config{Table: table})
	if err != nil {
		t.Fatal(err)
	}
	return NewProgram(set)
}

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse("t.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// The shipped rules are checked only when they are first needed, and found by a skim of their text.
func TestShippedRulesAreSoundAndTheirOutlinesMissNothing(t *testing.T) {
	names, _ := fs.Glob(rules.FS, "*.rules")
	seen := map[string]bool{}
	for _, name := range names {
		set, err := rule.Load(name, rule.Config{Table: builtin.Table()})
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range set.Rules {
			if seen[r.Name] && !strings.Contains(name, "-") {
				continue
			}
			if seen[r.Name] = true; r.Check() != nil {
				t.Fatal(r.Check())
			}
			roots, sieve := rootsOf(r), sieveOf(r)
			variants, _ := r.Variants()
			for _, v := range variants {
				root := v.Root()
				if !roots.has(root.Op) && !root.Any || !sieve.covers(root, &sieve.named) {
					t.Errorf("the outline of %s rules out its own variant %q", r.Name, v.Label)
				}
			}
		}
	}
	if len(seen) == 0 {
		t.Fatal("there are no shipped rules")
	}
}

// covers reports whether the sieve passes all that an instruction of a pattern matches.
func (s *sieve) covers(in *rule.Instruction, named *opSet) bool {
	shape := plainestShape(in, named)
	if !s.opcodes.has(in.Op) && !in.Any || shape == nil || !s.admits(shape) {
		return false
	}
	for _, number := range s.numbers {
		if !slices.ContainsFunc(in.Operands, func(o *rule.Operand) bool { return o.Form == rule.Integer && literalInt(o) == int(number) }) {
			return false
		}
	}
	return !slices.ContainsFunc(s.inner, func(inner sieve) bool {
		return !slices.ContainsFunc(in.Operands, func(o *rule.Operand) bool { return o.Def != nil && inner.covers(o.Def, &everyOp) })
	})
}

// plainestShape returns a shape that a pattern matches, with no more to it than the pattern asks for,
// or nil if the named opcodes allow none.
func plainestShape(root *rule.Instruction, named *opSet) *shape {
	s := &shape{op: root.Op, callee: root.Intrinsic, more: len(root.Operands) > shapeOperands}
	if root.Predicate != nil {
		s.pred = root.Predicate.Predicate
	}
	for i, o := range root.Operands[:min(len(root.Operands), shapeOperands)] {
		choices := []ir.Op{ir.OpArgument, otherInstruction, plainCall, ir.OpGlobal}
		for op := range ir.NumOps {
			if named.has(op) || !op.IsInstruction() {
				choices = append(choices, op)
			}
		}
		first := slices.IndexFunc(choices, func(op ir.Op) bool { return canBe(o, op) })
		if first < 0 {
			return nil
		}
		s.operands[i] = choices[first]
	}
	return s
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
	program, m := load(t, mulToShl, builtin.Table()), parse(t, functions(300))
	for _, limit := range []int{NoLimit, 0, 7} {
		var outputs, firings []string
		for _, jobs := range []int{1, 2, 16} {
			var out strings.Builder
			report, err := program.Run(m, &out, Options{Jobs: jobs, Limit: limit, Trace: true})
			if err != nil {
				t.Fatal(err)
			}
			want := limit
			if limit == NoLimit {
				want = 300 + 9 // every 4, and each power of two up to 256
			}
			if len(report.Firings) != want || strings.Count(out.String(), "shl") != want {
				t.Errorf("limit %d: %d firings, want %d", limit, len(report.Firings), want)
			}
			outputs, firings = append(outputs, out.String()), append(firings, fmt.Sprint(report.Firings))
		}
		if len(slices.Compact(outputs)) > 1 || len(slices.Compact(firings)) > 1 {
			t.Errorf("limit %d: the result depends on the number of jobs", limit)
		}
	}
}

func TestAPanicNamesTheFunctionAndTheRule(t *testing.T) {
	table, err := builtin.Table().With([]*native.Entry{native.Field("broken(v)", "", func(*ir.Value) bool { panic("oops") })})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, err = load(t, "rule r {\n%r = xor %x, %y\nwhen broken(%r)\n=>\n%r = %x\n}", table).Run(parse(t, functions(3)), &out, Options{Limit: NoLimit})
	if want := "t.ll: internal error in function @f0, rule t.r: oops"; err == nil || err.Error() != want || out.Len() > 0 {
		t.Errorf("got %v and %d bytes, want %s", err, out.Len(), want)
	}
}

func TestShippedRulesDoNotSeeExtensions(t *testing.T) {
	table, err := builtin.Table().With([]*native.Entry{native.Field("is_pow2(s)", "", func(s string) bool { return s == "mine" })})
	if err != nil {
		t.Fatal(err)
	}
	text := "import \"peephole.rules\"\nrule r {\n%r = xor %x, %y\nwhen is_pow2(\"mine\")\n=>\n%r = or %x, %y\n}"
	var out strings.Builder
	if _, err := load(t, text, table).Run(parse(t, functions(4)), &out, Options{Limit: NoLimit}); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "xor") || !strings.Contains(out.String(), "shl") {
		t.Errorf("both meanings of is_pow2 should have been used:\n%s", out.String())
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
		if strings.Contains(text, `"/`) || strings.Contains(text, "..") && strings.Contains(text, "/") {
			return // it could name any file of this machine
		}
		set, err := rule.LoadText("t.rules", text, rule.Config{Table: builtin.Table()})
		if err != nil {
			return
		}
		for _, explained := range append(set.Rules[:min(len(set.Rules), 1):min(len(set.Rules), 1)], nil) {
			_, err = NewProgram(set).Run(m, io.Discard, Options{Jobs: 1, Limit: 50, VerifyEach: true, Trace: true, Explain: explained})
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
		program := load(b, text, builtin.Table())
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := program.Run(m, io.Discard, Options{Jobs: 1, Limit: NoLimit}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
