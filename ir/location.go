// Source locations of instructions that leave their place.

package ir

// DropLine takes the source line from an instruction that is to run where the source does not
// have it, so that a debugger does not step there. A call keeps its scope, in case it is inlined.
func (v *Value) DropLine() {
	location := v.Metadata("dbg")
	if v.Op == OpCall && !location.IsNone() {
		v.SetMetadata("dbg", v.Func().NewLocation(0, 0, location.Field("scope"), location.Field("inlinedAt")))
	} else {
		v.SetMetadata("dbg", Metadata{})
	}
}
