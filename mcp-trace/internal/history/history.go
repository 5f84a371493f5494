// Package history chooses the Codex logs that a question is about, and says
// which project and which session each one adds up under.
package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	"omx/shared/codex"
	"omx/shared/codex/rollout"
	"omx/shared/fault"
	"omx/shared/page"
	"omx/shared/project"
	"omx/shared/workers"
)

// Scope says which activity a question is about.
type Scope struct {
	Project      project.Project
	AllProjects  bool
	Session      string // empty for all of the project's
	OwnSession   bool   // Session is the caller, and is its own wherever it began
	Since, Until time.Time
	Progress     func(message string)
}

// Covers reports whether a time, in Unix milliseconds, is in scope.
func (s Scope) Covers(millis int64) bool {
	return (s.Since.IsZero() || millis >= s.Since.UnixMilli()) && (s.Until.IsZero() || millis < s.Until.UnixMilli())
}

// Log is a rollout whose head has been read.
type Log struct {
	rollout.File
	rollout.Head
	Peeked bool            // the head may lack the repository
	Root   string          // the session at the top of its subagents and workers
	Launch *workers.Launch // set for a team's worker
}

// Sources says what an answer rests on, and what could not be read.
type Sources struct {
	Scope        string   `json:"scope"`
	Session      string   `json:"session_id,omitempty"`
	Rollouts     int      `json:"rollouts"`
	DamagedLines int      `json:"damagedLines,omitzero"`
	Problems     []string `json:"problems,omitempty"`
}

// Selection is the logs in a scope.
type Selection struct {
	Scope
	Logs []Log

	progress
	home    *home
	sources Sources
}

// NewSelection returns a selection that has no logs yet.
func NewSelection(scope Scope) *Selection {
	s := &Selection{Scope: scope, home: newHome(scope.Project), sources: Sources{Scope: "project", Session: scope.Session}}
	if scope.Session != "" {
		s.sources.Scope = "session"
	} else if scope.AllProjects {
		s.sources.Scope = "all-projects"
	}
	return s
}

// Sources returns what has been read so far.
func (s *Selection) Sources() Sources {
	sources := s.sources
	sources.Rollouts, sources.DamagedLines = len(s.Logs), int(s.damaged.Load())
	sources.Problems = page.Fit(slices.Compact(slices.Sorted(slices.Values(s.problems))), 1500)
	return sources
}

// LacksSession reports whether a session was named that has no log in scope.
func (s *Selection) LacksSession() bool { return s.Session != "" && !s.OwnSession && len(s.Logs) == 0 }

// NoSuchSession is the error for a session of which nothing was found.
func (s *Selection) NoSuchSession() error {
	return fault.New(fault.NotFound, "this project has no session %s; a search, or the list of sessions, gives their ids", s.sources.Session)
}

// Files lists the logs in Codex's home folder, oldest first: all, or those that began since a day.
func Files(since time.Time) (home string, files []rollout.File, err error) {
	home, err = codex.Home()
	if err != nil {
		return "", nil, err
	}
	files, err = rollout.ListSince(home, since)
	if err != nil {
		return "", nil, fmt.Errorf("listing Codex's sessions: %w", err)
	}
	return home, files, nil
}

// Find reads the start of each log that may be in scope, and chooses among them.
func (s *Selection) Find(ctx context.Context) error {
	_, files, err := Files(time.Time{})
	if err != nil {
		return err
	}
	files = s.candidates(files)
	logs := make([]Log, len(files))
	s.Each(ctx, len(files), func(reader *rollout.Reader, i int) (err error) {
		logs[i] = Log{File: files[i], Peeked: true}
		logs[i].Head, err = reader.PeekHead(files[i].Path)
		return About(files[i], err)
	})
	s.Choose(ctx, logs)
	return ctx.Err()
}

// About names the file in an error, which may be nil.
func About(file rollout.File, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}

// candidates leaves out, by name alone, the logs that began well before the
// session, and so cannot be its subagents'.
func (s Scope) candidates(files []rollout.File) []rollout.File {
	own := slices.IndexFunc(files, func(f rollout.File) bool { return f.IsThread(s.Session) })
	if s.Session == "" || own < 0 {
		return files
	}
	day, err := time.Parse(time.DateOnly, files[own].Day())
	if err != nil {
		return files
	}
	earliest := day.AddDate(0, 0, -1).Format(time.DateOnly) // names are in local time, which can change
	return slices.DeleteFunc(files, func(f rollout.File) bool { return f.Day() != "" && f.Day() < earliest })
}
