package z3

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rewrite/rewrite/internal/term"
)

func TestFaultySolver(t *testing.T) {
	const greet = "read line; echo '" + endOfReply + "'; "
	tests := []struct {
		name, script string
		hangs        bool
		want         string
	}{
		{"dies at once", "echo 'no libz3.so' >&2; exit 127", false, "z3 stopped before it answered (exit status 127): no libz3.so"},
		{"dies later", greet + `read line; echo '(error "out of memory")'; exit 101`, false, `z3 stopped before it answered (exit status 101): (error "out of memory")`},
		{"is killed", greet + "kill -KILL $$", false, "z3 stopped before it answered (signal: killed)"},
		{"says nothing", "exit 0", false, "z3 stopped before it answered"},
		{"hangs at once", "exec sleep 600", true, "z3 seems to hang: it gave no answer in 15ms, and was stopped"},
		{"hangs later, deaf to SIGTERM", "trap '' TERM; " + greet + "sleep 600; exit", true, "z3 seems to hang: it gave no answer in 72ms, and was stopped"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			defer func(usual time.Duration) { tick = usual }(tick)
			path := filepath.Join(t.TempDir(), "z3")
			if err := os.WriteFile(path, []byte("#!/bin/sh\n"+test.script+"\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			if test.name == "hangs at once" {
				tick = time.Millisecond
			}
			s, err := Start(t.Context(), path)
			if err == nil {
				defer s.Close()
				if test.hangs {
					tick = time.Millisecond
				}
				_, _, err = s.Check(term.NewBuilder().Var("x", term.Bool), nil, 2_000_000)
			}
			if err == nil || err.Error() != test.want || errors.Is(err, ErrHung) != test.hangs {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}
