; Valid IR that no compiler would print.
%list = type { %list*, [2 x %later] addrspace(1)*, void (%list*)* } %word = type i32
%later = type { %word }
@"" = global i8 1 @1 = global i8* @0
!0 = !{!{}
, !1} !1 = !{}
declare void
  @"use"(i8*,
  i64) declare i32 @llvm.ctlz.i32(i32)
define i32 @one_line(i32, i32 %"x") { add i32 %0, %x add i32 %2, %"\78" ret i32 %3 }
define { i32 } @braces(%list* %l) { ; }
	%a = getelementptr %list, %list* %l, i32 0, i32 0 ; {
  %b = bitcast %list** %a /* to
} */ to i8*
  %"" = mul i64 s0xFF, u0xFF call void @use(i8* %b, i64 %1)
  call void bitcast (void (i8*, i64)* @use to void (i32)*)(i32 4294967295)
  br label %-1a
-1a: br label %"2"
"2":
  br label %"3x.ok"
3x.ok: ret { i32 } { i32 1
}
  }
define float @floats(%word %w) {
  %old = call i32 @llvm.ctlz.i32(i32 %w)
  %h = fadd half 1.0, -2.5e+1
  %d = fadd double +1.0e400, 4.9406564584124654e-324
  %empty = extractvalue { [0 x i8] } { [0 x i8] [] }, 0
  br label %7
7:
  %9 = add i32 %w, %w
  br label %10
  ret float 0x7FF8000020000000
  uselistorder i32 %w, { 1, 0, 2 }
}
