package symbolic

// This file follows the pointers to locals that leave a function's hands.

import (
	"maps"

	"github.com/rewrite/rewrite/internal/term"
)

// A holding says that a pointer may have been stored in a local.
type holding struct {
	container  *object
	tree, when *term.Term
}

// escape notes that unknown code may reach an object from now on, and so all that it holds.
func (m *Machine) escape(tree, when *term.Term) {
	if tree.Op != term.If && m.local(tree) == nil && len(m.limits.params) == 0 || when.IsFalse() {
		return
	}
	m.capture(tree, when)
	for _, o := range m.locals {
		if now := m.And(when, m.isObject(tree, o.number)); !now.IsFalse() && !m.statusOf(o).escaped.IsTrue() && !o.visiting {
			s := m.statusOf(o)
			s.escaped, m.escaping[o] = m.Or(s.escaped, now), true
			m.setStatus(o, s)
			m.escapeContents(o, now)
		}
	}
}

func (m *Machine) escapeContents(container *object, when *term.Term) {
	m.checkSize()
	container.visiting = true
	for _, h := range m.held {
		if h.container == container {
			m.escape(h.tree, m.And(when, h.when))
		}
	}
	container.visiting = false
}

// stash notes that a pointer is stored in an object.
func (m *Machine) stash(tree, container *term.Term) {
	if tree.Op == term.Const && m.local(tree) == nil {
		return
	}
	m.escape(tree, m.byLeaf(container, func(leaf *term.Term) *term.Term {
		o := m.local(leaf)
		if o == nil || o.kind == restricted {
			return m.True
		}
		m.held = append(m.held, holding{o, tree, m.Path})
		return m.statusOf(o).escaped
	}))
}

// A status is what is known of a local at one point.
type status struct{ alive, escaped *term.Term }

func (m *Machine) statusOf(o *object) status { return m.statusIn(m.statuses, o) }

func (w *World) statusIn(statuses map[*object]status, o *object) status {
	if s, known := statuses[o]; known {
		return s
	}
	return status{w.True, w.False}
}

// setStatus copies the map, which other states share.
func (m *Machine) setStatus(o *object, s status) {
	statuses := map[*object]status{}
	maps.Copy(statuses, m.statuses)
	statuses[o], m.statuses = s, statuses
}

// reachable returns whether unknown code can know of an object. The source's
// callees know no more than the target's, since they are the same.
func (m *Machine) reachable(statuses map[*object]status, leaf *term.Term) *term.Term {
	o := m.local(leaf)
	if o == nil {
		return m.True
	}
	return m.And(m.statusIn(statuses, o).escaped, m.Truth(!m.isSource() || len(m.Target.exits)+len(m.Target.events) == 0 || m.Target.escaping[o]))
}

// foreign returns the object of a pointer that unknown code made.
func (m *Machine) foreign(statuses map[*object]status, number *term.Term) *term.Term {
	tree := m.outside(m.Extract(number, 0, objectBits-1))
	for _, o := range m.locals {
		tree = m.If(m.And(m.reachable(statuses, o.number), m.Eq(number, o.number)), o.number, tree)
	}
	return tree
}
