// Arrays of bytes that are written as strings.

package ir

// Bytes returns the content of a constant that was written c"...". For other arrays, use Element.
func (v *Value) Bytes() (string, bool) {
	if v.Op != OpAggregate || len(v.operands) > 0 {
		return "", false
	}
	return v.extra.text, true
}
