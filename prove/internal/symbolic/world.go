// Package symbolic runs LLVM IR on unknown inputs, and states as a term what it takes for
// one run to do something that another cannot. Its semantics is the language reference's,
// encoded much as in Lopes et al., "Alive2: Bounded Translation Validation for LLVM" (2021).
//
// Two machines, the source and the target, share a World: the inputs, the memory at the
// start, and what unknown functions do. Where the model knows less than LLVM does, it allows
// too much, so that a proof stays a proof, and records a doubt, so that a counterexample
// which may rest on the gap is not shown.
package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
)

// NotCovered is the error for something that has no meaning here. It says what.
type NotCovered string

func (n NotCovered) Error() string { return string(n) }

// TooLarge is the error for a run that outgrows the limits. It says which.
type TooLarge string

func (t TooLarge) Error() string { return string(t) }

func notCovered(format string, args ...any) { panic(NotCovered(fmt.Sprintf(format, args...))) }

// Catch, when deferred, turns the panics with which a machine gives up into errors.
func Catch(err *error) {
	switch reason := recover().(type) {
	case nil:
	case NotCovered:
		*err = reason
	case TooLarge:
		*err = reason
	default:
		panic(reason)
	}
}

const (
	maxTerms   = 400_000
	maxChoices = 20_000
	maxLanes   = 1024
	// MaxWidth is that of the widest integer.
	MaxWidth = 4096
)

// Definedness says what an input can be, besides a number or poison.
type Definedness uint8

// The cases.
const (
	NeverUndef Definedness = iota
	WhollyUndef
	PartlyUndef // any set of numbers
)

// Options say what a World's runs take into account.
type Options struct {
	Inputs Definedness
	// NullIsValid lets an object lie at address 0, whatever the functions' attributes say.
	NullIsValid bool
	// PlainCopies assumes that outside memory holds no poison, and ignores the provenance of stored bytes.
	PlainCopies bool
	// Trips is how often a loop may start over; Certain, how often besides if it cannot have ended.
	Trips, Certain int
	// Definitions, if not nil, returns the function that a call of a name runs, or nil.
	Definitions func(name string) *ir.Function
}

// A World is what the two runs have in common.
type World struct {
	*term.Builder
	Options
	Layout         *ir.Layout
	Source, Target *Machine
	// Overran is set if a loop that was sure to go on did so for more than the Certain trips.
	Overran bool

	objects map[*term.Term]*object // the globals and the locals, by their numbers
	ordered []*object
	named   map[string]*object
	// nullIsValid is set once some function may access address 0.
	nullIsValid bool
	// written lists the widths of the addresses that either run writes to.
	written []int

	choices  map[*term.Term]*choice
	variants int // how many variables have been numbered
	doubts   []doubt
	inputs   []input
}

// A doubt is a condition under which a difference between the runs may not be real.
type doubt struct {
	when   *term.Term
	reason string
}

type input struct {
	name  string
	value *Value
}

// NewWorld returns a World in which nothing has run.
func NewWorld(layout *ir.Layout, options Options) *World {
	w := &World{
		Builder: term.NewBuilder(), Options: options, Layout: layout,
		objects: map[*term.Term]*object{}, named: map[string]*object{}, choices: map[*term.Term]*choice{},
	}
	w.Source, w.Target = newMachine(w), newMachine(w)
	return w
}

// Fresh returns a new variable.
func (w *World) Fresh(width int) *term.Term { return w.Var(w.freshName(), width) }

func (w *World) freshName() string {
	w.variants++
	return fmt.Sprint("#", w.variants)
}

// Doubt records that a counterexample cannot be trusted where the condition holds.
func (w *World) Doubt(when *term.Term, reason string) {
	if !when.IsFalse() {
		w.doubts = append(w.doubts, doubt{when, reason})
	}
}

func (w *World) checkSize() {
	if w.Size() > maxTerms || len(w.choices) > maxChoices {
		panic(TooLarge("it is too large"))
	}
}

// A Machine makes one run. It takes every path at once, in an order in which each
// instruction comes after all that can precede it.
type Machine struct {
	*World
	*State
	// Site names what is being executed, so that the other run's choices at a like place can be found.
	Site string
	// Flushing says what becomes of denormal numbers of a type, as results and as operands. Nil keeps them.
	Flushing func(*ir.Type) (results, operands Flush)

	// stopped holds if the run has ended by now; cut, if it did so by exceeding a bound.
	stopped, cut *term.Term
	faults       []fault
	events       []*event
	queries      []*query
	releases     []release
	exits        []exit
	trace        []step

	limits      limits
	locals      []*object
	held        []holding
	leaks       map[string]bool  // the allocas whose address a call or a store is given
	aliases     int              // how deep in aliases a constant is
	exposed     map[*object]bool // the locals whose address has become a number
	escaping    map[*object]bool // those that escape on some path
	bytes       map[byteKey]Byte
	frozen      bool // whether the run has chosen a value for a freeze
	stored      []Lane
	storedTypes []*ir.Type
	padded      bool // whether it has stored padding
	licences    []licence
	nans        []*term.Term // the sign and fraction of each floating-point result
	copies      bool         // whether it has a memcpy or a memmove
	reads       []reading
}

// A fault is undefined behaviour.
type fault struct {
	when *term.Term
	why  string
	step int // how long the trace was
}

// An exit is a way in which a run hands control, and memory, back to its caller.
type exit struct {
	when   *term.Term
	memory *memory
	result *Value // nil if it unwinds
}

func newMachine(w *World) *Machine {
	return &Machine{
		World: w, stopped: w.False, cut: w.False,
		State:   &State{Path: w.True, memory: &memory{}, count: w.Int(countBits, 0)},
		exposed: map[*object]bool{}, escaping: map[*object]bool{}, bytes: map[byteKey]Byte{},
		limits: limits{effects: everything},
	}
}

func (m *Machine) isSource() bool { return m == m.Source }

func (m *Machine) other() *Machine {
	if m.isSource() {
		return m.Target
	}
	return m.Source
}

// Here returns whether the run gets to the present point.
func (m *Machine) Here() *term.Term { return m.And(m.Path, m.Not(m.stopped)) }

// Undefined says that the run has undefined behaviour if it gets here and the condition holds.
func (m *Machine) Undefined(when *term.Term, why string) {
	if when = m.And(m.Here(), when); !when.IsFalse() {
		m.faults = append(m.faults, fault{when, why, len(m.trace)})
	}
}

// suspect records a doubt about the runs that get here.
func (m *Machine) suspect(when *term.Term, reason string) { m.Doubt(m.And(m.Here(), when), reason) }

// unsure says that the run may or may not have undefined behaviour here.
func (m *Machine) unsure(when *term.Term, reason string) {
	if m.suspect(when, reason); !m.isSource() {
		m.Undefined(when, reason)
	}
}

// Exit ends the run on the present path, with a result.
func (m *Machine) Exit(result *Value) { m.exits = append(m.exits, exit{m.Here(), m.memory, result}) }

// Events returns how many calls that may write the run has made.
func (m *Machine) Events() *term.Term { return m.count }

// MayBeCut reports whether the run may have exceeded a bound.
func (m *Machine) MayBeCut() bool { return !m.cut.IsFalse() }

// abandon ends the run where the condition holds, with nothing known of the rest.
func (m *Machine) abandon(when *term.Term) {
	when = m.And(m.Here(), when)
	m.cut, m.stopped = m.Or(m.cut, when), m.Or(m.stopped, when)
}

// AnyFault returns whether the run has undefined behaviour.
func (m *Machine) AnyFault() *term.Term {
	found := m.False
	for _, f := range m.faults {
		found = m.Or(found, f.when)
	}
	return found
}
