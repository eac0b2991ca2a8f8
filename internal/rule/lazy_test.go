package rule

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/native"
)

type storedTrees struct {
	Shared *Var
	List   *LazyList[*Expr]
	Each   []*Lazy[*Expr]
}

// tree has fields that differ from those of the next size, so that memory which was not cleared would show.
func tree(size int, shared *Var) *Expr {
	e := &Expr{Op: List, Kind: native.Int, Int: size % 3, Text: strings.Repeat("x", size%2*size%100)}
	if size%2 == 0 {
		e.Var = shared
	}
	for _, part := range []int{size / 2, size - 1 - size/2} {
		if part > 0 {
			e.Args = append(e.Args, tree(part, shared))
		}
	}
	return e
}

func TestLazyValuesAreDecodedAsTheyWereStored(t *testing.T) {
	sizes := []int{2, 1, 500, 3, 499, 2000, 2, 2000}
	stored := storedTrees{Shared: &Var{Name: "x", Kind: native.Int, Slot: 3}, List: new(LazyList[*Expr])}
	for _, size := range sizes {
		stored.List.Append(Ready(tree(size, stored.Shared)))
		stored.Each = append(stored.Each, Ready(tree(size, stored.Shared)))
	}
	table := native.NewTable(nil)
	got := Decode[storedTrees](string(Encode(stored, table)), table)
	if got.List.Len() != len(sizes) {
		t.Fatalf("the list has %d items", got.List.Len())
	}
	for i, size := range sizes {
		check := func(e *Expr) {
			if !reflect.DeepEqual(e, stored.List.At(i)) || size%2 == 0 && e.Var != got.Shared {
				t.Errorf("tree %d, of %d nodes, is not what was stored", i, size)
			}
		}
		check(got.List.At(i))
		got.Each[i].Borrow(check)
	}
	for i := range sizes {
		if !reflect.DeepEqual(got.List.At(i), got.Each[i].Get()) {
			t.Errorf("borrowing has changed tree %d", i)
		}
	}
}
