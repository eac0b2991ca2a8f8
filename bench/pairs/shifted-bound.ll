define i1 @src(i32 %x) {
  %high = lshr i32 %x, 5
  %r = icmp ult i32 %high, 77
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  %r = icmp ult i32 %x, 2464
  ret i1 %r
}
