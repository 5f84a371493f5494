package digest

import (
	"slices"
	"strings"

	"omx/shared/cmdline"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// firstFailureBudget is the most bytes that FirstFailure returns.
const firstFailureBudget = 600

// FirstFailure quotes the first failure in the output of a command that still
// runs, or returns "" if there is none.
func (r *Reader) FirstFailure() string {
	if r.command.answer == cmdline.Matches || r.command.answer == cmdline.Diff {
		return "" // an error in these is data
	}
	log := logline.Read(r.sieve.SoFar())
	known := format.Read(log, format.Wary)
	loud := firstLoudLine(log, &known)
	if loud < 0 {
		loud = slices.IndexFunc(log.Lines, marksFailure)
	}
	if known.Failures() == 0 && loud < 0 {
		return ""
	}
	findings := slices.DeleteFunc(format.Read(log, format.Failed).Findings, func(f evidence.Finding) bool {
		return f.Section != evidence.Failures || f.Quotes[f.Head].Worth < weight.Essential
	})
	var first evidence.Finding
	switch {
	case len(findings) > 0:
		first = slices.MinFunc(findings, evidence.ByPosition)
		first.Trim(weight.Essential)
		first.Names = nil
	case loud >= 0:
		first = evidence.Finding{Section: evidence.Failures, Quotes: []evidence.Quote{evidence.QuoteLine(log, loud, 1)}}
	default:
		return ""
	}
	page := evidence.Content{Findings: []evidence.Finding{first}}.Render("", firstFailureBudget)
	return strings.Join(page.Items[evidence.Failures], "\n")
}

// marksFailure recognises pytest's progress with a failed test in it, whose report comes only at the end.
func marksFailure(l logline.Line) bool {
	file, rest, _ := strings.Cut(l.Body, " ")
	marks, _, _ := strings.Cut(rest, " ")
	return strings.HasSuffix(file, ".py") && logline.IsResultMarks(marks) && strings.ContainsAny(marks, "FE")
}
