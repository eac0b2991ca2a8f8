package driver

// This file finds the rules that could match an instruction, by its opcode and
// those of its operands. The answer for each such shape is worked out when the
// shape first occurs, so a rule that fits no instruction costs next to nothing.

import (
	"sync"

	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type pass struct {
	*rule.Pass
	index     int
	condition hatch.Eval[bool]
	entries   []entry
	roots     opSet
	byRoot    [ir.NumOps]family
}

// A family is the rules of a pass whose root may have one opcode.
type family struct {
	entries []*entry

	once   sync.Once
	sieves []sieve // for each entry
	inner  opSet   // of all sieves
}

func (f *family) skim() {
	f.sieves = make([]sieve, len(f.entries))
	for i, e := range f.entries {
		f.sieves[i] = sieveOf(e.rule)
		f.inner.addAll(&f.sieves[i].inner)
	}
}

// An entry is a rule in its place in a pass.
type entry struct {
	rule  *rule.Rule
	pass  *pass
	index int // among the entries of all passes

	once     sync.Once
	matchers []*matcher
	err      error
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

// candidates returns the matchers to try on v, in file order.
func (d *dispatcher) candidates(p *pass, v *ir.Value) []*matcher {
	if 2*d.used >= len(d.slots) {
		d.grow()
	}
	f := &p.byRoot[v.Op]
	f.once.Do(f.skim)
	s := shapeOf(v, &f.inner)
	slot := d.slot(&s)
	if slot.shape.op == ir.OpInvalid {
		slot.shape, slot.matchers = s, f.admitted(s)
		d.used++
	}
	return slot.matchers
}

func (f *family) admitted(s shape) []*matcher {
	var admitted []*matcher
	for i, e := range f.entries {
		if !f.sieves[i].admits(&s) {
			continue
		}
		matchers, err := e.compiled()
		if err != nil {
			panic(abort{err})
		}
		for _, m := range matchers {
			if m.admits(&s) {
				m.prepare()
				admitted = append(admitted, m)
			}
		}
	}
	return admitted
}
