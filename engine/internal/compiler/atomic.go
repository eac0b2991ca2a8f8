package compiler

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// This file checks what is particular to atomic instructions.

func (c *checker) exchange(in *rule.Instruction, operation *dsl.Token) {
	switch known := ir.RMWOperations(); {
	case operation != nil && slices.Contains(known, operation.Value):
		in.Atomicity.RMWOperation = operation.Value
	case operation != nil:
		fail(c.source.At(*operation), "%s is not an operation of atomicrmw%s", operation.Value, spelling.DidYouMean(operation.Value, known))
	case c.replacing:
		fail(in.At, "a new atomicrmw needs its operation, such as add")
	}
}

func (c *checker) orderings(in *rule.Instruction, written []dsl.Ordering) {
	var places []*ir.Ordering
	switch {
	case in.Op == ir.OpCmpXchg:
		places = []*ir.Ordering{&in.Ordering, &in.Atomicity.FailureOrdering}
	case in.Atomic || in.Op == ir.OpAtomicRMW || in.Op == ir.OpFence:
		places = []*ir.Ordering{&in.Ordering}
	case written != nil:
		fail(c.source.At(written[0].Word), "only an atomic instruction has an ordering")
	}
	if written != nil && strings.HasPrefix(written[0].Word.Value, "syncscope") {
		scope := written[0].Word
		if name := strings.TrimPrefix(scope.Value, "syncscope("); strings.Count(name, `"`) != 2 || name[0] != '"' || !strings.HasSuffix(name, `")`) {
			fail(c.source.At(scope), `write syncscope("NAME")`)
		}
		in.Atomicity.SyncScope, written = scope.Value, written[1:]
	}
	for i, ordering := range written {
		at := c.source.At(ordering.Word)
		if i == len(places) || strings.HasPrefix(ordering.Word.Value, "syncscope") {
			fail(at, "unexpected %s after the ordering", ordering.Word.Value)
		}
		for places[i].String() != ordering.Word.Value {
			*places[i]++
		}
		if o := *places[i]; (c.replacing || !in.Atomic) && (!in.Op.AllowsOrdering(o) || i == 1 && !ir.OpLoad.AllowsOrdering(o)) {
			fail(at, "%s cannot have the ordering %s here", in.Op, o)
		}
	}
	if c.replacing && len(written) < len(places) && in.Op == ir.OpCmpXchg {
		fail(in.At, "a new cmpxchg needs two orderings, for success and for failure")
	} else if c.replacing && len(written) < len(places) {
		fail(in.At, "a new atomic access needs its ordering, such as monotonic, after the address")
	}
}
