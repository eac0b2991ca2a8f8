package learn

// This file mends a rule that is wrong, and weakens the guard of one that is right.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/internal/lazyregexp"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// An edit replaces a part of a rules file.
type edit struct {
	start, end int
	text       string
}

// A proposal is some edits, and what they amount to.
type proposal struct {
	summary string
	edits   []edit
}

// A mender works on one rule of a file.
type mender struct {
	*Learner
	file   string
	rule   *engine.Rule
	syntax *dsl.Rule
}

// Rules returns a rules file with each of its rules mended or made more general, and whether none is left wrong.
func (l *Learner) Rules(file, text string) (changed string, isRight bool, err error) {
	rules, err := l.rules(file, text)
	if err != nil {
		return "", false, err
	}
	var edits []edit
	isRight = true
	for _, r := range rules {
		if r.Imported || r.At.Source.Name != file {
			continue
		}
		m := &mender{l, file, r, dsl.ParseRule(r.At)}
		text = r.At.Source.Text
		name, found := rule.Of(r).Short, l.Decide(r, nil)
		var proposals []proposal
		if found.Refuted {
			proposals = m.mend(found)
		} else if found.Proved {
			proposals = m.weaken()
		}
		for ; len(proposals) > 0; proposals = proposals[1:] {
			if after := m.check(proposals[0].edits, nil); after.Proved || found.Refuted && len(after.Held) > 0 {
				edits = append(edits, proposals[0].edits...)
				l.note(fmt.Sprintf("%s: %s, it is %s", name, proposals[0].summary, after.Verdict))
				break
			}
		}
		switch {
		case len(proposals) > 0:
			for _, other := range proposals[1:] {
				l.note(fmt.Sprintf("%s: or else %s, which holds at narrow widths", name, other.summary))
			}
		case found.Refuted:
			isRight = false
			l.note(fmt.Sprintf("%s: it is wrong, and no guard or dropped flag was found that mends it", name))
		case found.Proved:
			l.note(fmt.Sprintf("%s: it is right, and no weaker guard was found", name))
		default:
			l.note(fmt.Sprintf("%s: it is left as it is: %s", name, found.Verdict))
		}
	}
	formatted, err := dsl.Format(file, []byte(edited(text, edits)))
	return string(formatted), isRight, err
}

func edited(text string, edits []edit) string {
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b edit) int { return cmp.Compare(b.start, a.start) }) {
		text = text[:e.start] + e.text + text[e.end:]
	}
	return text
}

// edited returns the rule after some edits, or nil if the file then has an error.
func (m *mender) edited(edits []edit) *engine.Rule {
	rules, _ := m.rules(m.file, edited(m.rule.At.Source.Text, edits))
	if i := slices.IndexFunc(rules, func(r *engine.Rule) bool { return r.Name == m.rule.Name }); i >= 0 {
		return rules[i]
	}
	return nil
}

func (m *mender) check(edits []edit, widths []int) Finding {
	if r := m.edited(edits); r != nil {
		return m.Decide(r, widths)
	}
	return Finding{}
}

func (m *mender) holds(edits []edit) bool { return m.check(edits, []int{1, 2, 3, 4, 8}).Proved }

// adding returns the edits and one that adds a clause.
func (m *mender) adding(edits []edit, guard string) []edit {
	if guard == "" {
		return edits
	}
	return append(slices.Clip(edits), edit{m.syntax.Arrow.Start, m.syntax.Arrow.Start, "when " + guard + "\n"})
}

// removal takes out a whole line, but for its comment.
func removal(line dsl.Span) edit {
	text := line.Source.Text
	if rest := strings.TrimLeft(text[line.End:], " \t\r"); strings.HasPrefix(rest, "\n") {
		line.End = len(text) - len(rest) + 1
	}
	return edit{line.Start, line.End, ""}
}

// mend lists the ways to make the rule right, the best first.
func (m *mender) mend(found Finding) (proposals []proposal) {
	if flags := m.promises(); len(flags) > 0 && m.holds(editsOf(flags)) {
		for i := range slices.Backward(flags) {
			if fewer := slices.Delete(slices.Clone(flags), i, i+1); m.holds(editsOf(fewer)) {
				flags = fewer
			}
		}
		proposals = append(proposals, proposal{"without " + summaryOf(flags), editsOf(flags)})
	}
	variant := rule.Of(m.rule).Variants()[found.Variant]
	a, solved := problem{variant: variant, check: func(a answer, widths []int) Finding { return m.check(m.adding(nil, a.guard), widths) }}.solve()
	guards := m.valueFacts(variant)
	if i := slices.IndexFunc(guards, func(guard string) bool { return m.holds(m.adding(nil, guard)) }); i >= 0 {
		guards = guards[i : i+1]
	} else {
		guards = nil
	}
	// A guard on nothing but widths seldom says what was meant.
	if solved && mentionsConstant(variant, widthOf().ReplaceAllString(a.guard, "")) {
		guards = slices.Insert(guards, 0, a.guard)
	} else if solved && guards == nil {
		guards = append(guards, a.guard)
	}
	for _, guard := range guards {
		proposals = append(proposals, proposal{"with `when " + guard + "`", m.adding(nil, guard)})
	}
	return proposals
}

func editsOf(proposals []proposal) (edits []edit) {
	for _, p := range proposals {
		edits = append(edits, p.edits...)
	}
	return edits
}

func summaryOf(proposals []proposal) string {
	var summaries []string
	for _, p := range proposals {
		summaries = append(summaries, p.summary)
	}
	return strings.Join(summaries, " and ")
}

// promises lists the removal of each flag that the replacement sets or keeps.
func (m *mender) promises() (removals []proposal) {
	for _, line := range m.syntax.Variants[0].Replacement {
		switch s := line.Statement; {
		case s != nil && s.Action != nil && s.Action.Name.Value == "keep":
			removals = append(removals, proposal{"`" + line.At.Text() + "`", []edit{removal(line.At)}})
		case s != nil && s.Instruction != nil:
			for _, modifier := range s.Instruction.Head().Modifiers {
				if flag, _ := ir.LookupFlag(modifier.Flag); modifier.From != nil || flag&(ir.PoisonFlags|ir.FastMath) != 0 {
					at := line.At.Source.Span(modifier.Node)
					removals = append(removals, proposal{"`" + at.Text() + "` on the new " + s.Result, []edit{{at.Start, at.End, ""}}})
				}
			}
		}
	}
	return removals
}

// valueFacts lists guards on the pattern's values, the weakest first.
func (m *mender) valueFacts(variant *rule.Variant) (facts []string) {
	var inputs, flags, predicates []string
	for _, line := range variant.Pattern {
		for _, o := range line.Operands {
			if o.Form == rule.Named && o.Kind() == native.Value && o.Def == nil && !slices.Contains(inputs, o.At.Text()) {
				inputs = append(inputs, o.At.Text())
			}
		}
		for _, flag := range eachFlag(line.Op.AllowedFlags() & ir.PoisonFlags &^ line.Flags) {
			flags = append(flags, fmt.Sprintf("has_flag(%%%s, %s)", strings.TrimPrefix(line.Result.Name, "%"), flag))
		}
		if p := line.Predicate; p != nil && p.Form == rule.Named {
			for _, family := range []string{"!is_signed", "!is_unsigned", "is_equality", "is_signed", "is_unsigned"} {
				predicates = append(predicates, family+"("+p.Var.Name+")")
			}
		}
	}
	for _, function := range []string{"is_not_undef", "is_not_poison", "is_non_zero", "is_non_negative"} {
		var all []string
		for _, input := range inputs {
			all = append(all, function+"("+input+")")
		}
		if facts = append(facts, all...); len(all) > 1 {
			facts = append(facts, strings.Join(all, " && "))
		}
	}
	for i, a := range inputs {
		for _, b := range inputs[i+1:] {
			facts = append(facts, "no_common_bits("+a+", "+b+")")
		}
	}
	return slices.Concat(flags, predicates, facts)
}

var (
	widthOf = lazyregexp.New(`width\([^()]*\)`)
	word    = lazyregexp.New(`%?\w+`)
	sign    = lazyregexp.New(`[][()?;"]|&&|\|\||//`)
	// Other tests on values, such as one_use, say when a rule pays and not when it is right.
	valueFact = lazyregexp.New(`^(is_not_undef|is_not_poison|is_well_defined|is_non_zero|is_non_negative|no_common_bits|always|has_flag)\(`)
)

func mentionsConstant(variant *rule.Variant, text string) bool {
	return slices.ContainsFunc(variant.Bound, func(v *rule.Var) bool {
		return v.Kind == native.Constant && slices.Contains(word().FindAllString(text, -1), v.Name)
	})
}

// A conjunct is one of the tests that && joins in a `when` line.
type conjunct struct {
	line *dsl.Line
	text string
}

func (m *mender) conjuncts() (all []conjunct) {
	for _, line := range m.syntax.Variants[0].Head {
		if line.When == nil {
			continue
		}
		text, start, depth := line.At.Source.At(*line.When).Text(), 0, 0
		var parts []conjunct
		for _, at := range sign().FindAllStringIndex(text, -1) {
			switch found := text[at[0]:at[1]]; {
			case found == "(" || found == "[":
				depth++
			case found == ")" || found == "]":
				depth--
			case found == "&&" && depth == 0:
				parts, start = append(parts, conjunct{line, strings.TrimSpace(text[start:at[0]])}), at[1]
			case found != "&&" && depth == 0 || found == "//": // The whole is one test.
				parts, start, depth = nil, 0, len(text)
			}
		}
		all = append(append(all, parts...), conjunct{line, strings.TrimSpace(text[start:])})
	}
	return all
}

// without returns the edits that take some tests out of the guard.
func (m *mender) without(dropped []conjunct) (edits []edit) {
	for _, line := range m.syntax.Variants[0].Head {
		var kept []string
		for _, c := range m.conjuncts() {
			if c.line == line && !slices.Contains(dropped, c) {
				kept = append(kept, c.text)
			}
		}
		switch {
		case !slices.ContainsFunc(dropped, func(c conjunct) bool { return c.line == line }):
		case kept == nil:
			edits = append(edits, removal(line.At))
		default:
			edits = append(edits, edit{line.At.Start, line.At.End, "when " + strings.Join(kept, " && ")})
		}
	}
	return edits
}

func joined(conjuncts []conjunct) string {
	var texts []string
	for _, c := range conjuncts {
		texts = append(texts, c.text)
	}
	return strings.Join(texts, " && ")
}

// weaken drops the tests that the rule is right without, and looks for a weaker one on the constants.
func (m *mender) weaken() (proposals []proposal) {
	variant := rule.Of(m.rule).Variants()[0]
	var dropped, onConstants []conjunct
	for _, c := range m.conjuncts() {
		isOnConstants := mentionsConstant(variant, c.text) && !strings.Contains(widthOf().ReplaceAllString(c.text, ""), "%")
		if more := append(slices.Clip(dropped), c); (isOnConstants || valueFact().MatchString(c.text) && !strings.Contains(c.text, "_use")) && m.holds(m.without(more)) {
			dropped = more
		} else if isOnConstants {
			onConstants = append(onConstants, c)
		}
	}
	bare := m.without(slices.Concat(dropped, onConstants))
	if r := m.edited(bare); r != nil && onConstants != nil {
		a, solved := problem{
			variant: rule.Of(r).Variants()[0], wider: variant,
			check: func(a answer, widths []int) Finding { return m.check(m.adding(bare, a.guard), widths) },
		}.solve()
		old := "(" + joined(onConstants) + ")"
		implies := func(first, second string) bool {
			return m.check(m.adding(bare, fmt.Sprintf("(%s) && !(defined(%s) && (%s))", first, second, second)), a.widths).NeverApplies
		}
		if solved && a.guard != "" && implies(old, a.guard) && !implies(a.guard, old) {
			summary := fmt.Sprintf("with `%s` for `%s`", a.guard, joined(slices.Concat(dropped, onConstants)))
			return []proposal{{summary, m.adding(bare, a.guard)}}
		}
	}
	if dropped != nil {
		proposals = append(proposals, proposal{"without `" + joined(dropped) + "`", m.without(dropped)})
	}
	return proposals
}
