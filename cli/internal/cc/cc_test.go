package cc

import (
	"slices"
	"testing"
)

func TestParsePlan(t *testing.T) {
	const warning = "clang: \x1b[0;1;35mwarning: \x1b[0mno error: here\n"
	p := parsePlan("clang version 22.1.8\nTarget: x86_64-pc-linux-gnu\n" + warning + " (in-process)\n" +
		` "clang" "-cc1" "-D" "A=\"\$x\\` + "\n" + ` y\"" "" "-x" "c" "a b.c"` + "\n" + ` "ld" "a.o"` + "\n")
	want := []job{{"clang", "-cc1", "-D", "A=\"$x\\\n y\"", "", "-x", "c", "a b.c"}, {"ld", "a.o"}}
	if !slices.EqualFunc(p.jobs, want, slices.Equal) {
		t.Errorf("jobs are %q, want %q", p.jobs, want)
	}
	if p.diagnostics != warning || p.failed {
		t.Errorf("diagnostics are %q and failed is %t", p.diagnostics, p.failed)
	}
	if !parsePlan("clang: error: no input files\n").failed {
		t.Error("an error does not fail the plan")
	}
}

func TestAddDependencies(t *testing.T) {
	got, err := addDependencies("a.o: a.c \\\n  a.h\na.h:\n", []string{"/my rules/#$.rules"}, true)
	const escaped = `/my\ rules/\#$$.rules`
	if want := "a.o: a.c \\\n  a.h \\\n  " + escaped + "\na.h:\n" + escaped + ":\n"; err != nil || got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
