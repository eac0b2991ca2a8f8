package guard

// This file gives numbers their widths. An int beside a constant becomes a
// constant of that width, checked so that it is never cut short.

import (
	"reflect"
	"slices"

	"github.com/rewrite/rewrite/internal/native"
)

// A term is a Node that may still wait for a width, as shl(1, n) does.
type term struct {
	*Node
	// holes are the places for that width. Left alone, they say 64.
	holes []*Node
}

func (t term) takeWidth(width *Node) {
	for _, hole := range t.holes {
		*hole = *width
	}
}

// isBareNumber reports whether the term is an int or a wide literal.
func (t term) isBareNumber() bool {
	return t.Kind == native.Int || t.IsWideLiteral()
}

// IsWideLiteral reports whether n is a number too large for an int, which has no width yet.
func (n *Node) IsWideLiteral() bool { return n.Op == Literal && n.Kind == native.Constant }

func (t term) hasWidth() bool {
	return t.Kind == native.Constant && !t.isBareNumber() && t.holes == nil
}

func (l *lowering) needsOwnWidth(t term) {
	if t.holes != nil {
		fail(t.Source, "%s has no constant to take its width from: give it one, as in constant(1, width(%%x))", t.Source)
	}
}

// builtin calls a function that the table is known to have.
func (l *lowering) builtin(name string, args ...*Node) *Node {
	kinds := make([]native.Kind, len(args))
	for i, arg := range args {
		kinds[i] = arg.Kind
	}
	return call(Overload(l.table.For(true).Lookup(native.FunctionRole, name), kinds, false), args)
}

func call(entry *native.Entry, args []*Node) *Node {
	return &Node{Op: Call, Kind: native.KindOf(entry.Result), Entry: entry, Args: args}
}

func intLiteral(n int) *Node { return &Node{Kind: native.Int, Int: n} }

func choice(condition, yes, no *Node) *Node {
	return &Node{Op: Choose, Kind: yes.Kind, Args: []*Node{condition, yes, no}}
}

// binder names operands that are needed twice.
type binder struct {
	vars   []*Var
	values []*Node
}

func (b *binder) share(n *Node) *Node {
	if n.Op == Literal || n.Op == Variable {
		return n
	}
	v := &Var{Kind: n.Kind}
	b.vars, b.values = append(b.vars, v), append(b.values, n)
	shared := variable(v)
	shared.Source = n.Source
	return shared
}

func (b *binder) around(body *Node) *Node {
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

// apply calls an entry, with each number that stands for a constant converted.
func (l *lowering) apply(entry *native.Entry, args []term) term {
	nodes := make([]*Node, len(args))
	var pending []int // the operands that need a width
	for i, arg := range args {
		nodes[i] = arg.Node
		if entry.Params[i] == native.Constant.GoType() && !arg.hasWidth() && !slices.Contains(widthFunctions, entry.Name) {
			pending = append(pending, i)
		}
	}
	if pending == nil {
		return term{Node: call(entry, nodes)}
	}
	var shared binder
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
func (l *lowering) widthBeside(args []term, nodes []*Node, shared *binder) (width *Node, holes []*Node) {
	i := slices.IndexFunc(args, term.hasWidth)
	if i < 0 {
		i = slices.IndexFunc(args, func(t term) bool { return t.Kind == native.Value })
	}
	if i < 0 {
		hole := intLiteral(64)
		return hole, []*Node{hole}
	}
	nodes[i] = shared.share(nodes[i])
	return l.builtin("width", nodes[i]), nil
}

func alwaysFits(n *Node, fits string) bool {
	return n.Op == Literal && n.Kind == native.Int && (n.Int == 0 || n.Int == -1 || n.Int == 1 && fits == "fits")
}

func (l *lowering) bySign(n *Node, ifPositive, ifNegative bool) *Node {
	switch {
	case n.Op == Literal && (n.Int > 0 || n.Kind == native.Constant && !n.Constant.IsNegative()), ifPositive == ifNegative:
		return &Node{Kind: native.Bool, Bool: ifPositive}
	case n.Op == Literal:
		return &Node{Kind: native.Bool, Bool: ifNegative}
	case ifPositive:
		return l.builtin(">", n, intLiteral(0))
	}
	return l.builtin("<", n, intLiteral(0))
}

// chooseConstant lowers c ? a : b where a or b is a constant.
func (l *lowering) chooseConstant(condition *Node, yes, no term) term {
	sides := []term{yes, no}
	nodes := []*Node{yes.Node, no.Node}
	if yes.hasWidth() && no.hasWidth() {
		return term{Node: choice(condition, nodes[0], nodes[1])}
	}
	width := intLiteral(64)
	holes := []*Node{width}
	if i := slices.IndexFunc(sides, term.hasWidth); i >= 0 {
		width, holes = l.widthOf(nodes[i]), nil
	}
	for i, side := range sides {
		if side.takeWidth(width); holes != nil {
			holes = append(holes, side.holes...)
		}
		if side.isBareNumber() {
			nodes[i] = l.builtin("constant", side.Node, width)
		}
	}
	return term{choice(condition, nodes[0], nodes[1]), holes}
}

// widthOf finds a constant's width without computing it where it can, since the
// side of a ?: that is not chosen may be undefined.
func (l *lowering) widthOf(n *Node) *Node {
	switch {
	case n.Op == Call && len(n.Args) > 0 && !slices.ContainsFunc(n.Entry.Params, isNotConstant):
		return l.widthOf(n.Args[0])
	case n.Op == Call && n.Entry.Name == "constant":
		return clone(n.Args[1], map[*Var]*Var{})
	case n.Op == Choose:
		return l.widthOf(n.Args[1])
	}
	return l.builtin("width", clone(n, map[*Var]*Var{}))
}

// clone copies a tree, with fresh variables for those that it binds.
func clone(n *Node, fresh map[*Var]*Var) *Node {
	copied := *n
	if n.Var != nil && n.Op != Variable {
		fresh[n.Var] = &Var{Name: n.Var.Name, Kind: n.Var.Kind}
	}
	if v := fresh[n.Var]; v != nil {
		copied.Var = v
	}
	copied.Args = make([]*Node, len(n.Args))
	for i, arg := range n.Args {
		copied.Args[i] = clone(arg, fresh)
	}
	return &copied
}

func isNotConstant(param reflect.Type) bool { return param != native.Constant.GoType() }
