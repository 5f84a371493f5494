// Package totals finds a run's count of its tests or problems. A count is true, or it is not given.
package totals

import (
	"slices"
	"strings"

	"omx/shared/page"
	"omx/sparkshell/internal/digest/cilog"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
)

// Totals is a run's count of its tests or problems.
type Totals struct {
	Text string
	// Failures is set if the count includes something that failed.
	Failures bool
	// Printed is set if the count is of the tool's own verdicts, and not of the reports that were read.
	Printed bool
	// Lines holds the indexes of the lines that Text stands for.
	Lines []int
}

// Run is what the totals are taken from.
type Run struct {
	Log      *logline.Log
	Known    *format.Reading
	Steps    cilog.Steps
	Verdicts GoVerdicts
	Failed   bool
	// Filtered is set if a pipe may have dropped lines. Only the tool's own tallies are then true.
	Filtered bool
	// FailsFast is set if the runner was told to stop at the first failure.
	FailsFast bool
}

// Find returns what the tools counted, or else what the format readers did.
func (r Run) Find() Totals {
	counted := join(r.goTotals(), r.cargoTotals())
	quoted := r.tallies(counted)
	if counted.Text != "" {
		return join(counted, quoted)
	}
	// Of a failed run, a count without failures is the last choice.
	isAllThereIs := r.Known.Tests+r.Known.Errors == 0 && !r.Steps.Found()
	if quoted.Text != "" && (quoted.Failures || !r.Failed || isAllThereIs) {
		return quoted
	}
	if r.Steps.Found() || r.Filtered {
		return Totals{} // the reports include steps that passed, or are not all there
	}
	return r.reportTotals()
}

func join(a, b Totals) Totals {
	switch {
	case a.Text == "":
		return b
	case b.Text == "":
		return a
	}
	return Totals{Text: a.Text + "; " + b.Text, Failures: a.Failures || b.Failures, Printed: true, Lines: slices.Concat(a.Lines, b.Lines)}
}

// count is a number of things.
type count struct {
	n          int
	noun, verb string
}

// phrase lists the counts that are not zero: "2 tests failed, 1 error".
func phrase(counts ...count) string {
	var parts []string
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, strings.TrimSpace(page.Count(c.n, c.noun)+" "+c.verb))
		}
	}
	return strings.Join(parts, ", ")
}

func (r Run) reportTotals() Totals {
	text := phrase(count{n: r.Known.Tests, noun: "failed test"}, count{n: r.Known.Errors, noun: "error"}, count{n: r.Known.Warnings, noun: "warning"})
	if text != "" && r.Log.Partial() {
		text = "at least " + text
	}
	return Totals{Text: text}
}
