package guard

// This file turns a checked tree into closures, which run some fifteen times
// as fast as expr's virtual machine.

import "github.com/rewrite/rewrite/internal/hatch"

// Condition compiles a node of kind bool.
func (n *Node) Condition() hatch.Eval[bool] { return n.Compile().(hatch.Eval[bool]) }

func always[T any](value T) hatch.Eval[T] { return func(*hatch.Context) T { return value } }

// Compile returns the node's code. Its result means nothing if it sets Context.Failed.
func (n *Node) Compile() hatch.Code {
	switch n.Op {
	case Literal:
		return n.literal()
	case Variable:
		return n.Kind.Load(n.Var.Slot)
	case Call:
		return n.Entry.Bind(n.compileArgs())
	case Not:
		operand := n.Args[0].Condition()
		return func(c *hatch.Context) bool { return !operand(c) }
	case And:
		left, right := n.Args[0].Condition(), n.Args[1].Condition()
		return func(c *hatch.Context) bool { return left(c) && right(c) }
	case Or:
		left, right := n.Args[0].Condition(), n.Args[1].Condition()
		return func(c *hatch.Context) bool { return left(c) || right(c) }
	case Equal:
		return n.Args[0].Kind.Equal(n.Args[0].Compile(), n.Args[1].Compile())
	case Choose:
		return n.Kind.Choose(n.Args[0].Condition(), n.Args[1].Compile(), n.Args[2].Compile())
	case Let:
		return n.Kind.After(n.Var.Kind.Store(n.Var.Slot, n.Args[0].Compile()), n.Args[1].Compile())
	case Defined:
		return n.defined()
	case OperandWidth:
		return func(c *hatch.Context) int { return c.Width }
	case List:
		return n.Kind.Elem().ListOf(n.compileArgs())
	case Len:
		return n.Args[0].Kind.Elem().Len(n.Args[0].Compile())
	case Index:
		return n.Kind.Index(n.Args[0].Compile(), n.Args[1].Compile().(hatch.Eval[int]))
	}
	return n.loop()
}

func (n *Node) compileArgs() []hatch.Code {
	args := make([]hatch.Code, len(n.Args))
	for i, arg := range n.Args {
		args[i] = arg.Compile()
	}
	return args
}

func (n *Node) literal() hatch.Code {
	switch n.Kind {
	case hatch.Bool:
		return always(n.Bool)
	case hatch.Int:
		return always(n.Int)
	case hatch.Constant:
		return always(n.Constant)
	case hatch.String:
		return always(n.Text)
	case hatch.Type:
		return always(n.Type)
	case hatch.Predicate:
		return always(n.Predicate)
	}
	return always(n.Flag)
}

func (n *Node) defined() hatch.Eval[bool] {
	evaluate := n.Args[0].Kind.Store(hatch.ScratchSlot, n.Args[0].Compile())
	return func(c *hatch.Context) bool {
		if c.Failed {
			return false
		}
		evaluate(c)
		defined := !c.Failed
		c.Failed = false
		return defined
	}
}

func (n *Node) loop() hatch.Code {
	element, list := n.Var.Kind, n.Args[0].Compile()
	until := func(test hatch.Eval[bool]) hatch.Eval[bool] { return element.Any(list, n.Var.Slot, test) }
	if n.Op == Map {
		return n.Args[1].Kind.Gather(until, always(true), n.Args[1].Compile())
	}
	test := n.Args[1].Condition()
	switch n.Op {
	case Filter:
		return element.Gather(until, test, element.Load(n.Var.Slot))
	case Find:
		search := until(test)
		return element.After(func(c *hatch.Context) {
			if !search(c) {
				c.Undefined()
			}
		}, element.Load(n.Var.Slot))
	case Count:
		return element.Count(list, n.Var.Slot, test)
	}
	return until(test)
}
