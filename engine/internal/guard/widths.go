package guard

// This file gives numbers their widths. An int beside a constant becomes a
// constant of that width, checked so that it is never cut short.

import (
	"reflect"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
)

// A term is an Expr that may still wait for a width, as shl(1, n) does.
type term struct {
	*rule.Expr
	// holes are the places for that width. Left alone, they say 64.
	holes []*rule.Expr
}

func (t term) takeWidth(width *rule.Expr) {
	for _, hole := range t.holes {
		*hole = *width
	}
}

// isBareNumber reports whether the term is an int or a wide literal.
func (t term) isBareNumber() bool {
	return t.Kind == native.Int || t.IsWideLiteral()
}

func (t term) hasWidth() bool {
	return t.Kind == native.Constant && !t.isBareNumber() && t.holes == nil
}

func (l *lowering) needsOwnWidth(t term) {
	if t.holes != nil {
		at := l.origins[slices.IndexFunc(l.origins, func(o *origin) bool { return &o.Origin == t.Source })]
		fail(at, "%s has no constant to take its width from: give it one, as in constant(1, width(%%x))", t.Source)
	}
}

// builtin calls a function that the table is known to have.
func (l *lowering) builtin(name string, args ...*rule.Expr) *rule.Expr {
	kinds := make([]native.Kind, len(args))
	for i, arg := range args {
		kinds[i] = arg.Kind
	}
	return call(l.table.Find(native.FunctionRole, name, kinds...), args)
}

func call(entry *native.Entry, args []*rule.Expr) *rule.Expr {
	return &rule.Expr{Op: rule.Call, Kind: native.KindOf(entry.Result), Entry: entry, Args: args}
}

func intLiteral(n int) *rule.Expr { return &rule.Expr{Kind: native.Int, Int: n} }

func choice(condition, yes, no *rule.Expr) *rule.Expr {
	return &rule.Expr{Op: rule.Choose, Kind: yes.Kind, Args: []*rule.Expr{condition, yes, no}}
}

// binder names operands that are needed twice.
type binder struct {
	vars   []*rule.Var
	values []*rule.Expr
}

func (b *binder) share(n *rule.Expr) *rule.Expr {
	if n.Op == rule.Literal || n.Op == rule.Variable {
		return n
	}
	v := &rule.Var{Kind: n.Kind}
	b.vars, b.values = append(b.vars, v), append(b.values, n)
	shared := variable(v)
	shared.Source = n.Source
	return shared
}

func (b *binder) around(body *rule.Expr) *rule.Expr {
	for i, v := range slices.Backward(b.vars) {
		body = let(v, b.values[i], body)
	}
	return body
}

// ordering says, for each comparison, whether it holds when its first operand is the greater and the lesser.
var ordering = map[string]struct{ greater, lesser bool }{
	"==":  {},
	"ult": {lesser: true}, "ule": {lesser: true}, "slt": {lesser: true}, "sle": {lesser: true},
	"ugt": {greater: true}, "uge": {greater: true}, "sgt": {greater: true}, "sge": {greater: true},
}

var (
	// signedFunctions would misread a number that fits only as unsigned.
	signedFunctions = []string{"slt", "sle", "sgt", "sge", "sdiv", "srem", "smin", "smax", "sadd_overflows", "ssub_overflows", "smul_overflows"}
	// widthFunctions give a width to their operand, which may be a wide literal.
	widthFunctions = []string{"constant", "fits", "fits_signed"}
)

// apply calls an entry, with each number that stands for a constant or a value converted.
func (l *lowering) apply(entry *native.Entry, args []term) term {
	nodes := make([]*rule.Expr, len(args))
	for i, arg := range args {
		nodes[i] = arg.Expr
	}
	var shared binder
	var pending []int // the operands that need a width
	for i, arg := range args {
		if entry.Params[i] == native.Value.GoType() && arg.Kind == native.Float {
			nodes[i] = l.builtin("value", arg.Expr)
			args[i] = term{Expr: nodes[i]}
		}
	}
	for i, arg := range args {
		if entry.Params[i] == native.Float.GoType() && arg.Kind != native.Float {
			beside := slices.IndexFunc(args, func(t term) bool { return t.Kind == native.Float })
			nodes[beside] = shared.share(nodes[beside])
			nodes[i] = l.builtin("float_like", arg.Expr, nodes[beside])
		}
		if entry.Params[i] == native.Value.GoType() && arg.Kind != native.Value {
			beside := slices.IndexFunc(args, func(t term) bool { return t.Kind == native.Value })
			nodes[beside] = shared.share(nodes[beside])
			arg.takeWidth(l.builtin("width", nodes[beside]))
			nodes[i] = l.builtin("value_like", arg.Expr, nodes[beside])
		}
		if entry.Params[i] == native.Constant.GoType() && !arg.hasWidth() && !slices.Contains(widthFunctions, entry.Name) {
			pending = append(pending, i)
		}
	}
	if pending == nil {
		return term{Expr: shared.around(call(entry, nodes))}
	}
	width, holes := l.widthBeside(args, nodes, &shared)
	fits := "fits"
	if slices.Contains(signedFunctions, entry.Name) {
		fits = "fits_signed"
	}
	result := call(entry, nodes)
	for _, i := range pending {
		if !args[i].isBareNumber() {
			args[i].takeWidth(width)
			if holes != nil {
				holes = append(holes, args[i].holes...)
			}
			continue
		}
		n := shared.share(nodes[i])
		nodes[i] = l.builtin("constant", n, width)
		nodes[i].Source = n.Source
		order, compares := ordering[entry.Name]
		switch {
		case alwaysFits(n, fits):
		case compares && len(pending) == 1:
			// A number that does not fit lies beyond every constant, on the side of its sign.
			ifPositive, ifNegative := order.greater, order.lesser
			if i == 1 {
				ifPositive, ifNegative = ifNegative, ifPositive
			}
			result = choice(l.builtin(fits, n, width), result, l.bySign(n, ifPositive, ifNegative))
		case fits == "fits_signed":
			undefined := l.builtin("constant", n, intLiteral(0))
			nodes[i] = choice(l.builtin(fits, n, width), nodes[i], undefined)
		}
	}
	if result.Kind != native.Constant || slices.ContainsFunc(entry.Params, isNotConstant) {
		holes = nil
	}
	return term{shared.around(result), holes}
}

// widthBeside returns the width of the first constant among args or else of
// the first value. With neither, it returns a hole.
func (l *lowering) widthBeside(args []term, nodes []*rule.Expr, shared *binder) (width *rule.Expr, holes []*rule.Expr) {
	i := slices.IndexFunc(args, term.hasWidth)
	if i < 0 {
		i = slices.IndexFunc(args, func(t term) bool { return t.Kind == native.Value })
	}
	if i < 0 {
		hole := intLiteral(64)
		return hole, []*rule.Expr{hole}
	}
	nodes[i] = shared.share(nodes[i])
	return l.builtin("width", nodes[i]), nil
}

func alwaysFits(n *rule.Expr, fits string) bool {
	return n.Op == rule.Literal && n.Kind == native.Int && (n.Int == 0 || n.Int == -1 || n.Int == 1 && fits == "fits")
}

func (l *lowering) bySign(n *rule.Expr, ifPositive, ifNegative bool) *rule.Expr {
	switch {
	case n.Op == rule.Literal && (n.Int > 0 || n.Kind == native.Constant && !n.Constant.IsNegative()), ifPositive == ifNegative:
		return &rule.Expr{Kind: native.Bool, Bool: ifPositive}
	case n.Op == rule.Literal:
		return &rule.Expr{Kind: native.Bool, Bool: ifNegative}
	case ifPositive:
		return l.builtin(">", n, intLiteral(0))
	}
	return l.builtin("<", n, intLiteral(0))
}

// chooseConstant lowers c ? a : b where a or b is a constant.
func (l *lowering) chooseConstant(condition *rule.Expr, yes, no term) term {
	sides := []term{yes, no}
	nodes := []*rule.Expr{yes.Expr, no.Expr}
	if yes.hasWidth() && no.hasWidth() {
		return term{Expr: choice(condition, nodes[0], nodes[1])}
	}
	width := intLiteral(64)
	holes := []*rule.Expr{width}
	if i := slices.IndexFunc(sides, term.hasWidth); i >= 0 {
		width, holes = l.widthOf(nodes[i]), nil
	}
	for i, side := range sides {
		if side.takeWidth(width); holes != nil {
			holes = append(holes, side.holes...)
		}
		if side.isBareNumber() {
			nodes[i] = l.builtin("constant", side.Expr, width)
		}
	}
	return term{choice(condition, nodes[0], nodes[1]), holes}
}

// widthOf finds a constant's width without computing it where it can, since the
// side of a ?: that is not chosen may be undefined.
func (l *lowering) widthOf(n *rule.Expr) *rule.Expr {
	switch {
	case n.Op == rule.Call && len(n.Args) > 0 && !slices.ContainsFunc(n.Entry.Params, isNotConstant):
		return l.widthOf(n.Args[0])
	case n.Op == rule.Call && n.Entry.Name == "constant":
		return clone(n.Args[1], map[*rule.Var]*rule.Var{})
	case n.Op == rule.Choose:
		return l.widthOf(n.Args[1])
	}
	return l.builtin("width", clone(n, map[*rule.Var]*rule.Var{}))
}

// clone copies a tree, with fresh variables for those that it binds.
func clone(n *rule.Expr, fresh map[*rule.Var]*rule.Var) *rule.Expr {
	copied := *n
	if n.Var != nil && n.Op != rule.Variable {
		fresh[n.Var] = &rule.Var{Name: n.Var.Name, Kind: n.Var.Kind}
	}
	if v := fresh[n.Var]; v != nil {
		copied.Var = v
	}
	copied.Args = make([]*rule.Expr, len(n.Args))
	for i, arg := range n.Args {
		copied.Args[i] = clone(arg, fresh)
	}
	return &copied
}

func isNotConstant(param reflect.Type) bool { return param != native.Constant.GoType() }
