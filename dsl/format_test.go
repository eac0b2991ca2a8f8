package dsl

import (
	"strings"
	"testing"
)

const tidy = `// The head.

import "a.rules" // why
def small(C, %v) = ult(C, 16) && !one_use(%v)
def long(x) =
  x > -1 // first
  // second
  && all(users(x),
    opcode(#) in ["a  b", "c"])

pass p once when target.has_feature("x") { // opens
  rule r {
    for OP, F in (and, bitand), (or, bitor)
    %a = add|sub nsw <4 x i32> %x, C
    %r = call { i32, i1 } @f(%a, %rest...)
    let n = width(%x) % 8 - 1
    =>
    %r = OP %x, $(F(C, -1)), align $(n > 1 ? n : 1) when n != 0
  }
}
`

const untidy = "\ufeff\n// The head.  \r\n\r\n\r\n\timport   \"a.rules\"// why\r\n" + `def small( C,%v )=ult(C,16)&&! one_use( %v )
def long(x)=
x>-1// first
        // second
&&all(users(x),
opcode(#)in["a  b","c"])

pass p once when target.has_feature( "x" ){// opens

rule r{
for OP,F in(and,bitand),(or,bitor)
%a=add | sub nsw <4 x i32> %x,C
%r = call { i32, i1 } @f ( %a , %rest... )
let n=width(%x) % 8-1 => %r = OP %x,$( F(C,- 1) ),align $(n>1?n:1) when n!=0

}}`

func TestFormat(t *testing.T) {
	for _, text := range []string{untidy, tidy} {
		got, err := Format("f.rules", []byte(text))
		if err != nil || string(got) != tidy {
			t.Errorf("got %v\n%s", err, got)
		}
	}
}

func withoutSpace(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), "")
}

func FuzzFormat(f *testing.F) {
	f.Add(tidy)
	f.Add(untidy)
	f.Add(" @\x00")
	f.Add("def f = '= >)")
	f.Fuzz(func(t *testing.T, text string) {
		once, err := Format("f.rules", []byte(text))
		if err != nil {
			return
		}
		if withoutSpace(string(once)) != withoutSpace(strings.TrimPrefix(text, "\ufeff")) {
			t.Fatalf("more than white space changed:\n%s", once)
		}
		if twice, err := Format("f.rules", once); err != nil || string(twice) != string(once) {
			t.Fatalf("not idempotent: %v\n%s\n%s", err, once, twice)
		}
	})
}
