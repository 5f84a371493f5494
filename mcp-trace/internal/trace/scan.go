// Package trace gathers a project's or a session's activity from all its logs,
// and answers questions about it.
package trace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/history"
	"omx/mcp-trace/internal/omxlog"
	"omx/mcp-trace/internal/threadlog"
	"omx/shared/codex/rollout"
	"omx/shared/jsondoc"
	"omx/shared/project"
	"omx/shared/safefile"
)

// collector takes the activity in scope, one call at a time and in no order.
type collector struct {
	activity.Sink
	turnLine func(omxlog.TurnLine) // upstream's turns, less those that a rollout has
}

// scan is one pass over the logs.
type scan struct {
	*history.Selection
	data         *safefile.Dir // nil if the project has no .omx
	stateSession string

	mu           sync.Mutex
	turns        map[string]map[string]bool // by thread, the turn ids in its rollouts
	began, ended int64                      // the times of the first and the last line of the rollouts
}

func open(scope history.Scope) (*scan, error) {
	s := &scan{Selection: history.NewSelection(scope), stateSession: scope.Session, turns: make(map[string]map[string]bool)}
	data, err := scope.Project.Open()
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	s.data = data
	if scope.Session == "" {
		return s, nil
	}
	// Upstream gives a session an id of its own, beside Codex's.
	if id, err := project.Session(data, scope.Session); err == nil {
		s.stateSession = id
	}
	if pointer, err := jsondoc.Load(data, "state/session.json", 1<<20); err == nil && pointer.Text("session_id") == scope.Session {
		s.Session = cmp.Or(pointer.Text("native_session_id"), scope.Session)
	}
	return s, nil
}

func (s *scan) close() {
	if s.data != nil {
		s.data.Close()
	}
}

func (s *scan) run(ctx context.Context, into collector) (history.Sources, error) {
	sink := s.guard(into.Sink)
	if err := s.Find(ctx); err != nil {
		return history.Sources{}, err
	}
	err := s.EachLog(ctx, func(log *history.Log, records rollout.Records) error {
		contents, err := threadlog.Read(log, records, sink)
		s.addContents(log.Thread, contents)
		return err
	})
	if err != nil {
		return history.Sources{}, err
	}
	found := !s.LacksSession()
	if s.data != nil {
		found = s.readOmx(sink, into.turnLine) || found
	}
	if !found {
		return history.Sources{}, s.NoSuchSession()
	}
	return s.Sources(), ctx.Err()
}

// guard makes a sink safe for several readers, and applies the time limits.
func (s *scan) guard(sink activity.Sink) activity.Sink {
	return activity.Sink{
		Entry: guarded(s, sink.Entry, func(e activity.Entry) activity.Key { return e.Key }),
		Usage: guarded(s, sink.Usage, func(u activity.Usage) activity.Key { return u.Key }),
		Text:  guarded(s, sink.Text, func(t activity.Text) activity.Key { return t.Key }),
	}
}

func guarded[T any](s *scan, take func(T), keyOf func(T) activity.Key) func(T) {
	if take == nil {
		return nil
	}
	return func(item T) {
		if s.Covers(keyOf(item).Millis) {
			s.mu.Lock()
			defer s.mu.Unlock()
			take(item)
		}
	}
}

func (s *scan) addContents(thread string, contents threadlog.Contents) {
	s.NoteDamage(contents.Damaged)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began == 0 || contents.Began < s.began {
		s.began = contents.Began
	}
	s.ended = max(s.ended, contents.Ended)
	if s.turns[thread] == nil {
		s.turns[thread] = make(map[string]bool, len(contents.Turns))
	}
	for _, id := range contents.Turns {
		s.turns[thread][id] = true
	}
}

// readOmx reports whether it found anything of the session's own.
func (s *scan) readOmx(sink activity.Sink, turnLine func(omxlog.TurnLine)) (found bool) {
	if turnLine != nil {
		damaged, err := omxlog.Turns(s.data, func(line omxlog.TurnLine) {
			if !s.lacks(line) {
				return
			}
			found = true
			if s.Covers(line.Key.Millis) {
				turnLine(line)
			}
		})
		s.NoteDamage(damaged)
		s.Note(err)
	}
	if sink.Entry == nil {
		return found
	}
	// What belongs to no session counts for one if it happened while that ran.
	shared := func(entry activity.Entry) {
		during := entry.Key.Millis >= s.began && (s.OwnSession || entry.Key.Millis <= s.ended)
		if s.Session == "" || entry.Session != "" || during {
			found = found || entry.Session != ""
			sink.Entry(entry)
		}
	}
	s.Note(omxlog.Modes(s.data, s.stateSession, shared))
	s.Note(omxlog.Events(s.data, shared))
	return found
}

// lacks reports whether one of upstream's turns is in scope, and in no rollout.
// A rollout from before turns had ids has all of its thread's.
func (s *scan) lacks(line omxlog.TurnLine) bool {
	if len(s.turns) == 0 && s.Session == "" {
		return true
	}
	thread := line.Thread()
	ids, hasRollout := s.turns[thread]
	if !hasRollout {
		return s.Session == "" || thread == s.Session
	}
	return len(ids) > 0 && !ids[line.ID()]
}
