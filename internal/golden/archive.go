package golden

// This file reads an archive as the user saved it, and updates it in the same form.
// testscript sees only a clean copy, so it never writes to the user's file.

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/internal/atomicfile"
	"github.com/rewrite/rewrite/internal/diag"
)

const byteOrderMark = "\ufeff"

// An archive is a user's .txtar file.
type archive struct {
	path    string
	mark    string // The byte-order mark, if it has one.
	text    string // All that follows the mark.
	newline string // How the script's lines end.
}

func readArchive(path string) (*archive, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := diag.CheckEncoding(path, string(data)); err != nil {
		return nil, err
	}
	a := &archive{path: path, text: strings.TrimPrefix(string(data), byteOrderMark), newline: "\n"}
	a.mark = string(data[:len(data)-len(a.text)])
	// Only the script decides, so that an archive with LF can hold a file with CRLF.
	switch script, _, _ := strings.Cut(a.text, "\n-- "); {
	case strings.Contains(script+"\n", "\r\n") && strings.Contains(a.text, "\n"):
		a.newline = "\r\n"
	case strings.Contains(script, "\r") && !strings.Contains(a.text, "\n"):
		a.newline = "\r"
	}
	// Package txtar panics on this line.
	if before, _, found := strings.Cut("\n"+string(a.clean())+"\n", "\n-- --\n"); found {
		return nil, fmt.Errorf("%s:%d: the file's name is missing between the dashes", path, strings.Count(before, "\n")+1)
	}
	return a, nil
}

// clean returns the archive with no byte-order mark, and with lines that end in LF.
func (a *archive) clean() []byte { return []byte(strings.ReplaceAll(a.text, a.newline, "\n")) }

// update takes over the files that differ in an updated clean copy. Every other
// byte of the user's archive stays as it is.
func (a *archive) update(copyPath string) error {
	updated, err := txtar.ParseFile(copyPath)
	if err != nil {
		return err
	}
	old := txtar.Parse(a.clean())
	result, file, replaced := []byte(a.mark), 0, false
	for line := range strings.SplitAfterSeq(a.text, a.newline[len(a.newline)-1:]) {
		content := strings.TrimRight(line, "\r\n")
		isHeader := len(txtar.Parse([]byte(strings.Replace(line, a.newline, "\n", 1))).Files) > 0
		if isHeader || !replaced {
			result = append(result, line...)
		}
		if !isHeader {
			continue
		}
		data := updated.Files[file].Data
		if replaced = !bytes.Equal(data, old.Files[file].Data); replaced {
			if content == line {
				result = append(result, a.newline...)
			}
			result = append(result, strings.ReplaceAll(string(data), "\n", a.newline)...)
		}
		file++
	}
	return atomicfile.WriteFile(a.path, result)
}
