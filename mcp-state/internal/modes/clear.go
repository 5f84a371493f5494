package modes

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"omx/shared/eventlog"
	"omx/shared/jsondoc"
	"omx/shared/project"
)

// Clear ends a mode for this store's session, and returns the path of its file.
// State in the root scope belongs to other sessions too, so it is only hidden.
func (s *Store) Clear(ctx context.Context, mode string) (string, error) {
	if err := project.CheckName("mode", mode); err != nil {
		return "", err
	}
	path := s.pathOf(s.session, mode)
	if !s.load(s.session, mode).exists() && !s.load(rootScope, mode).exists() {
		return path, nil
	}
	return path, s.update(ctx, func(tx *eventlog.Tx) error {
		own := s.load(s.session, mode)
		if s.session == rootScope || !s.load(rootScope, mode).exists() {
			return s.remove(tx, s.session, own)
		}
		if isMarker(own) {
			return nil
		}
		source := s.session
		if !own.exists() {
			source = rootScope
		}
		if err := s.recordClear(tx, s.session, source, s.load(source, mode)); err != nil {
			return err
		}
		content, err := marker(mode, s.session).Format()
		if err != nil {
			return err
		}
		return tx.Dir.Replace(fileOf(s.session, mode), content, 0o644)
	})
}

// ClearEverywhere removes a mode from the root scope and from every session, and
// returns the paths of the states that it removed.
func (s *Store) ClearEverywhere(ctx context.Context, mode string) ([]string, error) {
	if err := project.CheckName("mode", mode); err != nil || s.data == nil {
		return nil, err
	}
	var paths []string
	err := s.update(ctx, func(tx *eventlog.Tx) error {
		sessions, err := s.sessionIDs()
		if err != nil {
			return err
		}
		// The root goes first: removing a marker before it would uncover it.
		for _, scope := range append([]string{rootScope}, sessions...) {
			entry := s.load(scope, mode)
			if err := s.remove(tx, scope, entry); err != nil {
				return err
			}
			if entry.exists() && !isMarker(entry) {
				paths = append(paths, entry.Path)
			}
		}
		return nil
	})
	return paths, err
}

func (s *Store) remove(tx *eventlog.Tx, scope string, entry Entry) error {
	if !entry.exists() {
		return nil
	}
	if !isMarker(entry) {
		if err := s.recordClear(tx, scope, scope, entry); err != nil {
			return err
		}
	}
	return tx.Dir.Remove(fileOf(scope, entry.Mode))
}

// recordClear notes that scope loses the entry, whose file is in source.
func (s *Store) recordClear(tx *eventlog.Tx, scope, source string, entry Entry) error {
	change := Change{Mode: entry.Mode, Session: scope, State: entry.State}
	if entry.Err == nil {
		change.Phase = entry.State.Text("current_phase")
	} else {
		content, err := s.data.Read(fileOf(source, entry.Mode), maxFile)
		if err != nil {
			return err
		}
		if utf8.Valid(content) {
			change.Text = string(content)
		} else {
			change.Unparsed = content
		}
	}
	_, err := tx.Append(eventlog.Event{Type: eventClear, Data: change})
	return err
}

const clearedPhase = "cleared"

// marker is the file that hides a root mode from one session, in upstream's format.
func marker(mode, session string) *jsondoc.Object {
	now := eventlog.FormatTime(time.Now())
	state := new(jsondoc.Object)
	state.SetText("mode", mode)
	state.Set("active", jsontext.Value("false"))
	state.SetText("current_phase", clearedPhase)
	state.SetText("updated_at", now)
	state.SetText("completed_at", now)
	state.SetText("session_id", session)
	return state
}

func isMarker(e Entry) bool {
	return e.State != nil && !e.Active() && e.State.Text("current_phase") == clearedPhase &&
		e.State.Text("mode") == e.Mode && e.State.Get("session_id") != nil
}
