// This file makes random functions, and runs them.

package analyses_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// randomModule returns a module whose function @f(i32, ptr, ptr) has n blocks with phis,
// arithmetic, loads and stores, and edges that are repeated, dead or irreducible. Its locals
// are numbered, some values are used far from their blocks, and some blocks' addresses are taken.
func randomModule(random *rand.Rand, n int) string {
	targets, preds := make([][]int, n), make([][]int, n)
	wildness := random.IntN(4)
	for b := range n - 1 {
		for range []int{1, 1, 1, 2, 2, 2, 3, 4}[random.IntN(8)] {
			to := min(b+1+random.IntN(3), n-1)
			if random.IntN(12) < wildness {
				to = 1 + random.IntN(n-1)
			}
			targets[b], preds[to] = append(targets[b], to), append(preds[to], b)
		}
	}
	// Each block takes the same numbers: its label, two phis, a load, a sum and a condition.
	label := func(b int) int { return 3 + 6*b }
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	if random.IntN(4) == 0 {
		line("@address = global ptr blockaddress(@f, %%%d)", label(1+random.IntN(n-1)))
	}
	line("define i32 @f(i32 %%0, ptr noalias %%1, ptr noalias %%2) {")
	for b := range n {
		at, above := label(b), dominatorsOf(targets, b)
		if b > 0 {
			line("\n%d: ; preds = %s", at, strings.Join(labels(preds[b], label), ", "))
		}
		for k := 1; k <= 2; k++ {
			var entries []string
			for _, pred := range preds[b] {
				entries = append(entries, fmt.Sprintf("[ %%%d, %%%d ]", label(pred)+[]int{4, 2, 1}[(pred+b+k)%3], label(pred)))
			}
			if entries == nil {
				line("  %%%d = add i32 %%0, %d", at+k, k)
			} else {
				line("  %%%d = phi i32 %s", at+k, strings.Join(entries, ", "))
			}
		}
		far := label(above[random.IntN(len(above))]) + 1 + random.IntN(3)
		line("  %%%d = load i32, ptr %%%d ; load %d", at+3, 1+random.IntN(2), b)
		line("  ; comment %d", b)
		line("  %%%d = %s i32 %%%d, %%%d", at+4, []string{"add", "sub", "xor"}[random.IntN(3)], at+1+random.IntN(3), far)
		if random.IntN(3) == 0 {
			line("  store i32 %%%d, ptr %%%d", at+4, 1+random.IntN(2))
		}
		line("  %%%d = trunc i32 %%%d to i1", at+5, at+4)
		switch to := labels(targets[b], label); len(to) {
		case 0:
			line("  ret i32 %%%d", at+4)
		case 1:
			line("  br label %s", to[0])
		case 2:
			line("  br i1 %%%d, label %s, label %s", at+5, to[0], to[1])
		default:
			line("  switch i32 %%%d, label %s [", at+4, to[0])
			for i, target := range to[1:] {
				line("    i32 %d, label %s", i, target)
			}
			line("  ]")
		}
	}
	line("}")
	line("!llvm.ident = !{!0}\n!0 = !{!\"clang version %d.0.0\"}", []int{16, 22}[random.IntN(2)])
	return text.String()
}

func labels(blocks []int, label func(int) int) (names []string) {
	for _, b := range blocks {
		names = append(names, fmt.Sprint("%", label(b)))
	}
	return names
}

// dominatorsOf returns b and the blocks before it without which it cannot be reached.
func dominatorsOf(targets [][]int, b int) []int {
	found := []int{b}
	for without := range b {
		reached := []int{0}
		for i := 0; i < len(reached) && without != 0; i++ {
			for _, to := range targets[reached[i]] {
				if to != without && !slices.Contains(reached, to) {
					reached = append(reached, to)
				}
			}
		}
		if !slices.Contains(reached, b) {
			found = append(found, without)
		}
	}
	return found
}

// run returns the first values that a function from randomModule loads, and what it returns if it gets that far.
func run(f *ir.Function, argument int64) (trace []int64) {
	values, memory := map[*ir.Value]int64{f.Params[0]: argument}, map[*ir.Value]int64{f.Params[1]: 1, f.Params[2]: 2}
	get := func(v *ir.Value) int64 {
		if n, ok := v.Int(); ok {
			word, _ := n.Int64()
			return word
		} else if !v.Op.IsInstruction() && v != f.Params[0] {
			return 0xbad
		}
		return values[v]
	}
	var from *ir.Block
	for b := f.Entry(); len(trace) < 60; {
		incoming := map[*ir.Value]int64{}
		for phi := range b.Phis() {
			incoming[phi] = get(phi.IncomingFor(from))
		}
		edge := 0
		for v := range b.Instructions() {
			switch v.Op {
			case ir.OpPhi:
				values[v] = incoming[v]
			case ir.OpAdd:
				values[v] = get(v.Operand(0)) + get(v.Operand(1))
			case ir.OpSub:
				values[v] = get(v.Operand(0)) - get(v.Operand(1))
			case ir.OpXor:
				values[v] = get(v.Operand(0)) ^ get(v.Operand(1))
			case ir.OpTrunc:
				values[v] = get(v.Operand(0)) & 1
			case ir.OpLoad:
				values[v] = memory[v.Operand(0)]
				trace = append(trace, values[v])
			case ir.OpStore:
				memory[v.Operand(1)] = get(v.Operand(0))
			case ir.OpBr:
				if v.NumOperands() > 0 && get(v.Operand(0)) == 0 {
					edge = 1
				}
			case ir.OpSwitch:
				for i := 1; i < v.NumOperands(); i++ {
					if get(v.Operand(i)) == get(v.Operand(0)) {
						edge = i
					}
				}
			case ir.OpRet:
				return append(trace, get(v.Operand(0)))
			}
		}
		from, b = b, b.Successors()[edge]
	}
	return trace[:60]
}
