package shadow

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/builtin"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/shipped"
)

func warnings(t *testing.T, text string) []error {
	t.Helper()
	set, err := rule.LoadText("t.rules", strings.ReplaceAll(text, ";", "\n"), rule.Config{Table: builtin.Table()})
	if err != nil {
		t.Fatal(err)
	}
	return Warnings(set)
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

func TestNoShippedRuleIsShadowed(t *testing.T) {
	for _, set := range shipped.Sets(t) {
		for _, warning := range Warnings(set) {
			t.Errorf("in %s: %v", set.Name, warning)
		}
	}
}
