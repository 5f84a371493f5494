package jsondoc

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/textfile"
)

// UnmarshalJSONC is UnmarshalFile for files such as tsconfig.json, which may have
// comments, commas before a closing bracket, and a key twice.
func UnmarshalJSONC(data []byte, value any) error {
	text := textfile.Decode(data)
	blankExtensions(text)
	return unmarshalText(text, value, verbatim(), jsontext.AllowDuplicateNames(true))
}

// blankExtensions writes spaces over comments and trailing commas. Line ends stay, so
// that an error still names the right line.
func blankExtensions(text []byte) {
	last := 0 // the last byte that was neither white space nor in a comment
	for at := 0; at < len(text); at++ {
		if size := commentSize(text[at:]); size > 0 {
			for i, c := range text[at : at+size] {
				if c != '\n' {
					text[at+i] = ' '
				}
			}
			at += size - 1
			continue
		}
		switch text[at] {
		case ' ', '\t', '\r', '\n':
			continue
		case '"':
			at = closingQuote(text, at)
		case '}', ']':
			if text[last] == ',' {
				text[last] = ' '
			}
		}
		last = at
	}
}

// commentSize returns the length of the comment that text starts with, or 0.
func commentSize(text []byte) int {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
			return end
		}
		return len(text)
	case bytes.HasPrefix(text, []byte("/*")):
		if end := bytes.Index(text[2:], []byte("*/")); end >= 0 {
			return len("/*") + end + len("*/")
		}
		return len(text)
	}
	return 0
}

// closingQuote returns the offset of the last byte of the string that opens at start.
func closingQuote(text []byte, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at
		}
	}
	return len(text) - 1
}
