package rule

// This file reads operands. What an upper-case name or a $(...) means depends on where it stands.

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

var keywordConstants = map[string]ir.Op{"null": ir.OpNull, "undef": ir.OpUndef, "poison": ir.OpPoison, "zeroinitializer": ir.OpZero}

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

// variable reads _, a name or a $(...), whose kind must be one of kinds; a name
// that the pattern binds gets the first. It returns nil for any other atom.
func (c *checker) variable(a atom, what string, kinds ...native.Kind) *Operand {
	operand := &Operand{At: a.at, Class: c.newClass()}
	switch {
	case a.is("_") || a.kind == dsl.Ellipsis:
		if c.replacing {
			fail(a.at, "%s stands only in a pattern", a.text)
		}
		return operand
	case a.kind == dsl.Computed:
		if !c.replacing {
			fail(a.at, "$(...) stands only in a replacement; bind a name here and test it with when")
		}
		operand.Form, operand.Expr = Computed, c.check(inside(a.at), slices.Contains(kinds, native.Constant))
	case a.kind == dsl.Local || a.kind == dsl.LocalList || a.kind == dsl.Word && isUpper(a.text) && !a.called:
		b := c.name(a, kinds)
		b.used = true
		operand.Form, operand.Var, operand.Def = Named, b.Var, b.def
		if b.matched || !c.replacing || b.Kind == native.Value || b.Kind == native.Type {
			operand.Class = b.class
		}
	default:
		return nil
	}
	if len(kinds) > 0 && !slices.Contains(kinds, operand.Kind()) {
		fail(a.at, "%s is %s, but %s is needed here", a.text, guard.Article(operand.Kind()), what)
	}
	return operand
}

// inside returns what stands between the brackets of a $(...).
func inside(at dsl.Span) dsl.Span {
	return dsl.Span{Source: at.Source, Start: at.Start + len("$("), End: at.End - len(")")}
}

func (c *checker) name(a atom, kinds []native.Kind) *binding {
	name := strings.TrimSuffix(a.text, "...")
	if b := c.lookup(name); b != nil {
		return b
	}
	if c.replacing {
		var known []string
		for _, b := range c.names {
			known = append(known, b.Name)
		}
		fail(a.at, "%s is not bound: neither the pattern nor an earlier line defines it%s", name, dsl.DidYouMean(name, known))
	}
	kind := kinds[0]
	if a.kind == dsl.Local {
		kind = native.Value
	}
	return c.bind(name, kind, a.at)
}

// value reads `[TYPE] VALUE`.
func (c *checker) value(atoms []atom, after dsl.Span) *Operand {
	if len(atoms) == 0 {
		fail(after, "an operand is missing here")
	}
	last := len(atoms) - 1
	var annotation *Operand
	if last > 0 && (atoms[0].kind == dsl.Local || atoms[0].kind == dsl.Number) {
		fail(atoms[1].at, "unexpected %s after the operand %s; commas separate operands", atoms[1].text, atoms[0].text)
	} else if last > 0 {
		annotation = c.typeOperand(atoms[:last])
	}
	operand := c.bareValue(atoms[last])
	if annotation != nil {
		c.unify(annotation.Class, operand.Class, operand.At)
		operand.Annotation = annotation
	}
	return operand
}

func (c *checker) bareValue(a atom) *Operand {
	if operand := c.variable(a, "a value", native.Constant, native.Value, native.Int, native.Bool); operand != nil {
		if !c.replacing && operand.Form == Named && operand.Var.Kind == native.Int {
			fail(a.at, "%s is an int, but a value is needed here", a.text)
		}
		if operand.Kind() == native.Bool {
			c.unify(operand.Class, c.boolean(), a.at)
		}
		return operand
	}
	operand := &Operand{At: a.at, Class: c.newClass()}
	switch keyword, isKeyword := keywordConstants[a.text]; {
	case a.kind == dsl.Word && a.text == "splat" && len(a.args) == 1:
		inner := a.args[0]
		return c.bareValue(inner[len(inner)-1])
	case a.called:
		fail(a.at, "%s(...) is not an operand; in a replacement, compute one with $(...)", a.text)
	case isKeyword:
		operand.Form, operand.Keyword = Keyword, keyword
		if keyword == ir.OpNull {
			c.narrow(operand.Class, pointerSort)
		}
	case a.is("true") || a.is("false"):
		operand.Form, operand.Int, operand.Class = Integer, ir.NewInt(2, 0), c.boolean()
		if a.is("true") {
			operand.Int = ir.NewInt(2, 1)
		}
	case a.kind == dsl.Global:
		operand.Form, operand.Name = Global, a.text[1:]
	case a.kind == dsl.Number:
		c.number(a, operand)
	case a.kind == dsl.Word && c.lookup(a.text) != nil:
		fail(a.at, "write $(%s) to use it as an operand", a.text)
	case a.kind == dsl.Word:
		fail(a.at, "%s is not an operand: write %%%s for a value, or an upper-case name for a constant", a.text, a.text)
	default:
		fail(a.at, "%s is not an operand; of vector constants, only splats can be written, as plain numbers", a.text)
	}
	return operand
}

func (c *checker) number(a atom, operand *Operand) {
	if n, ok := guard.ParseNumber(a.text); ok {
		operand.Form, operand.Int = Integer, signed(n)
		return
	}
	x, err := strconv.ParseFloat(a.text, 64)
	if err != nil || math.IsInf(x, 0) {
		fail(a.at, "%s is not a number", a.text)
	}
	operand.Form, operand.Float = Float, x
	c.narrow(operand.Class, floatSort)
}

func signed(n *big.Int) ir.Int { return ir.IntFromBig(n.BitLen()+1, n) }

// typeOperand reads a type, which takes two atoms in `ptr addrspace(1)`.
func (c *checker) typeOperand(atoms []atom) *Operand {
	first, text := atoms[0], atoms[0].text
	if len(atoms) > 1 && atoms[1].text == "addrspace" && len(atoms[1].args) == 1 {
		text += " addrspace(" + atoms[1].args[0][0].text + ")"
		atoms = atoms[1:]
	}
	operand := c.variable(first, "a type", native.Type)
	if operand == nil {
		t, err := ir.ParseType(text)
		if err != nil {
			fail(first.at, "%s is not a type, or a flag that can stand here%s", text, dsl.DidYouMean(text, flagWords()))
		}
		operand = &Operand{At: first.at, Form: FixedType, Type: t, Class: c.fixed(t)}
	}
	if len(atoms) > 1 {
		fail(atoms[1].at, "unexpected %s: an operand is an optional type and a value, with no attributes, and commas separate operands", atoms[1].text)
	}
	return operand
}

// integer reads an alignment or an index.
func (c *checker) integer(atoms []atom, after dsl.Span) *Operand {
	if len(atoms) != 1 {
		fail(after, "one number is needed here")
	}
	a := atoms[0]
	if operand := c.variable(a, "an int", native.Int); operand != nil {
		return operand
	}
	n, err := strconv.ParseUint(a.text, 10, 33)
	if err != nil {
		fail(a.at, "%s is not an alignment or an index", a.text)
	}
	return &Operand{At: a.at, Form: Integer, Int: ir.NewUint(64, n), Class: c.newClass()}
}

func (c *checker) predicate(op ir.Op, a atom) *Operand {
	if a.kind != dsl.Local {
		if operand := c.variable(a, "a predicate", native.Predicate); operand != nil {
			return operand
		}
	}
	p, ok := ir.LookupPred(op, a.text)
	if !ok && op == ir.OpFCmp {
		p, ok = ir.LookupPred(op, strings.TrimPrefix(a.text, "f"))
	}
	if !ok {
		var known []string
		for p := range ir.PredFTrue + 1 {
			if found, _ := ir.LookupPred(op, p.String()); found == p && p != 0 {
				known = append(known, p.String())
			}
		}
		fail(a.at, "%s needs a predicate, and %s is not one of %s", op, a.text, strings.Join(known, " "))
	}
	return &Operand{At: a.at, Form: FixedPredicate, Predicate: p, Class: c.newClass()}
}

func flagWords() []string {
	return strings.Fields("nuw nsw exact disjoint nneg samesign inbounds nusw volatile atomic fast nnan ninf nsz arcp contract afn reassoc")
}
