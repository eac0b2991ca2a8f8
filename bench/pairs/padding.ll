define i64 @src(i64 %x) {
  %over = add i64 %x, 63
  %aligned = and i64 %over, -64
  %r = sub i64 %aligned, %x
  ret i64 %r
}

define i64 @tgt(i64 %x) {
  %neg = sub i64 0, %x
  %r = and i64 %neg, 63
  ret i64 %r
}
