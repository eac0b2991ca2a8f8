// Syntax that the reader does not know, such as a newer LLVM's.
//
// A word that has no known meaning where it stands need not be a mistake, but it could mean
// anything. So the function that has it is copied to the output without being rewritten, as is
// any function that mentions a global or a named type that has it. Every other fault is an error.

package ir

import (
	"fmt"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/diag"
)

// An unknownError is the fault that a parser reports at unknown syntax. It finds its line only
// when asked, since that takes time in proportion to the file and every function may have one.
type unknownError struct {
	file, src string
	offset    int
	message   string
}

func (e *unknownError) located() *diag.Error {
	return diag.At(e.file, e.src, e.offset, "%s", e.message)
}
func (e *unknownError) Error() string { return e.located().Error() }
func (e *unknownError) Unwrap() error { return e.located() }

// unknownAt is like failAt, for text that a newer LLVM may accept.
func (l *lexer) unknownAt(offset int, format string, args ...any) {
	panic(l.newUnknown(offset, format, args...))
}

func (l *lexer) newUnknown(offset int, format string, args ...any) *unknownError {
	return &unknownError{l.file, l.whole, offset, fmt.Sprintf(format, args...)}
}

// atFreeWord reports whether the token is a word that is not an opcode, a type or a constant,
// and does not give the text its structure. A newer LLVM may allow such a word anywhere.
func (l *lexer) atFreeWord() bool { return l.tok == tokWord && !l.key.reserved && !l.atSizedType() }

// atUnknownEntity reports whether a line starts here with an unknown word, and goes on after it.
func (l *lexer) atUnknownEntity() bool {
	return l.atFreeWord() && l.key == &unknownWord && (l.start == 0 || l.src[l.start-1] == '\n') &&
		l.trailEnd(l.end) == l.end && strings.TrimSpace(l.src[l.end:lineEnd(l.src, l.end)]) != ""
}

// anEntity describes what may stand at the top level.
const anEntity = "a function, global, type, attribute group or metadata"

// noteUnknownEntity records the unknown entity that starts at the token.
func (p *parser) noteUnknownEntity() {
	p.m.unknown.noteEntity(p.newUnknown(p.start, "unknown keyword %q", p.text))
}

// expectEnd checks that a global's text is over. The scan cannot tell where
// an unknown entity starts, so it takes one for a part of the global before it.
func (p *parser) expectEnd(what string) {
	if p.atUnknownEntity() {
		p.noteUnknownEntity()
	} else if p.tok != tokEOF {
		p.expected(what)
	}
}

// passOver records that the text of g, which has unknown syntax, is to be copied.
// It fails if the text is not even a well-bracketed run of tokens, or is a definition with no body.
func (p *parser) passOver(g *Global, cause *unknownError) (err error) {
	defer catch(&err)
	isDefinition, hasBody := g.Kind == GlobalFunction && g.Defined, false
	for p.open(int(g.start), int(g.end)); p.tok != tokEOF; p.skip() {
		hasBody = p.tok == '{' || hasBody && p.tok != tokGlobal // a result type may have braces too
	}
	switch {
	case !isDefinition:
		p.m.unknown.noteEntity(cause)
	case !hasBody:
		p.expect('{')
	default:
		p.m.unknown.noteFunction(g, cause)
	}
	return nil
}

// unknownSyntax collects what a module's readers have passed over.
type unknownSyntax struct {
	mutex     sync.Mutex
	functions map[*Global]*unknownError // why each was left alone
	entity    *unknownError             // the first fault outside a function
}

func (u *unknownSyntax) noteFunction(g *Global, cause *unknownError) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.functions == nil {
		u.functions = make(map[*Global]*unknownError)
	}
	u.functions[g] = cause
}

func (u *unknownSyntax) noteEntity(cause *unknownError) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.entity == nil || cause.offset < u.entity.offset {
		u.entity = cause
	}
}

// Warnings returns what the user should know about the calls of Transform so far.
// That is one message, with a position, if the module has syntax that the reader does not know.
func (m *Module) Warnings() []string {
	u := &m.unknown
	u.mutex.Lock()
	defer u.mutex.Unlock()
	cause, outcome := u.entity, "this is copied as it is"
	for _, g := range m.functions {
		if u.functions[g] == nil {
			continue
		}
		cause, outcome = u.functions[g], "@"+ReadableName(g.Value.Name)
		switch others := len(u.functions) - 1; others {
		case 0:
			outcome += " is left as it is"
		case 1:
			outcome += " and 1 other function are left as they are"
		default:
			outcome += fmt.Sprintf(" and %d other functions are left as they are", others)
		}
		break
	}
	if cause == nil {
		return nil
	}
	at := cause.located()
	return []string{fmt.Sprintf("%s:%d:%d: %s; %s", at.File, at.Line, at.Column, at.Message, outcome)}
}
