package evidence

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"omx/sparkshell/internal/digest/logline"
	"omx/sparkshell/internal/digest/weight"
)

const (
	bullet       = "  - "
	continuation = "    "
	// Indentation inside a bullet is kept up to these many columns.
	looseIndent   = 2
	alignedIndent = 60
	// shortestQuote is the least room in which a clipped line still says something.
	shortestQuote = 24
)

var headings = [...]string{Summary: "- summary: ", Failures: "- failures:\n", Warnings: "- warnings:\n"}

// Page is findings fitted to a budget.
type Page struct {
	Text string
	// Items holds the text of each section's bullets, without the headline and the note.
	Items [len(headings)][]string
	// LeftOut reports that essential quotes did not fit.
	LeftOut bool
}

// Render prints the headline, the note and as much of the findings as fits in
// budget bytes. The worthiest quotes are chosen, and printed in their own order.
func Render(headline, note string, findings []Finding, budget int) Page {
	top := headings[Summary] + headline + "\n"
	if note != "" {
		// The way to the full output matters more than the end of a long headline.
		note = bullet + note + "\n"
		if room := budget - len(note) - 1; room >= len(headings[Summary])+shortestQuote {
			top = logline.Clip(top[:len(top)-1], room) + "\n" + note
		}
	}
	if len(top) > budget {
		page := Page{LeftOut: len(findings) > 0}
		if budget > 0 {
			page.Text = logline.Clip(top[:len(top)-1], budget-1) + "\n"
		}
		return page
	}
	order := rank(findings)
	chosen := choose(findings, order, budget-len(top))
	if chosen.firstMissed > 0 && budget > 10*len(missedNote(0, 0)) {
		chosen = choose(findings, order, budget-len(top)-len(missedNote(len(order), math.MaxInt32)))
		if line := missedNote(chosen.missed, chosen.firstMissed); chosen.missed > 0 && len(top)+len(line) <= budget {
			top += line
		}
	}
	page := Page{LeftOut: chosen.missed > 0}
	var text strings.Builder
	text.WriteString(top)
	for section, heading := range headings {
		page.Items[section] = chosen.items(Section(section))
		if Section(section) != Summary && len(page.Items[section]) > 0 {
			text.WriteString(heading)
		}
		for _, item := range page.Items[section] {
			text.WriteString(bullet + strings.ReplaceAll(item, "\n", "\n"+continuation) + "\n")
		}
	}
	page.Text = text.String()
	return page
}

func missedNote(count, first int) string {
	return fmt.Sprintf("%sevidence left out: see line %d and %d more\n", bullet, first, count-1)
}

// Ranked returns the numbers of the quoted lines, the worthiest first.
func Ranked(findings []Finding) []int {
	var numbers []int
	for _, ref := range rank(findings) {
		if n := findings[ref.finding].Quotes[ref.quote].Number; n > 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

type quoteRef struct{ finding, quote int }

// rank orders the quotes by worth, with a handicap for long ones and for those
// that repeat a worthier one word for word.
func rank(findings []Finding) []quoteRef {
	type entry struct {
		quoteRef
		value float64
	}
	var entries []entry
	for i := range findings {
		for j, q := range findings[i].Quotes {
			if q.Worth > 0 {
				handicap := 1.0
				if findings[i].Section != Summary {
					handicap = math.Sqrt(math.Sqrt(max(1, float64(len(q.Text))/weight.UsualLength)))
				}
				entries = append(entries, entry{quoteRef{i, j}, float64(q.Worth) / handicap})
			}
		}
	}
	byValue := func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.value, a.value), a.finding-b.finding, a.quote-b.quote)
	}
	slices.SortFunc(entries, byValue)
	said := map[string]float64{}
	for n, e := range entries {
		if f := &findings[e.finding]; f.Section != Summary {
			text := strings.TrimLeft(f.Quotes[e.quote].Text, "0123456789") // without its number in a list
			entries[n].value /= 1 + weight.RecurRate*said[text]
			said[text]++
		}
	}
	slices.SortFunc(entries, byValue)
	order := make([]quoteRef, len(entries))
	for i, e := range entries {
		order[i] = e.quoteRef
	}
	return order
}

// selection is the quotes that fit.
type selection struct {
	findings []Finding
	room     int
	shown    map[quoteRef]string // with indentation
	said     map[string]bool
	captions map[string]bool
	sections [len(headings)]bool
	margins  map[int]int

	missed, firstMissed int
}

func choose(findings []Finding, order []quoteRef, room int) *selection {
	s := &selection{
		findings: findings, room: room,
		shown: map[quoteRef]string{}, said: map[string]bool{}, captions: map[string]bool{}, margins: map[int]int{},
	}
	s.sections[Summary] = true
	for _, ref := range order {
		f := &findings[ref.finding]
		q := &f.Quotes[ref.quote]
		if s.said[q.Text] && f.Section != Summary && (f.Passage || q.Worth < weight.Essential/2) && len(q.Text) > shortestQuote {
			continue
		}
		if _, follows := s.shown[quoteRef{ref.finding, ref.quote - 1}]; f.Prefix && ref.quote > 0 && !follows {
			continue
		}
		fits := f.Passage || s.add(quoteRef{ref.finding, f.Head})
		if fits && s.add(ref) || q.Worth < weight.Essential || f.Section == Summary || q.Number == 0 {
			continue
		}
		s.missed++
		s.firstMissed = cmp.Or(s.firstMissed, q.Number)
	}
	return s
}

// add shows a quote if there is room for it and for the headings that it needs.
func (s *selection) add(ref quoteRef) bool {
	if _, ok := s.shown[ref]; ok {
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
	var refs []quoteRef
	for ref := range s.shown {
		if s.findings[ref.finding].Section == section {
			refs = append(refs, ref)
		}
	}
	slices.SortFunc(refs, func(a, b quoteRef) int { return cmp.Or(a.finding-b.finding, a.quote-b.quote) })

	var items []string
	captioned := map[string]bool{"": true}
	last, lastCaption := quoteRef{finding: -1}, ""
	for _, ref := range refs {
		f, text := &s.findings[ref.finding], s.shown[ref]
		sameFinding := ref.finding == last.finding
		switch {
		case !captioned[f.Caption]:
			captioned[f.Caption] = true
			items = append(items, f.Caption+"\n"+strings.TrimLeft(text, " "))
		case sameFinding && f.Inline && last.quote == 0:
			items[len(items)-1] += ": " + strings.TrimLeft(text, " ")
		case sameFinding && (!f.Passage || ref.quote == last.quote+1), !sameFinding && len(f.Quotes) <= 2 && f.Caption != "" && f.Caption == lastCaption:
			items[len(items)-1] += "\n" + text
		default:
			items = append(items, strings.TrimLeft(text, " "))
		}
		last, lastCaption = ref, f.Caption
	}
	return items
}
