package general

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// anchor is a line that seems to report a failure.
type anchor struct {
	index    int
	strength float32 // by its own look
	weight   float32 // after repetition and position
	repeat   int     // how many alike came before it
	chronic  bool
}

// kin is the alarms that share a shape.
type kin struct {
	count, first, last int
	// elsewhere counts those outside the failed steps; passed those already weighed.
	elsewhere, passed int
}

// anchors finds and weighs the lines that seem to report a failure.
func (r *reader) anchors() []anchor {
	var anchors []anchor
	kins := map[uint64]*kin{}
	stderrIsRare := r.stderrIsRare()
	var logged float32
	for i := range r.lines {
		strength := r.strength(i, stderrIsRare)
		if strength < anchorLevel {
			continue
		}
		anchors = append(anchors, anchor{index: i, strength: strength})
		k := kins[r.lines[i].Shape]
		if k == nil {
			k = &kin{first: i}
			kins[r.lines[i].Shape] = k
		}
		k.count++
		k.last = i
		if k.count == 1 && r.lines[i].Timed {
			logged++
		}
		if r.focus[i] <= beforeFailure {
			k.elsewhere++
		}
	}
	focus := r.focusInLists(anchors)
	for n := range anchors {
		a := &anchors[n]
		k := kins[r.lines[a.index].Shape]
		a.repeat = k.passed
		if r.focus[a.index] > beforeFailure || k.elsewhere == k.count {
			k.passed++
		}
		a.chronic = k.count >= chronicCount && 5*(k.last-k.first) > 2*len(r.lines) && r.lines[a.index].Timed
		a.weight = a.strength * focus[n] / (1 + repeatRate(k.count)*float32(a.repeat))
		if k.elsewhere > 0 && k.elsewhere < k.count {
			a.weight *= 0.7 // steps that passed said the same
		}
		// Tests that pass log errors too. The more there are, the less each means.
		switch {
		case r.known.Tests == 0 || r.firstReport < 0 || r.owned[a.index]:
		case r.lines[a.index].Timed:
			a.weight *= 0.5 / (1 + logged/50)
		case a.index < r.firstReport:
			a.weight *= 0.6
		}
		if a.index == k.first && k.count >= chronicCount && !r.steps.Found() {
			r.repeats[a.index] = k.count
		}
	}
	return anchors
}

// focusInLists weighs each anchor by its place. A long list of errors in a
// failed step counts as standing where it ends, and is read from its start.
func (r *reader) focusInLists(anchors []anchor) []float32 {
	const longestGap, longList = 4, 12
	focus := make([]float32, len(anchors))
	for first, end := 0, 1; first < len(anchors); first, end = end, end+1 {
		for end < len(anchors) && anchors[end].index-anchors[end-1].index <= longestGap {
			end++
		}
		for n := first; n < end; n++ {
			at := anchors[n].index
			focus[n] = r.focus[at]
			if end-first >= longList && r.steps.Found() && r.steps.Covers(at) {
				focus[n] = max(focus[n], r.focus[anchors[end-1].index]) * (0.7 + 0.4/(1+0.1*float32(n-first)))
			}
		}
	}
	return focus
}

// repeatRate is how fast alike lines lose weight. A few alike failures are
// each worth showing; of many, the first ones stand for all.
func repeatRate(count int) float32 {
	if count < chronicCount {
		return 0.2
	}
	return 0.9
}

func (r *reader) stderrIsRare() bool {
	count := 0
	for i := range r.lines {
		if r.lines[i].Stderr {
			count++
		}
	}
	return count <= 20 || count*10 <= len(r.lines)
}

// strength is how much line i, on its own, looks like the report of a failure.
func (r *reader) strength(i int, stderrIsRare bool) float32 {
	l := &r.lines[i]
	if r.known.Harmless[i] || r.owned[i] && !r.steps.Found() || l.Kind != logline.Plain && l.Kind != logline.Totals {
		return 0
	}
	if l.Kind == logline.Totals && !r.steps.Found() {
		return 0 // the summary has them
	}
	strength := l.Alarm
	if strength < logline.Clear && (l.Crowded || r.focus[i] <= beforeFailure) {
		strength = 0 // a name in a list, such as that of a test, or the chatter of a step that passed
	}
	if l.Red && !strings.HasPrefix(l.Body, "-") {
		strength = max(strength, min(logline.Loud, strength+0.4))
	}
	if r.known.Failures() > 0 && !r.steps.Found() {
		// Beside a known report, only a plain statement of another failure counts.
		if strength < logline.Loud-0.2 || isHeading(l) {
			return 0
		}
		return strength * 0.7
	}
	if r.introducesTrace(i) {
		strength = max(strength, logline.Clear+0.1)
	}
	if l.Stderr && stderrIsRare && !l.Crowded && !r.steps.Found() {
		strength = max(strength, 0.4) + 0.1
	}
	if l.Oddness > 0.3 && !r.steps.Found() {
		strength = max(strength, 0.65*l.Oddness) + 0.05
	}
	return min(strength, 1)
}

// isHeading recognises lines such as "Failures:" and "BUILD FAILED", which add
// nothing to a report that has been read.
func isHeading(l *logline.Line) bool {
	title := strings.Trim(l.Body, "=-_⎯*✖.!: []")
	return strings.Count(title, " ") <= 3 && !strings.ContainsAny(title, ":/(") && has.Part(strings.ToLower(title), "fail", "error") ||
		strings.HasPrefix(title, "FAIL\t") && !strings.HasSuffix(l.Body, "]")
}

// introducesTrace reports whether a stack trace starts under line i.
func (r *reader) introducesTrace(i int) bool {
	if i+1 == len(r.lines) {
		return false
	}
	below := &r.lines[i+1]
	return (below.Kind == logline.Frame || below.Kind == logline.LibraryFrame) && strings.HasPrefix(below.Body, "at ")
}

// spread gives an anchor its worth, and lends some to the lines around it.
func (r *reader) spread(a anchor, explained bool) {
	section := evidence.Failures
	if a.chronic && explained {
		section, a.weight = evidence.Warnings, a.weight*0.4
	}
	if a.strength < logline.Clear && explained && !r.steps.Found() && !r.lines[a.index].Compares {
		// Beside a plain failure, a troubling word or an odd line is most likely chatter.
		r.raise(a.index, a.weight, evidence.Warnings)
		return
	}
	if r.owned[a.index] {
		a.weight *= 0.6 // the format reader has weighed the block already
	}
	r.raise(a.index, a.weight, section)
	if a.weight < terseFloor/2 || section == evidence.Warnings && a.repeat > 0 {
		return
	}
	r.lend(a, section, +1)
	// What stands above a heading such as "Failures:" is not part of it.
	if l := &r.lines[a.index]; r.steps.Found() || r.known.Failures() == 0 && (!isHeading(l) || !strings.HasSuffix(l.Body, ":")) {
		r.lend(a, section, -1)
		if section == evidence.Failures && a.strength >= logline.Faint {
			r.raiseTitle(a.index, 0.7*a.weight, true)
		}
	}
}

// raiseTitle weighs the line above a failure that names its test. If guess is
// set, the line that the failure is indented under counts as one too.
func (r *reader) raiseTitle(index int, worth float32, guess bool) {
	const reach = 6
	origin := &r.lines[index]
	for i := index - 1; i >= max(0, index-reach) && !r.owned[i]; i-- {
		l := &r.lines[i]
		adjacent := i == index-1
		isTitle := has.Prefix(l.Body, "TEST CASE:", "Scenario", "Test: ", "TEST: ", "lein test :only ") || guess && announcesTest(l) ||
			adjacent && l.Kind == logline.Plain && l.Place()+":" == l.Body ||
			adjacent && strings.HasSuffix(l.Body, "... no") || // the check that stopped a configure script
			adjacent && strings.HasPrefix(origin.Body, "not ok") && strings.HasPrefix(l.Body, "# ") && l.Kind != logline.Pass
		switch {
		case isTitle, guess && l.Kind == logline.Plain && (l.Indent < origin.Indent || adjacent && origin.Compares && !strings.Contains(l.Body, " ")):
			r.raise(i, worth, evidence.Failures)
			return
		case l.Kind == logline.Pass:
			return
		}
	}
}

// lend walks away from an anchor until its block ends.
func (r *reader) lend(a anchor, section evidence.Section, direction int) {
	const reach = 60
	origin := &r.lines[a.index]
	weight := a.weight
	if direction < 0 {
		weight *= 0.75
	}
	frames, echoes := 0, 0
	for i := a.index + direction; i >= 0 && i < len(r.lines) && (i-a.index)*direction <= reach; i += direction {
		l := &r.lines[i]
		nested := direction > 0 && l.Indent > origin.Indent
		switch {
		case l.Kind == logline.Blank:
			weight *= 0.85
			continue
		case l.Number-origin.Number != i-a.index, l.Kind == logline.Pass, r.known.Harmless[i], r.owned[i] && !r.steps.Found():
			return
		case (r.focus[i] > beforeFailure) != (r.focus[a.index] > beforeFailure), l.Kind == logline.Command && direction > 0, l.Kind == logline.Totals && !r.steps.Found():
			return
		case !nested && r.isBackground(l, origin):
			if !r.steps.Found() {
				return
			}
			weight *= 0.6
		case nested && l.Crowded && l.Telling() < 0.7:
			weight *= 0.85
		case nested:
			weight *= 0.97
		case direction > 0:
			weight *= 0.9
		default:
			weight *= 0.8
		}
		worth := weight * min(1, l.Telling()/0.8)
		if r.steps.Found() {
			worth = weight * share(l) * 0.9 / (1 + 0.25*float32(echoes))
			if l.Shape == origin.Shape {
				echoes++
			}
		}
		if l.Kind == logline.Frame {
			worth /= 1 + 0.2*float32(frames)
			frames++
		}
		r.raise(i, worth, section)
	}
}

// isBackground reports whether l belongs to the stream of ordinary lines that
// origin interrupts.
func (r *reader) isBackground(l, origin *logline.Line) bool {
	switch l.Kind {
	case logline.Progress, logline.Warning:
		return true
	case logline.Plain:
		return !l.Compares && (l.Crowded && l.Alarm < logline.Clear || l.Timed && origin.Timed && (l.Alarm < logline.Clear || !r.steps.Found()))
	default:
		return false
	}
}
