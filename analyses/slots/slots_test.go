package slots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/ir"
)

// describe returns the partitions of a slot with their declared types, or why it has none.
func describe(t *testing.T, body string) string {
	t.Helper()
	m, err := ir.Parse("test.ll", []byte(`
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @f(ptr %p, i1 %c, i64 %n) {
  %s = alloca { i32, { float }, [4 x i16] }
  %at2 = getelementptr i8, ptr %s, i64 2
  %at4 = getelementptr i8, ptr %s, i64 4
  %at12 = getelementptr i8, ptr %at4, i64 8
`+strings.NewReplacer(";", "\n", "memcpy", "call void @llvm.memcpy.p0.p0.i64").Replace(body)+"\nret void\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	f, err := m.Function("f")
	if err != nil {
		t.Fatal(err)
	}
	var cache analyses.Cache
	cache.Start(f)
	slot := slots.Of(&cache, f.Entry().First())
	if slot.Escape != nil {
		return "escapes by " + slot.Escape.Op.String()
	}
	var words []string
	for _, p := range slot.Partitions(slot.Slices) {
		words = append(words, fmt.Sprint(p, " ", p.DeclaredType(m.Layout)))
	}
	for _, v := range slot.Dead {
		words = append(words, "dead "+v.Op.String())
	}
	return strings.Join(words, "; ")
}

func TestPartitions(t *testing.T) {
	for _, test := range []struct{ name, body, want string }{
		{"a copy is cut around a float", "memcpy(ptr %s, ptr %p, i64 16, i1 false); load float, ptr %at4", "[0, 4) i32; [4, 8) float; [8, 16) [4 x i16]"},
		{"a volatile copy is not", "memcpy(ptr %s, ptr %p, i64 8, i1 true); load float, ptr %at4", "[0, 8) [8 x i8]"},
		{"nor is a copy within the slot", "memcpy(ptr %s, ptr %at4, i64 8, i1 false); load float, ptr %at4", "[0, 12) [12 x i8]"},
		{"a copy of unknown length reaches the end", "memcpy(ptr %at12, ptr %p, i64 %n, i1 false)", "[12, 16) [2 x i16]"},
		{"floats that overlap", "load float, ptr %s; load float, ptr %at2; load i8, ptr %at12", "[0, 6) [6 x i8]; [12, 13) [1 x i8]"},
		{"an access that runs over the end", "load double, ptr %at12", "[12, 20) [8 x i8]"},
		{"an access before the start", "%q = getelementptr i8, ptr %s, i64 -1; store i32 0, ptr %q", "dead store"},
		{"a copy onto itself", "memcpy(ptr %at4, ptr %at4, i64 4, i1 false)", "dead call"},
		{"a select covers what is read through it", "%q = select i1 %c, ptr %at4, ptr %p; %r = getelementptr i8, ptr %q, i64 2; load i16, ptr %r", "[4, 8) float"},
		{"a copy through a select", "%q = select i1 %c, ptr %at4, ptr %p; memcpy(ptr %s, ptr %q, i64 8, i1 false)", "escapes by select"},
		{"a stored address", "store ptr %at12, ptr %p", "escapes by store"},
		{"a variable index", "getelementptr i8, ptr %at4, i64 %n", "escapes by getelementptr"},
	} {
		if got := describe(t, test.body); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
