// Package local explains the output of a command that ran here, whatever tool
// wrote it. It weighs each line by how alarming and how rare it is, and lends
// that weight to the lines that belong with it.
package local

import (
	"slices"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sheet"
	"omx/sparkshell/internal/digest/weight"
)

// longLog is the number of lines from which the output of an unknown tool gets the whole budget.
const longLog = 1500

type reader struct {
	sheet.Sheet
	// floor is the least worth of a line that is quoted, even if there is room for more.
	floor float32
	// repeats holds, for the first of several alike lines, how many there are.
	repeats map[int]int
}

func newReader(log *logline.Log, known *format.Reading, floor float32) *reader {
	r := &reader{Sheet: sheet.New(log, known), floor: floor, repeats: map[int]int{}}
	r.FocusOnEnd(0, len(log.Lines)-1, weight.Full, weight.LocalFarFocus)
	return r
}

// Explain returns the evidence for a failed run: the known reports, and whatever
// those do not account for. concluded says that the tool ran to its end, so that
// its last lines are no clue.
func Explain(log *logline.Log, known *format.Reading, concluded bool) []evidence.Finding {
	r := newReader(log, known, weight.LocalFloor)
	if known.Failures() == 0 && log.Total >= longLog {
		r.floor = weight.FillingFloor
	}
	anchors := r.anchors()
	explained, causeKnown := r.Explained(anchors)
	for _, a := range anchors {
		r.spread(a, causeKnown || (a.Chronic && explained))
	}
	r.RaiseReportTitles()
	if known.Failures() == 0 || !concluded {
		r.weighEnd(explained)
	}
	if explained {
		r.weighWarnings(weight.WarningBesideFailure)
	} else {
		r.weighWarnings(weight.WarningAsOnlyClue)
	}
	findings := slices.Concat(r.reports(), r.passages())
	slices.SortStableFunc(findings, evidence.ByPosition)
	return findings
}

// Remarks returns, as warnings, the errors and warnings that a run printed
// although it did not fail.
func Remarks(log *logline.Log, known *format.Reading, withErrors bool) []evidence.Finding {
	r := newReader(log, known, weight.Essential)
	for _, a := range r.anchors() {
		if withErrors && r.Lines[a.Index].Alarm >= weight.Complaint {
			r.spread(a, true)
		}
	}
	r.weighWarnings(weight.WarningOfPassedRun)
	for i := range r.Section {
		r.Section[i] = evidence.Warnings
	}
	return r.passages()
}

// reports returns the format readers' findings, weighed by where they stand.
func (r *reader) reports() []evidence.Finding {
	var findings []evidence.Finding
	for _, f := range r.Known.Findings {
		if f.Section == evidence.Warnings && r.Known.Failures() > 0 {
			f.Scale(weight.WarningBesideFailure)
			f.Quotes[f.Head].Marked, f.Names = len(f.Names) > 0, nil
		} else {
			f.Scale(sheet.ReportFactor(r.Focus[f.Quotes[f.Head].Index]))
		}
		r.keepOwnOutput(&f)
		f.Trim(r.floor)
		findings = append(findings, f)
	}
	return findings
}

// keepOwnOutput keeps what a failed test printed from falling below the floor. Of much
// output it keeps the end, and the first few lines of each shape.
func (r *reader) keepOwnOutput(f *evidence.Finding) {
	const little, lastLines, fewAlike = 60, 10, 3
	if f.Quotes[f.Head].Worth < weight.Essential {
		return
	}
	alike := map[uint64]int{}
	for n := range f.Quotes {
		q := &f.Quotes[n]
		if !q.Marked {
			continue
		}
		shape := r.Lines[q.Index].Shape
		alike[shape]++
		if len(f.Quotes) <= little || n >= len(f.Quotes)-lastLines || alike[shape] <= fewAlike {
			q.Worth = max(q.Worth, weight.OwnOutput)
		}
	}
}

// passages quotes the runs of lines that have some worth and are in no known report.
func (r *reader) passages() []evidence.Finding {
	var passages sheet.Passages
	for i := range r.Lines {
		l := &r.Lines[i]
		switch {
		case l.Kind == logline.Blank:
		case r.Known.Taken[i]:
			passages.Open = false
		case r.Worth[i] >= r.floor:
			q := evidence.QuoteLine(r.Log, i, r.Worth[i])
			q.Suffix = evidence.Times(r.Log, r.repeats[i], " alike")
			passages.Add(r.Section[i], q)
		case l.Telling() >= r.floor || l.Routine():
			passages.Open = false // but library frames and the like do not break a passage
		}
	}
	for n := range passages.Findings {
		if f := &passages.Findings[n]; f.Section == evidence.Summary {
			f.Caption = endCaption
		}
	}
	return passages.Findings
}

// weighWarnings weighs the first of each kind of warning.
func (r *reader) weighWarnings(worth float32) {
	first := map[uint64]int{}
	for i := range r.Lines {
		l := &r.Lines[i]
		if l.Kind != logline.Warning || r.Known.Taken[i] {
			continue
		}
		if at, ok := first[l.Shape]; ok {
			r.repeats[at]++
			continue
		}
		r.Raise(i, worth*weight.Decay(weight.LaterWarningRate, float32(len(first))), evidence.Warnings)
		first[l.Shape], r.repeats[i] = i, 1
	}
}
