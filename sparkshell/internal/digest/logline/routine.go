package logline

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"omx/sparkshell/internal/digest/has"
)

func isPass(l *Line, found wording) bool {
	body := l.Body
	switch {
	case has.Prefix(body, "✓", "✔", "√", "✅", "○", "↓", "◇", "ok ", "ok\t", "ok: ", "?   \t", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME",
		"--- PASS", "--- SKIP", "# Subtest", "[ RUN ", "[       OK ]", "Skipped ", "(pass)", "[+]", "▶", "+++ OK",
		"[OK] ", "* test ", "* doctest "):
		return found.tallies < 2
	case strings.HasPrefix(body, "Passed ") && strings.HasSuffix(body, "s]"), fits(body, "passed  0"), fits(body, "passed   0"):
		return true
	case strings.HasPrefix(body, "not ok"):
		return has.Part(body, "# TODO", "# SKIP")
	case has.Suffix(body, ".. ok", " s = .", " s = S", "... expected failure", ".Passed", ".Skipped", "[OK]", " ✓", " ✔"),
		has.Part(body, "... ignored", "... skipped", ".   Passed ", "' passed (", "' started"):
		return true
	}
	return isUneventfulTest(body) || found.passes && found.tallies == 0 && !has.Part(body, "FAIL", "ERROR", "rror:", "NOT OK") && !l.Compares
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
	return unicode.Is(unicode.Braille, first) || has.Suffix(body, "%]", "%)", "%", "/s", "/s)") || has.Part(body, "%] ", "% |", "%|", "━━", "██", "[====", "[####") ||
		len(body) > 8 && strings.Trim(body, ".FEsSx*") == ""
}

// isBookkeeping recognises the lines that Git, Docker and coverage tools print by the hundred.
func isBookkeeping(body string) bool {
	if step, status, ok := strings.Cut(body, " "); ok && strings.HasPrefix(step, "#") && isNumber(step[1:]) {
		return has.Prefix(status, "sha256:", "DONE ", "CACHED", "CANCELED", "...", "extracting ", "transferring ", "resolve ")
	}
	return has.Prefix(body, "* [new tag]", "* [new branch]", "---> ") || isCoverageRow(body) ||
		has.Suffix(body, ": Pulling fs layer", ": Waiting", ": Verifying Checksum", ": Download complete", ": Pull complete", ": Already exists")
}

// isCoverageRow recognises a name followed by four cells of numbers.
func isCoverageRow(body string) bool {
	const numberCells = 4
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
