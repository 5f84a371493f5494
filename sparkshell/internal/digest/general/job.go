package general

import (
	"cmp"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
)

// weighSteps weighs the job's name, each failed step's command, and the lines
// that lead up to its end.
func (r *reader) weighSteps(explained bool) {
	if job := r.steps.job; job >= 0 {
		r.worth[job], r.section[job] = 0.6, evidence.Summary
	}
	for _, st := range r.steps.failed {
		focus := r.focus[st.last]
		r.raise(st.last, 0.95*focus, evidence.Failures)
		if r.lines[st.first].Kind == logline.Command {
			r.raise(st.first, 0.6*focus, evidence.Failures)
		}
		var distance, listed float32
		shapes := map[uint64]int{}
		setup := r.setupOf(st)
		for i := st.last - 1; i > st.first; i-- {
			l := &r.lines[i]
			worth := 0.7 * focus * share(l) / (1 + distance/14) / (1 + 0.1*float32(shapes[l.Shape]))
			if setup.first <= i && i <= setup.last {
				worth /= 10
			} else if l.Kind != logline.Blank {
				distance += r.leadUpStride(i)
			}
			if l.Crowded && l.Kind == logline.Plain && l.Telling() < 0.7 {
				worth /= 1 + 0.08*listed // the end of a long list stands for the rest
				listed++
			} else if l.Kind != logline.Blank {
				listed = 0
			}
			if r.known.Harmless[i] || l.Routine() && st.last-i > lastRoutine {
				worth /= 30
			}
			if explained && l.Crowded && l.Kind == logline.Plain && l.Telling() < 0.7 && r.known.Failures() > 0 {
				worth /= 4 // most likely the names of tests that passed
			}
			if l.Kind == logline.Totals && l.Alarm >= logline.Clear {
				worth = max(worth, (0.5+0.5*r.focus[i])/(1+float32(shapes[l.Shape])))
			}
			shapes[l.Shape]++
			r.raise(i, worth, evidence.Failures)
		}
	}
}

// lastRoutine is how near to a step's end routine lines still show what was going on.
const lastRoutine = 8

// leadUpStride is how much line i adds to the distance from a step's end. Only
// routine lines are nearly free, as any list may be what the step complains of.
func (r *reader) leadUpStride(i int) float32 {
	if r.lines[i].Routine() || r.known.Harmless[i] {
		return skippedStride
	}
	return max(0.5, stride(&r.lines[i]))
}

// weighMargins weighs the lines just outside each known report, which tend to
// be its heading and its last words.
func (r *reader) weighMargins() {
	const margin = 3
	for _, f := range r.known.Findings {
		head := f.Quotes[f.Head]
		if f.Section != evidence.Failures || head.Worth < evidence.Essential {
			continue
		}
		first, last := head.Index, head.Index
		for _, q := range f.Quotes {
			if q.Number > 0 {
				first, last = min(first, q.Index), max(last, q.Index)
			}
		}
		for distance := 1; distance <= margin; distance++ {
			for _, i := range []int{first - distance, last + distance} {
				if i >= 0 && i < len(r.lines) && !r.known.Harmless[i] && (r.lines[i].Kind != logline.Pass || announcesTest(&r.lines[i]) && i < first) {
					r.raise(i, 0.36*head.Worth*r.focus[i]/(1+0.2*float32(distance)), evidence.Failures)
				}
			}
		}
	}
}

// joinPassages favours whole passages over scraps. It lowers a line that would
// be quoted alone and says nothing alarming, and fills short gaps.
func (r *reader) joinPassages() {
	const longestGap = 3
	var inSteps []int
	for i := range r.lines {
		if r.focus[i] > beforeFailure && r.lines[i].Kind != logline.Blank {
			inSteps = append(inSteps, i)
		}
	}
	best := func(indexes []int) (worth float32) {
		for _, i := range indexes {
			worth = max(worth, r.worth[i])
		}
		return worth
	}
	joined := make([]float32, len(inSteps))
	for n, i := range inSteps {
		above, below := inSteps[max(0, n-longestGap):n], inSteps[n+1:min(len(inSteps), n+1+longestGap)]
		joined[n] = r.worth[i]
		if l := &r.lines[i]; l.Alarm < logline.Faint && joined[n] < evidence.Essential {
			joined[n] = min(joined[n], max(best(above), best(below), joined[n]/2))
		}
		if !r.known.Harmless[i] {
			joined[n] = max(joined[n], min(0.7*min(best(above), best(below)), 0.9*evidence.Essential))
		}
	}
	for n, i := range inSteps {
		r.raise(i, joined[n], evidence.Failures)
		r.worth[i] = joined[n]
	}
}

// quoteBestWhole leaves the worthiest long lines uncut, as build tools put a
// whole chain of causes on one line.
func (r *reader) quoteBestWhole(findings []evidence.Finding) {
	const mostLines, leastWorth = 2, 0.55
	var best []*evidence.Quote
	for _, f := range findings {
		for n := range f.Quotes {
			if q := &f.Quotes[n]; q.Worth >= leastWorth && r.lines[q.Index].Alarm >= logline.Clear {
				best = append(best, q)
			}
		}
	}
	slices.SortStableFunc(best, func(a, b *evidence.Quote) int { return cmp.Compare(b.Worth, a.Worth) })
	whole := map[uint64]bool{}
	for _, q := range best {
		if shape := r.lines[q.Index].Shape; len(whole) < mostLines && !whole[shape] && q.QuoteWhole(r.log) {
			whole[shape] = true
		}
	}
}

// announcesTest recognises the line that a runner prints before a test.
func announcesTest(l *logline.Line) bool {
	return has.Prefix(l.Body, "=== RUN", "[ RUN ") || strings.Contains(l.Body, "' started")
}

// setupOf returns the lines in which GitHub Actions lists a step's shell and variables.
func (r *reader) setupOf(st step) step {
	setup := step{first: st.last, last: -1}
	for i := st.first; i < st.last && strings.HasPrefix(r.lines[st.first].Text, "##[group]"); i++ {
		switch text := r.lines[i].Text; {
		case text == "##[endgroup]":
			setup.last = i
			return setup
		case text == "env:" || strings.HasPrefix(text, "shell: "):
			setup.first = min(setup.first, i)
		}
	}
	return setup
}

// share is the part of a neighbour's weight that a line takes on.
func share(l *logline.Line) float32 {
	if l.Kind == logline.Progress && l.Crowded {
		return 0.1
	}
	return min(1, 0.25+l.Telling())
}
