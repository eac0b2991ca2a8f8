package driver

// This file finds the rules that could match an instruction, by its opcode and
// those of its operands. The answer for each such shape is worked out when the
// shape first occurs, so a rule that fits no instruction costs next to nothing.

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type pass struct {
	*rule.Pass
	index     int
	condition native.Eval[bool]
	entries   []entry
	roots     opSet
	byRoot    [ir.NumOps]family
}

// A family is the rules of a pass whose root may have one opcode.
type family struct {
	entries []*entry

	once  sync.Once
	named opSet // by any entry's sieve
}

func (f *family) skim() {
	for _, e := range f.entries {
		e.sieveOnce.Do(func() { e.sieve = sieveOf(e.rule) })
		f.named.addAll(&e.sieve.named)
	}
}

// An entry is a rule in its place in a pass.
type entry struct {
	rule  *rule.Rule
	pass  *pass
	index int // among the entries of all passes

	sieveOnce sync.Once
	sieve     sieve

	once       sync.Once
	isCompiled atomic.Bool
	matchers   []*matcher
	err        error
}

func newPass(source *rule.Pass, index, firstEntry int) *pass {
	p := &pass{Pass: source, index: index, entries: make([]entry, len(source.Rules))}
	if source.When != nil {
		p.condition = source.When.Condition()
	}
	for i, r := range source.Rules {
		e := &p.entries[i]
		e.rule, e.pass, e.index = r, p, firstEntry+i
		roots := rootsOf(r)
		p.roots.addAll(&roots)
		for op := range roots.all {
			p.byRoot[op].entries = append(p.byRoot[op].entries, e)
		}
	}
	return p
}

// compiled returns a matcher for each variant of the rule.
func (e *entry) compiled() ([]*matcher, error) {
	e.once.Do(func() {
		var variants []*rule.Variant
		variants, e.err = e.rule.Variants()
		for _, v := range variants {
			e.matchers = append(e.matchers, &matcher{entry: e, variant: v})
		}
		e.isCompiled.Store(true)
	})
	return e.matchers, e.err
}

// A dispatcher is one worker's cache of the matchers for each shape, in one pass.
type dispatcher struct {
	slots []dispatchSlot // open addressing, never more than half full
	used  int
}

type dispatchSlot struct {
	shape    shape
	matchers []*matcher
	// waiting has the rules that fit the shape, but whose sieve has not yet passed any instruction.
	waiting []*entry
}

func (d *dispatcher) slot(s *shape) *dispatchSlot {
	const fibonacci = 0x9e3779b97f4a7c15
	mask := uint64(len(d.slots) - 1)
	for i := s.hash() * fibonacci >> 40 & mask; ; i = (i + 1) & mask {
		if slot := &d.slots[i]; slot.shape == *s || slot.shape.op == ir.OpInvalid {
			return slot
		}
	}
}

func (d *dispatcher) grow() {
	old := d.slots
	d.slots = make([]dispatchSlot, max(32, 2*len(old)))
	for _, slot := range old {
		if slot.shape.op != ir.OpInvalid {
			*d.slot(&slot.shape) = slot
		}
	}
}

// candidates returns the matchers to try on v, in file order. Unless it is asked for
// all that fit v's shape, it leaves out some that cannot match.
func (d *dispatcher) candidates(p *pass, v *ir.Value, all bool) []*matcher {
	if 2*d.used >= len(d.slots) {
		d.grow()
	}
	f := &p.byRoot[v.Op]
	f.once.Do(f.skim)
	s := shapeOf(v, &f.named)
	slot := d.slot(&s)
	if slot.shape.op == ir.OpInvalid {
		slot.shape = s
		d.used++
		for _, e := range f.entries {
			if e.sieve.admits(&s) {
				slot.waiting = append(slot.waiting, e)
			}
		}
	}
	for i := 0; i < len(slot.waiting); i++ {
		if e := slot.waiting[i]; all || e.isCompiled.Load() || e.sieve.passes(v) {
			slot.admit(e)
			slot.waiting = slices.Delete(slot.waiting, i, i+1)
			i--
		}
	}
	return slot.matchers
}

// admit adds the entry's matchers that fit the shape, in their place.
func (slot *dispatchSlot) admit(e *entry) {
	matchers, err := e.compiled()
	if err != nil {
		panic(abort{err})
	}
	at := len(slot.matchers)
	for at > 0 && slot.matchers[at-1].entry.index > e.index {
		at--
	}
	for _, m := range matchers {
		if m.admits(&slot.shape) {
			m.prepare()
			slot.matchers = slices.Insert(slot.matchers, at, m)
			at++
		}
	}
}
