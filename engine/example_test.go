package engine_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

func Example() {
	rewriter, err := engine.New(engine.Config{Rules: []engine.Rules{{Name: "mine.rules", Text: `
rule mul_to_shl {
  %r = mul %x, C
  when is_pow2(C)
  =>
  %r = shl %x, $(log2(C))
}`}}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := rewriter.Rewrite(os.Stdout, "in.ll", []byte(`define i32 @f(i32 %x) {
  %r = mul i32 %x, 8
  ret i32 %r
}
`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Firings)
	// Output:
	// define i32 @f(i32 %x) {
	//   %r = shl i32 %x, 3
	//   ret i32 %r
	// }
	// [{mine.mul_to_shl f 2}]
}

// A guard function and an action of one's own: loads from a device's registers are marked.
func ExampleExtension() {
	isRegister := engine.Func1("is_register(p)", "The address is a device register.", func(_ engine.Context, p *ir.Value) bool {
		return p.Op == ir.OpGlobal && strings.HasPrefix(p.Name, "mmio_")
	})
	mark := engine.Action2("mark ACCESS as KIND", "Attach empty metadata.", func(c engine.Context, access *ir.Value, kind string) {
		access.SetMetadata(kind, c.Function().NewTuple())
	})
	rewriter, err := engine.New(engine.Config{
		Extensions: []engine.Extension{isRegister, mark},
		Rules: []engine.Rules{{Name: "device.rules", Text: `
rule mark_register_load {
  %v = load %p
  when is_register(%p) && !has_metadata(%v, "device")
  =>
  mark %v as $("device")
}`}},
	})
	if err != nil {
		log.Fatal(err)
	}
	_, err = rewriter.Rewrite(os.Stdout, "in.ll", []byte(`@mmio_status = external global i32
define i32 @poll() {
  %s = load i32, ptr @mmio_status, align 4
  ret i32 %s
}
`))
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// @mmio_status = external global i32
	// define i32 @poll() {
	//   %s = load i32, ptr @mmio_status, align 4, !device !0
	//   ret i32 %s
	// }
	// !0 = !{}
}

func ExampleContext_Analyses() {
	inLoop := engine.Func1("in_loop(v)", "The instruction is in a loop.", func(c engine.Context, v *ir.Value) bool {
		return loops.Of(c.Analyses()).Innermost(v.Block) != nil
	})
	rewriter, err := engine.New(engine.Config{Extensions: []engine.Extension{inLoop}, Rules: []engine.Rules{{Name: "hot.rules", Text: `
rule double {
  %r = mul %x, 2
  when in_loop(%r)
  =>
  %r = add %x, %x
}`}}})
	if err != nil {
		log.Fatal(err)
	}
	result, err := rewriter.Rewrite(io.Discard, "in.ll", []byte(`define void @f(i32 %x) {
  %before = mul i32 %x, 2
  br label %loop
loop:
  %inside = mul i32 %x, 2
  br label %loop
}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Firings)
	// Output: [{hot.double f 5}]
}

func ExampleEngine_Find() {
	e, err := engine.New(engine.Config{})
	if err != nil {
		log.Fatal(err)
	}
	pattern, err := e.LoadPattern("products", "%a = mul %x, C\n%r = add %a, %y\nwhen is_pow2(C)")
	if err != nil {
		log.Fatal(err)
	}
	m, err := ir.Parse("in.ll", []byte(`define i32 @f(i32 %x) {
  %scaled = mul i32 %x, 8
  %sum = add i32 1, %scaled
  ret i32 %sum
}`))
	if err != nil {
		log.Fatal(err)
	}
	found, err := e.Find(context.Background(), m, engine.FindOptions{Pattern: pattern, Text: true, Bound: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range found.Matches {
		fmt.Println(match.Function, match.Line, match.Bound["C"])
	}
	// Output: f 3 8
}
