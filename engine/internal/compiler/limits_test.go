package compiler_test

import (
	"fmt"
	"strings"
	"testing"
)

// numbered repeats text, with # for the number of the repetition and ^ for the next.
func numbered(text string, n int) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "^", fmt.Sprint(i+1)).Replace(text))
	}
	return all.String()
}

func TestLargeDefinitionIsBlamedOnce(t *testing.T) {
	const user = "rule r {\n%r = add %x, C\nwhen d40\n=>\n%r = %x\n}\n"
	chain := "def d0 = has_loops()\n" + numbered("def d^ = d# && d#\n", 40)
	for text, want := range map[string]string{
		chain:                     "12:11: this expression has more than 10000 parts",
		chain + user:              "12:11: this expression has more than 10000 parts",
		"def top = d40\n" + chain: "1:11: this expression has more than 10000 parts",
	} {
		if got := messages(text); !strings.Contains(got, want) || strings.Count(got, "10000 parts") != 1 {
			t.Errorf("for %.30q\ngot  %.400s\nwant %s", text, got, want)
		}
	}
}

func TestLimitsAreRefused(t *testing.T) {
	withClauses := func(clauses string) string { return "rule r {\n%r = add %x, C\n" + clauses + "\n=>\n%r = %x\n}\n" }
	for _, test := range []struct{ text, want string }{
		{strings.Repeat("\n", 16<<20+1), "at most 16 MiB"},
		{strings.Repeat("repeat {\n", 17) + strings.Repeat("}\n", 17), "nest at most 16 deep"},
		{"pass p once {\n" + withClauses("") + "}\n" + strings.Repeat("run p\n", 10_000), "at most 10000 passes"},
		{strings.Repeat("import \"gep.rules\"\n", 10_001), "at most 10000 imports"},
		{"rule r {\n%r = call @f(" + strings.Repeat("f(", 500) + strings.Repeat(")", 501) + "\n=>\n%r = 0\n}", "more than 1000 tokens"},
		{"rule r {\n" + numbered("%v^ = add %v#, 1\n", 33) + "=>\n%v33 = 0\n}", "at most 32 instructions"},
		{withClauses(strings.Repeat("when true\n", 256)), "at most 256 clauses"},
		{withClauses(numbered("some %u# in users(%x)\n", 5)), "at most 4 some"},
		{withClauses(numbered("let n# = 1\n", 192)), "at most 192 names"},
		{"rule r {\n%r = add %x, %y\n=>\n" + strings.Repeat("erase %r\n", 64) + "}", "at most 63"},
		{withClauses(numbered("for A# in 1, 2\n", 13)), "at most 4096 combinations"},
		{"def d0 = 1\n" + numbered("def d^ = d# + d#\n", 60) + withClauses("when d60 == 0"), "10000"},
		{withClauses("when " + strings.Repeat("(", 1<<20) + "true" + strings.Repeat(")", 1<<20)), "10000"},
		{withClauses("when " + strings.Repeat("!", 1<<22) + "true"), "10000"},
		{withClauses("when " + strings.Repeat("any(users(%x), ", 5) + "true" + strings.Repeat(")", 5)), "at most 4"},
		{withClauses("when C == " + strings.Repeat("9", 20_001)), "at most 20000 digits"},
	} {
		if got := messages(test.text); !strings.Contains(got, test.want) {
			t.Errorf("for %.60q\ngot  %.200s\nwant %s", test.text, got, test.want)
		}
	}
}
