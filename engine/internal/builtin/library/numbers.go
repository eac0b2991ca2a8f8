package library

// This file reads numbers from strings, as strtol does.

import (
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/native"
)

// numberIn reads all of s or nothing: what may follow a number depends on the locale and on the version of C.
func numberIn(c *native.Context, s string, base int) int {
	digits, sign := strings.TrimLeft(s, " \t\n\v\f\r"), int64(1)
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		digits, sign = rest, -1
	} else {
		digits = strings.TrimPrefix(digits, "+")
	}
	hexadecimal := strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0X")
	switch {
	case hexadecimal && (base == 0 || base == 16):
		digits, base = digits[2:], 16
	case base == 0 && strings.HasPrefix(digits, "0"):
		base = 8
	case base == 0:
		base = 10
	}
	n, err := strconv.ParseUint(digits, base, 63)
	if err != nil {
		c.Undefined()
	}
	return int(sign * int64(n))
}
