// Package report shows a trace to people: as tables for a terminal, and as a web page.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/trace"
	"omx/shared/codex/rollout"
	"omx/shared/page"
)

// table is text in columns, for either kind of output.
type table struct {
	Head []string
	Rows [][]string
}

func (t *table) add(cells ...string) { t.Rows = append(t.Rows, cells) }

// PrintSummary writes a summary as tables.
func PrintSummary(w io.Writer, s *trace.Summary) error {
	headline := fmt.Sprintf("%s turns, %s tokens, %s tool calls (%s failed)",
		number(s.Turns.Total), number(s.Tokens.Total), number(s.Tools.Calls.Calls), number(s.Tools.Failures))
	return write(w, headline, s.Sources, summaryTables(s)...)
}

// PrintTimeline writes a timeline as a table.
func PrintTimeline(w io.Writer, timeline *trace.Timeline) error {
	entries := table{Head: []string{"Time (UTC)", "Kind", "Result", "What"}}
	for _, entry := range timeline.Entries {
		entries.add(clock(entry.Key.Millis), kindOf(entry), resultOf(entry), textOf(entry))
	}
	return write(w, shownOf(timeline.EntryCount, timeline.TotalAvailable, "entries", timeline.Cursor), timeline.Sources, entries)
}

// PrintMatches writes search hits as a table.
func PrintMatches(w io.Writer, matches *trace.Matches) error {
	hits := table{Head: []string{"Day", "Session (codex resume ID)", "Kind", "Text"}}
	for _, hit := range matches.Hits {
		day, _, _ := strings.Cut(hit.Timestamp, "T")
		hits.add(day, hit.Session, hit.Kind, hit.Snippet)
	}
	return write(w, shownOf(len(matches.Hits), matches.Total, "hits", matches.Cursor), matches.Sources, hits)
}

func shownOf(shown, total int, what, cursor string) string {
	text := fmt.Sprintf("%s of %s %s", number(shown), number(total), what)
	if cursor != "" {
		text += "; for older ones add --cursor " + cursor
	}
	return text
}

// write passes every cell through page.Line, which keeps a log's escape codes
// from reaching the terminal.
func write(w io.Writer, headline string, sources history.Sources, tables ...table) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, headline)
	for _, t := range tables {
		if len(t.Rows) == 0 {
			continue
		}
		fmt.Fprintln(out)
		for _, row := range append([][]string{t.Head}, t.Rows...) {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = page.Line(cell, 110)
			}
			fmt.Fprintln(out, strings.Join(cells, "\t"))
		}
	}
	fmt.Fprintln(out)
	for _, note := range notesOn(sources) {
		fmt.Fprintln(out, page.Line(note, 500))
	}
	return out.Flush()
}

func notesOn(sources history.Sources) []string {
	notes := []string{fmt.Sprintf("Scope: %s. Codex logs read: %s.", strings.TrimSpace(sources.Scope+" "+sources.Session), number(sources.Rollouts))}
	if sources.DamagedLines > 0 {
		notes = append(notes, "Damaged lines passed over: "+number(sources.DamagedLines)+".")
	}
	return append(notes, sources.Problems...)
}

func summaryTables(s *trace.Summary) []table {
	tools := table{Head: []string{"Tool", "Calls", "Failed"}}
	for _, name := range s.Tools.Ranked() {
		tools.add(name, number(s.Tools.ByName[name].Calls), number(s.Tools.ByName[name].Failures))
	}
	modes := table{Head: []string{"Mode", "Starts", "Ends", "Time"}}
	for _, name := range slices.Sorted(maps.Keys(s.Modes)) {
		mode := s.Modes[name]
		modes.add(name, number(mode.Starts), number(mode.Ends), activity.Span(mode.DurationMs))
	}
	commands := table{Head: []string{"Costliest command", "Runs", "Output tokens"}}
	for _, cost := range s.Commands {
		commands.add(page.Line(cost.Command, 70), number(cost.Runs), number(cost.OutputTokens))
	}
	return []table{tokenTable("Model", s.Tokens.ByModel), tokenTable("Day (UTC)", s.Tokens.ByDay), tools, modes, commands}
}

func tokenTable(by string, tokens map[string]rollout.Tokens) table {
	t := table{Head: []string{by, "Input", "Cached", "Output", "Reasoning"}}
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

func number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
