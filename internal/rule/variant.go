package rule

// This file is the checked form of a rule, which the engine runs and the prover reads.

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A Variant is a rule with one choice made for each `for` line and each `a|b`.
type Variant struct {
	Rule *Rule
	// Label names the choices, "OP=add"; it is empty if there were none.
	Label string
	// Pattern is in written order, so the root is last.
	Pattern []*Instruction
	// Bound lists the names that the pattern binds.
	Bound []*guard.Var

	lazyBody
}

// Root returns the pattern's last instruction.
func (v *Variant) Root() *Instruction { return v.Pattern[len(v.Pattern)-1] }

// A Body is what follows a variant's pattern. Variant.Body checks it on first use.
type Body struct {
	Clauses []*Clause
	Steps   []*Step
	// Result is the name that the replacement gives the root anew, or nil.
	Result *guard.Var
	// Weakened lists the pattern's instructions that the replacement reuses,
	// directly or through one another, and that lose their unlisted poison flags.
	Weakened []*Instruction
	// Classes has an entry for each Class of the pattern and the replacement.
	Classes []ClassInfo
}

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

	excluded sort
}

// An Instruction is a line of a pattern, or a new instruction of a replacement.
type Instruction struct {
	At dsl.Span
	// Result is never nil. The pattern's root and the replacement's have different Vars.
	Result *guard.Var
	Class  Class
	// Any is set for the word `instruction`; Op is then meaningless.
	Any   bool
	Op    ir.Op
	Flags ir.Flags
	// Atomic is set if the word was written, and Ordering if one was named.
	Atomic   bool
	Ordering ir.Ordering
	// Predicate is a comparison's: a literal, a variable or an expression.
	Predicate *Operand
	// Type is the result type as written: after `to`, in a load, before a callee. It may be nil.
	Type *Operand
	// Elem is an alloca's type or a GEP's source type.
	Elem *Operand
	// A call has an Intrinsic that package ir knows, another Callee, or neither.
	Intrinsic *ir.Intrinsic
	Callee    *Operand
	Operands  []*Operand
	// Rest stands for further operands: Wildcard, or a list of values.
	Rest *Operand
	// Indices are those of extractvalue and insertvalue, of kind int.
	Indices  []*Operand
	Align    *Operand
	Metadata []Attachment

	// FlagsIf and FlagsFrom occur in replacements only.
	FlagsIf   []ConditionalFlag
	FlagsFrom []*guard.Var
}

// A ConditionalFlag is `nsw if $(...)`.
type ConditionalFlag struct {
	Flag      ir.Flags
	Condition *guard.Node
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
	Float                             // 1.0: Float
	Keyword                           // null, undef, poison, zeroinitializer: Keyword
	Global                            // @name: Name
	FixedType                         // i32: Type
	FixedPredicate                    // ult: Predicate
)

// An Operand is a value, a type, a predicate, an index, an alignment or metadata.
type Operand struct {
	At   dsl.Span
	Form OperandForm
	// Class is the type of a value, or the type that a type operand names.
	Class Class
	// Annotation is the type written before a value, or nil.
	Annotation *Operand

	Var *guard.Var
	// Def is the instruction of the pattern that defines Var, or nil.
	Def       *Instruction
	Expr      *guard.Node
	Int       ir.Int
	Float     float64
	Keyword   ir.Op
	Name      string
	Type      *ir.Type
	Predicate ir.Pred
}

// A Clause is `when Expr`, `let Var = Expr` or `some Var in Expr`.
type Clause struct {
	At   dsl.Span
	Some bool
	Var  *guard.Var // nil for `when`
	Expr *guard.Node
}

// A Step is a line of a replacement. It has an Instruction, an Alias or an Action.
type Step struct {
	At dsl.Span
	// Result is the name that the step defines, or nil.
	Result *guard.Var
	Class  Class
	// When is the line's condition, or nil. If it is false, Result stands for the first value operand.
	When *guard.Node

	Instruction *Instruction
	Alias       *Operand
	Action      *native.Entry
	Arguments   []*Operand
}
