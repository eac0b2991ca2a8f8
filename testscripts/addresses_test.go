package testscripts

// This file checks store merging and GEP splitting on seeded random functions,
// by running each before and after in both byte orders.

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/interp"
)

// A sketch is the body of a function of %p, %q, %x and %y, as it is being written.
type sketch struct {
	*rand.Rand
	text   strings.Builder
	names  int
	digest string // of all that the function has loaded or computed
}

// emit adds an instruction and returns its name.
func (s *sketch) emit(format string, args ...any) string {
	s.names++
	fmt.Fprintf(&s.text, "  %%v%d = %s\n", s.names, fmt.Sprintf(format, args...))
	return fmt.Sprintf("%%v%d", s.names)
}

func (s *sketch) do(format string, args ...any) { fmt.Fprintf(&s.text, "  "+format+"\n", args...) }

func (s *sketch) oneOf(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *sketch) observe(value string) {
	s.digest = s.emit("add i64 %s, %s", s.emit("mul i64 %s, 1000003", s.digest), value)
}

const sketchPrelude = `
@a = global [64 x i64] zeroinitializer, align 16
define i64 @peek(ptr %p) nounwind willreturn memory(argmem: read) {
  %v = load i64, ptr %p, align 1
  ret i64 %v
}
define i64 @poke(ptr %p) nounwind willreturn nosync memory(argmem: write) {
  store i16 -3, ptr %p, align 1
  ret i64 0
}
define i64 @pure(ptr %p) nounwind willreturn memory(none) {
  ret i64 1
}
define i64 @opaque(ptr %p) {
  %v = load i64, ptr getelementptr (i8, ptr @a, i64 260), align 1
  ret i64 %v
}
`

// %p is in the middle of @a and 16-aligned, and %q is %gap bytes above it.
const sketchFunctions = `
define i64 @body%[1]d(ptr %%p, ptr %%q, i64 %%x, i64 %%y) {
%[2]s  ret i64 %[3]s
}
define i64 @seed%[1]d(i64 %%gap, i64 %%x, i64 %%y) {
  %%p = getelementptr i8, ptr @a, i64 256
  %%q = getelementptr i8, ptr %%p, i64 %%gap
  %%r = call i64 @body%[1]d(ptr %%p, ptr %%q, i64 %%x, i64 %%y)
  ret i64 %%r
}
`

// checkSketches rewrites a function for each seed, and compares it on some inputs.
// The run must fire every listed rule, and most inputs must be well defined.
func checkSketches(t *testing.T, rules, target string, write func(*sketch), input func(*rand.Rand) uint64, mustFire ...string) {
	const batches, perBatch, inputs = 12, 25, 3
	var trace bytes.Buffer
	skipped := 0
	for batch := range batches {
		order := []string{"e", "E"}[batch%2]
		before := fmt.Appendf(nil, "target datalayout = \"%s-i64:64\"\n%s", order, sketchPrelude)
		for seed := batch * perBatch; seed < (batch+1)*perBatch; seed++ {
			s := &sketch{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), digest: "%y"}
			write(s)
			before = fmt.Appendf(before, sketchFunctions, seed, &s.text, s.digest)
		}
		remarks := filepath.Join(t.TempDir(), "remarks")
		after := rewrite(t, before, "-rules", rules, "-target", target, "-verify-each", "-remarks", remarks)
		trace.Write(readFile(t, remarks))
		for seed := batch * perBatch; seed < (batch+1)*perBatch; seed++ {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			for range inputs {
				args := []uint64{random.Uint64N(16), input(random), input(random)}
				if err := interp.Compare(before, after, fmt.Sprint("seed", seed), args...); errors.Is(err, interp.ErrUndefined) {
					skipped++
				} else if err != nil {
					t.Fatalf("seed %d on %d: %v\n%s\nbecame\n%s", seed, args, err, sketchIn(before, seed), sketchIn(after, seed))
				}
			}
		}
	}
	if total := batches * perBatch * inputs; skipped > total/2 {
		t.Errorf("%d of %d runs had undefined behaviour to begin with", skipped, total)
	}
	for _, rule := range mustFire {
		if !bytes.Contains(trace.Bytes(), []byte(rule)) {
			t.Errorf("%s never fired", rule)
		}
	}
}

func sketchIn(module []byte, seed int) []byte {
	_, rest, _ := bytes.Cut(module, fmt.Appendf(nil, "define i64 @body%d", seed))
	body, _, _ := bytes.Cut(rest, []byte("\n}"))
	return body
}

func TestMergedStoresWriteTheSameBytes(t *testing.T) {
	t.Parallel()
	checkSketches(t, "stores.rules", "aarch64", (*sketch).storeRuns, (*rand.Rand).Uint64,
		"merge_constants", "merge_native_pieces", "merge_reversed_bytes", "merge_exchanged_halves")
	checkSketches(t, "stores.rules", "riscv64", (*sketch).storeRuns, (*rand.Rand).Uint64,
		"merge_constants", "merge_native_pieces")
}

// storeRuns writes runs of stores that may overlap, in order or shuffled, with obstacles among them.
func (s *sketch) storeRuns() {
	var steps []func()
	for range 1 + s.IntN(3) {
		size, count, start, kind := 1<<s.IntN(3), 2+s.IntN(7), s.IntN(12), s.IntN(4)
		if kind > 0 {
			count = min(count, 8/size)
		}
		base, lowestBit := s.oneOf("%p", "%p", "%p", "%q"), 4*s.IntN(3)*s.IntN(3)
		for i := range count {
			piece := []int{0, i, count - 1 - i, (i + count/2) % count}[kind]
			steps = append(steps, func() {
				value := s.constantOf(size)
				if kind > 0 {
					value = s.pieceOf(size, lowestBit+8*size*piece)
				}
				s.do("store %s, %s", value, s.address(base, start+i*size))
			})
		}
	}
	if s.IntN(2) == 0 {
		s.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	}
	for range s.IntN(4) {
		steps = slices.Insert(steps, s.IntN(len(steps)), s.obstacle)
	}
	for _, step := range steps {
		step()
	}
}

// address gives an offset from %p all the alignment that it has.
func (s *sketch) address(base string, offset int) string {
	align := 1
	if base == "%p" {
		align = (offset | 16) & -(offset | 16)
	}
	return fmt.Sprintf("ptr %s, align %d", s.emit("getelementptr inbounds i8, ptr %s, i64 %d", base, offset), align)
}

func (s *sketch) constantOf(size int) string {
	n := s.Int64() << 1 >> (64 - 8*size)
	switch odd := s.IntN(8) == 0; {
	case odd && size == 1:
		return s.oneOf("i1 true", "i7 5", "i8 undef", "i8 poison")
	case odd && size == 2:
		return s.oneOf("half 0xH8001", "<2 x i8> <i8 1, i8 -2>", "<2 x i8> <i8 1, i8 poison>", "i12 77")
	case odd:
		return s.oneOf("float -2.5", "i24 -70000", "<2 x i16> <i16 258, i16 -9>", "i64 -2", "ptr null")
	}
	return fmt.Sprintf("i%d %d", 8*size, n)
}

// pieceOf mostly takes the bits of %x from the given one up, and sometimes only seems to.
func (s *sketch) pieceOf(size, bit int) string {
	t, source := "i64", "%x"
	switch s.IntN(24) {
	case 0:
		source = "%y"
	case 1:
		t = s.oneOf("i36", "i48", "i60")
		source, bit = s.emit("trunc i64 %%x to %s", t), min(bit, 35)
	case 2:
		source = s.emit("%s i32 %s to i64", s.oneOf("zext", "sext"), s.emit("trunc i64 %%x to i32"))
	case 3:
		source = s.emit("and i64 %%x, %s", s.oneOf("65535", "-256", "4294967295"))
	}
	if bit != 0 {
		source = s.emit("%s %s %s, %d", s.oneOf("lshr", "ashr"), t, source, bit)
	}
	return fmt.Sprintf("i%d %s", 8*size, s.emit("trunc %s %s to i%d", t, source, 8*size))
}

func (s *sketch) obstacle() {
	base, width := s.oneOf("%p", "%p", "%q", "@a"), 8<<s.IntN(3)
	switch s.IntN(5) {
	case 0:
		s.do("store %s i%d 7, %s", s.oneOf("", "volatile"), width, s.address(base, s.IntN(24)))
	case 1:
		s.observe(s.emit("freeze i64 %s", s.emit("call i64 @%s(ptr %s)", s.oneOf("peek", "poke", "pure", "opaque"), base)))
	case 2:
		base = s.emit("getelementptr i8, ptr %s, i64 %s", base, s.emit("and i64 %%y, 7"))
		fallthrough
	default:
		loaded := s.emit("load i%d, %s", width, s.address(base, s.IntN(24)))
		s.observe(s.emit("zext i%d %s to i64", width, loaded))
	}
}

func TestSplitAddressesAreTheSame(t *testing.T) {
	t.Parallel()
	eager := filepath.Join(t.TempDir(), "eager.rules")
	writeFile(t, eager, []byte("import \"gep.rules\"\noverride def gep.worth_splitting(split) = true\noverride def gep.near(a, b) = true\n"))
	nearWrapping := func(r *rand.Rand) uint64 { return []uint64{0, 0, 0, 0, 127, 256}[r.IntN(6)] + r.Uint64N(24) - 8 }
	checkSketches(t, eager, "x86_64", (*sketch).indexedAddresses, nearWrapping, "split_offset", "share_base", "split_for_later_base")
}

// indexedAddresses writes GEPs on i8 variables, which wrap often. A volatile store shows
// each address by itself, so that one that is poison does not hide the others.
func (s *sketch) indexedAddresses() {
	variables := []string{s.emit("trunc i64 %%x to i8"), s.emit("trunc i64 %%y to i8")}
	shape := s.oneOf("i8, ptr %s, %s", "i32, ptr %s, %s", "{i16, [3 x i16]}, ptr %s, %s, i32 1, %s", "[4 x i8], ptr %s, %s, %s")
	for range 2 + s.IntN(6) {
		operands := []any{"%q"}
		if s.IntN(3) == 0 {
			operands[0] = s.emit("getelementptr inbounds i8, ptr %%q, i64 %d", s.IntN(40)-8)
		}
		for _, index := range variables[:strings.Count(shape, "%s")-1] {
			width := 8
			for range s.IntN(4) {
				width, index = s.indexStep(width, index, variables[1])
			}
			operands = append(operands, fmt.Sprintf("i%d %s", width, index))
		}
		gep := s.emit("getelementptr "+s.oneOf("", "inbounds ", "inbounds ", "nuw ")+shape, operands...)
		s.do("store volatile ptr %s, ptr @a", gep)
	}
}

func (s *sketch) indexStep(width int, index, other string) (int, string) {
	if width < 64 && s.IntN(3) == 0 {
		wider := min(64, width<<(2+s.IntN(2)))
		return wider, s.emit("%s i%d %s to i%d", s.oneOf("sext", "zext", "zext nneg"), width, index, wider)
	}
	operand := fmt.Sprint(s.IntN(12) - 4)
	if width == 8 && s.IntN(5) == 0 {
		operand = other
	}
	if s.IntN(4) == 0 {
		index, operand = operand, index
	}
	op := s.oneOf("add", "add nsw", "add nsw", "add nuw", "add nuw nsw", "sub", "sub nsw", "sub nuw", "sub nuw nsw", "or", "or disjoint", "xor")
	return width, s.emit("%s i%d %s, %s", op, width, index, operand)
}
