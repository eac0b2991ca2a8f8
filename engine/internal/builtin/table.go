// Package builtin is the one table of the guard functions and actions that ship.
// Each sub-package declares those of one topic.
package builtin

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/engine/internal/builtin/constants"
	"github.com/rewrite/rewrite/engine/internal/builtin/core"
	"github.com/rewrite/rewrite/engine/internal/builtin/flow"
	"github.com/rewrite/rewrite/engine/internal/builtin/gep"
	"github.com/rewrite/rewrite/engine/internal/builtin/library"
	"github.com/rewrite/rewrite/engine/internal/builtin/loops"
	"github.com/rewrite/rewrite/engine/internal/builtin/memory"
	"github.com/rewrite/rewrite/engine/internal/builtin/peephole"
	"github.com/rewrite/rewrite/engine/internal/builtin/sroa"
	"github.com/rewrite/rewrite/engine/internal/builtin/stores"
	"github.com/rewrite/rewrite/engine/internal/builtin/target"
	"github.com/rewrite/rewrite/internal/native"
)

// Entries returns the shipped entries, in the order of the reference manual.
func Entries() []*native.Entry {
	return slices.Concat(
		constants.Entries(),
		core.Entries(),
		flow.Entries(),
		peephole.Entries(),
		memory.Entries(),
		loops.Entries(),
		gep.Entries(),
		sroa.Entries(),
		stores.Entries(),
		library.Entries(),
		target.Entries(),
	)
}

// Table returns the table of the shipped entries.
var Table = sync.OnceValue(func() *native.Table { return native.NewTable(Entries()) })
