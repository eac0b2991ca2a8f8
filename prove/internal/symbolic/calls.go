package symbolic

// This file is the meaning of a call to a function that is not known.
//
// A call that may write is an event. The two runs must have the same events in the same order,
// with the same arguments and the same memory; so what the nth one does can be an unknown function of n.
// A call that writes nothing is a query: an unknown function of its arguments and of the memory that it sees.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

const countBits = 12

var everything = ir.MemoryAttr{Args: ir.ReadWriteAccess, Inaccessible: ir.ReadWriteAccess, Other: ir.ReadWriteAccess}

// A Callee is what a call calls, with what is promised of it there.
type Callee struct {
	// Name is for messages. Calls are alike if they have one Kind and one Address, which may be nil.
	Name, Kind string
	Address    *term.Term
	Effects    ir.MemoryAttr
	Attrs      ir.Attr
	// Params has the attributes of each argument, as far as it goes.
	Params []ir.Attr
	// Special is set if LLVM may know more of it than its attributes say.
	Special bool
	// Caught is set if the run goes on when it unwinds; Tail, if it is marked as not using the caller's slots.
	Caught, Tail bool
}

func (c *Callee) param(i int) ir.Attr {
	if i < len(c.Params) {
		return c.Params[i]
	}
	return 0
}

// An event is a call as it happens.
type event struct {
	*Callee
	when, index *term.Term
	least, most int // bounds of index
	args        []*Value
	memory      *memory
	statuses    map[*object]status
}

// A query is a call that writes nothing, as it happens.
type query struct {
	name         string
	when         *term.Term
	args         []*Value
	context, key *term.Term
}

// mayAccess returns whether a callee may read, or write, an object.
func (m *Machine) mayAccess(e *event, leaf *term.Term, kind ir.Access) *term.Term {
	may := m.And(m.Truth(e.Effects.Other&kind != 0), m.reachable(e.statuses, leaf))
	forbidden := ir.AttrReadNone | ir.AttrWriteOnly
	if kind == ir.WriteAccess {
		forbidden = ir.AttrReadNone | ir.AttrReadOnly
	}
	for i, arg := range e.args {
		for _, l := range arg.Lanes {
			if l.Object != nil && e.Effects.Args&kind != 0 && e.param(i)&forbidden == 0 {
				may = m.Or(may, m.isObject(l.Object, leaf), m.And(m.isObject(l.Object, m.anyObject()), m.reachable(e.statuses, leaf)))
			}
		}
	}
	return may
}

func (m *Machine) mayWrite(e *event, leaf *term.Term) *term.Term {
	return m.And(m.mayAccess(e, leaf, ir.WriteAccess), m.Not(m.is(readOnly, leaf)))
}

// call returns a call's result, and whether it unwinds to a handler.
func (m *Machine) call(callee *Callee, args []*Value, t *ir.Type) (result *Value, caught *term.Term) {
	if callee.Special {
		m.suspect(m.True, "it depends on what "+callee.Name+" does")
	}
	m.handOver(callee, args)
	e := &event{Callee: callee, when: m.Here(), index: m.count, least: m.least, most: m.most, args: args, memory: m.memory, statuses: m.statuses}
	name, key := "event", m.count
	if callee.Effects.Any()&ir.WriteAccess == 0 {
		name, key = m.ask(e)
	} else {
		m.happen(e)
	}
	unknown := func(part string, width int) *term.Term {
		return m.Call(fmt.Sprint(name, " ", part, " ", width), width, key)
	}
	if name != "event" && callee.Attrs&ir.AttrSpeculatable == 0 {
		m.Undefined(unknown("fails", term.Bool), callee.Name+" may have undefined behaviour for these arguments")
	}
	caught = m.end(e, unknown("hangs", term.Bool), unknown("unwinds", term.Bool))
	return m.Make(t, func(i int, t *ir.Type) Lane {
		l := Lane{Bits: unknown(fmt.Sprint("bits", i), m.Width(t)), Poison: unknown(fmt.Sprint("poison", i), term.Bool)}
		if t.IsPointer() {
			l.Object = m.foreign(m.statuses, unknown(fmt.Sprint("object", i), objectBits))
		}
		return l
	}), caught
}

// handOver notes what a callee may keep of its arguments, and of what they point to.
func (m *Machine) handOver(callee *Callee, args []*Value) {
	for i, arg := range args {
		for _, l := range arg.Lanes {
			if l.Object == nil {
				continue
			}
			if callee.param(i)&ir.AttrNoCapture == 0 {
				m.escape(l.Object, m.True)
			}
			for _, o := range m.locals {
				if passed := m.isObject(l.Object, o.number); !passed.IsFalse() {
					m.escapeContents(o, passed)
				}
			}
			m.checkPassing(l.Object, callee, i)
		}
	}
	if limit := m.limits.effects; callee.Effects.Other&^limit.Other != 0 || callee.Effects.Inaccessible&^limit.Inaccessible != 0 {
		m.breach(m.True, m.limits.effects != m.other().limits.effects, callee.Name+" may do more than its caller's memory attribute allows")
	}
}

func (m *Machine) happen(e *event) {
	if m.most++; m.most >= 1<<countBits || len(m.events) > maxLanes {
		panic(TooLarge("it makes too many calls"))
	}
	m.least++
	m.count = m.byLeaf(m.count, func(n *term.Term) *term.Term { return m.Apply(term.Add, n, m.Int(countBits, 1)) })
	m.events, m.memory = append(m.events, e), &memory{earlier: m.memory, call: e}
	frees := m.Call("event frees", term.Bool, e.index)
	if e.Attrs&ir.AttrNoFree != 0 || m.limits.attrs.Has(ir.AttrNoFree) {
		m.Undefined(frees, e.Name+" frees memory")
	} else {
		m.releases = append(m.releases, release{m.And(m.Path, frees), e.index, func(leaf *term.Term) *term.Term { return m.mayWrite(e, leaf) }})
	}
}

// ask returns the unknown function that answers a query, and its argument.
func (m *Machine) ask(e *event) (name string, key *term.Term) {
	q := &query{name: "query " + e.Kind, when: e.when, args: e.args, context: m.Int(1, 0)}
	if e.Address != nil {
		q.context = e.Address
	}
	if e.Effects.Any() != ir.NoAccess {
		history := m.history(m.memory, func(leaf *term.Term) *term.Term { return m.mayAccess(e, leaf, ir.ReadAccess) }, map[*memory]*term.Term{})
		m.suspect(m.Truth(!history.IsFalse()), "it depends on which memory "+e.Name+" reads")
		q.context = m.Join(q.context, history)
	}
	parts := []*term.Term{q.context}
	for _, arg := range e.args {
		for _, l := range arg.Lanes {
			if parts = append(parts, m.If(l.Poison, m.Int(l.Bits.Width, 0), l.Bits), m.FromBool(l.Poison)); l.Object != nil {
				parts = append(parts, l.Object)
			}
		}
		if m.isSource() {
			m.suspect(m.AnyPoison(arg), "it depends on what "+e.Name+" makes of poison")
		}
	}
	// The result is the same at each use, whatever the arguments were.
	q.key = m.copier(freely, false)(m.Join(parts...))
	q.name += fmt.Sprint(" ", q.key.Width)
	for _, theirs := range m.other().queries {
		// Given poison, the callee may do what it does for the value that the target passes.
		if m.isSource() && theirs.name == q.name && theirs.key != q.key && !slices.ContainsFunc(slices.Concat(q.args, theirs.args), (*Value).Varies) {
			same := m.And(theirs.when, m.Eq(theirs.context, q.context))
			for i := range q.args {
				same = m.And(same, m.Not(m.worse(q.args[i], theirs.args[i])))
			}
			if q.key = m.If(same, theirs.key, q.key); same == theirs.when {
				break
			}
		} else if theirs.key == q.key {
			break
		}
	}
	m.queries = append(m.queries, q)
	return q.name, q.key
}

// end stops the run if the callee does not return, and returns whether it unwinds to a handler.
func (m *Machine) end(e *event, hangs, unwinds *term.Term) *term.Term {
	if e.Attrs&ir.AttrWillReturn != 0 || m.limits.attrs.Has(ir.AttrWillReturn) {
		m.Undefined(hangs, e.Name+" does not return")
		hangs = m.False
	}
	if e.Attrs&ir.AttrNoUnwind != 0 || !e.Caught && m.limits.attrs.Has(ir.AttrNoUnwind) {
		m.Undefined(unwinds, e.Name+" unwinds")
		unwinds = m.False
	}
	if e.Attrs&ir.AttrNoReturn != 0 {
		m.Undefined(m.Not(m.Or(hangs, unwinds)), e.Name+" returns")
	}
	m.stopped = m.Or(m.stopped, m.And(m.Path, hangs))
	if e.Caught {
		m.suspect(unwinds, "it depends on the handling of an exception")
		return unwinds
	}
	// The caller sees memory, unless the event has shown it all already.
	if !unwinds.IsFalse() && (e.Effects != everything || slices.ContainsFunc(m.locals, isRestricted)) {
		m.exits = append(m.exits, exit{when: m.And(m.Here(), unwinds), memory: m.memory})
	}
	m.stopped = m.Or(m.stopped, m.And(m.Path, unwinds))
	return m.False
}

// CallNamed returns the result of calling a function of which only the name is known. Each argument must come from Use.
func (m *Machine) CallNamed(name string, args []*Value, t *ir.Type) *Value {
	callee := &Callee{Name: "@" + name, Kind: fmt.Sprintf("%q %s", name, t), Effects: everything}
	for _, arg := range args {
		callee.Kind += " " + arg.Type.String()
	}
	result, _ := m.call(callee, args, t)
	return result
}

// CallUnknownIf runs code that is known only by its description, where the condition holds.
func (m *Machine) CallUnknownIf(condition *term.Term, what string) {
	if condition.IsFalse() {
		return
	}
	skipped := m.Fork(m.Not(condition))
	m.State = m.Fork(condition)
	m.call(&Callee{Name: what, Kind: what, Effects: everything}, nil, ir.Void)
	m.Meet([]*State{m.State, skipped})
}

// Clobber lets unknown code run, which may have been given a value. Both runs must do so.
func (m *Machine) Clobber(given *Value) {
	for _, l := range given.Lanes {
		if l.Object != nil {
			m.escape(l.Object, m.True)
		}
	}
	m.Note(func(*Story) string { return "(other code may run here)" }, nil)
	m.call(&Callee{Name: "other code", Effects: everything, Attrs: ir.AttrNoUnwind | ir.AttrWillReturn}, nil, ir.Void)
}
