package engine

import (
	"io/fs"

	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
)

// A File is a rules file as [Outline] finds it. Its fields are:
//
//	Source  *dsl.Source
//	Items   []*dsl.Item          the declarations that parse; a shipped file's lack their Rule, and must not be changed
//	Shipped bool
//	Prefix  string               what qualifies its names: "sroa_widen", or an including file's
//	Reads   map[*dsl.Item]*File  what each of its import and include lines leads to
type File = compiler.File

// Outline returns a rules file, and then each that it imports or includes, however deeply. It is
// for tools that must work while the files have errors, and fails only if it cannot read the first.
// fsys is as [Config.FS].
func Outline(fsys fs.FS, name string) ([]*File, error) {
	return compiler.Outline(name, compiler.Config{Table: builtin.Table(), FS: fsys, Precompiled: archive()})
}
