; A packet header is copied and written out, much as clang leaves it before optimising:
;
;   struct header { uint32_t length; uint32_t flags; };
;
;   void put_header(uint8_t *out, const struct header *in) {
;     struct header h = *in;
;     uint32_t size = h.length * 8;
;     out[0] = size >> 24; out[1] = size >> 16; out[2] = size >> 8; out[3] = size;
;   }
target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

%struct.header = type { i32, i32 }

define void @put_header(ptr %out, ptr %in) {
  %h = alloca %struct.header, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %h, ptr align 4 %in, i64 8, i1 false)
  %length = load i32, ptr %h, align 4
  %size = mul i32 %length, 8
  %shift0 = lshr i32 %size, 24
  %byte0 = trunc i32 %shift0 to i8
  store i8 %byte0, ptr %out, align 1
  %shift1 = lshr i32 %size, 16
  %byte1 = trunc i32 %shift1 to i8
  %out1 = getelementptr inbounds i8, ptr %out, i64 1
  store i8 %byte1, ptr %out1, align 1
  %shift2 = lshr i32 %size, 8
  %byte2 = trunc i32 %shift2 to i8
  %out2 = getelementptr inbounds i8, ptr %out, i64 2
  store i8 %byte2, ptr %out2, align 1
  %byte3 = trunc i32 %size to i8
  %out3 = getelementptr inbounds i8, ptr %out, i64 3
  store i8 %byte3, ptr %out3, align 1
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
