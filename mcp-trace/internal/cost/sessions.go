package cost

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/threadlog"
	"omx/shared/codex/rollout"
)

// Sessions is one row for each session, oldest first.
type Sessions struct {
	Sessions       []SessionRow `json:"sessions"`
	TotalAvailable int          `json:"totalAvailable"`
	Total          Sum          `json:"total"`
	Unpriced       []Row        `json:"unpriced,omitempty"`
	history.Sources
}

// SessionRow is a session with its subagents and its teams' workers.
type SessionRow struct {
	ID       string    `json:"session_id"` // for `codex resume`
	Prompt   string    `json:"prompt"`     // the first
	Project  string    `json:"project"`
	Worker   string    `json:"worker,omitempty"` // set for a worker whose team no session leads
	Started  time.Time `json:"started"`
	Ended    time.Time `json:"ended"`
	ActiveMs int64     `json:"activeMs"` // the leader's turns, without the pauses between them
	Sum
	Turns     int `json:"turns"`
	Failures  int `json:"failures"` // failed tool calls, and aborted or failed turns
	Subagents int `json:"subagents,omitzero"`
	Workers   int `json:"workers,omitzero"`

	promptRank promptRank
	hasLeader  bool // the leader's own log is there
	active     bool // something in it lies in the scope's time
}

// promptRank orders prompts: the leader's own come before those of others, and then the earliest.
type promptRank struct {
	follower bool
	millis   int64
}

func (r promptRank) before(other promptRank) bool {
	if r.follower != other.follower {
		return other.follower
	}
	return r.millis < other.millis
}

// Sessions lists the last sessions or, if last is 0, all.
func (b *Bill) Sessions(ctx context.Context, last int) (*Sessions, error) {
	cost := b.Cost(Session)
	rows := b.sessionRows()
	for _, row := range cost.Rows {
		if session := rows[row.Key]; session != nil {
			session.Sum, session.active = row.Sum, true
		}
	}
	sorted := slices.SortedFunc(maps.Values(rows), func(a, b *SessionRow) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID))
	})
	sorted = slices.DeleteFunc(sorted, func(row *SessionRow) bool { return !row.active && !b.Covers(row.Started.UnixMilli()) })
	answer := &Sessions{TotalAvailable: len(sorted), Total: cost.Total, Unpriced: cost.Unpriced}
	if last > 0 {
		sorted = sorted[max(0, len(sorted)-last):]
	}
	clear(rows)
	for _, row := range sorted {
		rows[row.ID] = row
	}
	err := b.describe(ctx, rows)
	for _, row := range sorted {
		answer.Sessions = append(answer.Sessions, *row)
	}
	answer.Sources = b.Sources()
	return answer, err
}

func (b *Bill) sessionRows() map[string]*SessionRow {
	rows, projects, counted := make(map[string]*SessionRow), b.Projects(), make(map[string]bool)
	for _, log := range b.Logs {
		row := rows[log.Root]
		if row == nil {
			row = &SessionRow{ID: log.Root, Project: projects[log.Name], Started: log.Began.Local(), Ended: log.Began.Local()}
			rows[log.Root] = row
		}
		if log.Began.Before(row.Started) {
			row.Started = log.Began.Local()
		}
		switch {
		case counted[log.Thread]: // a revert's log
		case log.Parent != "":
			row.Subagents++
		case log.Launch != nil && log.Thread == log.Root:
			row.Worker = log.Launch.Team + "/" + log.Launch.Worker
		case log.Launch != nil:
			row.Workers++
		}
		counted[log.Thread], row.hasLeader = true, row.hasLeader || log.Thread == log.Root
	}
	return rows
}

// describe reads the rows' logs for what the cache does not hold.
func (b *Bill) describe(ctx context.Context, rows map[string]*SessionRow) error {
	var mu sync.Mutex
	return b.EachLog(ctx, func(log *history.Log, records rollout.Records) error {
		row := rows[log.Root]
		if row == nil {
			return nil
		}
		contents, err := threadlog.Read(log, records, activity.Sink{Entry: func(entry activity.Entry) {
			mu.Lock()
			defer mu.Unlock()
			row.addEntry(entry, b.Covers(entry.Key.Millis))
		}})
		mu.Lock()
		defer mu.Unlock()
		if ended := time.UnixMilli(contents.Ended); ended.After(row.Ended) {
			row.Ended = ended
		}
		return err
	})
}

func (r *SessionRow) addEntry(entry activity.Entry, inScope bool) {
	rank := promptRank{entry.Thread != r.ID, entry.Key.Millis}
	if entry.Input != "" && (r.Prompt == "" || rank.before(r.promptRank)) {
		r.Prompt, r.promptRank = activity.Preview(entry.Input), rank
	}
	if !inScope {
		return
	}
	if entry.Failed {
		r.Failures++
	}
	if entry.Type == activity.Turn && (!rank.follower || !r.hasLeader) {
		r.Turns++
		r.ActiveMs += entry.DurationMs
	}
}
