// This file holds the change to a branch that leaves the control-flow graph as it is.

package ir

// SwapSuccessors exchanges the two targets of a conditional br. The edges stay the same,
// so CFGVersion does too. The condition and the branch weights are the caller's to update.
func (v *Value) SwapSuccessors() {
	targets := v.extra.blocks
	targets[0], targets[1] = targets[1], targets[0]
	v.changed()
}
