// Package builtin defines engine.Extension. The first release named the type by this path, and tools that compare
// APIs take a move for a break.
package builtin

import "github.com/rewrite/rewrite/internal/native"

// An Extension is a guard function or an action that an embedding program adds.
type Extension struct{ entry *native.Entry }

// NewExtension wraps an entry, so that the public API need not show package native.
func NewExtension(entry *native.Entry) Extension {
	entry.Topic = native.ExtensionTopic
	return Extension{entry}
}

// EntryOf returns what x wraps, which is nil for the zero Extension.
func EntryOf(x Extension) *native.Entry { return x.entry }
