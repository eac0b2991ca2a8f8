package lint

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

// This file finds rules that can never fire, because earlier rules of their pass take
// everything that they match.

// maxRivals bounds the earlier variants that one variant is compared with.
const maxRivals = 200

// These bound the paths through a pattern that count among its features.
const (
	maxPathLength   = 5
	maxPathOperands = 3
)

// shadowed returns, for each rule that is shadowed in every pass that runs it, the names of the rules that shadow it.
func shadowed(set *rule.Set) map[*rule.Rule][]string {
	by, reachable := map[*rule.Rule][]string{}, map[*rule.Rule]bool{}
	for _, pass := range rule.Passes(set.Schedule) {
		candidates := candidatesOf(pass)
		// A variant can shadow only those that have all its features, so it is filed under its rarest.
		earlier, count := map[string][]*candidate{}, map[string]int{}
		for _, c := range candidates {
			for _, feature := range c.features {
				count[feature]++
			}
		}
		for _, c := range candidates {
			if first := c.firstShadow(earlier); first == nil {
				reachable[c.rule] = true
			} else if !slices.Contains(by[c.rule], first.rule.Name) {
				by[c.rule] = append(by[c.rule], first.rule.Name)
			}
			rarest := slices.MinFunc(c.features, func(a, b string) int { return count[a] - count[b] })
			earlier[rarest] = append(earlier[rarest], c)
		}
	}
	maps.DeleteFunc(by, func(r *rule.Rule, _ []string) bool { return reachable[r] })
	return by
}

// A candidate is a variant in its place in a pass.
type candidate struct {
	*rule.Variant
	rule     *rule.Rule
	position int
	// features has what the variant insists on: its opcodes, types, literals and conditions.
	features []string
	// replacement outlines the replacement. It is among the features if it may fail,
	// since the variant then shadows only those that fail with it.
	replacement string
}

func candidatesOf(pass *rule.Pass) (all []*candidate) {
	for _, r := range pass.Rules {
		for _, v := range r.Variants() {
			features := []string{"any instruction"}
			for _, in := range v.Pattern {
				if !in.Any {
					features = append(features, in.Op.String())
				}
				for _, o := range append(slices.Clip(in.Operands), in.Callee) {
					if o != nil && (o.Form == rule.Integer || o.Form == rule.Float || o.Form == rule.Global || o.Form == rule.Family) {
						features = append(features, fmt.Sprint(o.Int, o.Name))
					}
				}
			}
			if !isComparable(v) {
				// No other variant has this feature, and this one has no other.
				all = append(all, &candidate{v, r, len(all), []string{fmt.Sprint("variant ", len(all))}, ""})
				continue
			}
			features = appendPaths(appendTypes(features, v), "root", v.Root(), maxPathLength)
			for _, clause := range conjuncts(v.Body().Clauses) {
				features = append(features, string(appendOutline(nil, clause.Expr())))
			}
			replacement := outlineReplacement(v)
			if alone := (comparison{first: v, firstBody: v.Body()}); !alone.replacementCannotFail() {
				features = append(features, replacement)
			}
			slices.Sort(features)
			all = append(all, &candidate{v, r, len(all), slices.Compact(features), replacement})
		}
	}
	return all
}

// appendTypes adds the concrete types of the pattern's values.
func appendTypes(features []string, v *rule.Variant) []string {
	add := func(class rule.Class) {
		if t := v.Body().Classes[class].Type; t != nil {
			features = append(features, "type "+t.String())
		}
	}
	for _, in := range v.Pattern {
		add(in.Class)
		for _, o := range in.Operands {
			add(o.Class)
		}
	}
	return features
}

// appendPaths adds the opcodes on each way from an instruction down to an operand, as in "root add mul".
func appendPaths(features []string, above string, in *rule.Instruction, length int) []string {
	if in.Any || length == 0 {
		return features
	}
	path := above + " " + in.Op.String()
	features = append(features, path)
	for _, o := range in.Operands[:min(len(in.Operands), maxPathOperands)] {
		if o.Def != nil {
			features = appendPaths(features, path, o.Def, length-1)
		}
	}
	return features
}

// isComparable reports whether the variant has only the forms that shadows knows.
func isComparable(v *rule.Variant) bool {
	return v.Blocks == nil && v.Body().Segments == nil &&
		!slices.ContainsFunc(v.Pattern, hasUncomparedDetails) &&
		!slices.ContainsFunc(v.Body().Steps, func(s *rule.Step) bool { return s.Instruction != nil && hasUncomparedDetails(s.Instruction) }) &&
		!slices.ContainsFunc(v.Body().Clauses, func(c *rule.Clause) bool { return c.Match != nil })
}

func hasUncomparedDetails(in *rule.Instruction) bool {
	isUncompared := func(o *rule.Operand) bool {
		return o != nil && (o.Form >= rule.Text || o.Kind() == native.Float || o.Annotation != nil && o.Annotation.Form >= rule.Text)
	}
	return in.Labels != nil || in.Site != nil || in.Atomicity != ir.Atomicity{} || in.Ordering != ir.NotAtomic && !in.Atomic ||
		slices.ContainsFunc(in.Operands, isUncompared) || isUncompared(in.Type) || isUncompared(in.Elem) || isUncompared(in.Callee)
}

// outlineReplacement writes a replacement's opcodes, integers and expressions.
func outlineReplacement(v *rule.Variant) string {
	text := []byte("=>")
	for _, step := range v.Body().Steps {
		if step.Instruction != nil {
			text = fmt.Append(text, " ", step.Instruction.Op)
		}
		for _, o := range step.Values() {
			if o.Form == rule.Integer {
				text = fmt.Append(text, " ", o.Int)
			} else if o.Form == rule.Computed {
				text = appendOutline(append(text, ' '), o.Expr)
			}
		}
	}
	return string(text)
}

// appendOutline writes an expression without its variables' names.
func appendOutline(text []byte, e *rule.Expr) []byte {
	if text = fmt.Append(text, e.Op, e.Int, e.Text); e.Entry != nil {
		text = append(text, e.Entry.Name...)
	}
	for _, arg := range e.Args {
		text = appendOutline(append(text, ' '), arg)
	}
	return text
}

func (c *candidate) firstShadow(earlier map[string][]*candidate) (first *candidate) {
	for _, feature := range append(slices.Clip(c.features), c.replacement) {
		rivals := earlier[feature]
		for _, rival := range rivals[:min(len(rivals), maxRivals)] {
			if rival.rule == c.rule || first != nil && first.position < rival.position {
				break
			}
			if c.hasAll(rival.features) && shadows(rival.Variant, c.Variant) {
				first = rival
			}
		}
	}
	return first
}

func (c *candidate) hasAll(features []string) bool {
	return !slices.ContainsFunc(features, func(feature string) bool { return feature != c.replacement && !slices.Contains(c.features, feature) })
}
