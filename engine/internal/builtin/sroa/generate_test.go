package sroa_test

// This file writes random programs that move bytes through stack slots.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A valueType is a type that the programs load and store.
type valueType struct {
	name string
	size int
}

var (
	valueTypes = []valueType{
		{"i8", 1}, {"i16", 2}, {"i24", 3}, {"i32", 4}, {"i64", 8}, {"i64", 8}, {"i128", 16}, {"float", 4}, {"double", 8},
		{"<2 x i8>", 2}, {"<4 x i8>", 4}, {"<2 x i32>", 8}, {"<4 x i16>", 8}, {"<2 x float>", 8}, {"<4 x i32>", 16},
		{"{ i32, float }", 8}, {"[2 x { i8, i8 }]", 4}, {"{ i8, i32 }", 8},
	}
	slotTypes = []valueType{
		{"i32", 4}, {"i64", 8}, {"double", 8}, {"[8 x i8]", 8}, {"{ float, float }", 8}, {"<4 x i32>", 16},
		{"{ i8, i16, [3 x i32] }", 16}, {"[6 x i32]", 24},
	}
)

const globalSize = 32

const intrinsics = `declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
`

// A generator writes one function. Each output goes to bytes of its own in @out.
type generator struct {
	*rand.Rand
	body    strings.Builder
	slots   []valueType
	block   string
	names   int
	written int
	poison  bool // whether the program stores poison
}

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), block: "entry", poison: seed%2 == 0}
	for i := range 1 + g.IntN(4) {
		g.slots = append(g.slots, pick(g, slotTypes))
		g.line("%%s%d = alloca %s, align 16", i, g.slots[i].name)
	}
	g.line("%%spare = alloca [%d x i8], align 16", globalSize)
	g.copy("memcpy", "%spare", "@in", globalSize)
	if g.IntN(4) == 0 { // its address escapes
		g.value("ptrtoint ptr %%spare to i64")
	}
	for i, slot := range g.slots {
		if g.IntN(3) > 0 {
			g.copy("memcpy", fmt.Sprintf("%%s%d", i), g.input(slot.size), slot.size)
		}
	}
	g.statements(2+g.IntN(8), 2)
	if g.IntN(4) == 0 { // this keeps a part of a slot in memory
		g.value("load volatile i32, ptr %s, align 1", g.inSlot(4))
	}
	for i, slot := range g.slots {
		if g.IntN(2) == 0 {
			g.copy("memcpy", g.output(slot.size), fmt.Sprintf("%%s%d", i), slot.size)
		}
	}
	var input strings.Builder
	for range globalSize {
		fmt.Fprintf(&input, `\%02X`, 1+g.IntN(126))
	}
	return fmt.Sprintf(`target datalayout = "%s-i64:64-n32:64"
@in = global [%d x i8] c"%s"
@out = global [%d x i8] zeroinitializer
%s
define void @f(i8 %%x) {
entry:
%s  ret void
}
`, pick(g, []string{"e", "E"}), globalSize, input.String(), g.written+1, intrinsics, g.body.String())
}

func pick[T any](g *generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.body, "  "+format+"\n", args...)
}

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) value(format string, args ...any) string {
	name := g.fresh("%v")
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

func (g *generator) label(name string) {
	g.block = name
	g.body.WriteString(name + ":\n")
}

func (g *generator) at(base string, offset int) string {
	if offset == 0 {
		return base
	}
	return g.value("getelementptr inbounds i8, ptr %s, i64 %d", base, offset)
}

func (g *generator) input(size int) string { return g.at("@in", g.IntN(globalSize-size+1)) }

func (g *generator) output(size int) string {
	g.written += size
	return g.at("@out", g.written-size)
}

// inSlot returns the address of some bytes of a slot, mostly aligned, or of %spare if they do not fit.
// Nothing writes to @in, since a copy from outside the stack may spread poison.
func (g *generator) inSlot(size int) string {
	i := g.IntN(len(g.slots))
	if g.slots[i].size < size {
		return g.at("%spare", g.IntN(globalSize-size+1))
	}
	offset := g.IntN(g.slots[i].size - size + 1)
	if g.IntN(6) > 0 {
		offset -= offset % size
	}
	return g.at(fmt.Sprintf("%%s%d", i), offset)
}

func (g *generator) condition() string {
	return g.value("trunc i8 %s to i1", g.value("lshr i8 %%x, %d", g.IntN(3)))
}

// address is like inSlot, but now and then goes through selects and phis.
func (g *generator) address(size int) string {
	switch g.IntN(20) {
	case 0:
		skip := g.IntN(2)
		return g.at(g.value("select i1 %s, ptr %s, ptr %s", g.condition(), g.address(size+skip), g.inSlot(size+skip)), skip)
	case 1:
		skip := g.IntN(2)
		first, from, side, join := g.inSlot(size+skip), g.block, g.fresh("side"), g.fresh("join")
		g.line("br i1 %s, label %%%s, label %%%s", g.condition(), side, join)
		g.label(side)
		second := g.address(size + skip)
		side = g.block
		g.line("br label %%%s", join)
		g.label(join)
		return g.at(g.value("phi ptr [ %s, %%%s ], [ %s, %%%s ]", first, from, second, side), skip)
	case 2:
		first := g.inSlot(size)
		return g.value("select i1 %s, ptr %s, ptr %s", pick(g, []string{"true", "false", g.condition()}), first, pick(g, []string{first, g.inSlot(size)}))
	}
	return g.inSlot(size)
}

func (g *generator) load(t valueType, from string) string {
	return g.value("load %s, ptr %s, align 1", t.name, from)
}

func (g *generator) store(t valueType, v, to string) {
	g.line("store %s %s, ptr %s, align 1", t.name, v, to)
}

func (g *generator) copy(intrinsic, to, from string, size int) {
	g.line("call void @llvm.%s.p0.p0.i64(ptr %s, ptr %s, i64 %d, i1 false)", intrinsic, to, from, size)
}

func (g *generator) statements(count, depth int) {
	for range count {
		t := pick(g, valueTypes)
		switch kind := g.IntN(16); {
		case kind < 3:
			g.store(t, g.load(t, g.input(t.size)), g.address(t.size))
		case kind < 6:
			g.store(t, g.load(t, g.address(t.size)), g.output(t.size))
		case kind < 7:
			v := g.load(t, g.address(t.size))
			g.statements(g.IntN(2), 0)
			g.store(t, v, g.address(t.size))
		case kind < 8:
			g.line("call void @llvm.memset.p0.i64(ptr %s, i8 %s, i64 %d, i1 false)", g.inSlot(t.size), pick(g, []string{"0", "90", "%x"}), t.size)
		case kind < 9 && t.name[0] == 'i':
			g.store(t, g.value("xor %s %s, 1", t.name, g.load(t, g.address(t.size))), g.address(t.size))
		case kind < 11 && g.poison:
			g.storePoison(t)
		case kind < 12:
			g.copy("memmove", g.inSlot(t.size), g.address(t.size), t.size)
		case kind < 14:
			to, from := g.IntN(len(g.slots)), g.IntN(len(g.slots))
			g.copy("memmove", fmt.Sprintf("%%s%d", to), fmt.Sprintf("%%s%d", from), min(g.slots[to].size, g.slots[from].size))
		case depth > 0:
			g.branch(depth - 1)
		}
	}
}

func (g *generator) storePoison(t valueType) {
	v := "poison"
	if _, element, isVector := strings.Cut(strings.TrimSuffix(t.name, ">"), " x "); isVector && t.name[0] == '<' {
		v = g.value("insertelement %s %s, %s poison, i32 1", t.name, g.load(t, g.input(t.size)), element)
	}
	g.store(t, v, g.inSlot(t.size))
}

// branch writes statements that run or not, or that run twice.
func (g *generator) branch(depth int) {
	from, inner, after := g.block, g.fresh("inner"), g.fresh("after")
	if g.IntN(2) == 0 {
		g.line("br i1 %s, label %%%s, label %%%s", g.condition(), inner, after)
		g.label(inner)
		g.statements(1+g.IntN(3), depth)
		g.line("br label %%%s", after)
	} else {
		latch := g.fresh("latch")
		g.line("br label %%%s", inner)
		g.label(inner)
		again := g.value("phi i1 [ true, %%%s ], [ false, %%%s ]", from, latch)
		g.statements(1+g.IntN(3), depth)
		g.line("br label %%%s", latch)
		g.label(latch)
		g.line("br i1 %s, label %%%s, label %%%s", again, inner, after)
	}
	g.label(after)
}
