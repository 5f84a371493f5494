package tools

import (
	"context"
	"fmt"
	"io"
	"strings"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"
	"omx/shared/eventlog"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

type historyInput struct {
	Offset int `json:"offset" desc:"next_offset of a paged reply"`
}

// historyRow is one archived entry, or an event that has none.
type historyRow struct {
	Event  int64   `json:"event"`
	Time   string  `json:"time"`
	Type   string  `json:"type"`
	Erased bool    `json:"erased,omitzero"`
	Entry  *listed `json:"entry,omitzero"`
}

type historyResult struct {
	History []historyRow `json:"history"`
	page.More
}

// Print implements mcpserver.Printer.
func (r historyResult) Print(w io.Writer) error {
	var text strings.Builder
	for _, row := range r.History {
		fmt.Fprintf(&text, "%4d  %s  %-7s  ", row.Event, row.Time, row.Type)
		switch {
		case row.Entry != nil:
			text.WriteString(row.Entry.String())
		case row.Erased:
			text.WriteString("(erased by a purge)")
		}
		text.WriteString("\n")
	}
	switch {
	case len(r.History) == 0:
		text.WriteString("Nothing is in the history.\n")
	case r.NextOffset > 0:
		fmt.Fprintf(&text, "%d in all; add --offset %d for more.\n", r.Total, r.NextOffset)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func historyTool(cache *store.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{Command: "project-memory history", Description: "List what was added, replaced, pruned or forgotten, newest first."}
	return storeTool(cache, spec, func(_ context.Context, r request, in historyInput) (historyResult, error) {
		events, err := r.History()
		var rows []historyRow
		for _, event := range events {
			row := historyRow{Event: event.Seq, Time: eventlog.FormatTime(event.Time), Type: event.Action, Erased: event.Erased}
			if len(event.Entries) == 0 {
				rows = append(rows, row)
			}
			for _, e := range event.Entries {
				row.Entry = new(listedOf(e, entry.Shorten(e.Text, longestText)))
				rows = append(rows, row)
			}
		}
		shown, more := page.List(rows, in.Offset, page.ListBudget)
		return historyResult{shown, more}, err
	})
}
