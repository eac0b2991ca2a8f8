package guard

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/spelling"
)

// This file declares functions to expr: the table's, with their overloads, and a few generic ones.

// The names of the generic functions. They stand in for forms that expr would let pass
// with a result of unknown type, such as `c ? 1 : "one"` or `C == i32`.
const (
	chooseFunction   = "?:"
	listFunction     = "[,]"
	listLikeFunction = "list like"
	indexFunction    = "[]"
	lenFunction      = "len()"
	equalFunction    = "=="
	definedFunction  = "defined"
)

var unknownType = reflect.TypeFor[any]()

// neverRun is the body of every function, since closures run in place of expr's machine.
func neverRun(...any) (any, error) { return nil, errors.ErrUnsupported }

var genericFunctions = sync.OnceValue(func() map[string]*builtin.Function {
	functions := map[string]*builtin.Function{}
	for _, name := range []string{chooseFunction, listFunction, listLikeFunction, indexFunction, lenFunction, equalFunction, definedFunction} {
		functions[name] = &builtin.Function{Name: name, Func: neverRun, Validate: func(types []reflect.Type) (reflect.Type, error) {
			if slices.Contains(types, unknownType) {
				return unknownType, nil // a call inside fits no overload
			}
			result, err := genericResult(name, native.KindsOf(types))
			if err != nil {
				return nil, err
			}
			return result.GoType(), nil
		}}
	}
	return functions
})

func genericResult(name string, args []native.Kind) (native.Kind, error) {
	switch {
	case name == chooseFunction && args[0] != native.Bool:
		return nil, fmt.Errorf("the condition of ?: must be a bool, not %s", args[0])
	case name == chooseFunction && args[1] == args[2]:
		return args[1], nil
	case name == chooseFunction && isNumber(args[1]) && isNumber(args[2]):
		return native.Constant, nil
	case name == chooseFunction && slices.Contains(args, native.Float):
		return nil, fmt.Errorf("the two sides of ?: are %s and %s; float_like(n, F) gives a number the type of F", args[1], args[2])
	case name == chooseFunction:
		return nil, fmt.Errorf("the two sides of ?: are %s and %s", args[1], args[2])
	case name == listLikeFunction && args[0].List() == nil:
		return nil, errors.New("guards cannot hold a list of lists")
	case name == listFunction || name == listLikeFunction:
		if len(args) == 0 || args[0].List() == nil || slices.ContainsFunc(args, func(k native.Kind) bool { return k != args[0] }) {
			return nil, errors.New("a list needs one or more elements, all of one type")
		}
		return args[0].List(), nil
	case name == indexFunction && (args[0].Elem() == nil || args[1] != native.Int):
		return nil, fmt.Errorf("[] needs a list and an int, not %s", kindList(args))
	case name == indexFunction:
		return args[0].Elem(), nil
	case name == lenFunction && (len(args) != 1 || args[0].Elem() == nil):
		return nil, fmt.Errorf("len needs a list, not %s", kindList(args))
	case name == lenFunction:
		return native.Int, nil
	case name == definedFunction && len(args) != 1:
		return nil, errors.New("write defined(EXPRESSION)")
	case name == equalFunction && (args[0].Elem() != nil || args[0] == native.Decimal && args[1] == native.Decimal || conversionCost(args[0], args[1]) < 0 && conversionCost(args[1], args[0]) < 0):
		return nil, fmt.Errorf("cannot compare %s with %s", args[0], args[1])
	}
	return native.Bool, nil
}

func isNumber(k native.Kind) bool { return k == native.Int || k == native.Constant }

// conversionCost ranks the ways in which one kind can stand for another. It is negative if it cannot.
func conversionCost(from, to native.Kind) int {
	switch {
	case from == to:
		return 0
	case from == native.Int && to == native.Constant:
		return 1
	case (from == native.Int || from == native.Decimal) && to == native.Float:
		return 10
	case from == native.Float && to == native.Value:
		return 50
	case (isNumber(from) || from == native.Bool || from == native.Decimal) && to == native.Value:
		return 100
	}
	return -1
}

// A function is all the overloads of one name, as expr sees them.
type function struct {
	*builtin.Function
	entries map[reflect.Type]*native.Entry // by signature
}

// functionName tells an extension from the shipped function that it hides.
func functionName(role native.Role, name string, overloads []*native.Entry) string {
	if len(overloads) == 0 {
		return fmt.Sprintf("%s %d", name, role)
	}
	return fmt.Sprintf("%s %d %s", name, role, overloads[0].Topic)
}

func calleeName(call ast.Node) string { return call.(*ast.CallNode).Callee.(*ast.IdentifierNode).Value }

func (x *expansion) function(call ast.Node) *function {
	known, ok := x.functions.Load(calleeName(call))
	if !ok {
		known, _ = x.functions.LoadOrStore(calleeName(call), newFunction(calleeName(call), x.overloads[call]))
	}
	return known.(*function)
}

// newFunction gives each overload a signature for each way of converting its arguments.
// expr takes the first that fits, so the cheapest come first. The last takes anything,
// which lets mismatch describe all the arguments and not only the first wrong one.
func newFunction(name string, overloads []*native.Entry) *function {
	type signature struct {
		entry  *native.Entry
		params []reflect.Type
		cost   int
	}
	var all []signature
	var extend func(s signature)
	extend = func(s signature) {
		if len(s.params) == len(s.entry.Params) {
			// A literal takes its type from a value or a float beside it.
			has := func(params []reflect.Type, kind native.Kind) bool { return slices.Contains(params, kind.GoType()) }
			if has(s.params, native.Float) || has(s.params, native.Value) == has(s.entry.Params, native.Value) && !has(s.entry.Params, native.Float) {
				all = append(all, s)
			}
			return
		}
		wanted := native.KindOf(s.entry.Params[len(s.params)])
		for i, given := range []native.Kind{wanted, native.Int, native.Constant, native.Bool, native.Float, native.Decimal} {
			if cost := conversionCost(given, wanted); i == 0 || cost > 0 {
				extend(signature{s.entry, append(slices.Clip(s.params), given.GoType()), s.cost + cost})
			}
		}
	}
	for _, entry := range overloads {
		extend(signature{entry: entry})
	}
	slices.SortStableFunc(all, func(a, b signature) int { return a.cost - b.cost })
	f := &function{&builtin.Function{Name: name, Func: neverRun}, map[reflect.Type]*native.Entry{}}
	for _, s := range all {
		if t := reflect.FuncOf(s.params, []reflect.Type{s.entry.Result}, false); f.entries[t] == nil {
			f.Types, f.entries[t] = append(f.Types, t), s.entry
		}
	}
	f.Types = append(f.Types, reflect.TypeFor[func(...any) any]())
	return f
}

// mismatch says why a call fits no overload.
func (x *expansion) mismatch(call ast.Node, args []native.Kind) string {
	name, overloads := strings.Fields(calleeName(call))[0], x.overloads[call]
	if !slices.ContainsFunc(overloads, func(e *native.Entry) bool { return e.Role != native.MemberRole || e.Params[0] == args[0].GoType() }) {
		var fields []string
		for _, e := range x.origin(call).table.Entries() {
			if e.Role == native.MemberRole && e.Params[0] == args[0].GoType() {
				fields = append(fields, e.Name)
			}
		}
		return fmt.Sprintf("%s has no field %s%s", args[0], name, spelling.DidYouMean(name, fields))
	}
	if advice := signless[name]; advice != "" && slices.Contains(args, native.Constant) {
		return fmt.Sprintf("a constant has no sign, so %s is ambiguous: use %s", name, advice)
	}
	return Mismatch(overloads, args)
}

var signless = map[string]string{
	"<": "ult(a, b) or slt(a, b)", "<=": "ule(a, b) or sle(a, b)", ">": "ugt(a, b) or sgt(a, b)", ">=": "uge(a, b) or sge(a, b)",
	"/": "udiv(a, b) or sdiv(a, b)", "%": "urem(a, b) or srem(a, b)",
}

// Mismatch says that no overload takes args.
func Mismatch(overloads []*native.Entry, args []native.Kind) string {
	var signatures []string
	for _, e := range overloads {
		signatures = append(signatures, kindList(native.KindsOf(e.Params)))
	}
	problem := ""
	if !slices.ContainsFunc(overloads, func(e *native.Entry) bool { return len(e.Params) == len(args) }) {
		problem = "wrong number of arguments: "
	}
	return fmt.Sprintf("%s%s takes %s, not %s", problem, overloads[0].Name, strings.Join(signatures, " or "), kindList(args))
}

func kindList(kinds []native.Kind) string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.String()
	}
	return "(" + strings.Join(names, ", ") + ")"
}
