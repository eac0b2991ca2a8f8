package symbolic

// This file tells the story of a counterexample.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// maxLines is the most that is shown of one run. The end is kept, since that is where the runs part.
const maxLines = 60

// A step is a line of a run's trace.
type step struct {
	when   *term.Term
	text   func(*Story) string
	result *Value
}

// Note adds a line to the trace of the runs that get here. The result may be nil.
func (m *Machine) Note(text func(*Story) string, result *Value) {
	m.trace = append(m.trace, step{m.Here(), text, result})
}

// A Story is two runs on known inputs.
type Story struct {
	*term.Valuation
	// Source and Target are what the two are called.
	Source, Target string
	// Chooses is set if the source could have done something else, though to no avail.
	Chooses bool

	c       *Comparison
	objects []*term.Term // those that have been mentioned
	widths  map[*term.Term]int
}

// Story returns the story of a counterexample.
func (c *Comparison) Story(values *term.Valuation, source, target string) *Story {
	s := &Story{Valuation: values, Source: source, Target: target, c: c, widths: map[*term.Term]int{}}
	for _, t := range term.Reachable(c.Wrong()) {
		if choice := c.choices[t]; choice != nil && choice.machine == c.Source && choice.kind == number && strings.HasPrefix(choice.origin, "undef") {
			s.Chooses = true
		}
	}
	for _, in := range c.inputs {
		s.Chooses = s.Chooses || len(s.readings(in.value)) > 1
	}
	return s
}

// Number prints an integer as is easiest to read.
func Number(v ir.Int) string {
	switch {
	case v.Width() == 1:
		return fmt.Sprint(v.IsOne())
	case v.Width() > 8 && v.Width()-v.Abs().LeadingZeros() > 16:
		return fmt.Sprintf("%#x", v.Big())
	}
	return v.String()
}

func showFloat(t *ir.Type, bits ir.Int) string {
	x, known := ir.ConstFloatBits(t, bits).Float()
	switch text := strconv.FormatFloat(x, 'g', -1, max(t.Bits, 32)); {
	case !known:
		return fmt.Sprintf("%#x", bits.Big())
	case math.IsNaN(x):
		return fmt.Sprintf("NaN (%#x)", bits.Big())
	case !strings.ContainsAny(text, ".eI"):
		return text + ".0"
	default:
		return text
	}
}

func (s *Story) objectName(number *term.Term) string {
	if o := s.c.objects[number]; o != nil && o.kind == restricted {
		return "*" + o.name
	} else if o != nil {
		return o.name
	}
	return fmt.Sprint("object", 1+slices.Index(slices.DeleteFunc(slices.Clone(s.objects), func(n *term.Term) bool { return s.c.objects[n] != nil }), number))
}

func (s *Story) pointer(l Lane) string {
	number, address := s.Constant(l.Object), s.Valuation.Value(l.Bits)
	switch {
	case (number.IsFalse() || number == s.c.anyObject()) && address.IsZero():
		return "null"
	case number.IsFalse():
		return fmt.Sprintf("%#x (in no object)", address.Big())
	case number == s.c.anyObject():
		return fmt.Sprintf("%#x", address.Big())
	case !slices.Contains(s.objects, number):
		s.objects, s.widths[number] = append(s.objects, number), address.Width()
	}
	offset := address.Sub(s.Valuation.Value(s.c.base(number, address.Width())))
	switch {
	case offset.IsZero():
		return s.objectName(number)
	case offset.IsNegative():
		return s.objectName(number) + "-" + Number(offset.Neg())
	}
	return s.objectName(number) + "+" + Number(offset)
}

func (s *Story) byte(b Byte) string {
	switch partial := s.Valuation.Value(b.Partial); {
	case s.Holds(b.Poison) || partial.IsAllOnes():
		return "poison"
	case !partial.IsZero():
		return fmt.Sprintf("0x%02x(poison in 0x%02x)", s.Valuation.Value(b.Bits).Big(), partial.Big())
	}
	return fmt.Sprintf("0x%02x", s.Valuation.Value(b.Bits).Big())
}

func (s *Story) lane(l Lane, t *ir.Type) string {
	switch {
	case s.Holds(l.Poison):
		return "poison"
	case l.Bits.Op == term.If && s.Holds(l.Bits.Args[0]) && s.c.choices[l.Bits.Args[1]] != nil && s.c.choices[l.Bits.Args[1]].machine == nil:
		s.Chooses = true
		return "undef"
	case t.IsPointer():
		return s.pointer(l)
	case t.IsFloat():
		return showFloat(t, s.Valuation.Value(l.Bits))
	}
	return Number(s.Valuation.Value(l.Bits))
}

// Value prints a value without its type.
func (s *Story) Value(v *Value) string {
	var lanes []string
	for i, t := range LaneTypes(v.Type) {
		lanes = append(lanes, s.lane(v.Lanes[i], t))
	}
	switch list := strings.Join(lanes, ", "); {
	case len(lanes) > 0 && !slices.ContainsFunc(lanes, func(l string) bool { return l != "poison" }):
		return "poison"
	case v.Type.IsVector():
		return "<" + list + ">"
	case v.Type.IsAggregate():
		return "{" + list + "}"
	default:
		return list
	}
}

// readings lists what the uses of an input see.
func (s *Story) readings(v *Value) (seen []string) {
	picks, most := map[string][]*term.Term{}, 1
	for _, t := range s.c.picks {
		origin := s.c.choices[t].origin
		picks[origin] = append(picks[origin], t)
		most = max(most, len(picks[origin]))
	}
	for i := range most {
		shown := s.Value(v.mapped(func(t *term.Term) *term.Term {
			if c := s.c.choices[t]; c != nil && len(picks[c.origin]) > 0 {
				return picks[c.origin][min(i, len(picks[c.origin])-1)]
			} else if c != nil {
				return s.c.Var(c.origin+"#any", t.Width)
			}
			return t
		}))
		if !slices.Contains(seen, shown) {
			seen = append(seen, shown)
		}
	}
	return seen
}

// Inputs describes each input.
func (s *Story) Inputs() (lines []string) {
	for _, in := range s.c.inputs {
		seen := s.readings(in.value)
		if len(seen) > 1 {
			seen[0] = "undef in part or whole: each use sees " + seen[0]
		}
		lines = append(lines, fmt.Sprintf("%s = %s %s", in.name, in.value.Type, strings.Join(seen, " or ")))
	}
	return lines
}

// Trace lists what a run does, up to any undefined behaviour.
func (s *Story) Trace(m *Machine) (lines []string) {
	end, faulty := len(m.trace), false
	if i := slices.IndexFunc(m.faults, func(f fault) bool { return s.Holds(f.when) }); i >= 0 {
		end, faulty = m.faults[i].step, true
	}
	for i, step := range m.trace[:end] {
		if !s.Holds(step.when) {
			continue
		}
		line := step.text(s)
		if faulty && i == end-1 {
			line += "  ->  undefined behaviour"
		} else if step.result != nil && len(step.result.Lanes) > 0 {
			line += "  ->  " + s.Value(step.result)
		}
		lines = append(lines, line)
	}
	if skipped := len(lines) - maxLines; skipped > 1 {
		lines = append([]string{fmt.Sprintf("(%d earlier lines)", skipped)}, lines[skipped:]...)
	}
	return lines
}

// Memory describes the objects that have been mentioned, and what the runs find in them at the start.
func (s *Story) Memory() (lines []string) {
	c := s.c
	var contents []string
	for _, r := range slices.Concat(c.Source.reads, c.Target.reads) {
		leaf := s.Constant(r.at.Object)
		if o := c.objects[leaf]; !s.Holds(r.when) || r.size == 0 || o != nil && o.kind == slot || !s.Holds(c.holds(leaf, r.at.Bits, c.Int(r.at.Bits.Width, r.size))) {
			continue
		}
		var bytes []string
		for i := range r.size {
			bytes = append(bytes, s.byte(c.Source.firstByte(leaf, c.Plus(r.at.Bits, c.Int(r.at.Bits.Width, i)))))
		}
		if line := s.pointer(r.at) + " holds " + strings.Join(bytes, " "); !slices.Contains(contents, line) {
			contents = append(contents, line)
		}
	}
	for _, number := range s.objects {
		if o := c.objects[number]; o != nil && o.kind != restricted {
			continue
		}
		width := s.widths[number]
		line := fmt.Sprintf("%s is %s bytes at %#x", s.objectName(number), s.Valuation.Value(c.size(number, width)), s.Valuation.Value(c.base(number, width)).Big())
		for _, property := range []string{readOnly, dead} {
			if s.Holds(c.is(property, number)) {
				line += ", " + property
			}
		}
		lines = append(lines, line)
	}
	return append(lines, contents...)
}

// Reason says how the runs differ.
func (s *Story) Reason() string {
	for _, d := range s.c.differences {
		if s.Holds(d.when) {
			return d.describe(s)
		}
	}
	return ""
}

// Section returns lines under a heading, or nothing if there are none.
func Section(heading string, items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, "  "+item)
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{heading}, lines...)
}
