package dsl

import "strings"

// This file is the syntax of the lines of a rule.

// A Line is a line of a rule. Just one of its alternatives is set.
type Line struct {
	Node
	When      *Token     `parser:"  'when' @Expression"`
	Let       *Binding   `parser:"| 'let' @@"`
	Some      *Choice    `parser:"| 'some' @@"`
	For       *For       `parser:"| 'for' @@"`
	Match     *Statement `parser:"| (?= 'match' Local '=') 'match' @@"`
	Block     *Block     `parser:"| @@"`
	Rest      string     `parser:"| @Rest"` // the rest of a block: ... or %body...
	Statement *Statement `parser:"| @@"`

	// At covers the line as it is written, alternatives included.
	At Span
}

// A Block is the label that starts one: `then:`, or `join: preds ...` if it may have other predecessors.
type Block struct {
	Label    Token `parser:"@Label"`
	AnyPreds bool  `parser:"('preds' @'...')?"`
}

// Name returns how an operand names the block: "%then".
func (b *Block) Name() string { return "%" + strings.TrimSuffix(b.Label.Value, ":") }

// A Binding is `name = EXPRESSION`.
type Binding struct {
	Name  Token `parser:"@(Word | Local)"`
	Value Token `parser:"'=' @Expression"`
}

// A Choice is `name in EXPRESSION`.
type Choice struct {
	Name Token `parser:"@(Word | Local)"`
	List Token `parser:"'in' @Expression"`
}

// A For is `OP, DUAL in (and, or), (or, and)`.
type For struct {
	Names []Param `parser:"@@ (',' @@)*"`
	Rows  []Row   `parser:"'in' @@ (',' @@)*"`
}

// A Row gives a word for each name of a For.
type Row struct {
	Words []Substitute `parser:"@@ | '(' @@ (',' @@)* ')'"`
}

// A Substitute is a token that stands in for a name of a For.
type Substitute struct {
	Token Token `parser:"@(Word | Number | Global | Local | Type)"`
}

// A Statement is `%r = add %x, 1`, `erase %s` or `%r = %x`, perhaps with a condition.
type Statement struct {
	Result      string       `parser:"(@Local '=')?"`
	Instruction *Instruction `parser:"( @@"`
	Action      *Action      `parser:"| @@"`
	Alias       *Operand     `parser:"| @@ )"`
	When        *Token       `parser:"('when' @Expression)?"`
}

// An Action is `move %v to $(block)`.
type Action struct {
	Name  Token        `parser:"@Word"`
	Parts []ActionPart `parser:"@@*"`
}

// An ActionPart is an operand of an action, or a word or comma between two.
type ActionPart struct {
	Separator string `parser:"  @(Word | ',')"`
	Type      *Type  `parser:"| (?= Type) @@"`
	Value     *Value `parser:"| @@"`
}

// An Instruction is written as in LLVM, but may leave out types. It has one of its forms.
type Instruction struct {
	Node
	Tail      *Token     `parser:"@Flag?"`
	Compare   *Compare   `parser:"( (?= 'icmp' | 'fcmp') @@"`
	Call      *Call      `parser:"| (?= 'call' | 'invoke' | 'callbr') @@"`
	Access    *Access    `parser:"| (?= ('alloca' | 'getelementptr') Flag* (?! Rest | EOF) | 'load' (~Comma)+ Comma) @@"`
	Exchange  *Exchange  `parser:"| (?= 'atomicrmw') @@"`
	Pad       *Pad       `parser:"| (?= 'landingpad' (Type | Name)) @@"`
	Argument  *Argument  `parser:"| (?= 'va_arg' (~Comma)+ Comma) @@"`
	Operation *Operation `parser:"| @@ )"`
	Orderings []Ordering `parser:"@@*"`
	Labels    []Label    `parser:"@@*"`
	Cases     *Cases     `parser:"((?= ','? '[') ','? @@)?"`
	// Unwind is a catchswitch's last label. `unwind to caller` says that there is none.
	Unwind   *Label    `parser:"((?= 'unwind' 'to') 'unwind' 'to' 'caller' | @@)?"`
	Trailers []Trailer `parser:"(',' @@)*"`
}

// A Head is an opcode with its flags: `add nuw nsw`.
type Head struct {
	Opcode    Token      `parser:"@Opcode"`
	Modifiers []Modifier `parser:"@@*"`
}

// Head returns the opcode and the flags of whichever form the instruction has.
func (in *Instruction) Head() *Head {
	switch {
	case in.Compare != nil:
		return &in.Compare.Head
	case in.Call != nil:
		return &in.Call.Head
	case in.Access != nil:
		return &in.Access.Head
	case in.Exchange != nil:
		return &in.Exchange.Head
	case in.Pad != nil:
		return &in.Pad.Head
	case in.Argument != nil:
		return &in.Argument.Head
	}
	return &in.Operation.Head
}

// A Modifier is `nsw`, `nsw if $(CONDITION)`, `atomic` or `flags(%a, %b)`.
type Modifier struct {
	Node
	Flag      string  `parser:"  @(Flag | 'atomic' | 'logical' | 'bitwise')"`
	Condition *Value  `parser:"  ('if' @@)?"`
	From      []Value `parser:"| 'flags' '(' (@@ (',' @@)*)? ')'"`
}

// A Compare is `icmp ult %x, %y`.
type Compare struct {
	Head
	Predicate *Value    `parser:"((?= Word | Constant | Name | Computed) @@)?"`
	Operands  []Operand `parser:"(@@ (Comma @@)*)?"`
}

// A Call is `call i32 @f(%x)`, or `call ...`.
type Call struct {
	Head
	Convention       []string    `parser:"(@Convention @Number?)?"`
	ResultAttributes []Attribute `parser:"@@* ('addrspace' '(' Number ')')?"`
	Result           *Type       `parser:"((?= Type | (Name | Computed | Local) (?! '(' | EOF)) @@)?"`
	// Parameters is the `(ptr, ...)` that spells out the function's type.
	Parameters *Token      `parser:"@Parameters?"`
	Callee     Value       `parser:"@@"`
	Called     bool        `parser:"( @'('"`
	Arguments  []Operand   `parser:"  (@@ (',' @@)*)? ')' )?"`
	Attributes []Attribute `parser:"@@*"`
	Bundles    []Bundle    `parser:"((?= '[' String) '[' @@ (',' @@)* ']')?"`
}

// An Attribute is `noundef`, `align 8` or `"key"="value"`.
type Attribute struct {
	Node
	Present bool `parser:"@('align' Number | Attribute | String)"`
}

// A Bundle is an operand bundle: `"align"(ptr %p, i64 8)`.
type Bundle struct {
	Tag      string    `parser:"@String"`
	Operands []Operand `parser:"'(' (@@ (',' @@)*)? ')'"`
}

// An Exchange is `atomicrmw add %p, 1`.
type Exchange struct {
	Head
	Operation *Token    `parser:"@Word?"`
	Operands  []Operand `parser:"(@@ (Comma @@)*)?"`
}

// An Ordering is `seq_cst`, or the `syncscope("name")` before it.
type Ordering struct {
	Word Token `parser:"@Ordering"`
}

// A Pad is a landingpad with its type and its clauses.
type Pad struct {
	Head
	Type    Type      `parser:"@@"`
	Cleanup bool      `parser:"@'cleanup'?"`
	Clauses []Operand `parser:"(('catch' | 'filter') @@ | (?= Rest) @@)*"`
}

// An Argument is `va_arg %list, i32`.
type Argument struct {
	Head
	List Operand `parser:"@@ Comma"`
	Type Type    `parser:"@@"`
}

// An Access names a type before its operands: `load i32, %p`, `alloca T`, `getelementptr T, %p, %i`.
type Access struct {
	Head
	Type     Type      `parser:"@@"`
	Operands []Operand `parser:"(Comma @@)*"`
}

// An Operation is any other instruction: `add %x, 1`, `zext %x to i64`.
type Operation struct {
	Head
	// Within is the token of an exception pad, or of the return from one.
	Within   *Value    `parser:"( ('within' | 'from') @@"`
	Operands []Operand `parser:"| 'void' | @@ (Comma @@)* )?"`
	To       *Type     `parser:"((?! 'to' 'label') 'to' @@)?"`
}

// A Label is where an edge leads: `label %join`. In a replacement, `via %then` says that the target's
// phis take what they take from that block, and `via %then if %c else %head` that a select chooses.
type Label struct {
	Block Value  `parser:"(?= (',' | 'to' | 'unwind')? 'label') (',' | 'to' | 'unwind')? 'label' @@"`
	Via   *Value `parser:"( 'via' @@"`
	If    *Value `parser:"  ( 'if' @@"`
	Else  *Value `parser:"    'else' @@ )? )?"`
}

// Cases are what stands between the brackets of a switch, an indirectbr or an exception pad.
type Cases struct {
	Node
	List []Case `parser:"'[' ((?! ']') @@ ','?)* ']'"`
}

// A Case is `i32 1, label %one`, or either half. A List is `...` or a $(...) that gives a list.
type Case struct {
	List  *Value   `parser:"  (?= (Rest | Computed) (?! ',')) @@"`
	Value *Operand `parser:"| ( ((?! 'label') @@)?"`
	Label *Label   `parser:"    @@? )!"`
}

// A Trailer is `align 8`, `!tbaa M`, `metadata $(list)` or `addrspace(5)`.
type Trailer struct {
	Space string `parser:"  'addrspace' '(' @Number ')'"`
	Key   Token  `parser:"| @('align' | 'metadata' | Attachment)"`
	Value *Value `parser:"  @@?"`
}

// An Operand is a value, perhaps with its type. A name is a type if more of the operand follows it.
type Operand struct {
	Metadata   bool        `parser:"@'metadata'?"`
	Type       *Type       `parser:"((?= Type | (Name | Computed | Local) (?! ',' | ')' | ']' | 'to' | 'unwind' | 'catch' | 'filter' | 'when' | Ordering | EOF)) @@)?"`
	Attributes []Attribute `parser:"@@*"`
	Value      Value       `parser:"@@"`
}

// A Type is spelled out, as in `ptr addrspace(1)`, or is a variable: `T`, `_`, `$(type_of(%x))`.
type Type struct {
	Node
	Sequence *Sequence `parser:"  (?= '<' | '[') @@"`
	Fixed    bool      `parser:"| @Type ('addrspace' '(' Number ')')?"`
	Variable *Value    `parser:"| (?= Name | Computed | Local) @@"`
}

// A Sequence is a vector or array type that has a variable in it: `<4 x T>`, `[N x i8]`.
type Sequence struct {
	Bracket  string `parser:"@Type"`
	Scalable bool   `parser:"@('vscale' 'x')?"`
	Len      Value  `parser:"@@ 'x'"`
	Elem     Type   `parser:"@@ ('>' | ']')"`
}

// A Value is what can stand as an operand, and also as a predicate, an index, an
// alignment or metadata. Just one of its fields is set.
type Value struct {
	Node
	Splat    *Operand `parser:"  'splat' '(' @@ ')'"`
	Entry    *Entry   `parser:"| @@"`
	Local    string   `parser:"| @Local"`    // %x
	Name     string   `parser:"| @Name"`     // C, or _
	Number   string   `parser:"| @Number"`   // -1, 0xff, 1.5
	Computed bool     `parser:"| @Computed"` // $(...)
	Rest     string   `parser:"| @Rest"`     // ... or %rest...
	Global   string   `parser:"| @Global"`   // @f
	Constant string   `parser:"| @Constant"` // null, true
	// Literal is set for a constant that package ir reads from the value's Text.
	Literal  bool      `parser:"| @(Literal | 'dso_local_equivalent' Global | 'no_cfi' Global)"`
	Assembly *Assembly `parser:"| @@"`
	Metadata string    `parser:"| @Attachment"` // !5, !"text"
	Word     string    `parser:"| @Word"`       // ult
}

// Assembly is `asm sideeffect "nop", "~{memory}"`.
type Assembly struct {
	Options     []string `parser:"'asm' @('sideeffect' | 'alignstack' | 'inteldialect' | 'unwind')*"`
	Text        string   `parser:"@String ','"`
	Constraints string   `parser:"@String"`
}

// An Entry is `[%x, %then]` in a phi.
type Entry struct {
	Value Operand `parser:"'[' @@"`
	Block Value   `parser:"',' @@ ']'"`
}
