package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/cost"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/replay"
	"omx/mcp-trace/internal/trace"
)

//go:embed page.html
var pageTemplate string

// Content is what the page shows. Without any Codex log, only the first three are set.
type Content struct {
	Title    string
	Summary  *trace.Summary
	Timeline *trace.Timeline

	Days, Models *cost.Cost
	Sessions     *cost.Sessions
	Replay       *replay.Result
	Logs         []history.Log
}

type figure struct{ Value, Label string }

type change struct{ Change, Where, How, Saving string }

// view is the content as the template needs it.
type view struct {
	Title    string
	Notes    []string
	Figures  []figure
	Days     dayChart
	Costs    []table
	Why      section
	Changes  []change
	Savings  []section
	Shown    string
	Sessions []sessionFold
	Lanes    laneChart
	Others   []entryRow
	Activity []table
}

// WritePage writes one HTML page that has no script and loads nothing.
func WritePage(w io.Writer, c Content) error {
	layout, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	v := view{Title: c.Title, Notes: notesOn(c.Summary.Sources), Activity: activityTables(c.Summary)}
	v.Shown = "Shown below: the newest " + shownOf(c.Timeline.EntryCount, c.Timeline.TotalAvailable, "turns, tool calls and events", "")
	v.Sessions, v.Others = foldSessions(c)
	v.Lanes = chartLanes(slices.DeleteFunc(slices.Clone(c.Timeline.Entries), func(e activity.Entry) bool { return !e.IsMode() }))
	if c.Days != nil {
		v.addMoney(c)
	}
	v.Figures = append(v.Figures,
		figure{number(c.Summary.Turns.Total), "turns"},
		figure{number(c.Summary.Tools.Calls.Calls), "tool calls, " + number(c.Summary.Tools.Failures) + " failed"})
	return layout.Execute(w, v)
}

func (v *view) addMoney(c Content) {
	total, saved := c.Days.Total, c.Replay.Savings
	v.Notes = append(append(costNotes(c.Days), "Times are in "+c.Days.TimeZone+"."), v.Notes...)
	v.Figures = []figure{{costOf(total), "at API prices"}, {number(total.Tokens), "tokens, " + share(price.Percent(total.Cached, total.Tokens)) + " cached"}}
	if saved.Measured.Requests > 0 {
		v.Figures = append(v.Figures, figure{share(saved.Measured.Percent), "of input saved by OMX"})
	} else {
		v.Figures = append(v.Figures, figure{share(saved.Estimated.Percent), "OMX would have saved"})
	}
	v.Days, v.Costs = chartDays(c.Days), []table{costTable(c.Models), limitTable(c.Days.Limits)}
	if c.Replay.Why.Requests > 0 {
		v.Why, v.Savings = whySection(c.Replay.Why), savingsSections(saved)
	}
	for _, advice := range c.Replay.Why.Changes {
		v.Changes = append(v.Changes, change{advice.Change, whereOf(advice), advice.How, savingOf(advice)})
	}
	v.Shown += ", in " + shownOf(len(c.Sessions.Sessions), c.Sessions.TotalAvailable, "sessions", "")
}
