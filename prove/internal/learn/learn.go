// Package learn makes a general rule of a pair of functions, and mends or widens the guard of a rule.
// It only proposes: each step is a rule's text, which the engine loads and the prover decides.
package learn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
)

// A Finding is what the prover says of a rule.
type Finding struct {
	Proved, Refuted, Uncovered, NeverApplies bool
	// Verdict is the line that `rewrite prove` prints after the rule's name.
	Verdict string
	// Witness is the counterexample's, and Variant the index of the variant that it is for.
	Witness refine.Instance
	Variant int
	// Cautions are the unusual settings in which the rule is wrong.
	Cautions []refine.Caution
	// Held has the widths at which the rule is proved, if the solver gave up at others.
	Held []int
	// Floats has the open floating-point types for which it is proved.
	Floats []*ir.Type
}

// A Learner is not safe for concurrent use.
type Learner struct {
	// Decide proves a rule: with little effort at the given widths or, with none, as `rewrite prove` does.
	Decide     func(r *engine.Rule, widths []int) Finding
	Extensions []engine.Extension
	// Notes say what the user should know of the result.
	Notes []string

	findings map[string]Finding
}

// stepWidths are those at which a step is tried while the constants are still the pair's.
// Each byte of an access is dear to prove, so with memory there are few besides the pair's own: two with padding, and one without.
var stepWidths, accessWidths = []int{1, 4, 8, 16, 32, 64}, []int{1, 8, 20}

// draftFile is the name under which drafts are loaded.
const draftFile = "learned.rules"

func (l *Learner) note(text string) {
	if !slices.Contains(l.Notes, text) {
		l.Notes = append(l.Notes, text)
	}
}

func (l *Learner) engine(file, text string) (*engine.Engine, error) {
	return engine.New(engine.Config{Rules: []engine.Rules{{Name: file, Text: text}}, Extensions: l.Extensions, Jobs: 1, VerifyEach: true})
}

func (l *Learner) rules(file, text string) ([]*engine.Rule, error) {
	e, err := l.engine(file, text)
	if err != nil {
		return nil, err
	}
	sets, err := e.RuleSets(nil)
	if err != nil {
		return nil, err
	}
	return sets[0].Rules, nil
}

// load returns nil for a draft that is no rule, such as one that uses a name that it no longer binds.
func (l *Learner) load(text string) *engine.Rule {
	if rules, err := l.rules(draftFile, text); err == nil {
		return rules[0]
	}
	return nil
}

func (l *Learner) check(text string, widths []int) Finding {
	key := fmt.Sprint(text, widths)
	found, known := l.findings[key]
	if r := l.load(text); !known && r != nil {
		if found = l.Decide(r, widths); l.findings == nil {
			l.findings = map[string]Finding{}
		}
		l.findings[key] = found
	}
	return found
}

// Pair returns a rules file that turns src into tgt. verdict is that of the two functions, and is "" if it is unknown.
func (l *Learner) Pair(src, tgt *ir.Function, name, verdict string) (string, error) {
	p, err := newPair(src, tgt)
	if err != nil {
		return "", err
	}
	g := &generaliser{Learner: l, draft: newDraft(p, name), widths: stepWidths}
	if _, err := l.rules(draftFile, g.String()); err != nil {
		return "", fmt.Errorf("the pair cannot be written as one rule:\n%s%w", g.draft, err)
	}
	if g.usesAddresses() {
		g.widths = slices.Clone(accessWidths)
		for _, t := range g.openable() {
			g.widths = append(g.widths, t.Scalar().Bits)
		}
	}
	exact := l.check(g.String(), g.widths)
	if exact.Refuted || exact.Uncovered {
		if g.try(g.when(g.adjacencies()...), g.when(g.facts()...)) {
			g.dropClauses()
		} else if exact.Uncovered && strings.HasPrefix(verdict, "bounded") {
			return "", fmt.Errorf("the pair is only %s, so a rule made of it might be wrong", verdict)
		} else if exact.Uncovered && verdict != "" && g.isSelfContained() {
			l.note(fmt.Sprintf("the rule is the pair itself, since the prover cannot follow it as a rule: %s", strings.TrimPrefix(exact.Verdict, "not covered: ")))
			return l.finish(g.when(g.phiTypeTests()...), "The pair is "+verdict+". As a rule, it is "+exact.Verdict+".")
		} else {
			return "", fmt.Errorf("the pair may rest on what surrounds it, such as attributes or a slot that nothing else can reach; as a rule it has the verdict %q:\n%s",
				exact.Verdict, strings.TrimSpace(g.String()))
		}
	}
	g.run()
	fires := l.fires(g.milestones[0])
	for _, d := range slices.Backward(slices.CompactFunc(g.milestones, func(a, b *draft) bool { return a.String() == b.String() })) {
		if proved, comment := l.conclude(d, verdict != ""); proved != nil && (!fires || l.fires(proved)) {
			l.noteWhatIsFixed(proved)
			return l.finish(proved, comment)
		}
	}
	return "", errors.New("no rule could be proved, not even the pair itself: " + exact.Verdict)
}

// isSelfContained reports whether a pair that is right is so wherever its instructions stand.
func (d *draft) isSelfContained() bool {
	for i := range d.src.Params {
		if d.src.Global.ParamAttrs(i).String() != "" {
			return false
		}
	}
	return d.src.Attrs().String() == "" && d.src.Global.CallSite(len(d.src.Params)).Result.String() == "" && !slices.ContainsFunc(slices.Concat(instructions(d.src), instructions(d.tgt)), func(v *ir.Value) bool {
		return touchesMemory(v) || v.Op == ir.OpFreeze || v.Type.Scalar().IsPointer() || v.Op == ir.OpCall && (v.Intrinsic() == nil || isAssume(v) || v.HasPoisonFacts(v.Flags)) ||
			v.Func() == d.src && !v.Op.IsTerminator() && !slices.Contains(d.pattern(), v)
	})
}

// conclude proves a draft in full, with whatever more its guard needs. It returns nil if that fails.
func (l *Learner) conclude(d *draft, isVerified bool) (proved *draft, comment string) {
	found := l.check(d.String(), nil)
	if len(found.Cautions) > 0 {
		d = d.when(d.precautions(found.Cautions)...)
		found = l.check(d.String(), nil)
	}
	open := d.openValues((*ir.Type).IsInt)
	switch {
	case len(found.Cautions) > 0:
	case found.Proved:
		return l.confined(d.when(d.precisionTests(found.Floats)...)), "It is " + found.Verdict + "."
	case len(found.Held) > 0 && open != nil:
		widest := slices.MaxFunc(open, func(a, b *ir.Value) int { return cmp.Compare(widthOfLane(a), widthOfLane(b)) })
		d = d.when(d.widthTests(found.Held)...)
		l.note("the solver gave up at greater widths, so the guard limits them")
		comment = fmt.Sprintf("It is proved only where %s.", widthTest(d.names[widest], found.Held))
		if own := widthOfLane(widest); !slices.Contains(found.Held, own) && isVerified {
			comment += fmt.Sprintf(" At the pair's width, %d, it is tested on samples, and proved for the pair's constants.", own)
		} else if !slices.Contains(found.Held, own) {
			comment += fmt.Sprintf(" At the pair's width, %d, it is tested on samples.", own)
		}
		return l.confined(d), comment
	}
	return nil, ""
}

// precautions rule out the unusual settings in which a draft is wrong.
func (d *draft) precautions(cautions []refine.Caution) (clauses []string) {
	values := slices.Concat(d.inputs(), d.pattern())
	pointer := d.names[values[max(slices.IndexFunc(values, func(v *ir.Value) bool { return v.Type.Scalar().IsPointer() }), 0)]]
	for _, caution := range slices.Compact(slices.Sorted(slices.Values(cautions))) {
		clauses = append(clauses, map[refine.Caution]string{
			refine.Provenance:     "!is_pointer(element_type(" + d.names[d.root] + "))",
			refine.NarrowPointers: "width(index_type(" + pointer + ")) == 64",
			refine.NullIsValid:    "!is_null_valid(" + pointer + ")",
			refine.Flushing:       "has_default_float_mode()",
		}[caution])
	}
	return clauses
}

func (l *Learner) noteWhatIsFixed(d *draft) {
	var types, constants []string
	for _, t := range d.openable() {
		if d.types[t] == "" && slices.ContainsFunc(d.typeSites(), func(s site) bool { return d.typeAt(s).Scalar() == t.Scalar() && !d.silent[s] }) {
			types = append(types, t.String())
		}
	}
	for _, s := range sitesOf(d.pattern()) {
		if v := d.at(s); v.Op.IsConstant() && v.Op != ir.OpPoison && d.constants[s] == "" && !isIdentity(v) && !slices.Contains(constants, literal(v)) {
			constants = append(constants, literal(v))
		}
	}
	if types != nil {
		l.note(fmt.Sprintf("could not free the type %s", strings.Join(types, ", ")))
	}
	if constants != nil {
		l.note(fmt.Sprintf("could not free the constant %s", strings.Join(constants, ", ")))
	}
}

// finish tries the rule on the pair, and returns its file.
func (l *Learner) finish(d *draft, comment string) (string, error) {
	text := "// " + comment + "\n" + d.String()
	if d.leavesSlot() {
		text += "\n" + unreadStore
	}
	text = l.settled(d, text)
	l.compareWithShipped(d)
	formatted, err := dsl.Format(draftFile, []byte(text))
	return string(formatted), err
}
