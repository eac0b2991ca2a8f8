package compiler

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// This file checks operands. What an upper-case name or a $(...) means depends on where it stands.

var keywordConstants = map[string]ir.Op{"null": ir.OpNull, "undef": ir.OpUndef, "poison": ir.OpPoison, "zeroinitializer": ir.OpZero}

func (c *checker) newOperand(n dsl.Node, form rule.OperandForm) *rule.Operand {
	return &rule.Operand{At: c.source.Span(n), Form: form, Class: c.newClass()}
}

// variable checks _, a name or a $(...), whose kind must be one of kinds; a name
// that the pattern binds gets the first. It returns nil for any other value.
func (c *checker) variable(v *dsl.Value, what string, kinds ...native.Kind) (operand *rule.Operand) {
	at := c.source.Span(v.Node)
	switch {
	case v.Name == "_" || v.Rest == "...":
		if c.replacing {
			fail(at, "%s stands only in a pattern", v.Text())
		}
		return c.newOperand(v.Node, rule.Wildcard)
	case v.Computed:
		if !c.replacing {
			fail(at, "$(...) stands only in a replacement; bind a name here and test it with when")
		}
		operand = c.newOperand(v.Node, rule.Computed)
		operand.Expr = c.check(c.inside(v), slices.Contains(kinds, native.Constant))
		c.checkWidths(operand.Expr)
	case v.Local != "" || v.Rest != "" || v.Name != "":
		b := c.name(v, kinds)
		b.uses++
		operand = &rule.Operand{At: at, Form: rule.Named, Var: b.Var, Def: b.def, Class: b.class}
		if c.replacing && !b.matched && b.Kind != native.Value && b.Kind != native.Type {
			operand.Class = c.newClass() // An int that a clause names can stand at several widths.
		}
	default:
		return nil
	}
	if len(kinds) > 0 && !slices.Contains(kinds, operand.Kind()) {
		fail(at, "%s is %s, but %s is needed here", v.Text(), guard.Article(operand.Kind()), what)
	}
	return operand
}

// inside returns what stands between the brackets of a $(...).
func (c *checker) inside(v *dsl.Value) dsl.Span {
	at := c.source.Span(v.Node)
	return dsl.Span{Source: at.Source, Start: at.Start + len("$("), End: at.End - len(")")}
}

func (c *checker) name(v *dsl.Value, kinds []native.Kind) *binding {
	name, at := strings.TrimSuffix(v.Text(), "..."), c.source.Span(v.Node)
	switch b := c.lookup(name); {
	case b != nil:
		return b
	case c.replacing:
		var known []string
		for _, b := range c.names {
			known = append(known, b.Name)
		}
		fail(at, "%s is not bound: neither the pattern nor an earlier line defines it%s", name, spelling.DidYouMean(name, known))
	case v.Local != "" && kinds[0] != native.Block:
		return c.bind(name, native.Value, at)
	}
	return c.bind(name, kinds[0], at)
}

// operand checks `[TYPE] VALUE`.
func (c *checker) operand(written *dsl.Operand) *rule.Operand {
	if written.Type == nil {
		return c.value(&written.Value)
	}
	if first := written.Type.Variable; first != nil && first.Local != "" && !c.namesStruct(first.Local) {
		fail(c.source.Span(written.Value.Node), "unexpected %s after the operand %s; commas separate operands", written.Value.Text(), first.Local)
	}
	annotation := c.typeOperand(written.Type)
	operand := c.value(&written.Value)
	c.unify(annotation.Class, operand.Class, operand.At)
	operand.Annotation = annotation
	return operand
}

func (c *checker) value(v *dsl.Value) *rule.Operand {
	if v.Splat != nil && (v.Splat.Value.Global != "" || v.Splat.Value.Literal) {
		operand := c.newOperand(v.Node, rule.Text)
		c.literal(v.Text(), operand)
		return operand
	} else if v.Splat != nil {
		return c.value(&v.Splat.Value)
	}
	if operand := c.variable(v, "a value", native.Constant, native.Value, native.Int, native.Bool, native.Float, native.Decimal); operand != nil {
		if !c.replacing && operand.Kind() == native.Int {
			fail(operand.At, "%s is an int, but a value is needed here", v.Text())
		}
		if kind := operand.Kind(); kind == native.Float || kind == native.Decimal {
			c.narrow(operand.Class, ir.FloatFamily)
		} else if kind == native.Bool {
			c.unify(operand.Class, c.boolean(), operand.At)
		}
		return operand
	}
	operand := c.newOperand(v.Node, rule.Integer)
	switch keyword, isKeyword := keywordConstants[v.Constant]; {
	case isKeyword:
		if operand.Form, operand.Keyword = rule.Keyword, keyword; keyword == ir.OpNull {
			c.narrow(operand.Class, ir.PointerFamily)
		}
	case v.Literal || v.Constant == "none" || strings.HasPrefix(v.Metadata, `!"`):
		c.literal(v.Text(), operand)
	case v.Metadata != "" && !c.replacing:
		operand.Form = rule.Wildcard
	case v.Metadata != "":
		fail(operand.At, "%s means nothing outside its module", v.Metadata)
	case v.Assembly != nil:
		fail(operand.At, "inline assembly stands only as a callee")
	case v.Number != "" || ir.IsFloatLiteral(v.Constant):
		c.number(v.Text(), operand)
	case v.Constant != "":
		if operand.Int, operand.Class = ir.NewInt(2, 0), c.boolean(); v.Constant == "true" {
			operand.Int = ir.NewInt(2, 1)
		}
	case v.Global != "":
		operand.Form, operand.Name = rule.Global, ir.CanonicalName(v.Global[1:])
		operand.Declaration = c.findGlobal(operand.Name).Declaration
	case v.Entry != nil:
		fail(operand.At, "[VALUE, %%BLOCK] stands only in a phi")
	default:
		c.failWord(operand.At, v.Word)
	}
	return operand
}

// failWord reports a lower-case word where a value should stand.
func (c *checker) failWord(at dsl.Span, word string) {
	if c.lookup(word) != nil {
		fail(at, "write $(%s) to use it as an operand", word)
	}
	fail(at, "%s is not an operand: write %%%s for a value, or an upper-case name for a constant", word, word)
}

// integer checks an alignment or an index.
func (c *checker) integer(v *dsl.Value) *rule.Operand {
	if operand := c.variable(v, "an int", native.Int); operand != nil {
		return operand
	}
	operand := c.newOperand(v.Node, rule.Integer)
	n, err := strconv.ParseUint(v.Number, 10, 33)
	if err != nil {
		fail(operand.At, "%s is not an alignment or an index", v.Text())
	}
	operand.Int = ir.NewUint(64, n)
	return operand
}

func (c *checker) predicate(op ir.Op, v *dsl.Value) *rule.Operand {
	if operand := c.variable(v, "a predicate", native.Predicate); operand != nil {
		return operand
	}
	operand := c.newOperand(v.Node, rule.FixedPredicate)
	var known []string
	for p := range ir.PredFTrue + 1 {
		if found, _ := ir.LookupPred(op, p.String()); found != p || p == 0 {
			continue
		}
		// Guards spell some floating-point predicates with an f, and a `for` line may serve both.
		if word := v.Text(); word == p.String() || op == ir.OpFCmp && word == "f"+p.String() {
			operand.Predicate = p
			return operand
		}
		known = append(known, p.String())
	}
	fail(operand.At, "%s needs a predicate, and %s is not one of %s", op, v.Text(), strings.Join(known, " "))
	return nil
}
