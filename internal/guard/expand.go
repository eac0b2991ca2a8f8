package guard

// This file resolves names. It copies an expression's tree with definitions
// expanded, and with fields and overloaded operators turned into calls, which
// leaves a tree that expr's checker can type.

import (
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// A Def is a named expression.
type Def struct {
	Name   string
	Params []string
	Body   *Expression
	Scope  Scope
	// Previous is what the def overrides. Inside Body, the def's own name means that.
	Previous *Def
}

// A Scope is the definitions that one file can see.
type Scope interface {
	// Def takes "name" or "file.name", and returns nil if there is none.
	Def(name string) *Def
	DefNames() []string
	IsFile(name string) bool
}

// An Env is everything that an expression of a rule can name.
type Env struct {
	Scope Scope
	Vars  []*Var
	// Words gives the word that each name of a `for` line stands for.
	Words map[string]string
}

// Limits on one expression, with its definitions expanded.
const (
	maxNodes     = 10_000
	maxLoopDepth = 4
)

// frame is the context of the text being expanded: a rule's, or a definition's.
type frame struct {
	Env
	expression *Expression
	locals     []local
	def        *Def
	outer      *frame
	caller     *Origin
	inLoop     bool
}

type local struct{ name, unique string }

// An expansion is one expression on its way to a Node.
type expansion struct {
	table *native.Table
	// origins is indexed by the Location of each new node, as that is all that expr's errors carry.
	origins   []*Origin
	leaves    map[ast.Node]*Node
	uses      map[ast.Node][]*Origin
	inlined   []*Def
	locals    int
	loopDepth int
}

func newExpansion(table *native.Table) *expansion {
	return &expansion{table: table, leaves: map[ast.Node]*Node{}, uses: map[ast.Node][]*Origin{}}
}

// failure carries an error out of the recursion.
type failure struct{ error }

func fail(at *Origin, format string, args ...any) { panic(failure{at.errorf(format, args...)}) }

func catch(err *error) {
	if r := recover(); r != nil {
		failed, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = failed.error
	}
}

func (x *expansion) tableAt(at *Origin) *native.Table {
	return x.table.For(at.expression.At.Source.Shipped)
}

func (x *expansion) origin(n ast.Node) *Origin { return x.origins[n.Location().From] }

func (x *expansion) placed(at *Origin, n ast.Node) ast.Node {
	if len(x.origins) == maxNodes {
		fail(at, "this expression has more than %d parts once its definitions are expanded", maxNodes)
	}
	n.SetLocation(file.Location{From: len(x.origins)})
	x.origins = append(x.origins, at)
	return n
}

// leaf gives expr a stand-in of the right Go type for a finished Node.
func (x *expansion) leaf(at *Origin, n *Node) ast.Node {
	standIn := x.placed(at, &ast.ConstantNode{Value: reflect.Zero(n.Kind.GoType()).Interface()})
	n.Source = at
	x.leaves[standIn] = n
	return standIn
}

func (x *expansion) call(at *Origin, function string, args ...ast.Node) ast.Node {
	if x.tableAt(at) != x.table {
		function = shippedPrefix + function
	}
	callee := x.placed(at, &ast.IdentifierNode{Value: function})
	return x.placed(at, &ast.CallNode{Callee: callee, Arguments: args})
}

func (x *expansion) all(f *frame, nodes []ast.Node) []ast.Node {
	expanded := make([]ast.Node, len(nodes))
	for i, n := range nodes {
		expanded[i] = x.expand(f, n)
	}
	return expanded
}

func (x *expansion) expand(f *frame, n ast.Node) ast.Node {
	at := &Origin{f.expression, n, f.caller}
	switch n := n.(type) {
	case *ast.BoolNode:
		return x.leaf(at, &Node{Kind: native.Bool, Bool: n.Value})
	case *ast.IntegerNode:
		return x.leaf(at, number(f.literal(n)))
	case *ast.StringNode:
		return x.leaf(at, &Node{Kind: native.String, Text: strings.TrimPrefix(f.word(n.Value), "@")})
	case *ast.IdentifierNode:
		return x.name(f, at, f.word(asWritten(n.Value)))
	case *ast.PointerNode:
		if !f.inLoop || n.Name != "" {
			fail(at, "# is the element inside all, any, none, count, filter, map or find")
		}
		return x.placed(at, &ast.PointerNode{})
	case *ast.UnaryNode:
		return x.unary(f, at, n)
	case *ast.BinaryNode:
		return x.binary(f, at, n)
	case *ast.ConditionalNode:
		return x.call(at, chooseFunction, x.all(f, []ast.Node{n.Cond, n.Exp1, n.Exp2})...)
	case *ast.ArrayNode:
		return x.call(at, listFunction, x.all(f, n.Nodes)...)
	case *ast.MemberNode:
		return x.member(f, at, n, nil)
	case *ast.CallNode:
		return x.application(f, at, n)
	case *ast.BuiltinNode:
		return x.builtin(f, at, n)
	case *ast.VariableDeclaratorNode:
		value, inner := x.expand(f, n.Value), *f
		name := x.declare(&inner, asWritten(n.Name))
		return x.placed(at, &ast.VariableDeclaratorNode{Name: name, Value: value, Expr: x.expand(&inner, n.Expr)})
	case *ast.FloatNode:
		fail(at, "guards have no floating-point numbers; match the constant in the pattern")
	}
	fail(at, "guards do not have this kind of expression: %s", at)
	return nil
}

func (f *frame) word(name string) string {
	if word, ok := f.Words[name]; ok {
		return word
	}
	return name
}

func (f *frame) literal(n *ast.IntegerNode) *big.Int {
	if wide := f.expression.wide[n.Location().From]; wide != nil {
		return wide
	}
	return big.NewInt(int64(n.Value))
}

// number returns an int or, if n is too large for one, a signed constant that holds it.
func number(n *big.Int) *Node {
	if n.IsInt64() {
		return &Node{Kind: native.Int, Int: int(n.Int64())}
	}
	return &Node{Kind: native.Constant, Constant: ir.IntFromBig(n.BitLen()+1, n)}
}

// declare gives a local a name that is unique in the whole expansion, as expr allows no shadowing.
func (x *expansion) declare(f *frame, name string) string {
	x.locals++
	unique := name + " " + strconv.Itoa(x.locals)
	f.locals = append(slices.Clip(f.locals), local{name, unique})
	return unique
}

func (x *expansion) variable(f *frame, at *Origin, name string) ast.Node {
	for _, l := range slices.Backward(f.locals) {
		if l.name == name {
			return x.placed(at, &ast.IdentifierNode{Value: l.unique})
		}
	}
	for _, v := range f.Vars {
		if v.Name == name {
			return x.leaf(at, variable(v))
		}
	}
	return nil
}

func (x *expansion) name(f *frame, at *Origin, name string) ast.Node {
	if v := x.variable(f, at, name); v != nil {
		return v
	}
	if def := f.Scope.Def(name); def != nil {
		return x.inline(f, at, def, nil)
	}
	if len(x.tableAt(at).Lookup(native.GlobalRole, name)) > 0 {
		return x.call(at, globalPrefix+name)
	}
	if literal := namedLiteral(name); literal != nil {
		return x.leaf(at, literal)
	}
	if len(x.tableAt(at).Lookup(native.FunctionRole, name)) > 0 {
		fail(at, "%s is a function: write %s", name, x.tableAt(at).Lookup(native.FunctionRole, name)[0].Form)
	}
	known := append(f.Scope.DefNames(), x.tableAt(at).Names(native.GlobalRole)...)
	for _, v := range f.Vars {
		known = append(known, v.Name)
	}
	for _, l := range f.locals {
		known = append(known, l.name)
	}
	fail(at, "%s is not bound here%s", name, dsl.DidYouMean(name, known))
	return nil
}

// namedLiteral reads a predicate, a flag or a type, or a number or truth value that a `for` line put in.
func namedLiteral(word string) *Node {
	if p, ok := ir.LookupPred(ir.OpICmp, word); ok {
		return &Node{Kind: native.Predicate, Predicate: p}
	}
	if word == "true" || word == "false" {
		return &Node{Kind: native.Bool, Bool: word == "true"}
	}
	if p, ok := ir.LookupPred(ir.OpFCmp, strings.TrimPrefix(word, "f")); ok {
		return &Node{Kind: native.Predicate, Predicate: p}
	}
	if flag, ok := ir.LookupFlag(word); ok {
		return &Node{Kind: native.Flag, Flag: flag}
	}
	if n, ok := ParseNumber(word); ok {
		return number(n)
	}
	if t, err := ir.ParseType(word); err == nil && word[0] != '%' {
		return &Node{Kind: native.Type, Type: t}
	}
	return nil
}

func (x *expansion) unary(f *frame, at *Origin, n *ast.UnaryNode) ast.Node {
	literal, isLiteral := n.Node.(*ast.IntegerNode)
	switch {
	case n.Operator == "-" && isLiteral:
		return x.leaf(at, number(new(big.Int).Neg(f.literal(literal))))
	case n.Operator == "-":
		return x.call(at, "-", x.expand(f, n.Node))
	case n.Operator == "+":
		fail(at, "guards have no unary +")
	}
	return x.placed(at, &ast.UnaryNode{Operator: "!", Node: x.expand(f, n.Node)})
}

func (x *expansion) binary(f *frame, at *Origin, n *ast.BinaryNode) ast.Node {
	left := x.expand(f, n.Left)
	if n.Operator == "in" {
		return x.membership(f, at, left, n.Right)
	}
	right := x.expand(f, n.Right)
	switch n.Operator {
	case "&&", "and":
		return x.placed(at, &ast.BinaryNode{Operator: "&&", Left: left, Right: right})
	case "||", "or":
		return x.placed(at, &ast.BinaryNode{Operator: "||", Left: left, Right: right})
	case "!=":
		return x.placed(at, &ast.UnaryNode{Operator: "!", Node: x.call(at, "==", left, right)})
	case "==", "+", "-", "*", "/", "%", "<", "<=", ">", ">=":
		return x.call(at, n.Operator, left, right)
	}
	fail(at, "guards have no %s operator", n.Operator)
	return nil
}

// membership spells `a in [b, c]` as a == b || a == c, which allocates nothing and which the prover can read.
func (x *expansion) membership(f *frame, at *Origin, item, list ast.Node) ast.Node {
	name := x.declare(&frame{}, "item")
	equals := func(other ast.Node) ast.Node {
		return x.call(at, "==", x.placed(at, &ast.IdentifierNode{Value: name}), other)
	}
	var test ast.Node
	if written, ok := list.(*ast.ArrayNode); ok && len(written.Nodes) > 0 {
		elements := x.all(f, written.Nodes)
		test = equals(elements[0])
		for _, element := range elements[1:] {
			test = x.placed(at, &ast.BinaryNode{Operator: "||", Left: test, Right: equals(element)})
		}
	} else {
		predicate := x.placed(at, &ast.PredicateNode{Node: equals(x.placed(at, &ast.PointerNode{}))})
		test = x.placed(at, &ast.BuiltinNode{Name: "any", Arguments: []ast.Node{x.expand(f, list), predicate}})
	}
	return x.placed(at, &ast.VariableDeclaratorNode{Name: name, Value: item, Expr: test})
}

// member expands a.b, a.b(args), file.def(args) and a[i].
func (x *expansion) member(f *frame, at *Origin, n *ast.MemberNode, args []ast.Node) ast.Node {
	property, named := n.Property.(*ast.StringNode)
	if !named {
		return x.call(at, indexFunction, x.expand(f, n.Node), x.expand(f, n.Property))
	}
	if base, ok := n.Node.(*ast.IdentifierNode); ok && f.Scope.IsFile(base.Value) && x.variable(f, at, base.Value) == nil {
		name := base.Value + "." + property.Value
		if def := f.Scope.Def(name); def != nil {
			return x.inline(f, at, def, args)
		}
		if len(x.tableAt(at).Lookup(native.GlobalRole, base.Value)) == 0 {
			fail(at, "there is no def %s%s", name, dsl.DidYouMean(name, f.Scope.DefNames()))
		}
	}
	return x.call(at, memberPrefix+f.word(property.Value), append([]ast.Node{x.expand(f, n.Node)}, args...)...)
}

func (x *expansion) application(f *frame, at *Origin, n *ast.CallNode) ast.Node {
	if method, ok := n.Callee.(*ast.MemberNode); ok {
		return x.member(f, at, method, x.all(f, n.Arguments))
	}
	callee, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		fail(at, "only a name can be called")
	}
	return x.function(f, at, f.word(asWritten(callee.Value)), n.Arguments)
}

func (x *expansion) function(f *frame, at *Origin, name string, arguments []ast.Node) ast.Node {
	def := f.Scope.Def(name)
	if def == nil && name != definedFunction && len(x.tableAt(at).Lookup(native.FunctionRole, name)) == 0 {
		known := slices.Concat(x.tableAt(at).Names(native.FunctionRole), f.Scope.DefNames(), listFunctions)
		fail(at, "unknown function %s%s", name, dsl.DidYouMean(name, known))
	}
	if def != nil {
		return x.inline(f, at, def, x.all(f, arguments))
	}
	return x.call(at, name, x.all(f, arguments)...)
}

func (x *expansion) builtin(f *frame, at *Origin, n *ast.BuiltinNode) ast.Node {
	if !slices.Contains(listFunctions, n.Name) {
		return x.function(f, at, n.Name, n.Arguments)
	}
	if n.Name == "len" {
		return x.call(at, lenFunction, x.all(f, n.Arguments)...)
	}
	if len(n.Arguments) != 2 {
		fail(at, "write %s(LIST, EXPRESSION)", n.Name)
	}
	list, inner := x.expand(f, n.Arguments[0]), *f
	inner.inLoop = true
	if x.loopDepth++; x.loopDepth > maxLoopDepth {
		fail(at, "loops over lists may nest at most %d deep", maxLoopDepth)
	}
	body := x.expand(&inner, n.Arguments[1].(*ast.PredicateNode).Node)
	x.loopDepth--
	return x.placed(at, &ast.BuiltinNode{Name: n.Name, Arguments: []ast.Node{list, x.placed(at, &ast.PredicateNode{Node: body})}})
}

func (x *expansion) enter(def *Def, outer *frame, caller *Origin) *frame {
	f := &frame{Env: Env{Scope: def.Scope}, expression: def.Body, def: def, outer: outer, caller: caller}
	for _, param := range def.Params {
		x.declare(f, param)
	}
	return f
}

// inline binds a definition's parameters with lets around a copy of its body.
func (x *expansion) inline(f *frame, at *Origin, def *Def, args []ast.Node) ast.Node {
	for outer := f; outer != nil; outer = outer.outer {
		if outer.def == nil || outer.def.Name != def.Name {
			continue
		}
		if def = outer.def.Previous; def == nil {
			fail(at, "def %s uses itself", outer.def.Name)
		}
		break
	}
	if len(args) != len(def.Params) {
		fail(at, "wrong number of arguments: %s(%s) takes %d, not %d", def.Name, strings.Join(def.Params, ", "), len(def.Params), len(args))
	}
	if err := def.Body.Parse(); err != nil {
		panic(failure{err})
	}
	x.placed(at, &ast.NilNode{}) // so that a chain of definitions counts towards the limit
	x.inlined = append(x.inlined, def)
	inner := x.enter(def, f, at)
	body := x.expand(inner, def.Body.tree)
	for i, arg := range slices.Backward(args) {
		body = x.placed(at, &ast.VariableDeclaratorNode{Name: inner.locals[i].unique, Value: arg, Expr: body})
	}
	x.uses[body] = append([]*Origin{at}, x.uses[body]...)
	return body
}
