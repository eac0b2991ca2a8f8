package guard

// This file turns expr's checked tree into Exprs.

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

type lowering struct {
	*expansion
	table   *native.Table // has the functions that conversions call
	locals  map[string]term
	element *rule.Var // what # means
}

func variable(v *rule.Var) *rule.Expr { return &rule.Expr{Op: rule.Variable, Kind: v.Kind, Var: v} }

func negation(n *rule.Expr) *rule.Expr {
	return &rule.Expr{Op: rule.Not, Kind: native.Bool, Args: []*rule.Expr{n}}
}

func let(v *rule.Var, value, body *rule.Expr) *rule.Expr {
	return &rule.Expr{Op: rule.Let, Kind: body.Kind, Var: v, Args: []*rule.Expr{value, body}}
}

func (l *lowering) lower(n ast.Node) term {
	t := l.lowerExpanded(n)
	if uses := l.uses[n]; uses != nil {
		slices.Reverse(uses)
		t.Uses = append(uses, t.Uses...)
	}
	return t
}

func (l *lowering) lowerExpanded(n ast.Node) term {
	if leaf := l.leaves[n]; leaf != nil {
		return term{Expr: leaf}
	}
	var t term
	switch n := n.(type) {
	case *ast.IdentifierNode:
		copied := *l.locals[n.Value].Expr
		t.Expr = &copied
	case *ast.PointerNode:
		t.Expr = variable(l.element)
	case *ast.UnaryNode:
		t.Expr = negation(l.lower(n.Node).Expr)
	case *ast.BinaryNode:
		t.Expr = &rule.Expr{Op: rule.And, Kind: native.Bool, Args: []*rule.Expr{l.lower(n.Left).Expr, l.lower(n.Right).Expr}}
		if n.Operator == "||" {
			t.Op = rule.Or
		}
	case *ast.VariableDeclaratorNode:
		return l.let(n)
	case *ast.BuiltinNode:
		t.Expr = l.loop(n)
	case *ast.CallNode:
		t = l.application(n)
	}
	t.Source = &l.origin(n).Origin
	return t
}

func (l *lowering) let(n *ast.VariableDeclaratorNode) term {
	value := l.lower(n.Value)
	if value.Op == rule.Literal || value.Op == rule.Variable {
		l.locals[n.Name] = value
		return l.lower(n.Expr)
	}
	l.needsOwnWidth(value)
	name, _, _ := strings.Cut(n.Name, " ")
	v := &rule.Var{Name: name, Kind: value.Kind}
	l.locals[n.Name] = term{Expr: variable(v)}
	body := l.lower(n.Expr)
	body.Expr = let(v, value.Expr, body.Expr)
	body.Source = &l.origin(n).Origin
	return body
}

func (l *lowering) loop(n *ast.BuiltinNode) *rule.Expr {
	list := l.lower(n.Arguments[0]).Expr
	outer := l.element
	l.element = &rule.Var{Name: "#", Kind: list.Kind.Elem()}
	body := l.lower(n.Arguments[1].(*ast.PredicateNode).Node)
	loop := &rule.Expr{Op: rule.Any, Kind: native.KindOf(n.Type()), Var: l.element, Args: []*rule.Expr{list, body.Expr}}
	l.element = outer
	switch n.Name {
	case "all":
		loop.Args[1] = negation(body.Expr)
		return negation(loop)
	case "none":
		return negation(loop)
	case "find":
		loop.Op = rule.Find
	case "count":
		loop.Op = rule.Count
	case "filter":
		loop.Op, loop.Kind = rule.Filter, list.Kind
	case "map":
		l.needsOwnWidth(body)
		loop.Op, loop.Kind = rule.Map, body.Kind.List()
	}
	return loop
}

var genericOps = map[string]rule.Op{
	chooseFunction: rule.Choose, listFunction: rule.List, indexFunction: rule.Index,
	lenFunction: rule.Len, definedFunction: rule.Defined, equalFunction: rule.Equal,
}

func (l *lowering) application(n *ast.CallNode) term {
	name := calleeName(n)
	if name == listLikeFunction {
		return l.lower(n.Arguments[0].(*ast.MemberNode).Node)
	}
	args, kinds := make([]term, len(n.Arguments)), make([]native.Kind, len(n.Arguments))
	for i, arg := range n.Arguments {
		args[i] = l.lower(arg)
		kinds[i] = args[i].Kind
	}
	op, isGeneric := genericOps[name]
	switch kind := native.KindOf(n.Type()); {
	case kind == nil:
		failTypes(l.origin(n), l.mismatch(n, kinds))
	case !isGeneric:
		return l.apply(l.function(n).entries[n.Callee.Type()], args)
	case op == rule.Choose && kind == native.Constant:
		return l.chooseConstant(args[0].Expr, args[1], args[2])
	case op == rule.Equal && kinds[0] != kinds[1] && slices.Contains(kinds, native.Value):
		return l.apply(l.table.Find(native.FunctionRole, name, native.Value, native.Value), args)
	case op == rule.Equal && kinds[0] != kinds[1] && slices.Contains(kinds, native.Float):
		return l.apply(l.table.Find(native.FunctionRole, name, native.Float, native.Float), args)
	case op == rule.Equal && slices.Contains(kinds, native.Constant):
		return l.apply(l.table.Find(native.FunctionRole, name, native.Constant, native.Constant), args)
	}
	node := &rule.Expr{Op: op, Kind: native.KindOf(n.Type())}
	for _, arg := range args {
		l.needsOwnWidth(arg)
		node.Args = append(node.Args, arg.Expr)
	}
	return term{Expr: node}
}

// assignSlots gives each variable inside an expression a slot that no enclosing one has.
func assignSlots(n *rule.Expr, free int, at *origin) {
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
