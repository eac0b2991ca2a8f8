package learn

// This file writes a draft as a rule.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// isWritable reports whether a draft can have the instruction.
func isWritable(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad, ir.OpStore:
		return v.IsSimpleAccess()
	case ir.OpCall:
		return v.CalledFunction() != nil && !v.HasBundles() && !v.IsVolatile()
	}
	return v.Op.IsBinary() || v.Op.IsCast() || slices.Contains([]ir.Op{
		ir.OpFNeg, ir.OpFreeze, ir.OpICmp, ir.OpFCmp, ir.OpSelect, ir.OpPhi, ir.OpBr, ir.OpSwitch, ir.OpRet, ir.OpUnreachable, ir.OpAlloca, ir.OpGEP,
		ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector, ir.OpExtractValue, ir.OpInsertValue,
	}, v.Op)
}

type writer struct {
	*draft
	strings.Builder
	typed     []site
	shaped    bool
	replacing bool
}

func (d *draft) String() string {
	w := &writer{draft: d, typed: d.typeSites(), shaped: d.isShaped()}
	pattern, replacement := d.pattern(), d.replacement()
	fmt.Fprintf(w, "rule %s {\n", d.name)
	// A line that feeds no other is found by its block.
	w.lines(pattern, slices.ContainsFunc(pattern[:len(pattern)-1], isWrite))
	clauses := slices.Clone(d.guard)
	clauses = append(clauses, d.scalarTests()...)
	if single := d.singleUses(); len(single) > 0 {
		var tests []string
		for _, v := range single {
			tests = append(tests, "one_use("+d.names[v]+")")
		}
		clauses = append(clauses, strings.Join(tests, " && "))
	}
	for _, clause := range clauses {
		fmt.Fprintf(w, "  when %s\n", clause)
	}
	w.WriteString("  =>\n")
	w.replacing = true
	for _, v := range d.kept {
		fmt.Fprintf(w, "  keep %s\n", d.names[v])
	}
	if w.lines(replacement, false); d.result != nil && !slices.Contains(replacement, d.result) {
		fmt.Fprintf(w, "  %s = %s\n", d.names[d.root], w.operand(site{}))
	}
	for _, v := range d.erased {
		fmt.Fprintf(w, "  erase %s\n", d.names[v])
	}
	return w.Builder.String() + "}\n"
}

func (w *writer) lines(lines []*ir.Value, labelFirst bool) {
	for i, v := range lines {
		isNamed := func(phi *ir.Value) bool { return phi.Op == ir.OpPhi && phi.IncomingFor(v.Block) != nil }
		if i == 0 && (labelFirst || slices.ContainsFunc(lines, isNamed)) || i > 0 && v.Block != lines[i-1].Block {
			fmt.Fprintf(w, "%s:\n", w.labels[v.Block][1:])
		}
		if w.WriteString("  "); v.Type != ir.Void || !w.replacing && isWrite(v) {
			w.WriteString(w.names[v] + " = ")
		}
		w.WriteString(strings.Join(strings.Fields(w.instruction(v)), " ") + "\n")
	}
}

func (w *writer) instruction(v *ir.Value) string {
	flags, changed := w.flags[v]
	if !changed {
		flags = flagsOf(v).String()
	}
	head := v.Op.String() + " " + flags + " "
	var list []string
	for i := range operands(v) {
		list = append(list, w.operand(site{v, i}))
	}
	switch v.Op {
	case ir.OpICmp, ir.OpFCmp:
		if v.Pred == w.open && v.Op == ir.OpICmp {
			head += "P "
		} else {
			head += v.Pred.String() + " "
		}
	case ir.OpCall:
		if v.Intrinsic() != nil {
			return head + "@" + v.Intrinsic().Name + "(" + strings.Join(list, ", ") + ")"
		}
		return head + w.typeText(v.Type) + " " + v.Callee().Ref() + "(" + strings.Join(list, ", ") + ")"
	case ir.OpLoad:
		list = slices.Insert(list, 0, cmp.Or(w.written(site{v, resultType}), "_"))
	case ir.OpGEP, ir.OpAlloca:
		list = slices.Insert(list, 0, cmp.Or(w.written(site{v, elementType}), "_"))
	case ir.OpPhi:
		for i := range list {
			list[i] = "[" + w.value(site{v, i}) + ", " + w.labels[v.IncomingBlock(i)] + "]"
		}
		if t := w.written(site{v, 0}); v.Operand(0).Op.IsConstant() {
			head += t + " "
		}
	case ir.OpBr:
		for _, b := range v.Successors() {
			list = append(list, "label "+w.labels[b])
		}
	case ir.OpSwitch:
		for i, b := range v.Successors() {
			list[i] += ", label " + w.labels[b]
		}
		return head + list[0] + " [ " + strings.Join(list[1:], " ") + " ]"
	}
	for _, index := range v.Indices() {
		list = append(list, strconv.Itoa(index))
	}
	if isAligned(v) && !w.silent[site{v, alignment}] {
		list = append(list, fmt.Sprint("align ", v.Align()))
	}
	if to := w.written(site{v, resultType}); v.Op.IsCast() && to != "" {
		list[0] += " to " + to
	}
	return head + strings.Join(list, ", ")
}

func isAligned(v *ir.Value) bool {
	return (v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpAlloca) && v.Align() > 1
}

func (w *writer) operand(s site) string {
	if v := w.at(s); v.Op.IsConstant() && (v.Type.IsVector() || v.Type.IsAggregate()) && strings.ContainsAny(w.value(s), "<[{") {
		return v.Type.String() + " " + w.value(s)
	}
	return w.written(s) + " " + w.value(s)
}

func (w *writer) value(s site) string {
	return cmp.Or(w.constants[s], w.names[w.at(s)], literal(w.at(s)))
}

// written returns the type that stands at a site, or "".
func (w *writer) written(s site) string {
	isConstant := s.index >= 0 && w.at(s).Op.IsConstant()
	switch {
	case w.silent[s], !slices.Contains(w.typed, s) && !(w.replacing && (s.index < 0 || isConstant && isLoose(s))):
		return ""
	case isConstant && isIndex(s):
		return w.typeAt(s).String()
	}
	return w.typeText(w.typeAt(s))
}

func (w *writer) typeText(t *ir.Type) string {
	switch {
	case w.types[t] != "":
		return w.types[t]
	case t.IsVector() && !t.Scalable && w.shaped && w.types[t.Elem] != "":
		return fmt.Sprintf("<%d x %s>", t.Len, w.types[t.Elem])
	case t.Scalar() == ir.I1 && !w.shaped && !w.replacing && len(w.types) > 0:
		return "bool"
	}
	return t.String()
}

// literal writes a constant so that it suits other types too, where it can.
func literal(v *ir.Value) string {
	if n, isInt := v.Int(); isInt && n.Width() == 1 {
		return strconv.FormatBool(n.IsOne())
	} else if isInt {
		return n.SignedBig().String()
	}
	if x, isFloat := v.Float(); isFloat && !math.IsNaN(x) {
		text := strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, 64), "+"))
		if mantissa, exponent, has := strings.Cut(text, "e"); !strings.ContainsAny(mantissa, ".i") && has {
			return mantissa + ".0e" + exponent
		} else if !strings.ContainsAny(mantissa, ".i") {
			return text + ".0"
		}
		return text
	}
	return v.Ref()
}
