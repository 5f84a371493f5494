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
	if r.command.answer != cmdline.NoAnswer {
		return ""
	}
	log := logline.Read(r.sieve.SoFar())
	known := format.Read(log, format.Wary)
	loud := firstLoudLine(log, &known)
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
	case loud >= 0:
		first = evidence.Finding{Section: evidence.Failures, Quotes: []evidence.Quote{evidence.QuoteLine(log, loud, 1)}}
	default:
		return ""
	}
	page := evidence.Render("", "", []evidence.Finding{first}, firstFailureBudget)
	return strings.Join(page.Items[evidence.Failures], "\n")
}
