package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/price"
	"omx/mcp-trace/internal/trace"
	"omx/shared/codex/rollout"
	"omx/shared/page"
)

const (
	apiPriceNote = "Costs are API prices of " + price.Date + ". A ChatGPT plan is not billed this way."
	nothingFound = "No Codex requests were found. For those of other projects, add --all-projects."
)

// PrintSummary writes a summary as tables.
func PrintSummary(w io.Writer, s *trace.Summary) error {
	headline := fmt.Sprintf("%s turns, %s tokens, %s tool calls (%s failed)",
		number(s.Turns.Total), number(s.Tokens.Total), number(s.Tools.Calls.Calls), number(s.Tools.Failures))
	tables := append([]table{tokenTable("Model", s.Tokens.ByModel), tokenTable("Day (UTC)", s.Tokens.ByDay)}, activityTables(s)...)
	return write(w, section{[]string{headline}, tables}, notes(notesOn(s.Sources)))
}

// PrintTimeline writes a timeline as a table.
func PrintTimeline(w io.Writer, timeline *trace.Timeline) error {
	entries := table{Head: []string{"Time (UTC)", "Kind", "Result", "What"}}
	for _, entry := range timeline.Entries {
		entries.add(clock(entry.Key.Millis), kindOf(entry), resultOf(entry), textOf(entry))
	}
	headline := shownOf(timeline.EntryCount, timeline.TotalAvailable, "entries", timeline.Cursor)
	return write(w, section{[]string{headline}, []table{entries}}, notes(notesOn(timeline.Sources)))
}

// PrintMatches writes search hits as a table.
func PrintMatches(w io.Writer, matches *trace.Matches) error {
	hits := table{Head: []string{"Day", "Session (codex resume ID)", "Kind", "Text"}}
	for _, hit := range matches.Hits {
		day, _, _ := strings.Cut(hit.Timestamp, "T")
		hits.add(day, hit.Session, hit.Kind, hit.Snippet)
	}
	headline := shownOf(len(matches.Hits), matches.Total, "hits", matches.Cursor)
	return write(w, section{[]string{headline}, []table{hits}}, notes(notesOn(matches.Sources)))
}

func shownOf(shown, total int, what, cursor string) string {
	text := fmt.Sprintf("%s of %s %s", number(shown), number(total), what)
	if cursor != "" {
		text += "; for older ones add --cursor " + cursor
	}
	return text
}

func notesOn(sources history.Sources) []string {
	lines := []string{fmt.Sprintf("Scope: %s. Codex logs read: %s.", strings.TrimSpace(sources.Scope+" "+sources.Session), number(sources.Rollouts))}
	if sources.DamagedLines > 0 {
		lines = append(lines, "Damaged lines passed over: "+number(sources.DamagedLines)+".")
	}
	return append(lines, sources.Problems...)
}

func activityTables(s *trace.Summary) []table {
	tools := table{Head: []string{"Tool", "Calls", "Failed"}, Numbers: "-##"}
	for _, name := range s.Tools.Ranked() {
		tools.add(name, number(s.Tools.ByName[name].Calls), number(s.Tools.ByName[name].Failures))
	}
	modes := table{Head: []string{"Mode", "Starts", "Ends", "Time"}, Numbers: "-###"}
	for _, name := range slices.Sorted(maps.Keys(s.Modes)) {
		mode := s.Modes[name]
		modes.add(name, number(mode.Starts), number(mode.Ends), activity.Span(mode.DurationMs))
	}
	commands := table{Head: []string{"Costliest command", "Runs", "Output tokens"}, Numbers: "-##"}
	for _, cost := range s.Commands {
		commands.add(page.Line(cost.Command, 70), number(cost.Runs), number(cost.OutputTokens))
	}
	return []table{tools, modes, commands}
}

func tokenTable(by string, tokens map[string]rollout.Tokens) table {
	t := table{Head: []string{by, "Input", "Cached", "Output", "Reasoning"}, Numbers: "-####"}
	for _, name := range slices.Sorted(maps.Keys(tokens)) {
		used := tokens[name]
		t.add(name, number(used.Input), number(used.Cached), number(used.Output), number(used.Reasoning))
	}
	return t
}

func kindOf(e activity.Entry) string {
	return cmp.Or(e.Tool, e.Stream, strings.ReplaceAll(string(e.Type), "_", " "))
}

func resultOf(e activity.Entry) string {
	switch {
	case e.ExitCode != 0:
		return "exit " + strconv.Itoa(e.ExitCode)
	case e.Type == activity.Turn && e.TurnType != activity.TurnComplete:
		return strings.TrimPrefix(e.TurnType, "agent-turn-")
	case e.Failed:
		return "failed"
	case e.Tokens.Total > 0:
		return number(e.Tokens.Total) + " tokens"
	default:
		return e.Phase
	}
}

func textOf(e activity.Entry) string {
	text := strings.TrimSpace(e.Input + e.Mode + e.Event + " " + e.Detail)
	if e.Output != "" {
		text += " → " + e.Output
	}
	return text
}

func clock(millis int64) string { return time.UnixMilli(millis).UTC().Format(time.DateTime) }
