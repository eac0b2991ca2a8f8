package library

// This file reads strings from constant globals, and computes with them. A string is any sequence of bytes.

import (
	"strings"

	"github.com/rewrite/rewrite/analyses/deref"
	"github.com/rewrite/rewrite/internal/native"
	"github.com/rewrite/rewrite/ir"
)

// maxBytes bounds how much of a constant is read.
const maxBytes = 4096

func stringEntries() []*native.Entry {
	return []*native.Entry{
		native.Func1("c_string(p)", "The bytes before the first zero at p, in a constant global; undefined if the global ends first.", cString).Means("(c_string p)"),
		native.Func2("constant_bytes(p, n)", "The n bytes at p, in a constant global; undefined if the global ends first.", constantBytes).Means("(constant_bytes p n)"),
		native.Func1("remaining_bytes(p)", "All the bytes from p to the end of a constant global; undefined if they are over 4,096.", remainingBytes),
		native.Field("string_length(s)", "How many bytes it has.", func(s string) int { return len(s) }).Means("(length s)"),
		native.Func2("byte_at(s, i)", "Byte i, counted from 0, as a number from 0 to 255.", byteAt).Means("(byte_at s i)"),
		native.Func1("character(n)", "The string whose one byte is n, from 0 to 255.", character).Means("(character n)"),
		native.Func3("substring(s, start, end)", "The bytes from start up to, but not including, end.", substring).Means("(substring s start end)"),
		native.Func2("concatenate(a, b)", "The bytes of a, and then those of b.", func(_ *native.Context, a, b string) string { return a + b }).Means("(concatenate a b)"),
		native.Func2("index_of(s, part)", "Where part first occurs in s, or -1.",
			func(_ *native.Context, s, part string) int { return strings.Index(s, part) }).Means("(index_of s part)"),
		native.Func2("last_index_of(s, part)", "Where part last occurs in s, or -1.",
			func(_ *native.Context, s, part string) int { return strings.LastIndex(s, part) }).Means("(last_index_of s part)"),
		native.Func3("span_of(s, set, inside)", "How many bytes at the start of s occur in set or, if inside is false, do not.", spanOf).Means("(span_of s set inside)"),
		native.Func2("number_in(s, base)", "The number that strtol reads from s; undefined unless that is all of s, and below 2^63 in magnitude.", numberIn),
		native.Func2("compare_strings(a, b)", "-1, 0 or 1 as a sorts before b, with it or after it, by unsigned bytes.",
			func(_ *native.Context, a, b string) int { return strings.Compare(a, b) }).Means("(compare_strings a b)"),
	}
}

// knownBytes returns up to limit bytes at p. It stops at the end of the global, and at a byte that is
// no number. If untilZero is set, it may also stop after a zero.
func knownBytes(l *ir.Layout, p *ir.Value, limit int, untilZero bool) string {
	if !p.Type.IsPointer() {
		return ""
	}
	base, offset, _ := l.StripOffsets(p)
	g := base.Global()
	if g == nil || !g.Constant || !g.HasDefinitiveInitializer() || g.Initializer() == nil || offset < 0 {
		return ""
	}
	if text, ok := g.Initializer().Bytes(); ok {
		text = text[min(offset, int64(len(text))):]
		return text[:min(limit, len(text))]
	}
	var read []byte
	for len(read) < limit {
		element := l.ReadConstant(g.Initializer(), offset+int64(len(read)), ir.I8)
		if element == nil {
			break
		}
		n, isNumber := element.IntBelow(256)
		if !isNumber {
			break
		}
		if read = append(read, byte(n)); n == 0 && untilZero {
			break
		}
	}
	return string(read)
}

func cString(c *native.Context, p *ir.Value) string {
	text, _, terminated := strings.Cut(knownBytes(c.Func.Module.Layout, p, maxBytes, true), "\x00")
	if !terminated {
		return unknown(c, p)
	}
	return text
}

func constantBytes(c *native.Context, p *ir.Value, n int) string {
	text := knownBytes(c.Func.Module.Layout, p, min(max(n, 0), maxBytes), false)
	if len(text) != n {
		return unknown(c, p)
	}
	return text
}

func remainingBytes(c *native.Context, p *ir.Value) string {
	n, known := deref.BytesLeft(c.Layout, p, true)
	if base, _, _ := c.Layout.StripOffsets(p); !known || n > maxBytes || base.Op != ir.OpGlobal {
		return unknown(c, p)
	}
	return constantBytes(c, p, int(n))
}

func unknown(c *native.Context, p *ir.Value) string {
	if c.Explaining {
		c.Because("not enough bytes at %s are known", native.Ref{Value: p})
	}
	c.Undefined()
	return ""
}

func byteAt(c *native.Context, s string, i int) int {
	if i < 0 || i >= len(s) {
		c.Undefined()
		return 0
	}
	return int(s[i])
}

func character(c *native.Context, n int) string {
	if n < 0 || n > 255 {
		c.Undefined()
	}
	return string([]byte{byte(n)})
}

func substring(c *native.Context, s string, start, end int) string {
	if start < 0 || start > end || end > len(s) {
		c.Undefined()
		return ""
	}
	return s[start:end]
}

func spanOf(_ *native.Context, s, set string, inside bool) int {
	n := 0
	for n < len(s) && (strings.IndexByte(set, s[n]) >= 0) == inside {
		n++
	}
	return n
}
