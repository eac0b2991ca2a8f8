package diagram

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// Some x is below c unless c is 0, and none of those reaches d just when c is at most d.
func TestRelateQuantifiesTheOtherVariables(t *testing.T) {
	const width = 4
	b := term.NewBuilder()
	x, c, d := b.Var("x", width), b.Var("c", width), b.Var("d", width)
	possible := b.Apply(term.ULT, x, c)
	forbidden := b.And(possible, b.AtMost(d, x))
	all, allowed := Relate(b, possible, forbidden, []*term.Term{c, d}, plenty)
	onlyD := allowed.Over(func(position int) bool { return position == 1 })
	for i := range uint64(1) << width {
		for j := range uint64(1) << width {
			values := []ir.Int{ir.NewUint(width, i), ir.NewUint(width, j)}
			got := [...]bool{all.Holds(values), allowed.Holds(values), onlyD.Holds(values)}
			if want := [...]bool{i > 0, i > 0 && i <= j, j > 0}; got != want {
				t.Errorf("c = %d, d = %d: got %v, want %v", i, j, got, want)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 100 {
		if values := allowed.Sample(random); !allowed.Holds(values) {
			t.Errorf("the sample %v is not in the relation", values)
		}
	}
	if _, none := Relate(b, possible, possible, []*term.Term{c, d}, plenty); none.Sample(random) != nil {
		t.Error("an empty relation has a sample")
	}
	if all, allowed := Relate(b, possible, forbidden, []*term.Term{c, d}, 1); all != nil || allowed != nil {
		t.Error("one step gave a relation")
	}
}
