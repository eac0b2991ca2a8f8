package alias

// This file reads the metadata by which a front end promises that accesses are apart.

import (
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// maxTypeDepth bounds walks in the graph of types, which bad input could make cyclic.
const maxTypeDepth = 64

// Tags are an access's !tbaa, !alias.scope and !noalias.
type Tags struct{ Type, Scopes, NoAlias ir.Metadata }

// TagsOf returns the tags on an instruction.
func TagsOf(v *ir.Value) (t Tags) {
	for _, a := range v.Attachments() {
		switch a.Kind {
		case "tbaa":
			t.Type = a.Node
		case "alias.scope":
			t.Scopes = a.Node
		case "noalias":
			t.NoAlias = a.Node
		}
	}
	return t
}

// Merge returns tags that suit one access that stands for both: those that they agree on.
func (t Tags) Merge(other Tags) Tags {
	common := func(a, b ir.Metadata) ir.Metadata {
		if a == b {
			return a
		}
		return ir.Metadata{}
	}
	return Tags{common(t.Type, other.Type), common(t.Scopes, other.Scopes), common(t.NoAlias, other.NoAlias)}
}

// Attach replaces v's tags.
func (t Tags) Attach(v *ir.Value) {
	v.SetMetadata("tbaa", t.Type)
	v.SetMetadata("alias.scope", t.Scopes)
	v.SetMetadata("noalias", t.NoAlias)
}

// Lasting returns t without the lists that name a scope which begins anew in the oracle's region.
func (o Oracle) Lasting(t Tags) Tags {
	if o.renewed(t.Scopes) {
		t.Scopes = ir.Metadata{}
	}
	if o.renewed(t.NoAlias) {
		t.NoAlias = ir.Metadata{}
	}
	return t
}

func (o Oracle) renewed(scopes ir.Metadata) bool {
	for i := range scopes.NumOperands() {
		if o.scopeVaries(scopes.Operand(i)) {
			return true
		}
	}
	return false
}

func (o Oracle) scopeVaries(scope ir.Metadata) bool {
	if o.repeats == nil {
		return false
	}
	o.survey()
	call, declared := o.declarations[scope]
	return declared && (call == nil || call.Erased() || o.repeats.Contains(call.Block))
}

func (o Oracle) separate(a, b *Tags) bool {
	return o.separateTypes(a.Type, b.Type) || o.excludes(a.NoAlias, b.Scopes) || o.excludes(b.NoAlias, a.Scopes)
}

// excludes reports whether, in some domain, noAlias lists every one of the scopes.
func (o Oracle) excludes(noAlias, scopes ir.Metadata) bool {
	n := scopes.NumOperands()
	if n == 0 || noAlias.IsNone() || n > maxTypeDepth {
		return false
	}
	listed := func(scope ir.Metadata) bool {
		for i := range noAlias.NumOperands() {
			if noAlias.Operand(i) == scope {
				return !o.scopeVaries(scope)
			}
		}
		return false
	}
	for i := range n {
		domain := scopes.Operand(i).Operand(1)
		all := domain.IsTuple()
		for j := 0; all && j < n; j++ {
			scope := scopes.Operand((i + j) % n)
			all = scope.Operand(1) != domain || listed(scope)
		}
		if all {
			return true
		}
	}
	return false
}

// separateTypes reports whether two !tbaa tags keep their accesses apart. They can do so only if
// the later access is a read, since a store may give allocated memory a new type. In C,
// "*count = 1; *weight = 2.5f" is valid even if both point to the same bytes of the heap.
// Under a sanitizer the tags may be claims that are yet to be checked.
func (o Oracle) separateTypes(a, b ir.Metadata) bool {
	if o.order == eitherOrder || a == b || a.IsNone() || b.IsNone() || o.function.Attrs().Has(ir.AttrSanitize) {
		return false
	}
	pair := [2]ir.Metadata{a, b}
	distinct, known := o.distinctTypes[pair]
	if !known {
		distinct = distinctTypes(a, b)
		o.distinctTypes[pair] = distinct
	}
	return distinct
}

// distinctTypes compares two struct-path tags, !{base type, access type, offset}.
// Tags in any other format, or under different roots, may alias.
func distinctTypes(a, b ir.Metadata) bool {
	x, y := ancestors(a.Operand(1)), ancestors(b.Operand(1))
	if len(x) == 0 || len(y) == 0 || x[len(x)-1] != y[len(y)-1] || !a.Operand(0).IsTuple() || !b.Operand(0).IsTuple() {
		return false
	}
	return !mayEnclose(a, b, y) && !mayEnclose(b, a, x)
}

// ancestors lists a scalar type and its parents up to the root. It returns nil if one has no name.
func ancestors(t ir.Metadata) (path []ir.Metadata) {
	for ; t.IsTuple(); t = t.Operand(1) {
		if _, named := t.Operand(0).Text(); !named || len(path) == maxTypeDepth {
			return nil
		}
		path = append(path, t)
	}
	return path
}

// mayEnclose reports whether the object that outer accesses may hold the one that inner does.
func mayEnclose(outer, inner ir.Metadata, innerAncestors []ir.Metadata) bool {
	t, access := outer.Operand(0), outer.Operand(1)
	if t == access && slices.ContainsFunc(innerAncestors, func(u ir.Metadata) bool { return sameName(t, u) }) {
		return true
	}
	offset, _ := outer.Operand(2).Int64()
	for range maxTypeDepth {
		if !t.IsTuple() {
			return false
		}
		// Two nodes with one name may be one type that was written out twice.
		if base := inner.Operand(0); sameName(t, base) {
			innerOffset, _ := inner.Operand(2).Int64()
			return t != base || offset == innerOffset || t == access || base == inner.Operand(1)
		}
		t, offset = member(t, offset)
	}
	return true
}

func sameName(a, b ir.Metadata) bool {
	x, _ := a.Operand(0).Text()
	y, _ := b.Operand(0).Text()
	return x == y
}

// member returns the field of a struct type at offset, or a scalar's parent, and the offset within that.
func member(t ir.Metadata, offset int64) (ir.Metadata, int64) {
	var field ir.Metadata
	var start int64
	for i := 1; i < t.NumOperands(); i += 2 {
		at, _ := t.Operand(i + 1).Int64()
		if at > offset && i > 1 {
			break
		}
		field, start = t.Operand(i), at
	}
	return field, offset - start
}
