package compiler_test

import (
	"strings"
	"testing"
)

func TestBlockErrors(t *testing.T) {
	const add = "%r = add %x, %y | => | "
	for _, test := range [][2]string{
		{"br label %a | a: | %v = add %x, 1 | b: | ret %v | => | unreachable", "3:1: %a has no terminator; write one, or a ... line for the rest of the block"},
		{"br label _ | a: | ret _ | => | unreachable", "3:1: no written edge leads to %a; write one, or `preds ...` after the label"},
		{"br label _ | a: preds ... | ret _ | => | unreachable", "2:1: no written operand or edge connects this line to the root"},
		{"a: | br label %a | a: | ret _ | => | unreachable", "4:1: %a is defined twice"},
		{"a: | br label %a | ret _ | => | unreachable", "4:1: this line follows a br, so a label must stand before it"},
		{"br %c, label %a | => | unreachable", "2:1: this br takes 2 labels"},
		{"%r = add %x, %y, label %a | => | %r = %x", "2:1: this add takes no label"},
		{"br %c, label %c, label %b | => | unreachable", "2:14: %c is a value, but a block is needed here"},
		{"br label %a via %b | => | unreachable", "2:17: via stands only in a replacement, on an edge to a block that exists already"},
		{"%r = phi [%a, %b], %c | => | %r = %a", "2:1: write phi [VALUE, %BLOCK], [VALUE, %BLOCK]"},
		{add + "%s = sub %x, %y | next: | %r = %s", "5:1: the block above this label has no terminator"},
		{add + "br label %b | a: | br label %b | b: | %r = %x", "5:1: no edge from the replacement's first block leads to %a"},
		{add + "br undef, label %a, label %b | a: | %s = sub %x, %y | br label %b | b: | %r = %s", "9:6: %s does not dominate this use"},
		{add + "br undef, label %a, label %b | a: | %r = sub %x, %y | br label %b | b:", "6:1: %r does not dominate what follows the root"},
		{add + "br undef, label %a, label %b | a: | br label %b | b: | %r = phi [%x, %a]", "8:1: this phi has no entry for the first block"},
		{add + "s: | br label %b | b: | %r = phi [%x, %s], [%y, %b]", "7:25: %b is not a predecessor of this block"},
		{add + "s: | br undef, label %s, label %b | b: | %r = %x", "5:17: %s is the upper half of the root's block"},
		{add + "br label %nowhere | b: | %r = %x", "4:10: %nowhere is not bound"},
		{add + "%r = phi [%x, %y]", "4:15: %y is a value, but a block is needed here"},
		{add + "copy %x", "4:1: copy needs a root that is a terminator"},
		{"br label %a | => | copy %a | call @f()", "4:1: this line needs a replacement whose last block ends in a terminator"},
		{"%r = add %x, %y | match %z = sub _, _ | => | %r = %x", "3:1: match needs a value that is bound already"},
	} {
		text := "rule r {\n" + strings.ReplaceAll(test[0], " | ", "\n") + "\n}\n"
		if got := messages(text); !strings.HasPrefix(got, test[1]) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}
