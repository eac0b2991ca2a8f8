// This file reads what a function promises about the size of scalable vectors.

package ir

import (
	"slices"
	"strconv"
	"strings"
)

// VScaleRange returns the bounds of a vscale_range attribute that has both. vscale is then a power of two.
func (a *Attrs) VScaleRange() (least, most uint64, ok bool) {
	for _, item := range slices.Concat(a.orEmpty().items, a.orEmpty().grouped) {
		if bounds, found := strings.CutPrefix(item.text, "vscale_range"); found {
			first, second, two := strings.Cut(strings.Trim(bounds, "() "), ",")
			if !two {
				second = first
			}
			least, _ = strconv.ParseUint(strings.TrimSpace(first), 10, 32)
			most, _ = strconv.ParseUint(strings.TrimSpace(second), 10, 32)
		}
	}
	return least, most, least > 0 && most >= least
}
