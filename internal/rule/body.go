package rule

// This file checks what follows a pattern, a clause at a time and only when it is needed:
// of the rules whose pattern matches in a run, most never get past their first guard.

import (
	"errors"
	"sync"
)

type lazyBody struct {
	checker *checker

	mutex    sync.Mutex
	body     Body
	checked  int // parts: the clauses, then the replacement
	failures []error
}

// Clause returns clause i, or nil if that is past the last.
func (v *Variant) Clause(i int) (*Clause, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if err := v.checkParts(min(i+1, len(v.checker.clauses))); err != nil || i >= len(v.body.Clauses) {
		return nil, err
	}
	return v.body.Clauses[i], nil
}

// Body checks all the clauses and the replacement.
func (v *Variant) Body() (*Body, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if err := v.checkParts(len(v.checker.clauses) + 1); err != nil {
		return nil, err
	}
	return &v.body, nil
}

func (b *lazyBody) checkParts(n int) error {
	c := b.checker
	for ; b.checked < n; b.checked++ {
		if err := b.checkPart(b.checked); err != nil {
			b.failures = append(b.failures, err)
			// A faulty `when` binds no name, so what follows it can still be checked.
			if b.checked < len(c.clauses) && c.clauses[b.checked].When.Value == "" {
				b.checked = len(c.clauses)
			}
		}
	}
	return errors.Join(b.failures...)
}

func (b *lazyBody) checkPart(i int) (err error) {
	defer catch(&err)
	c := b.checker
	if c.replacing = true; i < len(c.clauses) {
		b.body.Clauses = append(b.body.Clauses, c.clause(c.clauses[i]))
	} else {
		c.replacementLines(&b.body, c.checkedReplacement())
		b.body.Classes = c.resolved()
	}
	return nil
}
