package engine

// This file says why a rule does not fire. Each time the rule's turn comes at an
// instruction, it is first tried with no effect, and the failure that came
// nearest to a match is kept.

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

type explanation struct {
	missAt  map[int32]Miss // by the root's ID
	nearest Miss
}

// Progress counts operands, then instructions of the pattern, then clauses.
const (
	perInstruction      = 16
	perClause           = 1 << 10
	replacementProgress = 1 << 20
	matchProgress       = 1 << 21
)

// explain records the explained rule's miss at v, and reports whether it would in fact fire.
func (w *worker) explain(v *ir.Value) (wouldFire bool) {
	e, explained := w.run.explained[w.pass]
	if !explained || !e.rule().Roots.Has(v.Op) {
		return false
	}
	w.journal.SetDrafting(true)
	defer w.journal.SetDrafting(false)
	w.Explaining, w.nearest = true, Miss{Progress: -1}
	index := w.pass.indexFor(v.Op)
	firstOf := func(place int) int {
		return sort.Search(index.Tests.Len(), func(i int) bool { return int(index.Tests.At(i).Rule) >= place })
	}
	for i, end := firstOf(e.place), firstOf(e.place+1); i < end; i++ {
		m := w.pass.matcher(index, i)
		root := m.variant.Root()
		if !wouldFire && (root.Any || root.Op == v.Op && (root.Intrinsic == nil || root.Intrinsic == v.Intrinsic())) {
			wouldFire = w.matches(m, v)
		}
	}
	if wouldFire {
		w.Reasons = nil
		w.miss(matchProgress, w.run.Explain.At, nil, "the rule matches, but its actions find nothing to change")
	}
	w.Explaining = false
	if w.nearest.Progress >= 0 {
		w.nearest.Function, w.nearest.Line, w.nearest.Instruction = w.Func.Name, v.Line(), strings.TrimSpace(v.String())
		w.missAt[v.ID] = w.nearest
	}
	return wouldFire
}

// explainSkippedPass tries the rule although its pass's condition is false, since
// that condition is usually a shortcut for what the rule's own guards would say.
func (w *worker) explainSkippedPass() {
	for _, b := range w.Dom().Order() {
		for v := range b.Instructions() {
			if w.Root = v; w.explain(v) {
				miss := w.missAt[v.ID]
				miss.Message = fmt.Sprintf("the rule matches, but the condition of pass %s (%s) is false", w.pass.Name, w.pass.At)
				w.missAt[v.ID] = miss
			}
		}
	}
}

func (w *worker) missOvertaken(id int32, winner *rule.Rule) {
	miss := w.missAt[id]
	miss.Message = fmt.Sprintf("the rule matches, but %s (%s) comes first", winner.Name, winner.At)
	w.missAt[id] = miss
}

// miss keeps a failure if it is the nearest so far. It returns false.
func (w *worker) miss(progress int, at dsl.Span, bound []string, format string, args ...any) bool {
	if progress > w.nearest.Progress {
		w.nearest = Miss{Progress: progress, At: at, Message: fmt.Sprintf(format, args...), Reasons: slices.Compact(w.Reasons), Bound: bound}
	}
	w.Reasons = nil
	return false
}

func (w *worker) missInstruction(p *pattern, i int, v *ir.Value) bool {
	t, why := &p.tests[i], "its type, callee, operand count or another detail differs"
	switch {
	case v.Op != t.op:
		why = "it is no " + t.op.String()
	case t.block != nil && !t.block.binds && w.Blocks[t.block.slot] != v.Block:
		why = "it is not in block " + w.Blocks[t.block.slot].Ref()
	case v.Op == ir.OpBr && t.rest == nil && v.NumOperands() != len(t.operands):
		why = "one of the two branches has a condition, and the other has none"
	case !v.Flags.Has(t.Flags):
		why = fmt.Sprintf("it lacks %s", t.Flags&^v.Flags)
	case v.IsVolatile() && !v.Op.IsCall() && !t.Flags.Has(ir.Volatile):
		why = "it is volatile, and the pattern does not say so"
	case t.Site != nil && w.siteFault(t.Site, v) != "":
		why = w.siteFault(t.Site, v)
	case v.Ordering != ir.NotAtomic && !atomicityMatches(t.Instruction, v):
		why = "its operation, its scope or an ordering differs"
	case v.Ordering != ir.NotAtomic && !t.Atomic && (v.Op == ir.OpLoad || v.Op == ir.OpStore):
		why = "it is atomic, and the pattern does not say so"
	case t.align != nil && t.align.Form == rule.Integer && v.Align() < int64(literalInt(t.align.Operand)):
		why = fmt.Sprintf("its alignment is only %d", v.Align())
	}
	return w.miss(p.progress+i*perInstruction, t.At, w.boundBefore(p, i), "`%s` does not match `%s`: %s", strings.TrimSpace(v.String()), t.At.Text(), why)
}

func (w *worker) missPredicate(p *pattern, i int, v *ir.Value) bool {
	t := &p.tests[i]
	return w.miss(p.progress+i*perInstruction+1, t.predicate.At, w.boundBefore(p, i), "the predicate of %s is %s, not %s", v.Ref(), v.Pred, t.predicate.At.Text())
}

func (w *worker) missOperand(p *pattern, i, j int, v *ir.Value) bool {
	o := &p.tests[i].operands[j]
	var why string
	switch {
	case o.annotation != nil && !w.typeMatches(o.annotation, v.Type):
		why = fmt.Sprintf("has type %s, not %s", v.Type, o.annotation.At.Text())
	case o.kind == bindInstruction && v.Op.IsInstruction():
		why = fmt.Sprintf("is %s, but %s must be an instruction `%s`", native.Place{Value: v}, o.At.Text(), o.op)
	case o.kind == bindInstruction:
		why = fmt.Sprintf("is no instruction, but %s must be an instruction `%s`", o.At.Text(), o.op)
	case o.kind == bindConstant:
		why = fmt.Sprintf("is not an integer constant, as %s must be", o.At.Text())
	case o.kind == bindFloat:
		why = fmt.Sprintf("is not a floating-point constant, as %s must be", o.At.Text())
	case o.kind == sameValue:
		why = fmt.Sprintf("is not %s, which %s already stands for", w.Values[o.slot].Ref(), o.At.Text())
	default:
		why = "is not " + o.At.Text()
	}
	return w.miss(p.progress+i*perInstruction+2+min(j, perInstruction-3), o.At, w.boundBefore(p, i), "%s %s", v.Ref(), why)
}

func (w *worker) missLabel(p *pattern, i, j int, b *ir.Block) bool {
	o := &p.tests[i].labels[j]
	return w.miss(p.progress+i*perInstruction+2+min(j, perInstruction-3), o.At, w.boundBefore(p, i),
		"block %s is not %s, which %s already stands for", b.Ref(), w.Blocks[o.slot].Ref(), o.At.Text())
}

// boundBefore shows the names that the first n instructions of the match have bound.
func (w *worker) boundBefore(p *pattern, n int) []string {
	if p.progress > 0 {
		return w.boundByClauses(p.progress/perClause - 1)
	}
	var vars []*rule.Var
	for _, t := range p.tests[:n] {
		var labels []*rule.Operand
		for _, label := range t.Labels {
			labels = append(labels, label.Block)
		}
		for _, o := range slices.Concat(t.Operands, []*rule.Operand{t.Predicate, t.Type, t.Elem, t.Align, t.Rest}, t.Indices, labels) {
			for ; o != nil; o = o.Annotation {
				if o.Form == rule.Named && o.Var.Name != "" && !slices.Contains(vars, o.Var) {
					vars = append(vars, o.Var)
				}
			}
		}
	}
	return w.show(vars)
}

func (w *worker) show(vars []*rule.Var) []string {
	failed := w.Failed
	defer func() { w.Failed = failed }()
	var shown []string
	for _, v := range vars {
		w.Failed = false
		shown = append(shown, v.Name+" = "+v.Kind.Show(&w.Context, v.Kind.Load(v.Slot)))
	}
	return shown
}

// boundByClauses shows the names of the pattern and of the first n clauses.
func (w *worker) boundByClauses(n int) []string {
	var vars []*rule.Var
	for _, clause := range w.matcher.variant.Body().Clauses[:n] {
		if clause.Var != nil {
			vars = append(vars, clause.Var)
		}
	}
	return append(w.boundBefore(&w.matcher.pattern, len(w.matcher.tests)), w.show(vars)...)
}

func (w *worker) missReplacement(s *step, format string, args ...any) {
	w.miss(replacementProgress, s.At, w.boundByClauses(len(w.matcher.variant.Body().Clauses)), "the replacement cannot be made: "+format, args...)
}

// explainClauses runs the clauses from i on, as the body's own code would.
func (w *worker) explainClauses(m *matcher, i int) bool {
	if w.Reasons = nil; i == len(m.variant.Body().Clauses) {
		return w.planReplacement(m)
	}
	clause, reached := m.variant.Body().Clauses[i], false
	if clause.Match != nil {
		line := *m.clauses[i].match
		line.then = func(*native.Context) bool { return w.explainClauses(m, i+1) }
		return w.matchClause(&line)
	}
	rest := func(*native.Context) bool {
		reached = true
		return w.explainClauses(m, i+1)
	}
	holds := clauseCode(clause, clause.Expr(), rest)(&w.Context) && (clause.Some || !w.Failed && rest(nil))
	if reached {
		return holds
	}
	finding := guard.Blame(&w.Context, clause.Expr())
	at := clause.At
	if finding.At.Source != nil {
		at = finding.At
	}
	w.Reasons = finding.Reasons
	return w.miss((i+1)*perClause+finding.Passed, at, w.boundByClauses(i), "%s", finding.Message)
}
