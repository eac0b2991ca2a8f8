package interp

import (
	"errors"
	"strings"
	"testing"
)

func module(order, body string) []byte {
	return []byte(`target datalayout = "` + order + `"
@g = global [4 x i8] c"\01\02\03\04", align 4
declare void @seen(i32)
declare i32 @llvm.bswap.i32(i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define i32 @f(i32 %x) {
entry:
` + strings.ReplaceAll(body, "; ", "\n") + "\n}\n")
}

// Each body must be equal to its result: each must refine the other.
func TestResults(t *testing.T) {
	const x = 0x11223344
	for _, test := range []struct{ body, little, big string }{
		{"%r = load i32, ptr @g", "u0x04030201", "u0x01020304"},
		{"%v = load <2 x i16>, ptr @g; %e = extractelement <2 x i16> %v, i32 1; %r = zext i16 %e to i32", "u0x0403", "u0x0304"},
		{"%r = bitcast <2 x i16> <i16 1, i16 2> to i32", "u0x00020001", "u0x00010002"},
		{"%s = alloca {i8, i32}; store {i8, i32} {i8 1, i32 7}, ptr %s; %p = getelementptr i8, ptr %s, i64 4; %r = load i32, ptr %p", "7", "7"},
		{"%s = alloca i32; call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr @g, i64 2, i1 false); %v = load i32, ptr %s; %r = and i32 %v, 0", "0", "0"},
		{"%s = alloca i32; %r = load i32, ptr %s", "undef", "undef"},
		{"%a = insertvalue {i8, [2 x i32]} poison, i32 5, 1, 1; %r = extractvalue {i8, [2 x i32]} %a, 1, 1", "5", "5"},
		{"%r = call i32 @llvm.bswap.i32(i32 %x)", "u0x44332211", "u0x44332211"},
		{"%r = call i32 @llvm.fshl.i32(i32 %x, i32 0, i32 8)", "u0x22334400", "u0x22334400"},
		{"%r = shl nuw i32 %x, 4", "poison", "poison"},
		{"br label %l; l:; %i = phi i32 [0, %entry], [%r, %l]; %r = add i32 %i, 3; %c = icmp slt i32 %r, 10; br i1 %c, label %l, label %e; e:", "12", "12"},
	} {
		for order, result := range map[string]string{"e": test.little, "E": test.big} {
			computed, stated := module(order, test.body+"; ret i32 %r"), module(order, "ret i32 "+result)
			if err := errors.Join(Compare(computed, stated, "f", x), Compare(stated, computed, "f", x)); err != nil {
				t.Errorf("%s, order %s: %v", test.body, order, err)
			}
		}
	}
}

func TestDifferencesAreFound(t *testing.T) {
	for after, want := range map[string]string{
		"ret i32 1":                                 "return",
		"ret i32 undef":                             "undef",
		"store i8 9, ptr @g; ret i32 0":             "byte 0 of @g",
		"call void @seen(i32 1); ret i32 0":         "call @seen",
		"%v = load i64, ptr @g, align 1; ret i32 0": "out of bounds",
		"%v = load i32, ptr @g, align 8; ret i32 0": "not aligned",
		"%p = getelementptr inbounds i8, ptr @g, i64 5; %q = getelementptr i8, ptr %p, i64 -5; %v = load i8, ptr %q; ret i32 0": "an address is poison",
	} {
		err := Compare(module("e", "ret i32 0"), module("e", after), "f", 0)
		if err == nil || errors.Is(err, ErrUndefined) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", after, err, want)
		}
	}
	if err := Compare(module("e", "%r = udiv i32 1, %x; ret i32 %r"), module("e", "ret i32 0"), "f", 0); !errors.Is(err, ErrUndefined) {
		t.Errorf("a division by zero gave %v", err)
	}
}
