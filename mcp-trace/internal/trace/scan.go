package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"omx/mcp-trace/internal/activity"
	"omx/mcp-trace/internal/omxlog"
	"omx/mcp-trace/internal/rollout"
	"omx/shared/codex"
	"omx/shared/fault"
	"omx/shared/jsondoc"
	"omx/shared/page"
	"omx/shared/project"
	"omx/shared/safefile"
)

// maxReaders bounds the memory that long lines can take at once.
const maxReaders = 3

// Sources says what an answer rests on, and what could not be read.
type Sources struct {
	Scope        string   `json:"scope"`
	Session      string   `json:"session_id,omitempty"`
	Rollouts     int      `json:"rollouts"`
	DamagedLines int      `json:"damagedLines,omitzero"`
	Problems     []string `json:"problems,omitempty"`
}

// collector takes the activity in scope, one call at a time and in no order.
type collector struct {
	activity.Sink
	turnLine func(omxlog.TurnLine) // upstream's turns, less those that a rollout has
}

// scan is one pass over the logs.
type scan struct {
	Scope
	data         *safefile.Dir // nil if the project has no .omx
	stateSession string

	mu           sync.Mutex
	sources      Sources
	turns        map[string]map[string]bool // by thread, the turn ids in its rollout
	began, ended int64                      // the times of the first and the last line of the rollouts
}

func open(scope Scope) (*scan, error) {
	s := &scan{Scope: scope, stateSession: scope.Session, turns: make(map[string]map[string]bool)}
	s.sources = Sources{Scope: "project", Session: scope.Session}
	if scope.AllProjects {
		s.sources.Scope = "all-projects"
	} else if scope.Session != "" {
		s.sources.Scope = "session"
	}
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

func (s *scan) run(ctx context.Context, into collector) (Sources, error) {
	sink := s.guard(into.Sink)
	if err := s.readRollouts(ctx, sink); err != nil {
		return Sources{}, err
	}
	found := s.Session == "" || s.OwnSession || s.sources.Rollouts > 0
	if s.data != nil {
		found = s.readOmx(sink, into.turnLine) || found
	}
	if !found {
		return Sources{}, fault.New(fault.NotFound, "this project has no session %s; trace_search finds session ids", s.sources.Session)
	}
	slices.Sort(s.sources.Problems)
	s.sources.Problems = page.Fit(s.sources.Problems, 1500)
	return s.sources, ctx.Err()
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
		if s.covers(keyOf(item).Millis) {
			s.mu.Lock()
			defer s.mu.Unlock()
			take(item)
		}
	}
}

func (s *scan) readRollouts(ctx context.Context, sink activity.Sink) error {
	home, err := codex.Home()
	if err != nil {
		return err
	}
	files, err := rollout.Find(home)
	if err != nil {
		return fmt.Errorf("listing Codex's sessions: %w", err)
	}
	files = s.candidates(files)
	logs := make([]log, len(files))
	s.eachInParallel(ctx, len(files), func(reader *rollout.Reader, i int) (err error) {
		logs[i].File = files[i]
		if logs[i].Head, err = reader.Head(files[i]); err != nil {
			return fmt.Errorf("%s: %w", files[i].Path, err)
		}
		return nil
	})
	logs = s.choose(logs)
	s.sources.Rollouts = len(logs)

	var read, done atomic.Int64
	defer s.reportProgress(func() string {
		return fmt.Sprintf("read %d of %d logs, %d MB", done.Load(), len(logs), read.Load()>>20)
	})()
	s.eachInParallel(ctx, len(logs), func(reader *rollout.Reader, i int) error {
		defer done.Add(1)
		return s.readRollout(reader, logs[i], sink, func(bytes int) bool {
			read.Add(int64(bytes))
			return ctx.Err() == nil
		})
	})
	return ctx.Err()
}

func (s *scan) readRollout(reader *rollout.Reader, l log, sink activity.Sink, progress func(int) bool) error {
	if info, err := os.Stat(l.Path); err == nil && info.ModTime().Before(s.Since) {
		return nil
	}
	contents, err := reader.Read(l.File, l.Head, sink, progress)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources.DamagedLines += contents.Damaged
	if s.began == 0 || contents.Began < s.began {
		s.began = contents.Began
	}
	s.ended = max(s.ended, contents.Ended)
	s.turns[l.Thread] = make(map[string]bool, len(contents.Turns))
	for _, id := range contents.Turns {
		s.turns[l.Thread][id] = true
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.Path, err)
	}
	return nil
}

// readOmx reports whether it found anything of the session's own.
func (s *scan) readOmx(sink activity.Sink, turnLine func(omxlog.TurnLine)) (found bool) {
	if turnLine != nil {
		damaged, err := omxlog.Turns(s.data, func(line omxlog.TurnLine) {
			if s.lacks(line) {
				if found = true; s.covers(line.Key.Millis) {
					turnLine(line)
				}
			}
		})
		s.sources.DamagedLines += damaged
		s.note(err)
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
	s.note(omxlog.Modes(s.data, s.stateSession, shared))
	s.note(omxlog.Events(s.data, shared))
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

func (s *scan) note(err error) {
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sources.Problems = append(s.sources.Problems, strings.Split(err.Error(), "\n")...)
	}
}

func (s *scan) eachInParallel(ctx context.Context, n int, work func(*rollout.Reader, int) error) {
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(n, maxReaders, runtime.GOMAXPROCS(0)) {
		readers.Go(func() {
			reader := new(rollout.Reader)
			defer reader.Close()
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				s.note(work(reader, i))
			}
		})
	}
	readers.Wait()
}

// reportProgress passes status on twice a second, until stop is called.
func (s *scan) reportProgress(status func() string) (stop func()) {
	stopped := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for {
			select {
			case <-time.After(500 * time.Millisecond):
				s.Progress(status())
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		reporter.Wait()
	}
}
