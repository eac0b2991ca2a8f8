; Every instruction and most constants, with bodies laid out as the writer prints them.
source_filename = "syntax.c"
target datalayout = "e-p1:32:32-i64:64-n32:64"
target triple = "x86_64-unknown-linux-gnu"
module asm "nop"

%pair = type { i32, %"in ner" }
%"in ner" = type <{ i8, [2 x i16] }>
%0 = type { ptr }
%unknown = type opaque

$group = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\0A\22\00", align 1
@table = dso_local global [2 x %pair] [%pair { i32 1, %"in ner" zeroinitializer }, %pair undef], section ".data;{", comdat($group), align 16, !note !0
@far = external thread_local(initialexec) addrspace(1) global %unknown #1
@weak = extern_weak global i8, no_sanitize_address
@huge = external global [18446744073709551615 x i8]
@small = externally_initialized global i64 u0xFF, code_model "small", partition "part"
@label = constant ptr blockaddress(@control, %target)
@"caf\C3\A9" = hidden alias i32, getelementptr inbounds (i8, ptr @table, i64 4)
@far.alias = alias i8, addrspacecast (ptr @table to ptr addrspace(1))
@chosen = ifunc void (), ptr @resolver

declare !note !0 i32 @printf(ptr noundef captures(none), ...) nounwind
declare cc 10 void @numbered(i32)
declare riscv_vls_cc(32) void @vector_convention()
declare spir_func void @far_function() addrspace(1)
declare void @take(ptr byval(%pair) align 4, i8 signext, float nofpclass(nan inf))
declare i32 @personality(...)
declare i64 @llvm.read_register.i64(metadata)

define ptr @resolver() prefix { i32 } { i32 1 } prologue i8 -112 !note !{} {
  ret ptr null
}

define <2 x i32> @arithmetic(i32 %a, i128 %wide, <2 x i32> %v, float %x, <vscale x 4 x i8> %s) #0 comdat($group) align 16 gc "shadow-stack" {
entry:
  %0 = add nuw nsw i32 %a, -1
  %1 = sub i32 %0, 2147483647
  %2 = mul i128 %wide, -170141183460469231731687303715884105728
  %3 = udiv exact i32 %a, 1000
  %4 = sdiv i32 %a, 100
  %5 = urem i32 %a, 10
  %6 = srem i32 %a, undef
  %7 = shl nuw <2 x i32> %v, <i32 1, i32 poison>
  %8 = lshr <2 x i32> %v, <i32 3, i32 3>
  %9 = ashr exact <2 x i32> %v, zeroinitializer
  %10 = and <vscale x 4 x i8> %s, splat (i8 7)
  %11 = or disjoint i32 %a, ptrtoint (ptr @table to i32)
  %"a b" = xor i1 true, false
  %f0 = fadd fast float %x, 1.500000e+00
  %f1 = fsub nnan ninf float %x, 0x3FB99999A0000000
  %f2 = fmul reassoc nsz arcp contract afn double -0.000000e+00, 0x7FF4000000000001
  %f3 = fdiv half 0xH3C00, 0xH0001
  %f4 = frem bfloat 0xR3F80, 0xRFFC1
  %f5 = fneg nnan x86_fp80 0xK3FFF8000000000000001
  %f6 = fcmp nnan uno fp128 0xL00000000000000013FFF000000000000, 0xL00000000000000000000000000000000
  %f7 = fadd ppc_fp128 0xM3FF00000000000000000000000000000, 0xM40000000000000000000000000000000
  %c = icmp samesign ult i32 %a, 5
  %pick = select nsz i1 %c, float %x, float 0x36A0000000000000, !prof !1
  %frozen = freeze i256 1
  %lane = extractelement <2 x i32> %v, i8 1
  %with = insertelement <2 x i32> %v, i32 %lane, i64 0
  %mixed = shufflevector <2 x i32> %v, <2 x i32> %with, <3 x i32> <i32 3, i32 poison, i32 0>
  %field = extractvalue %pair { i32 1, %"in ner" <{ i8 2, [2 x i16] [i16 3, i16 4] }> }, 1, 1, 0
  %both = insertvalue { i16, {} } poison, i16 %field, 0, !note !0
  ret <2 x i32> %with
}

define void @casts(i32 %0, ptr %1, double %2) {
  %4 = trunc nuw nsw i32 %0 to i8
  %5 = zext nneg i32 %0 to i64
  %6 = sext i32 %0 to i33
  %7 = fptrunc contract double %2 to float
  %8 = fpext double %2 to fp128
  %9 = fptoui double %2 to i1
  %10 = fptosi double %2 to i8
  %11 = uitofp nneg i32 %0 to half
  %12 = sitofp i32 %0 to half
  %13 = ptrtoint ptr %1 to i64
  %14 = ptrtoaddr ptr %1 to i64
  %15 = inttoptr i32 %0 to ptr addrspace(1), !dereferenceable !2
  %16 = bitcast i32 %0 to <4 x i8>
  %17 = addrspacecast ptr addrspace(1) @far.alias to ptr
  ret void
}

define void @memory(ptr %p, <2 x i64> %indices, i32 %n) {
  %a = alloca %pair
  %b = alloca inalloca i8, i32 %n, align 16
  %c = alloca swifterror ptr, align 8
  %d = alloca target("spirv.Image", float, 1, 0), align 8, addrspace(1)
  %e = getelementptr inbounds nuw %pair, ptr %a, i64 0, i32 1, i32 1, i32 %n
  %f = getelementptr nusw %0, ptr %p, <2 x i64> %indices
  %g = getelementptr %0, ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @table, i64 8)
  %h = load volatile i16, ptr %e, align 2, !range !3, !note !{!"in place", null, i8 1}
  %i = load atomic i32, ptr %p syncscope("agent") acquire, align 4
  store [3 x i8] c"a\5C\FF", ptr @"caf\C3\A9"
  store atomic volatile ptr dso_local_equivalent @resolver, ptr %p seq_cst, align 8
  store <2 x ptr> <ptr no_cfi @resolver, ptr ptrauth (ptr @0, i32 0)>, ptr %p, align 16
  fence syncscope("singlethread") release
  %j = cmpxchg weak volatile ptr %p, i32 0, i32 %n acq_rel monotonic, align 4
  %k = atomicrmw volatile usub_sat ptr %p, i32 1 monotonic
  %l = atomicrmw fmaximum ptr %p, float 1.000000e+00 syncscope("agent") release, align 4
  %m = va_arg ptr %p, double
  ret void
}

define i32 @calls(ptr %f, ...) {
  %a = tail call noundef range(i32 -1, 5) i32 (ptr, ...) @printf(ptr nonnull dereferenceable(4) @0, i32 1) #0
  notail call cc 10 void @numbered(i32 inreg 1) nounwind "key"="value"
  call spir_func addrspace(1) void @far_function()
  call void @take(ptr byval(%pair) align 4 %f, i8 signext 0, float nofpclass(nan inf) 0.000000e+00)
  %b = call nnan float %f() [ "deopt"(i32 %a, ptr %f), "empty"() ], !note !0
  %c = call i32 asm sideeffect inteldialect "mov $0, {1}", "=r,~{memory}"()
  %d = call i64 @llvm.read_register.i64(metadata !4)
  %e = call i32 @llvm.ctpop.i32(i32 %a)
  %r = musttail call i32 (ptr, ...) @calls(ptr %f, ...)
  ret i32 %r
}

define void @control(i32 %n, ptr %to) {
  switch i32 %n, label %target [
    i32 0, label %1
    i32 -1, label %1
  ], !note !0

1:                                                ; preds = %1, %0, %0
  %i = phi i32 [ 0, %0 ], [ 0, %0 ], [ %next, %1 ], !note !0
  %next = add i32 %i, 1
  br i1 undef, label %1, label %"a label"

"a label":                                        ; preds = %1
  indirectbr ptr %to, [label %target, label %end]

target:                                           ; preds = %"a label", %0
  callbr void asm "", "!i"()
          to label %end [label %stop]

end:                                              ; preds = %target, %"a label"
  ret void

stop:                                             ; preds = %target
  unreachable
}

define void @landing() personality ptr @personality {
  %1 = invoke i32 (ptr, ...) @printf(ptr null)
          to label %2 unwind label %3

2:                                                ; preds = %0
  ret void

3:                                                ; preds = %0
  %4 = landingpad { ptr, i32 }
          cleanup
          catch ptr @0
          filter [1 x ptr] [ptr @0]
  resume { ptr, i32 } %4
}

define void @funclets() personality ptr @personality {
entry:
  invoke void @landing()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %clean

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null, i32 64]
  call void @landing() [ "funclet"(token %catch) ]
  catchret from %catch to label %done

clean:                                            ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

done:                                             ; preds = %handler, %entry
  ret void
}

define void @debug(i32 %x) !dbg !7 {
  %slot = alloca i32, align 4, !DIAssignID !10
    #dbg_declare(ptr %slot, !8, !DIExpression(), !9)
    #dbg_assign(i32 poison, !8, !DIExpression(), !10, ptr %slot, !DIExpression(DW_OP_deref), !9)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
    #dbg_value(!{}, !8, !DIExpression(DW_OP_LLVM_fragment, 8, 16), !9)
    #dbg_label(!11, !9)
  %y = add i32 %x, 1, !dbg !9
  ret void, !dbg !DILocation(line: 2, scope: !7)
}

attributes #0 = { nounwind memory(read, argmem: readwrite) alignstack=16 "target-features"="+a,-b" "flag" }
attributes #1 = { "bss-section"="x" }

!llvm.dbg.cu = !{!5}
!llvm.module.flags = !{!12}
!named\20thing = !{!0, !DIExpression()}

!0 = !{!"text = @", i64 -3, null, ptr @table}
!1 = !{!"branch_weights", i32 1, i32 2}
!2 = !{i64 8}
!3 = !{i16 0, i16 9}
!4 = !{!"rsp"}
!5 = distinct !DICompileUnit(language: DW_LANG_C11, file: !6, emissionKind: FullDebug)
!6 = !DIFile(filename: "syntax.c", directory: "")
!7 = distinct !DISubprogram(name: "debug", type: !DISubroutineType(types: !{null}), flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition, unit: !5)
!8 = !DILocalVariable(name: "x", scope: !7, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!9 = !DILocation(line: 1, column: 2, scope: !7)
!10 = distinct !DIAssignID()
!11 = !DILabel(scope: !7, name: "here", file: !6, line: 1)
!12 = !{i32 2, !"Debug Info Version", i32 3}
