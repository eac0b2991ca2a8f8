// Package spelling knows how the names in rules files are spelled, and suggests
// the right one for a name that is misspelt.
package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// NameLength returns the length of the letters, digits, underscores and dots that text starts with.
func NameLength(text string) int {
	for i, r := range text {
		letter := 'a' <= r|0x20 && r|0x20 <= 'z' || r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r))
		if !letter && r != '_' && r != '.' && (r < '0' || r > '9') {
			return i
		}
	}
	return len(text)
}

// IsUpper reports whether a name starts in upper case, as those of constants and types do.
func IsUpper(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// DidYouMean returns "; did you mean X?" for the candidate nearest to a
// misspelt word, or nothing if none is near.
func DidYouMean(word string, candidates []string) string {
	const longestWord = 100
	if len(word) > longestWord {
		return ""
	}
	// A name of one letter is no misspelling of another.
	stem := strings.TrimSuffix(strings.TrimPrefix(word, "%"), ".rules")
	best, least := "", min(2+len(stem)/4, len(stem))
	for _, candidate := range candidates {
		if candidate == word {
			return ""
		}
		distance := distance(word, candidate)
		if distance < least || distance == least && best != "" && nearerByPrefix(word, candidate, best) {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// nearerByPrefix breaks a tie, so that the answer does not depend on the candidates' order.
func nearerByPrefix(word, a, b string) bool {
	if x, y := strings.HasPrefix(a, word), strings.HasPrefix(b, word); x != y {
		return x
	}
	return a < b
}

// distance counts the edits between two names. Case, underscores and a missing %
// or file name cost nothing, and two exchanged letters count once.
func distance(word, candidate string) int {
	plain := func(name string) string {
		return strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "%"), "_", ""))
	}
	a, b := plain(word), plain(candidate)
	if strings.HasSuffix(b, "."+a) {
		return 0
	}
	for i := 1; i < len(a) && len(a) == len(b) && a != b; i++ {
		if a[i] == b[i-1] && a[i-1] == b[i] && a[:i-1] == b[:i-1] && a[i+1:] == b[i+1:] {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
