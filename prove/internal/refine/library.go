package refine

// This file gives calls of the C library their meanings, in a rule that asks is_library_call.

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/ir"
	"github.com/rewrite/rewrite/prove/internal/symbolic"
)

//go:embed library.ll
var libraryText string

// libraryTrips lets the library's loops get past the end of a constant string, and through a size that the rule writes.
func (t *typing) libraryTrips() int {
	const longestSize = 32
	trips := MaxString + 2
	for _, line := range t.lines {
		for i, operand := range line.Operands {
			if operand.Form != rule.Integer || t.libraryFunction(line) == nil || t.parameterType(line, i) != ir.I64 {
				continue
			}
			size, fits := operand.Int.Int64()
			if !fits || size < 0 || size > longestSize {
				notCovered("a size of more than %d bytes", longestSize)
			}
			trips = max(trips, int(size)+1)
		}
	}
	return trips
}

// mathFunctions are like the intrinsics of their names, but that some may set errno.
var mathFunctions = []string{"sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "copysign", "pow"}

func mathDefinitions() (text string) {
	for _, name := range mathFunctions {
		for suffix, t := range map[string]string{"": "double", "f": "float"} {
			parameters := t + " %x"
			if name == "copysign" || name == "pow" {
				parameters += ", " + t + " %y"
			}
			text += fmt.Sprintf("define %s @%s%s(%s) {\n  unreachable\n}\n", t, name, suffix, parameters)
		}
	}
	return text
}

// mathName returns the intrinsic that a library function is like, or "". Its definition only gives its type.
func mathName(f *ir.Function) string {
	if name := strings.TrimSuffix(f.Name, "f"); slices.Contains(mathFunctions, name) {
		return name
	}
	return ""
}

func mentions(node *rule.Expr, name string) bool {
	return node != nil && (node.Op == rule.Call && node.Entry.Name == name || slices.ContainsFunc(node.Args, func(arg *rule.Expr) bool { return mentions(arg, name) }))
}

// openLibrary notes the names that clauses give to the library's functions.
func (t *typing) openLibrary(body *rule.Body) {
	if !slices.ContainsFunc(body.Clauses, func(c *rule.Clause) bool { return mentions(c.Expr(), "is_library_call") }) {
		return
	}
	t.library, _ = ir.Parse("the C library", []byte(libraryText+mathDefinitions()))
	t.libraryNames = map[*rule.Var]string{}
	for _, clause := range body.Clauses {
		if node := clause.Expr(); clause.Var != nil && node.Op == rule.Call && node.Entry.Name == "library_function" && node.Args[0].Op == rule.Literal {
			t.libraryNames[clause.Var] = node.Args[0].Text
		}
	}
}

// libraryFunction returns the definition of the library's function that a line may call, or nil.
func (t *typing) libraryFunction(line *rule.Instruction) *ir.Function {
	if t.library == nil || !isUnknownCall(line) || line.Callee == nil {
		return nil
	}
	name := t.libraryNames[line.Callee.Var]
	if line.Callee.Form == rule.Global && slices.ContainsFunc(t.pattern, func(other *rule.Instruction) bool { return other.Result == line.Result }) {
		name = line.Callee.Name
	}
	if strings.HasPrefix(name, "helper.") {
		return nil
	}
	return t.libraryFunctionNamed(name)
}

func (t *typing) libraryFunctionNamed(name string) *ir.Function {
	if g := t.library.Global(name); g == nil || !g.Global().Defined {
		return nil
	}
	if t.meanings[name] == nil {
		t.meanings[name], _ = t.library.Function(name)
	}
	return t.meanings[name]
}

func libraryQuestion(v *value) string { return "is " + v.inst.At.String() + " the library's" }

// isLibraryCall makes a case of its own in which a call of the pattern has the library's meaning.
func (a *application) isLibraryCall(v *value) symbol {
	switch {
	case v.form == matchedForm && !isUnknownCall(v.inst):
		return a.boolean(a.False)
	case v.form != matchedForm || a.libraryFunction(v.inst) == nil:
		a.ignore("%s has no stated meaning", v.name)
		return a.boolean(a.Fresh(term.Bool))
	}
	return a.boolean(a.Truth(a.decide(libraryQuestion(v), 2) == 1))
}

func (e *encoder) mayWriteMemory(v *value) *term.Term {
	return e.unknown(v.name+"#writes", "writes_memory("+v.name+")", term.Bool)
}

// callMath sets errno, as unknown code would, where the function may and the call is not marked as writing nothing.
func (e *encoder) callMath(m *symbolic.Machine, v *value, in symbolic.Instruction, args []*symbolic.Value) *symbolic.Value {
	t, fails := v.typ, e.False
	is := func(p ir.Pred, arg *symbolic.Value, number float64) *term.Term {
		constant, _ := ir.ConstFloat(t, number)
		return m.FloatCompare(e.Predicate(p), t, arg.Lanes[0].Bits, m.Constant(constant).Lanes[0].Bits)
	}
	switch in.Intrinsic {
	case "sqrt":
		fails = is(ir.PredFOLT, args[0], 0)
	case "pow":
		fails = e.Not(e.Or(is(ir.PredFOEQ, args[0], 1), is(ir.PredFOEQ, args[1], 0), is(ir.PredFOEQ, args[1], 1)))
		e.Doubt(fails, "it depends on what pow gives, and on when it sets errno")
	}
	for _, arg := range args {
		fails = e.And(fails, e.Not(e.AnyPoison(arg)))
	}
	if v.form == matchedForm {
		fails = e.And(fails, e.mayWriteMemory(v))
	}
	m.CallUnknownIf(fails, "code that sets errno")
	return m.Execute(&in, args)
}

// isSettled reports whether the root is the library's, and is undefined if argument i is undef. The solver is then spared that case.
func (e *encoder) isSettled(call *value, i int) bool {
	f := e.libraryFunction(call.inst)
	return f != nil && call.inst == e.lines[len(e.lines)-1] && e.decisions[libraryQuestion(call)] == 1 && f.Params[i].Attrs().Has(ir.AttrNoUndef)
}
