// Package briefing tells what matters most in a project's memory, within a budget.
package briefing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
	"omx/shared/page"
	"omx/shared/redact"
)

// The budgets of a briefing, in bytes.
const (
	DefaultBudget = 2000
	MinBudget     = 200
)

// Briefing is what there is to tell.
type Briefing struct {
	Entries []*entry.Entry
	// Notices come first, one line each: a file that could not be read, say.
	Notices []string
	// Missing, if set, returns the names in each note that the project does not have.
	Missing func(notes []*entry.Entry) map[*entry.Entry][]string
}

// group is a heading with the entries under it.
type group struct {
	heading string
	noun    string
	kinds   []entry.Kind
	share   int // the percentage of the room that it gets, whatever the others need
	longest int // the percentage of the budget that one entry may take

	entries []*entry.Entry
	lines   []string // for as many entries as could fit
}

// newGroups returns the groups by weight. What one leaves of its share goes to the first that needs it.
func newGroups() []*group {
	return []*group{
		{heading: "Directives:", noun: "directive", share: 35, longest: 50, kinds: []entry.Kind{entry.Directive}},
		{heading: "Priority note:", noun: "priority note", share: 25, longest: 100, kinds: []entry.Kind{entry.Priority}},
		{heading: "Project facts:", noun: "fact", share: 10, longest: 20, kinds: []entry.Kind{entry.Fact}},
		{heading: "Notes, newest first:", noun: "note", share: 20, longest: 20, kinds: []entry.Kind{entry.Note, entry.Manual, entry.Passage}},
		{heading: "Working notes, newest first:", noun: "working note", share: 10, longest: 20, kinds: []entry.Kind{entry.Working}},
	}
}

// Write returns the notices, the directives by priority, the priority note, the facts and
// the newest notes, and says what it left out. The text is empty if there is nothing to say.
func (b Briefing) Write(budget int) string {
	var notices strings.Builder
	for _, notice := range b.Notices {
		notices.WriteString(entry.Shorten(oneLine(notice), budget/max(len(b.Notices)+1, 4)) + "\n")
	}
	text := notices.String()
	groups := b.groups(budget)
	body, omitted := fill(groups, budget, budget-len(text))
	// The last line needs room too, and making room can lengthen it.
	for reserved := 0; len(omitted) > reserved; {
		reserved = len(omitted)
		body, omitted = fill(groups, budget, budget-len(text)-reserved)
	}
	return text + body + entry.Shorten(omitted, budget-len(text)-len(body))
}

func (b Briefing) groups(budget int) []*group {
	groups := newGroups()
	var notes []*entry.Entry
	for _, g := range groups {
		for _, e := range b.Entries {
			if slices.Contains(g.kinds, e.Kind) && !isHollow(e) {
				g.entries = append(g.entries, e)
			}
		}
		switch g.kinds[0] {
		case entry.Directive:
			slices.SortStableFunc(g.entries, func(a, b *entry.Entry) int { return rank(a) - rank(b) })
		case entry.Note, entry.Working:
			sortNewestFirst(g.entries)
		}
		for i := 0; i < len(g.entries) && g.need(budget) <= budget; i++ {
			g.lines = append(g.lines, lineOf(g.entries[i]))
		}
		if g.kinds[0] == entry.Note || g.kinds[0] == entry.Working {
			notes = append(notes, g.entries[:len(g.lines)]...)
		}
	}
	if b.Missing != nil {
		mark(groups, b.Missing(notes))
	}
	return groups
}

// mark goes in front of a note's text, where a cut cannot take it.
func mark(groups []*group, missing map[*entry.Entry][]string) {
	for _, g := range groups {
		for i, line := range g.lines {
			if names := missing[g.entries[i]]; len(names) > 0 {
				g.lines[i] = bullet + oneLine("(stale, not found: "+strings.Join(names, ", ")+")") + " " + line[len(bullet):]
			}
		}
	}
}

// isHollow reports whether an entry is only an empty value or a title.
func isHollow(e *entry.Entry) bool {
	if e.Kind == entry.Passage {
		return strings.HasPrefix(e.Text, "# ") && !strings.Contains(e.Text, "\n")
	}
	return e.Text == "" || e.Text == "null" || e.Text == "{}" || e.Text == "[]"
}

func rank(directive *entry.Entry) int {
	switch directive.Label {
	case "high":
		return 0
	case "low":
		return 2
	}
	return 1
}

// sortNewestFirst puts notes without a time last, and a person's own passages after those.
func sortNewestFirst(notes []*entry.Entry) {
	type dated struct {
		at    int64
		place int
		note  *entry.Entry
	}
	order := make([]dated, len(notes))
	for i, note := range notes {
		at, _ := entry.ParseTime(note.Time)
		if note.Kind == entry.Passage {
			at = time.Time{}.Add(-time.Second)
		}
		order[i] = dated{at.UnixMilli(), i, note}
	}
	slices.SortFunc(order, func(a, b dated) int { return cmp.Or(cmp.Compare(b.at, a.at), b.place-a.place) })
	for i := range order {
		notes[i] = order[i].note
	}
}

const bullet = "- "

func lineOf(e *entry.Entry) string {
	text := e.Text
	if e.Context != "" {
		text += " (" + e.Context + ")"
	}
	isUsualPriority := e.Kind == entry.Directive && e.Label == "normal"
	switch {
	case e.Kind == entry.Fact:
		text = e.Label + ": " + text
	case e.Kind == entry.Manual:
		text = "[manual] " + text
	case e.Label != "" && !isUsualPriority:
		text = "[" + e.Label + "] " + text
	}
	return bullet + oneLine(text)
}

// oneLine keeps a text from passing for a heading. It masks secrets, because a briefing
// goes to the model unasked.
func oneLine(text string) string {
	text, _ = redact.Text(page.Clip(text, entry.MaxSize))
	return page.Line(text, entry.MaxSize)
}
