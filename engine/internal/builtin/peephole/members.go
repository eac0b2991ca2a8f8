package peephole

// This file traces the members of aggregates through insertvalue and extractvalue.

import (
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func members() []*native.Entry {
	return []*native.Entry{
		native.Field("inserted_member(extractvalue)", "The value that it reads, if an insertvalue or a constant shows it.", insertedMember).
			Means("(value (type extractvalue) (same result extractvalue))"),
		native.Field("rebuilt_aggregate(insertvalue)", "The aggregate whose members it and the inserts before it put back in their places.", rebuiltAggregate).
			Means("(value (type insertvalue) (same result insertvalue))"),
		native.Field("is_overwritten(insertvalue)", "Whether only a chain of inserts uses it, and one of those writes over all that it put.", isOverwritten),
	}
}

func insertedMember(v *ir.Value) *ir.Value {
	if v.Op != ir.OpExtractValue {
		return nil
	}
	whole, path := v.Operand(0), v.Indices()
	for range maxChain {
		switch {
		case len(path) == 0:
			return whole
		case whole.Op != ir.OpInsertValue:
			if whole, path = whole.Element(path[0]), path[1:]; whole == nil {
				return nil
			}
			continue
		}
		written := whole.Indices()
		switch shared := min(len(written), len(path)); {
		case !slices.Equal(written[:shared], path[:shared]):
			whole = whole.Operand(0)
		case shared < len(written): // it wrote a part of what is read
			return nil
		default:
			whole, path = whole.Operand(1), path[shared:]
		}
	}
	return nil
}

func rebuiltAggregate(v *ir.Value) *ir.Value {
	if v.Op != ir.OpInsertValue || v.Operand(1).Op != ir.OpExtractValue || v.Operand(1).Operand(0).Type != v.Type {
		return nil
	}
	source := v.Operand(1).Operand(0)
	var restored uint64 // the members that a later insert wrote whole
	count := int64(0)
	for range maxChain {
		if v == source || v.Op == ir.OpPoison || count == v.Type.Len+int64(len(v.Type.Fields)) {
			return source
		} else if v.Op != ir.OpInsertValue || v.Indices()[0] >= 64 {
			break
		}
		path, member := v.Indices(), v.Operand(1)
		if bit := uint64(1) << path[0]; restored&bit == 0 {
			if member.Op != ir.OpExtractValue || member.Operand(0) != source || !slices.Equal(member.Indices(), path) {
				break
			} else if len(path) == 1 {
				restored, count = restored|bit, count+1
			}
		}
		v = v.Operand(0)
	}
	return nil
}

func isOverwritten(v *ir.Value) bool {
	if v.Op != ir.OpInsertValue {
		return false
	}
	path := v.Indices()
	for steps := 0; steps < maxChain && v.NumUses() == 1; steps++ {
		user := v.FirstUse().User
		if user.Op != ir.OpInsertValue || user.Operand(0) != v {
			break
		}
		if later := user.Indices(); len(later) <= len(path) && slices.Equal(later, path[:len(later)]) {
			return true
		}
		v = user
	}
	return false
}
