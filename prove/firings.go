package prove

// This file validates rewrites as they happen, which covers the rules that have no proof.

import (
	"fmt"
	"maps"
	"sync"

	"github.com/rewrite/rewrite/engine"
	"github.com/rewrite/rewrite/ir"
)

// A Validator verifies each rewrite of a run. Its Check method is for [engine.Options].
type Validator struct {
	options Options

	mutex  sync.Mutex
	idle   []*Verifier
	counts map[Verdict]int
}

// NewValidator returns a Validator that uses the options' Solver and Effort. Close must be called.
func NewValidator(options Options) *Validator {
	return &Validator{options: options, counts: map[Verdict]int{}}
}

// Close ends the solvers.
func (v *Validator) Close() {
	for _, verifier := range v.idle {
		verifier.Close()
	}
}

// Counts returns how many rewrites have had each verdict.
func (v *Validator) Counts() map[Verdict]int {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return maps.Clone(v.counts)
}

// Check returns an error that names the rule, if the function after a rewrite is shown not to refine the one before.
func (v *Validator) Check(before, after *ir.Function, firing engine.FiringDetail) error {
	verifier := v.borrow()
	result, err := verifier.Verify(before, after)
	v.mutex.Lock()
	v.idle = append(v.idle, verifier)
	v.counts[result.Verdict]++
	v.mutex.Unlock()
	place := "@" + ir.ReadableName(firing.Function)
	if firing.Line > 0 {
		place += fmt.Sprintf(", at %s:%d", before.Module.Name, firing.Line)
	}
	switch {
	case err != nil:
		return fmt.Errorf("cannot verify a rewrite by %s in function %s: %w", firing.Rule, place, err)
	case result.Verdict == Counterexample:
		return fmt.Errorf("%w\n%s", firing.At.Errorf("rule %s made a wrong rewrite in function %s", firing.Rule, place), result.Text("@"+ir.ReadableName(firing.Function)))
	}
	return nil
}

func (v *Validator) borrow() *Verifier {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.idle) == 0 {
		return NewVerifier(v.options, DefaultUnroll)
	}
	verifier := v.idle[len(v.idle)-1]
	v.idle = v.idle[:len(v.idle)-1]
	return verifier
}
