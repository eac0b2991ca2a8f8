package sroa

// This file keeps variables visible to a debugger when their slot is split or promoted.

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/analyses/slots"
	"github.com/rewrite/rewrite/ir"
)

// locatingRecords returns the records that give an address as the place where a variable lives.
func locatingRecords(address *ir.Value) (records []*ir.Value) {
	for use := range address.DebugUses() {
		record := use.User
		switch d := record.Debug(); d.Kind {
		case ir.DebugDeclare, ir.DebugAddr, ir.DebugAssign:
			if !d.ArgList && use.Index() == record.NumOperands()-1 {
				records = append(records, record)
			}
		}
	}
	slices.Reverse(records)
	return records
}

// A home is a variable, or a fragment of one, that lives in a slot being promoted.
type home struct {
	value    ir.Debug // the record that says what it holds
	position ir.Metadata
}

// takeHomes lists the variables that live in a slot, and removes the records that said so.
func takeHomes(homes []home, uses *slots.WholeUses) []home {
	var assignments []*ir.Value
	for _, address := range uses.Addresses {
		for _, record := range locatingRecords(address.Value) {
			d := record.Debug()
			expression, ok := valueExpression(d.Expression)
			if d.Kind == ir.DebugAssign {
				if uses.Addresses[0].Value.Metadata("DIAssignID") != d.AssignID {
					assignments = append(assignments, record)
					continue
				}
				where, _ := d.AddressExpression.Expression()
				expression, ok = d.Expression, len(where) == 0
			}
			if ok {
				homes = append(homes, home{ir.Debug{Variable: d.Variable, Expression: expression}, record.Metadata("dbg")})
			}
			record.Erase()
		}
	}
	if len(assignments) > 0 {
		demote(assignments, uses.Stores, len(homes) > 0)
	}
	return homes
}

// demote keeps what assignment records say of values, now that there is no address. If the stores
// are about to be described, a record that is linked to one of them has nothing to add.
func demote(assignments, stores []*ir.Value, described bool) {
	covered := map[ir.Metadata]bool{}
	for _, store := range stores {
		covered[store.Metadata("DIAssignID")] = described
	}
	for _, record := range assignments {
		if d := record.Debug(); !covered[d.AssignID] {
			describe([]home{{ir.Debug{Variable: d.Variable, Expression: d.Expression}, record.Metadata("dbg")}}, record.Operand(0), record)
		}
		record.Erase()
	}
}

// valueExpression turns the way from a slot to a variable into the way from the slot's content.
func valueExpression(md ir.Metadata) (ir.Metadata, bool) {
	e, ok := md.Expression()
	steps := e.WithoutFragment()
	if len(steps) == 0 {
		return md, ok
	}
	if steps[0].Name != "DW_OP_deref" {
		return md, false
	}
	return slices.Concat(steps[1:], steps[:1], e[len(steps):]).Metadata(), true
}

// describe says, before an instruction, that each variable now has a value.
func describe(homes []home, value, before *ir.Value) {
	if before == nil { // a block of only phis and a catchswitch
		return
	}
	for _, h := range homes {
		before.Func().NewDebug(h.value, h.position, value).InsertBefore(before)
	}
}

// variableBits returns the size of a source variable, or 0 if its type does not say.
func variableBits(variable ir.Metadata) int64 {
	const maxTypedefs = 64 // bounds the search
	t := variable.Field("type")
	for range maxTypedefs {
		if bits, _ := t.Field("size").Int64(); bits > 0 || t.Kind() != "DIDerivedType" {
			return bits
		}
		t = t.Field("baseType")
	}
	return 0
}

// splitDebugRecords moves each record that locates a variable in the slot to the pieces.
func (s *splitting) splitDebugRecords() {
	for _, address := range s.slot.Addresses {
		for _, record := range locatingRecords(address.Value) {
			s.splitRecord(record, address.Offset)
			record.Erase()
		}
	}
	for _, p := range s.parts {
		s.relink(s.pieces[p], s.slot.Alloca.Metadata("DIAssignID"), p)
	}
}

// An assignment is the part of a tracked write that falls in one partition.
type assignment struct {
	id   ir.Metadata
	part *slots.Partition
}

// assignID returns the identity of the part of an assignment that falls in p.
func (s *splitting) assignID(whole ir.Metadata, p *slots.Partition) ir.Metadata {
	if len(s.parts) == 1 {
		return whole
	}
	if s.assignIDs == nil {
		s.assignIDs = map[assignment]ir.Metadata{}
	}
	key := assignment{whole, p}
	if s.assignIDs[key].IsNone() {
		s.assignIDs[key] = s.Func.NewAssignID()
	}
	return s.assignIDs[key]
}

// relink ties v, which does the part of an assignment that falls in p, to that part's records.
func (s *splitting) relink(v *ir.Value, whole ir.Metadata, p *slots.Partition) {
	if !whole.IsNone() {
		v.SetMetadata("DIAssignID", cmp.Or(s.assignIDs[assignment{whole, p}], whole))
	}
}

// splitRecord adds a record for each piece that holds some of the variable at offset.
func (s *splitting) splitRecord(record *ir.Value, offset int64) {
	d := record.Debug()
	what, ok := d.Expression.Expression()
	where := what.WithoutFragment()
	if d.Kind == ir.DebugAssign {
		where, _ = d.AddressExpression.Expression()
	}
	if len(where) > 0 && where[0].Name == "DW_OP_plus_uconst" && len(where[0].Args) == 1 {
		offset, where = offset+int64(where[0].Args[0]), where[1:]
	}
	if !ok || offset < 0 || offset >= s.slot.Size {
		return
	}
	if len(where) > 0 { // the slot holds the way to the variable, and not the variable
		for _, p := range slots.Overlapping(s.parts, offset, offset+1) {
			s.addRecord(record, p, append(displacement(offset-p.Begin), where...), what[len(what.WithoutFragment()):], true)
		}
		return
	}

	start, length, isFragment := what.Fragment()
	bits := int64(length)
	if !isFragment {
		if bits = variableBits(d.Variable); bits <= 0 {
			bits = 8 * (s.slot.Size - offset)
		}
	}
	for _, p := range slots.Overlapping(s.parts, offset, offset+(bits+7)/8) {
		first := 8 * max(p.Begin-offset, 0)
		size := min(8*(p.End-offset), bits) - first
		fragment := what[len(what.WithoutFragment()):]
		if size != bits {
			fragment = ir.Expression{}.WithFragment(start+uint64(first), uint64(size))
		}
		s.addRecord(record, p, displacement(max(offset-p.Begin, 0)), fragment, size == bits)
	}
}

func displacement(bytes int64) ir.Expression {
	if bytes == 0 {
		return nil
	}
	return ir.Expression{{Name: "DW_OP_plus_uconst", Args: []uint64{uint64(bytes)}}}
}

// addRecord adds a record like old for the fragment that is found by where from a piece.
// An assignment keeps its value only if the fragment is the same.
func (s *splitting) addRecord(old *ir.Value, p *slots.Partition, where, fragment ir.Expression, sameFragment bool) {
	d, operands := old.Debug(), []*ir.Value{s.pieces[p]}
	if d.Kind == ir.DebugAssign {
		d.AssignID = s.assignID(d.AssignID, p)
	}
	switch {
	case d.Kind != ir.DebugAssign:
		d.Expression = slices.Concat(where, fragment).Metadata()
	case sameFragment:
		d.AddressExpression, operands = where.Metadata(), []*ir.Value{old.Operand(0), s.pieces[p]}
	default:
		d.Expression = fragment.Metadata()
		d.AddressExpression, operands = where.Metadata(), []*ir.Value{ir.Poison(ir.I1), s.pieces[p]}
	}
	s.Func.NewDebug(d, old.Metadata("dbg"), operands...).InsertBefore(old)
}
