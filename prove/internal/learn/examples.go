package learn

// This file finds the constants for which a rule is right, exactly, at narrow widths.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/diagram"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/refine"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

const (
	maxSettings  = 10
	diagramSteps = 600_000
	// Each setting gives up to this many examples for which the rule can be right, and some near each.
	samplesPerSetting = 100
)

// exampleWidths are tried in turn, until the rule matches at some.
var exampleWidths = [][]int{{1, 2, 3, 4, 5, 6, 8}, {8, 16, 32}, {32, 64}}

// A vocabulary is what a guard on constants can speak of.
type vocabulary struct {
	constants []constant
	sorts     []sort
	// holes are the constants of the replacement that have yet to be found.
	holes     []*rule.Operand
	holeSorts []int
	has       feature
}

type constant struct {
	name string
	sort int
}

// A sort is one integer type of a rule.
type sort struct {
	class rule.Class
	// witness names something in the pattern that has the type. With none, the type is fixed, and has so many bits.
	witness string
	bits    int
}

// holeText stands for a new constant that has yet to be found.
const holeText = "$(0)"

// newVocabulary returns nil if a hole's type is unknown.
func newVocabulary(variant *rule.Variant, hasHoles bool) *vocabulary {
	v, body := &vocabulary{}, variant.Body()
	sortOf := func(class rule.Class, otherwise sort) int {
		otherwise.class = body.Classes[class].Same
		if !slices.ContainsFunc(v.sorts, func(s sort) bool { return s.class == otherwise.class }) {
			v.sorts = append(v.sorts, otherwise)
		}
		return slices.IndexFunc(v.sorts, func(s sort) bool { return s.class == otherwise.class })
	}
	for _, line := range variant.Pattern {
		for _, o := range line.Operands {
			if o.Form == rule.Named && o.Kind() == native.Constant && !slices.ContainsFunc(v.constants, func(c constant) bool { return c.name == o.Var.Name }) {
				v.constants = append(v.constants, constant{o.Var.Name, sortOf(o.Class, sort{witness: o.Var.Name})})
			}
		}
	}
	note := func(name *rule.Var, class rule.Class) {
		info := body.Classes[body.Classes[class].Same]
		isOpen := !info.Boolean && info.Type == nil && info.Excluded&ir.IntegerFamily == 0
		if strings.Trim(name.Name, "%_") != "" && (isOpen || info.Type != nil && info.Type.Scalar().IsInt() && info.Type.Scalar() != ir.I1) {
			sortOf(class, sort{witness: "%" + strings.TrimPrefix(name.Name, "%")})
		}
	}
	for _, line := range variant.Pattern {
		for _, o := range line.Operands {
			if o.Form == rule.Named && o.Kind() == native.Value && line.Op != ir.OpExtractValue {
				note(o.Var, o.Class)
			}
		}
		if !line.Op.IsTerminator() && line.Op != ir.OpCall {
			note(line.Result, line.Class)
		}
	}
	for _, line := range variant.Pattern {
		v.has = max(v.has, featureOf(line))
	}
	for _, step := range body.Steps {
		if step.Instruction != nil {
			v.has = max(v.has, featureOf(step.Instruction))
		}
		for _, o := range step.Values() {
			if !hasHoles || o.Form != rule.Computed || o.At.Text() != holeText {
				continue
			}
			var fixed sort
			if t := body.Classes[body.Classes[o.Class].Same].Type; t != nil {
				fixed.bits = t.Scalar().Bits
			}
			v.holes, v.holeSorts = append(v.holes, o), append(v.holeSorts, sortOf(o.Class, fixed))
		}
	}
	if slices.ContainsFunc(v.sorts, func(s sort) bool { return s.witness == "" && s.bits == 0 }) {
		return nil
	}
	return v
}

func featureOf(line *rule.Instruction) feature {
	name := line.Op.String()
	if line.Intrinsic != nil {
		name = line.Intrinsic.Name
	}
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case has("mul", "div", "rem", "getelementptr"):
		return products
	case has("shl", "shr", "ctlz", "cttz"):
		return shifts
	}
	return 0
}

func (v *vocabulary) widthTexts() (texts []string) {
	for _, s := range v.sorts {
		if s.witness == "" {
			texts = append(texts, strconv.Itoa(s.bits))
		} else {
			texts = append(texts, "width("+s.witness+")")
		}
	}
	return texts
}

// example returns nil if some of the instance's types are no integers.
func (v *vocabulary) example(instance refine.Instance) *example {
	x := &example{}
	for _, s := range v.sorts {
		if s.witness != "" {
			s.bits = instance[s.witness].Width()
		}
		x.widths = append(x.widths, s.bits)
	}
	for _, c := range v.constants {
		x.constants = append(x.constants, instance[c.name])
	}
	if slices.Contains(x.widths, 0) || slices.ContainsFunc(x.constants, func(n ir.Int) bool { return !isDefined(n) }) {
		return nil
	}
	return x
}

// A setting is a rule at one choice of widths. Its relations are on the constants, and then the holes.
type setting struct {
	widths []int
	// matters has the constants with which the pattern can give a value, and right those with which it is also refined.
	matters, right *diagram.Relation
	// solvable leaves out the holes, and solves all but one of them.
	solvable *diagram.Relation
	solves   []*diagram.Relation
}

// settings also returns the widths that it gave the open types.
func (v *vocabulary) settings(variant *rule.Variant) (settings []*setting, widths []int) {
	claim, err := refine.NewClaim(variant)
	if err != nil {
		return nil, nil
	}
	claim.Holes = v.holes
	for _, widths = range exampleWidths {
		assignments, _ := claim.Assignments(widths)
		var problems []*refine.Problem
		for _, types := range assignments {
			if types.Caution == refine.NoCaution && !types.Incidental && !types.BigEndian && len(types.Floats)+len(types.Lanes) == 0 && len(problems) < 200 {
				if cases, _ := claim.At(types, symbolic.NeverUndef); len(cases) == 1 {
					problems = append(problems, cases[0])
				}
			}
		}
		for i := range min(len(problems), maxSettings) {
			s := v.setting(problems[i*(len(problems)-1)/max(min(len(problems), maxSettings)-1, 1)])
			if s == nil { // Wider types would fare no better.
				break
			}
			settings = append(settings, s)
		}
		if len(problems) > 0 {
			break
		}
	}
	return settings, widths
}

func (v *vocabulary) setting(p *refine.Problem) *setting {
	unknowns, zeros := p.Unknowns(), refine.Instance{}
	for name, unknown := range unknowns {
		zeros[name] = ir.NewInt(unknown.Width, 0)
	}
	x := v.example(zeros)
	if x == nil {
		return nil
	}
	var variables []*term.Term
	for _, c := range v.constants {
		variables = append(variables, unknowns[c.name])
	}
	for i := range v.holes {
		variables = append(variables, p.Hole(i))
	}
	s, matches := &setting{widths: x.widths}, p.And(p.Matches...)
	if s.matters, s.right = diagram.Relate(p.Builder, p.And(matches, p.Matters()), p.And(matches, p.Wrong()), variables, diagramSteps); s.right == nil {
		return nil
	}
	known := len(v.constants)
	s.matters, s.solvable = s.matters.Over(func(i int) bool { return i < known }), s.right.Over(func(i int) bool { return i < known })
	for hole := range v.holes {
		s.solves = append(s.solves, s.right.Over(func(i int) bool { return i < known || i == known+hole }))
	}
	return s
}

// A pool gathers distinct examples.
type pool struct {
	examples []*example
	seen     map[string]bool
	random   *rand.Rand
}

func newPool() *pool { return &pool{seen: map[string]bool{}, random: rand.New(rand.NewPCG(1, 0))} }

func (p *pool) add(x *example) {
	if key := fmt.Sprint(x.widths, x.constants); !p.seen[key] {
		p.seen[key], p.examples = true, append(p.examples, x)
	}
}

// draw adds examples of a setting for which the rule can be right.
func (p *pool) draw(s *setting, constants int) {
	for range samplesPerSetting {
		values := s.solvable.Sample(p.random)
		if values == nil {
			if values = s.matters.Sample(p.random); values == nil {
				return
			}
		}
		p.addWithNeighbours(s, values[:constants])
	}
}

// addWithNeighbours also adds some examples that differ in one constant, which mark the edge of what is right.
func (p *pool) addWithNeighbours(s *setting, constants []ir.Int) {
	for try := range 4 {
		near := slices.Clone(constants)
		if try > 0 && len(near) > 0 {
			i := p.random.IntN(len(near))
			near[i] = p.mutated(near[i])
		}
		if s.matters.Holds(near) {
			p.add(&example{s.widths, near, s})
		}
	}
}

// shrink adds narrow likenesses of some constants and holes, made by leaving out the same bits of each. Those that
// are right count several times, since the other ways for the rule to be right may be far more and of no interest.
func (p *pool) shrink(s *setting, original []ir.Int, sorts []int, constants int) {
	const tries, most, weight = 600, 24, 3
	widest, seen := 0, map[string]bool{}
	for _, n := range original {
		widest = max(widest, n.Width())
	}
	for try := 0; try < tries && len(seen) < most && constants > 0; try++ {
		// Bits that are like the next in every constant go first.
		order := p.random.Perm(widest)
		isEdge := func(bit int) bool {
			return slices.ContainsFunc(original, func(n ir.Int) bool { return bit < n.Width() && (bit == n.Width()-1 || n.Bit(bit) != n.Bit(bit+1)) })
		}
		slices.SortStableFunc(order, func(a, b int) int { return amount(truth(isEdge(b))) - amount(truth(isEdge(a))) })
		values := make([]ir.Int, len(original))
		for i, n := range original {
			width := s.widths[sorts[i]]
			kept := slices.DeleteFunc(slices.Clone(order), func(bit int) bool { return bit >= n.Width() })
			values[i] = ir.NewInt(width, 0)
			for to, from := range slices.Sorted(slices.Values(kept[:min(width, len(kept))])) {
				values[i] = values[i].Or(truth(n.Bit(from)).ZExt(width).Shl(to))
			}
			if amount(n) < n.Width() && try%2 == 1 { // It may count bits.
				values[i] = ir.NewInt(width, int64(p.random.IntN(width)))
			}
		}
		if key := fmt.Sprint(values[:constants]); !seen[key] && s.right.Holds(values) {
			seen[key] = true
			p.addWithNeighbours(s, values[:constants])
			p.examples = append(p.examples, slices.Repeat([]*example{{s.widths, values[:constants], s}}, weight-1)...)
		}
	}
}

func (p *pool) mutated(n ir.Int) ir.Int {
	one := ir.NewInt(n.Width(), 1)
	options := []ir.Int{n.Add(one), n.Sub(one), n.Xor(one.Shl(p.random.IntN(n.Width()))), n.Shl(1), n.LShr(1), p.arbitrary(n.Width())}
	return options[p.random.IntN(len(options))]
}

// arbitrary returns a number that is often small enough to shift by.
func (p *pool) arbitrary(width int) ir.Int {
	if p.random.IntN(3) == 0 {
		return ir.NewInt(width, int64(p.random.IntN(width)))
	}
	return ir.NewUint(width, p.random.Uint64())
}

// probes returns the first example, some others, and some with arbitrary constants at the widths of those.
func (p *pool) probes() []*example {
	const drawn = 20
	probes := []*example{p.examples[0]}
	for i := range drawn {
		x := p.examples[max(p.random.IntN(len(p.examples)), p.random.IntN(len(p.examples)))]
		if probes = append(probes, x); i%2 == 0 {
			x = p.examples[0]
		}
		other := &example{widths: x.widths}
		for _, n := range x.constants {
			other.constants = append(other.constants, p.arbitrary(n.Width()))
		}
		probes = append(probes, other)
	}
	return probes
}
