package logline

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
)

// markQuotedSource finds the lines whose kind shows only in their neighbours.
func markQuotedSource(lines []Line) {
	for i := 1; i < len(lines); i++ {
		l, above := &lines[i], &lines[i-1]
		isText := l.Kind == Plain || l.Kind == Progress
		switch {
		case isText && strings.HasPrefix(above.Body, `File "`) && l.Indent > above.Indent:
			l.Kind, l.Alarm = Culprit, 0
			if above.Kind == LibraryFrame {
				l.Kind = Source
			}
		case above.Kind == Source && strings.Contains(l.Body, "^") && has.Prefix(l.Body, "|", "│"):
			above.Kind = Culprit
		case l.Kind == LibraryFrame && namesFunction(above):
			above.Kind, above.Alarm = LibraryFrame, 0
		}
	}
}

// markStepHeaders calms the script and the settings that GitHub Actions echoes
// before a step. They may speak of errors, but have not been run.
func markStepHeaders(lines []Line) {
	start, isHeader := -1, false
	for i := range lines {
		switch text := lines[i].Text; {
		case strings.HasPrefix(text, "##[group]Run "):
			start, isHeader = i, false
		case text == "with:" || strings.HasPrefix(text, "shell: "):
			isHeader = start >= 0
		case has.Prefix(text, "##[endgroup]", "##[group]"):
			for j := start; isHeader && j < i; j++ {
				lines[j].Alarm = 0
			}
			start, isHeader = -1, false
		}
	}
}

// blankStaleFrames removes all but the last of the screens that "gh run watch" and
// "gh pr checks --watch" print, each of which replaces the one before.
func blankStaleFrames(lines []Line) {
	first, last := -1, -1
	for i := range lines {
		if has.Prefix(lines[i].Body, "Refreshing run status every ", "Refreshing checks status every ") {
			last = i
			if first < 0 {
				first = i
			}
		}
	}
	for i := max(first, 0); i <= last; i++ {
		lines[i] = Line{Number: lines[i].Number, Kind: Blank}
	}
}

// namesFunction recognises the first line of a two-line frame in Go or Rust.
func namesFunction(l *Line) bool {
	number, name, ok := strings.Cut(l.Body, ": ")
	if ok && isNumber(number) && name != "" {
		return true
	}
	call, _, ok := strings.Cut(l.Body, "(")
	return l.Kind == Plain && ok && strings.HasSuffix(l.Body, ")") && !strings.Contains(call, " ")
}
