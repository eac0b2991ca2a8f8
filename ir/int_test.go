package ir

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// randomInt favours the values at which arithmetic overflows.
func randomInt(random *rand.Rand, width int) Int {
	n := NewInt(width, random.Int64N(5)-2)
	switch random.IntN(4) {
	case 0:
		return n
	case 1:
		return n.Add(SignedMin(width))
	case 2:
		return n.Add(NewInt(width, 1).Shl(random.IntN(width)))
	}
	for range width/64 + 1 {
		n = n.Shl(64).Or(NewUint(width, random.Uint64()))
	}
	return n
}

func TestIntAgainstBig(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, width := range []int{1, 2, 7, 8, 16, 32, 63, 64, 65, 128, 200} {
		modulus := new(big.Int).Lsh(big.NewInt(1), uint(width))
		half := new(big.Int).Rsh(modulus, 1)
		for range 400 {
			a, b, n := randomInt(random, width), randomInt(random, width), random.IntN(width+2)
			ua, ub, sa, sb := a.Big(), b.Big(), a.SignedBig(), b.SignedBig()
			z := func() *big.Int { return new(big.Int) }
			value := func(name string, got Int, want *big.Int) {
				if got.Width() != width || got.Big().Cmp(z().Mod(want, modulus)) != 0 {
					t.Fatalf("i%d %s of %v, %v, %d: got %v, want %v", width, name, a, b, n, got, want)
				}
			}
			truth := func(name string, got, want bool) {
				if got != want {
					t.Fatalf("i%d %s of %v, %v, %d: got %v", width, name, a, b, n, got)
				}
			}
			overflow := func(name string, unsigned, signed bool, u, s *big.Int) {
				truth("unsigned overflow in "+name, unsigned, u.Sign() < 0 || u.Cmp(modulus) >= 0)
				truth("signed overflow in "+name, signed, s.Cmp(z().Neg(half)) < 0 || s.Cmp(half) >= 0)
			}
			value("signed", a, sa)
			value("add", a.Add(b), z().Add(ua, ub))
			value("sub", a.Sub(b), z().Sub(ua, ub))
			value("mul", a.Mul(b), z().Mul(ua, ub))
			value("abs", a.Abs(), z().Abs(sa))
			value("and", a.And(b), z().And(ua, ub))
			value("or", a.Or(b), z().Or(ua, ub))
			value("xor", a.Xor(b), z().Xor(ua, ub))
			value("not", a.Not(), z().Not(ua))
			value("shl", a.Shl(n), z().Lsh(ua, uint(n)))
			value("lshr", a.LShr(n), z().Rsh(ua, uint(n)))
			value("ashr", a.AShr(n), z().Rsh(sa, uint(n)))
			value("mask", LowMask(width, n), z().Not(z().Lsh(big.NewInt(-1), uint(n))))
			value("extend and truncate", a.SExt(width+n).Trunc(width), ua)
			if !b.IsZero() {
				value("udiv", a.UDiv(b), z().Quo(ua, ub))
				value("urem", a.URem(b), z().Rem(ua, ub))
				value("sdiv", a.SDiv(b), z().Quo(sa, sb))
				value("srem", a.SRem(b), z().Rem(sa, sb))
			}
			overflow("add", a.UAddOverflows(b), a.SAddOverflows(b), z().Add(ua, ub), z().Add(sa, sb))
			overflow("sub", a.USubOverflows(b), a.SSubOverflows(b), z().Sub(ua, ub), z().Sub(sa, sb))
			overflow("mul", a.UMulOverflows(b), a.SMulOverflows(b), z().Mul(ua, ub), z().Mul(sa, sb))
			overflow("shl", a.UShlOverflows(n), a.SShlOverflows(n), z().Lsh(ua, uint(n)), z().Lsh(sa, uint(n)))
			truth("eq", a.Eq(b), ua.Cmp(ub) == 0)
			truth("ule", a.ULE(b), ua.Cmp(ub) <= 0)
			truth("slt", a.SLT(b), sa.Cmp(sb) < 0)
			truth("sext", a.SExt(width+n).SignedBig().Cmp(sa) == 0, true)
			truth("zext", a.ZExt(width+n).Big().Cmp(ua) == 0, true)
			truth("string", a.String() == sa.String(), true)

			digits := z().Add(ua, modulus).Text(2)[1:]
			truth("ones", a.OnesCount() == strings.Count(digits, "1"), true)
			truth("leading zeros", a.LeadingZeros() == width-len(strings.TrimLeft(digits, "0")), true)
			truth("trailing zeros", a.TrailingZeros() == width-len(strings.TrimRight(digits, "0")), true)
			reversed := []byte(digits)
			slices.Reverse(reversed)
			want, _ := z().SetString(string(reversed), 2)
			value("bit reversal", a.BitReverse(), want)
			if width%8 == 0 {
				bytes := ua.FillBytes(make([]byte, width/8))
				slices.Reverse(bytes)
				value("byte swap", a.ByteSwap(), z().SetBytes(bytes))
			}
		}
	}
}

func TestNarrowIntDoesNotAllocate(t *testing.T) {
	a, b := NewInt(64, -12345), NewInt(64, 77)
	if n := testing.AllocsPerRun(10, func() { a = a.Mul(b).SDiv(b).AShr(1).Trunc(40).SExt(64).ByteSwap() }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
