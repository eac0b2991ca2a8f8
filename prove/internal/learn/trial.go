package learn

// This file runs rules on the pair that they come from.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// unreadStore clears up after a rule that takes the last load from a slot.
const unreadStore = `// A slot that nothing reads need not be written.
rule unread_store {
  %slot = alloca _
  %store = store _, %slot
  when one_use(%slot)
  =>
  erase %store
}
`

// leavesSlot reports whether the rule leaves a store to a slot that only src has.
func (d *draft) leavesSlot() bool {
	return slices.ContainsFunc(instructions(d.src), func(v *ir.Value) bool {
		return v.Op == ir.OpStore && d.isPrivate(v) && !slices.Contains(d.erased, v)
	})
}

// isPrivate reports whether a store writes to a slot of src, while tgt has none.
func (p *pair) isPrivate(store *ir.Value) bool {
	return store.Op == ir.OpStore && store.Operand(1).Op == ir.OpAlloca && !slices.ContainsFunc(instructions(p.tgt), func(v *ir.Value) bool { return v.Op == ir.OpAlloca })
}

// run rewrites a function's module. It returns the function and the rules that fired in it.
func run(e *engine.Engine, f *ir.Function) (after *ir.Function, fired []string, err error) {
	var before, out bytes.Buffer
	if err := f.Module.Transform(&before, ir.TransformOptions{}, func(int, *ir.Function) error { return nil }); err != nil {
		return nil, nil, err
	}
	m, err := ir.Parse(f.Module.Name, before.Bytes())
	if err != nil {
		return nil, nil, err
	}
	result, err := e.Run(context.Background(), &out, m, engine.Options{Firings: true})
	if err != nil {
		return nil, nil, err
	}
	for _, firing := range result.Firings {
		if firing.Function == f.Name && !slices.Contains(fired, firing.Rule) {
			fired = append(fired, firing.Rule)
		}
	}
	if m, err = ir.Parse(m.Name, out.Bytes()); err == nil {
		after, err = m.Function(f.Name)
	}
	return after, fired, err
}

func (l *Learner) apply(text string, f *ir.Function) (after *ir.Function, fired []string, err error) {
	e, err := l.engine(draftFile, text)
	if err != nil {
		return nil, nil, err
	}
	return run(e, f)
}

func once(text string) string { return "pass learned once {\n" + text + "}\n" }

func (l *Learner) fires(d *draft) bool {
	_, fired, _ := l.apply(once(d.String()), d.src)
	return fired != nil
}

// areSame reports whether two functions compute their results and stores by the same instructions.
func areSame(a, b *ir.Function) bool {
	_, err := newPair(a, b)
	return errors.Is(err, errSame)
}

// settled returns the rules in a pass in which they come to rest, and notes if they do not give tgt.
func (l *Learner) settled(d *draft, text string) string {
	after, fired, err := l.apply(text, d.src)
	if err != nil {
		l.note("the rule matches its own result, so it is in a pass that runs once")
		text = once(text)
		after, fired, _ = l.apply(text, d.src)
	}
	if fired == nil {
		l.note("the rule does not fire on @src; `rewrite explain` says why")
	} else if len(d.tgt.Blocks) == 1 && !areSame(after, d.tgt) {
		l.note(fmt.Sprintf("the rule does not give exactly @tgt, but:\n%s", strings.TrimSpace(after.String())))
	}
	return text
}

func (l *Learner) compareWithShipped(d *draft) {
	e, err := engine.New(engine.Config{Jobs: 1})
	if err != nil {
		return
	}
	before, improved, _ := run(e, d.src)
	after, undone, _ := run(e, d.tgt)
	switch {
	case before == nil || after == nil:
	case undone != nil && areSame(after, d.src):
		l.note(fmt.Sprintf("the shipped rules turn @tgt back into @src, by %s", strings.Join(undone, ", ")))
	case improved != nil && (areSame(before, after) || len(instructions(before)) < len(instructions(d.src)) && len(instructions(before)) <= len(instructions(after))):
		l.note(fmt.Sprintf("the shipped rules already do this, by %s", strings.Join(improved, ", ")))
	}
}
