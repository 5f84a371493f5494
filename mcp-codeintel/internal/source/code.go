package source

import (
	"bytes"

	"omx/shared/outline"
)

const blanks = " \t\r\n"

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
