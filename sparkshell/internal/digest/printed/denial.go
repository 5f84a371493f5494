package printed

import (
	"slices"
	"strings"

	"omx/shared/codex"
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// KeepDenials makes sure that the first line of each kind in which a sandbox may have refused
// something is quoted. It is often the cause of all other failures, and easy to take for noise.
func KeepDenials(log *logline.Log, findings []evidence.Finding) []evidence.Finding {
	kinds := [][]string{{"permission denied"}} // the words for what Landlock refuses
	for _, denial := range codex.Denials() {
		kinds = append(kinds, denial.Words)
	}
	for i := range log.Lines {
		l := &log.Lines[i]
		if l.Kind == logline.Pass || l.QuotesSource() {
			continue
		}
		lower := strings.ToLower(l.Body)
		before := len(kinds)
		kinds = slices.DeleteFunc(kinds, func(words []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
		})
		if len(kinds) < before {
			findings = keep(log, findings, i)
		}
	}
	return findings
}

// keep raises the quote of line i, or adds one as a warning.
func keep(log *logline.Log, findings []evidence.Finding, i int) []evidence.Finding {
	for _, f := range findings {
		for n := range f.Quotes {
			if q := &f.Quotes[n]; q.Number > 0 && q.Index == i {
				q.Worth = max(q.Worth, weight.Denial)
				return findings
			}
		}
	}
	return append(findings, evidence.Finding{Section: evidence.Warnings, Quotes: []evidence.Quote{evidence.QuoteLine(log, i, weight.Denial)}})
}
