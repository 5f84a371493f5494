package evidence

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

// Indentation inside a bullet is kept up to these many columns.
const (
	looseIndent   = 2
	alignedIndent = 60
)

// selection is the quotes and names that fit.
type selection struct {
	findings []Finding
	room     int
	shown    map[quoteRef]string // with indentation
	said     map[string]bool
	captions map[string]bool
	sections [len(headings)]bool
	margins  map[int]int
	// refused holds the evidence that did not fit, the best first.
	refused []quoteRef
	// names holds the lists of names that are shown.
	names map[listKey]string
}

func choose(findings []Finding, order []quoteRef, room int) *selection {
	s := &selection{
		findings: findings, room: room,
		shown: map[quoteRef]string{}, said: map[string]bool{}, captions: map[string]bool{}, margins: map[int]int{},
	}
	s.sections[Summary] = true
	for _, ref := range order {
		if s.isPointless(ref) {
			continue
		}
		f := &findings[ref.finding]
		hasHead := f.Passage || s.add(quoteRef{ref.finding, f.Head})
		if hasHead && s.add(ref) {
			continue
		}
		if q := &f.Quotes[ref.quote]; q.Worth >= weight.Essential && f.Section != Summary && q.Number > 0 {
			s.refused = append(s.refused, ref)
		}
	}
	return s
}

func (s *selection) isShown(ref quoteRef) bool {
	_, shown := s.shown[ref]
	return shown
}

// isPointless reports whether a quote repeats one that is shown, or lacks the one that it has to follow.
func (s *selection) isPointless(ref quoteRef) bool {
	f := &s.findings[ref.finding]
	if f.Prefix && ref.quote > 0 && !s.isShown(quoteRef{ref.finding, ref.quote - 1}) {
		return true
	}
	q := &f.Quotes[ref.quote]
	isContext := f.Passage || q.Worth < weight.Essential/2
	return isContext && f.Section != Summary && len(q.Text) > shortestQuote && s.said[q.Text]
}

// missed counts the evidence that did not fit, and the output that is neither quoted nor a repeat.
func (s *selection) missed() omission {
	missed := omission{count: len(s.refused), essential: len(s.refused) > 0}
	counted := map[quoteRef]bool{}
	for _, ref := range s.refused {
		counted[ref] = true
		missed.first = cmp.Or(missed.first, s.findings[ref.finding].Quotes[ref.quote].Number)
	}
	for i := range s.findings {
		for j, q := range s.findings[i].Quotes {
			if ref := (quoteRef{i, j}); q.Marked && !counted[ref] && !s.isShown(ref) && !s.said[q.Text] {
				missed.count++
				missed.first = cmp.Or(missed.first, q.Number)
			}
		}
		if f := &s.findings[i]; f.Omitted > 0 {
			missed.count += f.Omitted
			missed.first = cmp.Or(missed.first, f.FirstOmitted)
		}
	}
	return missed
}

// add shows a quote if there is room for it and for the headings that it needs.
func (s *selection) add(ref quoteRef) bool {
	if s.isShown(ref) {
		return true
	}
	if s.room <= len(bullet) {
		return false
	}
	f := &s.findings[ref.finding]
	q := &f.Quotes[ref.quote]
	overhead := len(bullet) + 1
	if !s.sections[f.Section] {
		overhead += len(headings[f.Section])
	}
	caption := string(rune(f.Section)) + f.Caption
	if f.Caption != "" && !s.captions[caption] {
		overhead += len(bullet) + len(f.Caption) + 1
	}
	text := s.indentation(ref) + cmp.Or(q.Brief, q.Text) + q.Suffix
	if room := s.room - overhead; len(text) > room {
		// A tiny budget still shows the start of the best line.
		if s.sections[Failures] || f.Section != Failures || room < shortestQuote {
			return false
		}
		text = logline.Clip(text, room)
	}
	s.room -= overhead + len(text)
	s.shown[ref], s.said[q.Text], s.captions[caption], s.sections[f.Section] = text, true, true, true
	return true
}

// indentation is the quote's, measured from the margin of its finding's body.
func (s *selection) indentation(ref quoteRef) string {
	quotes := s.findings[ref.finding].Quotes
	margin, ok := s.margins[ref.finding]
	if !ok {
		margin = math.MaxInt
		for _, q := range quotes[min(1, len(quotes)-1):] {
			if q.Number > 0 {
				margin = min(margin, q.Indent)
			}
		}
		s.margins[ref.finding] = margin
	}
	limit := looseIndent
	if quotes[ref.quote].Aligned {
		limit = alignedIndent
	}
	return strings.Repeat(" ", min(limit, max(0, quotes[ref.quote].Indent-margin)))
}

// items returns the bullets of a section.
func (s *selection) items(section Section) []string {
	refs := slices.SortedFunc(maps.Keys(s.shown), func(a, b quoteRef) int { return cmp.Or(a.finding-b.finding, a.quote-b.quote) })
	refs = slices.DeleteFunc(refs, func(ref quoteRef) bool { return s.findings[ref.finding].Section != section })

	var items []string
	captioned := map[string]bool{"": true}
	for n, ref := range refs {
		f, text := &s.findings[ref.finding], s.shown[ref]
		if names := s.names[listKey{section, ref.finding}]; names != "" && (n+1 == len(refs) || refs[n+1].finding != ref.finding) {
			text += "\n" + names
		}
		switch {
		case !captioned[f.Caption]:
			captioned[f.Caption] = true
			items = append(items, f.Caption+"\n"+strings.TrimLeft(text, " "))
		case n > 0 && f.Inline && refs[n-1] == quoteRef{ref.finding, 0}:
			items[len(items)-1] += ": " + strings.TrimLeft(text, " ")
		case n > 0 && s.sharesBullet(refs[n-1], ref):
			items[len(items)-1] += "\n" + text
		default:
			items = append(items, strings.TrimLeft(text, " "))
		}
	}
	if roster := s.names[listKey{section, unquoted}]; roster != "" {
		items = append(items, roster)
	}
	return items
}

// sharesBullet reports whether ref continues the bullet of the quote shown before it.
func (s *selection) sharesBullet(before, ref quoteRef) bool {
	f := &s.findings[ref.finding]
	if before.finding == ref.finding {
		return !f.Passage || ref.quote == before.quote+1
	}
	return len(f.Quotes) <= 2 && f.Caption != "" && f.Caption == s.findings[before.finding].Caption
}
