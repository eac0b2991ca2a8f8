package rule

// This file reads the lines after the =>.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

func (c *checker) replacementLines(body *Body, lines []*dsl.Line) {
	var kept []*Instruction
	for i, line := range lines {
		if line.Statement == nil {
			fail(line.At, "%s belongs before the =>", strings.Fields(line.At.Text())[0])
		}
		groups := c.atoms(line.Statement.Groups)
		if groups[0][0].is("keep") {
			kept = append(kept, c.keep(groups)...)
			continue
		}
		step := c.step(line, groups)
		c.define(body, step, line.Statement.Result.Value, i == len(lines)-1)
		body.Steps = append(body.Steps, step)
	}
	root := c.result.Root()
	if body.Result == nil && !slices.ContainsFunc(body.Steps, c.hasEffect) {
		last := lines[len(lines)-1].At
		fail(last, "the replacement ends with %s, but it must define the root, %s, anew or run an action", subject(last), subject(root.At))
	}
	c.checkInference(body)
	c.weaken(body, kept)
}

func (c *checker) hasEffect(step *Step) bool {
	return step.Action != nil && !step.Action.GivesValue() || step.Instruction != nil && step.Result == nil
}

func (c *checker) keep(groups [][]atom) []*Instruction {
	keyword := groups[0][0]
	groups[0] = groups[0][1:]
	var kept []*Instruction
	for _, group := range groups {
		if len(group) != 1 || c.lookup(group[0].text) == nil || c.lookup(group[0].text).def == nil {
			fail(keyword.at, "keep takes the names of instructions of the pattern")
		}
		kept = append(kept, c.lookup(group[0].text).def)
	}
	return kept
}

func (c *checker) step(line *dsl.Line, groups [][]atom) *Step {
	step, first := &Step{At: line.At}, groups[0][0]
	_, isOpcode := ir.LookupOp(first.text)
	actions := c.rule.checker.Table.For(c.source.Shipped).Lookup(native.ActionRole, first.text)
	switch {
	case isOpcode || first.is("tail"):
		step.Instruction = c.instruction(groups, line.At)
		step.Class = step.Instruction.Class
	case len(actions) > 0:
		c.action(step, actions, groups)
	case line.Statement.Result.Value != "" && len(groups) == 1 && c.readsAsValue(groups[0]):
		step.Alias = c.value(groups[0], line.At)
		step.Class = step.Alias.Class
	default:
		known := append(opcodeWords(), c.rule.checker.Table.Names(native.ActionRole)...)
		fail(first.at, "unknown opcode or action %s%s", first.text, dsl.DidYouMean(first.text, known))
	}
	if when := line.Statement.When; when.Value != "" {
		step.When = c.condition(c.source.At(when))
	}
	return step
}

// readsAsValue tells `i32 0` from a misspelt instruction.
func (c *checker) readsAsValue(atoms []atom) bool {
	first := atoms[0]
	if len(atoms) == 1 || first.kind != dsl.Word || isUpper(first.text) {
		return true
	}
	_, err := ir.ParseType(first.text)
	return err == nil
}

// define binds the step's name. A nameless root, such as a store, is defined
// anew by a nameless instruction on the last line.
func (c *checker) define(body *Body, step *Step, name string, isLast bool) {
	root := c.result.Root()
	isRoot := name == root.Result.Name && (name != "" || isLast && step.Instruction != nil)
	switch earlier := c.lookup(name); {
	case name == "" && !isRoot:
		if step.Instruction != nil && step.Instruction.Op != ir.OpStore && step.Instruction.Op != ir.OpCall || step.Action != nil && step.Action.GivesValue() {
			fail(step.At, "this line gives a value, so it needs a name: %%NAME = ...")
		}
		return
	case step.Action != nil && !step.Action.GivesValue():
		fail(step.At, "%s gives no value", step.Action.Name)
	case earlier != nil && earlier.isNew:
		fail(step.At, "%s is defined twice", name)
	case earlier != nil && !isRoot:
		fail(step.At, "%s is already defined; only the root, %s, can be defined anew", name, subject(root.At))
	case step.When != nil && step.FirstValue() == nil:
		fail(step.At, "if its condition is false, %s stands for the line's first value, but the line has none", name)
	}
	b := c.bind(name, native.Value, step.At)
	b.isNew, b.class, step.Result = true, step.Class, b.Var
	if step.Instruction != nil {
		step.Instruction.Result = b.Var
	}
	if !isRoot {
		return
	}
	if root.Op.IsTerminator() || root.Op.IsPad() {
		fail(step.At, "a %s cannot be defined anew; change it with an action", root.Op)
	}
	body.Result = b.Var
	at := step.At
	if step.Alias != nil {
		at = step.Alias.At
	}
	c.unify(root.Class, step.Class, at)
	c.checkResizes(at, nil)
	if step.Alias != nil {
		c.checkInteger(step.Alias, false)
	}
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

// action matches a line against the forms of an action's overloads.
func (c *checker) action(step *Step, overloads []*native.Entry, groups [][]atom) {
	var words []string
	var operands []atom
	for i, group := range groups {
		if i > 0 {
			words = append(words, ",")
		}
		for _, a := range group {
			if _, err := ir.ParseType(a.text); a.kind == dsl.Word && !isUpper(a.text) && err != nil && !isLiteralWord(a.text) {
				words = append(words, a.text)
			} else {
				words, operands = append(words, "_"), append(operands, a)
			}
		}
	}
	var forms []string
	fitting := slices.DeleteFunc(slices.Clone(overloads), func(e *native.Entry) bool {
		forms = append(forms, e.Form)
		return !slices.Equal(formWords(e.Form), words)
	})
	if len(fitting) == 0 {
		fail(step.At, "write %s; an operand is a name with %% or in upper case, a literal or a $(...)", strings.Join(forms, ", or "))
	}
	if c.arguments += len(operands); c.arguments > native.MaxArguments {
		fail(step.At, "the actions of one rule may have at most %d operands", native.MaxArguments)
	}
	kinds := make([]native.Kind, len(operands))
	for i, a := range operands {
		argument, kind := c.argument(a, native.KindOf(fitting[0].Params[i]))
		step.Arguments, kinds[i] = append(step.Arguments, argument), kind
	}
	if step.Action = guard.Overload(fitting, kinds, false); step.Action == nil {
		fail(step.At, "%v", guard.Mismatch(fitting, kinds))
	}
	c.constrainAction(step)
}

func isLiteralWord(word string) bool {
	_, isKeyword := keywordConstants[word]
	return isKeyword || word == "true" || word == "false"
}

func formWords(form string) []string {
	words := strings.Fields(strings.ReplaceAll(form, ",", " , "))
	for i, word := range words {
		if isUpper(word) {
			words[i] = "_"
		}
	}
	return words
}

// argument reads an action's operand. A number is a value where the action wants one.
func (c *checker) argument(a atom, wanted native.Kind) (*Operand, native.Kind) {
	if operand := c.variable(a, ""); operand != nil {
		if kind := operand.Kind(); wanted != native.Value || kind != native.Constant && kind != native.Int {
			return operand, kind
		}
		return operand, native.Value
	}
	switch {
	case a.kind == dsl.Number && wanted == native.Int:
		return c.integer([]atom{a}, a.at), native.Int
	case wanted == native.Bool && (a.is("true") || a.is("false")):
		return &Operand{At: a.at, Form: Computed, Class: c.newClass(), Expr: &guard.Node{Kind: native.Bool, Bool: a.is("true")}}, native.Bool
	case a.kind == dsl.Word && !isLiteralWord(a.text) || a.kind == dsl.TypeText:
		return c.typeOperand([]atom{a}), native.Type
	}
	return c.bareValue(a), native.Value
}

// constrainAction types the action's result, and gives a bare number the type of the action's first value.
func (c *checker) constrainAction(step *Step) {
	step.Class = c.newClass()
	values := step.Values()
	for _, operand := range values {
		if c.needsType(operand) {
			c.unify(values[0].Class, operand.Class, operand.At)
		}
	}
	if source := step.TypeSource(); source != nil && step.Action.GivesValue() {
		c.unify(step.Class, source.Class, source.At)
	}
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

// needsType reports whether the operand is a bare number or keyword, which takes its class's type.
func (c *checker) needsType(o *Operand) bool {
	return o.Form == Integer || o.Form == Float || o.Form == Keyword || o.Kind() == native.Int
}

func (c *checker) isNew(o *Operand) bool { return o.Form == Named && c.lookup(o.Var.Name).isNew }

// checkInference makes sure that every type that the replacement needs will be known once the pattern has matched.
func (c *checker) checkInference(body *Body) {
	known := map[Class]bool{}
	learn := func(operands ...*Operand) {
		for _, o := range operands {
			if o != nil && (!c.needsType(o) && !c.isNew(o) || o.Annotation != nil) {
				known[c.root(o.Class)] = true
			}
		}
	}
	isKnown := func(class Class) bool {
		info := c.info[c.root(class)]
		return known[info.Same] || info.Type != nil || info.Boolean
	}
	for _, b := range c.names {
		known[c.root(b.class)] = known[c.root(b.class)] || b.matched
	}
	for _, step := range body.Steps {
		learn(step.Values()...)
		if in := step.Instruction; in != nil {
			learn(in.Type)
		}
	}
	for _, step := range body.Steps {
		in := step.Instruction
		for i, o := range step.Values() {
			if !isKnown(o.Class) && (in == nil || !in.HasDefaultType(i)) {
				fail(o.At, "nothing says which type %s has; write one before it", o.At.Text())
			}
		}
		if in != nil && in.TakesTypeFromClass() && !isKnown(in.Class) {
			fail(in.At, "nothing says which type this %s gives; write it", in.Op)
		}
		known[c.root(step.Class)] = true
	}
}

// HasDefaultType reports whether a bare number as operand i is an index or a size, for which there is a usual type.
func (in *Instruction) HasDefaultType(i int) bool {
	return in.Op == ir.OpGEP && i > 0 || in.Op == ir.OpExtractElement && i == 1 || in.Op == ir.OpInsertElement && i == 2 ||
		in.Intrinsic != nil && strings.HasPrefix(in.Intrinsic.Name, "llvm.mem") && i == 2
}

// TakesTypeFromClass reports whether the operands do not tell the result's type.
func (in *Instruction) TakesTypeFromClass() bool {
	return in.Op.IsCast() || in.Op == ir.OpLoad
}
