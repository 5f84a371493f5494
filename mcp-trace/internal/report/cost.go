package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/savings"
	"omx/shared/page"
	"omx/shared/userconfig"
)

const minuteLayout = "2006-01-02 15:04"

// PrintCost writes a table of costs, and the plan's limits.
func PrintCost(w io.Writer, c *cost.Cost) error {
	if c.Total.Requests == 0 {
		return write(w, notes([]string{nothingFound}), notes(notesOn(c.Sources)))
	}
	return write(w, section{Tables: []table{costTable(c), limitTable(c.Limits)}}, notes(append(costNotes(c), notesOn(c.Sources)...)))
}

func costTable(c *cost.Cost) table {
	first := strings.ToUpper(string(c.By[:1])) + string(c.By[1:])
	switch c.By {
	case cost.Week:
		first = "Week from (" + c.TimeZone + ")"
	case cost.Day, cost.Month:
		first += " (" + c.TimeZone + ")"
	}
	t := table{Head: []string{first, "Cost", "Tokens", "Input", "Cached", "Output", "Requests"}, Numbers: "-######"}
	for _, row := range append(slices.Clone(c.Rows), cost.Row{Key: "Total", Sum: c.Total}) {
		t.add(row.Key, costOf(row.Sum), short(row.Tokens), short(row.Input), short(row.Cached), short(row.Output), number(row.Requests))
	}
	return t
}

// costOf marks a sum that lacks unpriced requests with a plus.
func costOf(sum cost.Sum) string {
	switch {
	case sum.UnpricedTokens == 0:
		return dollars(sum.Dollars())
	case sum.USD == nil:
		return "unpriced"
	}
	return dollars(*sum.USD) + "+"
}

func limitTable(limits []cost.Limit) table {
	t := table{Head: []string{"Plan's limit", "Window", "Used", "Resets", "As of"}, Numbers: "--#--"}
	for _, limit := range limits {
		resets := limit.Resets.Format(minuteLayout)
		if limit.Resets.IsZero() {
			resets = "unknown"
		} else if limit.Resets.Before(time.Now()) {
			resets = "has reset since"
		}
		window := strings.TrimSuffix(strings.TrimSuffix(activity.Span(limit.Minutes*time.Minute.Milliseconds()), " 0m"), " 0h")
		t.add(strings.TrimSpace(limit.Name+" "+limit.Plan), window, fmt.Sprintf("%.0f%%", limit.UsedPercent), resets, limit.Seen.Format(minuteLayout))
	}
	return t
}

func costNotes(c *cost.Cost) []string {
	lines := []string{apiPriceNote}
	if len(c.Prices.Own) > 0 {
		lines = append(lines, "Priced by your config: "+strings.Join(c.Prices.Own, ", ")+".")
	}
	for _, row := range c.OwnCalls {
		lines = append(lines, fmt.Sprintf("Included: %s by %s, %s tokens, %s.", page.Count(row.Requests, "model call"), row.Key, short(row.Tokens), costOf(row.Sum)))
	}
	return append(lines, unpricedNotes(c.Unpriced)...)
}

func unpricedNotes(unpriced []cost.Row) (lines []string) {
	for _, row := range unpriced {
		lines = append(lines, fmt.Sprintf("Unpriced, and so not in the cost: %s tokens of %s.", short(row.Tokens), row.Key))
	}
	if path, err := userconfig.Path(); err == nil && len(unpriced) > 0 {
		lines = append(lines, fmt.Sprintf("To price a model, add its dollars for a million tokens under [prices] in %s:", path),
			fmt.Sprintf("%s%q = { input = ..., cached = ..., output = ... }", indent, unpriced[0].Key))
	}
	return lines
}

// PrintSessions writes one row for each session.
func PrintSessions(w io.Writer, s *cost.Sessions) error {
	if len(s.Sessions) == 0 {
		return write(w, notes([]string{nothingFound}), notes(notesOn(s.Sources)))
	}
	rows := table{Head: []string{"Started", "Time", "Cost", "Tokens", "Failures", "Id (codex resume ID)", "First prompt"}, Numbers: "-####--"}
	for _, row := range s.Sessions {
		rows.add(row.Started.Format(minuteLayout), activity.Span(row.ActiveMs), costOf(row.Sum), short(row.Tokens),
			number(row.Failures), row.ID, page.Line(titleOf(row), 60))
	}
	lines := []string{fmt.Sprintf("%s; together %s and %s tokens.",
		shownOf(len(s.Sessions), s.TotalAvailable, "sessions", ""), costOf(s.Total), short(s.Total.Tokens)), apiPriceNote}
	return write(w, section{Tables: []table{rows}}, notes(slices.Concat(lines, unpricedNotes(s.Unpriced), notesOn(s.Sources))))
}

func titleOf(row cost.SessionRow) string {
	var with []string
	if row.Worker != "" {
		with = append(with, row.Worker)
	}
	if row.Subagents > 0 {
		with = append(with, "+"+page.Count(row.Subagents, "subagent"))
	}
	if row.Workers > 0 {
		with = append(with, "+"+page.Count(row.Workers, "worker"))
	}
	prompt := cmp.Or(row.Prompt, "(no prompt)")
	if len(with) == 0 {
		return prompt
	}
	return "[" + strings.Join(with, ", ") + "] " + prompt
}

// PrintGlance writes today's cost and the hooks' work in a line each, or nothing.
func PrintGlance(w io.Writer, today cost.Sum, partial bool, work savings.Work) error {
	var lines, done []string
	if today.Requests > 0 {
		line, money := "", "no price for the model"
		if partial {
			line = "at least "
		}
		if today.USD != nil {
			money = costOf(today) + " at API prices"
		}
		lines = append(lines, fmt.Sprintf("%s%s tokens in %s, %s", line, short(today.Tokens), page.Count(today.Requests, "request"), money))
	}
	if work.Digests > 0 {
		done = append(done, fmt.Sprintf("%s kept %s tokens out of the context", page.Count(work.Digests, "digest"), short(work.KeptOut)))
	}
	if work.Holds > 0 {
		done = append(done, "waited "+activity.Span(work.Held.Milliseconds())+" without polling")
	}
	if len(done) > 0 {
		lines = append(lines, "saved: "+strings.Join(done, "; "))
	}
	return write(w, notes(lines))
}
