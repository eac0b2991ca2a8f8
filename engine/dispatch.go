package engine

import (
	"slices"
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
	rule.PassIndex
	revisits bool // its mode is not Once
	program  *compiler.Program
	// number is among the run's passes, and firstRule among the rules of them all.
	number, firstRule int
	// rules is for reports, since it may load the whole file.
	rules     func() []*rule.Rule
	condition native.Eval[bool]
	// onlyTerminators is set if no other instruction can be a root.
	onlyTerminators bool
	byRoot          [ir.NumOps]struct {
		index atomic.Pointer[rootIndex]
		reads atomic.Uint64 // the index's Reads, to spare a cache miss; zero until there is one
	}

	lock     sync.Mutex
	clauses  map[string]native.Eval[bool] // by digest
	matchers map[[2]uint32]*matcher       // by rule and variant, which may have roots of many opcodes
}

func newPass(program *compiler.Program, source *rule.Pass, number, firstRule int) *pass {
	p := &pass{Pass: source, PassIndex: *source.Index.Get(), revisits: source.Mode != rule.Once, program: program, number: number, firstRule: firstRule, onlyTerminators: true}
	p.clauses, p.matchers = map[string]native.Eval[bool]{}, map[[2]uint32]*matcher{}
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

	lock     sync.Mutex
	admitted map[rule.Shape]candidates
}

func (p *pass) indexFor(op ir.Op) *rootIndex {
	if root := &p.byRoot[op]; root.index.Load() == nil {
		stored := p.ByRoot.At(int(op))
		root.index.CompareAndSwap(nil, &rootIndex{RootIndex: stored, admitted: map[rule.Shape]candidates{}})
		root.reads.Store(uint64(stored.Reads))
	}
	return p.byRoot[op].index.Load()
}

// shared returns what a table has for a key, which it first makes if need be. Workers make
// much of what they share at the start of a run, so two had better both make it than one wait.
func shared[K comparable, V any](lock *sync.Mutex, table map[K]V, key K, create func() V) V {
	lock.Lock()
	value, known := table[key]
	if !known {
		lock.Unlock()
		created := create()
		lock.Lock()
		if value, known = table[key]; !known {
			value, table[key] = created, created
		}
	}
	lock.Unlock()
	return value
}

func (p *pass) matcher(index *rootIndex, i int) *matcher {
	test := index.Tests.At(i)
	return shared(&p.lock, p.matchers, [2]uint32{test.Rule, test.Variant}, func() *matcher {
		return newMatcher(entry{p, int(test.Rule)}, p.program.Code(p.Pass, int(test.Rule)).Variant(int(test.Variant)))
	})
}

// candidates are the variants that fit one shape, in file order.
type candidates struct {
	needs rule.Traits // of any of them
	list  []candidate
}

type candidate struct {
	rule.Needs
	place   int32                   // in its rootIndex
	matcher atomic.Pointer[matcher] // nil until an instruction has what it needs
}

func (index *rootIndex) admit(shape rule.Shape, scratch *[]candidate) candidates {
	return shared(&index.lock, index.admitted, shape, func() (c candidates) {
		list := (*scratch)[:0]
		index.Admitting(shape, func(i int, needs rule.Needs) {
			list, c.needs = append(list, candidate{Needs: needs, place: int32(i)}), c.needs|needs.Traits
		})
		c.list, *scratch = slices.Clone(list), list
		return c
	})
}

// A dispatcher is one worker's cache of the candidates that each pass has for each shape.
type dispatcher struct {
	slots   []dispatchSlot // open addressing, never more than half full
	used    int
	scratch []candidate
}

type dispatchSlot struct {
	shape rule.Shape
	pass  *pass
	candidates
}

func (d *dispatcher) slot(p *pass, s rule.Shape) *dispatchSlot {
	const fibonacci = 0x9e3779b97f4a7c15
	mask := uint64(len(d.slots) - 1)
	for i := (uint64(s^s>>29) + uint64(p.number)<<20) * fibonacci >> 40 & mask; ; i = (i + 1) & mask {
		if slot := &d.slots[i]; slot.shape == s && slot.pass == p || slot.shape == 0 {
			return slot
		}
	}
}

func (d *dispatcher) add(p *pass, op ir.Op, s rule.Shape) *dispatchSlot {
	if d.used++; 2*d.used > len(d.slots) {
		old := d.slots
		d.slots = make([]dispatchSlot, 4*len(old))
		for _, slot := range old {
			if slot.shape != 0 {
				*d.slot(slot.pass, slot.shape) = slot
			}
		}
	}
	slot := d.slot(p, s)
	*slot = dispatchSlot{s, p, p.indexFor(op).admit(s, &d.scratch)}
	return slot
}

// candidatesFor returns those of the current pass that fit v's shape.
func (w *worker) candidatesFor(v *ir.Value) *candidates {
	p := w.pass
	shape, reads := rule.Shape(v.Op), rule.Shape(p.byRoot[v.Op].reads.Load())
	if reads == 0 {
		reads = p.indexFor(v.Op).Reads
	}
	if reads != rule.OpcodeOnly && v.Op.IsCall() {
		shape = p.byRoot[v.Op].index.Load().ShapeOfCall(v)
	} else if reads != rule.OpcodeOnly {
		shape = rule.ShapeOf(v) & reads
	}
	if slot := w.slot(p, shape); slot.shape != 0 {
		return &slot.candidates
	}
	return &w.add(p, v.Op, shape).candidates
}

// tryCandidates gives try the matchers among all that could match v, in file order, until it returns true.
// Until then it must not change the function. If try is nil, the first that matches fires.
func (w *worker) tryCandidates(all *candidates, v *ir.Value, try func(*matcher) bool) {
	var traits rule.Traits
	if all.needs&^rule.Surroundings != 0 {
		traits = rule.TraitsOf(v, all.needs)
	}
	if all.needs&rule.Surroundings != 0 {
		traits |= rule.SurroundingsOf(&w.Cache, v, all.needs)
	}
	// Until a candidate needs them, the neighbours are taken to have everything.
	lacking, knowsNeighbours := rule.Needs{Traits: ^traits}, false
	for list := fromFirstMet(all.list, lacking); len(list) > 0; list = fromFirstMet(list[1:], lacking) {
		c := &list[0]
		if c.Neighbours != 0 && !knowsNeighbours {
			if lacking.Neighbours, knowsNeighbours = ^rule.NeighboursOf(v), true; c.Neighbours&lacking.Neighbours != 0 {
				continue
			}
		}
		m := c.matcher.Load()
		if m == nil {
			m = w.pass.matcher(w.pass.indexFor(v.Op), int(c.place))
			c.matcher.Store(m)
		}
		if try == nil && w.matches(m, v) && w.fire(m) || try != nil && try(m) {
			return
		}
	}
}

// fromFirstMet drops the candidates up to the first that needs nothing that is lacking.
func fromFirstMet(list []candidate, lacking rule.Needs) []candidate {
	for i := range list {
		if c := &list[i]; uint64(c.Traits&lacking.Traits)|uint64(c.Neighbours&lacking.Neighbours) == 0 {
			return list[i:]
		}
	}
	return nil
}
