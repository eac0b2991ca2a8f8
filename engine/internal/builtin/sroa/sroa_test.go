package sroa_test

import (
	"bytes"
	"flag"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/ruletest"
)

var seeds = flag.Uint64("seeds", 400, "how many random programs to try")

func load(t testing.TB, name string) *engine.Engine {
	return ruletest.Engine(t, engine.Rules{Name: name})
}

func rewrite(program *engine.Engine, source []byte) ([]byte, error) {
	var out bytes.Buffer
	_, err := program.Rewrite(&out, "test.ll", source)
	return out.Bytes(), err
}

// The rewritten program must leave the same bytes, with no more of them undefined or poison.
func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	programs := []*engine.Engine{load(t, "sroa.rules"), load(t, "sroa-widen.rules")}
	var slots, left int
	for seed := range *seeds {
		before := []byte(generate(seed))
		after, err := rewrite(programs[seed/2%2], before)
		for x := uint64(0); x < 8 && err == nil; x++ {
			err = interp.Compare(before, after, "f", 0xa0+x)
		}
		if err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, before, after)
		}
		slots += bytes.Count(before, []byte("alloca"))
		left += bytes.Count(after, []byte("alloca"))
	}
	if 2*left > slots {
		t.Errorf("%d slots are left of %d, so the test shows little", left, slots)
	}
}

// The same programs, with types and accesses that keep some partitions in memory, must settle and verify.
func TestAwkwardProgramsSettle(t *testing.T) {
	programs := []*engine.Engine{load(t, "sroa.rules"), load(t, "sroa-widen.rules")}
	awkward := []*strings.Replacer{
		strings.NewReplacer("i24", "i20", "i16", "i9", "<2 x i8>", "<3 x i1>", "i8 poison, i32", "i1 poison, i32", "<4 x i8>", "<4 x i1>"),
		strings.NewReplacer("-n32:64", "-p1:20:32-p2:64:64-ni:2", "float", "ptr addrspace(1)", "double", "ptr addrspace(2)"),
		strings.NewReplacer("load i16", "load volatile i16", "store float", "store volatile float", "i64 8, i1 false", "i64 8, i1 true"),
		strings.NewReplacer("alloca { i8, i16, [3 x i32] }", "alloca x86_fp80", "alloca [6 x i32]", "alloca i8, i32 13", "alloca i64", "alloca i1"),
	}
	for seed := range *seeds {
		source := awkward[seed/2%4].Replace(generate(seed))
		if _, err := rewrite(programs[seed%2], []byte(source)); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, source)
		}
	}
}

// repeated returns a function with one part and then many repetitions of another. In that, # is the
// number of the repetition and ^ that of the one before.
func repeated(first, each string, repetitions int) []byte {
	var body strings.Builder
	for i := range repetitions {
		body.WriteString(";" + strings.NewReplacer("#", strconv.Itoa(i+1), "^", strconv.Itoa(i)).Replace(each))
	}
	return []byte(strings.ReplaceAll(intrinsics+"define void @f(ptr %p, i1 %c) {;"+first+body.String()+"; ret void; }", ";", "\n"))
}

// Splitting each of these in full would make hundreds of accesses for each instruction.
func TestGrowthIsBounded(t *testing.T) {
	const (
		field = "; %a# = getelementptr i64, ptr %s, i64 #; %v# = load i64, ptr %a#; store i64 %v#, ptr %p"
		slot  = "%s = alloca [401 x i64]"
	)
	program := load(t, "sroa.rules")
	for _, shape := range []struct{ name, first, each string }{
		{"copies", slot, "call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %p, i64 3208, i1 false)" + field},
		{"memsets", slot, "call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 3208, i1 false)" + field},
		{"integers", slot, "%w# = load i25664, ptr %p; store i25664 %w#, ptr %s; %a# = getelementptr i64, ptr %s, i64 #; %v# = load double, ptr %a#; store double %v#, ptr %p"},
		{"chain", slot + "; %t0 = getelementptr i8, ptr %s, i64 0", "%t# = alloca [401 x i64]; call void @llvm.memcpy.p0.p0.i64(ptr %t^, ptr %t#, i64 3208, i1 false)" + field},
		{"aggregates", "", "%s# = alloca [250 x i8]; %v# = load [250 x i8], ptr %p; store [250 x i8] %v#, ptr %s#; %w# = load [250 x i8], ptr %s#; store [250 x i8] %w#, ptr %p"},
	} {
		after, err := rewrite(program, repeated(shape.first, shape.each, 400))
		if lines := bytes.Count(after, []byte("\n")); err != nil || lines > 50_000 {
			t.Errorf("%s: %d lines, error %v", shape.name, lines, err)
		}
	}
}

// Each of these shapes should cost about as much for each repetition, however many there are.
func BenchmarkShapes(b *testing.B) {
	const repetitions = 20_000
	program := load(b, "sroa.rules")
	for _, shape := range []struct{ name, first, each string }{
		{"slots", "", "%s# = alloca i32; store i32 #, ptr %s#; %v# = load i32, ptr %s#; store volatile i32 %v#, ptr %p"},
		{"diamonds", "%s = alloca i32", "br i1 %c, label %a#, label %b#; a#:; store i32 #, ptr %s; br label %b#; b#:; %v# = load i32, ptr %s; store i32 %v#, ptr %p"},
		{"fields", "%s = alloca [20001 x i8]", "%a# = getelementptr i8, ptr %s, i64 #; store i8 1, ptr %a#; %v# = load i8, ptr %a#; store i8 %v#, ptr %p"},
		{"lanes", "%s = alloca <2 x i32>; store <2 x i32> zeroinitializer, ptr %s", "%v# = load i32, ptr %s; store i32 %v#, ptr %p; store i32 #, ptr %s"},
		{"copies", "%s = alloca [2 x float]; store float 1.0, ptr %s", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 8, i1 false)"},
		{"chain", "%s0 = alloca [2 x float]; store float 1.0, ptr %s0", "%s# = alloca [2 x float]; call void @llvm.memcpy.p0.p0.i64(ptr %s#, ptr %s^, i64 8, i1 false)"},
		{"unread", "%s0 = alloca [16 x i8]", "%s# = alloca [16 x i8]; call void @llvm.memcpy.p0.p0.i64(ptr %s#, ptr %s^, i64 16, i1 false)"},
		{"zeros", "%s = alloca i3", "call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 1, i1 false); %v# = load i3, ptr %s; store i3 %v#, ptr %p"},
		{"fields and copies", "%s = alloca [20001 x i8]", "call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %p, i64 20001, i1 false); %a# = getelementptr i8, ptr %s, i64 #; %v# = load i8, ptr %a#; store i8 %v#, ptr %p"},
		{"selects", "%s = alloca i32; %t = alloca i32", "%a# = select i1 %c, ptr %s, ptr %t; %v# = load i32, ptr %a#; store i32 %v#, ptr %p"},
	} {
		source := repeated(shape.first, shape.each, repetitions)
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := rewrite(program, source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
