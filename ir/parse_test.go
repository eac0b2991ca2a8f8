// Tests of what the reader refuses, and of the facts that it extracts.

package ir_test

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

// inBody puts text on line 2 of a function.
func inBody(text string) string {
	return "define void @f(i32 %x, ptr %p) {\n" + text + "\nret void\n}\n"
}

var malformed = []struct{ src, want string }{
	{"hello", `1:1: expected a function, global, type, attribute group or metadata, found "hello"`},
	{"BC\xc0\xde", "1:1: this is LLVM bitcode; convert it to text with llvm-dis"},
	{"\x00", `1:1: unexpected character "\x00"`},
	{"declare range(b8 0, 1) b8 @f()", "1:15: a range needs an integer type"},
	{"/* open", "1:1: this comment never ends"},
	{`@s = constant [1 x i8] c"a`, "1:25: this string never ends"},
	{"define void @f() {\n  ret void\n", `2:11: expected "}", found the end of the file`},
	{"declare void @f(i32", `1:20: expected ")", found the end of the file`},
	{"!0 = !{}\n!1 = !{!0", `2:10: expected "}", found the end of the file`},
	{"!0 = !{}\n!0 = !{}\n!1 = !{}", "2:1: !0 is defined twice"},
	{"@g = global i32 0\ndeclare void @g()", "2:14: @g is defined twice"},
	{"@g = global i32 0 0", `1:19: expected the end of the global, found "0"`},
	{"@g = global ptr @h", "1:17: undefined global @h"},
	{"@g = global [2 x i8] [i8 1]", "1:22: too few elements for type [2 x i8]"},
	{"@g = global float 0x3FB999999999999A", "1:19: this is not a valid constant of type float"},
	{"@g = global float f0x3C00", "1:19: this is not a valid constant of type float"},
	{"@g = global half 1.0e5", "1:18: this is not a valid constant of type half"},
	{"@g = global half +snan(0x0)", "1:18: this is not a valid constant of type half"},
	{"@g = global half +nan(0x200)", "1:18: this is not a valid constant of type half"},
	{"\xff\xfe;\x00", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{"\xfe\xff\x00;", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{";\x00 \x00", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{"\xff\xfe\x00\x00;\x00\x00\x00", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{"\x00\x00\xfe\xff\x00\x00\x00;", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{"\x00\x00\x00;", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
	{"\x00;\x00 ", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},

	// An unknown word does not excuse a file that is cut short, badly bracketed or not IR.
	{"int main() { return 0; }\n", `1:1: expected a function, global, type, attribute group or metadata, found "int"`},
	{"@g = glob", `1:6: expected global, constant, alias or ifunc, found "glob"`},
	{"@g glob i8 0\n", `1:4: expected "=", found "glob"`},
	{"@g = global i8 0\n!0 = !{}\nattrib", `3:1: expected a function, global, type, attribute group or metadata, found "attrib"`},
	{"define { i8 } @f() nounw", `1:25: expected "{", found the end of the file`},
	{"define void @f() {\n  frob\n", `2:7: expected "}", found the end of the file`},
	{inBody("frob (i32 %x]"), `2:13: expected ")", found "]"`},
	{inBody("%a = add i32 %x,"), `3:1: expected a value, found "ret"`},
	{"@g = global i8388609 0", "1:13: an integer's width must be from 1 to 8388608 bits"},
	{"%a = type { %b }", "1:13: undefined type %b"},
	{"%a = type { [2 x %a] }", "1:1: %a contains itself or is nested more than 1000 levels deep"},
	{"define void @f() {\n}", "2:1: the block before this does not end with a terminator"},
	{"define i32 @f() {\nret void\n}", "2:5: the function returns i32, not void"},
	{"define void @f() {\na:\nbr label %a\n}", "3:1: the entry block cannot be a successor"},
	{inBody("%a = add i32 %x, %y"), "2:18: %y is not defined"},
	{inBody("%a = add i64 %x, 1"), "2:14: %x has type i32, not i64"},
	{inBody("%a = add i32 %b, 1\n%b = add i8 1, 1"), "3:1: %b has type i8, but was used as i32"},
	{inBody("%x = add i32 1, 1"), "2:1: %x is defined twice"},
	{inBody("%5 = add i32 1, 1\n%4 = add i32 1, 1"), "3:1: %4 is out of order: the next number is 6"},
	{inBody("%a = add ptr %p, %p"), "2:6: add needs integer operands, not ptr"},
	{inBody("%a = zext i32 %x to i8"), "2:6: zext cannot convert i32 to i8"},
	{inBody("%a = store i32 %x, ptr %p"), "2:1: this store has no result to name"},
	{inBody("store i32 %x, ptr %p, align 3"), "2:29: an alignment must be a power of two"},
	{inBody("store i32 %x, ptr %p, !tbaa !7"), "2:29: undefined metadata !7"},
	{inBody("call void (i8) %p(i32 %x)"), "2:1: argument 1 has type i32, not i8"},
	{inBody("br i32 %x, label %a, label %a\na:"), "2:1: br needs a condition of type i1"},
	{inBody("br label %x"), "2:10: %x is a value, not a label"},
	{inBody("br label %a\na:\n%i = phi i32 [ 0, %a ]"), "4:1: a phi needs one entry for each edge into its block"},
	{"%o = type opaque\n" + inBody("%a = alloca [2 x %o]"), "3:6: alloca needs a type that has a size, not [2 x %o]"},
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(fmt.Sprint(err), "\n")
	return line
}

func TestMalformedInput(t *testing.T) {
	for _, c := range malformed {
		if _, err := tryTransform(c.src, ir.TransformOptions{}, nil); firstLine(err) != "in.ll:"+c.want {
			t.Errorf("%q:\n got %s\nwant in.ll:%s", c.src, firstLine(err), c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	const deep = 100_000
	var chain strings.Builder
	for i := range deep {
		fmt.Fprintf(&chain, "%%t%d = type { %%t%d }\n", i, i+1)
	}
	for _, c := range []struct{ src, want string }{
		{inBody("alloca " + strings.Repeat("[1 x ", deep) + "i8" + strings.Repeat("]", deep)), "nested more than 1000"},
		{inBody("freeze i8 " + strings.Repeat("add (i8 1, i8 ", deep) + "1" + strings.Repeat(")", deep)), "nested more than 1000"},
		{inBody("freeze i8 1, !a " + strings.Repeat("!{", deep) + strings.Repeat("}", deep)), "nested more than 1000"},
		{chain.String() + fmt.Sprintf("%%t%d = type {}", deep), "nested more than 1000"},
		{inBody("freeze i999999 " + strings.Repeat("9", deep+1)), "at most 100000 digits"},
	} {
		if _, err := tryTransform(c.src, ir.TransformOptions{}, nil); !strings.Contains(firstLine(err), c.want) {
			t.Errorf("%.60q: got %s, want %s", c.src, firstLine(err), c.want)
		}
	}
}

func TestTheWidestIntegerIsReadBack(t *testing.T) {
	wide := ir.IntType(400_000)
	for _, n := range []ir.Int{ir.NewInt(wide.Bits, 5).Shl(390_000), ir.NewInt(wide.Bits, -5).Shl(390_000), ir.NewInt(wide.Bits, -5)} {
		text := inBody("%a = freeze " + ir.ConstInt(wide, n).String())
		if back, _ := loadFunction(t, text, "f").Entry().First().Operand(0).Int(); !back.Eq(n) {
			t.Errorf("%.80s... is read as another number", text)
		}
	}
}

func TestEveryTruncationOfAFunctionIsRefused(t *testing.T) {
	src := readTestdata(t, "syntax.ll")
	start := strings.Index(src, "define void @landing")
	complaint := regexp.MustCompile(`^in.ll:\d+:\d+: (expected |this string never ends)`)
	src = "@0 = global i8 0 declare i32 @printf(ptr, ...)\n" + src[start:start+strings.Index(src[start:], "\n}")]
	for end := strings.Index(src, "define") + 1; end <= len(src); end++ {
		if _, err := tryTransform(src[:end], ir.TransformOptions{}, nil); !complaint.MatchString(firstLine(err)) {
			t.Fatalf("got %s from:\n%s", firstLine(err), src[:end])
		}
	}
}

// wantFacts compares the printed forms of facts with a list of words.
func wantFacts(t *testing.T, want string, facts ...any) {
	t.Helper()
	wantText(t, strings.TrimSpace(fmt.Sprintln(facts...)), want)
}

func TestGlobalFacts(t *testing.T) {
	m := loadFunction(t, readTestdata(t, "syntax.ll"), "resolver").Module
	text, table, far := m.Global("0").Global(), m.Global("table").Global(), m.Global("far").Global()
	wantFacts(t, "true true i8 34", text.Constant, text.HasDefinitiveInitializer(), text.Initializer().Element(2))
	wantFacts(t, "16 .data;{ i32 1", table.Align, table.Section, table.Initializer().Element(0).Element(0))
	wantFacts(t, "ptr addrspace(1) true false", far.Value.Type, far.ThreadLocal, far.Defined)
	wantFacts(t, "true false", m.Global("weak").Global().ExternWeak(), m.Global("small").Global().HasDefinitiveInitializer())
	aliasee := m.Global(`"caf\C3\A9"`).Global().Aliasee()
	wantFacts(t, "getelementptr inbounds ptr @table", aliasee.ExprOp(), aliasee.Flags, aliasee.Operand(0))
}

func TestAttributeFacts(t *testing.T) {
	f := loadFunction(t, readTestdata(t, "syntax.ll"), "calls")
	call := instructionWith(f, "@printf")
	lower, upper, _ := call.Attrs().Range()
	features, _ := call.CallAttrs().Lookup("target-features")
	wantFacts(t, "-1 5 +a,-b 4 {3 1 1}", lower, upper, features, call.ArgAttrs(0).Dereferenceable(), call.CallAttrs().Memory())
	wantFacts(t, "true false true false", call.HasAttr(ir.AttrNoUnwind), call.HasAttr(ir.AttrCold),
		call.ArgHasAttr(0, ir.AttrNoCapture), call.ArgHasAttr(1, ir.AttrNoCapture))
	wantFacts(t, "%pair", instructionWith(f, "@take").ArgAttrs(0).Pointee())

	call.DropAttrs(ir.PoisonAttrs | ir.AttrNoUndef)
	call.SetArgAlign(0, 8)
	wantText(t, call.String(), "%a = tail call i32 (ptr, ...) @printf(ptr dereferenceable(4) align 8 @0, i32 1) #0")

	for attrs, want := range map[string]string{
		"":                    "{3 3 3}",
		"readnone":            "{0 0 0}",
		"argmemonly readonly": "{1 0 0}",
		"memory(argmem: read, inaccessiblemem: write)": "{1 2 0}",
		"memory(errnomem: write)":                      "{0 0 2}",
	} {
		wantFacts(t, want, loadFunction(t, "define void @f() "+attrs+" { unreachable }", "f").Attrs().Memory())
	}
}

func TestInstructionFacts(t *testing.T) {
	src := readTestdata(t, "syntax.ll")
	f := loadFunction(t, src, "arithmetic")
	splat, isSplat := instructionWith(f, "lshr").Operand(1).Int()
	_, withPoison := instructionWith(f, "shl").Operand(1).Int()
	wantFacts(t, "3 true false", splat, isSplat, withPoison)
	wantFacts(t, "[3 -1 0] [1 1 0]", instructionWith(f, "shufflevector").Mask(), instructionWith(f, "extractvalue").Indices())
	first := f.Entry().First()
	wantText(t, strings.Split(src, "\n")[first.Line()-1], "  "+first.String())

	f = loadFunction(t, src, "memory")
	wantFacts(t, "8 1 4", instructionWith(f, "alloca %pair").Align(), instructionWith(f, "store [3").Align(), instructionWith(f, "usub_sat").Align())
}

func TestMetadataFacts(t *testing.T) {
	f := loadFunction(t, readTestdata(t, "syntax.ll"), "debug")
	slot := f.Entry().First()
	assign := instructionWith(f, "#dbg_assign").Debug()
	size, _ := assign.Variable.Field("type").Field("size").Int64()
	flags, _ := f.Global.Subprogram().Field("flags").Text()
	wantFacts(t, "0 true 32 DIFlagPrototyped | DIFlagArtificial", slot.NumUses(), assign.AssignID == slot.Metadata("DIAssignID"), size, flags)

	e, _ := instructionWith(f, "fragment").Debug().Expression.Expression()
	offset, bits, _ := e.Fragment()
	wantFacts(t, "8 16 !DIExpression(DW_OP_LLVM_fragment, 0, 8)", offset, bits, e.WithFragment(0, 8).Metadata())

	tuple := f.Module.NamedMetadata("named thing").Operand(0)
	wantFacts(t, `!"text = @" i64 -3 true ptr @table`, tuple.Operand(0), tuple.Operand(1), tuple.Operand(2).IsNone(), tuple.Operand(3).Constant())
}

func TestFloatConstants(t *testing.T) {
	for _, c := range []struct {
		t    *ir.Type
		x    float64
		want string
	}{
		{ir.Half, 65504, "0xH7BFF"}, {ir.Half, 0x1p-24, "0xH0001"}, {ir.Half, 0x1p-25, ""}, {ir.Half, 65536, ""},
		{ir.BFloat, -2, "0xRC000"}, {ir.Float, 0.1, ""}, {ir.Float, math.Inf(-1), "0xFFF0000000000000"},
		{ir.Double, 0.1, "1.000000e-01"}, {ir.X86FP80, 1.5, "0xK3FFFC000000000000000"},
		{ir.FP128, 0x1p-1074, "0xL00000000000000003BCD000000000000"}, {ir.PPCFP128, 1, "0xM3FF00000000000000000000000000000"},
	} {
		got := ""
		if v, exact := ir.ConstFloat(c.t, c.x); exact {
			got = v.Ref()
			if back, ok := v.Float(); ok && back != c.x {
				t.Errorf("%s holds %g, not %g", v, back, c.x)
			}
		}
		wantText(t, got, c.want)
	}
}

func TestPredicates(t *testing.T) {
	for _, c := range []struct {
		op   ir.Op
		want string // a predicate, swapped and inverted
	}{
		{ir.OpICmp, "eq eq ne"}, {ir.OpICmp, "ult ugt uge"}, {ir.OpICmp, "sge sle slt"},
		{ir.OpFCmp, "olt ogt uge"}, {ir.OpFCmp, "ord ord uno"}, {ir.OpFCmp, "uge ule olt"},
	} {
		p, _ := ir.LookupPred(c.op, strings.Fields(c.want)[0])
		wantFacts(t, c.want, p, p.Swapped(), p.Inverse())
	}
}
