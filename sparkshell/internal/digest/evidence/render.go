package evidence

import (
	"fmt"
	"math"
	"strings"

	"omx/shared/page"
	"omx/sparkshell/internal/digest/logline"
)

const (
	bullet       = "  - "
	continuation = "    "
	// shortestQuote is the least room in which a clipped line still says something.
	shortestQuote = 24
	// markBudgets is how many times as long as the mark of what is left out a budget must be to get one.
	markBudgets = 6
)

var headings = [...]string{Summary: "- summary: ", Failures: "- failures:\n", Warnings: "- warnings:\n"}

// Content is what a digest can be made of.
type Content struct {
	Headline string
	Findings []Finding
	// NameShare is the part of the budget that names may take from quotes.
	NameShare float64
}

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
func (c Content) Render(note string, budget int) Page {
	top := c.top(note, budget)
	if len(top) > budget {
		fitted := Page{LeftOut: len(c.Findings) > 0}
		if budget > 0 {
			fitted.Text = logline.Clip(top[:len(top)-1], budget-1) + "\n"
		}
		return fitted
	}
	order := rank(c.Findings)
	chosen := c.fit(order, budget-len(top))
	if missed := chosen.missed(); missed.count > 0 {
		longest := len(omission{count: missed.count * 10, first: math.MaxInt32, essential: true}.mark())
		if budget > markBudgets*longest && len(top)+longest <= budget {
			if chosen.room < longest {
				chosen = c.fit(order, budget-len(top)-longest)
			}
			top += chosen.missed().mark()
		}
	}
	fitted := Page{LeftOut: chosen.missed().essential}
	var text strings.Builder
	text.WriteString(top)
	for section, heading := range headings {
		fitted.Items[section] = chosen.items(Section(section))
		if Section(section) != Summary && len(fitted.Items[section]) > 0 {
			text.WriteString(heading)
		}
		for _, item := range fitted.Items[section] {
			text.WriteString(bullet + strings.ReplaceAll(item, "\n", "\n"+continuation) + "\n")
		}
	}
	fitted.Text = text.String()
	return fitted
}

// top returns the headline and the note.
func (c Content) top(note string, budget int) string {
	headline := headings[Summary] + c.Headline
	// The way to the full output matters more than the end of a long headline.
	room := budget - len(bullet+note+"\n\n")
	if note == "" || room < len(headings[Summary])+shortestQuote {
		return headline + "\n"
	}
	return logline.Clip(headline, room) + "\n" + bullet + note + "\n"
}

// fit chooses quotes, and leaves room to name what they do not cover. Less room for
// quotes leaves more to be named, so it tries a few times.
func (c Content) fit(order []quoteRef, room int) *selection {
	const tries = 3
	limit := int(c.NameShare * float64(room))
	chosen := choose(c.Findings, order, room)
	for try := 1; try <= tries; try++ {
		needed := chosen.fitLists(false, limit).size
		if needed <= chosen.room {
			break
		}
		reserve := min(limit, needed+try*needed/8)
		chosen = choose(c.Findings, order, room-reserve)
		chosen.room += reserve
	}
	chosen.addNames()
	return chosen
}

// omission is the lines whose absence from a digest has to be marked.
type omission struct {
	count int
	first int // the number of the best of them
	// essential is set if they include evidence.
	essential bool
}

func (o omission) mark() string {
	switch {
	case o.count == 0:
		return ""
	case o.essential:
		return fmt.Sprintf("%sevidence left out: see line %d and %d more\n", bullet, o.first, o.count-1)
	}
	return fmt.Sprintf("%soutput left out: %s, from line %d\n", bullet, page.Count(o.count, "line"), o.first)
}
