package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"omx/shared/terms"
)

// Unicode does not see a stroke as an accent, but people who type without it do.
const stroked, unstroked = "øØłŁđĐı", "oOlLdDi"

// fold returns text in one encoding, and without the accents of Latin and Greek letters.
// In other scripts a mark makes another letter, so it stays.
func fold(text string) string {
	if utf8.RuneCountInString(text) == len(text) {
		return text
	}
	return strings.Map(baseLetter, norm.NFC.String(text))
}

func baseLetter(r rune) rune {
	const firstAccent, lastAccent, lastAccented = '\u0300', '\u036f', '\u1fff'
	switch {
	case r < utf8.RuneSelf || r > lastAccented:
		return r
	case firstAccent <= r && r <= lastAccent:
		return -1 // an accent that no single character combines with its letter
	case !unicode.In(r, unicode.Latin, unicode.Greek):
		return r
	}
	if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
		r, _ = utf8.DecodeRune(parts)
	}
	if before, _, found := strings.Cut(stroked, string(r)); found {
		return rune(unstroked[utf8.RuneCountInString(before)])
	}
	return r
}

// words is terms.Words, but keeps the signs that make C++ and C# other names than C.
func words(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start, end := range terms.Words(text) {
			if !yield(start, end+suffixSize(text[end:])) {
				return
			}
		}
	}
}

func suffixSize(rest []byte) int {
	switch {
	case len(rest) >= 2 && rest[0] == '+' && rest[1] == '+':
		return 2
	case len(rest) == 0 || rest[0] != '#':
		return 0
	}
	// In "issue#12" and "Cart#total" the sign joins two words.
	if len(rest) > 1 && rest[1] < utf8.RuneSelf && unicode.In(rune(rest[1]), unicode.Letter, unicode.Digit) {
		return 0
	}
	return 1
}
