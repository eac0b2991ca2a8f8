package diag

import (
	"strings"
	"testing"
)

func TestError(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, c := range []struct {
		src    string
		offset int
		want   string
	}{
		{"one\r\n\té b\r\n", 9, "f:2:4: bad\n\té b\n\t  ^"},
		{"\ufeffab", 4, "f:1:2: bad\nab\n ^"},
		{"a\x1b", 99, "f:1:3: bad\na\ufffd\n  ^"},
		{long, 500, "f:1:501: bad\n..." + long[:2*context] + "...\n" + strings.Repeat(" ", context+3) + "^"},
	} {
		if got := At("f", c.src, c.offset, "bad").Error(); got != c.want {
			t.Errorf("got:\n%s\nwant:\n%s", got, c.want)
		}
	}
}
