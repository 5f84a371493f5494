// Package sheet is the worksheet on which the readers of local output and of CI
// logs weigh lines, with the ways of weighing that both use.
package sheet

import (
	"strings"

	"omx/sparkshell/internal/digest/evidence"
	"omx/sparkshell/internal/digest/format"
	"omx/sparkshell/internal/digest/has"
	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// Sheet holds what is known about each line of a log, by index.
type Sheet struct {
	Log   *logline.Log
	Lines []logline.Line
	Known *format.Reading
	// Focus is the weight of a line's position.
	Focus   []float32
	Worth   []float32
	Section []evidence.Section
}

// New returns a sheet on which no line has any worth or focus yet.
func New(log *logline.Log, known *format.Reading) Sheet {
	n := len(log.Lines)
	return Sheet{
		Log: log, Lines: log.Lines, Known: known,
		Focus: make([]float32, n), Worth: make([]float32, n), Section: make([]evidence.Section, n),
	}
}

// Raise gives line i at least this worth, in this section. A line that is
// wanted as evidence stays evidence.
func (s *Sheet) Raise(i int, worth float32, section evidence.Section) {
	isEvidence := section == evidence.Failures && worth >= weight.LocalFloor
	if s.Worth[i] == 0 || isEvidence {
		s.Section[i] = section
	}
	s.Worth[i] = max(s.Worth[i], worth)
}

// FocusOnEnd gives the lines from first to last a focus that falls from most, at last, towards far times that.
func (s *Sheet) FocusOnEnd(first, last int, most, far float32) {
	var distance float32
	for i := last; i >= first; i-- {
		s.Focus[i] = max(s.Focus[i], most*(far+(1-far)/(1+distance/weight.HalfwayLines)))
		distance += Stride(&s.Lines[i])
	}
}

// Stride is how much a line adds to a distance: little, if a reader would skip it.
func Stride(l *logline.Line) float32 {
	switch {
	case l.Kind == logline.Blank:
		return 0
	case l.Routine() || l.Crowded || l.Telling() < weight.TellingLittle:
		return weight.SkippedStride
	}
	return 1
}

// ReportFactor is what a known report's worth is multiplied by at this focus.
func ReportFactor(focus float32) float32 {
	return 1 - weight.ReportFocusShare + weight.ReportFocusShare*focus
}

// RaiseReportTitles weighs the line above each known report that names its test.
func (s *Sheet) RaiseReportTitles() {
	for _, f := range s.Known.Findings {
		if head := f.Quotes[f.Head]; f.Section == evidence.Failures && head.Worth >= weight.Essential {
			s.raiseTitle(f.Quotes[0].Index, weight.ReportTitleFactor*head.Worth*s.Focus[head.Index], isTitle)
		}
	}
}

// RaiseAnchorTitle weighs the line above an anchor that seems to name its test.
func (s *Sheet) RaiseAnchorTitle(a Anchor) {
	if a.Strength >= weight.Faint {
		s.raiseTitle(a.Index, weight.AnchorTitleFactor*a.Weight, mayBeTitle)
	}
}

// titleTest reports whether l names the test of the failure at origin, which stands below it.
type titleTest func(l, origin *logline.Line, adjacent bool) bool

func (s *Sheet) raiseTitle(index int, worth float32, accepts titleTest) {
	const reach = 6
	for i := index - 1; i >= max(0, index-reach) && !s.Known.Taken[i]; i-- {
		switch l := &s.Lines[i]; {
		case accepts(l, &s.Lines[index], i == index-1):
			s.Raise(i, worth, evidence.Failures)
			return
		case l.Kind == logline.Pass:
			return
		}
	}
}

func isTitle(l, origin *logline.Line, adjacent bool) bool {
	if has.Prefix(l.Body, "TEST CASE:", "Scenario", "Test: ", "TEST: ", "lein test :only ") {
		return true
	}
	isPlace := l.Kind == logline.Plain && l.Place()+":" == l.Body
	isConfigureCheck := strings.HasSuffix(l.Body, "... no")
	isTAPComment := strings.HasPrefix(origin.Body, "not ok") && strings.HasPrefix(l.Body, "# ") && l.Kind != logline.Pass
	return adjacent && (isPlace || isConfigureCheck || isTAPComment)
}

// mayBeTitle also accepts the line that the failure is indented under, and a lone word above a comparison.
func mayBeTitle(l, origin *logline.Line, adjacent bool) bool {
	if isTitle(l, origin, adjacent) || l.AnnouncesTest() {
		return true
	}
	isLoneWord := adjacent && origin.Compares && !strings.Contains(l.Body, " ")
	return l.Kind == logline.Plain && (l.Indent < origin.Indent || isLoneWord)
}

// Passages collects quotes into findings, one for each unbroken run in one section.
type Passages struct {
	Findings []evidence.Finding
	// Open is set while the next quote may continue the last finding.
	Open bool
}

// Add adds a quote.
func (p *Passages) Add(section evidence.Section, q evidence.Quote) {
	if !p.Open || p.Findings[len(p.Findings)-1].Section != section {
		p.Findings = append(p.Findings, evidence.Finding{Section: section, Passage: true})
		p.Open = true
	}
	f := &p.Findings[len(p.Findings)-1]
	f.Quotes = append(f.Quotes, q)
}
