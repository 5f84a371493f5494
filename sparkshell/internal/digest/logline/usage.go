package logline

import (
	"strings"
	"unicode/utf8"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/weight"
)

// partOfName reports whether the word is a piece of a path, flag or identifier.
func partOfName(s string, w word) bool {
	if continuesName(s[:w.start]) {
		return !strings.HasSuffix(s[:w.start], "on-") // "non-zero" is words
	}
	return nameGoesOn(s, w)
}

// continuesName reports whether a word after before is part of a name.
func continuesName(before string) bool {
	if before == "" {
		return false
	}
	last := len(before) - 1
	switch before[last] {
	case '/', '\\', '_', '@', '$':
		return true
	case ':':
		return last > 1 && before[last-1] == ':'
	case '.':
		return last > 0 && isAlphanumeric(before[last-1])
	case '-':
		return last > 0 && (isAlphanumeric(before[last-1]) || before[last-1] == ' ')
	}
	return isDigit(before[last])
}

// nameGoesOn reports whether what follows the word makes it part of a name.
func nameGoesOn(s string, w word) bool {
	if w.end == len(s) {
		return false
	}
	isJoined := w.end+1 < len(s) && isLetter(s[w.end+1])
	switch s[w.end] {
	case '_', '\\':
		return true
	case '.':
		return isJoined
	case '/':
		return isJoined && s[w.start:w.end] != "Failure" // RSpec's "Failure/Error:"
	}
	return isDigit(s[w.end])
}

// isQuoted reports whether the word stands alone between quotation marks.
func isQuoted(s string, w word) bool {
	return has.Suffix(s[:w.start], `"`, "'", "`", "‘") && has.Prefix(s[w.end:], `"`, "'", "`", "’") && !has.Prefix(s[w.end:], `":`, `",`)
}

func namesException(s string, w word) bool {
	name := s[w.start:w.end]
	return len(name) > len("Error") && isUpper(name[0]) && has.Suffix(name, "Error", "Exception", "Failure") &&
		!has.Prefix(name, "Test", "Should")
}

func exceptionAlarm(s string, w word) float32 {
	switch rest := s[w.end:]; {
	case has.Prefix(rest, ": ", " [") || rest == ":":
		return weight.Loud
	case rest == "" || rest == ")":
		return weight.Exception
	case rest[0] == ' ':
		return weight.Faint
	}
	return 0
}

// isSetOff reports whether the word is a label: in capitals, in brackets, in a
// column of its own, or before a colon or an error code.
func isSetOff(s string, w word) bool {
	before, after := s[:w.start], s[w.end:]
	switch {
	case isCapitals(s[w.start:w.end]):
		return true
	case strings.HasPrefix(after, ":"):
		return !strings.HasPrefix(after, "::") || strings.HasSuffix(before, "::")
	case has.Prefix(after, "]", "[", "!", "："):
		return true
	case strings.HasSuffix(before, "  ") && strings.HasPrefix(after, "  "), has.Suffix(before, "***", "npm "):
		return true
	}
	// "error TS2339:", "warning C4996:"
	code, _, ok := strings.Cut(after[:min(len(after), 14)], ":")
	return ok && len(code) > 3 && code[0] == ' ' && isUpper(code[1]) && isDigit(code[len(code)-1])
}

// endsClause reports whether "failed" ends a clause, as in "the build failed."
func endsClause(s string, w word) bool {
	after := s[w.end:]
	return strings.HasSuffix(s[:w.end], "ailed") && (after == "" || has.Prefix(after, ".", ",", " (", " in ", " after", " at ", " on ", " for ", " due", " while"))
}

func isCapitals(word string) bool {
	return len(word) > 1 && isUpper(word[0]) && isUpper(word[1]) && isUpper(word[len(word)-1])
}

// numberBeside returns the first digit of the count in "failed: 3" or "3 failed".
func numberBeside(s string, w word) (digit byte, ok bool) {
	after := s[w.end:]
	value := strings.TrimLeft(after, `:= "`)
	rest := strings.TrimLeft(value, "0123456789")
	isTimeOrSize := has.Prefix(rest, ":", "x") || fits(rest, ".0")
	follows := len(rest) < len(value) && len(value) < len(after) && !isTimeOrSize
	if follows && isLabelledCount(after, value, rest) {
		return value[0] - '0', true
	}
	if digit, ok := numberBefore(s[:w.start]); ok {
		return digit, true
	}
	if follows && endsBareCount(s, rest) {
		return value[0] - '0', true
	}
	return 0, false
}

// isLabelledCount tells "errors: 3" from "error: 3 files are missing". rest follows the number that starts value.
func isLabelledCount(after, value, rest string) bool {
	if !has.Prefix(after, ":", "=", `":`) || (rest != "" && isLetter(rest[0])) {
		return false
	}
	startsSentence := len(rest) > 1 && rest[0] == ' ' && rest[1] != ' ' && !has.Prefix(rest, " fail", " pass", " total")
	return !startsSentence || value[0] == '0' || after[0] == '='
}

// numberBefore returns the first digit of the count that ends before, as in "3 " or "3 tests ".
func numberBefore(before string) (digit byte, ok bool) {
	before, spaced := strings.CutSuffix(strings.TrimSuffix(strings.TrimSuffix(before, "tests "), "test "), " ")
	lead := strings.TrimRight(before, "0123456789")
	if spaced && len(lead) < len(before) && (lead == "" || has.Suffix(lead, " ", "\t", "(", "[")) {
		return before[len(lead)] - '0', true
	}
	return 0, false
}

// endsBareCount recognises what follows the number in "# fail 0", "[ FAIL 0 | WARN 0 ]" and "실패 0건".
func endsBareCount(line, rest string) bool {
	const shortLine = 16
	if rest == "" {
		return len(line) < shortLine
	}
	return has.Prefix(rest, " |", " ]") || rest[0] >= utf8.RuneSelf
}

// isDenied recognises "no errors", "error=nil" and their like.
func isDenied(s string, w, previous word) bool {
	switch s[previous.start:previous.end] {
	case "no", "No", "without", "zero", "expected", "known":
		if w.start == previous.end+1 && !has.Prefix(s[w.start:], "such", "space", "matching") {
			return true
		}
	}
	after := s[w.end:]
	value := strings.TrimLeft(after, `:= "`)
	isEmpty := value == "" && len(after) > 1
	return has.Prefix(after, ":", "=", `":`) && (isEmpty || has.Prefix(value, "nil", "<nil>", "null,", "null}", "None", "none", "false", "[]", ","))
}
