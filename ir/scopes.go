// Alias scopes that a block declares. A copy of the block needs scopes of its own, or what
// holds within each of the two would be taken to hold between them.

package ir

import (
	"fmt"
	"slices"
)

var scopeKinds = [...]string{"alias.scope", "noalias"}

// declaredScopes returns the list of scopes that v declares, or none.
func (v *Value) declaredScopes() Metadata {
	if v.calleeName() != "llvm.experimental.noalias.scope.decl" || v.NumArgs() == 0 {
		return Metadata{}
	}
	return v.Operand(0).AsMetadata()
}

// scopeUsers returns the instructions whose metadata mentions scope, and some that used to.
func (f *Function) scopeUsers(scope Metadata) []*Value {
	if f.flow.scopeUsers == nil {
		f.flow.scopeUsers = make(map[Metadata][]*Value)
		for v := range f.Instructions() {
			v.noteScopes()
		}
	}
	return f.flow.scopeUsers[scope]
}

func (v *Value) noteScopes() {
	if len(v.attachments) == 0 || v.Block == nil || v.Block.Func.flow.scopeUsers == nil {
		return
	}
	users := v.Block.Func.flow.scopeUsers
	for _, kind := range scopeKinds {
		for _, scope := range v.Metadata(kind).content().operands {
			users[scope] = append(users[scope], v)
		}
	}
}

// A scopeRenewal maps scopes, and lists that mention them, to those of a copy.
type scopeRenewal map[Metadata]Metadata

// renewScopes makes a new scope for each that b declares before end.
func (f *Function) renewScopes(b *Block, end *Value) (renewal scopeRenewal) {
	for v := b.first; v != end; v = v.next {
		for _, scope := range v.declaredScopes().content().operands {
			if renewal == nil {
				renewal = make(scopeRenewal)
			}
			name := StringMetadata(fmt.Sprintf("%s: copy %d.%d", unquote(f.Name), f.numValues, len(renewal)))
			renewal[scope] = newMetadata(&content{form: formTuple, distinct: true, operands: []Metadata{name, scope.Operand(1)}})
		}
	}
	return renewal
}

// apply makes the detached instruction v speak of the new scopes.
func (r scopeRenewal) apply(f *Function, v *Value) {
	if r == nil {
		return
	}
	for _, kind := range scopeKinds {
		v.SetMetadata(kind, r.list(f, v.Metadata(kind)))
	}
	if list := v.declaredScopes(); !list.IsNone() {
		v.SetOperand(0, metadataValue(r.list(f, list)))
	}
}

func (r scopeRenewal) list(f *Function, old Metadata) Metadata {
	if renewed, known := r[old]; known {
		return renewed
	}
	scopes := slices.Clone(old.content().operands)
	r[old] = old
	for i, scope := range scopes {
		if renewed, known := r[scope]; known {
			scopes[i] = renewed
		}
	}
	if !slices.Equal(scopes, old.content().operands) {
		r[old] = f.NewTuple(scopes...)
	}
	return r[old]
}
