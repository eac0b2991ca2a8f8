package ir_test

import (
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func TestSpellingsOfNames(t *testing.T) {
	for _, c := range []struct{ spelled, real, readable string }{
		{"plain", "plain", "plain"},
		{"7", "7", "7"},
		{`"7"`, "7", `"7"`},
		{`"caf\C3\A9"`, "café", "café"},
		{`"caf\C3\A9 noir"`, "café noir", `"café noir"`},
		{`"a\22b"`, `a"b`, `"a\22b"`},
		{`"\01label"`, "label", `"\01label"`},
		{`"\FF"`, "\xff", `"\FF"`},
	} {
		wantText(t, ir.RealName(c.spelled), c.real)
		wantText(t, ir.ReadableName(c.spelled), c.readable)
		wantText(t, ir.CanonicalName(c.readable), c.spelled)
		wantText(t, loadFunction(t, "define void @"+c.spelled+"() { ret void }", c.readable).Name, c.spelled)
	}
}
