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
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/spelling"
	"github.com/rewrite/rewrite/ir"
)

// An Env is everything that an expression of a rule can name.
type Env struct {
	Scope Scope
	Vars  []*rule.Var
	// Used, if not nil, gets the name of each definition that an expression uses.
	Used map[string]bool
	// Words gives the word that each name of a `for` line stands for.
	Words map[string]dsl.Token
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
	caller     *origin
	inLoop     bool
}

type local struct{ name, unique string }

// An expansion is one expression on its way to an Expr.
type expansion struct {
	*Checker
	whole    *Expression
	tooLarge error // set if that is why the expansion failed
	// origins is indexed by the Location of each new node, as that is all that expr's errors carry.
	origins   []*origin
	leaves    map[ast.Node]*rule.Expr
	uses      map[ast.Node][]*rule.Origin  // innermost first
	overloads map[ast.Node][]*native.Entry // of each call of the table
	inlined   []*Def
	open      map[string]*Def // the definitions that are being expanded, by name
	size      int
	locals    int
	loopDepth int
	// namesOnly is set if definitions are only looked at, once each, and not copied.
	namesOnly bool
}

func (c *Checker) newExpansion(whole *Expression) *expansion {
	return &expansion{
		Checker: c, whole: whole, leaves: map[ast.Node]*rule.Expr{}, uses: map[ast.Node][]*rule.Origin{},
		overloads: map[ast.Node][]*native.Entry{}, open: map[string]*Def{},
	}
}

// failure carries an error out of the recursion.
type failure struct{ error }

func fail(at *origin, format string, args ...any) { panic(failure{at.errorf(format, args...)}) }

func catch(err *error) {
	if r := recover(); r != nil {
		failed, ok := r.(failure)
		if !ok {
			panic(r)
		}
		*err = failed.error
	}
}

func (x *expansion) origin(n ast.Node) *origin { return x.origins[n.Location().From] }

// grow blames the whole expression, since the part at which the count runs out may be a small one.
func (x *expansion) grow(nodes int) {
	if x.size += nodes; x.size > maxNodes {
		x.tooLarge = x.whole.At.Errorf("this expression has more than %d parts once its definitions are expanded", maxNodes)
		panic(failure{x.tooLarge})
	}
}

func (x *expansion) placed(at *origin, n ast.Node) ast.Node {
	x.grow(1)
	n.SetLocation(file.Location{From: len(x.origins)})
	x.origins = append(x.origins, at)
	return n
}

// leaf gives expr a stand-in of the right Go type for a finished Node.
func (x *expansion) leaf(at *origin, n *rule.Expr) ast.Node {
	standIn := x.placed(at, &ast.ConstantNode{Value: reflect.Zero(n.Kind.GoType()).Interface()})
	n.Source = &at.Origin
	x.leaves[standIn] = n
	return standIn
}

// native calls an entry of the table.
func (x *expansion) native(at *origin, role native.Role, name string, args ...ast.Node) ast.Node {
	overloads := at.table.Lookup(role, name)
	call := x.call(at, functionName(role, name, overloads), args...)
	x.overloads[call] = overloads
	return call
}

func (x *expansion) call(at *origin, function string, args ...ast.Node) ast.Node {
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
	at := f.expression.origin(n, f.caller)
	switch n := n.(type) {
	case *ast.BoolNode:
		return x.leaf(at, &rule.Expr{Kind: native.Bool, Bool: n.Value})
	case *ast.IntegerNode:
		return x.leaf(at, number(f.literal(n)))
	case *ast.StringNode:
		return x.leaf(at, &rule.Expr{Kind: native.String, Text: strings.TrimPrefix(f.word(n.Value), "@")})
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
		return x.leaf(at, &rule.Expr{Kind: native.Decimal, Text: at.decimal()})
	}
	fail(at, "guards do not have this kind of expression: %s", at)
	return nil
}

func (f *frame) word(name string) string {
	if word, ok := f.Words[name]; ok {
		return word.Value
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
func number(n *big.Int) *rule.Expr {
	if n.IsInt64() {
		return &rule.Expr{Kind: native.Int, Int: int(n.Int64())}
	}
	return &rule.Expr{Kind: native.Constant, Constant: ir.IntFromBig(n.BitLen()+1, n)}
}

// declare gives a local a name that is unique in the whole expansion, as expr allows no shadowing.
func (x *expansion) declare(f *frame, name string) string {
	x.locals++
	unique := name + " " + strconv.Itoa(x.locals)
	f.locals = append(slices.Clip(f.locals), local{name, unique})
	return unique
}

func (x *expansion) variable(f *frame, at *origin, name string) ast.Node {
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

func (x *expansion) name(f *frame, at *origin, name string) ast.Node {
	if v := x.variable(f, at, name); v != nil {
		return v
	}
	if def := f.Scope.Def(name); def != nil {
		return x.inline(at, def, nil)
	}
	if len(at.table.Lookup(native.GlobalRole, name)) > 0 {
		return x.native(at, native.GlobalRole, name)
	}
	if literal := namedLiteral(name); literal != nil {
		return x.leaf(at, literal)
	}
	if len(at.table.Lookup(native.FunctionRole, name)) > 0 {
		fail(at, "%s is a function: write %s", name, at.table.Lookup(native.FunctionRole, name)[0].Form)
	}
	known := append(f.Scope.DefNames(), at.table.Names(native.GlobalRole)...)
	for _, v := range f.Vars {
		known = append(known, v.Name)
	}
	for _, l := range f.locals {
		known = append(known, l.name)
	}
	fail(at, "%s is not bound here%s", name, spelling.DidYouMean(name, known))
	return nil
}

// namedLiteral reads a predicate, a flag or a type, or a number or truth value that a `for` line put in.
func namedLiteral(word string) *rule.Expr {
	if p, ok := ir.LookupPred(ir.OpICmp, word); ok {
		return &rule.Expr{Kind: native.Predicate, Predicate: p}
	}
	if word == "true" || word == "false" {
		return &rule.Expr{Kind: native.Bool, Bool: word == "true"}
	}
	if p, ok := ir.LookupPred(ir.OpFCmp, strings.TrimPrefix(word, "f")); ok {
		return &rule.Expr{Kind: native.Predicate, Predicate: p}
	}
	if flag, ok := ir.LookupFlag(word); ok {
		return &rule.Expr{Kind: native.Flag, Flag: flag}
	}
	if n, ok := ParseNumber(word); ok {
		return number(n)
	}
	if ir.IsFloatLiteral(word) {
		return &rule.Expr{Kind: native.Decimal, Text: word}
	}
	if t, err := ir.ParseType(word); err == nil && word[0] != '%' {
		return &rule.Expr{Kind: native.Type, Type: t}
	}
	return nil
}

func (x *expansion) unary(f *frame, at *origin, n *ast.UnaryNode) ast.Node {
	literal, isLiteral := n.Node.(*ast.IntegerNode)
	_, isDecimal := n.Node.(*ast.FloatNode)
	switch {
	case n.Operator == "-" && isDecimal:
		return x.leaf(at, &rule.Expr{Kind: native.Decimal, Text: "-" + f.expression.origin(n.Node, nil).decimal()})
	case n.Operator == "-" && isLiteral:
		return x.leaf(at, number(new(big.Int).Neg(f.literal(literal))))
	case n.Operator == "-" && n.Node.String() == "inf" && x.variable(f, at, "inf") == nil && f.Scope.Def("inf") == nil:
		return x.leaf(at, &rule.Expr{Kind: native.Decimal, Text: "-inf"})
	case n.Operator == "-":
		return x.native(at, native.FunctionRole, "-", x.expand(f, n.Node))
	case n.Operator == "+":
		fail(at, "guards have no unary +")
	}
	return x.placed(at, &ast.UnaryNode{Operator: "!", Node: x.expand(f, n.Node)})
}

func (x *expansion) binary(f *frame, at *origin, n *ast.BinaryNode) ast.Node {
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
		return x.placed(at, &ast.UnaryNode{Operator: "!", Node: x.call(at, equalFunction, left, right)})
	case "==":
		return x.call(at, equalFunction, left, right)
	case "+", "-", "*", "/", "%", "<", "<=", ">", ">=":
		return x.native(at, native.FunctionRole, n.Operator, left, right)
	}
	fail(at, "guards have no %s operator", n.Operator)
	return nil
}

// membership spells `a in [b, c]` as a == b || a == c, which allocates nothing and which the prover can read.
func (x *expansion) membership(f *frame, at *origin, item, list ast.Node) ast.Node {
	name := x.declare(&frame{}, "item")
	equals := func(other ast.Node) ast.Node {
		return x.call(at, equalFunction, x.placed(at, &ast.IdentifierNode{Value: name}), other)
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
func (x *expansion) member(f *frame, at *origin, n *ast.MemberNode, args []ast.Node) ast.Node {
	property, named := n.Property.(*ast.StringNode)
	if !named {
		return x.call(at, indexFunction, x.expand(f, n.Node), x.expand(f, n.Property))
	}
	if base, ok := n.Node.(*ast.IdentifierNode); ok && f.Scope.IsFile(base.Value) && x.variable(f, at, base.Value) == nil {
		name := base.Value + "." + property.Value
		if def := f.Scope.Def(name); def != nil {
			return x.inline(at, def, args)
		}
		if len(at.table.Lookup(native.GlobalRole, base.Value)) == 0 {
			fail(at, "there is no def %s%s", name, spelling.DidYouMean(name, f.Scope.DefNames()))
		}
	}
	return x.native(at, native.MemberRole, f.word(property.Value), append([]ast.Node{x.expand(f, n.Node)}, args...)...)
}

func (x *expansion) application(f *frame, at *origin, n *ast.CallNode) ast.Node {
	if method, ok := n.Callee.(*ast.MemberNode); ok {
		return x.member(f, at, method, x.all(f, n.Arguments))
	}
	callee, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		fail(at, "only a name can be called")
	}
	return x.apply(f, at, f.word(asWritten(callee.Value)), n.Arguments)
}

func (x *expansion) apply(f *frame, at *origin, name string, arguments []ast.Node) ast.Node {
	def := f.Scope.Def(name)
	if def == nil && name != definedFunction && len(at.table.Lookup(native.FunctionRole, name)) == 0 {
		known := slices.Concat(at.table.Names(native.FunctionRole), f.Scope.DefNames(), listFunctions)
		fail(at, "unknown function %s%s", name, spelling.DidYouMean(name, known))
	}
	switch args := x.all(f, arguments); {
	case def != nil:
		return x.inline(at, def, args)
	case name == definedFunction:
		return x.call(at, name, args...)
	default:
		return x.native(at, native.FunctionRole, name, args...)
	}
}

func (x *expansion) builtin(f *frame, at *origin, n *ast.BuiltinNode) ast.Node {
	if !slices.Contains(listFunctions, n.Name) {
		return x.apply(f, at, n.Name, n.Arguments)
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
	loop := x.placed(at, &ast.BuiltinNode{Name: n.Name, Arguments: []ast.Node{list, x.placed(at, &ast.PredicateNode{Node: body})}})
	if n.Name != "filter" && n.Name != "map" {
		return loop
	}
	// To expr their result is a []any, though it knows the type of an element.
	return x.call(at, listLikeFunction, x.placed(at, &ast.MemberNode{Node: loop, Property: &ast.IntegerNode{}}))
}
