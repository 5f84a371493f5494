package cilog

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sheet"
	"omx/sparkshell/internal/digest/weight"
)

// lastRoutine is how near to a step's end routine lines still show what was going on.
const lastRoutine = 8

// weighSteps weighs the job's name, and each failed step's command, last lines and verdict.
func (r *reader) weighSteps() {
	if job := r.steps.job; job >= 0 {
		r.Worth[job], r.Section[job] = weight.JobName, evidence.Summary
	}
	for _, st := range r.steps.failed {
		r.Raise(st.last, weight.StepVerdict*r.Focus[st.last], evidence.Failures)
		if r.Lines[st.first].Kind == logline.Command {
			r.Raise(st.first, weight.StepCommand*r.Focus[st.last], evidence.Failures)
		}
		r.weighLeadUp(st)
	}
}

// weighLeadUp weighs a step's lines by their distance from its end.
func (r *reader) weighLeadUp(st step) {
	var distance, listed float32
	alike := map[uint64]float32{} // the later lines, by shape
	setup := r.setupOf(st)
	for i := st.last - 1; i > st.first; i-- {
		l := &r.Lines[i]
		worth := weight.LeadUp * r.Focus[st.last] * share(l) * r.dullFactor(i, st)
		worth *= weight.Decay(weight.LeadUpRate, distance) * weight.Decay(weight.LeadUpAlikeRate, alike[l.Shape])
		if setup.first <= i && i <= setup.last {
			worth *= weight.StepSetupFactor
		} else if l.Kind != logline.Blank {
			distance += r.leadUpStride(i)
		}
		if isListEntry(l) {
			worth *= weight.Decay(weight.LeadUpListRate, listed)
			listed++
		} else if l.Kind != logline.Blank {
			listed = 0
		}
		if l.Kind == logline.Totals && l.Alarm >= weight.Clear {
			totals := weight.FailedTotals + (1-weight.FailedTotals)*r.Focus[i]
			worth = max(worth, totals/(1+alike[l.Shape]))
		}
		alike[l.Shape]++
		r.Raise(i, worth, evidence.Failures)
	}
}

func isListEntry(l *logline.Line) bool {
	return l.Crowded && l.Kind == logline.Plain && l.Telling() < weight.TellingMuch
}

// dullFactor lowers a line that records work which went well.
func (r *reader) dullFactor(i int, st step) float32 {
	l, factor := &r.Lines[i], float32(1)
	if r.Known.Harmless[i] || (l.Routine() && st.last-i > lastRoutine) {
		factor *= weight.LeadUpRoutineFactor
	}
	if isListEntry(l) && r.Known.Failures() > 0 {
		factor *= weight.PassedNamesFactor
	}
	return factor
}

// leadUpStride is how much line i adds to the distance from a step's end.
func (r *reader) leadUpStride(i int) float32 {
	if r.Lines[i].Routine() || r.Known.Harmless[i] {
		return weight.SkippedStride
	}
	return max(weight.LeadUpStride, sheet.Stride(&r.Lines[i]))
}

// setupOf returns the lines in which GitHub Actions lists a step's shell and variables.
func (r *reader) setupOf(st step) step {
	setup := step{first: st.last, last: -1}
	for i := st.first; i < st.last && strings.HasPrefix(r.Lines[st.first].Text, "##[group]"); i++ {
		switch text := r.Lines[i].Text; {
		case text == "##[endgroup]":
			setup.last = i
			return setup
		case text == "env:" || strings.HasPrefix(text, "shell: "):
			setup.first = min(setup.first, i)
		}
	}
	return setup
}

// weighMargins weighs the lines just outside each known report, which tend to
// be its heading and its last words.
func (r *reader) weighMargins() {
	const margin = 3
	for _, f := range r.Known.Findings {
		head := f.Quotes[f.Head]
		if f.Section != evidence.Failures || head.Worth < weight.Essential {
			continue
		}
		first, last := head.Index, head.Index
		for _, q := range f.Quotes {
			if q.Number > 0 {
				first, last = min(first, q.Index), max(last, q.Index)
			}
		}
		for distance := 1; distance <= margin; distance++ {
			worth := weight.Margin * head.Worth * weight.Decay(weight.MarginRate, float32(distance))
			r.raiseMargin(first-distance, worth, true)
			r.raiseMargin(last+distance, worth, false)
		}
	}
}

func (r *reader) raiseMargin(i int, worth float32, above bool) {
	if i < 0 || i >= len(r.Lines) || r.Known.Harmless[i] {
		return
	}
	if l := &r.Lines[i]; l.Kind != logline.Pass || (above && l.AnnouncesTest()) {
		r.Raise(i, worth*r.Focus[i], evidence.Failures)
	}
}
