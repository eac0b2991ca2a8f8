define i1 @src(i32 %x) {
  %above = icmp sgt i32 %x, 47
  %below = icmp slt i32 %x, 58
  %r = and i1 %above, %below
  ret i1 %r
}

define i1 @tgt(i32 %x) {
  %digit = add i32 %x, -48
  %r = icmp ult i32 %digit, 10
  ret i1 %r
}
