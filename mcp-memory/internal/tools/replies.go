package tools

import (
	"strconv"
	"strings"
	"time"

	"omx/mcp-memory/internal/entry"
	"omx/mcp-memory/internal/store"

	"omx/shared/page"
	"omx/shared/proc"
)

// written is the reply to a change.
type written struct {
	Success   bool   `json:"success"`
	Duplicate bool   `json:"duplicate,omitzero"`
	Message   string `json:"message,omitempty"`
	Archived  int    `json:"archived,omitzero"`
	Undo      string `json:"undo,omitempty"`
}

func writtenOf(out store.Outcome) written {
	reply := written{Success: true, Duplicate: out.Duplicate, Archived: out.Archived, Undo: undoCommand(out.Event)}
	if out.Duplicate {
		reply.Message = "already there; nothing was added"
	}
	return reply
}

func undoCommand(event int64) string {
	if event == 0 {
		return ""
	}
	return proc.Invocation("project-memory", "restore", strconv.FormatInt(event, 10))
}

// listed is an entry in a reply.
type listed struct {
	ID       string     `json:"id"`
	Kind     entry.Kind `json:"kind"`
	Category string     `json:"category,omitempty"`
	Priority string     `json:"priority,omitempty"`
	Name     string     `json:"name,omitempty"`
	Text     string     `json:"text"`
	Context  string     `json:"context,omitempty"`
	Date     string     `json:"date,omitempty"`
	Archived bool       `json:"archived,omitzero"`
}

const longestText = 500

// listedOf shows an entry with text, which is all or part of its own.
func listedOf(e *entry.Entry, text string) listed {
	item := listed{ID: e.ID(), Kind: e.Kind, Text: text, Context: entry.Shorten(e.Context, longestText)}
	if at, ok := entry.ParseTime(e.Time); ok {
		item.Date = at.Format(time.DateOnly)
	}
	switch label := entry.Shorten(e.Label, longestText); e.Kind {
	case entry.Note:
		item.Category = label
	case entry.Directive:
		item.Priority = label
	default:
		item.Name = label
	}
	return item
}

// String is the entry on one line, for a terminal.
func (l listed) String() string {
	label := strings.TrimSpace(string(l.Kind) + " " + l.Category + l.Priority + l.Name)
	if l.Archived {
		label += ", archived"
	}
	return l.ID + "  " + page.Line("["+label+"] "+l.Text, longestText)
}
