package rule

import (
	"strings"

	"github.com/rewrite/rewrite/ir"
)

// This file matches the name of an intrinsic against a family, such as "llvm.x86.{sse2,avx2}.pslli.*".

// maxWildcards bounds the stars and groups of a family, and so the time that a match takes.
const maxWildcards = 6

// IsFamily reports whether a callee's name stands for several intrinsics.
func IsFamily(name string) bool {
	return strings.HasPrefix(name, "llvm.") && strings.ContainsAny(name, "*{}")
}

// IsValidFamily reports whether the braces pair up and hold only plain names, and the wildcards are few.
func IsValidFamily(family string) bool {
	inGroup := false
	for _, c := range family {
		if inGroup && (c == '{' || c == '*') || !inGroup && c == '}' {
			return false
		}
		inGroup = c == '{' || inGroup && c != '}'
	}
	return !inGroup && strings.Count(family, "*")+strings.Count(family, "{") <= maxWildcards
}

// IsUnknownIntrinsic reports whether v calls an intrinsic that package ir does not know, such as one of a machine.
func IsUnknownIntrinsic(v *ir.Value) bool {
	return v.Op.IsCall() && v.Intrinsic() == nil && v.Callee().Op == ir.OpGlobal && strings.HasPrefix(v.Callee().Name, "llvm.")
}

// CallsFamily reports whether the line's callee is a family of intrinsics.
func (in *Instruction) CallsFamily() bool { return in.Callee != nil && in.Callee.Form == Family }

// callsUnknownIntrinsic reports whether the line matches only calls for which IsUnknownIntrinsic holds.
func (in *Instruction) callsUnknownIntrinsic() bool {
	return in.CallsFamily() || in.Callee != nil && in.Callee.Form == Global && strings.HasPrefix(in.Callee.Name, "llvm.") && ir.LookupIntrinsic(in.Callee.Name) == nil
}

// InFamily reports whether a name belongs to a valid family, in which * is any text and {a,b} is one of those.
func InFamily(name, family string) bool {
	const longest = 128
	for ; family != "" && family[0] != '*' && family[0] != '{'; name, family = name[1:], family[1:] {
		if name == "" || name[0] != family[0] {
			return false
		}
	}
	switch {
	case family == "" || len(name) > longest:
		return name == ""
	case family == "*":
		return true
	case family[0] == '*':
		return InFamily(name, family[1:]) || name != "" && InFamily(name[1:], family)
	}
	choices, rest, _ := strings.Cut(family[1:], "}")
	for choice := range strings.SplitSeq(choices, ",") {
		if after, ok := strings.CutPrefix(name, choice); ok && InFamily(after, rest) {
			return true
		}
	}
	return false
}
