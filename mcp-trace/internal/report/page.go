package report

import (
	_ "embed"
	"html/template"
	"io"

	"omx/mcp-trace/internal/trace"
)

//go:embed page.html
var pageTemplate string

type row struct {
	Time, Kind, Result, Text string
	Failed                   bool
}

type figure struct{ Value, Label string }

// WritePage writes one HTML page that has no script and loads nothing.
func WritePage(w io.Writer, project string, summary *trace.Summary, timeline *trace.Timeline) error {
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var rows []row
	for _, entry := range timeline.Entries {
		rows = append(rows, row{clock(entry.Key.Millis), kindOf(entry), resultOf(entry), textOf(entry), entry.Failed})
	}
	return layout.Execute(w, struct {
		Project string
		Notes   []string
		Figures []figure
		Tokens  tokenChart
		Lanes   laneChart
		Tables  []table
		Shown   string
		Rows    []row
	}{
		Project: project,
		Notes:   notesOn(summary.Sources),
		Figures: []figure{
			{number(summary.Turns.Total), "turns"},
			{number(summary.Tokens.Total), "tokens"},
			{number(summary.Tokens.Cached), "of them cached"},
			{number(summary.Tools.Calls.Calls), "tool calls"},
			{number(summary.Tools.Failures), "of them failed"},
		},
		Tokens: chartTokens(summary, timeline.Entries),
		Lanes:  chartLanes(timeline.Entries),
		Tables: summaryTables(summary),
		Shown:  shownOf(timeline.EntryCount, timeline.TotalAvailable, "entries", ""),
		Rows:   rows,
	})
}
