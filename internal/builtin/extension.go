package builtin

import "github.com/rewrite/rewrite/internal/native"

// An Extension is a guard function or an action that an embedding program adds.
// Package engine makes them.
type Extension struct{ entry *native.Entry }

// NewExtension wraps an entry, so that the public API need not show package native.
func NewExtension(entry *native.Entry) Extension {
	entry.Topic = "Extensions"
	return Extension{entry}
}

// TableWith returns the shipped table with extensions added.
func TableWith(extensions []Extension) (*native.Table, error) {
	if len(extensions) == 0 {
		return Table(), nil
	}
	added := make([]*native.Entry, len(extensions))
	for i, x := range extensions {
		added[i] = x.entry
	}
	return Table().With(added)
}
