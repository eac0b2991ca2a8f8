// Helpers for the tests of reading and writing, and the tests of whole files.

package ir_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

func readTestdata(t testing.TB, name string) string {
	t.Helper()
	src, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(src)
}

func tryTransform(src string, opts ir.TransformOptions, edit func(*ir.Function)) (string, error) {
	m, err := ir.Parse("in.ll", []byte(src))
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = m.Transform(&out, opts, func(_ int, f *ir.Function) error {
		if edit == nil {
			return nil
		}
		edit(f)
		return ir.Verify(f)
	})
	return out.String(), err
}

func mustTransform(t *testing.T, src string, opts ir.TransformOptions, edit func(*ir.Function)) string {
	t.Helper()
	out, err := tryTransform(src, opts, edit)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func loadFunction(t testing.TB, src, name string) *ir.Function {
	t.Helper()
	m, err := ir.Parse("in.ll", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// instructionWith returns the first instruction whose text contains part.
func instructionWith(f *ir.Function, part string) *ir.Value {
	for v := range f.Instructions() {
		if strings.Contains(v.String(), part) {
			return v
		}
	}
	panic("no instruction has " + part)
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// churn changes most of a function's text and numbering, and nothing of its meaning.
func churn(f *ir.Function) {
	for v := range f.Instructions() {
		if v.Op.IsBinary() {
			frozen := f.NewInstruction(ir.OpFreeze, v.Type, v.Operand(0))
			frozen.InsertBefore(v)
			v.SetOperand(0, frozen)
		}
		if v.ID%3 == 0 && !v.Op.IsTerminator() && !v.Op.IsPad() {
			clone := v.Clone()
			clone.InsertBefore(v)
			if v.ID%2 == 0 {
				clone.TakeName(v)
			}
			v.ReplaceAllUsesWith(clone)
			v.Erase()
		}
	}
}

var reprinting = ir.TransformOptions{Reprint: true}

func TestReprintGivesBackRegularText(t *testing.T) {
	src := readTestdata(t, "syntax.ll")
	for _, src := range []string{src, strings.ReplaceAll(src, "\n", "\r\n"), strings.TrimSpace(src)} {
		wantText(t, mustTransform(t, src, reprinting, nil), src)
	}
	wantText(t, mustTransform(t, "\ufeff"+src, reprinting, nil), src)
}

func TestUntouchedTextIsCopied(t *testing.T) {
	for _, src := range []string{readTestdata(t, "irregular.ll"), "", "; only a comment"} {
		wantText(t, mustTransform(t, src, ir.TransformOptions{}, nil), src)
	}
}

func TestLLVMAgreesWithReprint(t *testing.T) {
	opt := testenv.LLVM(t, "opt")
	preds := regexp.MustCompile(`; preds = .*`)
	canonical := func(src string) string {
		return string(preds.ReplaceAll(testenv.Output(t, []byte(src), opt, "-S", "-passes=verify"), nil))
	}
	for _, name := range []string{"syntax.ll", "irregular.ll"} {
		src := readTestdata(t, name)
		wantText(t, canonical(mustTransform(t, src, reprinting, nil)), canonical(src))
		canonical(mustTransform(t, src, ir.TransformOptions{}, churn))
	}
}

const interpreter = `
int printf(const char *, ...);
struct machine { long acc; int steps; };
static long run(struct machine *m, const char *code) {
  static void *ops[] = {&&add, &&twice, &&halt};
  goto *ops[*code++];
add:   m->acc += m->steps++ + 3; goto *ops[*code++];
twice: m->acc *= 2; goto *ops[*code++];
halt:  return m->acc;
}
int main(void) {
  struct machine m = {1, 0}, copy = m;
  printf("%ld\n", run(&copy, "\0\1\0\1\2"));
}`

func TestEachClangReadsItsOwnOutputBack(t *testing.T) {
	for _, c := range []struct {
		version int
		flags   []string
	}{{15, nil}, {15, []string{"-Xclang", "-no-opaque-pointers"}}, {16, nil}, {19, nil}, {22, nil}} {
		t.Run(fmt.Sprint(c.version, c.flags), func(t *testing.T) {
			clang := testenv.LLVMOf(t, c.version, "clang")
			src := testenv.Output(t, []byte(interpreter), clang, append(c.flags, "-g", "-S", "-emit-llvm", "-o-", "-xc", "-")...)
			out := mustTransform(t, string(src), ir.TransformOptions{}, func(f *ir.Function) {
				if got := f.Module.LLVMVersion(); got != c.version {
					t.Errorf("LLVMVersion() = %d", got)
				}
				churn(f)
			})
			program := t.TempDir() + "/program"
			testenv.Output(t, []byte(out), clang, "-o", program, "-xir", "-")
			wantText(t, string(testenv.Output(t, nil, program)), "24\n")
		})
	}
}

func manyFunctions(n int) string {
	var src strings.Builder
	for i := range n {
		fmt.Fprintf(&src, "define i32 @f%d(i32 %%x) {\n%s  ret i32 %%x\n}\n", i, strings.Repeat("  add i32 %x, 1\n", i*i%50))
	}
	return src.String()
}

func TestOutputDoesNotDependOnJobs(t *testing.T) {
	edit := func(f *ir.Function) {
		ret := f.Entry().Terminator()
		call := f.NewCall(f.Declare("helper"+f.Name[len(f.Name)-1:], ir.FuncType(ir.Void, nil, false)))
		call.InsertBefore(ret)
		call.SetMetadata("note", f.NewTuple(f.NewTuple(ir.StringMetadata(f.Name))))
	}
	src := manyFunctions(200)
	wantText(t, mustTransform(t, src, ir.TransformOptions{Jobs: 8}, edit), mustTransform(t, src, ir.TransformOptions{Jobs: 1}, edit))
}

func TestFirstErrorWinsAndNothingIsWritten(t *testing.T) {
	m, err := ir.Parse("in.ll", []byte(manyFunctions(200)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	err = m.Transform(&out, ir.TransformOptions{Jobs: 8}, func(_ int, f *ir.Function) error {
		if strings.HasSuffix(f.Name, "7") {
			return fmt.Errorf("%s at line %d", f.Name, f.Line())
		}
		return nil
	})
	if err == nil || err.Error() != "f7 at line 113" || out.Len() != 0 {
		t.Errorf("got error %v and %d bytes", err, out.Len())
	}
}

// FuzzParse checks that no input panics, and that what is read can be written, changed and read again.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"syntax.ll", "irregular.ll"} {
		src := readTestdata(f, name)
		f.Add(src)
		for part := range strings.SplitSeq(src, "\n\n") {
			f.Add(part)
		}
	}
	for _, c := range malformed {
		f.Add(c.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		serial := ir.TransformOptions{Jobs: 1, Reprint: true}
		once, err := tryTransform(src, serial, nil)
		if err != nil {
			if strings.Contains(firstLine(err), ": internal error") {
				t.Fatal(err)
			}
			return
		}
		m, _ := ir.Parse("in.ll", []byte(src))
		if m.Transform(new(strings.Builder), serial, func(int, *ir.Function) error { return nil }) != nil || m.Warnings() != nil { // Text that is copied unread may be anything.
			return
		}
		mustTransform(t, once, serial, nil)
		_ = checkTemplates(t, withFunctionsRepeated(src)) // A copy may have a name that is taken.
		serial.Reprint = false
		if changed, err := tryTransform(src, serial, churn); err == nil {
			mustTransform(t, changed, serial, nil)
		}
	})
}

func BenchmarkReprint(b *testing.B) {
	src := []byte(manyFunctions(2000))
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		m, err := ir.Parse("in.ll", src)
		if err == nil {
			err = m.Transform(io.Discard, reprinting, func(int, *ir.Function) error { return nil })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
