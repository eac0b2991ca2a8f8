package loops_test

// This file generates small loops over overlapping memory.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const prelude = `
@a = global [32 x i8] c"abcdefghijklmnopqrstuvwxyz012345", align 4
@b = global [32 x i8] c"ABCDEFGHIJKLMNOPQRSTUVWXYZ6789+-", align 4
@frozen = constant [32 x i8] c"the quick brown fox jumps over a", align 4
@seen = global [8 x i32] zeroinitializer, align 4
@held = global ptr null

declare void @observe(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @interrupt(i32) memory(inaccessiblemem: readwrite)
declare void @llvm.assume(i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @peek(ptr captures(none) %p) nounwind willreturn memory(argmem: read) {
  %v = load i32, ptr %p, align 1
  ret i32 %v
}

define i32 @peek_b() nounwind willreturn memory(read) {
  %v = load i32, ptr @b
  ret i32 %v
}

define void @poke(ptr captures(none) %p, i32 %v) nounwind willreturn memory(argmem: write) {
  store i32 %v, ptr %p, align 1
  ret void
}

define void @poke_held(i32 %v) nounwind willreturn {
  %p = load ptr, ptr @held
  store i32 %v, ptr %p, align 1
  ret void
}

define i32 @f(i32 %x, i32 %y) {
entry:
  %own = alloca [32 x i8], align 4
  %lent = alloca [32 x i8], align 4
  call void @llvm.memset.p0.i64(ptr %own, i8 3, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr %lent, i8 5, i64 32, i1 false)
  %x.odd = trunc i32 %x to i1
  %y.odd = trunc i32 %y to i1
  %either = select i1 %x.odd, ptr @a, ptr @b
  %shared = select i1 %y.odd, ptr %lent, ptr @a
  %maybe = select i1 %y.odd, ptr @b, ptr null
  store ptr %shared, ptr @held
  %hidden = load volatile ptr, ptr @held
`

// A scope is the values that dominate the code being written.
type scope struct {
	numbers, conditions []string
	bases               []string // with at least 20 bytes after them
	pointers            []string // with at least 4
}

func (s scope) clone() scope {
	return scope{slices.Clone(s.numbers), slices.Clone(s.conditions), slices.Clone(s.bases), slices.Clone(s.pointers)}
}

// An openLoop collects the edges to its exit.
type openLoop struct {
	exit     string
	incoming []string
	common   *scope // what dominates all of them
}

type generator struct {
	*rand.Rand
	scope
	text  strings.Builder
	names int
	block string
	loops []*openLoop
}

func generate(seed uint64) []byte {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), block: "entry"}
	g.numbers, g.conditions = []string{"%x", "%y", "7"}, []string{"%x.odd", "%y.odd"}
	bases := []string{"@a", "@b", "getelementptr (i8, ptr @a, i64 4)", "%own", "%lent", "%either", "%hidden"}
	for range 3 {
		g.bases = append(g.bases, g.pick(bases))
	}
	g.pointers = slices.Clone(g.bases)
	g.text.WriteString(prelude)
	g.statements(2, 0)
	if seed%3 == 0 {
		g.whileLoop(2)
	} else {
		g.loop(2)
	}
	g.statements(2, 1)
	result := g.value("xor i32 %s, %s", g.number(), g.number())
	for _, slot := range []string{"%own", "%lent"} {
		for offset := 0; offset < 24; offset += 4 {
			word := g.value("load i32, ptr %s", g.value("getelementptr i8, ptr %s, i64 %d", slot, offset))
			result = g.value("add i32 %s, %s", g.value("mul i32 %s, 31", result), word)
		}
	}
	g.line("ret i32 %s\n}", result)
	return []byte(g.text.String())
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("n", g.names)
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, "  "+format+"\n", args...) }

func (g *generator) value(format string, args ...any) string {
	name := "%" + g.name()
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) define(format string, args ...any) {
	g.numbers = append(g.numbers, g.value(format, args...))
}

func (g *generator) start(block string) {
	g.block = block
	g.text.WriteString(block + ":\n")
}

// pick favours the latest.
func (g *generator) pick(from []string) string {
	return from[max(g.IntN(len(from)), g.IntN(len(from)+1)-1)]
}

func (g *generator) number() string { return g.pick(g.numbers) }

func (g *generator) condition() string {
	if g.IntN(2) == 0 {
		bit := g.value("and i32 %s, %d", g.number(), 1<<g.IntN(2))
		g.conditions = append(g.conditions, g.value("icmp eq i32 %s, 0", bit))
	} else if g.IntN(8) == 0 {
		return g.value("icmp %s i32 %%x, %%y", g.pick([]string{"ult", "uge"}))
	}
	return g.pick(g.conditions)
}

func (g *generator) pointer() string {
	switch g.IntN(8) {
	case 0:
		g.pointers = append(g.pointers, g.value("getelementptr inbounds i8, ptr %s, i64 %d", g.pick(g.bases), g.IntN(9)))
	case 1:
		index := g.value("add nuw nsw i32 %s, %d", g.value("and i32 %s, 1", g.number()), g.IntN(2))
		element := g.pick([]string{"i8", "i32", "{ i16, i32 }", "[6 x i8]"})
		g.pointers = append(g.pointers, g.value("getelementptr inbounds %s, ptr %s, i32 %s", element, g.pick(g.bases), index))
	default:
		return g.pick(g.pointers)
	}
	return g.pointers[len(g.pointers)-1]
}

func (g *generator) statements(most, depth int) {
	for range 1 + g.IntN(most) {
		switch n := g.IntN(12); {
		case n < 2 && depth > 0:
			g.branch(depth - 1)
		case n < 3 && depth > 0 && g.IntN(2) == 0:
			g.loop(depth - 1)
		case n < 3 && depth > 0:
			g.whileLoop(depth - 1)
		case n < 4 && len(g.loops) > 0:
			g.leave(g.loops[g.IntN(len(g.loops))], g.condition())
		case n < 5:
			g.unusual()
		default:
			g.ordinary()
		}
	}
}

func (g *generator) ordinary() {
	switch g.IntN(10) {
	case 0, 1, 2:
		g.define("load i32, ptr %s, align 1", g.pointer())
	case 3, 4:
		g.line("store i32 %s, ptr %s, align 1", g.number(), g.pointer())
	case 5:
		g.accumulate(g.pointer())
	case 6:
		g.accumulate(fmt.Sprintf("getelementptr (i32, ptr @seen, i64 %d)", g.IntN(8)))
	case 7:
		g.define("%s i32 %s, %s", g.pick([]string{"add", "mul", "xor", "sub"}), g.number(), g.number())
	case 8:
		g.line("store i8 %s, ptr %s", g.value("trunc i32 %s to i8", g.number()), g.pointer())
	case 9:
		// Only the first trip sees the old value.
		pointer := g.pointer()
		g.line("call void @observe(i32 %s)", g.value("load i32, ptr %s, align 1", pointer))
		g.line("store i32 %%x, ptr %s, align 1", pointer)
	}
}

func (g *generator) accumulate(pointer string) {
	sum := g.value("add i32 %s, %s", g.value("load i32, ptr %s, align 1", pointer), g.number())
	g.line("store i32 %s, ptr %s, align 1", sum, pointer)
}

func (g *generator) unusual() {
	switch g.IntN(11) {
	case 0:
		g.define("call i32 @peek(ptr %s)", g.pointer())
	case 1:
		g.define("call i32 @peek_b()")
	case 2:
		g.line("call void @poke(ptr %s, i32 %s)", g.pointer(), g.number())
	case 3:
		g.line("call void @poke_held(i32 %s)", g.number())
	case 4:
		g.line("call void @interrupt(i32 %s)", g.number())
	case 5:
		g.line("call void @llvm.memmove.p0.p0.i64(ptr %s, ptr %s, i64 3, i1 false)", g.pointer(), g.pointer())
	case 6:
		g.define("load volatile i32, ptr %s, align 1", g.pick([]string{"@a", "@b"}))
	case 7:
		g.define("zext i16 %s to i32", g.value("load i16, ptr %s, align 1", g.pointer()))
	case 8:
		g.define("zext i1 %s to i32", g.condition())
		g.choose("%x.odd", func() { g.line("call void @llvm.assume(i1 %%x.odd)") }, func() {})
	case 9:
		// These trap unless they stay under their condition.
		g.choose("%y.odd", func() {
			g.define("udiv i32 %s, %%y", g.number())
			g.accumulate("%maybe")
		}, func() {})
	case 10:
		g.define("load i32, ptr @frozen")
		g.choose(g.value("icmp ugt i32 %%x, 99"), func() { g.line("store i32 0, ptr @frozen") }, func() {})
	}
}

func (g *generator) branch(depth int) {
	arm := func() { g.statements(3, depth) }
	g.choose(g.condition(), arm, arm)
}

func (g *generator) choose(condition string, arms ...func()) {
	labels, join := []string{g.name(), g.name()}, g.name()
	g.line("br i1 %s, label %%%s, label %%%s", condition, labels[0], labels[1])
	outer := g.scope
	var numbers, pointers []string
	for i, arm := range arms {
		g.start(labels[i])
		g.scope = outer.clone()
		arm()
		numbers = append(numbers, fmt.Sprintf("[ %s, %%%s ]", g.number(), g.block))
		pointers = append(pointers, fmt.Sprintf("[ %s, %%%s ]", g.pointer(), g.block))
		// Now and then the second arm may seem to lead to the first.
		if i == 1 && g.IntN(8) == 0 {
			g.line("br i1 true, label %%%s, label %%%s", join, labels[0])
		} else {
			g.line("br label %%%s", join)
		}
	}
	g.start(join)
	g.scope = outer
	g.define("phi i32 %s", strings.Join(numbers, ", "))
	if g.IntN(2) == 0 {
		g.pointers = append(g.pointers, g.value("phi ptr %s", strings.Join(pointers, ", ")))
	}
}

// edgeTo notes an edge from the current block to the exit of l.
func (g *generator) edgeTo(l *openLoop) {
	l.incoming = append(l.incoming, fmt.Sprintf("[ %s, %%%s ]", g.number(), g.block))
	if l.common == nil {
		l.common = new(g.clone())
	}
	keep := func(common *[]string, here []string) {
		*common = slices.DeleteFunc(*common, func(v string) bool { return !slices.Contains(here, v) })
	}
	keep(&l.common.numbers, g.numbers)
	keep(&l.common.conditions, g.conditions)
	keep(&l.common.bases, g.bases)
	keep(&l.common.pointers, g.pointers)
}

func (g *generator) leave(l *openLoop, condition string) {
	next := g.name()
	g.edgeTo(l)
	g.line("br i1 %s, label %%%s, label %%%s", condition, l.exit, next)
	g.start(next)
}

func (g *generator) loop(depth int) {
	l := &openLoop{exit: g.name()}
	header, latch, entry := g.name(), g.name(), g.block
	next, moved := "%"+g.name(), "%"+g.name()
	if g.IntN(3) == 0 {
		condition := g.condition()
		g.edgeTo(l)
		g.line("br i1 %s, label %%%s, label %%%s", condition, header, l.exit)
	} else {
		g.line("br label %%%s", header)
	}
	g.start(header)
	g.define("phi i32 [ 0, %%%s ], [ %s, %%%s ]", entry, next, latch)
	counter := g.numbers[len(g.numbers)-1]
	walker := g.value("phi ptr [ %s, %%%s ], [ %s, %%%s ]", g.pick(g.bases), entry, moved, latch)
	if g.IntN(3) == 0 {
		g.pointers = append(g.pointers, walker)
	}
	if g.IntN(4) == 0 {
		g.leave(l, g.value("icmp uge i32 %s, %s", counter, g.pick([]string{"0", "2", "%x"})))
	}
	g.loops = append(g.loops, l)
	g.statements(6, depth)
	g.loops = g.loops[:len(g.loops)-1]
	g.line("br label %%%s", latch)
	g.start(latch)
	g.line("%s = add nuw nsw i32 %s, 1", next, counter)
	g.line("%s = getelementptr inbounds i8, ptr %s, i64 %d", moved, g.pick([]string{g.pick(g.bases), walker}), g.IntN(5))
	more := g.value("icmp ult i32 %s, %d", next, 1+g.IntN(3))
	g.edgeTo(l)
	g.line("br i1 %s, label %%%s, label %%%s", more, header, l.exit)
	g.start(l.exit)
	g.scope = *l.common
	g.define("phi i32 %s", strings.Join(l.incoming, ", "))
}

// whileLoop writes a loop that tests at the top. Its phis swap, and it may have a second latch.
func (g *generator) whileLoop(depth int) {
	l := &openLoop{exit: g.name()}
	header, early, latch, entry := g.name(), g.name(), g.name(), g.block
	counter, next, a, b := "%"+g.name(), "%"+g.name(), "%"+g.name(), "%"+g.name()
	continues := g.IntN(3) == 0
	phi := func(name, first, later, onContinue string) {
		entries := fmt.Sprintf("[ %s, %%%s ], [ %s, %%%s ]", first, entry, later, latch)
		if continues {
			entries += fmt.Sprintf(", [ %s, %%%s ]", onContinue, early)
		}
		g.line("%s = phi i32 %s", name, entries)
	}
	g.line("br label %%%s", header)
	g.start(header)
	phi(counter, "0", next, next)
	phi(a, g.number(), b, a)
	phi(b, g.number(), a, counter)
	g.numbers = append(g.numbers, counter, a, b)
	g.line("%s = add nuw nsw i32 %s, 1", next, counter)
	for range g.IntN(3) {
		g.ordinary()
	}
	test := g.block
	g.leave(l, g.value("icmp uge i32 %s, %s", counter, g.pick([]string{"0", "%x", "3", "2"})))
	if g.IntN(4) == 0 {
		g.spin(test)
	}
	g.loops = append(g.loops, l)
	if continues {
		g.statements(2, depth)
		g.line("br label %%%s", early)
		g.start(early)
		rest := g.name()
		g.line("br i1 %s, label %%%s, label %%%s", g.condition(), header, rest)
		g.start(rest)
	}
	g.statements(5, depth)
	g.loops = g.loops[:len(g.loops)-1]
	g.line("br label %%%s", latch)
	g.start(latch)
	g.line("br label %%%s", header)
	g.start(l.exit)
	g.scope = *l.common
	g.define("phi i32 %s", strings.Join(l.incoming, ", "))
}

// spin makes the empty current block a loop of its own, which makes two trips.
func (g *generator) spin(entry string) {
	next, after := g.name(), "%"+g.name()
	trip := g.value("phi i32 [ 0, %%%s ], [ %s, %%%s ]", entry, after, g.block)
	g.line("%s = add i32 %s, 1", after, trip)
	g.line("store i32 %s, ptr @a, align 1", g.value("add i32 %s, %s", after, g.value("load i32, ptr @a, align 1")))
	g.line("br i1 %s, label %%%s, label %%%s", g.value("icmp eq i32 %s, 0", trip), g.block, next)
	g.start(next)
}
