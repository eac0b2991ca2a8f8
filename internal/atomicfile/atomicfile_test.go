package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestADraftCanBeTakenBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	err := Regenerate(path, func(w io.Writer) error {
		io.WriteString(w, "first thoughts")
		text, err := w.(draft).TakeBack()
		if err == nil {
			_, err = w.Write(text[:5])
		}
		return err
	})
	if got, _ := os.ReadFile(path); err != nil || string(got) != "first" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestADirectoryIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	kept := filepath.Join(path, "kept")
	err := Regenerate(path, func(io.Writer) error { return os.MkdirAll(kept, 0o777) })
	if _, lost := os.Stat(kept); err == nil || lost != nil {
		t.Errorf("got %v and %v", err, lost)
	}
}
