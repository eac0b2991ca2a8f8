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
	slots []dispatchSlot // open addressing, never more than half full
	used  int
	// byRoot has the forms whose root can have each opcode, in file order.
	byRoot [ir.NumOps][]indexedForm
}

type dispatchSlot struct {
	shape    rule.Shape
	matchers []*matcher
}

type indexedForm struct {
	rule.RootTest
	entry *entry
	index int
}

func (d *dispatcher) slot(s *rule.Shape) *dispatchSlot {
	const fibonacci = 0x9e3779b97f4a7c15
	hash := uint64(s.Op) | uint64(s.Pred)<<8 | uint64(s.Operands[0])<<16 | uint64(s.Operands[1])<<24 | uint64(s.Operands[2])<<32
	mask := uint64(len(d.slots) - 1)
	for i := hash * fibonacci >> 40 & mask; ; i = (i + 1) & mask {
		if slot := &d.slots[i]; slot.shape == *s || slot.shape.Op == ir.OpInvalid {
			return slot
		}
	}
}

func (d *dispatcher) grow() {
	old := d.slots
	d.slots = make([]dispatchSlot, max(32, 2*len(old)))
	for _, slot := range old {
		if slot.shape.Op != ir.OpInvalid {
			*d.slot(&slot.shape) = slot
		}
	}
}

// candidates returns the matchers to try on v, in file order.
func (d *dispatcher) candidates(p *pass, v *ir.Value) []*matcher {
	if 2*d.used >= len(d.slots) {
		d.grow()
	}
	shape := rule.ShapeOf(v)
	slot := d.slot(&shape)
	if slot.shape.Op == ir.OpInvalid {
		slot.shape = shape
		d.used++
		forms := d.formsFor(p, v.Op)
		for i := range forms {
			if form := &forms[i]; form.Admits(&shape) {
				slot.matchers = append(slot.matchers, form.entry.matcher(form.index))
			}
		}
	}
	return slot.matchers
}

func (d *dispatcher) formsFor(p *pass, op ir.Op) []indexedForm {
	if d.byRoot[op] != nil {
		return d.byRoot[op]
	}
	for i := range p.entries {
		if e := &p.entries[i]; e.rule.Roots.Has(op) {
			for j, form := range e.rule.Forms.Get() {
				d.byRoot[op] = append(d.byRoot[op], indexedForm{form.RootTest, e, j})
			}
		}
	}
	return d.byRoot[op]
}
