package sroa

// This file says which metadata of an access is still true of the accesses that replace it.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/ir"
)

// What holds for an access holds for each part of it. Facts about the value, such as !nonnull
// and !range, do not.
var (
	readKinds  = []string{"tbaa", "alias.scope", "noalias", "llvm.access.group", "llvm.mem.parallel_loop_access", "nontemporal"}
	writeKinds = append(slices.Clip(readKinds), "DIAssignID")
)

func attach(to, from *ir.Value, kinds []string) {
	for _, a := range from.Attachments() {
		if slices.Contains(kinds, a.Kind) {
			to.SetMetadata(a.Kind, a.Node)
		}
	}
}

// inherited returns the metadata for a load or store that does the work of a whole access.
func inherited(from *ir.Value, kinds []string) []ir.Attachment {
	var kept []ir.Attachment
	tag := soleTag(from)
	if !tag.IsNone() {
		kept = append(kept, ir.Attachment{Kind: "tbaa", Node: tag})
	}
	for _, a := range from.Attachments() {
		if slices.Contains(kinds, a.Kind) && (a.Kind != "tbaa" || tag.IsNone()) {
			kept = append(kept, a)
		}
	}
	return kept
}

// A field is one entry of !tbaa.struct.
type field struct {
	span
	tag ir.Metadata
}

// fieldsOf returns the entries of a copy's !tbaa.struct, or none if any is malformed.
func fieldsOf(call *ir.Value) []field {
	md := call.Metadata("tbaa.struct")
	var fields []field
	for i := 0; i < md.NumOperands(); i += 3 {
		offset, hasOffset := md.Operand(i).Int64()
		size, hasSize := md.Operand(i + 1).Int64()
		if !hasOffset || !hasSize || offset < 0 || size < 0 || max(offset, size) >= ir.UnknownSize || !md.Operand(i+2).IsTuple() {
			return nil
		}
		fields = append(fields, field{span{offset, size}, md.Operand(i + 2)})
	}
	return fields
}

// overlapping returns the fields that have a byte in part.
func overlapping(fields []field, part span) []field {
	return slices.DeleteFunc(fields, func(f field) bool {
		return f.offset+f.size <= part.offset || f.offset >= part.offset+part.size
	})
}

// soleTag returns the tag of the field that a copy moves, if it moves exactly one.
func soleTag(call *ir.Value) ir.Metadata {
	if call.Op != ir.OpCall || call.Metadata("tbaa.struct").IsNone() || call.NumArgs() < 3 {
		return ir.Metadata{}
	}
	length, constant := call.Operand(2).Int()
	if !constant {
		return ir.Metadata{}
	}
	size, _ := length.Int64()
	if fields := overlapping(fieldsOf(call), span{0, size}); len(fields) == 1 && fields[0].span == (span{0, size}) {
		return fields[0].tag
	}
	return ir.Metadata{}
}

// isRawBytes reports whether a tag is that of C's char, which clang also gives to a whole union.
func isRawBytes(tag ir.Metadata) bool {
	const nameInNewForm = 2
	old, _ := tag.Operand(1).Operand(0).Text()
	name, _ := tag.Operand(1).Operand(nameInNewForm).Text()
	return cmp.Or(old, name) == "omnipotent char"
}

// fieldsIn returns the !tbaa.struct for the part of a copy that goes to or from piece.
//
// It returns none if the part takes only some bytes of a field: trimming the entry would claim a
// scalar that is not there, and leaving it out would call those bytes padding. The exception is
// the padding of the piece's own type, such as the fourth byte of an i20.
func fieldsIn(l *ir.Layout, call *ir.Value, part span, piece *ir.Value) ir.Metadata {
	var operands []ir.Metadata
	number := func(n int64) ir.Metadata { return ir.ConstantMetadata(ir.ConstInt64(ir.I64, n)) }
	for _, f := range overlapping(fieldsOf(call), part) {
		if f.span == (span{part.offset, l.AllocSize(piece.Elem)}) && part.size == l.StoreSize(piece.Elem) && !isRawBytes(f.tag) {
			f.size = part.size
		}
		if f.offset < part.offset || f.offset+f.size > part.offset+part.size {
			return ir.Metadata{}
		}
		operands = append(operands, number(f.offset-part.offset), number(f.size), f.tag)
	}
	if operands == nil {
		return ir.Metadata{}
	}
	return call.Func().NewTuple(operands...)
}
