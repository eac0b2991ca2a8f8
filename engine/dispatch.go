package engine

import (
	"sync"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file finds the rules that could match an instruction, by its shape. The answer
// for each shape is worked out when the shape first occurs, so a rule that fits no
// instruction is never even decoded.

type pass struct {
	*rule.Pass
	index     int
	condition native.Eval[bool]
	entries   []entry
	roots     rule.OpSet
	// byRoot has the forms whose root can have each opcode, in file order.
	byRoot [ir.NumOps]struct {
		once  sync.Once
		forms []indexedForm
	}
}

// An entry is a rule in its place in a pass.
type entry struct {
	rule  *rule.Rule
	index int // among the entries of all passes

	once     sync.Once
	matchers []matcher // one for each of the rule's forms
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
	return p
}

// matcher returns the matcher for one of the rule's forms.
func (e *entry) matcher(i int) *matcher {
	forms := e.rule.Forms.Get()
	e.once.Do(func() { e.matchers = make([]matcher, len(forms)) })
	m := &e.matchers[i]
	m.patternOnce.Do(func() { m.compilePattern(e, forms[i].Variant.Get()) })
	return m
}

// A dispatcher is one worker's cache of the matchers for each shape, in one pass.
type dispatcher struct {
	slots    []dispatchSlot // open addressing, never more than half full
	used     int
	matchers []*matcher
}

type dispatchSlot struct {
	shape      rule.Shape
	start, end int32 // in matchers
}

type indexedForm struct {
	rule.RootTest
	entry, index int32
}

func (d *dispatcher) slot(s rule.Shape) *dispatchSlot {
	const fibonacci = 0x9e3779b97f4a7c15
	mask := uint64(len(d.slots) - 1)
	for i := uint64(s^s>>29) * fibonacci >> 40 & mask; ; i = (i + 1) & mask {
		if slot := &d.slots[i]; slot.shape == s || slot.shape == 0 {
			return slot
		}
	}
}

func (d *dispatcher) grow() {
	old := d.slots
	d.slots = make([]dispatchSlot, max(16, 4*len(old)))
	for _, slot := range old {
		if slot.shape != 0 {
			*d.slot(slot.shape) = slot
		}
	}
}

// candidates returns the matchers to try on v, in file order.
func (d *dispatcher) candidates(p *pass, v *ir.Value) []*matcher {
	if 2*d.used >= len(d.slots) {
		d.grow()
	}
	shape := rule.ShapeOf(v)
	slot := d.slot(shape)
	if slot.shape == 0 {
		start, commuted, forms := len(d.matchers), shape.Commuted(), p.formsFor(v.Op)
		for i := range forms {
			if form := &forms[i]; form.Admits(shape, commuted) {
				d.matchers = append(d.matchers, p.entries[form.entry].matcher(int(form.index)))
			}
		}
		*slot = dispatchSlot{shape, int32(start), int32(len(d.matchers))}
		d.used++
	}
	return d.matchers[slot.start:slot.end]
}

func (p *pass) formsFor(op ir.Op) []indexedForm {
	index := &p.byRoot[op]
	index.once.Do(func() {
		for i, r := range p.Rules {
			if r.Roots.Has(op) {
				for j, form := range r.Forms.Get() {
					index.forms = append(index.forms, indexedForm{form.RootTest, int32(i), int32(j)})
				}
			}
		}
	})
	return index.forms
}
