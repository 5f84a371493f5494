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

const shortestCut = 60 // an entry cut to fewer bytes says nothing

// group is a heading with the entries under it.
type group struct {
	heading string
	noun    string
	longest int // the bytes that one entry may take
	entries []*entry.Entry
}

// Write returns the directives by priority, the priority note, the facts and then
// the newest notes, and says what it left out. A problem, such as a file that could
// not be read, comes first. The text is empty if there is nothing to say.
func Write(entries []*entry.Entry, problem error, budget int) string {
	var text string
	if problem != nil {
		text = entry.Shorten("Not read: "+page.Line(problem.Error(), budget), budget/4) + "\n"
	}
	groups := groupsOf(entries, budget)
	body, omitted := fill(groups, budget-len(text))
	// The last line needs room too, and making room can lengthen it.
	for reserved := 0; len(omitted) > reserved; {
		reserved = len(omitted)
		body, omitted = fill(groups, budget-len(text)-reserved)
	}
	return text + body + omitted
}

func groupsOf(entries []*entry.Entry, budget int) []group {
	directives := group{heading: "Directives:", noun: "directive", longest: budget / 2}
	priority := group{heading: "Priority note:", noun: "priority note", longest: budget}
	facts := group{heading: "Project facts:", noun: "fact", longest: budget / 5}
	notes := group{heading: "Notes, newest first:", noun: "note", longest: budget / 5}
	for _, e := range entries {
		into := &notes
		switch e.Kind {
		case entry.Directive:
			into = &directives
		case entry.Priority:
			into = &priority
		case entry.Fact:
			into = &facts
		}
		if !isHollow(e) {
			into.entries = append(into.entries, e)
		}
	}
	slices.SortStableFunc(directives.entries, func(a, b *entry.Entry) int { return rank(a) - rank(b) })
	sortNewestFirst(notes.entries)
	return []group{directives, priority, facts, notes}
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

// fill returns the lines that fit in room, and a line about the rest. Once an entry
// does not fit, nothing of less weight is shown in its place.
func fill(groups []group, room int) (body, omitted string) {
	var text strings.Builder
	var missing []string
	cut, full := 0, false
	for _, g := range groups {
		heading, shown := g.heading+"\n", 0
		for _, e := range g.entries {
			left := room - text.Len() - len(heading) - 1
			whole := lineOf(e)
			line := entry.Shorten(whole, min(max(g.longest, 2*shortestCut), left))
			if full = full || line != whole && len(line) < shortestCut; full {
				break
			}
			if line != whole {
				cut++
			}
			text.WriteString(heading + line + "\n")
			heading, shown = "", shown+1
		}
		if shown < len(g.entries) {
			missing = append(missing, page.Count(len(g.entries)-shown, g.noun))
		}
	}
	if cut > 0 {
		missing = append(missing, "the end of "+page.Count(cut, "line"))
	}
	if len(missing) > 0 {
		omitted = "Left out: " + strings.Join(missing, ", ") + ". Use memory_search.\n"
	}
	return text.String(), omitted
}

// lineOf spells an entry on one line, so that its text cannot pass for a heading.
// Secrets are masked, because a briefing goes to the model unasked.
func lineOf(e *entry.Entry) string {
	text := e.Text
	if e.Context != "" {
		text += " (" + e.Context + ")"
	}
	switch {
	case e.Kind == entry.Fact:
		text = e.Label + ": " + text
	case e.Kind == entry.Working, e.Kind == entry.Manual:
		text = "[" + string(e.Kind) + "] " + text
	case e.Label != "" && (e.Kind != entry.Directive || e.Label != "normal"):
		text = "[" + e.Label + "] " + text
	}
	text, _ = redact.Text(page.Clip(text, entry.MaxSize))
	return "- " + page.Line(text, entry.MaxSize)
}
