package rule

// This file is the checked form of one variant of a rule.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A Variant is a rule with one choice made for each `for` line and each `a|b`.
type Variant struct {
	// Label names the choices, "OP=add"; it is empty if there were none.
	Label string
	// Pattern is in written order, except that the root is last.
	Pattern []*Instruction
	// Order says how the matcher comes to each instruction of the pattern, the root first.
	Order []Search
	// Blocks is nil unless the pattern has labels.
	Blocks []*Block
	// Bound lists the names that the pattern binds.
	Bound []*Var
	// Rest is decoded apart, since most patterns never match.
	Rest *Lazy[*Guarded]
}

// A Guarded is a Body of which only the clauses are decoded yet, since they seldom all hold.
type Guarded struct {
	Clauses []*Clause
	Body    *Lazy[*Body]
}

// Root returns the pattern's last instruction.
func (v *Variant) Root() *Instruction { return v.Pattern[len(v.Pattern)-1] }

// Body returns what follows the pattern.
func (v *Variant) Body() *Body { return v.Rest.Get().Body.Get() }

// Clauses returns those of the Body.
func (v *Variant) Clauses() []*Clause { return v.Rest.Get().Clauses }

// A Body is a variant's clauses and replacement.
type Body struct {
	Clauses []*Clause
	Steps   []*Step
	// Segments is nil unless the replacement has labels or terminators.
	Segments []Segment
	// Result is the name that the replacement gives the root anew, or nil.
	Result *Var
	// Weakened lists the pattern's instructions that the replacement reuses,
	// directly or through one another, and that lose their unlisted poison flags.
	Weakened []*Instruction
	// Classes has an entry for each Class of the pattern and the replacement.
	Classes []ClassInfo
}

// IsRoot reports whether the step takes the place of the pattern's root.
func (b *Body) IsRoot(step *Step) bool { return step.Result != nil && step.Result == b.Result }

// A Class stands for the type of a value. Body.Classes says which are the same.
type Class int

// ClassInfo is what is known of a Class when the rule is loaded.
type ClassInfo struct {
	// Same is the representative of all classes that must be this one's type.
	Same Class
	// Type is the type, if the rule fixes it.
	Type *ir.Type
	// Boolean is set for a comparison's result and a select's condition: i1, or a vector of it.
	Boolean bool
	// Excluded has the families that the type cannot belong to.
	Excluded ir.Family
}

// An Instruction is a line of a pattern, or a new instruction of a replacement.
type Instruction struct {
	At dsl.Span
	// Result is never nil. The pattern's root and the replacement's have different Vars.
	Result *Var
	Class  Class
	// Any is set for the word `instruction`; Op is then meaningless.
	Any   bool
	Op    ir.Op
	Flags ir.Flags
	// Atomic is set if the word was written. Ordering and the parts of Atomicity are zero unless they were named.
	Atomic    bool
	Ordering  ir.Ordering
	Atomicity ir.Atomicity
	// Predicate is a comparison's: a literal, a variable or an expression.
	Predicate *Operand
	// Type is the result type as written: after `to`, in a load, before a callee. It may be nil.
	Type *Operand
	// Elem is an alloca's type or a GEP's source type.
	Elem *Operand
	// A call has an Intrinsic that package ir knows, another Callee, or neither.
	Intrinsic *ir.Intrinsic
	Callee    *Operand
	// Site is nil unless a call is written with more than its callee and its arguments.
	Site *CallSite
	// Operands end with those of a call's bundles.
	Operands []*Operand
	// Rest stands for further operands: Wildcard, or a list of values.
	Rest *Operand
	// Indices are those of extractvalue and insertvalue, of kind int.
	Indices  []*Operand
	Align    *Operand
	Metadata []Attachment
	// Labels are a terminator's successors, or a phi's incoming blocks. A pattern that has none says nothing about them.
	Labels []Label

	// In, if not nil, is the block of the pattern that the instruction must be in.
	In *Var
	// Inverts is set on a br, and on the comparison that it tests, if the two also match with the
	// predicate inverted and the targets exchanged.
	Inverts bool

	// These occur in replacements only. Cases is a list of further cases of a switch.
	Cases     *Operand
	FlagsIf   []ConditionalFlag
	FlagsFrom []*Var
}

// A CallSite is what a call spells out. Each attribute is its text.
type CallSite struct {
	// Convention is as written, so it is "ccc" where the C convention is asked for.
	Convention string
	// Parameters is the "(ptr, ...)" of the function's type.
	Parameters       string
	Result, Function []string
	// Args has the attributes of each written argument.
	Args    [][]string
	Bundles []ir.Bundle
	// Invoke is set on a new call that is written as an invoke.
	Invoke bool
}

// NumBundled returns how many of the operands belong to a call's bundles.
func (in *Instruction) NumBundled() int {
	if in.Site == nil || in.Site.Bundles == nil {
		return 0
	}
	return len(in.Operands) - in.Site.Bundles[0].Start
}

// Commutes reports whether the pattern's instruction also matches with its first two operands exchanged.
func (in *Instruction) Commutes() bool {
	symmetric := in.Op.IsCommutative() || in.Op == ir.OpICmp || in.Op == ir.OpFCmp || in.Intrinsic != nil && in.Intrinsic.Commutative
	return symmetric && len(in.Operands) > 0 && (len(in.Operands) > 1 || in.Rest.Form == Wildcard)
}

// HasDefaultType reports whether a bare number as operand i has a usual type, as an index, a size,
// a returned value or the argument of a function that the module must have does.
func (in *Instruction) HasDefaultType(i int) bool {
	return in.Op == ir.OpRet || in.Op == ir.OpGEP && i > 0 || in.Op == ir.OpAlloca ||
		in.Op == ir.OpCall && in.Callee != nil && in.Callee.Form == Global && in.Type == nil && i < len(in.Operands) || in.Op == ir.OpExtractElement && i == 1 || in.Op == ir.OpInsertElement && i == 2 ||
		in.Intrinsic != nil && strings.HasPrefix(in.Intrinsic.Name, "llvm.mem") && i == 2
}

// TakesTypeFromClass reports whether the operands do not tell the result's type.
func (in *Instruction) TakesTypeFromClass() bool {
	return in.Op.IsCast() || in.Op == ir.OpLoad || in.Op == ir.OpVAArg
}

// A ConditionalFlag is `nsw if $(...)`.
type ConditionalFlag struct {
	Flag      ir.Flags
	Condition *Expr
}

// An Attachment is `!kind VALUE`, or with no Kind, `metadata LIST`.
type Attachment struct {
	Kind  string
	Value *Operand
}

// OperandForm says how an Operand was written.
type OperandForm uint8

// The forms.
const (
	Wildcard       OperandForm = iota // _
	Named                             // %x, C, T, P: Var
	Computed                          // $(...): Expr, of kind value, constant or int where a value stands
	Integer                           // 5, true: Int, signed and wide enough; it must fit the operand as signed or unsigned
	Float                             // 1.0, 0xH3C00, inf: Name is its text, which is rounded to the operand's type
	Keyword                           // null, undef, poison, zeroinitializer: Keyword
	Global                            // @name: Name, and Declaration if the rules have one
	FixedType                         // i32: Type
	FixedPredicate                    // ult: Predicate
	Text                              // <i32 1, i32 2>, asm "nop", "": Name, which is read in each module
	TextType                          // %struct.S: likewise
	BoolType                          // bool: i1, or a vector of it
	SequenceType                      // <4 x T>, [N x i8]: Len and Elem; Name is what comes before Len
	Family                            // @"llvm.x86.*.pslli.*", as a callee: Name
)

// An Operand is a value, a type, a predicate, an index, an alignment or metadata.
type Operand struct {
	At   dsl.Span
	Form OperandForm
	// Class is the type of a value, or the type that a type operand names.
	Class Class
	// Annotation is the type written before a value, or nil.
	Annotation *Operand

	Var *Var
	// Def is the instruction of the pattern that defines Var, or nil.
	Def         *Instruction
	Expr        *Expr
	Int         ir.Int
	Keyword     ir.Op
	Name        string
	Type        *ir.Type
	Predicate   ir.Pred
	Len, Elem   *Operand
	Declaration *Declaration
}

// A Declaration is a function or a global variable of a rules file.
type Declaration struct {
	At dsl.Span
	// Text is what a module that lacks it gets, along with Mentioned, the texts of the globals that it names.
	Text      string
	Mentioned []string
	// Definition is the whole text of a function that has a body. An intrinsic's only says what it means.
	Definition string
}

// Kind returns the kind of a Named or Computed operand, and nil for any other.
func (o *Operand) Kind() native.Kind {
	switch o.Form {
	case Named:
		return o.Var.Kind
	case Computed:
		return o.Expr.Kind
	}
	return nil
}

// Fits reports whether the signed number n can be written in width bits, as signed or as unsigned.
func Fits(n ir.Int, width int) bool {
	if n.IsNegative() {
		return n.Width()-n.Not().LeadingZeros() < width
	}
	return n.Width()-n.LeadingZeros() <= width
}

// A Clause is `when Expr`, `let Var = Expr`, `some Var in Expr` or `match ...`.
type Clause struct {
	At   dsl.Span
	Some bool
	Var  *Var // nil for `when`
	// Stored is decoded apart, since most attempts end at the first clause.
	Stored *Lazy[*Expr]
	// Bare is the same without its origins, which only reports need and which are half of it.
	Bare *Lazy[*Expr]
	// Digest is the same for clauses that compute the same from the same slots, so that they can share their code.
	Digest string
	// Match, if not nil, is the line that the value in its Result must match. Var, Stored and Bare are then nil.
	Match *Instruction
}

// Expr returns the clause's expression, or nil for a `match`.
func (c *Clause) Expr() *Expr {
	if c.Stored == nil {
		return nil
	}
	return c.Stored.Get()
}

// A Step is a line of a replacement. It has an Instruction, an Alias, an Action, a Copy or a Redirect.
type Step struct {
	At dsl.Span
	// Result is the name that the step defines, or nil.
	Result *Var
	Class  Class
	// When is the line's condition, or nil. If it is false, Result stands for the first value operand.
	When *Expr

	Instruction *Instruction
	Alias       *Operand
	Action      *native.Entry
	Arguments   []*Operand
	Copy        *Copy
	Redirect    *Redirect
	// Segment is the index in Body.Segments of the block that it is in.
	Segment int
}

// Values returns the step's operands that stand for values, or lists of them.
func (s *Step) Values() []*Operand {
	switch {
	case s.Alias != nil:
		return []*Operand{s.Alias}
	case s.Instruction != nil:
		values := slices.Clip(s.Instruction.Operands)
		for _, more := range []*Operand{s.Instruction.Rest, s.Instruction.Callee} {
			if more != nil {
				values = append(values, more)
			}
		}
		return values
	}
	var values []*Operand
	for i, arg := range s.Arguments {
		if s.Action.Params[i] == native.Value.GoType() {
			values = append(values, arg)
		}
	}
	return values
}

// FirstValue returns what the step's name stands for if its condition is false, or nil.
func (s *Step) FirstValue() *Operand {
	if values := s.Values(); len(values) > 0 && values[0].Kind() != native.Value.List() {
		return values[0]
	}
	return nil
}

// TypeSource returns the operand that gives an action's result its type.
func (s *Step) TypeSource() *Operand {
	for i, arg := range slices.Backward(s.Arguments) {
		if s.Action.Params[i] == native.Type.GoType() {
			return arg
		}
	}
	return s.FirstValue()
}
