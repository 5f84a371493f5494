package notepad

import (
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
	"omx/shared/page"
)

// headingOf returns the heading that a new section of a kind gets.
func headingOf(kind entry.Kind) string {
	if kind == entry.Working {
		return "## WORKING MEMORY"
	}
	return "## " + strings.ToUpper(string(kind))
}

// parseHeading reads a line that starts a section: any heading of level two, or
// one of ours however a person has typed it.
func parseHeading(line string) (kind entry.Kind, title string, ok bool) {
	text := strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(text, "##") || strings.HasPrefix(text, "###") {
		return "", "", false
	}
	title = page.Line(strings.Trim(text, "#: \t\n"), entry.MaxSize)
	switch strings.ToUpper(title) {
	case "PRIORITY", "PRIORITY CONTEXT":
		return entry.Priority, "", true
	case "WORKING MEMORY", "WORKING":
		return entry.Working, "", true
	case "MANUAL":
		return entry.Manual, "", true
	}
	return entry.Passage, title, strings.HasPrefix(line, "## ")
}

// parseStamp reads a line that starts a working note.
func parseStamp(line string) (stamp string, at time.Time, ok bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "[")
	if !ok {
		return "", at, false
	}
	stamp, _, ok = strings.Cut(rest, "]")
	if ok {
		at, ok = entry.ParseTime(stamp)
	}
	return stamp, at, ok
}

// isTitle reports whether a line is a heading of level one.
func isTitle(line string) bool { return strings.HasPrefix(line, "# ") }

func isConflict(line string) bool { return strings.HasPrefix(line, "<<<<<<< ") }

// needsEscape reports whether a line of a note, less any escapes, reads as structure.
func needsEscape(line string) bool {
	line = strings.TrimLeft(line, `\`)
	_, _, isHeading := parseHeading(line)
	_, _, isStamp := parseStamp(line)
	return isHeading || isStamp || isTitle(line) || isConflict(line)
}

// Escape puts a backslash, as Markdown does, before each line of a note that
// would be taken for structure.
func Escape(text string) string {
	var escaped strings.Builder
	for line := range strings.Lines(text) {
		if needsEscape(line) {
			escaped.WriteByte('\\')
		}
		escaped.WriteString(line)
	}
	return escaped.String()
}

func unescape(text string) string {
	if !strings.HasPrefix(text, `\`) && !strings.Contains(text, "\n\\") {
		return text
	}
	var plain strings.Builder
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, `\`) && needsEscape(line) {
			line = line[1:]
		}
		plain.WriteString(line)
	}
	return plain.String()
}

// Clean returns text as the notepad keeps it: with plain line ends, and without
// blank lines before it or white space after it.
func Clean(text string) string {
	for strings.Contains(text, "\r\n") {
		lines := strings.Split(text, "\n")
		for i := range lines {
			lines[i] = strings.TrimRight(lines[i], "\r")
		}
		text = strings.Join(lines, "\n")
	}
	return trim(text)
}

const space = " \t\r\n"

// trim keeps the indentation of the first line that has text.
func trim(text string) string {
	text = strings.TrimRight(text, space)
	blank := text[:len(text)-len(strings.TrimLeft(text, space))]
	return text[strings.LastIndexByte(blank, '\n')+1:]
}
