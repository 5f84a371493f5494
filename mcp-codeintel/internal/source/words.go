package source

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// WordAt returns the identifier that holds offset or ends there, and its start.
func (f *File) WordAt(offset int) (word string, start int) {
	start, end := offset, offset
	for {
		r, size := utf8.DecodeLastRune(f.Text[:start])
		if !f.isWordRune(r) {
			break
		}
		start -= size
	}
	for {
		r, size := utf8.DecodeRune(f.Text[end:])
		if !f.isWordRune(r) {
			break
		}
		end += size
	}
	return string(f.Text[start:end]), start
}

// Uses returns the offsets at which word stands whole, outside comments and strings.
func (f *File) Uses(word string) []int {
	needle := []byte(word)
	if len(needle) == 0 || !bytes.Contains(f.Text, needle) {
		return nil
	}
	code := f.Code()
	var offsets []int
	for from := 0; ; {
		i := bytes.Index(code[from:], needle)
		if i < 0 {
			return offsets
		}
		start := from + i
		from = start + len(needle)
		before, _ := utf8.DecodeLastRune(code[:start])
		after, _ := utf8.DecodeRune(code[from:])
		if !f.isWordRune(before) && !f.isWordRune(after) {
			offsets = append(offsets, start)
		}
	}
}

func (f *File) isWordRune(r rune) bool {
	if r == '$' { // elsewhere it only marks a variable
		return slices.Contains([]string{"javascript", "typescript", "tsx", "java"}, f.Language())
	}
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}
