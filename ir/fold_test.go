package ir

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

// firstInstruction returns the first instruction of the function @f in source.
func firstInstruction(t *testing.T, source string) *Value {
	t.Helper()
	return functionIn(t, source).Entry().First()
}

func functionIn(t *testing.T, source string) *Function {
	t.Helper()
	m, err := Parse("in.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func randomConstant(random *rand.Rand, t *Type) *Value {
	switch {
	case t.IsInt():
		return ConstInt(t, randomInt(random, t.Bits))
	case !t.IsFloat():
		return fromMembers(t, func(i int) *Value { return randomConstant(random, t.Member(int64(i))) })
	case random.IntN(2) == 0:
		c, _ := ConstFloat(t, pick(random, 0, math.Copysign(0, -1), 1, -2.5, 0.5, 3, 127.5, -128, 256, math.Inf(1), math.Inf(-1)))
		return c
	}
	c := ConstFloatBits(t, randomInt(random, t.Bits))
	if x, _ := c.Float(); math.IsNaN(x) {
		return Zero(t)
	}
	return c
}

// randomOperation returns a result type and an instruction on constants, without poison flags.
func randomOperation(random *rand.Rand, table *Type) (*Type, string) {
	word := func(words string) string { return pick(random, strings.Fields(words)...) }
	shape := pick(random, I1, I1, VectorType(3, I1, false))
	i := shape.WithScalar(IntType(pick(random, 1, 7, 8, 16, 32, 64, 80)))
	f, wide := shape.WithScalar(pick(random, Half, BFloat, Float, Double)), shape.WithScalar(IntType(96))
	c := func(t *Type) *Value { return randomConstant(random, t) }
	call := func(t *Type, names string, args ...*Value) (*Type, string) {
		return t, fmt.Sprintf("call %s @llvm.%s(%s)", t, word(names), strings.Trim(strings.ReplaceAll(fmt.Sprintf("%q", args), `" "`, ", "), `["]`))
	}
	cast := func(names string, from, to *Type) (*Type, string) {
		return to, fmt.Sprintf("%s %s to %s", word(names), c(from), to)
	}
	binary := func(t *Type, name string, operands *Type) (*Type, string) {
		return t, fmt.Sprintf("%s %s, %s", name, c(operands), c(operands).Ref())
	}
	bytes := func() *Type {
		return pick(random, I64, Double, VectorType(8, I8, false), VectorType(2, Float, false), VectorType(16, IntType(4), false))
	}
	choices := []func() (*Type, string){
		func() (*Type, string) { return binary(i, word("add sub mul and or xor shl lshr ashr"), i) },
		func() (*Type, string) {
			t := pick(random, I8, I64, I128)
			return binary(t, word("udiv sdiv urem srem"), t)
		},
		func() (*Type, string) { return binary(f, word("fadd fsub fmul fdiv frem"), f) },
		func() (*Type, string) { return binary(shape, "icmp "+(PredEQ+Pred(random.IntN(10))).String(), i) },
		func() (*Type, string) { return binary(shape, "fcmp "+(PredFFalse+Pred(random.IntN(16))).String(), f) },
		func() (*Type, string) { return cast("zext sext", i, wide) },
		func() (*Type, string) { return cast("trunc", wide, i) },
		func() (*Type, string) { return cast("sitofp uitofp", i, f) },
		func() (*Type, string) { return cast("fptosi fptoui", f, i) },
		func() (*Type, string) { return cast("fptrunc", Double, pick(random, Half, BFloat, Float)) },
		func() (*Type, string) { return cast("bitcast", bytes(), bytes()) },
		func() (*Type, string) { return call(i, "fptosi.sat fptoui.sat", c(f)) },
		func() (*Type, string) {
			return call(i, "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", c(i), c(i))
		},
		func() (*Type, string) { return call(i, "abs ctlz cttz", c(i), c(I1)) },
		func() (*Type, string) { return call(wide, "ctpop bswap bitreverse", c(wide)) },
		func() (*Type, string) { return call(i, "fshl fshr", c(i), c(i), c(i)) },
		func() (*Type, string) { return call(wide, "scmp ucmp", c(i), c(i)) },
		func() (*Type, string) { return call(f, "fabs floor ceil trunc round roundeven", c(f)) },
		func() (*Type, string) { return call(f, "copysign minimum maximum", c(f), c(f)) },
		func() (*Type, string) { return call(Double, "fma", c(Double), c(Double), c(Double)) },
		func() (*Type, string) {
			return call(I8, "vector.reduce."+word("add mul and or xor smin smax umin umax"), c(VectorType(3, I8, false)))
		},
		func() (*Type, string) {
			return call(StructType([]*Type{i, shape}, false), word("sadd uadd ssub usub smul umul")+".with.overflow", c(i), c(i))
		},
		func() (*Type, string) { return i, fmt.Sprintf("select %s, %s, %s", c(shape), c(i), c(i)) },
		func() (*Type, string) {
			v := VectorType(2, I8, false)
			return VectorType(3, I8, false), fmt.Sprintf("shufflevector %s, %s, %s", c(v), c(v), ConstMask(random.Perm(4)[:3]))
		},
		func() (*Type, string) {
			return table, fmt.Sprintf("insertvalue %s, %s, 1, %d", c(table), c(I16), random.IntN(3))
		},
		func() (*Type, string) {
			t := pick(random, I8, I16, IntType(24), Float, I64, VectorType(2, I16, false))
			return t, fmt.Sprintf("load %s, ptr getelementptr (i8, ptr @table, i64 %d)", t, random.IntN(17))
		},
	}
	return pick(random, choices...)()
}

// sameUpToNaN is Same, but any two NaNs are alike.
func sameUpToNaN(a, b *Value) bool {
	if a.Type.IsVector() {
		for i := range int(a.Type.Len) {
			if !sameUpToNaN(a.Element(i), b.Element(i)) {
				return false
			}
		}
		return true
	}
	x, _ := a.Float()
	y, _ := b.Float()
	return Same(a, b) || math.IsNaN(x) && math.IsNaN(y)
}

func TestFoldAgainstLLVM(t *testing.T) {
	opt, random := testenv.LLVM(t, "opt"), rand.New(rand.NewPCG(4, 4))
	table := StructType([]*Type{I32, ArrayType(3, I16), VectorType(2, I8, false), Float, I64}, true)
	for _, order := range []string{"e", "E"} {
		var source strings.Builder
		fmt.Fprintf(&source, "target datalayout = %q\n@table = constant %s\n", order, randomConstant(random, table))
		for i := range 3000 {
			result, instruction := randomOperation(random, table)
			fmt.Fprintf(&source, "define %s @f%d() {\n%%r = %s\nret %[1]s %%r\n}\n", result, i, instruction)
		}
		ours, err := Parse("ours.ll", testenv.Output(t, []byte(source.String()), opt, "-S"))
		if err != nil {
			t.Fatal(err)
		}
		theirs, err := Parse("theirs.ll", testenv.Output(t, []byte(source.String()), opt, "-S", "-passes=instsimplify"))
		if err != nil {
			t.Fatal(err)
		}
		compared := 0
		for _, name := range ours.FunctionNames() {
			f, _ := ours.Function(name)
			g, _ := theirs.Function(name)
			v, want := f.Entry().First(), g.Entry().Terminator().Operand(0)
			got := Fold(v)
			if v.Op == OpLoad {
				got = ours.Layout.LoadConstant(v.Operand(0), v.Type)
			}
			if got == nil {
				t.Errorf("%s: %s did not fold", order, v)
			} else if want.isUniform() || want.Op == OpAggregate {
				if compared++; !sameUpToNaN(got, want) {
					t.Errorf("%s: %s gave %s, LLVM %s", order, v, got, want)
				}
			}
		}
		if compared < 2800 {
			t.Errorf("LLVM folded only %d instructions", compared)
		}
	}
}

// LLVM's folder ignores poison flags and chooses differently for undef, so these are spelled out.
func TestFold(t *testing.T) {
	const globals = `@a = global [4 x i32] zeroinitializer
		@b = global i32 0
		@weak = extern_weak global i32
		@merged = unnamed_addr constant i32 0
		@number = external global i32, align 4, !absolute_symbol !0
		declare !absolute_symbol !0 void @routine()
		!0 = !{i64 0, i64 4096}
	`
	for _, test := range []struct{ instruction, want, attrs string }{
		{instruction: "add nsw i8 127, 1", want: "i8 poison"},
		{instruction: "add nuw i8 127, 1", want: "i8 -128"},
		{instruction: "sub nuw i8 1, 2", want: "i8 poison"},
		{instruction: "mul nsw i8 64, 2", want: "i8 poison"},
		{instruction: "shl nsw i8 64, 1", want: "i8 poison"},
		{instruction: "lshr exact i8 3, 1", want: "i8 poison"},
		{instruction: "sdiv exact i8 -7, 2", want: "i8 poison"},
		{instruction: "or disjoint i8 3, 1", want: "i8 poison"},
		{instruction: "trunc nsw i16 128 to i8", want: "i8 poison"},
		{instruction: "zext nneg i8 -1 to i16", want: "i16 poison"},
		{instruction: "icmp samesign ult i8 1, -1", want: "i1 poison"},
		{instruction: "fdiv ninf float 1.0, 0.0", want: "float poison"},
		{instruction: "add i8 %x, poison", want: "i8 poison"},
		{instruction: "add i8 %x, undef"},
		{instruction: "and i8 undef, 1", want: "i8 0"},
		{instruction: "zext i8 undef to i16", want: "i16 0"},
		{instruction: "xor i8 undef, 1", want: "i8 undef"},
		{instruction: "add <2 x i8> <i8 poison, i8 1>, <i8 1, i8 1>", want: "<2 x i8> <i8 poison, i8 2>"},
		{instruction: "select i1 true, i8 1, i8 poison", want: "i8 1"},
		{instruction: "freeze <2 x i8> <i8 poison, i8 1>", want: "<2 x i8> <i8 0, i8 1>"},
		{instruction: "freeze i8 ptrtoint (ptr @a to i8)"},
		{instruction: "extractelement <2 x i8> <i8 1, i8 2>, i8 2", want: "i8 poison"},
		{instruction: "extractelement <vscale x 2 x i8> zeroinitializer, i8 2"},
		{instruction: "insertvalue [1000000000 x i8] undef, i8 1, 5"},
		{instruction: "fadd double 0x7FF8000000000001, 1.0", want: "double 0x7FF8000000000001"},
		{instruction: "fadd double 1.0, 1.0", attrs: "strictfp"},
		{instruction: "fadd double 0x1, 0x1", attrs: `"denormal-fp-math"="preserve-sign"`, want: "double 0.000000e+00"},
		{instruction: "fadd double 0x1, 0x1", attrs: "denormal_fpenv(preservesign)"},
		{instruction: "fadd double 0x1, 0x1", attrs: "denormal_fpenv(ieee|dynamic)"},
		{instruction: "fadd float 0x36A0000000000000, 0.0", attrs: "denormal_fpenv(float: positivezero)"},
		{instruction: "fadd float 0x36A0000000000000, 0.0", attrs: "denormal_fpenv(ieee, float: ieee|preservesign)"},
		{instruction: "fcmp oeq double 0x1, 0.0", attrs: "denormal_fpenv(ieee|ieee, float: ieee) cold", want: "i1 false"},
		{instruction: "icmp eq ptr @number, null"},
		{instruction: "icmp eq ptr @routine, null"},
		{instruction: "icmp eq ptr @number, @b"},
		{instruction: "icmp eq ptr @number, @number", want: "i1 true"},
		{instruction: "icmp eq ptr @a, null", want: "i1 false"},
		{instruction: "icmp eq ptr @a, @b", want: "i1 false"},
		{instruction: "icmp eq ptr @weak, null"},
		{instruction: "icmp eq ptr @merged, @b"},
		{instruction: "icmp eq ptr getelementptr (i8, ptr @a, i64 16), @b"},
		{instruction: "getelementptr inbounds i32, ptr @a, i64 2", want: "ptr getelementptr inbounds (i8, ptr @a, i64 8)"},
		{instruction: "ptrtoint ptr inttoptr (i64 5 to ptr) to i8", want: "i8 5"},
	} {
		v := firstInstruction(t, fmt.Sprintf("%sdefine void @f(i8 %%x) %s {\n%%r = %s\nret void\n}", globals, test.attrs, test.instruction))
		got := ""
		if c := Fold(v); c != nil {
			got = c.String()
		}
		if got != test.want {
			t.Errorf("%s gave %q, want %q", test.instruction, got, test.want)
		}
	}
}

func TestBuilderFoldsConstantsAndInsertsTheRest(t *testing.T) {
	f := functionIn(t, "define void @f(i8 %x) {\nret void\n}")
	b := NewBuilder(f.Entry().First())
	six := b.Binary(OpMul, 0, ConstInt64(I8, 2), ConstInt64(I8, 3))
	sum := b.Binary(OpAdd, NSW|Exact, f.Params[0], six)
	if f.Entry().First() != sum || sum.Flags != NSW || !Same(sum.Operand(1), ConstInt64(I8, 6)) || b.Cast(OpZExt, 0, sum, I8) != sum {
		t.Errorf("built:\n%s", f)
	}
}
