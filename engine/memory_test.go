package engine_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine"
)

// distinctModule returns 256 KiB of IR with names, types and features that no other n gives.
func distinctModule(n int) []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "; %s\n%%s%d = type { i32, [%d x i8] }\n", strings.Repeat("x", 256<<10), n, n+1)
	for i := range 200 {
		fmt.Fprintf(&text, "declare void @g%d({ [2 x %%s%d], [%d x i16] })\n", i, n, 200*n+i)
	}
	fmt.Fprintf(&text, `define i32 @f%d(i32 %%x) "target-features"="+x%d" {
  %%slot = alloca [2 x %%s%d]
  store i32 %%x, ptr %%slot
  %%v = load i32, ptr %%slot
  %%r = mul i32 %%v, 8
  ret i32 %%r
}`, n, n, n)
	return []byte(text.String())
}

func liveHeap() int64 {
	// A pool's content outlives one collection, and the clean-up of a type follows another.
	for range 4 {
		runtime.GC()
		runtime.Gosched()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestInputsAreNotKept(t *testing.T) {
	rewriter, err := engine.New(engine.Config{})
	if err != nil {
		t.Fatal(err)
	}
	var results []*engine.Result // A caller may keep these.
	heapAfter := func(modules int) int64 {
		for range modules {
			result, err := rewriter.Rewrite(io.Discard, "in.ll", distinctModule(len(results)))
			if err != nil || len(result.Firings) == 0 {
				t.Fatalf("got %v, %v; want rewrites", result, err)
			}
			results = append(results, result)
		}
		return liveHeap()
	}
	before := heapAfter(10)
	growth := heapAfter(100) - before
	if t.Logf("100 inputs left %d bytes", growth); growth > 2<<20 {
		t.Error("the live heap grows with the number of inputs")
	}
	runtime.KeepAlive(rewriter)
	runtime.KeepAlive(results)
}
