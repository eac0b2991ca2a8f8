package dsl

// This file is the syntax of the lines outside rules.

// A Declaration is a line outside any rule. Just one of its fields is set.
type Declaration struct {
	Import  *Token     `parser:"  'import' @String"`
	Include *Token     `parser:"| 'include' @String"`
	Target  *Token     `parser:"| 'target' @(Word | String)"`
	Disable *Token     `parser:"| 'disable' @Word"`
	Run     *Token     `parser:"| 'run' @Word"`
	Repeat  bool       `parser:"| @'repeat' '{'"`
	Pass    *Pass      `parser:"| 'pass' @@ '{'"`
	Extend  *Extension `parser:"| 'extend' @@ '{'"`
	// Global is IR: a `declare` line, a global variable or a function's definition.
	Global *Token `parser:"| @GlobalLine"`
	Named  *Named `parser:"| @@"`
}

// A Pass is `NAME once backward when CONDITION`.
type Pass struct {
	Name  Token  `parser:"@Word"`
	Mode  string `parser:"@('once' | 'worklist' | 'fixpoint')"`
	Order string `parser:"@('forward' | 'backward')?"`
	When  *Token `parser:"('when' @Expression)?"`
}

// An Extension is `file.NAME first`.
type Extension struct {
	Pass  Token `parser:"@Word"`
	First bool  `parser:"@'first'?"`
}

// Named is a definition or the head of a rule.
type Named struct {
	Override bool        `parser:"@'override'?"`
	Def      *Definition `parser:"( 'def' @@"`
	Rule     Token       `parser:"| 'rule' @Word '{' )"`
}

// A Definition is `small(C) = ult(C, 16)`.
type Definition struct {
	Name   Token   `parser:"@Word"`
	Params []Param `parser:"('(' (@@ (',' @@)*)? ')')?"`
	Body   Token   `parser:"'=' @Expression"`
}

// A Param is a name that a definition or a `for` line binds.
type Param struct {
	Name Token `parser:"@(Word | Local)"`
}
