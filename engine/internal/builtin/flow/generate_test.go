package flow_test

// This file generates small functions with tangled control flow. Their variables are slots,
// of which sroa.rules makes phis.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const prelude = `
@g = global i8 3
@h = global i8 1

declare void @observe(i8) nounwind willreturn
declare void @interrupt(i8)
declare void @llvm.assume(i1)

define i8 @f(i8 %x, i8 %y) {
entry:
  %a = alloca i8
  %b = alloca i8
  %flag = alloca i1
  %fuel = alloca i8
  store i8 %y, ptr %a
  store i8 1, ptr %b
  store i1 false, ptr %flag
  store i8 0, ptr %fuel
  %low = and i8 %x, 1
  %shared = icmp ult i8 %y, 2
  %risky = shl i8 %x, %y
  %vague = or i8 undef, 64
  br label %b0
`

type generator struct {
	*rand.Rand
	text          strings.Builder
	values        int
	block, blocks int
}

func generate(seed uint64) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.text.WriteString(prelude)
	for g.blocks = 3 + g.IntN(12); g.block < g.blocks; g.block++ {
		fmt.Fprintf(&g.text, "b%d:\n", g.block)
		for range max(g.IntN(5)-2, 0) {
			g.statement()
		}
		if g.IntN(6) == 0 {
			g.dispatch()
		}
		g.terminator()
	}
	fmt.Fprintf(&g.text, "b%d:\n", g.blocks)
	g.line("ret i8 %s", g.value("xor i8 %s, %s", g.load("%a"), g.load("%b")))
	g.text.WriteString("halt:\n  call void @interrupt(i8 1)\n  br label %never\n")
	g.text.WriteString("stop:\n  call void @interrupt(i8 0)\n  br label %never\nnever:\n  store i8 0, ptr @g\n  unreachable\n}\n")
	return []byte(g.text.String())
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	g.values++
	g.line("%%v%d = %s", g.values, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", g.values)
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) load(slot string) string { return g.value("load i8, ptr %s", slot) }

func (g *generator) operand() string {
	if g.IntN(2) == 0 {
		return g.load(g.pick("%a", "%a", "%b", "%b", "@g"))
	}
	return g.pick("%x", "%x", "%y", "%low", "1", "2")
}

func (g *generator) statement() {
	switch g.IntN(8) {
	case 0:
		g.line("call void @%s(i8 %s)", g.pick("observe", "interrupt"), g.operand())
	case 1:
		g.line("store i8 %s, ptr %s", g.operand(), g.pick("@g", "@g", "@h"))
	case 2:
		g.line("store i1 %s, ptr %%flag", g.condition())
	case 3, 4:
		operation := g.pick("add", "add nuw", "sub", "sub nuw", "udiv")
		g.line("store i8 %s, ptr %s", g.value("%s i8 %s, %s", operation, g.operand(), g.operand()), g.pick("%a", "%b"))
	default:
		g.line("store i8 %d, ptr %s", g.IntN(4), g.pick("%a", "%b"))
	}
}

func (g *generator) condition() string {
	switch g.IntN(14) {
	case 0:
		return g.pick("true", "false")
	case 8, 9:
		return "%shared"
	case 1:
		return g.value("load i1, ptr %%flag")
	case 2:
		return g.value("icmp %s i8 %s, %d", g.pick("eq", "ne"), g.pick("%risky", "%vague"), g.IntN(4))
	case 3:
		predicate, join := "eq", g.pick("or i1 %s, %s", "select i1 %s, i1 true, i1 %s")
		if g.IntN(2) == 0 {
			predicate, join = "ne", g.pick("and i1 %s, %s", "select i1 %s, i1 %s, i1 false")
		}
		tested := g.pick("%x", "%y", "%vague")
		test := func() string { return g.value("icmp %s i8 %s, %d", predicate, tested, g.IntN(6)) }
		return g.value(join, g.value(join, test(), test()), test())
	case 4, 5, 6, 7:
		return g.value("icmp %s i8 %%x, %d", g.pick("eq", "eq", "ne"), g.IntN(5))
	}
	return g.value("icmp %s i8 %s, %s", g.pick("eq", "ne", "ult", "sgt"), g.operand(), g.operand())
}

// dispatch writes a chain of tests of one value, whose arms meet again.
func (g *generator) dispatch() {
	tested, links := g.pick("%x", "%x", "%y", "%low"), 1+g.IntN(3)
	name := fmt.Sprint("d", g.block)
	for i := range links {
		if n := g.IntN(5); g.IntN(2) == 0 {
			g.line("br i1 %s, label %%%s.arm%d, label %%%[2]s.next%[3]d", g.value("icmp eq i8 %s, %d", tested, n), name, 2*i)
		} else {
			g.line("switch i8 %s, label %%%s.next%d [ i8 %d, label %%%[2]s.arm%[3]d i8 %[5]d, label %%%[2]s.arm%[6]d ]", tested, name, 2*i, n, n+1, 2*i+1)
		}
		for arm := 2 * i; arm < 2*i+2; arm++ {
			fmt.Fprintf(&g.text, "%s.arm%d:\n", name, arm)
			g.line("store i8 %d, ptr %%a", g.IntN(6))
			if g.IntN(3) == 0 {
				g.statement()
			}
			g.line("br label %%%s.join", name)
		}
		fmt.Fprintf(&g.text, "%s.next%d:\n", name, 2*i)
	}
	g.line("br label %%%s.join\n%[1]s.join:", name)
}

func (g *generator) target() string {
	if g.IntN(25) == 0 {
		return g.pick("label %never", "label %stop", "label %halt")
	}
	return fmt.Sprintf("label %%b%d", min(g.block+1+g.IntN(1+g.IntN(4)), g.blocks))
}

func (g *generator) terminator() {
	switch choice := g.IntN(20); {
	case choice < 6:
		g.line("br %s", g.target())
	case choice < 14:
		g.line("br i1 %s, %s, %s", g.condition(), g.target(), g.target())
	case choice < 17:
		tested := g.pick("%x", "%x", g.operand(), g.operand(), "")
		if tested == "" {
			tested = g.value("select i1 %s, i8 1, i8 2", g.condition())
		}
		var cases []string
		for _, n := range g.Perm(5)[:g.IntN(4)] {
			cases = append(cases, fmt.Sprintf("i8 %d, %s", n, g.target()))
		}
		g.line("switch i8 %s, %s [ %s ]", tested, g.target(), strings.Join(cases, " "))
	case choice < 19: // An edge back to any block, which may make a cycle with two entries.
		used := g.value("add i8 %s, 1", g.load("%fuel"))
		g.line("store i8 %s, ptr %%fuel", used)
		g.line("br i1 %s, label %%b%d, %s", g.value("icmp ult i8 %s, 5", used), g.IntN(g.block+1), g.target())
	default:
		g.line("ret i8 %s", g.operand())
	}
}
