package ir

// An Intrinsic is a known llvm.* function.
type Intrinsic struct{ Name string }
