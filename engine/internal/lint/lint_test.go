package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/ruletest"
)

func check(t *testing.T, files ...engine.Rules) []*engine.Error {
	t.Helper()
	warnings, err := engine.Check(engine.Config{Rules: files})
	if err != nil {
		t.Fatal(err)
	}
	return warnings
}

func warnings(t *testing.T, text string) []*engine.Error {
	return check(t, engine.Rules{Name: "t.rules", Text: strings.ReplaceAll(text, ";", "\n")})
}

func pair(first, second string) string {
	return fmt.Sprintf("rule a {;%s;};rule b {;%s;};", first, second)
}

const (
	anyConstant = "%r = add %x, C; =>; %r = sub %x, $(-C)"
	addZero     = "%r = add %x, 0; =>; %r = %x"
	powerOfTwo  = "%r = mul %x, C; when is_pow2(C); =>; %r = shl %x, $(log2(C))"
)

func TestShadowed(t *testing.T) {
	for _, text := range []string{
		pair(addZero, addZero),
		pair(anyConstant, addZero),
		pair(anyConstant, "%r = add nsw i32 5, %y; when one_use(%y); =>; %r = %y"),
		pair("%r = add|sub %x, _; =>; %r = %x", "%m = mul %p, %q; %r = sub %m, %q; =>; %r = 0"),
		pair(powerOfTwo, "%s = mul nuw %y, K; when one_use(%y) && is_pow2(K); =>; %s = shl nuw %y, $(log2(K))"),
		pair("%r = icmp ult %x, 0; =>; %r = false", "%r = icmp ugt 0, %x; =>; %r = false"),
		pair("%r = icmp P %x, %x; =>; %r = true", "%r = icmp eq %y, %y; =>; %r = true"),
		pair("%z = zext T %x; %r = trunc %z to T; =>; %r = %x", "%z = zext i8 %x; %r = trunc %z to i8; =>; %r = 0"),
		"rule c {;%r = sub %x, 0;=>;%r = %x;};" + pair(addZero, "%r = add|sub %x, 0; =>; %r = %x"),
	} {
		if got := warnings(t, text); len(got) != 1 || !strings.Contains(got[0].Error(), "warning: t.b never fires: it is shadowed by the earlier t.a") {
			t.Errorf("%s\ngives %v", text, got)
		}
	}
}

func TestNotShadowed(t *testing.T) {
	for _, text := range []string{
		pair(addZero, anyConstant),
		pair(anyConstant, "%r = add %x, %y; =>; %r = %x"),
		pair(addZero, "%r = add|sub %x, 0; =>; %r = %x"),
		pair("%r = add nsw %x, 0; =>; %r = %x", addZero),
		pair("%r = add i32 %x, 0; =>; %r = %x", addZero),
		pair("%r = add %x, %x; =>; %r = %x", "%r = add _, _; =>; %r = 0"),
		pair("%r = sub 0, %x; =>; %r = %x", "%r = sub %x, 0; =>; %r = %x"),
		pair(powerOfTwo, "%r = mul %x, C; =>; %r = shl %x, $(log2(C))"),
		pair("%r = icmp ult %x, 0; =>; %r = false", "%r = icmp ult 0, %x; =>; %r = false"),
		pair("%v = load T, %p; =>; %v = poison", "%v = load volatile T, %p; =>; %v = poison"),
		// The first rule's replacement can fail.
		pair("%r = mul %x, C; =>; %r = shl %x, $(log2(C))", "%r = mul %x, 0; =>; %r = 0"),
		pair("%r = add %x, C; =>; %r = add %x, 300", addZero),
		pair("%z = zext %x; %r = trunc %z; =>; %r = %x", "%z = zext %x; %r = trunc %z to V; =>; %r = zext %x to V"),
		pair("%r = select %c, %x, %y; =>; %r = and %x, %y", "%r = select %c, %x, %x; =>; %r = %x"),
		pair("%r = select %c, %x, false; =>; %r = and %c, %x", "%r = select %c, %x, false; =>; %r = %x"),
		// The second has a pass of its own.
		"pass p once {;rule a {;" + addZero + ";};};pass q once {;rule b {;" + addZero + ";};};",
	} {
		if got := warnings(t, text); len(got) != 0 {
			t.Errorf("%s\ngives %v", text, got)
		}
	}
}

func TestShadowAmongManyRules(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "rule r%d {;%%r = mul %%x, C;when C == %d;=>;%%r = %%x;};", i, i%999+900*(i/999))
	}
	if got := warnings(t, text.String()); len(got) != 1 || got[0].Message != "warning: t.r999 never fires: it is shadowed by the earlier t.r900" {
		t.Errorf("got %v", got)
	}
}

// Each family has more rules than maxRivals, so the last is found only if they are filed apart.
func TestShadowAmongRulesThatDifferLittle(t *testing.T) {
	opcodes := []string{"add", "sub", "mul", "and", "or", "xor", "shl"}
	for name, body := range map[string]func(int) string{
		"type":        func(i int) string { return fmt.Sprintf("%%r = mul i%d %%x, %%y;=>;%%r = %%x", i+2) },
		"replacement": func(i int) string { return fmt.Sprintf("%%r = mul %%x, 3;=>;%%r = add %%x, %d", i+2) },
		"opcodes": func(i int) string {
			return fmt.Sprintf("%%a = %s %%x, %%y;%%b = %s %%a, %%z;%%r = %s %%b, %%w;=>;%%r = %%x", opcodes[i%7], opcodes[i/7%7], opcodes[i/49])
		},
	} {
		var text strings.Builder
		for i := range 343 {
			fmt.Fprintf(&text, "rule r%d {;%s;};", i, body(i))
		}
		got := warnings(t, text.String()+"rule last {;"+body(342)+";}")
		if len(got) != 1 || got[0].Message != "warning: t.last never fires: it is shadowed by the earlier t.r342" {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestLateAccess(t *testing.T) {
	const narrow = "%w = load i32, %p; %r = trunc %w to i8;"
	for text, want := range map[string]string{
		narrow + "=>; %r = load i8, %p": "warning: this load runs at the root, and memory may have changed since the load %w; " +
			"ask in a guard, as in `when none(effects_between(%w, %r, 32), writes_memory(#))`",
		"%n = call @length(%s); %r = icmp eq %n, 0; =>; %r = call i1 @is_empty(%s)":               "warning: this call runs at the root, and memory may have changed since the call %n;",
		"%v = load i64, %p; %s = store %v, %q; =>; %s = call @llvm.memmove(%q, %p, 8, false)":     "warning: this call runs at the root",
		narrow + "when none(effects_between(%w, %r, 32), writes_memory(#)); =>; %r = load i8, %p": "",
		"%r = load i32, %p; =>; %f = load float, %p; %r = bitcast %f":                             "",
		narrow + "=>; %r = call i8 @low(%w)":                                                      "",
	} {
		got := warnings(t, "rule r {;"+text+";}")
		if want == "" && len(got) > 0 || want != "" && (len(got) != 1 || !strings.HasPrefix(got[0].Message, want)) {
			t.Errorf("%s\n got %v\nwant %s", text, got, want)
		}
	}
}

func TestShippedRulesHaveNoWarnings(t *testing.T) {
	for _, warning := range check(t, ruletest.ShippedFiles(t)...) {
		t.Error(warning)
	}
}
