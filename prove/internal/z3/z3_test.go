package z3

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/internal/testenv"
	"github.com/rewrite/rewrite/ir"
)

const ampleEffort = 50_000_000

func start(t *testing.T) *Session {
	s, err := Start(t.Context(), testenv.Tool(t, "z3"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func expect(t *testing.T, s *Session, want Answer, goal *term.Term, effort int, universal ...*term.Term) term.Model {
	t.Helper()
	got, model, err := s.Check(goal, universal, effort)
	if err != nil || got != want {
		text, _ := term.Assertion(goal, universal)
		t.Fatalf("got %v and %v, want %v, for\n%s", got, err, want, text)
	}
	return model
}

// The evaluator, the builder's shortcuts and z3 must give each operation one meaning, division by zero included.
func TestOperationsAgree(t *testing.T) {
	s, random := start(t), rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{1, 3, 8, 70} {
		edges := []ir.Int{ir.NewInt(width, 0), ir.NewInt(width, 1), ir.NewInt(width, 2), ir.AllOnes(width), ir.SignedMin(width), ir.NewUint(width, random.Uint64())}
		for _, a := range edges {
			for _, c := range edges {
				b := term.NewBuilder()
				x, y := b.Var("x", width), b.Var("y", width)
				results := []*term.Term{b.Not(x), b.SExt(x, width+3), b.Extract(x, width/2, width-width/2)}
				for op := term.And; op <= term.Concat; op++ {
					if op != term.If {
						results = append(results, b.Apply(op, x, y))
					}
				}
				model, differs := term.Model{x: a, y: c}, b.False
				for _, result := range results {
					value := b.Literal(result.Width, model.Value(result))
					shortcuts := []map[*term.Term]*term.Term{nil, {x: b.Const(a)}, {y: b.Const(c)}}
					if a.Eq(c) {
						shortcuts = append(shortcuts, map[*term.Term]*term.Term{y: x})
					}
					for _, known := range shortcuts {
						differs = b.Or(differs, b.Differ(b.Substitute(result, known), value))
					}
				}
				expect(t, s, Unsatisfiable, b.And(b.Eq(x, b.Const(a)), b.Eq(y, b.Const(c)), differs), ampleEffort)
			}
		}
	}
}

func TestSessionOutlivesGivingUp(t *testing.T) {
	s, b := start(t), term.NewBuilder()
	x, y, flag := b.Var("x", 70), b.Var("y", 70), b.Var("flag", term.Bool)
	whole := b.Apply(term.Add, b.Apply(term.Mul, b.Apply(term.UDiv, x, y), y), b.Apply(term.URem, x, y))
	for _, effort := range []int{1, 1000, 100_000} {
		expect(t, s, Unknown, b.Differ(whole, x), effort)
		goal := b.And(flag, b.Is(b.Apply(term.Add, x, b.Int(70, 3)), 1))
		if model := expect(t, s, Satisfiable, goal, ampleEffort); !model.Holds(goal) {
			t.Errorf("the model %v does not satisfy the goal", model)
		}
	}
	s.Forget()
	expect(t, s, Satisfiable, b.Not(b.Apply(term.ULT, x, y)), ampleEffort, y)
	expect(t, s, Unsatisfiable, b.Apply(term.ULT, y, x), ampleEffort, y)
}
