package bits

// This file holds every answer against the values that random programs really compute:
// for all inputs at small widths, and for edge inputs at large ones.

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// analyse parses a module and returns the analysis of its function @f.
func analyse(t testing.TB, text string) (*Analysis, *ir.Function) {
	t.Helper()
	m, err := ir.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	cache := new(analyses.Cache)
	cache.Start(f)
	return For(cache), f
}

type generator struct {
	*rand.Rand
	width        int
	ints, truths []string
	text         strings.Builder
}

func (g *generator) pick(words string) string {
	list := strings.Split(words, ",")
	return list[g.IntN(len(list))]
}

func (g *generator) number() ir.Int {
	n := ir.NewInt(g.width, int64(g.IntN(7)-3))
	switch g.IntN(4) {
	case 0:
		return n.Add(ir.NewInt(g.width, 1).Shl(g.IntN(g.width)))
	case 1:
		return n.Add(ir.SignedMin(g.width))
	case 2:
		return ir.NewUint(g.width, g.Uint64()>>g.IntN(64))
	}
	return n
}

func (g *generator) value() string { return g.ints[g.IntN(len(g.ints))] }
func (g *generator) truth() string { return g.truths[g.IntN(len(g.truths))] }

func (g *generator) operand() string {
	if g.IntN(3) == 0 {
		return g.number().String()
	}
	return g.value()
}

// define adds an instruction, in which T stands for the integer type.
func (g *generator) define(list *[]string, format string, args ...any) {
	name := fmt.Sprintf("%%v%d", g.text.Len())
	line := strings.ReplaceAll(fmt.Sprintf(format, args...), "T", fmt.Sprint("i", g.width))
	fmt.Fprintf(&g.text, "  %s = %s\n", name, line)
	*list = append(*list, name)
}

func (g *generator) compare() {
	g.define(&g.truths, "icmp %s %s T %s, %s", g.pick(",,,,samesign"), g.pick("eq,ne,ult,ule,ugt,uge,slt,sle,sgt,sge"), g.value(), g.operand())
}

func (g *generator) instruction() {
	switch g.IntN(14) {
	case 0, 1:
		if g.IntN(6) == 0 {
			g.define(&g.truths, "trunc T %s to i1", g.value())
		} else {
			g.compare()
		}
	case 2:
		g.define(&g.truths, g.pick("and i1 %s; %s,or i1 %s; %s,xor i1 %s; true%.0s,select i1 %s; i1 %s; i1 false,select i1 %s; i1 true; i1 %s"), g.truth(), g.truth())
	case 3:
		g.define(&g.ints, "select i1 %s, T %s, T %s", g.truth(), g.operand(), g.operand())
	case 4:
		var narrow []string
		to := 1 + g.IntN(g.width-1)
		g.define(&narrow, "trunc %s T %s to i%d", g.pick(",,nuw,nsw"), g.value(), to)
		g.define(&g.ints, "%s i%d %s to T", g.pick("zext,zext nneg,sext"), to, narrow[0])
	case 5:
		g.define(&g.ints, "call T @llvm.%s.T(T %s, T %s)", g.pick("umin,umax,smin,smax,uadd.sat,usub.sat,sadd.sat,ssub.sat"), g.value(), g.operand())
	case 6:
		g.define(&g.ints, "call T @llvm.%s.T(T %s, i1 %s)", g.pick("ctlz,cttz,abs"), g.value(), g.pick("true,false"))
	case 7:
		g.define(&g.ints, "call T @llvm.%s.T(T %s)", g.pick("ctpop,bitreverse"+strings.Repeat(",bswap", 1-min(g.width%16, 1))), g.value())
	case 8:
		g.define(&g.ints, "call T @llvm.%s.T(T %s, T %s, T %s)", g.pick("fshl,fshr"), g.value(), g.value(), g.operand())
	case 9:
		g.define(&g.ints, "%s T %s, %d", g.pick("shl,shl nuw,shl nsw,lshr,ashr"), g.operand(), g.IntN(g.width))
	default:
		g.define(&g.ints, "%s T %s, %s", g.pick("add,add nuw,add nsw,sub,sub nuw,sub nsw,mul,mul nuw,mul nsw,and,and,or,xor,"+
			"udiv,sdiv,udiv exact,sdiv exact,urem,srem,shl,shl nuw,shl nsw,lshr,lshr exact,ashr,ashr exact"), g.operand(), g.operand())
	}
}

func (g *generator) program() string {
	g.ints = []string{"%x", "%y"}
	fmt.Fprintf(&g.text, "define void @f(i%d noundef %%x, i%[1]d %%y) {\n", g.width)
	g.compare()
	for range 10 {
		if g.instruction(); g.IntN(8) == 0 {
			fmt.Fprintf(&g.text, "  call void @llvm.assume(i1 %s)\n", g.truth())
		}
	}
	return strings.ReplaceAll(g.text.String(), ";", ",") + "  ret void\n}\n"
}

func (g *generator) inputs() (pairs [][2]ir.Int) {
	if g.width > 4 {
		for range 40 {
			pairs = append(pairs, [2]ir.Int{g.number(), g.number()})
		}
		return pairs
	}
	for n := range uint64(1) << (2 * g.width) {
		pairs = append(pairs, [2]ir.Int{ir.NewUint(g.width, n), ir.NewUint(g.width, n>>g.width)})
	}
	return pairs
}

// run returns the constant that each value of f has, by ID, or nil if an assumption fails.
func run(f *ir.Function, values []*ir.Value, inputs [2]ir.Int) []*ir.Value {
	results := make([]*ir.Value, values[len(values)-1].ID+1)
	for _, v := range values {
		if v.Op == ir.OpArgument {
			results[v.ID] = ir.ConstInt(v.Type, inputs[v.ID])
			continue
		}
		instance := v.Clone()
		for i := range v.NumOperands() {
			if operand := v.Operand(i); !operand.Op.IsConstant() {
				instance.SetOperand(i, results[operand.ID])
			}
		}
		if v.Type == ir.Void {
			if !ir.Same(instance.Operand(0), ir.ConstBool(true)) {
				return nil
			}
			continue
		}
		instance.InsertBefore(f.Entry().Terminator())
		results[v.ID] = ir.Fold(instance)
		instance.Erase()
	}
	return results
}

// A claim is an answer of the analysis, about one or two values that are not poison.
type claim struct {
	what  string
	a, b  *ir.Value
	holds func(a, b ir.Int) bool
}

func claims(analysis *Analysis, values []*ir.Value, at *ir.Value) (list []claim) {
	add := func(made bool, what string, a, b *ir.Value, holds func(a, b ir.Int) bool) {
		if made {
			list = append(list, claim{what, a, b, holds})
		}
	}
	for _, a := range values {
		f := analysis.At(a, at)
		add(f.Width > 0, fmt.Sprintf("%+v", f), a, a, func(n, _ ir.Int) bool {
			u, _ := n.Uint64()
			s, _ := n.Int64()
			return u&f.Zero == 0 && f.One&^u == 0 && f.UMin <= u && u <= f.UMax && f.SMin <= s && s <= f.SMax &&
				n.Shl(f.SignBits()-1).AShr(f.SignBits()-1).Eq(n)
		})
		if a.Type.IsInt() {
			zero, one := Wide(a)
			spare := WideSignBits(a) - 1
			add(true, fmt.Sprint("clear ", zero, ", set ", one, ", spare sign bits ", spare), a, a, func(n, _ ir.Int) bool {
				return n.And(zero).IsZero() && n.And(one).Eq(one) && n.Shl(spare).AShr(spare).Eq(n)
			})
		}
		add(analysis.PowerOfTwo(a, at, false), "one bit", a, a, func(n, _ ir.Int) bool { return n.IsPowerOf2() })
		add(analysis.PowerOfTwo(a, at, true), "at most one bit", a, a, func(n, _ ir.Int) bool { return n.OnesCount() < 2 })
		add(LowMask(a), "a low mask", a, a, func(n, _ ir.Int) bool { return n.LeadingZeros()+n.OnesCount() == n.Width() })
		add(HighMask(a), "a high mask", a, a, func(n, _ ir.Int) bool { return n.TrailingZeros()+n.OnesCount() == n.Width() })
		for _, b := range values {
			add(analysis.Always(ir.PredULT, a, b, at), "ult", a, b, ir.Int.ULT)
			add(analysis.Always(ir.PredSLE, a, b, at), "sle", a, b, ir.Int.SLE)
			add(analysis.Always(ir.PredEQ, a, b, at), "eq", a, b, ir.Int.Eq)
			add(analysis.Always(ir.PredNE, a, b, at), "ne", a, b, func(a, b ir.Int) bool { return !a.Eq(b) })
			for i := range 4 {
				p, q := i&1 != 0, i&2 != 0
				add(analysis.Implies(a, p, b, q), fmt.Sprint(p, " implies ", q), a, b, func(a, b ir.Int) bool { return a.IsOne() != p || b.IsOne() == q })
			}
		}
	}
	return list
}

func TestAnswersHoldForRandomPrograms(t *testing.T) {
	checked := 0
	for seed := range uint64(3000) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), width: []int{2, 3, 3, 3, 4, 8, 32, 63, 64, 64, 65, 128}[seed%12]}
		text := g.program()
		analysis, f := analyse(t, text)
		values, end := append([]*ir.Value(nil), f.Params...), f.Entry().Terminator()
		for v := f.Entry().First(); v != end; v = v.Next() {
			values = append(values, v)
		}
		made := claims(analysis, values, end)
		for _, inputs := range g.inputs() {
			results := run(f, values, inputs)
			for i := 0; results != nil && i < len(made); i++ {
				c := made[i]
				a, aDefined := results[c.a.ID].Int()
				b, bDefined := results[c.b.ID].Int()
				if checked++; aDefined && bDefined && !c.holds(a, b) {
					t.Fatalf("%s is false of %s = %s and %s = %s, for the inputs %s of\n%s", c.what, c.a.Ref(), a, c.b.Ref(), b, inputs, text)
				}
			}
		}
	}
	if checked < 1e6 {
		t.Errorf("only %d claims were checked", checked)
	}
}
