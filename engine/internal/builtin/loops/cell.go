package loops

// This file keeps one memory location in a register for the length of a loop.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/analyses/alias"
	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/analyses/loops"
	"github.com/rewrite/rewrite/analyses/memssa"
	"github.com/rewrite/rewrite/analyses/ssa"
	"github.com/rewrite/rewrite/engine/internal/builtin/memory"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A cell is the plain loads and stores of one type at one invariant address in a loop.
type cell struct {
	asked                 *ir.Value // the access that it was found from
	loop                  *loops.Loop
	loads, stores, others []*ir.Value
	location              alias.Location  // with the tags that all its accesses have
	loaded, stored        []alias.Subject // as each access has it: its tags and flags hold only if it runs
	limit                 int

	// How to access it outside the loop.
	pointer *ir.Value
	typ     *ir.Type
	align   int64
	certain bool // one of the accesses must execute
}

func (k *cell) String() string { return fmt.Sprintf("the %s at %s", k.typ, k.pointer.Ref()) }

func cellEntries() []*native.Entry {
	return []*native.Entry{
		native.Record[*cell]("cell", "The plain loads and stores of one type at one invariant address in a loop."),
		native.Func3("cell_of(v, loop, limit)", "The cell that the load or store v belongs to. Undefined if its address varies, or the loop has more than limit accesses.", cellOf),
		native.Field("cell.loop", "Its loop.", func(k *cell) *loops.Loop { return k.loop }),
		native.Field("cell.loads", "Its loads.", func(k *cell) []*ir.Value { return k.loads }),
		native.Field("cell.stores", "Its stores.", func(k *cell) []*ir.Value { return k.stores }),
		native.Field("cell.others", "Everything else in the loop that accesses memory.", func(k *cell) []*ir.Value { return k.others }),
		native.Func2("may_read(r, cell)", "On some trip, r may read what one of the cell's accesses left in memory.", mayReadCell),
		native.Func2("may_write(w, cell)", "On some trip, w may write the cell's memory.", mayWriteCell),
		native.Func2("may_clobber(w, cell)", "On some trip, w may write what one of the cell's loads then reads. Unlike may_write, this can use type tags.", mayClobberCell),
		native.Func1("is_dereferenceable(cell)", "The cell can be loaded even if the loop would not have touched it.", dereferenceable),
		native.Func1("is_privately_writable(cell)", "The cell can be stored to even if the loop would not have: it is writable, and no other thread can reach it.", privatelyWritable),
		native.Action1("promote CELL", "Keep a cell in a register: load it before the loop, and store it at each exit.",
			func(c *native.Context, k *cell) { k.promote(c, true) }).
			Requires(native.Func1("promotable(cell)", "", func(c *native.Context, k *cell) bool {
				blocked := func(exit *ir.Block) bool { return !k.loop.CanDedicate(exit) }
				return k.loop.CanHavePreheader() && !slices.ContainsFunc(k.loop.Exits(), blocked) ||
					c.Because("an edge of %s cannot be split", k.loop)
			})),
		native.Action1("promote_loads CELL", "Give a cell's loads their values from a register, loaded before the loop. Its stores stay.",
			func(c *native.Context, k *cell) { k.promote(c, false) }).
			Requires(native.Func1("loadable(cell)", "", func(_ *native.Context, k *cell) bool { return k.loop.CanHavePreheader() })),
	}
}

func mayReadCell(c *native.Context, r *ir.Value, k *cell) bool {
	oracle := alias.Of(&c.Cache).Across(k.loop)
	observes := func(s alias.Subject) bool { return oracle.MayObserve(r, &s) }
	return (slices.ContainsFunc(k.stored, observes) || slices.ContainsFunc(k.loaded, observes)) && memory.Blame(c, alias.Reads, r)
}

func mayWriteCell(c *native.Context, w *ir.Value, k *cell) bool {
	oracle := alias.Of(&c.Cache).Across(k.loop)
	writes := func(s alias.Subject) bool { return oracle.May(alias.Writes, w, &s) }
	return (slices.ContainsFunc(k.stored, writes) || slices.ContainsFunc(k.loaded, writes)) && memory.Blame(c, alias.Writes, w)
}

func mayClobberCell(c *native.Context, w *ir.Value, k *cell) bool {
	oracle := alias.Of(&c.Cache).Across(k.loop)
	clobbers := func(s alias.Subject) bool { return oracle.MayClobber(w, &s) }
	return slices.ContainsFunc(k.loaded, clobbers) && memory.Blame(c, alias.Writes, w)
}

// lastCell spares the second rule that asks about a store the work of the first.
var lastCell = analyses.NewKey(analyses.UntilChange, func(_ *analyses.Cache, stale **cell) **cell {
	if stale == nil {
		return new(*cell)
	}
	*stale = nil
	return stale
})

func cellOf(c *native.Context, v *ir.Value, l *loops.Loop, limit int) *cell {
	last := lastCell.Get(&c.Cache)
	if k := *last; k == nil || k.asked != v || k.loop != l || k.limit != limit {
		*last = newCell(c, v, l, limit)
	}
	return *last
}

func newCell(c *native.Context, v *ir.Value, l *loops.Loop, limit int) *cell {
	pointer, t := alias.Accessed(v)
	if !alias.IsPlain(v) || !l.Contains(v.Block) || !invariant(c, pointer, l) || t.Kind == ir.TargetKind || isSwiftError(pointer) {
		return nil
	}
	accesses := accessesIn(c, l, ir.ReadWriteAccess, limit)
	if c.Failed {
		return nil
	}
	oracle := alias.Of(&c.Cache).Across(l)
	k := &cell{asked: v, loop: l, others: make([]*ir.Value, 0, len(accesses)), location: oracle.LocationOf(v), limit: limit, pointer: pointer, typ: t, align: v.Align()}
	for _, access := range accesses {
		if k.includes(c, access) {
			k.add(access, oracle.SubjectOf(access))
		} else {
			k.others = append(k.others, access)
		}
	}
	k.location.Tags = oracle.Lasting(k.location.Tags)
	return k
}

// isSwiftError reports whether pointer names a register in disguise.
func isSwiftError(pointer *ir.Value) bool {
	return pointer.Flags.Has(ir.SwiftError) || pointer.HasAttr(ir.AttrSwiftError)
}

func (k *cell) includes(c *native.Context, access *ir.Value) bool {
	pointer, t := alias.Accessed(access)
	if t != k.typ || !access.IsSimpleAccess() || k.loop.Contains(pointer.Block) {
		return false
	}
	address := alias.Decompose(c.Layout, pointer)
	return address.Equal(&k.location.Address)
}

func (k *cell) add(access *ir.Value, subject alias.Subject) {
	accesses, subjects := &k.loads, &k.loaded
	if access.Op == ir.OpStore {
		accesses, subjects = &k.stores, &k.stored
	}
	*accesses = append(*accesses, access)
	if !slices.Contains(*subjects, subject) {
		*subjects, k.location.Tags = append(*subjects, subject), k.location.Tags.Merge(subject.Tags)
	}
	// Only an access that runs vouches for its alignment, and for its pointer not being poison.
	if !k.certain && k.loop.MustExecute(access) {
		k.pointer, _ = alias.Accessed(access)
		k.align, k.certain = access.Align(), true
	} else if !k.certain {
		k.align = min(k.align, access.Align())
	}
}

func dereferenceable(c *native.Context, k *cell) bool {
	align := k.align
	if k.certain {
		align = 1
	}
	return !c.Func.Attrs().Has(ir.AttrSanitize) && deref.Dereferenceable(&c.Cache, k.pointer, k.location.Size, align) ||
		c.Because("%s is not known to be readable and aligned", native.Ref{Value: k.pointer})
}

func privatelyWritable(c *native.Context, k *cell) bool {
	oracle, object := alias.Of(&c.Cache).Across(k.loop), alias.Object(k.pointer)
	writable := object.Op == ir.OpAlloca && k.alive(c, object) || object.Op == ir.OpArgument && object.Attrs().Has(ir.AttrByVal|ir.AttrWritable)
	if !writable || !oracle.IsPrivate(&k.location) {
		return c.Because("%s may be read-only, or shared with another thread", native.Ref{Value: k.pointer})
	}
	// A store that never runs promises nothing by its tags, and a type with padding would not write back what it read.
	untagged := alias.Subject{Location: alias.Location{Address: k.location.Address, Size: k.location.Size}}
	writes := func(v *ir.Value) bool { return oracle.May(alias.Writes, v, &untagged) }
	return dereferenceable(c, k) && !k.typ.IsAggregate() && c.Layout.Bits(k.typ) == 8*k.location.Size && !slices.ContainsFunc(k.others, writes)
}

// alive reports whether the lifetime of slot is sure to have begun, and not ended, when the loop starts.
func (k *cell) alive(c *native.Context, slot *ir.Value) bool {
	marks := func(v *ir.Value) bool {
		return strings.HasPrefix(v.IntrinsicName(), "llvm.lifetime.") && alias.Object(v.Operand(v.NumArgs()-1)) == slot
	}
	if slot.NumUses() > k.limit {
		return false
	}
	header, marked := k.loop.Header.First(), false
	for use := range slot.Uses() {
		marker := use.User
		marked = marked || marks(marker) || marker.Op == ir.OpBitCast
		if marker.IntrinsicName() == "llvm.lifetime.start" && c.Dom().Dominates(marker, header) &&
			memssa.Of(&c.Cache).EveryWrite(marker, []*ir.Value{header}, k.limit, func(w *ir.Value) bool { return !marks(w) }) {
			return true
		}
	}
	return !marked
}

func (k *cell) promote(c *native.Context, sinkStores bool) {
	end := k.loop.MakePreheader().Terminator()
	initial := k.newAccess(ir.OpLoad, k.typ, end, slices.ContainsFunc(k.loads, k.loop.MustExecute))
	defs := []ssa.Def{{At: initial, Value: initial}}
	for _, store := range k.stores {
		defs = append(defs, ssa.Def{At: store, Value: store.Operand(0)})
	}
	loads := slices.Clone(k.loads)
	if sinkStores {
		stored := slices.ContainsFunc(k.stores, k.loop.MustExecute) || slices.ContainsFunc(k.stores, k.loop.PrecedesEveryExit)
		for _, exit := range k.loop.Exits() {
			at := k.loop.MakeDedicated(exit).FirstInsertionPoint()
			final := k.newAccess(ir.OpLoad, k.typ, at, false)
			k.newAccess(ir.OpStore, ir.Void, at, stored, final)
			loads = append(loads, final)
		}
	}
	ssa.ReplaceLoads(&c.Cache, initial.Name, loads, defs)
	if sinkStores {
		for _, store := range k.stores {
			store.Erase()
		}
	}
	if initial.NumUses() == 0 {
		initial.Erase()
	}
}

// newAccess adds a load or store of the cell. It has the cell's tags only if the loop is sure to bear them out.
func (k *cell) newAccess(op ir.Op, t *ir.Type, before *ir.Value, tagged bool, value ...*ir.Value) *ir.Value {
	access := before.Func().NewInstruction(op, t, append(value, k.pointer)...)
	access.SetAlign(k.align)
	if op == ir.OpLoad {
		access.Name = "promoted"
	}
	if tagged {
		k.location.Tags.Attach(access)
	}
	access.InsertBefore(before)
	return access
}
