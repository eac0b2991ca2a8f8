// This file finds the declarations of alias scopes that nothing relies on.

package ir

import "slices"

// maxScopeUsers bounds the instructions that are looked at for one scope.
const maxScopeUsers = 64

// DeclaresIdleScope reports whether v declares one alias scope, which keeps no two accesses apart:
// that takes one with the scope in its !alias.scope, and one with it in its !noalias.
func (v *Value) DeclaresIdleScope() bool {
	if v.Op != OpCall || v.Block == nil || v.declaredScopes().NumOperands() != 1 {
		return false
	}
	scope := v.declaredScopes().Operand(0)
	users := v.Block.Func.scopeUsers(scope)
	if len(users) > maxScopeUsers {
		return false
	}
	for _, kind := range scopeKinds {
		lists := func(user *Value) bool {
			return !user.Erased() && slices.Contains(user.Metadata(kind).content().operands, scope)
		}
		if !slices.ContainsFunc(users, lists) {
			return true
		}
	}
	return false
}
