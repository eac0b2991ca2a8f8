package engine

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// This file catches, under VerifyEach, an extension that changes the function without
// the engine's knowing. Such a change would be missing from the output or the analyses.

func audited(c *native.Context, form string, isAction bool, call func()) {
	if c.KeepLists(); c.Audit == nil {
		call()
	} else {
		c.Audit(form, isAction, call)
	}
}

// fields are the parts of an instruction that a program can assign.
type fields struct {
	op            ir.Op
	pred          ir.Pred
	ordering      ir.Ordering
	flags         ir.Flags
	result, named *ir.Type
	name          string
}

func fieldsOf(v *ir.Value) fields {
	return fields{v.Op, v.Pred, v.Ordering, v.Flags, v.Type, v.Elem, v.Name}
}

func (w *worker) audit(form string, isAction bool, call func()) {
	version := w.Func.Version
	w.audited = map[*ir.Value]fields{}
	for v := range w.Func.Instructions() {
		w.audited[v] = fieldsOf(v)
	}
	call()
	changed := w.Func.Version != version
	misuse := func(format string, args ...any) {
		panic(abort{fmt.Errorf("%s: in function @%s, %s %s", w.Func.Module.Name, ir.ReadableName(w.Func.Name), form, fmt.Sprintf(format, args...))})
	}
	if changed && !isAction {
		misuse("changed the function; a guard function may only read it")
	}
	for v := range w.Func.Instructions() {
		before, unreported := w.audited[v]
		if changed {
			before.name = v.Name // TakeName renames without a report.
		}
		if unreported && before != fieldsOf(v) {
			misuse("assigned a field of %s; only an action may change an instruction, through methods such as SetFlags", native.Place{Value: v})
		}
	}
	w.audited = nil
}
