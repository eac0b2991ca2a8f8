package floats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

var (
	edges = strings.Fields(`0.0 -0.0 1.0 -1.0 2.5 -2.5 0.5 -0.75 300.0 -40000.0 0xH0001 0xH8001 0xH03FF 0xH0400 0xH8400
		0xH7BFF 0xHFBFF 0xH7C00 0xHFC00 0xH7E00 0xHFE00 0xH7D00`)
	unary  = strings.Fields("fabs sqrt floor ceil trunc round rint canonicalize exp exp2 log log2 sin cos atan tanh cosh asin")
	binary = strings.Fields("copysign minnum maxnum minimum maximum minimumnum maximumnum pow")
)

// randomFunction returns the text of a function of two halves and an i16 in which each value uses earlier ones.
func randomFunction(random *rand.Rand) string {
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	values := []string{"%x", "%y"}
	operand := func() string {
		return "half " + pick(values[len(values)-1], pick(values...), pick(values...), pick(edges...))
	}
	var body, declarations strings.Builder
	call := func(name string, args ...string) string {
		types := strings.Repeat(", half", len(args))[2:]
		if name == "ldexp.f16.i16" {
			types = "half, i16"
		} else {
			name += ".f16"
		}
		if declaration := fmt.Sprintf("declare half @llvm.%s(%s)\n", name, types); !strings.Contains(declarations.String(), declaration) {
			declarations.WriteString(declaration)
		}
		return fmt.Sprintf("call half @llvm.%s(%s)", name, strings.Join(args, ", "))
	}
	for i := range 6 {
		name, line := fmt.Sprintf("%%t%d", i), ""
		bits := fmt.Sprintf("%s.n = %s i16 %%n, %s\n", name, pick("and", "or", "ashr"), pick("7", "15"))
		switch random.IntN(10) {
		case 0, 1, 2:
			line = fmt.Sprintf("%s %s, %s", pick("fadd", "fsub", "fmul", "fdiv", "frem"), operand(), operand()[5:])
		case 3:
			line = pick("fneg "+operand(), call("fabs", operand()))
		case 4:
			line = call(pick(unary...), operand())
		case 5:
			line = call(pick(binary...), operand(), operand())
		case 6:
			body.WriteString(bits)
			line = pick(call("fma", operand(), operand(), operand()), call("ldexp.f16.i16", operand(), "i16 "+name+".n"))
		case 7:
			x := operand()
			fmt.Fprintf(&body, "%s.c = fcmp %s %s, %s\n", name, pick("olt", "uge", "oeq", "one", "ule", "ord"), x, operand()[5:])
			line = fmt.Sprintf("select i1 %s.c, %s, %s", name, pick(x, operand()), pick(x, operand()))
		case 8:
			fmt.Fprintf(&body, "%s.n = %s i16 %%n, %s\n", name, pick("and", "or"), pick("7", "1023", "31744", "32767", "-32768", "16384", "-1025"))
			line = fmt.Sprintf("%s i16 %s.n to half", pick("sitofp", "uitofp", "bitcast"), name)
		default:
			fmt.Fprintf(&body, "%s.w = fpext %s to float\n", name, operand())
			line = fmt.Sprintf("fptrunc float %s.w to half", name)
		}
		fmt.Fprintf(&body, "%s = %s\n", name, line)
		values = append(values, name)
	}
	mode := pick("ieee", "ieee", "ieee", "preserve-sign", "positive-zero", "ieee,preserve-sign")
	return fmt.Sprintf("define void @f(half noundef %%x, half noundef %%y, i16 %%n) \"denormal-fp-math\"=%q {\n%sret void\n}\n%s", mode, &body, &declarations)
}

// What the analysis says of each value must hold of the constant that it folds to, for any arguments.
func TestFactsHoldOfFoldedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		text := randomFunction(random)
		m, f := parse(t, text)
		cache := new(analyses.Cache)
		cache.Start(f)
		q := At(cache, f.Blocks[0].Terminator())
		for range 12 {
			x, _ := m.ParseConstant(ir.Half, edges[random.IntN(len(edges))])
			y, _ := m.ParseConstant(ir.Half, edges[random.IntN(len(edges))])
			n := ir.ConstInt64(ir.I16, int64(int16(random.Uint32()))>>random.IntN(16))
			known := map[*ir.Value]*ir.Value{f.Params[0]: x, f.Params[1]: y, f.Params[2]: n}
			for v := f.Blocks[0].First(); v.Op != ir.OpRet; v = v.Next() {
				operands := make([]*ir.Value, v.NumOperands())
				for i := range operands {
					if operands[i] = v.Operand(i); known[operands[i]] != nil {
						operands[i] = known[operands[i]]
					}
				}
				if known[v] = ir.FoldWith(v, operands...); known[v] != nil && known[v].Op == ir.OpConstFloat && !describes(q, v, known[v]) {
					t.Fatalf("%%%s is %s for %s, %s and %s, but has %+v and sign %d\n%s", v.Name, known[v], x, y, n, q.Facts(v), q.Sign(v), text)
				}
			}
		}
	}
}

func describes(q Query, v, constant *ir.Value) bool {
	facts, sign := q.Facts(v), q.Sign(v)
	class, _ := constant.FloatClass()
	x, _ := constant.Float()
	return facts.may(1<<class) && (sign == EitherSign || (sign == Set) == constant.HasSignBit()) &&
		(math.IsNaN(x) || facts.low <= x && x <= facts.high && (!facts.Whole || x == math.Trunc(x)))
}

func parse(t *testing.T, text string) (*ir.Module, *ir.Function) {
	m, err := ir.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err, "\n", text)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err, "\n", text)
	}
	return m, f
}
