// The lexer. Tokens are slices of the input.

package ir

import (
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/diag"
)

// A token is one of the constants below, or the byte of a punctuation mark.
type token byte

const (
	tokEOF      token = iota
	tokWord           // add, i32, DW_TAG_member, ...
	tokInt            // -12, u0xFF
	tokFloat          // 1.5e3, 0x3FF0000000000000, 0xK...
	tokString         // text has the quotes
	tokLabel          // name: (text lacks the colon)
	tokLocal          // %name (text lacks the sigil, here and below)
	tokGlobal         // @name
	tokComdat         // $name
	tokMetaName       // !name
	tokMetaID         // !12
	tokHash           // #0, #dbg_value
	tokSummary        // ^0
)

// A lexer reads tokens from src. It reports a fault by panicking with a *diag.Error
// or an *unknownError, which catch turns into an error.
type lexer struct {
	file    string
	src     string // the input, cut off where reading must stop
	whole   string
	tok     token
	text    string
	key     *keyword // what the token means if it is a word; never nil
	number  int      // of a tokLocal, tokMetaID or tokInt that is at most nine digits and nothing else; otherwise -1
	start   int      // of the token
	end     int      // of the token
	prevEnd int      // of the token before

	marks   *marks // skip sets these as it passes
	isGuess bool   // nobody will read of a fault, so it is not worth finding its line
}

// marks says which of the constructs that refer into a function from elsewhere a module has.
type marks struct{ blockAddress, useListOrder atomic.Bool }

var isNameByte = func() (table [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._" {
		table[c] = true
	}
	return table
}()

func isDigit(c byte) bool { return c-'0' < 10 }

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// catch, when deferred, turns the panic of a lexer or parser into an error.
func catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case *diag.Error:
		*err = fault
	case *unknownError:
		*err = fault
	default:
		panic(fault)
	}
}

func (l *lexer) failAt(offset int, format string, args ...any) {
	if l.isGuess {
		panic(new(diag.Error))
	}
	panic(diag.At(l.file, l.whole, offset, format, args...))
}

// expected fails at the current token. A word there may be a newer LLVM's,
// unless the file ends in the middle of it.
func (l *lexer) expected(what string) {
	const longest = 40
	switch found := l.src[l.start:l.end]; {
	case l.atFreeWord() && l.end < len(l.whole):
		l.unknownAt(l.start, "expected %s, found %q", what, found[:min(len(found), longest)])
	case l.tok != tokEOF:
		l.failAt(l.start, "expected %s, found %q", what, found[:min(len(found), longest)])
	case strings.TrimSpace(l.whole[l.start:]) == "":
		l.failAt(l.prevEnd, "expected %s, found the end of the file", what)
	default:
		l.failAt(l.prevEnd, "expected %s", what)
	}
}

// seek makes the first token at or after offset the current one.
func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

// next moves to the following token. It is the hottest code of a run, so it
// handles what compilers print most, and leaves the rest to nextRare.
func (l *lexer) next() {
	src, i := l.src, l.end
	l.prevEnd = i
	for uint(i) < uint(len(src)) && (src[i] == ' ' || src[i] == '\n') {
		i++
	}
	l.start, l.key = i, &unknownWord
	if uint(i) >= uint(len(src)) {
		l.tok, l.end = tokEOF, i
		return
	}
	switch tok := tokenByFirstByte[src[i]]; tok {
	case tokWord:
		end, tail := wordEnd(src, i)
		l.tok, l.text, l.end = tokWord, src[i:end], end
		if end < len(src) && src[end] == ':' {
			l.tok, l.end = tokLabel, end+1
		} else if key := *keywords.slot(src[i:end], tail); key != nil {
			l.key = key
		} else if rest := src[i+1 : end]; len(rest) > 2 && rest[:2] == "0x" {
			l.prefixedHex()
		}
	case tokLocal, tokMetaID, tokInt:
		first := i
		if tok != tokInt {
			first++
		}
		end, number := first, 0
		for ; uint(end) < uint(len(src)) && isDigit(src[end]); end++ {
			number = number*10 + int(src[end]-'0')
		}
		if uint(end-first-1) >= maxNumberDigits || end < len(src) && (isNameByte[src[end]] || src[end] == ':') {
			l.nextRare(i)
			return
		}
		l.tok, l.text, l.end, l.number = tok, src[first:end], end, number
	case tokEOF:
		l.nextRare(i)
	default:
		l.tok, l.end = tok, i+1
	}
}

// tokenByFirstByte has tokEOF for the bytes that next leaves to nextRare.
var tokenByFirstByte = func() (table [256]token) {
	for c := range table {
		switch {
		case strings.IndexByte(",=()[]{}<>*|:", byte(c)) >= 0:
			table[c] = token(c)
		case isDigit(byte(c)):
			table[c] = tokInt
		case isNameByte[c] && c != '-' && c != '$':
			table[c] = tokWord
		}
	}
	table['%'], table['!'] = tokLocal, tokMetaID
	return table
}()

func (l *lexer) nextRare(i int) {
	l.number = -1
	switch l.src[i] {
	case '%':
		l.name(tokLocal)
	case '!':
		l.exclamation()
	case '@':
		l.name(tokGlobal)
	case '#':
		l.name(tokHash)
	case '^':
		l.name(tokSummary)
	case '"':
		l.tok, l.end = tokString, l.stringEnd(i)
		l.text = l.src[i:l.end]
		l.labelIfColon()
	case ';', '/', '\t', '\r':
		if end, prevEnd := l.skipSpace(i), l.prevEnd; end > i {
			l.seek(end)
			l.prevEnd = prevEnd
			return
		}
		fallthrough
	default:
		l.end = nameEnd(l.src, i)
		switch l.text = l.src[i:l.end]; {
		case l.end > i && l.labelIfColon():
		case l.src[i] == '$':
			l.name(tokComdat)
		default:
			l.numeral()
		}
	}
}

func (l *lexer) labelIfColon() bool {
	if l.end == len(l.src) || l.src[l.end] != ':' {
		return false
	}
	l.tok = tokLabel
	l.end++
	return true
}

// wordEnd is nameEnd for a short word. It also returns the word's last eight bytes.
func wordEnd(src string, i int) (end int, tail uint64) {
	for ; uint(i) < uint(len(src)) && isNameByte[src[i]]; i++ {
		tail = tail<<8 | uint64(src[i])
	}
	return i, tail
}

// nameEnd returns the end of the bare name at i. Mangled names are long, so it takes four bytes a step.
func nameEnd(src string, i int) int {
	s := src[i:]
	for len(s) >= 4 && isNameByte[s[0]] && isNameByte[s[1]] && isNameByte[s[2]] && isNameByte[s[3]] {
		s = s[4:]
	}
	for len(s) > 0 && isNameByte[s[0]] {
		s = s[1:]
	}
	return len(src) - len(s)
}

func digitsEnd(src string, i int) int {
	for uint(i) < uint(len(src)) && isDigit(src[i]) {
		i++
	}
	return i
}

// lineEnd returns the offset of the first newline at or after i, or the end of src.
func lineEnd(src string, i int) int {
	if n := strings.IndexByte(src[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(src)
}

// commentEnd is like lineEnd, but stops at a carriage return too, as LLVM does.
func commentEnd(src string, i int) int {
	const window = 256 // so that a file with no newline is not searched to its end for each comment
	for ; i < len(src); i += window {
		end := lineEnd(src[:min(i+window, len(src))], i)
		if n := strings.IndexByte(src[i:end], '\r'); n >= 0 {
			return i + n
		}
		if end < i+window {
			return end
		}
	}
	return len(src)
}

// blockCommentEnd returns the offset after the comment that /* starts at i, or -1.
// LLVM reads the byte after each star along with it, so **/ does not end one.
func blockCommentEnd(src string, i int) int {
	for i += len("/*"); i+1 < len(src); i++ {
		if src[i] == '*' {
			if i++; src[i] == '/' {
				return i + 1
			}
		}
	}
	return -1
}

// skipSpace returns the offset of the first byte from i on that is neither blank nor in a comment.
func (l *lexer) skipSpace(i int) int {
	for src := l.src; i < len(src); {
		switch {
		case isBlank(src[i]):
			i++
		case src[i] == ';':
			i = commentEnd(src, i)
		case strings.HasPrefix(src[i:], "/*"):
			end := blockCommentEnd(src, i)
			if end < 0 {
				l.failAt(i, "this comment never ends")
			}
			i = end
		default:
			return i
		}
	}
	return i
}

// peek returns the first byte of the token after the current one, or 0.
func (l *lexer) peek() byte {
	if i := l.end + 1; i < len(l.src) && l.src[i-1] == ' ' && tokenByFirstByte[l.src[i]] != tokEOF {
		return l.src[i]
	}
	if i := l.skipSpace(l.end); i < len(l.src) {
		return l.src[i]
	}
	return 0
}

func (l *lexer) stringEnd(quote int) int {
	n := strings.IndexByte(l.src[quote+1:], '"')
	if n < 0 {
		l.failAt(quote, "this string never ends")
	}
	return quote + n + 2
}

// name reads a sigil and the bare or quoted name after it.
func (l *lexer) name(kind token) {
	i := l.start + 1
	end := nameEnd(l.src, i)
	if end == i {
		if i == len(l.src) || l.src[i] != '"' {
			l.failAt(l.start, "expected a name after %q", l.src[l.start:i])
		}
		end = l.stringEnd(i)
	}
	l.tok, l.text, l.end = kind, l.src[i:end], end
}

func (l *lexer) exclamation() {
	src, i := l.src, l.start+1
	l.tok, l.end = tokMetaID, digitsEnd(src, i)
	if l.end == i {
		l.tok, l.end = tokMetaName, nameEnd(src, i)
		for l.end < len(src) && src[l.end] == '\\' {
			l.end = nameEnd(src, l.end+1)
		}
	}
	if l.text = src[i:l.end]; l.text == "" {
		l.tok = '!'
	}
}

func (l *lexer) accept(tok token) bool {
	if l.tok != tok {
		return false
	}
	l.next()
	return true
}

// acceptText moves past several tokens at once, if the input goes on with exactly this text.
// It is a shortcut for the commonest phrases, each of which must end in a space.
func (l *lexer) acceptText(text string) bool {
	if !strings.HasPrefix(l.src[l.start:], text) {
		return false
	}
	l.seek(l.start + len(text))
	return true
}

func (l *lexer) expect(punctuation token) {
	if l.tok != punctuation {
		l.expected(strconv.Quote(string(rune(punctuation))))
	}
	l.next()
}

func (l *lexer) isWord(word string) bool { return l.tok == tokWord && l.text == word }

func (l *lexer) acceptWord(word string) bool { return l.isWord(word) && l.accept(tokWord) }

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected(strconv.Quote(word))
	}
}

// take returns the text of the current token, which must be of the given kind, and moves on.
func (l *lexer) take(tok token, what string) string {
	if l.tok != tok {
		l.expected(what)
	}
	text := l.text
	l.next()
	return text
}

// unsigned reads a number no greater than limit.
func (l *lexer) unsigned(limit uint64) uint64 {
	if l.tok != tokInt {
		l.expected("a number")
	}
	if n := uint64(l.number); l.number >= 0 && n <= limit {
		l.next()
		return n
	}
	digits, base := l.text, 10
	if digits[0] == 'u' {
		digits, base = digits[len("u0x"):], 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil || n > limit {
		l.expected("a number from 0 to " + strconv.FormatUint(limit, 10))
	}
	l.next()
	return n
}

// more reports whether a comma-separated list that has i items so far has another.
// It consumes the comma, or else the closing bracket.
func (l *lexer) more(i int, closing token) bool {
	if l.accept(closing) {
		return false
	}
	if i > 0 && !l.accept(',') {
		l.expected(`"," or ` + strconv.Quote(string(rune(closing))))
	}
	return true
}

// skip moves past one token or, at an opening bracket, past the matching closing one.
func (l *lexer) skip() {
	var buffer [16]token
	closers := buffer[:0]
	for {
		switch l.tok {
		case tokWord:
			switch l.text {
			case "blockaddress":
				l.marks.blockAddress.Store(true)
			case "uselistorder":
				l.marks.useListOrder.Store(true)
			}
		case '(':
			closers = append(closers, ')')
		case '[', '{', '<':
			closers = append(closers, l.tok+2) // as in ASCII
		case ')', ']', '}', '>', tokEOF:
			if len(closers) == 0 {
				l.expected("an opening bracket first")
			}
			if want := closers[len(closers)-1]; l.tok != want {
				l.expect(want)
			}
			closers = closers[:len(closers)-1]
		}
		if l.next(); len(closers) == 0 {
			return
		}
	}
}

// since returns the input from offset to the end of the last token read.
func (l *lexer) since(offset int) string { return l.src[offset:l.prevEnd] }
