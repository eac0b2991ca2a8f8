package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/compiler"
)

// messages returns "line:column: message" for each error in text.
func messages(text string) string {
	_, err := compiler.Load("t.rules", text, compiler.Config{Table: builtin.Table()})
	if err == nil {
		return ""
	}
	var found []string
	for line := range strings.Lines(err.Error()) {
		if message, ok := strings.CutPrefix(line, "t.rules:"); ok {
			found = append(found, strings.TrimSpace(message))
		}
	}
	return strings.Join(found, "\n")
}

func TestRuleErrors(t *testing.T) {
	// In a body, | ends a line. The first line of a body is line 2.
	for _, test := range [][2]string{
		{"%r = mull %x, 1 | => | %r = %x", "2:6: unknown opcode mull; did you mean mul?"},
		{"%r = add %x | => | %r = %x", "2:1: add takes 2 operands"},
		{"%r = add %x, 1, 2 | => | %r = %x", "2:17: add takes 2 operands"},
		{"%r = add %x 1 | => | %r = %x", "2:13: unexpected 1 after the operand %x; commas separate operands"},
		{"%r = add %x, | => | %r = %x", "2:13: unexpected end of line; write %NAME = OPCODE OPERAND, OPERAND"},
		{"%r = add x, 0 | => | %r = 0", "2:10: x is not an operand: write %x for a value, or an upper-case name for a constant"},
		{"%r = add exact %x, 0 | => | %r = %x", "2:10: add cannot have the flag exact"},
		{"%r = add nws %x, 0 | => | %r = %x", "2:10: nws is not a type, or a flag that can stand here; did you mean nsw?"},
		{"%r = icmp lt %x, 0 | => | %r = true", "2:11: icmp needs a predicate, and lt is not one of eq ne ugt uge ult ule sgt sge slt sle"},
		{"%r = add i8 %x, 300 | => | %r = %x", "2:17: 300 does not fit in i8"},
		{"%r = fadd %x, 0 | => | %r = %x", "2:15: this operand is floating point: write 0.0"},
		{"%r = add i8 %x, i16 %y | => | %r = %x", "2:21: %y has type i16, but i8 is needed here"},
		{"%r = zext i32 %x to i8 | => | %r = 0", "2:1: "},
		{"%r = add %x, $(1) | => | %r = %x", "2:14: $(...) stands only in a replacement; bind a name here and test it with when"},
		{"%a = add %x, 1 | %r = add %x, 2 | => | %r = %x", "2:1: %a is unused: the pattern's last instruction is the root, and every other must feed it"},
		{"%r = add %a, 1 | %a = add %x, 2 | => | %r = %x", "3:1: %a is used before this line defines it; write definitions first"},
		{"%r = zext T %x to U | when ult(T, 1) | => | %r = 0", "3:6: ult takes (constant, constant), not (type, int)"},
		{"%r = shl T %x, T | => | %r = 0", "2:16: T is a type, but a value is needed here"},
		{"%r = add %x, 0 | %r = %x", "3:1: this line defines %r anew, but no => stands between the pattern and the replacement"},
		{"%r = add %x, 0", "1:1: this rule has no => between its pattern and its replacement"},
		{"%r = add %x, 0 | =>", "3:1: a replacement must follow =>"},
		{"=> | %r = 0", "1:1: this rule has no pattern"},
		{"%r = add %x, 0 | => | %s = %x", "4:1: the replacement ends with %s, but it must define the root, %r, anew or run an action"},
		{"%r = add %x, 0 | => | %r = sub %y, 0", "4:10: %y is not bound: neither the pattern nor an earlier line defines it"},
		{"%r = add %x, 0 | => | %r = sub %r, 0", "4:10: %r is the root, which this replacement removes"},
		{"%r = add %x, 0 | => | %x = sub 0, 0 | %r = %x", "4:1: %x is already defined; only the root, %r, can be defined anew"},
		{"%r = add %x, 0 | => | %r = ad %x, 0", "4:6: unknown opcode or action ad; did you mean add?"},
		{"%r = add %x, C | => | %r = add %x, $(C + 1", "4:14: this $( is never closed"},
		{"%r = add %x, C | let d = C | => | %r = add %x, d", "5:14: write $(d) to use it as an operand"},
		{"%r = add %x, C | let C = 1 | => | %r = %x", "3:5: C is already bound; to compare, write when"},
		{"%r = add %x, C | some y in C | => | %r = %x", "3:11: some needs a list, but this is a constant"},
		{"%r = add %x, C | => | when true | %r = %x", "4:1: when belongs before the =>"},
		{"%r = add %x, 0 | => | %t = trunc %x | %r = zext %t", "4:1: nothing says which type this trunc gives; write it"},
		{"%r = icmp eq %x, 0 | => | %r = icmp eq 1, 2", "4:14: nothing says which type 1 has; write one before it"},
		{"%r = icmp eq i32 %x, 0 | => | %r = %x", "4:6: %x has type i32, but i1 is needed here"},
		{"%r = zext %x | => | %r = %x", "4:6: this needs %x and its zext to have one type, but zext changes the width"},
		{"%w = zext %x | %r = and %w, C | => | %t = and %x, C | %r = zext %t", "5:1: this needs %x and its zext to have one type"},
		{"%r = add %x, C | => | %r = fneg C", "4:11: C is an integer constant, but fneg needs floating point"},
		{"%r = xor %x, %y | => | %r = fadd %x, %y", "4:11: %x is an integer, but fadd needs a floating-point number"},
		{"%r = sitofp %x | => | %r = %x", "4:6: %x is an integer, but a floating-point number is needed here"},
		{"%r = add %x, 0 | => | %r = null", "4:6: null is a pointer, but an integer is needed here"},
		{"%r = store %v, %p | => | %r = %v", "4:6: %v is a value, but void is needed here"},
		{"%r = add i8 %x, 0 | => | %r = 300", "4:6: 300 does not fit in i8"},
		{"%r = icmp eq %x, 0 | => | %r = 5", "4:6: 5 does not fit in i1"},
		{"%r = call @llvm.ctpp(%x) | => | %r = %x", "2:11: unknown intrinsic @llvm.ctpp;"},
		{"%r = ADD %x, 0 | => | %r = %x", "2:6: unknown opcode ADD; did you mean add?"},
		{"%r = add %x, C | if is_pow2(C) | => | %r = %x", "3:1: unknown opcode if; a guard starts with when"},
		{"%r = add %x, C | when C%2 == 0 | => | %r = %x", "3:7: a constant has no sign, so % is ambiguous: use urem(a, b) or srem(a, b)"},
		{"%r = add %x, C | when C = 0 | => | %r = %x", "3:8: unexpected =; to compare, write =="},
		{"%r = add %x, C | when one_use(C) | => | %r = %x", "3:6: one_use takes (value), not (constant), in one_use(C)"},
		{"%r = add %x, C | => | %r = add %x, C + 1", "4:16: unexpected +; a replacement computes an operand with $(...)"},
		{"%r = add %x, 0 | -> | %r = %x", "3:1: unexpected ->; the replacement follows =>"},
		{"%r = add %x, 0 | => | replace %r by %x", "4:1: write replace OLD with NEW; an operand is a name with % or in upper case, a literal or a $(...)"},
		{"%r = load %p, align 3 | => | erase %r", "2:21: an alignment is a power of two"},
		{"%b = br %c | => | %b = store 1, null", "4:1: a br can be replaced only by a terminator"},
		{"for A, B in (add, sub), mul | %r = A %x, 0 | => | %r = %x", "2:25: this has 1 words for 2 names"},
		{"%r = add %x, 0 | => | %r = add|sub %x, 0", "4:10: a replacement cannot have alternatives; name them in a for line"},
		{"%r = call @llvm.bswap(%x, %y) | => | %r = %x", "2:27: @llvm.bswap takes 1 operand"},
	} {
		text := "rule r {\n" + strings.ReplaceAll(test[0], " | ", "\n") + "\n}\n"
		if got := messages(text); !strings.HasPrefix(got, test[1]) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

const goodRule = "rule r {\n%r = add %x, 0\n=>\n%r = %x\n}\n"

func TestFileErrors(t *testing.T) {
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "def d%d = d%d + d%[2]d\n", i, i+1)
	}
	for _, test := range [][2]string{
		{"rul r {\n}", "1:1: expected a declaration such as rule, def, pass or import, not rul; did you mean rule?"},
		{"import peephole", `1:8: unexpected peephole; write import "FILE"`},
		{`import "peephole"`, "1:8: there is no file peephole, and no shipped file has that name; did you mean peephole.rules?"},
		{"pass p {\n}", "1:8: unexpected {; write pass NAME once|worklist|fixpoint [backward] [when CONDITION] {"},
		{"pass p once {\nrun p\n}", "2:1: run cannot stand inside a pass"},
		{"pass p once when 1 {\n}", "1:18: a condition must be a bool, but 1 is an int"},
		{"run nothing", "1:5: there is no pass nothing"},
		{goodRule + goodRule, "6:6: this file already has a rule named r"},
		{goodRule + "disable t.q", "6:9: there is no rule or pass t.q; did you mean t.r?"},
		{"def a(x) = x\noverride def a = 1", "2:14: an override must keep the parameters of a(x)"},
		{"def a(x) = is_pow(x)", "1:12: unknown function is_pow; did you mean is_pow2?"},
		{"def a = b\ndef b = a", "1:9: "},
		{
			"rule r {\n%r = add %x, C\nwhen C\nwhen D\n=>\n%r = %y\n}",
			"3:6: a condition must be a bool, but C is a constant\n4:6: D is not bound here\n6:6: %y is not bound",
		},
		{"target arch64", "1:8: "},
		{"}", "1:1: this } closes nothing"},
		{"\xff\xfer\x00u\x00", "1:1: this file is UTF-16 or UTF-32; save it as UTF-8"},
		{strings.Repeat("repeat {\n", 100), "17:1: blocks may nest at most 16 deep"},
		{doubling.String() + "def d40 = 1", "1:"},
		{
			"rule a {\n%r = add %x, 0\n=>\n%r = %y\n\nrule b {\n%r = mull %x, 1\n=>\n%r = %x\n}\ndisable c",
			"1:1: this block has no closing }\n7:6: unknown opcode mull; did you mean mul?\n11:9: there is no rule or pass c",
		},
	} {
		if got := messages(test[0]); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%.80s\n got %.300s\nwant %s", test[0], got, test[1])
		}
	}
}
