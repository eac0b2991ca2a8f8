// Quoting and escaping of names and strings.

package ir

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// RealName returns the name that a Value.Name or Function.Name stands for: café for "caf\C3\A9".
// It leaves out a leading \01, which only tells LLVM not to add the platform's prefix.
func RealName(spelled string) string {
	if !isQuoted(spelled) {
		return spelled
	}
	return strings.TrimPrefix(unquote(spelled), "\x01")
}

// CanonicalName returns the Value.Name of what a user writes after an @ or a %.
// It gives the same result for café, "café" and "caf\C3\A9".
func CanonicalName(written string) string {
	switch {
	case isQuoted(written):
		return canonicalQuotedName(written)
	case digitsEnd(written, 0) == len(written):
		return written
	}
	return spellName(written)
}

// ReadableName returns a Value.Name or Function.Name as a message shows it: with letters in place
// of their escapes, and in quotes only if it has spaces or punctuation. CanonicalName undoes it.
func ReadableName(spelled string) string {
	if !isQuoted(spelled) {
		return spelled
	}
	name := unquote(spelled)
	isPlain := func(r rune) bool { return r < utf8.RuneSelf && isNameByte[r] || unicode.In(r, unicode.L, unicode.M) }
	needsEscape := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) }
	switch {
	case name == "" || strings.ContainsFunc(name, needsEscape):
		return spelled
	case isDigit(name[0]) || strings.TrimFunc(name, isPlain) != "":
		return `"` + name + `"`
	}
	return name
}

func isQuoted(s string) bool { return len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"' }

// unquote returns the bytes that a string or name stands for.
func unquote(s string) string {
	if strings.HasPrefix(s, `"`) {
		s = s[1 : len(s)-1]
	}
	return unescape(s)
}

func unescape(s string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' && i+1 < len(s) && s[i+1] == '\\' {
			i++
		} else if c == '\\' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c = byte(n)
				i += 2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func needsEscape(c byte) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }

func appendQuoted(b []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	b = append(b, '"')
	for i := range len(s) {
		if c := s[i]; needsEscape(c) {
			b = append(b, '\\', hex[c>>4], hex[c&15])
		} else {
			b = append(b, c)
		}
	}
	return append(b, '"')
}

func isBareName(s string) bool { return s != "" && !isDigit(s[0]) && nameEnd(s, 0) == len(s) }

// spellName returns the one spelling of a name that this package uses: quoted only if it must be.
func spellName(name string) string {
	if isBareName(name) {
		return name
	}
	return string(appendQuoted(nil, name))
}

// canonicalName respells a name token, so that %x, %"x" and %"\78" compare equal.
func canonicalName(text string) string {
	if text[0] != '"' {
		return text
	}
	return canonicalQuotedName(text)
}

func canonicalQuotedName(text string) string {
	inside := text[1 : len(text)-1]
	if isBareName(inside) {
		return inside
	}
	for i := range len(inside) {
		if needsEscape(inside[i]) {
			return spellName(unescape(inside))
		}
	}
	return text
}

// emptyName is how a value that is to be numbered can be written as if it had a name.
const emptyName = `""`

// parseNumber returns the value of a string of digits, or -1 if it is anything else or too large.
func parseNumber(digits string) int {
	n := 0
	for i := range len(digits) {
		if !isDigit(digits[i]) || i == maxNumberDigits {
			return -1
		}
		n = n*10 + int(digits[i]-'0')
	}
	return n
}

// A numberTable maps the numbers of locals or metadata nodes to values. It is an array,
// except for numbers too sparse to be a compiler's.
type numberTable[T comparable] struct {
	dense  []T
	sparse map[int]T
	limit  int // of dense
}

func (t *numberTable[T]) get(n int) T {
	if n < len(t.dense) {
		return t.dense[n]
	}
	return t.sparse[n]
}

func (t *numberTable[T]) set(n int, value T) {
	if n < len(t.dense) {
		t.dense[n] = value
	} else {
		t.add(n, value)
	}
}

func (t *numberTable[T]) add(n int, value T) {
	if n > t.limit {
		if t.sparse == nil {
			t.sparse = make(map[int]T)
		}
		t.sparse[n] = value
		return
	}
	if n >= cap(t.dense) {
		t.dense = append(make([]T, 0, 2*n+64), t.dense...)
	}
	t.dense = t.dense[:min(n+32, cap(t.dense), t.limit+1)] // with room for the next few
	t.dense[n] = value
}

func (t *numberTable[T]) reset(limit int) {
	clear(t.dense)
	t.dense, t.sparse, t.limit = t.dense[:0], nil, limit
}
