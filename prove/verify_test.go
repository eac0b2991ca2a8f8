package prove

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

const declarations = `
@g = global i32 0
@table = constant [4 x i8] c"\01\02\04\08"
declare void @f(ptr)
declare i8 @pure(i8) memory(none) nounwind willreturn
declare void @llvm.assume(i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare half @llvm.fabs.f16(half)
`

// Each case is a signature, two bodies, and the start of the verdict or the end of the counterexample.
func TestVerify(t *testing.T) {
	verifier := NewVerifier(withSolver(t), DefaultUnroll)
	defer verifier.Close()
	const count = "br label %l; l:; %i = phi i8 [0, %e], [%j, %l]; %j = add i8 %i, 1; %c = icmp ult i8 %j, "
	for _, test := range [][4]string{
		{"i8 (i8 %x)", "%r = mul i8 %x, 2; ret i8 %r", "%r = shl i8 %x, 1; ret i8 %r", "proved"},
		{"i8 (i8 %x)", "%r = add i8 %x, 1; ret i8 %r", "%r = add nsw i8 %x, 1; ret i8 %r", "the target gives poison where the source gives -128"},
		{"i8 (i8 %x)", "%r = shl i8 %x, 1; ret i8 %r", "%r = add i8 %x, %x; ret i8 %r", "no reading of undef makes the source give that"},
		{"i8 (i8 noundef %x)", "%r = shl i8 %x, 1; ret i8 %r", "%r = add i8 %x, %x; ret i8 %r", "proved"},
		{"i8 ()", "%r = freeze i8 undef; ret i8 %r", "ret i8 undef", "can see different values, and in the source they cannot"},
		{"i8 (i1 %c)", "%r = select i1 %c, i8 1, i8 2; ret i8 %r", "br i1 %c, label %a, label %b; a:; ret i8 1; b:; ret i8 2", "(the condition is poison), and the source has none"},
		{"i1 (i8 %x)", "%c = icmp ult i8 %x, 4; call void @llvm.assume(i1 %c); %r = icmp ult i8 %x, 9; ret i1 %r", "ret i1 true", "proved"},

		{"half (half %x)", "%r = fmul half %x, 2.0; ret half %r", "%r = fmul half 2.0, %x; ret half %r", "proved"},
		{"half (half %x)", "%r = fadd half %x, 0.0; ret half %r", "ret half %x", "the target gives -0.0 where the source gives 0.0"},
		{"half (half %x)", "%r = fadd nsz half %x, 0.0; ret half %r", "ret half %x", "proved"},
		{"half (half %x)", "%r = fneg half %x; ret half %r", "%r = fsub half -0.0, %x; ret half %r", "counterexample"},
		{"half (half %x)", "%r = fsub half -0.0, %x; store half %r, ptr @g; ret half %r", "%r = fneg half %x; store half %r, ptr @g; ret half %r", "bounded: no difference if no argument is undef"},
		{`half (half %x) "denormal-fp-math"="preserve-sign"`, "%r = fmul half %x, 1.0; ret half %r", "ret half %x", "counterexample"},
		{"half (half noundef %x, half noundef %y)", "%a = fadd reassoc half %x, %y; %r = fsub reassoc half %a, %y; ret half %r", "ret half %x", "unknown: the results differ, which `reassoc` may allow"},

		{"i8 (i16 %x)", "%v = bitcast i16 %x to <2 x i8>; %r = extractelement <2 x i8> %v, i32 0; ret i8 %r", "%r = trunc i16 %x to i8; ret i8 %r", "proved"},
		{"i32 (i32 %x)", "%p = alloca i32; store i32 %x, ptr %p; %r = load i32, ptr %p; ret i32 %r", "ret i32 %x", "proved"},
		{"i8 (ptr %p, ptr %q)", "store i8 1, ptr %p; store i8 2, ptr %q; %r = load i8, ptr %p; ret i8 %r", "store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1", "the target gives 1 where the source gives 2"},
		{"i8 (ptr noalias %p, ptr %q)", "store i8 1, ptr %p; store i8 2, ptr %q; %r = load i8, ptr %p; ret i8 %r", "store i8 1, ptr %p; store i8 2, ptr %q; ret i8 1", "proved"},
		{"void ()", "store i32 1, ptr @g; ret void", "store i32 2, ptr @g; ret void", "at the end, the byte at @g is 0x02 in the target and 0x01 in the source"},
		{"void (ptr noundef %p)", "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false); ret void", "store i32 0, ptr %p, align 1; ret void", "proved"},
		{"void (ptr %p)", "store i32 0, ptr %p, align 1; ret void", "store i32 0, ptr %p, align 4; ret void", "(the address is not aligned), and the source has none"},
		{"void (ptr noundef %p, ptr noundef %q)", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false); ret void", "%v = load i16, ptr %q, align 1; store i16 %v, ptr %p, align 1; ret void", "bounded: no difference if the memory that it copies"},
		{"i8 (i8 noundef %i)", "%p = getelementptr inbounds i8, ptr @table, i8 %i; %r = load i8, ptr %p; ret i8 %r", "%r = shl i8 1, %i; ret i8 %r", "proved"},
		{"void ()", "%p = alloca i8; call void @llvm.lifetime.start.p0(ptr %p); ret void", "%p = alloca i8; call void @llvm.lifetime.start.p0(ptr %p); call void @llvm.lifetime.end.p0(ptr %p); store i8 0, ptr %p; ret void", "(the object is dead), and the source has none"},

		{"void (ptr %p)", "call void @f(ptr %p); ret void", "ret void", "counterexample"},
		{"i32 ()", "%a = load i32, ptr @g; call void @f(ptr null); %r = load i32, ptr @g; ret i32 %r", "%a = load i32, ptr @g; call void @f(ptr null); ret i32 %a", "counterexample"},
		{"i8 ()", "%p = alloca i8; store i8 1, ptr %p; call void @f(ptr null); %r = load i8, ptr %p; ret i8 %r", "call void @f(ptr null); ret i8 1", "proved"},
		{"i8 ()", "%p = alloca i8; store i8 1, ptr %p; call void @f(ptr %p); %r = load i8, ptr %p; ret i8 %r", "%p = alloca i8; store i8 1, ptr %p; call void @f(ptr %p); ret i8 1", "counterexample"},
		{"i8 (i8 noundef %x)", "%a = call i8 @pure(i8 %x); %b = call i8 @pure(i8 %x); %r = sub i8 %a, %b; ret i8 %r", "ret i8 0", "proved"},

		{"i8 ()", count + "10; br i1 %c, label %l, label %x; x:; ret i8 %j", "ret i8 10", "proved"},
		{"i8 (i8 noundef %n)", count + "%n; br i1 %c, label %l, label %x; x:; ret i8 %j", "%z = icmp eq i8 %n, 0; %r = select i1 %z, i8 1, i8 %n; ret i8 %r", "bounded: no difference within 4 trips of each loop"},
		{"i8 (i8 noundef %n)", count + "%n; br i1 %c, label %l, label %x; x:; ret i8 %j", "ret i8 %n", "the target gives 0 where the source gives 1"},
		{"void (<vscale x 2 x i8> %v)", "ret void", "unreachable", "not covered: scalable vectors"},
	} {
		result, parameters, _ := strings.Cut(test[0], " (")
		text := declarations
		for i, name := range []string{"src", "tgt"} {
			text += "define " + result + " @" + name + "(" + parameters + " {\ne:\n" + strings.ReplaceAll(test[i+1], "; ", "\n") + "\n}\n"
		}
		module, err := ir.Parse("pair.ll", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var functions []*ir.Function
		for _, name := range module.FunctionNames() {
			f, err := module.Function(name)
			if err != nil {
				t.Fatal(err)
			}
			functions = append(functions, f)
		}
		got, err := verifier.Verify(functions[0], functions[1])
		if shown := got.Text("f"); err != nil || !strings.HasPrefix(shown, "f: "+test[3]) && (got.Verdict != Counterexample || !strings.HasSuffix(shown, test[3]+"\n")) {
			t.Errorf("%q\ngot %s(error: %v)\nwant %s", test[:3], shown, err, test[3])
		}
	}
}
