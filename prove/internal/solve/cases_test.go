package solve

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

// A random term is computed twice: by the builder, with all that it simplifies, and plainly on numbers.
// No shortcut may rule out that the term has the value that it is seen to have.
func TestShortcutsKeepEverySolution(t *testing.T) {
	const width = 8
	s, random := New(t.Context(), testenv.Tool(t, "z3"), 1), rand.New(rand.NewPCG(1, 2))
	defer s.Close()
	for range 150 {
		b := term.NewBuilder()
		pinned := b.True
		var build func(depth int) (symbolic, concrete *term.Term)
		build = func(depth int) (symbolic, concrete *term.Term) {
			if depth == 0 {
				concrete = b.Int(width, []int{random.IntN(256), random.IntN(10) - 1}[random.IntN(2)])
				if random.IntN(3) == 0 {
					return concrete, concrete
				}
				symbolic = b.Var(concrete.Value.String(), width)
				pinned = b.And(pinned, b.Eq(symbolic, concrete))
				return symbolic, concrete
			}
			x, knownX := build(depth - 1)
			y, knownY := build(random.IntN(depth))
			op, cut, form := term.Add+term.Op(random.IntN(int(term.AShr-term.Add)+1)), 1+random.IntN(width-1), random.IntN(10)
			apply := func(x, y *term.Term) *term.Term {
				switch form {
				case 0:
					return b.SExt(b.Extract(x, cut, width-cut), width)
				case 1:
					return b.Join(b.Extract(x, cut, width-cut), b.Extract(y, 0, cut))
				case 2:
					return b.If(b.Apply(term.SLT, x, y), b.Not(x), y)
				case 3:
					return b.Apply(term.And+term.Op(cut%3), x, y)
				case 4:
					return b.Minus(x, y)
				}
				return b.Apply(op, x, y)
			}
			return apply(x, y), apply(knownX, knownY)
		}
		symbolic, concrete := build(3)
		goal := b.And(pinned, b.Eq(symbolic, concrete))
		simplified := term.NewBuilder().Import(b.CancelPolynomials(b.Propagate(goal)), nil, ir.Int{})
		if draw(simplified, largestDiagram).answer == Unsatisfiable {
			t.Fatalf("simplification loses a solution of\n%s", term.IntegerAssertion(goal, false, false))
		}
		for mode := 0; mode < 4 && s.start(); mode++ {
			if ruledOut, err := s.session.RuleOut(goal, mode&1 != 0, mode&2 != 0, 20_000); ruledOut || err != nil {
				t.Fatalf("algebra loses a solution (error: %v) of\n%s", err, term.IntegerAssertion(goal, mode&1 != 0, mode&2 != 0))
			}
		}
	}
}
