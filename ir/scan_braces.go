// Matching braces without reading tokens, which is how the scan passes over a function's body.

package ir

import "strings"

// A cursor finds one byte in a text, searching each stretch once as long as the offsets asked for only grow.
type cursor struct{ at int }

// next returns the offset of the first b at or after i, or the end of src. i is above 0.
func (c *cursor) next(src string, b byte, i int) int {
	if c.at < i {
		c.search(src, b, i)
	}
	return c.at
}

// finds reports whether b occurs from i up to end. It does not search far beyond, where another scanner may be
// at work, so a cursor that it uses is not fit for next.
func (c *cursor) finds(src string, b byte, i, end int) bool {
	const reach = 32 << 10
	if c.at < i || c.at < end && src[c.at] != b {
		c.search(src[:min(end+reach, len(src))], b, i)
	}
	return c.at < end
}

func (c *cursor) search(src string, b byte, i int) {
	c.at = len(src)
	if n := strings.IndexByte(src[i:], b); n >= 0 {
		c.at = i + n
	}
}

// A braceMatcher has a cursor for each brace, and for each byte that starts text in which braces do not count.
type braceMatcher struct{ opening, closing, quote, semicolon, slash cursor }

// groupEnd returns the offset after the } that closes the first { from i on, or 0 if there is none.
func (m *braceMatcher) groupEnd(src string, i int) int {
	for depth := 0; ; {
		i = min(m.opening.next(src, '{', i), m.closing.next(src, '}', i), m.quote.next(src, '"', i),
			m.semicolon.next(src, ';', i), m.slash.next(src, '/', i))
		switch {
		case i == len(src):
			return 0
		case src[i] == '{':
			depth++
		case src[i] == '}':
			if depth--; depth < 0 {
				return 0
			} else if depth == 0 {
				return i + 1
			}
		case src[i] == '"':
			i = m.quote.next(src, '"', i+1)
		case src[i] == ';':
			i = commentEnd(src, i)
		case strings.HasPrefix(src[i:], "/*"):
			if i = blockCommentEnd(src, i); i < 0 {
				return 0
			}
			continue
		}
		i = min(i+1, len(src))
	}
}
