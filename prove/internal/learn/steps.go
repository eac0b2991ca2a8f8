package learn

// This file frees a draft's shape, flags and types, one provable step at a time.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
)

var typeNames = []string{"T", "U", "V", "W"}

// A generaliser has the most general draft that has held so far.
type generaliser struct {
	*Learner
	*draft
	// widths are those at which a step is tried.
	widths []int
	// milestones are earlier drafts, to fall back on if the last proves wrong at other widths.
	milestones []*draft
}

func (g *generaliser) holds(d *draft) bool { return g.check(d.String(), g.widths).Proved }

// try takes the first of the drafts that holds.
func (g *generaliser) try(drafts ...*draft) bool {
	i := slices.IndexFunc(drafts, g.holds)
	if i >= 0 {
		g.draft = drafts[i]
	}
	return i >= 0
}

func (g *generaliser) change(change func(*draft)) bool { return g.try(g.with(change)) }

func (g *generaliser) mark() { g.milestones = append(g.milestones, g.draft) }

func (g *generaliser) run() {
	g.mark()
	for inner := g.inner(); inner != nil && g.change(func(d *draft) { d.pair = inner }); {
		inner = g.inner()
	}
	g.cutInstructions()
	g.dropAlignments()
	g.mark()
	g.draft = g.with(func(d *draft) {
		for _, v := range d.replacement() {
			d.flags[v] = ""
		}
	})
	withFlags := g.draft
	g.dropFlags()
	if !g.freeConstants(withFlags, true) {
		g.openTypes()
		if !g.freeConstants(g.draft, false) {
			g.nameConstants()
		}
	}
	g.mark()
	g.dropFlags()
	g.dropClauses()
	g.restoreFlags()
	g.openPredicate()
	g.dropTypes()
	g.mark()
}

// adjacencies say that no other code comes between the pattern's accesses.
func (d *draft) adjacencies() (facts []string) {
	if len(d.src.Blocks) == 1 {
		accesses := slices.DeleteFunc(d.pattern(), func(v *ir.Value) bool { return v != d.root && (!touchesMemory(v) || v.Op == ir.OpAlloca) })
		for i, v := range accesses[1:] {
			facts = append(facts, fmt.Sprintf("has_no_effect_between(%s, %s)", d.names[accesses[i]], d.names[v]))
		}
	}
	return facts
}

// facts lists what the function of a pair promises and a pattern does not say.
func (d *draft) facts() []string {
	lines, facts := d.pattern(), d.adjacencies()
	if d.usesAddresses() || d.isShaped() {
		order := "!is_big_endian()"
		if d.src.Module.Layout.BigEndian {
			order = order[1:]
		}
		facts = append(facts, order)
	}
	spell := func(v *ir.Value) string {
		if v.Op.IsConstant() {
			return literal(v)
		} else if slices.Contains(lines, v) || slices.Contains(d.inputs(), v) {
			return d.names[v]
		}
		return ""
	}
	for _, v := range instructions(d.src) {
		if isAssume(v) && v.Operand(0).Op == ir.OpICmp {
			if test := v.Operand(0); spell(test.Operand(0)) != "" && spell(test.Operand(1)) != "" {
				facts = append(facts, fmt.Sprintf("always(%s, %s, %s)", test.Pred, spell(test.Operand(0)), spell(test.Operand(1))))
			}
		}
	}
	for _, v := range d.inputs() {
		name, attributes := d.names[v], d.src.Global.ParamAttrs(int(v.ID))
		if facts = append(facts, "is_not_undef("+name+")"); attributes.Has(ir.AttrNoUndef) {
			facts = append(facts, "is_not_poison("+name+")")
		}
		if attributes.Has(ir.AttrNonNull) {
			facts = append(facts, "is_non_zero("+name+")")
		}
		if lower, upper, has := attributes.Range(); has {
			order, last := "u", upper.Sub(ir.NewInt(upper.Width(), 1))
			if last.ULT(lower) {
				order = "s"
			}
			facts = append(facts, fmt.Sprintf("always(%sge, %s, %s)", order, name, lower.SignedBig()), fmt.Sprintf("always(%sle, %s, %s)", order, name, last.SignedBig()))
		}
	}
	return facts
}

func (g *generaliser) dropClauses() {
	for i := range slices.Backward(g.guard) {
		g.change(func(d *draft) { d.guard = slices.Delete(d.guard, i, i+1) })
	}
}

func (g *generaliser) cutInstructions() {
	for _, v := range slices.Backward(g.pattern()) {
		if v != g.root && v.Block == g.src.Entry() && v.Type != ir.Void && !v.Type.IsAggregate() && slices.Contains(g.pattern(), v) {
			g.change(func(d *draft) { d.cut[v] = true })
		}
	}
}

func (g *generaliser) dropAlignments() {
	var sites []site
	for _, v := range slices.Concat(g.replacement(), g.pattern()) {
		// A new access has the root's alignment if it has the root's address.
		isImplied := isAligned(g.root) && v.Op == g.root.Op && v.Align() == g.root.Align() &&
			g.twin(v.Operand(v.NumOperands()-1)) == g.root.Operand(v.NumOperands()-1)
		if isAligned(v) && (v.Func() == g.src || isImplied) {
			sites = append(sites, site{v, alignment})
		}
	}
	silence := func(sites ...site) bool {
		return g.change(func(d *draft) {
			for _, s := range sites {
				d.silent[s] = true
			}
		})
	}
	if len(sites) > 0 && !silence(sites...) {
		for _, s := range sites {
			silence(s)
		}
	}
}

func eachFlag(flags ir.Flags) (each []ir.Flags) {
	for ; flags != 0; flags &= flags - 1 {
		each = append(each, flags&-flags)
	}
	return each
}

// required returns the flags that the pattern asks of an instruction.
func (d *draft) required(v *ir.Value) (flags ir.Flags) {
	words, changed := d.flags[v]
	if !changed {
		return flagsOf(v)
	}
	for word := range strings.FieldsSeq(words) {
		flag, _ := ir.LookupFlag(word)
		flags |= flag
	}
	return flags
}

func (g *generaliser) dropFlags() {
	for _, v := range g.pattern() {
		flags := eachFlag(g.required(v))
		if len(flags) == 0 || g.change(func(d *draft) { d.flags[v] = "" }) || len(flags) == 1 {
			continue
		}
		for _, flag := range flags {
			g.change(func(d *draft) { d.flags[v] = (d.required(v) &^ flag).String() })
		}
	}
}

// restoreFlags gives each new instruction the flags that it has in the pair: always, or whenever they are sure.
func (g *generaliser) restoreFlags() {
	for _, v := range g.replacement() {
		saying := func(words string) *draft {
			return g.with(func(d *draft) { d.flags[v] = strings.TrimSpace(d.flags[v] + " " + words) })
		}
		var sources []string
		for _, old := range g.pattern() {
			if old.Flags.Has(flagsOf(v)) {
				sources = append(sources, g.names[old])
			}
		}
		if flagsOf(v) == 0 || g.try(saying(flagsOf(v).String())) || sources != nil && g.try(saying("flags("+strings.Join(sources, ", ")+")")) {
			continue
		}
		for _, flag := range eachFlag(flagsOf(v)) {
			options := []*draft{saying(flag.String())}
			for _, condition := range g.conditionsFor(flag) {
				options = append(options, saying(fmt.Sprintf("%s if $(%s)", flag, condition)))
			}
			g.try(options...)
		}
	}
	for _, v := range g.reused() {
		if flagsOf(v)&ir.PoisonFlags&^g.required(v) != 0 {
			g.change(func(d *draft) { d.kept = append(d.kept, v) })
		}
	}
}

// conditionsFor lists what may make a flag sure, and holds in the pair.
func (d *draft) conditionsFor(flag ir.Flags) (conditions []string) {
	var same, all []string
	for _, v := range d.pattern() {
		for _, had := range eachFlag(flagsOf(v) &^ d.required(v)) {
			if all = append(all, fmt.Sprintf("has_flag(%s, %s)", d.names[v], had)); had == flag {
				same = append(same, all[len(all)-1])
			}
		}
	}
	if same != nil && len(same) < len(all) {
		conditions = append(conditions, strings.Join(same, " && "))
	}
	if all != nil {
		conditions = append(conditions, strings.Join(all, " && "))
	}
	anchor := d.anchor()
	names := slices.DeleteFunc(d.constantNames(), func(name string) bool { return !isDefined(anchor[name]) })
	for _, op := range noOverflows[flag] {
		for i, a := range names {
			for j, b := range names {
				if (i < j || i > j && !op.commutes) && anchor[a].Width() == anchor[b].Width() && op.apply(anchor[a], anchor[b], 0).IsOne() {
					conditions = append(conditions, strings.Join(append(slices.Clip(same), fmt.Sprintf(op.format, a, b)), " && "))
				}
			}
		}
	}
	return conditions
}

func (d *draft) opened(types ...*ir.Type) *draft {
	return d.with(func(d *draft) {
		for _, t := range types {
			if len(d.types) < len(typeNames) {
				d.types[t] = typeNames[len(d.types)]
			}
		}
	})
}

// openTypes names the types one by one, with the constants as they are.
func (g *generaliser) openTypes() {
	types := g.openable()
	if len(types) > 1 && g.try(g.opened(types...)) {
		return
	}
	for _, t := range types {
		open := g.opened(t)
		options := []*draft{open}
		if name := open.types[t]; g.usesAddresses() {
			dense := fmt.Sprintf("bits(%s) == 8 * alloc_size(%s)", name, name)
			options = append(options, open.when(dense), open.when("is_scalar("+name+") && "+dense), open.when("is_int("+name+") && "+dense))
		} else if t.Scalar().IsInt() {
			options = append(options, open.when("width("+name+") > 1"))
		}
		g.try(options...)
	}
}

// openPredicate writes P for a predicate that the pattern and the replacement share.
func (g *generaliser) openPredicate() {
	for _, v := range g.replacement() {
		if v.Op != ir.OpICmp || !slices.ContainsFunc(g.pattern(), func(old *ir.Value) bool { return old.Op == v.Op && old.Pred == v.Pred }) {
			continue
		}
		family := "is_equality(P)"
		if v.Pred.IsSigned() {
			family = "is_signed(P)"
		} else if v.Pred.IsUnsigned() {
			family = "is_unsigned(P)"
		}
		if open := g.with(func(d *draft) { d.open = v.Pred }); g.try(open, open.when(family)) {
			return
		}
	}
}

// dropTypes leaves out the types that say nothing, or that the rule holds without.
func (g *generaliser) dropTypes() {
	for _, s := range slices.DeleteFunc(g.newSites(), func(s site) bool { return !isLoose(s) || !g.at(s).Op.IsConstant() || isIndex(s) }) {
		g.change(func(d *draft) { d.silent[s] = true })
	}
	for _, s := range slices.Backward(g.typeSites()) {
		if g.isShaped() && g.typeAt(s).IsVector() { // The prover tries only a few numbers of lanes.
			continue
		}
		without := g.with(func(d *draft) { d.silent[s] = true })
		if count := g.assignments(without); count > 0 && count == g.assignments(g.draft) {
			g.draft = without
		} else if count > 0 && (len(g.types) > 0 || g.typeAt(s).Scalar() == ir.I1) {
			g.try(without)
		}
	}
}

// assignments counts the ways to choose a draft's types.
func (g *generaliser) assignments(d *draft) int {
	r := g.load(d.String())
	if r == nil {
		return 0
	}
	claim, err := refine.NewClaim(rule.Of(r).Variants()[0])
	if err != nil {
		return 0
	}
	all, _ := claim.Assignments(g.widths)
	return len(all)
}
