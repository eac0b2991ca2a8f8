// Tests of LLVM 23's syntax, and of syntax that no known LLVM has.

package ir_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

// visitAll reprints src, and returns the names of the functions that were visited and the warnings.
func visitAll(t *testing.T, src string) (out, visited, warnings string) {
	t.Helper()
	m, err := ir.Parse("in.ll", []byte(src))
	var text strings.Builder
	if err == nil {
		err = m.Transform(&text, ir.TransformOptions{Jobs: 1, Reprint: true}, func(_ int, f *ir.Function) error {
			visited += "@" + f.Name
			return ir.Verify(f)
		})
	}
	if err != nil {
		t.Fatalf("%s\n%v", src, err)
	}
	return text.String(), visited, strings.Join(m.Warnings(), "\n")
}

const plainFunction = "define void @plain() {\n  ret void\n}\n"

func TestUnknownSyntaxLeavesItsFunctionAlone(t *testing.T) {
	usesG, usesT := inBody("load i8, ptr @g"), inBody("alloca %outer")
	for _, c := range []struct{ src, want string }{
		{inBody("%a = frob i32 %x, { 1 }"), `2:6: expected an instruction, found "frob"`},
		{inBody("call void %p()\nstor i32 %x, ptr %p"), `3:1: expected an instruction, found "stor"`},
		{inBody("load <2 x f8e4m3>, ptr %p"), `2:11: expected a type, found "f8e4m3"`},
		{inBody("add saturating i32 %x, 1"), `2:5: expected a type, found "saturating"`},
		{inBody("sitofp nsz i32 %x to float"), `2:8: expected a type, found "nsz"`},
		{inBody("icmp near i32 %x, 1"), `2:6: expected a predicate of icmp, found "near"`},
		{inBody("load i8, ptr %p, streaming"), `2:18: expected "align", found "streaming"`},
		{inBody("atomicrmw mul ptr %p, i32 2 seq_cst"), `2:11: unknown operation of atomicrmw "mul"`},
		{inBody("freeze double +huge"), `2:15: expected a value, found "+huge"`},
		{inBody("freeze double 0xQ12"), `2:15: unknown kind of constant "0xQ"`},
		{inBody("freeze i8 freeze (i8 1)"), `2:11: unknown constant expression "freeze"`},
		{inBody("call void %p(ptr movable %p)"), `2:18: unknown keyword "movable"`},
		{inBody("call void %p(ptr noalias(4) %p)"), `2:18: unknown argument of noalias`},
		{inBody(`call void asm twice "", ""()`), `2:15: expected the assembly text, found "twice"`},
		{inBody("#dbg_span(i32 %x)"), `2:1: unknown record #dbg_span`},
		{inBody("bitcast ptr %p to b64"), `2:1: this bitcast of a byte type is not supported`},
		{"define void @f() #0 { ret void }\nattributes #0 = { nounwind trapping }\n", `2:28: unknown keyword "trapping"`},
		{"define f8 @f() { unreachable }\n", `1:8: unknown keyword "f8"`},
		{"declare void @g() returns_thrice\n" + usesG, `1:19: unknown keyword "returns_thrice"`},
		{"@g = global i8 0, mapped\n" + usesG, `1:19: expected a property of the global, found "mapped"`},
		{"@g = channel i8\n" + usesG, `1:6: expected global, constant, alias or ifunc, found "channel"`},
		{"channel i8 @g\n" + usesG, `3:14: @g is defined in an unknown way`},
		{"%outer = type { [2 x %inner] }\n%inner = type { f8 }\n" + usesT, `2:17: expected a type, found "f8"`},
		{"%inner = type f8\n%outer = type { %inner }\n" + usesT, `1:15: expected a type, found "f8"`},
	} {
		out, visited, warning := visitAll(t, c.src+plainFunction)
		wantText(t, out, c.src+plainFunction)
		wantFacts(t, "@plain in.ll:"+c.want+"; @f is left as it is", visited, warning)
	}
}

func TestUnknownEntitiesPassThrough(t *testing.T) {
	const entity = "channel \"c\" = { i8 1 }\n"
	for _, src := range []string{
		entity + plainFunction,
		plainFunction + entity,
		"@g = global i8 0\n" + entity + plainFunction,
		"declare void @g()\n" + entity + plainFunction,
		"target mood = \"calm\"\n" + plainFunction,
		"@g = global i8 fresh(1)\n" + plainFunction,
		plainFunction + "!0 = !{}\n!1 = !{}\n!2 = shared !{}\n",
	} {
		out, visited, warning := visitAll(t, src)
		if wantText(t, out, src); visited != "@plain" || !strings.HasSuffix(warning, "; this is copied as it is") {
			t.Errorf("%q: visited %q, warned %q", src, visited, warning)
		}
	}
}

func TestOneWarningForManyFunctions(t *testing.T) {
	var src string
	for i := range 3 {
		src += fmt.Sprintf("define void @f%d() { frob }\n", i)
	}
	_, _, warning := visitAll(t, src)
	wantText(t, warning, `in.ll:1:21: expected an instruction, found "frob"; @f0 and 2 other functions are left as they are`)
}

func TestLLVM23IsPrintedAsRead(t *testing.T) {
	const src = `@table = constant { [2 x b8], b16, float } { [2 x b8] c"ab", b16 7, float -snan(0x1) }
declare b8 @next(b8 noundef, <2 x b8>)
define b8 @f(ptr %p, <2 x b8> %v) denormal_fpenv(ieee, float: preservesign|dynamic) {
  %byte = load b8, ptr %p
  %number = bitcast b8 %byte to i8
  %a = call b8 @next(b8 noundef -1, <2 x b8> <b8 1, b8 2>)
  store <2 x b8> %v, ptr %p
  %old = atomicrmw fmaximumnum ptr %p, double f0x3FF0000000000000 seq_cst
  %new = atomicrmw fminimumnum ptr %p, half 1.000000e+00 seq_cst
  call void %p(double +qnan, float noundef -inf, half f0x3C00, fp128 +nan(0x2A), ppc_fp128 1.000000e-01)
  ret b8 %a
}
`
	out, visited, warning := visitAll(t, src)
	wantText(t, out, src)
	wantFacts(t, "@f", visited, warning)
	f := loadFunction(t, src, "f")
	bytes := f.Entry().First().Type
	_, err := (&ir.Shape{Op: ir.OpBitCast, Type: bytes, Operands: []*ir.Type{ir.I8}}).Result()
	wantFacts(t, "false 0 2 bitcast cannot convert i8 to b8", bytes.IsInt(), bytes.Bits, instructionWith(f, "store").Align(), err)
}

func TestLLVM23Floats(t *testing.T) {
	for newer, classic := range map[string]string{
		"half f0x3c00":                     "0xH3C00",
		"half 0.1":                         "0xH2E66",
		"half 2049.0":                      "0xH6800", // a tie
		"half 2051.0":                      "0xH6802",
		"half 6.0e-8":                      "0xH0001",
		"half 6.103e-5":                    "0xH0400", // up to the least normal number
		"half +snan(0x1)":                  "0xH7C01",
		"bfloat -qnan":                     "0xRFFC0",
		"float f0x3DCCCCCD":                "0x3FB99999A0000000",
		"float 1.000000e-01":               "0x3FB99999A0000000",
		"float +nan(0x1)":                  "0x7FF8000020000000",
		"double -0x1.8p+3":                 "-12.0",
		"double 0x1.p-1074":                "0x1",
		"double -inf":                      "0xFFF0000000000000",
		"x86_fp80 f0x3FFFC000000000000000": "0xK3FFFC000000000000000",
		"x86_fp80 0.1":                     "0xK3FFBCCCCCCCCCCCCCCCD",
		"x86_fp80 -0.0":                    "0xK80000000000000000000",
		"x86_fp80 +inf":                    "0xK7FFF8000000000000000",
		"x86_fp80 +qnan":                   "0xK7FFFC000000000000000",
		"fp128 0.1":                        "0xL999999999999999A3FFB999999999999",
		"ppc_fp128 -inf":                   "0xMFFF00000000000000000000000000000",

		"fp128 f0x3FFF0000000000000000000000000001":     "0xL00000000000000013FFF000000000000",
		"ppc_fp128 f0x00000000000000003FF0000000000000": "0xM3FF00000000000000000000000000000",
	} {
		sum := loadFunction(t, inBody("fadd "+newer+", "+classic), "f").Entry().First()
		if bits, _ := sum.Operand(0).FloatBits(); !ir.Same(sum.Operand(0), sum.Operand(1)) {
			t.Errorf("%s has the bits %X, unlike %s", newer, bits.Big(), classic)
		}
	}
}

func TestNewFloatsFollowTheFile(t *testing.T) {
	third, _ := ir.ConstFloat(ir.Double, 1.0/3)
	for rest, want := range map[string]string{
		"":                             " 0x3FD5555555555555",
		"@g = global float -inf":       " f0x3FD5555555555555",
		`@g = global [4 x i8] c"-inf"`: " 0x3FD5555555555555",

		"!llvm.ident = !{!0}\n!0 = !{!\"clang version 23.1.0\"}": " f0x3FD5555555555555",
	} {
		out := mustTransform(t, inBody("freeze double 0.0")+rest, ir.TransformOptions{}, func(f *ir.Function) { f.Entry().First().SetOperand(0, third) })
		if !strings.Contains(out, want) {
			t.Errorf("want%s in:\n%s", want, out)
		}
	}
}
