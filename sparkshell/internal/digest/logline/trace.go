package logline

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/weight"
)

func isFrame(l *Line) bool {
	body := strings.TrimPrefix(l.Body, "# ")
	switch {
	case strings.HasPrefix(body, "at "):
		return l.Indent > 0 || l.Place() != ""
	case strings.HasPrefix(body, `File "`):
		return strings.Contains(body, `", line `) && !strings.Contains(body, "characters")
	case strings.HasPrefix(body, "... ") && has.Suffix(body, " more", " omitted"):
		return true
	case has.Part(body, ":in `", ":in '"):
		return !strings.Contains(body, "': ")
	case l.Indent > 0 && strings.HasSuffix(body, ")") && has.Part(body, " (node:", " (index "):
		return true
	case strings.HasPrefix(body, "#"):
		return fits(body, "#0") && has.Part(body, " 0x", ".php(")
	}
	return isPlacedFrame(l, body)
}

// isPlacedFrame recognises a frame that is little more than a place.
func isPlacedFrame(l *Line, body string) bool {
	const nameWords = 3
	place := l.Place()
	if place == "" {
		return false
	}
	before, after, _ := strings.Cut(body, place)
	isGos := l.Indent > 0 && strings.HasPrefix(after, " +0x")
	isPytests := strings.HasPrefix(after, ": in ")
	if before == "" && (isGos || isPytests) {
		return true
	}
	if len(after) > 1 {
		return false // the place does not end the line
	}
	followsName := l.Indent > 0 && l.Alarm < weight.Clear && strings.Count(before, " ") <= nameWords
	return has.Prefix(before, "from ", "❯ ") || (followsName && InLibrary(body))
}

// quotedSource recognises code in a frame with line numbers ("> 12 | x := 1"), and carets under it.
func quotedSource(body string) (Kind, bool) {
	rest, pointed := strings.CutPrefix(strings.TrimPrefix(body, "% "), ">") // Erlang quotes in comments
	rest = strings.TrimLeft(rest, " ")
	if rest != "" && isDigit(rest[0]) {
		return numberedSource(rest, pointed)
	}
	marks, framed := cutFrame(rest)
	if !pointed && strings.Trim(marks, " \t^~-+|_") == "" && (framed || strings.ContainsAny(marks, "^~")) {
		return Pointer, true
	}
	return Plain, false
}

func numberedSource(line string, pointed bool) (Kind, bool) {
	rest := strings.TrimLeft(strings.TrimLeft(line, "0123456789"), " ")
	if second := strings.TrimLeft(rest, "0123456789 "); strings.HasPrefix(second, "│") {
		rest = second // a diff has the old and the new number
	}
	code, framed := cutFrame(rest)
	switch {
	case !framed, has.Prefix(code, " ERROR ", " WARNING "): // or a linter's table
		return Plain, false
	case pointed, strings.HasPrefix(code, " >>> "), has.Prefix(rest, "│ - ", "│ + "):
		return Culprit, true
	}
	return Source, true
}

func cutFrame(s string) (rest string, found bool) {
	rest = strings.TrimPrefix(strings.TrimPrefix(s, "|"), "│")
	return rest, len(rest) < len(s)
}
