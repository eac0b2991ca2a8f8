// Syntax that the reader does not know, such as a newer LLVM's.

package ir

import (
	"fmt"
	"sync"

	"github.com/rewrite/rewrite/internal/diag"
)

// unknownSyntax holds, for each function that was left alone, the first thing in it that was unknown.
type unknownSyntax struct {
	mutex     sync.Mutex
	functions map[*Global]*diag.Error
}

// Warnings returns what the user should know about the calls of Transform so far:
// one message, with a position, if any function was left alone because of unknown syntax.
func (m *Module) Warnings() []string {
	m.unknown.mutex.Lock()
	defer m.unknown.mutex.Unlock()
	for _, g := range m.functions {
		if e := m.unknown.functions[g]; e != nil {
			return []string{fmt.Sprintf("%s:%d:%d: %s; @%s is left as it is", e.File, e.Line, e.Column, e.Message, ReadableName(g.Value.Name))}
		}
	}
	return nil
}
