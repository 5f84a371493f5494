package digest

import (
	"fmt"

	"omx/shared/cmdline"
	"omx/shared/page"
	"omx/sparkshell/internal/digest/answer"
	"omx/sparkshell/internal/digest/cilog"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/local"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	// mostComplaints is how many lines are quoted of an answer's standard error.
	mostComplaints = 10
	// logEndLines is how much of its end is shown of a log in which nothing failed.
	logEndLines = 10
)

// reportAnswer reports on a command whose output is the answer. What that
// output says is data, and never counts as the command's failure.
func (r *Reader) reportAnswer(rep *Report, log *logline.Log, o Outcome) {
	totals, findings, ok := r.excerpt.Findings()
	rep.Recognised = true
	switch {
	case ok:
		totals, rep.content.Findings = totals+" (an excerpt follows)", findings
		if r.command.answer == cmdline.Diff {
			rep.content.Findings = append(answer.Preamble(log), findings...)
		}
	case r.command.answer == cmdline.Log || (r.command.answer == cmdline.Text && isTimed(log)):
		totals, rep.content.Findings = page.Count(log.Total, "line"), readSavedLog(log)
	default:
		totals, rep.content.Findings = page.Count(log.Total, "line"), answer.Ends(log)
	}
	complaints := evidence.Finding{Section: evidence.Warnings, Passage: true}
	if o.failed() {
		complaints.Section = evidence.Failures
	}
	for i := range log.Lines {
		if l := &log.Lines[i]; l.Stderr && l.Kind != logline.Blank && len(complaints.Quotes) < mostComplaints {
			complaints.Quotes = append(complaints.Quotes, evidence.QuoteLine(log, i, weight.Complaints))
		}
	}
	rep.content.Findings = append(rep.content.Findings, complaints)
	rep.content.Headline = r.headline(o, o.failed(), totals)
	// diff and its like exit with 1 to say that they found something.
	if o.ExitCode == 1 && r.command.answer == cmdline.Diff && len(complaints.Quotes) == 0 {
		rep.content.Headline = fmt.Sprintf("%s found differences (exit 1): %s", r.command.name, totals)
	}
}

// readSavedLog finds the failures that a printed log records. They are not
// failures of the command that printed it, so they become warnings.
func readSavedLog(log *logline.Log) []evidence.Finding {
	steps := cilog.FindSteps(log, false)
	known := format.Read(log, failedMode(steps))
	if !steps.Found() && known.Failures() == 0 {
		return append(local.Remarks(log, &known, true), local.End(log, &known, logEndLines))
	}
	var findings []evidence.Finding
	if steps.Found() {
		findings = cilog.Explain(log, steps, &known)
	} else {
		findings = local.Explain(log, &known, false)
	}
	for i := range findings {
		if findings[i].Section == evidence.Failures {
			findings[i].Section = evidence.Warnings
		}
	}
	return findings
}

// isTimed reports whether most lines carry a time or a log level.
func isTimed(log *logline.Log) bool {
	timed := 0
	for i := range log.Lines {
		if log.Lines[i].Timed {
			timed++
		}
	}
	return 2*timed > len(log.Lines)
}
