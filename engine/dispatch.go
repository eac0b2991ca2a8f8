package engine

import (
	"sync"
	"sync/atomic"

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
	index     int
	condition native.Eval[bool]
	entries   []entry
	roots     rule.OpSet
	// onlyTerminators is set if no other instruction can be a root.
	onlyTerminators bool
	byRoot          [ir.NumOps]atomic.Pointer[rootIndex]
}

// An entry is a rule in its place in a pass.
type entry struct {
	rule  *rule.Rule
	index int // among the entries of all passes

	once     sync.Once
	matchers []atomic.Pointer[matcher] // one for each of the rule's variants
}

func newPass(source *rule.Pass, index, firstEntry int) *pass {
	p := &pass{Pass: source, index: index, entries: make([]entry, len(source.Rules))}
	if source.When != nil {
		p.condition = guard.Condition(source.When)
	}
	for i, r := range source.Rules {
		p.entries[i].rule, p.entries[i].index = r, firstEntry+i
		p.roots.AddAll(&r.Roots)
	}
	p.onlyTerminators = true
	for op := range ir.OpDebug {
		p.onlyTerminators = p.onlyTerminators && (op.IsTerminator() || !p.roots.Has(op))
	}
	return p
}

// matcher returns the matcher for one of the rule's variants.
func (e *entry) matcher(i int) *matcher {
	e.once.Do(func() { e.matchers = make([]atomic.Pointer[matcher], e.rule.Tests.Len()) })
	if e.matchers[i].Load() == nil {
		e.matchers[i].CompareAndSwap(nil, newMatcher(e, e.rule.Variant(i)))
	}
	return e.matchers[i].Load()
}

// A rootIndex is what a pass has for one opcode.
type rootIndex struct {
	forms []form // in file order
	// reads has the parts of a shape that any of them tests, and callees a bit for each callee that one names.
	// Shapes that differ only in the rest are one.
	reads   rule.Shape
	callees [16]uint64
}

// A form is a variant of a rule, by its place in a pass.
type form struct {
	mask, want     rule.Shape
	entry, variant int32
}

func (p *pass) indexFor(op ir.Op) *rootIndex {
	if index := p.byRoot[op].Load(); index != nil {
		return index
	}
	index, count := &rootIndex{reads: rule.OpcodeOnly}, 0
	for _, r := range p.Rules {
		if r.Roots.Has(op) {
			count += r.Tests.Len()
		}
	}
	index.forms = make([]form, 0, count)
	for i, r := range p.Rules {
		for j := 0; r.Roots.Has(op) && j < r.Tests.Len(); j++ {
			if test := r.Tests.At(j); (test.Want^rule.Shape(op))&test.Mask&rule.OpcodeOnly == 0 {
				index.forms, index.reads = append(index.forms, form{test.Mask, test.Want, int32(i), int32(j)}), index.reads|test.Reads()
				index.callees[test.Want.Callee()/64%16] |= 1 << (test.Want.Callee() % 64)
			}
		}
	}
	p.byRoot[op].Store(index)
	return index
}

func (index *rootIndex) shapeOf(v *ir.Value) rule.Shape {
	if index.reads == rule.OpcodeOnly {
		return rule.Shape(v.Op)
	}
	shape := rule.ShapeOf(v) & index.reads
	if callee := shape.Callee(); index.callees[callee/64%16]&(1<<(callee%64)) == 0 {
		return shape.WithoutCallee()
	}
	return shape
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
	needs          rule.Traits
	entry, variant int32
	matcher        *matcher // nil until an instruction has the traits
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
	*slot = dispatchSlot{shape: shape, pass: int32(p.index), start: int32(len(d.admitted))}
	commuted := shape.Commuted()
	for _, f := range index.forms {
		if shape&f.mask != f.want && commuted&f.mask != f.want {
			continue
		}
		if test := p.Rules[f.entry].Tests.At(int(f.variant)); test.Admits(shape, commuted) {
			d.admitted, slot.needs = append(d.admitted, candidate{needs: test.Needs, entry: f.entry, variant: f.variant}), slot.needs|test.Needs
		}
	}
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
	shape := index.shapeOf(v)
	slot := d.slot(int32(p.index), shape)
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
			c.matcher = p.entries[c.entry].matcher(int(c.variant))
		}
		d.chosen = append(d.chosen, c.matcher)
	}
	return d.chosen
}
