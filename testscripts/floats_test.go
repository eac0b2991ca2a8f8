package testscripts

// This file tests the floating-point rules, which the prover does not cover. It varies the
// functions of their golden tests, and has LLVM fold each before and after on edge values.

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/testenv"
)

var (
	edgeFloats = strings.Fields(`0.0 -0.0 1.0 -1.0 2.0 -2.5 0.5 3.0 -4.0 256.0 0x4170000000000000 0x36A0000000000000 0xB6A0000000000000
		0x3810000000000000 0x47EFFFFFE0000000 0xC7EFFFFFE0000000 0x7FF0000000000000 0xFFF0000000000000 0x7FF8000000000000`)
	edgeValues = map[string][]string{
		"float": edgeFloats, "double": edgeFloats, "i1": {"true", "false"},
		"i8": strings.Fields("0 1 2 3 -1 -3 127 -128"), "i32": strings.Fields("0 1 2 -2 -3 256 16777217 2147483647 -2147483648"),
	}
	// A word of one list may stand for another.
	interchangeable = [][]string{
		edgeFloats,
		strings.Fields("oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno"),
		strings.Fields("fadd fsub fmul fdiv frem"),
		strings.Fields("and or xor"),
		strings.Fields("sitofp uitofp"),
		strings.Fields("fptosi fptoui"),
		strings.Fields("zext sext"),
		strings.Fields("@llvm.fabs.f32 @llvm.sqrt.f32 @llvm.floor.f32 @llvm.ceil.f32 @llvm.trunc.f32 @llvm.round.f32"),
		strings.Fields("@llvm.minnum.f32 @llvm.maxnum.f32 @llvm.minimum.f32 @llvm.maximum.f32"),
	}
	// Ways to compute an argument, so that something is known of it.
	sources = []string{
		"fneg float %s", "call float @llvm.fabs.f32(float %s)", "call float @llvm.sqrt.f32(float %s)", "call float @llvm.ceil.f32(float %s)",
		"fmul float %[1]s, %[1]s", "fadd float %s, 0.0", "call float @llvm.maxnum.f32(float %s, float 1.0)",
	}

	goldenFunction = regexp.MustCompile(`(?s)define (float|double|i1|i32) @\w+\(([^)]*)\) \{\n(.*?)\}\n`)
	// No edge values, or nothing to fold, or a result that may rightly differ: the bits of a NaN.
	unsuitable   = regexp.MustCompile(`undef|fp128|half %\w+[,)]|i(16|64) %\w+[,)]|@use|bitcast|@\w+\(\)`)
	fastMathFlag = regexp.MustCompile(` (nnan|ninf|nsz|arcp|afn|reassoc|fast)\b`)
	twoOperands  = regexp.MustCompile(`(?m)(float|double) ([^ ]+), ([^ \n]+)$`)
	word         = regexp.MustCompile(`[-%@\w.]+`)
	nan          = regexp.MustCompile(`0x[7F]FF[89A-F]\w+`)
	foldedPair   = regexp.MustCompile(`@judge\(i32 (\d+), \w+ ([^%,]+), \w+ ([^%,]+), (.*)\)`)
)

func TestFloatRulesAgreeWithLLVM(t *testing.T) {
	opt, models := testenv.LLVM(t, "opt"), floatModels(t)
	eachSeed(t, 8, func(t *testing.T, seed int) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		var before []string
		var calls strings.Builder
		for i, model := range models {
			before = append(before, model.varied(random, i))
			model.writeCalls(&calls, random, i)
		}
		module := strings.Join(before, "")
		after := string(rewrite(t, []byte(module), "-verify-each", "-rules", "peephole.rules"))
		module += strings.ReplaceAll(after, "@before.", "@after.") + calls.String() + "declare void @judge(...)\n"
		folded := testenv.Output(t, []byte(module), opt, "-S", "-passes=always-inline,instsimplify")
		pairs := foldedPair.FindAllStringSubmatch(nan.ReplaceAllString(string(folded), "NaN"), -1)
		if len(pairs) < len(models) {
			t.Fatalf("LLVM folded only %d calls", len(pairs))
		}
		for _, pair := range pairs {
			if pair[2] != pair[3] && pair[2] != "poison" {
				function := regexp.MustCompile(`(?s)@(before|after)\.` + pair[1] + `\([^\n]*\{.*?\}`)
				t.Fatalf("%s became %s for (%s)\n%s", pair[2], pair[3], pair[4], strings.Join(function.FindAllString(module, 2), "\n"))
			}
		}
	})
}

// A floatModel is a function of a golden test, less the flags that would excuse another result.
type floatModel struct{ result, parameters, body string }

func floatModels(t *testing.T) (models []floatModel) {
	scripts, err := filepath.Glob("peephole/float*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, script := range scripts {
		for _, file := range txtar.Parse(readFile(t, script)).Files {
			for _, parts := range goldenFunction.FindAllStringSubmatch(string(file.Data), -1) {
				if file.Name != "want.ll" && !unsuitable.MatchString(parts[0]) {
					models = append(models, floatModel{parts[1], parts[2], fastMathFlag.ReplaceAllString(parts[3], "")})
				}
			}
		}
	}
	return models
}

func (m floatModel) varied(random *rand.Rand, number int) string {
	parameters, body := m.parameters, m.body
	for _, name := range []string{"%x", "%y"} {
		if strings.Contains(parameters, name) && random.IntN(3) == 0 {
			parameters = strings.Replace(parameters, name, name+".in", 1)
			body = fmt.Sprintf("  %s = %s\n%s", name, fmt.Sprintf(sources[random.IntN(len(sources))], name+".in"), body)
		}
	}
	body = word.ReplaceAllStringFunc(body, func(w string) string {
		for _, words := range interchangeable {
			if slices.Contains(words, w) && random.IntN(3) == 0 {
				return words[random.IntN(len(words))]
			}
		}
		return w
	})
	if random.IntN(3) == 0 {
		body = twoOperands.ReplaceAllString(body, "$1 $3, $2")
	}
	return fmt.Sprintf("define %s @before.%d(%s) alwaysinline {\n%s}\n", m.result, number, parameters, body)
}

func (m floatModel) writeCalls(out *strings.Builder, random *rand.Rand, number int) {
	fmt.Fprintf(out, "define void @calls.%d() {\n", number)
	for i := range 30 {
		var arguments []string
		for parameter := range strings.SplitSeq(m.parameters, ", ") {
			typ, _, _ := strings.Cut(parameter, " ")
			arguments = append(arguments, typ+" "+edgeValues[typ][random.IntN(len(edgeValues[typ]))])
		}
		fmt.Fprintf(out, `  %%b%[1]d = call %[2]s @before.%[3]d(%[4]s)
  %%a%[1]d = call %[2]s @after.%[3]d(%[4]s)
  call void (...) @judge(i32 %[3]d, %[2]s %%b%[1]d, %[2]s %%a%[1]d, %[4]s)
`, i, m.result, number, strings.Join(arguments, ", "))
	}
	out.WriteString("  ret void\n}\n")
}
