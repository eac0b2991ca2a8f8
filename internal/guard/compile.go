package guard

// This file turns a checked tree into closures, which run some fifteen times
// as fast as expr's virtual machine.

import "github.com/rewrite/rewrite/internal/native"

// Condition compiles a node of kind bool.
func (n *Node) Condition() native.Eval[bool] { return n.Compile().(native.Eval[bool]) }

func always[T any](value T) native.Eval[T] { return func(*native.Context) T { return value } }

// Compile returns the node's code. Its result means nothing if it sets Context.Failed.
func (n *Node) Compile() native.Code {
	switch n.Op {
	case Literal:
		return n.literal()
	case Variable:
		return n.Kind.Load(n.Var.Slot)
	case Call:
		return n.Entry.Bind(n.compileArgs())
	case Not:
		operand := n.Args[0].Condition()
		return func(c *native.Context) bool { return !operand(c) }
	case And:
		left, right := n.Args[0].Condition(), n.Args[1].Condition()
		return func(c *native.Context) bool { return left(c) && right(c) }
	case Or:
		left, right := n.Args[0].Condition(), n.Args[1].Condition()
		return func(c *native.Context) bool { return left(c) || right(c) }
	case Equal:
		return n.Args[0].Kind.Equal(n.Args[0].Compile(), n.Args[1].Compile())
	case Choose:
		return n.Kind.Choose(n.Args[0].Condition(), n.Args[1].Compile(), n.Args[2].Compile())
	case Let:
		return n.Kind.After(n.Var.Kind.Store(n.Var.Slot, n.Args[0].Compile()), n.Args[1].Compile())
	case Defined:
		return n.defined()
	case OperandWidth:
		return func(c *native.Context) int { return c.Width }
	case List:
		return n.Kind.Elem().ListOf(n.compileArgs())
	case Len:
		return n.Args[0].Kind.Elem().Len(n.Args[0].Compile())
	case Index:
		return n.Kind.Index(n.Args[0].Compile(), n.Args[1].Compile().(native.Eval[int]))
	}
	return n.loop()
}

func (n *Node) compileArgs() []native.Code {
	args := make([]native.Code, len(n.Args))
	for i, arg := range n.Args {
		args[i] = arg.Compile()
	}
	return args
}

func (n *Node) literal() native.Code {
	switch n.Kind {
	case native.Bool:
		return always(n.Bool)
	case native.Int:
		return always(n.Int)
	case native.Constant:
		return always(n.Constant)
	case native.String:
		return always(n.Text)
	case native.Type:
		return always(n.Type)
	case native.Predicate:
		return always(n.Predicate)
	}
	return always(n.Flag)
}

func (n *Node) defined() native.Eval[bool] {
	evaluate := n.Args[0].Kind.Store(native.ScratchSlot, n.Args[0].Compile())
	return func(c *native.Context) bool {
		if c.Failed {
			return false
		}
		evaluate(c)
		defined := !c.Failed
		c.Failed = false
		return defined
	}
}

func (n *Node) loop() native.Code {
	element, list := n.Var.Kind, n.Args[0].Compile()
	until := func(test native.Eval[bool]) native.Eval[bool] { return element.Any(list, n.Var.Slot, test) }
	if n.Op == Map {
		return n.Args[1].Kind.Gather(until, always(true), n.Args[1].Compile())
	}
	test := n.Args[1].Condition()
	switch n.Op {
	case Filter:
		return element.Gather(until, test, element.Load(n.Var.Slot))
	case Find:
		search := until(test)
		return element.After(func(c *native.Context) {
			if !search(c) {
				c.Undefined()
			}
		}, element.Load(n.Var.Slot))
	case Count:
		return element.Count(list, n.Var.Slot, test)
	}
	return until(test)
}
