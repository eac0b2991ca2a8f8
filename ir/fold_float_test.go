package ir

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/testenv"
)

func TestFloatFolds(t *testing.T) {
	const flushes, dynamic = `"denormal-fp-math"="preserve-sign"`, `"denormal-fp-math"="dynamic"`
	for _, test := range []struct{ instruction, attrs, want string }{
		{instruction: "fmul double 0x8000000000000001, 2.0", attrs: flushes, want: "double -0.000000e+00"},
		{instruction: "fmul double 0x8000000000000001, 2.0", attrs: `"denormal-fp-math"="positive-zero"`, want: "double 0.000000e+00"},
		{instruction: "fmul double 0x8000000000000001, 2.0", attrs: dynamic},
		{instruction: "fadd double 0x1, 1.0", attrs: dynamic, want: "double 1.000000e+00"},
		{instruction: "fcmp oeq double 0x1, 0.0", attrs: flushes, want: "i1 true"},
		{instruction: "fcmp oeq double 0x1, 0.0", attrs: `"denormal-fp-math-f32"="preserve-sign"`, want: "i1 false"},
		{instruction: "fpext float 0x36A0000000000000 to double", attrs: flushes},
		{instruction: "fptrunc double 0x7FF0000000000001 to float", want: "float 0x7FF8000000000000"},
		{instruction: "fptrunc ppc_fp128 0xM3FF00000000000003C00000000000000 to double", want: "double 1.000000e+00"},
		{instruction: "fdiv ppc_fp128 0xM3FF00000000000000000000000000000, 0xM40080000000000000000000000000000"},
		{instruction: "fadd x86_fp80 0xK3FFF0000000000000001, 0xK3FFF8000000000000000"},
	} {
		got := ""
		if c := Fold(firstInstruction(t, fmt.Sprintf("define void @f() %s {\n%%r = %s\nret void\n}", test.attrs, test.instruction))); c != nil {
			got = c.String()
		}
		if got != test.want {
			t.Errorf("%s gave %q, want %q", test.instruction, got, test.want)
		}
	}
}

// The host's functions are close to the correctly rounded results, and exact where the result is.
func TestElementaryFunctions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	compute := func(name string, x, y float64) float64 {
		a, _ := ConstFloat(Double, x)
		b, _ := ConstFloat(Double, y)
		first, _ := decodeFloat(a)
		second, _ := decodeFloat(b)
		result, _ := elementary(name, first.Float, second.Float)
		nearest, _ := result.roundedTo(Double).constant(Double).Float()
		return nearest
	}
	hosts := map[string]func(float64) float64{"exp10": func(x float64) float64 { return math.Pow(10, x) }, "log2": math.Log2, "log10": math.Log10}
	for name, function := range elementaryFunctions() {
		for range 40 {
			x := pick(random, 1, -1, 3, 0.5, random.NormFloat64(), random.NormFloat64()*100, random.NormFloat64()*1e-30, 0, math.Inf(-1))
			y := x
			if name == "pow" || name == "atan2" {
				y = pick(random, 2, -3, 0.5, random.NormFloat64())
			}
			want := function.host(x, y)
			if host := hosts[name]; host != nil {
				want = host(x)
			}
			if got := compute(name, x, y); got != want && math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-12*math.Abs(want) {
				t.Errorf("%s(%v, %v) = %v, want %v", name, x, y, got, want)
			}
		}
	}
	for _, test := range []struct {
		name       string
		x, y, want float64
	}{{"log2", 8, 8, 3}, {"log10", 1000, 1000, 3}, {"exp10", 22, 22, 1e22}, {"pow", -3, 33, -5559060566555523}, {"pow", 2, -1075, 0}, {"acos", -1, -1, math.Pi}} {
		if got := compute(test.name, test.x, test.y); got != test.want {
			t.Errorf("%s(%v, %v) = %v, want %v", test.name, test.x, test.y, got, test.want)
		}
	}
}

func TestArithmeticOfEveryFormatAgainstLLVM(t *testing.T) {
	opt, random := testenv.LLVM(t, "opt"), rand.New(rand.NewPCG(3, 4))
	var source strings.Builder
	var ours []*Value
	for range 1500 {
		format := pick(random, Half, BFloat, Float, Double, X86FP80, FP128)
		operand := func() string {
			bits := NewUint(128, random.Uint64()).Shl(64).Or(NewUint(128, random.Uint64())).Trunc(format.Bits)
			if random.IntN(2) == 0 { // a number near 1, or near the least normal one
				one, _ := ConstFloat(format, pick(random, 1.0, 0))
				base, _ := one.FloatBits()
				bits = bits.And(LowMask(format.Bits, fractionBits(format)).Or(SignedMin(format.Bits))).Or(base)
			} else if format == X86FP80 {
				bits = bits.Or(NewUint(80, 3).Shl(63))
			}
			return strings.TrimPrefix(ConstFloatBits(format, bits).String(), format.String())
		}
		function := fmt.Sprintf("define %[1]s @f() {\n%%r = %[2]s %[1]s%[3]s,%[4]s\nret %[1]s %%r\n}\n",
			format, pick(random, "fadd", "fsub", "fmul", "fdiv", "frem"), operand(), operand())
		result := Fold(firstInstruction(t, function))
		if class, _ := result.FloatClass(); class > 1 { // not a NaN
			source.WriteString(strings.Replace(function, "@f", fmt.Sprint("@f", len(ours)), 1))
			ours = append(ours, result)
		}
	}
	folded := strings.Split(string(testenv.Output(t, []byte(source.String()), opt, "-S", "-passes=instsimplify")), "  ret ")[1:]
	for i, want := range folded {
		want, _, _ = strings.Cut(want, "\n")
		if !Same(ours[i], firstInstruction(t, fmt.Sprintf("define %s @f() {\nret %s\n}", ours[i].Type, want)).Operand(0)) {
			t.Errorf("got %s, want %s", ours[i], want)
		}
	}
}
