package local

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/sheet"
	"omx/sparkshell/internal/digest/weight"
)

// anchors finds and weighs the lines that seem to report a failure.
func (r *reader) anchors() []sheet.Anchor {
	stderrIsRare := r.stderrIsRare()
	anchors := r.Anchors(func(i int) float32 { return r.strength(i, stderrIsRare) })
	for n := range anchors {
		a := &anchors[n]
		a.Weight = a.Strength * r.Focus[a.Index] * a.RepeatFactor()
		if a.Repeat == 0 && len(a.Alike) >= sheet.ManyAlike {
			r.repeats[a.Index] = len(a.Alike)
		}
	}
	return anchors
}

func (r *reader) stderrIsRare() bool {
	const few, smallPart = 20, 10
	count := 0
	for i := range r.Lines {
		if r.Lines[i].Stderr {
			count++
		}
	}
	return count <= max(few, len(r.Lines)/smallPart)
}

// strength is how much line i, on its own, looks like the report of a failure.
func (r *reader) strength(i int, stderrIsRare bool) float32 {
	l := &r.Lines[i]
	if r.Known.Taken[i] || l.Kind != logline.Plain {
		return 0
	}
	strength := r.Look(i, l.Crowded) // an entry in a list may be the name of a test
	if r.Known.Failures() > 0 {
		if strength < weight.BesideReportFloor || isHeading(l) {
			return 0
		}
		return strength * weight.BesideReportFactor
	}
	if r.IntroducesTrace(i) {
		strength = max(strength, weight.Complaint)
	}
	if l.Stderr && stderrIsRare && !l.Crowded {
		strength = max(strength, weight.RareStderr) + weight.RareStderrBonus
	}
	if l.Oddness > weight.OddFloor {
		strength = max(strength, weight.OddFactor*l.Oddness) + weight.OddBonus
	}
	return min(strength, weight.Full)
}

// isHeading recognises lines such as "Failures:" and "BUILD FAILED", which add
// nothing to a report that has been read.
func isHeading(l *logline.Line) bool {
	title := strings.Trim(l.Body, "=-_⎯*✖.!: []")
	isShort := strings.Count(title, " ") <= 3 && !strings.ContainsAny(title, ":/(")
	isPackageVerdict := strings.HasPrefix(title, "FAIL\t") && !strings.HasSuffix(l.Body, "]")
	return isPackageVerdict || (isShort && has.Part(strings.ToLower(title), "fail", "error"))
}

// spread gives an anchor its worth, and lends some to the lines around it.
func (r *reader) spread(a sheet.Anchor, explained bool) {
	l, section := &r.Lines[a.Index], evidence.Failures
	if a.Chronic && explained {
		section, a.Weight = evidence.Warnings, a.Weight*weight.ChronicFactor
	}
	if a.Strength < weight.Clear && explained && !l.Compares {
		// Beside a plain failure, a troubling word or an odd line is most likely chatter.
		r.Raise(a.Index, a.Weight, evidence.Warnings)
		return
	}
	r.Raise(a.Index, a.Weight, section)
	if a.Weight < weight.LendingFloor || (section == evidence.Warnings && a.Repeat > 0) {
		return
	}
	r.lend(a, section, sheet.Down)
	// What stands above a heading such as "Failures:" is not part of it.
	if r.Known.Failures() > 0 || (isHeading(l) && strings.HasSuffix(l.Body, ":")) {
		return
	}
	r.lend(a, section, sheet.Up)
	if section == evidence.Failures {
		r.RaiseAnchorTitle(a)
	}
}

// lend weighs an anchor's neighbours, up to the first line that is about something else.
func (r *reader) lend(a sheet.Anchor, section evidence.Section, direction sheet.Direction) {
	origin := &r.Lines[a.Index]
	for next := range r.Neighbours(a, direction) {
		nested := direction == sheet.Down && next.Indent > origin.Indent
		isNextRecord := next.Kind == logline.Plain && next.Timed && origin.Timed && !next.Compares && !nested
		if next.Background || isNextRecord || r.Known.Taken[next.Index] || next.Kind == logline.Totals {
			return
		}
		r.Raise(next.Index, next.Weight*min(1, next.Telling()/weight.TellingPlace), section)
	}
}
