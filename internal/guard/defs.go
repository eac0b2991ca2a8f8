package guard

// This file finds the faults of definitions, whose parameters have no types until they are used.

import (
	"errors"
	"slices"
	"unicode"

	"github.com/rewrite/rewrite/internal/diag"
	"github.com/rewrite/rewrite/internal/native"
)

// CheckNames checks what can be checked of a definition before its parameters'
// types are known: its syntax, and that all it names exists.
func (c *Checker) CheckNames(def *Def) (err error) {
	if err := def.Body.Parse(); err != nil {
		return err
	}
	defer catch(&err)
	x := newExpansion(c.Table)
	x.expand(x.enter(def, nil, nil), def.Body.tree)
	return nil
}

// maxGuessedParams bounds the combinations of kinds that CheckUnused tries.
const maxGuessedParams = 4

// CheckUnused checks a definition that no checked expression has used, if the
// spelling of its parameters says what they are, as it would in a pattern.
func (c *Checker) CheckUnused(def *Def) error {
	if _, used := c.used.Load(def.Body); used || def.Previous != nil || len(def.Params) > maxGuessedParams {
		return nil
	}
	return c.checkGuessing(def, nil)
}

// checkGuessing reports the first guess's error, if no kinds suit the parameters after vars.
func (c *Checker) checkGuessing(def *Def, vars []*Var) (first error) {
	if len(vars) == len(def.Params) {
		_, err := c.Check(def.Body, Env{Scope: def.Scope, Vars: vars}, len(vars), true)
		return err
	}
	name := def.Params[len(vars)]
	var kinds []native.Kind
	if name[0] == '%' {
		kinds = []native.Kind{native.Value, native.Value.List()}
	} else if unicode.IsUpper([]rune(name)[0]) {
		kinds = []native.Kind{native.Constant, native.Type, native.Predicate, native.Metadata}
	}
	for _, kind := range kinds {
		err := c.checkGuessing(def, append(slices.Clip(vars), &Var{Name: name, Kind: kind, Slot: len(vars)}))
		if err == nil {
			return nil
		} else if first == nil {
			first = err
		}
	}
	return first
}

// blameOverrides also points at the overrides that a faulty expression of another
// file uses, unless the fault lies inside one: the file was right without them.
func (x *expansion) blameOverrides(e *Expression, err error) error {
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok {
		return err
	}
	blamed := []error{err}
	for _, def := range x.inlined {
		switch at := def.Body.At; {
		case def.Previous == nil || at.Source == e.At.Source:
		case at.Source.Name == fault.File:
			return err
		default:
			blamed = append(blamed, at.Errorf("this value of %s does not suit its use at %s:%d: %s", def.Name, fault.File, fault.Line, fault.Message))
		}
	}
	return errors.Join(blamed...)
}
