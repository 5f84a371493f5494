// Package general finds the failure in a log without knowing the tool that
// wrote it. It weighs each line by how alarming and how rare it is and how near
// it stands to the end of the failed step, and lends that weight to the lines
// that belong with it.
package general

import (
	"fmt"
	"slices"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/logline"
)

const (
	// anchorLevel is the least strength of a line that is reported for its own sake.
	anchorLevel = 0.3
	// Below these worths a line is not quoted even if there is room: in a
	// short digest, and in one that fills its budget.
	terseFloor = 0.16
	fullFloor  = 0.02
	// asideFloor is the same for lines outside the failed steps, and
	// reportedAsideFloor for those if the steps hold a known report.
	asideFloor         = 0.08
	reportedAsideFloor = 0.19
	// longLog is the number of lines from which a log of an unknown tool gets the whole budget.
	longLog = 1500
	// An alarm that recurs chronicCount times, over much of the log, is background.
	chronicCount = 6
	// lastWords is how many lines at the end may be a wrapper's.
	lastWords = 3
)

// reader holds what is known about each line, by index.
type reader struct {
	log     *logline.Log
	lines   []logline.Line
	steps   Steps
	known   *format.Reading
	owned   []bool // quoted by a format reader
	focus   []float32
	worth   []float32
	section []evidence.Section
	repeats map[int]int // for the first of several alike alarms, how many there are
	// firstReport is the index of the first known report in the failed steps of a CI job, or -1.
	firstReport int
}

func newReader(log *logline.Log, steps Steps, known *format.Reading) *reader {
	n := len(log.Lines)
	return &reader{
		log: log, lines: log.Lines, steps: steps, known: known, focus: steps.focus(log.Lines),
		owned: known.Taken, worth: make([]float32, n), section: make([]evidence.Section, n), repeats: map[int]int{},
		firstReport: -1,
	}
}

// Explain returns the evidence for a failed run: the findings of the format
// readers, weighed by where they stand, and whatever those do not account for.
// concluded says that the tool ran to its end, so that its last lines are no clue.
func Explain(log *logline.Log, steps Steps, known *format.Reading, concluded bool) []evidence.Finding {
	r := newReader(log, steps, known)
	for _, f := range known.Findings {
		if at := f.Quotes[f.Head].Index; steps.Found() && f.Section == evidence.Failures && steps.Covers(at) {
			r.firstReport = at
			break
		}
	}
	anchors := r.anchors()
	explained := known.Failures() > 0
	// A last word such as "make: *** Error 1" says that the run failed, and not why.
	causeKnown := explained
	for _, a := range anchors {
		if a.strength >= logline.Clear && !a.chronic {
			explained = true
			causeKnown = causeKnown || a.index < len(r.lines)-lastWords
		}
	}
	for _, a := range anchors {
		r.spread(a, causeKnown || a.chronic && explained)
	}
	for _, f := range known.Findings {
		if head := f.Quotes[f.Head]; f.Section == evidence.Failures && head.Worth >= evidence.Essential {
			r.raiseTitle(f.Quotes[0].Index, 0.8*head.Worth*r.focus[head.Index], false)
		}
	}
	floor := float32(terseFloor)
	if steps.Found() || known.Failures() == 0 && log.Total >= longLog {
		floor = fullFloor
	}
	if steps.Found() {
		r.weighSteps(explained)
		r.weighMargins()
		r.joinPassages()
	} else if known.Failures() == 0 || !concluded {
		r.weighEnd(explained, floor)
	}
	findings := slices.Concat(r.reweigh(floor), r.passages(floor))
	slices.SortStableFunc(findings, evidence.ByPosition)
	if steps.Found() {
		r.quoteBestWhole(findings)
	}
	return findings
}

// Remarks returns, as warnings, the errors and warnings that a run printed
// although it did not fail.
func Remarks(log *logline.Log, known *format.Reading, withErrors bool) []evidence.Finding {
	r := newReader(log, Steps{}, known)
	for _, a := range r.anchors() {
		if withErrors && r.lines[a.index].Alarm >= logline.Clear+0.1 {
			r.spread(a, true)
		}
	}
	r.weighWarnings(0.5)
	for i := range r.section {
		r.section[i] = evidence.Warnings
	}
	return r.passages(evidence.Essential)
}

// End returns the last few lines of a log.
func End(log *logline.Log, count int) evidence.Finding {
	f := evidence.Finding{Section: evidence.Summary, Caption: endCaption, Passage: true}
	for i := len(log.Lines) - 1; i >= 0 && len(f.Quotes) < count; i-- {
		if kind := log.Lines[i].Kind; kind != logline.Blank && kind != logline.Rule && kind != logline.Advice {
			f.Quotes = append(f.Quotes, evidence.QuoteLine(log, i, 0.9/float32(1+len(f.Quotes))))
		}
	}
	slices.Reverse(f.Quotes)
	return f
}

const endCaption = "output ends:"

// raise gives line i at least this worth, in this section. A line that is
// wanted as evidence stays evidence.
func (r *reader) raise(i int, worth float32, section evidence.Section) {
	if r.worth[i] == 0 || section == evidence.Failures && worth >= terseFloor {
		r.section[i] = section
	}
	r.worth[i] = max(r.worth[i], worth)
}

// reweigh returns the format readers' findings, weighed by where they stand.
func (r *reader) reweigh(floor float32) []evidence.Finding {
	var findings []evidence.Finding
	for _, f := range r.known.Findings {
		focus := r.focus[f.Quotes[f.Head].Index]
		switch {
		case f.Section == evidence.Warnings && r.steps.Found() && r.firstReport < 0 && focus > beforeFailure:
			f.Scale(0.55 * focus) // the step may treat warnings as errors
		case f.Section == evidence.Warnings && r.steps.Found():
			f.Scale(0.35 * focus)
		case f.Section == evidence.Warnings && r.known.Failures() > 0:
			f.Scale(0.2)
		case focus > beforeFailure:
			f.Scale(0.4 + 0.6*focus)
		default:
			f.Section = evidence.Warnings
			f.Scale(focus)
		}
		for n := 0; r.steps.Found() && n < len(f.Quotes); n++ {
			// People search a CI log for its lines as they are.
			q := &f.Quotes[n]
			q.Brief, f.Inline = "", false
			if q.Number > 0 {
				q.Worth = max(q.Worth, r.worth[q.Index])
			}
		}
		if f.Trim(floor); f.Quotes[f.Head].Worth >= floor {
			findings = append(findings, f)
		}
	}
	return findings
}

// passages quotes the runs of lines that have some worth and no other owner.
func (r *reader) passages(floor float32) []evidence.Finding {
	var findings []evidence.Finding
	open, aside := false, float32(asideFloor)
	if r.firstReport >= 0 {
		aside = reportedAsideFloor
	}
	for i := range r.lines {
		if r.lines[i].Kind == logline.Blank {
			continue
		}
		if r.focus[i] <= beforeFailure && r.section[i] == evidence.Failures {
			r.section[i] = evidence.Warnings // said by a step that did not fail
		}
		if open && floor > fullFloor && !r.owned[i] && r.worth[i] < floor && r.lines[i].Telling() < floor && !r.lines[i].Routine() {
			continue // library frames and the like do not break a passage
		}
		if r.owned[i] || r.worth[i] < floor || r.focus[i] <= beforeFailure && r.worth[i] < aside {
			open = false
			continue
		}
		if !open || findings[len(findings)-1].Section != r.section[i] {
			findings = append(findings, evidence.Finding{Section: r.section[i], Passage: true})
			open = true
		}
		q := evidence.QuoteLine(r.log, i, r.worth[i])
		if count := r.repeats[i]; count > 1 && r.log.Partial() {
			q.Suffix = fmt.Sprintf(" (×%d or more alike)", count)
		} else if count > 1 {
			q.Suffix = fmt.Sprintf(" (×%d alike)", count)
		}
		f := &findings[len(findings)-1]
		f.Quotes = append(f.Quotes, q)
		if f.Section == evidence.Summary && !r.steps.Found() {
			f.Caption = endCaption
		}
	}
	return findings
}

// weighEnd weighs the last lines of a run, where most programs say why they
// stopped. They count for more if nothing else explains the failure.
func (r *reader) weighEnd(explained bool, floor float32) {
	worth, decay := float32(0.9), float32(0.93)
	if explained {
		worth, decay = 0.5, 0.85
	}
	shown := 0
	for i := len(r.lines) - 1; i >= 0 && worth > floor; i-- {
		l := &r.lines[i]
		if l.Kind == logline.Blank || l.Kind == logline.Rule || l.Kind == logline.Advice || r.known.Harmless[i] {
			continue
		}
		if r.owned[i] && explained {
			break
		}
		isNews := !l.Crowded && l.Telling() >= terseFloor && l.Kind != logline.Totals
		// The very last line may name what was running when the command was stopped.
		isLast := shown == 0 && (l.Kind == logline.Plain || l.Kind == logline.Progress || announcesTest(l))
		if isNews || isLast || !explained && (shown < 5 || !l.Crowded && !l.Routine()) {
			r.raise(i, worth, evidence.Summary)
		} else if floor == terseFloor {
			worth *= 0.7
		}
		shown++
		worth *= decay
	}
	if !explained {
		r.weighWarnings(0.7)
	} else if r.known.Failures() == 0 {
		r.weighWarnings(0.2)
	}
}

// weighWarnings weighs the first of each kind of warning.
func (r *reader) weighWarnings(worth float32) {
	first := map[uint64]int{}
	for i := range r.lines {
		l := &r.lines[i]
		if l.Kind != logline.Warning || r.owned[i] {
			continue
		}
		if at, ok := first[l.Shape]; ok {
			r.repeats[at]++
			continue
		}
		r.raise(i, worth/(1+0.08*float32(len(first))), evidence.Warnings)
		first[l.Shape], r.repeats[i] = i, 1
	}
}
