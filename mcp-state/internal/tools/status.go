package tools

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"omx/mcp-state/internal/modes"
	"omx/shared/mcpserver"
	"omx/shared/page"
)

const (
	// maxStatusData is the largest state that a status of all modes includes.
	maxStatusData  = 4000
	sessionsBudget = 1500
)

type statusInput struct {
	Mode           string `json:"mode"`
	Offset         int    `json:"offset" unlisted:"true" desc:"next_offset of a paged reply"`
	SessionsOffset int    `json:"sessions_offset" unlisted:"true" desc:"next_sessions_offset of a paged reply"`
	Scope
}

type status struct {
	mode    string
	Active  *bool          `json:"active,omitzero"`
	Phase   string         `json:"phase,omitempty"`
	Path    string         `json:"path,omitempty"`
	Data    jsontext.Value `json:"data,omitzero"`
	Omitted string         `json:"data_omitted,omitempty"`
	Error   string         `json:"error,omitempty"`
}

type statusResult struct {
	Statuses map[string]status `json:"statuses"`
	page.More
	OtherSessions      []modes.Session `json:"other_sessions,omitempty"`
	OtherSessionsTotal int             `json:"other_sessions_total,omitzero"`
	NextSessionsOffset int             `json:"next_sessions_offset,omitzero"`
}

func statusTool(cache *modes.Cache) mcpserver.Tool {
	spec := mcpserver.Spec{
		Name: "state_get_status", Command: "get-status",
		Description: "Status of one mode or all, and other sessions with active modes.",
	}
	return storeTool(cache, spec, func(_ context.Context, _ *mcpserver.Call, store *modes.Store, in statusInput) (any, error) {
		all, err := statuses(store, in.Mode)
		if err != nil {
			return nil, err
		}
		sessions, err := store.OtherSessions(in.Mode)
		if err != nil {
			return nil, err
		}
		shown, more := page.List(all, in.Offset, page.ListBudget-sessionsBudget)
		others, moreOthers := page.List(sessions, in.SessionsOffset, sessionsBudget)
		result := statusResult{make(map[string]status), more, others, moreOthers.Total, moreOthers.NextOffset}
		for _, s := range shown {
			result.Statuses[s.mode] = s
		}
		return result, nil
	})
}

func statuses(store *modes.Store, mode string) ([]status, error) {
	if mode != "" {
		entry, err := store.Read(mode)
		if entry.State == nil && entry.Err == nil {
			return nil, err
		}
		return []status{statusOf(entry, page.DocumentBudget)}, nil
	}
	entries, err := store.List()
	all := make([]status, len(entries))
	for i, entry := range entries {
		all[i] = statusOf(entry, maxStatusData)
	}
	return all, err
}

func statusOf(entry modes.Entry, dataBudget int) status {
	if entry.Err != nil {
		return status{mode: entry.Mode, Error: entry.Err.Error()}
	}
	s := status{mode: entry.Mode, Phase: page.Clip(entry.State.Text("current_phase"), maxStatusData), Path: entry.Path}
	if entry.State.Get("active") != nil {
		s.Active = new(entry.Active())
	}
	if data := entry.State.Compact(); len(data) <= dataBudget {
		s.Data = data
	} else {
		s.Omitted = "too large for a status; read the mode itself"
	}
	return s
}
