package slots

// This file prints the analysis, for `rewrite -print slices`.

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/analyses"
	"github.com/rewrite/rewrite/ir"
)

// Annotate gives a note for each alloca of the cache's function, and for each of its accesses.
// It shows the partitions that there are when every slice that can be cut is splittable.
func Annotate(c *analyses.Cache, note func(at *ir.Value, text string)) {
	for v := range c.Func.Instructions() {
		if v.Op != ir.OpAlloca {
			continue
		}
		switch slot := Of(c, v); slot.Escape {
		case nil:
			slot.annotate(note)
		case v:
			note(v, "not a slot of fixed size")
		default:
			note(v, "escapes")
			note(slot.Escape, v.Ref()+" escapes here")
		}
	}
}

func (s *Slot) annotate(note func(at *ir.Value, text string)) {
	text := fmt.Sprintf("%d bytes, partitions:", s.Size)
	var parts []string
	for _, p := range s.Partitions(s.Slices) {
		parts = append(parts, p.String())
	}
	if parts == nil {
		parts = []string{"none"}
	}
	note(s.Alloca, text+" "+strings.Join(parts, " "))
	for _, slice := range s.Slices {
		text := s.Alloca.Ref() + ": " + slice.String()
		if slice.Cuttable {
			text += ", can be cut"
		} else if !slice.Plain {
			text += ", not plain"
		}
		note(slice.Access, text)
	}
	for _, v := range s.Dead {
		note(v, s.Alloca.Ref()+": dead")
	}
}
