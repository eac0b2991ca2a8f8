package driver

// This file finds the rules that could match an instruction, by its opcode and
// those of its operands. The answer for each such shape is worked out when the
// shape first occurs, so a rule that fits no instruction costs next to nothing.

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/dsl"
	"github.com/rewrite/rewrite/internal/hatch"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// An opSet is a set of opcodes.
type opSet [(ir.NumOps + 63) / 64]uint64

func (s *opSet) add(op ir.Op)      { s[op/64] |= 1 << (op % 64) }
func (s *opSet) has(op ir.Op) bool { return s[op/64]&(1<<(op%64)) != 0 }

func (s *opSet) meets(other *opSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func opsNamed(words []string) (set opSet) {
	for _, word := range words {
		if op, ok := ir.LookupOp(word); ok {
			set.add(op)
		} else if word == rule.AnyOpcode {
			for op := range ir.OpDebug {
				set.add(op)
			}
		}
	}
	return set
}

type pass struct {
	*rule.Pass
	index     int
	condition hatch.Eval[bool]
	entries   []entry
	roots     opSet
	byRoot    [ir.NumOps][]*entry
}

// An entry is a rule in its place in a pass.
type entry struct {
	rule  *rule.Rule
	pass  *pass
	index int // among the entries of all passes

	roots    opSet
	operands []opSet // each must have the opcode of some operand of the root
	callees  []*ir.Intrinsic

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
		e.summarise(r.Outline())
		for op := range ir.NumOps {
			if e.roots.has(op) {
				p.roots.add(op)
				p.byRoot[op] = append(p.byRoot[op], e)
			}
		}
	}
	return p
}

func (e *entry) summarise(outline dsl.Outline) {
	e.roots = opsNamed(outline.Root)
	for _, words := range outline.Operands {
		e.operands = append(e.operands, opsNamed(words))
	}
	for _, name := range outline.Callees {
		e.callees = append(e.callees, ir.LookupIntrinsic(name[1:]))
	}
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

// A shape is what dispatch looks at.
type shape struct {
	op       ir.Op
	pred     ir.Pred
	operands [shapeOperands]ir.Op
	more     bool // there are further operands
	_        [2]byte
	callee   *ir.Intrinsic
}

const shapeOperands = 3

func shapeOf(v *ir.Value) shape {
	s, n := shape{op: v.Op, pred: v.Pred}, v.NumOperands()
	if v.Op.IsCall() {
		s.callee, n = v.Intrinsic(), v.NumArgs()
		if s.callee == nil {
			s.more = true // which spares the cache a shape for each way of calling a function
			return s
		}
	}
	for i := range min(n, shapeOperands) {
		s.operands[i] = v.Operand(i).Op
	}
	s.more = n > shapeOperands
	return s
}

func (s *shape) hash() uint64 {
	return uint64(s.op) | uint64(s.pred)<<8 | uint64(s.operands[0])<<16 | uint64(s.operands[1])<<24 | uint64(s.operands[2])<<32
}

func (e *entry) admits(s *shape) bool {
	if e.callees != nil && !slices.Contains(e.callees, s.callee) {
		return false
	}
	for i := range e.operands {
		if !s.more && !slices.ContainsFunc(s.operands[:], e.operands[i].has) {
			return false
		}
	}
	return true
}

// admits reports whether the pattern's root can match an instruction of this shape.
func (m *matcher) admits(s *shape) bool {
	root := m.variant.Root()
	if root.Any {
		return true
	}
	if root.Op != s.op || root.Intrinsic != nil && root.Intrinsic != s.callee {
		return false
	}
	fits := func(operands [shapeOperands]ir.Op, pred ir.Pred) bool {
		for i, o := range root.Operands[:min(len(root.Operands), shapeOperands)] {
			if operands[i] != ir.OpInvalid && !canBe(o, operands[i]) {
				return false
			}
		}
		return root.Predicate == nil || root.Predicate.Form != rule.FixedPredicate || root.Predicate.Predicate == pred
	}
	return fits(s.operands, s.pred) ||
		commutes(root) && fits([...]ir.Op{s.operands[1], s.operands[0], s.operands[2]}, swapped(s.pred))
}

func canBe(o *rule.Operand, op ir.Op) bool {
	switch {
	case o.Def != nil:
		return o.Def.Op == op || o.Def.Any && op.IsInstruction()
	case o.Form == rule.Integer || o.Kind() == hatch.Constant:
		return op == ir.OpConstInt
	case o.Form == rule.Float:
		return op == ir.OpConstFloat
	case o.Form == rule.Keyword && o.Keyword != ir.OpZero:
		return op == o.Keyword
	case o.Form == rule.Keyword || o.Form == rule.Global:
		return op.IsConstant()
	}
	return true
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
	s := shapeOf(v)
	slot := d.slot(&s)
	if slot.shape.op == ir.OpInvalid {
		slot.shape, slot.matchers = s, p.admitted(s)
		d.used++
	}
	return slot.matchers
}

func (p *pass) admitted(s shape) []*matcher {
	var admitted []*matcher
	for _, e := range p.byRoot[s.op] {
		if !e.admits(&s) {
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
