package printed

import (
	"strings"

	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// role is what a line is to the reader of a digest.
type role uint8

const (
	routine     role = iota // says only that work went on, or belongs to a failure's report
	text                    // anything else
	report                  // coverage, a timing or a skip reason, which a runner prints only on request
	result                  // the total of such a report
	skipVerdict             // go test's "--- SKIP"
)

// banners start the lines with which runners introduce themselves and sign off.
var banners = []string{
	"platform ", "rootdir: ", "configfile: ", "cachedir: ", "plugins: ", "testpaths: ", "asyncio: ", "collected ", "collecting ",
	"Doc-tests ", "Running unittests ", "Running tests/", "Finished `", "Finished test ", "Finished dev ", "Finished release ", "● Console", "⎯",
	"RUN  v", "Start at ", "Duration ", "Time: ", "Finished in ", "TAP version", "1..", "# duration_ms", "ℹ duration_ms",
	"exit status ", "FAIL\t", "Compiling ", "Determining projects", "Failures:", "✖ failing tests:", "bun test v", "Failed examples:", "Summary of all failing",
}

// skipReasons are in the lines of a skipped test that say why.
var skipReasons = []string{"SKIPPED (", "SKIPPED [", "XFAIL (", "... skipped '", "... ignored, ", "(PENDING: "}

// familiar is how many lines have to look alike for a guess that they are routine to be trusted.
const familiar = 4

// classifier tells the roles of a log's lines, in order.
type classifier struct {
	lines []logline.Line
	known *format.Reading
	// asked is set if an option asked for what tests print.
	asked bool
	// These count the lines that seem routine, by their first word and by their layout.
	firstWords map[string]int
	layouts    map[uint32]int
	// hasCoverage is set once the log has spoken of coverage.
	hasCoverage bool
	// inTimings is set from a heading such as "slowest durations" to the next blank line.
	inTimings bool
	// inNames is set within libtest's closing lists of tests.
	inNames bool
}

func rolesOf(log *logline.Log, known *format.Reading, asked bool) []role {
	c := classifier{lines: log.Lines, known: known, asked: asked, firstWords: map[string]int{}, layouts: map[uint32]int{}}
	for i := range log.Lines {
		if l := &log.Lines[i]; l.Guessed {
			c.firstWords[firstWord(l)]++
			c.layouts[l.Layout]++
		}
	}
	roles := make([]role, len(log.Lines))
	for i := range log.Lines {
		if !known.Taken[i] || known.Harmless[i] {
			roles[i] = c.roleOf(&log.Lines[i], i)
		}
		if roles[i] == skipVerdict && (i == 0 || roles[i-1] != text) {
			roles[i] = routine
		}
	}
	return roles
}

func firstWord(l *logline.Line) string {
	word, _, _ := strings.Cut(l.Body, " ")
	return word
}

// follow notes the reports that l starts or ends.
func (c *classifier) follow(l *logline.Line) {
	c.hasCoverage = c.hasCoverage || has.Part(l.Body, "coverage", "Coverage", "Stmts", "(statements)")
	c.inTimings = (c.inTimings && l.Kind != logline.Blank && l.Kind != logline.Totals) || has.Part(l.Body, "slowest ", "Slowest ")
	c.inNames = (c.inNames && l.Indent > 0) || l.Body == "successes:" || l.Body == "failures:"
}

func (c *classifier) roleOf(l *logline.Line, i int) role {
	body := l.Body
	c.follow(l)
	switch {
	case l.Kind == logline.Blank, l.Kind == logline.Rule, c.known.Finished[i], c.inNames:
		return routine
	case c.hasCoverage && isCoverage(body) && isCoverageTotal(body):
		return result
	case c.inTimings, c.hasCoverage && isCoverage(body), has.Part(body, " ns/op", " ns/iter", " ops/sec", " heap size)"):
		return report
	case strings.HasPrefix(body, "--- SKIP"):
		return skipVerdict
	case reportsSkip(body):
		return text
	case c.isRoutine(l, c.known.Harmless[i]), c.titlesPasses(i):
		return routine
	}
	return text
}

func reportsSkip(body string) bool {
	hasDirective := has.Prefix(body, "ok ", "not ok ", "✔ ") && strings.Contains(body, " # ")
	return hasDirective || has.Part(body, skipReasons...) || has.Prefix(body, "XFAIL ", "XPASS ", "↓ ", "○ ", "(skip) ")
}

func (c *classifier) isRoutine(l *logline.Line, byTest bool) bool {
	switch l.Kind {
	case logline.Pass, logline.Progress:
		isFamiliar := c.firstWords[firstWord(l)] >= familiar || c.layouts[l.Layout] >= familiar
		// A test prints "Loading 3 rows" too. Tools that report progress mostly indent it.
		mayBePrinted := l.Kind == logline.Progress && (byTest || (c.asked && l.Indent == 0))
		return !l.Guessed || isBanner(l) || (isFamiliar && !mayBePrinted)
	case logline.Plain, logline.Warning, logline.Command:
		return isBanner(l) || isProgress(l.Body) || isLoneCount(l.Body)
	case logline.Totals:
		return !strings.ContainsAny(l.Body, "123456789") || isLoneCount(l.Body)
	default:
		return true
	}
}

// titlesPasses reports whether line i is the title of a suite, over a test that passed.
func (c *classifier) titlesPasses(i int) bool {
	const deepest = 4
	for below := i + 1; below < min(len(c.lines), i+deepest); below++ {
		l := &c.lines[below]
		if l.Indent <= c.lines[below-1].Indent || c.lines[i].Indent == 0 {
			return false
		}
		if l.Kind == logline.Pass {
			return true
		}
	}
	return false
}

func isBanner(l *logline.Line) bool {
	const scriptEchoLines = 4
	body := l.Body
	isLoneWord := !strings.Contains(body, " ")
	switch {
	case has.Prefix(body, banners...), has.Part(body, ": Entering directory ", ": Leaving directory "):
		return true
	case has.Prefix(body, "===", "---") && has.Suffix(body, "===", "---"):
		return true
	case strings.HasPrefix(body, "> "):
		return l.Number <= scriptEchoLines // by npm
	case strings.HasPrefix(body, "running "):
		return has.Suffix(body, " test", " tests")
	case strings.HasPrefix(body, "# ") && strings.Contains(body, "/"):
		return strings.Count(body, " ") == 1 || strings.HasSuffix(body, "]") // the package above go's errors
	}
	return strings.HasPrefix(body, "PASS ") || (isLoneWord && has.Prefix(body, "PASS", "FAIL", "OK", "ok", "console."))
}

// isLoneCount recognises a line of a TAP runner's summary, such as "# todo 0".
func isLoneCount(body string) bool {
	fields := strings.Fields(body)
	return len(fields) == 3 && has.Prefix(body, "# ", "ℹ ") && strings.Trim(fields[2], "0123456789") == ""
}

// isProgress recognises a letter for each test, alone or after a file's name: "tests/a.py ..F.".
func isProgress(body string) bool {
	file, marks, _ := strings.Cut(body, " ")
	if !strings.HasSuffix(file, ".py") {
		marks = body
	}
	return logline.IsResultMarks(marks)
}

// isCoverage recognises the heading and the rows of a coverage table.
func isCoverage(body string) bool {
	if has.Part(body, "coverage: ", "Stmts", "line %") || logline.IsCoverageRow(body) {
		return true
	}
	if strings.ContainsAny(body, "[]") {
		return false // "[ 50%]" is progress
	}
	for field := range strings.FieldsSeq(body) {
		if number, ok := strings.CutSuffix(field, "%"); ok && number != "" && strings.Trim(number, "0123456789.") == "" {
			return true
		}
	}
	return false
}

func isCoverageTotal(body string) bool {
	return has.Prefix(strings.ToLower(strings.TrimLeft(body, "#ℹ ")), "total", "all files", "statements", "lines", "name ", "file ")
}

// reportWorth puts fully covered files last.
func reportWorth(l *logline.Line) float32 {
	if has.Suffix(l.Body, "100%", "100.0%", "100 |", "100.00 |", "100.0% of statements") {
		return weight.CoveredRow
	}
	return weight.ReportRow
}
