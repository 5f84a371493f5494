package logline

import (
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"omx/sparkshell/internal/digest/has"
)

// Clean returns a line as a terminal would leave it: without escape sequences,
// control characters, overwritten progress or invalid UTF-8.
func Clean(raw string) string {
	text, _ := clean(raw)
	return text
}

// clean also reports whether most of the line was printed in red.
func clean(raw string) (text string, red bool) {
	text = strings.TrimRight(raw, "\r")
	if hasControl(text) || strings.Contains(text, "^[[") {
		text, red = stripEscapes(text)
	}
	if strings.Contains(text, "\r") || strings.HasPrefix(text, "travis_") {
		text = lastFrame(text)
	}
	return strings.TrimRight(strings.ToValidUTF8(text, string(utf8.RuneError)), " \t"), red
}

func hasControl(s string) bool {
	for i := range len(s) {
		if isControl(s[i]) {
			return true
		}
	}
	return false
}

func isControl(c byte) bool { return (c < ' ' && c != '\t') || c == 0x7f }

func stripEscapes(s string) (text string, red bool) {
	out := make([]byte, 0, len(s))
	inRed, redBytes := false, 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if length, params, final := escapeAt(s[i:]); length > 0 {
			if final == 'm' {
				inRed = isRed(params, inRed)
			} else if final == 'G' && isFirstColumn(params) {
				out = append(out, '\r')
			}
			i += length - 1
			continue
		}
		switch {
		case c == '\b':
			_, size := utf8.DecodeLastRune(out)
			out = out[:len(out)-size]
		case !isControl(c) || c == '\r':
			out = append(out, c)
			if inRed {
				redBytes++
			}
		}
	}
	return string(out), 2*redBytes > len(out)
}

func isFirstColumn(params string) bool { return params == "" || params == "0" || params == "1" }

// escapeAt measures the escape sequence that starts s. Colour codes also count
// in caret notation (^[[31m), which is how some log stores save them.
func escapeAt(s string) (length int, params string, final byte) {
	if rest, ok := strings.CutPrefix(s, "^[["); ok {
		end := len(rest) - len(strings.TrimLeft(rest, "0123456789;"))
		if end < len(rest) && (rest[end] == 'm' || rest[end] == 'K') {
			return end + 4, rest[:end], rest[end]
		}
	}
	if s[0] != 0x1b || len(s) < 2 {
		return 0, "", 0
	}
	switch s[1] {
	case '[':
		for i := 2; i < len(s); i++ {
			if s[i] >= '@' && s[i] <= '~' {
				return i + 1, s[2:i], s[i]
			}
		}
		return len(s), "", 0
	case ']', '_': // a title, a link or Buildkite's stamp, up to BEL or the next escape
		if end := strings.IndexAny(s[2:], "\a\x1b"); end >= 0 {
			return end + 2, "", 0
		}
	case '(', ')':
		return min(3, len(s)), "", 0
	}
	return 2, "", 0
}

func isRed(params string, was bool) bool {
	for code := range strings.SplitSeq(params, ";") {
		switch {
		case code == "31" || code == "91" || code == "41":
			was = true
		case code == "38" || code == "48":
			return false
		case code == "" || code == "0" || code == "00", len(code) == 2 && has.Prefix(code, "3", "4", "9"):
			was = false
		}
	}
	return was
}

// lastFrame returns what is left after carriage returns have rewritten a line.
// An error that progress was drawn over is kept too.
func lastFrame(s string) string {
	var last, overwritten string
	for frame := range strings.SplitSeq(s, "\r") {
		frame, _, _ = strings.Cut(frame, "travis_time:")
		frame, _, _ = strings.Cut(frame, "travis_fold:")
		if strings.TrimSpace(frame) == "" || strings.HasPrefix(frame, "section_start:") || strings.HasPrefix(frame, "section_end:") {
			continue
		}
		if overwritten == "" && has.Part(last, "rror:", "ERROR", "FAIL", "atal:", "FATAL") && !strings.HasPrefix(frame, last[:len(last)/4]) {
			overwritten = last + " "
		}
		last = frame
	}
	return overwritten + last
}

// unwrapTestEvent returns the text inside an event of "go test -json", and the
// test that printed it.
func unwrapTestEvent(s string) (text, test string, ok bool) {
	if !has.Prefix(s, `{"Time":`, `{"ImportPath":`, `{"Action":`) || !strings.Contains(s, `"Action":"`) {
		return "", "", false
	}
	var event struct{ Package, ImportPath, Test, Output string }
	if err := json.Unmarshal([]byte(s), &event); err != nil || event.Package+event.ImportPath == "" {
		return "", "", false
	}
	return strings.TrimSuffix(event.Output, "\n"), event.Test, true
}
