package ir

import (
	"strings"
	"testing"
)

func functionWithBody(t *testing.T, body string) *Function {
	t.Helper()
	return functionIn(t, "declare i8 @g() declare i8 @llvm.abs.i8(i8, i1)\ndefine i8 @f(i1 %c, i8 %x) personality ptr @g {\n"+
		strings.ReplaceAll(body, "; ", "\n")+"\n}")
}

func TestVerifyInput(t *testing.T) {
	const invoke = "%v = invoke i8 @g() to label %ok unwind label %pad; pad: landingpad i8 cleanup; "
	for body, want := range map[string]string{
		"ret i8 0; dead: %a = add i8 %a, 1; ret i8 %a":                                    "",
		invoke + "br label %ok; ok: %p = phi i8 [%v, %0], [0, %pad]; ret i8 %p":           "",
		invoke + "ret i8 0; ok: br i1 %c, label %ok, label %end; end: ret i8 %v":          "",
		invoke + "br label %ok; ok: ret i8 %v":                                            "in.ll:6:5: %v does not dominate",
		invoke + "ret i8 %v; ok: ret i8 0":                                                "%v does not dominate",
		"%a = add i8 %b, 1; %b = add i8 %x, 1; ret i8 %a":                                 "in.ll:3:1: %b does not dominate",
		"br i1 %c, label %t, label %e; t: %a = add i8 %x, 1; br label %e; e: ret i8 %a":   "%a does not dominate",
		"br i1 %c, label %t, label %e; t: br label %e; e: %p = phi i8 [1, %t]; ret i8 %p": "one entry for each edge",
		"br i1 %c, label %e, label %e; e: %p = phi i8 [1, %0], [2, %0]; ret i8 %p":        "different values from %0",
		"br label %e; e: add i8 %x, 1; %p = phi i8 [1, %0]; ret i8 %p":                    "at the start of its block",
		"top: br label %top": "entry block",
		"br label %pad; pad: landingpad i8 cleanup; ret i8 0":      "reached by unwinding",
		"%a = call i8 @llvm.abs.i8(i8 %x, i1 %c); ret i8 %a":       "must be a number",
		"%a = musttail call i8 @g(); %b = add i8 %a, 1; ret i8 %b": "followed by ret",
	} {
		err := Verify(functionWithBody(t, body))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func TestVerifyChanges(t *testing.T) {
	for want, damage := range map[string]func(add *Value){
		"mixes i8 and i16":      func(add *Value) { add.SetOperand(1, Zero(I16)) },
		"cannot be exact":       func(add *Value) { add.SetFlags(Exact) },
		"detached":              func(add *Value) { add.SetOperand(1, add.Clone()) },
		"no terminator":         func(add *Value) { add.Next().Erase() },
		"counts 2 uses":         func(add *Value) { add.numUses++ },
		"missing from the list": func(add *Value) { add.operands[0].unlink() },
		"out of date":           func(add *Value) { add.Block.Preds = []*Block{add.Block} },
		"does not dominate":     func(add *Value) { NewBuilder(add).Unary(OpFreeze, 0, add) },
	} {
		f := functionWithBody(t, "%a = add i8 %x, 1; ret i8 %a")
		damage(f.Entry().First())
		if err := Verify(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestShape(t *testing.T) {
	pair, ptrs := VectorType(2, I32, false), VectorType(2, Ptr, false)
	record := StructType([]*Type{I8, pair}, false)
	for _, test := range []struct {
		shape Shape
		want  string
	}{
		{Shape{Op: OpICmp, Pred: PredEQ, Operands: []*Type{ptrs, ptrs}}, "<2 x i1>"},
		{Shape{Op: OpGEP, Elem: I8, Operands: []*Type{Ptr, pair}}, "<2 x ptr>"},
		{Shape{Op: OpExtractValue, Indices: []int{1}, Operands: []*Type{record}}, "<2 x i32>"},
		{Shape{Op: OpBitCast, Type: Double, Operands: []*Type{pair}}, "double"},
		{Shape{Op: OpBitCast, Type: I64, Operands: []*Type{Ptr}}, "bitcast cannot convert ptr to i64"},
		{Shape{Op: OpZExt, Type: I8, Operands: []*Type{I8}}, "zext cannot convert i8 to i8"},
		{Shape{Op: OpAdd, Operands: []*Type{Float, Float}}, "add needs integer operands, not float"},
		{Shape{Op: OpAdd, Operands: []*Type{I8}}, "add cannot take 1 operands"},
		{Shape{Op: OpStore, Operands: []*Type{Ptr, I8}}, "store needs a pointer, not i8"},
		{Shape{Op: OpExtractValue, Indices: []int{1, 0}, Operands: []*Type{record}}, "extractvalue finds no member 0 in <2 x i32>"},
		{Shape{Op: OpGEP, Elem: record, Operands: []*Type{Ptr, I32, I32}}, "getelementptr needs an i32 constant below 2 to select a field of { i8, <2 x i32> }"},
	} {
		result, err := test.shape.Result()
		if err != nil && err.Error() != test.want || err == nil && result.String() != test.want {
			t.Errorf("got %v, %v; want %s", result, err, test.want)
		}
	}
}
