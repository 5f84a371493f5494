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
	if len(body) > 1 && (body[0] == '+' || body[0] == '-') && body[1] != body[0] || has.Prefix(body, "+++ ", "--- a") {
		l.Compares = true // a line of a diff
	}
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
	return len(body) >= 3 && strings.Trim(body, "-=_*#.─━═―⎯┈╭╮╰╯┌┐└┘+ ") == "" ||
		(strings.HasPrefix(body, "---") && strings.Trim(body, "-|") == "")
}

// isTotals recognises "3 passed, 1 failed" and "Found 2 errors".
func isTotals(l *Line, found wording) bool {
	if found.tallies == 0 || len(l.Body) > 200 || l.Compares && found.tallies < 2 || strings.Contains(l.Body, "Time elapsed") || l.Place() != "" {
		return false
	}
	if number, _, ok := strings.Cut(l.Body, " | "); ok && isNumber(number) {
		return false // a row of a table
	}
	if found.tallies > 1 {
		return true
	}
	if has.Prefix(l.Body, "running ", "Running ", "collect") || isMeter(l.Body) {
		return false
	}
	startsWithCount := isDigit(l.Body[0]) && !strings.ContainsAny(l.Body, ":)") || strings.Contains(l.Body, "(s)")
	return startsWithCount && found.words <= 8 || found.words <= 3 && !strings.Contains(l.Body, ": ") ||
		has.Prefix(l.Body, "Found ", "Ran ", "Tests:", "Test Suites:", "Total tests:", "Passed:", "Failed:", "Files=", "[  PASSED  ]", "=") ||
		strings.Contains(l.Body, " generated ")
}

func isFrame(l *Line) bool {
	body := strings.TrimPrefix(l.Body, "# ")
	switch {
	case strings.HasPrefix(body, "at "):
		return l.Indent > 0 || l.Place() != ""
	case strings.HasPrefix(body, `File "`):
		return strings.Contains(body, `", line `) && !strings.Contains(body, "characters")
	case strings.HasPrefix(body, "... ") && has.Suffix(body, " more", " omitted"):
		return true
	case strings.Contains(body, ":in `") || strings.Contains(body, ":in '"):
		return !strings.Contains(body, "': ")
	case l.Indent > 0 && strings.HasSuffix(body, ")") && has.Part(body, " (node:", " (index "):
		return true
	case body != "" && body[0] == '#':
		return len(body) > 3 && isDigit(body[1]) && (strings.Contains(body, " 0x") || strings.Contains(body, ".php("))
	}
	place := l.Place()
	if place == "" {
		return false
	}
	before, after, _ := strings.Cut(body, place)
	if l.Indent > 0 && before == "" && strings.HasPrefix(after, " +0x") || strings.HasPrefix(after, ": in ") && before == "" {
		return true
	}
	// The place ends the line, after at most a function's name.
	return l.Indent > 0 && l.Alarm < weight.Clear && len(after) <= 1 && strings.Count(before, " ") <= 3 && InLibrary(body) ||
		has.Prefix(before, "from ", "❯ ") && len(after) <= 1
}

// quotedSource recognises code in a frame with line numbers ("> 12 | x := 1").
func quotedSource(body string) (Kind, bool) {
	rest, pointed := strings.CutPrefix(strings.TrimPrefix(body, "% "), ">") // Erlang quotes in comments
	rest = strings.TrimLeft(rest, " ")
	code := strings.TrimLeft(rest, "0123456789")
	numbered := len(code) < len(rest)
	code = strings.TrimLeft(code, " ")
	if second := strings.TrimLeft(code, "0123456789 "); numbered && strings.HasPrefix(second, "│") {
		code = second // a diff has the old and the new number
	}
	unframed := strings.TrimPrefix(strings.TrimPrefix(code, "|"), "│")
	framed := len(unframed) < len(code)
	switch {
	case framed && numbered && has.Prefix(unframed, " ERROR ", " WARNING "):
		return Plain, false // a linter's table
	case numbered && has.Prefix(code, "│ - ", "│ + "):
		return Culprit, true
	case framed && numbered && (pointed || strings.HasPrefix(unframed, " >>> ")):
		return Culprit, true
	case framed && numbered:
		return Source, true
	case !numbered && !pointed && strings.Trim(unframed, " \t^~-+|_") == "" && (framed || strings.ContainsAny(unframed, "^~")):
		return Pointer, true
	}
	return Plain, false
}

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

// Place returns the first source position in the line, such as "a/b.go:12:3"
// or "B.cs(5,19)", or "" if there is none.
func (l *Line) Place() string {
	body := l.Body[:min(len(l.Body), readLimit)]
	for at := 1; at+1 < len(body); at++ {
		if c := body[at]; c != ':' && c != '(' || !isDigit(body[at+1]) && !fits(body[at:], ":[0") {
			continue
		}
		start := strings.LastIndexAny(body[:at], " \t(['\"`=") + 1
		if !IsFileName(body[start:at]) {
			continue
		}
		rest := strings.TrimLeft(body[at+1:], "[0123456789:,")
		if body[at] == '(' || body[at+1] == '[' {
			if !has.Prefix(rest, ")", "]") {
				continue
			}
			rest = rest[1:]
		}
		return strings.TrimRight(body[start:len(body)-len(rest)], ":,[")
	}
	return ""
}

// IsFileName reports whether s looks like the path of a file.
func IsFileName(s string) bool {
	if has.Suffix(s, "Makefile", "Dockerfile", "Rakefile") {
		return true
	}
	dot := strings.LastIndexByte(s, '.')
	if dot < 1 || dot == len(s)-1 || len(s)-dot > 8 || !isLetter(s[dot+1]) || strings.ContainsAny(s[dot:], "/:") {
		return false
	}
	return !has.Suffix(s, ".com", ".org", ".net", ".io", ".local") && !has.Prefix(s, "http:", "https:")
}
