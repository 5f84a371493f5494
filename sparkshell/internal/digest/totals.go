package digest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/page"
	"omx/sparkshell/internal/digest/cilog"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// goVerdicts counts the verdicts of "go test -v", which prints no totals. It
// sees all of the output, also the lines that are not kept.
type goVerdicts struct{ passed, failed int }

func (v *goVerdicts) observe(lines []byte) {
	if bytes.Contains(lines, []byte("S: ")) {
		v.passed += bytes.Count(lines, []byte("--- PASS: "))
	}
	if bytes.Contains(lines, []byte("L: ")) {
		v.failed += bytes.Count(lines, []byte("--- FAIL: "))
	}
}

// totals is a run's own count of its tests or problems.
type totals struct {
	text string
	// failures is set if the count includes something that failed.
	failures bool
	// printed is set if the count is the tool's, and not that of the format readers.
	printed bool
}

// findTotals returns what the tool counted, or else what the format readers
// did. Of a failed run, a count without failures is the last choice.
func findTotals(log *logline.Log, known *format.Reading, verdicts goVerdicts, steps cilog.Steps, failed bool) totals {
	if t := goTotals(log, known, verdicts); t.text != "" {
		return t
	}
	if t := printedTotals(log, known, steps); t.text != "" && (t.failures || !failed || known.Tests+known.Errors == 0 && !steps.Found()) {
		return t
	}
	if steps.Found() {
		return totals{} // the readers' counts would include steps that passed
	}
	var parts []string
	for _, count := range []struct {
		n    int
		noun string
	}{{known.Tests, "failed test"}, {known.Errors, "error"}, {known.Warnings, "warning"}} {
		if count.n > 0 {
			parts = append(parts, page.Count(count.n, count.noun))
		}
	}
	if len(parts) > 0 && log.Partial() {
		parts[0] = "at least " + parts[0]
	}
	return totals{text: strings.Join(parts, ", ")}
}

func goTotals(log *logline.Log, known *format.Reading, verdicts goVerdicts) totals {
	var passed, failed int
	for i := range log.Lines {
		if body := log.Lines[i].Body; strings.HasPrefix(body, "ok  \t") {
			passed++
		} else if strings.HasPrefix(body, "FAIL\t") {
			failed++
		}
	}
	failedTests := verdicts.failed
	if !log.Partial() && known.Family == cmdline.Go {
		failedTests = min(failedTests, known.Tests) // without the parents of failed subtests
	}
	var parts []string
	switch {
	case verdicts.passed > 0 && failedTests > 0:
		parts = append(parts, fmt.Sprintf("%d of %d tests failed", failedTests, failedTests+verdicts.passed))
	case verdicts.passed > 0:
		parts = append(parts, page.Count(verdicts.passed, "test")+" passed")
	case failedTests > 0:
		parts = append(parts, page.Count(failedTests, "test")+" failed")
	}
	switch {
	case log.Partial() || passed+failed == 1 && len(parts) > 0 && (failed == 0 || failedTests > 0):
	case failed > 0:
		parts = append(parts, fmt.Sprintf("%d of %s failed", failed, page.Count(passed+failed, "package")))
	case passed > 0:
		parts = append(parts, page.Count(passed, "package")+" ok")
	}
	return totals{text: strings.Join(parts, ", "), failures: failed+failedTests > 0, printed: true}
}

// printedTotals quotes the last tallies of the log. Of several alike, such as
// one for each suite, it prefers the last that counts a failure, then the largest.
func printedTotals(log *logline.Log, known *format.Reading, steps cilog.Steps) totals {
	const (
		mostLines = 4
		// reach is how far apart the lines of one summary may be.
		reach = 12
	)
	var picked []int
	last := -1
	for i := len(log.Lines) - 1; i >= 0; i-- {
		l := &log.Lines[i]
		if l.Kind != logline.Totals || known.Taken[i] || !steps.Covers(i) || !strings.ContainsAny(l.Body, "123456789") {
			continue
		}
		alike := slices.IndexFunc(picked, func(j int) bool { return sameTally(&log.Lines[j], l) })
		switch {
		case alike >= 0:
			if outranks(l, &log.Lines[picked[alike]]) {
				picked[alike] = i
			}
		case len(picked) < mostLines && (last < 0 || last-i <= reach):
			picked, last = append(picked, i), i
		}
	}
	slices.Sort(picked)
	t := totals{printed: true}
	var parts []string
	for _, i := range picked {
		l := &log.Lines[i]
		parts = append(parts, strings.Join(strings.Fields(strings.Trim(l.Body, "=#ℹ ")), " "))
		t.failures = t.failures || l.Alarm >= weight.Clear
	}
	t.text = logline.Clip(strings.Join(parts, "; "), 300)
	return t
}

func sameTally(a, b *logline.Line) bool {
	return a.Shape == b.Shape || has.Prefix(a.Body, "test result:") && has.Prefix(b.Body, "test result:")
}

func outranks(a, b *logline.Line) bool {
	if failsA, failsB := a.Alarm >= weight.Clear, b.Alarm >= weight.Clear; failsA != failsB {
		return failsA
	}
	return firstNumber(a.Body) > firstNumber(b.Body)
}

func firstNumber(s string) (n int) {
	_, _ = fmt.Sscanf(s[max(0, strings.IndexAny(s, "0123456789")):], "%d", &n)
	return n
}
