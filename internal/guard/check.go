package guard

// This file runs expr's type checker, with the table's signatures as its functions.

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/native"
)

// The names under which expr knows what is not a plain function of the table.
const (
	chooseFunction  = "?:"
	listFunction    = "[,]"
	indexFunction   = "[]"
	lenFunction     = "len()"
	definedFunction = "defined"
	shippedPrefix   = "shipped "
	memberPrefix    = "."
	globalPrefix    = "global "
)

// A Checker checks expressions against one table. It is safe for concurrent use.
type Checker struct {
	Table *native.Table
	// TrustShipped spares expr's checker the expressions that are wholly shipped text, which tests check.
	TrustShipped bool

	lock   sync.Mutex
	config *conf.Config
	used   sync.Map // the bodies of the definitions that checked expressions have used
}

// Check returns the checked tree of an expression. The slots from firstSlot on
// are free for its own variables. With inOperand, it is a $(...) that stands
// for a value, whose width its numbers can take.
func (c *Checker) Check(e *Expression, env Env, firstSlot int, inOperand bool) (*Node, error) {
	return c.check(e, env, firstSlot, func(l *lowering, result term) {
		if inOperand {
			result.takeWidth(&Node{Op: OperandWidth, Kind: native.Int})
		} else {
			l.needsOwnWidth(result)
		}
	})
}

// CheckCondition is Check for an expression that must be a bool.
func (c *Checker) CheckCondition(e *Expression, env Env, firstSlot int) (*Node, error) {
	return c.check(e, env, firstSlot, func(_ *lowering, result term) {
		if result.Kind != native.Bool {
			panic(failure{e.At.Errorf("a condition must be a bool, but %s is %s", strings.Join(strings.Fields(e.At.Text()), " "), Article(result.Kind))})
		}
	})
}

// Article returns the name of a kind with "a" or "an".
func Article(kind native.Kind) string {
	if strings.ContainsRune("aeiou", rune(kind.String()[0])) {
		return "an " + kind.String()
	}
	return "a " + kind.String()
}

func (c *Checker) check(e *Expression, env Env, firstSlot int, finish func(*lowering, term)) (node *Node, err error) {
	if err := e.Parse(); err != nil {
		return nil, err
	}
	x := newExpansion(c.Table)
	defer func() {
		for _, def := range x.inlined {
			c.used.Store(def.Body, true)
		}
		err = x.blameOverrides(e, err)
	}()
	defer catch(&err)
	tree := x.expand(&frame{Env: env, expression: e}, e.tree)
	if !c.TrustShipped || slices.ContainsFunc(x.origins, func(o *Origin) bool { return !o.expression.At.Source.Shipped }) {
		c.typeCheck(x, tree)
	}
	l := &lowering{expansion: x, locals: map[string]term{}}
	result := l.lower(tree)
	finish(l, result)
	assignSlots(result.Node, firstSlot, x.origin(tree))
	return result.Node, nil
}

func (c *Checker) typeCheck(x *expansion, tree ast.Node) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.config == nil {
		c.config = conf.CreateNew()
	}
	ast.Walk(&tree, c)
	_, err := checker.Check(&parser.Tree{Node: tree, Source: file.NewSource("")}, c.config)
	if failed, ok := errors.AsType[*file.Error](err); ok {
		at, message := x.origins[failed.From], x.reword(failed.Message, tree)
		if strings.Contains(message, ", not ") || strings.HasPrefix(message, "cannot compare") {
			message += ", in " + at.String() // These name only types.
		}
		fail(at, "%s", message)
	}
}

// Visit declares to expr each function that a tree calls, when it first occurs.
func (c *Checker) Visit(node *ast.Node) {
	call, ok := (*node).(*ast.CallNode)
	if !ok {
		return
	}
	name := call.Callee.(*ast.IdentifierNode).Value
	if c.config.Functions[name] != nil {
		return
	}
	c.config.Functions[name] = &builtin.Function{
		Name: name,
		Func: func(...any) (any, error) { return nil, errors.ErrUnsupported }, // closures run in its place
		Validate: func(types []reflect.Type) (reflect.Type, error) {
			args := make([]native.Kind, len(types))
			for i, t := range types {
				if args[i] = native.KindOf(t); args[i] == nil {
					return reflect.TypeFor[any](), nil // expr forgets what filter and map give; lowering checks this call
				}
			}
			_, result, err := resolve(c.Table, name, args)
			if err != nil {
				return nil, err
			}
			return result.GoType(), nil
		},
	}
}

// reword puts one of expr's own messages in the terms of the guard language.
func (x *expansion) reword(message string, tree ast.Node) string {
	var names goTypeNames
	ast.Walk(&tree, &names)
	if rest, ok := strings.CutPrefix(message, "invalid operation: "); ok {
		operator, found, _ := strings.Cut(strings.TrimSuffix(rest, ")"), " (mismatched ")
		_, found, _ = strings.Cut(found, " ")
		message = operator + " needs bool, not " + found
	}
	return strings.NewReplacer(append(names, "builtin ", "", "only array", "a list", "predicate should return boolean", "the condition must be a bool")...).Replace(message)
}

// goTypeNames collects pairs of a Go type's name and its kind's.
type goTypeNames []string

func (names *goTypeNames) Visit(node *ast.Node) {
	if kind := native.KindOf((*node).Type()); kind != nil {
		goName := kind.GoType().String()
		*names = append(*names, goName, kind.String(), strings.TrimPrefix(goName, "*"), kind.String())
	}
}

func isNumber(k native.Kind) bool { return k == native.Int || k == native.Constant }

// common returns the kind that a and b can both be taken as, or nil.
func common(a, b native.Kind) native.Kind {
	switch {
	case a == b:
		return a
	case isNumber(a) && isNumber(b):
		return native.Constant
	}
	return nil
}

// resolve finds what a call means: an entry of the table or, with none, one of the language's own forms.
func resolve(table *native.Table, name string, args []native.Kind) (*native.Entry, native.Kind, error) {
	name, shipped := strings.CutPrefix(name, shippedPrefix)
	table = table.For(shipped)
	switch {
	case name == chooseFunction && args[0] != native.Bool:
		return nil, nil, fmt.Errorf("the condition of ?: must be a bool, not %s", args[0])
	case name == chooseFunction && common(args[1], args[2]) == nil:
		return nil, nil, fmt.Errorf("the two sides of ?: are %s and %s", args[1], args[2])
	case name == chooseFunction:
		return nil, common(args[1], args[2]), nil
	case name == listFunction:
		if len(args) == 0 || args[0].List() == nil || slices.ContainsFunc(args, func(k native.Kind) bool { return k != args[0] }) {
			return nil, nil, errors.New("a list needs one or more elements, all of one type")
		}
		return nil, args[0].List(), nil
	case name == indexFunction && args[0].Elem() != nil && args[1] == native.Int:
		return nil, args[0].Elem(), nil
	case name == indexFunction:
		return nil, nil, fmt.Errorf("[] needs a list and an int, not %s", kindList(args))
	case name == lenFunction && len(args) == 1 && args[0].Elem() != nil:
		return nil, native.Int, nil
	case name == lenFunction:
		return nil, nil, fmt.Errorf("len needs a list, not %s", kindList(args))
	case name == definedFunction && len(args) == 1:
		return nil, native.Bool, nil
	case name == definedFunction:
		return nil, nil, errors.New("write defined(EXPRESSION)")
	case name == "==" && (common(args[0], args[1]) == nil || args[0].Elem() != nil):
		return nil, nil, fmt.Errorf("cannot compare %s with %s", args[0], args[1])
	case name == "==" && common(args[0], args[1]) != native.Constant:
		return nil, native.Bool, nil
	}
	role := native.FunctionRole
	if member, ok := strings.CutPrefix(name, memberPrefix); ok {
		role, name = native.MemberRole, member
	} else if global, ok := strings.CutPrefix(name, globalPrefix); ok {
		role, name = native.GlobalRole, global
	}
	overloads := table.Lookup(role, name)
	if entry := Overload(overloads, args, true); entry != nil {
		return entry, native.KindOf(entry.Result), nil
	}
	if role == native.MemberRole && !slices.ContainsFunc(overloads, func(e *native.Entry) bool { return e.Params[0] == args[0].GoType() }) {
		return nil, nil, fmt.Errorf("%s has no field %s%s", args[0], name, dsl.DidYouMean(name, fields(table, args[0])))
	}
	if advice := signless[name]; advice != "" && slices.Contains(args, native.Constant) {
		return nil, nil, fmt.Errorf("a constant has no sign, so %s is ambiguous: use %s", name, advice)
	}
	return nil, nil, Mismatch(overloads, args)
}

var signless = map[string]string{
	"<": "ult(a, b) or slt(a, b)", "<=": "ule(a, b) or sle(a, b)", ">": "ugt(a, b) or sgt(a, b)", ">=": "uge(a, b) or sge(a, b)",
	"/": "udiv(a, b) or sdiv(a, b)", "%": "urem(a, b) or srem(a, b)",
}

// Overload returns the entry that takes args, or nil. With convert, an int may
// stand for a constant; the entry that needs this least often wins.
func Overload(overloads []*native.Entry, args []native.Kind, convert bool) *native.Entry {
	var best *native.Entry
	fewest := len(args) + 1
	for _, e := range overloads {
		if len(e.Params) != len(args) {
			continue
		}
		conversions := 0
		for i, param := range e.Params {
			switch {
			case param == args[i].GoType():
			case convert && param == native.Constant.GoType() && args[i] == native.Int:
				conversions++
			default:
				conversions = fewest
			}
		}
		if conversions < fewest {
			best, fewest = e, conversions
		}
	}
	return best
}

// Mismatch says that no overload takes args.
func Mismatch(overloads []*native.Entry, args []native.Kind) error {
	var signatures []string
	for _, e := range overloads {
		params := make([]native.Kind, len(e.Params))
		for i, param := range e.Params {
			params[i] = native.KindOf(param)
		}
		signatures = append(signatures, kindList(params))
	}
	problem := ""
	if !slices.ContainsFunc(overloads, func(e *native.Entry) bool { return len(e.Params) == len(args) }) {
		problem = "wrong number of arguments: "
	}
	return fmt.Errorf("%s%s takes %s, not %s", problem, overloads[0].Name, strings.Join(signatures, " or "), kindList(args))
}

func kindList(kinds []native.Kind) string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.String()
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func fields(table *native.Table, record native.Kind) []string {
	var names []string
	for _, e := range table.Entries() {
		if e.Role == native.MemberRole && e.Params[0] == record.GoType() {
			names = append(names, e.Name)
		}
	}
	return names
}
