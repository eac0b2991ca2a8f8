package term

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/ir"
)

func TestArithmeticAgreesWithTheProcessor(t *testing.T) {
	b, double, random := NewBuilder(), Format{11, 52}, rand.New(rand.NewPCG(1, 2))
	number := func() float64 {
		exponent := []int{random.IntN(60) - 30, random.IntN(2090) - 1070}[random.IntN(2)]
		return math.Ldexp(1+math.Float64frombits(math.Float64bits(random.Float64())>>random.IntN(52)<<random.IntN(2))/2, exponent)
	}
	of := func(x float64) *Term { return b.Const(ir.NewUint(64, math.Float64bits(x))) }
	for range 2000 {
		x, y, z := number(), number(), -number()
		for name, pair := range map[string][2]*Term{
			"sum":       {b.Arithmetic(FAdd, double, of(x), of(z)), of(x + z)},
			"product":   {b.Arithmetic(FMul, double, of(x), of(y)), of(x * y)},
			"quotient":  {b.Arithmetic(FDiv, double, of(x), of(y)), of(x / y)},
			"remainder": {b.Arithmetic(FRem, double, of(x), of(y)), of(math.Mod(x, y))},
			"fma":       {b.Arithmetic(FMA, double, of(x), of(y), of(z)), of(math.FMA(x, y, z))},
			"root":      {b.Arithmetic(FSqrt, double, of(x)), of(math.Sqrt(x))},
			"narrowing": {b.Convert(double, Format{8, 23}, of(x)), b.Const(ir.NewUint(32, uint64(math.Float32bits(float32(x)))))},
		} {
			if !math.IsInf(x+y+z, 0) && pair[0] != pair[1] {
				t.Fatalf("the %s of %x, %x and %x is %#x, not %#x", name, x, y, z, pair[0].Value.Big(), pair[1].Value.Big())
			}
		}
	}
}
