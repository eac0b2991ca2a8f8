// Branch weights: how often each edge of a terminator, or each arm of a select, is taken.

package ir

import (
	"math"
	"slices"
)

// Weights returns the numbers in v's !prof branch_weights, or nil if it has none.
func (v *Value) Weights() (weights []uint64) {
	profile := v.Metadata("prof")
	if kind, _ := profile.Operand(0).Text(); kind != "branch_weights" {
		return nil
	}
	for i := 1; i < profile.NumOperands(); i++ {
		if constant := profile.Operand(i).Constant(); constant != nil && constant.Op == OpConstInt {
			weight, _ := constant.literal().Uint64()
			weights = append(weights, weight)
		}
	}
	return weights
}

// NewWeights returns a node for !prof. Weights too large for its 32 bits are scaled down together.
func (f *Function) NewWeights(weights []uint64) Metadata {
	divisor := slices.Max(weights)/(math.MaxUint32+1) + 1
	operands := []Metadata{StringMetadata("branch_weights")}
	for _, weight := range weights {
		operands = append(operands, ConstantMetadata(ConstInt(I32, NewUint(32, weight/divisor))))
	}
	return f.NewTuple(operands...)
}

// SetIncoming makes the phi v take value on every edge from pred.
func (v *Value) SetIncoming(pred *Block, value *Value) {
	for _, i := range v.Block.Func.findAll(nil, &v.extra.blocks, pred) {
		v.SetOperand(i, value)
	}
}
