package native

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
)

// A Table is every entry that rules may use.
type Table struct {
	entries []*Entry
	byName  func() map[tableKey][]*Entry // Precompiled rules never ask.
	base    *Table                       // what With was called on
}

type tableKey struct {
	role Role
	name string
}

// NewTable returns a table of entries that Check accepts.
func NewTable(entries []*Entry) *Table {
	return &Table{entries: entries, byName: sync.OnceValue(func() map[tableKey][]*Entry {
		byName := make(map[tableKey][]*Entry, len(entries))
		for _, e := range entries {
			byName[tableKey{e.Role, e.Name}] = append(byName[tableKey{e.Role, e.Name}], e)
		}
		return byName
	})}
}

// Check reports an entry that rules could not call.
func (t *Table) Check() error {
	for _, e := range t.entries {
		for _, goType := range append(slices.Clip(e.Params), e.Result) {
			if goType != nil && KindOf(goType) == nil {
				return fmt.Errorf("%s: rules cannot hold a %s", e.Form, goType)
			}
		}
		overloads := t.Lookup(e.Role, e.Name)
		if slices.ContainsFunc(overloads[:slices.Index(overloads, e)], func(other *Entry) bool { return slices.Equal(other.Params, e.Params) }) ||
			slices.Contains(overloads[slices.Index(overloads, e)+1:], e) {
			return fmt.Errorf("%s is declared twice", e.Form)
		}
	}
	return nil
}

// With returns a table that has more entries. One that has the name of an entry
// of t hides it, so that a later release's new function breaks no program.
func (t *Table) With(added []*Entry) (*Table, error) {
	kept := slices.DeleteFunc(slices.Clone(t.entries), func(old *Entry) bool {
		return slices.ContainsFunc(added, func(e *Entry) bool { return e.Role == old.Role && e.Name == old.Name })
	})
	extended := NewTable(append(kept, added...))
	extended.base = t
	return extended, extended.Check()
}

// Shipped returns the table that shipped files see, which lacks what With added.
func (t *Table) Shipped() *Table { return cmp.Or(t.base, t) }

// Entries returns all entries, in the order of their declaration.
func (t *Table) Entries() []*Entry { return t.entries }

// Lookup returns the overloads of one name.
func (t *Table) Lookup(role Role, name string) []*Entry { return t.byName()[tableKey{role, name}] }

// Find returns the overload that takes just these kinds, or nil.
func (t *Table) Find(role Role, name string, params ...Kind) *Entry {
	for _, e := range t.Lookup(role, name) {
		if slices.EqualFunc(e.Params, params, func(t reflect.Type, k Kind) bool { return t == k.GoType() }) {
			return e
		}
	}
	return nil
}

// Names returns the names that have a role.
func (t *Table) Names(role Role) []string {
	var names []string
	for _, e := range t.entries {
		if e.Role == role {
			names = append(names, e.Name)
		}
	}
	return names
}
