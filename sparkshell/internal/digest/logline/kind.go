package logline

import (
	"strings"

	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/weight"
)

// libraryPaths mark a stack frame as outside the project.
var libraryPaths = []string{
	"node_modules", "node:", "(internal/", "<anonymous>)", "(native)", "(index ", "site-packages", "dist-packages",
	"/lib/python", "<frozen ", "/usr/lib", "/usr/include/", "/usr/local/lib", "/usr/local/go/", "/usr/share/", "/pkg/mod/",
	"/src/runtime/", "/src/testing/", "_testmain.go", "/rustc/", "/.cargo/", "/.rustup/", "/gems/", "/lib/ruby/", "<internal:", "/vendor/",
	"at java.", "at javax.", "at jdk.", "at sun.", "at com.sun.", "junit.", "at org.apache.maven", "at org.gradle", "at org.testng",
	"at org.springframework", "at org.codehaus", "at org.scalatest", "at kotlin", "at scala.", "at sbt.", "at clojure.",
	"clojure.core$", "clojure.core/", "clojure.lang.", "clojure.test$", "clojure.test/", "clojure.main",
	"at System.", "at Microsoft.", "at Xunit.", "at NUnit.", "libc.so", "libc_start", "/sysdeps/", "libsanitizer",
}

// InLibrary reports whether a path or a frame is outside the project.
func InLibrary(s string) bool {
	return s != "" && has.Part(s, libraryPaths...) && !strings.Contains(s, "/tests/test_")
}

// advice starts lines that say the same on every failure.
var advice = []string{
	"note: run with `RUST_BACKTRACE", "note: Some details are omitted", "For more information", "https://www.shellcheck.net/wiki/", "at <Jasmine>", "= note: `#[",
	"Some errors have detailed", "= help: for further information", "stack backtrace:", "Stack Trace:", "Error Message:",
	"npm ERR! A complete log", "npm error A complete log", "npm ERR! This is probably not", "npm notice",
	"npm ERR! code ELIFECYCLE", "npm ERR! errno 1", "npm ERR! Make sure you have", "npm ERR! If you do, this is", "npm ERR! not with npm",
	"npm ERR! Tell the author", "npm ERR! You can get", "npm ERR! Or if that", "npm ERR! Please include", "npm ERR! There is likely",
	"npm ERR! argv ", "npm ERR! node v", "npm ERR! npm  v", "npm ERR! Linux ", "npm ERR! Darwin ", "mvn <goals>", "mvn <args>",
	"npm ERR!     ", "During handling of the above", "The above exception was", "npm fund", "info Visit https",
	"To see the full stack trace", "Re-run Maven", "-> [Help", "[Help 1]", "Please refer to ", "After correcting the problems",
	"* Try:", "> Run with --", "Run with --stacktrace", "> Get more help", "* Get more help", "In file included from",
	"duration_ms:", "failureType:", "type: '", "code: 'ERR_", "operator:", "stack: |", "error: |", "generatedMessage:",
	"(compared using", "Use -v to get", "Node.js v", "Time Elapsed", "Total time:", "Finished at:", "Final Memory:",
	"Ran all test suites", "Snapshots:", "Test Suite '", "created by testing.", "-- Docs: https",
}

// unlabelledWarnings start warnings that have no label set off from their text.
var unlabelledWarnings = []string{`Overfull \`, `Underfull \`, "Reflection warning, ", "Boxed math warning, "}

// crosses start the line of something that failed.
var crosses = []string{"✗", "✕", "✖", "✘", "×", "❌", "⨯"}

// classify sets the line's kind.
func (l *Line) classify(found wording) {
	l.Layout = layoutOf(l)
	l.Kind = kindOf(l, found)
	switch l.Kind {
	case Plain:
		l.readSigns(found)
	case Totals, Warning:
	default:
		l.Guessed = l.Routine() && !isPass(l, found) && !isDrawn(l.Body)
		l.Alarm, l.Compares = 0, false
	}
}

func kindOf(l *Line, found wording) Kind {
	body := l.Body
	switch {
	case body == "" || body == "##[endgroup]":
		return Blank
	case isRule(body):
		return Rule
	case isPass(l, found), saysPassed(l, found):
		return Pass
	case has.Prefix(body, advice...):
		return Advice
	case isFrame(l):
		if InLibrary(body) {
			return LibraryFrame
		}
		return Frame
	}
	if kind, ok := quotedSource(body); ok {
		return kind
	}
	switch {
	case has.Prefix(body, "$ ", "##[group]", "[command]", "++ "):
		return Command
	case isTotals(l, found):
		return Totals
	case found.level == warns && l.Alarm < weight.Loud && !strings.HasPrefix(body, "E   "), has.Prefix(body, unlabelledWarnings...):
		return Warning
	case isProgress(l, found):
		return Progress
	}
	return Plain
}

func isProgress(l *Line, found wording) bool {
	if l.Alarm >= weight.Clear || l.Compares || has.Prefix(l.Body, crosses...) {
		return false
	}
	return (found.busy || isMeter(l.Body) || isBookkeeping(l.Body)) && !isServerError(l.Body)
}

// readSigns raises the alarm for signs other than words.
func (l *Line) readSigns(found wording) {
	body := l.Body
	switch {
	case has.Prefix(body, crosses...), has.Prefix(body, "not ok", "E   ", "E: ", "!!! ", "! "), strings.Contains(body, "\tfail\t"), isMakeError(body):
		l.Alarm = max(l.Alarm, weight.Loud)
	case found.level == 0 && reportsBadStatus(body), isServerError(body):
		l.Alarm = max(l.Alarm, weight.Complaint)
	case l.Indent > 0 && strings.Contains(body, " » "):
		l.Alarm = max(l.Alarm, weight.Complaint) // a test and its exception, in Surefire's closing list
	case strings.HasPrefix(body, "@@ -"):
		l.Alarm = weight.Clear // formatters and golden tests fail with a diff
	case l.Compares && found.level == 0:
		l.Alarm = max(l.Alarm, weight.Faint)
	}
	if found.excused && l.Alarm < weight.Grave {
		l.Alarm *= weight.ExcusedFactor
	}
	l.Compares = l.Compares || isDiffLine(body)
}

func isDiffLine(body string) bool {
	isChange := len(body) > 1 && has.Prefix(body, "+", "-") && body[1] != body[0]
	return isChange || has.Prefix(body, "+++ ", "--- a")
}

// isMakeError recognises "make[1]: *** ..." and "Makefile:3: *** ...".
func isMakeError(body string) bool {
	source, _, ok := strings.Cut(body, ": *** ")
	return ok && strings.Count(source, " ") <= 2
}

// reportsBadStatus recognises "exit status 2" and its like.
func reportsBadStatus(body string) bool {
	_, rest, ok := strings.Cut(body, "xit")
	if !ok {
		return false
	}
	for _, filler := range []string{"ed", "ing", " with", " exit", " code", " status", " value", ":"} {
		rest = strings.TrimPrefix(rest, filler)
	}
	return fits(rest, " 0") && rest[1] != '0'
}

// isServerError recognises a status of 5xx in a line of an access log.
func isServerError(body string) bool {
	before, after, ok := strings.Cut(body, " 50")
	return ok && (fits(after, "0 ") || len(after) == 1) && has.Part(before, "GET /", "POST /", "PUT /", "DELETE /", "PATCH /")
}

func isRule(body string) bool {
	isTableRule := strings.HasPrefix(body, "---") && strings.Trim(body, "-|") == ""
	return isTableRule || (len(body) >= 3 && strings.Trim(body, "-=_*#.─━═―⎯┈╭╮╰╯┌┐└┘+ ") == "")
}

// isTotals recognises "3 passed, 1 failed" and "Found 2 errors".
func isTotals(l *Line, found wording) bool {
	const longest = 200
	if found.tallies == 0 || len(l.Body) > longest || strings.Contains(l.Body, "Time elapsed") || l.Place() != "" {
		return false
	}
	if number, _, ok := strings.Cut(l.Body, " | "); ok && isNumber(number) {
		return false // a row of a table
	}
	return found.tallies > 1 || (!l.Compares && isLoneTally(l.Body, found.words))
}

// isLoneTally reports whether a line with one count in it is a total.
func isLoneTally(body string, words int) bool {
	const shortSentence, fewWords = 8, 3
	if has.Prefix(body, "running ", "Running ", "collect") || isMeter(body) {
		return false
	}
	startsWithCount := isDigit(body[0]) && !strings.ContainsAny(body, ":)")
	switch {
	case words <= shortSentence && (startsWithCount || strings.Contains(body, "(s)")):
		return true
	case words <= fewWords && !strings.Contains(body, ": "):
		return true
	}
	return strings.Contains(body, " generated ") ||
		has.Prefix(body, "Found ", "Ran ", "Tests:", "Test Suites:", "Total tests:", "Passed:", "Failed:", "Files=", "[  PASSED  ]", "=")
}
