// Package term is the logic that the prover reasons in: a graph of bit-vector
// and Boolean operations that can be evaluated, or printed as SMT-LIB, so that
// testing, solving and explaining share one semantics.
package term

import "github.com/rewrite/rewrite/ir"

// Bool is the Width of a Boolean term. Its value is an ir.Int of one bit.
const Bool = 0

// An Op is an operation, total as SMT-LIB defines it.
type Op uint8

// The operations. Not, And and Or work on Booleans and, bit by bit, on vectors.
const (
	Const Op = iota
	Var
	Not
	And
	Or
	Xor
	If
	Eq
	ULT
	SLT
	Add
	Sub
	Mul
	UDiv
	URem
	SDiv
	SRem
	Shl
	LShr
	AShr
	Concat
	Extract
	SExt
	// Call applies a function of which nothing is known. Eliminate must remove it before a term is compiled or printed.
	Call
	// The floating-point operations work on the bits of numbers, and round to the nearest. See float.go.
	FAdd
	FMul
	FDiv
	FRem
	FMA
	FSqrt
	FConvert
	FFromInt
)

// A Term is a node of the graph. Equal terms of one Builder are the same pointer.
type Term struct {
	shape
	// Value is a Const's.
	Value ir.Int
	// ID counts the Builder's terms, so operands have lower ones.
	ID int
	// Varies is set if the term depends on a variable that Undef made.
	Varies bool
}

// shape is what identifies a term.
type shape struct {
	Op    Op
	Width int
	Args  [3]*Term
	// Name is a Var's or a Call's, or the digits of a wide Const.
	Name string
	// number is the lowest bit of an Extract, the value of a narrow Const, or a floating-point operation's formats.
	number uint64
}

// IsTrue reports whether t is the constant true, or a constant with every bit set.
func (t *Term) IsTrue() bool { return t.Op == Const && t.Value.IsAllOnes() }

// IsFalse reports whether t is the constant false, or zero.
func (t *Term) IsFalse() bool { return t.Op == Const && t.Value.IsZero() }

// Bits is the width of t's value.
func (t *Term) Bits() int { return max(t.Width, 1) }

// LowestBit is where an Extract starts.
func (t *Term) LowestBit() int { return int(t.number) }

// A Builder makes terms, folding constants and sharing what repeats.
type Builder struct {
	True, False *Term
	terms       map[shape]*Term // a shape that was simplified maps to the result
	count       int
}

// Size is the number of terms made so far.
func (b *Builder) Size() int { return b.count }

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	b := &Builder{terms: map[shape]*Term{}}
	b.False, b.True = b.Literal(Bool, truth(false)), b.Literal(Bool, truth(true))
	return b
}

func (b *Builder) intern(s shape) *Term {
	t := b.terms[s]
	if t == nil {
		t = &Term{shape: s, ID: b.count}
		for _, arg := range s.Args {
			t.Varies = t.Varies || arg != nil && arg.Varies
		}
		b.terms[s] = t
		b.count++
	}
	return t
}

// Var returns the variable with this name and width.
func (b *Builder) Var(name string, width int) *Term {
	return b.intern(shape{Op: Var, Width: width, Name: name})
}

// Undef is Var for a variable that each use of a value reads afresh.
func (b *Builder) Undef(name string, width int) *Term {
	v := b.Var(name, width)
	v.Varies = true
	return v
}

// Call applies the unknown function with this name to one, two or three bit vectors.
// Every call of a function must have the same widths.
func (b *Builder) Call(name string, width int, args ...*Term) *Term {
	s := shape{Op: Call, Width: width, Name: name}
	copy(s.Args[:], args)
	return b.intern(s)
}

// Literal returns a constant whose width is v's, or Bool.
func (b *Builder) Literal(width int, v ir.Int) *Term {
	s := shape{Op: Const, Width: width}
	var narrow bool
	if s.number, narrow = v.Uint64(); !narrow {
		s.Name = v.String()
	}
	t := b.intern(s)
	t.Value = v
	return t
}

// Const returns v as a term.
func (b *Builder) Const(v ir.Int) *Term { return b.Literal(v.Width(), v) }

// Int returns n, wrapped to a width.
func (b *Builder) Int(width, n int) *Term { return b.Const(ir.NewInt(width, int64(n))) }

// Truth returns True or False.
func (b *Builder) Truth(holds bool) *Term { return b.Literal(Bool, truth(holds)) }

// Apply returns an operation on two terms of one width or, for Concat, of any two.
func (b *Builder) Apply(op Op, x, y *Term) *Term {
	s := shape{Op: op, Width: x.Width, Args: [3]*Term{x, y}}
	switch op {
	case Eq, ULT, SLT:
		s.Width = Bool
	case Concat:
		s.Width += y.Width
	}
	return b.build(s)
}

// Not returns the complement of x.
func (b *Builder) Not(x *Term) *Term {
	return b.build(shape{Op: Not, Width: x.Width, Args: [3]*Term{x}})
}

// If returns yes if the condition holds, and no otherwise.
func (b *Builder) If(condition, yes, no *Term) *Term {
	return b.build(shape{Op: If, Width: yes.Width, Args: [3]*Term{condition, yes, no}})
}

// Extract returns width bits of x, from bit low upwards.
func (b *Builder) Extract(x *Term, low, width int) *Term {
	return b.build(shape{Op: Extract, Width: width, Args: [3]*Term{x}, number: uint64(low)})
}

// SExt returns x at another width, filling with its sign. A smaller width truncates.
func (b *Builder) SExt(x *Term, width int) *Term {
	if width <= x.Width {
		return b.Extract(x, 0, width)
	}
	return b.build(shape{Op: SExt, Width: width, Args: [3]*Term{x}})
}

// Substitute returns t with some of its parts replaced.
func (b *Builder) Substitute(t *Term, with map[*Term]*Term) *Term {
	return b.Rewriter(func(old *Term) *Term { return with[old] })(t)
}

// Rewriter returns a function that rebuilds terms, and remembers what it has done. It asks replace
// about each part, from the top down; nil means that the part is rebuilt from its operands.
func (b *Builder) Rewriter(replace func(*Term) *Term) (rewrite func(*Term) *Term) {
	done := map[*Term]*Term{}
	return func(t *Term) *Term {
		if t == nil || t.Op == Const {
			return t
		}
		result := done[t]
		if result == nil {
			if result = replace(t); result == nil {
				result = b.Rebuild(t, rewrite)
			}
			done[t] = result
		}
		return result
	}
}

// Rebuild returns t's operation on the images of its operands.
func (b *Builder) Rebuild(t *Term, image func(*Term) *Term) *Term {
	s := t.shape
	for i, arg := range t.Operands() {
		s.Args[i] = image(arg)
		if first := s.Args[0]; i == 0 && first.Op == Const {
			switch {
			case t.Op == If && first.IsTrue():
				return image(t.Args[1])
			case t.Op == If:
				return image(t.Args[2])
			case t.Op == And && first.IsFalse(), t.Op == Or && first.IsTrue():
				return first
			}
		}
	}
	if s.Args == t.Args {
		return t
	}
	return b.build(s)
}

// Import returns another Builder's term as one of this Builder's, with a value for one variable.
// Shifts by constants become slices, most of which then cancel.
func (b *Builder) Import(t, variable *Term, value ir.Int) *Term {
	made := make([]*Term, t.ID+1)
	for _, old := range Reachable(t) {
		s := old.shape
		for i, arg := range old.Operands() {
			s.Args[i] = made[arg.ID]
		}
		switch {
		case old == variable:
			made[old.ID] = b.Literal(old.Width, value)
		case old.Op == Const:
			made[old.ID] = b.Literal(old.Width, old.Value)
		case old.Op == Var:
			made[old.ID] = b.intern(s)
		case Shl <= old.Op && old.Op <= AShr && s.Args[1].Op == Const:
			made[old.ID] = b.sliced(old.Op, s.Args[0], shiftCount(s.Args[1].Value))
		default:
			made[old.ID] = b.build(s)
		}
	}
	return made[t.ID]
}

func (b *Builder) sliced(op Op, x *Term, count int) *Term {
	switch {
	case op == AShr:
		count = min(count, x.Width-1)
		return b.SExt(b.Extract(x, count, x.Width-count), x.Width)
	case count == x.Width:
		return b.Int(x.Width, 0)
	case op == LShr || count == 0:
		return b.ZExt(b.Extract(x, count, x.Width-count), x.Width)
	}
	return b.Apply(Concat, b.Extract(x, 0, x.Width-count), b.Int(count, 0))
}

// Operands returns the Args that t has.
func (t *Term) Operands() []*Term {
	n := 0
	for n < len(t.Args) && t.Args[n] != nil {
		n++
	}
	return t.Args[:n]
}

// Reachable lists t and all that it depends on, operands first.
func Reachable(t *Term) []*Term {
	byID := make([]*Term, t.ID+1)
	byID[t.ID] = t
	for id := t.ID; id >= 0; id-- {
		if user := byID[id]; user != nil {
			for _, arg := range user.Args {
				if arg != nil {
					byID[arg.ID] = arg
				}
			}
		}
	}
	reached := byID[:0]
	for _, each := range byID {
		if each != nil {
			reached = append(reached, each)
		}
	}
	return reached
}
