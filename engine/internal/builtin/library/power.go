package library

// This file computes the powers on which every C library agrees.

import (
	"math"
	"math/big"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxExponent is the greatest power of 2 that a double holds.
const maxExponent = 1023

// leastNormal has the least normal number of each type whose powers are computed.
var leastNormal = map[*ir.Type]float64{ir.Float: 0x1p-126, ir.Double: 0x1p-1022}

func exactPower(_ *native.Context, base, exponent *ir.Value) *ir.Value {
	x, knownX := base.Float()
	y, knownY := exponent.Float()
	least, supported := leastNormal[base.Type.Scalar()]
	if !knownX || !knownY || !supported || x == 0 || math.IsNaN(x) || math.IsInf(x, 0) || y != math.Trunc(y) || math.Abs(y) > maxExponent {
		return nil
	}
	power, factor := big.NewFloat(1), big.NewFloat(x)
	step := power.Mul
	if y < 0 {
		step = power.Quo
	}
	for range int(math.Abs(y)) {
		if step(power, factor).Acc() != big.Exact {
			return nil
		}
	}
	result, accuracy := power.Float64()
	if accuracy != big.Exact || math.Abs(result) < least {
		return nil
	}
	constant, _ := ir.ConstFloat(base.Type, result)
	return constant
}
