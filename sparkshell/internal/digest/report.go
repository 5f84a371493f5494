package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/cilog"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/local"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/printed"
	"omx/sparkshell/internal/digest/totals"
	"omx/sparkshell/internal/digest/weight"
)

// reportWork reports on a command that did something, such as a build.
func (r *Reader) reportWork(rep *Report, log *logline.Log, o Outcome) {
	steps := cilog.FindSteps(log, o.failed())
	known, counted, failed := r.judge(log, steps, o)
	if r.command.runsAnyTool {
		rep.Family = cmp.Or(known.Family, rep.Family)
	}
	rep.content = evidence.Content{Headline: r.headline(o, failed, counted.Text), NameShare: weight.LocalNameShare}
	switch {
	case failed && steps.Found():
		rep.content.Findings, rep.content.NameShare = cilog.Explain(log, steps, known), weight.JobNameShare
	case failed:
		known.Take(counted.Lines)
		rep.content.Findings = r.localFailure(log, known, counted.Printed && o.ranToItsEnd())
	default:
		known.Take(counted.Lines)
		rep.content.Findings = r.success(log, known, counted.Printed, o)
	}
	rep.Recognised = counted.Text != ""
	if failed {
		rep.Recognised = known.Tests+known.Errors > 0
		rep.Classification = classify(rep.content.Findings, known.Tests > 0)
	}
}

// judge reads the known formats and the totals, and says whether the run failed.
func (r *Reader) judge(log *logline.Log, steps cilog.Steps, o Outcome) (_ *format.Reading, _ totals.Totals, failed bool) {
	read := func(mode format.Mode) (*format.Reading, totals.Totals) {
		known := format.Read(log, mode)
		return &known, totals.Run{
			Log: log, Known: &known, Steps: steps, Verdicts: r.verdicts,
			Failed: mode != format.Wary, Filtered: r.command.filtered, FailsFast: r.command.failsFast,
		}.Find()
	}
	showsFailedJob := steps.Found() && (!o.Known || r.command.kind == cmdline.CILog)
	if !o.failed() && !showsFailedJob {
		if known, counted := read(format.Wary); !reportsFailure(log, known, counted, o) {
			return known, counted, false
		}
	}
	known, counted := read(failedMode(steps))
	return known, counted, true
}

// localFailure returns the findings of a failed run. concluded says that the tool ran to its end.
func (r *Reader) localFailure(log *logline.Log, known *format.Reading, concluded bool) []evidence.Finding {
	lists := printed.TakeFileLists(log, known, true)
	return r.withOutput(log, known, append(local.Explain(log, known, concluded), lists...), printed.Little)
}

// success returns the findings of a run that did not fail.
func (r *Reader) success(log *logline.Log, known *format.Reading, hasTotals bool, o Outcome) []evidence.Finding {
	lists := printed.TakeFileLists(log, known, false)
	findings := slices.Concat(warningsOf(known), local.Remarks(log, known, !hasTotals), lists)
	if hasTotals {
		return r.withOutput(log, known, findings, printed.Little)
	}
	findings = append(findings, local.End(log, known, closingLines(o)))
	if r.command.kind.IsRunner() {
		return r.withOutput(log, known, findings, printed.Brief)
	}
	return r.withOutput(log, known, findings, printed.Distinct)
}

// withOutput adds to findings the output that they do not cover.
func (r *Reader) withOutput(log *logline.Log, known *format.Reading, findings []evidence.Finding, want printed.Want) []evidence.Finding {
	if r.command.asksForMore {
		want = printed.All
	}
	findings = printed.KeepDenials(log, findings)
	return append([]evidence.Finding{printed.Find(log, known, findings, want)}, findings...)
}

func failedMode(steps cilog.Steps) format.Mode {
	if steps.Found() {
		return format.FailedJob
	}
	return format.Failed
}

// closingLines is how much of the end is shown of a run that gave no totals.
func closingLines(o Outcome) int {
	if o.Known {
		return 3
	}
	return 12
}

// warningsOf returns the known warnings: the essential lines of the first few, and the names of the others.
func warningsOf(known *format.Reading) []evidence.Finding {
	const mostQuoted = 12
	warnings := slices.DeleteFunc(known.Findings, func(f evidence.Finding) bool { return f.Section != evidence.Warnings })
	slices.SortStableFunc(warnings, func(a, b evidence.Finding) int { return cmp.Compare(b.Quotes[b.Head].Worth, a.Quotes[a.Head].Worth) })
	for i := range warnings {
		f := &warnings[i]
		if i >= mostQuoted {
			f.Scale(0)
		}
		f.Trim(weight.Essential)
		f.Minor = true
	}
	slices.SortStableFunc(warnings, evidence.ByPosition)
	return warnings
}

// reportsFailure judges a run by its output alone, because a pipe or "|| true"
// may have hidden its exit code. The tool's own totals have the last word.
func reportsFailure(log *logline.Log, known *format.Reading, counted totals.Totals, o Outcome) bool {
	switch {
	case counted.Failures:
		return !o.Known || known.Tests+known.Errors > 0 || strings.Contains(strings.ToLower(counted.Text), "fail")
	case counted.Printed && known.Errors == 0, counted.Printed && o.Known && !strings.Contains(counted.Text, "warning"):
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

func (r *Reader) headline(o Outcome, failed bool, counts string) string {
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
	if counts != "" {
		verdict += ": " + counts
	}
	return r.command.name + " " + verdict
}
