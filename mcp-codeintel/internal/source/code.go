package source

import (
	"bytes"

	"omx/shared/outline"
)

const (
	blanks = " \t\r\n"
	// maxBracketed bounds the search for a bracket's partner, in bytes.
	maxBracketed = 64 << 10
)

// Code returns the text with comments and the insides of strings blanked.
func (f *File) Code() []byte {
	if f.code == nil {
		f.code = outline.Code(f.TypedName(), f.Text)
	}
	return f.code
}

// SkipBlanks returns the offset of the first code at or after offset.
func (f *File) SkipBlanks(offset int) int {
	return len(f.Text) - len(bytes.TrimLeft(f.Code()[min(offset, len(f.Text)):], blanks))
}

// After returns the code from offset on, without the blanks that it starts with.
func (f *File) After(offset int) []byte { return f.Code()[f.SkipBlanks(offset):] }

// Before returns the code up to offset, without the blanks that it ends with.
func (f *File) Before(offset int) []byte { return bytes.TrimRight(f.Code()[:offset], blanks) }

// Next returns the first byte of After, or 0.
func (f *File) Next(offset int) byte {
	if after := f.After(offset); len(after) > 0 {
		return after[0]
	}
	return 0
}

// Previous returns the last byte of Before, or 0.
func (f *File) Previous(offset int) byte {
	if before := f.Before(offset); len(before) > 0 {
		return before[len(before)-1]
	}
	return 0
}

// PreviousWord returns the identifier that Before ends with, if it ends with one.
func (f *File) PreviousWord(offset int) string {
	end := len(f.Before(offset))
	word, start := f.WordAt(end)
	if start+len(word) != end {
		return ""
	}
	return word
}

// FollowsDot reports whether the word at offset is a member of what comes before it.
func (f *File) FollowsDot(offset int) bool {
	before := bytes.TrimSuffix(f.Before(offset), []byte("#")) // this.#name
	return bytes.HasSuffix(before, []byte(".")) && !bytes.HasSuffix(before, []byte(".."))
}

// Closing returns the offset of the bracket that closes the one at open, or -1.
func (f *File) Closing(open int) int { return f.partner(open, 1, "([{<", ")]}>") }

// Opening returns the offset of the bracket that opens the one at closing, or -1.
func (f *File) Opening(closing int) int { return f.partner(closing, -1, ")]}>", "([{<") }

func (f *File) partner(from, step int, brackets, partners string) int {
	code := f.Code()
	if from < 0 || from >= len(code) {
		return -1
	}
	kind := bytes.IndexByte([]byte(brackets), code[from])
	depth := 0
	for i := from; kind >= 0 && i >= 0 && i < len(code) && (i-from)*step < maxBracketed; i += step {
		isArrow := code[i] == '>' && i > 0 && code[i-1] == '='
		switch {
		case isArrow:
		case code[i] == brackets[kind]:
			depth++
		case code[i] == partners[kind]:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// Enclosing returns the offset of the innermost round, square or curly bracket that is open at offset, or -1.
func (f *File) Enclosing(offset int) int {
	code, depth := f.Code(), 0
	for i := offset - 1; i >= max(0, offset-maxBracketed); i-- {
		switch code[i] {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			depth--
		}
		if depth < 0 {
			return i
		}
	}
	return -1
}
