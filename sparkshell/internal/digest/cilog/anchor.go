package cilog

import (
	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sheet"
	"omx/sparkshell/internal/digest/weight"
)

// anchors finds and weighs the lines that seem to report a failure.
func (r *reader) anchors() []sheet.Anchor {
	anchors := r.Anchors(r.strength)
	inSteps := map[uint64]int{} // by shape
	var loggedKinds float32
	for _, a := range anchors {
		l := &r.Lines[a.Index]
		if r.inFailedStep(a.Index) {
			inSteps[l.Shape]++
		}
		if a.Repeat == 0 && l.Timed {
			loggedKinds++
		}
	}
	seen := map[uint64]int{} // in the failed steps, by shape
	for n, focus := range r.focusInLists(anchors) {
		a := &anchors[n]
		a.Weight = a.Strength * focus * r.besideTestsFactor(a.Index, loggedKinds)
		if shape := r.Lines[a.Index].Shape; inSteps[shape] > 0 && inSteps[shape] < len(a.Alike) {
			// Steps that passed said the same. Their lines are not counted as earlier repeats.
			a.Weight *= weight.AlsoInPassedStepFactor
			a.Repeat = seen[shape]
			if r.inFailedStep(a.Index) {
				seen[shape]++
			}
		}
		a.Weight *= a.RepeatFactor()
	}
	return anchors
}

// strength is how much line i, on its own, looks like the report of a failure.
func (r *reader) strength(i int) float32 {
	l := &r.Lines[i]
	if r.Known.Harmless[i] || (l.Kind != logline.Plain && l.Kind != logline.Totals) {
		return 0
	}
	strength := r.Look(i, l.Crowded || !r.inFailedStep(i)) // the name of a test, or the chatter of a step that passed
	if r.IntroducesTrace(i) {
		strength = max(strength, weight.Complaint)
	}
	return min(strength, weight.Full)
}

// besideTestsFactor lowers an error that is no part of the failed tests' reports.
func (r *reader) besideTestsFactor(i int, loggedKinds float32) float32 {
	switch {
	case r.Known.Tests == 0 || r.firstReport < 0 || r.Known.Taken[i]:
	case r.Lines[i].Timed:
		return weight.LoggedErrorFactor * weight.Decay(weight.LoggedErrorRate, loggedKinds)
	case i < r.firstReport:
		return weight.BeforeReportFactor
	}
	return 1
}

// focusInLists returns each anchor's focus. A long list of errors in a failed
// step counts as standing where it ends, and is read from its start.
func (r *reader) focusInLists(anchors []sheet.Anchor) []float32 {
	const longestGap, longList = 4, 12
	focus := make([]float32, len(anchors))
	for first, end := 0, 1; first < len(anchors); first, end = end, end+1 {
		for end < len(anchors) && anchors[end].Index-anchors[end-1].Index <= longestGap {
			end++
		}
		for n := first; n < end; n++ {
			at := anchors[n].Index
			focus[n] = r.Focus[at]
			if end-first >= longList && r.steps.Covers(at) {
				fromStart := weight.ListEndFactor + weight.ListStartBonus*weight.Decay(weight.ListRate, float32(n-first))
				focus[n] = max(focus[n], r.Focus[anchors[end-1].Index]) * fromStart
			}
		}
	}
	return focus
}

// spread gives an anchor its worth, and lends some to the lines around it.
func (r *reader) spread(a sheet.Anchor, explained bool) {
	section := evidence.Failures
	if a.Chronic && explained {
		section, a.Weight = evidence.Warnings, a.Weight*weight.ChronicFactor
	}
	if r.Known.Taken[a.Index] {
		a.Weight *= weight.InsideReportFactor
	}
	r.Raise(a.Index, a.Weight, section)
	if a.Weight < weight.LendingFloor || (section == evidence.Warnings && a.Repeat > 0) {
		return
	}
	r.lend(a, section, sheet.Down)
	r.lend(a, section, sheet.Up)
	if section == evidence.Failures {
		r.RaiseAnchorTitle(a)
	}
}

// lend weighs an anchor's neighbours, as far as its step goes.
func (r *reader) lend(a sheet.Anchor, section evidence.Section, direction sheet.Direction) {
	var echoes float32
	for next := range r.Neighbours(a, direction) {
		if r.inFailedStep(next.Index) != r.inFailedStep(a.Index) {
			return
		}
		r.Raise(next.Index, next.Weight*share(next.Line)*weight.JobLentFactor*weight.Decay(weight.JobEchoRate, echoes), section)
		if next.Shape == r.Lines[a.Index].Shape {
			echoes++
		}
	}
}

// share is the part of a neighbour's weight that a line takes on.
func share(l *logline.Line) float32 {
	if l.Kind == logline.Progress && l.Crowded {
		return weight.ProgressShare
	}
	return min(1, weight.LeastShare+l.Telling())
}
