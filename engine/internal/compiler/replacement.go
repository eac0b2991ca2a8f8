package compiler

// This file reads the lines after the =>.

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func (c *checker) replacement(body *rule.Body, lines []*dsl.Line) {
	var kept []*rule.Instruction
	segments := c.declareSegments(body, lines)
	for i, line := range lines {
		switch s := line.Statement; {
		case line.Block != nil:
		case s == nil:
			fail(line.At, "%s belongs before the =>", line.Tokens[0].Value)
		case s.Action != nil && s.Action.Name.Value == "keep":
			kept = append(kept, c.keep(s.Action)...)
		default:
			step := c.step(line, segments[i])
			c.addToSegment(body, step)
			c.define(body, step, s.Result, i == len(lines)-1)
			body.Steps = append(body.Steps, step)
		}
	}
	c.finishSegments(body, lines, segments)
	root := c.result.Root()
	if body.Result == nil && !slices.ContainsFunc(body.Steps, c.hasEffect) {
		last := lines[len(lines)-1].At
		fail(last, "the replacement ends with %s, but it must define the root, %s, anew or run an action", subject(last), subject(root.At))
	}
	c.settleConstants(len(c.names))
	c.checkInference(body)
	c.weaken(body, kept)
}

func (c *checker) hasEffect(step *rule.Step) bool {
	return step.Action != nil && !step.Action.GivesValue() || step.Instruction != nil && step.Result == nil || step.Ends()
}

func (c *checker) keep(written *dsl.Action) (kept []*rule.Instruction) {
	for _, part := range written.Parts {
		if part.Separator == "," {
			continue
		}
		if part.Value == nil || c.lookup(part.Value.Local) == nil || c.lookup(part.Value.Local).def == nil {
			fail(c.source.At(written.Name), "keep takes the names of instructions of the pattern")
		}
		kept = append(kept, c.lookup(part.Value.Local).def)
	}
	return kept
}

func (c *checker) step(line *dsl.Line, segment int) *rule.Step {
	step, s := &rule.Step{At: line.At, Segment: segment}, line.Statement
	switch {
	case s.Instruction != nil:
		step.Instruction = c.instruction(s.Instruction, line.At)
		step.Class = step.Instruction.Class
	case s.Action != nil && c.blockStep(step, s.Action):
	case s.Action != nil:
		c.action(step, s)
	case s.Result == "":
		fail(line.At, "this line gives a value, so it needs a name: %%NAME = ...")
	default:
		step.Alias = c.operand(s.Alias)
		step.Class = step.Alias.Class
	}
	if s.When != nil {
		step.When = c.condition(c.source.At(*s.When))
	}
	return step
}

// define binds the step's name. A nameless root, such as a store, is defined anew by a
// nameless instruction on the last line. A terminator is replaced by any terminator.
func (c *checker) define(body *rule.Body, step *rule.Step, name string, isLast bool) {
	root := c.result.Root()
	isVoidTerminator := root.Op.IsTerminator() && !root.Op.IsCall()
	isRoot := name == root.Result.Name && (name != "" || isLast && step.Instruction != nil && !isVoidTerminator)
	earlier := c.lookup(name)
	switch in := step.Instruction; {
	case step.Ends() && (name == "" || isRoot && root.Op.IsTerminator()):
		return
	case step.Ends() || step.Copy != nil && name != "":
		fail(step.At, "this line gives no value, so only a root that is a terminator can lend it its name")
	case name == "" && !isRoot:
		if in != nil && in.Op != ir.OpCall && in.Op.Signature().Result.Fixed != ir.Void || step.Action != nil && step.Action.GivesValue() {
			fail(step.At, "this line gives a value, so it needs a name: %%NAME = ...")
		}
		return
	case step.Action != nil && !step.Action.GivesValue():
		fail(step.At, "%s gives no value", step.Action.Name)
	case earlier != nil && earlier.isNew && !earlier.pending:
		fail(step.At, "%s is defined twice", name)
	case earlier != nil && !isRoot && (!earlier.pending || slices.ContainsFunc(c.names, func(b *binding) bool { return b.Name == name && !b.isNew })):
		fail(step.At, "%s is already defined; only the root, %s, can be defined anew", name, subject(root.At))
	case step.When != nil && step.FirstValue() == nil:
		fail(step.At, "if its condition is false, %s stands for the line's first value, but the line has none", name)
	}
	b := earlier
	if b == nil || !b.pending {
		b = c.bind(name, native.Value, step.At)
	} else {
		c.unify(b.class, step.Class, step.At)
	}
	b.isNew, b.pending, b.at, b.class, b.segment, step.Result = true, false, step.At, step.Class, step.Segment, b.Var
	if step.Instruction != nil {
		step.Instruction.Result = b.Var
	}
	if !isRoot {
		return
	}
	if isVoidTerminator {
		fail(step.At, "a %s can be replaced only by a terminator", root.Op)
	} else if root.Op.IsPad() || root.Op == ir.OpCallBr {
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
		c.checkConstant(step.Alias)
	}
}

// needsType reports whether the operand is a bare number or keyword, which takes its class's type.
func (c *checker) needsType(o *rule.Operand) bool {
	return o.Form == rule.Integer || o.Form == rule.Float || o.Form == rule.Keyword || o.Kind() == native.Int || o.Kind() == native.Decimal ||
		o.Form == rule.Text && !strings.HasPrefix(o.Name, "asm ") && o.Name[0] != '!'
}

func (c *checker) isNew(o *rule.Operand) bool {
	return o.Form == rule.Named && c.bindingOf(o).isNew
}

// checkInference makes sure that every type that the replacement needs will be known once the pattern has matched.
func (c *checker) checkInference(body *rule.Body) {
	known := map[rule.Class]bool{}
	learn := func(operands ...*rule.Operand) {
		for _, o := range operands {
			if o != nil && (!c.needsType(o) && !c.isNew(o) || o.Annotation != nil) {
				known[c.of(o.Class).Same] = true
			}
		}
	}
	isKnown := func(class rule.Class) bool {
		info := c.of(class)
		return known[info.Same] || info.Type != nil || info.Boolean
	}
	for _, b := range c.names {
		known[c.of(b.class).Same] = known[c.of(b.class).Same] || b.matched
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
			if !isKnown(o.Class) && (in == nil || !in.HasDefaultType(i)) && !c.typesLast(step) {
				fail(o.At, "nothing says which type %s has; write one before it", o.At.Text())
			}
		}
		if in != nil && in.TakesTypeFromClass() && !isKnown(in.Class) {
			fail(in.At, "nothing says which type this %s gives; write it", in.Op)
		}
		known[c.of(step.Class).Same] = known[c.of(step.Class).Same] || step.Result != nil
	}
}
