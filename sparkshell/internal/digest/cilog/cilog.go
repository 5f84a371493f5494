// Package cilog explains the log of a CI job that failed. Lines gain weight towards
// the end of the failed step. The job cannot be run again for details, so its digest
// fills the budget with whole passages.
package cilog

import (
	"cmp"
	"slices"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sheet"
	"omx/sparkshell/internal/digest/weight"
)

type reader struct {
	sheet.Sheet
	steps Steps
	// firstReport is the index of the first known report in the failed steps, or -1.
	firstReport int
}

// Explain returns the evidence for the failed steps: the known reports, weighed by
// where they stand, and whatever those do not account for.
func Explain(log *logline.Log, steps Steps, known *format.Reading) []evidence.Finding {
	r := &reader{Sheet: sheet.New(log, known), steps: steps, firstReport: -1}
	r.setFocus()
	for _, f := range known.Findings {
		if at := f.Quotes[f.Head].Index; f.Section == evidence.Failures && steps.Covers(at) {
			r.firstReport = at
			break
		}
	}
	anchors := r.anchors()
	explained, _ := r.Explained(anchors)
	for _, a := range anchors {
		r.spread(a, explained)
	}
	r.RaiseReportTitles()
	r.weighSteps()
	r.weighMargins()
	r.joinPassages()
	findings := slices.Concat(r.reports(), r.passages())
	slices.SortStableFunc(findings, evidence.ByPosition)
	r.quoteBestWhole(findings)
	return findings
}

// setFocus weighs each line by its nearness to the end of a failed step.
func (r *reader) setFocus() {
	failed := r.steps.failed
	printsLog := false // a job that fails often goes on to print the log that says why
	for i := range r.Lines {
		if l := &r.Lines[i]; l.Kind == logline.Command {
			printsLog = has.Part(l.Text+" ", " cat ", " tail ", " logs ")
		}
		r.Focus[i] = weight.BeforeFailureFocus
		if i > failed[len(failed)-1].last && !printsLog {
			r.Focus[i] = weight.AfterFailureFocus
		}
	}
	for n, st := range failed {
		most := weight.LaterStepFocus + (1-weight.LaterStepFocus)/float32(n+1)
		r.FocusOnEnd(st.first, st.last, most, weight.FarInStepFocus)
	}
}

// inFailedStep reports whether line i belongs to a step that failed.
func (r *reader) inFailedStep(i int) bool { return r.Focus[i] > weight.BeforeFailureFocus }

// reports returns the format readers' findings, weighed by where they stand.
func (r *reader) reports() []evidence.Finding {
	var findings []evidence.Finding
	for _, f := range r.Known.Findings {
		at := f.Quotes[f.Head].Index
		switch focus := r.Focus[at]; {
		case f.Section == evidence.Warnings && r.firstReport < 0 && r.inFailedStep(at):
			f.Scale(weight.WarningAsErrorFactor * focus)
		case f.Section == evidence.Warnings:
			f.Scale(weight.JobWarningFactor * focus)
		case r.inFailedStep(at):
			f.Scale(sheet.ReportFactor(focus))
		default:
			f.Section = evidence.Warnings
			f.Scale(focus)
		}
		if f.Section != evidence.Failures {
			f.Names = nil
		}
		// People search a CI log for its lines as they are.
		f.Inline = false
		for n := range f.Quotes {
			q := &f.Quotes[n]
			q.Brief, q.Marked = "", false
			if q.Number > 0 {
				q.Worth = max(q.Worth, r.Worth[q.Index])
			}
		}
		f.Trim(weight.FillingFloor)
		findings = append(findings, f)
	}
	return findings
}

// passages quotes the runs of lines that have some worth and are in no known report.
func (r *reader) passages() []evidence.Finding {
	asideFloor := float32(weight.AsideFloor)
	if r.firstReport >= 0 {
		asideFloor = weight.ReportedAsideFloor
	}
	var passages sheet.Passages
	for i := range r.Lines {
		floor, section := float32(weight.FillingFloor), r.Section[i]
		if !r.inFailedStep(i) {
			floor = asideFloor
			if section == evidence.Failures {
				section = evidence.Warnings
			}
		}
		switch {
		case r.Lines[i].Kind == logline.Blank:
		case r.Known.Taken[i] || r.Worth[i] < floor:
			passages.Open = false
		default:
			passages.Add(section, evidence.QuoteLine(r.Log, i, r.Worth[i]))
		}
	}
	return passages.Findings
}

// joinPassages favours whole passages over scraps. It lowers a line that would
// be quoted alone and says nothing alarming, and fills short gaps.
func (r *reader) joinPassages() {
	const longestGap = 3
	var inSteps []int
	for i := range r.Lines {
		if r.inFailedStep(i) && r.Lines[i].Kind != logline.Blank {
			inSteps = append(inSteps, i)
		}
	}
	best := func(indexes []int) (worth float32) {
		for _, i := range indexes {
			worth = max(worth, r.Worth[i])
		}
		return worth
	}
	joined := make([]float32, len(inSteps))
	for n, i := range inSteps {
		above, below := best(inSteps[max(0, n-longestGap):n]), best(inSteps[n+1:min(len(inSteps), n+1+longestGap)])
		worth := r.Worth[i]
		if r.Lines[i].Alarm < weight.Faint && worth < weight.Essential {
			worth = min(worth, max(above, below, worth*weight.LoneScrapFactor))
		}
		if !r.Known.Harmless[i] {
			worth = max(worth, min(weight.GapFactor*min(above, below), weight.GapCeiling))
		}
		joined[n] = worth
	}
	for n, i := range inSteps {
		r.Raise(i, joined[n], evidence.Failures)
		r.Worth[i] = joined[n]
	}
}

// quoteBestWhole leaves the worthiest long lines uncut, as build tools put a
// whole chain of causes on one line.
func (r *reader) quoteBestWhole(findings []evidence.Finding) {
	const mostLines = 2
	var best []*evidence.Quote
	for _, f := range findings {
		for n := range f.Quotes {
			if q := &f.Quotes[n]; q.Worth >= weight.UncutFloor && r.Lines[q.Index].Alarm >= weight.Clear {
				best = append(best, q)
			}
		}
	}
	slices.SortStableFunc(best, func(a, b *evidence.Quote) int { return cmp.Compare(b.Worth, a.Worth) })
	whole := map[uint64]bool{}
	for _, q := range best {
		if shape := r.Lines[q.Index].Shape; len(whole) < mostLines && !whole[shape] && q.QuoteWhole(r.Log) {
			whole[shape] = true
		}
	}
}
