package engine

import (
	"sync"
	"sync/atomic"

	"github.com/rewrite/rewrite/engine/internal/compiler"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file finds the rules that could match an instruction: first by its shape, and then by its
// traits. The answer for each shape is worked out when the shape first occurs, and a rule that
// passes both steps for no instruction is never even decoded.

type pass struct {
	*rule.Pass
	*rule.PassIndex
	program *compiler.Program
	// number is among the run's passes, and firstRule among the rules of them all.
	number, firstRule int
	// rules is for reports, since it may load the whole file.
	rules     func() []*rule.Rule
	condition native.Eval[bool]
	// onlyTerminators is set if no other instruction can be a root.
	onlyTerminators bool
	byRoot          [ir.NumOps]atomic.Pointer[rootIndex]
}

func newPass(program *compiler.Program, source *rule.Pass, number, firstRule int) *pass {
	p := &pass{Pass: source, PassIndex: source.Index.Get(), program: program, number: number, firstRule: firstRule, onlyTerminators: true}
	p.rules = sync.OnceValue(func() []*rule.Rule { return program.Rules(source) })
	if source.When != nil {
		p.condition = guard.Condition(source.When)
	}
	for op := range ir.OpDebug {
		p.onlyTerminators = p.onlyTerminators && (op.IsTerminator() || !p.Roots.Has(op))
	}
	return p
}

// An entry is a rule in its place in a pass.
type entry struct {
	pass  *pass
	place int
}

func (e entry) rule() *rule.Rule { return e.pass.rules()[e.place] }

// number is among the rules of all passes.
func (e entry) number() int { return e.pass.firstRule + e.place }

// A rootIndex is what a pass has for one opcode.
type rootIndex struct {
	*rule.RootIndex
	matchers []atomic.Pointer[matcher] // for each of the tests
}

func (p *pass) indexFor(op ir.Op) *rootIndex {
	if p.byRoot[op].Load() == nil {
		index := p.ByRoot[op].Get()
		p.byRoot[op].CompareAndSwap(nil, &rootIndex{index, make([]atomic.Pointer[matcher], index.Tests.Len())})
	}
	return p.byRoot[op].Load()
}

func (p *pass) matcher(index *rootIndex, i int) *matcher {
	if index.matchers[i].Load() == nil {
		test := index.Tests.At(i)
		variant := p.program.Code(p.Pass, int(test.Rule)).Variant(int(test.Variant))
		index.matchers[i].CompareAndSwap(nil, newMatcher(entry{p, int(test.Rule)}, variant))
	}
	return index.matchers[i].Load()
}

// A dispatcher is one worker's cache of the variants that each pass has for each shape.
type dispatcher struct {
	slots    []dispatchSlot // open addressing, never more than half full
	used     int
	admitted []candidate
	chosen   []*matcher
}

type dispatchSlot struct {
	shape      rule.Shape
	needs      rule.Traits // of any candidate
	pass       int32
	start, end int32 // in admitted
}

type candidate struct {
	needs   rule.Traits
	place   int      // in its rootIndex
	matcher *matcher // nil until an instruction has the traits
}

func (d *dispatcher) slot(pass int32, s rule.Shape) *dispatchSlot {
	const fibonacci = 0x9e3779b97f4a7c15
	mask := uint64(len(d.slots) - 1)
	for i := (uint64(s^s>>29) + uint64(pass)<<20) * fibonacci >> 40 & mask; ; i = (i + 1) & mask {
		if slot := &d.slots[i]; slot.shape == s && slot.pass == pass || slot.shape == 0 {
			return slot
		}
	}
}

func (d *dispatcher) grow() {
	old := d.slots
	d.slots = make([]dispatchSlot, max(128, 4*len(old)))
	for _, slot := range old {
		if slot.shape != 0 {
			*d.slot(slot.pass, slot.shape) = slot
		}
	}
}

func (d *dispatcher) admit(slot *dispatchSlot, p *pass, index *rootIndex, shape rule.Shape) {
	*slot = dispatchSlot{shape: shape, pass: int32(p.number), start: int32(len(d.admitted))}
	index.Tests.Admitting(shape, func(i int, needs rule.Traits) {
		d.admitted, slot.needs = append(d.admitted, candidate{needs: needs, place: i}), slot.needs|needs
	})
	slot.end = int32(len(d.admitted))
	d.used++
}

// candidates returns the matchers of the current pass to try on v, in file order. The list lasts until the next call.
func (w *worker) candidates(v *ir.Value) []*matcher {
	d, p := &w.dispatcher, w.pass
	if 2*d.used >= len(d.slots) {
		d.grow()
	}
	index := p.indexFor(v.Op)
	shape := index.ShapeOf(v)
	slot := d.slot(int32(p.number), shape)
	if slot.shape == 0 {
		d.admit(slot, p, index, shape)
	}
	var traits rule.Traits
	if slot.needs != 0 {
		traits = rule.OwnTraits(v)
	}
	d.chosen = d.chosen[:0]
	knowsNeighbours := false
	for i := slot.start; i < slot.end; i++ {
		c := &d.admitted[i]
		lacking := c.needs &^ traits
		if lacking != 0 && !knowsNeighbours && lacking.AreOfNeighbours() {
			traits, knowsNeighbours = traits|rule.NeighbourTraits(v), true
			lacking &^= traits
		}
		if lacking != 0 {
			continue
		}
		if c.matcher == nil {
			c.matcher = p.matcher(index, c.place)
		}
		d.chosen = append(d.chosen, c.matcher)
	}
	return d.chosen
}
