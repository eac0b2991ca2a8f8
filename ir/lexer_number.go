// The lexing of numbers other than short decimal integers.

package ir

import "strings"

// prefixedHex makes a number of a word that starts with u0x, s0x or f0x.
func (l *lexer) prefixedHex() {
	switch l.text[0] {
	case 'u', 's':
		l.tok, l.number = tokInt, -1
	case 'f':
		l.tok, l.number = tokFloat, -1
	}
}

// numeral reads a token that starts with a digit or a sign.
func (l *lexer) numeral() {
	src, i := l.src, l.start
	if src[i] == '-' || src[i] == '+' {
		i++
	}
	end := digitsEnd(src, i)
	switch l.tok = tokFloat; {
	case strings.HasPrefix(src[i:], "0x"):
		if end = nameEnd(src, i); src[end-1]|0x20 == 'p' && strings.HasPrefix(src[end:], "+") { // 0x1.8p+3
			end = digitsEnd(src, end+1)
		}
	case end == i:
		end = l.signedWord(i)
	case strings.HasPrefix(src[end:], "."):
		if end = digitsEnd(src, end+1); end+1 < len(src) && src[end]|0x20 == 'e' {
			if end++; src[end] == '-' || src[end] == '+' {
				end++
			}
			end = digitsEnd(src, end)
		}
	default:
		l.tok = tokInt
	}
	l.text, l.end = src[l.start:end], end
}

// signedWord returns the end of +inf, -nan(0x1) and the like, whose sign ends at i.
// Any other word after a sign is an unknown one.
func (l *lexer) signedWord(i int) (end int) {
	end = nameEnd(l.src, i)
	switch l.src[i:end] {
	case "":
		l.failAt(l.start, "unexpected character %q", l.src[l.start:l.start+1])
	case "inf", "qnan":
	case "nan", "snan":
		if strings.HasPrefix(l.src[end:], "(") {
			if closing := nameEnd(l.src, end+1); strings.HasPrefix(l.src[closing:], ")") {
				return closing + 1
			}
		}
		fallthrough
	default:
		l.tok = tokWord
	}
	return end
}
