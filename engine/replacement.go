package engine

// This file compiles a rule's replacement, when its guards first hold.

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type body struct {
	*rule.Body
	steps []step
	// sources says where the pattern's match gives the type of a class.
	sources []typeSource
	// infersTypes is false if every step is an action or a name, on values that exist already.
	infersTypes bool
}

type typeSource struct {
	class  rule.Class
	slot   int
	isType bool
}

type step struct {
	*rule.Step
	isRoot bool
	class  rule.Class
	// isIncomplete is set if some of its values have yet to be made, and mustDominate if that of any operand is.
	isIncomplete, mustDominate bool
	// edges are its Targets, and block is the one that it copies or redirects.
	edges []edge
	block native.Eval[*ir.Block]
	cases native.Eval[[]native.Case]
	when  native.Eval[bool]
	// values are the step's Values; for an instruction, its operands come first.
	values []operand

	resultType, elem native.Eval[*ir.Type]
	predicate        native.Eval[ir.Pred]
	align            native.Eval[int]
	indices          []native.Eval[int]
	flagsIf          []native.Eval[bool]
	metadata         []native.Eval[[]ir.Attachment]

	// An action reads its arguments from slots.
	action, precondition native.Code
	otherArguments       []native.Eval[bool]
	valueSlots           []int
	lastType             native.Eval[*ir.Type]
}

// An operand is a value of the replacement, or a list of them.
type operand struct {
	*rule.Operand
	class rule.Class
	// isNew is set for a name that an earlier step defines.
	isNew bool
	// isAhead is set for a name, in a phi, that this or a later step defines.
	isAhead bool
	// mustDominate is set if the pattern does not show that the value is there at the root.
	mustDominate bool

	annotation native.Eval[*ir.Type]
	value      native.Eval[*ir.Value]
	list       native.Eval[[]*ir.Value]
	constant   native.Eval[ir.Int]
	number     native.Eval[int]
	truth      native.Eval[bool]
	decimal    native.Eval[native.DecimalText]
}

func (m *matcher) compileBody() {
	checked := m.variant.Body()
	m.body = &body{Body: checked}
	c := bodyCompiler{matcher: m}
	for _, s := range checked.Steps {
		m.body.steps = append(m.body.steps, c.step(s))
	}
	for _, in := range m.variant.Pattern {
		c.addSources(in)
	}
	for _, clause := range checked.Clauses {
		if clause.Match != nil {
			c.addSources(clause.Match)
		}
	}
}

type bodyCompiler struct {
	*matcher
	defined   []*rule.Var
	needed    []rule.Class
	arguments int
}

func (c *bodyCompiler) class(class rule.Class) rule.Class {
	same := c.body.Classes[class].Same
	c.needed = append(c.needed, same)
	return same
}

func (c *bodyCompiler) addSources(in *rule.Instruction) {
	add := func(class rule.Class, v *rule.Var) {
		same := c.body.Classes[class].Same
		if slices.Contains(c.needed, same) && !slices.ContainsFunc(c.body.sources, func(s typeSource) bool { return s.class == same }) {
			c.body.sources = append(c.body.sources, typeSource{same, v.Slot, v.Kind == native.Type})
		}
	}
	add(in.Class, in.Result)
	for _, o := range append([]*rule.Operand{in.Type, in.Elem}, in.Operands...) {
		for ; o != nil; o = o.Annotation {
			if o.Form == rule.Named {
				add(o.Class, o.Var)
			} else if o.Elem != nil && o.Elem.Form == rule.Named {
				add(o.Elem.Class, o.Elem.Var)
			}
		}
	}
}

// evalOf compiles a Named or Computed operand.
func evalOf[T any](o *rule.Operand) native.Eval[T] { return codeOf(o).(native.Eval[T]) }

func codeOf(o *rule.Operand) native.Code {
	switch o.Form {
	case rule.Named:
		return o.Var.Kind.Load(o.Var.Slot)
	case rule.Computed:
		return guard.Compile(o.Expr)
	case rule.FixedType:
		return func(*native.Context) *ir.Type { return o.Type }
	case rule.TextType, rule.SequenceType:
		return derivedType(o)
	case rule.FixedPredicate:
		return func(*native.Context) ir.Pred { return o.Predicate }
	}
	return func(*native.Context) int { return literalInt(o) }
}

// derivedType compiles a type that depends on the module or on variables. It is undefined if there is no such type.
func derivedType(o *rule.Operand) native.Eval[*ir.Type] {
	length, elem := optional[int](o.Len), optional[*ir.Type](o.Elem)
	return func(c *native.Context) *ir.Type {
		text := o.Name
		if o.Form == rule.SequenceType {
			n, t := length(c), elem(c)
			if c.Failed {
				return nil
			}
			text = fmt.Sprintf("%s %d x %s %c", text, n, t, text[0]+2)
		}
		t, err := c.Func.Module.ParseType(text)
		c.Failed = c.Failed || err != nil
		return t
	}
}

func optional[T any](o *rule.Operand) native.Eval[T] {
	if o == nil {
		return nil
	}
	return evalOf[T](o)
}

func (c *bodyCompiler) step(source *rule.Step) step {
	s := step{Step: source, isRoot: c.body.IsRoot(source)}
	if source.When != nil {
		s.when = guard.Condition(source.When)
	}
	for _, o := range source.Values() {
		s.values = append(s.values, c.operand(o, source.Action == nil || source.Action.GivesValue()))
	}
	c.edges(&s)
	if in := source.Instruction; in != nil {
		c.instruction(&s, in)
	} else if source.Action != nil {
		c.action(&s)
	}
	for _, o := range s.values {
		s.isIncomplete, s.mustDominate = s.isIncomplete || o.value == nil && o.list == nil, s.mustDominate || o.mustDominate
	}
	s.class = c.class(source.Class)
	c.body.infersTypes = c.body.infersTypes || s.isIncomplete || source.Action == nil && source.Alias == nil
	c.defined = append(c.defined, source.Result)
	return s
}

// An edge is a label of the replacement.
type edge struct {
	rule.Label
	block, via, otherwise native.Eval[*ir.Block]
	condition             *operand
}

func (c *bodyCompiler) edges(s *step) {
	for _, label := range s.Targets() {
		e := edge{Label: label, via: optional[*ir.Block](label.Via), otherwise: optional[*ir.Block](label.Else)}
		if !label.New {
			e.block = evalOf[*ir.Block](label.Block)
		}
		if label.If != nil {
			e.condition = new(c.operand(label.If, true))
		}
		s.edges = append(s.edges, e)
	}
	switch {
	case s.Copy != nil:
		s.block = evalOf[*ir.Block](s.Copy.Block)
	case s.Redirect != nil:
		s.block = evalOf[*ir.Block](s.Redirect.From)
	case s.Instruction != nil:
		s.cases = optional[[]native.Case](s.Instruction.Cases)
	}
}

func (c *bodyCompiler) operand(source *rule.Operand, isUsed bool) operand {
	o := operand{Operand: source, class: c.class(source.Class), annotation: optional[*ir.Type](source.Annotation)}
	matched := source.Form == rule.Named && slices.Contains(c.variant.Bound, source.Var)
	o.isNew = source.Form == rule.Named && slices.Contains(c.defined, source.Var)
	o.isAhead = source.Form == rule.Named && !o.isNew && slices.ContainsFunc(c.body.Steps, func(s *rule.Step) bool { return s.Result == source.Var })
	o.isNew = o.isNew || o.isAhead
	o.mustDominate = isUsed && (!matched || c.throughPhi || c.variant.Root().Op == ir.OpRet)
	switch kind := source.Kind(); {
	case o.isNew:
	case kind == native.Value:
		o.value = evalOf[*ir.Value](source)
	case kind == native.Constant && matched:
		o.value = native.Value.Load(source.Var.Slot).(native.Eval[*ir.Value])
	case kind == native.Constant:
		o.constant = evalOf[ir.Int](source)
	case kind == native.Float:
		float := evalOf[native.FloatConstant](source)
		o.value = func(c *native.Context) *ir.Value { return float(c).Value }
	case kind == native.Decimal:
		o.decimal = evalOf[native.DecimalText](source)
	case kind == native.Int:
		o.number = evalOf[int](source)
	case kind == native.Bool:
		o.truth = evalOf[bool](source)
	case kind != nil:
		o.list = evalOf[[]*ir.Value](source)
	}
	return o
}

func (c *bodyCompiler) instruction(s *step, in *rule.Instruction) {
	s.resultType, s.elem = optional[*ir.Type](in.Type), optional[*ir.Type](in.Elem)
	s.predicate, s.align = optional[ir.Pred](in.Predicate), optional[int](in.Align)
	for _, index := range in.Indices {
		s.indices = append(s.indices, evalOf[int](index))
	}
	for _, flag := range in.FlagsIf {
		s.flagsIf = append(s.flagsIf, guard.Condition(flag.Condition))
	}
	for _, attachment := range in.Metadata {
		if attachment.Kind == "" {
			s.metadata = append(s.metadata, evalOf[[]ir.Attachment](attachment.Value))
			continue
		}
		node := evalOf[ir.Metadata](attachment.Value)
		s.metadata = append(s.metadata, func(c *native.Context) []ir.Attachment {
			return []ir.Attachment{{Kind: attachment.Kind, Node: node(c)}}
		})
	}
}

// action gives each argument a slot, so that it is evaluated before anything changes.
func (c *bodyCompiler) action(s *step) {
	args := make([]native.Code, len(s.Arguments))
	for i, arg := range s.Arguments {
		kind, slot := native.KindOf(s.Action.Params[i]), native.ArgumentSlot(c.arguments)
		c.arguments++
		args[i] = kind.Load(slot)
		if kind == native.Value {
			s.valueSlots = append(s.valueSlots, slot)
		} else {
			s.otherArguments = append(s.otherArguments, kind.Store(slot, codeOf(arg)))
		}
		if kind == native.Type {
			s.resultType = args[i].(native.Eval[*ir.Type])
		}
	}
	s.action = s.Action.Bind(args)
	if last := s.Action.LastType; last != nil && !s.values[0].isNew {
		s.lastType = last.Bind(args).(native.Eval[*ir.Type])
	}
	if check := s.Action.Precondition; check != nil && !slices.ContainsFunc(s.values, func(o operand) bool { return o.isNew }) {
		s.precondition = check.Bind(args)
	}
}
