// Package terms turns prose and source code into search terms, and weighs
// their matches with BM25.
package terms

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// class is what a character does in a word.
type class uint8

const (
	separator class = iota
	lower           // also letters that have no case, and marks
	upper
	digit
	unspaced // Korean, Chinese, Japanese and Thai
)

// Words yields the start and end offset of each word of text, and allocates
// nothing. An identifier is split into its parts: "parseHTTPHeaders_v2" gives
// parse, HTTP, Headers and v2.
//
// Korean, Chinese, Japanese and Thai join words or particles without spaces, so
// a run of them gives each pair of neighbouring characters.
func Words(text []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; at < len(text); {
			if isASCIISeparator[text[at]] {
				at++
				continue
			}
			end := plainWordEnd(text, at)
			next := end
			if end == at {
				end, next = anyWordEnd(text, at)
			}
			if end > at && !yield(at, end) {
				return
			}
			at = next
		}
	}
}

// isASCIISeparator is a table because Words asks it of nearly every byte. It is never changed.
var isASCIISeparator = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		kind, _ := classAt([]byte{c}, 0)
		table[c] = kind == separator
	}
	return table
}()

// plainWordEnd is the quick way through the usual word: ASCII, and in lower case after
// its first letter. For any other it returns start.
func plainWordEnd(text []byte, start int) int {
	end := start + 1
	for end < len(text) && text[end]-'a' < 26 {
		end++
	}
	if text[start] < utf8.RuneSelf && end < len(text) && isASCIISeparator[text[end]] {
		return end
	}
	return start
}

// anyWordEnd returns the end of the word at start, which is start if there is none, and where to go on.
func anyWordEnd(text []byte, start int) (end, next int) {
	switch kind, size := classAt(text, start); kind {
	case separator:
		return start, start + size
	case unspaced:
		return pairEnd(text, start+size)
	default:
		end = wordEnd(text, start+size, kind)
		return end, end
	}
}

// wordEnd returns the end of a word whose first character, of the given class,
// ends at the offset at.
func wordEnd(text []byte, at int, first class) int {
	capitalsOnly, lastStart := first == upper, 0
	for at < len(text) {
		if c := text[at]; !capitalsOnly && (c-'a' < 26 || c-'0' < 10) {
			at++
			continue
		}
		kind, size := classAt(text, at)
		switch {
		case kind == upper && capitalsOnly:
			lastStart = at
		case kind == lower && capitalsOnly && lastStart > 0 && !isPluralS(text, at):
			return lastStart // The last capital of "HTTPHeader" opens the next word.
		case kind == lower, kind == digit:
			capitalsOnly = false
		default:
			return at
		}
		at += size
	}
	return at
}

// isPluralS reports whether the offset holds the s of a word like "URLs".
func isPluralS(text []byte, at int) bool {
	next, _ := classAt(text, at+1)
	return text[at] == 's' && next != lower
}

// pairEnd returns the end of the pair whose first character ends at the offset
// at, and where to go on. A character that stands alone is a word by itself.
func pairEnd(text []byte, at int) (end, next int) {
	kind, size := classAt(text, at)
	if kind != unspaced {
		return at, at
	}
	if third, _ := classAt(text, at+size); third == unspaced {
		return at + size, at
	}
	return at + size, at + size
}

func classAt(text []byte, at int) (class, int) {
	if at >= len(text) {
		return separator, 0
	}
	switch c := text[at]; {
	case 'a' <= c && c <= 'z':
		return lower, 1
	case 'A' <= c && c <= 'Z':
		return upper, 1
	case '0' <= c && c <= '9':
		return digit, 1
	case c < utf8.RuneSelf:
		return separator, 1
	}
	r, size := utf8.DecodeRune(text[at:])
	return classOf(r), size
}

func classOf(r rune) class {
	const longVowel = 'ー' // belongs to both Japanese syllabaries, so to neither script
	switch {
	case r == longVowel, unicode.In(r, unicode.Hangul, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspaced
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r), unicode.IsMark(r):
		return lower
	case unicode.IsDigit(r):
		return digit
	}
	return separator
}
