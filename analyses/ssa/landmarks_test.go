package ssa

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// randomGraph has every block reachable, since each may fall through to the next.
func randomGraph(r *rand.Rand) string {
	var text strings.Builder
	text.WriteString("define void @f(ptr %p, ptr %out, i1 %c) {\nentry:\nbr label %b0\n")
	blocks := 2 + r.IntN(30)
	for i := range blocks {
		fmt.Fprintf(&text, "b%d:\n", i)
		if r.IntN(4) == 0 {
			fmt.Fprintf(&text, "%%v%d = load i32, ptr %%p\nstore volatile i32 %%v%[1]d, ptr %%out\n", i)
		}
		if r.IntN(5) == 0 {
			fmt.Fprintf(&text, "store i32 %d, ptr %%p\n", i)
		}
		fmt.Fprintf(&text, "br i1 %%c, label %%b%d, label %%b%d\n", i+1, min(max(i+r.IntN(7)-3, 0), blocks))
	}
	fmt.Fprintf(&text, "b%d:\nret void\n}\n", blocks)
	return text.String()
}

// promoted lists where the phis are and what every value comes from.
func promoted(t *testing.T, text string) (lines []string) {
	m, err := ir.Parse("t.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	f, _ := m.Function("f")
	var loads []*ir.Value
	var defs []Def
	for v := range f.Instructions() {
		if v.Op == ir.OpLoad {
			loads = append(loads, v)
		} else if v.Op == ir.OpStore && !v.IsVolatile() {
			defs = append(defs, Def{At: v, Value: v.Operand(0)})
		}
	}
	var cache analyses.Cache
	cache.Start(f)
	ReplaceLoads(&cache, "s", loads, defs)
	for v := range f.Instructions() {
		for i := range v.NumOperands() {
			if operand := v.Operand(i); operand.Op == ir.OpPhi {
				lines = append(lines, fmt.Sprint(v.Block.Name, v.Op, "phi in ", operand.Block.Name))
			} else {
				lines = append(lines, fmt.Sprint(v.Block.Name, v.Op, operand.Ref()))
			}
		}
	}
	return lines
}

func TestLeapingChangesNothing(t *testing.T) {
	defer func(steps, perUse int) { stepsBeforeLeaping, stepsPerUse = steps, perUse }(stepsBeforeLeaping, stepsPerUse)
	for seed := range uint64(2000) {
		text := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		stepsBeforeLeaping, stepsPerUse = 1000, 0
		want := promoted(t, text)
		stepsBeforeLeaping = int(seed % 4)
		if got := promoted(t, text); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got\n%v\nwant\n%v\nfor\n%s", seed, got, want, text)
		}
	}
}
