package page

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns the start of text as one line of about limit bytes. Each run of
// white space and control characters becomes one space, and a cut gets an ellipsis.
func Line(text string, limit int) string {
	var line strings.Builder
	gap := false
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			gap = line.Len() > 0
			continue
		}
		if line.Len() >= limit {
			return line.String() + "…"
		}
		if gap {
			line.WriteByte(' ')
		}
		line.WriteRune(r)
		gap = false
	}
	return line.String()
}

// Count returns n with its noun, whose plural ends in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
