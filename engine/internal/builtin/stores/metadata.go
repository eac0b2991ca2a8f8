package stores

// This file merges the metadata of a run's accesses.

import (
	"slices"

	"github.com/rewrite/rewrite/analyses/runs"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxScopeDepth bounds the walk out of a source location, which may be a cycle in bad input.
const maxScopeDepth = 256

// mergedMetadata drops every kind that it does not know to hold of a wider access.
func mergedMetadata(c *native.Context, r *runs.Run) []ir.Attachment {
	var list []ir.Attachment
	for _, a := range r.Last.Attachments() {
		for _, p := range r.Pieces {
			a.Node = merge(c.Func, a.Kind, a.Node, p.Access.Metadata(a.Kind))
		}
		if !a.Node.IsNone() {
			list = append(list, a)
		}
	}
	return list
}

func merge(f *ir.Function, kind string, a, b ir.Metadata) ir.Metadata {
	switch kind {
	case "dbg":
		return mergeLocations(f, a, b)
	case "noalias":
		return intersect(f, a, b)
	case "tbaa":
		// A type sanitizer would take the wide access for one object of that type.
		if a == b && !statesSize(a) && !f.Attrs().Has(ir.AttrSanitize) {
			return a
		}
	case "alias.scope", "nontemporal", "llvm.access.group", "nosanitize", "noundef", "invariant.load":
		if a == b {
			return a
		}
	}
	return ir.Metadata{}
}

// statesSize reports whether a !tbaa tag has the newer form, in which a type node starts with its parent.
func statesSize(tag ir.Metadata) bool { return tag.Operand(0).Operand(0).IsTuple() }

func intersect(f *ir.Function, a, b ir.Metadata) ir.Metadata {
	if a == b {
		return a
	}
	inB := make(map[ir.Metadata]bool)
	for i := range b.NumOperands() {
		inB[b.Operand(i)] = true
	}
	var common []ir.Metadata
	for i := range a.NumOperands() {
		if inB[a.Operand(i)] {
			common = append(common, a.Operand(i))
		}
	}
	switch len(common) {
	case 0:
		return ir.Metadata{}
	case a.NumOperands():
		return a
	}
	return f.NewTuple(common...)
}

// A frame is a scope in one inlined copy of its function, and the position that is reached in it.
type frame struct {
	scope, inlinedAt ir.Metadata
	line, column     int64
}

// frames lists what encloses a location, from the inside out.
func frames(location ir.Metadata) []frame {
	var list []frame
	for ; !location.IsNone() && len(list) < maxScopeDepth; location = location.Field("inlinedAt") {
		at := frame{scope: location.Field("scope"), inlinedAt: location.Field("inlinedAt")}
		at.line, _ = location.Field("line").Int64()
		at.column, _ = location.Field("column").Int64()
		for list = append(list, at); len(list) < maxScopeDepth && !at.scope.IsNone() && at.scope.Kind() != "DISubprogram"; {
			at.scope = at.scope.Field("scope")
			list = append(list, at)
		}
	}
	return list
}

// mergeLocations returns a location in the innermost scope that holds both. It
// keeps the line and the column only as far as they agree.
func mergeLocations(f *ir.Function, a, b ir.Metadata) ir.Metadata {
	if a == b || b.IsNone() {
		return a
	}
	aroundB := frames(b)
	for depth, x := range frames(a) {
		i := slices.IndexFunc(aroundB, func(y frame) bool { return x.scope == y.scope && x.inlinedAt == y.inlinedAt })
		if i < 0 {
			continue
		}
		merged := x
		if aroundB[i].line != x.line {
			merged.line, merged.column = 0, 0
		} else if aroundB[i].column != x.column {
			merged.column = 0
		}
		if depth == 0 && merged == x {
			return a
		}
		return f.NewLocation(merged.line, merged.column, x.scope, x.inlinedAt)
	}
	return a
}
