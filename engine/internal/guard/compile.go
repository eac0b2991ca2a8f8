package guard

// This file turns a checked tree into closures, which run some fifteen times
// as fast as expr's virtual machine.

import (
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// Condition compiles a node of kind bool.
func Condition(n *rule.Expr) native.Eval[bool] { return Compile(n).(native.Eval[bool]) }

// Binding compiles a node whose value goes to a variable. The code reports whether that is defined.
func Binding(v *rule.Var, n *rule.Expr) native.Eval[bool] {
	if n.Op == rule.Call {
		return n.Entry.BindStore(compileAll(n.Args, argument), v.Kind, v.Slot)
	}
	return v.Kind.Store(v.Slot, Compile(n))
}

func always[T any](value T, asArgument bool) native.Code {
	if asArgument {
		return native.Literal[T]{Value: value}
	}
	return func(*native.Context) T { return value }
}

// Compile returns the node's code. Its result means nothing if it sets Context.Failed.
func Compile(n *rule.Expr) native.Code {
	switch n.Op {
	case rule.Literal:
		return literal(n, false)
	case rule.Variable:
		return n.Kind.Load(n.Var.Slot)
	case rule.Call:
		return n.Entry.Bind(compileAll(n.Args, argument))
	case rule.Not, rule.And, rule.Or:
		return logic(n)
	case rule.Equal:
		return n.Args[0].Kind.Equal(argument(n.Args[0]), argument(n.Args[1]))
	case rule.Choose:
		return n.Kind.Choose(Condition(n.Args[0]), Compile(n.Args[1]), Compile(n.Args[2]))
	case rule.Let:
		if n.Kind == native.Bool {
			return logic(n)
		}
		return n.Kind.After(Binding(n.Var, n.Args[0]), Compile(n.Args[1]))
	case rule.Defined:
		return defined(n)
	case rule.OperandWidth:
		return func(c *native.Context) int { return c.Width }
	case rule.List:
		return n.Kind.Elem().ListOf(compileAll(n.Args, Compile))
	case rule.Len:
		return n.Args[0].Kind.Elem().Len(argument(n.Args[0]))
	case rule.Index:
		return n.Kind.Index(argument(n.Args[0]), argument(n.Args[1]))
	}
	return loop(n)
}

// argument is Compile for what reads variables and literals by itself.
func argument(n *rule.Expr) native.Code {
	switch n.Op {
	case rule.Literal:
		return literal(n, true)
	case rule.Variable:
		return n.Kind.Argument(n.Var.Slot)
	}
	return Compile(n)
}

func compileAll(nodes []*rule.Expr, compile func(*rule.Expr) native.Code) []native.Code {
	codes := make([]native.Code, len(nodes))
	for i, n := range nodes {
		codes[i] = compile(n)
	}
	return codes
}

func literal(n *rule.Expr, asArgument bool) native.Code {
	switch n.Kind {
	case native.Bool:
		return always(n.Bool, asArgument)
	case native.Int:
		return always(n.Int, asArgument)
	case native.Constant:
		return always(n.Constant, asArgument)
	case native.String:
		return always(n.Text, asArgument)
	case native.Decimal:
		return always(native.DecimalText(n.Text), asArgument)
	case native.Type:
		return always(n.Type, asArgument)
	case native.Predicate:
		return always(n.Predicate, asArgument)
	}
	return always(n.Flag, asArgument)
}

func defined(n *rule.Expr) native.Eval[bool] {
	evaluate := n.Args[0].Kind.Store(native.ScratchSlot, Compile(n.Args[0]))
	return func(c *native.Context) bool {
		if c.Failed {
			return false
		}
		defined := evaluate(c)
		c.Failed = false
		return defined
	}
}

func loop(n *rule.Expr) native.Code {
	element, list := n.Var.Kind, argument(n.Args[0])
	until := func(test native.Eval[bool]) native.Eval[bool] { return element.Any(list, n.Var.Slot, test) }
	if n.Op == rule.Map {
		return n.Args[1].Kind.Gather(until, func(*native.Context) bool { return true }, Compile(n.Args[1]))
	}
	test := Condition(n.Args[1])
	switch n.Op {
	case rule.Filter:
		return element.Gather(until, test, element.Argument(n.Var.Slot))
	case rule.Find:
		return element.After(until(test), element.Load(n.Var.Slot))
	case rule.Count:
		return element.Count(list, n.Var.Slot, test)
	}
	return until(test)
}
