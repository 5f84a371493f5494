package logline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"omx/sparkshell/internal/digest/has"
)

// isPass recognises the lines that runners print for a test that passed, started or was skipped.
func isPass(l *Line, found wording) bool {
	body := l.Body
	switch {
	case has.Prefix(body, "✓", "✔", "√", "✅", "○", "↓", "◇", "ok ", "ok\t", "ok: ", "?   \t", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME",
		"--- PASS", "--- SKIP", "# Subtest", "[ RUN ", "[       OK ]", "Skipped ", "(pass)", "(skip)", "[+]", "▶", "+++ OK",
		"[OK] ", "* test ", "* doctest "):
		return found.tallies < 2
	case strings.HasPrefix(body, "Passed ") && strings.HasSuffix(body, "s]"), fits(body, "passed  0"), fits(body, "passed   0"):
		return true
	case strings.HasPrefix(body, "not ok"):
		return has.Part(body, "# TODO", "# SKIP")
	case has.Suffix(body, ".. ok", " s = .", " s = S", "... expected failure", ".Passed", ".Skipped", "[OK]", " ✓", " ✔"),
		has.Part(body, "... ignored", "... skipped", ".   Passed ", "' passed (", "' started", "\tpass\t", "\tskipping\t"):
		return true
	}
	return isUneventfulTest(body)
}

// saysPassed recognises any other line with a verdict such as PASSED.
func saysPassed(l *Line, found wording) bool {
	return found.passes && found.tallies == 0 && !l.Compares && !has.Part(l.Body, "FAIL", "ERROR", "rror:", "NOT OK") && !strings.HasPrefix(l.Body, "not ok")
}

// isUneventfulTest recognises a test that is listed with no verdict, by a
// runner that would have marked it had it failed.
func isUneventfulTest(body string) bool {
	switch {
	case strings.HasPrefix(body, "Tests run: "): // one class, in Surefire and Ant
		return has.Part(body, "Failures: 0, Errors: 0,", "Failures: 0, Aborted: 0,") && strings.Contains(body, "Time elapsed")
	case strings.HasSuffix(body, " sec"):
		return strings.Contains(body, ")  Time elapsed: ")
	case fits(body, "00:00 +0"): // Dart
		return !has.Suffix(body, "[E]", "Some tests failed.")
	}
	return false
}

// isMeter recognises progress bars, spinners and rows of dots.
func isMeter(body string) bool {
	first, _ := utf8.DecodeRuneInString(body)
	isDots := len(body) > 8 && IsResultMarks(body)
	return unicode.Is(unicode.Braille, first) || has.Suffix(body, "%]", "%)", "%", "/s", "/s)") || has.Part(body, "%] ", "% |", "%|", "━━", "██", "[====", "[####") || isDots
}

// IsResultMarks recognises a runner's progress, with one mark for each test: "..F.s".
func IsResultMarks(s string) bool { return strings.Trim(s, ".FEsSxX*") == "" }

// isDrawn reports whether a line of progress is one by its form, and not by a word or a per cent sign.
func isDrawn(body string) bool {
	return isBookkeeping(body) || (isMeter(body) && !has.Suffix(body, "%", "%)", "/s", "/s)"))
}

// isBookkeeping recognises the lines that Git, Docker and coverage tools print by the hundred.
func isBookkeeping(body string) bool {
	if step, status, ok := strings.Cut(body, " "); ok && strings.HasPrefix(step, "#") && isNumber(step[1:]) {
		return has.Prefix(status, "sha256:", "DONE ", "CACHED", "CANCELED", "...", "extracting ", "transferring ", "resolve ")
	}
	return has.Prefix(body, "* [new tag]", "* [new branch]", "---> ") || IsCoverageRow(body) ||
		has.Suffix(body, ": Pulling fs layer", ": Waiting", ": Verifying Checksum", ": Download complete", ": Pull complete", ": Already exists")
}

// IsCoverageRow recognises a name followed by three or more cells of numbers.
func IsCoverageRow(body string) bool {
	const numberCells = 3
	_, rest, _ := strings.Cut(body, "|")
	for range numberCells {
		cell, after, ok := strings.Cut(rest, "|")
		if !ok || !isNumber(strings.TrimSpace(cell)) {
			return false
		}
		rest = after
	}
	return true
}
