package sroa_test

import (
	"bytes"
	"flag"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/driver"
	"github.com/rewrite/rewrite/internal/interp"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

var seeds = flag.Uint64("seeds", 400, "how many random programs to try")

func load(t testing.TB, name string) *driver.Program {
	t.Helper()
	set, err := rule.Load(name, rule.Config{Table: builtin.Table()})
	if err != nil {
		t.Fatal(err)
	}
	return driver.NewProgram(set)
}

func rewrite(program *driver.Program, source []byte, verify bool) ([]byte, error) {
	m, err := ir.Parse("test.ll", source)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = program.Run(m, &out, driver.Options{Jobs: 1, VerifyEach: verify, Limit: driver.NoLimit})
	return out.Bytes(), err
}

// The rewritten program must leave the same bytes, with no more of them undefined or poison.
func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	programs := []*driver.Program{load(t, "sroa.rules"), load(t, "sroa-widen.rules")}
	var slots, left int
	for seed := range *seeds {
		before := []byte(generate(seed))
		after, err := rewrite(programs[seed/4%2], before, true)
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

// Each of these shapes should cost about as much for each repetition, however many there are.
func BenchmarkShapes(b *testing.B) {
	const repetitions = 20_000
	program := load(b, "sroa.rules")
	for _, shape := range []struct{ name, first, each string }{
		{"slots", "", "%s# = alloca i32; store i32 #, ptr %s#; %v# = load i32, ptr %s#; store volatile i32 %v#, ptr %p"},
		{"diamonds", "%s = alloca i32", "br i1 %c, label %a#, label %b#; a#:; store i32 #, ptr %s; br label %b#; b#:; %v# = load i32, ptr %s; store i32 %v#, ptr %p"},
		{"fields", "%s = alloca [20000 x i8]", "%a# = getelementptr i8, ptr %s, i64 #; store i8 1, ptr %a#; %v# = load i8, ptr %a#; store i8 %v#, ptr %p"},
		{"lanes", "%s = alloca <2 x i32>; store <2 x i32> zeroinitializer, ptr %s", "%v# = load i32, ptr %s; store i32 %v#, ptr %p; store i32 #, ptr %s"},
		{"copies", "%s = alloca [2 x float]; store float 1.0, ptr %s", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 8, i1 false)"},
		{"selects", "%s = alloca i32; %t = alloca i32", "%a# = select i1 %c, ptr %s, ptr %t; %v# = load i32, ptr %a#; store i32 %v#, ptr %p"},
	} {
		var body strings.Builder
		for i := range repetitions {
			body.WriteString(";" + strings.ReplaceAll(shape.each, "#", strconv.Itoa(i)))
		}
		source := []byte(strings.ReplaceAll("declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1); define void @f(ptr %p, i1 %c) {;"+
			shape.first+body.String()+"; ret void; }", ";", "\n"))
		b.Run(shape.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := rewrite(program, source, false); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
