package dsl

import (
	"strings"
	"testing"
)

// An editor parses each line as it is typed. A part of the grammar that can match nothing would spin or panic there.
func TestUnfinishedLines(t *testing.T) {
	lines := []string{
		`switch %x , label %a [ i32 1 , label %b ... ]`,
		`%r = tail call fastcc noundef i32 ( ptr , ... ) @f ( ptr align 8 %p ) nounwind [ "align" ( ptr %p ) ] , !tbaa M`,
		`%r = invoke @f ( ) to label %a unwind label %b`,
		`%r = phi [ %a , %b ] , ...`,
		`%r = add nsw if $(true) flags ( %a , %b ) <4 x T> %x , splat ( i8 1 ) when true`,
		`%r = landingpad T cleanup catch ptr null filter %x`,
		`%r = catchswitch within none [ label %a ] unwind to caller`,
		`%r = cmpxchg %p , %a , %b syncscope("x") acquire monotonic , align 4`,
		`br label %a via %b if %c else %d`,
		`move %v to $(x) , i32`,
		`for A , B in ( add , sub ) , ( or , xor )`,
	}
	for _, line := range lines {
		words := strings.Fields(line)
		for n := range words {
			for _, last := range []string{"[", "[ =", "(", ")", "]", ",", "=", "<", "label", "..."} {
				typed := strings.Join(words[:n+1], " ") + " " + last
				if _, err := Parse(NewSource("typed.rules", "rule r {\n"+typed+"\n=>\n}\n")); err == nil && strings.HasSuffix(last, "=") && !strings.Contains(typed, "when") {
					t.Errorf("%s was accepted", typed)
				}
			}
		}
	}
}
