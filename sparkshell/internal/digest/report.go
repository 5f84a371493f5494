package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/shared/page"
	"omx/sparkshell/internal/digest/answer"
	"omx/sparkshell/internal/digest/cilog"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/local"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// reportWork reports on a command that did something, such as a build.
func (r *Reader) reportWork(rep *Report, log *logline.Log, o Outcome) {
	steps := cilog.FindSteps(log, o.failed())
	mode := format.Wary
	if o.failed() || !o.Known && steps.Found() {
		mode = failedMode(steps)
	}
	known := format.Read(log, mode)
	counted := findTotals(log, &known, r.verdicts, steps, mode != format.Wary)

	failed := mode != format.Wary || reportsFailure(log, &known, counted, o)
	if failed && mode == format.Wary {
		known = format.Read(log, failedMode(steps))
		counted = findTotals(log, &known, r.verdicts, steps, true)
	}
	if rep.Family == cmdline.ShellFamily || r.command.name == "make" {
		rep.Family = cmp.Or(known.Family, rep.Family)
	}
	rep.headline = r.headline(o, failed, counted.text)

	if failed {
		concluded := counted.printed && o.Signal == "" && o.ExitCode != timedOut && o.ExitCode <= 128
		rep.findings = explain(log, steps, &known, concluded)
		rep.Recognised = known.Tests+known.Errors > 0
		rep.Classification = classify(rep.findings, known.Tests > 0)
		return
	}
	rep.Recognised = counted.text != ""
	for _, f := range known.Findings {
		if f.Section == evidence.Warnings {
			rep.findings = append(rep.findings, f)
		}
	}
	rep.findings = append(briefly(rep.findings), local.Remarks(log, &known, !counted.printed)...)
	if !counted.printed {
		rep.findings = append(rep.findings, local.End(log, closingLines(o)))
	}
}

// explain has the reader that suits the log find the evidence for a failure.
func explain(log *logline.Log, steps cilog.Steps, known *format.Reading, concluded bool) []evidence.Finding {
	if steps.Found() {
		return cilog.Explain(log, steps, known)
	}
	return local.Explain(log, known, concluded)
}

func failedMode(steps cilog.Steps) format.Mode {
	if steps.Found() {
		return format.FailedJob
	}
	return format.Failed
}

// timedOut is the exit code of timeout(1) when it has stopped its command.
const timedOut = 124

// closingLines is how much of the end is shown of a run that gave no totals.
func closingLines(o Outcome) int {
	if o.Known {
		return 3
	}
	return 12
}

// briefly keeps the essential lines of the first few warnings.
func briefly(warnings []evidence.Finding) []evidence.Finding {
	const mostWarnings = 8
	warnings = slices.DeleteFunc(warnings, func(f evidence.Finding) bool { return f.Quotes[f.Head].Worth < weight.Essential })
	slices.SortStableFunc(warnings, func(a, b evidence.Finding) int { return cmp.Compare(b.Quotes[b.Head].Worth, a.Quotes[a.Head].Worth) })
	warnings = warnings[:min(len(warnings), mostWarnings)]
	for i := range warnings {
		warnings[i].Trim(weight.Essential)
	}
	slices.SortStableFunc(warnings, evidence.ByPosition)
	return warnings
}

// reportsFailure judges a run by its output alone, because a pipe or "|| true"
// may have hidden its exit code. The tool's own totals have the last word.
func reportsFailure(log *logline.Log, known *format.Reading, counted totals, o Outcome) bool {
	switch {
	case counted.failures:
		return !o.Known || known.Tests+known.Errors > 0 || strings.Contains(strings.ToLower(counted.text), "fail")
	case counted.printed && (known.Errors == 0 || o.Known && !strings.Contains(counted.text, "warning")):
		return false
	case known.Tests+known.Errors > 0:
		return true
	case o.Known:
		return false
	}
	return known.Crashes > 0 || firstLoudLine(log, known) >= 0
}

// firstLoudLine returns the index of the first line that calls itself an error, or -1.
func firstLoudLine(log *logline.Log, known *format.Reading) int {
	for i := range log.Lines {
		if l := &log.Lines[i]; l.Kind == logline.Plain && l.Alarm >= weight.Loud && !known.Harmless[i] {
			return i
		}
	}
	return -1
}

// reportAnswer reports on a command whose output is the answer. What that
// output says is data, and never counts as the command's failure.
func (r *Reader) reportAnswer(rep *Report, log *logline.Log, o Outcome) {
	totals, findings, ok := r.excerpt.Findings()
	rep.Recognised = true
	switch {
	case ok:
		rep.findings = findings
		if r.command.answer == cmdline.Diff {
			rep.findings = append(answer.Preamble(log), findings...)
		}
	case r.command.answer == cmdline.Log || (r.command.answer == cmdline.Text && isTimed(log)):
		totals, rep.findings = page.Count(log.Total, "line"), readSavedLog(log)
	default:
		totals, rep.findings = page.Count(log.Total, "line"), answer.Ends(log)
	}
	complaints := evidence.Finding{Section: evidence.Warnings, Passage: true}
	if o.failed() {
		complaints.Section = evidence.Failures
	}
	for i := range log.Lines {
		if l := &log.Lines[i]; l.Stderr && l.Kind != logline.Blank && len(complaints.Quotes) < 10 {
			complaints.Quotes = append(complaints.Quotes, evidence.QuoteLine(log, i, weight.Complaints))
		}
	}
	rep.findings = append(rep.findings, complaints)
	rep.headline = r.headline(o, o.failed(), totals)
	// diff and its like exit with 1 to say that they found something.
	if o.ExitCode == 1 && r.command.answer == cmdline.Diff && len(complaints.Quotes) == 0 {
		rep.headline = fmt.Sprintf("%s found differences (exit 1): %s", r.command.name, totals)
	}
}

// readSavedLog finds the failures that a printed log records. They are not
// failures of the command that printed it, so they become warnings.
func readSavedLog(log *logline.Log) []evidence.Finding {
	steps := cilog.FindSteps(log, false)
	known := format.Read(log, failedMode(steps))
	if !steps.Found() && known.Failures() == 0 {
		return append(local.Remarks(log, &known, true), local.End(log, 10))
	}
	findings := explain(log, steps, &known, false)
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

func (r *Reader) headline(o Outcome, failed bool, totals string) string {
	var verdict string
	switch {
	case !o.Known && failed:
		verdict = "reports failures (exit status unknown)"
	case !o.Known:
		verdict = "read (exit status unknown)"
	case o.Signal != "":
		verdict = fmt.Sprintf("failed (exit %d, %s)", o.ExitCode, o.Signal)
	case o.ExitCode != 0:
		verdict = fmt.Sprintf("failed (exit %d)", o.ExitCode)
	case failed:
		verdict = "exited 0, but its output reports failures"
	default:
		verdict = "succeeded (exit 0)"
	}
	if totals != "" {
		verdict += ": " + totals
	}
	return r.command.name + " " + verdict
}

// causes tells a kind of failure from the words of its evidence, in lower case.
var causes = []struct {
	classification string
	signs          []string
}{
	{"auth_error", []string{
		"unauthorized", "authentication failed", "authentication required", "permission denied (publickey", "bad credentials",
		"invalid api key", "http 401", "http 403", "403 forbidden", "e401", "eneedauth", "could not read username",
	}},
	{"type_error", []string{
		"typeerror", "type error", "error ts", "mismatched types", "incompatible type", "not assignable to", "cannot use ",
		"cannot implicitly convert", "cannot convert",
	}},
}

func classify(findings []evidence.Finding, testsFailed bool) string {
	if testsFailed {
		return "test_failure"
	}
	for _, cause := range causes {
		for _, f := range findings {
			for _, q := range f.Quotes {
				if f.Section == evidence.Failures && q.Worth >= weight.Essential && has.Part(strings.ToLower(q.Text), cause.signs...) {
					return cause.classification
				}
			}
		}
	}
	return "unknown"
}
