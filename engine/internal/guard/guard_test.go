package guard_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/engine/internal/builtin"
	"github.com/rewrite/rewrite/engine/internal/guard"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/internal/rule"
	"github.com/rewrite/rewrite/ir"
)

func expression(text string) *guard.Expression {
	return &guard.Expression{At: dsl.Span{Source: dsl.NewSource("guard", text), End: len(text)}, Table: builtin.Table()}
}

type scope map[string]*guard.Def

func (s scope) Def(name string) *guard.Def { return s[name] }
func (s scope) DefNames() []string         { return nil }
func (s scope) IsFile(string) bool         { return false }

// evaluate runs text with A = i8 200, B = i8 3, W = i128 2^100, Bit = i1 1 and an operand of 16 bits.
func evaluate(text string) (string, error) {
	c := &native.Context{Width: 16}
	defs := scope{}
	defs["twice"] = &guard.Def{Name: "twice", Params: []string{"x"}, Body: expression("x + x"), Scope: defs}
	defs["forever"] = &guard.Def{Name: "forever", Body: expression("forever + 1"), Scope: defs}
	env := guard.Env{Scope: defs}
	for slot, n := range []ir.Int{ir.NewInt(8, 200), ir.NewInt(8, 3), ir.NewInt(128, 1).Shl(100), ir.NewInt(1, 1)} {
		env.Vars = append(env.Vars, &rule.Var{Name: []string{"A", "B", "W", "Bit"}[slot], Kind: native.Constant, Slot: slot})
		native.Variables[ir.Int](c, native.Constant)[slot] = n
	}
	node, err := (&guard.Checker{}).Check(expression(text), env, len(env.Vars), true)
	if err != nil {
		return "", err
	}
	return node.Kind.Show(c, guard.Compile(node)), nil
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"A + A":                                "-112",
		"-B * 2":                               "-6",
		"A == 200 && A == -56":                 "true",
		"A == 456":                             "false",
		"A != 456":                             "true",
		"ult(A, 1024)":                         "true",
		"ult(1024, A)":                         "false",
		"ugt(A, -1000)":                        "true",
		"ult(A, -1)":                           "true",
		"slt(B, 200)":                          "true",
		"sgt(A, -200)":                         "true",
		"slt(Bit, 1)":                          "true",
		"Bit == 1 && Bit == -1":                "true",
		"ult(A, width(W) * 4)":                 "true",
		"ult(A, 0 - width(W) * 4)":             "false",
		"A + 256":                              "undefined",
		"sdiv(B, 200)":                         "undefined",
		"udiv(A, B - 3)":                       "undefined",
		"!(udiv(A, 0) == 1)":                   "undefined",
		"false && udiv(A, 0) == 1":             "false",
		"defined(udiv(A, 0))":                  "false",
		"A + W":                                "undefined",
		"shl(B, 8)":                            "undefined",
		"lshr(-1, B)":                          "31",
		"B + shl(1, 4)":                        "19",
		"shl(1, 15)":                           "-32768",
		"bitnot(shl(1, 2 + 1))":                "-9",
		"ult(3, 4)":                            "true",
		"W == 1267650600228229401496703205376": "true",
		"W == 0x10000000000000000000000000":    "true",
		"ult(A, 1267650600228229401496703205376)":         "true",
		"W + -1267650600228229401496703205376":            "0",
		"7 / 2 + 7 % 4":                                   "6",
		"9223372036854775807 + 1":                         "undefined",
		"B == 0 ? udiv(A, 0) : 5":                         "5",
		"B in [1, 2, 3] && A not in [1]":                  "true",
		"twice(B) + twice(2)":                             "10",
		"let x = B; let x = x + 1; x":                     "4",
		"map(filter([1, 2, 3], # > 1), # * 2)":            "[4, 6]",
		"len(filter([A, B], ult(#, 4)))":                  "1",
		"count([1, 2, 3], # != 2)":                        "2",
		"find([1, 2], # > 5)":                             "undefined",
		"all([1, 2], let a = #; any([2, 3], # == a + 1))": "true",
		"[1, 2][2]":                "undefined",
		"inverse(ult) == uge":      "true",
		"int_type(32) == i32":      "true",
		`"100%x&" == "100%x&"`:     "true",
		"B // é %x & comment\n+ 1": "4",
	} {
		if got, err := evaluate(text); err != nil || got != want {
			t.Errorf("%s = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"A / B":                         "1:3: a constant has no sign, so / is ambiguous: use udiv(a, b) or sdiv(a, b)",
		"A % B":                         "1:3: a constant has no sign, so % is ambiguous: use urem(a, b) or srem(a, b)",
		"A & B":                         "1:3: guards have no & operator: use bitand(a, b), or && for conditions",
		"A << 1":                        "1:3: guards have no << operator: use shl(a, b)",
		`"é" == "é" && A`:               "1:12: && needs bool, not bool and constant",
		"!B":                            "1:1: ! needs bool, not constant",
		"is_pow2(true)":                 "1:1: is_pow2 takes ",
		"A == i32":                      "1:3: cannot compare constant with type",
		"one_use(%x.addr)":              "1:9: %x.addr is not bound here",
		"log2":                          "1:1: log2 is a function: write log2(",
		"twice(1, 2)":                   "1:1: wrong number of arguments: twice(x) takes 1, not 2",
		"forever":                       "1:1: def forever uses itself",
		"let m = shl(1, 3); m":          "1:9: shl(1, 3) has no constant to take its width from",
		"A.size":                        "1:3: constant has no field size",
		"all(B, true)":                  "all takes a list (got constant)",
		"len(map([1], #))[0]":           "[] needs a list and an int, not (int, int)",
		"filter([1], # > 0)[0] && true": "&& needs bool, not int and bool",
		"first([1])":                    "1:1: unknown function first",
		"A +":                           "unexpected end of the expression",
		"A B":                           "1:3: unexpected B",
		"#":                             "1:1: ",
		strings.Repeat("twice(", 3000) + "1" + strings.Repeat(")", 3000): "guard:1:",
	} {
		if _, err := evaluate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %.300v, want %s", text, err, want)
		}
	}
}
