package ssa_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/ir"
)

func TestReplaceLoads(t *testing.T) {
	const load, use = "%v = load i32, ptr %p;", "ret i32 %v"
	for _, test := range []struct {
		name, body string // lines end in semicolons
		phis       int
		returns    string
	}{
		{"never written", load + use, 0, "undef"},
		{"set once on entry", "store i32 %x, ptr %p; br label %j; j:;" + load + use, 0, "%x"},
		{"read before it is set on entry", load + "store i32 %x, ptr %p;" + use, 0, "undef"},
		{"set on entry to what it held", load + "store i32 %v, ptr %p;" + use, 0, "undef"},
		{"the last store wins", "store i32 1, ptr %p; store i32 2, ptr %p;" + load + "store i32 3, ptr %p;" + use, 0, "2"},
		{"one value on both arms", "br i1 %c, label %a, label %b; a:; store i32 %x, ptr %p; br label %j; b:; store i32 %x, ptr %p; br label %j; j:;" + load + use, 0, "%x"},
		{"one arm only", "br i1 %c, label %a, label %j; a:; store i32 %x, ptr %p; br label %j; j:;" + load + use, 1, "%s"},
		{"a dead join", "br i1 %c, label %a, label %j; a:; store i32 %x, ptr %p; br label %j; j:; store i32 5, ptr %p;" + load + use, 0, "5"},
		{"read before written in a loop", "br label %l; l:;" + load + "store i32 %x, ptr %p; br i1 %c, label %l, label %e; e:;" + use, 1, "%s"},
		{"assigned to itself", "store i32 7, ptr %p; br label %l; l:;" + load + "store i32 %v, ptr %p; br i1 %c, label %l, label %e; e:;" + use, 0, "7"},
		{"through an irreducible loop", `store i32 1, ptr %p; br i1 %c, label %w, label %h; w:; store i32 2, ptr %p; br label %h; h:;
			br i1 %c, label %a, label %b; a:; br label %b; b:; br i1 %c, label %a, label %e; e:;` + load + use, 1, "%s"},
		{"an unreachable cycle", "unreachable; l:;" + load + "store i32 %v, ptr %p; br i1 %c, label %l, label %e; e:;" + use, 0, "poison"},
	} {
		t.Run(test.name, func(t *testing.T) {
			m, err := ir.Parse("test.ll", []byte("define i32 @f(ptr %p, i32 %x, i1 %c) {\n"+strings.ReplaceAll(test.body, ";", "\n")+"\n}\n"))
			if err != nil {
				t.Fatal(err)
			}
			f, err := m.Function("f")
			if err != nil {
				t.Fatal(err)
			}
			var loads []*ir.Value
			var defs []ssa.Def
			for v := range f.Instructions() {
				if v.Op == ir.OpLoad {
					loads = append(loads, v)
				} else if v.Op == ir.OpStore {
					defs = append(defs, ssa.Def{At: v, Value: v.Operand(0)})
				}
			}
			var cache analyses.Cache
			cache.Start(f)
			phis := ssa.ReplaceLoads(&cache, "s", loads, defs)
			if err := ir.Verify(f); err != nil {
				t.Fatal(err)
			}
			if got := f.Blocks[len(f.Blocks)-1].Terminator().Operand(0).Ref(); len(phis) != test.phis || got != test.returns {
				t.Errorf("%d phis and returns %s, want %d and %s:\n%s", len(phis), got, test.phis, test.returns, f)
			}
		})
	}
}
