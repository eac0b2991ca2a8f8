package engine

// This file finds the instructions that a sweep starts with.

import "github.com/rewrite/rewrite/ir"

// A listing has a function's reachable instructions in reverse post-order. Most passes change nothing, and the next
// then picks its roots from the opcodes, without going through the instructions again.
type listing struct {
	listedAt     uint64 // one more than the function's version
	instructions []*ir.Value
	opcodes      []ir.Op
}

// appendRoots appends the reachable instructions that have the opcode of some root of the current pass.
func (w *worker) appendRoots(order []*ir.Value) []*ir.Value {
	roots, blocks := w.pass.Roots, w.Func.Blocks
	if len(blocks) > 1 {
		blocks = w.Dom().Order()
	}
	w.markUnreachable(blocks, w.Func)
	if w.pass.onlyTerminators {
		for _, b := range blocks {
			if v := b.Terminator(); roots.Has(v.Op) {
				order = append(order, v)
			}
		}
		return order
	}
	if w.listedAt != w.Func.Version+1 {
		w.list(blocks)
	}
	for i, op := range w.opcodes {
		if roots.Has(op) {
			order = append(order, w.instructions[i])
		}
	}
	return order
}

func (w *worker) list(blocks []*ir.Block) {
	instructions, opcodes := w.instructions[:0], w.opcodes[:0]
	for _, b := range blocks {
		for v := b.First(); v != nil; v = v.Next() {
			if v.Op != ir.OpDebug {
				instructions, opcodes = append(instructions, v), append(opcodes, v.Op)
			}
		}
	}
	w.listing = listing{w.Func.Version + 1, instructions, opcodes}
}
