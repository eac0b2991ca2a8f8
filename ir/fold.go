package ir

// Fold returns the constant that v computes, or nil.
func Fold(v *Value) *Value { return v.Block.Func.fold(v) }

func (f *Function) fold(v *Value) *Value { return nil }
