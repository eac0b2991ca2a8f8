package diagram

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

const plenty = 1 << 22

// randomTerm uses every operation on the variables, which have one width.
func randomTerm(b *term.Builder, random *rand.Rand, variables []*term.Term, depth int) *term.Term {
	width := variables[0].Width
	if depth == 0 {
		if random.IntN(4) == 0 {
			return b.Int(width, random.Int())
		}
		return variables[random.IntN(len(variables))]
	}
	operand := func() *term.Term { return randomTerm(b, random, variables, random.IntN(depth)) }
	switch op := term.Not + term.Op(random.IntN(int(term.SExt-term.Not+1))); op {
	case term.Not:
		return b.Not(operand())
	case term.If, term.Eq, term.ULT, term.SLT:
		return b.If(b.Apply(max(op, term.Eq), operand(), operand()), operand(), operand())
	case term.Concat, term.Extract:
		return b.Extract(b.Apply(term.Concat, operand(), operand()), random.IntN(width+1), width)
	case term.SExt:
		return b.SExt(b.Extract(operand(), 0, 1+random.IntN(width)), width)
	default:
		return b.Apply(op, operand(), operand())
	}
}

// For each result that a term could have, the diagram must find inputs just when the evaluator does.
func TestSolveAgreesWithEvaluation(t *testing.T) {
	for seed := range uint64(1500) {
		random, b := rand.New(rand.NewPCG(seed, 0)), term.NewBuilder()
		width := 1 + random.IntN(5)
		x, y := b.Var("x", width), b.Var("y", width)
		value := randomTerm(b, random, []*term.Term{x, y}, 3)
		program, possible := term.Compile(value), map[int]bool{}
		for inputs := range uint64(1) << (2 * width) {
			for i := range program.Vars {
				program.Set(i, ir.NewUint(width, inputs>>(i*width)))
			}
			result, _ := program.Run().Uint64()
			possible[int(result)] = true
		}
		for result := range 1 << width {
			goal := b.Is(value, result)
			if model, decided := Solve(goal, plenty); !decided || (model != nil) != possible[result] || model != nil && !model.Holds(goal) {
				t.Fatalf("seed %d, result %d: decided %t, model %v, possible %t", seed, result, decided, model, possible[result])
			}
		}
	}
}

func TestWideSumsAreDecidedAndProductsAreNot(t *testing.T) {
	b := term.NewBuilder()
	x, y := b.Var("x", 128), b.Var("y", 128)
	sum := b.Apply(term.Add, b.Apply(term.And, x, y), b.Apply(term.Or, x, y))
	if model, decided := Solve(b.Differ(sum, b.Apply(term.Add, x, y)), 20_000); !decided || model != nil {
		t.Errorf("(x & y) + (x | y) != x + y: decided %t, model %v", decided, model)
	}
	if _, decided := Solve(b.Is(b.Apply(term.Mul, x, y), 1), 20_000); decided {
		t.Error("a product of 128 bits was decided within the steps")
	}
}
