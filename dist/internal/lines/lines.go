// Package lines adds and removes whole lines of a file that a person owns. It follows the
// file's own line ends, and removing what was added gives back the same bytes.
package lines

import (
	"strings"

	"omx/shared/textfile"
)

// Ending returns the line end that text uses: that of its first line.
func Ending(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// Start returns the offset at which the line holding offset begins, past any BOM.
func Start(text string, offset int) int {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	if start == 0 && strings.HasPrefix(text, textfile.BOM) {
		return len(textfile.BOM)
	}
	return start
}

// End returns the offset just past the line holding offset, its line end included.
func End(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// Insert puts lines at offset, which is the start of a line or the end of text.
// A text that lacks a final line end still lacks one afterwards.
func Insert(text string, offset int, lines ...string) string {
	ending := Ending(text)
	added := strings.Join(lines, ending)
	if Start(text, offset) != offset {
		if strings.HasSuffix(text, "\r") {
			ending = "\r\n" // a bare "\n" would join the stray "\r", and take it along when removed
		}
		return text + ending + added
	}
	return text[:offset] + added + ending + text[offset:]
}

// Remove takes out the lines that text[start:end] touches. It undoes [Insert].
func Remove(text string, start, end int) string {
	before, after := text[:Start(text, start)], text[End(text, end):]
	if after == "" && !strings.HasSuffix(text, "\n") {
		return strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r")
	}
	return before + after
}

// AppendParagraph adds lines at the end of text, after a blank line unless text is empty.
func AppendParagraph(text string, lines ...string) string {
	if strings.TrimPrefix(text, textfile.BOM) != "" {
		lines = append([]string{""}, lines...)
	}
	return Insert(text, len(text), lines...)
}

// RemoveParagraph is [Remove], taking one blank line above as well. It undoes [AppendParagraph].
func RemoveParagraph(text string, start, end int) string {
	start = Start(text, start)
	if strings.HasSuffix(text[:start], "\n") {
		above := Start(text, start-1)
		if strings.TrimRight(text[above:start], "\r\n") == "" {
			start = above
		}
	}
	return Remove(text, start, end)
}
