package guard

// This file turns expr's checked tree into Nodes.

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/native"
)

type lowering struct {
	*expansion
	locals  map[string]term
	element *Var // what # means
}

func variable(v *Var) *Node { return &Node{Op: Variable, Kind: v.Kind, Var: v} }

func negation(n *Node) *Node { return &Node{Op: Not, Kind: native.Bool, Args: []*Node{n}} }

func let(v *Var, value, body *Node) *Node {
	return &Node{Op: Let, Kind: body.Kind, Var: v, Args: []*Node{value, body}}
}

func (l *lowering) lower(n ast.Node) term {
	t := l.lowerExpanded(n)
	if uses := l.uses[n]; uses != nil {
		t.Uses = append(uses, t.Uses...)
	}
	return t
}

func (l *lowering) lowerExpanded(n ast.Node) term {
	if leaf := l.leaves[n]; leaf != nil {
		return term{Node: leaf}
	}
	var t term
	switch n := n.(type) {
	case *ast.IdentifierNode:
		copied := *l.locals[n.Value].Node
		t.Node = &copied
	case *ast.PointerNode:
		t.Node = variable(l.element)
	case *ast.UnaryNode:
		t.Node = negation(l.condition(n.Node))
	case *ast.BinaryNode:
		t.Node = &Node{Op: And, Kind: native.Bool, Args: []*Node{l.condition(n.Left), l.condition(n.Right)}}
		if n.Operator == "||" {
			t.Op = Or
		}
	case *ast.VariableDeclaratorNode:
		return l.let(n)
	case *ast.BuiltinNode:
		t.Node = l.loop(n)
	case *ast.CallNode:
		t = l.application(n)
	}
	t.Source = l.origin(n)
	return t
}

// condition lowers what must be a bool. expr has checked that, unless it lost track of a list's type.
func (l *lowering) condition(n ast.Node) *Node {
	node := l.lower(n).Node
	l.needsBool(node, n)
	return node
}

func (l *lowering) needsBool(node *Node, at ast.Node) {
	if node.Kind != native.Bool {
		fail(l.origin(at), "a bool is needed here, not %s", node.Kind)
	}
}

func (l *lowering) let(n *ast.VariableDeclaratorNode) term {
	value := l.lower(n.Value)
	if value.Op == Literal || value.Op == Variable {
		l.locals[n.Name] = value
		return l.lower(n.Expr)
	}
	l.needsOwnWidth(value)
	name, _, _ := strings.Cut(n.Name, " ")
	v := &Var{Name: name, Kind: value.Kind}
	l.locals[n.Name] = term{Node: variable(v)}
	body := l.lower(n.Expr)
	body.Node = let(v, value.Node, body.Node)
	body.Source = l.origin(n)
	return body
}

func (l *lowering) loop(n *ast.BuiltinNode) *Node {
	list := l.lower(n.Arguments[0]).Node
	if list.Kind.Elem() == nil {
		fail(l.origin(n), "%s needs a list, not %s", n.Name, list.Kind)
	}
	outer := l.element
	l.element = &Var{Name: "#", Kind: list.Kind.Elem()}
	body := l.lower(n.Arguments[1].(*ast.PredicateNode).Node)
	loop := &Node{Op: Any, Kind: native.Bool, Var: l.element, Args: []*Node{list, body.Node}}
	if l.element = outer; n.Name != "map" {
		l.needsBool(body.Node, n)
	}
	switch n.Name {
	case "all":
		loop.Args[1] = negation(body.Node)
		return negation(loop)
	case "none":
		return negation(loop)
	case "find":
		loop.Op, loop.Kind = Find, list.Kind.Elem()
	case "filter":
		loop.Op, loop.Kind = Filter, list.Kind
	case "count":
		loop.Op, loop.Kind = Count, native.Int
	case "map":
		l.needsOwnWidth(body)
		if loop.Op, loop.Kind = Map, body.Kind.List(); loop.Kind == nil {
			fail(l.origin(n), "guards cannot hold a list of lists")
		}
	}
	return loop
}

func (l *lowering) application(n *ast.CallNode) term {
	name := n.Callee.(*ast.IdentifierNode).Value
	args, kinds := make([]term, len(n.Arguments)), make([]native.Kind, len(n.Arguments))
	for i, arg := range n.Arguments {
		args[i] = l.lower(arg)
		kinds[i] = args[i].Kind
	}
	entry, kind, err := resolve(l.table, name, kinds)
	if err != nil {
		fail(l.origin(n), "%v", err)
	}
	if entry != nil {
		return l.apply(entry, args)
	}
	name = strings.TrimPrefix(name, shippedPrefix)
	if name == chooseFunction && kind == native.Constant {
		return l.chooseConstant(args[0].Node, args[1], args[2])
	}
	forms := map[string]Op{chooseFunction: Choose, listFunction: List, indexFunction: Index, lenFunction: Len, definedFunction: Defined, "==": Equal}
	node := &Node{Op: forms[name], Kind: kind}
	for _, arg := range args {
		l.needsOwnWidth(arg)
		node.Args = append(node.Args, arg.Node)
	}
	return term{Node: node}
}

// assignSlots gives each variable inside an expression a slot that no enclosing one has.
func assignSlots(n *Node, free int, at *Origin) {
	for i, arg := range n.Args {
		if n.Var != nil && i == 1 {
			if free == native.MaxVariables {
				fail(at, "a rule may have at most %d names in scope at once", native.MaxVariables)
			}
			n.Var.Slot = free
			free++
		}
		assignSlots(arg, free, at)
	}
}
