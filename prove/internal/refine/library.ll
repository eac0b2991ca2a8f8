; What the functions of the C library do, where an int has 32 bits and a size_t has 64.
; A comparison may give any number of the right sign. A format may be plain text or "%s", with one argument.

declare void @output(ptr, i64)
declare ptr @formatted(ptr, ptr)

define i64 @strnlen(ptr noundef %s, i64 noundef %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %read ]
  %full = icmp eq i64 %i, %n
  br i1 %full, label %done, label %read
read:
  %at = getelementptr i8, ptr %s, i64 %i
  %c = load i8, ptr %at
  %next = add i64 %i, 1
  %ends = icmp eq i8 %c, 0
  br i1 %ends, label %done, label %test
done:
  ret i64 %i
}

define i64 @strlen(ptr noundef %s) {
  %n = call i64 @strnlen(ptr %s, i64 -1)
  ret i64 %n
}

; Where the byte first is among n, or n. If %text is set, a zero ends the search too.
define i64 @helper.find(ptr %s, i8 %wanted, i64 %n, i1 %text) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %differs ]
  %full = icmp eq i64 %i, %n
  br i1 %full, label %absent, label %read
read:
  %at = getelementptr i8, ptr %s, i64 %i
  %c = load i8, ptr %at
  %same = icmp eq i8 %c, %wanted
  br i1 %same, label %found, label %differs
differs:
  %next = add i64 %i, 1
  %zero = icmp eq i8 %c, 0
  %ends = and i1 %zero, %text
  br i1 %ends, label %absent, label %test
found:
  ret i64 %i
absent:
  ret i64 %n
}

define ptr @helper.search(ptr %s, i32 %c, i64 %n, i1 %text) {
  %byte = trunc i32 %c to i8
  %i = call i64 @helper.find(ptr %s, i8 %byte, i64 %n, i1 %text)
  %absent = icmp eq i64 %i, %n
  %at = getelementptr i8, ptr %s, i64 %i
  %r = select i1 %absent, ptr null, ptr %at
  ret ptr %r
}

define ptr @memchr(ptr noundef %s, i32 noundef %c, i64 noundef %n) {
  %r = call ptr @helper.search(ptr %s, i32 %c, i64 %n, i1 false)
  ret ptr %r
}

define ptr @strchr(ptr noundef %s, i32 noundef %c) {
  %n = call i64 @strlen(ptr %s)
  %r = call ptr @helper.search(ptr %s, i32 %c, i64 -1, i1 true)
  ret ptr %r
}

define ptr @strrchr(ptr noundef %s, i32 noundef %c) {
entry:
  %wanted = trunc i32 %c to i8
  br label %read
read:
  %i = phi i64 [ 0, %entry ], [ %next, %read ]
  %earlier = phi ptr [ null, %entry ], [ %latest, %read ]
  %at = getelementptr i8, ptr %s, i64 %i
  %byte = load i8, ptr %at
  %same = icmp eq i8 %byte, %wanted
  %latest = select i1 %same, ptr %at, ptr %earlier
  %next = add i64 %i, 1
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %read
done:
  ret ptr %latest
}

; How many bytes at the start of %s are in the set or, if %inside is false, are not.
define i64 @helper.span(ptr %s, ptr %set, i1 %inside) {
entry:
  br label %read
read:
  %i = phi i64 [ 0, %entry ], [ %next, %search ]
  %at = getelementptr i8, ptr %s, i64 %i
  %c = load i8, ptr %at
  %ends = icmp eq i8 %c, 0
  br i1 %ends, label %done, label %search
search:
  %place = call i64 @helper.find(ptr %set, i8 %c, i64 -1, i1 true)
  %member = icmp ne i64 %place, -1
  %counts = icmp eq i1 %member, %inside
  %next = add i64 %i, 1
  br i1 %counts, label %read, label %done
done:
  ret i64 %i
}

define i64 @strspn(ptr noundef %s, ptr noundef %set) {
  %n = call i64 @helper.span(ptr %s, ptr %set, i1 true)
  ret i64 %n
}

define i64 @strcspn(ptr noundef %s, ptr noundef %set) {
  %n = call i64 @helper.span(ptr %s, ptr %set, i1 false)
  ret i64 %n
}

define ptr @strpbrk(ptr noundef %s, ptr noundef %set) {
  %n = call i64 @helper.span(ptr %s, ptr %set, i1 false)
  %at = getelementptr i8, ptr %s, i64 %n
  %c = load i8, ptr %at
  %ends = icmp eq i8 %c, 0
  %r = select i1 %ends, ptr null, ptr %at
  ret ptr %r
}

; The difference of the first two bytes among n that differ, or 0. If %text is set, a zero ends the comparison too.
define i32 @helper.difference(ptr %a, ptr %b, i64 %n, i1 %text) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %same ]
  %full = icmp eq i64 %i, %n
  br i1 %full, label %equal, label %read
read:
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %b, i64 %i
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %agree = icmp eq i8 %x, %y
  br i1 %agree, label %same, label %differ
same:
  %next = add i64 %i, 1
  %zero = icmp eq i8 %x, 0
  %ends = and i1 %zero, %text
  br i1 %ends, label %equal, label %test
differ:
  %left = zext i8 %x to i32
  %right = zext i8 %y to i32
  %difference = sub i32 %left, %right
  ret i32 %difference
equal:
  ret i32 0
}

define i32 @helper.compare(ptr %a, ptr %b, i64 %n, i1 %text) {
  %difference = call i32 @helper.difference(ptr %a, ptr %b, i64 %n, i1 %text)
  %any = freeze i32 poison
  %sign = call i32 @llvm.scmp.i32.i32(i32 %difference, i32 0)
  %its = call i32 @llvm.scmp.i32.i32(i32 %any, i32 0)
  %will_do = icmp eq i32 %sign, %its
  %r = select i1 %will_do, i32 %any, i32 %sign
  ret i32 %r
}

define i32 @strcmp(ptr noundef %a, ptr noundef %b) {
  %r = call i32 @helper.compare(ptr %a, ptr %b, i64 -1, i1 true)
  ret i32 %r
}

define i32 @strncmp(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %r = call i32 @helper.compare(ptr %a, ptr %b, i64 %n, i1 true)
  ret i32 %r
}

; It may read all the bytes, wherever the first difference is.
define i32 @memcmp(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
entry:
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %compare, label %read
read:
  %last = sub i64 %n, 1
  %p = getelementptr inbounds nuw i8, ptr %a, i64 %last
  %q = getelementptr inbounds nuw i8, ptr %b, i64 %last
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  br label %compare
compare:
  %r = call i32 @helper.compare(ptr %a, ptr %b, i64 %n, i1 false)
  ret i32 %r
}

; It says only whether the bytes differ, so the sign may be either.
define i32 @bcmp(ptr noundef %a, ptr noundef %b, i64 noundef %n) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 %n)
  %opposite = sub i32 0, %order
  %flips = freeze i1 poison
  %r = select i1 %flips, i32 %opposite, i32 %order
  ret i32 %r
}

define ptr @strstr(ptr noundef %s, ptr noundef %part) {
entry:
  %n = call i64 @strlen(ptr %part)
  %whole = call i64 @strlen(ptr %s)
  br label %compare
compare:
  %i = phi i64 [ 0, %entry ], [ %next, %differs ]
  %at = getelementptr i8, ptr %s, i64 %i
  %difference = call i32 @helper.difference(ptr %at, ptr %part, i64 %n, i1 true)
  %same = icmp eq i32 %difference, 0
  br i1 %same, label %found, label %differs
differs:
  %next = add i64 %i, 1
  %c = load i8, ptr %at
  %ends = icmp eq i8 %c, 0
  br i1 %ends, label %absent, label %compare
found:
  ret ptr %at
absent:
  ret ptr null
}

define ptr @memcpy(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret ptr %to
}

define ptr @memmove(ptr %to, ptr %from, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  ret ptr %to
}

define ptr @mempcpy(ptr noundef %to, ptr noundef %from, i64 noundef %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
  %end = getelementptr i8, ptr %to, i64 %n
  ret ptr %end
}

define ptr @memset(ptr %to, i32 %c, i64 %n) {
  %byte = trunc i32 %c to i8
  call void @llvm.memset.p0.i64(ptr %to, i8 %byte, i64 %n, i1 false)
  ret ptr %to
}

define ptr @stpcpy(ptr noundef %to, ptr noundef %from) {
  %n = call i64 @strlen(ptr %from)
  %size = add i64 %n, 1
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  %end = getelementptr i8, ptr %to, i64 %n
  ret ptr %end
}

define ptr @strcpy(ptr noundef %to, ptr noundef %from) {
  %end = call ptr @stpcpy(ptr %to, ptr %from)
  ret ptr %to
}

define ptr @strncpy(ptr noundef %to, ptr noundef %from, i64 noundef %size) {
  %n = call i64 @strnlen(ptr %from, i64 %size)
  %end = call ptr @mempcpy(ptr %to, ptr %from, i64 %n)
  %spare = sub i64 %size, %n
  call void @llvm.memset.p0.i64(ptr %end, i8 0, i64 %spare, i1 false)
  ret ptr %to
}

define ptr @strncat(ptr noundef %to, ptr noundef %from, i64 noundef %bound) {
  %used = call i64 @strlen(ptr %to)
  %n = call i64 @strnlen(ptr %from, i64 %bound)
  %start = getelementptr i8, ptr %to, i64 %used
  %end = call ptr @mempcpy(ptr %start, ptr %from, i64 %n)
  store i8 0, ptr %end
  ret ptr %to
}

define ptr @strcat(ptr noundef %to, ptr noundef %from) {
  %r = call ptr @strncat(ptr %to, ptr %from, i64 -1)
  ret ptr %r
}

; The text that a format prints. That of any but the two simple kinds is unknown.
define ptr @helper.text(ptr %format, ptr %argument) {
entry:
  %place = call i64 @helper.find(ptr %format, i8 37, i64 -1, i1 true)
  switch i64 %place, label %other [
    i64 -1, label %plain
    i64 0, label %second
  ]
second:
  %p = getelementptr i8, ptr %format, i64 1
  %letter = load i8, ptr %p
  %is_s = icmp eq i8 %letter, 115
  br i1 %is_s, label %third, label %other
third:
  %q = getelementptr i8, ptr %format, i64 2
  %last = load i8, ptr %q
  %ends = icmp eq i8 %last, 0
  br i1 %ends, label %string, label %other
plain:
  ret ptr %format
string:
  ret ptr %argument
other:
  %text = call ptr @formatted(ptr %format, ptr %argument)
  ret ptr %text
}

define i32 @printf(ptr noundef %format, ptr noundef %argument) {
entry:
  %text = call ptr @helper.text(ptr %format, ptr %argument)
  %n = call i64 @strlen(ptr %text)
  %empty = icmp eq i64 %n, 0
  br i1 %empty, label %done, label %print
print:
  call void @output(ptr %text, i64 %n)
  br label %done
done:
  %count = trunc i64 %n to i32
  ret i32 %count
}

define i32 @sprintf(ptr noundef %to, ptr noundef %format, ptr noundef %argument) {
  %text = call ptr @helper.text(ptr %format, ptr %argument)
  %n = call i64 @strlen(ptr %text)
  %end = call ptr @stpcpy(ptr %to, ptr %text)
  %count = trunc i64 %n to i32
  ret i32 %count
}

define i32 @snprintf(ptr noundef %to, i64 noundef %size, ptr noundef %format, ptr noundef %argument) {
entry:
  %text = call ptr @helper.text(ptr %format, ptr %argument)
  %n = call i64 @strlen(ptr %text)
  %only_counts = icmp eq i64 %size, 0
  br i1 %only_counts, label %done, label %copy
copy:
  %room = sub i64 %size, 1
  %stored = call i64 @llvm.umin.i64(i64 %n, i64 %room)
  %end = call ptr @mempcpy(ptr %to, ptr %text, i64 %stored)
  store i8 0, ptr %end
  br label %done
done:
  %count = trunc i64 %n to i32
  ret i32 %count
}

define i32 @abs(i32 noundef %x) {
  %negative = icmp slt i32 %x, 0
  %opposite = sub nsw i32 0, %x
  %r = select i1 %negative, i32 %opposite, i32 %x
  ret i32 %r
}

define i64 @labs(i64 noundef %x) {
  %negative = icmp slt i64 %x, 0
  %opposite = sub nsw i64 0, %x
  %r = select i1 %negative, i64 %opposite, i64 %x
  ret i64 %r
}

define i64 @llabs(i64 noundef %x) {
  %negative = icmp slt i64 %x, 0
  %opposite = sub nsw i64 0, %x
  %r = select i1 %negative, i64 %opposite, i64 %x
  ret i64 %r
}
